"""`where`, `columns.model` and `columns.ignore`."""

import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import reportgen
from tests.support.plain import guessed, rows_of
from tests.support.studies import command, visible_text
from tests.support.tables import as_csv, study

SPLIT = study(300).assign(id=range(300), split=["train", "val", "test"] * 100, site=["A", "B"] * 150)
TEST = SPLIT[SPLIT.split == "test"]
STACK = pd.concat(
    [TEST.assign(arm="old", score=(TEST.score * 7 % 1).round(5)), TEST.assign(arm="new")[::-1]]
).drop(columns="split")


def expected(frame):
    return sorted(zip(frame.truth.astype(str), frame.score, strict=True))


@pytest.mark.parametrize(
    ("where", "query"),
    [
        ("{split: test}", "split == 'test'"),
        ("{Split: TEST, site: A}", "split == 'test' and site == 'A'"),
        ("{split: [val, test]}", "split != 'train'"),
        ("{id: [2.0, 5, 8, 11]}", "id in (2, 5, 8, 11)"),
    ],
)
def test_where_keeps_the_rows_and_counts_the_others(reading, where, query):
    dataset, kept = reading(as_csv(SPLIT), f"where: {where}"), SPLIT.query(query)
    assert rows_of(dataset) == expected(kept)
    assert [(rows.kept, rows.left) for rows in dataset.provenance.selections] == [
        (len(kept), 300 - len(kept))
    ]
    assert dataset.provenance.flows[0].excluded == []


def test_the_rows_that_are_left_out_may_hold_anything(reading):
    frame = SPLIT.astype(str)
    frame.loc[frame.split != "test", ["truth", "score", "id"]] = ["?!", "not scored", "2"]
    assert rows_of(reading(as_csv(frame), "where: {split: test}")) == expected(TEST)


@pytest.mark.parametrize("holder", ["t.csv", "p.csv"])
@pytest.mark.parametrize("match", ["id", "position"])
@pytest.mark.parametrize("other_rows", [SPLIT, TEST], ids=["all", "only the test rows"])
def test_where_reaches_a_file_that_lacks_the_column(reading, holder, match, other_rows):
    files = {
        name: as_csv(SPLIT[["id", role, "split"]] if name == holder else other_rows[["id", role]])
        for name, role in (("t.csv", "truth"), ("p.csv", "score"))
    }
    assert rows_of(reading(files, f"truth: t.csv\nmatch: {match}\nwhere: {{split: test}}")) == expected(TEST)


def test_where_hides_no_missing_prediction(refusal):
    files = {"t.csv": as_csv(SPLIT[["id", "truth", "split"]]), "p.csv": as_csv(SPLIT[["id", "score"]][:-1])}
    assert "1 case has no row in p.csv" in refusal(files, "truth: t.csv\nwhere: {split: test}")


@pytest.mark.parametrize(
    ("settings", "says"),
    [
        ("where: {split: tests}", "did you mean 'test'"),
        ("where: {split: [test, dev]}", "no row has 'dev'"),
        ("where: {spilt: test}", "did you mean 'split'"),
        ("where: {split: test, id: 0}", "none of the 300 rows"),
        ("where: {split: []}", "is empty"),
        ("where: test", "{split: test}"),
        ("columns: {ignore: [spilt]}", "did you mean 'split'"),
    ],
)
def test_a_slip_is_refused(refusal, settings, says):
    assert says in refusal(as_csv(SPLIT), settings)


def test_one_file_can_hold_the_tuning_rows_and_the_test_rows(reading, refusal):
    settings = "where: {split: test}\nthreshold: {recall: 0.9, tune_on: {file: p.csv, where: {split: %s}}}"
    dataset = reading(as_csv(SPLIT), settings % "val")
    assert rows_of(dataset, cases=dataset.tuning["model"]) == expected(SPLIT[SPLIT.split == "val"])
    assert rows_of(dataset) == expected(TEST)
    assert "the test data itself" in refusal(as_csv(SPLIT), settings % "[val, test]")


def test_a_column_names_the_models_and_they_pair_by_id():
    report = reportgen.evaluate(STACK, columns={"model": "arm"}, priority="ranking")
    areas = {model["name"]: model["metrics"]["roc_auc"]["value"] for model in report.results["models"]}
    assert list(areas) == ["old", "new"]
    assert areas == pytest.approx(
        {arm: roc_auc_score(own.truth, own.score) for arm, own in STACK.groupby("arm")}
    )
    assert report.results["detail"]["pairs"][0]["paired"]


def test_stacked_models_can_be_listed_for_settings_of_their_own(reading, refusal):
    settings = "predictions: {new: {file: p.csv, threshold: 0.3}, %s: p.csv}\ncolumns: {model: arm}"
    assert rows_of(reading(as_csv(STACK), settings % "old"), "new") == expected(TEST)
    assert "did you mean 'old'" in refusal(as_csv(STACK), settings % "olde")


def test_a_stacked_release_needs_to_know_its_baseline(reading, refusal):
    settings = "report: release\ncolumns: {model: arm}\nrequire: [{metric: recall, max_drop: 0.1}]\n"
    assert reading(as_csv(STACK), settings).models == ["old", "new"]
    assert "baseline: old" in refusal(as_csv(STACK[::-1]), settings)
    neutral = as_csv(STACK.replace({"old": "north", "new": "south"}))
    assert "`baseline: north` or `baseline: south`" in refusal(neutral, settings)
    assert len(reading(neutral, settings + "baseline: south").models) == 2
    assert "there is no model 'east'" in refusal(neutral, settings + "baseline: east")


def test_a_row_without_its_model_is_refused(refusal):
    assert "row 102" in refusal(as_csv(STACK.replace({"new": ""})), "columns: {model: arm}")


def test_an_ignored_column_is_never_detected(reading):
    frame = study().assign(prob=0.5, predicted=1, id=7)
    found = guessed(reading(as_csv(frame), "columns: {ignore: [prob, predicted, id]}"))
    assert {key: found[key] for key in found if "columns" in key} == {
        "columns.truth": "truth",
        "columns.score": "score",
    }


def test_the_terminal_accounts_for_every_column_and_the_report_for_every_row(tmp_path):
    (tmp_path / "p.csv").write_text(as_csv(SPLIT.assign(age=40)))
    (tmp_path / "c.yaml").write_text("predictions: p.csv\npriority: screening\nwhere: {split: test}\n")
    for arguments in (["check"], ["run", "--format", "html"]):
        said = command(*arguments, "c.yaml", cwd=tmp_path).stdout
        assert "used: 'truth' (truth); 'score' (score); 'id' (id); 'split' (where)\n" in said
        assert "not used: 'site', 'age'\n" in said
        assert "`where` keeps 100 of the 300 rows of p.csv" in said
    text = visible_text((tmp_path / "reports" / "c" / "report.html").read_text(encoding="utf-8"))
    assert "only where split is “test” (200 other rows left out)" in text


@pytest.mark.parametrize("time", [" 00:00:00", "T00:00:00.000Z", " 14:30"])
def test_a_date_keeps_every_time_on_that_day(reading, time):
    days = [f"2025-03-01{time}", "2025-03-01 09:00:00", "2025-03-01", f"2025-03-02{time}", ""]
    text = "truth,predicted,day\n" + "".join(f"{y},{y},{day}\n" for day in days for y in (0, 1))
    assert reading(text, "where: {day: 2025-03-01}").samples[0].count.sum() == 6
    assert reading(text, "where: {day: 2025-03-02}").samples[0].count.sum() == 2
