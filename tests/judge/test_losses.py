"""A release's losses in groups and classes: which leads the box, and how one is accepted."""

import shlex
from functools import partial

import numpy as np
import pytest
import yaml
from scipy import stats
from scipy.special import expit

from reportgen import pipeline
from reportgen.cli.reporting import render_results
from reportgen.config import config_from, load_config
from reportgen.errors import ReportgenError
from reportgen.judge.accepting import Gate, accepting_gates
from reportgen.judge.findings import facts_of, whole_facts_of
from reportgen.judge.standing import Standing
from reportgen.judge.statements.losses import GatedLosses, Trades, WithinMargin
from reportgen.judge.statements.remedy import LargerTest, NearTheLimit, remedy
from reportgen.judge.statements.shipping import holds_release
from reportgen.judge.statements.steps import (
    ActOn,
    FindCause,
    Hold,
    KeepForNow,
    ShipThoughWeak,
    WayForward,
    WeighTheLoss,
)
from reportgen.render.document import Document
from reportgen.render.numbers import rounded_up
from reportgen.stats.design import Design
from reportgen.stats.search.losses import LossTest
from tests.support.reviewed import from_rows, reviewed
from tests.support.studies import codes, evaluate, headline_of, outcomes, text_of, two_models, write_table

LABELS = {"old": "predicted", "new": "predicted"}
OVERALL = {"metric": "recall", "max_drop": 0.2}
FLOOR = {"metric": "recall", "target": 0.2}  # a `max_drop` would accept any smaller loss in a group
SAME, LOST, CLEAR = (380, 0, 0, 20), (380, 16, 0, 4), (10, 0, 0, 390)


def release(folder, sites, require=(), overall=OVERALL, **settings):
    """Each site has its positives, and perhaps its negatives, flagged by (both, old, new, neither)."""
    tables = {site: two_models(cells[:4], cells[4:] or CLEAR) for site, cells in sites.items()}
    table = {key: [cell for own in tables.values() for cell in own[key]] for key in tables["a"]}
    table["site"] = [site for site, own in tables.items() for _ in own["truth"]]
    table["arm, no"] = ["x"] * len(table["site"])
    settings = {"report": "release", "slices": ["site"], "review": {"columns": "none"}} | settings
    return evaluate(folder, table, LABELS, require=[overall, *require], **settings)


without_margin = partial(release, overall=FLOOR)


def pasted(results):
    return [yaml.load(gate.line, yaml.BaseLoader) for gate in headline_of(results).steps[0].gates]


@pytest.mark.parametrize(
    ("sites", "settings", "groups"),
    [
        ({"b": LOST, "tiny": (8, 0, 0, 0), "no positives": (0, 0, 0, 0, 0, 0, 0, 12)}, {}, ["b"]),
        ({"no": LOST, "null": SAME, "": LOST, "07": LOST}, {}, ["(missing)", "07", "no"]),
        ({"a": (*SAME, 26, 0, 0, 374), "b": (*LOST, 10, 0, 16, 374)}, {}, ["b"] * 3),
        ({"b": LOST}, {"slices": [["site", "arm, no"]]}, ["b × x"]),
    ],
    ids=["beside tiny groups", "odd names", "several metrics", "two columns"],
)
def test_pasting_the_advised_gates_accepts_the_loss(tmp_path, sites, settings, groups):
    sites = {"a": SAME} | sites
    gates = pasted(without_margin(tmp_path, sites, **settings))
    assert sorted(gate["group"] for gate in gates) == groups
    after = without_margin(tmp_path, sites, gates, **settings)
    assert (after.headline.tone, headline_of(after).steps) == ("green", [])
    assert any(shift.shown for shift in after.detail.shifts)


def test_an_advised_gate_hides_no_later_loss_in_another_group(tmp_path):
    gates = pasted(without_margin(tmp_path, {"a": SAME, "b": LOST}))
    later = without_margin(tmp_path, {"a": LOST, "b": LOST}, gates)
    assert [loss.value for loss in Standing(later).setbacks] == ["a"]


def test_a_threshold_for_one_model_is_advised_as_a_setting_that_works(tmp_path):
    risk = np.random.default_rng(0).beta(0.5, 0.5, (2, 3000))
    truth = 1 * (np.random.default_rng(1).random(3000) < risk[0])
    for name, score in (("old", risk.mean(0)), ("new", risk[0])):
        write_table(tmp_path / f"{name}.csv", {"id": range(3000), "truth": truth, "score": score})
    (path := tmp_path / "report.yaml").write_text(
        "{report: release, predictions: {old: old.csv, new one: new.csv}, priority: screening,"
        " threshold: 0.5, require: {recall: 85%, specificity: 60%}}"
    )
    way = headline_of(pipeline.evaluate(load_config(path))[1]).steps[-1]
    settings = shlex.split(facts_of(way.finding).setting)
    assert pipeline.evaluate(load_config(path, settings))[1].verdict == "met"


def test_many_gates_are_listed_outside_the_box(tmp_path):
    results = without_margin(tmp_path, dict.fromkeys("abcd", LOST))
    gates = headline_of(results).steps[0].gates
    assert [gate.line in text_of(results) for gate in gates] == [True] * 4
    assert gates[0].line not in Document(results).summary


@pytest.mark.parametrize(
    "gate",
    [
        {"group": "c"},
        {"in_each": None},
        {"in_each": "class"},
        {"min_cases": 9},
        {"max_drop": None, "target": 0.5},
    ],
)
def test_a_gate_on_one_group_must_name_one_and_limit_its_drop(tmp_path, gate):
    gate = {"metric": "recall", "in_each": "site", "group": "b", "max_drop": 0.1} | gate
    with pytest.raises(ReportgenError, match="group"):
        release(tmp_path, {"a": SAME, "b": LOST}, [gate])


def test_a_gate_on_one_group_does_not_cover_a_loss_in_all(tmp_path):
    sites = {"a": (*SAME, 10, 0, 200, 190), "b": SAME}
    gate = {"metric": "specificity", "in_each": "site", "group": "b", "max_drop": 0.1}
    assert "ungated-loss" in codes(release(tmp_path, sites, [gate]))


