"""Rows and settings that put right what an earlier run counted."""

import pytest

from reportgen import ReportgenError
from reportgen.judge.statements.night_notes import CountsKept, Withdrawn
from tests.support.logs import Site, alerts, day, lead, rows, said, sizes

JUST_ALERTS = 30  # of 50, after four nights of 45


def recount(site, *found):
    """Reports on the last of some nights that follow the baseline, given their hits among 50."""
    site.write("after", *(rows(night, hits, 50 - hits) for night, hits in enumerate(found, 4)))
    return site.run(3 + len(found))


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

    (labels / "1.csv").unlink()
    (labels / "3.csv").write_text(f"id,time,truth\nc2,{day(9)},False\n")
    results = site.run(0)
    assert sizes(results) == [9]
    assert said(results, CountsKept).lacks_only_labels


def test_a_corrected_time_format_moves_the_nights_already_counted(tmp_path):
    site = Site(tmp_path)
    site.write("log", *(f"c{n},01/02/2026,A,{n % 2},0.{n}\n" for n in range(1, 10)))
    site.configure(predictions={"file": "logs", "read": {"time_format": "%d/%m/%Y"}})
    assert [night.date for night in site.run("2026-02-01").nights] == [day(31)]
    site.configure(predictions={"file": "logs", "read": {"time_format": "%m/%d/%Y"}})
    assert {night.date: night.n for night in site.run("2026-02-01").nights if night.n} == {day(1): 9}


def test_one_corrected_label_does_not_erase_a_reported_alert(tmp_path):
    site = Site(tmp_path).steady(4)
    assert alerts(recount(site, JUST_ALERTS)) == [4]
    assert alerts(recount(site, JUST_ALERTS + 1, 42)) == [4, 5]
    assert alerts(recount(site, JUST_ALERTS + 1, 42, 5)) == [4, 5, 6]
    assert alerts(recount(Site(tmp_path / "unreported").steady(4), JUST_ALERTS + 1, 42)) == []


def test_a_correction_does_not_move_a_start_that_was_reported(tmp_path):
    site = Site(tmp_path).steady(4)
    assert alerts(recount(site, JUST_ALERTS + 1, 5)) == [5]
    assert alerts(recount(site, 5, 5)) == [5]


def test_an_alert_that_was_never_there_is_withdrawn(tmp_path):
    site = Site(tmp_path).steady(4)
    recount(site, JUST_ALERTS)
    for _ in range(2):
        results = recount(site, 45, 45)
        assert (results.alerts, type(lead(results))) == ([], Withdrawn)
        assert [(alert.metric, alert.began) for alert in lead(results).alerts] == [("recall", day(4))]
    assert 'class="verdict inconclusive"' in (site.out / "index.html").read_text()
    assert recount(site, 45, 45, 45).detail.nightly.withdrawn == []
