"""What a release's box makes of a weakness or a loss, once it is set against the baseline."""

import pytest

from reportgen.judge.accepting import Gate
from reportgen.judge.findings import facts_of
from reportgen.judge.findings.size import FewCases
from reportgen.judge.findings.thresholds import UngatedLoss
from reportgen.judge.statements.steps import ActOn, Hold, KeepBaseline, Settle, ShipThoughWeak, WeighTheLoss
from reportgen.render.document import Document
from tests.support.datasets import from_cells
from tests.support.reviewed import found, from_rows, reviewed
from tests.support.studies import codes, evaluate, headline_of, text_of, two_models

LABELS = {"old": "predicted", "new": "predicted"}
NO_DROP = {"metric": "recall", "max_drop": 0.05}
RELEASE = {"report": "release", "require": [NO_DROP]}


def at_sites(**found_by):
    """Each site has its positives found by (both, only old, only new, neither), and as many negatives."""
    tables = {site: two_models(cells, (10, 0, 0, sum(cells) - 10)) for site, cells in found_by.items()}
    columns = {key: [cell for table in tables.values() for cell in table[key]] for key in tables["a"]}
    return columns | {"site": [site for site, table in tables.items() for _ in table["truth"]]}


STRONG = (780, 0, 10, 10)


@pytest.mark.parametrize("slices", [["site"], []], ids=["declared", "searched"])
@pytest.mark.parametrize(
    ("weak", "reading", "before"),
    [((10, 0, 50, 40), "improved", "10.0%"), ((55, 6, 5, 34), "shared", "61.0%")],
)
def test_a_weak_group_that_the_baseline_has_too_holds_no_release(tmp_path, slices, weak, reading, before):
    results = evaluate(tmp_path, at_sites(a=STRONG, b=weak), LABELS, slices=slices, **RELEASE)
    box = headline_of(results)
    assert [spot.reading for spot in facts_of(box.leading).weak_spots(results, "new")] == [reading]
    assert (box.tone, box.steps) == (
        "amber",
        [ShipThoughWeak("new"), ActOn(box.leading)],
    )
    assert f"{before} on those cases" in text_of(results)


@pytest.mark.parametrize("slices", [["site"], []], ids=["declared", "searched"])
def test_a_new_weakness_holds_a_release_beside_an_old_one(tmp_path, slices):
    table = at_sites(a=STRONG, b=(10, 0, 30, 60), c=(55, 42, 0, 3))
    steps = headline_of(evaluate(tmp_path, table, LABELS, slices=slices, **RELEASE)).steps
    assert [type(step) for step in steps] == ([WeighTheLoss] if slices else [ActOn, WeighTheLoss])


@pytest.mark.parametrize(
    ("both", "only_old", "code", "step"),
    [
        (15, 0, "class-mostly-missed", ShipThoughWeak("new")),
        (0, 0, "weak-class", ShipThoughWeak("new")),
        (15, 40, "class-mostly-missed", None),
        (0, 3, "weak-class", None),
    ],
)
def test_a_weak_class_holds_a_release_only_if_it_is_new(both, only_old, code, step):
    rows = {(0, 0, 0): 880, (0, 1, 0): 20, (1, 1, 1): 860, (1, 0, 0): 40}
    rows |= {(2, 2, 2): both, (2, 2, 0): only_old, (2, 0, 0): 60 - both - only_old}
    cases = from_rows({row: n for row, n in rows.items() if n}, ("old", "new"))
    gate = {"priority": "overall", "report": "release", "require": {"accuracy": 0.9}}
    box = headline_of(reviewed(cases, classes=("ash", "elm", "oak"), **gate))
    assert (box.leading.code, box.steps[0]) == (code, step or ActOn(box.leading))
    assert step or (box.decision, box.steps[1].found) == ("hold", (box.leading,))


def traded(positives, negatives, **settings):
    cells = [(1, 1), (1, 0), (0, 1), (0, 0)]
    sides = ((1, positives), (0, negatives))
    rows = {(truth, *cell): n for truth, own in sides for cell, n in zip(cells, own, strict=True) if n}
    return reviewed(from_rows(rows, ("old", "new")), **RELEASE | settings)


FLOOD = (140, 0, 18, 0), (697, 0, 2895, 1250)
TIMID = {"priority": "confirmation", "require": {"precision": 0.8}}


@pytest.mark.parametrize(
    ("cells", "settings", "falls"),
    [
        (FLOOD, {}, ["specificity", "precision"]),
        (((140, 0, 10, 8), (50, 0, 400, 49_550)), {}, ["specificity", "precision"]),
        (((100, 80, 0, 20), (2, 30, 0, 968)), TIMID, ["recall"]),
        (FLOOD, {"require": [NO_DROP, {"metric": "specificity", "target": 0.2}]}, None),
        (FLOOD, {"report": "standard"}, None),
        (((140, 0, 18, 0), (697, 0, 150, 3995)), {}, None),
    ],
    ids=["flood", "rare positives", "timid", "gated", "no release", "small"],
)
def test_a_large_loss_that_no_gate_limits_is_a_catch(cells, settings, falls):
    results = traded(*cells, **settings)
    facts, box = found(results, UngatedLoss), headline_of(results)
    assert (facts and [fall.metric for fall in facts.falls]) == falls
    assert (box.tone, box.steps[:1]) == (("amber", [Hold("ungated-loss")]) if falls else (box.tone, []))
    assert falls or [loss.metric for loss in box.pick.price] == ["specificity", "precision"]


