import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

from reportgen.stats.normal import critical
from reportgen.stats.paired import tango
from reportgen.stats.sample_size import normal_cases_needed, paired_cases_needed, proportion_cases_needed


def power(sizes, assumed, target, method):
    least = stats.binom.ppf(0.975, sizes, target)[:, None] + np.arange(-3, 4)
    hits = np.clip(least, 0, sizes[:, None])
    low = proportion_confint(
        hits, sizes[:, None] + 0 * hits, method={"wilson": "wilson"}.get(method, "beta")
    )[0]
    needed = np.where(low >= target, hits, np.inf).min(1)
    return stats.binom.sf(needed - 1, sizes, assumed)


@pytest.mark.parametrize("method", ["clopper-pearson", "wilson"])
@pytest.mark.parametrize(
    ("assumed", "target"),
    [(0.95, 0.9), (1, 0.9), (0.99, 0.95), (0.6, 0.5), (0.9, 0.6), (0.77, 0.71), (0.3, 0.2), (0.5, 0.05),
     (0.55, 0.45), (0.05, 0.02), (1, 0.3), (0.99, 0.01)],
)  # fmt: skip
def test_power_stays_high_from_exactly_that_size(assumed, target, method):
    needed = proportion_cases_needed(assumed, target, 0.95, method)
    sizes = np.arange(1, 2 * needed + 100)
    assert needed == sizes[power(sizes, assumed, target, method) < 0.8].max(initial=0) + 1


def test_known_sizes():
    assert proportion_cases_needed(0.95, 0.9, 0.95) == 255
    assert paired_cases_needed(0, 0, 50, 0.02, 0.95) == 189
    assert normal_cases_needed(100, 0.02, 0.01, 0.95) == 3140


@pytest.mark.parametrize(("assumed", "target"), [(0.9501, 0.95), (0.1001, 0.1), (0.900001, 0.9)])
def test_huge_sizes_are_near_the_normal_ones(assumed, target):
    normal = normal_cases_needed(1, (target * (1 - target)) ** 0.5, assumed - target, 0.95)
    assert proportion_cases_needed(assumed, target, 0.95) == pytest.approx(normal, rel=0.01)


def test_no_size_suffices_without_headroom():
    assert proportion_cases_needed(0.9, 0.9, 0.95) is None
    assert proportion_cases_needed(0.9 + 1e-15, 0.9, 0.95) is None
    assert proportion_cases_needed(1, 1, 0.95) is None
    assert normal_cases_needed(100, 0.02, 0, 0.95) is None
    assert paired_cases_needed(1, 3, 100, 0.02, 0.95) is None
    assert paired_cases_needed(0, 0, 100, 0, 0.95) is None


@pytest.mark.parametrize(("gained", "lost", "margin"), [(5, 6, 0.02), (9, 2, 0), (0, 1, 0.05)])
def test_a_paired_test_of_the_planned_size_passes_about_four_times_in_five(gained, lost, margin):
    needed = paired_cases_needed(gained, lost, 100, margin, 0.95)
    shares = np.array([gained, lost, 100 - gained - lost]) / 100
    tables = np.random.default_rng(0).multinomial(needed, shares, 600).tolist()
    passed = [tango(up, down, needed, critical(0.95))[0] > -margin for up, down, _ in tables]
    assert np.mean(passed) == pytest.approx(0.8, abs=0.08)  # with few changes, power is a sawtooth
