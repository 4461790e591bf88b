"""An appendix's tables of accuracy hold the numbers that can be counted from the data."""

import numpy as np
import pytest
from sklearn.metrics import confusion_matrix, roc_auc_score

from reportgen.judge.differences import Differences
from reportgen.judge.statements.contrasts import directions, spread
from reportgen.render.accuracy_view import AccuracyView
from reportgen.render.formats.blocks import Table, plain, walk
from reportgen.render.formats.parse import parse_blocks
from reportgen.render.view import ReportView
from reportgen.results.estimate import Estimate
from tests.support.studies import body_of, evaluate, two_models


def tables_of(results):
    found = (block for block in walk(parse_blocks(body_of(results))) if isinstance(block, Table))
    return {table.key: [[plain(cell.text) for cell in row] for row in table.rows] for table in found}


def test_the_main_table_follows_weights_direction_cutoffs_and_prevalence(tmp_path):
    rng = np.random.default_rng(2)
    truth, weight = rng.random(300) < 0.4, rng.choice([1, 4], 300)
    ct = rng.normal(36 - 5 * truth, 3).round(1)
    results = evaluate(
        tmp_path,
        {"truth": truth * 1, "ct": ct, "w": weight},
        report="appendix",
        columns={"score": "ct", "weight": "w"},
        direction="lower",
        threshold=33,
        cutoffs={"rule-out": 37.5, "usual": 33},
        prevalence=0.05,
        study={"unit": "cycles"},
    )
    rows = {label: cells for label, *cells in tables_of(results)["accuracy"]}

    assert rows["Measure"] == ["Usual", "Rule-out"]
    assert rows["Cut-off"] == ["≤33 cycles", "≤37.5 cycles"]
    for column, cut in enumerate((33, 37.5)):
        names = ("True negatives", "False positives", "False negatives", "True positives")
        counts = [int(rows[f"{name}, n"][column]) for name in names]
        assert counts == confusion_matrix(truth, ct <= cut).ravel().tolist()
        tn, fp, fn, tp = confusion_matrix(truth, ct <= cut, sample_weight=weight).ravel()
        found, alarms = tp / (tp + fn), fp / (fp + tn)
        expected = {
            "Sensitivity": 100 * found,
            "Specificity": 100 * (1 - alarms),
            "PPV": 100 * tp / (tp + fp),
            "NPV": 100 * tn / (tn + fn),
            "LR+": found / alarms,
            "LR−": (1 - found) / (1 - alarms),
            "AUC": roc_auc_score(truth, -ct, sample_weight=weight),
            "PPV at a prevalence of 5%": 100 * 0.05 * found / (0.05 * found + 0.95 * alarms),
        }
        for name, value in expected.items():
            shown = rows[name][column].split()[0].rstrip("%")
            assert float(shown) == round(value, len(shown.partition(".")[2])), name


@pytest.mark.parametrize(("columns", "widths"), [(1, [1]), (6, [6]), (7, [4, 3]), (13, [5, 5, 3])])
def test_columns_are_shared_among_panels_that_fit_a_page(columns, widths):
    panels = AccuracyView.panels(range(columns))
    assert [len(panel) for panel in panels] == widths
    assert [place for panel in panels for place in panel] == list(range(columns))


def classified(tmp_path, classes, **settings):
    rng = np.random.default_rng(0)
    truth = np.tile(classes, 12)
    table = {
        "truth": truth,
        "predicted": np.where(rng.random(len(truth)) < 0.6, truth, rng.permutation(truth)),
    }
    return table, evaluate(tmp_path, table, classes=classes, priority="balanced", **settings)


def test_the_confusion_matrix_is_a_table_in_the_order_of_classes(tmp_path):
    classes = ["normal", "benign", "malignant"]
    table, results = classified(tmp_path, classes, report="appendix")
    tables, expected = tables_of(results), confusion_matrix(*table.values(), labels=classes)
    _, headings, *rows, totals = tables["confusion"]

    assert headings[1:] == [*classes, "Total"]
    assert rows == [[label, *map(str, row), "12"] for label, row in zip(classes, expected, strict=True)]
    assert totals == ["Total", *map(str, expected.sum(axis=0)), "36"]
    assert [row[0] for row in tables["classes"][1:]] == classes
    assert ReportView(results).focus.most_confused(20) == classes  # as a standard report draws them


@pytest.mark.parametrize(("size", "headings"), [(8, list("12345678")), (25, None)])
def test_a_matrix_too_wide_for_a_page_is_numbered_or_else_listed(tmp_path, size, headings):
    _, results = classified(tmp_path, [f"adenocarcinoma {index}" for index in range(size)], report="appendix")
    assert AccuracyView(ReportView(results)).matrix_headings == headings
    assert tables_of(results)["confusion"][-1][-1] == str(12 * size)


def test_differences_are_grouped_by_what_they_show(tmp_path):
    table = two_models((50, 0, 30, 20), (10, 0, 40, 150))
    results = evaluate(tmp_path, table, {"old": "predicted", "new": "predicted"}, report="appendix")
    compared = [c for c in results.comparisons if c.metric in ("recall", "specificity")]
    groups = directions(Differences(results), compared).groups
    assert {way: [c.metric for c in own] for way, own in groups.items()} == {
        "higher": ["recall"],
        "lower": ["specificity"],
    }


def test_a_range_leaves_out_what_is_undefined_and_says_so():
    low, high, none = Estimate(value=0.2), Estimate(value=0.9), Estimate.missing("it has no cases")
    found = spread("recall", {"a": high, "b": none, "c": low})
    assert (found.lowest, found.highest, found.is_partial) == ((["c"], low), (["a"], high), True)
    assert spread("recall", {"a": low, "b": low}).highest is None
    assert spread("recall", {"a": low, "b": none}) is None


def test_numeric_grades_named_as_the_score_get_their_likelihood_ratios(tmp_path):
    table = {"truth": [1] * 10 + [0] * 10, "reading": [1, 2, 2, *[3] * 7, *[1] * 5, *[2] * 4, 3]}
    settings = {"task": "ordinal", "columns": {"score": "reading"}, "threshold": 3, "report": "appendix"}
    rows = tables_of(evaluate(tmp_path, table, **settings))["strata"][1:]
    assert [float(row[3].split()[0]) for row in rows] == [0.2, 0.5, 7]
