"""What a sound config means, however it was typed or saved."""

import codecs
from pathlib import Path

import pytest

from reportgen.config import config_from
from reportgen.errors import ReportgenError

ACCENTED = "title: Dépistage\npredictions: test.csv\npriority: screening\ncolumns:\n  id: case\n"


@pytest.mark.parametrize("label", ["no", "NA", "None", "null", "014", "1.0", "1e3", "TRUE", "12:30", "0x1F"])
def test_labels_stay_as_written(load, label):
    config = load(f"positive: {label}\nabstain: [{label}]\nclasses:\n  {label}: {label}")
    assert config.positive == config.abstain == (label,)
    assert config.classes == {label: label}


def test_versions_stay_as_written(load):
    assert load("release: {version: 1.10}").release.version == "1.10"


@pytest.mark.parametrize("written", ["0.999", "99.9%", "99.9 %", ".999", "9.99e-1", "'0.999'"])
def test_a_share_is_a_fraction_or_a_percentage(load, written):
    assert load(f"prevalence: {written}").prevalence == 0.999


@pytest.mark.parametrize("empty", ["", "~", "null"])
def test_an_empty_value_means_the_default(load, empty):
    assert load(f"confidence: {empty}").confidence == 0.95


def test_a_comma_alone_in_braces_is_the_value(load):
    assert load("read: {delimiter: ;, decimal: ,}").read.decimal == ","


def test_short_and_long_requirements_are_the_same(load):
    long = "require:\n- {metric: recall, target: 0.95}\n- {metric: calibration_slope, between: [0.8, 1.2]}"
    assert load("require: {recall: 95%, calibration_slope: [0.8, 1.2]}").require == load(long).require


def test_metric_aliases_name_the_metric_and_keep_the_word(load_file):
    config = load_file("predictions: a.csv\npriority: [Sensitivity, PPV, f2]\nthreshold: {TPR: 0.9}")
    assert config.ordering.metrics == ("recall", "precision", "f2")
    assert config.metric_words["recall"] == "sensitivity"
    assert config.threshold.recall == 0.9


def test_models_keep_their_order_and_inherit_from_the_top(load_file):
    config = load_file(
        "priority: auc\nthreshold: 0.3\ncolumns: {truth: y, score: p}\n"
        "predictions: {z: z.csv, a: {file: a.csv, threshold: 0, columns: {score: q}}}"
    )
    seen = [(name, m.threshold, m.columns.truth, m.columns.score) for name, m in config.models.items()]
    assert seen == [("z", 0.3, "y", "p"), ("a", 0, "y", "q")]


@pytest.mark.parametrize("merged", ["*old", "[*old, {threshold: 0.9}]"])
def test_yaml_aliases_and_merges(load_file, merged):
    config = load_file(
        "priority: auc\npredictions:\n  old: &old {file: a.csv, threshold: 0.2}\n"
        f"  new: {{<<: {merged}, file: b.csv}}"
    )
    assert (config.models["new"].file.written, config.models["new"].threshold) == ("b.csv", 0.2)


def test_paths_are_relative_to_where_they_were_written(load, tmp_path):
    assert load("truth: labels.csv").truth.path == tmp_path / "labels.csv"
    assert load("truth: ~/labels.csv").truth.path == Path.home() / "labels.csv"
    assert load("", "truth=labels.csv").truth.path == Path("labels.csv")
    assert config_from({"predictions": "a", "priority": "auc", "truth": Path("b")}).truth.path == Path("b")


def test_a_windows_path_keeps_its_backslashes(load):
    assert load(r"truth: C:\new\test.csv").truth.written == r"C:\new\test.csv"


@pytest.mark.parametrize(
    "saved",
    [
        pytest.param(ACCENTED.replace("\n", "\r\n").encode("utf-8-sig"), id="notepad"),
        pytest.param(ACCENTED.replace("\n", "\r\n").encode("utf-16"), id="powershell"),
        pytest.param(codecs.BOM_UTF16_BE + ACCENTED.encode("utf-16-be"), id="big-endian"),
        pytest.param(ACCENTED.replace("\n", "\r").encode(), id="carriage-returns"),
        pytest.param(ACCENTED.replace(" ", "\xa0").encode(), id="pasted-from-the-web"),
        pytest.param(f"---\n{ACCENTED}---\n".encode(), id="document-markers"),
    ],
)
def test_how_a_file_was_saved_makes_no_difference(load_file, saved):
    config = load_file(saved)
    assert (config.title, config.columns.id) == ("Dépistage", "case")
    assert config.at("columns", "id").text == "  id: case"


@pytest.mark.parametrize("encoding", ["cp1252", "utf-32", "utf-16-le"])
def test_an_encoding_that_would_be_a_guess_is_refused(load_file, encoding):
    with pytest.raises(ReportgenError, match="save it with the encoding UTF-8"):
        load_file(ACCENTED.encode(encoding))