@pytest.mark.parametrize("metric", ["recall", "roc_auc"])
@pytest.mark.parametrize(("now", "tone"), [(2.0, "amber"), (4.5, "green")])
def test_a_group_that_falls_to_the_level_of_the_rest_holds_the_release(tmp_path, metric, now, tone):
    rng = np.random.default_rng(0)
    truth, site = rng.integers(0, 2, 4000), rng.choice(list("abcdefgh"), 4000)
    table = {"truth": truth, "site": site}
    for name, own in (("old", 4.5), ("new", now)):
        table[name] = np.where(site == "c", own, 2.0) * (truth - 0.5) + rng.normal(size=4000)
    settings = {"report": "release", "threshold": 0, "priority": [metric]}
    require = [{"metric": metric, "max_drop": 0.04}]
    results = evaluate(tmp_path, table, {"old": "score", "new": "score"}, require=require, **settings)
    assert holds_release(Standing(results)) == (tone == "amber")
    if tone == "amber":
        assert facts_of(headline_of(results).leading).has_fallen(results, "new")


def scored(folder, change, require=(), **settings):
    """The new model has learnt that site "a" is of high risk. `change` then moves its scores."""
    rng = np.random.default_rng(1)
    site, age, signal = rng.choice(list("abcde"), 2500), rng.uniform(20, 80, 2500), rng.normal(-1, 1.5, 2500)
    risk = signal + 1.5 * (site == "a") - 0.3
    table = {"truth": 1 * (rng.random(2500) < expit(risk)), "site": site, "age": age.round(1)}
    table |= {"old": expit(signal), "new": expit(risk + change(site, age))}
    settings = {"report": "release", "priority": "ranking", "threshold": 0.3} | settings
    require = [{"metric": "roc_auc", "max_drop": 0.055}, *require]
    return evaluate(folder, table, {"old": "score", "new": "score"}, require=require, **settings)


def sunk(site, age):
    return -2.0 * (site == "c")


BLANKET = {"accept": {"hidden-weak-group": "An old reason."}}


@pytest.mark.parametrize("threshold", [0.3, None])
@pytest.mark.parametrize("move", [0, -0.7])
def test_a_fair_trade_or_a_move_for_everybody_is_no_broken_group(tmp_path, move, threshold):
    assert not holds_release(Standing(scored(tmp_path, lambda site, age: move, threshold=threshold)))


@pytest.mark.parametrize(
    ("change", "slices", "metric"),
    [(sunk, ["site"], "recall"), (lambda site, age: 2.5 * (age > 68), [], "specificity")],
)
def test_a_shifted_group_holds_a_ranking_until_its_own_gate_accepts_it(tmp_path, change, slices, metric):
    results = scored(tmp_path, change, slices=slices, review=BLANKET)
    box = headline_of(results)
    group = facts_of(box.leading).group
    assert (box.decision, group.metric, group.other_side.now > group.other_side.before) == (
        "hold",
        metric,
        True,
    )
    lines = [whole_facts_of(own).gate(results, "new").line for own in box.steps[1].found]
    assert all(line in Document(results).summary for line in lines)
    assert (lines[0] in text_of(results)) == bool(slices)  # the pages keep an age private
    gates = [yaml.load(line, yaml.BaseLoader) for line in lines]
    assert scored(tmp_path, change, gates, slices=slices).headline.tone == "green"


def test_a_gate_on_a_found_group_hides_no_later_loss(tmp_path):
    gate = {"metric": "recall", "in_each": "site", "group": "b", "max_drop": 0.5}
    assert headline_of(scored(tmp_path, sunk, [gate])).decision == "hold"


def test_without_a_threshold_one_class_is_ranked_and_the_box_tells_of_an_accepted_loss(tmp_path):
    box = headline_of(scored(tmp_path, sunk, threshold=None))
    assert (box.steps[0], facts_of(box.leading).group.ranked) == (Hold("hidden-weak-group"), "positives")
    box = headline_of(scored(tmp_path, sunk, threshold=None, review=BLANKET))
    assert (box.tone, len(box.accepted_losses)) == ("green", 1)


@pytest.mark.parametrize(("positives", "is_held"), [(28, True), (8, False)])
def test_a_small_listed_group_that_sinks_is_held_unless_its_risk_is_that_low(tmp_path, positives, is_held):
    rng = np.random.default_rng(0)
    truth = np.r_[np.arange(240) < positives, np.arange(2000) < 220]
    site, old = np.repeat(["a", "b"], [240, 2000]), rng.normal(0.7 * truth - 2)
    table = {"truth": 1 * truth, "site": site, "old": expit(old), "new": expit(old - 0.9 * (site == "a"))}
    settings = {"report": "release", "priority": "ranking", "slices": ["site"]}
    gates = [{"metric": "roc_auc", "max_drop": 0.1}]
    results = evaluate(tmp_path, table, {"old": "score", "new": "score"}, require=gates, **settings)
    assert holds_release(Standing(results)) == is_held


def test_accepting_gates_wait_for_the_run_at_an_offered_threshold(tmp_path):
    gates = [{"metric": "specificity", "max_drop": 0.11}, {"metric": "recall", "max_drop": 0.1}]
    box = headline_of(scored(tmp_path, lambda site, age: 0.7 - 1.3 * (site == "a"), gates, slices=["site"]))
    assert isinstance(box.steps[0], WayForward)
    assert (box.steps[1].awaits_threshold, box.steps[1].gates) == (True, [])


def test_an_empty_cell_with_a_rounding_error_is_no_candidate():
    truth = np.arange(100) % 2
    test = LossTest(
        np.arange(100), truth, 1.0 * truth, [truth == 1, truth == 0], Design.of(np.ones(100)), 0.1
    )
    sums = np.array([[0, 0, 0, 0, 1e-17, -1e-17, 0, 0]]).T
    assert np.isnan(test.screen(sums, np.array([50, 50, 50, 50, 0, 0, 9, 9]))).all()


