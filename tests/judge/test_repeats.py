"""Rows that are not independent cases. The data is simulated."""

import re

import numpy as np
import pytest

from benchmarks.review import repeats as simulated
from reportgen.judge.findings import facts_of
from reportgen.judge.findings.evidence import overturned_groups
from reportgen.judge.standing import Standing
from reportgen.read import limits
from tests.support.studies import evaluate, text_of

CODES = ("repeated-subjects", "repeated-rows")


def seeded():
    return np.random.default_rng(4)


def found(results):
    return [finding for finding in results.findings if finding.code in CODES]


def limits_of(results):
    return results.models[0].metrics["recall"].limits


def between(one, other):
    """A target that the first's interval clears and the second's does not."""
    assert limits_of(other)[0] < limits_of(one)[0]
    return {"recall": (limits_of(one)[0] + limits_of(other)[0]) / 2}


SCANS = simulated.patients(seeded(), 80, 15, spread=2).table


def test_a_pass_that_rests_on_independence_is_judged_as_the_declared_cluster_would_be(tmp_path):
    declared = evaluate(tmp_path, SCANS, columns={"cluster": "mrn"})
    results = evaluate(tmp_path, SCANS, require=between(evaluate(tmp_path, SCANS), declared))
    ((requirement,), (finding,)) = results.requirements, found(results)
    assert (requirement.outcome, requirement.detail.doubt) == ("inconclusive", "repeated")
    assert requirement.detail.reading.estimate.limits == pytest.approx(limits_of(declared))
    assert (finding.severity, facts_of(finding).shared.subjects) == ("warning", 80)
    assert "columns: {cluster: mrn}" in text_of(results)
    assert "MRN1" not in text_of(results) + results.model_dump_json()
    assert not found(declared)


def test_a_pass_on_both_readings_stands_with_a_note(tmp_path):
    results = evaluate(tmp_path, SCANS, require={"recall": 0.3})
    assert (results.verdict, [finding.severity for finding in found(results)]) == ("met", ["note"])


