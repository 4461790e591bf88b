import numpy as np
import pytest

from reportgen.errors import ReportgenError
from tests.support.datasets import binormal, cases_of, from_cells, labelled, measured, one_model, scored

STEPS = cases_of([0, 1, 1, 0, 0, 1, 0, 0], scored([9, 8, 7, 6, 5, 4, 3, 2]))


@pytest.mark.parametrize(
    ("rule", "threshold"),
    [
        ({"recall": 0.6}, 7),
        ({"recall": 1}, 4),
        ({"specificity": 0.6}, 7),  # 6 also qualifies, and catches no more
        ({"specificity": 0.4}, 4),
        ({"precision": 0.5}, 4),  # precision dips below the target on the way
        ({"maximize": "youden"}, 7),
        ({"maximize": "f1"}, 7),  # tied with 4
        ({"maximize": "f2"}, 4),
    ],
)
def test_rules(rule, threshold):
    assert one_model(STEPS, threshold=rule).threshold.value == threshold


def test_flagging_nobody_has_a_finite_threshold():
    model = one_model(
        STEPS, threshold={"minimize": "cost"}, costs={"false_negative": 1, "false_positive": 50}
    )
    assert 9 < model.threshold.value < 9.1
    assert model.counts.tp + model.counts.fp == 0


def test_rules_go_by_the_stated_prevalence():
    truth, scores = binormal(2000)
    model = one_model(cases_of(truth, scored(scores)), threshold={"precision": 0.3}, prevalence=0.05)
    assert model.detail.tuning.reached == pytest.approx(model.in_use["precision"].value)
    assert 0.3 <= model.in_use["precision"].value < 0.31


def test_a_threshold_from_the_test_data_is_apparent_and_corrected():
    truth, scores = binormal(100)
    model = one_model(cases_of(truth, scored(scores)), threshold={"maximize": "youden"})
    assert model.threshold.source == "test_data"
    assert model.metrics["recall"].detail.apparent
    assert not model.metrics["roc_auc"].detail.apparent
    assert 0.02 < model.metrics["youden"].value - model.detail.tuning.corrected["youden"] < 0.1


def test_clusters_get_no_correction_and_say_so():
    truth, scores = binormal(100)
    cases = cases_of(truth, scored(scores), cluster=np.arange(100) // 2)
    tuning = one_model(cases, threshold={"recall": 0.9}).detail.tuning
    assert (tuning.corrected, "clusters" in tuning.not_corrected) == ({}, True)


def test_tuning_on_other_cases():
    test = cases_of([0, 1, 1], scored([1, 3, 10]))
    model = one_model(test, tuning=STEPS, threshold={"recall": 1, "tune_on": "tune.csv"})
    assert (model.threshold.value, model.threshold.source, model.counts.fn) == (4, "tuning_data", 1)
    assert (model.detail.tuning.cases, model.detail.tuning.positives) == (8, 3)
    assert not model.metrics["recall"].detail.apparent


def test_guaranteed_specificity_lies_just_above_a_negative():
    cases = cases_of([0] * 29 + [1], scored([*range(29), 50]))
    model = one_model(cases, threshold={"specificity": 0.9, "guarantee": True})
    assert model.threshold.value == np.nextafter(28, 29)


@pytest.mark.parametrize(
    ("cases", "settings", "message"),
    [
        (STEPS, {"threshold": {"precision": 0.9}}, "reaches is 0.6666"),
        (STEPS, {"threshold": {"recall": 0.95, "guarantee": True}}, "(?s)at least 59 positive.*0.3684"),
        (cases_of([0, 0], scored([1, 2])), {"threshold": {"recall": 0.9}}, "no positive cases"),
        (
            cases_of([0, 1], scored([1, 2]), weight=[1, 2]),
            {"threshold": {"recall": 0.01, "guarantee": True}},
            "independent cases",
        ),
        (from_cells(1, 1, 1, 1), {"threshold": 0.5}, "needs scores"),
        (from_cells(1, 1, 1, 1), {"threshold": 0.5, "classes": "abc"}, "needs two classes"),
        (from_cells(1, 1, 1, 1), {"prevalence": 0.5, "classes": "abc"}, "needs two classes"),
    ],
)
def test_what_cannot_be_done_is_explained(cases, settings, message):
    with pytest.raises(ReportgenError, match=message):
        one_model(cases, **settings)


def test_a_shared_threshold_leaves_a_model_of_labels_alone():
    found = measured(cases_of([0, 1], {"rule": labelled([0, 1]), "net": scored([1, 5])}), threshold=3)
    assert [model.detail.decided_by for model in found.models] == ["labels", "threshold"]


@pytest.mark.parametrize("direction", ["higher", "lower"])
@pytest.mark.parametrize("separation", [1.5, 6])
def test_each_row_of_the_table_can_be_reproduced(direction, separation):
    truth, scores = binormal(3000, separation=separation)
    scores = scores if direction == "higher" else 7 - 40 * scores
    model = one_model(cases_of(truth, scored(scores)), direction=direction, threshold={"recall": 0.85})
    rows = model.detail.thresholds

    assert 6 <= len({row.cells for row in rows}) == len(rows) <= 8
    assert [row.cells for row in rows if row.reported] == [model.detail.cells]
    for row in rows:
        flagged = scores >= row.threshold if direction == "higher" else scores <= row.threshold
        assert (row.cells.tp, row.cells.fp) == (truth[flagged].sum(), (1 - truth[flagged]).sum())


def test_the_thinned_curve_is_exact_and_looks_whole():
    truth, scores = binormal(50_000, prevalence=0.02)
    model = one_model(cases_of(truth, scored(scores)))
    curve, histogram = model.detail.curve, model.detail.histogram
    tp, fp = np.array(curve.tp), np.array(curve.fp)

    assert len(tp) < 600
    assert curve.tp == [(scores[truth == 1] >= threshold).sum() for threshold in curve.thresholds]
    assert (model.counts.tp, model.counts.fp) in zip(tp, fp, strict=True)
    assert np.trapezoid(tp / tp[-1], fp / fp[-1]) == pytest.approx(model.metrics["roc_auc"].value, abs=1e-3)
    assert histogram.positives == np.histogram(scores[truth == 1], histogram.edges)[0].tolist()
    assert sum(histogram.negatives) == fp[-1]
