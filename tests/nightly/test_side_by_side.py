"""Versions from the logs, and models that run side by side."""

import json

import pytest

from reportgen import ReportgenError, pipeline
from reportgen.nightly.history import read_history
from reportgen.results.stored import load_results
from tests.support.logs import HEADER, Site, day, rows
from tests.support.studies import text_of

BAD = {"tp": 10, "fn": 40}
VERSIONS, STACKED = {"time": "time", "version": "by"}, {"time": "time", "model": "by"}


def scored(by, night, **counts):
    return "".join(f"{line},{by}\n" for line in rows(night, **{"tag": by} | counts).splitlines())


def log(site, night, *texts):
    site.write(day(night), *texts, header=HEADER.strip() + ",by\n")


def recalls(results):
    """Each model's recall on each night."""
    found = {model.name: [] for model in results.models}
    for night in results.nights:
        found[night.model].append(night.metrics["recall"].value)
    return found


def alerting(results):
    return {alert.model for alert in results.alerts if alert.date == results.detail.nightly.night}


def changes(results):
    return [(change.date, change.after) for part in results.parts for change in part.detail.nightly.changes]


def test_each_row_of_a_night_counts_under_its_own_version(tmp_path):
    site = Site(tmp_path, columns=VERSIONS)
    log(site, 0, scored("1.1", 0))
    log(site, 1, scored("1.1", 1, pending=3), scored("1.10", 1, tp=40, fn=10))
    log(site, 2, scored("1.10", 2, tp=40, fn=10))
    log(site, 3, scored("1.1", 3))
    results = site.run(1)
    assert recalls(results) == {"1.1": [0.9, 0.9], "1.10": [0.9, 0.8]}
    parts = read_history(site.history).nights[day(1)].versions
    assert [(t.setup.version, t.pending, t.outputs.cases) for t in parts] == [
        ("1.1", 3, 203),
        ("1.10", 0, 200),
    ]
    assert recalls(site.run(3)) == {"model": [0.9, 0.9, 0.8, 0.9]}


@pytest.mark.parametrize(("bad", "good"), [("canary", "stable"), ("stable", "canary")])
def test_a_canary_and_the_version_beside_it_are_judged_apart(tmp_path, bad, good):
    site = Site(tmp_path, columns=VERSIONS)
    for night in range(22):
        counts = {bad: BAD if night >= 18 else {}, good: {}}
        canary = scored("canary", night, **counts["canary"]) * (night >= 15)
        log(site, night, scored("stable", night, fp=45, tn=405, **counts["stable"]), canary)
    for night in (20, 21):
        results = site.run(night)
        assert (alerting(results), results.passes) == ({bad}, False)
        assert not any(part.detail.nightly.withdrawn for part in results.parts)
        assert site.rendered.summary.startswith(f"{bad} – Alert")


@pytest.mark.parametrize("repeats", ["refuse", "last"])
def test_two_versions_may_score_one_case(tmp_path, repeats):
    site = Site(tmp_path, {"repeats": repeats}, columns=VERSIONS)
    log(site, 0, scored("v1", 0, tag=""), scored("v2", 0, tag="", **BAD))
    assert recalls(site.run(0)) == {"v1": [0.9], "v2": [0.2]}


def test_logs_from_before_the_version_column_still_count(tmp_path):
    site = Site(tmp_path).steady(2)
    site.run(1)
    site.configure(columns=VERSIONS | {"version": "bye"})
    log(site, 2, scored("v2", 2))
    with pytest.raises(ReportgenError, match="by"):
        site.run(2)
    site.configure(columns=VERSIONS)
    site.run(2)
    site.write("steady", rows(0), rows(1), rows(1, tag="late"))
    assert [night.n for night in site.run(2).nights] == [200, 400, 200]
    assert [t.setup.version for t in read_history(site.history).nights.values()] == [None, None, "v2"]


@pytest.mark.parametrize(("name", "is_suggested"), [("model_version", True), ("app_version", False)])
def test_a_version_column_is_suggested_and_not_used(tmp_path, name, is_suggested):
    site = Site(tmp_path)
    site.write("a", scored("v1", 0), scored("v2", 0), header=f"{HEADER.strip()},{name}\n")
    results = site.run(0)
    assert [model.n for model in results.models] == [400]
    assert any(g.setting == "columns.version" for g in results.detail.provenance.guesses) == is_suggested


@pytest.fixture
def shadowed(tmp_path):
    """Two models score the same cases, and the second fails on the last night."""
    site = Site(tmp_path, columns=STACKED)
    for night in range(16):
        log(
            site,
            night,
            scored("live", night, tag=""),
            scored("<New>", night, tag="", **BAD if night == 15 else {}),
        )
    return site


def test_the_gravest_model_leads_the_one_report(shadowed, tmp_path):
    results = shadowed.run(15, formats=["prometheus"])
    assert (alerting(results), results.passes, results.headline.tone) == ({"<New>"}, False, "red")
    assert {name: own[-2:] for name, own in recalls(results).items()} == {
        "live": [0.9, 0.9],
        "<New>": [0.9, 0.2],
    }
    assert "<New> – Alert" in text_of(results)
    assert "&lt;New&gt; – Alert" in (shadowed.out / "index.html").read_text()
    gauges = (shadowed.out / "metrics.prom").read_text().splitlines()
    states = {'"live"' in g: g[-3:] for g in gauges if g.startswith('reportgen_alert{metric="recall"')}
    assert states == {True: "0.0", False: "1.0"}
    own = json.loads((shadowed.out / "model-live/results.json").read_text())
    assert ([model["name"] for model in own["models"]], own["alerts"]) == (["live"], [])

    before = shadowed.files()
    shadowed.run(15, formats=["prometheus"])
    assert shadowed.files() == before
    stored = load_results(shadowed.out / "results.json")
    assert pipeline.save(stored, tmp_path / "again", [], None).summary == shadowed.rendered.summary


