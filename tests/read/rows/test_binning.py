"""What binning promises, with the limit lowered so that small tables pass it."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from reportgen import pipeline
from reportgen.config import config_from
from reportgen.read import limits
from reportgen.read.rows import binning
from reportgen.render.document import Document

ROWS = 6_000
SHAPES = {
    "probabilities": lambda x: 1 / (1 + np.exp(-x)),
    "very small": lambda x: np.exp(20 * x - 400),
    "nearly one": lambda x: 1 - 1e-9 / (1 + np.exp(x)),
    "margins": lambda x: x * 1e300,
    "ties at the threshold": lambda x: np.where(np.abs(x) < 0.1, 0.5, 1 / (1 + np.exp(-x))),
}


def cases(shape="probabilities", seed=0):
    random = np.random.default_rng(seed)
    truth = (random.random(ROWS) < 0.3).astype(int)
    return pd.DataFrame(
        {
            "truth": truth,
            "score": SHAPES[shape](random.standard_normal(ROWS) + 1.5 * truth - 1),
            "site": random.choice(["large", "small", "tiny"], ROWS, p=[0.9, 0.095, 0.005]),
            "part": random.integers(0, 3, ROWS),
        }
    )


@pytest.fixture
def both(tmp_path, monkeypatch):
    """The exact results, and the binned ones."""

    def run(frame, compare=True, **settings):
        frame.to_csv(tmp_path / "p.csv", index=False)
        config = config_from({"predictions": str(tmp_path / "p.csv"), "priority": "screening", **settings})
        exact = pipeline.evaluate(config)[1] if compare else None
        monkeypatch.setattr(limits, "MAX_EXACT_SCORES", 1_000)
        monkeypatch.setattr(binning, "BINS", 50)
        monkeypatch.setattr(binning, "BATCH_ROWS", 1_700)
        binned = pipeline.evaluate(config)[1]
        assert not compare or not exact.detail.provenance.binnings
        return exact, binned

    return run


def areas(results):
    model = results.models[0]
    return [part.metrics["roc_auc"].value for part in (model, *model.slices)]


@pytest.mark.parametrize("shape", SHAPES)
def test_counts_stay_exact_and_no_auc_moves(both, shape):
    frame = cases(shape)
    threshold = float(np.sort(frame.score)[ROWS * 2 // 3])
    exact, binned = both(frame, slices=["site"], threshold=0.5 if "ties" in shape else threshold)
    (record,) = binned.detail.provenance.binnings
    assert record.scores == frame.score.nunique() > 1.5 * record.bins
    assert binned.models[0].counts == exact.models[0].counts
    assert [s.metrics["recall"] for s in binned.models[0].slices] == [
        s.metrics["recall"] for s in exact.models[0].slices
    ]
    assert areas(binned) == pytest.approx(areas(exact), abs=1e-5)
    assert areas(binned)[0] == pytest.approx(roc_auc_score(frame.truth, frame.score), abs=1e-5)


def test_bins_that_hold_both_classes_move_the_auc_but_little(both):
    frame = cases().assign(n=np.where(np.arange(ROWS) % 100 == 0, 10**5, 1))
    exact, binned = both(frame, slices=["site"], columns={"count": "n"})
    assert 0 < np.abs(np.subtract(areas(binned), areas(exact))).max() < 1e-5


def test_auc_within_folds_does_not_move(both):
    exact, binned = both(cases(), slices=["site"], columns={"fold": "part"})
    assert binned.detail.provenance.binnings
    assert areas(binned) == pytest.approx(areas(exact), abs=1e-5)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("tuned_apart", [False, True])
@pytest.mark.parametrize("rule", [{"recall": 0.2}, {"specificity": 0.3, "guarantee": True}])
def test_a_rule_gives_a_threshold_at_which_the_counts_are_true(both, tmp_path, rule, tuned_apart, sign):
    frame, tuning = cases(), cases(seed=1)[:300]
    if tuned_apart:
        tuning.assign(score=sign * tuning.score).to_csv(tmp_path / "tuning.csv", index=False)
        rule = rule | {"tune_on": str(tmp_path / "tuning.csv")}
    direction = "higher" if sign == 1 else "lower"
    _, binned = both(
        frame.assign(score=sign * frame.score), compare=False, threshold=rule, direction=direction
    )
    model = binned.models[0]
    assert binned.detail.provenance.binnings
    (row,) = (row for row in model.detail.thresholds if row.reported)
    for threshold in (model.threshold.value, row.threshold):
        flagged = frame.truth[frame.score >= sign * threshold]
        assert (model.counts.tp, model.counts.fp) == (flagged.sum(), (1 - flagged).sum())


def test_abstentions_and_a_certain_mistake_survive(both):
    frame = cases().astype({"score": object})
    frame.loc[:49, "score"] = "unsure"
    frame.loc[50, ["truth", "score"]] = 1, 0.0
    exact, binned = both(frame, abstain=["unsure"])
    assert binned.models[0].detail.abstentions == exact.models[0].detail.abstentions
    assert binned.models[0].metrics["log_loss"].infinite


def test_the_report_says_so_only_when_it_bins(both):
    exact, binned = both(cases())
    said = [
        Document(each).environment.get_template("sections/provenance.html").render()
        for each in (exact, binned)
    ]
    assert "narrow bins" not in said[0]
    assert "6,000 distinct scores were put in" in said[1]


@pytest.mark.parametrize("settings", [{"columns": {"weight": "w"}}, {"columns": {"cluster": "w"}}])
def test_weights_and_clusters_are_never_binned(both, settings):
    exact, binned = both(cases().assign(w=1 + np.arange(ROWS) % 70), **settings)
    assert binned == exact


def test_the_limit_is_on_scores_and_not_rows(both):
    exact, binned = both(cases().round(3), slices=["site", "part"])
    assert binned == exact


@pytest.mark.parametrize(("flag", "sign"), [(205, 1), ("3.1%", -1)])
def test_a_capacity_a_list_and_a_cutoff_stay_exact(both, flag, sign):
    frame, top = cases().assign(score=lambda own: sign * own.score), "precision@top=333"
    settings = {"threshold": {"flag": flag}, "cutoffs": {"low": sign * 0.2}, "priority": [top]}
    exact, rough = both(frame, direction="higher" if sign == 1 else "lower", **settings)
    assert rough.detail.provenance.binnings
    exact, rough = exact.models[0], rough.models[0]
    assert (rough.threshold, rough.counts, rough.cutoffs) == (exact.threshold, exact.counts, exact.cutoffs)
    assert rough.detail.points == exact.detail.points
