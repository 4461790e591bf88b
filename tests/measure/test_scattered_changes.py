"""A difference in a decision metric, where the models disagree on a few cases in each of many clusters."""

from dataclasses import replace

import numpy as np
import pytest

from reportgen.config import Requirement, config_from
from reportgen.measure import Settings
from reportgen.measure.compare.differences import ModelPair
from reportgen.measure.view import View
from reportgen.metrics import metric_named
from reportgen.stats.design import Design
from reportgen.tasks import BinaryTask, MulticlassTask

SETTINGS = Settings.of(config_from({"predictions": {"old": "-", "new": "-"}, "priority": "screening"}))
CLUSTERS, EACH = 40, 20


def compared(clusters, lost, metric="recall", classes=2, **settings):
    """In so many clusters, the new model gets so many cases of each class wrong."""
    cluster, truth, place = np.indices((CLUSTERS, classes, EACH)).reshape(3, -1)
    task = (BinaryTask if classes == 2 else MulticlassTask)(tuple("abc"[:classes]))
    design = Design.of(np.ones(len(truth)), None, cluster)
    new, old = (
        View(replace(SETTINGS, **settings), task, truth, design, (truth + wrong) % classes)
        for wrong in ((cluster < clusters) & (place < lost), 0)
    )
    return ModelPair("new", "old", new, old, paired=True).compare(metric_named(metric))


def reach(found):
    return found.difference - found.low, found.high - found.difference


@pytest.mark.parametrize(("metric", "classes"), [("recall", 2), ("f1", 2), ("recall", 3), ("mcc", 3)])
def test_scattered_losses_are_shown(metric, classes):
    found = compared(14, 2, metric, classes)
    assert found.high < 0
    assert max(reach(found)) < 1.3 * 2.02 * found.detail.se


@pytest.mark.parametrize(("clusters", "lost"), [(0, 0), (4, 2), (1, EACH), (14, EACH)])
def test_few_or_whole_changes_leave_room_for_whole_clusters(clusters, lost):
    assert min(reach(compared(clusters, lost))) > 1.96**2 / CLUSTERS


def test_the_allowance_fades_gradually():
    widths = np.array([reach(compared(clusters, 2))[0] for clusters in range(5, 11)])
    assert (np.diff(widths) < 0).all()
    assert (np.diff(widths) > -0.02).all()


@pytest.mark.parametrize("metric", ["recall", "false_negative_rate"])
@pytest.mark.parametrize(("report", "clusters"), [("release", 1.96**2), ("appendix", 1.96)])
def test_a_pass_must_survive_a_cluster_that_breaks(metric, report, clusters):
    gate = Requirement(metric=metric, max_drop=0.02)
    sides = reach(compared(14, 2, metric, report=report, requirements=(gate,)))
    worse, better = sides if metric == "recall" else sides[::-1]
    assert worse > clusters / CLUSTERS > 2 * better
