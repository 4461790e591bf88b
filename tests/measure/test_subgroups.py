"""Macro averages in a part of the sample, and what the tests of subgroups cover."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import expit
from sklearn import metrics as sk

from reportgen.judge.statements.subgroups import with_tests, without_tests
from tests.support.datasets import binormal, cases_of, labelled, measured, one_model, scored

TRUTH, SITE = np.array([0, 1, 2, 0, 1, 0, 1]), np.array([0, 0, 0, 1, 1, 1, 1])
STRAYING = np.array([0, 1, 2, 0, 1, 2, 2])  # site 1 has no case of class 2
METRICS = ["precision", "f1", "f2", "specificity", "false_positive_rate", "npv", "recall"]


@pytest.mark.parametrize("weight", [None, np.ones(7)])
def test_a_real_class_keeps_its_false_alarms_where_it_has_no_cases(weight):
    cases = cases_of(TRUTH, labelled(STRAYING), [150] * 7, weight, fold=SITE, slices={"site": SITE})
    model = one_model(cases, classes="abc", priority=METRICS)
    truth, answers = TRUTH[3:], STRAYING[3:]
    expected = {
        "precision": sk.precision_score(truth, answers, average="macro"),
        "f1": sk.f1_score(truth, answers, average="macro"),
        "f2": sk.fbeta_score(truth, answers, beta=2, average="macro"),
        "specificity": 5 / 6,
        "false_positive_rate": 1 / 6,
        "npv": 2 / 3,
        "recall": 0.5,
    }
    for part in (model.slices[1], model.detail.folds[1]):
        assert {name: part.metrics[name].value for name in METRICS} == pytest.approx(expected)
    assert model.slices[1].metrics["f1"].high < 0.5
    assert model.slices[1].detail.contrasts["precision"].holm_p is None
    assert model.slices[1].detail.contrasts["f1"].holm_p < 0.001


def test_a_class_that_is_neither_there_nor_named_is_left_out():
    model = one_model(cases_of(TRUTH, labelled(TRUTH), [50] * 7, slices={"site": SITE}), classes="abc")
    assert model.slices[1].metrics["precision"].value == 1


@pytest.mark.parametrize(("strays", "settled"), [(1, False), (150, True)])
def test_a_stray_answer_settles_nothing(strays, settled):
    models = {"old": labelled(STRAYING), "new": labelled(TRUTH)}
    cases = cases_of(
        TRUTH[:6],
        {k: labelled(v.predicted[:6]) for k, v in models.items()},
        [150] * 5 + [strays],
        slices={"site": SITE[:6]},
    )
    found = measured(cases, classes="abc", priority=["precision"])
    gain = next(one for one in found.pairs[0].parts[1].comparisons if one.metric == "precision")
    assert (gain.difference, gain.low > 0) == (pytest.approx(1 / 3), settled)
    assert (found.models[0].slices[1].metrics["precision"].high < 0.9) == settled


def test_one_true_class_has_no_macro_precision_or_npv():
    model = one_model(cases_of([0, 0, 0], labelled([0, 1, 2]), [11, 17, 8]), classes="abc")
    for name in ("precision", "npv", "specificity"):
        assert model.metrics[name].undefined == "every case belongs to one class"
    assert "precision" not in model.detail.weighted_averages


@pytest.mark.parametrize(("clusters", "tested"), [(4, False), (60, True)])
@pytest.mark.parametrize("metric", ["recall", "roc_auc", "brier"])
def test_too_few_is_counted_in_clusters(metric, clusters, tested):
    truth, scores = binormal(1200, prevalence=0.5)
    site = np.arange(1200) < 300
    cluster = np.where(site & (truth == 1), -1 - np.arange(1200) % clusters, np.arange(1200))
    cases = cases_of(truth, scored(scores), cluster=cluster, slices={"site": site})
    groups = one_model(cases, priority=[metric]).slices
    found = list(with_tests(groups, [metric])), len(without_tests(groups, [metric]))
    assert found == (([metric], 0) if tested else ([], 1))


def test_what_was_not_tested_is_listed_by_metric():
    truth, scores = binormal(400)
    site = np.where(np.arange(400) < 12, "tiny", np.where(np.arange(400) % 2, "a", "b"))
    model = one_model(cases_of(truth, scored(scores), slices={"site": site}), priority=["recall", "roc_auc"])
    gaps = without_tests(model.slices, ["recall", "roc_auc"])
    contrasts = [one for own in with_tests(model.slices, ["recall", "roc_auc"]).values() for one in own]
    assert [(gap.metrics, [group.value for group in gap.groups]) for gap in gaps] == [(["roc_auc"], ["tiny"])]
    assert {one.test for one in contrasts} == {"fisher", "wald"}
    assert all(one.p <= one.holm_p for one in contrasts)


@pytest.mark.parametrize(("slopes", "differs"), [((0.6, 1.4), False), ((0.3, 1.1), True), ((0.5, 0.9), True)])
def test_opposite_sides_of_the_ideal_differ_only_in_distance(slopes, differs):
    random, site = np.random.default_rng(0), np.arange(6000) % 2
    x = random.normal(size=6000) * 1.5
    truth = random.random(6000) < expit(np.array(slopes)[site] * x)
    model = one_model(
        cases_of(truth, scored(expit(x)), slices={"site": site}), priority=["calibration_slope"]
    )
    assert (model.slices[0].detail.contrasts["calibration_slope"].holm_p < 0.05) == differs


def test_groups_that_share_clusters_are_tested_as_pairs():
    random = np.random.default_rng(1)
    child, visit = np.arange(1200) // 2, np.arange(1200) % 2
    truth, noise = child % 2, random.normal(size=600)[child] + 0.3 * random.normal(size=1200)
    flagged = noise + truth * (1.2 - 0.15 * visit) > 0.8
    cases = cases_of(truth, labelled(flagged), cluster=child, slices={"visit": visit})
    rows = truth == 1
    fit = sm.OLS(flagged[rows] * 1.0, sm.add_constant(visit[rows]))
    expected = fit.fit(cov_type="cluster", cov_kwds={"groups": child[rows]}, use_t=True).pvalues[1]
    assert expected < 0.05
    assert one_model(cases).slices[1].detail.contrasts["recall"].p == pytest.approx(expected, rel=0.15)
