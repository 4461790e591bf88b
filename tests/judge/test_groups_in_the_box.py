"""What a box says of the group that blocks a target, or that a model has lost. The data is simulated."""

import numpy as np
import pytest

from reportgen.judge.model_facts import ModelFacts
from reportgen.judge.standing import Standing
from reportgen.judge.statements.verdict import verdict
from tests.support.studies import evaluate, text_of

ROWS = np.arange(2000)
TRUTH, SOUTH, DRAW = ROWS % 2, ROWS >= 1600, ROWS // 2 % 10


def study(tmp_path, **settings):
    """The old model finds 80% everywhere. The new one finds 90% in the north and 50% in the south."""
    table = {
        "truth": TRUTH,
        "old": TRUTH * (DRAW < 8),
        "new": TRUTH * (np.where(SOUTH, 5, 9) > DRAW),
        "region": np.where(SOUTH, "south", "north"),
    }
    models = {"old": "predicted", "new": "predicted"}
    return evaluate(
        tmp_path, table, models, priority=["recall"], slices=["region"], baseline="old", **settings
    )


@pytest.mark.parametrize(("target", "named"), [(0.7, ["south"]), (0.88, [])], ids=["one model", "unlike"])
def test_the_heading_names_the_group_that_blocks_a_target(tmp_path, target, named):
    results = study(tmp_path, require=[{"metric": "recall", "target": target, "in_each": "region"}])
    judged = verdict(Standing(results))
    assert [own.value for own in judged.groups("not_met")] == named
    assert ("does not meet them where region is “south”" in text_of(results)) == bool(named)


def test_an_appendix_gives_a_shown_loss_beside_its_weak_group(tmp_path):
    results = study(tmp_path, report="appendix", require={"recall": 0.7})
    model = ModelFacts(results.model_named("new"), results)
    assert model.shown_loss("recall", model.group("region", "south")).baseline.point == 0.8
    assert model.shown_loss("recall", model.group("region", "north")) is None
    assert "also did worse than old" in text_of(results)
