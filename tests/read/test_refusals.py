"""Each kind of bad input, and the words that its error must hold."""

import gzip
import io
import zipfile

import openpyxl
import pytest

from reportgen.errors import ReportgenError
from tests.support.studies import evaluate

GOOD = "id,truth,score\na,1,0.9\nb,0,0.2\nc,1,0.4\n"
THREE = "truth,pred\na,a\nb,c\nc,b\n"
TWO_FILES = "predictions: {old: p.csv, new: q.csv}"
TUNED = "threshold: {recall: 0.9, tune_on: q.csv}"


def lines(header, rows):
    return "\n".join([header, *rows]) + "\n"


def workbook(**sheets):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for name, cells in sheets.items():
        sheet = book.create_sheet(name)
        for place, value in cells.items():
            sheet[place] = value
    book.save(buffer)
    return buffer.getvalue()


SHEET = {"A1": "truth", "B1": "pred", "A2": 1, "B2": 0}
REFUSALS = {
    "no file": ({"preds.csv": GOOD}, "predictions: pred.csv", ["c.yaml:2", "did you mean 'preds.csv'"]),
    "empty": ("", "", ["p.csv", "empty"]),
    "header only": ("truth,score\n", "", ["no rows"]),
    "binary": (bytes(range(256)), "", ["binary file"]),
    "pickle": (b"\x80\x04\x95abc", "", ["pickle"]),
    "cut gzip": (gzip.compress(GOOD.encode())[:-6], "", ["gzip", "cut short"]),
    "cut parquet": (b"PAR1\x15\x00abc", "", ["Parquet", "cut short"]),
    "cut json": ('[{"truth": 1,\n"pred": 0}, {"tr', "", ["not valid JSON", "row 2"]),
    "cut label": ("truth,pred\ncat,dog\ndog,cat\ncat,ca", "", ["'ca'", "row 4", "cut short"]),
    "deep json": ("[" * 100_000, "", ["nested too deeply"]),
    "short row": (GOOD + "d,1\n", "", ["row 5", "2 fields where 3"]),
    "long row": (GOOD + "d,1,0,5\n", "", ["row 5", "4 fields where 3"]),
    "unquoted decimal commas": ("id,truth,score\na,1,0,9\nb,0,0,2\n", "", ["row 2", "4 fields where 3"]),
    "open quote": (GOOD + '"d,1,0.5\ne,1,0.5\n', "", ["row 5", "quote"]),
    "stray quotes": (GOOD + '"d,1,0.5\ne,1,0.5\nf",0,0.1\n', "", ["row 5", "one value of 3 rows"]),
    "mixed encodings": ("truth,pred\né,é\n".encode() + "é,é\n".encode("cp1252"), "", ["mixes UTF-8"]),
    "unknown encoding": (GOOD, "read: {encoding: hex}", ["c.yaml:3", "no text encoding"]),
    "parts differ": ({"d/1.csv": GOOD, "d/2.csv": THREE}, "predictions: d", ["d/2.csv", "different columns"]),
    "two sheets": (workbook(A=SHEET, B=SHEET), "", ["read: {sheet: A}", "read: {sheet: B}"]),
    "no such sheet": (workbook(Results=SHEET), "read: {sheet: Result}", ["did you mean 'Results'"]),
    "far-off cell": (workbook(A=SHEET | {"XFD1000000": 1}), "", ["XFD1000000", "limit"]),
    "header or case": ("0,1\n1,1\n0,0\n", "", ["header_row: 1", "header_row: 0"]),
    "word among scores": (
        "Title\n\n" + GOOD + "\nd,1,high\n",
        "missing: drop",
        ["row 8", "'score'", "'high'"],
    ),
    "past the range": (GOOD + "d,1,>3.5\n", "missing: drop", ["row 5", "write the limit, 3.5,"]),
    "below the range": (GOOD + "d,0,< 0.01\n", "", ["write the limit, 0.01,"]),
    "coded predictions": ("truth,pred\ncat,LABEL_0\ndog,LABEL_1\n", "", ["{LABEL_0: dog, LABEL_1: cat}"]),
    "coded truth": ("truth,pred\n0,cat\n1,dog\n", "", ["classes: {0: cat, 1: dog}", "{0: dog, 1: cat}"]),
    "macro average of two classes": (GOOD, "require: {macro_f1: 0.9}", ["c.yaml:3", "no macro average"]),
    "infinite score": (GOOD + "d,1,inf\n", "", ["row 5", "'inf'"]),
    "missing score": (GOOD + "d,1,NaN\n", "", ["row 5", "'d'", "missing: drop"]),
    "NA label": ("truth,pred\nNA,EU\nEU,EU\nAS,AS\n", "", ["classes: [NA]"]),
    "NA or missing": ("truth,pred\nNA,EU\nAS,EU\n", "positive: EU", ["classes: [NA]", "missing: drop"]),
    "score or confidence": ("truth,pred,score\n1,1,0.9\n0,0,0.6\n", "", ["confidence", "scores: {1: score}"]),
    "None among codes": ("truth,pred\n1,None\n0,0\n", "", ["'None'", "missing"]),
    "thousands or decimals": ('truth,score\n1,"1,250"\n0,3\n', "", ["'1,250'", "decimal"]),
    "uneven lists": ("truth,probs\n1,[0.1 0.9]\n0,[0.1 0.9]\n0,[0.1 0.2 0.7]\n", "", ["row 4", "2 numbers"]),
    "lists in no known order": ("truth,probs\ncat,[0.1 0.9]\ndog,[0.6 0.4]\n", "positive: cat", ["classes:"]),
    "regression": (lines("y_true,y_pred", (f"{n}.5,{n}.25" for n in range(30))), "", ["measurement"]),
    "whole regression": (
        lines("y_true,y_pred", (f"{n * 7},{n * 7 + 2}" for n in range(30))),
        "",
        ["measurement"],
    ),
    "multilabel": ("truth,pred\na;b,a\nb,b\na,a\n", "", ["'a;b'", "several labels", "row 2"]),
    "one-hot": ('truth,pred\n"[0, 1, 1]","[0, 1, 0]"\n', "", ["task: multilabel"]),
    "too many classes": (lines("truth,pred", (f"c{n},c1" for n in range(2001))), "", ["2,000"]),
    "no such column": (GOOD, "columns: {score: scor}", ["c.yaml:3", "did you mean 'score'"]),
    "two columns alike": ("truth,score,score\n1,0.9,0.1\n", "columns: {score: score}", ["2 or 3"]),
    "no truth": ("id,sex,pred\na,1,1\nb,0,1\nc,1,0\n", "", ["true label", "truth: FILE"]),
    "label may be the model's": ("dx,label,score\n1,0,0.9\n0,1,0.7\n", "", ["truth: label", "truth: dx"]),
    "lists against the labels": (
        "truth,pred,probs\na,a,[0.9 0.1]\nb,b,[0.2 0.8]\n",
        "classes: [b, a]\npositive: a",
        ["order"],
    ),
    "no output": ("id,truth\na,1\nb,0\n", "", ["model's output"]),
    "two scores": ("truth,score_1,score_2\n1,0.9,0.8\n0,0.3,0.1\n", "", ["score: score_1", "score: score_2"]),
    "scores numbered from 1": ("truth,p1,p2\n1,0.1,0.9\n0,0.8,0.2\n", "positive: 1", ["none for '0'"]),
    "one score, three classes": ("truth,score\na,0.1\nb,0.2\nc,0.3\n", "", ["only one score", "positive"]),
    "score for the other class": (GOOD, "positive: 0", ["scores: {0: score}", "scores: {1: score}"]),
    "score against the labels": (
        lines("truth,pred,prob", ["1,1,0.1", "0,0,0.8"] * 6),
        "",
        ["direction: lower"],
    ),
    "case may matter": ("truth,pred\nAA,Aa\nAa,AA\n", "", ["classes: [AA, Aa]", "classes: {AA: AA, Aa: AA}"]),
    "stray full stop": (
        "truth,pred\nill,ill\nill.,well\nwell,well\n",
        "positive: ill",
        ["{ill.: ill}", "row 3"],
    ),
    "typo in a positive": (
        "truth,score\ncancer,1\ncancer,1\ncancr,1\nwell,0\n",
        "positive: cancer",
        ["'cancr'"],
    ),
    "one value of a measurement": (
        lines("truth,score", (f"{n},0.5" for n in range(20))),
        "positive: 1",
        ["measurement"],
    ),
    "thousands in a count": ("truth;pred;n\n1;1;25.000\n", "columns: {count: n}", ["'25.000'", "decimal"]),
    "a sign is part of a name": ("truth,CD4-\n1,0.9\n", "columns: {score: CD4+}", ["no column 'CD4+'"]),
    "ids of different things": (
        {"p.csv": "image_id,score\n1,0.9\n2,0.1\n", "t.csv": "patient_id,truth\n1,1\n2,0\n"},
        "truth: t.csv",
        ["'patient_id' and 'image_id'"],
    ),
    "numbered apart": ("truth,pred\n1,0\n2,1\n3,2\n", "", ["number the classes alike"]),
    "unlisted abstention": (
        "truth,pred\nyes,unsure\nno,no\nyes,yes\n",
        "positive: yes",
        ["abstain: [unsure]"],
    ),
    "misspelt positive": (
        "truth,pred\ncancer,well\nwell,well\n",
        "positive: cancr",
        ["c.yaml:3", "'cancer'?"],
    ),
    "misspelt only label": ("truth,pred\ncancer,cancer\n", "positive: cancr", ["'cancer'?"]),
    "misspelt class": ("truth,pred\ncancer,well\nwell,well\n", "classes: [wel, cancer]", ["'well'?"]),
    "all positive": (THREE, "positive: [a, b, c]", ["every label"]),
    "binary settings": (
        THREE,
        "threshold: 0.3\nprevalence: 1%\ndirection: lower\ncosts: {false_negative: 2, false_positive: 1}",
        ["c.yaml:3", "c.yaml:4", "c.yaml:5", "c.yaml:6", "for two classes"],
    ),
    "threshold without scores": ("truth,pred\n1,0\n0,0\n", "threshold: 0.3", ["c.yaml:3", "needs a score"]),
    "threshold against percent signs": ("truth,score\n1,90%\n0,5%\n", "threshold: 20", ["threshold: 0.2"]),
    "repeated id": (GOOD + "a,1,0.9\n", "", ["'a'", "row 2", "row 5", "cluster: id"]),
    "repeated across parts": ({"d/1.csv": GOOD, "d/2.csv": GOOD}, "predictions: d", ["d/1.csv", "d/2.csv"]),
    "repeated within a fold": ("id,k,truth,pred\na,1,1,1\na,1,1,0\nb,1,0,0\n", "columns: {fold: k}", ["'a'"]),
    "truth differs by fold": ("id,k,truth,pred\na,1,1,1\na,2,0,0\nb,1,0,0\n", "columns: {fold: k}", ["'a'"]),
    "different cases": (
        {"p.csv": GOOD, "q.csv": GOOD + "z,1,0.5\n"},
        TWO_FILES,
        ["'z'", "match: none", "missing: drop"],
    ),
    "different truths": (
        {"p.csv": GOOD, "q.csv": GOOD.replace("b,0", "b,1")},
        TWO_FILES,
        ["'b'", "different true labels", "match: none", "missing: drop"],
    ),
    "no ids": ({"p.csv": THREE, "q.csv": THREE}, TWO_FILES, ["match: position"]),
    "uneven by position": (
        {"p.csv": THREE, "q.csv": THREE + "a,a\n"},
        f"{TWO_FILES}\nmatch: position",
        ["3 rows", "4"],
    ),
    "shuffled by position": (
        {"p.csv": GOOD, "q.csv": "id,score\nb,0.1\na,0.2\nc,0.3\n"},
        f"{TWO_FILES}\nmatch: position",
        ["different orders"],
    ),
    "negative weight": (
        "truth,pred,w\n1,1,2\n0,0,-1\n",
        "columns: {weight: w}",
        ["row 3", "'-1'", "negative"],
    ),
    "fractional count": ("truth,pred,n\n1,1,2.5\n", "columns: {count: n}", ["'2.5'", "whole"]),
    "no such slice": (GOOD, "slices: [site]", ["c.yaml:3", "'site'"]),
    "too many groups": (
        lines("truth,pred,age", (f"1,0,{n}" for n in range(150))),
        "slices: [age]",
        ["{age: [49, 100]}"],
    ),
    "words in bands": ("truth,pred,age\n1,0,5\n0,0,old\n", "slices: [{age: 50}]", ["row 3", "'old'"]),
    "tuned on test ids": (
        {"p.csv": GOOD, "q.csv": "id,truth,score\nb,0,0.1\nz,1,0.7\n"},
        TUNED,
        ["1 id: 'b'"],
    ),
    "tuned on a copy": ({"p.csv": GOOD, "q.csv": GOOD}, TUNED, ["test data itself"]),
    "tuned on test clusters": (
        {"p.csv": "who,truth,score\nx,1,0.9\ny,0,0.1\n", "q.csv": "who,truth,score\nx,1,0.7\nz,0,0.2\n"},
        f"{TUNED}\ncolumns: {{cluster: who}}",
        ["1 cluster: 'x'"],
    ),
}


@pytest.mark.parametrize("name", REFUSALS)
def test_refusal(name, refusal):
    files, settings, words = REFUSALS[name]
    message = refusal(files, settings)
    assert [word for word in words if word not in message] == [], message


def test_unpacked_sizes_are_limited(refusal, monkeypatch):
    monkeypatch.setattr("reportgen.read.sources.fetch.MAX_GZIP_BYTES", 1000)
    assert "unpacks to over" in refusal(gzip.compress(GOOD.encode() * 100))

    monkeypatch.setattr("reportgen.read.sources.formats.workbook.MAX_WORKBOOK_BYTES", 1000)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 2000)
    assert "unpacks to over" in refusal(buffer.getvalue())


def test_a_case_that_lacks_two_scores_is_counted_under_each(tmp_path):
    table = {"truth": [0, 1, 0, 1], "a": ["", 0.9, 0.1, 0.8], "b": ["", "", 0.2, 0.7]}
    with pytest.raises(ReportgenError) as raised:
        evaluate(tmp_path, table, {"a": "score", "b": "score"})
    assert [problem.what for problem in raised.value.problems] == [
        "1 case has no score from a",
        "2 cases have no score from b",
    ]
