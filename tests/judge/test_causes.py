"""Why a release loses in a group, and so whether the box blames that group."""

import numpy as np
import pytest
import yaml
from scipy import stats
from scipy.special import expit

from reportgen.judge.findings import facts_of, whole_facts_of
from reportgen.judge.losses import gravity
from reportgen.judge.standing import Standing
from reportgen.judge.statements.shipping import holds_release
from reportgen.judge.statements.steps import (
    ActOn,
    FindCause,
    KeepBaseline,
    KeepForNow,
    ScoresMoved,
    ShipThoughWeak,
    WayForward,
)
from reportgen.results.comparisons import Comparison
from reportgen.results.search import pays_for
from tests.support.studies import evaluate, headline_of, text_of

LEADS = {"f1": "balanced", "recall": "screening", "roc_auc": "ranking", "mcc": ["mcc", "f1"]}
THREE = {"role": "predicted", "classes": 3}


def moved(folder, risk, old, new, lead="f1", role="score", gates=(), margin=0.08, **settings):
    """Job "a" has its own risk, which the two models take to be `old` and `new`, in log odds."""
    rng = np.random.default_rng(0)
    job, home = rng.choice(list("abcdefgh"), 5000), rng.choice(list("xy"), 5000)
    known, inside = rng.normal(-0.8, 1.5, 5000), job == "a"
    table = {"truth": 1 * (rng.random(5000) < expit(known + risk * inside)), "job": job, "home": home}
    for name, move in (("old", old), ("new", new)):
        table[name] = expit(known + move * inside) if role == "score" else 1 * (known + move * inside > 0)
    settings |= {"report": "release", "priority": LEADS[lead]} | (
        {"threshold": 0.5} if role == "score" else {}
    )
    require = [{"metric": lead, "max_drop": margin}, *gates]
    return evaluate(folder, table, {"old": role, "new": role}, require=require, **settings)


@pytest.mark.parametrize("slices", [[], ["job"]])
@pytest.mark.parametrize(("lead", "role"), [*((lead, "score") for lead in LEADS), ("f1", "predicted")])
def test_no_gain_in_f1_pays_for_a_broken_segment(tmp_path, lead, role, slices):
    results = moved(tmp_path, -1.5, -1.5, 1.0, lead, role, margin=0.1, slices=slices)
    assert (results.verdict, headline_of(results).decision) == ("met", "hold")
    assert "weakness remains" not in text_of(results)


@pytest.mark.parametrize(("lead", "role"), [*((lead, "score") for lead in LEADS), ("f1", "predicted")])
def test_a_model_that_learns_a_high_risk_may_ship(tmp_path, lead, role):
    results = moved(tmp_path, 1.5, 0.0, 1.5, lead, role, slices=["job"])
    assert not holds_release(Standing(results))


@pytest.mark.parametrize(("cause", "pays"), [("misplaced", False), (None, False), ("mended", True)])
def test_an_unshown_gain_pays_for_a_grave_fall_only_where_the_scores_were_mended(cause, pays):
    def change(metric, *figures):
        numbers = dict(zip(("difference", "low", "high"), figures, strict=True))
        return Comparison(model="b", baseline="a", metric=metric, p_value=None, detail={}, **numbers)

    fall = change("specificity", -0.5, -0.6, -0.4).caused_by(cause)
    assert pays_for(change("f1", 0.1, -0.1, 0.3), fall) == pays
    assert pays_for(change("f1", 0.2, 0.1, 0.3), fall) == (cause != "misplaced")


def test_a_trade_is_told_as_a_fall_and_not_as_an_old_weakness(tmp_path):
    results = moved(tmp_path, 1.5, 0.0, 2.0)
    assert headline_of(results).steps[0] == ShipThoughWeak("new", is_trade=True)
    assert "specificity falls from" in text_of(results)


