"""What is detected, and what each label becomes."""

import subprocess
import sys

import duckdb
import numpy as np
import pytest

from tests.support.plain import excluded, guessed, rows_of

SCORED = [("0", 0.2), ("1", 0.9)]
BOTH = [("0", "0", 0.2), ("1", "0", 0.4), ("1", "1", 0.9)]
READINGS = {
    "names in any case": ("Ground Truth,Y_Prob\n1,0.9\n0,0.2\n", "", SCORED),
    "prediction holds fractions": ("label,prediction\n1,0.9\n0,0.2\n", "", SCORED),
    "no header": ("1,0.9\n0,0.2\n", "columns: {truth: 1, score: 2}", SCORED),
    "numbered header": ("0,1\n1,0.9\n0,0.2\n", "columns: {truth: '0', score: '1'}", SCORED),
    "header in a comment": ("# truth score\n1.0e+00 9e-01\n0.0e+00 2e-01\n", "", SCORED),
    "a label that is also a column's name": (
        "target,0.9\ndecoy,0.2\ntarget,0.4\n",
        "columns: {truth: 1, score: 2}\npositive: target",
        [("decoy", 0.2), ("target", 0.4), ("target", 0.9)],
    ),
    "a numbered model": ("truth,model0_score\n1,0.9\n0,0.2\n", "", SCORED),
    "numbered rows": ("Obs,label,score\n" + "".join(f"{n},1,0.9\n" for n in range(9)), "", [("1", 0.9)] * 9),
    "lists longer than the labels seen": ("truth,probs\n0,[0.5 0.3 0.2]\n", "", [("0", [0.5, 0.3, 0.2])]),
    "curly quotes": ("truth,pred\nCrohn's,Crohn’s\n", "positive: Crohn's", [("Crohn's", "Crohn's")]),
    "ids start with a hash": ("id,truth,score\n#1,1,0.9\n#2,0,0.2\n", "", SCORED),
    "rows end with a delimiter": ("truth,score\n1,0.9,\n0,0.2,\n", "", SCORED),
    "lined up by hand": ('truth , score\n"1"   , 0.9\n  0   , 0.2\n', "", SCORED),
    "percent signs": ("truth,score\n1,90%\n0,20 %\n", "", SCORED),
    "printed tensors": ("truth,score\n[1],\"tensor(0.9, device='cuda:0')\"\nnp.int64(0),[0.2]\n", "", SCORED),
    "only the negative's probability": ("truth,prob_0\n1,0.1\n0,0.8\n", "", SCORED),
    "classes named false and true": ("truth,False,True\n1,0.1,0.9\n0,0.8,0.2\n", "", SCORED),
    "probabilities before logits": ("truth,logit,prob\n1,2.2,0.9\n0,-1.4,0.2\n", "", SCORED),
    "an input called a score": ("truth,pred,apgar_score\n1,1,7\n0,1,9\n", "", [("0", "1"), ("1", "1")]),
    "label follows from the score": ("label,target,score\n1,1,0.9\n0,0,0.2\n0,1,0.4\n", "", BOTH),
    "label with its confidence": (
        "gold,label,score\n1,1,0.9\n0,0,0.8\n1,0,0.6\n0,1,0.7\n",
        "",
        sorted([*BOTH, ("0", "1", 0.7)]),
    ),
    "named after the truth": (
        "sick,sex,P (sick=0),P (sick=1),Prediction (sick)\n1,0,0.1,0.9,1\n0,1,0.8,0.2,0\n1,1,0.6,0.4,0\n",
        "",
        BOTH,
    ),
    "vectors in records": (
        '{"label":1.0,"rawPrediction":{"type":1,"values":[-2,2]},"probability":{"type":1,"values":[0.1,0.9]}}\n'
        '{"label":0.0,"rawPrediction":{"type":1,"values":[1,-1]},"probability":{"type":1,"values":[0.8,0.2]}}\n',
        "",
        SCORED,
    ),
    "scores nested by class": (
        '[{"truth":1,"probs":{"1":0.9,"0":0.1}},{"truth":0,"probs":{"0":0.8,"1":0.2}}]',
        "",
        SCORED,
    ),
    "high scores with their own threshold": (
        "truth,pred,score\n" + "1,1,0.9\n0,0,0.6\n" * 10,
        "",
        [("0", "0", 0.6)] * 10 + [("1", "1", 0.9)] * 10,
    ),
    "a site id is no case id": ("site_id,truth,score\n" + "7,1,0.9\n" * 3, "", [("1", 0.9)] * 3),
    "lists in the order of classes": (
        'truth,probs\nb,"[0.5, 0.3, 0.2]"\n',
        "classes: [c, a, b]",
        [("b", [0.5, 0.3, 0.2])],
    ),
    "a class that only the model knows": (
        "truth,c,b,a\na,0.5,0.3,0.2\nb,0.1,0.8,0.1\n",
        "",
        [("a", [0.2, 0.3, 0.5]), ("b", [0.1, 0.8, 0.1])],
    ),
    "punctuation changed in names": (
        "truth,p.T.cell,p.B.cell\nT cell,0.9,0.1\nB cell,0.2,0.8\n",
        "positive: t cell",
        [("B cell", 0.2), ("T cell", 0.9)],
    ),
    "several positives add up": (
        "truth,p_a,p_b,p_c\na,0.1,0.2,0.7\nb,0.3,0.3,0.4\nc,0,0.1,0.9\n",
        "positive: [a, b]",
        [("a or b", 0.3), ("a or b", 0.6), ("c", 0.1)],
    ),
    "renaming joins two vocabularies": (
        "truth,pred\n1,ill\n0,ill\n0,well\n",
        "classes: {0: well, 1: ill}",
        [("ill", "ill"), ("well", "ill"), ("well", "well")],
    ),
    "NA has a score column": (
        "truth,p_NA,p_EU\nNA,0.9,0.1\nEU,0.2,0.8\n",
        "positive: EU",
        [("EU", 0.8), ("NA", 0.1)],
    ),
    "NA is listed": ("truth,pred\nNA,EU\n", "classes: [NA]\npositive: EU", [("NA", "EU")]),
    "genotypes listed apart": (
        "truth,pred\nAA,Aa\naa,aa\n",
        "classes: [AA, Aa, aa]",
        [("AA", "Aa"), ("aa", "aa")],
    ),
    "leading zeros": ("truth,pred\n014,14\n14,7\n", "", [("014", "14"), ("14", "7")]),
    "quotes in labels": (
        "truth,pred\nit's,');--\n');--,it's\n",
        "positive: it's",
        [("');--", "it's"), ("it's", "');--")],
    ),
}