@pytest.mark.parametrize("slices", [["site"], []])
def test_nearly_all_the_cases_are_no_weak_group(tmp_path, slices):
    sites = {"a": (8000, 0, 0, 2000), "b": (200, 0, 0, 0)}
    results = release(tmp_path, sites, slices=slices, review={})
    assert not {"weak-slice", "hidden-weak-group"} & set(codes(results))


@pytest.mark.parametrize(
    "gate",
    [{"advisory": True}, {"metric": "specificity"}, {"max_drop": 0.04}, {"max_drop": None, "target": 0.5}],
    ids=["advisory", "another metric", "inconclusive", "a target"],
)
def test_other_gates_accept_nothing(tmp_path, gate):
    gate = {"metric": "recall", "in_each": "site", "max_drop": 0.1} | gate
    box = headline_of(without_margin(tmp_path, {"a": SAME, "b": LOST}, [gate]))
    assert box.tone == "amber"
    assert (
        WeighTheLoss(["new"], [Gate("recall", 0.07, "site", "b")], is_enough=gate["max_drop"] != 0.04)
        in box.steps
    )


@pytest.mark.parametrize(("also", "labels"), [(0, ["no"]), (20, ["no", "ash"])])
def test_a_loss_in_classes_is_accepted_and_the_largest_leads(also, labels):
    rows = {(0, 0, 0): 1960, (0, 0, 2): also, (0, 2, 2): 40, (1, 1, 1): 290, (1, 1, 2): 14, (1, 2, 2): 2}
    rows |= {(2, 2, 2): 1900, (2, 0, 2): 60, (2, 1, 2): 40, (2, 0, 0): 60}
    cases = from_rows({row: n for row, n in rows.items() if n}, ("old", "new"))
    settings = {"classes": ("ash", "no", "oak"), "priority": "overall", "report": "release"}
    overall = {"metric": "accuracy", "target": 0.9}
    assert not holds_release(Standing(reviewed(cases, require=[overall], **settings)))  # F1 rises in each
    overall["metric"] = "recall"
    before = reviewed(cases, require=[overall], **settings)
    assert headline_of(before).verdict.setbacks[0].value == "no"
    assert [gate["class"] for gate in pasted(before)] == labels
    assert reviewed(cases, require=[overall, *pasted(before)], **settings).headline.tone == "green"


def test_an_accepted_loss_leaves_a_weak_group_that_holds_nothing(tmp_path):
    sites = {"a": (1520, 0, 0, 80), "b": (40, 0, 60, 100), "c": (200, 100, 0, 100)}
    box = headline_of(release(tmp_path, sites, pasted(release(tmp_path, sites))))
    assert (box.tone, box.steps) == ("amber", [ShipThoughWeak("new"), ActOn(box.leading)])
    assert facts_of(box.leading).value == "c"  # and not the group that improved


def test_a_shown_loss_leads_a_weakness_without_one_and_each_says_how_it_is_accepted(tmp_path):
    sites = {"a": SAME, "b": LOST, "c": (25, 12, 5, 8)}
    assert Hold not in map(type, headline_of(without_margin(tmp_path, sites)).steps)  # c misses no target
    target = {"metric": "recall", "target": 0.88}
    results = without_margin(tmp_path, sites, [target])
    box = headline_of(results)
    assert (box.leading, [shift.value for shift in box.verdict.setbacks]) == (None, ["b"])
    assert list(map(type, box.steps[:2])) == [WeighTheLoss, Hold]
    assert facts_of(box.steps[1].besides_loss).value == "c"
    advised = yaml.safe_load(text_of(results).split("accepted with ")[1].split(". ")[0])
    assert without_margin(tmp_path, sites, [target, *pasted(results)], **advised).headline.tone == "green"


def test_the_weak_group_most_in_doubt_leads_and_its_open_loss_is_given(tmp_path):
    results = release(tmp_path, {"a": (1560, 0, 20, 20), "b": (40, 0, 60, 100), "c": (22, 6, 4, 18)})
    box = headline_of(results)
    (spot,) = facts_of(box.leading).weak_spots(results, "new")
    assert (facts_of(box.leading).value, spot.reading, spot.open_loss) == ("c", "shared", -spot.change.low)
    assert box.steps[0] == ShipThoughWeak("new")  # it has lost 4 points


def test_a_risk_needs_an_estimated_loss_of_five_points(tmp_path):
    results = release(tmp_path, {"a": (1560, 0, 20, 20), "c": (22, 7, 4, 17)})
    assert headline_of(results).steps[0] == ShipThoughWeak("new", is_in_doubt=True)


def test_each_of_several_candidates_keeps_its_own_risk(tmp_path):
    tables = [two_models(cells, CLEAR) for cells in ((1560, 0, 20, 20), (22, 7, 4, 17))]
    table = {key: [cell for own in tables for cell in own[key]] for key in tables[0]}
    table["site"] = [site for site, own in zip("ac", tables, strict=True) for _ in own["truth"]]
    table["sound"] = [table["truth"][0], *table["old"][1:-1], table["truth"][0]]
    models = LABELS | {"sound": "predicted"}
    results = evaluate(tmp_path, table, models, report="release", slices=["site"], require=[OVERALL])
    ready = headline_of(results).some_may_ship
    assert (ready.outright, ready.at_risk) == (["sound"], ["new"])
    assert "sound may ship, and new at a risk" in text_of(results)


@pytest.mark.parametrize("margin", [0.2, 0.001], ids=["passes", "is open"])
def test_the_box_tells_an_accepted_loss_that_is_not_shown(tmp_path, margin):
    gate = {"metric": "recall", "in_each": "site", "group": "c", "max_drop": 0.4}
    overall = {"metric": "recall", "max_drop": margin}
    results = release(tmp_path, {"a": SAME, "c": (22, 9, 4, 15)}, [gate], overall)
    (aside,) = (own for own in headline_of(results).asides if isinstance(own, GatedLosses))
    assert [(own.value, own.shown) for own in aside.shifts] == [("c", False)]


