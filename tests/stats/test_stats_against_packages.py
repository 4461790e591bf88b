"""The building blocks, against SciPy, statsmodels and brute force."""

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from scipy.special import expit
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

from reportgen.stats import proportions, ranking
from reportgen.stats.calibration import Outcomes, fit_intercept, fit_slope
from reportgen.stats.design import Design
from reportgen.stats.guarantee import cases_for_guarantee, guaranteed_rank
from reportgen.stats.multiplicity import holm
from reportgen.stats.normal import critical
from reportgen.stats.paired import mcnemar_p, tango

Z = critical(0.95)
quickly = settings(max_examples=50, derandomize=True, deadline=None, database=None)
shares = st.integers(1, 400).flatmap(lambda size: st.tuples(st.integers(0, size), st.just(size)))


@quickly
@given(shares, st.sampled_from([0.5, 0.9, 0.95, 0.999]))
def test_one_proportion(share, confidence):
    exact, score = (proportion_confint(*share, 1 - confidence, method) for method in ("beta", "wilson"))
    assert proportions.clopper_pearson(*share, confidence) == pytest.approx(exact, abs=1e-10)
    assert proportions.wilson(share[0] / share[1], share[1], critical(confidence)) == pytest.approx(score)


@quickly
@given(shares, shares)
def test_two_proportions(one, other):
    table = [[hits, size - hits] for hits, size in (one, other)]
    expected = confint_proportions_2indep(*one, *other, method="newcomb")
    assert proportions.newcombe(*one, *other, Z) == pytest.approx(expected, abs=1e-10)
    assert proportions.fisher_p(*one, *other) == pytest.approx(stats.fisher_exact(table).pvalue, rel=1e-6)


@pytest.mark.parametrize(("hits", "gap"), [(10**6, 2_500), (10**10, 250_000)])
def test_fisher_on_huge_counts(hits, gap):
    table = np.array([[hits, 9 * hits], [hits + gap, 9 * hits - gap]], dtype=float)
    expected = stats.chi2_contingency(table).pvalue
    assert proportions.fisher_p(hits, 10 * hits, hits + gap, 10 * hits) == pytest.approx(expected, rel=1e-3)


@quickly
@given(st.integers(0, 30), st.integers(0, 30), st.integers(1, 100))
def test_tango_has_width_mirrors_and_agrees_with_mcnemar(gained, lost, same):
    size = gained + lost + same
    low, high = tango(gained, lost, size, Z)
    assert -1 <= low < (gained - lost) / size < high <= 1
    assert tango(lost, gained, size, Z) == pytest.approx((-high, -low), abs=1e-9)
    assert (low > 0 or high < 0) == (mcnemar_p(gained, lost) < 0.05)


def test_holm():
    p_values = [0.04, 0.001, 0.5, 0.04, 0.012, 0.9]
    assert holm(p_values) == pytest.approx(multipletests(p_values, method="holm")[1])
    assert len(holm([])) == 0


@pytest.mark.parametrize(("target", "needed"), [(0.9, 29), (0.95, 59), (0.99, 299)])
def test_guarantee(target, needed):
    assert cases_for_guarantee(target, 0.95) == needed
    assert [guaranteed_rank(size, target, 0.95) for size in (needed - 1, needed)] == [0, 1]
    rank = guaranteed_rank(5000, target, 0.95)
    assert stats.binom.cdf(rank - 1, 5000, 1 - target) <= 0.05 < stats.binom.cdf(rank, 5000, 1 - target)


@pytest.mark.parametrize("size", [60, 30_000])
def test_calibration_fits_are_exact_even_when_started_from_bins(size):
    random = np.random.default_rng(0)
    x = np.sort(random.normal(-1, 2, size))[::-1]
    y = (random.random(size) < expit(0.6 * x + 2)).astype(float)
    outcomes, family = Outcomes(x, y, 1 - y), sm.families.Binomial()
    for fit, model in (
        (fit_slope(outcomes), sm.GLM(y, sm.add_constant(x), family)),
        (fit_intercept(outcomes), sm.GLM(y, np.ones(size), family, offset=x)),
    ):
        expected = model.fit(tol=1e-13)
        assert fit.coefficients == pytest.approx(expected.params, abs=1e-9)
        assert fit.covariance == pytest.approx(expected.cov_params(), rel=1e-6)


def test_the_score_interval_solves_its_equation():
    for true in ranking.auc_score_limits(0.9, 10, 200, Z):
        variance = true * (1 - true) * (1 + 104 * ((1 - true) / (2 - true) + true / (1 + true))) / 2000
        assert abs(0.9 - true) == pytest.approx(Z * variance**0.5)


def test_a_counted_row_is_that_many_weighted_cases():
    count, weight, influence = np.array([3, 1, 2]), np.array([1.0, 5, 2]), np.array([0.1, -0.3, 0.2])
    repeated = Design.of(np.ones(6), weight.repeat(count)).variance(influence.repeat(count))
    apart = Design.of(np.ones(6), weight.repeat(count), np.arange(6)).variance(influence.repeat(count))
    assert [repeated, apart] == pytest.approx([Design.of(count, weight).variance(influence)] * 2)


def test_top_k_splits_ties():
    scores = np.array([[0.4, 0.2, 0.2, 0.2], [0.1, 0.2, 0.3, 0.4]])
    assert ranking.top_k_credit(scores, np.array([1, 1]), 2) == pytest.approx([1 / 3, 0])
