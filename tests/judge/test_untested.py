"""What a test set can and cannot settle. The data is simulated."""

import numpy as np
import pytest
from scipy.special import expit

from tests.support.studies import evaluate, text_of

TRUTH = np.arange(600) % 3
ANSWERS = {"truth": TRUTH, "predicted": np.where(np.arange(600) < 9, (TRUTH + 1) % 3, TRUTH)}
EACH = {"metric": "recall", "target": 0.9, "in_each": "class"}


@pytest.mark.parametrize(
    ("classes", "gate", "tone"),
    [
        ([0, 1, 2, 3], EACH, "amber"),
        ([0, 1, 2], EACH, "green"),
        ([0, 1, 2, 3], {"metric": "accuracy", "target": 0.9}, "green"),
        ([0, 1, 2, 3], {"metric": "recall", "target": 0.9, "class": 1}, "green"),
    ],
)
def test_a_requirement_on_each_class_names_the_one_without_cases(tmp_path, classes, gate, tone):
    results = evaluate(tmp_path, ANSWERS, priority="balanced", classes=classes, require=[gate])
    assert (results.verdict, results.headline.tone) == ("met", tone)
    assert ("“3” was not tested" in text_of(results)) == (tone == "amber")


@pytest.mark.parametrize(("levels", "verdict"), [(400, "met"), (4, "inconclusive")])
def test_a_recalibrated_model_keeps_its_roc_auc(tmp_path, levels, verdict):
    signal = np.repeat(np.linspace(-3, 3, levels), 400 // levels)
    truth = 1 * (np.random.default_rng(0).random(400) < expit(signal))
    table = {"truth": truth, "old": expit(2 * signal), "new": expit(signal)}
    gate = {"metric": "roc_auc", "max_drop": 0.01}
    models = {"old": "score", "new": "score"}
    results = evaluate(tmp_path, table, models, report="release", priority="ranking", require=[gate])
    assert results.verdict == verdict
