"""An ordinal test of a two-class truth."""

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.proportion import confint_proportions_2indep

import reportgen
from tests.support.grades import graded

POSITIVES, NEGATIVES = [0, 4, 16, 35, 45], [150, 130, 80, 35, 5]
NAMES = ["normal", "benign", "unsure", "suspicious", "malignant"]


def readings(column="score", grades=range(1, 6), truth=(1, 0)):
    rows = [
        (label, grade)
        for label, counts in zip(truth, (POSITIVES, NEGATIVES), strict=True)
        for grade, n in zip(grades, counts, strict=True)
        for _ in range(n)
    ]
    return pd.DataFrame(rows, columns=["truth", column])


def strata(data, **settings):
    results = graded(data, **{"priority": "ranking"} | settings).results
    assert results["task"] == "binary"
    return results["models"][0]["detail"].get("strata")


@pytest.mark.parametrize(
    ("data", "settings"),
    [
        (readings(), {}),
        (readings("predicted"), {"classes": [1, 2, 3, 4, 5]}),
        (readings("predicted"), {"priority": "screening", "threshold": 4}),
        (readings(grades=range(5, 0, -1)), {"direction": "lower"}),
        (readings("predicted", NAMES, ("cancer", "clear")), {"classes": NAMES, "positive": "cancer"}),
        (readings("predicted", NAMES, ("malignant", "benign")), {"classes": NAMES, "positive": "malignant"}),
    ],
)
def test_each_grade_has_its_likelihood_ratio(data, settings):
    found = strata(data, **settings)
    assert [(own["positives"], own["negatives"]) for own in found] == list(
        zip(POSITIVES, NEGATIVES, strict=True)
    )
    assert found[0]["likelihood_ratio"]["value"] == 0 < found[0]["likelihood_ratio"]["high"]
    for own in found[1:]:
        counts, ratio = (own["positives"], 100, own["negatives"], 400), own["likelihood_ratio"]
        limits = confint_proportions_2indep(*counts, compare="ratio", method="log")
        assert (ratio["value"], ratio["low"], ratio["high"]) == pytest.approx(
            (4 * counts[0] / counts[2], *limits)
        )


def test_the_risk_in_a_grade_is_at_the_stated_prevalence():
    odds = 36 / 99
    assert strata(readings(), prevalence=0.01)[-1]["risk"]["value"] == pytest.approx(odds / (1 + odds))


def test_the_table_is_given_only_on_request():
    assert not strata(readings(), task=None)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (readings().assign(score=np.linspace(0, 1, 500)), "no column of results has 3 to 20 grades"),
        (readings("predicted", NAMES), "nothing gives the order"),
    ],
)
def test_results_without_ordered_grades_are_refused(data, message):
    with pytest.raises(reportgen.ReportgenError, match=message):
        strata(data)


def test_the_table_names_grades_as_the_file_does(tmp_path):
    graded(readings("predicted", NAMES), classes=NAMES, priority="ranking").save(tmp_path, ["md"])
    assert "| malignant | 45 | 5 | 36.0 " in (tmp_path / "report.md").read_text(encoding="utf-8")
