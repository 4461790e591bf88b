"""What an appendix's captions, offers and notes say agrees with its figures."""

import re

import lxml.html
import numpy as np
import pytest
from scipy.special import expit

from reportgen.judge.findings import facts_of
from reportgen.judge.statements.unstated import calibration_unasked
from reportgen.metrics import CATALOGUE
from reportgen.render.document import Document
from reportgen.render.numbers import Scale
from tests.support.studies import body_of, evaluate, text_of, two_models, visible_text

SCORES = {"old": "score", "new": "score"}
LABELS = {"old": "predicted", "new": "predicted"}


def rendered(results, name):
    return Document(results).environment.get_template(name)


def terminal(results):
    return visible_text(rendered(results, "summary.html").render())


def box(results):
    return visible_text(rendered(results, "appendix/box.html").module.box())


def scored(n=3000):
    rng = np.random.default_rng(0)
    truth, site = rng.integers(0, 2, n), rng.choice(list("abcde"), n)
    old = expit(np.where(site == "a", 0.3, 3) * truth - 1.5 + rng.normal(size=n))
    new = expit(np.where(np.isin(site, ["b", "c"]), 0.8, 3) * truth - 1.5 + rng.normal(size=n))
    return {"truth": truth, "old": old, "new": new, "site": site}


def by_site(**sites):
    tables = [table | {"site": [name] * len(table["truth"])} for name, table in sites.items()]
    return {column: [cell for own in tables for cell in own[column]] for column in tables[0]}


def test_the_table_of_weak_subgroups_gives_every_measure_that_was_worse(tmp_path):
    settings = {"report": "appendix", "priority": ["roc_auc", "recall"], "slices": ["site"]}
    page = lxml.html.fromstring(body_of(evaluate(tmp_path, scored(), SCORES, **settings)))
    rows = page.xpath("//*[@id='table-weak-subgroups']//tr[th='Site: a']/td[1]")
    assert [row.text_content().strip() for row in rows] == ["AUC", "Sensitivity"]


@pytest.mark.parametrize("metric", ["lr_positive", "lr_negative", "observed_expected"])
@pytest.mark.parametrize("is_brief", [False, True])
def test_a_ratio_is_never_rounded_onto_one(metric, is_brief):
    scale = Scale(CATALOGUE[metric], is_brief=is_brief)
    assert float(scale.value(0.9997)) < 1 < float(scale.value(1.0003))


def box_of(results):
    return " ".join(lxml.html.fromstring(body_of(results)).find_class("verdict")[0].text_content().split())


@pytest.mark.parametrize("models", [SCORES, {"new": "score"}])
def test_a_threshold_found_on_these_cases_is_not_offered_as_a_setting(tmp_path, models):
    settings = {"require": [{"metric": "recall", "target": 0.75}], "study": {"prespecified": True}}
    results = evaluate(tmp_path, scored(600), models, threshold=0.5, report="appendix", **settings)
    assert "so confirm it on others." in terminal(results)
    assert not re.search("--set|threshold: |prespecified", terminal(results))


@pytest.mark.parametrize("report", ["appendix", "standard"])
@pytest.mark.parametrize(
    ("is_fixed", "lead", "target", "is_said"),
    [
        (False, "recall", "roc_auc", True),
        (False, "roc_auc", "recall", True),
        (False, "roc_auc", "roc_auc", False),
        (True, "recall", "recall", False),
    ],
)
def test_the_box_tells_of_an_unplanned_threshold(tmp_path, report, is_fixed, lead, target, is_said):
    settings = {
        "priority": [lead],
        "require": [{"metric": target, "target": 0.55}],
        "study": {"prespecified": is_fixed},
    }
    results = evaluate(tmp_path, scored(600), {"new": "score"}, threshold=0.3, report=report, **settings)
    for text in (box_of(results), terminal(results)):
        assert ("was not prespecified" in text) == is_said


def test_a_comparison_names_the_model_whose_threshold_was_unplanned(tmp_path):
    settings = {"priority": ["recall"], "study": {"prespecified": {"old": True, "new": False}}}
    results = evaluate(tmp_path, scored(600), SCORES, threshold=0.5, report="appendix", **settings)
    assert "The cut-off for new was not prespecified" in box_of(results)


@pytest.mark.parametrize(
    ("stretch", "settings", "is_noted"),
    [
        (1, {}, True),
        (1, {"probabilities": True}, False),
        (1, {"probabilities": False}, False),
        (1, {"study": {"unit": "OD"}}, False),
        (1, {"omit": ["calibration"]}, False),
        (40, {}, False),
    ],
)
def test_the_terminal_says_how_to_get_calibration(tmp_path, stretch, settings, is_noted):
    table = scored(300)
    table["new"] *= stretch
    results = evaluate(tmp_path, table, {"new": "score"}, report="appendix", priority="ranking", **settings)
    assert bool(calibration_unasked(results)) == ("set probabilities: true" in terminal(results)) == is_noted


@pytest.mark.parametrize("priority", [["recall", "specificity"], ["specificity", "recall"]])
def test_the_box_tells_the_studied_models_weak_subgroup_before_the_comparators(tmp_path, priority):
    table = by_site(
        a=two_models((380, 5, 5, 10), (20, 10, 12, 760)),
        b=two_models((15, 0, 30, 5), (2, 1, 1, 90)),  # old misses most positives
        c=two_models((70, 35, 0, 5), (2, 1, 1, 90)),  # new misses a third
    )
    text = box(evaluate(tmp_path, table, LABELS, report="appendix", priority=priority, slices=["site"]))
    assert text.index("site c") < text.index("site b")


