"""What an appendix says of subgroups, absent results and its own limits."""

import re

import numpy as np
import pytest
from scipy.stats import binomtest, fisher_exact
from statsmodels.stats.multitest import multipletests

from reportgen.judge.statements.subgroups import also_weak
from reportgen.metrics import metric_named
from reportgen.render.comparison_view import ComparisonView
from reportgen.render.document import Document
from reportgen.render.figures.bands import calibration_ends
from reportgen.render.numbers import Scale, as_given, fixed, in_column, percent, risk_percent, roughly
from reportgen.render.terms import journal_reason, with_capitals
from reportgen.render.view import ReportView
from tests.support.studies import evaluate, headline_of, outcomes, text_of, two_models, visible_text


@pytest.mark.parametrize("report", ["standard", "appendix"])
def test_two_groups_are_one_comparison(tmp_path, report):
    table = outcomes(tp=60, fn=30, tn=30)
    table |= {"sex": ["f"] * 45 + ["m"] * 15 + ["f", "m", "m"] * 20, "site": ["a", "b", "c"] * 40}
    results = evaluate(tmp_path, table, report=report, priority=["recall"], slices=["sex", "site"])
    female, male, *sites = (part.detail.contrasts["recall"] for part in results.models[0].slices)
    raw = [fisher_exact([[45, 10], [15, 20]]).pvalue, *(site.p for site in sites)]
    assert female.holm_p == male.holm_p
    assert [c.holm_p for c in (male, *sites)] == pytest.approx(multipletests(raw, method="holm")[1])
    assert [test.column for test in results.detail.heterogeneity if test.holm_p] == ["site"] * (
        report == "appendix"
    )


def test_subgroups_read_as_english(tmp_path):
    table = outcomes(8, 4, 2, 36) | {"age": range(50), "bmi": range(50)}
    study = {"characteristics": {"age": "Age (years)", "bmi": "BMI, kg/m²"}}
    results = evaluate(tmp_path, table, report="appendix", study=study, wording={"case": "woman"})
    subgroup = Document(results).environment.get_template("appendix/paper.html").module.subgroup
    phrases = {
        ("age", "under 30"): "in women aged <30 years",
        ("bmi", "30 and over"): "in women with BMI ≥30 kg/m²",
        ("bmi", "25 to under 30"): "in women with BMI 25 to <30 kg/m²",
        ("bmi", "(missing)"): "in women with missing BMI",
        ("site", "C"): "in the site C subgroup",
        ("site", "site C"): "in the site C subgroup",
        ("scanner", "Siemens"): "in the scanner subgroup “Siemens”",
        ("site", "once did, not now"): "in the site subgroup “once did, not now”",
        ("sex", "female"): "in the female subgroup",
        ("sex", "Male"): "in the male subgroup",
        ("sex", "M"): "in the male subgroup",
        ("gender", "1"): "in women with gender recorded as 1",
        ("scanner", "GE"): "in the scanner subgroup “GE”",
        ("stage", "IIIA"): "in the stage IIIA subgroup",
        ("site", "B2"): "in the site B2 subgroup",
        ("arm", "Placebo"): "in the arm “Placebo”",
        ("smoking", "no"): "in women with smoking recorded as no",
        ("site × age", "C × under 30"): "in women with site C and age <30 years",
    }
    assert {group: visible_text(subgroup(*group)) for group in phrases} == phrases


def compared(folder, table, **settings):
    return evaluate(folder, table, {"old": "predicted", "new": "predicted"}, report="appendix", **settings)


@pytest.mark.parametrize(
    ("cells", "terms"),
    [(["", ""], {"missing"}), (["?", "?"], {"indeterminate"}), (["", "?"], {"missing", "indeterminate"})],
)
def test_missing_and_indeterminate_results_are_told_apart(tmp_path, cells, terms):
    table = two_models((60, 5, 15, 20), (5, 0, 0, 95))
    table["new"][:2] = [cell and "unsure" for cell in cells]
    text = text_of(compared(tmp_path, table, abstain=["unsure"], missing="drop"))
    text = text.lower().replace("missing data", "")
    assert {term for term in ("missing", "indeterminate") if term in text} == terms


@pytest.mark.parametrize(
    ("discordant", "expected"), [((11, 23), (True, 34)), ((0, 15), (False, 15)), ((10, 60), None)]
)
def test_a_fragile_difference_is_a_limitation(tmp_path, discordant, expected):
    results = compared(tmp_path, two_models((200, *discordant, 5), (5, 0, 0, 95)))
    found = ComparisonView(ReportView(results)).fragile
    assert (found and (found.is_borderline, found.discordant)) == expected


