"""`--set KEY=VALUE`."""

import pytest


def test_settings_replace_add_and_clear_in_order(load):
    settings = ["threshold=0.1", "threshold={recall: 90%}", "columns.score=p", "title=", "output.dir=out"]
    config = load("title: x\ncolumns: {id: case}", *settings)
    assert (config.threshold.recall, config.title) == (0.9, None)
    assert (config.columns.id, config.columns.score, config.output.dir.written) == ("case", "p", "out")


def test_a_model_keeps_its_place_and_may_have_dots_in_its_name(load_file):
    config = load_file("priority: auc\npredictions: {v1.2: a.csv, v2: b.csv}", "predictions.v1.2=new.csv")
    files = [(name, model.file.written) for name, model in config.models.items()]
    assert files == [("v1.2", "new.csv"), ("v2", "b.csv")]


def test_a_setting_does_not_reach_through_an_alias(load_file):
    content = "priority: auc\npredictions: {a: &both {file: a.csv}, b: *both}"
    assert load_file(content, "predictions.b.file=b.csv").models["a"].file.written == "a.csv"


@pytest.mark.parametrize("text", ["Run #3", "#3", "*.csv", "a=b", "no", "1.10"])
def test_text_arrives_as_typed(load, text):
    assert load("", f"title={text}").title == text


@pytest.mark.parametrize(
    "setting",
    [
        "threshold",
        "=1",
        "titel=x",
        "threshold=[",
        "threshold=high",
        "threshold={recall: 95}",
        "threshold.recall=0.9",
        "title=\x07",
    ],
)
def test_a_bad_setting_is_blamed_and_not_the_file(problems, setting):
    (problem,) = problems("threshold: 0.5", setting)
    assert str(problem.at) == f"--set {setting}"


def test_bytes_that_are_not_text_are_refused(problems):
    (problem,) = problems("", "\udcff=1")
    assert b"not UTF-8" in str(problem).encode()


def test_settings_and_the_file_are_reported_together(problems):
    assert len(problems("titel: x", "threshold", "confidence=95")) == 3


@pytest.mark.parametrize("key", ["predictions.v2", "predictions.v2.file"])
@pytest.mark.parametrize(("v2", "threshold"), [("old.csv", None), ("{file: old.csv, threshold: 0.3}", 0.3)])
def test_a_new_file_keeps_the_other_settings_of_either_form(load_file, key, v2, threshold):
    model = load_file(f"priority: auc\npredictions: {{v1: a.csv, v2: {v2}}}", f"{key}=new.csv").models["v2"]
    assert (str(model.file.path), model.threshold) == ("new.csv", threshold)


def test_a_short_form_takes_more_settings_and_keeps_its_folder(load, tmp_path):
    config = load("truth: t.xlsx", "truth.read.sheet=PCR", "predictions.threshold=0.2")
    assert (config.truth.path, config.truth.read.sheet) == (tmp_path / "t.xlsx", "PCR")
    assert (config.models["model"].file.written, config.models["model"].threshold) == ("test.csv", 0.2)
