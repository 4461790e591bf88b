"""What an appendix says of subgroups, absent results and its own limits."""

import numpy as np
import pytest
from scipy.stats import fisher_exact
from statsmodels.stats.multitest import multipletests

from reportgen.render.comparison_view import ComparisonView
from reportgen.render.document import Document
from reportgen.render.numbers import in_column, risk_percent
from reportgen.render.terms import journal_reason
from reportgen.render.view import ReportView
from tests.support.studies import evaluate, outcomes, text_of, two_models, visible_text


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
        ("scanner", "Siemens"): "in the Siemens scanner subgroup",
        ("sex", "female"): "in the female subgroup",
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
