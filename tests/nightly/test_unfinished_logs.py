"""Logs that are still being written."""

import gzip
import json
import os
import time

import duckdb
import pytest

from reportgen import ReportgenError
from reportgen.read.sources import fetch
from tests.support.logs import HEADER, Site, day, rows, sizes


def as_parquet(folder, text):
    (folder / "whole.csv").write_text(text)
    duckdb.read_csv(str(folder / "whole.csv")).to_parquet(str(folder / "whole.parquet"))
    return (folder / "whole.parquet").read_bytes()


def as_json_lines(text):
    header, *lines = (line.split(",") for line in text.splitlines())
    return "".join(json.dumps(dict(zip(header, line, strict=True))) + "\n" for line in lines).encode()


def daily(folder, nights=2, named_later=0, **nightly):
    site = Site(folder, nightly)
    for night in range(nights):
        site.write(day(night + named_later), rows(night))
    return site


@pytest.mark.parametrize("lost", [2, 15, 30])
def test_a_torn_line_of_a_later_night_waits(tmp_path, lost):
    site, whole = Site(tmp_path), HEADER + rows(0) + rows(1)
    (site.logs / "live.csv").write_text(whole[:-lost])
    assert sizes(site.run(0)) == [200]
    (site.logs / "live.csv").write_text(whole)
    results = site.run(1)
    assert (sizes(results), results.detail.nightly.kept) == ([200, 200], [])


@pytest.mark.parametrize(
    ("kind", "date"), [("first row", 1), ("parquet", "latest"), ("magic", 1), ("gzip", 1)]
)
def test_a_later_nights_file_is_counted_once_it_is_whole(tmp_path, kind, date):
    site, text = daily(tmp_path), HEADER + rows(2)
    whole = as_parquet(tmp_path, text) if kind in ("parquet", "magic") else text.encode()
    whole = gzip.compress(whole) if kind == "gzip" else whole
    kept = {"first row": len(HEADER) + 4, "magic": 4}.get(kind, -20)
    log = site.logs / f"{day(2)}.data"
    log.write_bytes(whole[:kept])
    assert sizes(site.run(date)) == sizes(site.run(date)) == [200, 200]
    with pytest.raises(ReportgenError, match=log.name):
        site.run(2)
    log.write_bytes(whole)
    assert sizes(site.run(2)) == [200] * 3


def test_json_lines_may_be_torn_too(tmp_path):
    site = Site(tmp_path)
    (site.logs / "live.jsonl").write_bytes(as_json_lines(HEADER + rows(0) + rows(1))[:-25])
    assert sizes(site.run(0)) == [200]
    with pytest.raises(ReportgenError, match=r"live\.jsonl"):
        site.run(1)


def test_a_log_that_is_whole_without_a_last_line_end_loses_no_row(tmp_path):
    site = Site(tmp_path)
    site.write("a", rows(0), rows(1).rstrip())
    assert [sizes(site.run(night)) for night in (0, 1)] == [[200], [200, 200]]


@pytest.mark.parametrize(
    "text",
    [
        rows(1, tag="b") + "case-9",
        rows(2) + f"late,{day(1)} 23:59,A",
        "case-9",
    ],
    ids=["after the night's rows", "out of order", "nothing to go by"],
)
def test_a_torn_line_that_may_be_the_nights_stops_the_run(tmp_path, text):
    site = daily(tmp_path)
    site.write("live", text)
    with pytest.raises(ReportgenError, match=r"live\.csv"):
        site.run(1)
    assert site.files() == {}


@pytest.mark.parametrize(("name", "named_later"), [(day(1), 0), (day(2), 1)])
def test_a_damaged_file_that_may_be_the_nights_stops_the_run(tmp_path, name, named_later):
    site = daily(tmp_path, named_later=named_later)
    (site.logs / f"{name}.parquet").write_bytes(as_parquet(tmp_path, HEADER + rows(1, tag="b"))[:-20])
    with pytest.raises(ReportgenError, match=rf"{name}\.parquet"):
        site.run(1)


@pytest.mark.parametrize("kind", ["parquet", "csv.gz"])
def test_an_undated_file_waits_only_while_it_is_written_after_the_night(tmp_path, kind):
    site, text = daily(tmp_path), HEADER + rows(1, tag="b") + rows(2)
    whole = as_parquet(tmp_path, text) if kind == "parquet" else gzip.compress(text.encode())
    log = site.logs / f"part-7.{kind}"
    log.write_bytes(whole[:-20])
    for date in (1, "latest"):
        assert sizes(site.run(date)) == [200, 200]
        assert [log.name in warning for warning in site.rendered.warnings] == [True]
    with pytest.raises(ReportgenError, match=log.name):
        site.run(site.load(1).nightly.today())
    os.utime(log, (time.time() - 25 * 3600,) * 2)
    with pytest.raises(ReportgenError, match=log.name):
        site.run(1)
    log.write_bytes(whole)
    assert (sizes(site.run(2)), site.rendered.warnings) == ([200, 400, 200], [])


def test_a_time_whose_offset_is_torn_off_may_be_the_nights(tmp_path):
    site = daily(tmp_path, timezone="America/Los_Angeles")
    site.write("live", f"x,{day(2)}T01:00:0")
    with pytest.raises(ReportgenError, match=r"live\.csv"):
        site.run(1)


def test_a_line_that_is_begun_during_the_run_waits(tmp_path, monkeypatch):
    site, snapshot = daily(tmp_path, nights=3), fetch._snapshot

    def begun(log, *more):
        if log.stem == str(day(2)):
            log.write_text(HEADER + rows(2) + "x,20")
        return snapshot(log, *more)

    monkeypatch.setattr(fetch, "_snapshot", begun)
    assert sizes(site.run(1)) == [200, 200]
    monkeypatch.undo()
    site.write(day(2), rows(2), rows(2, tag="b"))
    assert sizes(site.run(2)) == [200, 200, 400]