@pytest.mark.parametrize(("excluded", "is_sizeable"), [(2, False), (20, True)])
def test_a_sizeable_earlier_exclusion_is_a_limitation(tmp_path, excluded, is_sizeable):
    study = {"excluded": {"No consent": excluded}}
    (flow,) = ReportView(
        evaluate(tmp_path, outcomes(8, 4, 2, 36), report="appendix", study=study)
    ).study_flows
    assert bool(flow.sizeable_exclusion) == is_sizeable


@pytest.mark.parametrize(("direction", "expected"), [("higher", range(2, 11)), ("lower", range(9, 0, -1))])
def test_a_short_scale_has_a_row_for_each_cut_off_that_divides_the_cases(tmp_path, direction, expected):
    table = {"truth": (np.arange(100) % 3 == 0).astype(int), "score": np.arange(100) % 10 + 1}
    (model,) = evaluate(tmp_path, table, threshold=3, direction=direction).models
    assert [row.threshold for row in model.detail.thresholds] == list(expected)


def test_numbers_in_a_column_are_written_alike():
    def written(*column):
        return [in_column(x, column) for x in column]

    assert written(0.1, 0.13) == ["0.10", "0.13"]
    assert written(2.0, 10.0, 12.0) == ["2", "10", "12"]
    assert written(0.00065, 0.017, 0.4) == ["0.00065", "0.017", "0.40"]
    assert [risk_percent(x) for x in (0.000013, 0.0055, 0.186)] == ["0.0013%", "0.55%", "18.6%"]


def test_a_reason_is_in_the_authors_voice():
    assert journal_reason("there are no positive cases") == "there were no positive cases"
    assert journal_reason("the model flags nothing") == "no result was test positive"


def test_no_number_is_minus_zero():
    scales = [Scale(metric_named(name)) for name in ("recall", "mcc")]
    writers = [percent, risk_percent, as_given, roughly, lambda x: fixed(x, 2)]
    writers += [write for scale in scales for write in (scale.value, scale.gap, scale.limit)]
    assert [write(-0.0) for write in writers] == [write(0.0) for write in writers]
    assert percent(-0.0) == "0%"


@pytest.mark.parametrize(("discordant", "dissents"), [((11, 23), True), ((3, 15), False)])
def test_the_exact_p_is_given_if_it_lies_across_the_level(tmp_path, discordant, dissents):
    results = compared(tmp_path, two_models((200, *discordant, 5), (5, 0, 0, 95)))
    exact = pytest.approx(binomtest(discordant[0], sum(discordant)).pvalue)
    assert ComparisonView(ReportView(results)).fragile.exact_p == (exact if dissents else None)


def in_groups(folder, **groups):
    """Each group is given as its true positives, false negatives, false positives and true negatives."""
    rows = [
        (name, *cell)
        for name, counts in groups.items()
        for cell, n in zip([(1, 1), (1, 0), (0, 1), (0, 0)], counts, strict=True)
        for _ in range(n)
    ]
    table = dict(zip(("site", "truth", "predicted"), map(list, zip(*rows, strict=True)), strict=True))
    return ReportView(evaluate(folder, table, report="appendix", priority="screening", slices=["site"]))


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ((150, 50, 20, 380), (195, 5, 60, 340), [("specificity", "b")]),  # the converse of the catch
        ((190, 10, 20, 380), (190, 10, 200, 200), [("specificity", "b")]),  # large
        ((190, 10, 20, 380), (190, 10, 60, 340), []),
    ],
)
def test_the_box_gives_a_converse_or_a_large_gap(tmp_path, a, b, expected):
    report = in_groups(tmp_path, a=a, b=b)
    found = also_weak(report.focus, report.catches, 0.95)
    gaps = [(metric, part.value) for metric, part in found.shortfalls] if found else []
    assert [gap for gap in gaps if gap[0] != "precision"] == expected


def test_a_gap_that_follows_prevalence_is_named(tmp_path):
    report = in_groups(tmp_path, a=(180, 20, 20, 180), b=(45, 5, 80, 720))
    assert [(metric, part.value) for metric, part in report.focus.prevalence_gaps] == [("precision", "b")]


@pytest.mark.parametrize(
    ("name", "opening"),
    [("platelet count", "Platelet count"), ("d-dimer", "D-dimer")]
    + [(name, name) for name in ("mAb", "v2", "hs-cTnT", "model_a", "β-hcg")],
)
def test_a_name_has_a_capital_only_where_it_opens(name, opening):
    page = (
        '<h2><span class="label">{0}</span> beat <span class="label">{1}</span></h2><th class="num">{0}</th>'
        '<p>It did. <span class="label">{0}</span> won.</p><th>Only {1} correct</th><th>{1}.csv</th>'
    )
    assert with_capitals(page.format(name, name), [name]) == page.format(opening, name)


