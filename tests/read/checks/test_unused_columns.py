"""An unused column that changes the meaning stops the run, and one that only looks like it does not."""

import numpy as np
import pandas as pd
import pytest

from tests.support.plain import rows_of
from tests.support.tables import advice, as_csv, study, three_classes


def cases(dataset):
    return [int(sample.count.sum()) for sample in dataset.samples]


def in_turn(values, rows=200):
    return np.resize(values, rows)


@pytest.mark.parametrize(
    ("name", "training", "test"),
    [
        ("split", "train", "test"),
        ("Gruppe", "Training set", "Test set"),
        ("x", "TRAIN", "hold-out"),
        ("cohort", "development", "external validation"),
        ("subset", "val", "test"),
        ("set", "train", "B"),
        ("is_train", "True", "False"),
        ("seen_in_training", "True", "False"),
        ("usedDuringTraining", "1", "0"),
        ("in_test_set", "0", "1"),
        ("holdout", "no", "yes"),
        ("_PartInd_", "1", "0"),
        ("_PartInd_", "1", "2"),
    ],
)
def test_training_rows_are_refused_and_each_fix_works(reading, refusal, name, training, test):
    frame = study().assign(**{name: in_turn([training] * 3 + [test])})
    message = refusal(as_csv(frame))
    assert "150 of 200 rows" in message
    only_test, *_, everything = advice(message)
    assert rows_of(reading(as_csv(frame), only_test)) == rows_of(reading(as_csv(study()[3::4])))
    assert cases(reading(as_csv(frame), everything)) == [200]


def test_a_file_of_training_rows_alone_is_refused(refusal):
    assert "200 of 200 rows as training data" in refusal(as_csv(study().assign(split="train")))


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("split", ["test"]),
        ("split", ["validation"]),
        ("split", ["public test", "private test"]),
        ("transport", ["train", "bus", "car"]),
        ("server", ["dev", "test", "prod"]),
        ("training", ["yes", "no"]),
        ("test", ["pos", "neg"]),
        ("model", ["hatchback", "estate", "saloon"]),
        ("rater", ["Robert", "Hubert"]),
        ("n", [1, 2, 3, 5]),
        ("count", [4, 0, 2]),
        ("label", [0, 0, 1]),
        ("smoker", [0, 1]),
    ],
)
@pytest.mark.parametrize("output", ["score", "predicted"])
def test_a_feature_with_a_suspicious_name_or_value_passes(reading, name, values, output):
    frame = study().assign(**{name: in_turn(values)})
    if output == "predicted":
        frame = frame.assign(predicted=(frame.pop("score") > 0.5) * 1)
    assert cases(reading(as_csv(frame))) == [200]


def test_training_rows_that_are_not_counted_do_no_harm(reading):
    frame = study().assign(id=range(200), split=in_turn(["train", "test"]))
    files = {"t.csv": as_csv(frame[["id", "truth", "split"]]), "p.csv": as_csv(frame[1::2][["id", "score"]])}
    assert cases(reading(files, "truth: t.csv\nmissing: drop")) == [100]


def test_training_rows_are_found_in_the_truth_file(refusal):
    frame = study().assign(id=range(200), split=in_turn(["train", "test"]))
    files = {"t.csv": as_csv(frame[["id", "truth", "split"]]), "p.csv": as_csv(frame[["id", "score"]])}
    assert "where: {split: test}" in refusal(files, "truth: t.csv")


def stacked(name, values, with_id=False, sort=False):
    first = study().assign(**({"id": range(200)} if with_id else {}))
    second = first.assign(score=(first.score / 2).round(5))
    both = pd.concat([first.assign(**{name: values[0]}), second.assign(**{name: values[1]})])
    return both.sort_values("score") if sort else both


