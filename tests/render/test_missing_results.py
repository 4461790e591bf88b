"""A model's missing results have one count and one worst case, wherever they are given."""

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from tests.support.studies import evaluate, text_of, two_models

MODELS = {"old": "predicted", "new": "predicted"}


def with_gaps():
    """Of 105 positives, both models lack three and the new one lacks two more."""
    table = two_models((80, 0, 10, 10), (5, 5, 5, 85))
    for old, new in [("", "")] * 3 + [(1, "")] * 2:
        for column, cell in zip(table.values(), (1, old, new), strict=True):
            column.append(cell)
    return table


@pytest.mark.parametrize("report", ["standard", "appendix"])
@pytest.mark.parametrize("models", [MODELS, {"new": "predicted"}])
def test_the_worst_case_counts_the_cases_that_no_model_scored(report, models, tmp_path):
    results = evaluate(tmp_path, with_gaps(), models, report=report, missing="drop", require={"recall": 0.8})
    gaps, reading = results.models[-1].detail.abstentions, results.requirements[-1].detail.reading
    assert sum(gaps.by_class.values()) == reading.unanswered == 5
    assert gaps.as_errors["recall"].limits == reading.estimate.limits
    assert "for 5 of 205 cases" in text_of(results)


@pytest.mark.parametrize("coverage", [{}, {"coverage": 0.5}])
def test_an_appendix_gives_the_worst_case_of_every_measure_with_a_target(coverage, tmp_path):
    truth = np.arange(120) % 2
    scores = np.random.default_rng(1).normal(2.5 * truth).round(2)
    table = {"truth": truth, "new": [""] * 12 + scores[12:].tolist()}
    settings = {"report": "appendix", "missing": "drop", "threshold": 1, "priority": ["roc_auc"]}
    results = evaluate(tmp_path, table, {"new": "score"}, require={"roc_auc": 0.8} | coverage, **settings)
    worst, text = results.models[0].detail.abstentions.as_errors["roc_auc"], text_of(results)
    scores[:12] = 99 - 198 * truth[:12]
    assert worst.value == pytest.approx(roc_auc_score(truth, scores))
    assert "AUC, worst case" in text
    assert "For the AUC, an error was" in text
    assert ("not used to judge the other targets" in text) == bool(coverage)
    assert (f"without a test result as errors, the AUC was {worst.value:.3f}" in text) != bool(coverage)


def test_a_weak_group_is_set_against_the_baseline_on_the_cases_that_both_answered(tmp_path):
    sound, weak = two_models((190, 0, 5, 5), (5, 5, 5, 85)), two_models((10, 10, 0, 20), (5, 5, 5, 85))
    table = {
        name: sound[name] + weak[name] + [cell] * 10 for name, cell in zip(sound, (1, 1, ""), strict=True)
    }
    table["site"] = ["a"] * 300 + ["b"] * 150
    text = text_of(evaluate(tmp_path, table, MODELS, missing="drop", slices=["site"]))
    assert "the baseline, old, has recall of 50.0% there against 25.0% for new" in text  # not its own 60.0%


def test_an_appendix_names_the_cases_and_the_test_behind_its_asides(tmp_path):
    random = np.random.default_rng(2)
    risk = random.beta(1, 9, 300).round(3).clip(0.001)
    table = {"truth": (random.random(300) < risk) * 1, "old": risk, "new": [""] * 9 + list(risk[9:] * 0.9)}
    settings = {"report": "appendix", "missing": "drop", "priority": ["roc_auc", "calibration_slope"]}
    text = text_of(evaluate(tmp_path, table, dict.fromkeys(MODELS, "score"), threshold=0.1, **settings))
    assert "in the 300 cases analysed for old" in text
    assert "calibration slope was not shown to be nearer to 1 for either model" in text
