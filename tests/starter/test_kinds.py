"""`reportgen init --report KIND` writes a config of that kind, which runs."""

from datetime import UTC, date, datetime, time, timedelta
from typing import get_args

import pytest

from reportgen import pipeline
from reportgen.cli.commands import Kind
from reportgen.config import Config, load_config
from reportgen.starter import starter_config

LONG_AGO = date(2026, 1, 10)


def log(last, nights=6, lag=0, header="scored_at", cells=str, scores=(0.9, 0.1)):
    """The last `lag` nights have labels only on their first few rows."""
    lines = [f"{header},truth,score"]
    for back in range(nights):
        for row in range(60):
            truth = "" if back < lag and row > 9 else row % 2
            score = scores[(row % 2 == 0) != (row % 7 == 0)] + row / 1000
            lines.append(f"{cells(last - timedelta(back))},{truth},{score}")
    return "\n".join(lines) + "\n"


@pytest.fixture
def started(tmp_path):
    def run(files, given=None, report="nightly", priority=None):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text)
        out, paths = tmp_path / "report.yaml", [tmp_path / name for name in given or files]
        out.write_text(starter_config(paths, out, priority=priority, positive=None, ask=None, report=report))
        assert not list(tmp_path.glob("*.sqlite"))
        config = load_config(out)
        assert config.report == report
        return config, pipeline.evaluate(config)[1]

    return run


def test_the_option_takes_every_kind():
    assert set(Kind) == set(get_args(Config.model_fields["report"].annotation))


@pytest.mark.parametrize("report", [kind.value for kind in Kind])
@pytest.mark.parametrize("names", [["p.csv"], ["v2.csv", "v1.csv"]])
def test_every_kind_runs_even_on_scores_that_need_a_threshold(started, report, names):
    header, *rows = log(LONG_AGO, scores=(7, -3)).splitlines()
    text = "\n".join([f"id,{header}", *(f"c{number},{row}" for number, row in enumerate(rows))])
    _, results = started(dict.fromkeys(names, text), report=report, priority="screening")
    assert [model.in_use["recall"].point > 0.5 for model in results.models] == [True] * len(names)


@pytest.mark.parametrize(
    ("age", "lag", "expected"),
    [(0, 0, "yesterday"), (1, 0, "yesterday"), (1, 2, "yesterday"), (2, 0, "2 days ago"), (40, 0, "latest")],
)
def test_the_night_is_the_latest_however_late_its_labels(started, age, lag, expected):
    config, results = started(
        {"logs/a.csv": log(datetime.now(UTC).date() - timedelta(age), lag=lag)}, ["logs"]
    )
    assert config.nightly.date == expected
    assert (results.models[0].n, results.passes) == (10 if lag else 60, True)


def test_an_old_export_with_late_labels_gets_a_date(started):
    config, _ = started({"a.csv": log(LONG_AGO, lag=2)})
    assert config.nightly.date == LONG_AGO - timedelta(2)


@pytest.mark.parametrize(
    ("header", "cells", "found"),
    [
        ("labelled_at,when", lambda day: f"{day + timedelta(2)},{day} 10:00", ("when", None)),
        (
            "visit_date,scored_at,model_version",
            lambda day: f"2025-01-01,{day},v1",
            ("scored_at", "model_version"),
        ),
        (
            "account,ts,app_version",
            lambda day: f"1700000000,{datetime.combine(day, time(9), UTC).timestamp():.0f},3.1",
            ("ts", None),
        ),
        ("latency_time", lambda _: "35", (None, None)),
    ],
)
def test_the_columns_of_times_and_versions_are_found(started, header, cells, found):
    config, _ = started({"a.csv": log(LONG_AGO, header=header, cells=cells)})
    assert (config.columns.time, config.columns.version) == found


@pytest.mark.parametrize(("folder", "written"), [("logs/", "logs"), ("", "day-*.csv")])
def test_files_of_different_nights_are_one_models_logs(started, folder, written):
    days = [LONG_AGO + timedelta(number) for number in range(3)]
    config, results = started({f"{folder}day-{day}.csv": log(day, nights=1) for day in days})
    assert [model.file.written for model in config.models.values()] == [written]
    assert [night.date for night in results.nights] == days


def test_logs_with_no_label_yet_name_no_positive_class(started, tmp_path):
    config, _ = started({"a.csv": "time,truth,score\n2026-01-09,,0.9\n2026-01-10,,0.2\n"})
    (tmp_path / "a.csv").write_text(log(LONG_AGO, header="time"))
    assert pipeline.evaluate(config)[1].detail.classes == ["0", "1"]


def test_an_appendix_shows_study_in_comments_that_load(started, tmp_path):
    started({"p.csv": log(LONG_AGO, nights=1)}, report="appendix")
    path = tmp_path / "report.yaml"
    path.write_text(path.read_text().replace("# study:", "study:").replace("#   ", "  "))
    assert load_config(path).study.reference_standard


@pytest.mark.parametrize(
    ("offset", "zone"),
    [
        ("-04:00", "America/New_York"),
        ("+0530", "Asia/Kolkata"),
        ("+00:00", "UTC"),
        ("+05:45", "UTC"),
        ("", "UTC"),
    ],
)
def test_nights_begin_at_the_logs_own_midnight(started, offset, zone):
    config, _ = started({"a.csv": log(date(2020, 7, 9), cells=lambda day: f"{day}T23:30:00.5{offset}")})
    assert config.nightly.timezone == zone


def test_a_label_that_is_a_cut_of_the_score_is_read(started):
    rows = (f"2020-07-09,{n % 3 == 0:d},{n / 100},{n >= 30:d}" for n in range(100))
    config, results = started({"a.csv": "\n".join(["scored_at,truth,score,response.label", *rows])})
    assert config.columns.predicted == "response.label"
    assert results.models[0].metrics["recall"].value == pytest.approx(24 / 34)