def test_a_constant_model_has_no_gain_to_explain_and_is_never_ahead(tmp_path):
    scores = [place / 400 for place in range(400)]
    truth = [int(place % 10 < score * 10) for place, score in enumerate(scores)]
    table = {"truth": truth, "old": scores, "new": [1] * 400}
    results = evaluate(tmp_path, table, LABELS | {"old": "score"}, **RELEASE)
    assert "threshold-moved" not in codes(results)
    assert (results.headline.tone, headline_of(results).pick) == ("red", None)


@pytest.mark.parametrize(
    ("gate", "positives", "before"),
    [
        (NO_DROP, (100, 90, 0, 10), None),
        ({"metric": "recall", "target": 0.9}, (100, 90, 0, 10), None),
        ({"metric": "recall", "target": 0.9}, (100, 0, 40, 60), 0.5),
    ],
)
def test_a_failed_gate_keeps_the_baseline(gate, positives, before):
    box = headline_of(traded(positives, (10, 0, 0, 190), require=[gate]))
    (step,) = box.steps
    own = step.requirement.detail.baseline
    assert (type(step), own and own.estimate.value) == (KeepBaseline, before)
    assert gate is not NO_DROP or box.pick is None  # the gate has given that difference


@pytest.mark.parametrize(
    ("gate", "weak", "before"),
    [
        ({"max_gap": 0.05}, (55, 5, 0, 40), (0.375, "not_met")),
        ({"min_ratio": 0.9}, (55, 5, 0, 40), (0.6 / 0.975, "not_met")),
        ({"target": 0.8}, (55, 5, 0, 40), (0.6, "not_met")),
        ({"target": 0.8}, (55, 23, 0, 22), (0.78, "inconclusive")),
        ({"max_gap": 0.1}, (55, 43, 0, 2), None),
    ],
)
def test_keeping_the_baseline_says_how_it_fares_on_the_failed_gate(tmp_path, gate, weak, before):
    require = [{"metric": "recall", "in_each": "site"} | gate]
    results = evaluate(tmp_path, at_sites(a=STRONG, b=weak), LABELS, report="release", require=require)
    step = next(step for step in headline_of(results).steps if not isinstance(step, ActOn))
    own = step.requirement.detail.baseline
    assert isinstance(step, KeepBaseline)
    assert (own and (pytest.approx(own.estimate.value), own.outcome)) == before
    assert ("this gate" in Document(results).summary) == bool(before)


@pytest.mark.parametrize(("margin", "verdict"), [(0.1, "met"), (0.02, "inconclusive")])
def test_a_loss_leads_a_weakness_that_the_baseline_has_too(tmp_path, margin, verdict):
    table = at_sites(a=STRONG, b=(40, 0, 0, 60), c=(270, 30, 0, 0))
    require = [NO_DROP | {"max_drop": margin}]
    results = evaluate(tmp_path, table, LABELS, slices=["site"], report="release", require=require)
    box = headline_of(results)
    assert (results.verdict, box.leading, [s.value for s in box.verdict.setbacks]) == (verdict, None, ["c"])
    assert box.steps[verdict != "met"] == WeighTheLoss(
        ["new"], [Gate("recall", 0.15, "site", "c")], is_enough=verdict == "met"
    )
    assert box.catch.finding not in box.findings  # so the page gives its step
    lines = Document(results).summary.split("\n")
    assert not [line for line in lines if "]: old:" in line]
    assert [line for line in lines if "[weak-slice]: new:" in line]


@pytest.mark.parametrize(
    ("specificity", "sized_for", "left_open"),
    [
        (0.86, "recall", []),
        (0.89, "specificity", []),
        (0.92, "specificity", []),
        (0.9, "recall", ["specificity"]),
    ],
    ids=["easier", "harder", "failing", "at the limit"],
)
def test_the_advised_size_settles_every_open_gate_or_says_which_it_leaves(specificity, sized_for, left_open):
    results = traded((180, 0, 0, 20), (20, 0, 0, 180), require={"recall": 0.87, "specificity": specificity})
    (step,) = [step for step in headline_of(results).steps if isinstance(step, Settle)]
    assert [r.outcome for r in results.requirements] == ["inconclusive"] * 2
    assert (step.requirement.metric, [r.metric for r in step.left_open]) == (sized_for, left_open)
    assert len(step.among) == (0 if left_open else 2)


@pytest.mark.parametrize(
    ("settings", "passes"),
    [
        ({}, False),
        ({"report": "standard"}, True),
        ({"require": []}, True),
        ({"review": {"accept": {"no-better-than-constant": "It is a dry run."}}}, True),
    ],
)
def test_a_red_box_stops_a_release_that_meets_its_gates(settings, passes):
    assert traded((180, 0, 20, 0), (20, 0, 180, 0), **settings).passes is passes


@pytest.mark.parametrize(("hits", "misses", "is_missed"), [(15, 88, True), (15, 20, False)])
def test_a_rarely_predicted_class_may_be_mostly_missed(hits, misses, is_missed):
    cases = from_rows({(0, 0): 300, (1, 1): 280, (1, 0): 20, (2, 2): hits, (2, 0): misses})
    results = reviewed(cases, classes=("ash", "elm", "oak"), priority="balanced")
    assert found(results, FewCases).is_mostly_missed(results.models[0]) is is_missed


@pytest.mark.parametrize(
    ("cells", "rate"), [((19, 9, 1, 11), "npv"), ((9, 1, 11, 19), "precision"), ((9, 9, 1, 90), "recall")]
)
def test_the_few_cases_behind_mcc_are_named(cells, rate):
    results = reviewed(from_cells(*cells), priority="balanced")
    assert found(results, FewCases).rests_like(results.models[0], "mcc") == rate