@pytest.mark.parametrize("name", READINGS)
def test_reading(name, reading):
    text, settings, expected = READINGS[name]
    assert rows_of(reading(text, settings)) == expected


def test_guesses_are_recorded_once_for_a_glob(reading):
    files = {f"part{n}.csv": "Title\ny_true;y_prob\nyes;0,5\nno;0,25\n".encode("utf-16") for n in range(3)}
    dataset = reading(files, "predictions: part*.csv")
    assert guessed(dataset) == {
        "read.encoding": "utf-16",
        "read.delimiter": ";",
        "read.header_row": "2",
        "read.decimal": ",",
        "columns.truth": "y_true",
        "columns.score": "y_prob",
        "positive": "yes",
    }
    assert len(dataset.provenance.guesses) == 7
    assert [(file.name, file.rows) for file in dataset.provenance.files] == [(name, 2) for name in files]


def test_partition_folders_are_columns(reading):
    files = {"d/truth=1/part.csv": "score,n\n0.9,1\n", "d/truth=0/part.csv": "score,n\n0.2,1\n"}
    assert rows_of(reading(files, "predictions: d")) == SCORED


def test_read_overrides_every_guess(reading):
    text = "truth,pred\ntruth~score\nкот~1,250\nпёс~1.000\n".encode("koi8-r")
    dataset = reading(
        text, "positive: кот\nread: {encoding: koi8-r, delimiter: '~', header_row: 2, decimal: ','}"
    )
    assert rows_of(dataset) == [("кот", 1.25), ("пёс", 1000)]
    assert not any(setting.startswith("read.") for setting in guessed(dataset))


