"""What a report says of cross-validation, and of the subgroups that were tested."""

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


@pytest.mark.parametrize(
    ("priority", "fisher", "wald"), [(["recall"], True, False), (["roc_auc"], False, True)]
)
def test_only_the_tests_that_ran_are_named(tmp_path, priority, fisher, wald):
    truth, scores = binormal(400)
    site = np.where(np.arange(400) < 12, "tiny", np.where(np.arange(400) % 2, "a", "b"))
    table = {"truth": truth, "score": scores, "site": site}
    text = text_of(
        evaluate(tmp_path, table, slices=["site"], priority=priority, threshold=0.3, report="appendix")
    )
    assert ("Fisher's exact" in text, "a Wald test" in text, "could not be tested" in text) == (
        fisher,
        wald,
        wald,
    )


def test_no_reassurance_without_a_test(tmp_path):
    truth, scores = binormal(40)
    table = {"truth": truth, "score": scores, "site": np.arange(40) % 4}
    text = text_of(evaluate(tmp_path, table, slices=["site"], priority="ranking", report="appendix"))
    assert "No subgroup could be tested" in text
    assert "shown to be w" not in text
