"""Times, pending labels and reading only some of the logs."""

from datetime import date

import duckdb
import pytest

from reportgen import ReportgenError
from reportgen.cases import Resume
from reportgen.config import config_from
from reportgen.read import log_files, read


def read_logs(path, labels=(), day_first=None, only=None, **settings):
    values = {"predictions": str(path), "priority": "screening", "columns": {"time": "at"}}
    config = config_from(values | settings)
    files = frozenset(only or log_files(config, True, path.parent))
    return read(config, resume=Resume(files, date(2026, 1, 1), labels, day_first))


def nights_of(folder, times, **settings):
    file = folder / "log.csv"
    file.write_text("at,truth,score\n" + "".join(f'"{time}",1,0.9\n' for time in times))
    return {str(night): rows.totals.used for night, rows in read_logs(file, **settings).logs.nights.items()}


def test_the_usual_spellings_are_one_night(tmp_path):
    times = [
        *("2026-03-14", "2026/3/14 7:05", "2026-03-14T23:59:59.999", "2026-03-14 00:00:00+00", "20260314"),
        *("2026-03-15T01:30:00+05:30", "2026-03-13T20:00:00-0500", "2026-03-14 10:00:00 UTC"),
        *("20260314T101500Z", "20260314101500", "14 Mar 2026", "14-MAR-2026 10:15", "March 14, 2026 1:15 PM"),
        *("Sat, 14 Mar 2026 10:15:00 GMT", "14/Mar/2026:10:15:00 +0000", "14.03.2026 10:15", "14/3/2026"),
        *("1773446400", "1773532799.9", "1773446400000", "1773446400000000", "1.7734464e+18"),
    ]
    assert nights_of(tmp_path, times) == {"2026-03-14": len(times)}


def test_nights_follow_the_time_zone_through_a_change_of_clocks(tmp_path):
    times = ["2026-03-08T04:59Z", "2026-03-08T05:00Z", "2026-03-09T03:59Z", "2026-03-09T04:00Z"]
    times += ["2026-03-08 00:10", "1772945999", "3/13/2026 12:30 AM +00:00"]
    nights = nights_of(tmp_path, times, nightly={"timezone": "America/New_York"})
    assert nights == {"2026-03-07": 2, "2026-03-08": 3, "2026-03-09": 1, "2026-03-12": 1}


def test_an_ambiguous_day_and_month_asks_for_the_format(tmp_path):
    with pytest.raises(ReportgenError, match="which is the day") as refusal:
        nights_of(tmp_path, ["03/04/2026 10:15"])
    assert '"%d/%m/%Y %H:%M"' in str(refusal.value)
    assert nights_of(tmp_path, ["03/04/2026 10:15"], read={"time_format": "%d/%m/%Y %H:%M"}) == {
        "2026-04-03": 1
    }
    assert nights_of(tmp_path, ["03/04/2026"], day_first=False) == {"2026-03-04": 1}
    zoned = {"time_format": "%d/%m/%y %H:%M%z"}
    assert nights_of(tmp_path, ["03/04/26 01:00+0200"], read=zoned) == {"2026-04-02": 1}


@pytest.mark.parametrize(
    "time",
    ["soon", "2026-02-30", "2026-03-14 10:00 CST", "2026-03-14 31:00", "46095", "2026031410", "1/2/26"],
)
def test_a_doubtful_time_is_refused(tmp_path, time):
    with pytest.raises(ReportgenError, match="time_format"):
        nights_of(tmp_path, [time])


@pytest.mark.parametrize("time_format", ["DD/MM/YYYY", "%H:%M", "%Q", "%Y-%m"])
def test_a_format_must_hold_a_date(tmp_path, time_format):
    with pytest.raises(ReportgenError, match="not a format for dates"):
        nights_of(tmp_path, ["2026-03-14"], read={"time_format": time_format})


def test_parquet_timestamps(tmp_path):
    file = tmp_path / "log.parquet"
    duckdb.sql(
        "SELECT TIMESTAMPTZ '2026-03-14 23:30:00+00' AS \"at\", 1 AS truth, 0.9 AS score"
    ).write_parquet(str(file))
    assert list(read_logs(file, nightly={"timezone": "Asia/Tokyo"}).logs.nights) == [date(2026, 3, 15)]


def test_labels_that_have_not_arrived_are_pending(tmp_path):
    (tmp_path / "log.csv").write_text(
        "id,at,score\na,2026-03-01,0.9\nb,2026-03-01,0.2\na,2026-03-02,0.8\nc,2026-03-02,0.1\n"
    )
    truth = tmp_path / "truth.csv"
    for labels, expected in (
        ("", [(0, 2), (0, 2)]),
        ("a,1,2026-03-01\nb,pending,\nz,0,\n", [(1, 1), (0, 2)]),
    ):
        truth.write_text("id,truth,at\n" + labels)
        nights = read_logs(tmp_path / "log.csv", truth=str(truth)).logs.nights
        assert [(rows.totals.used, rows.totals.pending) for rows in nights.values()] == expected


def test_an_id_may_come_again_only_at_another_time(tmp_path):
    file = tmp_path / "log.csv"
    file.write_text("case_id,at,truth,score\na,2026-03-01,1,0.9\nb,2026-03-01,0,0.2\na,2026-03-01,1,0.9\n")
    with pytest.raises(ReportgenError, match="another time"):
        read_logs(file)


def test_one_part_is_read_with_the_classes_of_the_others(tmp_path):
    (tmp_path / "a.csv").write_text("not a table")
    (tmp_path / "b.csv").write_text("at,truth,predicted\n2026-03-02,CAT,dog\n2026-03-02,dog,dog\n")
    dataset = read_logs(tmp_path, labels=("cat", "dog", "fox"), only=["b.csv"])
    assert dataset.task.classes == ("cat", "dog", "fox")
