"""A value for each model, written at the top level."""

import re

import pytest

from reportgen.errors import ReportgenError

MODELS = "priority: screening\npredictions: {old: a.csv, new: {file: b.csv, columns: {id: key}}}\n"


@pytest.mark.parametrize(
    ("line", "value_of", "expected"),
    [
        ("threshold: {old: 0.4, new: 0.5}", lambda model: model.threshold, [0.4, 0.5]),
        ("direction: {new: lower}", lambda model: model.direction, ["higher", "lower"]),
        ("columns: {score: {old: a, new: b}}", lambda model: model.columns.score, ["a", "b"]),
        ("columns: {old: {score: a}}", lambda model: model.columns.score, ["a", None]),
        ("read: {sheet: {old: A, new: B}}", lambda model: model.read.sheet, ["A", "B"]),
        ("cutoffs: {old: {low: 0.1}, new: {low: 0.2}}", lambda model: model.cutoffs["low"], [0.1, 0.2]),
        (
            "threshold: {recall: 95%, tune_on: {old: u.csv, new: v.csv}}",
            lambda model: (model.threshold.recall, model.tune_on.written),
            [(0.95, "u.csv"), (0.95, "v.csv")],
        ),
    ],
)
def test_the_fix_gives_each_model_its_value(load_file, line, value_of, expected):
    with pytest.raises(ReportgenError) as caught:
        load_file(MODELS + line)
    (problem,) = caught.value.problems
    assert f"predictions.NAME.{line.partition(':')[0]}" in problem.what
    config = load_file("priority: screening\n" + re.search("`(predictions: .*)`", problem.fix)[1])
    assert [value_of(model) for model in config.models.values()] == expected
    assert config.models["new"].columns.id == "key"


def test_stacked_models_are_listed_with_their_values(load_file):
    stacked = "priority: screening\ncolumns: {model: arm}\n"
    with pytest.raises(ReportgenError) as caught:
        load_file(stacked + "predictions: a.csv\nthreshold: {old: 0.4, new: 0.5}")
    config = load_file(stacked + re.search("`(predictions: .*)`", caught.value.problems[0].fix)[1])
    assert {name: model.threshold for name, model in config.models.items()} == {"old": 0.4, "new": 0.5}
    with pytest.raises(ReportgenError, match="there is no key 'recal'"):
        load_file(stacked + "predictions: a.csv\nthreshold: {recal: 0.9, on: b.csv}")


def test_a_misspelt_key_is_no_model(load_file):
    with pytest.raises(ReportgenError, match="there is no key 'recal'"):
        load_file(MODELS + "threshold: {recal: 0.9}")
