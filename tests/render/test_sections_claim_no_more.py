"""Sentences of the standard report's sections, on the inputs that a weaker condition would get wrong."""

import numpy as np
import pytest

from tests.support.studies import evaluate, outcomes, text_of

N = 600
RANDOM = np.random.default_rng(0)
TRUTH = (RANDOM.random(N) < 0.3).astype(int)
CLASSES = list("abc") * 100
CAPPED = {"threshold": {"flag": 50}, "costs": {"false_negative": 50, "false_positive": 1}}


def scores(separation):
    return (1 / (1 + np.exp(0.8 - separation * (2 * TRUTH - 1) - RANDOM.normal(size=N)))).round(3)


GOOD, FAIR, WEAK, BEST, INVERTED = map(scores, (1, 0.8, 0.6, 3, -2))
SCORED = {"truth": TRUTH, "score": GOOD}


def answers(of, at=0.5):
    return (of > at).astype(int)


def skipping(values):
    return ["skip"] * 40 + list(values[40:])


@pytest.fixture
def text(tmp_path):
    return lambda table, models=None, **settings: text_of(evaluate(tmp_path, table, models, **settings))


@pytest.fixture
def compared(text):
    def run(models, **settings):
        return text({"truth": TRUTH} | models, dict.fromkeys(models, "predicted"), **settings)

    return run


def test_under_a_capacity_the_floor_is_called_flagging_none(text):
    said = text({"truth": 1 - TRUTH, "score": 1 - GOOD}, **CAPPED)
    assert said.count("It beats flagging none, which scores") == 2
    assert "commonest answer" not in said
    assert "the cheaper of" not in said
    assert "the capacity rules out flagging all" in said
    assert "suits it best" not in said


def test_under_a_capacity_the_box_does_not_call_flagging_none_the_best_answer(text):
    said = text(SCORED, priority="cost", **CAPPED)
    assert "Flagging no cases would score 13.3" in said
    assert "best single answer" not in said


def test_flagging_none_is_not_advised_where_flagging_all_pays(text):
    said = text({"truth": TRUTH, "score": (INVERTED * 0.3).round(3)}, priority="risk", study={"risks": [0.1]})
    assert "At 10%, acting on the scores does worse than flagging none." in said


def test_more_false_alarms_than_misses_says_at_which_prevalence(text):
    said = text(outcomes(tp=70, fn=30, fp=10, tn=90), priority="balanced", prevalence=0.02)
    assert "at a prevalence of 2%, there would be more false alarms than misses" in said


def test_accuracy_is_not_said_to_agree_with_a_lead_that_it_is_far_from(text):
    said = text({"truth": CLASSES, "predicted": CLASSES[:90] + ["a"] * 210}, priority="confirmation")
    assert "Why not accuracy? It is 53.3%" in said
    assert "same story" not in said


def test_a_class_that_ties_is_not_called_the_weakest(text):
    said = text({"truth": CLASSES, "predicted": CLASSES})
    assert "No class is weaker than “a”: 100%" in said
    assert "No class is weaker than “a”, at 100%" in said


def test_close_averages_do_not_clear_the_rare_labels(text):
    common = [";".join(f"l{n}" for n in range(20))] * 100 + [""] * 90
    table = {"truth": common + ["rare"] * 10, "predicted": common + ["rare"] * 6 + [""] * 4}
    assert "weighted recall is 99.8%. " in text(table, task="multilabel")


def test_models_that_skip_the_same_cases_are_not_said_to_differ_in_them(compared):
    said = compared({"a": skipping(answers(GOOD)), "b": skipping(answers(FAIR))}, abstain=["skip"])
    assert "Some cases were left unanswered. On those that both models answered" in said


def test_a_model_that_abstains_is_named_among_many(compared):
    models = {"a": answers(FAIR), "b": answers(BEST), "c": skipping(answers(WEAK)), "d": answers(WEAK)}
    assert "their own figures: c has no answer for 40" in compared(models, abstain=["skip"])


def test_priorities_that_put_the_pick_out_are_named_without_a_winner(compared):
    said = compared({"a": answers(GOOD, 0.15), "b": answers(GOOD), "c": answers(GOOD, 0.51)})
    assert "Under confirmation, balanced or overall, a would be out, with no single winner." in said


def test_the_rule_for_a_winner_covers_a_rival_that_guesses(compared):
    said = compared({"a": answers(GOOD), "b": [1] * N}, priority="balanced")
    assert "comparisons, or shows no other to beat guessing;" in said


def test_the_default_threshold_is_told_of_the_models_that_have_it(text):
    said = text({"truth": TRUTH, "a": answers(FAIR), "b": GOOD}, {"a": "predicted", "b": "score"})
    assert "No threshold was set for b, so 0.5 is used" in said


def test_methods_name_no_second_analysis_of_scores_without_answers(text):
    said = text({"truth": TRUTH, "score": skipping(10 * GOOD)}, priority="ranking", abstain=["skip"])
    assert "were counted apart." in said


def test_methods_name_no_difference_in_ici_where_there_is_none(text):
    assert "Differences in it" not in text(SCORED, priority=["ici"])


def test_methods_name_the_correction_of_an_empty_cell_at_a_cutoff(text):
    said = text(SCORED, cutoffs={"low": float(GOOD[TRUTH == 1].min())})
    assert "the log method, with 0.5 added" in said


def test_a_cohort_that_the_box_quotes_is_not_said_to_appear_only_later(text):
    said = text(SCORED | {"cohort": ["development", "validation"] * 300}, columns={"cohort": "cohort"})
    assert "so the development cohort is not judged" in said


def test_folds_are_said_to_be_at_their_own_prevalence(text):
    said = text(SCORED | {"fold": np.arange(N) % 3}, prevalence=0.02, columns={"fold": "fold"})
    assert "Each fold is at its own prevalence" in said


def test_weighted_bars_say_so(text):
    said = text(SCORED | {"w": 1 + np.arange(N) % 5}, priority="ranking", columns={"weight": "w"})
    assert "Bars count cases by weight" in said


def test_a_class_without_a_value_is_not_called_the_weakest(text):
    said = text({"truth": CLASSES, "predicted": list("abb") * 100}, priority="confirmation")
    assert "Precision is undefined for “c”." in said


def test_grades_that_all_say_nothing_name_the_odds(text):
    said = text({"truth": [0] * 40 + [1] * 40, "score": [1, 2, 3, 4] * 20}, threshold=3, task="ordinal")
    assert "are not shown to change the odds." in said
