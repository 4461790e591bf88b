"""The rule, against its definition and against independent arithmetic."""

import numpy as np
import pytest
from sklearn.metrics import brier_score_loss, roc_auc_score

from benchmarks.alerts import BASELINE, Feed, delay, episodes
from reportgen import pipeline
from reportgen.config import config_from
from reportgen.results.watches import Raised
from reportgen.stats.pooled_auc import auc_sums
from reportgen.stats.ranking import Ranking
from tests.support.logs import Site, alerts, counted, day, lead, replayed, rows, spans


def recall_watch(*found, raised=()):
    """After 14 nights of 90 in 100. None is a night without positives."""
    positives = [(0, 0) if hits is None else (hits, 100 - hits) for hits in [90] * 14 + list(found)]
    return replayed([counted(night, *own) for night, own in enumerate(positives)], raised).metrics[0]


def versions(*runs):
    """Each run is a version's name, its nights, and its hits among 100."""
    nights = [(name, hits) for name, length, hits in runs for _ in range(length)]
    return [counted(night, hits, 100 - hits, version=name) for night, (name, hits) in enumerate(nights)]


def test_the_stated_trigger_is_where_28_nights_alert():
    hits = int(recall_watch().trigger * 100)
    assert (recall_watch(*[hits] * 28).is_open, recall_watch(*[hits + 1] * 28).is_open) == (True, False)


def test_a_small_drop_is_seen_by_a_long_window_and_lasts_as_long_as_it_does():
    watch = recall_watch(*[84] * 300)
    ((began, ended),) = spans(watch)
    assert (began > 14 + 7, ended) == (True, None)
    assert (watch.evidence.first, watch.evidence.value) == (day(14), 0.84)


