"""A group is weak on a metric of the ranking only if it is behind the other groups within themselves."""

import numpy as np
import pytest

from tests.support.studies import evaluate


@pytest.mark.parametrize(("separation", "expected"), [(1.0, []), (0.2, ["b"])])
def test_pooling_the_ends_does_not_make_the_middle_weak(tmp_path, separation, expected):
    random, band = np.random.default_rng(0), np.repeat([0, 1, 2], 1000)
    truth = random.random(3000) < np.array([0.05, 0.2, 0.6])[band]
    score = random.normal(1.5 * band + truth * np.array([1, separation, 1])[band])
    table = {"truth": truth.astype(int), "score": score, "band": np.array(list("abc"))[band]}
    results = evaluate(tmp_path, table, priority=["roc_auc"], slices=["band"])
    middle = results.models[0].slices[1]
    contrast = middle.detail.contrasts["roc_auc"]
    assert contrast.rest_is_mean
    assert (contrast.rest - middle.metrics["roc_auc"].value > 0.1) == (contrast.p < 0.5) == bool(expected)
    assert [own.detail["value"] for own in results.findings if own.code == "weak-slice"] == expected
