"""A model against a clinical rule, with a development cohort and subgroups."""

import numpy as np
import pytest

from reportgen.judge.findings.skill import AccuracyMisleads
from reportgen.read.labels.grades import usual_order
from reportgen.read.tables.spelling import range_order
from reportgen.render.accuracy_view import AccuracyView
from reportgen.render.view import ReportView
from tests.support import label_sets
from tests.support.datasets import binormal
from tests.support.studies import body_of, evaluate, headline_of, visible_text


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    truth, risk = binormal(1200, separation=2.5)
    row = np.arange(1200)
    size = np.array(["20-50", "<=20", ">50"])[row % 3]
    table = {
        "truth": np.where(row % 100 == 0, "", truth.astype(str)),
        "rule": (risk > 0.8) * 1,
        "model": np.where(size == ">50", 0.99, np.where(size == "<=20", risk, risk**0.3)),
        "size": size,
        "cohort": np.where(row < 300, "development", "external"),
    }
    settings = {"columns": {"cohort": "cohort"}, "missing": "drop", "slices": ["size"]}
    settings |= {"report": "appendix", "require": {"recall": 0.75}, "priority": ["recall", "npv"]}
    return evaluate(
        tmp_path_factory.mktemp("study"), table, {"rule": "predicted", "model": "score"}, **settings
    )


def test_the_flow_counts_the_exclusions_of_every_cohort(results):
    (flow,) = ReportView(results).study_flows
    assert [(stage.n, stage.left) for stage in flow.stages] == [(1200, 12), (1188, 297), (891, 0)]


def test_the_box_gives_the_primary_comparison_and_parts_the_catch_from_the_verdict(results):
    box = headline_of(results)
    assert box.verdict.models == {"met": ["model"], "not_met": ["rule"]}
    assert (box.catch.link, box.pick.on_lead.metric, box.verdict_implies_pick) == ("however", "recall", True)


def test_one_model_keeps_its_estimate_where_the_other_has_none(results):
    npv = ReportView(results).by_name["rule"].in_subgroup("size", ">50", "npv").value
    assert f">50 * {npv:.1%} NE NE".replace(" *", "*") in visible_text(body_of(results))


def test_a_metric_that_is_required_is_not_asked_for(results):
    assert [AccuracyMisleads.key_to_add(name, results) for name in ("recall", "specificity")] == [
        None,
        "require",
    ]


@pytest.mark.parametrize(
    "labels",
    [
        ["<=20", "20-50", ">50"],
        ["under 5", "5 to 9", "10 to 64", "65+"],
        ["(-inf, 0.5]", "(0.5, 100]", "(100,200]", "(200, inf]"],
        ["< $900", "$900-$1,200", "$1,200 or more", "unknown"],
        ["18 or under", "18.5", "19-25"],
        ["1.9.0", "1.10.0"],
        ["2023-12", "2024-02", "2024-10"],
    ],
)
def test_ranges_sort_by_their_numbers(labels):
    assert sorted(labels[1:] + labels[:1], key=range_order) == labels


def test_groups_and_grades_follow_that_order(results):
    assert [part.value for part in results.models[0].slices] == ["<=20", "20-50", ">50"]
    assert usual_order([">50", "20-50", "<=20"]) == ["<=20", "20-50", ">50"]


def test_the_main_table_has_every_secondary_measure(tmp_path):
    truth, risk = binormal(200)
    table = {"truth": truth, "a": risk, "b": (risk + np.roll(risk, 1)) / 2}
    results = evaluate(
        tmp_path, table, {"a": "score", "b": "score"}, report="appendix", threshold={"recall": 0.9}
    )
    assert AccuracyView(ReportView(results)).secondary_metrics == ["specificity", "precision", "roc_auc"]
    assert "AUC" in body_of(results).partition("<table")[2].partition("</table>")[0]


def test_macro_recall_is_not_repeated_as_balanced_accuracy(tmp_path):
    table = {"truth": [*"abc"] * 20, "predicted": [*"abcabb"] * 10}
    view = AccuracyView(ReportView(evaluate(tmp_path, table, report="appendix")))
    assert {"recall", "balanced_accuracy"} & {*view.metrics, *view.other_metrics} == {"recall"}


@pytest.mark.parametrize("always", [[], ["spam"]])
def test_a_label_that_is_given_to_every_case(always):
    truth, scores = label_sets.simulated()
    answers = (scores > 0.5) | np.isin(label_sets.NAMES, always)
    findings = label_sets.results(label_sets.frame(truth, answers))["findings"]
    found = [own["detail"]["always_predicted"] for own in findings if own["code"] == "weak-class"]
    assert found == [always] * len(always)


def test_a_named_group_weak_on_the_lead_precedes_a_searched_one_weak_on_another_metric(tmp_path):
    random = np.random.default_rng(0)
    truth, small, treated = random.random((3, 3000)) < [[0.3], [0.3], [0.3]]
    flagged = random.random(3000) < np.where(truth, np.where(small, 0.7, 0.95), np.where(treated, 0.7, 0.1))
    table = {"truth": truth * 1, "predicted": flagged * 1, "size": np.where(small, "small", "large")}
    table["ward"] = np.where(treated, "east", "west")
    catch = headline_of(evaluate(tmp_path, table, slices=["size"], require={"recall": 0.8})).catch
    assert [own.code for own in (catch.finding, *catch.others)] == ["weak-slice", "hidden-weak-group"]


def test_methods_name_the_interval_of_the_shares_graded_too_low_or_high(tmp_path):
    table = {"truth": [1, 2, 3] * 20, "predicted": [1, 2, 3, 2, 1, 3] * 10}
    text = visible_text(
        body_of(evaluate(tmp_path, table, task="ordinal", priority="grading", report="appendix"))
    )
    assert "misgraded in each direction, we used the exact Clopper–Pearson" in text
