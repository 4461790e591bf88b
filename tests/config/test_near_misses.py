"""What people write by the habits of other tools."""

import numpy as np
import pytest

from reportgen.config import config_from
from reportgen.errors import ReportgenError


def config(**settings):
    return config_from({"predictions": "p.csv", "priority": "balanced"} | settings)


@pytest.mark.parametrize(
    ("spelling", "name"),
    [("macro_f1", "f1"), ("f1_macro", "f1"), ("macro recall", "recall"), ("Macro-averaged PPV", "precision")],
)
def test_a_macro_average_is_the_plain_metric(spelling, name):
    assert config(priority=spelling, require={spelling: 0.9}).named_metrics == (name,)


@pytest.mark.parametrize(
    ("spelling", "name"), [("f1_micro", "micro_f1"), ("Weighted average PPV", "weighted_precision")]
)
def test_other_averages_are_metrics_of_their_own(spelling, name):
    assert config(priority=spelling).named_metrics == (name,)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"priority": ["macro_accuracy"]}, "no metric called"),
        ({"priority": ["macro average precision"]}, "no metric called"),
        ({"threshold": [0.6, 0.4]}, "{a: {file: FILE, threshold: 0.6}, b: {file: FILE, threshold: 0.4}}"),
        ({"truth": [0, 1, 1]}, "a column of a table"),
        ({"truth": ["a.csv", "b.csv"]}, "a glob"),
        ({"predictions": [0.2, 0.9]}, "a column of a table"),
        ({"predictions": {"a": np.array([0.2, 0.9])}}, "a column of a table"),
    ],
)
def test_the_fix_says_what_to_write_instead(settings, words):
    with pytest.raises(ReportgenError) as raised:
        config(**settings)
    assert words in str(raised.value)
