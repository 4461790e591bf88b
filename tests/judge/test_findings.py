import numpy as np
import pytest

from reportgen.judge.findings import facts_of
from reportgen.judge.findings.groups import WeakSlice
from reportgen.render.view import ReportView
from tests.support.studies import codes, evaluate, headline_of, outcomes, text_of, two_models, write_table


def calibrated(n, seed=0, prevalence_logit=0.0):
    rng = np.random.default_rng(seed)
    risk = 1 / (1 + np.exp(-rng.normal(prevalence_logit, 2, n)))
    return {"truth": (rng.random(n) < risk).astype(int), "score": risk.round(5)}


def with_scores(change):
    table = calibrated(2000)
    return table | {"score": change(table["score"])}


def two_sites():
    good, bad = outcomes(190, 20, 10, 180), outcomes(120, 20, 80, 180)
    return {key: good[key] + bad[key] for key in good} | {"site": ["a"] * 400 + ["b"] * 400}


def with_blanks(n):
    table = outcomes(90, 10, 10, 90)
    return table | {"predicted": [""] * n + table["predicted"][n:]}


TREES = {"truth": ["oak", "elm", "ash"] * 50, "predicted": ["oak", "oak", "ash"] * 50}
GROUPED = calibrated(400) | {"patient": np.arange(400) % 21, "part": np.arange(400) % 2}
RAISED = [
    ("no-better-than-constant", "critical", outcomes(0, 0, 10, 990), {}, "finds none of the positive cases"),
    (
        "no-better-than-constant",
        "critical",
        outcomes(26, 24, 24, 26),
        {},
        "cannot show that the model beats guessing",
    ),
    ("scores-inverted", "critical", with_scores(lambda s: 1 - s), {}, "as scores: {0: score}"),
    ("scores-inverted", "critical", with_scores(lambda s: 9 - 9 * s), {}, "set direction: lower"),
    (
        "scores-inverted",
        "warning",
        {"truth": [1, 0] * 4, "score": [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8]},
        {},
        "may run",
    ),
    ("accuracy-misleads", "warning", outcomes(45, 100, 5, 850), {}, "Flagging no cases at all scores 95.0%"),
    ("accuracy-misleads", "note", outcomes(90, 10, 10, 890), {}, "Accuracy says little here"),
    (
        "accuracy-misleads",
        "warning",
        outcomes(90, 10, 10, 890),
        {"priority": "overall"},
        "should not come first",
    ),
    ("few-cases", "warning", outcomes(28, 30, 1, 70), {}, "Recall rests on 29 positive cases"),
    ("suspiciously-perfect", "warning", outcomes(100, 0, 0, 100), {}, "not one mistake in 200 cases"),
    ("no-threshold", "warning", with_scores(lambda s: 9 * s), {}, "0.5 has no special meaning"),
    ("no-threshold", "note", with_scores(lambda s: 9 * s), {"priority": "ranking"}, "No threshold is set"),
    (
        "threshold-from-test-data",
        "warning",
        calibrated(300),
        {"threshold": {"recall": 0.9}},
        "A rough correction gives",
    ),
    ("prevalence-differs", "note", outcomes(90, 10, 10, 90), {"prevalence": 0.2}, "rarer in use"),
    ("miscalibrated", "note", with_scores(lambda s: s**0.3), {}, "overstate the probability"),
    ("miscalibrated", "warning", with_scores(lambda s: 0.4 + s / 5), {"priority": "risk"}, "too timid"),
    (
        "weak-slice",
        "warning",
        two_sites(),
        {"slices": ["site"]},
        "60.0% there (120 of 200; 95% CI 52.9% to 66.8%), against 95.0%",
    ),
    ("weak-class", "warning", TREES, {}, "Every case of “elm” is missed"),
    ("labels-merged", "note", TREES, {"positive": ["oak", "elm"]}, "counted as one"),
    ("rows-dropped", "warning", with_blanks(10), {"missing": "drop"}, "10 of 200 cases (5.0%) are left out"),
    ("rows-dropped", "note", with_blanks(1), {"missing": "drop"}, "1 of 200 cases (0.5%) is left out"),
    ("few-clusters", "warning", GROUPED, {"columns": {"cluster": "patient"}}, "only 21 clusters"),
    (
        "clusters-span-folds",
        "warning",
        GROUPED,
        {"columns": {"cluster": "patient", "fold": "part"}},
        "21 clusters have",
    ),
]


@pytest.mark.parametrize(
    ("code", "severity", "table", "settings", "words"), RAISED, ids=[r[0] for r in RAISED]
)
def test_a_finding_is_raised_and_explained(tmp_path, code, severity, table, settings, words):
    results = evaluate(tmp_path, table, **settings)
    assert codes(results)[code] == severity
    assert words in text_of(results)
    assert [facts_of(f).finding(f.severity, f.model) for f in results.findings] == results.findings


@pytest.mark.parametrize(
    ("sizes", "effective"), [([140] * 3 + [3] * 60, 6), (list(range(1, 16)) * 4, None)], ids=["three", "mild"]
)
def test_clusters_are_few_if_some_hold_most_cases(tmp_path, sizes, effective):
    table = calibrated(sum(sizes)) | {"site": np.repeat(np.arange(len(sizes)), sizes)}
    results = evaluate(tmp_path, table, columns={"cluster": "site"})
    found = [f.detail for f in results.findings if f.code == "few-clusters"]
    assert found == ([{"effective": effective}] if effective else [])
    assert "too narrow" not in text_of(results) or not ReportView(results).focus.widened_for_design


