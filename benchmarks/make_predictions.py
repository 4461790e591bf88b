"""Seeded predictions for the benchmarks.

    .venv/bin/python benchmarks/make_predictions.py ROWS OUT.csv [--unrounded] [--seed N]

The columns are id, y_true, y_score and site. 5% of the cases are positive, ROC AUC is about 0.90, and the
scores are calibrated probabilities with 6 decimals. One million rows are in memory at a time.
"""

import argparse
import shutil
import tempfile
from pathlib import Path

import duckdb
import numpy as np

PREVALENCE = 0.05
SEPARATION = 1.8124  # sqrt(2) * probit(0.9): a binormal AUC of 0.9
CHUNK = 1_000_000
SITE = "['north', 'south', 'east', 'west', 'central'][k]"


def connect() -> duckdb.DuckDBPyConnection:
    db = duckdb.connect(config={"autoinstall_known_extensions": False})
    db.execute("SET enable_progress_bar = false")
    return db


def write_binary(path: Path, rows: int, unrounded: bool = False, seed: int = 0) -> None:
    random, db = np.random.default_rng(seed), connect()
    score = "s" if unrounded else "s::DECIMAL(7, 6)"
    with path.open("wb") as out, tempfile.TemporaryDirectory() as scratch:
        out.write(b"id,y_true,y_score,site\n")
        part = Path(scratch, "part.csv")
        for start in range(0, rows, CHUNK):
            n = min(CHUNK, rows - start)
            y = (random.random(n) < PREVALENCE).astype(np.int8)
            x = random.standard_normal(n) + SEPARATION * y
            logit = SEPARATION * (x - SEPARATION / 2) + np.log(PREVALENCE / (1 - PREVALENCE))
            chunk = {"id": np.arange(start, start + n), "y": y, "s": 1 / (1 + np.exp(-logit))}
            db.register("chunk", chunk | {"k": random.integers(1, 6, n)})
            db.sql(f"SELECT id, y, {score}, {SITE} FROM chunk").write_csv(str(part), header=False)
            with part.open("rb") as written:
                shutil.copyfileobj(written, out)


def write_rival(path: Path, beside: Path) -> None:
    """A slightly different model's scores for the same cases, in another order."""
    score = "pow(y_score, 0.8 + hash(id) % 400 / 1000)::DECIMAL(7, 6) AS y_score"
    connect().read_csv(str(beside)).select(f"id, y_true, {score}").order("hash(id)").write_csv(str(path))


def write_parts(folder: Path, beside: Path, kind: str, parts: int) -> None:
    """The same rows in files of one size. `kind` is csv, json (as JSON Lines) or parquet."""
    db = connect()
    db.read_csv(str(beside)).to_table("cases")
    size = -(-len(db.table("cases")) // parts)
    folder.mkdir()
    for part in range(parts):
        rows = f"FROM cases WHERE rowid >= {part * size} AND rowid < {(part + 1) * size}"
        db.execute(f"COPY ({rows}) TO ? (FORMAT {kind})", [str(folder / f"part-{part:04}.{kind}")])


def write_with_traits(path: Path, beside: Path) -> None:
    """The same cases, with a sex and an age to slice by."""
    traits = "if(hash(id) % 2 = 1, 'F', 'M') AS sex, 20 + hash(id, 1) % 70 AS age"
    connect().read_csv(str(beside)).select(f"*, {traits}").write_csv(str(path))


def write_in_groups(path: Path, beside: Path, groups: int) -> None:
    site = f"'g' || hash(row_number() OVER ()) % {groups} AS site"
    connect().read_csv(str(beside)).select(f"*, {site}").write_csv(str(path))


def write_multiclass(path: Path, rows: int, classes: int, scores: bool) -> None:
    random = np.random.default_rng(0)
    truth = random.integers(0, classes, rows)
    if not scores:
        answers = np.where(random.random(rows) < 0.75, truth, random.integers(0, classes, rows))
        np.savetxt(path, np.c_[truth, answers], "c%d", ",", header="y_true,y_pred", comments="")
        return
    odds = np.exp(random.standard_normal((rows, classes)) + 4.0 * (truth[:, None] == np.arange(classes)))
    header = ",".join(["y_true", *(f"p_c{k}" for k in range(classes))])
    table = np.c_[truth, odds / odds.sum(1, keepdims=True)]
    np.savetxt(path, table, ["c%d", *["%.6f"] * classes], ",", header=header, comments="")


def write_multilabel(path: Path, rows: int, labels: int) -> None:
    """A column of truth and one of scores for each label. Labels fall from 20% of the cases to 0.2%."""
    random, shares = np.random.default_rng(0), np.geomspace(0.2, 0.002, labels)
    truth = random.random((labels, rows)) < shares[:, None]
    odds = (shares / (1 - shares))[:, None] * np.exp(
        3 * (random.standard_normal(truth.shape) + 3 * (truth - 0.5))
    )
    columns = {f"true_l{k}": own.astype(np.int8) for k, own in enumerate(truth)}
    columns |= {f"prob_l{k}": own for k, own in enumerate((odds / (1 + odds)).round(6))}
    db = connect()
    db.register("cases", {"id": np.arange(rows)} | columns)
    db.sql("FROM cases").write_csv(str(path))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("rows", type=int)
    parser.add_argument("out", type=Path)
    parser.add_argument("--unrounded", action="store_true")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    write_binary(arguments.out, arguments.rows, arguments.unrounded, arguments.seed)
