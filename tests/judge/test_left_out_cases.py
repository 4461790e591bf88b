"""Leaving cases out never buys a pass, and harmless gaps change nothing. The data is simulated."""

import numpy as np
import pytest
from scipy.stats import beta
from sklearn.metrics import roc_auc_score

from reportgen import pipeline
from reportgen.config import config_from
from tests.support.logs import Site, day, rows
from tests.support.studies import codes, evaluate, text_of, write_table

PAIR = {"old": "predicted", "new": "predicted"}
SOUND = [(1, 1, 475), (1, 0, 25), (0, 1, 100), (0, 0, 900)]


def counted(folder, lines, names=("truth", "predicted"), **settings):
    """Each line ends with its count. An empty cell is missing, and "?" is no result."""
    table = dict(zip((*names, "n"), zip(*lines, strict=True), strict=True))
    columns = {"count": "n"} | settings.pop("columns", {})
    return evaluate(folder, table, columns=columns, **{"missing": "drop", "abstain": "?"} | settings)


def doubted(results):
    (requirement,) = (r for r in results.requirements if r.detail.doubt == "selective")
    assert requirement.outcome == results.verdict == "inconclusive"
    assert codes(results)["selective-exclusion"] == "warning"
    return requirement.detail.reading


@pytest.mark.parametrize("blank", ["?", ""])
def test_withholding_mistakes_equally_in_both_classes_buys_no_pass(tmp_path, blank):
    lines = [(1, 1, 400), (1, blank, 100), (0, 0, 400), (0, blank, 100)]
    results = counted(tmp_path, lines, require={"recall": 0.9})
    reading = doubted(results)
    assert (reading.unanswered, reading.estimate.value) == (200, 0.8)
    assert reading.estimate.low == pytest.approx(beta.ppf(0.025, 400, 101))
    assert "recall is 80.0%" in text_of(results)

    accepted = counted(tmp_path, lines, require={"recall": 0.9, "coverage": 0.7})
    assert (accepted.verdict, accepted.models[0].metrics["coverage"].value) == ("met", 0.8)
    assert "selective-exclusion" not in codes(accepted)


@pytest.mark.parametrize(
    "gaps", [[(1, "?", 3), (0, "?", 4)], [(1, "", 2), ("?", 1, 2)], [("", 1, 50), ("", 0, 80)]]
)
def test_a_sound_study_with_some_gaps_stays_met(tmp_path, gaps):
    results = counted(tmp_path, SOUND + gaps, require={"recall": 0.9, "specificity": 0.85})
    assert results.verdict == "met"
    assert "selective-exclusion" not in codes(results)


def test_a_reading_never_fails_or_passes_a_model(tmp_path):
    assert counted(tmp_path, [*SOUND, (1, "?", 300)], require={"recall": 0.99}).verdict == "not_met"
    assert counted(tmp_path, [*SOUND, ("", 1, 9000)], require={"recall": 0.98}).verdict == "inconclusive"
    assert counted(tmp_path, [*SOUND, ("", 0, 9000)], require={"recall": 0.98}).verdict == "not_met"


@pytest.mark.parametrize("blank", ["?", ""])
def test_labels_that_depend_on_the_answer_are_weighted_up(tmp_path, blank):
    lines = [*SOUND, (blank, 0, 3 * 925)]
    reading = doubted(counted(tmp_path, lines, require={"recall": 0.9, "coverage": 0.5}))
    assert (reading.unlabelled, reading.estimate.value) == (2775, pytest.approx(475 / (475 + 4 * 25)))


def test_verifying_only_flags_leaves_precision_alone(tmp_path):
    lines = [(1, 1, 400), (0, 1, 50), ("", 0, 3000)]
    assert doubted(counted(tmp_path, lines, require={"recall": 0.9})).unverified == 3000
    assert counted(tmp_path, lines, require={"precision": 0.8}).verdict == "met"
    assert counted(tmp_path, [*lines, (0, 0, 58), (1, 0, 2)], require={"precision": 0.84}).verdict == "met"


def test_right_answers_cannot_be_withheld_to_stay_under_an_upper_limit(tmp_path):
    lines = [(1, 1, 850), (1, 0, 150), (1, "?", 400), (0, 0, 500)]
    reading = doubted(counted(tmp_path, lines, require=[{"metric": "recall", "between": [0.5, 0.88]}]))
    assert (reading.counted_as, reading.estimate.value) == ("right", 1250 / 1400)