def test_each_model_has_its_own_messages(shadowed):
    shadowed.configure(nightly={"baseline_nights": 4, "notify_env": "REPORTGEN_TEST_UNSET"})
    shadowed.run(15)
    log(shadowed, 16, scored("live", 16, **BAD), scored("<New>", 16))
    shadowed.run(16)
    shadowed.run(16)
    titles = [notice.title for notice in read_history(shadowed.history).state.outbox]
    assert [("<New>" in title, "live" in title) for title in titles] == [(True, False), (False, True)]


def test_stacked_models_come_and_go_without_an_incident(tmp_path):
    site = Site(tmp_path, columns=STACKED)
    for night in range(6):
        log(site, night, scored("a", night))
    assert list(recalls(site.run(5))) == ["a"]
    log(site, 6, scored("a", 6), scored("b", 6))
    results = site.run(6)
    assert (recalls(results), results.passes) == ({"a": [0.9] * 7, "b": [0.9]}, True)
    log(site, 7, scored("b", 7))
    results = site.run(7)
    assert (list(recalls(results)), results.passes) == (["b"], True)
    assert [(own.model, own.last) for own in results.detail.side_by_side.absent] == [("a", day(6))]
    assert alerting(site.run(8)) == {"b"}


def test_a_model_that_joins_the_config_leaves_the_first_its_history(tmp_path):
    site = Site(tmp_path).steady(15)
    site.write("bad", rows(15, **BAD))
    site.run(15)
    (site.logs / "steady.csv").unlink()
    (tmp_path / "shadow").mkdir()
    site.configure(predictions={"shadow": "shadow", "live": "logs"})
    results = site.run(15)
    assert (recalls(results), alerting(results)) == ({"live": [0.9] * 15 + [0.2]}, {"live"})
    assert (changes(results), results.detail.side_by_side.absent[0].last) == ([], None)

    (tmp_path / "shadow/a.csv").write_text(HEADER + rows(16))
    site.write("more", rows(16, **BAD), rows(17, **BAD))
    assert alerting(site.run(16)) == {"live"}
    assert alerting(site.run("latest")) == {"live", "shadow"}  # it is listed, and has no rows

    site.configure(predictions="logs")
    results = site.run(17)
    assert (len(results.nights), alerting(results), changes(results)) == (18, {"model"}, [])


def test_a_shadow_may_add_its_column_to_the_logs_and_take_it_away(tmp_path):
    site = Site(tmp_path, predictions={"file": "logs", "columns": {"score": "score"}}).steady(2)
    site.run(1)
    live, shadow = site.settings["predictions"], {"file": "logs", "columns": {"score": "by"}}
    site.configure(predictions={"live": live, "shadow": shadow})
    log(site, 2, scored("0.3", 2))
    assert recalls(site.run(2)) == {"live": [0.9] * 3, "shadow": [0]}
    site.configure(predictions={"live": live})
    site.write("after", rows(2, tag="late"), rows(3))
    assert [night.n for night in site.run(3).nights] == [200, 200, 400, 200]


def test_the_baseline_model_inherits_a_history_when_the_logs_become_stacked(tmp_path):
    site = Site(tmp_path).steady(2)
    site.run(1)
    log(site, 2, scored("a", 2, **BAD), scored("b", 2))
    site.configure(columns=STACKED)
    with pytest.raises(ReportgenError, match="baseline: "):
        site.run(2)
    site.configure(baseline="b")
    results = site.run(2)
    assert (recalls(results), changes(results)) == ({"b": [0.9] * 3, "a": [0.2]}, [])


def test_a_torn_line_does_not_name_a_model(tmp_path):
    site = Site(tmp_path, columns=STACKED)
    log(site, 0, scored("live", 0), scored("live", 1)[:-3])
    assert list(recalls(site.run(0))) == ["live"]
    assert list(read_history(site.history).models) == ["live"]


def test_each_version_tells_what_its_logs_have_lost(tmp_path):
    site = Site(tmp_path, columns=VERSIONS)
    log(site, 0, scored("v1", 0), scored("v2", 0))
    site.run(0)
    log(site, 0, scored("v1", 0, tn=100))
    kept = {part.models[0].name: part.detail.nightly.kept[0] for part in site.run(0).parts}
    assert {name: (own.in_history[0], own.in_logs[0]) for name, own in kept.items()} == {
        "v1": (200, 165),
        "v2": (200, 0),
    }


@pytest.mark.parametrize("columns", [VERSIONS, STACKED])
@pytest.mark.parametrize(("old", "new", "has_moved"), [(1, 4, False), (1, 1, True)])
def test_traffic_that_moves_to_a_canary_is_no_change_in_volume(tmp_path, columns, old, new, has_moved):
    def fifths(by, night, n):
        return scored(by, night, tp=9 * n, fn=n, fp=3 * n, tn=27 * n)

    site = Site(tmp_path, columns=columns)
    log(
        site,
        0,
        *(fifths("old", night, 5) for night in range(35)),
        fifths("old", 35, old),
        fifths("new", 35, new),
    )
    parts = pipeline.evaluate(site.load(35))[1].parts
    assert any(shift.what == "volume" for part in parts for shift in part.detail.nightly.shifts) == has_moved
