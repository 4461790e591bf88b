"""The search's tests and areas, against SciPy and scikit-learn."""

import numpy as np
import pytest
from scipy.stats import hypergeom
from sklearn.metrics import roc_auc_score

from reportgen.stats.design import Design
from reportgen.stats.search.errors import ErrorTest, Gap, log_hypergeometric_tail
from reportgen.stats.search.ranks import StratifiedAuc
from reportgen.stats.search.scan import Axis, Span


@pytest.mark.parametrize(
    "table", [(30, 100, 120, 1000), (20, 20, 25, 60), (900, 5000, 10**4, 10**5), (9, 25, 12, 200)]
)
def test_the_tail_is_a_close_upper_bound(table):
    hits, size, all_hits, whole = table
    exact = hypergeom.logsf(hits - 1, whole, all_hits, size)
    assert exact - 1e-9 <= log_hypergeometric_tail(*table) <= exact + 0.05


def log_p(wrong, inside, **design):
    rows = np.arange(len(wrong))
    test = ErrorTest(rows, rows * 0, wrong, Design.of(np.ones(len(rows)), **design), Gap(0.05))
    return test.confirm((Span(0, 1, 2),), [Axis(inside.astype(np.uint16), 2)])


def test_copies_within_a_cluster_add_no_evidence():
    rows = np.arange(1000)
    inside, wrong = rows < 100, (rows < 30) | (rows >= 910)
    alone = log_p(wrong, inside)
    assert alone == pytest.approx(hypergeom.logsf(29, 1000, 120, 100), abs=0.05)
    assert log_p(wrong.repeat(6), inside.repeat(6), cluster=rows.repeat(6)) == pytest.approx(alone, rel=0.03)


@pytest.mark.parametrize("levels", [7, 10**6])
def test_the_stratified_area_weighs_each_stratum_by_its_pairs(levels):
    random = np.random.default_rng(1)
    scores, strata = random.integers(0, levels, 300), random.integers(0, 4, 300)
    positive, mass = (random.random(300) < 0.4) & (strata > 0), random.uniform(0.5, 2, 300)
    parts = [strata == stratum for stratum in (1, 2, 3)]
    areas = [roc_auc_score(positive[p], scores[p], sample_weight=mass[p]) for p in parts]
    pairs = [mass[p & positive].sum() * mass[p & ~positive].sum() for p in parts]
    area = StratifiedAuc(scores, strata, positive, mass)
    assert area.value == pytest.approx(np.average(areas, weights=pairs))
    for row in range(8):
        nudged = StratifiedAuc(scores, strata, positive, mass + 1e-5 * (np.arange(300) == row))
        assert area.influence[row] == pytest.approx((nudged.value - area.value) / 1e-5, abs=1e-7)
