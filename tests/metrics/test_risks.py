"""Observed to expected, the scaled Brier score and the ICI, and calibration for each of several classes."""

import numpy as np
import pytest
import statsmodels.api as sm
from patsy import dmatrix
from scipy.special import expit, logit, softmax
from sklearn.metrics import brier_score_loss

from reportgen.errors import ReportgenError
from reportgen.judge.findings.scores import Miscalibrated
from tests.support.datasets import binormal, cases_of, compared, one_model, scored, softmax_scores
from tests.support.studies import codes, evaluate, text_of

RISKS = ["observed_expected", "scaled_brier", "ici"]


def too_extreme(size, seed):
    truth, risks = binormal(size, seed)
    return truth, expit(1.6 * logit(risks) + 0.4)


@pytest.mark.parametrize("seed", range(3))
def test_they_agree_with_statsmodels_and_scikit_learn(seed):
    truth, risks = too_extreme(500, seed)
    weight = np.random.default_rng(seed).integers(1, 4, 500) if seed else np.ones(500, dtype=int)
    model = one_model(cases_of(truth, scored(risks), weight=weight if seed else None), priority=RISKS)
    y, p = np.repeat(truth, weight), np.repeat(risks, weight)
    knots = np.quantile(logit(p), [0.05, 0.35, 0.65, 0.95], method="inverted_cdf")
    spline = dmatrix(
        "cr(x, knots=k[1:3], lower_bound=k[0], upper_bound=k[3]) - 1", {"x": logit(p), "k": knots}
    )
    curve = sm.GLM(y, spline, sm.families.Binomial()).fit().fittedvalues
    skill = 1 - brier_score_loss(y, p) / brier_score_loss(y, np.full(len(y), y.mean()))
    expected = [y.sum() / p.sum(), skill, np.abs(curve - p).mean()]
    assert [model.metrics[name].value for name in RISKS] == pytest.approx(expected, rel=1e-6)
    assert model.detail.calibration.observed_to_expected == model.metrics["observed_expected"]


def test_the_ici_of_many_cases_is_near_that_of_loess():
    truth, risks = too_extreme(20_000, 0)
    curve = sm.nonparametric.lowess(truth, risks, frac=0.2, it=0, delta=0.01, return_sorted=False)
    found = one_model(cases_of(truth, scored(risks)), priority=["ici"]).metrics["ici"]
    assert found.value == pytest.approx(np.abs(curve - risks).mean(), abs=0.003)


def test_the_ici_of_a_few_distinct_risks_is_their_mean_distance():
    cases = cases_of([1, 0] * 3, scored(np.repeat([0.1, 0.5, 0.8], 2)), [30, 70, 20, 80, 90, 10])
    assert one_model(cases, priority=["ici"]).metrics["ici"].value == pytest.approx((0.2 + 0.3 + 0.1) / 3)


def test_noise_is_not_taken_for_miscalibration():
    """A small sample of a calibrated model has a larger ICI than a large one, by chance alone."""
    for seed in range(8):
        small, large = (
            cases_of(truth, {name: scored(risks)})
            for name, (truth, risks) in (("small", binormal(150, seed)), ("large", binormal(5000, 99)))
        )
        change = compared(large, small, priority=["ici"])["ici"]
        assert change.low < 0 < change.difference
        assert change.p_value > 0.05


def test_a_report_names_the_smoother_and_does_not_hold_a_constant_s_ici_against_the_model(tmp_path):
    truth, risks = too_extreme(3000, 0)
    require = [{"metric": "scaled_brier", "target": 0.1}]
    results = evaluate(tmp_path, {"truth": truth, "probability": risks}, priority=["ici"], require=require)
    assert (results.verdict, "gate-misses-priority" in codes(results)) == ("met", False)
    assert "The ICI" in text_of(results)


def three_classes(size, shift=0.0):
    truth, scores = softmax_scores(size, 3, separation=1.0)  # calibrated
    scores = softmax(np.log(scores) + np.array([0, 0, shift]), axis=1)
    return {"truth": np.array(list("abc"))[truth]} | {f"p_{k}": scores[:, i] for i, k in enumerate("abc")}


def test_each_class_is_gated_and_an_overstated_one_is_found(tmp_path):
    table = three_classes(3000, 0.7)
    require = [
        {"metric": "observed_expected", "between": [0.8, 1.4], "in_each": "class"},
        {"metric": "ici", "target": 0.05, "class": "c"},
    ]
    results = evaluate(tmp_path, table, priority="risk", require=require)
    judged = {(r.metric, r.label): r.outcome for r in results.requirements}
    assert judged == {("observed_expected", k): "met" for k in "ab"} | {
        (r["metric"], "c"): "not_met" for r in require
    }
    ratio = results.models[0].classes["c"].metrics["observed_expected"].value
    assert ratio == pytest.approx((table["truth"] == "c").sum() / table["p_c"].sum())
    (facts,) = Miscalibrated.raised_in(results.findings, results.models[0].name)
    assert (facts.labels[0], facts.level) == ("c", "under")
    assert "Calibration of each class" in text_of(results)


def test_calibrated_classes_raise_nothing(tmp_path):
    results = evaluate(tmp_path, three_classes(600), priority=["scaled_brier"])
    assert "miscalibrated" not in codes(results)
    assert list(results.models[0].detail.class_calibration) == list("abc")


def test_classes_are_checked_only_where_probabilities_are_judged(tmp_path):
    results = evaluate(tmp_path, three_classes(600, 2), priority="balanced")
    assert (results.models[0].detail.class_calibration, "miscalibrated" in codes(results)) == (None, False)


@pytest.mark.parametrize("settings", [{"priority": ["ici"]}, {"require": [{"metric": "ici", "target": 0.1}]}])
def test_several_classes_have_no_overall_calibration(tmp_path, settings):
    with pytest.raises(ReportgenError) as caught:
        evaluate(tmp_path, three_classes(60), **settings)
    assert "in_each: class" in str(caught.value)
