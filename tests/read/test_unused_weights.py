"""A column of sampling weights that the config does not name. The data is simulated."""

import numpy as np
import pytest

from reportgen import ReportgenError
from tests.support.studies import evaluate

RANDOM = np.random.default_rng(0)
TRUTH = (RANDOM.random(1200) < 0.3).astype(int)
SCORE = (1 / (1 + np.exp(1 - 2 * TRUTH - RANDOM.normal(size=1200)))).round(3)
BY_SCORE = np.where(SCORE < 0.5, 10, 1)
OUTPUTS = [{"score": SCORE}, {"predicted": (SCORE >= 0.5).astype(int)}]


@pytest.mark.parametrize("output", OUTPUTS)
@pytest.mark.parametrize(
    ("name", "weights"), [("sampling_weight", BY_SCORE), ("IPW", BY_SCORE), ("surveyWt", 5 - 4 * TRUTH)]
)
def test_weights_that_would_change_the_results_stop_the_run(tmp_path, output, name, weights):
    table = {"truth": TRUTH, name: weights} | output
    with pytest.raises(ReportgenError, match="looks like sampling weights") as stopped:
        evaluate(tmp_path, table)
    for settings, counted in zip(stopped.value.readings.values(), (weights, None), strict=True):
        columns = {key.removeprefix("columns."): value for key, value in settings.items()}
        accuracy = evaluate(tmp_path, table, columns=columns).models[0].metrics["accuracy"].value
        assert accuracy == pytest.approx(np.average((SCORE >= 0.5) == TRUTH, weights=counted))


def test_weights_among_several_classes(tmp_path):
    truth = np.arange(300) % 3
    scores = {f"p_{own}": np.where(truth == own, 0.8, 0.1) for own in range(3)}
    with pytest.raises(ReportgenError, match="looks like sampling weights"):
        evaluate(tmp_path, {"truth": truth, "sample_weight": 1 + truth} | scores, priority="balanced")


@pytest.mark.parametrize("output", OUTPUTS)
@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("sample_weight", np.full(1200, 0.1)),
        ("sample_weight", RANDOM.lognormal(size=1200)),
        ("sample_weight", np.where(TRUTH, "heavy", "light")),
        ("weight", 70 + 20 * TRUTH),
        ("birth_weight", 3500 - 900 * TRUTH),
    ],
)
def test_other_weights_pass(tmp_path, output, name, cells):
    assert evaluate(tmp_path, {"truth": TRUTH, name: cells} | output).models[0].n == 1200
