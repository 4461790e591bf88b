"""A release's losses in groups and classes: which leads the box, and how one is accepted."""

import pytest
import yaml

from reportgen.judge.accepting import Gate
from reportgen.judge.findings import facts_of
from reportgen.judge.statements.remedy import LargerTest, NearTheLimit, remedy
from reportgen.judge.statements.steps import ActOn, Hold, ShipThoughWeak, WeighTheLoss
from tests.support.reviewed import from_rows, reviewed
from tests.support.studies import evaluate, headline_of, outcomes, text_of, two_models

LABELS = {"old": "predicted", "new": "predicted"}
OVERALL = {"metric": "recall", "max_drop": 0.2}
SAME, LOST, CLEAR = (380, 0, 0, 20), (380, 16, 0, 4), (10, 0, 0, 390)


def release(folder, sites, require=(), **settings):
    """Each site has its positives, and perhaps its negatives, flagged by (both, old, new, neither)."""
    tables = {site: two_models(cells[:4], cells[4:] or CLEAR) for site, cells in sites.items()}
    table = {key: [cell for own in tables.values() for cell in own[key]] for key in tables["a"]}
    table["site"] = [site for site, own in tables.items() for _ in own["truth"]]
    table["arm, no"] = ["x"] * len(table["site"])
    settings = {"report": "release", "slices": ["site"], "review": {"columns": "none"}} | settings
    return evaluate(folder, table, LABELS, require=[OVERALL, *require], **settings)


def pasted(results):
    return [yaml.safe_load(gate.line) for gate in headline_of(results).steps[0].gates]


@pytest.mark.parametrize(
    ("sites", "settings", "keys"),
    [
        ({"b": LOST}, {}, [set()]),
        ({"b": LOST, "tiny": (8, 0, 0, 0)}, {}, [{"judge"}]),
        ({"b": LOST, "no positives": (0, 0, 0, 0, 0, 0, 0, 12)}, {}, [{"judge", "min_cases"}]),
        ({"a": (*SAME, 26, 0, 0, 374), "b": (*LOST, 10, 0, 16, 374)}, {}, [set()] * 3),
        ({"b": LOST}, {"slices": [["site", "arm, no"]]}, [set()]),
    ],
    ids=["plain", "tiny group", "unmeasured group", "several metrics", "two columns"],
)
def test_pasting_the_advised_gates_accepts_the_loss(tmp_path, sites, settings, keys):
    sites = {"a": SAME} | sites
    gates = pasted(release(tmp_path, sites, **settings))
    assert [set(gate) - {"metric", "in_each", "max_drop"} for gate in gates] == keys
    after = release(tmp_path, sites, gates, **settings)
    assert (after.headline.tone, headline_of(after).steps) == ("green", [])
    assert any(shift.shown for shift in after.detail.shifts)


@pytest.mark.parametrize(
    "gate",
    [{"advisory": True}, {"metric": "specificity"}, {"max_drop": 0.04}, {"max_drop": None, "target": 0.5}],
    ids=["advisory", "another metric", "inconclusive", "a target"],
)
def test_other_gates_accept_nothing(tmp_path, gate):
    gate = {"metric": "recall", "in_each": "site", "max_drop": 0.1} | gate
    box = headline_of(release(tmp_path, {"a": SAME, "b": LOST}, [gate]))
    assert box.tone == "amber"
    assert WeighTheLoss(["new"], [Gate("recall", 0.07, "site")]) in box.steps


@pytest.mark.parametrize(("also", "scope"), [(0, {"class": "no"}), (20, {"in_each": "class"})])
def test_a_loss_in_classes_is_accepted_and_the_largest_leads(also, scope):
    rows = {(0, 0, 0): 1960, (0, 0, 2): also, (0, 2, 2): 40, (1, 1, 1): 290, (1, 1, 2): 14, (1, 2, 2): 2}
    rows |= {(2, 2, 2): 1900, (2, 0, 2): 60, (2, 1, 2): 40, (2, 0, 0): 60}
    cases = from_rows({row: n for row, n in rows.items() if n}, ("old", "new"))
    settings = {"classes": ("ash", "no", "oak"), "priority": "overall", "report": "release"}
    overall = {"metric": "accuracy", "target": 0.9}
    before = reviewed(cases, require=[overall], **settings)
    assert headline_of(before).verdict.setbacks[0].value == "no"
    assert pasted(before) == [{"metric": "recall", "max_drop": 0.08} | scope]
    assert reviewed(cases, require=[overall, *pasted(before)], **settings).headline.tone == "green"


def test_an_accepted_loss_leaves_a_weak_group_that_holds_nothing(tmp_path):
    sites = {"a": (1520, 0, 0, 80), "b": (40, 0, 60, 100), "c": (200, 100, 0, 100)}
    box = headline_of(release(tmp_path, sites, pasted(release(tmp_path, sites))))
    assert (box.tone, box.steps) == ("amber", [ShipThoughWeak("new"), ActOn(box.leading)])
    assert facts_of(box.leading).value == "c"  # and not the group that improved


def test_a_shown_loss_leads_a_weakness_without_one_and_each_says_how_it_is_accepted(tmp_path):
    sites = {"a": SAME, "b": LOST, "c": (25, 12, 5, 8)}
    results = release(tmp_path, sites)
    box = headline_of(results)
    assert (box.leading, [shift.value for shift in box.verdict.setbacks]) == (None, ["b"])
    assert (type(box.steps[0]), box.steps[1]) == (WeighTheLoss, Hold("weak-slice", besides_loss=True))
    advised = yaml.safe_load(text_of(results).split("accepted with ")[1].split(". ")[0])
    assert release(tmp_path, sites, pasted(results), **advised).headline.tone == "green"


def test_the_weak_group_most_in_doubt_leads_and_its_open_loss_is_given(tmp_path):
    results = release(tmp_path, {"a": (1560, 0, 20, 20), "b": (40, 0, 60, 100), "c": (22, 6, 4, 18)})
    box = headline_of(results)
    (spot,) = facts_of(box.leading).weak_spots(results, "new")
    assert (facts_of(box.leading).value, spot.reading, spot.open_loss) == ("c", "shared", -spot.change.low)
    assert box.steps[0] == ShipThoughWeak("new", is_in_doubt=True)
    assert "the weakness is not new" not in text_of(results).split("Next step")[0]


@pytest.mark.parametrize(("found", "is_trade"), [(100, True), (0, False)])
def test_a_loss_is_told_with_the_gain_on_the_lead_metric_there(tmp_path, found, is_trade):
    sites = {"a": (280, 0, found, 120 - found, 10, 0, 40, 350), "b": (380, 0, 0, 20)}
    (gain,) = headline_of(release(tmp_path, sites)).setbacks.gains
    assert (gain and (gain.metric, gain.difference)) == (
        ("recall", pytest.approx(0.25)) if is_trade else None
    )


def test_release_notes_leave_out_the_baselines_own_warnings(tmp_path):
    results = release(tmp_path, {"a": SAME, "b": (200, 0, 180, 20)})
    assert ("weak-slice", "old") in [(finding.code, finding.model) for finding in results.findings]
    assert "than elsewhere" not in text_of(results)


@pytest.mark.parametrize(("target", "form"), [(0.89, LargerTest), (0.899, NearTheLimit)])
def test_no_test_is_advised_beyond_a_hundred_times_the_size(tmp_path, target, form):
    results = evaluate(tmp_path, outcomes(900, 50, 100, 950), require={"recall": target})
    assert type(remedy(results, results.requirements[0])) is form