def test_under_review_fail_the_box_holds_what_the_exit_code_fails(tmp_path):
    sites, review = {"a": (1560, 0, 20, 20), "b": (40, 0, 60, 100)}, {"columns": "none", "fail": True}
    results = release(tmp_path, sites, review=review)
    box = headline_of(results)
    assert (results.passes, box.decision, box.fails_review.codes) == (False, "hold", ["weak-slice"])
    accepted = release(tmp_path, sites, review=review | {"accept": {box.steps[0].code: "Known."}})
    assert accepted.passes
    assert headline_of(accepted).fails_review is None


def test_a_loss_in_places_is_told_with_the_overall_gain(tmp_path):
    sites = {"a": (200, 0, 150, 50), "b": LOST}
    results = without_margin(tmp_path, sites, [{"metric": "specificity", "target": 0.975}])
    assert headline_of(results).setbacks.overall_gain.metric == "recall"


def test_a_size_of_test_says_whose_flagged_cases_it_counts(tmp_path):
    gate = {"metric": "precision", "max_drop": 0.05}
    results = release(tmp_path, {"a": (60, 0, 20, 20, 15, 0, 7, 400)}, [gate])
    assert "against 75 for old here" in text_of(results)


@pytest.mark.parametrize(("found", "is_trade"), [(100, True), (0, False)])
def test_a_loss_is_told_with_the_gain_on_the_lead_metric_there(tmp_path, found, is_trade):
    sites = {"a": (280, 0, found, 120 - found, 10, 0, 40, 350), "b": (380, 0, 0, 20)}
    assert holds_release(Standing(release(tmp_path, sites))) != is_trade  # by F1, which no gate names
    gate = {"metric": "specificity", "max_drop": 0.08}
    (gain,) = headline_of(release(tmp_path, sites, [gate])).setbacks.gains
    assert (gain and (gain.metric, gain.difference)) == (
        ("recall", pytest.approx(0.25)) if is_trade else None
    )


def test_release_notes_leave_out_the_baselines_own_warnings(tmp_path):
    results = release(tmp_path, {"a": SAME, "b": (200, 0, 180, 20)})
    assert ("weak-slice", "old") in [(finding.code, finding.model) for finding in results.findings]
    assert "than elsewhere" not in text_of(results)


@pytest.mark.parametrize(("target", "form"), [(0.89, LargerTest), (0.896, NearTheLimit)])
def test_no_test_is_advised_beyond_twenty_times_the_size(tmp_path, target, form):
    results = evaluate(tmp_path, outcomes(900, 50, 100, 950), require={"recall": target})
    assert type(remedy(results, results.requirements[0])) is form


def test_advised_sizes_are_rounded_up_to_two_digits():
    assert list(map(rounded_up, (7, 99, 100, 189, 15_121, 995))) == [7, 99, 100, 190, 16_000, 1000]


def spots(results, code):
    finding = next(own for own in results.findings if (own.code, own.model) == (code, "new"))
    return facts_of(finding).weak_spots(results, "new")


@pytest.mark.parametrize(("lost", "reading"), [(0, "shared"), (1, "shared"), (12, "worse")])
def test_a_searched_group_is_compared_with_the_baseline_case_by_case(tmp_path, lost, reading):
    sites = {"a": (1520, 0, 0, 80), "b": (150 - lost, lost, 0, 150)}
    (spot,) = spots(
        release(
            tmp_path, sites, overall=OVERALL | {"max_drop": 0.03}, slices=[], review={"columns": ["site"]}
        ),
        "hidden-weak-group",
    )
    declared = release(tmp_path, sites).detail.pairs[0].parts[1].comparisons[0]
    assert (spot.change.difference, spot.change.low) == (declared.difference, declared.low)
    assert (spot.reading, spot.open_loss, spot.is_much_worse) == (reading, 0, False)


@pytest.mark.parametrize(("lost", "tone"), [(60, "amber"), (20, "green")])
def test_a_large_loss_in_a_searched_group_of_low_risk_holds_the_release(tmp_path, lost, tone):
    sites = {"a": (1520, 0, 0, 80), "b": (120 - lost, lost, 0, 80, 5, 0, 0, 1995)}
    results = release(tmp_path, sites, slices=[], review={})
    assert results.headline.tone == tone
    if tone == "amber":
        assert [spot.reading for spot in spots(results, "hidden-weak-group")] == ["worse"]
    # The pages of release notes withhold the group's name, and send the reader to the terminal.
    assert "where site is “b”" in Document(results).summary


@pytest.mark.parametrize(("lost", "gained", "is_held"), [(60, 0, True), (30, 30, False)])
def test_a_new_loss_is_found_beside_graver_weaknesses_that_the_baseline_shares(
    tmp_path, lost, gained, is_held
):
    shared = dict.fromkeys("wxyz", (60, 0, 0, 140, 5, 0, 0, 195))
    sites = {
        "a": (1900, 0, 0, 100, 50, 0, 0, 1950),
        "b": (190 - lost - gained, lost, gained, 10, 5, 0, 0, 195),
    }
    results = release(tmp_path, sites | shared, slices=[], review={"columns": ["site"]})
    first = facts_of(Standing(results).catches[0]).group
    assert (first.conditions[0].value == "b") == holds_release(Standing(results)) == is_held


def test_a_gate_on_another_metric_is_named_as_such(tmp_path):
    sites = {"a": (1520, 0, 0, 80), "b": (100, 4, 2, 94, 10, 0, 40, 350)}
    results = release(tmp_path, sites, pasted(release(tmp_path, sites)))
    (spot,) = spots(results, "weak-slice")
    assert (spot.metric, spot.reading, spot.accepted_on) == ("recall", "accepted", "specificity")


