"""What an appendix says of several classes, of empty subgroups and of cases that only one model answered."""

import pytest

from reportgen.judge.differences import Differences
from reportgen.judge.statements.contrasts import spread
from reportgen.judge.statements.heterogeneity import across_groups
from reportgen.judge.statements.methods import by_cut_off
from reportgen.judge.statements.subgroups import is_exploratory
from reportgen.render.wording import Wording
from reportgen.results.estimate import Estimate
from reportgen.tasks import task_named
from tests.support.studies import evaluate, outcomes, text_of, write_table


@pytest.mark.parametrize(
    ("settings", "groups"),
    [
        ({"slices": ["site"]}, {"a", "b", "c"}),
        ({"slices": ["site"], "report": "appendix"}, {"a", "b", "c"}),
        ({"slices": [["site", "sex"]]}, {"a × f", "b × f", "c × f"}),
        ({"slices": ["site"], "priority": ["recall", "coverage"]}, {"a", "b", "c", "(missing)"}),
        ({"require": [{"metric": "recall", "target": 0.5, "in_each": "site"}]}, {"a", "b", "c", "(missing)"}),
    ],
)
def test_excluded_cases_without_a_value_form_a_group_only_where_it_is_judged(tmp_path, settings, groups):
    table = outcomes(30, 10, 10, 30) | {"site": ["", "", "c", "c"] + ["a", "b"] * 38, "sex": ["f"] * 80}
    table["predicted"][:4] = [""] * 4
    results = evaluate(tmp_path, table, missing="drop", **settings)
    assert {part.value for part in results.models[0].slices} == groups


@pytest.mark.parametrize(
    ("stored", "shown"),
    [
        ("no case is answered by both models", "no patient is answered by both tests"),
        ("the model never predicts this class", "the test never predicts this grade"),
        ("there are fewer than 1,000 cases", "there are fewer than 1,000 patients"),
        ("the two sets of cases hold different classes", "the two sets of patients hold different grades"),
        ("for base model, there are no positive cases", "for base model, there are no positive patients"),
        ("it applies only to two classes", "it applies only to two classes"),
    ],
)
def test_a_reason_takes_the_studys_words(stored, shown):
    wording = Wording.of({"case": "patient", "model": "test"}, None)
    assert wording.reworded(stored, task_named("ordinal", ("1", "2", "3"))) == shown


@pytest.mark.parametrize("unanswered", [0, 5])
def test_a_post_hoc_cut_off_has_its_unit_and_its_cases(tmp_path, unanswered):
    values = [*range(101, 301), *range(1, 201)]
    table = {"truth": [1] * 200 + [0] * 200, "old": values, "new": [""] * unanswered + values[unanswered:]}
    file = write_table(tmp_path / "p.csv", table)
    cuts = {"old": 190, "new": 140}
    models = {name: {"file": file, "columns": {"score": name}, "threshold": cuts[name]} for name in cuts}
    study = {"unit": {"old": "ng/mL", "new": "U/L"}}
    results = evaluate(tmp_path, table, predictions=models, report="appendix", missing="drop", study=study)
    compared = results.detail.pairs[0].comparisons[0]
    assert Differences(results).leaves_out_cases(compared) == bool(unanswered)
    sentence = text_of(results).partition("moved post hoc to ")[2].partition(" were ")[0]
    assert sentence.startswith("≥140 ng/mL")
    assert ("with both results" in sentence) == bool(unanswered)


@pytest.mark.parametrize(("column", "expected"), [(None, True), ("sex", True), ("site", False)])
def test_a_weak_group_is_exploratory_unless_its_own_variable_has_a_target(tmp_path, column, expected):
    good, bad = outcomes(95, 5, 5, 95), outcomes(50, 5, 50, 95)
    table = {key: good[key] + bad[key] for key in good}
    table |= {"site": ["a"] * 200 + ["b"] * 200, "sex": ["f", "m"] * 200}
    require = [{"metric": "specificity", "target": 0.5, "in_each": column}] if column else []
    results = evaluate(tmp_path, table, slices=["site", "sex"], require=require)
    (weak,) = (finding for finding in results.findings if finding.code == "weak-slice")
    assert is_exploratory(results, weak) == expected


def test_measures_at_a_cut_off_are_reported_together():
    found = by_cut_off(["roc_auc", "recall", "brier", "precision"])
    assert list(found.items()) == [(False, ["roc_auc", "brier"]), (True, ["recall", "precision"])]


def test_a_range_names_every_class_at_its_ends():
    values = {"1": 0.0, "2": 0.0, "3": 0.7, "4": 0.6}
    found = spread("recall", {name: Estimate(value=value) for name, value in values.items()})
    assert (found.lowest[0], found.highest[0]) == (["1", "2"], ["3"])


@pytest.mark.parametrize(("column", "expected"), [("sex", False), ("island", True)])
def test_averages_over_other_classes_are_pointed_out(tmp_path, column, expected):
    table = {"truth": ["a", "b", "c"] * 40, "predicted": ["a", "b", "c"] * 35 + ["b", "c", "a"] * 5}
    table |= {"sex": ["f", "m"] * 60, "island": ["x", "x", "y"] * 20 + ["y"] * 60}
    results = evaluate(tmp_path, table, report="appendix", priority="balanced", slices=[column])
    assert across_groups(results, results.models[0].name, None).has_uneven_classes == expected
