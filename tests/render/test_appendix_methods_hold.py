"""An appendix's Methods and captions claim only what was done."""

import numpy as np
import pytest
from scipy.special import expit

from tests.support.studies import evaluate, text_of

N = 300
RANDOM = np.random.default_rng(0)
TRUTH = RANDOM.integers(0, 2, N)
NEW, OLD = (expit(gap * (TRUTH - 0.5) + RANDOM.normal(size=N)).round(4) for gap in (2.5, 1.5))
SCORED = {"truth": TRUTH, "score": NEW}
FOLDS = np.arange(N) % 5


@pytest.fixture
def appendix(tmp_path):
    def text(table=SCORED, models=None, **settings):
        return text_of(evaluate(tmp_path, table, models, report="appendix", **settings))

    return text


@pytest.mark.parametrize(("priority", "verb"), [(["roc_auc"], "applied"), (["roc_auc", "recall"], "chosen")])
def test_named_cut_offs_are_not_denied(appendix, priority, verb):
    text = appendix(priority=priority, cutoffs={"out": 0.2, "in": 0.8})
    assert f"No primary cut-off was {verb}" in text
    assert "The primary cut-off" not in text


@pytest.mark.parametrize(("flag", "is_blind"), [("10%", False), (30, True)])
def test_a_share_at_a_stated_prevalence_uses_the_outcomes(appendix, flag, is_blind):
    text = appendix(threshold={"flag": flag}, prevalence=0.05)
    assert ("without reference to the outcomes" in text) is is_blind


@pytest.mark.parametrize(
    ("rule", "words"),
    [({"precision": 0.3}, "at least 30% at a prevalence of 5%."), ({"recall": 0.9}, "at least 90%. It")],
)
def test_a_rule_names_the_prevalence_that_it_used(appendix, rule, words):
    assert words in appendix(threshold=rule, prevalence=0.05)


@pytest.mark.parametrize(("threshold", "is_said"), [({"recall": 0.97}, True), (0.3, False)])
def test_the_rule_for_targets_covers_a_cut_off_from_these_data(appendix, threshold, is_said):
    text = appendix(threshold=threshold, require=[{"metric": "recall", "target": 0.8}])
    assert ("No target could be met at a cut-off" in text) is is_said


def test_the_rule_for_targets_covers_related_records(appendix):
    table = {name: np.tile(values[:40], 8) for name, values in SCORED.items()}
    table |= {"id": np.arange(320), "patient_id": np.tile(np.arange(40), 8)}
    text = appendix(table, require=[{"metric": "recall", "target": 0.8}])
    assert "no longer met once related records were allowed for" in text


def test_calibration_at_a_stated_prevalence_is_not_denied(appendix):
    text = appendix(priority=["calibration_intercept"], prevalence=0.05)
    assert "Calibration intercept at a prevalence of 5%" in text
    assert "observed prevalence only" not in text


def test_an_untested_primary_measure_is_not_called_adjusted(appendix):
    table, models = {"truth": TRUTH, "old": OLD, "new": NEW}, {"old": "score", "new": "score"}
    text = appendix(table, models, priority=["recall", "brier"], threshold={"maximize": "youden"})
    assert "Adjusted P values use Holm's method; the CIs" in text


def test_repeats_and_folds_each_name_their_prevalence(appendix):
    once = SCORED | {"id": np.arange(N), "fold": FOLDS}
    table = {name: np.tile(values, 2) for name, values in once.items()} | {"repeat": np.repeat([1, 2], N)}
    columns = {"fold": "fold", "repeat": "repeat"}
    text = appendix(table, priority=["precision"], prevalence=0.05, columns=columns)
    assert "repeats, PPV at a prevalence of 5% ranged" in text
    assert "PPV at each fold's own prevalence ranged" in text


def test_a_range_over_folds_owns_to_those_without_a_value(appendix):
    table = {"truth": TRUTH, "predicted": (NEW > 0.5) * (FOLDS > 0) * 1, "fold": FOLDS}
    assert "%, where it was defined (" in appendix(table, priority=["precision"], columns={"fold": "fold"})


@pytest.mark.parametrize(("limit", "is_said"), [("max_gap", False), ("target", True)])
def test_a_gap_between_cohorts_is_no_target_for_each(appendix, limit, is_said):
    require = [{"metric": "recall", limit: 0.3, "in_each": "cohort"}]
    table = SCORED | {"cohort": np.where(FOLDS < 2, "x", "y")}
    text = appendix(table, columns={"cohort": "cohort"}, require=require)
    assert ("Each cohort was also required" in text) is is_said
    assert "assessed in the pooled data" not in text


def test_the_weakest_classes_of_two_models_are_not_called_those_of_one(appendix):
    random, labels = np.random.default_rng(0), [f"c{n}" for n in range(61)]
    truth = np.repeat(labels, 4)
    table = {
        name: np.where(random.random(244) < 0.7, truth, random.permutation(truth)) for name in ("old", "new")
    }
    text = appendix(table | {"truth": truth}, dict.fromkeys(table, "predicted"), priority=["accuracy"])
    assert "lowest recall, taken in turn for old and new." in text
