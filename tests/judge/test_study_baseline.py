"""A study's baseline may be meant to be weak, and the box says how the models stand against it."""

import numpy as np
import pytest

from reportgen.judge.statements.choice import Ahead, Tie
from tests.support.studies import codes, evaluate, headline_of, text_of

SCORES = {"old": "score", "new": "score"}
ANSWERS = {"old": "predicted", "new": "predicted"}


def risks(n=1500, strength=1.5):
    random = np.random.default_rng(0)
    signal = random.normal(size=n)
    risk = 1 / (1 + np.exp(1.5 - strength * signal))
    truth = (random.random(n) < risk).astype(int)
    return {"truth": truth, "old": truth.mean() + 0.01 * random.normal(size=n) + 0.0002 * truth, "new": risk}


def severity(results):
    return next(
        f.severity for f in results.findings if (f.code, f.model) == ("no-better-than-constant", "old")
    )


@pytest.mark.parametrize("report", ["standard", "appendix"])
def test_a_baseline_without_skill_is_a_remark(tmp_path, report):
    results = evaluate(tmp_path, risks(), SCORES, priority=["roc_auc"], baseline="old", report=report)
    box = headline_of(results)
    assert (severity(results), box.tone, type(box.result)) == ("note", "plain", Ahead)
    assert box.against_baseline.remark.model == "old"
    assert "For the baseline, old," in text_of(results)
    assert "Check that the right columns" not in text_of(results)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"baseline": "old", "report": "release"},
        {"baseline": "old", "require": [{"metric": "roc_auc", "max_drop": 0.02}]},
    ],
)
def test_it_stays_critical_if_undeclared_or_a_gate_rests_on_it(tmp_path, settings):
    results = evaluate(tmp_path, risks(), SCORES, priority=["roc_auc"], **settings)
    assert (severity(results), results.headline.tone) == ("critical", "red")


def test_targets_for_the_others_alone_show_the_first_to_be_the_baseline(tmp_path):
    settings = {"priority": ["roc_auc"], "require": [{"metric": "roc_auc", "target": 0.6, "model": "new"}]}
    implied = evaluate(tmp_path, risks(), SCORES, **settings)
    stated = evaluate(tmp_path, risks(), SCORES, baseline="old", **settings)
    assert (severity(implied), implied.headline, implied.findings) == (
        "note",
        stated.headline,
        stated.findings,
    )


def test_otherwise_the_step_offers_to_name_it(tmp_path):
    assert 'baseline: "old"' in text_of(evaluate(tmp_path, risks(), SCORES, priority=["roc_auc"]))


@pytest.mark.parametrize(("models", "metric"), [(SCORES, "roc_auc"), (ANSWERS, "mcc")])
def test_an_inverted_baseline_stays_red(tmp_path, models, metric):
    table = risks()
    table["new"] = table["new"] if models is SCORES else (table["new"] > 0.3).astype(int)
    results = evaluate(tmp_path, table | {"old": 1 - table["new"]}, models, priority=[metric], baseline="old")
    assert results.headline.tone == "red"


def test_a_tie_with_it_is_the_result(tmp_path):
    table = risks(strength=0.3)
    table["new"] = 1 / (1 + np.exp(1.5 - 2 * (np.log(table["new"] / (1 - table["new"])) + 1.5)))
    results = evaluate(tmp_path, table, SCORES, priority=["brier"], baseline="old", report="appendix")
    result = headline_of(results).result
    assert (type(result), result.on_lead.metric, result.choice.remaining) == (Tie, "brier", ["old", "new"])


def test_flagging_every_case_does_not_win_and_the_loss_to_it_is_told(tmp_path):
    table = risks()
    table |= {"old": np.ones(1500, int), "new": (table["new"] > 0.2).astype(int)}
    box = headline_of(evaluate(tmp_path, table, ANSWERS, priority=["recall", "precision"], baseline="old"))
    assert box.pick.choice.remaining == ["new"]
    assert [(c.metric, reading) for c, reading in box.against_baseline.leads] == [("recall", "worse")]


@pytest.mark.parametrize("report", ["standard", "appendix"])
def test_a_winner_among_three_is_set_against_the_baseline(tmp_path, report):
    table = risks()
    noisy = np.clip(table["new"] + np.random.default_rng(1).normal(0, 0.2, 1500), 0.001, 0.999)
    table |= {"new": table["new"] ** 0.15, "other": noisy**0.1}
    settings = {"priority": ["roc_auc", "brier"], "baseline": "old", "report": report}
    results = evaluate(tmp_path, table, SCORES | {"other": "score"}, **settings)
    told = headline_of(results).against_baseline
    assert [(c.model, c.metric, reading) for c, reading in told.leads] == [("new", "roc_auc", "better")]
    assert [(c.model, c.metric) for c in told.losses] == [("new", "brier")]
    assert "new minus old" in text_of(results)


def test_one_answer_brings_no_other_warning_and_is_no_peer(tmp_path):
    random, site = np.random.default_rng(0), np.repeat(["a", "b"], 600)
    truth = random.choice(3, 1200, p=[0.5, 0.3, 0.2])
    new = np.where(random.random(1200) < np.where(site == "a", 0.8, 0), truth, random.choice(3, 1200))
    table = {"truth": truth, "old": np.zeros(1200, int), "new": new, "site": site}
    settings = {"priority": ["kappa"], "baseline": "old", "slices": ["site"], "report": "appendix"}
    results = evaluate(tmp_path, table, ANSWERS, **settings)
    assert not {"weak-class", "classes-changed"} & set(codes(results))
    assert headline_of(results).catch.finding.code == "weak-slice"
    assert "For old, " not in text_of(results).partition("The primary measure")[0]
