"""Several files and models, slices, abstentions, counts, weights, clusters, folds and tuning data."""

import random

import numpy as np

from reportgen.cases import ABSTAINED, MISSING_GROUP
from tests.support.plain import arrays_of, excluded, guessed, rows_of

TRUTH = "id,truth,site\na,1,north\nb,0,south\nc,1,north\n"
FILES = {
    "t.csv": TRUTH,
    "old.csv": "id,score\nc,0.3\nb,0.2\na,0.1\n",
    "new.csv": "pred,id,age\n0,b,70\n1,a,40\n0,c,50\n",
}
MODELS = "predictions: {old: old.csv, new: new.csv}\ntruth: t.csv\n"


def groups(grouping):
    return [grouping.labels[code] for code in grouping.codes]


def test_files_pair_by_id_and_slices_come_from_any_of_them(reading):
    cases = reading(FILES, MODELS + "slices: [site, {age: [50, 65]}]", keep_ids=True).samples[0]
    assert cases.ids == ("a", "b", "c")
    assert cases.truth.tolist() == [1, 0, 1]
    assert cases.models["old"].scores.tolist() == [0.1, 0.2, 0.3]
    assert cases.models["new"].predicted.tolist() == [1, 0, 0]
    assert groups(cases.slices["site"]) == ["north", "south", "north"]
    assert groups(cases.slices["age"]) == ["under 50", "65 and over", "50 to under 65"]


def test_unpaired_rows_can_be_dropped(reading):
    dataset = reading(FILES | {"old.csv": "id,score\nz,0.3\nb,0.2\na,0.1\n"}, MODELS + "missing: drop")
    flow = dataset.provenance.flows[0]
    assert (flow.read, flow.used) == (4, 3)
    assert excluded(dataset) == {"no row in t.csv": 1}
    old, new = dataset.samples[0].models.values()
    assert (old.absent.tolist(), new.absent) == ([False, False, True], None)


def test_pairing_by_position(reading):
    files = {"t.csv": "truth\n1\n0\n", "p.csv": "score\n0.9\n0.2\n"}
    assert rows_of(reading(files, "truth: t.csv\nmatch: position")) == [("0", 0.2), ("1", 0.9)]


def test_different_test_sets_may_share_a_truth_file(reading):
    dataset = reading(FILES | {"old.csv": "id,score\nb,0.2\n"}, MODELS + "match: none")
    assert [flow.used for flow in dataset.provenance.flows] == [1, 3]
    assert rows_of(dataset, "old") == [("0", 0.2)]


def test_models_in_one_file_do_not_borrow_each_others_columns(reading):
    settings = (
        "predictions: {a: {file: p.csv, columns: {score: s}}, b: {file: p.csv, columns: {predicted: pred}}}"
    )
    dataset = reading("truth,s,pred\n1,0.9,0\n0,0.2,0\n", settings)
    assert rows_of(dataset, "a") == [("0", 0.2), ("1", 0.9)]
    assert rows_of(dataset, "b") == [("0", "0"), ("1", "0")]


def test_missing_slice_values_are_the_last_group(reading):
    text = "truth,pred,ward,age\n1,1,w10,3\n0,0,,NA\n1,0,w2,\n0,1,NA,3.5\n"
    slices = reading(text, "slices: [ward, {age: [3.5, 80]}]").samples[0].slices
    assert slices["ward"].labels == ("w2", "w10", MISSING_GROUP)
    assert slices["age"].labels == ("under 3.5", "3.5 to under 80", MISSING_GROUP)


def test_na_among_region_codes_is_a_region(reading):
    text = "truth,pred,region\n1,1,EU\n0,0,NA\n1,0,\n0,1,APAC\n"
    groups = reading(text, "slices: [region]").samples[0].slices["region"]
    assert groups.labels == ("APAC", "EU", "NA", MISSING_GROUP)


def test_abstentions_are_kept_apart(reading):
    output = (
        reading("truth,pred,score\n1,Unsure,\n0,0,0.1\n1,1,0.8\n", "abstain: unsure")
        .samples[0]
        .models["model"]
    )
    assert output.predicted.tolist() == [0, 1, ABSTAINED]
    np.testing.assert_equal(output.scores, [0.1, 0.8, np.nan])


