"""Advice about a larger test, and warnings about a small one, name the true cause in the right unit."""

import pytest

from reportgen.judge.statements.remedy import SizeUnknown, remedy
from tests.support.studies import evaluate, outcomes, text_of

CLUSTERS = {"columns": {"cluster": "patient"}}


def copied(table, times):
    table = table | {"patient": list(range(len(table["truth"])))}
    return {name: list(column) * times for name, column in table.items()}


def few_cases(results):
    return next((finding.detail for finding in results.findings if finding.code == "few-cases"), None)


def confused(matrix):
    rows = [pair for pair, count in matrix.items() for _ in range(count)]
    return {"truth": [row[0] for row in rows], "predicted": [row[1] for row in rows]}


@pytest.mark.parametrize(("patients", "clusters"), [(29, 29), (30, None)])
def test_few_cases_counts_clusters(tmp_path, patients, clusters):
    results = evaluate(tmp_path, copied(outcomes(patients - 2, 30, 2, 70), 5), **CLUSTERS)
    assert (few_cases(results) or {}).get("clusters", {}).get("recall") == clusters
    assert ("rests on only 29 clusters" in text_of(results)) == bool(clusters)


def test_the_clusters_needed_do_not_depend_on_their_size(tmp_path):
    needed = []
    for times in (1, 8):
        table = copied(outcomes(19, 6, 1, 74), times)
        results = evaluate(tmp_path, table, require={"recall": 0.9}, **CLUSTERS)
        needed.append(results.requirements[0].detail.needed.size / times)
    assert needed[0] == needed[1] == pytest.approx(255, rel=0.15)
    assert "about 260 clusters" in text_of(results)


@pytest.mark.parametrize(
    ("matrix", "label", "side", "size"),
    [
        ({"aa": 55, "ab": 5, "bb": 62, "ba": 8, "cc": 13, "ca": 37, "cb": 40}, "c", "predicted", 13),
        ({"aa": 55, "ac": 25, "bb": 62, "bc": 8, "cc": 10, "ca": 2}, "c", "true", 12),
    ],
)
def test_the_class_that_limits_an_average_is_named(tmp_path, matrix, label, side, size):
    results = evaluate(tmp_path, confused(matrix), priority="balanced")
    assert few_cases(results)["cause"] == {"class": label, "side": side, "size": size, "clusters": None}


@pytest.mark.parametrize("metric", ["roc_auc", "average_precision", "f1", "mcc", "balanced_accuracy"])
def test_a_perfect_result_on_few_cases_is_settled_by_the_size_advised(tmp_path, metric):
    def judged(each):
        table = {"truth": [1] * each + [0] * each, "score": [0.9] * each + [0.1] * each}
        return evaluate(tmp_path, table, threshold=0.5, require={metric: 0.95}).requirements[0]

    needed = judged(10).detail.needed
    assert (needed.outcome, judged(needed.size).outcome) == ("met", "met")


def test_an_infinite_ratio_is_not_called_near_its_limit(tmp_path):
    results = evaluate(tmp_path, outcomes(8, 0, 2, 10), require={"lr_positive": 10})
    assert results.verdict == "inconclusive"
    assert remedy(results, results.requirements[0]) == SizeUnknown()
