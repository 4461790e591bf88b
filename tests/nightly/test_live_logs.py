"""Logs that grow, are packed or lie outside the config's folder, and Parquet's times in UTC."""

import gzip
import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import duckdb
import pytest

from reportgen.read.sources import fetch
from tests.support.logs import HEADER, Site, rows

SPARK_TIMES = Path(__file__).parent / "simulated_int96.parquet"


def cases_in(results):
    return results.models[0].n


def test_a_log_that_grows_while_it_is_read_is_caught_up_with(tmp_path, monkeypatch):
    site, recognised = Site(tmp_path), fetch.recognised
    (site.logs / "p.log").write_text(HEADER + rows(0))
    (site.logs / "server.log").write_text("2026-01-01 12:00:00,123 INFO started\n")

    def growing(source):
        with (site.logs / "p.log").open("a") as log:
            log.write(rows(0, tag="late"))
        monkeypatch.undo()
        return recognised(source)

    monkeypatch.setattr(fetch, "recognised", growing)
    assert [cases_in(site.run(0)) for _ in range(2)] == [200, 400]


def test_a_log_counts_once_while_it_is_packed_and_after(tmp_path):
    site = Site(tmp_path)
    site.write("a", rows(0))
    assert cases_in(site.run(0)) == 200
    (site.logs / "a.csv.gz").write_bytes(gzip.compress((site.logs / "a.csv").read_bytes()))
    assert cases_in(site.run(0)) == 200
    (site.logs / "a.csv").unlink()
    site.write("b", rows(0, tn=235, tag="b"))
    assert cases_in(site.run(0)) == 500


def test_a_history_that_knows_logs_by_their_paths_carries_on(tmp_path):
    site = Site(tmp_path / "project", predictions="../secret")
    site.logs = tmp_path / "secret/secret-host"
    site.logs.mkdir(parents=True)
    site.steady(2).run(1)
    with closing(sqlite3.connect(site.history)) as history, history:
        assert history.execute("UPDATE files SET name = '../secret/secret-host/steady.csv'").rowcount == 1
    site.write("late", rows(1, tag="late"), rows(2))
    assert [cases_in(site.run(night)) for night in (2, 1, 0)] == [200, 400, 200]
    site.run(2, formats=["html", "prometheus"])
    assert not any(b"secret" in content for content in site.rendered.files.values())


@pytest.mark.parametrize("kind", ["INT96", "TIMESTAMPTZ"])
def test_a_time_in_utc_gives_one_night_on_any_machine(tmp_path, kind):
    """The file has a row every 10 minutes from 08:00 UTC on 1 March, which is midnight in Los Angeles."""
    file = SPARK_TIMES
    if kind != "INT96":
        file = tmp_path / "p.parquet"
        duckdb.sql(f"SELECT * REPLACE (timezone('UTC', time) AS time) FROM '{SPARK_TIMES}'").to_parquet(
            str(file)
        )
    site = Site(tmp_path, {"timezone": "America/Los_Angeles", "date": "2026-03-01"}, predictions=str(file))
    command = [
        sys.executable,
        "-m",
        "reportgen",
        "run",
        site.config,
        "--out",
        site.out,
        "--format",
        "prometheus",
    ]
    subprocess.run(command, env=os.environ | {"TZ": "Asia/Kolkata"}, check=True, capture_output=True)
    assert json.loads(next(site.out.rglob("results.json")).read_text())["models"][0]["n"] == 24 * 6
