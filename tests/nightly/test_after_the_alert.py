"""What the box says as a fault deepens, is repaired, or turns out to be a trade."""

import pytest

from reportgen.config import config_from
from reportgen.errors import ReportgenError
from reportgen.judge.statements.night_alert import AlertOpen
from reportgen.judge.statements.night_checks import GroupsRecovering, Recovering
from reportgen.judge.statements.night_notes import GroupsFell
from reportgen.nightly.monitor import Monitor
from reportgen.nightly.versions import series_by_version
from reportgen.render.night_view import NightView
from reportgen.render.nightly_pages import summary
from reportgen.results.tallies import GroupCells
from tests.support.logs import Site, counted, day, lead, rows, said, timeline

STEADY = [(56, 56)] * 20


def judged(history, priority="balanced", **nightly):
    settings = {"predictions": "logs", "priority": priority, "slices": ["site"], "nightly": nightly}
    return Monitor(history, history[-1].date, config_from({"report": "nightly"} | settings), []).results()


def at_sites(found, sizes=(100, 100)):
    """Each night has the hits at sites A and B."""

    def night(number, hits):
        groups = [
            GroupCells(column="site", value=site, cells=[(1, 1, own), (1, 0, size - own)])
            for site, own, size in zip("AB", hits, sizes, strict=True)
        ]
        return counted(number, sum(hits), sum(sizes) - sum(hits), groups=groups)

    return [night(number, hits) for number, hits in enumerate(found)]


def test_a_partly_affected_first_night_makes_no_further_fall():
    alert = lead(judged(at_sites([*STEADY, (50, 20), (14, 14), (14, 14)])))
    watch = alert.watches[0]
    assert (alert.further, watch.evidence.value, watch.prior.value) == (None, 0.14, 0.35)
    assert (watch.onset.likeliest, alert.level_from) == (day(20), day(21))


@pytest.mark.parametrize("nights", [8, 12, 20])
def test_a_drift_makes_no_further_fall(nights):
    drift = [(own, own) for own in range(530, 0, -20)[:nights]]
    assert lead(judged(at_sites([(560, 560)] * 20 + drift, (1000, 1000)))).further is None


@pytest.mark.parametrize(
    ("latest", "expected"),
    [([(12, 6)], [None]), ([(40, 2)], ["B"]), ([(8, 8)] * 3 + [(40, 40)] * 2, [])],
    ids=["everywhere", "in one group", "undone"],
)
def test_a_further_fall_names_a_group_only_if_it_fell_more_than_the_rest(latest, expected):
    fall = lead(judged(at_sites([*STEADY, *[(40, 40)] * 8, *latest]))).further
    assert ([fall.slice and fall.slice.value] if fall else []) == expected


def test_a_repair_leads_before_the_alert_ends_and_no_baseline_is_advised():
    results = judged(at_sites([*STEADY, *[(20, 20)] * 5, (52, 50)]))
    (back,) = lead(results).checks
    assert (type(lead(results)), results.headline.tone) == (Recovering, "red")
    assert (back.now.first, back.now.value, back.fell_to, back.usual) == (day(25), 0.51, 0.2, 0.56)
    assert (said(results, AlertOpen), said(results, GroupsFell)) == (None, None)
    assert "baseline_from" not in summary(results)


@pytest.mark.parametrize(
    ("latest", "level_from"), [([(38, 38)] * 2, 25), ([(54, 54), (20, 20), (20, 20)], 26), ([], 20)]
)
def test_a_partial_repair_or_a_relapse_is_no_recovery(latest, level_from):
    results = judged(at_sites([*STEADY, *[(20, 20)] * 5, *latest]))
    assert (type(lead(results)), said(results, Recovering)) == (AlertOpen, None)
    assert lead(results).level_from == day(level_from)


def test_a_recovery_names_the_group_that_fell_and_the_columns_that_lag():
    results = judged(at_sites([*STEADY, *[(56, 4)] * 8, (54, 52)]))
    told = "deepest where site is “B”: there, recall went from 56.0% to 4.0%, and is now 52 of 100"
    assert told in summary(results)
    assert NightView(results, results.detail.nightly).columns_with_fall == [28, 7]


def test_a_group_that_the_repair_missed_is_still_named():
    results = judged(at_sites([(560, 56)] * 20 + [(200, 20)] * 5 + [(570, 15)], (1000, 100)))
    assert [group.value for group in said(results, GroupsFell).falls[0].fallen] == ["B"]


def test_a_repair_that_leaves_the_whole_clearly_low_is_no_recovery():
    alert = lead(judged(at_sites([(560, 56)] * 20 + [(200, 20)] * 5 + [(550, 15)], (1000, 100))))
    assert (type(alert), alert.place.group.value, alert.watches[0].prior.value) == (AlertOpen, "B", 0.2)


@pytest.mark.parametrize(("alerts", "kind"), [(False, GroupsRecovering), (True, Recovering)])
def test_a_groups_repair_is_told_too(alerts, kind):
    history = at_sites([(560, 28)] * 20 + [(560, 4)] * 5 + [(560, 25)], (1000, 50))
    results = judged(history, alert_on_groups=alerts)
    assert (type(lead(results)), lead(results).checks[0].check.slice.value) == (kind, "B")
    assert "back near the usual level" in summary(results)


def released(tp, tn):
    """The night before the release is a little low by chance."""
    old = [counted(n, 168, 132, 140 + 25 * (n == 29), 560 - 25 * (n == 29), version="1") for n in range(30)]
    return old + [counted(n, tp, 300 - tp, 700 - tn, tn, version="2") for n in range(30, 40)]


def test_a_trade_is_told_whole_and_dated_by_its_release():
    alert = lead(judged(released(195, 525)))
    assert ([watch.metric for watch in alert.watches], alert.risen, alert.lead) == (
        ["specificity"],
        "recall",
        "f1",
    )
    assert (
        alert.watches[0].onset.likeliest == alert.level_from == day(30) < alert.watches[0].episodes[0].began
    )


@pytest.mark.parametrize(("tp", "tn"), [(168, 525), (60, 650)], ids=["nothing gained", "broken"])
def test_damage_is_no_trade(tp, tn):
    assert lead(judged(released(tp, tn))).risen is None


def test_versions_stay_as_typed(tmp_path):
    site, names = Site(tmp_path, columns={"time": "time", "version": "site"}), ["2", "2.0", "2.1", "2.10"]
    site.write("log", *(rows(0, site=name, tag=name) for name in names))
    results = site.run(0)
    assert sorted(model.name for model in results.models) == names
    assert results.detail.side_by_side.are_versions


@pytest.mark.parametrize(("is_typed", "changes"), [(False, []), (True, [("2", "2.0")])])
def test_an_older_historys_spelling_makes_no_release(is_typed, changes):
    history = [
        counted(0, version="2", version_as_typed=is_typed),
        counted(1, version="2.0", version_as_typed=True),
    ]
    found = timeline(series_by_version(history, day(1))["2.0"]).changes
    assert [(change.before, change.after) for change in found] == changes


def test_a_folder_of_another_configs_nights_is_refused_while_that_config_exists(tmp_path):
    first, second = (Site(tmp_path / name).steady(2) for name in "ab")
    second.run(0)
    first.run(0)
    second.out, before = first.out, first.files()
    with pytest.raises(ReportgenError, match="holds the nightly reports of"):
        second.run(0)
    assert first.files() == before
    first.run(1)
    first.config.unlink()
    second.run(1)
