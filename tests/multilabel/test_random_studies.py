"""Odd multilabel studies are measured and worded without an error."""

import numpy as np
import pytest

from reportgen.render.document import Document
from reportgen.results.document import Results
from tests.support.label_sets import frame, results, simulated
from tests.support.studies import visible_text

METRICS = """
    f1 f2 recall precision npv mcc kappa youden balanced_accuracy roc_auc average_precision brier micro_f1
    micro_recall micro_precision weighted_precision micro_average_precision weighted_roc_auc hamming_loss
    exact_match
""".split()  # noqa: SIM905


@pytest.mark.parametrize("seed", range(10))
def test_a_random_study(seed):
    rng = np.random.default_rng(seed)

    def pick(*options):
        return options[rng.integers(len(options))]

    n = pick(2, 12, 80, 300)
    truth, _ = simulated(n, pick((0.3, 0.2, 0.4, 0.1), (0.5, 0.02, 0), (1, 0.3)), seed=seed)
    truth[0, 0] = True
    others = {"id": np.arange(n), "site": rng.choice(["x", "y", ""], n), "amount": rng.integers(1, 9, n)}
    models = {}
    for name in "abc"[: pick(1, 1, 2, 2, 3)]:
        logits = rng.normal(size=truth.shape) + pick(-2, 0, 2, 4, 40) * (truth - 0.5) + pick(0, 0, -30, 4)
        models[name] = frame(truth, pick(logits, logits > 0, 1 / (1 + np.exp(-logits))), **others)
    bars = [{"target": 0.5}, *[{"max_drop": 0.05}] * (len(models) > 1)]
    require = [{"metric": pick(*METRICS), **pick(*bars), **pick({}, {"in_each": "site"})}]
    require += [{"metric": "recall", **pick(*bars), **pick({"in_each": "class"}, {"class": "scam"})}]
    found = results(
        models,
        report=pick("standard", "standard", "release", "appendix"),
        priority=pick("balanced", "screening", "confirmation", "ranking", pick(*METRICS), pick(*METRICS)),
        require=require[: pick(0, 1, 2)],
        columns={pick("count", "weight", "cluster", "ignore", "ignore"): "amount"},
        match=pick("id", "id", "none"),
    )
    text = visible_text(Document(Results.model_validate(found)).page())
    assert not {"nan", "None", "inf"} & set(text.split())
