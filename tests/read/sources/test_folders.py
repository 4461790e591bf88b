"""Every part of a folder or glob is read once, or named."""

import gzip
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest

from reportgen.read.sources import batches

LOGS = {
    "run.log": "2026-03-01 12:00:00,123 INFO wrote the score of each case\n" * 8,
    "run.log.1": "Starting the job\nLoaded model v2, with 3 layers\nDone.\n",
    "train.log": "".join(f"epoch {n} loss 0.{n}\n" for n in range(9)),
    "app.log": '{"level": "info", "msg": "started"}\n',
    "fit.log": "".join(f"Epoch {n}, loss=0.{n}, accuracy: 0.9\n" for n in range(9)),
    "job.log": "2026-03-01 12:00:00,123 wrote a part\n" * 8,
    "done.log": "done\n",
    "README": "Predictions\n===========\nEach file has a label and a score, one row per case.\n",
    "README.md": "truth,score\n",
}


def part(seed, rows=40):
    random = np.random.default_rng(seed)
    return "truth,score\n" + "".join(f"{n % 2},{random.random():.4f}\n" for n in range(rows))


def cases_in(dataset):
    return dataset.provenance.flows[0].used


def said(dataset):
    return " ".join(f"{guess.setting} {guess.value} {guess.reason}" for guess in dataset.provenance.guesses)


@pytest.mark.parametrize("written", ["d", "d/*", "d/**"])
def test_a_live_log_is_read_and_prose_is_named(reading, written):
    files = {"d/p.log": part(0), "d/p.log.1": part(1), "d/p.log.10.gz": gzip.compress(part(2).encode())}
    files |= {"d/_SUCCESS": "", "d/empty.log": ""}
    dataset = reading(files, f"predictions: {written}")
    assert [file.name for file in dataset.provenance.files] == ["d/p.log.10.gz", "d/p.log.1", "d/p.log"]
    assert "no part" not in said(dataset)
    dataset = reading({f"d/{name}": text for name, text in LOGS.items()}, f"predictions: {written}")
    assert cases_in(dataset) == 120
    assert all(f"d/{name} no part" in said(dataset) for name in LOGS)


@pytest.mark.parametrize(
    "text",
    [
        '{"truth": 1, "score": 0.9}\n',
        "Model v2\n\ntruth\tscore\n1\t0.9\n",
        "truth score\n1 0.9\n",
        "truth,score\n1,0.9\n".encode("utf-16"),
    ],
)
def test_a_log_of_one_case_is_a_part(reading, text):
    dataset = reading({"d/p.log": text, "d/p.log.1": part(0)}, "predictions: d")
    assert [file.rows for file in dataset.provenance.files] == [40, 1]


def test_a_log_that_lacks_its_header_is_refused_by_name(refusal):
    assert "d/p.log" in refusal({"d/p.log": "1,0.9\n", "d/p.log.1": part(0)}, "predictions: d")


@pytest.mark.parametrize(
    ("written", "cases"),
    [("d", 40), ("d/**/*.csv", 40), ("d/*/*.csv", 40), ("d/_temporary/*.csv", 10), ("d/_*/*.csv", 10)],
)
def test_only_a_hidden_folder_that_is_written_out_is_entered(reading, written, cases):
    dataset = reading({"d/a/p.csv": part(0), "d/_temporary/p.csv": part(1, 10)}, f"predictions: {written}")
    assert cases_in(dataset) == cases
    assert ("d/_temporary" in said(dataset)) == (cases == 40)


@pytest.mark.parametrize("written", ["d", "d/**/*.csv"])
def test_links_are_followed_and_each_part_is_read_once(reading, tmp_path, written):
    (tmp_path / "d").mkdir()
    for name, target in {"more": "../e", "again": "../e", "loop": ".", "up": "..", "a.csv": "p.csv"}.items():
        (tmp_path / "d" / name).symlink_to(target)
    dataset = reading({"d/p.csv": part(0), "e/q.csv": part(1), "f.csv": part(2)}, f"predictions: {written}")
    assert [file.name for file in dataset.provenance.files] == ["d/again/q.csv", "d/p.csv"]
    assert all(f"d/{name}" in said(dataset) for name in ("more", "loop", "up", "a.csv"))


