"""Laws of the catalogue and of every metric of the counts, which a new metric joins by existing."""

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from reportgen.metrics import (
    CATALOGUE,
    Costs,
    CountMetric,
    Counts,
    Form,
    Metric,
    Needs,
    Proportion,
    ScoreMetric,
    find_metric,
    metric_named,
)
from reportgen.metrics.catalogue import DEFINED, FAMILIES
from reportgen.stats.gradient import gradient

COSTS = Costs(false_negative=5, false_positive=1, risk=1 / 6)
COUNT_METRICS = [
    m for m in (*CATALOGUE.values(), metric_named("f2")) if isinstance(m, CountMetric) and not m.needs_order
]

every_metric = pytest.mark.parametrize("metric", COUNT_METRICS, ids=lambda metric: metric.name)
quickly = settings(max_examples=25, derandomize=True, deadline=None, database=None)
tables = st.tuples(*[st.integers(0, 3) | st.integers(0, 500)] * 4).map(lambda cells: np.array(cells, float))
full_tables = tables.map(lambda cells: cells + 1)


def value(metric, cells):
    return metric(Counts(*cells), COSTS)


@pytest.mark.parametrize("metric", CATALOGUE.values(), ids=CATALOGUE)
def test_every_metric_is_of_a_kind_that_has_laws(metric):
    of_counts, of_scores = isinstance(metric, CountMetric), isinstance(metric, ScoreMetric)
    of_counts = of_counts and not metric.needs_order  # the laws of those are in tests/ordinal
    assert of_counts + of_scores + metric.needs_order + metric.counts_unanswered == 1
    assert of_scores == (metric.needs is not Needs.DECISIONS)
    assert metric.read_with in CATALOGUE
    if of_counts:
        assert (metric.table_fraction is not None) == (metric.multiclass is Form.WHOLE)


def test_no_spelling_is_claimed_twice():
    for metric in (each for each in DEFINED if isinstance(each, Metric)):
        assert all(metric_named(spelling) is metric for spelling in (metric.name, *metric.aliases))


@pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.spellings[0])
def test_a_family_is_found_by_each_spelling_and_only_within_its_range(family):
    low, high = family.between
    middle = (low + high) / 2
    for spelling in family.spellings:
        assert metric_named(spelling.format(middle)).name == family.build(middle).name
        assert [find_metric(spelling.format(end)) for end in (low, high, "x", "{}")] == [None] * 4
    assert metric_named(family.build(middle).name).word == family.build(middle).word


@every_metric
@quickly
@given(cells=tables, mistake=st.sampled_from([(1, 0, -1, 0), (0, -1, 0, 1)]))
def test_mending_a_mistake_never_hurts(metric, cells, mistake):
    start = cells + (np.array(mistake) < 0)
    before, after = value(metric, start), value(metric, start + mistake)
    assume(not np.isnan([before, after]).any())

    assert before == after or metric.gain(before, after) >= -1e-12


@every_metric
@quickly
@given(cells=tables)
def test_it_is_within_bounds_unless_a_margin_is_empty(metric, cells):
    counts, found = Counts(*cells), value(metric, cells)
    if np.isnan(found):
        assert 0 in (counts.positives, counts.negatives, counts.flagged, counts.cleared)
    else:
        assert metric.bounds[0] - 1e-12 <= found <= metric.bounds[1] + 1e-12


@every_metric
@quickly
@given(cells=full_tables)
def test_only_shares_matter_and_huge_counts_do_not_overflow(metric, cells):
    assert value(metric, cells * 1e11) == pytest.approx(value(metric, cells), abs=1e-12)


@every_metric
def test_it_follows_prevalence_only_if_it_says_so(metric):
    same = value(metric, [40.0, 10, 5, 90]) == pytest.approx(value(metric, [40.0, 70, 5, 630]))
    assert same != metric.follows_prevalence


@every_metric
def test_its_formula_can_be_differentiated(metric):
    cells = np.array([40.0, 10, 5, 90])
    expected = [
        (value(metric, cells + step) - value(metric, cells - step)) / 2e-5 for step in np.eye(4) * 1e-5
    ]
    assert gradient(lambda *moved: value(metric, moved), cells) == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("metric", [m for m in COUNT_METRICS if m.table_fraction], ids=lambda m: m.name)
@quickly
@given(cells=full_tables)
def test_the_multiclass_form_agrees_on_two_classes(metric, cells):
    top, bottom = metric.table_fraction(Counts(*np.array([cells, cells[::-1]]).T))
    assert top / bottom == pytest.approx(value(metric, cells), abs=1e-12)


@pytest.mark.parametrize(
    "metric", [m for m in COUNT_METRICS if isinstance(m, Proportion)], ids=lambda m: m.name
)
def test_a_proportion_rests_on_its_denominator(metric):
    counts = Counts(1, 20, 300, 4000)
    assert [getattr(counts, margin) for margin in metric.margins] == [metric.fraction(counts, COSTS)[1]]