def test_calibration_axes_fit_the_risks(tmp_path):
    random = np.random.default_rng(0)
    risks = random.uniform(0.01, 0.28, 2000).round(3)
    table = {"truth": (random.random(2000) < risks).astype(int), "score": risks}
    model = ReportView(evaluate(tmp_path, table, report="appendix", priority="risk")).focus
    x, y = calibration_ends([model])
    assert x == 0.3
    assert max(group.share.high for group in model.detail.calibration.groups) <= y < 1


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({}, "50 visits, including 12 with ascites"),
        ({"cluster": "patient"}, "including 12 visits with ascites"),
    ],
)
def test_the_positives_keep_their_noun_after_a_count_of_clusters(tmp_path, columns, expected):
    table = outcomes(tp=8, fn=4, fp=2, tn=36) | {"patient": np.arange(50) // 2}
    wording = {"case": "visit", "positive": "visit with ascites"}
    assert expected in text_of(evaluate(tmp_path, table, report="appendix", columns=columns, wording=wording))


@pytest.mark.parametrize(("large", "widened"), [(300, ["recall"]), (0, [])])
def test_an_interval_that_a_few_large_clusters_widen_is_explained(tmp_path, large, widened):
    table = outcomes(tp=320, fn=80, tn=100)
    table["site"] = [n % 3 if n < large else 3 + n // 2 for n in np.random.default_rng(0).permutation(500)]
    results = evaluate(tmp_path, table, report="appendix", priority=["recall"], columns={"cluster": "site"})
    assert ReportView(results).focus.widened_for_design == widened
    assert ("more than twice as wide" in text_of(results)) == bool(widened)


def test_many_weak_subgroups_are_one_limitation(tmp_path):
    table = outcomes(tp=300, fn=100, tn=50)
    table |= {name: ["x"] * 280 + ["y"] * 120 + ["x", "y"] * 25 for name in ("a", "b", "c")}
    text = text_of(evaluate(tmp_path, table, report="appendix", priority=["recall"], slices=["a", "b", "c"]))
    assert text.count("In that subgroup") == text.count("Subgroups with worse performance") == 1


@pytest.mark.parametrize(
    ("events", "priority", "is_told"), [(58, "risk", True), (50, "risk", False), (58, "ranking", False)]
)
def test_the_box_tells_of_judged_risks_that_are_a_little_off(tmp_path, events, priority, is_told):
    counts = [10 * (events - 20), 10 * (120 - events), 10 * (events + 20), 10 * (80 - events)]
    table = {"truth": [1, 0, 1, 0, 1], "score": [0.3, 0.3, 0.7, 0.7, 0.5], "n": [*counts, 1]}
    results = evaluate(tmp_path, table, priority=priority, columns={"count": "n"}, probabilities=True)
    assert ("off_on_average" in [own.kind() for own in headline_of(results).asides]) == is_told


def test_a_development_cohort_does_not_dilute_an_earlier_exclusion(tmp_path):
    table = {name: [*own] * 10 for name, own in outcomes(8, 4, 2, 36).items()}
    table["cohort"] = ["validation"] * 50 + ["development"] * 450
    settings = {"columns": {"cohort": "cohort"}, "study": {"excluded": {"Censored": 12}}}
    (flow,) = ReportView(evaluate(tmp_path, table, report="appendix", **settings)).study_flows
    assert flow.sizeable_exclusion


def test_a_collapse_on_a_secondary_measure_is_a_main_limitation_too(tmp_path):
    report = in_groups(tmp_path, a=(190, 10, 40, 760), b=(20, 80, 20, 380), c=(88, 12, 200, 0))
    groups = [(own.detail["value"], own.detail["metric"]) for own in report.catches]
    assert groups == [("b", "recall"), ("c", "specificity")]


def with_missing_results(folder, **settings):
    truth, models = [1] * 20 + [1, 0] * 40, {"old": "predicted", "new": "predicted"}
    table = {"truth": truth, "old": [""] * 12 + truth[12:], "new": [""] * 20 + truth[20:]}
    return evaluate(folder, table, models, report="appendix", missing="drop", **settings)


def test_missing_results_are_in_the_box_and_blame_no_other_model(tmp_path):
    results = with_missing_results(tmp_path, require={"coverage": 0.5})
    (flow,) = results.detail.provenance.flows
    assert [(own.reason, own.cases) for own in flow.excluded] == [("no prediction from any model", 12)]
    assert "20 of 100 cases (20.0%) for new" in text_of(results).partition("Table S1")[0]


def test_a_target_on_coverage_excuses_only_its_own_model(tmp_path):
    require = [{"metric": "recall", "target": 0.8}, {"metric": "coverage", "target": 0.5, "model": "old"}]
    results = with_missing_results(tmp_path, require=require)
    on_recall = {r.model: r.outcome for r in results.requirements if r.metric == "recall"}
    assert on_recall == {"old": "met", "new": "inconclusive"}


@pytest.mark.parametrize("heavy", [200, 2])
def test_an_interval_that_weights_widen_is_explained(tmp_path, heavy):
    table = outcomes(tp=525, fn=75, tn=100) | {"w": [1] * 690 + [heavy] * 10}
    results = evaluate(tmp_path, table, report="appendix", priority=["recall"], columns={"weight": "w"})
    assert ("with large sampling weights" in text_of(results)) == (heavy == 200)


def test_a_difference_in_ranking_on_few_cases_has_no_interval(tmp_path):
    random, truth = np.random.default_rng(0), (np.arange(60) < 4) * 1
    table = {"truth": truth, "a": random.random(60), "b": random.random(60), "sex": ["f", "m"] * 30}
    models = {"a": "score", "b": "score"}
    results = evaluate(tmp_path, table, models, report="appendix", priority=["auc"], slices=["sex"])
    text = text_of(results)
    assert "With fewer than 30 cases in a class, a difference in discrimination" in text
    assert not re.search(r"[+−]0\.\d+ \([^)]* to ", text.split("Differences between b and a by subgroup")[-1])


def _by_age(seed=0, n=900):
    """Honest risks that are the same within each age band."""
    random, band = np.random.default_rng(seed), np.arange(n) % 3
    risk = np.array([0.06, 0.4, 0.88])[band]
    return {"truth": (random.random(n) < risk) * 1, "score": risk, "age": np.array(["a", "b", "c"])[band]}


@pytest.mark.parametrize("metric", ["brier", "log_loss"])
@pytest.mark.parametrize("is_broken", [False, True])
def test_a_loss_is_not_set_against_a_pool_of_unlike_groups(tmp_path, metric, is_broken):
    table = _by_age()
    if is_broken:
        table["score"] = np.where(table["age"] == "b", 0.8, table["score"])
    results = evaluate(tmp_path, table, report="appendix", priority=[metric], slices=["age"])
    weak = [own.detail["value"] for own in results.findings if own.code == "weak-slice"]
    assert weak == (["b"] if is_broken else [])


def test_the_box_tells_of_a_range_in_doubt_and_of_the_primary_target(tmp_path):
    require = [{"metric": "auc", "target": 0.7}, {"metric": "calibration_slope", "between": [0.5, 1.0]}]
    text = text_of(evaluate(tmp_path, _by_age(), report="appendix", priority=["auc"], require=require))
    assert "included both values that would meet the target and values that would not." in text
    assert "The target for the primary measure, AUC, was met." in text


def test_a_caption_says_that_models_which_rank_alike_give_no_interval(tmp_path):
    random, truth = np.random.default_rng(0), np.arange(400) % 2
    score = ((random.random(400) + truth / 2) / 2).round(1)  # too few levels to show a mere rescaling
    table = {"truth": truth, "a": score, "b": score**2, "sex": ["f", "f", "m", "m"] * 100}
    models = {"a": "score", "b": "score"}
    text = text_of(evaluate(tmp_path, table, models, report="appendix", priority=["auc"], slices=["sex"]))
    assert text.count("A CI is missing because the cases show no variation") == 2
    assert "had too few" not in text


def test_the_search_leaves_a_listed_group_to_its_adjusted_test(tmp_path):
    table = outcomes(tp=170, fn=30, tn=180, fp=20)
    is_found = (np.asarray(table["truth"]) == 1) & (np.asarray(table["predicted"]) == 1)
    is_missed = (np.asarray(table["truth"]) == 1) & ~is_found
    sex = np.array(["f", "m"] * 200)
    sex[is_found], sex[is_missed] = ["f"] * 76 + ["m"] * 94, ["f"] * 21 + ["m"] * 9
    priority = ["recall", "specificity", "precision", "accuracy", "npv"]
    results = evaluate(tmp_path, table | {"sex": sex}, report="appendix", priority=priority, slices=["sex"])
    contrast = results.models[0].slices[0].detail.contrasts["recall"]
    assert contrast.p < 0.05 < contrast.holm_p
    assert "hidden-weak-group" not in [own.code for own in results.findings]
