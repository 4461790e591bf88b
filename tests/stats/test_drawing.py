import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reportgen.stats.drawing import even_edges, shortest_between, thinned

quickly = settings(max_examples=100, derandomize=True, deadline=None, database=None)
numbers = st.floats(allow_nan=False, allow_infinity=False)


@pytest.mark.parametrize(
    ("above", "at_most", "short"), [(0.29, 0.3, 0.3), (0.31, 0.3456, 0.34), (-2.5, -1.7, -2), (-1, 5, 0)]
)
def test_short_numbers(above, at_most, short):
    assert shortest_between(above, at_most) == short


@quickly
@given(st.lists(numbers, min_size=2, max_size=2, unique=True).map(sorted))
def test_a_short_number_stays_in_its_range(ends):
    assert ends[0] < shortest_between(*ends) <= ends[1]


@quickly
@given(st.lists(numbers, min_size=2, max_size=2).map(sorted))
def test_edges_rise_and_hold_both_ends(ends):
    edges = even_edges(*ends, 40)
    assert np.isfinite(edges).all()
    assert (edges[1:] > edges[:-1]).all()
    assert edges[0] <= ends[0] <= ends[1] <= edges[-1]


def test_thinning_keeps_both_ends_of_a_jump():
    path = np.concatenate([np.linspace(0, 0.2, 5000), np.linspace(0.8, 1, 5000)])
    kept = thinned([path], 100)
    assert {0, 4999, 5000, 9999} <= set(kept)
    assert len(kept) < 100
