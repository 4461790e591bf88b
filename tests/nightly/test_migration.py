"""Histories of earlier formats. Never write a sample again: a new format gets a sample of its own."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from reportgen.nightly.history import MIGRATIONS, open_history, read_history
from reportgen.nightly.history.memory import SeenFile, State
from reportgen.results.tallies import Tally
from tests.support.logs import Site, day, rows, sizes


def restored(site, sample):
    with closing(sqlite3.connect(site.history)) as db:
        db.executescript(Path(__file__).with_name(sample).read_text())
        tables = ("nights", "files", "state")
        return {table: dict(row[-2:] for row in db.execute(f"SELECT * FROM {table}")) for table in tables}


@pytest.mark.parametrize("sample", ["history-1.sql", "history-1-alert.sql"])
def test_every_record_of_version_1_survives(tmp_path, sample):
    site = Site(tmp_path)
    stored = restored(site, sample)
    with open_history(site.history) as history:
        history.save(history.memory)
    with closing(sqlite3.connect(site.history)) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (len(MIGRATIONS),)
    memory = read_history(site.history)
    assert list(memory.nights.values()) == list(map(Tally.model_validate_json, stored["nights"].values()))
    assert memory.files == {
        name: SeenFile.model_validate_json(text) for name, text in stored["files"].items()
    }
    assert memory.state == State(**json.loads(stored["state"]["state"]), lacks_outputs=True)


def test_an_open_alert_of_version_1_stays_with_its_model_when_another_joins(tmp_path):
    site = Site(tmp_path, slices=["site"], predictions={"new": "other", "live": "logs"})
    (tmp_path / "other").mkdir()
    restored(site, "history-1-alert.sql")
    results = site.run(5)
    assert {(alert.model, alert.date) for alert in results.alerts} == {("live", day(4)), ("live", day(5))}
    assert results.detail.nightly.withdrawn == []


def test_a_history_of_version_2_opens_whole(tmp_path):
    columns = {"time": "time", "model": "by", "version": "version"}
    site = Site(tmp_path, columns=columns, slices=["site"])
    restored(site, "history-2.sql")
    memory = read_history(site.history)
    live = memory.models["live"]
    assert (len(memory.state.incidents), len(memory.state.outbox)) == (1, 1)
    assert [name for name, seen in live.files.items() if seen.is_unfinished] == ["logs/b.csv"]
    assert [part.outputs.answers for part in live.nights[day(4)].versions] == [
        {0: 140, 1: 60},
        {0: 175, 1: 32},
    ]
    results = site.run(4)
    recalls = {model.name: model.metrics["recall"].value for model in results.models}
    assert recalls == {"live v1": 0.9, "live v2": 0.2, "shadow": 0.9}
    assert {(alert.model, alert.date) for alert in results.alerts} == {("live v2", day(4))}


def test_a_history_of_version_3_keeps_the_dates_that_its_runs_reported(tmp_path):
    site = Site(tmp_path)
    restored(site, "history-3.sql")
    (raised,) = read_history(site.history).state.raised
    assert (raised.began, raised.ended, raised.is_backdated) == (day(4), day(7), True)
    results = site.run(8)
    assert (sizes(results), results.passes) == ([200] * 9, True)


def test_a_history_of_version_4_keeps_each_groups_scores(tmp_path):
    site = Site(tmp_path, slices=["site"])
    restored(site, "history-4.sql")
    scores = read_history(site.history).nights[day(2)].outputs.group_scores
    assert scores["site"]["B"] == {24: [27], 31: [1], 36: [3], 41: [9]}
    assert sizes(site.run(2)) == [240] * 3


def test_a_history_of_version_5_keeps_the_alert_that_its_last_run_told_late(tmp_path):
    site = Site(tmp_path)
    restored(site, "history-5.sql")
    (alert,) = site.run(8).detail.nightly.ended_unreported
    assert (alert.began, alert.told_late, alert.was_missed) == (day(4), day(8), True)


def test_the_groups_scores_are_filled_in_from_the_logs_that_remain(tmp_path):
    site = Site(tmp_path, columns={"time": "time", "version": "site"}, slices=["site"])
    site.write("gone", rows(0))
    site.write("kept", rows(1), rows(1, site="B"), rows(2))
    site.run(2)
    before = read_history(site.history).nights
    paths = ", ".join(f"'${own}.outputs.group_scores'" for own in ("", ".versions[0]", ".versions[1]"))
    with closing(sqlite3.connect(site.history)) as db:
        db.executescript(f"UPDATE nights SET record = json_remove(record, {paths}); PRAGMA user_version = 3")
    lost = read_history(site.history).nights[day(0)]
    (site.logs / "gone.csv").unlink()
    site.run(2)
    assert read_history(site.history).nights == before | {day(0): lost} != before


def as_version_1(site):
    with closing(sqlite3.connect(site.history)) as db:
        db.executescript(
            "UPDATE nights SET record = json_remove(record, '$.outputs');"
            "ALTER TABLE nights RENAME TO n; ALTER TABLE files RENAME TO f; ALTER TABLE state RENAME TO s;"
            + ";".join(MIGRATIONS[0])
            + ";INSERT INTO nights SELECT date, record FROM n; INSERT INTO files SELECT name, record FROM f;"
            "INSERT INTO state SELECT name, record FROM s; DROP TABLE n; DROP TABLE f; DROP TABLE s;"
            "PRAGMA user_version = 1"
        )


def test_outputs_are_recounted_only_from_logs_that_give_the_stored_counts(tmp_path):
    site = Site(tmp_path, threshold=0.3)
    site.write("gone", rows(0), rows(1, tag="early"))
    site.write("kept", rows(1), rows(2, pending=5), rows(3))
    site.run(2)
    site.configure(threshold=0.5)
    site.run(3)
    before = read_history(site.history).nights
    as_version_1(site)
    (site.logs / "gone.csv").unlink()
    results = site.run(3)
    assert (sizes(results), results.detail.nightly.kept) == ([200, 400, 200, 200], [])
    lost = {day(n): before[day(n)].model_copy(update={"outputs": None}) for n in (0, 1)}
    assert read_history(site.history).nights == before | lost
    assert not read_history(site.history).state.lacks_outputs


def test_old_logs_that_cannot_be_read_together_do_not_stop_the_upgrade(tmp_path):
    site = Site(tmp_path).steady(1)
    site.run(0)
    site.write("wider", rows(1).replace("\n", ",x\n"), header="id,time,site,truth,score,note\n")
    site.run(1)
    as_version_1(site)
    assert sizes(site.run(1)) == [200, 200]
