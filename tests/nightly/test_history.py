"""What is remembered, what is read again, and what is refused."""

import gzip
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from reportgen import ReportgenError, pipeline
from reportgen.judge.statements.night import NoLabels
from reportgen.judge.statements.night_alert import AlertOpen
from reportgen.judge.statements.night_notes import StaleInput
from reportgen.nightly import history
from reportgen.nightly.logs import reader
from tests.support.logs import Site, alerts, day, lead, rows, said, sizes, unlabelled
from tests.support.studies import text_of

FROZEN = Path(__file__).with_name("history-1.sql")


@pytest.fixture
def reads(monkeypatch):
    """The files of predictions in each reading."""
    seen, read = [], reader.read

    def spy(config, resume):
        seen.append(sorted(Path(name).stem for name in resume.files))
        return read(config, resume=resume)

    monkeypatch.setattr(reader, "read", spy)
    return seen


def execute(path, script):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(script)


def test_a_second_run_reads_nothing_and_changes_nothing(tmp_path, reads):
    site = Site(tmp_path, slices=["site"]).steady(6)
    assert sizes(site.run(5, formats=["prometheus"])) == [200] * 6
    before = site.files()
    site.run(5, formats=["prometheus"])
    assert site.files() == before
    assert reads == [["steady"]]
    assert b"case-" not in b"".join(before.values())


def test_only_the_files_of_changed_nights_are_read(tmp_path, reads):
    site = Site(tmp_path).steady(3)
    site.write("a", rows(3), rows(4, tag="early"))
    site.run(3)
    (site.logs / "steady.csv").rename(site.logs / "renamed.csv")
    site.write("b", rows(4), rows(5))
    site.write("copy-of-b", rows(4), rows(5))
    assert sizes(site.run(5)) == [200, 200, 200, 200, 400, 200]
    assert reads[1:] == [["b"], ["a", "b"]]


def test_the_history_outlives_the_logs(tmp_path):
    site = Site(tmp_path).steady(6)
    before = site.run(5)
    (site.logs / "steady.csv").unlink()
    site.logs.rmdir()
    assert site.run(5) == before


def test_a_log_that_is_packed_is_not_counted_twice(tmp_path):
    site = Site(tmp_path).steady(2)
    site.run(1)
    (site.logs / "steady.csv.gz").write_bytes(gzip.compress((site.logs / "steady.csv").read_bytes()))
    (site.logs / "steady.csv").unlink()
    assert sizes(site.run(1)) == [200, 200]


def test_a_night_is_not_replaced_by_fewer_cases(tmp_path):
    site = Site(tmp_path).steady(2)
    site.run(1)
    site.write("steady", rows(1, 4, 1, 1, 4), rows(2))
    assert sizes(site.run(2)) == [200, 200, 200]
    assert f"the logs have lost part of {day(1)}" in site.rendered.summary
    execute(site.history, f"DELETE FROM nights WHERE date = '{day(1)}'")
    assert sizes(site.run(2)) == [200, 10, 200]


def test_late_labels_update_their_night_and_can_raise_an_alert(tmp_path):
    site = Site(tmp_path).steady(5)
    site.write("late", unlabelled(5))
    results = site.run(5)
    assert (sizes(results)[-1], results.passes) == (0, True)
    assert lead(results) == NoLabels(stall=None)
    site.write("late", rows(5, 10, 40), unlabelled(6))
    results = site.run(6)
    assert (sizes(results)[-2:], alerts(results), results.passes) == ([200, 0], [5, 6], False)


def test_a_truth_file_that_grows_or_is_corrected(tmp_path, reads):
    site, truth = Site(tmp_path, truth="truth.csv"), tmp_path / "truth.csv"
    for night in range(2):
        site.write(
            f"n{night}", f"a{night},{day(night)},0.9\nb{night},{day(night)},0.2\n", header="id,time,score\n"
        )
    truth.write_text("id,truth\na0,1\nb0,0\n")
    assert sizes(site.run(1)) == [2, 0]
    truth.write_text("id,truth\na0,1\nb0,0\na1,1\n")
    assert sizes(site.run(1)) == [2, 1]
    assert reads[-1] == ["n1"]
    truth.write_text("id,truth\na0,1\nb0,1\na1,1\n")
    assert site.run(1).nights[0].metrics["recall"].value == 0.5
    truth.write_text("id,truth\na1,1\nb1,0\n")
    assert sizes(site.run(1)) == [2, 2]


