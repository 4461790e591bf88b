"""Sentences that go into a manuscript must agree with the tables beside them."""

import re

import numpy as np
import pytest

from reportgen.render.document import Document
from tests.support.studies import evaluate, outcomes, text_of, two_models


@pytest.fixture
def assays():
    rng = np.random.default_rng(3)
    truth = (rng.random(300) < 0.3).astype(int)
    od, index = (rng.normal(2 * truth + 3).round(3) for _ in range(2))
    return {"PCR": truth.tolist(), "od": od.tolist(), "index": index.tolist()}


def test_a_comparison_that_cannot_be_tested_names_no_winner_and_has_no_p_value(tmp_path, assays):
    file = str(tmp_path / "predictions.csv")
    models = {
        "kit": {"file": file, "columns": {"score": "od"}, "threshold": 4.5},
        "tuned": {"file": file, "columns": {"score": "index"}, "threshold": {"maximize": "youden"}},
    }
    results = evaluate(tmp_path, assays, predictions=models, columns={"truth": "PCR"}, report="appendix")
    box = text_of(results).split("The primary measure was")[0]
    assert "The difference in sensitivity between kit and tuned was not tested" in box
    assert box.count("not tested") == box.count("in the same cases") == 1
    assert "cannot confirm a difference between models" in box
    assert not re.search("P[=<]", box)


def test_an_assay_is_never_called_a_model(tmp_path):
    table = outcomes(80, 11, 21, 231) | {"site": ["a", "b"] * 171 + ["a"]}
    settings = {"wording": {"model": "assay"}, "prevalence": 0.03, "slices": ["site"]}
    results = evaluate(tmp_path, table, report="appendix", **settings)
    text = text_of(results).rsplit("References", 1)[0]
    assert "used to develop the assay" in Document(results).summary
    assert "used to develop" not in text
    assert "TRIPOD" not in text
    assert not re.findall(r".{30}\bmodel", text, re.IGNORECASE)


def test_a_figure_for_another_prevalence_says_so(tmp_path):
    text = text_of(evaluate(tmp_path, outcomes(80, 11, 21, 231), priority=["recall"], prevalence=0.03))
    assert "is wrong in 11 of its 91 flags, in the plain counts" in text
    assert "At a prevalence of 3%, 65.0% of its flags would be wrong" in text
    assert "At a prevalence of 3%, there would be about 1.9 false alarms" in text


def test_no_shown_interval_is_said_to_be_missing(tmp_path, assays):
    settings = {"columns": {"truth": "PCR", "score": "od"}, "threshold": 4, "prevalence": 0.001}
    results = evaluate(tmp_path, assays, **settings)
    assert results.models[0].metrics["average_precision"].limits
    assert not results.models[0].in_use["average_precision"].limits
    assert "no interval, because" not in text_of(results)


def test_each_model_has_its_own_reason_for_a_missing_metric(tmp_path, assays):
    table = assays | {"call": assays["PCR"]}
    results = evaluate(tmp_path, table, {"call": "predicted", "od": "score"}, columns={"truth": "PCR"})
    assert "for call, the model gives no scores; for od, the scores are not probabilities" in text_of(results)


def test_a_row_of_differences_subtracts_when_a_model_abstains(tmp_path):
    table = two_models((60, 5, 15, 20), (5, 0, 0, 95))
    table["new"][80:100] = ["unsure"] * 20
    results = evaluate(tmp_path, table, {"old": "predicted", "new": "predicted"}, abstain=["unsure"])
    assert "Recall 81.3% 93.8% +12.5 points" in text_of(results)


def test_an_indeterminate_reference_is_pointed_to_in_the_checklist(tmp_path):
    table = outcomes(20, 5, 5, 70)
    table["truth"][0] = "invalid"
    text = text_of(evaluate(tmp_path, table, report="appendix", abstain=["invalid"]))
    assert "Indeterminate results 15 – section 2" in text