def test_the_box_names_the_weakest_group(tmp_path):
    sites = [outcomes(990, 0, 10, 100), outcomes(70, 0, 30, 100), outcomes(40, 0, 60, 100)]
    table = {key: [value for site in sites for value in site[key]] for key in sites[0]}
    table["site"] = ["a"] * 1100 + ["b"] * 200 + ["c"] * 200
    results = evaluate(tmp_path, table, slices=["site"], report="appendix")
    assert [f.detail["value"] for f in results.findings if f.code == "weak-slice"] == ["b", "c"]
    assert headline_of(results).catch.finding.detail["value"] == "c"


def test_equal_accuracy_with_different_misses_is_noted(tmp_path):
    table = two_models((164, 0, 32, 4), (4, 0, 32, 164))
    results = evaluate(tmp_path, table, {"old": "predicted", "new": "predicted"})
    assert "accuracy-hides-difference" in codes(results)
    assert "it misses 36 positive cases where new misses 4" in text_of(results)


@pytest.mark.parametrize(("target", "raised"), [(0.9, True), (0.95, False)])
def test_tuning_to_the_requirement_leaves_no_headroom(tmp_path, target, raised):
    threshold = {"recall": target, "tune_on": write_table(tmp_path / "tuning.csv", calibrated(400, seed=1))}
    results = evaluate(tmp_path, calibrated(400), threshold=threshold, require={"recall": 0.9})
    assert ("threshold-without-headroom" in codes(results)) == raised
    assert ("leaves no headroom" in text_of(results)) == raised


@pytest.mark.parametrize(
    ("seed", "by_chance"), [(0, []), (1, []), (2, []), (3, ["hidden-weak-group"]), (4, [])]
)
def test_slicing_a_sound_model_on_ample_even_data_adds_no_finding(tmp_path, seed, by_chance):
    table = calibrated(3000, seed) | {"site": np.arange(3000) % 12}
    assert list(codes(evaluate(tmp_path, table))) == by_chance
    assert not codes(evaluate(tmp_path, table, slices=["site"]))


@pytest.mark.parametrize(("night_accuracy", "weak"), [(0.7, [("night", "f1")]), (0.9, [])])
def test_one_rare_class_does_not_hide_a_weak_group(tmp_path, night_accuracy, weak):
    rng = np.random.default_rng(1)
    truth = np.append(rng.integers(0, 4, 1200), [4, 4, 4])
    night = np.arange(len(truth)) < 400
    right = (rng.random(len(truth)) < np.where(night, night_accuracy, 0.9)) | (truth == 4)
    table = {"truth": truth, "predicted": np.where(right, truth, (truth + 1) % 4)}
    table["light"] = np.where(night, "night", "day")
    results = evaluate(tmp_path, table, priority=["f1"], slices=["light"])
    found = WeakSlice.raised_in(results.findings, results.models[0].name)
    assert [(facts.value, facts.metric) for facts in found] == weak
    assert all(part.detail.contrasts["f1"].holm_p is not None for part in results.models[0].slices)


@pytest.mark.parametrize(("target", "outcome"), [(0.5, "met"), (0.6, "inconclusive"), (0.7, "not_met")])
def test_a_weak_group_is_set_against_the_overall_target(tmp_path, target, outcome):
    results = evaluate(tmp_path, two_sites(), slices=["site"])
    (weak,) = WeakSlice.raised_in(results.findings, results.models[0].name)
    assert weak.against(target, results.models[0].slices[1].metrics["recall"]) == outcome


def test_few_cases_at_a_stated_prevalence_are_not_called_flagged(tmp_path):
    text = text_of(evaluate(tmp_path, outcomes(96, 13, 14, 13), prevalence=0.05))
    assert "precision rests on 26 negative cases" in text


@pytest.mark.parametrize(("priority", "severity"), [("risk", "warning"), ("screening", "critical")])
def test_a_poor_threshold_condemns_a_model_only_if_its_decisions_are_judged(tmp_path, priority, severity):
    table = with_scores(lambda score: score / 2)
    table["score"][[table["truth"].argmin(), table["truth"].argmax()]] = 0.95
    results = evaluate(tmp_path, table, priority=priority, threshold=0.9)
    assert [f.severity for f in results.findings if f.code == "no-better-than-constant"] == [severity]


def test_the_box_names_a_group_that_misses_a_target_before_one_in_doubt(tmp_path):
    sites = [outcomes(990, 100, 10, 900), outcomes(85, 10, 15, 90), outcomes(99, 60, 1, 40)]
    table = {key: [value for site in sites for value in site[key]] for key in sites[0]}
    table["site"] = ["a"] * 2000 + ["b"] * 200 + ["c"] * 200
    results = evaluate(tmp_path, table, slices=["site"], require={"recall": 0.85, "specificity": 0.7})
    assert [f.detail["value"] for f in results.findings if f.code == "weak-slice"] == ["b", "c"]
    assert headline_of(results).catch.finding.detail["value"] == "c"
