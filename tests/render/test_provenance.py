import json

import lxml.html
import pytest

from reportgen import ReportgenError, pipeline
from reportgen.config import load_config
from reportgen.nightly.trial import trial_settings
from reportgen.render import render
from reportgen.results.stored import public_part
from tests.support.logs import Site, rows
from tests.support.studies import body_of, evaluate, outcomes, write_table

RUN = "https://example.org/runs/42?a=1&b=2"
ENTRIES = {"commit": "0123456", "run": RUN, "detail": "javascript:alert(1)", "by": f"<b>@me</b> {RUN}"}


def config_with(folder, text):
    write_table(folder / "p.csv", outcomes(8, 4, 2, 36))
    (folder / "c.yaml").write_text(f"predictions: p.csv\npriority: screening\n{text}\n")
    return folder / "c.yaml"


def test_values_stay_as_typed_from_the_config_and_the_command_line(tmp_path):
    path = config_with(tmp_path, "provenance: {a: 1234567, b: 12e4567, c: 0123456, d: no, e: old}")
    config = load_config(path, ["provenance.f=1.10"], ["e=[x: 'y' #z=1", "git.sha=007"])

    assert json.loads(pipeline.evaluate(config)[1].to_json())["provenance"] == {
        **{"a": "1234567", "b": "12e4567", "c": "0123456", "d": "no"},
        **{"e": "[x: 'y' #z=1", "f": "1.10", "git.sha": "007"},
    }
    assert trial_settings(config) == {}


@pytest.mark.parametrize(
    ("text", "entry", "words"),
    [
        ("", "commit", "takes KEY=VALUE"),
        ("", "commit=", "takes KEY=VALUE"),
        ("provenance: abc", "a=b", "takes keys and values"),
        ("provenance: {tags: [a, b]}", "a=b", "takes one value"),
    ],
)
def test_a_bad_entry_is_explained(tmp_path, text, entry, words):
    with pytest.raises(ReportgenError, match=words):
        load_config(config_with(tmp_path, text), [], [entry])


@pytest.mark.parametrize("kind", ["standard", "appendix", "release", "nightly"])
def test_every_kind_of_report_has_it_and_links_only_a_web_address(tmp_path, kind):
    if kind == "nightly":
        site = Site(tmp_path, provenance=ENTRIES)
        site.write("log", rows(0))
        results = site.run(0)
    else:
        results = evaluate(tmp_path, outcomes(8, 4, 2, 36), report=kind, provenance=ENTRIES)
    page = lxml.html.fromstring(body_of(results))

    assert [value for value in ENTRIES.values() if value not in page.text_content()] == []
    assert page.xpath("//a[not(starts-with(@href, '#'))][not(ancestor::ol)]/@href") == [RUN]
    assert public_part(results)["provenance"] == ENTRIES


def test_the_model_card_and_an_own_template_have_it(tmp_path):
    results = evaluate(tmp_path, outcomes(8, 4, 2, 36), report="release", provenance=ENTRIES)
    own = "{% extends builtin %}{% block closing %}Built from {{ results.provenance.commit }}{% endblock %}"
    (tmp_path / "report.html").write_text(own)
    files = render(results, ["md", "model-card"], templates=tmp_path).files

    assert b"Built from 0123456" in files["report.md"]
    assert f"commit: `0123456` · run: [{RUN}]".replace("&", "\\&").encode() in files["model-card.md"]
