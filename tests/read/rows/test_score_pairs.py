"""What pairing two models' scores on a grid promises, with the limit lowered so that small tables pass it."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from reportgen import pipeline
from reportgen.config import config_from
from reportgen.read import limits, read
from reportgen.read.rows import binning, score_pairs
from reportgen.stats.coupling import least_agreeing

ROWS = 5_000
ONE_WAY = ("roc_auc", "brier", "log_loss")


def cases(rows=ROWS, digits=2):
    random = np.random.default_rng(0)
    truth = (random.random(rows) < 0.3).astype(int)
    old, new = random.normal(size=rows) + 1.5 * truth - 1 + 0.7 * random.normal(size=(2, rows))
    scores = {
        "old": expit(old).clip(0.01, 0.99).round(digits),
        "new": expit(new).clip(0.01, 0.99).round(digits),
    }
    return pd.DataFrame({"id": range(rows), "truth": truth, "site": random.choice(["a", "b"], rows)} | scores)


@pytest.fixture
def config_of(tmp_path, monkeypatch):
    monkeypatch.setattr(score_pairs, "MOST_CELLS", 1)
    monkeypatch.setattr(score_pairs, "FEWEST_QUANTILES", 8)
    monkeypatch.setattr(binning, "BINS", 50)
    monkeypatch.setattr(binning, "BATCH_ROWS", 1_700)

    def written(frame, **settings):
        files = {name: str(tmp_path / f"{name}.csv") for name in ("old", "new")}
        for seed, (name, file) in enumerate(files.items()):
            own = frame[["id", "truth", "site"]].assign(score=frame[name])
            own.sample(frac=1, random_state=seed).to_csv(file, index=False)
        return config_from({"predictions": files, "priority": "screening", **settings})

    return written


@pytest.fixture
def both(config_of, monkeypatch):
    def run(frame, **settings):
        config = config_of(frame, **settings)
        exact = pipeline.evaluate(config)[1]
        monkeypatch.setattr(limits, "MAX_EXACT_SCORES", 1_000)
        gridded = pipeline.evaluate(config)[1]
        assert gridded.detail.provenance.paired_on_grid > exact.detail.provenance.paired_on_grid
        return exact, gridded

    return run


@pytest.mark.parametrize("variant", ["plain", "lower", "gaps", "unrounded"])
def test_estimates_and_paired_counts_stay_and_no_interval_narrows(both, variant):
    frame, settings = cases(digits=12 if variant == "unrounded" else 2), {"threshold": 0.37}
    if variant == "lower":
        frame[["old", "new"]], settings["direction"] = 1 - frame[["old", "new"]], "lower"
    if variant == "gaps":
        frame = frame.astype({"old": object, "new": object})
        frame.loc[:300, "old"], frame.loc[200:600, "new"] = None, "unsure"
        settings |= {"missing": "drop", "abstain": ["unsure"]}
    exact, gridded = both(frame, slices=["site"], **settings)
    assert len(gridded.detail.provenance.binnings) == 2 * (variant == "unrounded")
    for one, other in zip(exact.models, gridded.models, strict=True):
        assert one.counts == other.counts
        assert [part.metrics["recall"] for part in one.slices] == [p.metrics["recall"] for p in other.slices]
    for one, other in zip(exact.comparisons, gridded.comparisons, strict=True):
        if one.detail.table:
            assert (one.detail.table, one.low, one.high) == (other.detail.table, other.low, other.high)
        if one.difference is not None and (variant != "unrounded" or one.metric == "roc_auc"):
            assert other.difference == pytest.approx(one.difference, abs=1e-9)
        if one.metric in ONE_WAY and one.difference is not None:
            assert one.detail.se <= other.detail.se < 1.25 * one.detail.se


def test_equal_scores_are_still_seen_to_be_equal(both):
    frame = cases(digits=12)
    _, gridded = both(frame.assign(new=frame.old))
    (area,) = (one for one in gridded.comparisons if one.metric == "roc_auc")
    assert area.difference == 0
    assert not area.detail.se


def test_the_rows_in_memory_stop_growing(config_of, monkeypatch):
    monkeypatch.setattr(limits, "MAX_EXACT_SCORES", 1_000)
    few, many = (read(config_of(cases(rows))).samples[0] for rows in (ROWS, 8 * ROWS))
    assert many.count.sum() == 8 * ROWS
    assert len(many.count) < 1.3 * len(few.count)


@pytest.mark.parametrize(
    "settings",
    [
        {"threshold": {"recall": 0.8}},
        {"require": [{"metric": "average_precision", "max_drop": 0.1}], "baseline": "old"},
    ],
)
def test_what_the_grid_cannot_promise_stays_exact(config_of, monkeypatch, settings):
    monkeypatch.setattr(limits, "MAX_EXACT_SCORES", 1_000)
    assert not read(config_of(cases(), **settings)).provenance.paired_on_grid


@pytest.mark.parametrize("seed", range(10))
def test_no_pairing_that_fits_the_grid_has_a_smaller_covariance(seed):
    random = np.random.default_rng(seed)
    one, other = random.integers(6, size=(2, 6))

    def grid(second):
        return np.bincount(one // 3 * 2 + second // 3, minlength=4)

    held = np.flatnonzero(grid(other))
    (first, ones), (second, others) = (np.unique(own, return_counts=True) for own in (one, other))
    left, right, counts = least_agreeing(0 * held, np.divmod(held, 2), grid(other)[held], (ones, others))
    fitting = (own for own in map(np.array, permutations(other)) if (grid(own) == grid(other)).all())
    assert counts @ (first[left] * second[right]) == min(one @ own for own in fitting)
