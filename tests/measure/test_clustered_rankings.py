"""The small-sample allowance of a ranking's interval, under clusters."""

import numpy as np
import pytest
from scipy import stats

from reportgen.cases import Cases, Dataset, Predictions
from reportgen.config import config_from
from reportgen.measure import Settings, subject_of
from reportgen.measure.estimators.estimates import estimate
from reportgen.metrics import metric_named
from reportgen.results.provenance import Provenance
from reportgen.tasks import BinaryTask

SETTINGS = Settings.of(config_from({"predictions": {"model": "-"}, "priority": "ranking"}))


def in_schools(metric, separation, schools=40, size=45, copies=1):
    random, school = np.random.default_rng(3), np.arange(schools * size) // size
    truth = (random.random(len(school)) < 0.22).astype(np.int64)
    scores = separation * truth + random.normal(size=len(school)) + 0.4 * random.normal(size=schools)[school]
    cases = Cases(truth, np.full(len(truth), copies), {"model": Predictions(scores=scores)}, cluster=school)
    dataset = Dataset(BinaryTask(("no", "yes")), (cases,), Provenance())
    return estimate(subject_of("model", dataset, SETTINGS).view, metric_named(metric))


@pytest.mark.parametrize("metric", ["roc_auc", "average_precision", "partial_auc"])
def test_a_better_model_gets_no_much_lower_limit(metric):
    lows = [in_schools(metric, separation).low for separation in np.arange(0.5, 4, 0.05)]
    assert (np.maximum.accumulate(lows) - lows).max() < 0.02


def test_errors_in_many_clusters_need_no_allowance():
    found = in_schools("roc_auc", 1.0)
    assert found.method == "robust"
    assert found.point - found.low < 2.2 * found.detail.se


def test_a_few_large_sites_allow_for_others_that_rank_by_chance_and_no_worse():
    found, t = in_schools("roc_auc", 1.5, schools=12, size=300), stats.t.ppf(0.975, 11)
    by_chance = t**2 / (12 + t**2) * (found.point - 0.5)
    assert found.point - found.low == pytest.approx(np.hypot(by_chance, t * found.detail.se), abs=0.003)


def test_a_near_perfect_model_keeps_its_allowance_and_names_it():
    found = in_schools("roc_auc", 4.0)
    assert found.method == "robust+newcombe"
    assert found.point - found.low > 10 * found.detail.se


@pytest.mark.parametrize("metric", ["roc_auc", "average_precision"])
def test_copying_a_clusters_rows_adds_nothing(metric):
    assert in_schools(metric, 2.0, copies=5).limits == pytest.approx(in_schools(metric, 2.0).limits)
