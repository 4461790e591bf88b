"""A second model takes no caveat from the first, and one without skill is no rival. The data is made up."""

import pytest

from reportgen.render.document import Document
from reportgen.render.view import ReportView
from tests.judge.test_close_calls import MODELS, joined
from tests.support.studies import evaluate, headline_of, outcomes, text_of, two_models, visible_text

TARGET = {"require": {"recall": 0.85}, "slices": ["site"]}


def box_of(results):
    return text_of(results).split("The primary measure was")[0]


def with_constant(folder, table, **settings):
    table = table | {"old": [1] * len(table["truth"]), "new": table["predicted"]}
    del table["predicted"]
    return evaluate(folder, table, MODELS, baseline="old", **settings)


@pytest.mark.parametrize("report", ["standard", "release", "appendix"])
def test_a_comparator_that_flags_everyone_leaves_the_catch_and_is_not_chosen(tmp_path, report):
    table = joined(a=outcomes(tp=900, fn=10, fp=100, tn=900), b=outcomes(tp=60, fn=40, fp=10, tn=90))
    alone = headline_of(evaluate(tmp_path, table, report=report, **TARGET))
    results = with_constant(tmp_path, table, report=report, **TARGET)
    box = headline_of(results)
    if report == "release":  # the group is told as a loss
        assert "b" in [shift.value for shift in box.setbacks.shifts]
    else:
        assert (box.catch.finding.model, box.catch.finding.detail) == ("new", alone.catch.finding.detail)
    tone = "red" if report == "release" else "amber"
    assert (results.detail.choices[0].remaining, results.headline.tone) == (["new"], tone)
    assert "does better than" not in text_of(results)


@pytest.mark.parametrize("report", ["standard", "appendix"])
def test_a_model_that_passes_keeps_its_catch_when_it_is_beaten(tmp_path, report):
    negatives = (100, 0, 0, 900)
    table = joined(a=two_models((900, 0, 0, 10), negatives), b=two_models((60, 0, 40, 0), negatives))
    results = evaluate(tmp_path, table, MODELS, report=report, **TARGET)
    assert results.detail.choices[0].remaining == ["new"]
    assert headline_of(results).catch.finding.model == "old"


def test_an_appendix_gives_a_collapsed_subgroup_beside_a_constant_comparator(tmp_path):
    table = joined(a=outcomes(tp=160, fn=9, fp=1400, tn=1100), b=outcomes(tp=20, fn=1, fp=280))
    box = box_of(with_constant(tmp_path, table, report="appendix", **TARGET))
    assert "For new, specificity was lower in the site b subgroup (0% versus 44.0%" in box
    assert "higher sensitivity" not in box


def test_a_group_that_reaches_the_target_gets_no_warning_off_the_overall_figure(tmp_path):
    table = joined(a=outcomes(tp=920, fn=80, fp=100, tn=900), b=outcomes(tp=1000, fp=100, tn=900))
    text = text_of(evaluate(tmp_path, table, **TARGET))
    assert "The group still reaches" in text
    assert "Do not rely" not in text


def test_a_lower_subgroup_on_the_primary_measure_gets_its_figure(tmp_path):
    table = joined(a=outcomes(tp=147, fn=22, fp=1000, tn=1500), b=outcomes(tp=81, fp=280))
    box = box_of(evaluate(tmp_path, table, report="appendix", **TARGET))
    assert "87.0%" in box


def test_a_table_has_no_column_for_tests_that_none_of_its_rows_had(tmp_path):
    table = joined(a=outcomes(tp=147, fn=22, fp=1000, tn=1500), b=outcomes(tp=81, fp=280))
    results = evaluate(tmp_path, table, report="appendix", slices=["site"], priority=["recall", "npv"])
    assert ReportView(results).focus.across_groups.untested
    assert "P for heterogeneity" not in visible_text(Document(results).body)
