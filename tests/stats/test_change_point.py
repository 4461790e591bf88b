"""The scan's arithmetic, against SciPy and against its definition."""

import numpy as np
import pytest
from scipy.stats import chi2_contingency

from reportgen.stats.change_point import Rule, Scan, Series, signed_root

RULE = Rule(critical=4.5, margin=lambda usual: 0.02, beyond_margin=3)


def rises(errors, size):
    errors = np.atleast_2d(errors).astype(float)
    nights = errors.shape[1]
    series = Series(errors, np.full(errors.shape, float(size)), np.zeros(nights, int), baseline=14)
    return Scan(series, RULE, np.ones(nights, bool)).rises


def g_root(errors, size, other_errors, other_size):
    table = [[errors, size - errors], [other_errors, other_size - other_errors]]
    return np.sqrt(chi2_contingency(table, correction=False, lambda_="log-likelihood").statistic)


@pytest.mark.parametrize(
    ("counts", "sign"), [((30, 100, 140, 1400), 1), ((0, 50, 9, 60), -1), ((5, 5, 1, 10**6), 1)]
)
def test_the_statistic_is_the_root_of_the_g_test(counts, sign):
    assert signed_root(*counts) == pytest.approx(sign * g_root(*counts))


@pytest.mark.parametrize("size", [20, 100, 10_000])
def test_a_rise_begins_exactly_where_the_definition_says(size):
    usual = size // 10

    def is_shown(errors):
        z = g_root(errors - 0.5, size, 14 * usual, 14 * size)
        return z > 4.5 and z * (1 - 0.02 / (errors / size - 0.1)) > 3

    fewest = next(errors for errors in range(usual + size // 50 + 1, size) if is_shown(errors))
    assert [len(rises([usual] * 14 + [errors], size)) for errors in (fewest - 1, fewest)] == [0, 1]


def test_a_night_within_the_usual_wobble_is_no_rise():
    assert rises([1000] * 14 + [1500], 10_000)
    assert not rises([800, 1200] * 7 + [1500], 10_000)


def test_every_reading_must_agree():
    steady, risen = [10] * 15, [10] * 14 + [60]
    assert [len(rises(own, 100)) for own in ([risen, risen], [risen, steady], [steady, risen])] == [1, 0, 0]


def test_the_nights_of_a_rise_are_no_reference_for_the_next():
    first, second = rises([10] * 14 + [60] * 50 + [10] * 20 + [60], 100)
    assert (first.shown_by.first, second.shown_by.first) == (14, 84)
    assert not set(second.shown_by.reference) & set(range(14, 64))


@pytest.mark.parametrize(("good_nights", "is_blamed"), [(0, True), (20, False)])
def test_a_release_is_blamed_only_for_a_rise_that_came_with_it(good_nights, is_blamed):
    errors = np.array([[20] * 14 + [8] * 30 + [11] * good_nights + [60]], float)
    versions = np.repeat([0, 1, 2], [14, 30, good_nights + 1])
    series = Series(errors, np.full(errors.shape, 200.0), versions, baseline=14)
    (rise,) = Scan(series, RULE, np.ones(len(versions), bool)).rises
    assert (rise.shown_by.against == "predecessor") == is_blamed


def test_the_rate_that_would_be_a_rise_allows_for_the_wobble_of_the_nights_so_far():
    past, size = [1000] * 14 + [900, 1100] * 10, 10_000
    errors = np.array([past], float)
    series = Series(errors, np.full(errors.shape, float(size)), np.zeros(len(past), int), baseline=14)
    least = Scan(series, RULE, np.ones(len(past), bool)).least_seen(28)
    assert [len(rises(past + [(least + step) * size] * 28, size)) for step in (-0.002, 0.003)] == [0, 1]
