"""Weak groups, declines and scores that only tell a group, in simulated files."""

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy.special import expit

from reportgen import pipeline
from reportgen.config import config_from
from reportgen.judge.findings import RULES, whole_facts_of
from reportgen.read import limits
from reportgen.render.document import Document
from tests.support.studies import body_of, visible_text

N = 3000
ROWS = np.arange(N)
TRUTH = (ROWS % 3 == 0).astype(int)
DAY = ROWS // 30
DATES = (np.datetime64("2026-01-01") + DAY).astype(str)
DEVICE = np.random.default_rng(1).choice(["kiosk", "phone", "laptop"], N, p=[0.1, 0.5, 0.4])
KIOSK = DEVICE == "kiosk"
AGE = np.random.default_rng(2).integers(20, 90, N)
NOISE = np.random.default_rng(3).normal(size=N)
SCORE = expit(2.5 * TRUTH - 1.25 + NOISE)
RANKING = {"priority": "ranking"}


def answers(weak, rate=0.5, usual=0.04, of=1, seed=4):
    """Miss one class at a higher rate in the weak rows."""
    return TRUTH ^ (np.random.default_rng(seed).random(N) < np.where(weak & (of == TRUTH), rate, usual))


@pytest.fixture
def run(tmp_path):
    def evaluated(settings=None, **columns):
        file = str(tmp_path / "p.csv")
        pd.DataFrame({"truth": TRUTH, **columns}).to_csv(file, index=False)
        own = {
            name: {"file": file, "columns": {"predicted": name}} for name in ("old", "new") if name in columns
        }
        config = {"predictions": own or file, "priority": "screening"} | (settings or {})
        return pipeline.evaluate(config_from(config))[1]

    return evaluated


def searched(results):
    return [finding for finding in results.findings if RULES[finding.code].is_searched]


def only(results, code="hidden-weak-group", severity="warning"):
    (finding,) = searched(results)
    assert (finding.code, finding.severity) == (code, severity)
    assert "None" not in visible_text(body_of(results))
    return whole_facts_of(finding)


def described(facts):
    return [(c.column, c.value or c.kind, c.at_least, c.below) for c in facts.group.conditions]


def test_a_value_is_told_once_with_its_counts(run):
    predicted = answers(KIOSK)
    facts = only(run(predicted=predicted, device=DEVICE, age=AGE, maker=np.where(KIOSK, "acme", "other")))
    assert described(facts) in ([("device", "kiosk", None, None)], [("maker", "acme", None, None)])
    basis = facts.group.inside.detail
    assert (basis.hits, basis.size) == ((predicted & TRUTH)[KIOSK].sum(), TRUTH[KIOSK].sum())


@pytest.mark.parametrize(("rate", "values"), [(0.85, ["5"]), (0.35, [])])
def test_a_code_is_told_if_it_stands_out_from_a_weak_range(run, rate, values):
    dept = np.random.default_rng(5).integers(1, 15, N)
    predicted = answers((dept >= 4) & (dept < 9), np.where(dept == 5, rate, 0.35))
    found = [described(whole_facts_of(own))[0] for own in searched(run(predicted=predicted, dept=dept))]
    assert ("dept", "number", "4", "9") in found
    assert [own[1] for own in found if own[1] != "number"] == values


def test_a_missing_number_is_a_group(run):
    facts = only(run(predicted=answers(KIOSK), age=np.where(KIOSK, np.nan, AGE)))
    assert described(facts) == [("age", "missing", None, None)]


def test_the_config_line_declares_the_same_cases(run):
    columns = {"predicted": answers(AGE < 33, 0.9), "age: years": AGE}
    facts = only(run(**columns))
    assert described(facts) == [("age: years", "number", None, "33")]
    declared = run(yaml.safe_load(facts.config_line), **columns)
    assert declared.models[0].slices[0].metrics["recall"] == facts.group.inside
    assert searched(declared) == []


def test_two_weak_groups_are_both_told(run):
    results = run(predicted=answers(KIOSK | (AGE >= 80), 0.6), device=DEVICE, age=AGE)
    assert sorted(described(whole_facts_of(f))[0][0] for f in searched(results)) == ["age", "device"]


def test_a_weak_slice_is_not_found_again_through_a_pair_or_a_proxy(run):
    maker = np.where(KIOSK, "acme", "other")
    assert not searched(
        run({"slices": ["device"]}, predicted=answers(KIOSK), device=DEVICE, age=AGE, maker=maker)
    )