def test_high_grades_are_paired_and_an_offered_gate_brings_no_new_loss(tmp_path):
    rows = {(0, 0, 0): 900, (1, 1, 1): 900, (2, 2, 2): 300, (2, 1, 1): 300, (3, 1, 1): 200, (3, 3, 3): 70}
    rows |= {(3, 3, 2): 30}
    cases = np.repeat(list(rows), list(rows.values()), axis=0)
    table = dict(zip(("truth", "old", "new"), cases.T, strict=True))
    table["site"] = np.where(np.arange(len(cases)) % 2, "a", "b")
    overall = {"metric": "quadratic_kappa", "max_drop": 0.1}
    settings = {"report": "release", "task": "ordinal", "priority": ["quadratic_kappa"], "slices": ["site"]}
    before = evaluate(tmp_path, table, LABELS, require=[overall], **settings)
    (spot,) = spots(before, "high-grades-undergraded")
    high = cases[cases[:, 0] >= 3]
    paired = stats.ttest_rel(high[:, 1], high[:, 2]).confidence_interval()
    change = before.detail.pairs[0].high_grades["3"]
    assert (change.low, change.high) == pytest.approx(tuple(paired), abs=0.003)
    assert (spot.reading, spot.open_loss) == ("worse", 0)
    gates = [yaml.load(gate.line, yaml.BaseLoader) for gate in accepting_gates(Standing(before).losses)]
    assert {"metric": "recall", "class": "3", "max_drop": "0.15"} in gates
    after = evaluate(tmp_path, table, LABELS, require=[overall, *gates], **settings)
    assert Standing(after).setbacks == []


def moved(folder, threshold):
    rng = np.random.default_rng(0)
    risk = rng.beta(0.5, 0.5, 3000)
    file = write_table(folder / "scores.csv", {"truth": 1 * (rng.random(3000) < risk), "score": risk})
    models = {"old": {"file": file, "threshold": 0.5}, "new": {"file": file, "threshold": threshold}}
    require = [{"metric": "roc_auc", "max_drop": 0.01}]
    config = {"report": "release", "predictions": models, "priority": "ranking", "require": require}
    return pipeline.evaluate(config_from(config))[1]


@pytest.mark.parametrize(("threshold", "fallen"), [(0.9, "recall"), (0.1, "specificity")])
def test_a_moved_threshold_passes_a_gate_on_the_scores_and_is_held(tmp_path, capsys, threshold, fallen):
    results = moved(tmp_path, threshold)
    box, (gate,) = headline_of(results), results.requirements
    assert (gate.outcome, gate.low, gate.high) == ("met", 0, 0)
    assert (box.only_threshold.thresholds, facts_of(box.leading).largest.metric) == ([0.5, threshold], fallen)
    assert box.steps[0] == Hold("ungated-loss")
    (tmp_path / "results.json").write_bytes(results.to_json())
    assert render_results(tmp_path / "results.json", None, ["summary"], None) == 0
    assert "the box holds the release, but the exit code is 0" in capsys.readouterr().out
    summary = (tmp_path / "summary.md").read_text()
    assert "· Hold new: it passes" in summary
    assert "the box holds the release, but the exit code is 0" in summary


def test_a_small_move_of_the_threshold_is_told_and_may_ship(tmp_path):
    results = moved(tmp_path, 0.51)
    box = headline_of(results)
    assert [change.metric for change in box.only_threshold.changes] == ["recall", "specificity"]
    assert (box.tone, box.pick, holds_release(Standing(results))) == ("green", None, False)


def test_a_copy_at_the_same_threshold_does_not_pass(tmp_path):
    results = moved(tmp_path, 0.5)
    assert (results.verdict, headline_of(results).only_threshold) == ("inconclusive", None)


@pytest.mark.parametrize(("gated", "is_held"), [("f1", False), ("recall", True)])
def test_a_fall_in_recall_that_raises_f1_is_a_trade_unless_recall_is_gated(tmp_path, gated, is_held):
    tables = {"a": two_models(SAME, CLEAR), "b": two_models(LOST, (10, 60, 0, 330))}
    table = {key: [*tables["a"][key], *tables["b"][key]] for key in tables["a"]} | {
        "site": ["a"] * 800 + ["b"] * 800
    }
    settings = {"report": "release", "priority": "balanced", "slices": ["site"]}
    results = evaluate(tmp_path, table, LABELS, require=[{"metric": gated, "max_drop": 0.035}], **settings)
    assert holds_release(Standing(results)) == is_held
    assert any(isinstance(aside, Trades) for aside in headline_of(results).asides) != is_held


@pytest.mark.parametrize(("lost", "is_held"), [(6, False), (16, True)])
def test_a_searched_loss_must_survive_the_search(tmp_path, lost, is_held):
    tables = [two_models((48, 0, 0, 2), (1, 0, 0, 49))] * 11 + [
        two_models((30 - lost, lost, 0, 20), (1, 0, 0, 49))
    ]
    table = {key: [cell for own in tables for cell in own[key]] for key in tables[0]}
    table["site"] = np.repeat(list("abcdefghijkl"), 100)
    results = evaluate(tmp_path, table, LABELS, report="release", require=[OVERALL])
    assert (results.headline.tone, holds_release(Standing(results))) == ("amber", is_held)


def test_a_loss_that_the_exact_test_does_not_show_holds_nothing(tmp_path):
    sites = {"a": (620, 0, 0, 180), "b": (3, 4, 0, 9)}
    results = release(tmp_path, sites, [{"metric": "recall", "target": 0.65}])
    assert headline_of(results).steps[0] == ShipThoughWeak("new", is_in_doubt=True)


def test_an_open_gate_says_to_keep_a_baseline_that_is_ahead(tmp_path):
    results = release(tmp_path, {"a": (300, 80, 0, 20)})
    assert (results.verdict, headline_of(results).steps[0]) == ("inconclusive", KeepForNow())