def test_a_night_lists_the_files_that_hold_its_rows_and_no_others(tmp_path):
    site = Site(tmp_path, truth="labels")
    (tmp_path / "labels").mkdir()
    for night in range(2):
        site.write(
            f"n{night}", f"a{night},{day(night)},0.9\nb{night},{day(night)},0.2\n", header="id,time,score\n"
        )
    for name, lines in enumerate(["a0,1", "b0,0\na1,1", "b1,0", "x,1", "y,0"]):
        (tmp_path / f"labels/{name}.csv").write_text(f"id,truth\n{lines}\n")
    listed = [[Path(file.name).stem for file in site.run(n).detail.provenance.files] for n in range(2)]
    assert listed == [["n0", "0", "1"], ["n1", "1", "2"]]


def test_a_new_threshold_applies_from_the_reported_night_and_is_marked(tmp_path):
    site = Site(tmp_path, threshold=0.5).steady(6)
    site.run(4)
    site.configure(threshold=0.95)
    site.write("more", rows(4, tag="late"), rows(6))
    results = site.run(5)
    assert [night.metrics["recall"].value for night in results.nights] == [0.9] * 5 + [0]
    assert (sizes(results)[4], alerts(results)) == (400, [5])
    assert results.detail.nightly.windows[7].first == day(5)
    assert said(results, AlertOpen).after == results.detail.nightly.changes[-1]
    assert f"The threshold changed on {day(5)}, from 0.5 to 0.95" in site.rendered.summary

    site.configure(nightly={"baseline_nights": 4, "baseline_from": str(day(5))})
    results = site.run(6)
    assert (results.alerts, results.detail.nightly.baseline.first) == ([], day(5))
    assert lead(results).finding.code == "no-better-than-constant"


def test_a_new_model_is_marked_and_a_new_positive_class_restarts_the_baseline(tmp_path):
    site = Site(tmp_path, columns={"time": "time", "score": "score"}).steady(8)
    site.run(4)
    site.configure(predictions={"v2": "logs"}, threshold=0.6)
    text = text_of(site.run(5))
    assert (
        f"From the night of {day(5)} on, the config names “v2” in place of “model”" in site.rendered.summary
    )
    assert "baseline_from to the first night that the new model scored in full" in text
    assert f"baseline_from to {day(5)}" not in text
    site.configure(positive=0, direction="lower", threshold=0.5)
    results = site.run(6)
    assert [night.metrics["precision"].value for night in results.nights[-2:]] == [0.75, 135 / 140]
    assert (
        f"The positive class changed on {day(6)}, from “1” to “0”, so the baseline" in site.rendered.summary
    )


def test_slices_that_are_added_later_reach_the_baseline(tmp_path):
    site = Site(tmp_path).steady(4)
    site.write("bad", rows(4, 10, 40))
    site.run(4)
    site.configure(slices=["site"])
    assert site.run(4).detail.nightly.open[0].groups[0].before == (180, 200)


def test_without_a_time_column_the_input_is_the_night(tmp_path):
    site = Site(tmp_path, columns={})
    site.write("tonight", rows(70))
    site.run(0)
    site.write("tonight", rows(71, 5, 5, 5, 5))
    assert sizes(site.run(1)) == [200, 20]
    assert lead(site.run(2)) == StaleInput(same_as=day(1))
    site.write("tonight")
    assert alerts(site.run(4), None) == [4]


def test_an_earlier_night_leaves_the_latest_at_the_top(tmp_path):
    site = Site(tmp_path).steady(3)
    site.run(2, formats=["prometheus"])
    top = site.files()
    site.run(1, formats=["prometheus"])
    now = site.files()
    assert [name for name in top if now[name] != top[name]] == [
        n for n in top if n in ("out/index.html", "out/.reportgen-files.json")
    ]
    assert json.loads(now[f"out/{day(1)}/results.json"])["nights"][-1]["date"] == str(day(1))
    index = now["out/index.html"].decode()
    assert index.index(f'"{day(2)}/results.json"') < index.index(f'"{day(1)}/results.json"')