def test_listed_groups_that_only_echo_a_broken_one_need_no_gate(tmp_path):
    results = moved(tmp_path, -1.0, -1.0, 2.5, margin=0.1, slices=["home"])
    standing, box = Standing(results), headline_of(results)
    assert any(shift.shown for shift in results.detail.shifts)
    assert (standing.setbacks, box.steps[0]) == ([], ActOn(box.leading))
    assert [own.column for own in facts_of(box.leading).group.conditions] == ["job"]
    (gate,) = (whole_facts_of(own).gate(results, "new").line for own in standing.found_losses)
    gates = [yaml.load(gate, yaml.BaseLoader)]
    assert moved(tmp_path, -1.0, -1.0, 2.5, gates=gates, margin=0.1, slices=["home"]).detail.may_ship


@pytest.mark.parametrize(
    ("gate", "is_blamed"),
    [({"max_drop": 0.01}, False), ({"max_drop": 0.05}, False), ({"target": 0.5}, True)],
    ids=["a gate stops it", "a gate allows it", "no gate judges it"],
)
def test_a_loss_everywhere_is_left_to_the_gates(tmp_path, gate, is_blamed):
    row = np.arange(3000)
    truth, site = row % 2, np.array(list("abc"))[row // 1000]
    table = {"truth": truth, "site": site, "old": truth, "new": truth * (row % 50 > 1)}
    settings = {"report": "release", "priority": "balanced", "slices": ["site"]}
    models = {"old": "predicted", "new": "predicted"}
    results = evaluate(tmp_path, table, models, require=[{"metric": "f1"} | gate], **settings)
    assert bool(Standing(results).setbacks) == is_blamed


@pytest.mark.parametrize(("margin", "is_held"), [(0.3, False), (0.2, True)])
def test_a_gate_on_a_class_accepts_as_large_a_loss_in_a_group_of_it(tmp_path, margin, is_held):
    row = np.arange(6000)
    truth, is_town = row % 3, row % 1000 < 600
    is_lost = (truth == 2) & is_town & (row // 3 % 4 == 0)
    table = {"truth": truth, "area": np.where(is_town, "town", "farm"), "old": truth, "new": truth * ~is_lost}
    gates = [{"metric": "recall", "class": "2", "max_drop": margin}, {"metric": "accuracy", "max_drop": 0.2}]
    models = {"old": "predicted", "new": "predicted"}
    results = evaluate(tmp_path, table, models, report="release", priority="balanced", require=gates)
    assert (results.verdict, bool(_class_groups(results))) == ("met", is_held)


def _class_groups(results):
    found = (facts_of(own) for own in results.findings if own.code == "hidden-weak-group")
    return [own for own in found if own.group.label == "2" and own.is_loss(results, "new")]


@pytest.mark.parametrize(("new", "is_said"), [(-2.0, False), (1.0, True)])
def test_the_heading_says_that_a_release_is_better(tmp_path, new, is_said):
    results = moved(tmp_path, 1.0, -2.0, new, "roc_auc")
    assert ("it is better than old on ROC AUC and passes" in text_of(results)) == is_said


def bettered(folder, move=0.0, lead="f1", role="score", gates=(), classes=2, **settings):
    """The new model learns `dose`, which lowers the risk of half the cases. Job "a" is off by `move`."""
    rng = np.random.default_rng(0)
    job, dose = rng.choice(list("abcdefgh"), 6000), rng.choice(["high", "low"], 6000, p=[0.7, 0.3])
    known = rng.normal(0, 1.0, 6000)
    risk = known + np.where(dose == "high", 1.0, -1.5) - 0.3
    truth = 1 * (rng.random(6000) < expit(risk))
    table = {"truth": truth, "job": job, "dose": dose}
    other = rng.random(6000) < 0.2 * (classes - 2)
    for name, own in (("old", known), ("new", risk + move * (job == "a"))):
        table[name] = expit(own) if role == "score" else np.where(other, 2, own > 0)
    table["truth"] = np.where(other, 2, truth)
    settings |= {"report": "release", "priority": LEADS[lead]} | (
        {"threshold": 0.5} if role == "score" else {}
    )
    require = [{"metric": lead, "max_drop": 0.05}, *gates]
    return evaluate(folder, table, {"old": role, "new": role}, require=require, **settings)


@pytest.mark.parametrize(
    ("settings", "gain"),
    [({"lead": "f1"}, "Brier score"), ({"lead": "recall"}, "Brier score"), (THREE, "accuracy")],
)
def test_a_better_model_may_give_up_recall_where_it_has_learnt_a_low_risk(tmp_path, settings, gain):
    results = bettered(tmp_path, **settings)
    assert headline_of(results).steps[0] == ShipThoughWeak("new", is_trade=True)
    assert f"In return, {gain} there" in text_of(results)
    assert "To make it count, gate the group or list it" in text_of(results)


@pytest.mark.parametrize(
    "settings",
    [
        {"slices": ["dose"]},
        THREE | {"slices": ["dose"]},
        {"gates": [{"metric": "recall", "in_each": "dose", "group": "low", "max_drop": 0.1}]},
        {"gates": [{"metric": "recall", "target": 0.6}]},
        {"role": "predicted"},
    ],
    ids=["listed", "listed, of three classes", "gated", "newly under a target", "two classes, labels only"],
)
def test_that_loss_still_counts(tmp_path, settings):
    assert not bettered(tmp_path, **settings).detail.may_ship


@pytest.mark.parametrize(("sunk", "may_ship"), [(0, True), (20, False)])
def test_no_gain_pays_for_a_class_that_is_lost_where_it_is_as_common_as_ever(tmp_path, sunk, may_ship):
    rng = np.random.default_rng(11)
    region, known = rng.choice(list("abcdef"), 6000), rng.normal(0, 2, (6000, 4))
    old, new = (known + rng.normal(0, noise, known.shape) for noise in (3.5, 0.3))
    new[region == "c", 2] -= sunk
    truth = (known + rng.gumbel(size=known.shape)).argmax(1)
    table = {"truth": truth, "old": old.argmax(1), "new": new.argmax(1), "region": region}
    settings = {"report": "release", "priority": "balanced", "require": [{"metric": "f1", "max_drop": 0.02}]}
    results = evaluate(tmp_path, table, {"old": "predicted", "new": "predicted"}, **settings)
    assert results.detail.may_ship == may_ship


def test_a_gate_on_another_group_of_its_column_does_not_make_it_count(tmp_path):
    gate = {"metric": "recall", "in_each": "dose", "group": "high", "max_drop": 0.1}
    assert bettered(tmp_path, gates=[gate]).detail.may_ship


@pytest.mark.parametrize("lead", ["f1", "recall", "roc_auc"])
@pytest.mark.parametrize("move", [-2.0, 2.0])
def test_a_broken_segment_holds_a_better_model_and_leads_its_box(tmp_path, move, lead):
    box = headline_of(bettered(tmp_path, move, lead))
    assert box.decision == "hold"
    assert "job" in [own.column for own in facts_of(box.leading).group.conditions]


@pytest.mark.parametrize("slices", [["job"], ["dose"], ["job", "dose"]])
def test_it_leads_whichever_columns_are_listed(tmp_path, slices):
    results = bettered(tmp_path, -2.0, "recall", slices=slices)
    assert "where job" in text_of(results).split("Hold new")[1].split("With new")[0]


def lost_feature(folder, kept, shift=0.0):
    """`ward` lowers the risk of the cases with the highest scores. The new model keeps a share of that."""
    rng = np.random.default_rng(1)
    ward, job = rng.random(4000) < 0.27, rng.choice(list("abcd"), 4000)
    known = rng.normal(-1.7, 0.8, 4000) + 2.6 * ward
    table = {"truth": 1 * (rng.random(4000) < expit(known - 1.1 * ward)), "ward": ward, "job": job}
    table |= {"old": expit(known - 1.1 * ward), "new": expit(known - 1.1 * kept * ward + shift)}
    settings = {"report": "release", "priority": "screening", "threshold": 0.3}
    require = [{"metric": "recall", "max_drop": 0.03}]
    return evaluate(folder, table, {"old": "score", "new": "score"}, require=require, **settings)


@pytest.mark.parametrize(("kept", "shift", "blamed"), [(0.0, 0.0, ["ward"]), (1.0, 0.7, [])])
def test_a_group_that_fills_a_range_of_scores_is_found_by_its_loss(tmp_path, kept, shift, blamed):
    found = Standing(lost_feature(tmp_path, kept, shift)).found_losses
    assert [own.column for finding in found for own in facts_of(finding).group.conditions] == blamed


@pytest.mark.parametrize("slices", [[], ["site"]])
def test_a_collapse_in_one_group_leads_while_a_gate_is_open(tmp_path, slices):
    rng = np.random.default_rng(0)
    truth, site = rng.integers(3, size=1500), rng.choice(list("abcdefgh"), 1500)
    old = np.where(rng.random(1500) < 0.8, truth, rng.integers(3, size=1500))
    new = np.where((site == "a") & (old < 2), 1 - old, old)
    table, models = (
        {"truth": truth, "site": site, "old": old, "new": new},
        {"old": "predicted", "new": "predicted"},
    )
    settings = {"report": "release", "priority": "balanced", "slices": slices}
    results = evaluate(tmp_path, table, models, require=[{"metric": "f1", "max_drop": 0.07}], **settings)
    box = headline_of(results)
    step = next(own for own in box.steps if not isinstance(own, KeepForNow))
    assert results.verdict == "inconclusive"
    if slices:
        assert step == FindCause(box.verdict.setbacks[0])
        assert step.shift.value == "a"
    else:
        assert step == ActOn(box.leading)
        assert facts_of(box.leading).group.metric == "accuracy"


def labelled(folder, table, gate, **settings):
    models = {"old": "predicted", "new": "predicted"}
    return evaluate(folder, table, models, report="release", require=[gate], **settings)


def test_what_is_said_of_a_loss_everywhere_holds_in_the_rows(tmp_path):
    truth, inside, shown_elsewhere = np.arange(5000) % 2, np.arange(5000) < 3600, set()
    for seed in range(8):
        rng = np.random.default_rng(seed)
        old = rng.random(5000) < np.where(inside, 0.4, 0.8)
        new = np.where(rng.random(5000) < 0.2, rng.random(5000) < np.where(inside, 0.25, 0.7), old)
        table = {"truth": truth, "site": np.where(inside, "a", "b"), "old": truth * old, "new": truth * new}
        text = text_of(labelled(tmp_path, table, {"metric": "recall", "target": 0.9}, slices=["site"]))
        if "has lost there, but" in text:
            assert "but is not shown to lose more there than on the other cases" in text
            here, rest = ((1.0 * new - old)[(truth == 1) & rows] for rows in (inside, ~inside))
            assert stats.ttest_1samp(here, 0, alternative="less").pvalue < 0.025
            assert stats.ttest_ind(here, rest, equal_var=False, alternative="less").pvalue > 0.025
            shown_elsewhere.add(bool(stats.ttest_1samp(rest, 0, alternative="less").pvalue < 0.025))
    assert shown_elsewhere == {True, False}  # so the sentence must not claim a loss there


@pytest.mark.parametrize(
    ("everywhere", "in_group", "asks", "offers"),
    [(-0.5, 0, False, True), (-2, 0, True, True), (-2, -1.5, True, False)],
    ids=["a slight move", "a far one", "and a broken group"],
)
def test_a_far_move_in_the_scores_comes_before_a_threshold(tmp_path, everywhere, in_group, asks, offers):
    rng = np.random.default_rng(0)
    job, risk = rng.choice(list("abcdefgh"), 5000), rng.normal(-0.5, 1.5, 5000)
    table = {"truth": 1 * (rng.random(5000) < expit(risk)), "job": job}
    table |= {"old": expit(risk), "new": expit(risk + everywhere + in_group * (job == "a"))}
    settings = {"report": "release", "priority": "balanced", "require": [{"metric": "f1", "target": 0.62}]}
    box = headline_of(evaluate(tmp_path, table, {"old": "score", "new": "score"}, **settings))
    steps = [type(step) for step in box.steps]
    assert (steps[:2] == [KeepBaseline, ScoresMoved], WayForward in steps) == (asks, offers)


def test_a_collapse_in_a_found_group_leads_a_slight_loss_in_a_listed_one(tmp_path):
    rng = np.random.default_rng(0)
    truth, site, is_new = rng.integers(0, 3, 6000), rng.choice(list("abc"), 6000), rng.random(6000) < 0.06
    old = np.where(rng.random(6000) < 0.8, truth, (truth + 1) % 3)
    is_lost = (is_new & (truth == 2)) | ((site == "a") & (rng.random(6000) < 0.08))
    table = {"truth": truth, "site": site, "kind": np.where(is_new, "x", "y"), "old": old}
    table["new"] = np.where(is_lost, (truth + 1) % 3, old)
    results = labelled(tmp_path, table, {"metric": "f1", "target": 0.5}, priority="balanced", slices=["site"])
    box = headline_of(results)
    assert "site" in {own.column for own in box.setbacks.shifts}
    assert [own.column for own in facts_of(box.leading).group.conditions] == ["kind"]
    assert box.steps[0] == ActOn(box.leading)


@pytest.mark.parametrize(
    ("lead", "other", "leads"), [(0.06, 0.15, True), (0.06, 0.5, False), (0.3, 0.5, True)]
)
def test_the_lead_metric_yields_only_to_a_far_larger_loss(lead, other, leads):
    assert (gravity(lead, "f1", "f1") < gravity(other, "recall", "f1")) == leads


@pytest.mark.parametrize(("start", "is_shared"), [(450, False), (2550, False), (2550, True)])
def test_a_decline_that_the_baseline_lacks_is_told_as_a_loss(tmp_path, start, is_shared):
    row = np.arange(3000)
    truth, day = row % 2, np.datetime64("2024-01-01") + row // 30
    new = truth * ((row < start) | (row % 8 == 1))
    table = {"truth": truth, "day": day.astype(str), "old": new if is_shared else truth, "new": new}
    text = text_of(labelled(tmp_path, table, {"metric": "recall", "target": 0.1}))
    assert ("what changed then" in text, "falls from old's 100%" in text) == (is_shared, not is_shared)
    assert ("the latest cases" in text) == (start > 1500)


def weighted(folder, added, old=0.0, new=-1.2, risk=0.0, lead="recall", cases=3200, usual=-3.0):
    """Every score is off by `added`, as class weights make it. Job "a" has a third of the cases."""
    rng = np.random.default_rng(1)
    job, known = rng.choice(list("aabcde"), cases), rng.normal(usual, 0.7, cases)
    inside = job == "a"
    table = {"truth": 1 * (rng.random(cases) < expit(known + risk * inside)), "job": job}
    for name, move in (("old", old), ("new", new)):
        table[name] = expit(known + added + move * np.where(inside, 1, -0.3) + rng.normal(0, 0.2, cases))
    settings = {"report": "release", "priority": LEADS[lead], "threshold": float(expit(usual + added))}
    require = [{"metric": lead, "max_drop": 0.2}]
    return evaluate(folder, table, {"old": "score", "new": "score"}, require=require, **settings)


@pytest.mark.parametrize("lead", ["recall", "f1"])
@pytest.mark.parametrize("added", [3.0, 0.0, -1.0])
def test_a_fall_in_inflated_scores_buys_nothing(tmp_path, added, lead):
    results = weighted(tmp_path, added, lead=lead)
    assert (results.verdict, headline_of(results).decision) == ("met", "hold")
    assert whole_facts_of(headline_of(results).catch.finding).group.conditions[0].value == "a"


def test_a_grave_loss_on_few_positives_is_shown_by_the_move_of_all_the_scores(tmp_path):
    results = weighted(tmp_path, 3.0, new=-0.45)
    change = facts_of(headline_of(results).catch.finding).group.change
    assert (headline_of(results).decision, change.detail.cause) == ("hold", "misplaced")
    assert change.p_value > 0.0001


@pytest.mark.parametrize("added", [3.0, 0.0, -1.0])
def test_a_learnt_low_risk_is_a_trade_however_the_scores_are_scaled(tmp_path, added):
    results = weighted(tmp_path, added, risk=-1.5, cases=9000, usual=-1.5)
    assert not holds_release(Standing(results))
    assert "In return, Brier score there, with both models recalibrated, improves" in text_of(results)
