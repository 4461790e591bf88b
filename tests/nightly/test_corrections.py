"""Rows and settings that put right what an earlier run counted."""

import pytest

from reportgen import ReportgenError
from tests.nightly.logs import Site, day, rows, sizes


def test_a_line_that_was_logged_twice_can_be_counted_once(tmp_path):
    site = Site(tmp_path).steady(2)
    site.write("twice", rows(1).splitlines(keepends=True)[0], rows(2))
    with pytest.raises(ReportgenError, match="repeats: last"):
        site.run(2)
    results = site.run(2, "nightly.repeats=last")
    assert sizes(results) == [200, 200, 200]


def test_a_later_label_can_correct_an_earlier_one(tmp_path):
    site = Site(tmp_path, truth="labels", nightly={"repeats": "last"})
    site.write("log", *(f"c{n},{day(0)},0.{n}\n" for n in range(1, 10)), header="id,time,score\n")
    labels = tmp_path / "labels"
    labels.mkdir()
    (labels / "1.csv").write_text(
        "id,time,truth\n" + "".join(f"c{n},{day(1)},{n > 6}\n" for n in range(1, 10))
    )
    assert dict(site.run(0).models[0].counts) == {"tp": 3, "fp": 2, "fn": 0, "tn": 4}

    (labels / "2.csv").write_text(f"id,time,truth\nc1,{day(9)},True\n")
    results = site.run(0)
    assert dict(results.models[0].counts) == {"tp": 3, "fp": 2, "fn": 1, "tn": 3}
    assert any("passes over 1 row of labels" in guess.value for guess in results.detail.provenance.guesses)


def test_a_corrected_time_format_moves_the_nights_already_counted(tmp_path):
    site = Site(tmp_path)
    site.write("log", *(f"c{n},01/02/2026,A,{n % 2},0.{n}\n" for n in range(1, 10)))
    site.configure(predictions={"file": "logs", "read": {"time_format": "%d/%m/%Y"}})
    assert [night.date for night in site.run("2026-02-01").nights] == [day(31)]
    site.configure(predictions={"file": "logs", "read": {"time_format": "%m/%d/%Y"}})
    assert {night.date: night.n for night in site.run("2026-02-01").nights if night.n} == {day(1): 9}