@pytest.mark.parametrize("target", ["gone.csv", "q.csv"])
def test_a_broken_link_is_refused(refusal, tmp_path, target):
    (tmp_path / "d").mkdir()
    (tmp_path / "d/q.csv").symlink_to(target)
    assert "d/q.csv is a broken link" in refusal({"d/p.csv": part(0)}, "predictions: d")


@pytest.mark.slow
@pytest.mark.parametrize("written", ["d", "d/*/*.csv"])
def test_an_unreadable_folder_is_refused(written):
    code = (
        "import os, sys\nfrom reportgen.config import config_from\nfrom reportgen.read import read\n"
        "config = config_from({'predictions': sys.argv[1], 'priority': 'balanced'})\n"
        "assert read(config).provenance.flows[0].used == 80\nos.chmod('d/b', 0)\n"
        "if os.getuid() == 0: os.setuid(65534)\nread(config)"
    )
    with tempfile.TemporaryDirectory() as name:  # pytest's own folder is closed to other users
        for seed, folder in enumerate("ab"):
            Path(name, "d", folder).mkdir(parents=True)
            Path(name, "d", folder, "p.csv").write_text(part(seed))
        Path(name).chmod(0o755)
        done = subprocess.run([sys.executable, "-c", code, written], cwd=name, capture_output=True, text=True)
    assert "error: cannot open d/b: Permission denied" in done.stderr


@pytest.mark.parametrize(
    ("one", "other", "rows"),
    [
        ("p.csv", "q.csv", 5),
        ("p.csv", "old/p.csv", 40),
        ("p.csv", "p.csv.gz", 2),
        ("p.csv", "q.csv.gz", 40),
        ("p.csv", "p (1).csv", 2),
        ("site=a/p.csv", "site=a/q.csv", 40),
        ("site=a/p.csv", "site=a - Copy/p.csv", 40),
    ],
)
def test_a_copy_is_refused(refusal, one, other, rows):
    text = part(0, rows).encode()
    files = {f"d/{one}": text, f"d/{other}": gzip.compress(text) if other.endswith("gz") else text}
    message = refusal(files, "predictions: d")
    assert all(words in message for words in (f"d/{one}", f"d/{other}", "copies"))


def test_parts_may_be_alike_by_chance_or_in_other_partitions(reading):
    tiny, same = "truth,predicted\n1,1\n0,0\n0,1\n0,0\n", "truth,predicted\n" + "0,0\n" * 500
    files = {"d/1.csv": tiny, "d/2.csv": tiny, "d/3.csv": same, "d/4.csv": same}
    assert cases_in(reading(files, "predictions: d")) == 1008
    dataset = reading({f"e/site={site}/p.csv": part(0) for site in "ab"}, "predictions: e")
    assert cases_in(dataset) == 80
    assert "another partition" in said(dataset)


@pytest.mark.parametrize("written", ["t", "t/**/*.parquet", "t/data/day=1", "t/data/*/*.parquet"])
@pytest.mark.parametrize(
    ("marker", "kind"),
    [("_delta_log/0.json", "Delta"), (".hoodie/1.commit", "Hudi"), ("metadata/v1.metadata.json", "Iceberg")],
)
def test_a_table_that_keeps_replaced_files_is_refused(refusal, written, marker, kind):
    assert kind in refusal({"t/data/day=1/0.parquet": "", f"t/{marker}": "{}"}, f"predictions: {written}")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("written", "command"),
    [("d/p.csv", "echo 1,0.5 >> d/p.csv"), ("d", "rm d/p.csv"), ("d/*.csv", "head -3 d/p.csv > d/q.csv")],
)
@pytest.mark.skipif(os.name == "nt", reason="the writer is a POSIX shell")
def test_a_change_during_reading_stops_the_run(refusal, tmp_path, monkeypatch, written, command):
    fetch = batches.fetch

    def disturbed(*arguments, **options):
        fetched = fetch(*arguments, **options)
        subprocess.run(["sh", "-c", command], cwd=tmp_path, check=True)
        return fetched

    monkeypatch.setattr(batches, "fetch", disturbed)
    assert ".csv changed while" in refusal({"d/p.csv": part(0)}, f"predictions: {written}")