@pytest.mark.parametrize(
    ("limits", "called", "flagged"), [([0.2, 0.56], "positive", 1200), ([0.44, 0.8], "negative", 800)]
)
def test_mistakes_that_cancel_do_not_keep_a_flag_rate_in_its_range(tmp_path, limits, called, flagged):
    lines = [(1, 1, 800), (1, "?", 200), (0, 0, 800), (0, "?", 200)]
    results = counted(tmp_path, lines, require=[{"metric": "flag_rate", "between": limits}])
    assert (doubted(results).all_as, doubted(results).estimate.value) == (called, flagged / 2000)
    assert "counted as a mistake, flag rate" not in text_of(results)
    assert counted(tmp_path, lines, require=[{"metric": "flag_rate", "between": [0.3, 0.7]}]).verdict == "met"


@pytest.mark.parametrize(("unanswered", "ratio"), [(300, 0.7), (20, None)])
def test_mistakes_that_cancel_do_not_close_a_gap_in_the_flag_rate(tmp_path, unanswered, ratio):
    lines = [(truth, truth, sex, 1000 - unanswered * (sex == "f")) for truth in (0, 1) for sex in "fm"]
    lines += [(truth, "?", "f", unanswered) for truth in (0, 1)]
    gate = {"metric": "flag_rate", "in_each": "sex", "min_ratio": 0.8}
    results = counted(tmp_path, lines, ("truth", "predicted", "sex"), require=[gate])
    if ratio:
        assert (doubted(results).all_as, doubted(results).estimate.value) == ("negative", ratio)
    else:
        assert results.verdict == "met"


@pytest.mark.parametrize("report", ["appendix", "standard"])
def test_no_worst_case_is_given_at_a_threshold_that_nobody_chose(tmp_path, report):
    lines = [(1, 0.9, 200), (1, 0.4, 20), (0, 0.6, 20), (0, 0.1, 200), (1, "", 30)]
    text = text_of(counted(tmp_path, lines, ("truth", "score"), priority="risk", report=report))
    assert "80.0%" not in text  # recall at 0.5
    assert "worst case" not in text


