from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.config import load_config
from reportgen.nightly.trial import trial_settings

CASES = pd.DataFrame({"truth": [1, 1, 1, 0, 0], "score": [0.9, 0.6, 0.2, 0.4, 0.1]})


@pytest.fixture
def config(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("study").mkdir()
    CASES.to_csv("study/p.csv", index=False)
    CASES[1:].to_csv("p.csv", index=False)
    Path("study/c.yaml").write_text(
        "predictions: p.csv\npriority: screening\nthreshold: 0.7\nrequire: {recall: 0.5}"
    )
    return Path("study/c.yaml")


@pytest.mark.parametrize(
    ("settings", "n", "caught"),
    [
        ({"threshold": np.float64(0.15), "review": {"fail": False}}, 5, 3),
        ({"threshold": None, "predictions": Path("p.csv")}, 4, 1),
        ({"predictions": CASES[::2], "columns.score": "score"}, 3, 1),
    ],
)
def test_settings_replace_keys(config, settings, n, caught):
    model = reportgen.run(config, formats=[], **settings).results["models"][0]
    assert (model["n"], model["counts"]["tp"]) == (n, caught)


def test_a_mistyped_key_gets_the_nearest(config):
    with pytest.raises(reportgen.ReportgenError, match=r"(?s)argument `treshold`.*did you mean 'threshold'"):
        reportgen.run(config, treshold=0.3)


def test_a_trial_is_what_it_is_with_set(config):
    values = {"title": "A: b", "threshold": 0.7, "require": {"recall": 0.6}, "predictions": "p.csv"}
    typed = load_config(config, ["require={recall: 0.6}"])
    assert (
        trial_settings(load_config(config, values=values))
        == trial_settings(typed)
        == {"require.recall": "0.6"}
    )
