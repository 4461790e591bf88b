"""Cohorts, results by cluster and repeated cross-validation, on simulated data."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import confusion_matrix, recall_score, roc_auc_score

from reportgen import pipeline
from reportgen.config import config_from
from reportgen.errors import ReportgenError
from reportgen.judge.statements.design import ByCluster, JudgedCohorts, MeanOverRepeats
from reportgen.read.cohort_names import cohort_roles
from reportgen.render.view import ReportView
from reportgen.results.document import Results
from tests.support.studies import codes, headline_of, text_of


def simulated(n, separation, seed, **columns):
    rng = np.random.default_rng(seed)
    truth = (rng.random(n) < 0.4).astype(int)
    score = 1 / (1 + np.exp(-(separation * (truth - 0.5) + rng.normal(size=n))))
    return pd.DataFrame(
        {"id": [f"c{seed}-{i}" for i in range(n)], "truth": truth, "score": score.round(4), **columns}
    )


def saved(folder, table, name="predictions.csv"):
    table.to_csv(folder / name, index=False)
    return str(folder / name)


def run(folder, table, **settings):
    config = {"predictions": saved(folder, table), "priority": ["recall", "specificity"]} | settings
    return pipeline.evaluate(config_from(config))[1]


def refusal(folder, table, **settings):
    with pytest.raises(ReportgenError) as caught:
        run(folder, table, **settings)
    return " ".join(f"{problem.what} {problem.fix}" for problem in caught.value.problems)


def said(results, kind):
    (statement,) = (own for own in headline_of(results).asides if isinstance(own, kind))
    return statement


def cells(model):
    return [model.counts.tn, model.counts.fp, model.counts.fn, model.counts.tp]


DEVELOPMENT, VALIDATION = (
    simulated(400, 5, 1, cohort="development"),
    simulated(200, 1, 2, cohort="validation"),
)
STUDY, BY_COHORT = pd.concat([VALIDATION, DEVELOPMENT]), {"cohort": "cohort"}


@pytest.mark.parametrize("report", ["standard", "appendix", "release"])
def test_only_the_validation_cohort_is_judged(tmp_path, report):
    results = run(tmp_path, STUDY, columns=BY_COHORT, require={"recall": 0.85}, report=report)

    assert (results.verdict, results.models[0].n, results.comparisons) == ("not_met", 200, [])
    assert (said(results, JudgedCohorts).judged, said(results, JudgedCohorts).set_aside) == (
        ["validation"],
        ["development"],
    )
    for cohort, own in zip(results.cohorts, (DEVELOPMENT, VALIDATION), strict=True):
        assert cohort.models[0].metrics["roc_auc"].value == pytest.approx(roc_auc_score(own.truth, own.score))
        assert cells(cohort.models[0]) == confusion_matrix(own.truth, own.score >= 0.5).ravel().tolist()
    assert text_of(Results.model_validate_json(results.to_json())) == text_of(results)


def test_a_rule_chooses_the_threshold_on_the_development_cohort(tmp_path):
    results = run(tmp_path, STUDY, columns=BY_COHORT, threshold={"recall": 0.9})
    alone = run(tmp_path, DEVELOPMENT, threshold={"recall": 0.9})

    assert {c.models[0].threshold.value for c in results.cohorts} == {alone.models[0].threshold.value}
    assert results.models[0].threshold.source == "tuning_data"
    assert said(results, JudgedCohorts).sets_threshold == ["development"]


def test_each_hospital_must_meet_a_requirement_that_their_pool_meets(tmp_path):
    table = pd.concat([simulated(1500, 5, 1, hospital="Leeds"), simulated(100, 0.5, 2, hospital="York")])
    results = run(tmp_path, table, columns={"cohort": "hospital"}, require={"recall": 0.85})

    outcomes = {r.slice and r.slice.value: r.outcome for r in results.requirements}
    assert outcomes == {None: "met", "Leeds": "met", "York": "not_met"}
    assert said(results, JudgedCohorts).held_in_each


def test_tune_on_marks_a_hospital_as_not_to_be_judged(tmp_path):
    table = STUDY.replace({"development": "Leeds", "validation": "York"})
    rule = {"recall": 0.9, "tune_on": {"file": saved(tmp_path, table), "where": {"cohort": "Leeds"}}}

    assert said(run(tmp_path, table, columns=BY_COHORT, threshold=rule), JudgedCohorts).judged == ["York"]


def test_beside_a_test_set_a_validation_set_is_for_tuning(tmp_path):
    names = ["train", "val", "test", "external validation"]
    table = pd.concat([simulated(60, 2, seed, cohort=name) for seed, name in enumerate(names)])
    statement = said(run(tmp_path, table, columns=BY_COHORT, threshold={"maximize": "youden"}), JudgedCohorts)

    assert (statement.judged, statement.sets_threshold) == (names[2:], ["val"])


def test_cohorts_may_number_their_own_cases_but_not_share_them(tmp_path):
    numbered = STUDY.assign(id=[*range(200), *range(400)])
    leaking = pd.concat([STUDY, DEVELOPMENT[:3].assign(cohort="validation")])

    assert run(tmp_path, numbered, columns=BY_COHORT).models[0].detail.clusters is None
    assert "the cohorts share 3 ids" in refusal(tmp_path, leaking, columns=BY_COHORT)


def test_cohorts_are_suggested_for_a_column_and_for_files(tmp_path):
    files = {
        "development": saved(tmp_path, DEVELOPMENT[["score", "id", "truth"]], "a.csv"),
        "validation": saved(tmp_path, VALIDATION.drop(columns="cohort"), "b.csv"),
    }

    assert "columns: {cohort: cohort}" in refusal(tmp_path, STUDY)
    assert "match: cohorts" in refusal(tmp_path, STUDY, predictions=files, match="none")
    stacked, listed = (
        run(tmp_path, STUDY, columns=BY_COHORT),
        run(tmp_path, STUDY, predictions=files, match="cohorts"),
    )
    assert (listed.cohorts, listed.models) == (stacked.cohorts, stacked.models)


LESIONS = simulated(300, 2, 3, patient=np.random.default_rng(0).integers(0, 150, 300))
BY_PATIENT = {"cluster": "patient"}


@pytest.mark.parametrize(
    ("rule", "direction", "how"),
    [("max", "higher", "max"), ("max", "lower", "min"), ("mean", "higher", "mean")],
)
def test_aggregate_agrees_with_a_groupby(tmp_path, rule, direction, how):
    results = run(tmp_path, LESIONS, columns=BY_PATIENT, aggregate=rule, direction=direction, threshold=0.5)
    patients = LESIONS.groupby("patient").agg({"truth": "max", "score": how})
    sign, (model,) = -1 if direction == "lower" else 1, results.models

    assert model.metrics["roc_auc"].value == pytest.approx(
        roc_auc_score(patients.truth, sign * patients.score)
    )
    assert (
        cells(model) == confusion_matrix(patients.truth, sign * patients.score >= sign * 0.5).ravel().tolist()
    )
    assert (model.detail.clusters, said(results, ByCluster).rows.used, model.n) == (None, 300, len(patients))


def test_an_incomplete_row_gives_its_true_label_but_never_its_prediction(tmp_path):
    rows = [
        ("a", "1", ""), ("a", "0", "0"),  # missed: positive by a row without a prediction
        ("b", "unclear", "1"), ("b", "0", "0"),  # no false alarm: the flagged row was never verified
        ("c", "1", "unclear"), ("c", "1", "1"),
        ("d", "1", "unclear"),
        ("e", "unclear", "1"), ("e", "", "1"),
        ("f", "0", "0"),
        ("", "0", "0"),
    ]  # fmt: skip
    table = pd.DataFrame(rows, columns=["patient", "truth", "predicted"])
    results = run(tmp_path, table, columns=BY_PATIENT, aggregate="max", missing="drop", abstain=["unclear"])
    statement = said(results, ByCluster)

    assert cells(results.models[0]) == [2, 0, 1, 1]
    assert (statement.flow.read, statement.flow.used) == (6, 5)
    assert dict(statement.rows) == {
        "rule": "max",
        "read": 11,
        "unusable": 1,
        "of_excluded": 2,
        "unverified": 1,
        "used": 7,
        "incomplete": 1,
    }


VISITS = simulated(
    1200, 3, 7, patient=np.arange(1200) // 2, age=np.arange(1200) // 2 + 0.5, size=np.arange(1200)
)
AS_PATIENTS = {"columns": BY_PATIENT, "aggregate": "max", "missing": "drop", "threshold": 0.5}
SECOND = VISITS.index % 2 == 1


def test_rows_verified_selectively_withdraw_a_pass_although_no_patient_is_lost(tmp_path):
    table = VISITS.assign(truth=VISITS.truth.mask(SECOND & (VISITS.score < 0.5) & (VISITS.patient % 5 > 0)))
    results = run(tmp_path, table, require={"recall": 0.92}, **AS_PATIENTS)
    verified = table.dropna().groupby("patient")[["truth", "score"]].max()
    (requirement,) = results.requirements

    assert (
        cells(results.models[0]) == confusion_matrix(verified.truth, verified.score >= 0.5).ravel().tolist()
    )
    assert (results.models[0].n, results.headline.finding) == (600, "selective-exclusion")
    assert results.models[0].metrics["recall"].low > 0.92 > requirement.detail.reading.estimate.low
    assert requirement.detail.reading.unlabelled == table.truth.isna().sum()


@pytest.mark.parametrize(
    ("column", "is_lost", "is_selective"),
    [
        ("truth", VISITS.patient % 4 == 0, False),
        ("score", VISITS.patient % 4 == 0, False),
        ("truth", VISITS.score >= 0.5, True),
        ("score", VISITS.truth == 1, True),
    ],
)
def test_gaps_among_a_patients_rows_are_reported_if_selective(tmp_path, column, is_lost, is_selective):
    table = VISITS.assign(**{column: VISITS[column].mask(SECOND & is_lost)})
    results = run(tmp_path, table, **AS_PATIENTS)

    assert ("selective-exclusion" in codes(results)) == is_selective
    assert results.models[0].detail.support["1"] == table.groupby("patient").truth.max().sum()


@pytest.mark.parametrize("report", ["standard", "appendix"])
@pytest.mark.parametrize("says", [{}, {"probabilities": True}, {"priority": "risk"}])
def test_an_aggregated_score_is_a_probability_only_if_the_config_says_so(tmp_path, report, says):
    results = run(tmp_path, VISITS, report=report, **AS_PATIENTS, **says)

    assert ReportView(results).focus.shows_calibration == ("miscalibrated" in codes(results)) == bool(says)
    assert said(results, ByCluster).not_risks == (not says)


@pytest.mark.parametrize(
    ("settings", "heads"),
    [
        ({"aggregate": "max"}, ["named", "of_cluster"]),
        ({"wording": {"case": "visit"}}, ["any_case", "named"]),
        ({"wording": {"case": "patient"}}, ["named", "own"]),
    ],
)
def test_each_part_of_the_table_of_participants_has_its_own_heads(tmp_path, settings, heads):
    results = run(
        tmp_path, VISITS, columns=BY_PATIENT, study={"characteristics": ["age", "size"]}, **settings
    )
    (table,) = ReportView(results).participant_tables(results.detail.provenance.participants[0])

    assert [block.heads for block in table.blocks] == heads


def test_only_a_cross_validated_cohort_needs_folds(tmp_path):
    table = STUDY.assign(
        fold=pd.Series(np.arange(len(STUDY)) % 3, STUDY.index).where(STUDY.cohort == "development")
    )
    columns = BY_COHORT | {"fold": "fold"}
    results = run(tmp_path, table, columns=columns)

    assert results.models == run(tmp_path, STUDY, columns=BY_COHORT).models
    assert [len(cohort.models[0].detail.folds) for cohort in results.cohorts] == [3, 0]
    assert said(results, JudgedCohorts).cross_validated == ["development"]
    assert "out-of-fold" in text_of(results)
    table.iloc[-1, -1] = None
    assert "1 case has no fold" in refusal(tmp_path, table, columns=columns)


def test_a_tuning_file_is_aggregated_alike(tmp_path):
    tuning = simulated(200, 2, 4, patient=1000 + np.arange(200) // 4)
    rule = {"recall": 0.9, "tune_on": saved(tmp_path, tuning, "tuning.csv")}

    assert (
        run(tmp_path, LESIONS, columns=BY_PATIENT, aggregate="max", threshold=rule)
        .models[0]
        .detail.tuning.cases
        == 50
    )


def test_a_slice_must_describe_the_whole_patient(tmp_path):
    table = LESIONS.assign(side=np.arange(300) % 2, sex=LESIONS.patient % 2)
    settings = {"columns": BY_PATIENT, "aggregate": "max"}

    assert "'side' varies within" in refusal(tmp_path, table, slices=["side"], **settings)
    assert (
        sum(part.n for part in run(tmp_path, table, slices=["sex"], **settings).models[0].slices)
        == table.patient.nunique()
    )


def repeats(noise, times=4):
    rng, base = np.random.default_rng(5), simulated(120, 2, 6)
    return pd.concat(
        base.assign(
            score=(base.score + noise * rng.normal(size=120)).clip(0.01, 0.99),
            Resample=[f"Fold{fold}.Rep{repeat}" for fold in rng.permutation(120) % 3 + 1],
            round=repeat,
        )
        for repeat in range(1, times + 1)
    )


def test_the_expected_number_is_a_mean_over_the_repeats_like_its_ratio(tmp_path):
    table = repeats(0.1).drop(columns="Resample")
    fit = run(tmp_path, table, columns={"repeat": "round"}).models[0].detail.calibration

    assert (fit.observed, fit.expected) == pytest.approx((table.truth.sum() / 4, table.score.sum() / 4))


def test_counts_beside_estimates_are_means_over_the_repeats(tmp_path):
    table, settings = repeats(0.1).drop(columns="Resample"), {"columns": {"repeat": "round"}}
    results = run(tmp_path, table, report="appendix", threshold=0.5, **settings)
    tp = (table.truth * (table.score >= 0.5)).sum() / 4
    grades = table.assign(truth=table.index % 3, predicted=(table.score * 3).astype(int)).drop(
        columns="score"
    )
    (graded,) = run(tmp_path, grades, task="ordinal", **settings).models

    assert results.models[0].detail.mean_counts.outcomes["tp"] == tp != results.models[0].counts.tp
    assert "There were on average" in text_of(results)
    assert list(graded.detail.mean_counts.classes["1"].values()) == list(
        confusion_matrix(grades.truth, grades.predicted)[1] / 4
    )


def test_identical_repeats_give_the_results_of_one(tmp_path):
    table = repeats(0, 10).drop(columns="Resample")
    results, one = run(tmp_path, table, columns={"repeat": "round"}), run(tmp_path, table[:120])

    assert results.models == one.models


@pytest.mark.parametrize("report", ["standard", "appendix"])
def test_the_estimate_is_the_mean_over_repeats_of_nested_folds(tmp_path, report):
    table = repeats(0.15)
    results = run(
        tmp_path,
        table.drop(columns="round"),
        columns={"repeat": "Resample", "fold": "Resample"},
        report=report,
    )
    (model,) = results.models
    recalls = [recall_score(own.truth, own.score >= 0.5) for _, own in table.groupby("round")]
    areas = [roc_auc_score(own.truth, own.score) for _, own in table.groupby("Resample")]
    shown = table[table.Resample.str.endswith(said(results, MeanOverRepeats).shown)]

    assert (model.n, len(model.detail.folds), model.metrics["recall"].detail.hits) == (120, 3, None)
    assert [model.metrics[name].value for name in ("recall", "roc_auc")] == pytest.approx(
        [np.mean(recalls), np.mean(areas)]
    )
    assert cells(model) == confusion_matrix(shown.truth, shown.score >= 0.5).ravel().tolist()
    assert text_of(Results.model_validate_json(results.to_json())) == text_of(results)


def test_repeats_are_suggested_and_must_hold_the_same_cases(tmp_path):
    table = repeats(0.1)

    assert "columns: {fold: Resample, repeat: Resample}" in refusal(tmp_path, table.drop(columns="round"))
    assert "not all of the 4 repeats hold 'c6-0'" in refusal(tmp_path, table[1:], columns={"repeat": "round"})


@pytest.mark.parametrize(
    "setting", [{"columns": BY_COHORT}, {"columns": {"repeat": "round"}}, {"aggregate": "max"}]
)
def test_a_nightly_report_refuses_them(tmp_path, setting):
    assert "a nightly report takes no" in refusal(tmp_path, STUDY, report="nightly", **setting)


def test_a_development_cohort_is_known_by_its_file_or_beside_any_other(tmp_path):
    files = {
        "a": saved(tmp_path, DEVELOPMENT, "development.csv"),
        "b": saved(tmp_path, VALIDATION, "validation.csv"),
    }

    assert said(run(tmp_path, STUDY, predictions=files, match="cohorts"), JudgedCohorts).judged == ["b"]
    assert "columns: {cohort: cohort}" in refusal(tmp_path, STUDY.replace("validation", "York"))
    assert run(tmp_path, STUDY.replace({"development": "Leeds", "validation": "York"})).models[0].n == 600


@pytest.mark.parametrize(
    ("names", "set_aside"),
    [
        (["Ankara Training and Research Hospital", "Discovery Bay Clinic", "Leeds"], 0),
        (["pre-training", "post-training"], 0),
        (["training", "non-training"], 1),
        (["Leeds Hospital (development)", "York Hospital"], 1),
        (["development_leeds", "york"], 1),
        (["Derivation cohort, 2015", "York"], 1),
        (["training hospital", "external hospital"], 1),
    ],
)
def test_a_word_in_the_name_of_a_place_sets_no_cohort_aside(names, set_aside):
    assert [name for name, role in cohort_roles(names).items() if role == "validation"] == names[set_aside:]


def test_a_corrected_label_does_not_hide_shared_cases(tmp_path):
    shared = DEVELOPMENT[:30].assign(cohort="validation")
    shared.loc[0, "truth"] ^= 1

    assert "the cohorts share 30 ids" in refusal(tmp_path, pd.concat([STUDY, shared]), columns=BY_COHORT)


def test_a_capacity_is_filled_in_the_cohort_that_is_judged(tmp_path):
    results = run(tmp_path, STUDY, columns=BY_COHORT, threshold={"flag": 50})

    assert results.models[0].threshold.value == VALIDATION.score.nlargest(50).min()
    assert said(results, JudgedCohorts).sets_threshold == []


def test_names_alone_do_not_stop_a_sound_run(tmp_path):
    frail = VALIDATION.assign(cohort=["fit", "frail"] * 100)
    files = {
        "flux-dev": saved(tmp_path, frail, "best_train_loss.csv"),
        "eval-tuned": saved(tmp_path, frail.assign(score=frail.score**2), "best_val_loss.csv"),
    }

    assert [model.n for model in run(tmp_path, frail, predictions=files).models] == [200, 200]


@pytest.mark.parametrize("match", ["id", "position"])
@pytest.mark.parametrize(
    "settings", [{"columns": {"count": "n"}}, {"columns": BY_PATIENT, "aggregate": "max"}]
)
def test_the_flow_counts_what_where_leaves_out_by_columns_of_the_truth_file(tmp_path, settings, match):
    table = LESIONS.assign(n=[1, 2, 5] * 100, view=["front", "side"] * 150)
    truth = saved(tmp_path, table[["id", "truth", "view", *settings["columns"].values()]], "truth.csv")
    results = run(
        tmp_path, table[["id", "score"]], truth=truth, match=match, where={"view": "front"}, **settings
    )
    (flow,), by_patient = ReportView(results).study_flows, "aggregate" in settings

    sizes = [own.patient.nunique() if by_patient else own.n.sum() for own in (table, table[::2])]
    assert ([stage.n for stage in flow.stages], flow.unselected_rows) == (sizes, 150 * by_patient)


def test_a_run_number_from_numpy_is_kept_and_none_is_no_value(tmp_path):
    assert run(tmp_path, LESIONS, provenance={"run": np.int64(42)}).provenance == {"run": "42"}
    assert "this has no value" in refusal(tmp_path, LESIONS, provenance={"commit": None})


@pytest.mark.parametrize("report", ["standard", "appendix"])
def test_cases_left_out_of_one_repeat_are_not_hidden_by_another(tmp_path, report):
    table = repeats(0.05).drop(columns="Resample")
    is_lost = (table["round"] == table["round"].max()) & (table.truth == 1) & (table.score < 0.7)
    table["score"] = table.score.mask(is_lost)
    results = run(tmp_path, table, columns={"repeat": "round"}, missing="drop", report=report)

    assert (results.models[0].n, results.headline.finding) == (120 - is_lost.sum(), "selective-exclusion")
    assert results.repeated.leaves_out_most
    assert "to the mean" not in text_of(results)


def test_a_comparison_has_the_median_p_value_of_its_repeats(tmp_path):
    table = repeats(0.15).drop(columns="Resample")
    table["other"] = table.score**2
    models = {"old": {"columns": {"score": "score"}}, "new": {"columns": {"score": "other"}}}

    def p_value(rows, **settings):
        rows.to_csv(file := tmp_path / "both.csv", index=False)
        predictions = {name: own | {"file": str(file)} for name, own in models.items()}
        config = config_from({"predictions": predictions, "priority": ["brier"]} | settings)
        return pipeline.evaluate(config)[1].comparisons[0].p_value

    each = [p_value(rows) for _, rows in table.groupby("round")]
    assert p_value(table, columns={"repeat": "round"}) == pytest.approx(np.median(each), rel=1e-6, abs=0)
