"""Named cutoffs give results even where no threshold is set."""

import numpy as np
import pytest

from benchmarks.review.repeats import cases
from tests.support.studies import evaluate, text_of


@pytest.mark.parametrize(
    ("omit", "said"),
    [
        ([], "were therefore estimated only at the named cut-offs"),
        (["cutoffs"], "were therefore not estimated"),
    ],
)
def test_the_limitation_agrees_with_the_accuracy_table(tmp_path, omit, said):
    own = cases(np.random.default_rng(1), 300)
    table = {"truth": own["truth"], "score": 100 * own["score"]}
    settings = {"report": "appendix", "priority": ["roc_auc"], "cutoffs": {"out": 20, "in": 80}}
    assert said in text_of(evaluate(tmp_path, table, omit=omit, **settings))
