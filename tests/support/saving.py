"""One table, saved in every way that is supported. Each function writes `path`."""

import csv
import gzip
import io
import json

import duckdb
import pandas as pd


def delimited(sep=",", encoding="utf-8", end="\n", above="", below="", **options):
    def save(frame, path):
        text = above + frame.to_csv(sep=sep, lineterminator="\n", **{"index": False} | options) + below
        path.write_bytes(text.replace("\n", end).encode(encoding))

    return save


def mixed_line_ends(frame, path):
    lines = frame.to_csv(index=False, lineterminator="\n").splitlines()
    path.write_bytes("".join(line + ("\n", "\r\n", "\r")[n % 3] for n, line in enumerate(lines)).encode())


def commented_header(frame, path):
    path.write_text("# tool 2.0\tfast\n# " + frame.to_csv(index=False, sep="\t"), encoding="utf-8")


def joined_files(frame, path):
    path.write_text("\n".join(half.to_csv(index=False) for half in (frame[:5], frame[5:])), encoding="utf-8")


def parquet(frame, path, score="DOUBLE"):
    with duckdb.connect() as db:
        db.from_df(frame).select(f"* REPLACE (score::{score} AS score)").write_parquet(str(path))


def workbook(engine):
    def save(frame, path):
        buffer = io.BytesIO()
        with pd.ExcelWriter(buffer, engine=engine) as book:
            pd.DataFrame({"About": ["A study"]}).to_excel(book, sheet_name="Notes", index=False)
            frame.to_excel(book, sheet_name="Results", index=False, startrow=2, startcol=1)
        path.write_bytes(buffer.getvalue())

    return save


def parts(frame, path):
    path.mkdir()
    (path / "_SUCCESS").touch()
    frame[:4].to_csv(path / "part-0.csv", index=False)
    frame[4:9][frame.columns[::-1]].to_csv(path / "part-1.csv.gz", index=False, sep=";", decimal=",")
    frame[:0].to_csv(path / "part-2.csv", index=False)
    parquet(frame[9:], path / "part-3.parquet")


def as_json(orient, **options):
    return lambda frame, path: frame.to_json(path, orient=orient, **options)


WAYS = {
    "tabs": delimited("\t"),
    "bars": delimited("|"),
    "spaces": delimited(" "),
    "decimal commas": delimited(";", decimal=","),
    "quoted decimal commas": delimited(decimal=","),
    "all quoted": delimited(quoting=csv.QUOTE_ALL),
    "exponents": delimited(float_format="%.18e"),
    "index column": delimited(index=True),
    "header one name short": delimited(" ", index=True, index_label=False),
    "byte order mark": delimited(encoding="utf-8-sig", end="\r\n"),
    "utf-16": delimited("\t", "utf-16", "\r\n"),
    "utf-16 unmarked": delimited(encoding="utf-16-be"),
    "windows": delimited(encoding="cp1252", end="\r\n"),
    "old mac": delimited(end="\r"),
    "mixed line ends": mixed_line_ends,
    "title": delimited(above="Results, March\n\n"),
    "padded title": delimited(above="Results,,,,\nModel:,v2,,,\n,,,,\n", below=",,,,\n,,,,\n"),
    "comments": delimited(above="# seed: 1\n", below="\n# done\n"),
    "commented header": commented_header,
    "joined files": joined_files,
    "gzip": lambda frame, path: path.write_bytes(gzip.compress(frame.to_csv(index=False).encode())),
    "parquet": parquet,
    "parquet, 32-bit": lambda frame, path: parquet(frame, path, "FLOAT"),
    "json records": as_json("records", indent=1),
    "json lines": as_json("records", lines=True),
    "json columns": as_json("columns"),
    "json index": as_json("index"),
    "json split": as_json("split"),
    "json table": as_json("table"),
    "json lists": lambda frame, path: path.write_text(json.dumps(frame.to_dict("list"))),
    "excel": workbook("openpyxl"),
    "opendocument": workbook("odf"),
    "stata": lambda frame, path: frame.astype({"score": "float32", "truth": "category"}).to_stata(
        path, write_index=False, version=118
    ),
    "parts": parts,
}
