"""The remedy for scores that run the wrong way. The data is simulated."""

import numpy as np
import pytest
import yaml
from sklearn.metrics import brier_score_loss, recall_score

import reportgen
from reportgen.judge.findings import facts_of
from tests.support.studies import evaluate, text_of

RNG = np.random.default_rng(0)
RISK = RNG.beta(1, 2, 300).round(4)
TRUTH = (RNG.random(300) < RISK).astype(int)


def inverted(results):
    (finding,) = (finding for finding in results.findings if finding.code == "scores-inverted")
    return facts_of(finding)


@pytest.mark.parametrize("settings", [{}, {"classes": {0: "well", 1: "sick"}, "positive": "sick"}])
def test_the_remedy_for_the_other_probability_gives_the_right_numbers(tmp_path, settings):
    table = {"truth": TRUTH, "prob": 1 - RISK}
    scores = yaml.safe_load(inverted(evaluate(tmp_path, table, **settings)).scores)
    (model,) = evaluate(tmp_path, table, columns={"scores": scores}, **settings).models
    assert model.metrics["brier"].value == pytest.approx(brier_score_loss(TRUTH, RISK))
    assert model.metrics["recall"].value == pytest.approx(recall_score(TRUTH, RISK >= 0.5))


@pytest.mark.parametrize(
    ("scores", "settings", "remedy"),
    [
        ({"score": 40 - 20 * RISK}, {}, "direction"),
        ({"score": 1 - RISK}, {"probabilities": False}, "direction"),
        ({"p_0": RISK, "p_1": 1 - RISK}, {}, "matching"),
    ],
)
def test_other_scores_have_their_own_remedy(tmp_path, scores, settings, remedy):
    assert inverted(evaluate(tmp_path, {"truth": TRUTH} | scores, **settings)).remedy == remedy


def test_arrays_are_told_to_pass_every_column():
    results = reportgen.evaluate(y_true=TRUTH, y_score=1 - RISK, priority="screening")._results
    assert inverted(results).remedy == "arrays"
    assert "direction" not in text_of(results)
