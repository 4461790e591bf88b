"""Sentences that few reports hold, each rendered once, since templates are not type-checked."""

import pytest

from reportgen.config import config_from
from reportgen.judge.statements.net_benefit import BenefitAtRisks
from reportgen.nightly.monitor import Monitor
from reportgen.render import nightly_pages
from reportgen.render.document import Document
from tests.support.logs import counted
from tests.support.studies import evaluate, outcomes, two_models

CASES = outcomes(tp=80, fp=20, fn=20, tn=180)
ADVISORIES = [{"metric": name, "target": 0.99, "advisory": True} for name in ("recall", "specificity")]
STEADY = [(90, 10, 20, 180)] * 20


@pytest.mark.parametrize(
    ("table", "settings", "sentence"),
    [
        (
            CASES | {"cohort": ["A", "test set"] * 150},
            {"columns": {"cohort": "cohort"}},
            "These figures pool cohort A and the test set.",
        ),
        (
            CASES | {"patient": [row // 2 for row in range(300)]},
            {"columns": {"cluster": "patient"}, "aggregate": "max"},
            "300 rows make 150 cases. Each is positive if any of its rows is, and is flagged if any row is.",
        ),
        (CASES, {"require": ADVISORIES}, "Also, specificity is below the required 99%."),
        (
            two_models((60, 0, 30, 10), (0, 0, 0, 200)),
            {"models": {"old": "predicted", "new": "predicted"}, "require": {"recall": 0.88}},
            "Only new may yet meet the requirements.",
        ),
    ],
    ids=["cohorts", "rows combined", "advisories", "one left"],
)
def test_the_box_says(tmp_path, table, settings, sentence):
    assert sentence in Document(evaluate(tmp_path, table, **settings)).summary


@pytest.mark.parametrize(
    ("nights", "sentence"),
    [
        (STEADY + [(50, 50, 90, 110)] * 3, "On the same nights, specificity is 55.0%, against 90.0%"),
        (STEADY + [(70, 30, 20, 180)] * 10 + [(30, 70, 20, 180)] * 2, "Alert: recall has fallen further"),
    ],
    ids=["two falls", "a further fall"],
)
def test_a_night_says(nights, sentence):
    history = [counted(night, *cells) for night, cells in enumerate(nights)]
    config = config_from({"report": "nightly", "predictions": "logs", "priority": "screening"})
    assert sentence in nightly_pages.summary(Monitor(history, history[-1].date, config, []).results())


def test_an_unsettled_benefit_names_the_scores_though_no_sentence_comes_before(tmp_path):
    template = Document(evaluate(tmp_path, CASES)).environment.from_string("{{ s | words }}")
    said = template.render(s=BenefitAtRisks([], [0.1], [], [], [], []))
    assert said.startswith("Acting on the scores at 10% is not shown to beat")
