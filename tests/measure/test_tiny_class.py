"""A macro average in which one class rests on a case or two."""

import numpy as np
from scipy.stats import beta

from tests.support.studies import evaluate


def test_a_class_that_is_predicted_once_can_take_away_only_its_own_share(tmp_path):
    table = np.array([[1, 73, 162], [0, 32, 136], [0, 16, 112]])
    truth, predicted = np.nonzero(table)
    cells = {"truth": truth, "predicted": predicted, "n": table[truth, predicted]}
    results = evaluate(tmp_path, cells, columns={"count": "n"}, priority="balanced")
    hits, given = np.diag(table), table.sum(0)
    lows = beta.ppf([[0.0001], [0.025]], hits, given - hits + 1).mean(1)
    assert lows[0] < results.models[0].metrics["precision"].low < lows[1] + 0.1
