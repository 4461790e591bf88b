"""Pasting all that a held release's box offers lets it ship, and accepts nothing else."""

import numpy as np
import pytest
import yaml
from scipy.special import expit

from reportgen.judge.accepting import margin_for
from reportgen.judge.findings import facts_of, whole_facts_of
from reportgen.judge.statements.steps import Hold, WeighTheLoss
from tests.support.studies import codes, evaluate, headline_of, text_of

N = 3000
LABELS = {"old": "predicted", "new": "predicted"}
WIDE = {"metric": "f1", "max_drop": 0.3}


def offered(results):
    """Give the gates and the `review.accept` that the box offers."""
    gates, accept = [], {}
    for step in headline_of(results).steps:
        if isinstance(step, WeighTheLoss):
            gates += [*step.gates, *(whole_facts_of(own).gate(results, "new") for own in step.found)]
        if isinstance(step, Hold):
            accept |= dict.fromkeys((step.code, *step.others), "Known.")
    return [yaml.load(line, yaml.BaseLoader) for line in dict.fromkeys(own.line for own in gates)], accept


def broken_release(seed):
    """A retrained model, in which one or two groups' scores for a class have sunk."""
    rng = np.random.default_rng(seed)
    classes = (2, 3, 4)[seed % 3]
    site, age = rng.choice(list("abcde"), N), rng.integers(20, 80, N)
    known = rng.normal(0, 2.5, (N, classes))
    old, new = (known + rng.normal(0, 0.3, known.shape) for _ in "ab")
    groups = [site == "a", age >= 65, (site == "b") & (age < 50)]
    for index in rng.choice(3, rng.integers(1, 3), replace=False):
        new[groups[index], rng.integers(classes)] -= rng.uniform(3, 7)
    table = {"truth": (known + rng.gumbel(size=known.shape)).argmax(1), "site": site, "age": age}
    for name, own in (("old", old), ("new", new)):
        table[name] = expit(own[:, 1] - own[:, 0]) if classes == 2 else own.argmax(1)
    slices = [[], ["site"], ["site", {"age": [63]}]][seed // 3 % 3]
    settings = {"report": "release", "priority": "balanced", "slices": slices}
    if classes == 2:
        return table, dict.fromkeys(LABELS, "score"), settings | {"threshold": 0.5}
    return table, LABELS, settings


def offered_slices(results, listed):
    """Give `slices` as the box's own finding advises it."""
    stated = (whole_facts_of(own) for own in headline_of(results).findings if own.code == "hidden-weak-group")
    lines = [line for own in stated if (line := own.slices_to_offer(results, "new"))]
    return yaml.load(lines[0], yaml.BaseLoader)["slices"] if lines else listed


@pytest.mark.parametrize("seed", [*range(18), 40])
def test_pasting_all_that_the_first_box_offers_lets_it_ship(tmp_path, seed):
    table, models, settings = broken_release(seed)
    first = evaluate(tmp_path, table, models, require=[WIDE], **settings)
    gates, accept = offered(first)
    assert (first.detail.may_ship, accept, headline_of(first).caution) == (False, {}, "hold")
    listed, advised = settings["slices"], offered_slices(first, settings["slices"])
    for settings["slices"] in [listed, advised][: 1 + (listed != advised)]:
        after = evaluate(tmp_path, table, models, require=[WIDE, *gates], **settings)
        assert after.detail.may_ship, offered(after)
        assert headline_of(after).caution != "hold"


@pytest.mark.parametrize(("values", "broken"), [(90, range(86, 90)), (45, [17]), (20, [17])])
def test_listed_ranges_hide_no_loss_in_a_part_of_one(tmp_path, values, broken):
    rng = np.random.default_rng(1)
    code, known = rng.integers(0, values, 2 * N), rng.normal(0, 2, 2 * N)
    old, new = known + rng.normal(0, 0.7, 2 * N), known + rng.normal(0, 0.3, 2 * N)
    table = {"truth": rng.binomial(1, expit(known)), "old": expit(old), "new": expit(new), "x": code}
    models = dict.fromkeys(LABELS, "score")
    settings = {"report": "release", "threshold": 0.5, "slices": [{"x": [5]}]}
    assert evaluate(tmp_path, table, models, require=[WIDE], **settings).detail.may_ship
    table["new"] = expit(new - 3 * np.isin(code, broken))
    held = evaluate(tmp_path, table, models, require=[WIDE], **settings)
    assert (held.detail.may_ship, held.headline.finding) == (False, "hidden-weak-group")
    assert facts_of(headline_of(held).findings[0]).group.n == np.isin(code, broken).sum()
    assert evaluate(tmp_path, table, models, require=[WIDE, *offered(held)[0]], **settings).detail.may_ship


@pytest.mark.parametrize(("false_alarms", "may_ship"), [(0, True), (3, False)])
def test_a_gate_on_a_groups_recall_covers_only_what_follows_from_it(tmp_path, false_alarms, may_ship):
    row = np.arange(N)
    truth, site, tenth = row % 2, np.array(list("abcdefghij"))[row // 300], row // 2 % 10
    new = truth ^ ((site == "a") & (tenth < np.where(truth, 8, false_alarms)))
    table = {"truth": truth, "site": site, "old": truth ^ (tenth == 9), "new": new ^ (tenth == 9)}
    gates = [WIDE, {"metric": "recall", "in_each": "site", "group": "a", "max_drop": 0.9}]
    settings = {"report": "release", "priority": "balanced", "slices": ["site"]}
    assert evaluate(tmp_path, table, LABELS, require=gates, **settings).detail.may_ship == may_ship


def one_class(folder, lost, gates=(), unanswered=0, **settings):
    """`lost` maps a site to how many tenths of class 2 the new model misses there."""
    row = np.arange(N)
    truth, site = row % 3, np.array(list("abcdefghij"))[row // 300]
    tenths = np.array([lost.get(own, 0) for own in site])
    new = np.where(
        row >= N - unanswered, "skip", (truth * ~((truth == 2) & (row // 3 % 10 < tenths))).astype(str)
    )
    table = {"truth": truth, "site": site, "old": truth, "new": new}
    settings = {"report": "release", "priority": "balanced"} | settings
    return evaluate(folder, table, LABELS, require=[WIDE, *gates], **settings)


def test_a_gate_on_a_class_within_a_group_covers_just_that(tmp_path):
    gates, _ = offered(one_class(tmp_path, {"a": 6}))
    assert {"metric": "recall", "class": "2", "in_each": "site", "group": "a", "max_drop": "0.7"} in gates
    after = one_class(tmp_path, {"a": 6}, gates)
    (judged,) = (r for r in after.requirements if r.slice and r.label)
    assert (judged.value, judged.detail.estimate.value) == pytest.approx((-0.6, 0.4))
    assert "Accepted by the gates: recall for “2” where site is “a” goes from 100% to 40.0%" in text_of(after)
    own = [gate for gate in gates if "class" in gate and "group" in gate]
    assert one_class(tmp_path, {"a": 9}, own).verdict == "not_met"
    elsewhere = one_class(tmp_path, {"a": 6, "b": 5}, own)
    assert ("2", "b") in [(gate.get("class"), gate.get("group")) for gate in offered(elsewhere)[0]]


def test_the_box_gives_the_figures_of_an_accepted_loss_that_nearly_ends_a_class(tmp_path):
    row = np.arange(6000)
    truth, tenth = row % 6, row // 6 % 10
    right = {"old": np.array([10, 10, 10, 2, 10, 10]), "new": np.array([5, 6, 7, 0, 10, 10])}
    table = {"truth": truth} | {name: np.where(tenth < own[truth], truth, 5) for name, own in right.items()}
    gates = [{"metric": "recall", "class": label, "max_drop": 0.6} for label in "0123"]
    text = text_of(evaluate(tmp_path, table, LABELS, report="release", require=gates))
    assert "; recall for “3” goes from 20.0% to 0%" in text
    assert "; and 1 more loss." in text


def test_a_class_that_loses_everywhere_needs_no_gate_for_its_worst_group(tmp_path):
    def study(gates):
        row = np.arange(30000)
        truth, site = row % 3, np.array(list("abcdefghij"))[row // 3000]
        hundredth = row // 3 % 100
        old = np.where((truth == 2) & (hundredth < np.where(site == "a", 15, 5)), 0, truth)
        new = np.where((truth == 2) & (hundredth < np.where(site == "a", 44, 30)), 0, truth)
        table = {"truth": truth, "site": site, "old": old, "new": new}
        return evaluate(
            tmp_path, table, LABELS, report="release", priority="balanced", require=[WIDE, *gates]
        )

    first = study([])
    gates, _ = offered(first)
    assert not first.detail.may_ship
    assert [gate for gate in gates if "group" in gate] == []
    assert "is not shown to lose more there than on the other cases" in text_of(first)
    assert study(gates).detail.may_ship


def test_such_a_gate_allows_for_the_cases_left_unanswered(tmp_path):
    gate = {"metric": "recall", "class": "2", "in_each": "site", "group": "j", "max_drop": 0.2}
    judged = one_class(tmp_path, {}, [gate], 150, abstain=["skip"]).requirements[-1]
    assert (judged.outcome, judged.detail.doubt) == ("inconclusive", "selective")


@pytest.mark.parametrize(("loss", "margin"), [(0.85, 0.9), (0.93, 0.94), (0.995, 0.9951), (1.0, None)])
def test_a_nearly_total_loss_has_a_margin(loss, margin):
    assert margin_for("recall", loss + 1e-9) == margin


def test_beside_an_open_gate_the_box_still_offers_all(tmp_path):
    row = np.arange(N)
    truth, site, day = row % 2, np.array(list("abcde"))[row // 2 % 5], np.datetime64("2024-01-01") + row // 30
    is_lost = (site == "a") & (row % 40 < 20) & (truth == 1) | (row >= 2700) & (row % 4 == 0)
    table = {"truth": truth, "site": site, "day": day.astype(str), "old": truth, "new": truth ^ is_lost}
    settings = {"report": "release", "priority": "balanced"}
    first = evaluate(tmp_path, table, LABELS, require=[WIDE | {"max_drop": 0.08}], **settings)
    gates, accept = offered(first)
    assert (first.verdict, "declining-over-time" in accept) == ("inconclusive", True)
    after = evaluate(tmp_path, table, LABELS, require=[WIDE, *gates], review={"accept": accept}, **settings)
    assert after.detail.may_ship


@pytest.mark.parametrize(("spared", "is_held"), [(60, False), (0, True)])
def test_a_class_may_lose_a_little_where_it_is_rare_unless_its_f1_falls(tmp_path, spared, is_held):
    cells = {("day", 0, 0, 0): 900, ("day", 1, 0, 0): 20, ("day", 1, 1, 1): 40, ("day", 2, 2, 2): 40}
    cells |= {("night", 0, 0, 0): 170, ("night", 0, 0, 1): 30, ("night", 1, 0, 0): 80 - spared}
    cells |= {("night", 1, 0, 1): spared, ("night", 1, 1, 1): 1500, ("night", 2, 2, 2): 900}
    rows = [row for row, n in cells.items() for _ in range(n)]
    table = dict(zip(("shift", "truth", "old", "new"), map(list, zip(*rows, strict=True)), strict=True))
    results = evaluate(tmp_path, table, LABELS, report="release", priority="balanced", require=[WIDE])
    found = [
        facts_of(own)
        for own in results.findings
        if own.code == "hidden-weak-group" and own.severity == "warning"
    ]
    assert any(own.group.label == "0" and own.is_loss(results, "new") for own in found) == is_held
    assert "for “0”" in text_of(results) or not is_held


def test_no_threshold_is_offered_to_squeeze_a_worse_model_past_its_margin(tmp_path):
    rng = np.random.default_rng(0)
    known = rng.normal(-1, 2.5, 6000)
    table = {"truth": 1 * (rng.random(6000) < expit(known)), "old": expit(known)}
    settings = {"report": "release", "priority": "balanced", "threshold": 0.5}
    for noise, is_offered in ((0.0, True), (0.45, False)):
        table["new"] = expit(known - 1 + rng.normal(0, noise, 6000))
        gates = [{"metric": "f1", "max_drop": 0.025}]
        results = evaluate(tmp_path, table, dict.fromkeys(LABELS, "score"), require=gates, **settings)
        assert results.verdict != "met"
        assert ("threshold-would-meet" in codes(results)) == is_offered


@pytest.mark.parametrize(("before", "is_held"), [(0.4, True), (0.05, False)])
def test_an_accepted_one_sided_pass_waives_no_new_fall(tmp_path, before, is_held):
    rng = np.random.default_rng(0)
    truth, luck = rng.integers(0, 2, N), rng.random(N)
    old, new = (np.where(truth, luck < recall, luck > 0.99).astype(int) for recall in (before, 0.06))
    table, gate = {"truth": truth, "old": old, "new": new}, {"metric": "specificity", "target": 0.95}
    accept = {"one-sided-pass": "It always was."}
    settings = {"report": "release", "priority": ["specificity"], "review": {"accept": accept}}
    results = evaluate(tmp_path, table, LABELS, require=[gate], **settings)
    assert results.detail.may_ship != is_held
    assert evaluate(tmp_path, table, LABELS, require=[gate, *offered(results)[0]], **settings).detail.may_ship
