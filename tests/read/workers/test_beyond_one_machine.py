"""Files in S3, and files read by Dask's workers, give what local files give."""

import gzip
import pickle
import socket
from importlib import import_module
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest

from reportgen import pipeline, progress
from reportgen.config import config_from, load_config
from reportgen.errors import MachineError, ReportgenError
from reportgen.read import read
from reportgen.read.sources.fetch import Input
from reportgen.read.sources.files import File, Listing
from reportgen.read.sources.source import Options
from reportgen.read.workers import tasks
from tests.support.studies import ROOT

pytestmark = pytest.mark.slow

INPUT_CASES = sorted((ROOT / "tests" / "cases" / "inputs").glob("*/report.yaml"))
ROWS, PARTS = 1_200, 4


def cases():
    random = np.random.default_rng(0)
    score = random.beta(1, 2, ROWS).round(1)
    truth = np.where(random.random(ROWS) < score, random.choice(["yes", "yes", "Yes"], ROWS), "no")
    site = random.choice(["north", "south", ""], ROWS)
    return pd.DataFrame({"id": [f"p{n}" for n in range(ROWS)], "truth": truth, "score": score, "site": site})


def in_parts(frame, folder):
    """Unlike one another: sorted by label, and in several layouts."""
    folder.mkdir()
    frame = frame.sort_values(list(frame.columns[1:2]), kind="stable")
    first, second, third, fourth = (frame[n * ROWS // PARTS : (n + 1) * ROWS // PARTS] for n in range(PARTS))
    first.to_csv(folder / "0.csv", index=False)
    second.iloc[:, ::-1].to_csv(folder / "1.csv", index=False, sep=";")
    (folder / "2.csv.gz").write_bytes(gzip.compress(third.to_csv(index=False).encode()))
    with duckdb.connect() as db:
        db.from_df(fourth).write_parquet(str(folder / "3.parquet"))
    (folder / "4.csv").touch()
    frame[:0].to_csv(folder / "5.csv", index=False)
    (folder / "_SUCCESS").touch()
    return str(folder)


def upload(s3, folder):
    for file in Path(folder).iterdir():
        s3.upload_file(str(file), "private-bucket", f"runs/{file.parent.name}/{file.name}")
    return f"s3://private-bucket/runs/{Path(folder).name}"


def results(predictions, **settings):
    return pipeline.evaluate(config_from({"predictions": predictions, "priority": "screening", **settings}))[
        1
    ]


def refusal(predictions, **settings):
    with pytest.raises(ReportgenError) as raised:
        results(predictions, **settings)
    return str(raised.value)


@pytest.fixture
def dask(cluster):
    return {"scheduler": cluster[0]}


@pytest.mark.parametrize("ending", ["/", "/[0-2].csv*", "/3.parquet"])
def test_s3_gives_the_local_results(s3, tmp_path, ending):
    folder = in_parts(cases(), tmp_path / "parts")
    remote = results(upload(s3, folder) + ending, positive="yes")
    assert remote == results(folder + ending, positive="yes")
    assert "private-bucket" not in str(remote.to_json())


@pytest.mark.parametrize(
    "url", ["s3://private-bucket/none.csv", "s3://private-bucket/no/*", "s3://no-bucket/a", "s3://"]
)
def test_a_wrong_s3_address_is_bad_input(s3, url):
    assert url in refusal(url)


@pytest.mark.parametrize("source", ["folder", "s3", "repeating id", "counts"])
def test_workers_give_the_local_results(dask, s3, tmp_path, source):
    frame, settings = cases(), {"slices": ["site"], "missing": "drop"}
    frame.loc[:30, "score"] = None
    if source == "repeating id":
        frame["id"] = frame.index % 2
    if source == "counts":
        frame["n"], settings["columns"] = frame.index % 3, {"count": "n"}
    folder = in_parts(frame, tmp_path / "parts")
    assert results(upload(s3, folder) if source == "s3" else folder, **settings, dask=dask) == results(
        folder, **settings
    )


def test_workers_count_equal_rows_as_one(tmp_path):
    cases().assign(note=range(ROWS)).to_csv(path := tmp_path / "p.csv", index=False)
    config = config_from({"predictions": str(path), "priority": "screening", "columns": {"ignore": ["note"]}})
    file = Input(path, "p.csv", "p.csv", "p.csv", {}, False, Options(config.read, (), False))
    (tmp_path / "sent").write_bytes(tasks.read_file(tasks.Job(file, config, True, True)).parquet)
    with duckdb.connect() as db:
        ((rows, copies),) = (
            db.read_parquet(str(tmp_path / "sent")).aggregate("count(*), sum(copies)").fetchall()
        )
    assert 4 * rows < copies == ROWS


@pytest.fixture
def low_limits(cluster):
    """Small tables are binned and sampled as large ones are, both here and on the workers."""
    low = {
        ("reportgen.read.limits", "MAX_EXACT_SCORES"): 500,
        ("reportgen.read.limits", "MAX_REVIEWED_ROWS"): 500,
        ("reportgen.read.limits", "REVIEW_SAMPLE"): 400,
        ("reportgen.read.rows.binning", "BINS"): 50,
        ("reportgen.stats.binning", "LARGEST_AUC_SHIFT"): 0.01,
        ("reportgen.read.workers.client", "IDS_PER_TASK"): 500,
    }
    before = {(module, name): getattr(import_module(module), name) for module, name in low}

    def set_to(values):
        for (module, name), value in values.items():
            setattr(import_module(module), name, value)

    with pytest.importorskip("distributed").Client(cluster[0], set_as_default=False) as client:
        client.run(set_to, low)
        set_to(low)
        yield
        set_to(before)
        client.run(set_to, before)


def test_what_comes_back_does_not_grow_with_the_rows(dask, low_limits, tmp_path, monkeypatch):
    from reportgen.read.workers import lead

    received, result = [], lead.result
    monkeypatch.setattr(lead, "result", lambda *task: received.append(result(*task)) or received[-1])
    for rows in (1_500, 12_000):
        random, folder = np.random.default_rng(0), tmp_path / str(rows)
        score, age = random.random((2, rows))
        frame = pd.DataFrame({"id": range(rows), "truth": random.random(rows) < score, "score": score})
        folder.mkdir()
        for part in range(2):
            frame.assign(age=age)[part::2].to_csv(folder / f"{part}.csv", index=False)
        found = results(str(folder), dask=dask)
    few, many = (len(pickle.dumps(own)) for own in received)
    assert many < 1.2 * few
    assert found.detail.provenance.binnings
    assert received[-1].reviews[0].is_sample
    assert [own.name for own in received[-1].reviews[0].covariates] == ["age"]
    assert found.models == results(str(folder)).models


def test_the_review_finds_what_it_does_locally(dask, tmp_path, monkeypatch):
    frame = cases()
    frame.loc[frame.site == "north", "score"] = (frame.score / 4).round(1)
    in_parts(frame, tmp_path / "parts")
    monkeypatch.chdir(tmp_path)  # which is not the workers' folder
    spread = results("parts", dask=dask)
    assert spread.detail.searched.columns == ["site"]
    assert spread == results("parts")


def test_ids_that_may_name_subjects_are_said_to_be_unread(dask, tmp_path):
    frame = cases().assign(id=[f"scan{n // 3}_{n % 3}" for n in range(ROWS)])
    assert results(in_parts(frame, tmp_path / "parts"), dask=dask).detail.searched.unread == ["id"]


def test_a_join_across_parts_gives_the_local_results(dask, tmp_path):
    frame = cases()
    old = in_parts(frame[["id", "score"]], tmp_path / "old")
    new = in_parts(frame[["id"]].assign(score=(frame.score + frame.index % 3 / 10) / 2), tmp_path / "new")
    settings = {"truth": in_parts(frame[["id", "truth", "site"]], tmp_path / "truth"), "slices": ["site"]}
    assert results({"old": old, "new": new}, **settings, dask=dask) == results(
        {"old": old, "new": new}, **settings
    )


@pytest.mark.parametrize("config", INPUT_CASES[::6], ids=lambda path: path.parent.name)
def test_awkward_files_are_read_as_they_are_locally(dask, config):
    def outcome(*settings):
        try:
            return repr(read(load_config(config, [*settings, "review.columns=none"])))
        except ReportgenError as error:
            return str(error)

    with np.printoptions(threshold=10**6, precision=17):
        assert outcome(f"dask.scheduler={dask['scheduler']}") == outcome()


@pytest.mark.parametrize(("column", "cell"), [("id", " p0"), ("score", "high")])
def test_a_fault_is_found_and_placed_as_it_is_locally(dask, tmp_path, column, cell):
    frame = cases().astype({"score": str})
    frame.loc[frame.index[frame.truth != frame.truth[0]][-1], column] = cell
    folder = in_parts(frame, tmp_path / "parts")
    assert refusal(folder, dask=dask) == refusal(folder)


def test_what_cannot_be_split_is_refused_by_name(dask, tmp_path):
    config = config_from(
        {"predictions": in_parts(cases(), tmp_path / "parts"), "priority": "screening", "dask": dask}
    )
    with pytest.raises(ReportgenError, match="the `cases` format cannot be split"):
        pipeline.run(config, tmp_path / "out", ["cases"])
    with pytest.raises(ReportgenError, match="a nightly report cannot be split"):
        read(config.model_copy(update={"report": "nightly"}))


def test_a_file_that_the_workers_lack_is_explained(dask, tmp_path, monkeypatch):
    listing = Listing(".", [File(("p.csv",), tmp_path / "only here.csv", None)], is_one_file=True)
    monkeypatch.setattr("reportgen.read.workers.lead.files_of", lambda *_: listing)
    assert "a Dask worker cannot see this file" in refusal("p.csv", dask=dask)


def test_a_bad_or_dead_scheduler_address_is_explained(tmp_path):
    assert "not a scheduler's address" in refusal("p.csv", dask={"scheduler": "local"})
    settings = pytest.importorskip("dask").config.set({"distributed.comm.timeouts.connect": "0.2s"})
    with socket.socket() as silent, settings:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(MachineError, match="cannot connect"):
            results("p.csv", dask={"scheduler": f"127.0.0.1:{silent.getsockname()[1]}"})


# Last, since it leaves the cluster one worker short.
def test_losing_a_worker_mid_run_changes_nothing(dask, cluster, tmp_path):
    folder, worker = in_parts(cases(), tmp_path / "parts"), cluster[1][0]

    def lose_it(step):
        if "(4 of 6)" in step:  # it holds counts that have not been collected
            worker.kill()

    with progress.heard_by(lose_it):
        spread = results(folder, slices=["site"], dask=dask)
    assert worker.poll() is not None
    assert spread == results(folder, slices=["site"])
