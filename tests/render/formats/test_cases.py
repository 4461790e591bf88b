import csv
from collections import Counter

import pytest

from reportgen import ReportgenError, pipeline
from reportgen.config import load_config
from reportgen.render import render
from tests.support import nasty
from tests.support.reports import report_of


def listed(report, name: str) -> list[dict[str, str]]:
    header, *rows = report.rows("cases.csv")
    found = [dict(zip(header, (cell.removeprefix("'") for cell in row), strict=True)) for row in rows]
    return [row for row in found if row["list"] == name]


def run_on(folder, table: str, settings: str):
    (folder / "p.csv").write_text(table.replace(" ", "\n") + "\n")
    (folder / "c.yaml").write_text(f"priority: overall\n{settings}\n")
    return report_of(folder / "c.yaml", ["cases"])


def test_the_changed_cases_are_those_in_the_file_and_add_up_to_the_report_s(release, release_config):
    with release_config.with_suffix(".csv").open(encoding="utf-8") as file:
        rows = {row["id"]: row for row in csv.DictReader(file)}
    flipped = {case for case, row in rows.items() if (float(row["old"]) >= 0.5) != (float(row["new"]) >= 0.5)}
    changed = listed(release, "changed")
    (pair,) = release.results.detail.pairs
    negatives, positives = (pair.moves[label] for label in release.results.detail.classes)

    assert sorted(row["id"] for row in changed) == sorted(flipped)
    assert Counter(row["how"] for row in changed) == {
        "newly found": positives.mended,
        "newly missed": positives.broken,
        "false alarm gone": negatives.mended,
        "new false alarm": negatives.broken,
    }
    for row in changed:
        given = rows[row["id"]]
        assert [row["truth"], row["score"], row["baseline_score"]] == [
            given[c] for c in ("truth", "new", "old")
        ]


def test_the_most_confident_mistakes_come_first(release):
    def scores(how: str) -> list[float]:
        mistakes = listed(release, "mistake")
        return [float(row["score"]) for row in mistakes if (row["model"], row["how"]) == (nasty.MODEL, how)]

    assert scores("missed") == sorted(scores("missed"))
    assert scores("false alarm") == sorted(scores("false alarm"), reverse=True)
    assert len(scores("missed")) == release.results.models[1].counts.fn


def test_the_results_do_not_depend_on_whether_cases_are_listed(release, release_config):
    _, results = pipeline.evaluate(load_config(release_config, []))
    assert results.to_json() == release.files["results.json"]


def test_low_scores_can_be_positive_and_a_rule_can_set_the_threshold(tmp_path):
    table = "id,truth,score a,1,-3 b,1,-2 c,1,4 d,1,9 e,0,-2.5 f,0,1 g,0,5"
    report = run_on(tmp_path, table, "predictions: p.csv\ndirection: lower\nthreshold: {recall: 0.5}")

    assert [(row["id"], row["how"], row["score"]) for row in listed(report, "mistake")] == [
        ("d", "missed", "9"),
        ("c", "missed", "4"),
        ("e", "false alarm", "-2.5"),
    ]


def test_changes_among_several_classes_and_abstentions(tmp_path):
    table = "id,truth,one,two a,x,x,y b,y,x,y c,z,x,y d,x,x,pass e,y,pass,y f,z,z,z"
    models = ", ".join(f"{name}: {{file: p.csv, columns: {{predicted: {name}}}}}" for name in ("one", "two"))
    report = run_on(tmp_path, table, f"predictions: {{{models}}}\nabstain: [pass]")

    assert {row["id"]: row["how"] for row in listed(report, "changed")} == {
        "a": "newly wrong",
        "b": "newly right",
        "c": "still wrong",
        "d": "newly unanswered",
        "e": "newly answered",
    }
    assert [row["id"] for row in listed(report, "mistake")] == ["b", "c", "a", "c"]


def test_scores_without_a_threshold_list_the_worst_ranked_cases(tmp_path):
    report = run_on(tmp_path, "id,truth,score a,1,7 b,1,-2 c,0,3 d,0,5", "predictions: p.csv")
    assert [(row["id"], row["answer"]) for row in listed(report, "mistake")] == [(id, "") for id in "badc"]


def test_results_alone_cannot_give_the_cases(release):
    with pytest.raises(ReportgenError, match="needs the predictions"):
        render(release.results, ["cases"])


def test_each_case_has_its_groups(tmp_path):
    table = "id,truth,predicted,site a,1,0,north b,0,0,south c,0,1,south d,1,1,north"
    mistakes = listed(run_on(tmp_path, table, "predictions: p.csv\nslices: [site]"), "mistake")
    assert [(row["id"], row["slice_site"]) for row in mistakes] == [("a", "north"), ("c", "south")]
