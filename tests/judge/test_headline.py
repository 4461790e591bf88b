"""The box that opens a report: its tone, what leads it, its catches and its next step."""

import pytest

from reportgen.judge.accepting import Gate
from reportgen.judge.statements.choice import Ahead, OnlyOneLeft
from reportgen.judge.statements.headline import Critical
from reportgen.judge.statements.plain import PlainResult
from reportgen.judge.statements.steps import ActOn, Hold, KeepBaseline, NoGate, SomeMayShip, WeighTheLoss
from reportgen.judge.statements.verdict import ByModel, CountOfModels, HeldBack, MayShip, Met, Passes, Unmet
from tests.support.studies import evaluate, headline_of, outcomes, text_of, two_models

LABELS = {"old": "predicted", "new": "predicted"}
GATE = {"report": "release", "require": {"recall": 0.7}}
AT_SITES = [Gate("recall", 0.6, "site", "b"), Gate("precision", 0.1, "site", "b")]


def models_finding(*found):
    """A table of 200 positives and 200 negatives, with a model that finds each of these numbers."""
    table = {f"m{i}": [1] * n + [0] * (390 - n) + [1] * 10 for i, n in enumerate(found)}
    return table | {"truth": [1] * 200 + [0] * 200}, dict.fromkeys(table, "predicted")


def worse_at_one_site():
    better, worse = two_models((300, 0, 150, 50), (5, 0, 0, 95)), two_models((50, 45, 0, 5), (5, 0, 0, 95))
    return {key: better[key] + worse[key] for key in better} | {"site": ["a"] * 600 + ["b"] * 200}


@pytest.mark.parametrize(
    ("report", "found", "form", "tone", "words"),
    [
        ("standard", [190], Met, "green", "Met: recall is at least 70%"),
        ("standard", [140], Unmet, "amber", "Inconclusive: the data cannot show"),
        ("standard", [100], Unmet, "red", "Not met: recall is below"),
        ("release", [100, 190], MayShip, "green", "m1 may ship"),
        ("release", [190, 140], HeldBack, "amber", "Not yet"),
        ("release", [190, 100], HeldBack, "red", "Do not ship"),
        (
            "standard",
            [190, 140, 100],
            ByModel,
            "red",
            "m0 meets the requirements; m1 is not shown to meet them; m2 does not",
        ),
        ("standard", [190, 191, 140, 141], CountOfModels, "amber", "2 of 4 models meet every requirement"),
    ],
)
def test_the_verdict_leads_in_the_form_that_suits_the_report(tmp_path, report, found, form, tone, words):
    results = evaluate(tmp_path, *models_finding(*found), **GATE | {"report": report})
    assert type(headline_of(results).result) is form
    assert dict(results.headline) == {"tone": tone, "finding": None}
    assert words in text_of(results)


def test_without_a_requirement_the_box_is_plain(tmp_path):
    assert headline_of(evaluate(tmp_path, *models_finding(190))).result == PlainResult("specificity")
    for report, steps in (("standard", []), ("release", [NoGate()])):
        box = headline_of(evaluate(tmp_path, *models_finding(140, 190), report=report))
        assert (box.tone, type(box.result), box.steps) == ("plain", Ahead, steps)


def test_the_requirements_can_leave_one_model(tmp_path):
    box = headline_of(evaluate(tmp_path, *models_finding(100, 190), require={"recall": 0.7}))
    assert (type(box.pick), box.pick.choice.remaining, box.pick.verdict) == (OnlyOneLeft, ["m1"], "met")


def test_a_critical_finding_takes_the_headline_from_a_met_requirement(tmp_path):
    results = evaluate(tmp_path, outcomes(400, 100, 0, 0), require={"recall": 0.9})
    box = headline_of(results)
    assert (type(box.result), type(box.verdict)) == (Critical, Met)
    assert dict(results.headline) == {"tone": "red", "finding": "no-better-than-constant"}


def test_a_baseline_that_only_guesses_takes_the_headline(tmp_path):
    table, gate = two_models((10, 0, 85, 5), (5, 85, 0, 10)), [{"metric": "recall", "max_drop": 0.02}]
    results = evaluate(tmp_path, table, LABELS, report="release", require=gate)
    box = headline_of(results)
    assert (box.result.finding.model, type(box.verdict), box.verdict.despite_finding) == (
        "old",
        Passes,
        False,
    )
    assert "doing no worse than it shows little" in text_of(results)


@pytest.mark.parametrize(
    ("target", "tone", "catch"), [(0.5, "amber", "selective-exclusion"), (0.99, "red", None)]
)
def test_selective_exclusion_leads_only_a_pass(tmp_path, target, tone, catch):
    table = outcomes(360, 20, 40, 380)
    table["predicted"][:80] = ["?"] * 80
    results = evaluate(tmp_path, table, abstain="?", report="release", require={"recall": target})
    assert dict(results.headline) == {"tone": tone, "finding": catch}
    assert type(headline_of(results).result) is (Passes if catch else HeldBack)
    assert text_of(results).lower().count("go unanswered more often") == 1


def test_a_class_that_a_release_loses_reaches_the_headline(tmp_path):
    truth = ["a", "b"] * 200 + ["lynx"] * 4
    table, gate = {"truth": truth, "old": truth, "new": [*truth[:400], *"aaaa"]}, {"accuracy": 0.9}
    results = evaluate(tmp_path, table, LABELS, priority="balanced", report="release", require=gate)
    box, text = headline_of(results), text_of(results)
    assert (box.tone, box.leading.code) == ("amber", "weak-class")
    assert box.steps == [Hold("weak-class"), ActOn(box.leading)]
    assert "Hold new: it passes its gate, but “lynx” is never predicted" in text
    assert "Macro precision is left out, because for new" in text


def test_a_release_that_passes_with_a_setback_is_left_to_a_person(tmp_path):
    box = headline_of(evaluate(tmp_path, worse_at_one_site(), LABELS, slices=["site"], **GATE))
    assert (box.tone, type(box.result), box.steps) == ("amber", Passes, [WeighTheLoss(["new"], AT_SITES)])
    assert [shift.value for shift in box.setbacks.shifts] == ["b"]


def test_a_setback_holds_only_the_candidate_that_has_it(tmp_path):
    table = worse_at_one_site()
    table["sound"] = [truth if place % 97 else 1 - truth for place, truth in enumerate(table["truth"])]
    box = headline_of(evaluate(tmp_path, table, LABELS | {"sound": "predicted"}, slices=["site"], **GATE))
    assert box.steps == [SomeMayShip(["sound"], ["new"]), WeighTheLoss(["new"], AT_SITES)]


def test_a_setback_that_fails_a_gate_is_told_once(tmp_path):
    gate = [{"metric": "recall", "max_drop": 0.05, "in_each": "site"}]
    box = headline_of(evaluate(tmp_path, worse_at_one_site(), LABELS, report="release", require=gate))
    assert (type(box.result), box.setbacks, type(box.steps[0])) == (HeldBack, None, KeepBaseline)


@pytest.mark.parametrize(
    ("truth", "answers"), [("abc", "acb"), ("abcde", "acbde")], ids=["at chance", "above"]
)
def test_exchanged_codes_are_to_be_corrected_before_the_model_is_improved(tmp_path, truth, answers):
    table = {"truth": list(truth) * 100, "predicted": list(answers) * 95 + list(truth) * 5}
    box = headline_of(evaluate(tmp_path, table, priority="overall", require={"accuracy": 0.9}))
    told = box.leading or box.catch.finding
    assert (box.tone, told.code, box.steps) == ("red", "classes-exchanged", [ActOn(told)])
