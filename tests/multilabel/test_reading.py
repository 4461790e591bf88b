"""The ways in which people write several labels for a case."""

import csv
import io
import json

import duckdb
import numpy as np
import pytest

from reportgen import ReportgenError
from reportgen.config import config_from
from reportgen.read import read

NAMES = ["abuse", "hate speech", "spam"]
TRUTH = [[], [0], [0, 2], [1, 2], [2], [], [1], [0, 1, 2]]
GIVEN = [[], [0, 1], [0], [1, 2], [], [2], [1], [0, 2]]
EXPECTED = sorted(zip(TRUTH, GIVEN, strict=True))


def names(places):
    return [NAMES[place] for place in places]


def flags(places):
    return [int(place in places) for place in range(3)]


def scores(places):
    return [0.25 + flag / 2 for flag in flags(places)]


def table(header, rows):
    text = io.StringIO()
    csv.writer(text).writerows([header, *rows])
    return text.getvalue()


def lists(spell, header=("truth", "predicted")):
    return table(header, ([spell(true), spell(given)] for true, given in zip(TRUTH, GIVEN, strict=True)))


def by_column(truth, output, cells=flags):
    header = [pattern.format(name.replace(" ", "_")) for pattern in (truth, output) for name in NAMES]
    return table(header, (flags(true) + cells(given) for true, given in zip(TRUTH, GIVEN, strict=True)))


