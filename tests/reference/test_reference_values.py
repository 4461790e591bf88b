"""Agreement with values that public R and Python packages computed."""

import csv
import json
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from scipy.special import expit, logit

from reportgen.cases import Predictions
from reportgen.stats.calibration import Outcomes, fit_intercept, fit_spline, spline_columns
from reportgen.stats.paired import mcnemar_exact_p
from reportgen.stats.ranking import Ranking
from tests.support.datasets import cases_of, compared, one_model, scored

HERE = Path(__file__).parent
SCORES = [
    ("ties_paired", "score_a", 0.5),
    ("ties_paired", "score_b", 0.5),
    ("rare", "score", 0.1),
    ("miscalibrated", "score", 0.5),
]
CLUSTERED = ("clustered", "score", 0.5)
AT_THRESHOLD = {"sensitivity": "recall", "ppv": "precision"} | {
    name: name for name in ("f1", "mcc", "kappa", "balanced_accuracy", "f0.5", "f2")
}
OF_SCORES = {"auc_sklearn": "roc_auc"} | {name: name for name in ("average_precision", "brier", "log_loss")}
EPIR = {
    "se": "recall",
    "sp": "specificity",
    "pv.pos": "precision",
    "pv.neg": "npv",
    "diag.ac": "accuracy",
    "lr.pos": "lr_positive",
    "lr.neg": "lr_negative",
}
FITS = ("calibration_slope", "calibration_intercept")
TREES = ("ash", "birch", "cedar", "elm")
WITH_F_BETAS = {"priority": ["f0.5", "f2"]}


def close(expected, tolerance=1e-9):
    return pytest.approx(expected, abs=tolerance, rel=0)


@cache
def load(case):
    with (HERE / f"{case}.csv").open(newline="") as file:
        header, *rows = csv.reader(file)
    entries = json.loads((HERE / f"{case}.json").read_text())["values"]
    return dict(zip(header, np.array(rows).T, strict=True)), {k: v["value"] for k, v in entries.items()}


def binary(case, column="score", design=None, **settings):
    data, _ = load(case)
    columns = {role: data[name] for role, name in (design or {}).items()}
    return one_model(cases_of(data["truth"], scored(data[column]), **columns), **settings)


def triple(estimate):
    return [estimate.value, estimate.low, estimate.high]


def check_values(model, values, prefix, threshold):
    cells = model.detail.cells
    expected = np.array(values[f"{prefix}@{threshold}.tn_fp_fn_tp"])
    assert [cells.tn, cells.fp, cells.fn, cells.tp] == close(expected * model.n / expected.sum())
    for key, name in AT_THRESHOLD.items():
        assert model.metrics[name].value == close(values[f"{prefix}@{threshold}.{key}"])
    for key, name in OF_SCORES.items():
        if key != "log_loss" or f"{prefix}.log_loss" in values:
            assert model.metrics[name].value == close(values[f"{prefix}.{key}"])


def check_epir(model, rows):
    for row in rows:
        if row["statistic"] != "diag.or":
            own = (
                model.detail.prevalence if row["statistic"] == "tp" else model.metrics[EPIR[row["statistic"]]]
            )
            assert triple(own) == close([row["est"], row["lower"], row["upper"]])


@pytest.mark.parametrize(("case", "column", "threshold"), [*SCORES, CLUSTERED])
def test_point_values(case, column, threshold):
    check_values(binary(case, column, threshold=threshold, **WITH_F_BETAS), load(case)[1], column, threshold)


@pytest.mark.parametrize(("case", "column", "threshold"), SCORES)
def test_intervals(case, column, threshold):
    values, at = load(case)[1], f"{column}@{threshold}"
    default = binary(case, column, threshold=threshold, prevalence=0.02)
    other = binary(case, column, threshold=threshold, intervals={"proportion": "wilson", "roc_auc": "delong"})

    check_epir(default, values[f"{at}.rates_exact"] + values[f"{at}.ratios_log_method"])
    check_epir(other, values[f"{at}.rates_wilson"])
    assert default.metrics["roc_auc"].detail.se ** 2 == close(values[f"{column}.auc_delong_variance"], 1e-14)
    assert list(other.metrics["roc_auc"].limits) == close(values[f"{column}.auc_wald_interval"])
    predictive = values[f"{at}.predictive_values_at_prevalence_0.02"]
    assert [default.in_use[name].value for name in ("precision", "npv")] == close([*predictive.values()])


@pytest.mark.parametrize(("case", "column", "_"), SCORES)
def test_best_thresholds(case, column, _):
    costs = {"false_negative": 5, "false_positive": 1}
    for key, rule in (("youden", {"maximize": "youden"}), ("min_cost_fn5_fp1", {"minimize": "cost"})):
        highest = max(load(case)[1][f"{column}.{key}_midpoint"], key=lambda row: row["threshold"])
        counts = binary(case, column, threshold=rule, costs=costs).counts
        assert (counts.tp, counts.fp) == (round(highest["tp"]), round(highest["fp"]))