def test_checking_and_bad_input_write_nothing(tmp_path):
    site = Site(tmp_path).steady(2)
    pipeline.evaluate(site.load(1))
    site.write("bad", "x,soon,A,1,0.5\n")
    with pytest.raises(ReportgenError, match="soon"):
        site.run(1)
    assert site.files() == {}
    site.write("bad")
    site.run(1)
    before = site.files()
    site.write("more", rows(2))
    assert sizes(pipeline.evaluate(site.load(2))[1]) == [200] * 3
    assert site.files() == before


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:5000]), "damaged"),
        (lambda path: path.write_text("some notes\n" * 50), "damaged"),
        (lambda path: execute(path, "UPDATE nights SET record = '{\"date\": 3'"), "damaged"),
        (lambda path: execute(path, "DROP TABLE files"), "damaged"),
        (lambda path: execute(path, "PRAGMA user_version = 99"), "format version 99"),
        (lambda path: execute(path, "PRAGMA application_id = 0"), "not a reportgen history"),
    ],
)
def test_a_damaged_or_newer_history_is_refused_and_left_untouched(tmp_path, harm, message):
    site = Site(tmp_path)
    execute(site.history, FROZEN.read_text())
    harm(site.history)
    before = site.files()
    for attempt in (lambda: site.run(5), lambda: pipeline.evaluate(site.load(5))):
        with pytest.raises(ReportgenError, match=message):
            attempt()
    assert site.files() == before


def test_a_history_of_the_first_format_opens_whole(tmp_path):
    """Never write this sample again: a new format gets a migration, and a sample of its own."""
    site = Site(tmp_path, slices=["site"])
    execute(site.history, FROZEN.read_text())
    memory = history.read_history(site.history)
    assert (len(memory.nights), len(memory.files), len(memory.state.outbox)) == (6, 2, 1)
    results = site.run(5)
    assert (sizes(results), alerts(results)) == ([200] * 6, [5])
    assert results.models[0].metrics["roc_auc"].value == pytest.approx(1 - 40 * 15 / (50 * 150))
    assert results.models[0].slices[0].metrics["recall"].value == 0.2
    assert (results.detail.nightly.pending, results.detail.nightly.kept[0].in_logs) == (7, (10, 10))


def test_a_stored_alert_keeps_its_start(tmp_path):
    site = Site(tmp_path, slices=["site"])
    execute(site.history, FROZEN.with_name("history-1-alert.sql").read_text())
    (raised,) = history.read_history(site.history).state.raised
    assert (raised.metric, raised.began) == ("recall", day(4))
    results = site.run(5)
    assert (sizes(results), alerts(results)) == ([200] * 5 + [60], [4, 5])


def test_a_migration_runs_once_and_only_in_a_run(tmp_path, monkeypatch):
    site = Site(tmp_path)
    execute(site.history, FROZEN.read_text())
    monkeypatch.setattr(history, "MIGRATIONS", [*history.MIGRATIONS, ["CREATE TABLE later (x)"]])
    before = site.files()
    pipeline.evaluate(site.load(5))
    assert site.files() == before
    assert site.run(5) == site.run(5)
    with closing(sqlite3.connect(site.history)) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (len(history.MIGRATIONS),)


def test_a_history_keeps_to_its_time_zone_and_its_config(tmp_path):
    site = Site(tmp_path).steady(1)
    site.run(0)
    with pytest.raises(ReportgenError, match="midnight in UTC"):
        site.run(0, "nightly.timezone=Asia/Tokyo")
    site.config = tmp_path / "other.yaml"
    site.configure(predictions="logs/*.csv")
    with pytest.raises(ReportgenError, match=r"belongs to nightly\.yaml"):
        site.run(0)


def test_a_stray_label_does_not_change_the_task(tmp_path):
    site = Site(tmp_path)
    site.write("a", f"{day(0)},1,1\n{day(0)},0,0\n", header="time,truth,predicted\n")
    site.run(0)
    site.write("b", f"{day(1)},1,1\n{day(1)},2,0\n", header="time,truth,predicted\n")
    with pytest.raises(ReportgenError, match="now have more: '2'"):
        site.run(1)
    assert site.run(1, "classes=[0, 1, 2]").task == "multiclass"
