import numpy as np
import pytest
from scipy.stats import norm
from statsmodels.stats.multitest import multipletests

from reportgen.cases import ABSTAINED
from tests.support.datasets import binormal, cases_of, compared, labelled, measured, scored, softmax_scores

TRUTH, SCORES = binormal(400)
NOISY = np.clip(SCORES + np.random.default_rng(5).normal(0, 0.2, 400), 0.01, 0.99)
MODELS = {"old": scored(NOISY), "new": scored(SCORES)}


@pytest.mark.parametrize("design", [{}, {"weight": np.linspace(1, 4, 400)}, {"cluster": np.arange(400) // 4}])
@pytest.mark.parametrize("prevalence", [None, 0.2])
def test_a_difference_is_new_minus_baseline_and_mirrors(design, prevalence):
    cases = cases_of(TRUTH, MODELS, **design)
    found, mirrored = (
        measured(cases, prevalence=prevalence),
        compared(cases, prevalence=prevalence, baseline="new"),
    )
    old, new = (model.in_use for model in found.models)
    for one in found.pairs[0].comparisons:
        if one.metric != "cost":
            assert one.difference == pytest.approx(new[one.metric].value - old[one.metric].value)
            other, noise = mirrored[one.metric], 0.05 * (one.high - one.low)
            assert (one.low, one.high) == pytest.approx((-other.high, -other.low), abs=noise)
            assert (one.detail.method in ("robust", "robust+unseen")) == bool(design)


def test_pairing_narrows_the_interval():
    paired = compared(cases_of(TRUTH, MODELS))
    apart = compared(*(cases_of(TRUTH, {name: own}) for name, own in MODELS.items()))
    methods = {"recall": ("tango", "newcombe"), "f1": ("jeffreys",) * 2, "brier": ("influence",) * 2}
    for name, expected in methods.items():
        assert (paired[name].detail.method, apart[name].detail.method) == expected
        assert paired[name].high - paired[name].low < apart[name].high - apart[name].low
    assert paired["precision"].p_value is None


@pytest.mark.parametrize("design", [{}, {"cluster": np.arange(400)}])
def test_identical_models_are_not_certainly_equal(design):
    found = compared(cases_of(TRUTH, {"old": scored(SCORES), "new": scored(SCORES)}, **design))
    assert (found["recall"].difference, found["recall"].p_value) == (0, 1)
    assert found["recall"].low == pytest.approx(-3.84 / TRUTH.sum(), rel=0.05)
    assert (found["roc_auc"].difference, found["roc_auc"].low) == (0, None)


def p_or_implied(one):
    if one.detail.distance_p is not None:
        return one.detail.distance_p
    if one.p_value is not None:
        return one.p_value
    towards_zero = one.low if one.difference > 0 else one.high
    return 2 * norm.sf(abs(one.difference / (one.difference - towards_zero)) * norm.ppf(0.975))


def test_every_two_models_and_holm_families():
    found = measured(cases_of(TRUTH, MODELS | {"third": scored(SCORES**2)}), baseline="new")
    assert [(p.model, p.baseline) for p in found.pairs] == [
        ("old", "new"),
        ("third", "new"),
        ("third", "old"),
    ]
    tested = [one for pair in found.pairs[:2] for one in pair.comparisons if one.low is not None]
    assert any(one.p_value is None for one in tested)
    for named in (True, False):
        family = [one for one in tested if (one.metric in ("recall", "specificity", "precision")) == named]
        expected = multipletests([p_or_implied(one) for one in family], method="holm")[1]
        assert [one.detail.holm_p for one in family] == pytest.approx(expected)


def test_moves_parts_and_abstentions():
    models = {"old": labelled([0, 1, 1, 1, 0, ABSTAINED]), "new": labelled([1, 0, 1, 0, 0, 1])}
    cases = cases_of([1, 1, 1, 0, 0, 1], models, count=[30, 12, 50, 7, 90, 9], slices={"site": [*"abaaab"]})
    pair = measured(cases).pairs[0]
    recall, within_b = pair.comparisons[0], pair.parts[1].comparisons[0]

    assert {label: (own.mended, own.broken) for label, own in pair.moves.items()} == {
        "no": (7, 0),
        "yes": (30, 12),
    }
    assert (recall.difference, recall.detail.size) == (pytest.approx(18 / 92), 92)
    assert (pair.parts[1].value, within_b.metric, within_b.difference) == ("b", "recall", -1)
    assert within_b.p_value < within_b.detail.holm_p < 0.01
    assert within_b.detail.exact_p == pytest.approx(2 / 2**12)


def test_what_cannot_be_compared_says_why():
    found = compared(cases_of(TRUTH, {"rule": labelled(NOISY > 0.5), "net": scored(SCORES)}))
    assert found["roc_auc"].detail.undefined == "for rule, the model gives no scores"
    few = compared(cases_of(TRUTH[:50], {"a": scored(NOISY[:50]), "b": scored(SCORES[:50])}))
    assert (few["roc_auc"].detail.too_few, few["recall"].detail.too_few) == (True, False)


def test_multiclass():
    truth, scores = softmax_scores(600, 3)
    worse = scores * [1, 1, 0.2]
    cases = cases_of(truth, {"old": scored(scores), "new": scored(worse / worse.sum(1, keepdims=True))})
    pair = measured(cases, classes="abc", priority="overall").pairs[0]
    found = {one.metric: one for one in pair.comparisons}

    assert (found["accuracy"].detail.method, found["f1"].detail.method) == ("tango", "influence")
    assert found["balanced_accuracy"].low == found["recall"].low
    assert [(part.column, part.value) for part in pair.parts] == [(None, "a"), (None, "b"), (None, "c")]
    assert pair.parts[2].comparisons[0].high < 0 < pair.parts[0].comparisons[0].difference
    assert pair.moves["c"].mended == 0


@pytest.mark.parametrize(("apart", "method"), [(4.0, "influence+unseen"), (1.0, "delong")])
def test_a_gate_near_a_perfect_ranking_allows_for_a_positive_that_was_not_seen_to_fall(apart, method):
    random = np.random.default_rng(0)
    truth = np.repeat([0, 1], [300, 100])
    old = random.normal(size=400) + apart * truth
    cases = cases_of(truth, {"old": scored(old), "new": scored(old + random.normal(0, 0.1, 400))})

    def areas(**settings):
        (pair,) = measured(cases, priority="ranking", **settings).pairs
        return next(one for one in pair.comparisons if one.metric == "roc_auc")

    plain, gated = areas(), areas(require=[{"metric": "roc_auc", "max_drop": 0.005}])
    assert (plain.detail.method, gated.detail.method) == ("delong", method)
    assert (gated.low < -0.005 < plain.low) if method != "delong" else gated.low == plain.low