def test_spellings_are_merged_and_reported(reading):
    dataset = reading("truth,pred\nCafé,café\nCafé ,Cafe\u0301\ntea,tea\nCafé,tea\n", "positive: CAFÉ")
    assert dataset.task.classes == ("tea", "Café")
    assert [(m.kind, m.into, m.labels) for m in dataset.provenance.merges] == [
        ("spellings", "Café", ["Cafe\u0301", "Café", "Café ", "café"])
    ]


def test_one_class_against_the_rest(reading):
    dataset = reading("truth,pred\nmelanoma,nevus\nnevus,cyst\ncyst,melanoma\n", "positive: melanoma")
    assert dataset.task.classes == ("not melanoma", "melanoma")
    assert dataset.provenance.merges[0].labels == ["cyst", "nevus"]


def test_confidence_among_several_classes_is_not_a_score_for_one(reading):
    text = "truth,pred,confidence\na,a,0.5\nb,b,0.9\nc,a,0.8\nc,c,0.4\n"
    for settings in ("", "positive: a"):
        dataset = reading(text, settings)
        assert dataset.samples[0].models["model"].scores is None
        about_scores = [g.value for g in dataset.provenance.guesses if g.setting.startswith("columns.score")]
        assert about_scores == ["confidence (not used)"]


def test_a_label_on_dropped_rows_is_no_class(reading):
    dataset = reading("truth,pred\nyes,no\nno,no\nTotal,\n", "missing: drop")
    assert dataset.task.classes == ("no", "yes")
    assert excluded(dataset) == {"no prediction": 1}


def test_a_thousand_classes(reading):
    scores = np.eye(1000)[:5] * 0.5 + 0.0005
    header = "truth," + ",".join(f"p_class {n}" for n in range(1000))
    rows = [f"class {n}," + ",".join(map(str, row)) for n, row in enumerate(scores)]
    dataset = reading("\n".join([header, *rows]))
    cases = dataset.samples[0]
    assert dataset.task.classes == tuple(f"class {n}" for n in range(1000))
    assert (cases.models["model"].scores == scores[cases.truth]).all()


def test_parquet_types(reading, tmp_path):
    rows = (
        "(true, 1.0::DOUBLE, [0.1, 0.9]), (false, 0, [0.8, 0.2]), (true, 0, [0.6, 0.4]), (true, 'nan', NULL)"
    )
    duckdb.sql(f"FROM (VALUES {rows}) t(truth, pred, probs)").write_parquet(str(tmp_path / "a[1].parquet"))
    dataset = reading({"a1.parquet": "not this one"}, "predictions: a[1].parquet\nmissing: drop")
    assert rows_of(dataset) == [("false", "false", 0.2), ("true", "false", 0.4), ("true", "true", 0.9)]


@pytest.mark.slow
def test_reading_a_csv_does_not_import_pandas(reading, tmp_path):
    reading("id,truth,score\na,1,0.9\nb,0,0.2\n")
    script = (
        "import sys, pathlib, reportgen.config, reportgen.read\n"
        "reportgen.read.read(reportgen.config.load_config(pathlib.Path(sys.argv[1])), keep_ids=True)\n"
        "sys.exit('pandas' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path / "c.yaml"], check=True)


@pytest.mark.parametrize("classes", ["[ant, bee, cat]", "{ant: 0, bee: 1, cat: 2}"])
def test_names_for_numbered_classes_are_never_ignored(refusal, classes):
    assert "classes: {0: ant, 1: bee, 2: cat}" in refusal(
        "truth,pred\n0,0\n1,2\n2,2\n", f"classes: {classes}"
    )
