"""Files as tools really write them, each with the right answer beside it."""

import json
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import confusion_matrix, roc_auc_score

from reportgen.config import load_config
from reportgen.config.fixes import fixes_fitted_to
from reportgen.errors import ReportgenError
from reportgen.read import read

CASES = sorted((Path(__file__).parents[1] / "cases" / "inputs").iterdir())


def decisions(output, model):
    if output.predicted is not None and model.threshold is None:
        return output.predicted
    if output.scores.ndim == 2:
        return output.scores.argmax(axis=1)
    threshold = 0.5 if model.threshold is None else model.threshold
    return (output.scores <= threshold if model.direction == "lower" else output.scores >= threshold) * 1


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_input_case(case):
    expected = json.loads((case / "expected.json").read_text(encoding="utf-8"))
    config = load_config(case / "report.yaml")
    if "refused" in expected:
        with pytest.raises(ReportgenError) as refusal, fixes_fitted_to(config):
            read(config)
        assert all(word in str(refusal.value) for word in expected["refused"])
        return

    dataset = read(config)
    for name, model in config.models.items():
        cases = dataset.cases_of(name)
        output, classes = cases.models[name], dataset.task.classes
        codes = range(len(classes))
        matrix = confusion_matrix(
            cases.truth, decisions(output, model), labels=codes, sample_weight=cases.count
        )
        if "counts" in expected:
            assert dict(zip(("tn", "fp", "fn", "tp"), matrix.ravel(), strict=True)) == expected["counts"]
        if "matrix" in expected:
            cells = {(classes[i], classes[j]): matrix[i, j] for i, j in np.argwhere(matrix)}
            assert cells == {(i, j): n for i, row in expected["matrix"].items() for j, n in row.items()}
        if auc := expected.get("metrics", {}).get("roc_auc"):
            scores = -output.scores if model.direction == "lower" else output.scores
            assert roc_auc_score(cases.truth, scores, sample_weight=cases.count) == pytest.approx(auc)
