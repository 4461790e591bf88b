"""A gain that is only a moved threshold, and a threshold that would meet the requirements."""

import numpy as np
import pytest

from reportgen.judge.findings.thresholds import ThresholdMoved, ThresholdWouldMeet, UnequalThresholds
from tests.support.datasets import binormal, cases_of, labelled, scored
from tests.support.reviewed import found, reviewed
from tests.support.studies import codes, evaluate

TRUTH, RISK = binormal(1500, separation=2.0)
RANDOM = np.random.default_rng(3)
RELEASE = {"report": "release", "require": [{"metric": "recall", "max_drop": 0.02}]}
DESIGNS = {
    "plain": {},
    "counts": {"count": RANDOM.integers(1, 4, 1500)},
    "weights": {"weight": RANDOM.uniform(1, 4, 1500)},
    "clusters": {"cluster": RANDOM.integers(150, size=1500)},
}


def leaning(risk, odds):
    return odds * risk / (odds * risk + 1 - risk)


def moved(old, new, design=None, **settings):
    cases = cases_of(TRUTH, {"old": old, "new": new}, **(design or {}))
    facts = found(reviewed(cases, **RELEASE | settings), ThresholdMoved)
    return facts and facts.matched


@pytest.mark.parametrize("design", DESIGNS.values(), ids=DESIGNS)
@pytest.mark.parametrize("new", [scored(leaning(RISK, 4)), labelled(RISK >= 0.2)], ids=["scores", "labels"])
def test_the_baseline_does_as_well_at_another_threshold(new, design):
    matched = moved(scored(RISK), new, design)
    assert (matched.moved, matched.equal_in) == ("old", "specificity")
    assert matched.value == pytest.approx(0.2, abs=0.01)
    count = design.get("count", np.ones(1500))
    assert matched.rival.counts.tp == count[(matched.value <= RISK) & (TRUTH == 1)].sum()


def test_precision_bought_with_recall():
    matched = moved(scored(RISK), scored(leaning(RISK, 1 / 4)), priority="confirmation")
    assert (matched.equal_in, matched.value) == ("recall", pytest.approx(0.8, abs=0.01))


def test_the_matching_threshold_is_in_the_files_own_direction():
    own = {"old": {"direction": "lower", "threshold": 5}}
    assert moved(scored(10 - 10 * RISK), labelled(RISK >= 0.2), own=own).value == pytest.approx(8, abs=0.1)


def test_the_candidate_is_moved_back_when_only_it_has_scores():
    matched = moved(labelled(RISK >= 0.5), scored(leaning(RISK, 4)))
    assert (matched.moved, matched.value) == ("new", pytest.approx(0.8, abs=0.01))


def test_a_moved_threshold_on_separate_cases():
    truth, risk = binormal(1500, seed=1, separation=2.0)
    old, new = cases_of(TRUTH, {"old": scored(RISK)}), cases_of(truth, {"new": scored(leaning(risk, 6))})
    assert found(reviewed(old, new, match="none", **RELEASE), ThresholdMoved).matched.moved == "old"


def test_a_real_gain_is_not_put_down_to_the_threshold():
    better = leaning(RISK, np.where(TRUTH, 12, 3))
    assert moved(scored(RISK), scored(better)) is None
    assert moved(scored(RISK), scored(leaning(RISK, np.where(TRUTH, 3, 1)))) is None
    assert moved(scored(RISK), scored(leaning(RISK, 1.03))) is None
    assert moved(labelled(RISK >= 0.5), labelled(RISK >= 0.2)) is None


def test_tied_scores_are_interpolated_to_an_equal_rate():
    cuts = [0.5, 0.25, 0.1, 0.03]
    steps = np.select([cut <= RISK for cut in cuts], cuts, 0.01)
    matched = moved(scored(steps), scored(leaning(RISK, 6)))
    roc = [[(steps[side == TRUTH] >= cut).mean() for cut in cuts] for side in (0, 1)]
    at_equal = np.interp(1 - matched.own.specificity, *roc)
    assert matched.interpolated == pytest.approx(matched.own.recall - at_equal)
    assert 0.03 < matched.value <= 0.1
    assert matched.keeps_rate == (matched.rival.specificity >= matched.own.specificity)
    assert moved(scored(steps), scored(leaning(RISK, np.where(TRUTH, 12, 2)))) is None


def test_two_thresholds_of_one_column_are_compared_on_purpose():
    own = {"old": {"file": "a.csv"}, "new": {"file": "a.csv", "threshold": 0.2}}
    assert moved(scored(RISK), scored(RISK), own=own, report="standard") is None


def offered(cases, model="model", own=None, **settings):
    """Return the offer, having checked that taking it gives the pass and the counts that it promises."""
    facts = found(reviewed(cases, own=own, **settings), ThresholdWouldMeet)
    if facts:
        taken = (own or {}) | {model: (own or {}).get(model, {}) | {"threshold": facts.threshold.value}}
        results = reviewed(cases, own=taken, **settings)
        assert results.verdict == "met"
        assert next(m for m in results.models if m.name == model).counts == facts.threshold.then.counts
    return facts and facts.threshold


@pytest.mark.parametrize("design", DESIGNS.values(), ids=DESIGNS)
def test_the_offered_threshold_meets_every_requirement(design):
    assert offered(cases_of(TRUTH, scored(RISK), **design), require={"recall": 0.85, "specificity": 0.65})