@pytest.mark.parametrize(
    "frame",
    [
        stacked("arm", ["A", "B"]),
        stacked("model", ["A", "B"], sort=True),
        stacked("who", ["xgboost", "Random Forest"], sort=True),
        stacked("classifier", ["svm", "knn"])[:-7],
        stacked("checkpoint", ["1000", "2000"], with_id=True, sort=True),
        stacked("arm", ["A", "B"]).assign(id=range(400)),
        stacked("method", ["A", "B"]),
    ],
    ids=["same truth", "same classes", "algorithms", "uneven", "same ids", "numbered rows", "method"],
)
def test_stacked_models_are_refused_and_the_fixes_work(reading, refusal, frame):
    message = refusal(as_csv(frame))
    assert "stack several models" in message
    compared, one, pooled, *_ = advice(message)
    assert cases(reading(as_csv(frame), pooled)) == [len(frame)]
    assert len(reading(as_csv(frame), compared).models) == 2
    assert cases(reading(as_csv(frame), one))[0] in (193, 200)


@pytest.mark.parametrize("name", ["method", "organ_system", "scanner_model"])
def test_a_balanced_subgroup_with_a_name_that_models_share_is_only_noted(reading, name):
    dataset = reading(as_csv(stacked(name, ["open", "closed"]).sample(frac=1, random_state=0)))
    assert cases(dataset) == [400]
    assert ("columns.model", f"{name} (not used)") in {
        (g.setting, g.value) for g in dataset.provenance.guesses
    }


def test_naming_the_id_as_a_cluster_does_not_pool_models(refusal):
    assert "stack" in refusal(as_csv(stacked("model", ["A", "B"], with_id=True)), "columns: {cluster: id}")


def test_a_repeated_id_is_traced_to_its_column(refusal):
    message = refusal(as_csv(stacked("arm", ["A", "B"], with_id=True)[:-1]))
    assert "`columns: {model: arm}`" in message
    assert "`columns: {cluster: id}`" in message