def test_an_advised_gate_allows_for_the_wider_interval_that_it_gets(tmp_path):
    random, truth = np.random.default_rng(0), np.tile([0, 0, 0, 1], 200)
    site, old = np.repeat(["a", "b"], [660, 140]), random.normal(2.5 * truth)
    new = old - 0.8 * truth * (site == "b")
    table = {"truth": truth, "site": site, "old": expit(old), "new": expit(new)}
    settings = {"report": "release", "priority": "ranking", "slices": ["site"], "review": {"columns": "none"}}
    models, overall = {"old": "score", "new": "score"}, {"metric": "roc_auc", "max_drop": 0.1}
    steps = headline_of(evaluate(tmp_path, table, models, require=[overall], **settings)).steps
    lines = [gate.line for step in steps if isinstance(step, WeighTheLoss) for gate in step.gates]
    gates = [yaml.load(line, yaml.BaseLoader) for line in lines]
    assert gates
    assert evaluate(tmp_path, table, models, require=[overall, *gates], **settings).verdict == "met"


@pytest.mark.parametrize(("margin", "tone"), [(0.035, "amber"), (0.05, "green")])
def test_a_loss_within_the_overall_margin_is_told_and_holds_nothing(tmp_path, margin, tone):
    results = release(tmp_path, {"a": SAME, "b": LOST}, [{"metric": "recall", "max_drop": margin}])
    box = headline_of(results)
    is_told = any(isinstance(own, WithinMargin) and own.shifts for own in box.asides)
    assert (box.tone, is_told) == (tone, tone == "green")
    assert "accepted loss" not in text_of(results)


def searched(folder, lost, gates=(), **settings):
    """Twelve sites have two shifts each. `lost` gives the share of positives that only old finds."""
    row = np.arange(2400)
    site, shift, truth, place = row // 200, row // 100 % 2, row % 2, row % 100 / 100
    old = np.where(place < 0.9, truth, 1 - truth)
    table = {
        "truth": truth,
        "site": np.array(list("abcdefghijkl"))[site],
        "shift": np.array(["x", "y"])[shift],
    }
    table |= {"old": old, "new": old * ((place >= lost(site, shift)) | (truth == 0))}
    return evaluate(folder, table, LABELS, report="release", require=[FLOOR, *gates], **settings)


def found_groups(results):
    groups = (whole_facts_of(own).group for own in Standing(results).found_losses)
    return sorted("".join(own.value for own in group.conditions) for group in groups)


def test_every_searched_loss_needs_its_own_gate(tmp_path):
    def lost(site, _):
        return np.where(site < 4, 0.8 - 0.1 * site, 0)

    gates = [{"metric": "recall", "in_each": "site", "group": own, "max_drop": 0.95} for own in "abc"]
    assert found_groups(searched(tmp_path, lost, gates)) == ["d"]


def test_a_gate_on_a_group_does_not_accept_a_far_larger_loss_in_a_part_of_it(tmp_path):
    def lost(site, shift):
        return shift * np.where(site == 2, 0.7, 0.2)

    gate = {"metric": "recall", "in_each": "shift", "group": "y", "max_drop": 0.4}
    assert ["".join(sorted(own)) for own in found_groups(searched(tmp_path, lost, [gate]))] == ["cy"]


@pytest.mark.parametrize(("elsewhere", "groups"), [(0, []), (10, ["long"])])
def test_a_loss_that_shows_through_from_a_graver_one_is_told_only_if_it_remains(tmp_path, elsewhere, groups):
    row = np.arange(2400)
    truth, place, is_joint, is_long = row % 2, row % 100, row < 500, (row < 300) | (row >= 1700)
    old = truth * (is_long | (place >= 30))
    table = {"truth": truth, "old": old, "new": truth * ~is_joint * (~is_long | (place >= elsewhere))}
    table |= {"kind": np.where(is_joint, "joint", "single"), "term": np.where(is_long, "long", "short")}
    settings = {"report": "release", "priority": "screening", "slices": ["kind"]}
    assert found_groups(evaluate(tmp_path, table, LABELS, require=[FLOOR], **settings)) == groups


def test_the_gravest_loss_leads_though_it_is_in_a_listed_group(tmp_path):
    def lost(site, shift):
        return np.where(shift, 0.85, 0.4 * (site == 2))

    gate = {"metric": "recall", "max_drop": 0.02}
    results = searched(tmp_path, lost, [gate], slices=["shift"])
    step = headline_of(results).steps[-1]
    assert (Standing(results).catch_is_aside, type(step), step.shift.value) == (True, FindCause, "y")


@pytest.mark.parametrize("slices", [["site"], []])
@pytest.mark.parametrize(("before", "is_weak"), [((0, 160, 0, 240), False), ((0, 0, 0, 400), True)])
def test_a_group_is_not_weak_because_the_rest_moved(tmp_path, slices, before, is_weak):
    sites = {"a": (*SAME, 140, 0, 0, 260), "b": (*SAME, *before)}
    results = release(tmp_path, sites, slices=slices, priority=["specificity", "recall"], review={})
    found = [own for own in results.findings if own.model == "new" and "weak" in own.code]
    assert bool(found) == is_weak


def test_no_threshold_is_offered_that_would_leave_a_loss(tmp_path):
    gates = [{"metric": "recall", "max_drop": 0.03}]
    results = scored(tmp_path, sunk, gates, priority="screening")
    assert "threshold-would-meet" in codes(results)
    assert not any(isinstance(step, WayForward) for step in headline_of(results).steps)


def test_an_offered_gate_comes_with_its_loss_and_a_denial_names_its_groups(tmp_path):
    assert "(for the change from 99.0% to 95.0%)" in text_of(without_margin(tmp_path, {"a": SAME, "b": LOST}))
    assert "No group by site has a poorer" in text_of(release(tmp_path, {"a": SAME, "b": SAME}))


def test_a_weak_group_that_only_a_gate_names_is_not_denied(tmp_path):
    gate = {"metric": "recall", "in_each": "site", "group": "b", "max_drop": 0.1}
    results = release(tmp_path, {"a": SAME, "b": (200, 0, 0, 200)}, [gate], slices=[])
    assert "is shown to be weak" not in text_of(results)


