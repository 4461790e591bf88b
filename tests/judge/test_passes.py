"""Passes that would mislead: one-sided results, gates beside the point, and classes that a total hides."""

import numpy as np
import pytest

from reportgen.judge.findings.passes import ClassMostlyMissed, GateMissesPriority, OneSidedPass
from tests.support.datasets import binormal, cases_of, from_cells, labelled, scored
from tests.support.reviewed import found, from_rows, reviewed

ALMOST_ALL, ALMOST_NONE = from_cells(384, 1456, 16, 144), from_cells(60, 0, 940, 1000)
RARE_AND_MISSED = from_cells(6, 10, 54, 2930)
TREES = ("ash", "elm", "oak")


@pytest.mark.parametrize(
    ("cases", "settings", "expected"),
    [
        (ALMOST_ALL, {"require": {"recall": 0.9}}, ("recall", "specificity", 0.92, 0.92)),
        (ALMOST_ALL, {}, ("recall", "specificity", 0.92, 0.92)),
        (ALMOST_ALL, {"require": {"fnr": 0.1}}, ("false_negative_rate", "specificity", 0.92, 0.08)),
        (ALMOST_ALL, {"priority": "ranking", "require": {"npv": 0.82}}, ("npv", "specificity", 0.92, 0.8)),
        (ALMOST_ALL, {"prevalence": 0.02}, ("recall", "specificity", 0.911, 0.911)),
        # Flagging everything reaches this precision.
        (ALMOST_ALL, {"require": {"recall": 0.9, "precision": 0.1}}, ("recall", "specificity", 0.92, 0.92)),
        (ALMOST_NONE, {"priority": "confirmation"}, ("precision", "recall", 0.03, 0.5)),
        (ALMOST_NONE, {"require": {"specificity": 0.95}}, ("specificity", "recall", 0.03, 0.97)),
        (ALMOST_NONE, {"require": {"fpr": 0.05}}, ("false_positive_rate", "recall", 0.03, 0.03)),
        (RARE_AND_MISSED, {"require": {"npv": 0.95}}, ("npv", "recall", 16 / 3000, 0.98)),
    ],
)
def test_a_one_sided_result_is_set_against_chance(cases, settings, expected):
    facts = found(reviewed(cases, **settings), OneSidedPass)
    assert (facts.metric, facts.neglected, facts.flagged, facts.at_random) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("cases", "settings"),
    [
        (ALMOST_ALL, {"require": {"recall": 0.9, "specificity": 0.05}}),
        (ALMOST_ALL, {"require": {"recall": 0.9, "fpr": 0.95}}),
        (ALMOST_ALL, {"require": {"recall": 0.9, "precision": 0.3}}),
        (ALMOST_ALL, {"require": {"recall": 0.9, "mcc": 0.01}}),
        (ALMOST_ALL, {"require": {"recall": 0.99}}),  # no pass
        (ALMOST_ALL, {"priority": "balanced"}),
        (ALMOST_NONE, {"priority": "confirmation", "require": {"precision": 0.9, "recall": 0.04}}),
        (from_cells(396, 1040, 4, 560), {}),  # a test that rules out
        (from_cells(90, 10, 10, 99_890), {"priority": "confirmation"}),  # few flags for a rare class
        (from_cells(950, 5, 10, 35), {}),  # many for a common one
        (from_cells(20, 5, 0, 1), {}),  # too few to tell
        (from_cells(400, 1600, 0, 0), {}),  # critical
    ],
)
def test_a_result_that_is_guarded_or_has_two_sides_is_left_alone(cases, settings):
    assert found(reviewed(cases, **settings), OneSidedPass) is None


def test_the_share_flagged_follows_the_weights():
    rows = {(1, 1): 380, (1, 0): 20, (0, 1): 500, (0, 0): 500}
    assert found(reviewed(from_rows(rows)), OneSidedPass) is None
    facts = found(reviewed(from_rows(rows, weight=[1, 1, 10, 1])), OneSidedPass)
    assert facts.flagged == pytest.approx(5380 / 5900)


def test_one_class_of_several_can_pass_one_sidedly():
    cases = from_rows({(0, 0): 295, (0, 1): 5, (1, 0): 270, (1, 1): 30, (2, 0): 260, (2, 2): 40})
    require = [{"metric": "recall", "class": "ash", "target": 0.9}]
    facts = found(reviewed(cases, classes=TREES, require=require), OneSidedPass)
    assert (facts.label, facts.at_random) == ("ash", pytest.approx(825 / 900))
    require.append({"metric": "accuracy", "target": 0.35})
    assert found(reviewed(cases, classes=TREES, require=require), OneSidedPass) is None


