"""What a report says of cross-validation."""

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
