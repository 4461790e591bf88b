"""Parts that are read in one scan give what they give one by one."""

import gzip
import json
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import pandas as pd
import pytest

from reportgen.read.sources import batches
from reportgen.read.tables.database import Database

PARTS, ODD = 10, 6


def frame(part):
    ids = [f"{part}-{row}" for row in range(3 + part % 3)]
    scores = [(part * 10 + row + 1) / 997 for row in range(len(ids))]
    return pd.DataFrame({"id": ids, "truth": [row % 2 for row in range(len(ids))], "score": scores})


def csv(rows, **options):
    return rows.to_csv(index=False, **{"lineterminator": "\n"} | options).encode()


def bare(rows, **options):
    return csv(rows, header=False, **options)


def jsonl(rows):
    return "".join(json.dumps(record) + "\n" for record in rows.to_dict("records")).encode()


def parquet(rows):
    with TemporaryDirectory() as folder:
        duckdb.from_df(rows).write_parquet(f"{folder}/p")
        return Path(folder, "p").read_bytes()


FOR_ALL = {
    "alike": lambda rows, write: write(rows),
    "another order": lambda rows, write: write(rows[["score", "id", "truth"]]),
    "a column less": lambda rows, write: write(rows[["id", "score"]]),
    "no rows": lambda rows, write: write(rows[:0]),
    "cut short": lambda rows, write: write(rows)[:-9],
}
ODD_PARTS = [(write, name, odd) for write in (csv, jsonl, parquet) for name, odd in FOR_ALL.items()] + [
    (csv, "packed", lambda rows, _: gzip.compress(csv(rows))),
    (csv, "a copy", lambda rows, _: csv(frame(1))),
    (csv, "semicolons", lambda rows, _: csv(rows, sep=";")),
    (csv, "UTF-16", lambda rows, _: csv(rows, lineterminator="\r\n").decode().encode("utf-16")),
    (csv, "a title", lambda rows, _: b"Run 7\n" + csv(rows)),
    (csv, "untidy", lambda rows, _: csv(rows[:1]) + b"\n,,\n" + csv(rows[1:])),
    (csv, "a comment", lambda rows, _: csv(rows) + b"# done\n"),
    (csv, "a short row", lambda rows, _: csv(frame(5)) + b"x,1\n"),
    (csv, "stray quotes", lambda rows, _: csv(rows) + b'"a,1,0.5\nb",0,0.5\n'),
    (bare, "alike", lambda rows, _: bare(rows)),
    (bare, "a header", lambda rows, _: csv(rows)),
    (jsonl, "a column more", lambda rows, _: jsonl(rows) + b'{"id": "x", "late": 1}\n'),
    (jsonl, "only nulls", lambda rows, _: jsonl(rows.assign(truth=None))),
    (parquet, "another type", lambda rows, _: parquet(rows.assign(truth=0.5))),
]


def write_parts(folder, contents):
    for part, content in enumerate(contents):
        path = folder / "data" / f"site={'aab'[part // 4]}" / f"{part:02}"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


@pytest.mark.parametrize(
    ("write", "odd"), [pytest.param(w, odd, id=f"{w.__name__}, {name}") for w, name, odd in ODD_PARTS]
)
def test_one_odd_part(loading, tmp_path, monkeypatch, write, odd):
    write_parts(tmp_path, (odd(frame(p), write) if p == ODD else write(frame(p)) for p in range(PARTS)))
    together = loading()
    monkeypatch.setattr(batches, "_parts", lambda files: (file.format.read(file.source) for file in files))
    assert together == loading()


@pytest.mark.parametrize("write", [csv, bare, jsonl, parquet])
def test_more_parts_take_no_more_queries(loading, tmp_path, monkeypatch, write):
    queries, rows, counts = [], Database.rows, []
    monkeypatch.setattr(Database, "rows", lambda db, sql: queries.append(sql) or rows(db, sql))
    for parts in (3, PARTS):
        write_parts(tmp_path, map(write, map(frame, range(parts))))
        queries.clear()
        loaded = loading()
        counts.append(len(queries))
    assert counts[0] == counts[1]
    site = () if write is bare else ("b",)
    assert loaded.rows[-1] == ("data/site=b/09", 3 + (write is csv), "9-2", "0", str(93 / 997), *site)


@pytest.mark.parametrize("write", [jsonl, parquet])
def test_a_column_may_have_duckdbs_name_for_the_file(loading, tmp_path, write):
    write_parts(tmp_path, (write(frame(part).assign(File_Index=1)) for part in range(2)))
    assert [row[0][-2:] for row in loading().rows] == ["00"] * 3 + ["01"] * 4
