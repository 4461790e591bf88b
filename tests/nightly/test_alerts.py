"""The rule, against its definition and against independent arithmetic."""

import numpy as np
import pytest
from scipy.stats import beta
from sklearn.metrics import brier_score_loss, roc_auc_score

from benchmarks.alerts import BASELINE, dropping, first_alert, steady
from reportgen import pipeline
from reportgen.config import config_from
from reportgen.config.nightly import Nightly
from reportgen.nightly.rules.alerts import watches
from reportgen.nightly.rules.timeline import timeline_of
from reportgen.stats.pooled_auc import auc_sums
from reportgen.stats.ranking import Ranking
from tests.support.logs import Site, alerts, day, lead, rows, tally


def recall_watch(*found, size=100):
    """After four nights of 90 in 100. None is a night without positives."""
    nights = [
        tally(
            night,
            cells=[(0, 0, 50), *([] if hits is None else [(1, 1, hits), (1, 0, size - hits)])],
            decided_by="labels",
        )
        for night, hits in enumerate([90] * 4 + list(found))
    ]
    return watches(timeline_of(nights, nights[-1].date, Nightly(baseline_nights=4)), 0.02)[0]


def spans(watch):
    return [((e.began - day(0)).days, e.ended and (e.ended - day(0)).days) for e in watch.episodes]


def test_an_alert_begins_exactly_where_the_definition_says():
    floor = beta.ppf(0.05 / 4, 360, 41) - 0.02
    most = max(hits for hits in range(100) if beta.isf(0.05 / (4 * 365 * 3), hits + 1, 100 - hits) < floor)
    assert recall_watch().floor == pytest.approx(floor)
    assert (spans(recall_watch(most)), spans(recall_watch(most + 1))) == ([(4, None)], [])


@pytest.mark.parametrize(("hits", "is_open"), [(79, False), (77, True)])
def test_the_best_case_is_below_the_line_just_when_an_alert_begins(hits, is_open):
    watch = recall_watch(*[hits] * 7)
    assert watch.ceiling.value == pytest.approx(beta.isf(0.05 / (4 * 365 * 3), 7 * hits + 1, 700 - 7 * hits))
    assert (watch.ceiling.nights, watch.is_open, watch.ceiling.value < watch.floor) == (7, is_open, is_open)


def test_the_stated_trigger_is_where_28_nights_alert():
    hits = int(recall_watch().trigger * 100)
    assert (recall_watch(*[hits] * 28).is_open, recall_watch(*[hits + 1] * 28).is_open) == (True, False)


def test_a_small_drop_is_seen_by_the_long_window():
    watch = recall_watch(*[79] * 28)
    assert watch.is_open
    assert (watch.evidence.last - watch.evidence.first).days > 7


def test_an_alert_ends_when_the_week_recovers_and_does_not_hide_the_next():
    assert spans(recall_watch(10, 10, *[90] * 12, 10)) == [(4, 12), (18, None)]


def test_a_few_cases_after_a_change_end_no_alert(tmp_path):
    site = Site(tmp_path).steady(4)
    site.write("after", rows(4, 10, 40), rows(5, 4, 0), *map(rows, range(6, 10)))
    site.run(4)
    site.configure(release={"version": "v2"})
    results = site.run(5)
    (watch,) = lead(results).watches
    assert (alerts(results), watch.too_few_to_end) == ([4, 5], True)
    assert (watch.evidence.last, watch.evidence.hits, watch.evidence.size) == (day(4), 10, 50)
    # Half of a usual week is 175 positives: night 8 brings them to 154, and night 9 to 204.
    assert alerts(site.run(9)) == [4, 5, 6, 7, 8]


def test_a_thin_week_ends_an_alert_only_with_the_nights_before_it():
    gap = [None] * 7
    assert spans(recall_watch(10, *gap, 90)) == [(4, None)]
    assert spans(recall_watch(10, *[*gap, 90] * 4)) == [(4, 36)]


def test_a_night_without_positives_neither_begins_nor_ends_an_alert():
    assert spans(recall_watch(10, *[None] * 30)) == [(4, None)]
    assert recall_watch(90, None).assessed == day(4)


def test_the_simulation_sees_drops_and_not_steady_years():
    random = np.random.default_rng(0)
    assert [first_alert(steady(20), random, BASELINE + 365) for _ in range(3)] == [np.inf] * 3
    assert 42 <= first_alert(dropping(100, 0.2), random, 60) < 49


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
    assert results.model_dump(mode="json")["alerts"] == [
        {"date": str(day(4)), "metric": "recall", "class": "fox"}
    ]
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