@pytest.mark.parametrize("lost", [0, 60])
def test_a_threshold_is_not_blamed_for_a_loss(tmp_path, lost):
    sites = {"a": (380, 0, 0, 20, 20, 0, 0, 180), "b": (100 - lost, lost, 0, 100, 10, 0, 0, 790)}
    gate = {"metric": "recall", "target": 0.6}
    results = without_margin(tmp_path, sites, [gate], slices=[], review={"columns": ["site"]})
    (facts,) = (facts_of(own) for own in results.findings if own.code == "hidden-weak-group")
    assert facts.group.shift
    assert facts.may_be_threshold(results) == (not lost)


@pytest.mark.parametrize("metric", ["specificity", "accuracy"])
def test_the_terminal_warns_of_accuracy_only_if_it_is_used(tmp_path, metric):
    results = release(tmp_path, {"a": (30, 0, 0, 10, 90, 0, 0, 310)}, [{"metric": metric, "target": 0.5}])
    assert ("accuracy-misleads" in Document(results).summary) == (metric == "accuracy")


def by_age(folder, lost, require=(), **settings):
    """Of 20 positives for each age and sex, all found before, `lost` gives how many are now missed."""
    cells = [(age, sex, k) for age in range(20, 60) for sex in "fm" for k in range(30)]
    table = {"age": [c[0] for c in cells], "sex": [c[1] for c in cells]}
    table["truth"], table["old"] = ([1 * (k < most) for _, _, k in cells] for most in (20, 21))
    table["new"] = [1 * (lost(age, sex) <= k < 20) for age, sex, k in cells]
    return evaluate(folder, table, LABELS, report="release", require=[FLOOR, *require], **settings)


def test_offered_gates_on_one_numeric_column_can_all_be_pasted(tmp_path):
    def lost(age, sex):
        return 12 * (age < 26) + 8 * (age >= 52)

    review = {"columns": ["age"]}
    before = by_age(tmp_path, lost, review=review)
    found = (facts_of(own).gate(before, "new") for own in Standing(before).found_losses)
    gates = [yaml.load(gate.line, yaml.BaseLoader) for gate in found]
    assert [gate["group"] for gate in gates] == ["under 26", "52 and over"]
    after = by_age(tmp_path, lost, gates, review=review)
    assert after.detail.may_ship
    assert [r.slice.column for r in after.requirements if r.slice] == ["age", "age (cut at 52)"]


def test_each_gate_has_its_own_cuts():
    groups = [
        ({"age": [40]}, "under 40"),
        ("age", "40 and over"),
        ("age", "33"),
        (["sex", {"age": [30]}], "f × under 30"),
        (["sex", {"age": [30, 50]}], "f × 30 to under 50"),
        (["site", "age"], "a × 33"),
    ]
    gates = [{"metric": "recall", "in_each": own, "group": group, "max_drop": 0.1} for own, group in groups]
    config = config_from(
        {"predictions": {"a": "a.csv", "b": "b.csv"}, "priority": "screening", "require": gates}
    )
    cuts = {own.column: own.parts[-1].cuts for own in config.slicings}
    assert [cuts[r.in_each] for r in config.require] == [(40,), (40,), (), (30,), (30, 50), ()]
    line = Gate("recall", 0.1, config.require[4].in_each, "f × under 30").line
    assert "in_each: [sex, {age: [30, 50]}]" in line


def test_a_much_graver_group_that_overlaps_a_told_one_is_found(tmp_path):
    rng = np.random.default_rng(0)
    sex, age, years = rng.choice(list("fm"), 6000), rng.integers(20, 70, 6000), rng.integers(8, 20, 6000)
    truth, band = 1 * (rng.random(6000) < 0.7), (sex == "m") & (years == 13)
    is_lost = rng.random(6000) < np.where(band, 0.6, 0.2 * (age < 45))
    table = {"truth": truth, "old": truth, "new": truth * ~is_lost, "sex": sex, "age": age, "years": years}
    results = evaluate(tmp_path, table, LABELS, report="release", require=[FLOOR])
    assert {own.column for own in facts_of(headline_of(results).leading).group.conditions} == {"sex", "years"}


@pytest.mark.parametrize("slices", [["site"], []])
@pytest.mark.parametrize(
    ("alarms", "order"), [(100, ["recall", "specificity"]), (200, ["specificity", "recall"])]
)
def test_a_loss_on_the_lead_metric_leads_unless_another_is_far_larger(tmp_path, slices, alarms, order):
    sound = (400, 0, 0, 0, 0, 0, 0, 400)
    sites = dict.fromkeys("abc", sound) | {"d": (340, 60, 0, 0, 0, 0, 0, 400)}
    sites |= {"e": (400, 0, 0, 0, 0, 0, alarms, 400 - alarms)}
    floor = {"metric": "specificity", "target": 0.2}
    box = headline_of(without_margin(tmp_path, sites, [floor], slices=slices, review={"columns": ["site"]}))
    if slices:
        told = [shift.comparison.metric for shift in box.setbacks.shifts]
    else:
        told = [facts_of(own).group.metric for own in (box.leading, *box.catch.others)]
    assert told[:2] == order


@pytest.mark.parametrize(
    ("sites", "overall", "passes"),
    [
        ({"a": (620, 0, 2, 30), "b": (100, 0, 0, 100)}, OVERALL, True),  # a shared weakness
        ({"a": SAME, "b": LOST}, FLOOR, False),
        ({"a": SAME}, OVERALL | {"advisory": True}, False),
    ],
)
def test_fail_hold_follows_the_box(tmp_path, sites, overall, passes):
    results = release(tmp_path, sites, overall=overall, review={"fail": "hold"})
    box = headline_of(results)
    assert (results.passes, box.fails_review is None, box.decision == "ship") == (passes,) * 3
    (tmp_path / "results.json").write_bytes(results.to_json())
    assert render_results(tmp_path / "results.json", None, ["junit"], None) == (not passes)
    assert ("<failure" in (tmp_path / "junit.xml").read_text()) != passes