@pytest.mark.parametrize(
    ("frame", "settings"),
    [
        (stacked("eye", ["left", "right"], with_id=True), "columns: {cluster: id}"),
        (stacked("repeat", ["1", "2"], with_id=True).assign(k=np.arange(400) // 40), "columns: {fold: k}"),
        (study(400).assign(truth=in_turn([0, 1], 400), site=np.repeat(["A", "B"], 200)), ""),
        (study(400).assign(truth=np.repeat([0, 1, 0, 1], 100), site=np.repeat(["A", "B"], 200)), ""),
        (study(400).assign(id=range(400), model=in_turn(["gpt-4", "llama"], 400)), ""),
    ],
    ids=["two eyes", "repeated folds", "labels in turn", "labels in blocks", "who wrote the text"],
)
def test_repeated_measures_and_balanced_designs_pass(reading, frame, settings):
    assert cases(reading(as_csv(frame), settings)) == [400]


@pytest.mark.parametrize(
    ("text", "total"),
    [
        ("truth,predicted,Freq\n1,1,30\n0,1,5\n0,0,65\n", 100),
        ("truth,predicted,Anzahl\n1,1,30\n0,1,5\n1,0,4\n0,0,61\n", 100),
        ("cell,truth,predicted,n\nTP,1,1,30\nFP,0,1,5\nFN,1,0,4\nTN,0,0,61\n", 100),
        (
            "site,truth,predicted,cases\n"
            + "".join(f"{s},{t},{p},5\n" for s in "AB" for t in "01" for p in "01"),
            40,
        ),
        ("truth,score,count\n" + "".join(f"{t},0.{s},{s + t}\n" for t in (0, 1) for s in range(1, 10)), 99),
    ],
)
def test_an_unused_count_is_refused_and_each_fix_works(reading, refusal, text, total):
    counted, each_row = advice(refusal(text))
    assert cases(reading(text, counted)) == [total]
    assert cases(reading(text, each_row)) == [text.count("\n") - 1]


@pytest.mark.parametrize("name", ["label", "flag", "Ergebnis"])
def test_the_models_own_answer_is_not_passed_over(reading, refusal, name):
    frame = study().assign(**{name: (study().score > 0.25) * 1})
    own, default = advice(refusal(as_csv(frame)))
    assert sum(row[1] == "1" for row in rows_of(reading(as_csv(frame), own))) == frame[name].sum()
    for settings in (default, "threshold: 0.5"):
        assert reading(as_csv(frame), settings).samples[0].models["model"].predicted is None


def test_an_answer_that_the_default_gives_too_asks_nothing(reading):
    assert cases(reading(as_csv(study().assign(label=(study().score >= 0.5) * 1)))) == [200]


def test_a_multiclass_answer_is_told_from_a_second_rater(reading, refusal):
    frame = three_classes()
    answers = frame.pop("predicted")
    assert "predicted: label" in refusal(as_csv(frame.assign(label=answers.mask(frame.p_oak > 0.25, "oak"))))
    assert cases(reading(as_csv(frame.assign(label=frame.truth.mask(frame.index < 5, "oak"))))) == [150]


@pytest.mark.parametrize("code", ["-100", "-1", "255", "999", "unlabelled"])
@pytest.mark.parametrize(("classes", "settings"), [("012", ""), ("01", ""), ("01", "positive: 1\n")])
def test_a_code_for_no_label_is_refused_and_each_fix_works(reading, refusal, code, classes, settings):
    text = "truth,predicted\n" + "".join(f"{c},{c}\n" for c in classes * 4) + f"{code},0\n"
    apart, counted = advice(refusal(text, settings))
    assert cases(reading(text, settings + apart)) == [4 * len(classes)]
    assert cases(reading(text, settings + counted)) == [4 * len(classes) + 1]


def test_a_code_for_no_label_is_no_class_although_it_is_predicted(refusal):
    assert "-100" in refusal("truth,predicted\n0,0\n1,1\n2,2\n-100,-100\n")


@pytest.mark.parametrize(
    "pairs", [["-1,1", "1,1"], ["-1,-1", "0,0", "1,1"], ["-1,0", "-2,-2", "0,0"], ["97,97", "98,98", "99,98"]]
)
def test_a_class_that_looks_like_such_a_code_passes(reading, pairs):
    assert cases(reading("\n".join(["truth,predicted", *pairs * 3, ""]))) == [3 * len(pairs)]


def rescored(seed):
    return study().assign(score=np.random.default_rng(seed).random(200).round(4))


def test_a_department_called_training_passes(reading):
    frame = study().assign(department=in_turn(["training", "testing", "sales", "legal", "support"]))
    assert cases(reading(as_csv(frame))) == [200]


def test_analysis_and_assessment_sets_are_splits(refusal):
    frame = study().assign(part=in_turn(["analysis", "assessment"]))
    assert advice(refusal(as_csv(frame)))[0] == "where: {part: assessment}"


def test_a_grid_search_is_narrowed_to_one_model(reading, refusal):
    text = as_csv(pd.concat(rescored(n).assign(depth=n // 2, trees=n % 2) for n in range(4)))
    one_depth = advice(refusal(text))[1]
    one_model = advice(refusal(text, one_depth))[1]
    assert rows_of(reading(text, one_model)) == rows_of(reading(as_csv(rescored(0))))


def test_more_stacked_models_than_can_be_compared_are_refused(reading, refusal):
    text = as_csv(pd.concat(rescored(epoch).assign(epoch=epoch) for epoch in range(30)))
    one, _ = advice(refusal(text))
    assert cases(reading(text, one)) == [200]


@pytest.mark.parametrize("name", ["model", "variable"])
def test_a_stacked_model_that_lost_rows_is_refused(reading, refusal, name):
    frame = stacked(name, ["A", "B"]).reset_index(drop=True).drop([205, 290, 333])
    assert cases(reading(as_csv(frame), advice(refusal(as_csv(frame)))[0])) == [200, 197]


def test_groups_of_nearly_one_size_pass(reading):
    assert cases(reading(as_csv(study(397).assign(model=in_turn(["A", "B"], 397))))) == [397]


def test_the_fixes_for_a_tuning_file_add_to_its_own_where(reading, refusal):
    text = as_csv(stacked("arm", ["A", "B"]).assign(split=in_turn(["val", "test"], 400)))
    settings = "where: {split: test, arm: B}\nthreshold:\n  recall: 0.9\n  "
    tune_on = "tune_on: p.csv"
    for _ in range(2):
        tune_on = advice(refusal(text, settings + tune_on))[0]
    assert tune_on == "tune_on: {file: p.csv, where: {arm: B, split: val}}"
    assert cases(reading(text, settings + tune_on)) == [100]


def test_test_cases_among_the_tuning_labels_are_refused(refusal):
    frame = study().assign(id=range(200), split=["val"] * 80 + ["test"] * 120)
    files = {"t.csv": frame.drop(columns="score"), "v.csv": frame[:100], "p.csv": frame[100:]}
    files |= {name: files[name][["id", "score"]] for name in ("v.csv", "p.csv")}
    settings = "truth: t.csv\nthreshold: {recall: 0.9, tune_on: v.csv}"
    assert "20 of 100 rows as test data" in refusal({n: as_csv(f) for n, f in files.items()}, settings)


def test_a_table_of_counts_in_each_file_is_refused(reading, refusal):
    files = {f"d/{n}.csv": f"truth,predicted,n\n1,1,{n}\n0,1,5\n1,0,5\n0,0,60\n" for n in (20, 40)}
    counted, _ = advice(refusal(files, "predictions: d"))
    assert cases(reading(files, f"predictions: d\n{counted}")) == [200]


@pytest.mark.parametrize(
    "names", [("train", "test"), ("preds_val", "preds_test"), ("training/part-0", "holdout/part-0")]
)
def test_a_file_of_training_rows_in_the_folder_is_refused(reading, refusal, names):
    files = {f"d/{names[0]}.csv": as_csv(study()[:150]), f"d/{names[1]}.csv": as_csv(study()[150:])}
    assert "by their names" in refusal(files, "predictions: d")
    assert cases(reading(files, f"predictions: d/{names[1]}.csv")) == [50]


@pytest.mark.parametrize(
    "names", [("train", "bus"), ("test_1", "test_2"), ("dev", "test"), ("value", "test")]
)
def test_files_with_suspicious_names_pass(reading, names):
    files = {f"d/{names[0]}.csv": as_csv(study()[:150]), f"d/{names[1]}.csv": as_csv(study()[150:])}
    assert cases(reading(files, "predictions: d")) == [200]


@pytest.mark.parametrize(
    "other",
    [as_csv(rescored(1)), study().to_json(orient="records"), as_csv(study()[:120])],
    ids=["another model", "another format", "a part beside the whole"],
)
def test_the_same_cases_in_a_second_file_are_refused(refusal, other):
    assert "the same cases" in refusal({"d/a.csv": as_csv(study()), "d/b.txt": other}, "predictions: d")


@pytest.mark.parametrize(
    ("change", "settings"),
    [
        (lambda frame, n: frame.assign(truth=in_turn([0, 1])), ""),
        (lambda frame, n: frame.sort_values("truth"), ""),
        (lambda frame, n: frame.assign(id=frame.index + 200 * n), ""),
        (lambda frame, n: frame.assign(plate=n), "columns: {ignore: [plate]}"),
        (lambda frame, n: frame.assign(plate=n), "slices: [plate]"),
    ],
    ids=["labels in turn", "labels in blocks", "own ids", "ignored", "sliced"],
)
def test_files_with_one_layout_pass(reading, change, settings):
    files = {f"d/{n}.csv": as_csv(change(rescored(n), n)) for n in range(2)}
    assert cases(reading(files, f"predictions: d\n{settings}")) == [400]


def test_a_column_of_stacked_models_is_detected_once(reading):
    dataset = reading(as_csv(stacked("arm", ["A", "B"], with_id=True)), "columns: {model: arm}")
    assert [guess.setting for guess in dataset.provenance.guesses].count("columns.truth") == 1


def test_plates_may_share_a_layout(reading):
    plates = study(400).assign(truth=np.tile(study(100).truth, 4), plate_no=np.repeat([1, 2, 3, 4], 100))
    assert cases(reading(as_csv(plates))) == [400]


@pytest.mark.parametrize("name", ["repeat", "cv_seed"])
def test_repeats_without_ids_are_not_pooled(reading, refusal, name):
    text = as_csv(stacked(name, ["0", "1"]).sample(frac=1, random_state=0))
    assert f"columns: {{repeat: {name}}}" in refusal(text)
    assert cases(reading(text, f"columns: {{repeat: {name}}}")) == [200]


def test_a_feature_named_like_a_repeat_passes(reading):
    balanced = stacked("seed_lot", ["A", "B"]).sample(frac=1, random_state=0)
    assert cases(reading(as_csv(balanced))) == [400]
    assert cases(reading(as_csv(study(400).assign(repeat=in_turn([0, 0, 1], 400))))) == [400]
