"""What the box says when a choice or a subgroup's gap is a close call."""

import pytest

from reportgen.judge.findings import facts_of
from reportgen.judge.statements.subgroups import also_weak
from reportgen.render.comparison_view import ComparisonView
from reportgen.render.document import Document
from reportgen.render.view import ReportView
from tests.support.studies import evaluate, outcomes, two_models, visible_text

MODELS = {"old": "predicted", "new": "predicted"}
FEWER_ALARMS = (100, 100, 10, 290)


def joined(**sites):
    tables = [table | {"site": [name] * len(table["truth"])} for name, table in sites.items()]
    return {column: [cell for table in tables for cell in table[column]] for column in tables[0]}


@pytest.mark.parametrize(
    ("positives", "negatives", "is_near"),
    [
        ((357, 12, 10, 36), FEWER_ALARMS, True),
        ((357, 12, 10, 36), (100, 50, 50, 300), False),  # better on nothing
        ((360, 40, 0, 15), FEWER_ALARMS, False),  # shown to be worse on recall
    ],
)
def test_a_better_model_kept_out_by_doubt_alone_is_named(tmp_path, positives, negatives, is_near):
    results = evaluate(tmp_path, two_models(positives, negatives), MODELS, require={"recall": 0.85})
    pick = ReportView(results).headline.pick
    assert pick.choice.ruled_out == {"new": "inconclusive"}
    found = [(s.model, s.rival, s.level[0].metric, s.gains[0].metric) for s in pick.near_misses]
    assert found == [("new", "old", "recall", "specificity")] * is_near


def test_few_discordant_pairs_are_a_limitation_when_a_target_decides(tmp_path):
    table = two_models((357, 12, 10, 36), FEWER_ALARMS)
    results = evaluate(tmp_path, table, MODELS, require={"recall": 0.85}, report="appendix")
    assert ComparisonView(ReportView(results)).fragile.discordant == 22


@pytest.mark.parametrize(
    ("report", "found", "is_borderline"),
    [("standard", 14, True), ("release", 14, True), ("standard", 25, False)],
)
def test_a_borderline_win_is_called_so_in_every_box(tmp_path, report, found, is_borderline):
    results = evaluate(tmp_path, two_models((380, 5, found, 16), FEWER_ALARMS), MODELS, report=report)
    box = Document(results).environment.get_template("parts/headline.html").module.box()
    assert ("borderline" in visible_text(box)) == is_borderline
    versus = ComparisonView(ReportView(results))
    assert versus.is_borderline(versus.between("new", "old", "recall")) == is_borderline


@pytest.mark.parametrize(("fp", "tn", "is_overstated"), [(83, 167, False), (0, 1000, True)])
def test_the_overall_figure_does_not_overstate_a_group_that_makes_it(tmp_path, fp, tn, is_overstated):
    table = joined(
        a=outcomes(tp=90, fn=10, fp=1000, tn=1000),
        b=outcomes(tp=9, fn=1, fp=fp, tn=tn),
    )
    results = evaluate(tmp_path, table, report="appendix", slices=["site"])
    (weak,) = (finding for finding in results.findings if finding.code == "weak-slice")
    assert facts_of(weak).is_overstated(results, weak.model) == is_overstated
    told = also_weak(ReportView(results).focus, [], 0.95)
    assert bool(told) == is_overstated


def test_an_interaction_has_a_direction(tmp_path):
    negatives = (10, 5, 5, 80)
    table = joined(a=two_models((60, 0, 30, 10), negatives), b=two_models((60, 20, 0, 20), negatives))
    results = evaluate(tmp_path, table, MODELS, report="appendix", priority=["recall"], slices=["site"])
    found = ReportView(results).by_name["new"].interaction.interactions[0]
    ends = [(value, comparison.difference) for value, comparison in (found.lowest, found.highest)]
    assert ends == [("b", pytest.approx(-0.2)), ("a", pytest.approx(0.3))]