@pytest.mark.parametrize(("case", "column", "_"), [*SCORES, CLUSTERED])
def test_target_recall_and_net_benefit(case, column, _):
    values = load(case)[1]
    model = binary(case, column, threshold={"recall": 0.9})
    found = [model.metrics["false_positive_rate"].value, model.metrics["recall"].value, model.threshold.value]
    assert found == close(values[f"{column}.target_sensitivity_0.9.fpr_tpr_threshold"])

    for index, risk in enumerate((0.05, 0.1, 0.2, 0.5)):
        model = binary(case, column, threshold=risk)
        curve, expected = (
            model.detail.decision_curve,
            values[f"{column}.net_benefit_at_0.05_0.1_0.2_0.5"][index],
        )
        at = curve.net_benefit.x.index(risk)
        assert [model.metrics["net_benefit"].value, curve.net_benefit.y[at]] == close([expected] * 2)
        assert curve.flag_all[at] == close(
            values[f"{column}.net_benefit_treat_all_at_0.05_0.1_0.2_0.5"][index]
        )


@pytest.mark.parametrize("target", [0.9, 0.95])
def test_guaranteed_recall(target):
    model = binary("miscalibrated", threshold={"recall": target, "guarantee": True})
    assert model.threshold.value == load("miscalibrated")[1][f"guaranteed_sensitivity_{target}.threshold"]


def test_calibration():
    model, values = binary("miscalibrated"), load("miscalibrated")[1]
    data, slope, intercept = load("miscalibrated")[0], *map(model.metrics.get, FITS)
    scores, truth = data["score"].astype(float), data["truth"].astype(float)
    ranking = Ranking.of(scores, truth == 1, np.ones(len(scores)))
    fit = fit_intercept(Outcomes.of(ranking.scores, ranking.positives, ranking.negatives))
    for name, se in zip(FITS, (slope.detail.se, fit.covariance[0, 0] ** 0.5), strict=True):
        own = model.metrics[name]
        assert [own.value, se] == close([*values[f"{name}_and_se"].values()], 1e-6)
        assert own.value == close(values[f"{name}_statsmodels"], 1e-6)
    # The slope is far from 1 here, so the intercept's sandwich variance is the larger, and is used.
    fitted = expit(logit(np.clip(scores, 1e-6, 1 - 1e-6)) + intercept.value)
    sandwich = np.std(truth - fitted, ddof=1) * len(truth) ** 0.5 / (fitted * (1 - fitted)).sum()
    assert (slope.method, intercept.method, intercept.detail.se) == (
        "wald",
        "influence",
        close(sandwich, 1e-6),
    )
    assert model.detail.calibration.observed_to_expected.value == close(values["observed_over_expected"])


def test_spline():
    data, values = load("miscalibrated")
    scores = data["score"].astype(float)
    ranking = Ranking.of(scores, data["truth"] == "1", np.ones(len(scores)))
    fit, knots = fit_spline(Outcomes.of(ranking.scores, ranking.positives, ranking.negatives))
    risks = [0.05, 0.2, 0.5, 0.8, 0.95]
    columns, expected = (
        spline_columns(logit(risks), knots),
        values["spline_logit_and_se_at_0.05_0.2_0.5_0.8_0.95"],
    )

    assert knots == close(values["spline_knots_logit"])
    assert fit.coefficients @ columns == close(expected["linear.predictors"], 1e-6)
    assert np.sqrt(np.diag(columns.T @ fit.covariance @ columns)) == close(expected["se.fit"], 1e-6)
    fitted = expit(fit.coefficients @ spline_columns(logit(scores), knots))
    assert np.abs(fitted - scores).mean() == close(values["spline_mean_absolute_error"], 1e-6)
    drawn = binary("miscalibrated").detail.calibration.curve
    upper = expit(np.array(expected["linear.predictors"]) + 1.96 * np.array(expected["se.fit"]))
    assert np.interp(risks, drawn.x, drawn.high) == close(upper, 1e-3)


def test_paired_comparison():
    data, values = load("ties_paired")
    cases = cases_of(data["truth"], {"b": scored(data["score_b"]), "a": scored(data["score_a"])})
    found = compared(cases, priority=["recall", "specificity", "accuracy"])
    auc, delong = found["roc_auc"], values["a_minus_b.delong"]

    assert [auc.low, auc.high, auc.p_value] == close([*delong["conf.int"], delong["p.value"]])
    variances = values["score_a.auc_delong_variance"] + values["score_b.auc_delong_variance"]
    assert auc.detail.se**2 == close(variances - 2 * values["a_b.delong_covariance"], 1e-14)
    names = {"sensitivity": "recall", "specificity": "specificity", "accuracy": "accuracy"}
    for key, name in names.items():
        own, table = found[name], found[name].detail.table
        cells = [table.neither, table.only_baseline, table.only_model, table.both]
        assert cells == values[f"a_b@0.5.{key}_neither_bonly_aonly_both"]
        assert own.p_value == close(values[f"a_b@0.5.{key}_mcnemar_uncorrected_p"])
        assert mcnemar_exact_p(*cells[1:3]) == close(values[f"a_b@0.5.{key}_mcnemar_exact_p"])
        if key != "accuracy":
            assert [own.low, own.high] == close(values[f"a_minus_b@0.5.{key}_tango"], 1e-6)
    holm = [found[name].detail.holm_p for name in names.values()]
    assert holm == close(values["a_b@0.5.holm_sensitivity_specificity_accuracy"])


