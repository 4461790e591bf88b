"""What a report says and holds, whatever the study."""

import json
import re

import matplotlib
import pytest
from matplotlib import font_manager

from reportgen import ReportgenError, pipeline
from reportgen.config import config_from, load_config
from reportgen.render import render
from reportgen.render.document import Document
from reportgen.results.document import Results
from tests.support.random_studies import random_study
from tests.support.seeds import seeds
from tests.support.studies import ROOT, evaluate, outcomes, text_of, visible_text

CONFIGS = sorted((ROOT / "configs").glob("*.yaml"))
CONFIG_LINE = re.compile(
    r"\{(\w+: )(?:([^{}]+)|\{([\w-]+: [^{}]+)\})\}"
)  # its braces are YAML's, not an unfilled placeholder's
DEBRIS = re.compile(
    r"\bNone\b(?! excluded| is shown)|(?i:\bnan\b)|\binf\b|[{}]|&\w+;| [,.;:] |\.\.|,,|\(\)|\( | \)|[a-z]\(P"
)


@pytest.mark.parametrize("seed", seeds(60))
def test_any_study_gives_clean_sentences_and_strict_json(seed, tmp_path):
    try:
        _, results = pipeline.evaluate(config_from(random_study(seed, tmp_path)))
    except ReportgenError as refusal:
        problems = refusal.problems
    else:
        problems = ()
        text = visible_text(Document(results).page()) if seed % 6 == 0 else text_of(results)
        assert DEBRIS.findall(CONFIG_LINE.sub(r"\1\2\3", text)) == []
        json.loads(results.to_json(), parse_constant=pytest.fail)
        assert Results.model_validate_json(results.to_json()) == results
    assert all(problem.fix for problem in problems)


@pytest.mark.parametrize("path", CONFIGS, ids=lambda path: path.stem)
def test_an_example_is_one_small_file_that_loads_nothing(path):
    page = Document(pipeline.evaluate(load_config(path))[1]).page()
    assert len(page.encode()) < 600_000
    assert set(re.findall(r'(?:src|href)="(#|\w+:|.)', page)) == {"#", "data:"}
    assert set(re.findall(r"src: url\((\w+:)", page)) == {"data:"}
    assert "@import" not in page
    assert len(re.findall(r'<img [^>]*\balt="[^"]{20}', page.replace("\n", " "))) == page.count("<img ")
    assert ("<img " in page) == (path.stem != "release")
    ids = re.findall(r' id="([^"]+)"', page)
    assert len(ids) == len(set(ids))
    assert set(re.findall(r'href="#([^"]+)"', page)) <= set(ids)


def test_screening_and_confirmation_argue_differently_from_the_same_data(tmp_path):
    screening, confirmation = (
        text_of(evaluate(tmp_path, outcomes(80, 40, 20, 360), priority=name))
        for name in ("screening", "confirmation")
    )
    assert "Recall is 80.0%: the model finds 80 of 100 positive cases" in screening
    assert "a miss is the worse mistake" in screening
    assert "about 5 false alarms for every 10 positive cases found" in screening
    assert "Precision is 66.7%: the model is right on 80 of the 120 cases that it flags" in confirmation
    assert "a false alarm is the worse mistake" in confirmation
    # 0.8 × 0.02 / (0.8 × 0.02 + 0.1 × 0.98)
    assert "were they 2.0% of cases rather than 20.0%, it would fall to about 14.0%" in confirmation


def test_the_cost_argument_prices_the_alternatives(tmp_path):
    costs = {"false_negative": 10, "false_positive": 1}
    text = text_of(evaluate(tmp_path, outcomes(80, 40, 20, 360), priority="cost", costs=costs))
    assert "would cost 2.00 per case, and flagging all of them 0.800. The model costs 0.480" in text


def test_the_report_uses_the_configs_word_for_a_metric(tmp_path):
    text = text_of(evaluate(tmp_path, outcomes(80, 40, 20, 360), priority=["Sensitivity", "PPV"]))
    assert "Why sensitivity comes first" in text
    assert "2 PPV" in text


def test_without_wording_nobody_is_a_patient(tmp_path):
    text = text_of(evaluate(tmp_path, outcomes(80, 40, 20, 360)))
    assert not re.search("patient|disease|cancer", text)


def test_each_worked_formula_gives_its_metric(tmp_path):
    results = evaluate(tmp_path, outcomes(80, 41, 23, 360), costs={"false_negative": 7, "false_positive": 1})
    report = Document(results).report
    worked = {m.name: report.focus.worked_formula(m) for m in report.measured_metrics}
    assert len(worked) == 16
    for name, formula in worked.items():
        python = formula.replace("×", "*").replace("−", "-").replace("√", "sqrt")
        assert eval(python, {"sqrt": lambda x: x**0.5}) == pytest.approx(
            results.models[0].metrics[name].value
        )


def test_users_text_stays_text(tmp_path):
    nasty = "<script>alert(1)</script> & {{7*7}} {x} $a_b_c$ '\""
    table = {
        "truth": [nasty, "b"] * 40,
        "score": [0.8, 0.3, 0.4, 0.6] * 20,
        nasty: [nasty, nasty, "c", "c"] * 20,
    }
    settings = {
        "title": nasty,
        "because": nasty,
        "positive": nasty,
        "slices": [nasty],
        "wording": {"case": nasty},
    }
    page = Document(evaluate(tmp_path, table, report="appendix", **settings)).page()
    assert "<script>alert" not in page
    assert visible_text(page).count(nasty) > 10
    assert "&amp;lt;" not in page


def test_a_script_that_no_font_covers_is_warned_of(tmp_path):
    table = {"truth": ["𓀀𗀀", "b", "c"] * 9, "predicted": ["𓀀𗀀", "b", "b"] * 9}
    assert "Install Noto Sans" in render(evaluate(tmp_path, table), ["html"]).warnings[0]


def test_japanese_labels_use_an_installed_font(tmp_path):
    table = {"truth": ["陽性", "陰性", "Δ"] * 9, "predicted": ["陽性", "陰性", "陰性"] * 9}
    assert render(evaluate(tmp_path, table), ["html"]).warnings == []


def test_many_classes_give_a_report_of_bounded_length(tmp_path):
    truth = [f"class {n % 300}" for n in range(1200)]
    results = evaluate(tmp_path, {"truth": truth, "predicted": truth[:900] + truth[899:-1]})
    assert len(results.models[0].classes) == 300
    assert len(text_of(results)) < 15_000


def test_drawing_neither_reads_nor_changes_matplotlibs_settings(tmp_path):
    results = evaluate(tmp_path, {"truth": [1, 0] * 20, "score": [0.8, 0.3, 0.4, 0.6] * 10})
    plain = Document(results).page()
    with matplotlib.rc_context({"lines.marker": "x", "axes.facecolor": "black"}):
        before = dict(matplotlib.rcParams.copy()), list(font_manager.fontManager.ttflist)
        assert Document(results).page() == plain
        assert (dict(matplotlib.rcParams.copy()), font_manager.fontManager.ttflist) == before