@pytest.mark.parametrize("models", [{"new": "predicted"}, LABELS])
def test_partial_verification_is_corrected_without_a_target(tmp_path, models):
    whole = two_models((120, 20, 40, 20), (40, 120, 60, 580))
    # Everyone who is positive on new is verified, and one in five of the rest.
    kept = [
        own if new or place % 5 == 0 else ""
        for place, (own, new) in enumerate(zip(whole["truth"], whole["new"], strict=True))
    ]
    settings = {"report": "appendix", "missing": "drop", "priority": ["recall", "specificity"]}
    results = evaluate(tmp_path, whole | {"truth": kept}, models, **settings)
    found = {f.model: facts_of(f).corrected for f in results.findings if f.code == "selective-exclusion"}
    true = {"new": [160 / 200, 700 / 800], "old": [140 / 200, 640 / 800]}
    assert {name: [own.point for own in found[name].values()] for name in models} == {
        name: pytest.approx(true[name]) for name in models
    }
    assert "With the Begg–Greenes correction, sensitivity was 80.0%" in box(results)
    assert "The main estimates were not corrected." in text_of(results)


def screened(n=3000):
    rng = np.random.default_rng(0)
    reading = rng.normal(size=n)
    score = expit(-1.5 * reading + 0.3 * rng.normal(size=n))
    return {"truth": (rng.random(n) < score).astype(int), "score": score, "reading": 400 + 30 * reading}


@pytest.mark.parametrize("by_score", [False, True])
def test_partial_verification_can_be_reproduced(tmp_path, by_score):
    table = screened()
    flagged = table["score"] >= 0.5
    is_verified = np.random.default_rng(1).random(3000) < (
        table["score"] if by_score else 0.3 + 0.5 * flagged
    )
    table["truth"] = np.where(is_verified, table["truth"].astype(str), "")
    settings = {"report": "appendix", "missing": "drop", "threshold": 0.5, "require": {"recall": 0.85}}
    results = evaluate(tmp_path, table, {"score": "score"}, priority=["recall", "specificity"], **settings)
    text = text_of(results)
    assert f"defined by test result{' and score quartile, in combination' if by_score else ''}." in text
    assert "With the Begg–Greenes correction, sensitivity was" in text
    assert results.models[0].detail.unlabelled["1"] == (flagged & ~is_verified).sum()


@pytest.mark.parametrize("is_broken", [False, True])
def test_the_models_main_input_is_searched_only_where_its_scores_are_out_of_place(tmp_path, is_broken):
    table = screened()
    if is_broken:
        table["score"] = np.where(
            table["reading"] < np.quantile(table["reading"], 0.015), 0.01, table["score"]
        )
    results = evaluate(tmp_path, table, {"score": "score"}, threshold=0.5, priority=["recall", "specificity"])
    assert any(f.code == "hidden-weak-group" for f in results.findings) == is_broken


def test_the_main_results_give_a_margin_that_was_met(tmp_path):
    table = two_models((120, 20, 40, 20), (40, 120, 60, 580))
    require = [{"metric": "specificity", "max_drop": 0.05}]
    results = evaluate(tmp_path, table, LABELS, report="appendix", priority=["recall"], require=require)
    assert "Target at most 5 percentage points worse than old: met" in text_of(results)


def test_a_margin_that_does_not_apply_adds_no_digit():
    scale = Scale(CATALOGUE["specificity"], drops=[0.05])
    assert [scale.gap(-0.0503, unit=False, is_judged=own) for own in (True, False)] == ["−5.03", "−5.0"]


def graded():
    rng = np.random.default_rng(1)
    reading, noise = rng.normal(size=(2, 3000))
    truth, old, new = (
        np.array(["low", "mid", "high"])[np.digitize(own, [-0.5, 0.8])]
        for own in (reading + 0.4 * noise, reading - 0.2, reading + 0.05 * rng.normal(size=3000))
    )
    return {"truth": truth, "old": old, "new": new, "reading": 400 - 30 * reading}


def test_a_target_for_a_class_is_not_one_for_the_average(tmp_path):
    require = [{"metric": "recall", "class": "high", "target": 0.5, "model": "new"}]
    results = evaluate(tmp_path, graded(), LABELS, report="appendix", priority=["accuracy"], require=require)
    text = text_of(results)
    assert "secondary" not in text
    assert "Target ≥50%: met" in text
    assert "Recall for class high: new minus old +" in text
    assert {c.detail.family for c in results.detail.pairs[0].comparisons if c.metric == "recall"} == {
        "unnamed"
    }


@pytest.mark.parametrize("is_broken", [False, True])
def test_a_number_that_is_cut_into_the_answers_is_searched_only_where_they_are_out_of_place(
    tmp_path, is_broken
):
    table = graded()
    del table["old"]
    if is_broken:
        table["new"][table["reading"] < np.quantile(table["reading"], 0.02)] = "low"
    results = evaluate(tmp_path, table, {"new": "predicted"}, priority=["accuracy"])
    assert any(f.code == "hidden-weak-group" for f in results.findings) == is_broken


def test_the_terminal_gives_the_baselines_share_of_a_weak_group_once(tmp_path):
    a, b = two_models((380, 5, 5, 10), (0, 0, 0, 400)), two_models((30, 3, 7, 60), (0, 0, 0, 100))
    table = {key: [*a[key], *b[key]] for key in a} | {"site": ["a"] * 800 + ["b"] * 200}
    settings = {"priority": ["recall"], "slices": ["site"], "baseline": "old", "report": "appendix"}
    box = terminal(evaluate(tmp_path, table, LABELS, **settings)).partition("Next step.")[0]
    assert box.count("33.0%") == 1
