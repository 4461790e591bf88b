"""Recalibration is never advised for scores that are not shown to rise with the risk."""

import numpy as np
import pytest
from scipy.special import expit, softmax

from tests.support.studies import evaluate, text_of

FLAT = "not shown to rise with the"


def report(folder, kind, slope, spread=1.5, **settings):
    rng = np.random.default_rng(0)
    odds, before = rng.normal(0, spread, (2, 2000))
    table = {"truth": 1 * (rng.random(2000) < expit(slope * odds - 1)), "risk": expit(odds)}
    models = {"risk": "score"}
    if kind == "release":
        table, models = table | {"old": expit(before / 100 - 1)}, {"old": "score"} | models
        settings["probabilities"] = True
    return text_of(evaluate(folder, table, models, report=kind, **{"priority": "risk"} | settings))


@pytest.mark.parametrize("kind", ["standard", "release", "appendix"])
@pytest.mark.parametrize(("slope", "spread"), [(0, 1.5), (-0.5, 1.5), (0, 0.02)])
def test_scores_without_information_cannot_be_recalibrated(tmp_path, kind, slope, spread):
    text = report(tmp_path, kind, slope, spread)
    assert (FLAT if slope >= 0 else "inversely related to the risk") in text
    assert "Recalibrate" not in text
    assert "too extreme, with" not in text
    assert "too extreme to" not in text
    assert "were too extreme" not in text


def test_nor_can_they_under_another_priority(tmp_path):
    text = report(tmp_path, "standard", 0, priority="screening", probabilities=True, prevalence=0.01)
    assert "need recalibrating" not in text
    assert "ecalibrate" not in text


@pytest.mark.parametrize("kind", ["standard", "appendix"])
def test_scores_that_are_only_too_extreme_can(tmp_path, kind):
    text = report(tmp_path, kind, 0.4)
    assert FLAT not in text
    assert "too extreme" in text


def test_only_the_class_without_information_is_beyond_it(tmp_path):
    rng = np.random.default_rng(0)
    truth = rng.integers(0, 3, 3000)
    ab = softmax(4 * (np.eye(3)[truth, :2] + rng.normal(0, 1, (3000, 2))), axis=1)
    c = expit(rng.normal(-1, 1, 3000))
    scores = {"p_a": ab[:, 0] * (1 - c), "p_b": ab[:, 1] * (1 - c), "p_c": c}
    text = text_of(evaluate(tmp_path, {"truth": np.array(list("abc"))[truth]} | scores, priority="risk"))
    assert "Do not quote the scores for “c” as probabilities" in text
    assert "Recalibrate the others" in text