def test_two_slices_are_still_searched_as_a_pair(run):
    region = np.where(AGE < 40, "south", "north")
    predicted = answers((DEVICE == "laptop") & (region == "south"))
    facts = only(run({"slices": ["device", "region"]}, predicted=predicted, device=DEVICE, region=region))
    assert [c.value for c in facts.group.conditions] == ["laptop", "south"]
    assert facts.config_line == "slices: [device, region, [device, region]]"


@pytest.mark.parametrize("required", [{}, {"require": {"recall": 0.8}}])
@pytest.mark.parametrize("other", [np.where(AGE < 40, "south", "north"), AGE], ids=["values", "numbers"])
def test_declaring_a_weak_pair_keeps_the_box_amber(run, required, other):
    columns = {"predicted": answers((DEVICE == "laptop") & (AGE < 40)), "device": DEVICE, "other": other}
    facts = only(run(required, **columns))
    declared = run(required | yaml.safe_load(facts.config_line), **columns)
    assert facts.group.inside in [part.metrics["recall"] for part in declared.models[0].slices]
    assert (declared.headline.tone, declared.headline.finding) == ("amber", "weak-slice")
    assert not searched(declared)


@pytest.mark.parametrize(
    ("predicted", "settings"),
    [
        (answers(KIOSK, 0.5, of=0), {}),
        (answers(KIOSK, 0.5, of=0), {"require": {"recall": 0.9}}),
        (answers(KIOSK, 0.3), {"priority": ["specificity"], "require": {"recall": 0.85}}),
    ],
    ids=["a later metric", "beside a requirement", "a metric that is only required"],
)
def test_declaring_a_group_never_makes_it_count_for_less(run, predicted, settings):
    columns = {"predicted": predicted, "device": DEVICE}
    facts = only(run(settings, **columns))
    declared = run(settings | yaml.safe_load(facts.config_line), **columns)
    still = only(declared)
    assert (declared.headline.tone, still.group.inside) == ("amber", facts.group.inside)
    assert (still.group.slice.value, still.config_line) == ("kiosk", None)


def test_a_weak_group_that_another_masks_is_kept_once_declared(run):
    region = np.where(AGE < 40, "south", "north")
    predicted = answers(DEVICE == "phone", 0.4, 0.0) & answers((DEVICE == "laptop") & (AGE < 40), 0.35, 0.0)
    columns = {"predicted": predicted, "device": DEVICE, "region": region}
    masked = [("device", "laptop", None, None), ("region", "south", None, None)]
    for slices in ([], ["device", "region"], [["device", "region"]]):
        assert masked in [described(whole_facts_of(f)) for f in searched(run({"slices": slices}, **columns))]


def test_a_listed_group_is_left_to_its_own_test_beside_a_weaker_one_of_its_column(run):
    band = np.select([ROWS % 50 < 10, ROWS % 50 < 14], ["young", "middle"], "old")
    rate = np.select([band == "young", band == "middle"], [0.7, 0.22], 0.03)
    found = run({"slices": ["band"]}, predicted=answers(ROWS >= 0, rate, 0.0), band=band)
    assert [own.detail["value"] for own in found.findings if own.code == "weak-slice"] == ["young"]
    assert not searched(found)


