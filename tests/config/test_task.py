"""The key `task` is checked against the labels."""

import pandas as pd
import pytest

import reportgen

TWO = pd.DataFrame({"truth": [0, 1, 1, 0], "predicted": [0, 1, 0, 0]})
THREE = pd.DataFrame({"truth": list("abca"), "predicted": list("abcb")})


@pytest.mark.parametrize(
    ("data", "settings"),
    [
        (TWO, {"task": "binary"}),
        (THREE, {"task": "multiclass"}),
        (THREE, {"task": "binary", "positive": "a"}),
    ],
)
def test_a_task_that_fits_the_labels_is_measured(data, settings):
    assert reportgen.evaluate(data, priority="balanced", **settings).results["task"] == settings["task"]


@pytest.mark.parametrize(
    ("data", "settings", "message"),
    [
        (THREE, {"task": "binary"}, "has two classes"),
        (TWO, {"task": "multiclass"}, "three classes or more"),
        (THREE, {"task": "multiclass", "positive": "a"}, "makes a task binary"),
    ],
)
def test_a_task_that_contradicts_the_labels_is_refused(data, settings, message):
    with pytest.raises(reportgen.ReportgenError, match=message):
        reportgen.evaluate(data, priority="balanced", **settings)
