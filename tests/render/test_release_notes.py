import io
import re

import pytest
from pypdf import PdfReader

from reportgen import pipeline
from reportgen.config import load_config
from reportgen.render.view import ReportView
from tests.support.studies import ROOT, body_of, evaluate, outcomes, text_of, two_models

LESSONS = re.compile(
    r"mean squared error|type II error|TP / |Any model|question it answers|mean what they say"
)
LABELS = {"old": "predicted", "new": "predicted"}
PAIR = two_models((170, 2, 20, 8), (20, 10, 5, 365))
GRADES = {"truth": [*"abc"] * 30, "old": [*"abb"] * 30, "new": [*"abcabcbbc"] * 10}
SCORES = {"truth": [0, 1, 0, 1, 1, 0] * 20, "score": [0.1, 0.8, 0.3, 0.45, 0.7, 0.6] * 20}
RELEASES = {
    "no baseline": (outcomes(80, 40, 20, 360), None, {}),
    "several candidates": (PAIR | {"other": PAIR["old"][::-1]}, LABELS | {"other": "predicted"}, {}),
    "multiclass": (GRADES, LABELS, {"priority": ["accuracy"]}),
    "ordinal": (GRADES, LABELS, {"task": "ordinal", "classes": [*"abc"], "priority": "grading"}),
    "costs": (SCORES, None, {"priority": "cost", "costs": {"false_negative": 5, "false_positive": 1}}),
}


@pytest.mark.slow
def test_the_example_takes_at_most_four_pages(tmp_path):
    files = pipeline.run(load_config(ROOT / "configs" / "release.yaml"), tmp_path, ["pdf"])[1].files
    assert len(PdfReader(io.BytesIO(files["report.pdf"])).pages) <= 4


@pytest.mark.parametrize("name", RELEASES)
def test_even_with_every_section_it_says_why_and_teaches_nothing(tmp_path, name):
    table, models, settings = RELEASES[name]
    results = evaluate(tmp_path, table, models, report="release", omit=[], **settings)
    text = text_of(results)

    assert re.search(r"comes first \w[\w ]* leads, (because|as it should when) \w", text)
    assert "All metrics" in text
    assert LESSONS.findall(text) == []


@pytest.mark.parametrize(
    ("settings", "is_shown"),
    [({}, False), ({"priority": "risk"}, True), ({"require": {"calibration_slope": [0.8, 1.2]}}, True)],
)
def test_calibration_is_shown_when_the_decision_rests_on_it(tmp_path, settings, is_shown):
    results = evaluate(tmp_path, SCORES, report="release", **settings)

    assert ReportView(results).shows("calibration") == is_shown
    assert ('id="calibration"' in body_of(results)) == is_shown
