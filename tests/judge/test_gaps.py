"""The flag rate, and gaps and ratios between groups."""

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score
from statsmodels.stats.proportion import confint_proportions_2indep

from reportgen import ReportgenError
from reportgen.judge.statements.gates import GapMeaning, PoolTinyGroups
from tests.support.studies import codes, evaluate, headline_of, outcomes, text_of, two_models

RATIO = {"metric": "flag_rate", "in_each": "group", "min_ratio": 0.8}
GAP = {"metric": "recall", "in_each": "group", "max_gap": 0.1}


def groups(**cells):
    """Each group has its TP, FP, FN and TN."""
    rows = [
        (name, truth, predicted, n)
        for name, own in cells.items()
        for (truth, predicted), n in zip([(1, 1), (0, 1), (1, 0), (0, 0)], own, strict=True)
    ]
    return dict(zip(("group", "truth", "predicted", "n"), zip(*rows, strict=True), strict=True))


def judged(folder, table, *require, **settings):
    settings = {"columns": {"count": "n"}, "priority": "balanced"} | settings
    results = evaluate(folder, table, require=list(require), **settings)
    assert "None" not in text_of(results).split()
    return results


def test_the_flag_rate_is_limited_on_both_sides_and_only_on_request(tmp_path):
    results = evaluate(tmp_path, outcomes(45, 15, 5, 935), require={"flag_rate": [0, "10%"]})
    assert (results.models[0].metrics["flag_rate"].value, results.headline.tone) == (0.06, "green")
    assert "flags 60 of 1,000 cases" in text_of(results)
    assert "flag_rate" not in evaluate(tmp_path, outcomes(45, 15, 5, 935)).models[0].metrics


def test_a_higher_flag_rate_is_neither_better_nor_worse(tmp_path):
    table, models = two_models((50, 0, 45, 5), (5, 0, 5, 890)), {"old": "predicted", "new": "predicted"}
    results = evaluate(tmp_path, table, models, report="release", require={"flag_rate": [0, 0.2]})
    change = next(c for c in results.comparisons if c.metric == "flag_rate")
    assert (change.difference, change.gain, change.detail.method) == (pytest.approx(0.05), 0, "tango")
    assert "Differs" in text_of(results)


def test_a_gap_between_two_groups_has_newcombes_interval(tmp_path):
    table = groups(a=(60, 5, 40, 95), b=(180, 5, 20, 95))
    (r,) = judged(tmp_path, table, GAP, intervals={"proportion": "wilson"}).requirements
    assert (r.value, r.outcome) == (pytest.approx(0.3), "not_met")
    assert (r.low, r.high) == pytest.approx(confint_proportions_2indep(180, 200, 60, 100, method="newcomb"))


def test_a_ratio_agrees_with_the_score_interval_and_names_both_groups(tmp_path):
    results = judged(tmp_path, groups(F=(600, 100, 100, 1200), M=(900, 120, 80, 900)), RATIO)
    (r,) = results.requirements
    score = confint_proportions_2indep(700, 2000, 1020, 2000, method="score", compare="ratio")
    assert (r.value, r.low, r.high) == pytest.approx((700 / 1020, *score), abs=0.002)
    assert [(own.value, own.estimate.detail.hits) for own in r.detail.gap.extremes] == [
        ("F", 700),
        ("M", 1020),
    ]
    assert headline_of(results).gap_meaning == GapMeaning(r, (0.35, 0.49))
    assert not results.passes


def test_groups_that_are_alike_pass_without_a_warning(tmp_path):
    results = judged(tmp_path, groups(a=(900, 50, 100, 950), b=(890, 55, 110, 945)), RATIO, GAP)
    assert (results.headline.tone, codes(results)) == ("green", {})


def test_the_extremes_of_many_equal_groups_are_no_failure(tmp_path):
    found = np.random.default_rng(3).binomial(100, 0.5, 60)
    table = groups(**{f"g{k}": (n, 5, 100 - n, 95) for k, n in enumerate(found)})
    (r,) = judged(tmp_path, table, GAP).requirements
    assert confint_proportions_2indep(found.max(), 100, found.min(), 100)[0] > 0.1
    assert (r.outcome, r.low) == ("inconclusive", 0)


def test_a_tiny_extreme_does_not_hide_a_sure_gap(tmp_path):
    (r,) = judged(
        tmp_path, groups(a=(1, 0, 1, 3), b=(600, 9, 400, 900), c=(900, 9, 99, 900)), GAP
    ).requirements
    assert (r.outcome, [own.value for own in r.detail.gap.surest]) == ("not_met", ["b", "c"])


@pytest.mark.parametrize("judge", ["interval", "estimate"])
def test_a_group_without_a_value_withholds_a_pass_until_it_is_pooled(tmp_path, judge):
    table = groups(a=(900, 50, 100, 950), b=(890, 55, 110, 945), c=(0, 0, 0, 4))
    results = judged(tmp_path, table, GAP, judge=judge)
    assert (results.verdict, results.requirements[0].detail.gap.unmeasured) == ("inconclusive", ["c"])
    assert PoolTinyGroups(1, 30) in headline_of(results).steps
    assert judged(tmp_path, table, GAP | {"min_cases": 30}, judge=judge).verdict == "met"