def release(lost, gates, size=1, **settings):
    rows = {
        (1, 1, 1): 200 * size,
        (1, 1, 0): lost,
        (1, 0, 0): 40 * size,
        (0, 0, 0): 900 * size,
        (0, 1, 0): 60,
    }
    require = [{"metric": metric, "max_drop": 0.3} for metric in gates]
    return reviewed(from_rows(rows, ("old", "new")), require=require, **{"report": "release"} | settings)


def test_a_fall_in_an_ungated_lead_metric():
    results = release(40, ["accuracy"])
    assert found(results, GateMissesPriority).fall.difference == pytest.approx(-40 / 280)
    assert (results.verdict, results.headline.finding) == ("met", "gate-misses-priority")


@pytest.mark.parametrize(
    ("lost", "gates", "size"),
    [(40, ["accuracy", "recall"], 1), (40, ["fnr"], 1), (40, [], 1), (2, ["f1"], 1), (100, ["f1"], 100)],
    ids=["gated", "gated by its complement", "no gates", "not shown", "trivial"],
)
def test_a_fall_that_is_gated_or_slight_is_left_alone(lost, gates, size):
    assert found(release(lost, gates, size), GateMissesPriority) is None


def test_one_model_meets_its_requirement_but_fails_its_priority():
    require = {"specificity": 0.95}
    facts = found(reviewed(from_cells(70, 10, 130, 990), require=require), GateMissesPriority)
    assert (facts.metric, facts.fall, facts.guess) == ("recall", None, None)
    assert found(reviewed(from_cells(120, 10, 80, 990), require=require), GateMissesPriority) is None
    assert found(reviewed(from_cells(70, 90, 130, 910), require=require), GateMissesPriority) is None


def test_probabilities_that_rank_well_but_lose_to_a_constant():
    truth, risk = binormal(2000)
    settings = {"priority": "risk", "require": {"roc_auc": 0.7}}
    facts = found(reviewed(cases_of(truth, scored(risk**0.15)), **settings), GateMissesPriority)
    assert facts.guess == pytest.approx(truth.var())
    assert found(reviewed(cases_of(truth, scored(risk)), **settings), GateMissesPriority) is None


def with_a_small_class(hits, misses, **settings):
    rows = {(0, 0): 880, (0, 1): 20, (1, 1): 860, (1, 0): 40, (2, 2): hits, (2, 0): misses}
    return found(reviewed(from_rows(rows), classes=TREES, priority="overall", **settings), ClassMostlyMissed)


def test_a_small_class_of_several_is_mostly_missed():
    assert with_a_small_class(15, 45).labels == ["oak"]
    assert with_a_small_class(15, 45, require=[{"metric": "precision", "in_each": "class", "target": 0.5}])
    assert with_a_small_class(27, 33) is None
    assert with_a_small_class(1, 5) is None
    assert with_a_small_class(15, 45, require=[{"metric": "recall", "class": "oak", "target": 0.1}]) is None


def test_a_class_in_few_clusters_is_not_shown_to_be_missed():
    truth = np.repeat([0, 1, 2], [600, 600, 80])
    answers = np.where(np.arange(1280) < 1220, truth, 0)
    for cluster, is_shown in ((None, True), (np.arange(1280) // 20, False)):
        results = reviewed(cases_of(truth, labelled(answers), cluster=cluster), classes=TREES)
        assert bool(found(results, ClassMostlyMissed)) is is_shown


def test_the_unluckiest_of_many_classes_is_not_reported():
    truth = np.arange(200).repeat(10)
    answers = np.where(np.random.default_rng(0).random(2000) < 0.55, truth, (7 * truth + 1) % 199)
    results = reviewed(cases_of(truth, labelled(answers)), classes=[f"c{k}" for k in range(200)])
    assert min(own.metrics["recall"].high for own in results.models[0].classes.values()) < 0.5
    assert found(results, ClassMostlyMissed) is None


@pytest.mark.parametrize(
    ("cells", "settings", "expected"),
    [
        ((30, 10, 70, 1890), {"priority": "overall", "require": {"accuracy": 0.9}}, (["yes"], "accuracy")),
        ((1890, 70, 10, 30), {"priority": "balanced"}, (["no"], "f1")),
        ((30, 10, 70, 1890), {"priority": "balanced"}, None),  # F1 shows it
        ((30, 10, 70, 1890), {"priority": "confirmation"}, None),  # the trade that was asked for
        ((30, 10, 70, 1890), {"priority": "overall", "require": {"recall": 0.2}}, None),
        ((60, 10, 40, 1890), {"priority": "overall"}, None),
    ],
)
def test_one_class_of_two_is_mostly_missed(cells, settings, expected):
    facts = found(reviewed(from_cells(*cells), **settings), ClassMostlyMissed)
    assert (facts and (facts.labels, facts.metric)) == expected