def test_a_middling_group_is_not_weak_for_trailing_the_best(run):
    band = np.array(["young", "middle", "old"])[ROWS // 3 % 3]
    rate = np.select([band == "young", band == "middle"], [0.05, 0.3], 0.55)
    found = run(predicted=answers(ROWS >= 0, rate, 0.0), band=band)
    assert [described(whole_facts_of(f)) for f in searched(found)] == [[("band", "old", None, None)]]


def test_a_column_that_is_only_in_a_combination_is_still_searched(run):
    found = run(
        {"slices": [["device", "site"]]}, predicted=answers(KIOSK, 0.25), device=DEVICE, site=ROWS % 31
    )
    assert described(only(found)) == [("device", "kiosk", None, None)]


def test_a_group_that_meets_the_requirement_is_no_catch(run):
    columns = {"predicted": answers(DEVICE == "phone", 0.15, 0.01), "device": DEVICE}
    assert not searched(run({"require": {"recall": 0.75}}, **columns))
    assert only(run({"require": {"recall": 0.9}}, **columns)).standing == "not_met"


def test_mistakes_count_as_far_as_the_config_cares(run):
    some, many = ({"predicted": answers(KIOSK, rate, of=0), "device": DEVICE} for rate in (0.18, 0.7))
    assert not searched(run(**some))
    assert not searched(run({"priority": ["recall"]}, **many))
    assert only(run(**many)).group.metric == only(run({"priority": "confirmation"}, **some)).group.metric


def test_prevalence_does_not_count_against_a_group(run):
    ward = np.where(NOISE + 2 * TRUTH > 1.5, "icu", "clinic")
    assert not searched(run({"priority": "overall"}, predicted=answers(ROWS >= 0, 0.4), ward=ward))


def test_a_real_predictor_is_told_as_a_difference_in_risk(run):
    risk = expit((AGE - 60) / 15 + 1.5 * NOISE)
    truth = (np.random.default_rng(5).random(N) < risk).astype(int)
    columns = {"truth": truth, "score": risk, "age": AGE}
    shift = only(run(**columns), severity="note").group.shift
    assert shift.inside < shift.outside
    assert only(run({"require": {"recall": 0.7}}, **columns)).group.shift
    assert not searched(run(RANKING, **columns))


@pytest.mark.parametrize("settings", [{}, RANKING, {"slices": ["segment"]}])
def test_columns_that_follow_the_output_are_not_searched(run, settings):
    echoes = {
        "segment": np.array(list("ABCDEF"))[np.digitize(SCORE, [0.2, 0.35, 0.5, 0.65, 0.8])],
        "x1": np.abs(SCORE - 0.5),
        "x2": -np.log(np.where(TRUTH, SCORE, 1 - SCORE)),
        "x3": np.where((SCORE > 0.5) == TRUTH, "ok", "bad"),
        "biopsy": np.where(SCORE > 0.5, DEVICE, ""),
    }
    assert not searched(run(settings, score=SCORE, **echoes))


@pytest.mark.parametrize("sign", [1, -1])
def test_the_points_behind_a_risk_are_not_searched(run, sign):
    points = np.digitize(SCORE, [0.2, 0.35, 0.5, 0.65, 0.8])
    assert not searched(run(score=expit(points - 2.5), points=sign * points))


def test_a_source_with_stuck_scores_is_a_weak_group(run):
    assert only(run(score=np.where(KIOSK, 0.0, SCORE), device=DEVICE)).group.inside.value == 0


def test_scores_without_a_threshold_are_searched_by_rank(run):
    score = -(np.where(KIOSK, 1, 2.5 * TRUTH) + NOISE)
    facts = only(run(RANKING | {"direction": "lower"}, score=score, device=DEVICE, age=AGE))
    assert (facts.group.metric, described(facts)[0][1]) == ("roc_auc", "kiosk")


def test_one_class_of_several_may_be_weak_in_a_group(run):
    truth = ROWS % 4
    wrong = np.random.default_rng(6).random(N) < np.where(KIOSK & (truth == 2), 0.7, 0.05)
    facts = only(run({"priority": "balanced"}, truth=truth, predicted=(truth + wrong) % 4, device=DEVICE))
    assert (facts.group.metric, facts.group.label) == ("recall", "2")


def test_one_bad_cluster_is_no_weak_group(run):
    columns = {"predicted": answers(DAY < 3, 1.0), "site": np.where(DAY < 3, "A", "B"), "patient": DAY}
    assert not searched(run({"columns": {"cluster": "patient"}}, **columns))


def test_counted_rows_give_the_same_finding(run):
    table = pd.DataFrame({"truth": TRUTH, "predicted": answers(KIOSK), "device": DEVICE})
    counted = table.value_counts().reset_index(name="n")
    assert only(run({"columns": {"count": "n"}}, **counted)) == only(run(**table[::-1]))


def test_a_sample_of_a_large_file_says_so(run, monkeypatch):
    monkeypatch.setattr(limits, "MAX_REVIEWED_ROWS", 1500)
    score = np.where(KIOSK, SCORE / 2, SCORE)
    assert only(run({"priority": "overall"}, score=score, device=DEVICE)).is_sample


def test_a_decline_is_told_as_one_though_a_version_marks_the_same_cases(run):
    late = ROWS >= 2685
    results = run(predicted=answers(late), seen=DATES, firmware=np.where(late, "b", "a"))
    assert only(results, "declining-over-time").group.conditions[0].at_least in DATES[[2670, 2700]]


@pytest.mark.parametrize(
    ("name", "weak"), [("seen", DAY < 15), ("seen", (DAY >= 70) & (DAY < 88)), ("date_of_birth", DAY >= 85)]
)
def test_a_stretch_that_recovered_and_a_late_birth_are_no_declines(run, name, weak):
    assert described(only(run(predicted=answers(weak), **{name: DATES})))[0][:2] == (name, "date")


@pytest.mark.parametrize(("old_rate", "reading"), [(0.9, "improved"), (0.5, "shared"), (0.04, "worse")])
def test_a_release_compares_the_baseline_and_keeps_the_value_private(run, old_rate, reading):
    columns = {"old": answers(KIOSK, old_rate, seed=7), "new": answers(KIOSK), "device": DEVICE}
    release = {"report": "release", "baseline": "old"}
    results = run(release, **columns)
    assert only(results).weak_spots(results, "new")[0].reading == reading
    assert "kiosk" in Document(results).summary
    assert "kiosk" not in body_of(results) + results.to_json().decode()
    assert "kiosk" in body_of(run(release | {"review": {"columns": ["device"]}}, **columns))


def test_an_appendix_leaves_the_search_out(run):
    document = Document(run({"report": "appendix"}, predicted=answers(KIOSK), device=DEVICE))
    assert "kiosk" in document.summary
    assert "search" not in visible_text(document.body)


@pytest.mark.parametrize(("own_signal", "is_explained"), [(0, True), (1.2, False)])
def test_a_score_that_only_tells_the_site(run, own_signal, is_explained):
    site = np.random.default_rng(8).integers(1, 4, N)
    truth = (np.random.default_rng(9).random(N) < expit(1.5 * site - 4)).astype(int)
    results = run(RANKING, truth=truth, score=expit(site - 3 + 0.4 * (NOISE + own_signal * truth)), site=site)
    if is_explained:
        assert only(results, "explained-by-group").found.within.value == pytest.approx(0.5, abs=0.04)
    else:
        assert not searched(results)


@pytest.mark.parametrize(
    ("column", "cells", "told"),
    [
        ("hospital", np.where(TRUTH, "Leeds", "York"), "of every case"),
        ("centre_id", np.where(TRUTH | (ROWS < 20), 1 + ROWS % 2, 3 + ROWS % 4), "of almost every case"),
        ("hospital", np.where(TRUTH | (ROWS % 10 == 0), "Leeds", "York"), None),
        ("site", np.where(TRUTH, np.where(ROWS % 2, "lung", "liver"), "None"), None),
        ("site", np.where(TRUTH, np.where(ROWS % 2, "lung", "liver"), ""), None),
        ("lab", np.where(TRUTH, "positive", "negative"), None),
        ("stage", np.where(TRUTH, "late", "early"), None),
    ],
)
def test_classes_from_different_sites(run, column, cells, told):
    results = run({"require": {"recall": 0.9}}, predicted=answers(False), **{column: cells})
    assert (results.verdict, results.headline.finding) == ("met", told and "class-follows-site")
    assert not told or f"{column} alone gives the true class {told}" in visible_text(body_of(results))


def test_an_appendix_states_that_the_classes_came_from_different_sites(run):
    results = run({"report": "appendix"}, score=SCORE, hospital=np.where(TRUTH, "Leeds", "York"))
    assert "was completely confounded with hospital" in visible_text(body_of(results))


def test_a_wide_table_names_the_columns_that_went_unsearched(run, monkeypatch):
    monkeypatch.setattr(limits, "MAX_REVIEWED_COLUMNS", 1)
    results = run(predicted=answers(KIOSK), age=AGE, device=DEVICE)
    assert (results.detail.searched.columns, results.detail.searched.unread) == (["age"], ["device"])
    assert "device" in Document(results).summary


def test_weights_and_abstentions_leave_the_counted_cases_right(run):
    predicted, weight = np.where(ROWS % 7, answers(KIOSK).astype(str), "unsure"), 1 + ROWS % 4
    settings = {"columns": {"weight": "w"}, "abstain": "unsure"}
    results = run(settings, predicted=predicted, w=weight, **{"<i>": np.char.add("<u>", DEVICE)})
    among = KIOSK & (TRUTH == 1) & (predicted != "unsure")
    recall = np.average(predicted[among] == "1", weights=weight[among])
    inside = only(results).group.inside
    assert (inside.value, inside.detail.size) == (pytest.approx(recall), among.sum())
    assert "<u>" not in body_of(results)
    assert "<i>" not in body_of(results)


def test_the_config_line_keeps_the_slices_and_their_bands(run):
    columns = {"predicted": answers(KIOSK), "device": DEVICE, "age": AGE}
    facts = only(run({"slices": [{"age": [40, 62.5]}]}, **columns))
    assert facts.config_line == "slices: [{age: [40, 62.5]}, device]"
