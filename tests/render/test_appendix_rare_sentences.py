"""Sentences of an appendix that only some studies call for. The data is simulated."""

import numpy as np
import pytest
from scipy.special import expit

from reportgen.read import limits
from tests.support.studies import evaluate, outcomes, text_of, two_models

ROW = np.arange(200)
TRUTH = ROW // 2 % 2
SCORED = {"truth": TRUTH, "score": expit(np.random.default_rng(0).normal(4 * TRUTH - 2, 2)).round(4)}
LABELLED = {"truth": TRUTH, "predicted": np.where(ROW < 180, TRUTH, 0)}
COPIES = outcomes(45, 5, 5, 45) | {"x": list(np.sin(range(100))), "z": list(np.cos(range(100)))}
ANIMALS = np.array(["cat", "dog", "fox"])[ROW % 3]


def sites(**sizes):
    return LABELLED | {"site": np.repeat(list(sizes), list(sizes.values()))}


def in_each_site(**limit):
    return {"require": [{"metric": "recall", "in_each": "site", "min_cases": 20} | limit]}


STUDIES = {
    "pool of small groups": (
        sites(a=176, b=12, c=12),
        in_each_site(min_ratio=0.8),
        [
            "(“b” and “c”) were pooled, and were not judged separately.",
            "The ratio of sensitivity between subgroups of site was",
        ],
    ),
    "pool that takes in a large group": (
        sites(a=150, b=34, c=16),
        in_each_site(target=0.6),
        [
            "(“c”) was pooled with “b”, which was also judged separately.",
            "Sensitivity fell short of the target, at 0% in the site c subgroup.",
        ],
    ),
    "pool of one group": (
        sites(a=188, b=12),
        in_each_site(max_gap=0.1),
        ["(“b”) could not be pooled with any other."],
    ),
    "copied rows": (
        {name: column * 4 for name, column in COPIES.items()},
        {"require": {"recall": 0.82}},
        ["With each case counted once, it was 90.0% (45/50;"],
    ),
    "results by patient": (
        SCORED | {"patient": ROW // 2, "split": ["test"] * 180 + ["other"] * 20},
        {
            "columns": {"cluster": "patient"},
            "aggregate": "max",
            "where": {"split": "test"},
            "threshold": 0.5,
            "study": {"excluded": {"No consent": 25}, "prespecified": False},
        },
        [
            "(90 cases with 180 observations)",
            "The highest score among the observations was used.",
            "Of 125 cases assessed for eligibility, 25 (20.0%) did not enter the data set (no consent).",
            "The cut-off was not prespecified, so",
        ],
    ),
    "rule and range": (
        SCORED,
        {
            "threshold": {"specificity": 0.9},
            "require": [{"metric": "calibration_slope", "between": [0.8, 1.2]}],
        },
        ["to maximise sensitivity at specificity of at least 90%.", "against a target of 0.8 to 1.2."],
    ),
    "answers that are no class": (
        {"truth": ANIMALS, "predicted": np.where(ROW < 7, "unsure", ANIMALS)},
        {"unlisted": "wrong"},
        ["7 of 200 predictions matched no class", "“Other” holds predictions that named no class."],
    ),
    "one model left of many": (
        two_models((160, 3, 20, 17), (10, 4, 2, 184)),
        {"require": {"recall": 0.8}},
        ["Only new was shown to meet the target."],
    ),
}


@pytest.mark.parametrize("name", STUDIES)
def test_an_appendix_describes_the_study(tmp_path, name):
    table, settings, sentences = STUDIES[name]
    models = None
    if "new" in table:
        table = table | dict.fromkeys("abc", table["old"])
        models = dict.fromkeys(["old", "new", *"abc"], "predicted")
    text = text_of(evaluate(tmp_path, table, models, report="appendix", **settings))
    assert [sentence for sentence in sentences if sentence not in text] == []


@pytest.mark.parametrize(("priority", "has_cut_off"), [("screening", True), ("ranking", False)])
def test_binning_speaks_of_a_cut_off_only_if_there_is_one(tmp_path, monkeypatch, priority, has_cut_off):
    monkeypatch.setattr(limits, "MAX_EXACT_SCORES", 100)
    text = text_of(evaluate(tmp_path, SCORED, report="appendix", priority=priority))
    assert "AUC was within 0.00001 of its exact value." in text
    assert ("Counts at the cut-off were exact" in text) == has_cut_off
