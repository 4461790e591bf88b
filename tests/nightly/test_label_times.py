"""A label with a time belongs to that time's row, unless the time is when it arrived."""

import json
import sqlite3
from contextlib import closing

import pytest

from reportgen import ReportgenError
from reportgen.nightly.logs import reader
from tests.support.logs import Site, day, sizes


def score(site, night, tag="c", clock="T08:00:00Z"):
    lines = (f"{tag}{n},{day(night)}{clock},{0.9 if n % 2 else 0.1}\n" for n in range(20))
    site.write(f"n{night}", *lines, header="id,time,score\n")


def labels(time, cases=20, tag="c"):
    return "".join(f"{tag}{n},{time},{n % 2}\n" for n in range(cases))


def at(night):
    return f"{day(night)}T08:00:00Z"


def label(site, *texts, header="id,time,truth\n"):
    (site.folder / "truth.csv").write_text(header + "".join(texts))


def as_released(site):
    """Takes out of the history what the first release did not store."""
    added = {"checksums", "paired_by_time", "config_places", "label_times"}
    with closing(sqlite3.connect(site.history)) as db, db:
        for table in ("nights", "state"):
            for row, text in db.execute(f"SELECT rowid, record FROM {table}").fetchall():
                record = {key: value for key, value in json.loads(text).items() if key not in added}
                db.execute(f"UPDATE {table} SET record = ? WHERE rowid = ?", [json.dumps(record), row])


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path, truth="truth.csv", columns={"time": "time", "id": "id"})


@pytest.mark.parametrize(
    "time",
    [at(1), "2026-01-02 09:00+01:00", "1767340800", "1767340800000", "2 Jan 2026 8:00 AM", "2026-01-02"],
)
def test_a_label_pairs_with_the_row_of_its_moment(site, time):
    for night in range(3):
        score(site, night)
    label(site, labels(time))
    assert sizes(site.run(2)) == [0, 20, 0]


@pytest.mark.parametrize("repeats", ["refuse", "last"])
@pytest.mark.parametrize("keeps_logs", [True, False])
def test_the_newest_log_alone_takes_no_other_nights_labels(site, repeats, keeps_logs):
    site.configure(nightly={"repeats": repeats})
    label(site, labels(at(0)))
    for night in range(3):
        if night and not keeps_logs:
            (site.logs / f"n{night - 1}.csv").unlink()
        score(site, night)
        assert sizes(site.run(night)) == [20] + [0] * night
    label(site, labels(at(0)), labels(at(2), 8), labels(at(3)))
    assert sizes(site.run(2)) == [20, 0, 8]


def test_times_of_arrival_pair_by_the_id_and_reread_no_old_log(site, monkeypatch):
    arrived, read, reads = [], reader.read, []
    monkeypatch.setattr(
        reader, "read", lambda config, resume: reads.append(resume.files) or read(config, resume=resume)
    )
    for night, time in enumerate([day(0), day(2), "2026-01-05 10:00", "last week"]):
        score(site, night, tag=f"n{night}-")
        arrived.append(labels(time, tag=f"n{night}-"))
        label(site, *arrived)
        assert sizes(site.run(night)) == [20] * (night + 1)
    assert len(reads[-1]) == 1


@pytest.mark.parametrize("time", ["2026-01-02T11:30:00Z", "2026-02-01", "soon"])
def test_a_time_that_is_no_rows_is_refused_when_ids_come_again(site, time):
    for night in range(2):
        score(site, night)
    label(site, labels(time))
    with pytest.raises(ReportgenError, match="'time' does not say which row"):
        site.run(1)
    label(site, labels(time), header="id,arrived,truth\n")
    assert sizes(site.run(1)) == [20, 20]


@pytest.mark.parametrize(
    ("line", "message"), [("c19,,1\n", "has no time"), ("c0,1767254400,1\n", "two labels")]
)
def test_a_label_without_a_time_or_given_twice_is_refused(site, line, message):
    for night in range(2):
        score(site, night)
    label(site, labels(at(0), 10), line)
    with pytest.raises(ReportgenError, match=message):
        site.run(1)


@pytest.mark.parametrize("rewrites", [True, False])
def test_a_night_that_the_first_release_joined_wrongly_is_mended(site, rewrites):
    for night in range(2):
        score(site, night)
    label(site, labels(at(0)), header="id,when,truth\n")  # pairs by the id alone, as that release did
    assert sizes(site.run(1)) == [20, 20]
    as_released(site)
    label(site, *([] if rewrites else [labels(at(0))]), labels(at(1), 6))
    assert sizes(site.run(1)) == [20, 6]


def test_a_join_that_later_logs_show_to_be_wrong_is_undone(site):
    score(site, 0)
    label(site, labels(at(1)))
    assert sizes(site.run(0)) == [20]
    score(site, 1)
    score(site, 2)
    assert sizes(site.run(2)) == [0, 20, 0]


def test_an_older_history_without_label_times_does_not_read_its_logs_together(site):
    label(site, labels("x"), header="id,note,truth\n")
    score(site, 0)
    site.run(0)
    site.write("wider", f"c0,{at(1)},0.1,A\n", header="id,time,score,site\n")
    site.run(1)
    as_released(site)
    assert sizes(site.run(1)) == [20, 1]
