import math
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import precision_score, recall_score

import reportgen

TRUTH = np.repeat([1, 0], 200)
ANSWERS = np.repeat([1, 0, 1, 0], [180, 20, 40, 160])
HIDDEN = np.where((np.arange(400) >= 165) & (np.arange(400) < 230), "b", "a")  # it holds every miss


def screened(**settings):
    return reportgen.evaluate(**{"y_true": TRUTH, "y_pred": ANSWERS, "priority": "screening"} | settings)


def test_requirements_and_classes_as_frames():
    require = [
        {"recall": 0.8},
        {"metric": "precision", "between": [0.1, 0.2], "advisory": True},
        {"metric": "recall", "target": 0.8, "in_each": "site"},
    ]
    report = screened(require=require, slices={"site": HIDDEN})
    frame = report.requirements
    assert frame["outcome"].tolist() == ["met", "not_met", "met", "not_met"]
    assert frame["value"].tolist() == pytest.approx([0.9, 180 / 220, 1, 15 / 35])
    assert frame["group"].fillna("").tolist() == ["", "", "a", "b"]
    assert frame.loc[1, ["between", "advisory"]].tolist() == [(0.1, 0.2), True]
    pd.testing.assert_frame_equal(screened().requirements, frame[:0])

    by_class = report.class_metrics.pivot_table("value", "class", "metric")
    assert by_class["recall"].tolist() == pytest.approx(recall_score(TRUTH, ANSWERS, average=None))
    assert by_class["precision"].tolist() == pytest.approx(precision_score(TRUTH, ANSWERS, average=None))


def test_the_flat_dict_has_the_box_s_values():
    scores = ANSWERS + np.linspace(0.5, 0, 400)
    report = screened(
        y_score=scores, prevalence=0.01, require={"precision": 0.5, "recall@specificity=0.95": 0.1}
    )
    flat, required = report.as_flat_dict(), report.requirements.loc[0]
    assert flat["precision"] == pytest.approx(0.009 / (0.009 + 0.99 * 0.2))
    assert [flat["precision_low"], flat["precision_high"]] == required[["low", "high"]].tolist()
    assert "recall_at_specificity_0.95" in flat
    assert "cost" not in flat
    assert all(type(value) is float and math.isfinite(value) for value in flat.values())


def test_any_names_give_distinct_keys_that_mlflow_accepts():
    names = np.array(["..", "a/1", "a:1", "A?1", "x" * 300 + "1", "x" * 300 + "2"])
    truth = np.arange(120) % 6
    answers = np.where(np.arange(120) < 100, truth, 0)
    models = {"v1/a": names[answers], "v1@a": names[truth]}
    report = reportgen.evaluate(y_true=names[truth], y_pred=models, classes=names, priority="balanced")
    flat = report.as_flat_dict()
    assert all(re.fullmatch(r"[/\w.\- ]{1,250}", key) and "/." not in key for key in flat)
    recalls = {key.casefold(): value for key, value in flat.items() if re.search("/class/.*/recall$", key)}
    wanted = [*recall_score(truth, answers, average=None), *[1] * 6]
    assert list(recalls.values()) == pytest.approx(wanted)
    assert report.class_metrics.query("metric == 'recall'")["value"].tolist() == pytest.approx(wanted)


@pytest.mark.parametrize(
    ("settings", "verdict", "passes"),
    [
        ({"require": {"recall": 0.8}}, "met", True),
        ({"require": {"recall": 0.89}}, "inconclusive", False),
        ({"require": {"recall": 0.99}}, "not_met", False),
        ({}, None, False),
        ({"require": {"metric": "recall", "target": 0.8, "advisory": True}}, None, False),
        ({"require": {"recall": 0.8}, "slices": {"site": HIDDEN}}, "met", True),
        ({"require": {"recall": 0.8}, "slices": {"site": HIDDEN}, "review": {"fail": True}}, "met", False),
        ({"require": {"recall": 0.8}, "y_pred": np.ones(400)}, "met", False),  # a critical finding
    ],
)
def test_assert_met(settings, verdict, passes):
    report = screened(**settings)
    assert report.verdict == verdict
    if passes:
        report.assert_met()
        return
    with pytest.raises(AssertionError, match=re.escape(repr(report).split("\n")[0])) as raised:
        report.assert_met()
    assert len(raised.traceback.filter(raised)) == 1


def test_a_difference_from_the_baseline_is_called_one():
    require = [{"metric": "recall", "max_drop": 0.02}, {"metric": "recall", "target": 0.5}]
    report = screened(y_pred={"old": ANSWERS, "new": TRUTH}, report="release", require=require)
    frame, flat = report.requirements.set_index("quantity"), report.as_flat_dict()
    assert frame["value"].to_dict() == pytest.approx({"difference": 0.1, "metric": 1})
    figures = [flat[f"new/difference/recall{suffix}"] for suffix in ("", "_low", "_high")]
    assert figures == frame.loc["difference", ["value", "low", "high"]].tolist()
    assert not any(key.startswith("old/difference") for key in flat)
