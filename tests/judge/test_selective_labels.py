"""No conclusion rests on labels that are missing selectively. The data is simulated."""

import numpy as np
import pytest
from scipy.special import expit

from reportgen.judge.standing import Standing
from reportgen.judge.statements.choice import Disputed, pick
from tests.judge.test_left_out_cases import SOUND, counted, doubted
from tests.support.studies import codes, evaluate, outcomes, text_of

MODELS = {"old": "score", "new": "score"}
REPORTS = ["standard", "release", "appendix"]


def study(n=6000):
    """Both models are calibrated, and the new one sees more of the risk."""
    random = np.random.default_rng(1)
    seen, unseen = random.normal(size=(2, n))
    risk = expit(-1.3 + seen + 1.2 * unseen)
    old = expit(-1.3 + seen[:, None] + 1.2 * random.normal(size=400)).mean(1)
    return {"truth": (random.random(n) < risk).astype(int), "old": old.round(4), "new": risk.round(4)}


def verified(table, share):
    is_kept = np.random.default_rng(2).random(len(table["truth"])) < share
    return table | {"truth": np.where(is_kept, table["truth"].astype(str), "")}


def run(folder, table, models=MODELS, **settings):
    defaults = {"missing": "drop", "priority": ["recall", "specificity"], "probabilities": True}
    return evaluate(folder, table, models, **defaults | {"threshold": 0.4} | settings)


def answers(folder, share_cleared, **settings):
    table = study()
    old, new = table["old"] >= 0.27, table["new"] >= 0.42
    table = verified(table | {"old": 1 * old, "new": 1 * new}, np.where(new, 0.98, share_cleared))
    settings = {"missing": "drop", "priority": ["recall", "specificity"]} | settings
    return evaluate(folder, table, {"old": "predicted", "new": "predicted"}, **settings)


@pytest.mark.parametrize("report", REPORTS)
@pytest.mark.parametrize("share", [0, 0.25])
def test_a_win_that_the_correction_does_not_support_names_no_winner(tmp_path, report, share):
    whole, results = answers(tmp_path, 0.98, report=report), answers(tmp_path, share, report=report)
    assert whole.detail.choices[0].remaining == ["old"]
    picked = pick(Standing(results))
    assert isinstance(picked, Disputed)
    assert (picked.disputed.metric, picked.disputed.side) == ("recall", 1)
    if share:
        (corrected,) = picked.disputed.detail.corrected
        truth = next(c for c in whole.comparisons if c.metric == "recall").difference
        assert corrected.low < truth < corrected.high < 0
        assert "in favour of old" in text_of(results)
    else:
        assert "at the two extremes" in text_of(results)


@pytest.mark.parametrize("report", REPORTS)
def test_selective_labels_do_not_make_scores_miscalibrated(tmp_path, report):
    table = study()
    results = run(tmp_path, verified(table, np.where(table["new"] >= 0.4, 0.98, 0.15)), report=report)
    ratio = results.model_named("old").detail.calibration.observed_to_expected
    assert ratio.low > 1.2
    assert ratio.corrected[0].low < 1 < ratio.corrected[0].high
    assert "miscalibrated" not in codes(results)
    assert not any(
        words in text_of(results)
        for words in ("too low on average", "Recalibrate", "understate the probability:")
    )


def test_a_real_fault_and_a_real_win_are_still_stated(tmp_path):
    table = study()
    table = verified(table | {"old": table["old"] / 2}, np.where(table["new"] >= 0.4, 0.98, 0.25))
    results = run(tmp_path, table)
    assert [f.model for f in results.findings if f.code == "miscalibrated"] == ["old"]
    assert results.detail.choices[0].remaining == ["new"]


def test_labels_that_are_missing_at_random_are_not_rechecked(tmp_path):
    results = run(tmp_path, verified(study(), 0.5), require={"recall": 0.3})
    assert "selective-exclusion" not in codes(results)
    assert not any(model.detail.is_rechecked for model in results.models)
    assert not any(c.detail.corrected for c in results.comparisons)


def test_a_failure_that_comes_from_the_missing_labels_is_withdrawn(tmp_path):
    reading = doubted(counted(tmp_path, [*SOUND, ("", 0, 3 * 925)], require={"specificity": 0.95}))
    assert reading.estimate.value == pytest.approx(3600 / 3700)


def test_verifying_only_flags_does_not_make_a_model_a_constant(tmp_path):
    results = counted(tmp_path, [(1, 1, 400), (0, 1, 50), ("", 0, 3000)], require={"specificity": 0.9})
    assert doubted(results).counted_as == "right"
    assert "no-better-than-constant" not in codes(results)


def test_a_gate_allows_for_the_other_models_part_in_verification(tmp_path):
    truth = answers(tmp_path, 0.98).model_named("old").metrics["specificity"].value
    gate = {"metric": "specificity", "target": round(truth, 2), "model": "old"}
    results = answers(tmp_path, 0.25, require=[gate])
    estimate = doubted(results).estimate
    assert estimate.low < truth < estimate.high


@pytest.mark.parametrize("slices", [["site"], []])
def test_a_group_that_only_looks_weak_among_the_labelled_is_not_named(tmp_path, slices):
    """The other model flags only at one site, and what it clears is seldom verified."""
    random, n = np.random.default_rng(3), 12000
    truth, site = 1 * (random.random(n) < 0.3), random.choice(["x", "y"], n)
    new = np.where(random.random(n) < 0.8, truth, 1 - truth)
    old = 1 * ((site == "x") & (new == 0) & (random.random(n) < 0.7))
    table = verified({"truth": truth, "old": old, "new": new, "site": site}, np.where(old | new, 1, 0.2))
    models = {"old": "predicted", "new": "predicted"}
    results = evaluate(tmp_path, table, models, missing="drop", priority=["recall"], slices=slices)
    assert not {f.code for f in results.findings if f.model == "new"} & {"weak-slice", "hidden-weak-group"}


@pytest.mark.parametrize(("target", "causes"), [(0.9, ["labels"]), (0.75, ["answers", "labels"])])
def test_the_missing_answers_are_blamed_only_if_the_labels_do_not_suffice(tmp_path, target, causes):
    lines = [*SOUND, ("", 0, 3 * 925), (1, "", 30), (0, "", 60), ("", "", 21)]
    results = counted(tmp_path, lines, require={"recall": target}, report="appendix")
    assert doubted(results).unlabelled == 2775 + 21
    assert [f.detail["cause"] for f in Standing(results).catches if f.code == "selective-exclusion"] == causes
    assert ("counted the cases without a test result as errors" in text_of(results)) == ("answers" in causes)


@pytest.mark.parametrize(("cleared", "is_raised"), [(1100, False), (100, True)])
def test_a_pass_is_one_sided_only_if_it_is_so_with_the_unlabelled_cases(tmp_path, cleared, is_raised):
    table = outcomes(tp=230, fn=2, fp=1400, tn=cleared)
    kept = len(table["truth"]) - 3 * cleared // 4
    table["truth"] = table["truth"][:kept] + [""] * (3 * cleared // 4)
    results = evaluate(tmp_path, table, missing="drop", report="appendix")
    assert ("one-sided-pass" in codes(results)) == is_raised
    assert ("Of all cases analysed, 98.4% tested positive" in text_of(results)) == is_raised
