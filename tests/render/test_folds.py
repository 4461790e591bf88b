"""What a report says of cross-validation."""

import re

import numpy as np
import pytest

from tests.support.datasets import binormal
from tests.support.studies import evaluate, text_of


@pytest.mark.parametrize("size", [150, 1_200, 10_500])
def test_leave_one_out_is_described_however_many_folds(tmp_path, size):
    truth, scores = binormal(size)
    table = {"truth": truth, "score": scores, "k": [*range(size - 1), "NA"]}
    results = evaluate(tmp_path, table, columns={"fold": "k"}, priority="ranking", missing="drop")
    model = results.models[0]
    assert (model.n, model.detail.cross_validation.folds) == (size - 1, size - 1)
    assert model.metrics["roc_auc"].method.startswith("logit-delong")
    assert f"cross-validation with {size - 1:,} folds" in text_of(results)


@pytest.mark.parametrize("report", ["standard", "appendix"])
def test_the_areas_of_each_class_are_said_to_be_fold_means(tmp_path, report):
    rng = np.random.default_rng(0)
    truth = np.arange(600) % 3
    scores = rng.dirichlet([2, 2, 2], 600) * 0.7 + 0.3 * np.eye(3)[truth]
    table = {"truth": np.array(list("abc"))[truth], "k": np.arange(600) % 5}
    table |= {f"p_{name}": scores[:, index] for index, name in enumerate("abc")}
    text = text_of(evaluate(tmp_path, table, columns={"fold": "k"}, priority=["roc_auc"], report=report))
    assert re.search("for each class and in the macro average, (was|were) averaged over the folds", text)
