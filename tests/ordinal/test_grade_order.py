"""Where the order of grades comes from, and how an ordinal task is suggested."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score

import reportgen
from reportgen.config import config_from
from reportgen.read.checks.looks_ordinal import ordinal_settings
from reportgen.starter import starter_config
from tests.support.grades import WORDS, from_table, graded, grader, in_words


def among(*labels):
    return pd.DataFrame({"truth": labels * 4, "predicted": labels * 3 + labels[::-1]})


def refusal(data, **settings):
    with pytest.raises(reportgen.ReportgenError) as raised:
        graded(data, **settings)
    return " ".join(f"{problem.what} {problem.fix}" for problem in raised.value.problems)


@pytest.mark.parametrize(
    ("labels", "settings", "scale"),
    [
        ((0, 1, 3, 4), {}, "0 1 2 3 4"),
        ((8, 9, 11), {}, "8 9 10 11"),
        ((-2, -1, 1, 2), {}, "-2 -1 0 1 2"),
        ((1, 1.5, 2.5, 3), {}, "1 1.5 2 2.5 3"),
        ((0, 10, 20), {"classes": [0, 10, 20]}, "0 10 20"),
        ((0, 1, 3), {"classes": {0: "a", 1: "b", 2: "c", 3: "d"}}, "a b c d"),
        (("3", "4a", "4b", "5"), {"classes": {"4a": 4, "4b": 4}}, "3 4 5"),
        (("low", "high"), {"classes": ["low", "medium", "high"]}, "low medium high"),
    ],
)
def test_the_scale_holds_every_grade(labels, settings, scale):
    assert graded(among(*labels), **settings).results["detail"]["classes"] == scale.split()


def test_an_absent_grade_does_not_shrink_the_distances():
    data = grader().query("truth != 2 and predicted != 2").assign(predicted=lambda d: np.roll(d.predicted, 1))
    expected = cohen_kappa_score(data.truth, data.predicted, labels=range(5), weights="quadratic")
    assert graded(data).results["models"][0]["metrics"]["quadratic_kappa"]["value"] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("labels", "settings", "offer"),
    [
        (("severe", "none", "mild"), {}, "classes: [none, mild, severe]"),
        (("stage 2", "stage 10", "stage 1"), {}, "classes: [stage 1, stage 2, stage 10]"),
        (("rare", "burnt", "done"), {}, "put its grades in order"),
        (("a", "b", "c", "d"), {"classes": ["a", "b", "c"]}, "gives 'd' no place"),
        ((0, 2, 4), {}, "classes: [0, 2, 4]"),
        ((1, 2, 3, 4, 5, 9), {}, "between '5' and '9'"),
        ((0, 1), {}, "3 to 101 grades"),
        ((0, 1, 2), {"task": None}, "add `task: ordinal`"),
        ((0, 1, 2), {"task": None, "priority": "overall", "require": {"qwk": 0.5}}, "add `task: ordinal`"),
        ((0, 1, 2), {"report": "nightly"}, "a nightly report does not take"),
        ((0, 1, 2), {"positive": 2}, "remove `positive`"),
        ((0, 1, 2), {"require": [{"metric": "within_one", "class": 2, "target": 0.5}]}, "require its recall"),
    ],
)
def test_what_does_not_fit_is_refused_with_the_fix(labels, settings, offer):
    assert offer in refusal(among(*labels), **settings)


def suggested(data, **settings):
    labels = sorted({*data.truth, *data.predicted})
    table = pd.crosstab(data.truth, data.predicted).reindex(index=labels, columns=labels, fill_value=0)
    matrix = table.rename(index=str, columns=str).to_dict("index")
    return ordinal_settings([matrix], config_from({"predictions": "-", "priority": "balanced"} | settings))


def test_grades_with_near_mistakes_get_a_hint():
    assert suggested(grader()) == ["task: ordinal", "priority: grading"]
    assert suggested(in_words(grader()))[1] == f"classes: [{', '.join(WORDS)}]"
    assert not suggested(grader(), task="multiclass")


def test_other_classes_get_no_hint():
    assert not suggested(from_table(np.eye(5, dtype=int) * 90 + 3))
    assert not suggested(from_table([[50, 0, 0], [0, 35, 15], [0, 15, 35]]))
    assert not suggested(grader().replace(dict(enumerate("abcde"))))


def test_init_offers_the_task_and_sets_it_for_the_priority(tmp_path):
    grader().to_csv(file := tmp_path / "p.csv", index=False)
    offered, asked = (
        starter_config([file], tmp_path / "r.yaml", priority=priority, positive=None, ask=None)
        for priority in (None, "grading")
    )
    assert "\n# task: ordinal" in offered
    assert "\ntask: ordinal" in asked