@pytest.mark.parametrize(
    ("held_as", "fold", "leaks"),
    [
        ("mrn", np.arange(1200) % 5, True),
        ("file", np.arange(1200) % 5, True),
        ("mrn", np.arange(1200) // 15 % 5, False),
        ("origin", np.arange(1200) % 5, False),  # it may be a feature
    ],
)
def test_found_subjects_that_span_folds_are_a_leak(tmp_path, held_as, fold, leaks):
    table = simulated.patients(seeded(), 80, 15, 2, held_as).table | {"fold": fold}
    results = evaluate(tmp_path, table, columns={"fold": "fold"}, require={"recall": 0.3})
    expected = ("amber", "clusters-span-folds") if leaks else ("green", None)
    assert (results.headline.tone, results.headline.finding) == expected
    assert ("80 subjects (by" in text_of(results)) == leaks


def test_an_accepted_finding_leaves_the_verdict(tmp_path):
    require = between(evaluate(tmp_path, SCANS), evaluate(tmp_path, SCANS, columns={"cluster": "mrn"}))
    results = evaluate(
        tmp_path, SCANS, require=require, review={"accept": {"repeated-subjects": "By design."}}
    )
    assert (results.verdict, found(results)[0].accepted) == ("met", "By design.")


@pytest.mark.parametrize("held_as", ["origin", "file"])
def test_a_subject_needs_no_telling_name(tmp_path, held_as):
    results = evaluate(tmp_path, simulated.patients(seeded(), 80, 15, 2, held_as).table)
    shared = facts_of(found(results)[0]).shared
    assert (shared.column, shared.is_prefix, shared.subjects) == (held_as, held_as == "file", 80)
    assert "slice0" not in text_of(results)


def test_a_flawless_model_on_few_patients_is_no_proof(tmp_path):
    results = evaluate(tmp_path, SCANS | {"predicted": SCANS["truth"]}, require={"recall": 0.98})
    assert (results.verdict, facts_of(found(results)[0]).shared.alike) == ("inconclusive", "labels")


def test_each_group_and_each_comparison_is_read_again(tmp_path):
    table = SCANS | {"old": SCANS["predicted"], "side": np.arange(1200) % 2}
    table["new"] = table.pop("predicted")
    settings = {
        "models": {"old": "predicted", "new": "predicted"},
        "require": [{"metric": "recall", "max_drop": 0.03, "in_each": "side"}],
    }
    results = evaluate(tmp_path, table, **settings)
    declared = evaluate(tmp_path, table, columns={"cluster": "mrn"}, **settings)
    assert [r.detail.doubt for r in results.requirements] == ["repeated"] * 2
    lows = [r.detail.reading.comparison.low for r in results.requirements]
    assert lows == pytest.approx([r.detail.comparison.low for r in declared.requirements])
    assert len(found(results)) == 1


def test_a_sample_of_a_large_file_gives_nearly_the_same_interval(tmp_path, monkeypatch):
    table = simulated.patients(seeded(), 400, 30, spread=2).table | {"id": np.arange(12_000)}
    low, high = limits_of(evaluate(tmp_path, table, columns={"cluster": "mrn"}))
    monkeypatch.setattr(limits, "MAX_REVIEWED_ROWS", 4_000)
    monkeypatch.setattr(limits, "REVIEW_SAMPLE", 4_000)
    facts = facts_of(found(evaluate(tmp_path, table))[0])
    assert facts.shared.is_sample
    assert facts.lead.recounted.value == pytest.approx(facts.lead.reported.value)
    assert facts.lead.recounted.high - facts.lead.recounted.low == pytest.approx(high - low, rel=0.2)


@pytest.mark.parametrize("kept", ["truth score glucose age", "truth predicted glucose age"])
@pytest.mark.parametrize("times", [[2], [1, 1, 4], [1, 1, 1, 2, 2, 3, 4, 5, 6]])
def test_copied_rows_are_counted_once(tmp_path, times, kept):
    once = evaluate(tmp_path, simulated.copied(seeded(), 200, [1], kept).table)
    results = evaluate(tmp_path, simulated.copied(seeded(), 200, times, kept).table)
    (finding,) = found(results)
    assert finding.code == "repeated-rows"
    assert facts_of(finding).lead.recounted.limits == pytest.approx(limits_of(once), abs=0.005)
    assert not found(once)


def test_a_join_that_adds_a_column_shows_in_the_scores(tmp_path):
    table = simulated.copied(seeded(), 200, [3], "truth score").table | {
        "drug": seeded().integers(0, 50, 600)
    }
    assert not facts_of(found(evaluate(tmp_path, table))[0]).copied.is_whole


def leaves():
    """Cases in one leaf nearly always share their class, and neighbouring leaves often do not."""
    random = seeded()
    leaf = np.repeat(np.arange(900), random.geometric(0.6, 900))
    score = random.random(900).round(6)
    truth = (random.random(900) < score)[leaf] ^ (random.random(len(leaf)) < 0.02)
    return {"truth": truth.astype(int), "score": score[leaf]}


@pytest.mark.parametrize("decimals", [3, 4, 6])
@pytest.mark.parametrize("with_site", [False, True])
def test_an_oversampled_class_is_counted_once(tmp_path, decimals, with_site):
    random, truth = seeded(), (np.arange(2000) < 60).astype(int)
    score = simulated.expit(2 * random.normal(2 * truth) - 5.5).round(decimals)
    table = {"truth": truth, "score": score} | ({"site": np.arange(2000) % 3} if with_site else {})
    rows = np.append(np.arange(2000), random.integers(0, 60, 1880))
    settings = {"threshold": 0.02, "require": {"precision": 0.7}}
    assert not found(evaluate(tmp_path, table, **settings))

    results = evaluate(tmp_path, {name: own[rows] for name, own in table.items()}, **settings)
    ((requirement,), (finding,)) = results.requirements, found(results)
    assert (requirement.outcome, finding.code) == ("inconclusive", "repeated-rows")
    assert requirement.detail.reading.estimate.value == pytest.approx(truth[score >= 0.02].mean(), abs=0.01)


def test_ties_are_not_copies(tmp_path):
    assert not found(evaluate(tmp_path, leaves()))


def test_copies_are_counted_apart_from_ties(tmp_path):
    results = evaluate(tmp_path, {name: np.tile(column, 2) for name, column in leaves().items()})
    assert facts_of(found(results)[0]).copied.distinct == len(leaves()["truth"])
    assert "taken to be independent" not in text_of(results)


def items(each, spread=1.5):
    """Everyone answers `each` items in each of six cells, which the model cannot tell apart."""
    random = seeded()
    person, cell = np.divmod(np.arange(900 * each) // each, 6)
    odds = random.normal(size=150)[person] + cell / 2 - 1.5
    truth = random.random(len(odds)) < simulated.expit(odds + random.normal(0, spread, 150)[person])
    return {"truth": truth.astype(int), "score": simulated.expit(odds), "cell": cell, "person": person}


@pytest.mark.parametrize("each", [2, 3, 8])
def test_tied_rows_that_differ_in_truth_are_no_copies(tmp_path, each):
    table = items(each)
    (finding,) = found(evaluate(tmp_path, table))
    assert (finding.code, facts_of(finding).shared.column) == ("repeated-subjects", "person")
    assert not found(evaluate(tmp_path, {name: table[name] for name in ("truth", "score")}))
    twice = {name: np.tile(column, 2) for name, column in table.items()}
    assert facts_of(found(evaluate(tmp_path, twice))[0]).copied.distinct == 900 * each


def test_a_few_labels_that_differ_leave_copies_unless_subjects_explain_them(tmp_path):
    table = {name: np.tile(column, 2) for name, column in items(1).items()}
    table["truth"][:900:25] ^= 1
    assert [own.code for own in found(evaluate(tmp_path, table))] == ["repeated-subjects"]
    del table["person"]
    assert [own.code for own in found(evaluate(tmp_path, table))] == ["repeated-rows"]


def by_person(gain, spread):
    """Recall has independent mistakes. The new model's false alarms come by person, and the old one's too."""
    random, person, truth = seeded(), np.arange(4000) // 40, np.arange(4000) % 2
    missed = random.random(4000) < 0.2
    alarms = (
        random.random(4000) < simulated.expit(random.normal(m, spread, 100))[person] for m in (-1, gain - 1)
    )
    old, new = (np.where(truth, ~missed, own).astype(int) for own in alarms)
    return {"truth": truth, "old": old, "new": new, "person": person}


def test_subjects_matter_if_they_widen_any_priority(tmp_path):
    table = by_person(0, 2)
    table["predicted"], _ = table.pop("new"), table.pop("old")
    assert not found(evaluate(tmp_path, table, priority=["recall"]))
    (finding,) = found(evaluate(tmp_path, table, priority=["recall", "specificity"]))
    assert facts_of(finding).lead.metric == "specificity"


@pytest.mark.parametrize(
    ("report", "severity"), [("standard", "warning"), ("appendix", "warning"), ("release", "note")]
)
def test_subjects_matter_if_they_overturn_a_difference(tmp_path, report, severity):
    table, models = by_person(0.6, 2), {"old": "predicted", "new": "predicted"}
    settings = {"report": report, "priority": ["recall", "specificity"], "require": {"recall": 0.5}}
    results = evaluate(tmp_path, table, models, **settings)
    declared = evaluate(tmp_path, table, models, columns={"cluster": "person"}, **settings)
    (finding,) = found(results)
    changed = facts_of(finding).difference
    same = next(own for own in declared.detail.pairs[0].comparisons if own.metric == "specificity")
    assert (finding.severity, changed.is_overturned) == (severity, True)
    assert changed.comparison.limits == pytest.approx(same.limits)
    assert "the difference in specificity (new minus old)" in text_of(results)


def by_region(gap):
    """Misses come by person, and more often in the south."""
    random, person, truth = seeded(), np.arange(4000) // 40, np.arange(4000) % 2
    south = np.arange(100) % 2
    wrong = (
        random.random(4000) < simulated.expit(random.normal(-2.5, 1.5, 50).repeat(2) + gap * south)[person]
    )
    region = np.array(["north", "south"])[south[person]]
    return {"truth": truth, "predicted": truth ^ wrong, "person": person, "region": region}


BY_REGION = {"priority": ["recall"], "require": {"specificity": 0.3}, "slices": ["region"]}


@pytest.mark.parametrize("report", ["standard", "appendix"])
def test_subjects_that_overturn_a_weak_subgroup_lead_the_box(tmp_path, report):
    table, settings = by_region(0.5), BY_REGION | {"report": report}
    results = evaluate(tmp_path, table, **settings)
    declared = evaluate(tmp_path, table, columns={"cluster": "person"}, **settings)
    (finding,) = found(results)
    group = facts_of(finding).overturned[0]
    same = next(own for own in declared.models[0].slices if own.value == group.value)
    assert group.holm_p == pytest.approx(same.detail.contrasts["recall"].holm_p)
    assert [own.code for own in Standing(results).catches] == [results.headline.finding] == [finding.code]
    assert "no longer shown to be lower" in text_of(results)
    accepted = evaluate(tmp_path, table, review={"accept": {finding.code: "A feature."}}, **settings)
    assert "weak-slice" in [own.code for own in Standing(accepted).every_catch]


@pytest.mark.parametrize(("gap", "is_overturned"), [(0.5, True), (2, False)])
def test_subjects_of_a_sample_overturn_a_subgroup_too(tmp_path, monkeypatch, gap, is_overturned):
    monkeypatch.setattr(limits, "MAX_REVIEWED_ROWS", 2_000)
    monkeypatch.setattr(limits, "REVIEW_SAMPLE", 2_000)
    table = by_region(gap) | {"age": seeded().random(4000)}
    facts = facts_of(found(evaluate(tmp_path, table, **BY_REGION))[0])
    assert (facts.shared.is_sample, bool(facts.overturned)) == (True, is_overturned)


def test_subjects_leave_a_subgroup_that_is_weak_on_either_reading(tmp_path):
    results = evaluate(tmp_path, by_region(2), **BY_REGION)
    assert not facts_of(found(results)[0]).overturned
    assert results.headline.finding in ("weak-slice", "hidden-weak-group")


def test_subjects_free_no_release_of_a_weak_subgroup(tmp_path):
    table = by_region(0.5)
    table["new"], table["old"] = table["predicted"], table.pop("predicted")[::-1] ^ 1
    settings = BY_REGION | {"report": "release"}
    results = evaluate(tmp_path, table, {"old": "predicted", "new": "predicted"}, **settings)
    assert "new" in [own.model for own in facts_of(found(results)[0]).overturned]
    assert not overturned_groups(results, "new")


def test_counts_are_not_copies(tmp_path):
    table = simulated.cases(seeded(), 200) | {"n": [3] * 200}
    assert not found(evaluate(tmp_path, table, columns={"count": "n"}))
    twice = {name: np.tile(column, 2) for name, column in table.items()}
    assert facts_of(found(evaluate(tmp_path, twice, columns={"count": "n"}))[0]).copied.distinct == 200


@pytest.mark.parametrize("make", simulated.SOUND)
def test_sound_studies_draw_nothing(tmp_path, make):
    assert not found(evaluate(tmp_path, make(seeded(), 3_000).table, require={"recall": 0.7}))


@pytest.mark.parametrize("weak", ["trend", "one group"])
def test_a_weak_group_is_not_taken_for_subjects(tmp_path, weak):
    random = seeded()
    x, truth = random.integers(0, 70, 1500), random.integers(0, 2, 1500)
    wrong = random.random(1500) < np.where(x > 55 if weak == "trend" else x == 30, 0.7, 0.05)
    assert not found(evaluate(tmp_path, {"truth": truth, "predicted": truth ^ wrong, "x": x}))


@pytest.mark.parametrize(("step", "is_taken"), [(25, False), (27, True)])
def test_round_amounts_name_no_subjects(tmp_path, step, is_taken):
    table = simulated.patients(seeded(), 80, 15, 2, "origin").table
    assert bool(found(evaluate(tmp_path, table | {"origin": step * table["origin"]}))) == is_taken


@pytest.mark.parametrize("report", ["standard", "appendix"])
def test_of_several_models_the_figure_names_its_own(tmp_path, report):
    table = {
        "truth": SCANS["truth"],
        "mrn": SCANS["mrn"],
        "first": SCANS["predicted"],
        "second": SCANS["truth"],
    }
    models = dict.fromkeys(("first", "second"), "predicted")
    results = evaluate(tmp_path, table, models, report=report)
    about = facts_of(found(results)[0]).about
    assert re.search(
        rf"(related|by subject), \w+ (for {about} is|was .{{,60}}\) for {about})", text_of(results)
    )


def test_a_column_that_copies_the_class_names_no_subjects(tmp_path):
    truth = np.repeat(["a", "b", "c", "d"], 50)
    table = {"truth": truth, "predicted": np.r_[["b"], truth[1:]], "recording": np.char.add("r_", truth)}
    assert not found(evaluate(tmp_path, table, priority="balanced"))
    several = table | {"recording": np.repeat(np.arange(20), 10)}
    assert found(evaluate(tmp_path, several, priority="balanced"))


def numbered(sizes, name="family"):
    """Cases that share a number are right or wrong together."""
    rng, number = seeded(), np.repeat(np.arange(1, len(sizes) + 1), sizes)
    truth = rng.integers(0, 2, len(number))
    is_right = rng.random(len(number)) < np.where(number % 2, 0.95, 0.55)
    return {"truth": truth, "predicted": np.where(is_right, truth, 1 - truth), name: number}


TAILING = [180, 310, 240, 280, 120, 50, 15, 8, 3, 1, 2]


@pytest.mark.parametrize(
    ("sizes", "name", "are_subjects"),
    [
        (TAILING, "family", False),
        (TAILING, "family_id", True),
        ([110] * 11, "patient", True),
        ([120, 300, 15, 240, 50, 180, 8, 280, 90, 200, 12], "patient", True),
    ],
)
def test_a_count_is_no_subject(tmp_path, sizes, name, are_subjects):
    assert bool(found(evaluate(tmp_path, numbered(sizes, name)))) == are_subjects


def in_sites(spread, name="school", sites=40, as_text=False):
    """Each site has both classes, and `spread` is that of its own effect on the log odds of a mistake."""
    rng, site = seeded(), np.repeat(np.arange(sites), 100)
    truth = rng.integers(0, 2, len(site))
    wrong = rng.random(len(site)) < simulated.expit(rng.normal(-1.7, spread, sites)[site])
    return {"truth": truth, "predicted": truth ^ wrong, name: np.char.mod("S%d" if as_text else "%d", site)}


@pytest.mark.parametrize("report", ["standard", "appendix"])
@pytest.mark.parametrize(("name", "as_text"), [("school", False), ("Study centre", True), ("siteID", False)])
def test_a_pass_must_allow_for_the_sites_of_a_study(tmp_path, report, name, as_text):
    table = in_sites(0.7, name, as_text=as_text)
    declared = evaluate(tmp_path, table, columns={"cluster": name})
    results = evaluate(tmp_path, table, report=report, require=between(evaluate(tmp_path, table), declared))
    (requirement,) = results.requirements
    assert requirement.outcome == "inconclusive"
    assert requirement.detail.reading.estimate.limits == pytest.approx(limits_of(declared))
    assert "40 sites" in text_of(results)
    assert "subject" not in text_of(results).replace("repeated-subjects", "")


@pytest.mark.parametrize("name", ["treating_hospital", "hosp_id", "enrolling site", "School attended"])
def test_a_site_may_have_a_longer_name(tmp_path, name):
    assert facts_of(found(evaluate(tmp_path, in_sites(0.7, name, as_text=True)))[0]).shared.are_sites


def test_listed_sites_are_clusters_too_unless_each_is_judged(tmp_path):
    table = in_sites(0.7, as_text=True)
    assert found(evaluate(tmp_path, table, slices=["school"]))
    assert not found(
        evaluate(tmp_path, table, require=[{"metric": "recall", "target": 0.3, "in_each": "school"}])
    )


@pytest.mark.parametrize(("spread", "name"), [(0, "school"), (0.7, "occupation"), (0.7, "tumour_site")])
def test_like_sites_and_a_feature_are_no_clusters(tmp_path, spread, name):
    assert not found(evaluate(tmp_path, in_sites(spread, name, as_text=True)))


def test_a_release_serves_the_sites_that_it_was_tested_on(tmp_path):
    table = in_sites(0.7)
    table["old"], table["new"] = table["predicted"] * (np.arange(4000) % 9 > 0), table.pop("predicted")
    assert not found(evaluate(tmp_path, table, {"old": "predicted", "new": "predicted"}, report="release"))


def test_a_weak_site_is_still_named_among_sites_that_differ(tmp_path):
    table = in_sites(0.7, as_text=True)
    table["predicted"] = table["predicted"] * (table["school"] != "S7")
    results = evaluate(tmp_path, table, require={"recall": 0.6})
    assert (results.headline.finding, len(found(results))) == ("hidden-weak-group", 1)
    assert "school is “S7”" in text_of(results)


@pytest.mark.parametrize("accept", [{}, {"repeated-subjects": "They are independent."}])
def test_suspected_subjects_never_hide_a_loss_behind_a_green_box(tmp_path, accept):
    table = numbered([110] * 11, "patient")
    table["old"], table["ward"] = table.pop("predicted"), np.where(table["patient"] == 1, "a", "b")
    table["new"] = table["old"] * ((table["ward"] == "b") | (table["truth"] == 0))
    settings = {"report": "release", "require": {"recall": 0.2}, "review": {"accept": accept}}
    results = evaluate(tmp_path, table, {"old": "predicted", "new": "predicted"}, **settings)
    leading = "hidden-weak-group" if accept else "repeated-subjects"
    assert (results.verdict, results.headline.tone, results.headline.finding) == ("met", "amber", leading)
    told = "finds 1 group that does worse than with old: recall falls from"
    assert (told in text_of(results)) == (not accept)
    assert all(
        f.detail["hidden"]["gravest"]["conditions"][0]["kind"] == "withheld"
        for f in found(results)
        if not accept
    )


def test_an_open_gate_says_so_if_the_estimate_is_a_gain(tmp_path):
    row = np.arange(60)
    table = {"truth": row % 2, "old": row % 2 ^ (row < 10), "new": row % 2 ^ ((row > 5) & (row < 14))}
    settings = {"report": "release", "require": [{"metric": "accuracy", "max_drop": 0.02}]}
    text = text_of(evaluate(tmp_path, table, {"old": "predicted", "new": "predicted"}, **settings))
    assert "accuracy looks better than for old (+3.3 points), but the data cannot rule out a loss" in text


def weak_ward():
    """Both models miss every case of one patient, who is a whole ward."""
    table = numbered([110] * 11, "patient")
    table["ward"] = np.where(table["patient"] == 1, "a", "b")
    table["old"] = table.pop("predicted") * ((table["ward"] == "b") | (table["truth"] == 0))
    return table | {"new": np.where(np.arange(1210) % 97 == 0, table["truth"], table["old"])}


def test_a_weakness_that_the_baseline_shares_holds_nothing_for_being_in_doubt(tmp_path):
    models = {"old": "predicted", "new": "predicted"}
    results = evaluate(tmp_path, weak_ward(), models, report="release", require={"recall": 0.2})
    assert results.detail.may_ship
    assert "The search, and the intervals of any group that it found, also allow" in text_of(results)