def test_an_appendix_tells_a_missing_cluster_from_a_missing_id(tmp_path):
    lines = [(k % 2, k % 2, k // 2, 5) for k in range(80)] + [(1, 1, "", 4)]
    for column, noun in (("villnum", "cluster"), ("village_id", "village"), ("PatientID", "patient")):
        names = ("truth", "predicted", column)
        text = text_of(
            counted(
                tmp_path,
                lines,
                names,
                columns={"cluster": column},
                report="appendix",
                study={"characteristics": ["truth"]},
            )
        )
        assert f"4 were excluded ({noun} not recorded)" in text
        assert f"40 {noun}s" in text


def test_a_reading_is_at_the_stated_prevalence(tmp_path):
    lines = [(1, 1, 500), (0, 0, 900), (0, "?", 100)]
    reading = doubted(counted(tmp_path, lines, prevalence=0.1, require={"precision": 0.8}))
    assert reading.estimate.value == pytest.approx(0.1 / (0.1 + 0.9 * 0.1))


def test_unscored_cases_are_ranked_worst(tmp_path):
    lines = [(1, 0.9, 200), (1, 0.4, 20), (0, 0.5, 20), (0, 0.1, 200), (1, "", 60)]
    reading = doubted(counted(tmp_path, lines, ("truth", "score"), require={"roc_auc": 0.9}))
    truth, _, n = zip(*lines, strict=True)
    assert reading.estimate.value == pytest.approx(
        roc_auc_score(truth, [0.9, 0.4, 0.5, 0.1, -1], sample_weight=n)
    )


def test_each_group_and_class_has_its_own_reading(tmp_path):
    lines = [(c, c, site, 200) for c in "abc" for site in "xy"] + [("b", "", "y", 60)]
    names, gate = ("truth", "predicted", "site"), {"metric": "recall", "target": 0.92}
    for scope, value in (("site", (2 + 200 / 260) / 3), ("class", 400 / 460)):
        reading = doubted(counted(tmp_path, lines, names, require=[gate | {"in_each": scope}]))
        assert reading.estimate.value == pytest.approx(value)
    for scope, shares in (("site", [1, 600 / 660]), ("class", [1, 400 / 460, 1])):
        gates = [{"metric": "coverage", "target": 0.95, "in_each": scope}]
        results = counted(tmp_path, lines, names, require=gates)
        assert [r.detail.estimate.value for r in results.requirements] == pytest.approx(shares)
        assert results.verdict == "not_met"


def test_a_group_with_no_prediction_at_all_is_still_judged(tmp_path):
    lines = [(1, 1, "y", 300), (0, 0, "y", 300), (1, "", "x", 40)]
    gates = [{"metric": "recall", "target": 0.9, "in_each": "site"}]
    results = counted(tmp_path, lines, ("truth", "predicted", "site"), require=gates)
    assert {r.slice.value: r.outcome for r in results.requirements} == {"y": "met", "x": "inconclusive"}


def test_a_short_baseline_file_takes_no_case_from_the_candidate(tmp_path):
    truth, new = [1, 0] * 500, [1, 0] * 400 + [0] * 200
    files = {
        name: write_table(
            tmp_path / f"{name}.csv", {"id": range(n), "truth": truth[:n], "predicted": new[:n]}
        )
        for name, n in (("old", 800), ("new", 1000))
    }

    def judged(**limit):
        settings = {"report": "release", "priority": "screening", "missing": "drop", "predictions": files}
        return pipeline.evaluate(config_from(settings | {"require": [{"metric": "recall", **limit}]}))[1]

    results = judged(target=0.9)
    assert (results.verdict, [model.n for model in results.models]) == ("not_met", [800, 1000])
    assert results.comparisons[0].difference == 0
    reading = doubted(judged(max_drop=0.02))
    assert (reading.baseline_absent, reading.comparison.difference) == (200, pytest.approx(-0.2))


@pytest.mark.parametrize("gap", [(1, "?", 0, 100), (1, "?", "?", 100), (1, "", "", 100)])
def test_cases_that_the_baseline_declines_are_no_drop(tmp_path, gap):
    lines = [(1, 1, 1, 500), (0, 0, 0, 500), gap]
    gates = [{"metric": "recall", "max_drop": 0.02}]
    assert counted(tmp_path, lines, ("truth", *PAIR), models=PAIR, require=gates).verdict == "met"


def test_a_fall_in_coverage_does_not_pass(tmp_path):
    lines = [(1, 1, 1, 500), (0, 0, 0, 400), (0, 0, "?", 100)]
    gates = [{"metric": "coverage", "max_drop": 0.02}]
    assert counted(tmp_path, lines, ("truth", *PAIR), models=PAIR, require=gates).verdict == "not_met"


def test_the_share_of_a_class_is_given_when_the_overall_share_hides_it(tmp_path):
    results = counted(tmp_path, [(1, 1, 60), (1, "", 40), (0, 0, 800)])
    (dropped,) = (finding for finding in results.findings if finding.code == "rows-dropped")
    assert dropped.detail == {"label": "1", "lost": 40, "size": 100}
    assert "(4.4%) are left out, including 40.0% of the positive cases" in text_of(results)


def test_a_table_of_differences_says_that_coverage_rests_on_all_cases(tmp_path):
    table = {"truth": [1, 0] * 50, "old": [1, 0] * 50, "new": ["?", "?", *[1, 0] * 49]}
    models = {"old": "predicted", "new": "predicted"}
    results = evaluate(tmp_path, table, models, abstain="?", require={"coverage": 0.9})
    assert "Each row but coverage uses only the cases that both models answered" in text_of(results)


def test_coverage_joins_a_report_only_when_named(tmp_path):
    lines = [*SOUND, (1, "?", 100)]
    assert "coverage" not in counted(tmp_path, lines).models[0].metrics
    coverage = counted(tmp_path, lines, priority=["coverage", "recall"]).models[0].metrics["coverage"]
    assert coverage.limits == pytest.approx((beta.ppf(0.025, 1500, 101), beta.ppf(0.975, 1501, 100)))


def test_a_night_is_held_to_its_coverage(tmp_path):
    site = Site(tmp_path, abstain=["?"], missing="drop", require={"coverage": 0.95}).steady(2)
    site.write("last", rows(2), *(f"x{i},{day(2)},A,1,{'?' * (i % 2)}\n" for i in range(50)))
    results = site.run(2)
    assert (results.verdict, results.requirements[0].detail.estimate.value) == ("not_met", 0.8)
    assert site.run(1).verdict == "met"


def test_a_narrow_pass_is_claimed_only_for_independent_cases(tmp_path):
    lines = [(1, 1, f"p{i}", 1) for i in range(40)] + [(0, 0, f"n{i}", 1) for i in range(40)]
    for columns, narrowly in (({"ignore": ["who"]}, True), ({"cluster": "who"}, False)):
        results = counted(
            tmp_path, lines, ("truth", "predicted", "who"), columns=columns, require={"recall": 0.88}
        )
        assert (results.verdict, results.requirements[0].detail.narrowly) == ("met", narrowly)


@pytest.mark.parametrize("seed", range(12))
def test_withholding_answers_never_turns_a_verdict_into_met(tmp_path, seed):
    random, n, k = np.random.default_rng(seed), 600, 2 + seed % 3
    truth = random.integers(k, size=n)
    old, new = (np.where(random.random(n) < error, (truth + 1) % k, truth) for error in (0.05, 0.2))
    metric = str(random.choice(["recall", "precision", "f1", "accuracy", "mcc"]))
    gate = {"metric": metric} | ({"max_drop": 0.05} if seed % 2 else {"target": 0.9})
    table = {"truth": truth, "old": old, "patient": np.arange(n) // 3}
    settings = {"report": "release", "missing": "drop", "abstain": "?", "require": [gate]}
    settings |= {"columns": {"cluster": "patient"}} if seed % 4 < 2 else {}
    withheld = np.where(new == truth, new.astype(str), random.choice(["?", ""], n))
    for answers in (new, withheld):
        assert evaluate(tmp_path, table | {"new": answers}, PAIR, **settings).verdict != "met"


def test_a_group_is_tested_on_coverage_when_that_is_a_priority(tmp_path):
    lines = [(c, c, site, 200) for c in (0, 1) for site in "xy"] + [(1, "", "y", 100), (0, "?", "y", 100)]
    results = counted(tmp_path, lines, ("truth", "predicted", "site"), priority=["coverage"], slices=["site"])
    contrast = results.models[0].slices[1].detail.contrasts["coverage"]
    assert (contrast.rest, contrast.rest_size) == (1, 400)
    assert contrast.holm_p < 0.001
    assert "is right on 400 of 600" not in text_of(results)


def test_a_class_with_no_prediction_counts_but_a_line_of_totals_does_not(tmp_path):
    totalled = counted(tmp_path, [*SOUND, ("Total", "", 1500)], require={"specificity": 0.85})
    assert (totalled.verdict, codes(totalled).get("selective-exclusion")) == ("met", None)
    lines = [("a", "a", 200), ("b", "b", 200), *[("c", "", 10)] * 10]
    assert doubted(counted(tmp_path, lines, require={"accuracy": 0.9})).estimate.value == 0.8


def open_recall(folder, missed, unanswered, **settings):
    lines = [(1, 1, 138), (1, 0, missed), (1, "?", unanswered), (0, 0, 900), (0, 1, 100)]
    return counted(folder, [own for own in lines if own[2]], require={"recall": 0.75}, **settings)


def test_no_size_is_promised_where_the_unanswered_cases_would_withdraw_the_pass(tmp_path):
    far = open_recall(tmp_path, 38, 57)
    assert doubted(far).estimate.value == pytest.approx(138 / 233)
    near = open_recall(tmp_path, 38, 10)
    assert near.requirements[0].detail.obstacle.estimate.value == pytest.approx(138 / 186)
    assert "alone are unlikely to settle it" in text_of(near)
    for results in (far, near):
        assert results.requirements[0].detail.needed is None
        assert "would probably" not in text_of(results)
    accepted = open_recall(tmp_path, 38, 57, review={"accept": {"selective-exclusion": "Read by hand."}})
    assert accepted.requirements[0].detail.needed


def test_the_advised_size_allows_for_the_unanswered_cases(tmp_path):
    plain, gaps, wrong = (
        open_recall(tmp_path, *own).requirements[0].detail.needed for own in ((34, 0), (34, 4), (38, 0))
    )
    assert plain.growth < gaps.growth == pytest.approx(wrong.growth, rel=0.01)