def test_pooling_cannot_close_the_gap_between_the_only_two_groups(tmp_path):
    table = groups(a=(900, 50, 100, 950), b=(2, 0, 1, 3))
    assert judged(tmp_path, table, GAP | {"min_cases": 30}).verdict == "inconclusive"


@pytest.mark.parametrize("table", [groups(a=(9, 1, 1, 9)), groups(a=(0, 0, 9, 9), b=(0, 0, 9, 9))])
def test_a_ratio_without_a_value_is_inconclusive(tmp_path, table):
    assert judged(tmp_path, table, RATIO).requirements[0].detail.doubt == "undefined"


def test_a_gap_in_a_weighted_score_metric(tmp_path):
    random = np.random.default_rng(1)
    truth, group, w = random.integers(2, size=2000), np.arange(2000) % 2, random.uniform(1, 3, 2000)
    score = random.normal(truth * (0.5 + group))
    table = {"truth": truth, "score": score, "group": group, "w": w}
    (r,) = judged(tmp_path, table, GAP | {"metric": "roc_auc"}, columns={"weight": "w"}).requirements
    low, high = (roc_auc_score(truth[k::2], score[k::2], sample_weight=w[k::2]) for k in (0, 1))
    assert (r.value, r.outcome) == (pytest.approx(high - low), "not_met")


def test_one_flag_in_each_cluster_doubles_the_error_of_a_gap(tmp_path):
    first = np.arange(1000) % 10 < 6
    table = {"truth": np.arange(2000) % 2, "predicted": np.r_[first, ~first].astype(int)}
    table |= {"group": np.repeat(["a", "b"], 1000), "vacancy": np.tile(np.arange(1000), 2)}
    (r,) = judged(tmp_path, table, GAP | {"metric": "flag_rate"}, columns={"cluster": "vacancy"}).requirements
    assert (r.high - r.low) / 2 == pytest.approx(1.96 * 2 * np.sqrt(0.24 / 1000), rel=0.05)


def test_a_gap_that_abstentions_close_is_not_met(tmp_path):
    table = groups(a=(900, 50, 100, 950), b=(900, 50, 100, 950))
    table = {key: (*table[key], x) for key, x in zip(table, ("b", 1, "unsure", 400), strict=True)}
    (r,) = judged(tmp_path, table, GAP, abstain="unsure").requirements
    assert (r.outcome, r.detail.doubt) == ("inconclusive", "selective")
    assert r.detail.reading.estimate.value == pytest.approx(0.9 - 900 / 1400)


def test_a_small_gap_does_not_vouch_for_flagging_everything(tmp_path):
    table = groups(a=(990, 960, 10, 40), b=(990, 960, 10, 40))
    results = judged(tmp_path, table, RATIO, {"recall": 0.9}, priority="screening")
    assert results.headline.finding == "one-sided-pass"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"require": {"flag_rate": 0.1}}, "neither a higher nor a lower"),
        ({"priority": ["flag_rate"]}, "no priority"),
        ({"require": [RATIO | {"in_each": None}]}, "needs groups"),
        ({"require": [RATIO | {"in_each": "class"}]}, "not for classes"),
        ({"require": [RATIO | {"min_ratio": 80}]}, "between 0 and 1"),
        ({"require": [RATIO | {"metric": "mcc"}]}, "can be negative"),
        ({"require": [RATIO | {"max_gap": 0.1}]}, "exactly one limit"),
        ({"require": [GAP | {"max_gap": 5}]}, "cannot be limited"),
        ({"require": [RATIO], "classes": [0, 1, 2]}, "is for two classes"),
        ({"require": [RATIO], "prevalence": 0.1}, "hides real gaps"),
    ],
)
def test_a_limit_that_means_nothing_is_refused(tmp_path, settings, message):
    with pytest.raises(ReportgenError, match=message):
        evaluate(tmp_path, groups(a=(9, 1, 1, 9)), columns={"count": "n"}, **settings)


def test_a_gap_that_is_met_only_on_copied_rows_is_withheld(tmp_path):
    random = np.random.default_rng(2)
    truth = np.arange(120) % 2
    table = {"truth": truth, "score": (0.3 + 0.4 * truth + random.normal(0, 0.1, 120)).clip(0, 1)}
    table |= {"group": np.arange(120) // 60}
    (r,) = judged(
        tmp_path, {key: np.tile(own, 20) for key, own in table.items()}, GAP, columns={}
    ).requirements
    assert (r.outcome, r.detail.doubt) == ("inconclusive", "repeated")


@pytest.mark.parametrize(("limit", "is_offered"), [(0.2, True), (0.02, False)])
def test_another_threshold_is_offered_only_if_it_keeps_the_gap(tmp_path, limit, is_offered):
    random = np.random.default_rng(2)
    truth, group = np.arange(8000) % 2, np.arange(8000) // 4000
    score = np.where(truth, random.uniform(0.3, 1, 8000), random.uniform(0, 0.3 + 0.12 * group))
    table, gap = {"truth": truth, "score": score, "group": group}, {"metric": "specificity", "max_gap": limit}
    results = judged(tmp_path, table, {"recall": 0.85}, GAP | gap, columns={})
    assert ("threshold-would-meet" in codes(results)) == is_offered
