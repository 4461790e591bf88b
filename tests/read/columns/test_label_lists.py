"""Lists of labels with their scores, as Hugging Face pipelines give them."""

import csv
import io
import json

import duckdb
import numpy as np
import pytest

from tests.support.plain import excluded, guessed, rows_of

CLASSES = ["a, b", "café", "it's"]
SCORES = [[0.7, 0.2, 0.1], [0.25, 0.25, 0.5], [0, 1, 0]]
EXPECTED = list(zip(CLASSES, SCORES, strict=True))


def lists(most=3, names=CLASSES):
    rows = ([{"score": s, "label": x} for x, s in zip(names, row, strict=True)] for row in SCORES)
    return [sorted(row, key=lambda entry: -entry["score"])[:most] for row in rows]


def as_csv(cells, name="predictions"):
    text = io.StringIO()
    csv.writer(text).writerows([("truth", name), *zip(CLASSES, cells, strict=True)])
    return text.getvalue()


TEXTS = {
    "records": "\n".join(
        json.dumps({"truth": x, "out": row}) for x, row in zip(CLASSES, lists(), strict=True)
    ),
    "JSON in CSV": as_csv(map(json.dumps, lists())),
    "Python": as_csv(lists(), "scores"),
    "nested": as_csv([row] for row in lists()),
    "NumPy": as_csv(np.array([e | {"score": np.float32(e["score"])} for e in row]) for row in lists()),
}


@pytest.mark.parametrize("name", TEXTS)
def test_each_class_gets_its_score(reading, name):
    assert rows_of(reading(TEXTS[name])) == EXPECTED


def test_parquet(reading, tmp_path):
    rows = duckdb.sql("SELECT unnest($1) AS truth, unnest($2) AS preds", params=[CLASSES, lists()])
    rows.write_parquet(str(tmp_path / "p.parquet"))
    assert rows_of(reading({}, "predictions: p.parquet")) == EXPECTED


def test_a_whole_line_may_be_the_list(reading):
    files = {"p.csv": "\n".join(map(json.dumps, lists())), "t.csv": as_csv("xyz", "note")}
    assert rows_of(reading(files, "truth: t.csv\nmatch: position")) == EXPECTED


def test_a_named_column_serves_two_models(reading):
    models = "{a: {file: p.csv, columns: {score: scores}}, b: {file: p.csv, columns: {predicted: scores}}}"
    dataset = reading(TEXTS["Python"], f"predictions: {models}\npositive: café")
    assert [score for _, score in rows_of(dataset, "a")] == [0.25, 0.2, 1]
    assert rows_of(dataset, "a") == rows_of(dataset, "b")


@pytest.mark.parametrize("most", [1, 2])
def test_the_top_few_give_only_the_best_label(reading, most):
    dataset = reading(as_csv(row[::-1] for row in lists(most)))
    assert rows_of(dataset) == [("a, b", "a, b"), ("café", "it's"), ("it's", "café")]
    assert guessed(dataset)["columns.score"] == "predictions (not used)"


def test_numbered_labels_must_be_named(reading, refusal):
    text = as_csv(lists(names=["LABEL_0", "LABEL_1", "LABEL_2"]))
    assert "classes: {LABEL_0: NAME" in refusal(text)
    assert rows_of(reading(text, "classes: {LABEL_0: 'a, b', LABEL_1: café, LABEL_2: it's}")) == EXPECTED


def test_a_missing_or_broken_cell(reading, refusal):
    assert excluded(reading(as_csv([*lists()[:2], "[]"]), "missing: drop")) == {"no score": 1}
    for cell in ("timeout", [{"label": "café"}], lists()[0] * 2):
        assert "row 4, column 'predictions'" in refusal(as_csv([*lists()[:2], cell]), "missing: drop")
