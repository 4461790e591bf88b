"""Sentences of the box and of the subgroup findings, on inputs that could make them untrue."""

import numpy as np
import pytest

from tests.support.studies import evaluate, text_of, two_models

SCORES, LABELS = {"old": "score", "new": "score"}, {"old": "predicted", "new": "predicted"}
N = 1200
TRUTH = (np.arange(N) % 5 < 2).astype(int)
GROUP = np.array(list("abc"))[np.arange(N) % 3]


def noise(seed):
    return np.random.default_rng(seed).normal(size=N)


def risk(logit):
    return 1 / (1 + np.exp(-logit))


def answers(right_in_a, right_elsewhere, seed=0):
    is_right = np.random.default_rng(seed).random(N) < np.where(GROUP == "a", right_in_a, right_elsewhere)
    return np.where(is_right, TRUTH, 1 - TRUTH)


LOGIT = 2 * (2 * TRUTH - 1 + noise(0)) - 0.4
SOUND = risk(LOGIT)


@pytest.fixture
def said(tmp_path):
    def text(table, models=None, **settings):
        return text_of(evaluate(tmp_path, {"truth": TRUTH} | table, models, **settings))

    return text


def test_a_baseline_that_is_shown_to_be_worse_in_the_weak_group(said):
    table = {"old": answers(0.4, 0.9), "new": answers(0.7, 0.9), "g": GROUP}
    gate = [{"metric": "recall", "target": 0.95}]
    text = said(table, LABELS, report="release", baseline="old", slices=["g"], require=gate)
    assert "old does even worse there, with recall of " in text


def test_a_baseline_that_is_worse_than_guessing(said):
    text = said({"old": 1 - SOUND, "new": SOUND}, SCORES, report="release", baseline="old")
    assert "old is the baseline and does worse than guessing" in text


def test_a_model_that_is_set_aside_as_worse_than_guessing(said):
    table = {"old": SOUND, "new": risk(LOGIT + noise(1)), "flipped": risk(6 - LOGIT)}
    text = said(table, SCORES | {"flipped": "score"})
    assert "flipped does worse than guessing, and so cannot be chosen" in text


def test_a_constant_without_scores_does_not_beat_guessing(said):
    table = {"old": risk(noise(2)), "new": np.ones(N, int)}
    text = said(table, {"old": "score", "new": "predicted"}, priority="ranking")
    assert "new is shown to beat guessing" not in text


def test_scores_with_the_same_ranks_are_equal_on_ranking(said):
    table = {"old": SOUND, "new": risk(LOGIT / 2)}
    text = said(table, SCORES, priority="ranking")
    assert "On this priority, old and new are equal" in text
    assert "they have exactly the same ROC AUC and average precision" in text
    assert "does not make them equal" not in text
    assert "establish equivalence" not in said(table, SCORES, priority="ranking", report="appendix")


def test_equal_estimates_are_not_equal_models(said):
    assert "does not make them equal" in said(two_models((60, 5, 5, 10), (5, 3, 3, 90)), LABELS)


def test_the_catch_of_a_tie_is_not_part_of_its_list_of_models(said):
    table = {"old": answers(0.7, 0.9), "new": answers(0.7, 0.9, seed=1), "g": GROUP}
    assert "between old and new. Also, for " in said(table, LABELS, report="appendix", slices=["g"])


def test_a_rate_that_a_new_threshold_leaves_alone(tmp_path, said):
    scores = np.where(TRUTH, np.where(np.arange(N) < 100, 0.1, 0.9), np.where(GROUP == "a", 0.55, 0.1))
    file = str(tmp_path / "predictions.csv")
    models = {name: {"file": file, "threshold": cut} for name, cut in (("old", 0.5), ("new", 0.6))}
    text = said({"score": scores}, predictions=models, report="release", baseline="old")
    assert "The scores are the same, but specificity goes from 66.7% to 100%." in text


def test_a_loss_that_rises_does_not_fall(said):
    table = {"old": SOUND, "new": np.where(GROUP == "a", risk(2 * noise(1)), SOUND), "g": GROUP}
    text = said(table, SCORES, report="release", baseline="old", priority=["roc_auc", "brier"], slices=["g"])
    assert "Brier score worsens too (+" in text