@pytest.mark.parametrize(
    "settings",
    [
        {"require": {"fpr": 0.03}},
        {"require": {"precision": 0.5}, "prevalence": 0.05},
        {"require": [{"metric": "recall", "between": [0.8, 0.95]}]},
        {"require": [{"metric": "recall", "target": 0.85, "in_each": "site"}]},
        {"require": {"cost": 0.5}, "costs": {"false_negative": 8, "false_positive": 1}},
    ],
)
def test_an_offer_for_each_kind_of_requirement(settings):
    cases = cases_of(TRUTH, scored(RISK), slices={"site": np.arange(1500) % 3})
    assert offered(cases, **settings)


def test_it_is_the_nearest_threshold_that_does():
    cases = cases_of(TRUTH, scored(RISK))
    on_estimate = offered(cases, require={"recall": 0.9}, judge="estimate").then.counts.tp
    assert on_estimate == pytest.approx(0.9 * TRUTH.sum(), abs=2)
    on_interval = offered(cases, require={"recall": 0.9})
    assert on_interval.then.counts.tp > on_estimate + 5
    stricter = np.sort(RISK[TRUTH == 1])[on_interval.then.counts.fn + 2]
    assert reviewed(cases, require={"recall": 0.9}, threshold=float(stricter)).verdict == "inconclusive"


def test_an_offer_for_scores_that_run_downwards_and_have_no_threshold():
    other = offered(cases_of(TRUTH, scored(100 - 100 * RISK)), require={"recall": 0.9}, direction="lower")
    assert other.now is None
    assert other.then.counts.tp == (other.value >= 100 - 100 * RISK[TRUTH == 1]).sum()


@pytest.mark.parametrize("scope", [{}, {"in_each": "site"}])
def test_an_offer_for_a_gate(scope):
    models = {"old": labelled(RISK >= 0.5), "new": scored(leaning(RISK, 1 / 4))}
    cases = cases_of(TRUTH, models, slices={"site": np.arange(1500) % 2})
    require = [{"metric": metric, "max_drop": 0.04} | scope for metric in ("recall", "specificity")]
    assert offered(cases, "new", report="release", require=require).value == pytest.approx(0.2, abs=0.02)


def test_an_offer_allows_for_unanswered_cases():
    whole = offered(cases_of(TRUTH, scored(RISK)), require={"recall": 0.85})
    gappy = cases_of(TRUTH, scored(np.where(np.arange(1500) % 20, RISK, np.nan)))
    assert offered(gappy, require={"recall": 0.85}).then.recall > whole.then.recall + 0.03


@pytest.mark.parametrize(
    "settings",
    [
        {"require": {"recall": 0.6}},
        {"require": {"recall": 0.9, "specificity": 0.9}},
        {"require": {"recall": 0.9, "roc_auc": 0.99}},
        {"require": {"recall": 0.999}},
        {"require": {"recall": 0.9}, "threshold": {"recall": 0.9}},
    ],
    ids=["met", "breaks another", "no threshold helps", "too few cases", "chosen on the test data"],
)
def test_no_threshold_is_offered(settings):
    assert offered(cases_of(TRUTH, scored(RISK)), **settings) is None


def test_flagging_nearly_everything_is_offered_only_where_the_config_allows_for_it():
    truth, risk = binormal(4000, separation=0.4)
    cases = cases_of(truth, scored(risk))
    assert offered(cases, require={"recall": 0.95}) is None
    assert offered(cases, require={"recall": 0.95, "specificity": 0.03}).then.flagged > 0.9


def test_a_doubt_is_not_settled_by_one_more_case():
    cases, require = cases_of(TRUTH, scored(RISK)), {"recall": 0.9}
    next_missed = np.sort(RISK[TRUTH == 1])[offered(cases, require=require).then.counts.fn :]
    assert offered(cases, require=require, threshold=float(next_missed[2])) is None
    assert offered(cases, require=require, threshold=float(next_missed[8]))


def test_no_offer_rests_on_copied_rows(tmp_path):
    table = {"truth": TRUTH[:300].repeat(5), "score": RISK[:300].repeat(5)}
    raised = codes(evaluate(tmp_path, table, require={"recall": 0.9}))
    assert "repeated-rows" in raised
    assert "threshold-would-meet" not in raised


def f1_release(new, threshold):
    """Both models would gain from a threshold under the baseline's."""
    cases = cases_of(TRUTH, {"old": scored(RISK), "new": scored(new)})
    own = {"old": {"threshold": 0.85}, "new": {"threshold": threshold}}
    gates = [{"metric": "f1", "max_drop": 0.04}]
    return reviewed(cases, own=own, report="release", priority="balanced", require=gates)


def test_a_worse_model_is_not_carried_by_a_threshold_of_its_own():
    worse = leaning(RISK, np.exp(np.random.default_rng(0).normal(-0.3, 1.2, 1500)))
    before, after = f1_release(worse, 0.85), f1_release(worse, 0.75)
    assert (before.verdict != "met", found(before, ThresholdWouldMeet)) == (True, None)
    assert (after.verdict, after.headline.tone) == ("met", "amber")
    assert found(after, UnequalThresholds).levelled.value < 0.85


def test_scores_on_another_scale_are_given_their_own_threshold():
    rescaled = leaning(RISK, 1 / 4)
    offered = found(f1_release(rescaled, 0.85), ThresholdWouldMeet).threshold.value
    assert f1_release(rescaled, offered).headline.tone == "green"
