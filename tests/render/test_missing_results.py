"""A model's missing results have one count and one worst case, wherever they are given."""

import pytest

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


def test_a_weak_group_is_set_against_the_baseline_on_the_cases_that_both_answered(tmp_path):
    sound, weak = two_models((190, 0, 5, 5), (5, 5, 5, 85)), two_models((10, 10, 0, 20), (5, 5, 5, 85))
    table = {
        name: sound[name] + weak[name] + [cell] * 10 for name, cell in zip(sound, (1, 1, ""), strict=True)
    }
    table["site"] = ["a"] * 300 + ["b"] * 150
    text = text_of(evaluate(tmp_path, table, MODELS, missing="drop", slices=["site"]))
    assert "the baseline, old, has recall of 50.0% there against 25.0% for new" in text  # not its own 60.0%
