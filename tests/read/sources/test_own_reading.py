"""A file's own `read`, and sheets of one workbook as separate tables."""

import io
from datetime import date

import openpyxl

from reportgen.cases import Resume
from tests.support.plain import rows_of


def workbook(**sheets):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for name, text in sheets.items():
        sheet = book.create_sheet(name)
        for row in text.split():
            sheet.append(row.split(","))
    book.save(buffer)
    return {"x.xlsx": buffer.getvalue()}


BOOK = workbook(
    A="id,score a,0.9 b,0.2",
    B="id,score,ratio b,0.3,1 a,0.6,2",
    PCR="id,truth b,0 a,1",
    Pilot="id,truth,score c,1,0.7 d,0,0.1",
)
TRUTH = "truth: {file: x.xlsx, read: {sheet: PCR}}\n"


def sheet(name):
    return f"{{file: x.xlsx, read: {{sheet: {name}}}}}"


def test_sheets_pair_by_id_and_are_told_apart(reading):
    dataset = reading(BOOK, f"{TRUTH}read: {{sheet: A}}\npredictions: {{a: x.xlsx, b: {sheet(3)}}}")
    assert rows_of(dataset, "a") == [("0", 0.2), ("1", 0.9)]
    assert rows_of(dataset, "b") == [("0", 0.3), ("1", 0.6)]
    names = [f"x.xlsx (sheet {name})" for name in ("PCR", "A", "B")]
    assert [file.name for file in dataset.provenance.files] == names
    assert {guess.file for guess in dataset.provenance.guesses} == {*names, None}


def test_another_sheet_may_be_the_tuning_data_but_not_the_same_one(reading, refusal):
    tuned = f"{TRUTH}predictions: {sheet('A')}\nthreshold: {{recall: 0.9, tune_on: %s}}"
    dataset = reading(BOOK, tuned % sheet("Pilot"))
    assert rows_of(dataset, cases=dataset.tuning["model"]) == [("0", 0.1), ("1", 0.7)]
    assert "the test data itself" in refusal(BOOK, tuned % sheet(2))


def test_unset_keys_come_from_the_top_level(reading):
    files = {"p.csv": "x\nid;score\na;1,250\nb;3\n", "t.csv": "x\nid|truth\na|1\nb|0\n"}
    settings = "read: {header_row: 2, delimiter: '|'}\ntruth: t.csv\n"
    dataset = reading(files, settings + "predictions: {file: p.csv, read: {delimiter: ;, decimal: ','}}")
    assert rows_of(dataset) == [("0", 3), ("1", 1.25)]


def test_a_nightly_log_keeps_its_name_and_has_its_own_time_format(reading):
    book = workbook(Log="id,score,at a,0.9,03/04/2026", PCR="id,truth a,1")
    log = "predictions: {file: x.xlsx, read: {sheet: Log, time_format: '%d/%m/%Y'}}\ncolumns: {time: at}"
    dataset = reading(book, TRUTH + log, resume=Resume(frozenset(["x.xlsx"]), date(2026, 1, 1)))
    files = {day: night.files for day, night in dataset.logs.nights.items()}
    assert files == {date(2026, 4, 3): {"x.xlsx", "x.xlsx (sheet PCR)"}}


def test_errors_point_to_the_right_sheet_and_line(refusal):
    assert "c.yaml:2" in refusal(BOOK, f"truth: {sheet('C')}\nread: {{sheet: A}}\npredictions: x.xlsx")
    message = refusal(BOOK, f"{TRUTH}predictions: {sheet('A')}\ncolumns: {{score: ratio}}")
    assert "in x.xlsx (sheet A)" in message
    assert "read: {sheet: B}" in message


def test_a_stray_sheet_is_told_where_it_belongs(refusal):
    for line in ("predictions: {a: %s}", "truth: %s", "threshold: {recall: 0.9, tune_on: %s}"):
        assert "read: {sheet: …}" in refusal({}, line % "{file: x.xlsx, sheet: A}")
