import re

import lxml.html
import pytest
from markdown_it import MarkdownIt

from reportgen.render import render
from reportgen.results.document import Results
from tests.render.formats.test_markdown import ACTED_ON_BY_GITHUB
from tests.support.logs import Site, rows
from tests.support.studies import evaluate, outcomes, two_models

RUN = "https://example.org/runs/42"


def summary_of(results):
    text = render(results, ["summary"]).files["summary.md"].decode()
    assert len(text) <= 3_000
    return text


def page(markdown):
    return lxml.html.fromstring(f"<div>{MarkdownIt('commonmark').render(markdown)}</div>")


def test_a_short_one_is_whole_and_render_gives_the_same(tmp_path):
    settings = {"report": "release", "require": {"recall": 0.7}, "provenance": {"sha": "007", "run": RUN}}
    table = two_models((170, 2, 20, 8), (20, 10, 5, 365))
    results = evaluate(tmp_path, table, {"old": "predicted", "new": "predicted"}, **settings)
    text = summary_of(results)

    assert text.startswith("### ✅ OK · new may ship")
    assert "**1 gate:** 1 met." in text
    assert "sha: `007`" in text
    assert page(text).xpath("//a/@href") == [RUN]
    assert "Left out" not in text
    assert summary_of(Results.model_validate_json(results.to_json())) == text


def test_labels_stay_text(release):
    shown = page(release.text("summary.md"))

    assert "@new_v2 $&$" in shown.text_content()
    assert not shown.xpath("//a | //img | //script | //i | //hr | //pre")
    assert [t for t in shown.xpath("//text()[not(ancestor::code)]") if ACTED_ON_BY_GITHUB.search(t)] == []


@pytest.mark.parametrize("noun", ["case", "$ " * 2_000], ids=["plain", "long wording"])
def test_long_names_and_many_gates_lose_neither_the_verdict_nor_the_count(tmp_path, noun):
    table = {name: column * 60 for name, column in outcomes(1, 1, 9, 9).items()}
    table["site"] = [f"{'$<' * 100}{place // 20}" for place in range(1_200)]
    results = evaluate(
        tmp_path,
        table,
        report="release",
        title="@all " * 900,
        wording={"positive": noun},
        require=[{"metric": "recall", "target": 0.9, "in_each": "site"}],
        provenance={"commit": "3f2a1c9", "log": "x" * 4_000},
        review={"columns": "none"},
    )
    text = summary_of(results)
    left_out = re.search(r"Left out for length: .*?(\d+) gates not shown to be met", text)

    assert text.startswith("### ❌ Action needed · ")
    assert "**60 gates:** 60 not met." in text
    assert text.count("- **× Not met**") + int(left_out[1]) == 60
    assert "Next step" in text
    assert "commit: `3f2a1c9`" in text or noun != "case"


def test_a_night_of_models_side_by_side_leads_with_the_alert(tmp_path):
    site = Site(tmp_path, columns={"time": "time", "model": "site"}, provenance={"run": RUN})
    site.write("log", *map(rows, range(4)), rows(4, 10, 40), *(rows(night, site="B") for night in range(5)))
    site.run(4, formats=["summary"])
    text = site.rendered.files["summary.md"].decode()

    assert text.startswith("### ❌ Action needed · A – Alert: recall")
    assert "- **B** – " in text
    assert RUN in text
