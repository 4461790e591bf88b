"""The `study` section."""

import pytest

from reportgen.config.study import by_model
from reportgen.errors import ReportgenError
from tests.support.studies import evaluate

TWO = "priority: screening\npredictions: {a: a.csv, b: {file: b.csv, threshold: {maximize: youden}}}\n"


@pytest.mark.parametrize(
    ("written", "named"),
    [
        ("age", {"age": None}),
        ("[age, sex]", {"age": None, "sex": None}),
        ('{age: "Age, years", sex: }', {"age": "Age, years", "sex": None}),
        ("[sex, {age: Age}]", {"sex": None, "age": "Age"}),
    ],
)
def test_characteristics_may_have_names(load, written, named):
    assert load(f"study:\n  characteristics: {written}").study.characteristics == named


def test_the_other_keys(load):
    study = load("study: {excluded: {No consent: 37}, unit: µg/L, risks: [20%, 0.05]}").study
    assert (study.excluded, study.risks) == ({"No consent": 37}, (0.05, 0.2))
    assert by_model(study.unit, ["a", "b"]) == {"a": "µg/L", "b": "µg/L"}


@pytest.mark.parametrize(
    "written",
    [
        "threshold: {recall: 90%, tune_on: other.csv}\nstudy: {prespecified: true}",
        "threshold: 0.3\nstudy: {prespecified: yes}",
    ],
)
def test_a_threshold_from_elsewhere_may_be_prespecified(load, written):
    config = load(written)
    assert any(by_model(config.study.prespecified, list(config.models)).values())


@pytest.mark.parametrize(
    ("written", "what"),
    [
        ("threshold: {recall: 90%}\nstudy: {prespecified: true}", "not prespecified"),
        ("study: {unit: {c: mg}}", "no model 'c'"),
        ("study: {prespecified: perhaps}", "neither true nor false"),
        ("study: {characteristics: [age, age]}", "twice"),
        ("study: {characteristics: {age: [50, 65]}}", "takes columns"),
        ("study: {excluded: 37}", "a reason"),
        ("study: {excluded: {validation: {Lost: 37}}}", "nothing nested"),
        ("study: {excluded: {Lost: -1}}", "number of cases"),
        ("study: {risks: [5]}", "between 0 and 1"),
        ("report: nightly\nstudy: {unit: mg}", "nightly"),
    ],
)
def test_what_is_refused(problems, written, what):
    (problem,) = problems(written)
    assert what in problem.what


def test_each_model_is_prespecified_or_not(load_file):
    study = load_file(TWO + "study: {prespecified: {a: true, b: false}}").study
    assert study.prespecified == {"a": True, "b": False}
    with pytest.raises(ReportgenError, match="'b' is chosen"):
        load_file(TWO + "study: {prespecified: true}")


def test_only_a_development_cohort_lets_a_rule_be_prespecified(tmp_path):
    table = {"truth": [0, 1] * 10, "score": [step / 20 for step in range(20)]}
    settings = {"columns": {"cohort": "set"}, "threshold": {"recall": 0.9}, "study": {"prespecified": True}}
    results = evaluate(tmp_path, table | {"set": ["development"] * 10 + ["validation"] * 10}, **settings)
    assert results.models[0].threshold.source == "tuning_data"
    with pytest.raises(ReportgenError, match="not prespecified"):
        evaluate(tmp_path, table | {"set": ["north"] * 10 + ["south"] * 10}, **settings)