@pytest.fixture
def reading(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(text, truth=None, **settings):
        (tmp_path / "p.csv").write_text(text)
        if truth:
            (tmp_path / "t.csv").write_text(truth)
            settings["truth"] = "t.csv"
        return read(config_from({"predictions": "p.csv", "priority": "f1", "task": "multilabel"} | settings))

    return run


def sets_of(dataset, model="model"):
    cases = dataset.cases_of(model)
    own = cases.models[model]
    given = own.scores >= 0.5 if own.predicted is None else own.predicted
    pairs = [
        tuple(np.flatnonzero(row).tolist() for row in pair) for pair in zip(cases.truth, given, strict=True)
    ]
    return sorted(pair for pair, n in zip(pairs, cases.count, strict=True) for _ in range(n))


SPELLINGS = {
    **{
        repr(mark): lambda own, mark=mark: mark.join(names(own))
        for mark in ("|", ";", ", ", " / ", "+", "\n")
    },
    "mixed": lambda own: (";" if 1 in own else ",").join(names(own)),
    "Python": lambda own: str(names(own)),
    "JSON": lambda own: json.dumps(names(own)),
    "tuple": lambda own: str(tuple(names(own))),
    "set": lambda own: str(set(names(own))),
    "NumPy": lambda own: str(np.array(names(own))),
    "NumPy scalars": lambda own: str(list(np.array(names(own)))),
    "SQL": lambda own: "{" + ",".join(f'"{x}"' if " " in x else x for x in names(own)) + "}",
    "R": lambda own: "c(" + ", ".join(f'"{x}"' for x in names(own)) + ")" if own else "character(0)",
    "none": lambda own: "|".join(names(own)) or "none",
    "numbers": str,
    "spaced numbers": lambda own: " ".join(map(str, own)),
    "flags": lambda own: str(flags(own)),
    "NumPy flags": lambda own: str(np.array(flags(own), dtype=float)),
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_lists_in_a_cell(reading, name):
    assert sets_of(reading(lists(SPELLINGS[name]))) == EXPECTED


@pytest.mark.parametrize(
    "header", [("tags", "predicted_tags"), ("genres", "pred_genres"), ("y_true", "y_pred")]
)
def test_the_names_of_columns_of_lists(reading, header):
    assert sets_of(reading(lists(SPELLINGS["'|'"], header))) == EXPECTED


def test_lists_in_parquet(reading, tmp_path):
    sets = [list(map(names, own)) for own in (TRUTH, GIVEN)]
    rows = duckdb.sql("SELECT unnest($1) AS labels, unnest($2) AS predicted", params=sets)
    rows.write_parquet(str(tmp_path / "p.parquet"))
    assert sets_of(reading("", predictions="p.parquet")) == EXPECTED


def test_a_space_within_names_separates_nothing(reading):
    text = "truth,predicted\nscience fiction,fiction\nfiction,film noir\nfilm noir,science fiction\n"
    assert reading(text).task.classes == ("fiction", "film noir", "science fiction")


@pytest.mark.parametrize(
    ("truth", "output", "cells"),
    [
        ("true_{}", "pred_{}", flags),
        ("y_true_{}", "y_pred_{}", scores),
        ("{}_actual", "{}_score", scores),
        ("{}", "prob_{}", scores),
        ("label_{}", "p_{}", scores),
        ("is_{}", "predicted.{}", flags),
    ],
)
def test_a_column_for_each_label(reading, truth, output, cells):
    assert sets_of(reading(by_column(truth, output, cells))) == EXPECTED


def test_models_in_one_file_are_named_by_patterns(reading):
    models = {name: {"file": "p.csv", "columns": {"predicted": "new_*"}} for name in "ab"}
    dataset = reading(by_column("was_{}", "new_{}", scores), predictions=models, columns={"truth": "was_*"})
    assert sets_of(dataset, "a") == sets_of(dataset, "b") == EXPECTED


def with_ids(header, sets, cells, step=1):
    return table(["id", *header], [[f"c{place}", *cells(own)] for place, own in enumerate(sets)][::step])


def scored_list(own):
    return [json.dumps([{"label": x, "score": s} for x, s in zip(NAMES, scores(own), strict=True)])]


TAGS = with_ids(["tags"], TRUTH, lambda own: ["|".join(names(own))])


@pytest.mark.parametrize(
    ("truth", "predictions", "settings"),
    [
        (with_ids(NAMES, TRUTH, flags), with_ids(NAMES[::-1], GIVEN, lambda own: scores(own)[::-1], -1), {}),
        (TAGS, with_ids(["tags"], GIVEN, lambda own: [names(own)], -1), {}),
        (TAGS, with_ids(["p_abuse", "p_Hate_Speech", "p_spam"], GIVEN, scores, -1), {}),
        (TAGS, with_ids(["output"], GIVEN, scored_list, -1), {}),
        (TAGS, with_ids(["predicted"], GIVEN, lambda own: [scores(own)], -1), {"classes": NAMES}),
    ],
)
def test_a_truth_file_is_joined_by_id(reading, truth, predictions, settings):
    dataset = reading(predictions, truth, **settings)
    assert (list(dataset.task.classes), sets_of(dataset)) == (NAMES, EXPECTED)


@pytest.mark.parametrize("cells", [flags, lambda own: ["|".join(names(own))]])
def test_the_models_files_must_agree_on_the_truth(reading, tmp_path, cells):
    header = [f"true_{name}" for name in NAMES] if cells is flags else ["tags"]
    same, other = (
        with_ids([*header, "predicted"], own, lambda x: [*cells(x), "spam"]) for own in (TRUTH, GIVEN)
    )
    (tmp_path / "other.csv").write_text(other)
    with pytest.raises(ReportgenError, match="different true labels"):
        reading(same, predictions={"a": "p.csv", "b": "other.csv"})


def test_classes_renames_orders_and_merges(reading):
    dataset = reading(lists(str), classes={2: "spam", 0: "abuse", 1: "abuse"})
    assert dataset.task.classes == ("spam", "abuse")
    assert (dataset.samples[0].count @ dataset.samples[0].truth).tolist() == [4, 5]


def test_counts_and_where(reading):
    text = "truth,predicted,n,part\na|b,a,3,x\nb,,2,x\nz,z,9,y\n"
    dataset = reading(text, where={"part": "x"}, columns={"count": "n"})
    assert sets_of(dataset) == [([0, 1], [0])] * 3 + [([1], [])] * 2


@pytest.mark.parametrize(
    ("text", "settings", "words"),
    [
        ("truth,predicted\na|b,a\nNA,b\n", {}, "could mean no label"),
        ("true_a,true_b,pred_a,pred_b\n1,0,1,0\n,1,0,1\n", {}, "an empty cell is not a yes or a no"),
        ("true_a,true_b,pred_a,pred_b\n1,0,1,0\n-1,1,0,1\n", {}, "'-1' is not a yes or a no"),
        ("true_a,true_b,prob_a,prob_b\n1,0,0.9,\n0,1,0.1,0.8\n", {}, "is not a score"),
        ("true_a,true_b,true_c,prob_a,prob_b\n1,0,1,0.9,0.1\n", {}, "has no score for 'c'"),
        ("true_a,true_b,predicted\n1,0,a|c\n", {}, "has no truth for 'c'"),
        ("truth,predicted\na|b,0|1\n", {}, "are none of the true ones"),
        ('truth,predicted\n"[0,1,1]","[0,1,0]"\n"[1,1]","[0,1,0]"\n', {}, "differ in length"),
        ("truth,predicted\na|b,a\n", {"threshold": 0.4}, "needs scores"),
        ("truth,p_a,p_b\na|b,0.9,0.1\n", {"threshold": {"by_class": {"c": 0.4}}}, "no label 'c'"),
        ("truth,p_a,p_b\na|b,0.9,0.1\n", {"threshold": {"recall": 0.9}}, "not a rule"),
        ("truth,predicted\na|b,a\n", {"priority": "overall"}, "use exact_match"),
        ("truth,predicted\na|b,a\n", {"report": "nightly"}, "does not take `report: nightly`"),
        ("truth,predicted\na|b,a\n", {"missing": "drop"}, "does not take `missing: drop`"),
        ("truth,p\n1,0.5\n", {"task": None, "threshold": {"by_class": {1: 0.4}}}, "`threshold: 0.5`"),
        ("truth,p\n1,0.5\n", {"task": None, "priority": "exact_match"}, "use accuracy"),
    ],
)
def test_what_cannot_be_read_is_refused(reading, text, settings, words):
    with pytest.raises(ReportgenError) as refusal:
        reading(text, **settings)
    assert words in str(refusal.value)


def test_a_fact_that_both_files_hold_is_not_taken_for_a_label(reading):
    truth, given = (with_ids([*NAMES, "mobile"], own, lambda x: [*flags(x), 1]) for own in (TRUTH, GIVEN))
    with pytest.raises(ReportgenError, match=r"same values in .*'mobile'"):
        reading(given, truth)
    assert sets_of(reading(given, truth, classes=NAMES)) == EXPECTED


def test_empty_lines_in_a_single_column_do_not_shift_the_rows(reading):
    with pytest.raises(ReportgenError, match="an empty line"):
        reading("predicted\na\nb\n\na\n", "truth\n\na\nb\na\n", match="position")
    dataset = reading('predicted\na\n""\nb\n', 'truth\n""\na\nb\n', match="position")
    assert sets_of(dataset) == [([], [0]), ([0], []), ([1], [1])]


@pytest.mark.parametrize(
    "text",
    [
        *(lists(SPELLINGS[name]) for name in ("'|'", "Python", "tuple", "flags")),
        by_column("{}", "prob_{}", scores),
        by_column("true_{}", "prob_{}", scores),
        by_column("label_{}", "pred_{}"),
    ],
)
def test_without_the_task_the_error_names_it(reading, text):
    with pytest.raises(ReportgenError, match="task: multilabel"):
        reading(text, task=None)


@pytest.mark.parametrize(
    "classes",
    [
        ["Smith, John", "Smith, Jane", "Jones"],
        ["(0, 10]", "(10, 20]", "other"],
        ["very good", "good", "very bad", "bad"],
        ["tench, Tinca tinca", "goldfish", "hen"],
    ],
)
def test_classes_with_separators_in_their_names_stay_classes(reading, classes):
    text = table(["truth", "predicted"], zip(classes, classes, strict=True))
    assert set(reading(text, task=None).task.classes) == set(classes)
