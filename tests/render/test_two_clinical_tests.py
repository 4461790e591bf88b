"""Printed cut-offs, and what is said of subgroups and findings when two models are compared."""

import re

import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import log_loss as reference_log_loss
from sklearn.metrics import roc_auc_score

from reportgen.judge.findings.groups import weak_metrics
from reportgen.judge.findings.hidden import HiddenWeakGroup
from reportgen.judge.findings.skill import AccuracyMisleads
from reportgen.judge.standing import Standing
from reportgen.judge.statements.other_priorities import NoWinner, other_pick
from reportgen.judge.statements.subgroups import is_tested_by_distance
from reportgen.metrics import PRESETS
from reportgen.metrics.losses import log_loss, over_no_skill
from reportgen.render.numbers import exactly, in_column
from reportgen.stats.scored import Scored
from tests.support.studies import evaluate, headline_of, text_of, write_table

BOTH = {"old": "score", "new": "score"}
RULES = [{"maximize": "youden"}, {"recall": 0.8}, {"flag": 0.3}, {"specificity": 0.7, "guarantee": True}]


def number(text):
    return float(text.replace("−", "-").replace(",", ""))


@pytest.mark.parametrize("seed", range(8))
def test_a_printed_cut_off_flags_the_same_cases_in_the_test_and_tuning_data(tmp_path, seed):
    rng, sign = np.random.default_rng(seed), (-1) ** (seed // 4)
    truth = np.arange(300) % 2
    test, tuning = (sign * (truth + rng.normal(size=300)) * 10.0 ** (seed % 3) + 1000 for _ in range(2))
    rule = RULES[seed % 4].copy()
    if seed % 2:
        rule["tune_on"] = write_table(tmp_path / "tuning.csv", {"truth": truth, "score": tuning})
    settings = {"threshold": rule, "direction": "higher" if sign > 0 else "lower"}
    report = "appendix" if seed % 3 else "standard"
    results = evaluate(tmp_path, {"truth": truth, "score": test}, report=report, **settings)
    [text] = set(re.findall(r"(?:A value [≥≤]|a score of )([\d,.−]*\d)", text_of(results)))
    model = results.models[0]
    flagged = sign * test >= sign * number(text)
    assert [flagged[truth == 1].sum(), flagged[truth == 0].sum()] == [model.counts.tp, model.counts.fp]
    if seed % 2:
        assert (
            (sign * tuning >= sign * number(text)) == (sign * tuning >= sign * model.threshold.value)
        ).all()
    assert len(text) <= 10


def test_a_threshold_is_never_rounded():
    for x in [0.1 + 0.2, -1234.5, *np.random.default_rng(0).normal(size=50).tolist()]:
        assert number(exactly(x)) == number(in_column(x, [x, 0.5])) == x


@pytest.fixture(scope="module")
def tuned(tmp_path_factory):
    rng, truth = np.random.default_rng(1), np.arange(400) % 2
    table = {"truth": truth, "sex": rng.choice(["F", "M"], 400)}
    table |= {name: truth + rng.normal(size=400) for name in BOTH}
    settings = {"report": "appendix", "threshold": {"maximize": "youden"}, "slices": ["sex"]}
    return evaluate(tmp_path_factory.mktemp("tuned"), table, BOTH, priority=["recall", "roc_auc"], **settings)


def test_the_box_tells_a_finding_of_every_model_that_has_it(tuned):
    catch = headline_of(tuned).catch.finding
    assert [finding.model for finding in Standing(tuned).alike(catch)] == ["old", "new"]
    assert "for each model, the cut-off was derived and evaluated" in text_of(tuned)


def test_no_interaction_is_tested_at_a_cut_off_from_the_same_cases(tuned):
    assert [test.metric for test in tuned.detail.heterogeneity if test.baseline] == ["roc_auc"]


def test_a_group_found_in_one_model_is_measured_and_tested_in_the_other(tmp_path):
    rng, truth = np.random.default_rng(2), np.arange(2000) % 2
    table = {f"x{i}": rng.choice(list("abcdefghij"), 2000) for i in range(8)}
    inside = table["x0"] == "a"
    signal = {
        "old": np.where(inside, -0.5, 1),
        "new": np.where(inside, 0.6, 1.4),
    }  # too mild to be found alone
    table |= {"truth": truth} | {name: truth * own + rng.normal(size=2000) for name, own in signal.items()}
    results = evaluate(tmp_path, table, BOTH, priority="ranking")
    [old], [new] = (HiddenWeakGroup.raised_in(results.findings, name) for name in BOTH)
    assert old.group.conditions == new.group.conditions
    expected = roc_auc_score(truth[inside], table["new"][inside])
    assert old.group.others["new"].value == new.group.inside.value == pytest.approx(expected)
    assert headline_of(results).catch.finding.model == "new"

    table["new"] = truth * 1.4 + rng.normal(size=2000)
    assert not HiddenWeakGroup.raised_in(evaluate(tmp_path, table, BOTH, priority="ranking").findings, "new")


def by_age(shift, is_calibrated):
    """The older half has higher log odds, which only a calibrated score allows for."""
    rng, older = np.random.default_rng(3), np.arange(4000) % 2
    logit = rng.normal(size=4000) - 2
    truth = (rng.random(4000) < expit(logit + shift * older)).astype(int)
    return {"truth": truth, "score": expit(logit + shift * older * is_calibrated), "older": older}


@pytest.mark.parametrize("loss", ["brier", "log_loss"])
@pytest.mark.parametrize("is_calibrated", [True, False])
def test_a_loss_makes_a_group_weak_for_its_errors_and_not_for_its_prevalence(tmp_path, loss, is_calibrated):
    table = by_age(2, is_calibrated)
    results = evaluate(tmp_path, table, priority=[loss], slices=["older"])
    part = results.models[0].slices[1]
    assert part.detail.contrasts[loss].holm_p < 0.001
    assert weak_metrics(part, [loss], 0.95) == ([] if is_calibrated else [loss])
    assert not AccuracyMisleads.needs_advice(results)


@pytest.mark.parametrize("metric", ["observed_expected", "calibration_intercept"])
@pytest.mark.parametrize("is_calibrated", [True, False])
def test_a_prevalence_that_the_model_misses_makes_a_group_weak(tmp_path, metric, is_calibrated):
    table = by_age(0.7, is_calibrated)
    part = evaluate(tmp_path, table, priority=[metric], slices=["older"]).models[0].slices[1]
    assert weak_metrics(part, [metric], 0.95) == ([] if is_calibrated else [metric])


def test_a_relative_loss_has_the_influence_of_its_derivative():
    rng, truth = np.random.default_rng(4), np.arange(30) % 3
    scores, mass = rng.dirichlet([2, 2, 2], 30), rng.uniform(0.5, 2, 30)
    found = over_no_skill(log_loss, Scored(truth, scores, mass))
    constant = np.tile(np.bincount(truth, mass) / mass.sum(), (30, 1))
    own, plain = (reference_log_loss(truth, each, sample_weight=mass) for each in (scores, constant))
    assert found.value == pytest.approx(own / plain)
    moved = [over_no_skill(log_loss, Scored(truth, scores, mass + step)).value for step in np.eye(30) * 1e-6]
    assert (np.array(moved) - found.value) / 1e-6 == pytest.approx(found.influence, abs=1e-6)


def test_slopes_on_opposite_sides_are_marked_and_missing_outcomes_are_told(tmp_path):
    rng, site = np.random.default_rng(5), np.arange(1200) % 2
    logit = rng.normal(size=1200)
    truth = (rng.random(1200) < expit(logit * (0.5 + site))).astype(int).tolist()
    table = {"truth": ["", *truth[1:]], "score": expit(logit), "site": site}
    results = evaluate(tmp_path, table, priority="risk", slices=["site"], report="appendix", missing="drop")
    part = results.models[0].slices[1]
    assert [is_tested_by_distance(name, part) for name in ("calibration_slope", "brier")] == [True, False]
    assert "with a missing reference result were excluded" in text_of(results)


def test_a_winner_that_only_the_correction_withholds_is_said_to_be_so(tmp_path):
    rng, truth = np.random.default_rng(16), np.arange(300) % 2
    table = {"truth": truth, "old": truth + rng.normal(size=300), "new": 1.3 * truth + rng.normal(size=300)}
    results = evaluate(tmp_path, table, BOTH, threshold=0.5)
    [auc] = (c for c in results.detail.pairs[0].comparisons if c.metric == "roc_auc")
    assert 0.025 < auc.p_value < 0.05
    assert other_pick(results, PRESETS["ranking"]) == NoWinner(False, corrected_for=2)
