"""A large table's prior is drawn in pieces, and must give what a draw of every cell would."""

import numpy as np
import pytest
from scipy import stats

from reportgen.stats.dirichlet import draw_margins


@pytest.mark.parametrize("classes", [10, 11, 30])
def test_each_margin_has_its_gamma_distribution(classes):
    table = np.diag(np.arange(classes) % 3.0)
    table[0, 1], table[2, 1], table[3] = 1, 4, 0
    occurs = table.sum(1, keepdims=True) > 0
    shapes = (table + 2 / classes**2) * occurs
    wrong = shapes - np.diag(np.diag(shapes))
    for drawn, expected in zip(
        draw_margins(table), (np.diag(shapes), wrong.sum(1), wrong.sum(0)), strict=True
    ):
        assert not drawn[:, expected == 0].any()
        for at in (0.01, 0.3, 2):
            chances = stats.gamma.sf(at, expected[expected > 0])
            seen = (drawn[:, expected > 0] > at).sum(0)
            assert (stats.binom.ppf(1e-5, len(drawn), chances) <= seen).all()
            assert (seen <= stats.binom.isf(1e-5, len(drawn), chances)).all()
