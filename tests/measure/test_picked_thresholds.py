"""Each threshold that is picked to match or reach a rate, against a search of every threshold."""

import numpy as np
import pytest

from reportgen.judge.findings.thresholds import ThresholdMoved
from tests.support.datasets import cases_of, labelled, measured, one_model, scored
from tests.support.reviewed import found, reviewed


def with_plateaus(seed):
    """Tied scores, many of whose levels hold only one class."""
    random = np.random.default_rng(seed)
    level = random.integers(0, 12, 90)
    is_pure, is_positive = random.random(12) < 0.6, random.random(12) < np.arange(1, 13) / 13
    truth = np.where(is_pure[level], is_positive[level], random.random(90) < 0.25 + level / 24)
    return truth, level.astype(float), random.uniform(1, 3, 90) if seed % 2 else np.ones(90)


def rates(truth, flagged, weight):
    return {
        "recall": round(np.average(flagged[truth], weights=weight[truth]), 10),
        "specificity": round(np.average(~flagged[~truth], weights=weight[~truth]), 10),
    }


def test_a_matched_threshold_is_the_best_that_keeps_the_rate():
    kinds = set()
    for seed in range(64):
        truth, score, weight = with_plateaus(seed)
        sign, lenient, scores_lead = (-1) ** (seed // 2), seed // 4 % 2, seed // 8 % 2
        rule = score + np.random.default_rng(seed).normal(size=90) >= 5.5
        outputs = {"rule": labelled(rule), "scores": scored(sign * score)}
        cut = 2.5 if lenient else 8.5
        own = {"direction": "higher" if sign > 0 else "lower", "threshold": sign * cut}
        held, other = ("specificity", "recall") if lenient == scores_lead else ("recall", "specificity")
        cases = cases_of(truth, outputs, weight=weight if seed % 2 else None)
        predictions = {"rule": {"file": "a.csv"}, "scores": {"file": "b.csv"} | own}
        outputs = measured(cases, predictions=predictions, priority=[other, held]).outputs
        for matched in outputs.matched_thresholds:
            goal = rates(truth, rule, weight)[matched.equal_in]
            held = matched.equal_in
            every = [rates(truth, score >= each, weight) for each in np.unique(score)[1:]]
            other = "recall" if held == "specificity" else "specificity"
            under = max((each[held] for each in every if each[held] <= goal), default=goal)
            floors = [under, goal] if matched.remaining.model == "scores" else [goal, under]
            if matched.interpolated is None:  # else ties jump the goal, and either side may be given
                floors.pop()
            sides = [[each for each in every if each[held] >= floor] for floor in floors]
            best = [max(side, key=lambda e: (e[other], e[held])) for side in sides]
            assert rates(truth, score >= sign * matched.value, weight) in best
            kinds.add((held, matched.remaining.model, sign, seed % 2))
    assert len(kinds) == 16


def test_a_plateau_of_true_positives_is_a_real_gain():
    truth, score = [1, 0, 1, 1, 0, 1, 0], np.array([0.8, 0.8, 0.5, 0.2, 0.2, 0.1, 0.1])
    models = {"rule": labelled(score > 0.7), "model": scored(score)}
    cases = cases_of(truth, models, count=[200, 50, 75, 15, 140, 70, 740])
    assert found(reviewed(cases, own={"model": {"threshold": 0.15}}), ThresholdMoved) is None


@pytest.mark.parametrize("seed", range(6))
def test_rules_and_metrics_at_a_fixed_rate(seed):
    truth, score, weight = with_plateaus(seed)
    cases = cases_of(truth, scored(score), weight=weight if seed % 2 else None)
    every = {cut: rates(truth, score >= cut, weight) for cut in [*np.unique(score), np.inf]}
    for held, other in (("recall", "specificity"), ("specificity", "recall")):
        best, name = max(own[other] for own in every.values() if own[held] >= 0.7), f"{other}@{held}=0.7"
        model = one_model(cases, threshold={held: 0.7}, priority=[name])
        assert model.metrics[held].value >= 0.7 - 1e-9
        assert [model.metrics[other].value, model.metrics[name].value] == pytest.approx([best, best])
