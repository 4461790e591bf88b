"""Groups of a task with many classes take few draws, and give nearly the intervals that they would alone."""

import numpy as np
import pandas as pd
import pytest

from reportgen import pipeline
from reportgen.config import config_from
from reportgen.measure.estimators import confusion_matrix
from reportgen.stats.dirichlet import draw_margins


def test_each_group_is_drawn_once_and_the_rest_never(tmp_path, monkeypatch):
    random, drawn = np.random.default_rng(0), []
    truth, site = random.integers(12, size=3_000), random.choice(["a", "b", "c"], 3_000)
    answers = np.where(random.random(3_000) < 0.7, truth, random.integers(12, size=3_000))
    pd.DataFrame({"y_true": truth, "y_pred": answers, "site": site}).to_csv(tmp_path / "p.csv", index=False)

    def counted(table, stream, draws):
        drawn.append(draws)
        return draw_margins(table, stream, draws)

    def model(**settings):
        config = config_from({"predictions": str(tmp_path / "p.csv"), "priority": "f1", **settings})
        return pipeline.evaluate(config)[1].models[0]

    alone, *others = (model(where={"site": site}).metrics["f1"] for site in "abc")
    monkeypatch.setattr(confusion_matrix, "draw_margins", counted)
    group = model(slices=["site"]).slices[0]
    assert drawn == [10_000, 2_000, 2_000, 2_000]
    assert group.metrics["f1"].limits == pytest.approx(alone.limits, abs=0.003)
    assert group.detail.contrasts["f1"].rest == pytest.approx(
        np.average([own.value for own in others], weights=[own.detail.size for own in others])
    )