def test_a_hold_of_several_candidates_gives_its_reason(said):
    old = answers(0.9, 0.9)
    table = {"old": old, "new": old & answers(0.7, 0.9), "alt": old & answers(0.6, 0.9), "g": GROUP}
    gate = [{"metric": "recall", "target": 0.6}]
    models = LABELS | {"alt": "predicted"}
    text = said(table, models, report="release", baseline="old", slices=["g"], require=gate)
    assert "meet the gates, but alt and new are worse than old in places" in text
    assert ", with alt, goes from" in text


def test_many_discordant_pairs_are_not_only_so_many(said):
    table = two_models((600, 86, 114, 100), (50, 10, 10, 900))
    models = LABELS | {"third": "predicted"}
    text = said(table | {"third": table["old"]}, models, report="appendix", baseline="old")
    assert "rested on 200 discordant pairs" in text


def test_a_weak_group_with_nearly_all_the_cases(said):
    is_big = np.arange(N) < 1100
    predicted = np.where(is_big, answers(0.78, 0.78), TRUTH)
    table = {"predicted": predicted, "g": np.where(is_big, "big", "small")}
    text = said(table, report="appendix", slices=["g"], priority=["recall"])
    assert "No subgroup was shown to have lower" not in text
    assert "Main limitation" not in text
    assert "Sensitivity was lower in the g subgroup “big”" in text


def test_a_group_is_set_against_the_strictest_binding_target(said):
    table = {"predicted": answers(0.5, 0.9), "g": GROUP}
    advisory, binding = (
        {"metric": "recall", "target": 0.3, "advisory": True},
        {"metric": "recall", "target": 0.7},
    )
    text = said(table, report="appendix", slices=["g"], require=[advisory, binding])
    assert "The subgroup did not meet the overall target." in text
    assert "required overall" not in said(table, slices=["g"], require=[advisory])


def test_a_weak_group_is_not_at_the_stated_prevalence(said):
    table = {"predicted": answers(0.6, 0.9), "g": GROUP}
    settings = {"slices": ["g"], "priority": "confirmation", "prevalence": 0.01}
    assert "Precision at the observed prevalence is" in said(table, **settings)
    assert "overstates performance there" not in said(table, report="appendix", **settings)


def test_no_operating_point_without_a_threshold(said):
    assert "own operating point" not in said({"old": 10 * LOGIT, "new": SOUND}, SCORES, priority="ranking")


@pytest.mark.parametrize(
    ("report", "others"), [("standard", "of those that it flags"), ("appendix", "of those testing positive")]
)
def test_missing_labels_are_set_against_the_other_answer(said, report, others):
    truth = np.where((SOUND < 0.5) & (GROUP != "a"), None, TRUTH)
    assert f"against 0% {others}." in said({"truth": truth, "score": SOUND}, missing="drop", report=report)


def test_a_target_left_open_by_its_cutoff_has_the_reason_and_the_figure(said):
    settings = {"threshold": {"maximize": "youden"}, "require": {"roc_auc": 0.99, "recall": 0.5}}
    text = said({"score": SOUND}, report="appendix", **settings)
    assert "be met, because the cut-off was derived in the same cases; the estimate was" in text


@pytest.mark.parametrize(
    ("report", "told"), [("standard", "do rank the cases better"), ("appendix", "was higher for new")]
)
def test_a_moved_threshold_does_not_hide_a_better_ranking(said, report, told):
    table = {"old": risk(LOGIT + 0.6 * noise(1) - 1), "new": risk(LOGIT + 1)}
    text = said(table, SCORES, report=report, priority=["recall", "roc_auc"], threshold=0.5)
    assert told in text
    assert "Do not take it for a better" not in text


def test_the_largest_gaps_of_each_model_have_figures(said):
    sex, chance = np.arange(N) // 15 % 2, np.random.default_rng(0).random((2, N))
    old = chance[0] < np.where(sex, 0.8, 0.05) + 0.15 * TRUTH
    new = chance[1] < np.where(TRUTH, np.where(sex, 0.95, 0.78), np.where(sex, 0.18, 0.05))
    table = {"old": old.astype(int), "new": new.astype(int), "sex": np.where(sex, "m", "f")}
    text = said(table, LABELS, report="appendix", priority=["mcc", "recall", "specificity"], slices=["sex"])
    box = text.split("Table S1")[0]
    for answers, group, truth in ((old, 0, 1), (old, 1, 0), (new, 0, 1), (new, 1, 0)):
        assert f"{(answers == truth)[(sex == group) & (truth == TRUTH)].mean():.1%}" in box