def test_a_score_column_can_abstain(reading):
    for text in (
        "truth,score\n1,failed\n0,0.1\n",
        "truth,score\n1,-1\n0,0.1\n",
        "truth,probs\n1,failed\n0,[0.9 0.1]\n",
    ):
        np.testing.assert_equal(
            reading(text, "abstain: [failed, -1]").samples[0].models["model"].scores, [0.1, np.nan]
        )


def test_multiclass_abstentions_have_no_scores(reading):
    text = "truth,pred,a,b,c\na,none,,,\nb,b,0.1,0.7,0.2\nc,a,0.5,0.2,0.3\n"
    scores = reading(text, "abstain: none").samples[0].models["model"].scores
    assert np.isnan(scores).sum(axis=1).tolist() == [0, 0, 3]


def test_counts_equal_repeated_rows(reading):
    repeated = reading("truth,pred\n" + "1,1\n" * 3 + "0,1\n" * 2)
    dataset = reading("truth,pred,n\n1,1,1\n0,1,2.0\n1,1,2\n0,0,0\n", "columns: {count: n}")
    assert arrays_of(dataset) == arrays_of(repeated)
    assert excluded(dataset) == {"1 row with a count of 0": 0}
    assert reading("truth,pred,n\n1,1,1e+11\n1,1,1\n", "columns: {count: n}").samples[0].count == [10**11 + 1]


def test_weights_stay_apart_from_counts(reading):
    dataset = reading("truth,pred,w\n1,1,2.5\n1,1,2.5\n1,1,1\n0,0,0\n", "columns: {weight: w}")
    assert dataset.samples[0].weight.tolist() == [1, 2.5]
    assert dataset.samples[0].count.tolist() == [1, 2]
    assert excluded(dataset) == {"a weight of 0": 1}


def test_clusters_and_folds_do_not_depend_on_row_order(reading):
    rows = [f"p{n % 7},{n % 7 // 3 + (n == 0)},{n % 2},0.{n % 5}" for n in range(30)]
    datasets = []
    for seed in range(2):
        random.Random(seed).shuffle(rows)
        text = "\n".join(["patient_id,k,truth,score", *rows])
        datasets.append(reading(text, "columns: {cluster: patient_id, fold: k}"))
    assert arrays_of(datasets[0]) == arrays_of(datasets[1])
    assert set(datasets[0].samples[0].cluster) == set(range(7))
    assert datasets[0].provenance.clusters_spanning_folds == 1


def test_a_case_repeated_across_folds_is_a_cluster(reading):
    files = {
        "t.csv": TRUTH,
        "old.csv": "id,k,score\na,1,0.1\nb,1,0.2\nc,1,0.3\na,2,0.4\n",
        "new.csv": "id,k,score\na,2,0.8\nc,1,0.7\nb,1,0.6\na,1,0.5\n",
    }
    dataset = reading(files, MODELS + "columns: {fold: k}")
    cases = dataset.samples[0]
    assert cases.models["new"].scores.tolist() == [0.5, 0.6, 0.7, 0.8]
    assert cases.cluster.tolist() == [0, 1, 2, 0]
    assert guessed(dataset)["columns.cluster"] == "id"
    assert dataset.provenance.clusters_spanning_folds == 0


def test_tuning_data_is_read_like_the_test_data(reading):
    files = {
        "p.csv": "id,dx,s,site\na,ill,0.9,x\nb,well,0.2,x\n",
        "q.csv": "s,dx,id\n0.7,ill,c\n0.1,well,d\n",
    }
    settings = "columns: {truth: dx, score: s}\npositive: ill\nslices: [site]\n"
    dataset = reading(files, settings + "threshold: {recall: 0.9, tune_on: q.csv}")
    assert rows_of(dataset, cases=dataset.tuning["model"]) == [("ill", 0.7), ("well", 0.1)]
    assert [file.role for file in dataset.provenance.files] == ["predictions", "tuning"]


def test_tuning_labels_may_be_in_the_truth_file(reading):
    files = {"t.csv": TRUTH, "p.csv": "id,score\na,0.9\nb,0.2\n", "q.csv": "id,score\nc,0.7\n"}
    dataset = reading(files, "truth: t.csv\nthreshold: {recall: 0.9, tune_on: q.csv}")
    assert rows_of(dataset, cases=dataset.tuning["model"]) == [("1", 0.7)]


def test_rows_stand_in_for_ids(reading):
    cases = reading("truth,pred\n1,1\n\n0,1\n1,1\n", keep_ids=True).samples[0]
    assert cases.ids == ("row 4", "row 2", "row 5")
    assert cases.count.tolist() == [1, 1, 1]