def test_a_loss_within_the_margin_is_neither_accepted_nor_a_win_for_the_baseline(tmp_path):
    box = headline_of(release(tmp_path, {"a": SAME, "b": LOST}))
    (aside,) = (own for own in box.asides if isinstance(own, GatedLosses | WithinMargin))
    assert (box.verdict.accepted, box.pick) == (0, None)
    assert (aside.overall.metric, aside.shifts[0].value) == ("recall", "b")


def test_a_middle_range_of_a_risk_factor_is_not_weak_against_its_pooled_tails(tmp_path):
    rng = np.random.default_rng(0)
    years = rng.integers(0, 20, 6000)
    risk = np.select([years < 1, years > 18], [2.5, -2.5], 0)
    signal = rng.normal(size=6000) * (risk == 0)
    table = {"truth": 1 * (rng.random(6000) < expit(risk + signal)), "years": years}
    table["score"] = expit(2 * risk + signal + rng.normal(0, 0.1, 6000))
    groups = (
        facts_of(own).group
        for own in evaluate(tmp_path, table, priority="ranking").findings
        if own.code == "hidden-weak-group"
    )
    assert not any(own.at_least and own.below for group in groups for own in group.conditions)


# Recall and F1 rise in "a", while its precision falls from 96% to 86% and its specificity from 97.5% to 85%.
TRADING = {"a": (240, 0, 140, 20, 10, 0, 50, 340), "b": (380, 0, 0, 20, 10, 0, 0, 390)}


@pytest.mark.parametrize(
    ("gate", "is_held"),
    [({"target": 0.5}, False), ({"target": 0.895, "judge": "estimate"}, True), ({"max_drop": 0.09}, True)],
    ids=["a floor", "a floor that the group crosses", "a margin"],
)
def test_a_plain_target_allows_a_trade_that_does_not_cross_it(tmp_path, gate, is_held):
    results = release(tmp_path, TRADING, [{"metric": "precision"} | gate], review={"fail": "hold"})
    standing, text = Standing(results), text_of(results)
    assert (results.verdict, holds_release(standing)) == ("met", is_held)
    first = standing.shifts[0]
    expected = ("precision", False) if is_held else ("specificity", True)
    assert (first.comparison.metric, first in standing.traded) == expected
    assert "only the groups by “site”" in text
    assert "The run fails" not in text


def test_withheld_groups_of_one_column_do_not_read_as_one(tmp_path):
    sound = (400, 0, 0, 0, 0, 0, 0, 400)
    sites = dict.fromkeys("abc", sound) | {"d": (200, 200, 0, 0), "e": (300, 120, 0, 0)}
    text = text_of(without_margin(tmp_path, sites, slices=[], review={}))
    assert "The catch. Where site has a certain value, the change" in text
    assert "to 71.4% where site has another value" in text


@pytest.mark.parametrize("seed", range(8))
def test_a_weak_group_is_behind_the_rest_and_a_loss_is_behind_the_baseline(tmp_path, seed):
    rng = np.random.default_rng(seed)
    site, truth = rng.integers(0, 4, 3000), rng.integers(0, 2, 3000)
    before = rng.uniform(0.4, 0.8, (4, 2))
    before[0] = 0.45, 0.98  # room to fall, and still be ahead
    after = before + rng.choice([-0.15, 0, 0.15], (4, 2))
    after[0] = rng.choice([0.45, 0.9]), rng.uniform(0.7, 0.85)
    luck = rng.random(3000)
    table = {"truth": truth, "site": np.array(list("abcd"))[site]}
    for name, right in (("old", before), ("new", after)):
        table[name] = np.where(luck < right[site, 1 - truth], truth, 1 - truth)
    require = [FLOOR, {"metric": ("precision", "specificity")[seed % 2], "target": 0.2}]
    results = evaluate(tmp_path, table, LABELS, report="release", require=require)
    macros = Document(results).environment.get_template("parts/findings.html").module
    for finding in (own for own in results.findings if own.code == "hidden-weak-group"):
        facts, title = facts_of(finding), macros.title(finding)
        if "is only" in title:
            assert facts.group.inside.point < facts.group.outside.point
        else:
            assert "falls from" in title
            assert facts.group.inside.point < facts.group.baseline.point
            assert facts.is_loss(results, "new") or Standing(results).is_trade(finding)


def test_a_range_that_is_behind_on_roc_auc_is_given_with_the_figure_elsewhere(tmp_path):
    rng = np.random.default_rng(0)
    truth, age = rng.integers(0, 2, 2000), rng.uniform(20, 80, 2000)
    table = {"truth": truth, "age": age, "score": expit(2 * truth * (age < 60) + rng.normal(size=2000))}
    results = evaluate(tmp_path, table, priority="ranking")
    assert "hidden-weak-group" in codes(results)
    group = next(facts_of(own).group for own in results.findings if own.code == "hidden-weak-group")
    assert f"against {group.outside.point:.3f} elsewhere" in text_of(results)


@pytest.mark.parametrize(
    ("lost", "more", "is_held"),
    [(30, [], False), (60, [], True), (30, [FLOOR], True)],
    ids=["smaller", "larger", "gated"],
)
def test_a_lesser_rate_takes_the_margin_of_the_metric_that_weighs_it(tmp_path, lost, more, is_held):
    sites = {"a": (3800, 0, 0, 200, 100, 0, 0, 3900), "b": (1900 - lost, lost, 0, 100, 100, 10, 0, 1890)}
    results = release(tmp_path, sites, more, {"metric": "f1", "max_drop": 0.02}, priority="balanced")
    assert holds_release(Standing(results)) == is_held
    assert is_held or "recall where site is “b” goes from 95.0% to 93.5%" in text_of(results)


def test_a_hold_gives_the_overall_gain(tmp_path):
    sites = {"a": (500, 0, 400, 100), "b": (100, 80, 0, 20)}
    results = without_margin(tmp_path, sites, slices=[], review={"columns": ["site"]})
    assert holds_release(Standing(results))
    assert "Better than old overall: recall goes from 56.7% to 83.3% and precision" in text_of(results)
