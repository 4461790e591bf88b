"""What the box says when a choice or a subgroup's gap is a close call."""

import pytest

from reportgen.judge.findings import facts_of
from reportgen.judge.statements.subgroups import also_weak
from reportgen.render.comparison_view import ComparisonView
from reportgen.render.document import Document
from reportgen.render.view import ReportView
from tests.support.studies import evaluate, outcomes, text_of, two_models, visible_text, write_table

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


def test_every_group_that_misses_a_target_is_a_catch(tmp_path):
    table = joined(
        a=outcomes(tp=980, fn=20, fp=100, tn=900),
        b=outcomes(tp=30, fn=20, fp=5, tn=45),
        c=outcomes(tp=25, fn=25, fp=5, tn=45),
        d=outcomes(tp=98, fn=2, fp=180, tn=20),  # weak only where there is no target
    )
    report = ReportView(evaluate(tmp_path, table, slices=["site"], require={"recall": 0.8}))
    groups = [facts_of(own).weak_group() for own in report.catches]
    assert groups == [("site", "c", "recall"), ("site", "b", "recall"), ("site", "d", "specificity")]
    told = [facts_of(own).weak_group() for own in report.listed_findings]
    assert told.count(("site", "d", "specificity")) == 1


def test_a_weak_group_is_told_on_the_metric_whose_target_it_misses(tmp_path):
    table = joined(a=outcomes(tp=3000, fp=100, tn=1900), b=outcomes(tp=480, fn=20, fp=40, tn=60))
    results = evaluate(tmp_path, table, report="appendix", slices=["site"], require={"specificity": 0.8})
    assert [facts_of(own).weak_group() for own in ReportView(results).catches] == [
        ("site", "b", "specificity")
    ]


def test_the_box_counts_the_weak_groups_that_it_does_not_name(tmp_path):
    table = joined(
        a=outcomes(tp=90, fn=10, fp=100, tn=3900),
        b=outcomes(tp=9, fn=1, fp=50, tn=50),
        c=outcomes(tp=9, fn=1, fp=60, tn=440),
    )
    report = ReportView(evaluate(tmp_path, table, report="appendix", slices=["site"]))
    told = also_weak(report.focus, [], 0.95)
    assert "specificity" in dict(told.slighter)
    assert len(told.shortfalls) + len(told.slighter) == len(report.focus.shortfalls)


def test_a_heading_about_one_model_gives_a_rival_that_is_as_weak(tmp_path):
    table = joined(a=two_models((360, 0, 30, 10), FEWER_ALARMS), b=two_models((32, 0, 0, 8), (10, 10, 1, 29)))
    results = evaluate(tmp_path, table, MODELS, slices=["site"])
    (weak,) = ReportView(results).catches
    assert (weak.model, [own.model for own in ReportView(results).as_weak(weak)]) == ("new", ["old"])
    assert "(80.0%, against 97.5% in the other cases; for old, 80.0% in that group)" in text_of(results)
    assert "The catch. For new, recall is 80.0% there" in text_of(results)


@pytest.mark.parametrize(("found", "is_told"), [(66, True), (100, False)])
def test_a_model_that_passes_is_told_in_a_rivals_weak_group_if_it_misses_there(tmp_path, found, is_told):
    a, b = (1900, 0, 0, 100), (10, 0, found - 10, 100 - found)
    table = joined(a=two_models(a, FEWER_ALARMS), b=two_models(b, (10, 10, 1, 29)))
    table["new"][0] = ""  # so the two have not quite the same cases
    target = [{"metric": "recall", "target": 0.85, "model": "new"}]
    results = evaluate(
        tmp_path, table, MODELS, slices=["site"], require=target, missing="drop", report="appendix"
    )
    # As if its own gap were not significant.
    results = results.model_copy(update={"findings": [f for f in results.findings if f.model != "new"]})
    report = ReportView(results)
    (weak,) = (f for f in report.findings if (f.code, f.detail.get("value")) == ("weak-slice", "b"))
    assert [(own.model, own.passes, own.misses_target) for own in report.as_weak(weak)] == [
        ("new", True, True)
    ] * is_told
    assert ("which did not meet the overall target" in text_of(results)) == is_told


def test_the_box_gives_the_largest_loss_and_a_further_gain(tmp_path):
    table = two_models((300, 0, 90, 10), (20, 0, 60, 3920))
    order = ["recall", "specificity", "precision", "npv"]
    results = evaluate(tmp_path, table, MODELS, priority=order, report="appendix")
    pick = ReportView(results).headline.pick
    assert (pick.behind_on, pick.largest_loss, pick.ahead_on) == (order[1:3], "precision", ["npv"])


def test_net_benefits_at_different_risks_are_not_set_side_by_side(tmp_path):
    scores = {"old": [0.1, 0.3, 0.5, 0.7] * 10, "new": [0.2, 0.35, 0.6, 0.8] * 10}
    file = write_table(tmp_path / "p.csv", {"truth": [0, 1, 0, 1, 0, 0, 1, 1] * 5, **scores})
    models = {n: {"file": file, "columns": {"score": n}, "threshold": own[1]} for n, own in scores.items()}
    report = ReportView(evaluate(tmp_path, {"unused": []}, predictions=models))
    assert "net_benefit" not in [metric.name for metric in report.measured_metrics]
    assert report.guess("net_benefit") is None
