"""An appendix reads as its authors' own text, whatever the design."""

import re

import numpy as np
import pytest
from markupsafe import Markup

from reportgen.judge.findings import RULES
from reportgen.judge.statements.unstated import unstated
from reportgen.render.document import Document
from reportgen.render.terms import abbreviations_in, spelled_out
from tests.support.studies import ROOT, body_of, evaluate, visible_text, write_table

ROWS = 400
NOT_A_PAPER = re.compile(
    r"\b(?:flag(?:s|ged|ging)?|clear(?:s|ed)|miss(?:es|ed)?|false alarms?|mistakes?|you|your|config|should|"
    r"next step|read with care|requirements?|this data|ref_std|out_\w+|results\.json)\b|\?|<code>",
    re.IGNORECASE,
)


def table_of(classes):
    random = np.random.default_rng(classes)
    truth, site = random.integers(classes, size=ROWS), random.choice(["A", "B"], ROWS)
    table = {"ref_std": truth, "care_site": site, "person": np.arange(ROWS) // 2}
    for name, skill in (("out_a", np.where(site == "A", 4, 1.5)), ("out_b", 1.2)):
        powers = np.exp(random.normal(size=(ROWS, classes)) + np.eye(classes)[truth] * np.c_[skill])
        scores = (powers / powers.sum(1, keepdims=True)).round(4)
        table |= {name: scores[:, 1], f"{name}_level": (40 * scores[:, 1]).round(1)}
        table[f"{name}_call"] = scores.argmax(1)
    table["out_unsure"] = np.where(random.random(ROWS) < 0.15, "invalid", table["out_a_call"])
    return {name: column.tolist() for name, column in table.items()}


def columns(**roles):
    return {"columns": {"truth": "ref_std", **roles}}


def label_sets():
    random = np.random.default_rng(0)
    truth = random.random((ROWS, 3)) < 0.3
    answers = truth ^ (random.random((ROWS, 3)) < 0.1)
    listed = [[";".join(np.array(["x", "y", "z"])[row]) for row in sets] for sets in (truth, answers)]
    return {"ref_std": listed[0], "out_call": listed[1]}


DESIGNS = {
    "risk model": (
        table_of(2),
        columns(score="out_a")
        | {"threshold": 0.5, "prevalence": 0.05, "slices": ["care_site"], "omit": []}
        | {"require": {"recall": 0.8}, "because": "A false negative delays treatment"},
    ),
    "tuned cut-off": (
        table_of(2),
        columns(score="out_a_level", cluster="person")
        | {"threshold": {"maximize": "youden"}, "require": {"recall": 0.7}, "cutoffs": {"rule-out": 5}},
    ),
    "two assays": (
        table_of(2),
        columns()
        | {"predictions": {"Rapid": {"score": "out_b_level"}, "ELISA": {"score": "out_a_level"}}}
        | {"threshold": 20, "wording": {"model": "assay", "case": "sample"}}
        | {"study": {"reference_standard": "culture", "unit": "U/mL", "prespecified": True}},
    ),
    "cohorts": (
        table_of(2) | {"stage": ["development"] * 150 + ["validation"] * 250},
        columns(score="out_a", cohort="stage") | {"threshold": {"recall": 0.9}},
    ),
    "indeterminate results": (
        table_of(2),
        columns(predicted="out_unsure") | {"abstain": ["invalid"], "require": {"recall": 0.8}},
    ),
    "multiclass": (
        table_of(3),
        columns(predicted="out_a_call")
        | {"priority": "balanced", "slices": ["care_site"]}
        | {"require": [{"metric": "recall", "in_each": "class", "target": 0.95}]},
    ),
    "ordinal": (
        table_of(4),
        columns(predicted="out_a_call") | {"task": "ordinal", "classes": [0, 1, 2, 3], "priority": "grading"},
    ),
    "multilabel": (
        label_sets(),
        columns(predicted="out_call") | {"task": "multilabel", "priority": "balanced"},
    ),
}


def results_of(design, folder):
    table, settings = DESIGNS[design]
    if "predictions" in settings:
        file = write_table(folder / "assays.csv", table)
        models = {name: {"file": file, "columns": own} for name, own in settings["predictions"].items()}
        settings = settings | {"predictions": models}
    return evaluate(folder, table, report="appendix", review={"columns": "none"}, **settings)


@pytest.fixture(scope="module")
def appendices(tmp_path_factory):
    made = {design: results_of(design, tmp_path_factory.mktemp("voice")) for design in DESIGNS}
    return {design: (results, body_of(results)) for design, results in made.items()}


@pytest.fixture(params=DESIGNS)
def page(appendices, request):
    return appendices[request.param][1].split('<section id="references"')[0]


def prose_of(page):
    return re.sub(r"<(table|figure|nav)\b.*?</\1>", "", page, flags=re.DOTALL)


def test_it_has_no_advice_teaching_words_or_column_names(page):
    text = visible_text(page) + "".join(re.findall("<code>", page))
    assert [text[max(found.start() - 40, 0) : found.end()] for found in NOT_A_PAPER.finditer(text)] == []


def test_the_text_cites_every_table_and_figure_in_order(page):
    cited = list(dict.fromkeys(re.findall(r'href="#([^"]+)"', prose_of(page))))
    for kind in ("table-", "figure-"):
        assert [key for key in cited if key.startswith(kind)] == re.findall(rf'id="({kind}[^"]+)"', page)


def test_every_number_in_the_results_is_in_a_table_that_they_cite(page):
    def numbers(html):
        return set(re.findall(r"\d+(?:[.,]\d+)*", visible_text(re.sub(r"<a .*?</a>", "", html))))

    results = prose_of(re.search(r'<section id="results">.*?</h2>(.*?)</section>', page, re.DOTALL)[1])
    keys = re.findall(r'href="#(table-[^"]+)"', results)
    tables = [re.search(rf'id="{key}".*?</table>', page, re.DOTALL)[0] for key in keys]
    assert len(numbers(results)) > 5
    assert numbers(results) <= numbers(" ".join(tables))


def test_its_sentences_are_short(page):
    paragraphs = map(visible_text, re.findall(r"<p>.*?</p>", prose_of(page), re.DOTALL))
    sentences = [sentence for text in paragraphs for sentence in text.split(". ")]
    assert [sentence for sentence in sentences if len(sentence.split()) > 55] == []


def test_the_box_states_the_catch_and_the_terminal_gives_the_advice(appendices):
    results, page = appendices["risk model"]
    heading = visible_text(re.search(r'class="verdict inconclusive">\s*<h2>(.*?)</h2>', page, re.DOTALL)[1])
    assert heading.endswith("sensitivity was lower in the care site B subgroup")
    assert "Do not rely on the overall figure" in Document(results).summary


def test_the_terminal_names_what_the_config_does_not_state(appendices):
    assert unstated(appendices["two assays"][0]).keys == ["study.characteristics", "because"]
    results = appendices["risk model"][0]
    assert unstated(results).keys == [
        "study.reference_standard",
        "study.characteristics",
        "study.prespecified",
    ]
    assert "study.reference_standard" in Document(results).summary.splitlines()[-1]


def test_methods_state_what_the_study_says_and_no_more(appendices):
    stated, silent = (visible_text(appendices[design][1]) for design in ("two assays", "risk model"))
    for words in ("The reference standard was culture.", "a value ≥20 U/mL", "cut-off was prespecified"):
        assert words in stated
    assert "prespecified" not in silent


def test_every_finding_that_can_reach_an_appendixs_box_is_worded_as_a_limitation():
    for code, rule in RULES.items():
        source = (ROOT / "templates" / "findings" / f"{code}.html").read_text("utf-8")
        if rule.is_for_releases:
            assert "macro limitation(" not in source, code
        elif rule.is_catch and not rule.is_searched:
            assert "macro limitation(" in source, code
        assert ("macro limitation(" in source) == ("macro extent(" in source), code


def test_an_abbreviation_is_spelled_out_once_and_never_in_a_name():
    text = Markup(
        '<p><span class="label">AUC</span> and “NPV”. PPV was 9% (95% CI 8% to 10%), and PPV fell.</p>'
    )
    assert visible_text(spelled_out(text)) == (
        "AUC and “NPV”. Positive predictive value (PPV) was 9% (95% confidence interval [CI] 8% to 10%), "
        "and PPV fell."
    )
    assert list(abbreviations_in(text)) == ["CI", "PPV"]