def test_unpaired_comparison_and_slices():
    data, values = load("ties_paired")
    sites = [
        cases_of(data["truth"][data["site"] == site], {site: scored(data["score_a"][data["site"] == site])})
        for site in ("south", "north")
    ]
    found, fisher = compared(*sites), values["score_a@0.5.north_minus_south.sensitivity_fisher_p"]
    recall, auc, unpaired = (
        found["recall"],
        found["roc_auc"],
        values["score_a.north_minus_south.delong_unpaired_t"],
    )

    assert [recall.low, recall.high] == close(values["score_a@0.5.north_minus_south.sensitivity_newcombe"])
    assert recall.p_value == close(fisher)
    assert auc.difference / auc.detail.se == close(unpaired["statistic"])
    sliced = one_model(cases_of(data["truth"], scored(data["score_a"]), slices={"site": data["site"]}))
    assert [group.metrics["roc_auc"].value for group in sliced.slices] == close(
        [*unpaired["estimate"].values()]
    )


def test_frequency_weights():
    values = load("weighted")[1]
    model = binary("weighted", design={"count": "count"}, intervals={"proportion": "wilson"}, **WITH_F_BETAS)
    check_values(model, values, "frequency", 0.5)
    check_epir(model, values["frequency.rates_wilson@0.5"])
    assert model.metrics["roc_auc"].detail.se ** 2 == close(values["frequency.auc_delong_variance"], 1e-14)


def test_sampling_weights():
    model = binary("weighted", design={"weight": "weight"}, **WITH_F_BETAS)
    check_values(model, load("weighted")[1], "sampling", 0.5)


@pytest.mark.parametrize(
    ("case", "prefix", "design"),
    [("weighted", "sampling", {"weight": "weight"}), ("clustered", "clustered", {"cluster": "patient"})],
)
def test_survey_standard_errors(case, prefix, design):
    model = binary(case, design=design)
    keys = {
        "sensitivity@0.5": "recall",
        "specificity@0.5": "specificity",
        "ppv@0.5": "precision",
        "brier": "brier",
    }
    for key, name in keys.items():
        own = model.metrics[name]
        assert [own.value, own.detail.se] == close(load(case)[1][f"{prefix}.{key}_and_se"])


def test_clustered_auc():
    values = load("clustered")[1]
    plain, clustered = (
        binary("clustered", design=d).metrics["roc_auc"] for d in ({}, {"cluster": "patient"})
    )
    assert clustered.value == close(values["auc"])
    assert plain.detail.se**2 == close(values["auc_variance_ignoring_clusters"], 1e-14)
    assert clustered.detail.se == pytest.approx(values["auc_variance_cluster_jackknife"] ** 0.5, rel=0.03)


def test_multiclass():
    data, values = load("multiclass")
    scores = np.array([data[f"p_{tree}"] for tree in TREES], dtype=float).T
    truth, predicted = (np.searchsorted(TREES, data[column]) for column in ("truth", "predicted"))
    model = one_model(cases_of(truth, Predictions(predicted, scores)), classes=TREES, priority=["npv"])
    overall = {name: own.value for name, own in model.metrics.items()}

    def by_class(name):
        return [model.classes[tree].metrics[name].value for tree in TREES]

    assert [list(row.values()) for row in model.matrix.values()] == values["confusion_truth_in_rows"]
    for name in ("accuracy", "balanced_accuracy", "mcc", "kappa", "log_loss"):
        assert overall[name] == close(values[name])
    assert overall["brier"] == close(values["brier_summed_over_classes"])
    caret = values["caret.overall"]
    assert list(model.metrics["accuracy"].limits) == close([caret["AccuracyLower"], caret["AccuracyUpper"]])
    assert model.detail.top_k[2].value == close(values["top2_accuracy"])
    for key, name in {"Specificity": "specificity", "Neg Pred Value": "npv"}.items():
        assert by_class(name) == close([row[key] for row in values["caret.by_class"]])
    variances = [model.classes[tree].metrics["roc_auc"].detail.se ** 2 for tree in TREES]
    assert variances == close([*values["ovr_delong_variance"].values()], 1e-14)

    names = ("precision", "recall", "f1", "roc_auc", "average_precision")
    found = {
        "per_class": [by_class(name) for name in names],
        "macro": [overall[name] for name in names],
        "weighted": [model.detail.weighted_averages[name] for name in names],
    }
    for kind, own in found.items():
        keys = (f"{kind}.auc_ovr", f"{kind}.average_precision")
        assert np.array(own) == close(
            np.array([*values[f"{kind}.precision_recall_f1"], *map(values.get, keys)])
        )