def test_a_slow_drift_is_seen_against_the_baseline():
    watch = recall_watch(*(90 - night // 100 for night in range(800)))
    assert (watch.is_open, watch.reference) == (True, None)


def test_an_alert_ends_on_evidence_of_recovery_and_does_not_hide_the_next():
    (began, ended), again = spans(recall_watch(10, 10, *[90] * 12, 10))
    assert (began, again) == (14, (28, None))
    assert 16 + 2 < ended <= 16 + 7


def test_neither_one_good_night_nor_a_partial_recovery_ends_an_alert():
    assert spans(recall_watch(*[70] * 5, 92, *[70] * 5)) == [(14, None)]
    assert spans(recall_watch(10, *[84] * 200)) == [(14, None)]


def test_a_perfect_baseline_can_be_recovered():
    nights = [counted(night, *((50, 50) if night == 14 else (100, 0))) for night in range(24)]
    assert spans(replayed(nights).metrics[0])[0][1] is not None


def test_a_night_without_positives_neither_begins_nor_ends_an_alert():
    assert spans(recall_watch(10, *[None] * 30)) == [(14, None)]
    assert recall_watch(90, None).assessed == day(14)


def test_an_alert_that_was_reported_on_less_evidence_stays_open_until_recovery():
    raised = [Raised(metric="recall", began=day(14), open_on=day(15))]
    assert spans(recall_watch(80, 86)) == []
    assert spans(recall_watch(80, 86, raised=raised)) == [(14, None)]
    assert spans(recall_watch(80, 86, *[90] * 10, raised=raised))[0][1] is not None


@pytest.mark.parametrize(("false_alarms", "expected"), [(90, []), (500, [(14, None)])])
def test_rare_mistakes_count_inside_the_margin_once_they_double(false_alarms, expected):
    nights = [counted(n, fp=50 if n < 14 else false_alarms, tn=100_000) for n in range(40)]
    assert spans(replayed(nights).metrics[1]) == expected


@pytest.mark.parametrize(
    ("runs", "began"),
    [
        pytest.param([("a", 100, 80), ("b", 14, 98), ("b", 5, 80)], 114, id="its own past"),
        pytest.param([("a", 100, 80), ("b", 14, 98), ("c", 5, 80)], 114, id="its predecessor"),
        pytest.param([(f"w{n}", 7, 90 if n < 3 else 60) for n in range(4)], 21, id="retrained weekly"),
        pytest.param([(f"d{n}", 1, 90 if n < 20 else 60) for n in range(22)], 20, id="retrained daily"),
    ],
)
def test_a_version_is_held_to(runs, began):
    watch = replayed(versions(*runs)).metrics[0]
    assert spans(watch) == [(began, None)]
    assert watch.reference_version == ("b" if began == 114 else None)


def test_a_rollback_is_not_held_to_the_recall_of_a_version_that_flagged_everything():
    faulty = [counted(night, 100, 0, 200, 0, version="b") for night in range(20, 30)]
    nights = [*versions(("a", 20, 90)), *faulty, *(counted(night, version="a") for night in range(30, 60))]
    recall, specificity = replayed(nights).metrics
    assert (spans(recall), spans(specificity)[0][0], specificity.is_open) == ([], 20, False)


def test_the_simulation_sees_drops_and_not_steady_years():
    random = np.random.default_rng(0)
    assert [episodes(Feed(20), random, BASELINE + 365) for _ in range(3)] == [[]] * 3
    assert 1 <= delay(Feed(100).falling(0.2), random) <= 3


def test_prevalence_alone_is_explained_and_is_no_alert(tmp_path):
    site = Site(tmp_path).steady(4)
    site.write("rarer", *(rows(night, 18, 2, 30, 270) for night in range(4, 11)))
    results = site.run(10)
    (finding,) = results.findings
    assert (finding.code, finding.severity, results.alerts) == ("prevalence-shift", "note", [])
    assert finding.detail["precision"] == pytest.approx({"before": 0.75, "expected": 0.375, "now": 0.375})


def test_a_drop_is_placed_in_its_slice(tmp_path):
    site = Site(tmp_path, slices=["site"])
    site.write(
        "a",
        *(rows(night, site=name) for night in range(4) for name in "AB"),
        rows(4),
        rows(4, 5, 45, site="B"),
    )
    results = site.run(4)
    group = lead(results).place.group
    assert (alerts(results), group.value, group.now, group.before) == ([4], "B", (5, 50), (180, 200))


def test_each_class_is_watched_though_a_night_lacks_one(tmp_path):
    def night(number, **answers):
        return "".join(f"{day(number)},{truth},{answer},A\n" * 60 for truth, answer in answers.items())

    site, header = Site(tmp_path, slices=["site"]), "time,truth,predicted,site\n"
    site.write("a", *(night(n, cat="cat", dog="dog", fox="fox") for n in range(4)), header=header)
    site.run(3)
    site.write("b", night(4, dog="dog", fox="dog"), header=header)
    results = site.run(4)
    assert results.task == "multiclass"
    stored = results.model_dump(mode="json")["alerts"]
    assert [(own["metric"], own["class"]) for own in stored] == [("recall", "fox"), ("flag_rate", "dog")]
    assert alerts(site.run(5), None) == [5]


def test_a_night_has_the_numbers_of_a_standard_report(tmp_path):
    random = np.random.default_rng(3)
    truth = random.random((3, 400)) < 0.3
    score = (1 / (1 + np.exp(1 - random.normal(2 * truth)))).round(2)
    site = Site(
        tmp_path, priority=["f1", "brier"], threshold=0.4, slices=["site"], nightly={"baseline_nights": 2}
    )
    for n in range(3):
        lines = (
            f"{i},{day(n)},{'AB'[i % 2]},{y:d},{p}\n"
            for i, (y, p) in enumerate(zip(truth[n].tolist(), score[n], strict=True))
        )
        site.write(f"n{n}", *lines)
    results = site.run(2)
    same = {
        "predictions": str(site.logs / "n2.csv"),
        "priority": ["f1", "brier"],
        "threshold": 0.4,
        "slices": ["site"],
    }
    nightly, standard = results.models[0], pipeline.evaluate(config_from(same))[1].models[0]
    assert (nightly.counts, nightly.threshold) == (standard.counts, standard.threshold)
    assert nightly.slices[1].metrics["recall"] == standard.slices[1].metrics["recall"]
    for name, wanted in standard.metrics.items():
        own = nightly.metrics[name]
        assert (own.value, own.low, own.high) == pytest.approx((wanted.value, wanted.low, wanted.high)), name

    pooled = results.detail.nightly.baseline.metrics
    assert pooled["brier"].value == pytest.approx(brier_score_loss(truth[:2].ravel(), score[:2].ravel()))
    areas = [roc_auc_score(truth[n], score[n]) for n in range(2)]
    assert pooled["roc_auc"].value == pytest.approx(np.average(areas, weights=truth[:2].sum(1)))
    limits = auc_sums(Ranking.of(score[2], truth[2], np.ones(400))).limits(0.95)
    assert limits == pytest.approx(standard.metrics["roc_auc"].limits)
