"""What the review and the first page conclude about sets of labels."""

import numpy as np
import pandas as pd
import pytest

from reportgen.judge.model_facts import ModelFacts
from reportgen.judge.statements.labels import which_average
from reportgen.render.document import Document
from reportgen.results.document import Results
from tests.support.label_sets import frame, results, simulated
from tests.support.reports import EVERY_FORMAT, report_of

N = 2000
TRUTH, SCORES = simulated(N, skill=3)
GIVEN, ROW = SCORES >= 0.5, np.arange(N)


def box(predictions, **settings):
    found = results(predictions, **settings)
    assert Document(Results.model_validate(found)).page()
    return found["headline"]["tone"], found["headline"]["finding"]


def warnings(found):
    return [own["code"] for own in found["findings"] if own["severity"] != "note"]


@pytest.mark.parametrize("seed", range(3))
def test_a_sound_model_gets_no_warning(seed):
    rng = np.random.default_rng(seed)
    others = {
        "site": rng.choice(list("abcd"), N),
        "age": rng.integers(18, 90, N),
        "user": rng.integers(0, 700, N),
    }
    found = results(frame(*simulated(N, skill=3, seed=seed), **others), require={"f1": 0.8}, slices="site")
    assert (found["headline"]["tone"], warnings(found)) == ("green", [])


def test_a_label_that_is_mostly_missed():
    given = GIVEN & np.c_[np.ones((N, 3), bool), ROW % 4 == 0]
    assert box(frame(TRUTH, given), require={"micro_f1": 0.8}) == ("amber", "class-mostly-missed")


def test_a_label_that_is_never_given():
    given = GIVEN & [True, True, True, False]
    assert box(frame(TRUTH, given), require={"micro_f1": 0.8}) == ("amber", "weak-class")


def test_giving_no_label_is_no_pass():
    found = box(frame(TRUTH, GIVEN & False), require={"hamming_loss": 0.4})
    assert found == ("red", "no-better-than-constant")


@pytest.mark.parametrize(
    ("given", "require"),
    [
        (SCORES > 1e-5, {"recall": 0.95}),
        (SCORES > 1e-5, {"micro_recall": 0.95}),
        (GIVEN & (ROW % 10 == 0)[:, None], {"hamming_loss": 0.3}),
        (GIVEN & (ROW % 10 == 0)[:, None], {"micro_precision": 0.7}),
    ],
)
def test_a_one_sided_pass(given, require):
    assert box(frame(TRUTH, given), require=require) == ("amber", "one-sided-pass")


def test_identical_models():
    data = frame(TRUTH, SCORES, id=ROW)
    found = box(
        {"old": data, "new": data.copy()}, report="release", require=[{"metric": "f1", "max_drop": 0.05}]
    )
    assert found == ("amber", "identical-models")


def test_repeated_rows():
    found = results(pd.concat([frame(TRUTH[:150], SCORES[:150])] * 8, ignore_index=True))
    assert "repeated-rows" in warnings(found)


def test_repeated_subjects():
    user = ROW % 80
    jitter = np.random.default_rng(0).normal(0, 0.01, SCORES.shape)
    data = frame(TRUTH[user], (SCORES[user] + jitter).clip(0, 1), user_id=user)
    assert "repeated-subjects" in warnings(results(data))
    assert "repeated-subjects" not in warnings(results(data, columns={"cluster": "user_id"}))


@pytest.mark.parametrize(("slices", "code"), [([], "hidden-weak-group"), (["language"], "weak-slice")])
def test_a_weak_group(slices, code):
    language = np.random.default_rng(0).choice(["en", "de", "fr"], N, p=[0.6, 0.3, 0.1])
    given = GIVEN & ~((language == "fr") & (ROW % 2 == 0))[:, None]
    assert box(frame(TRUTH, given, language=language), require={"f1": 0.8}, slices=slices) == ("amber", code)


def test_a_group_with_fewer_labels_is_not_weak():
    rng = np.random.default_rng(0)
    truth = rng.random((2 * N, 4)) < np.repeat([0.4, 0.1], N)[:, None]
    given = truth ^ (rng.random(truth.shape) < 0.1)
    assert warnings(results(frame(truth, given, site=np.repeat(["a", "b"], N)), slices="site")) == []


@pytest.mark.parametrize(("label", "weaker"), [(3, "rare"), (2, "common")])
def test_the_averages_show_which_labels_do_worse(label, weaker):
    given = TRUTH.copy()
    given[ROW % 4 > 0, label] = False
    found = Results.model_validate(results(frame(TRUTH, given), priority="micro_f1"))
    said = which_average(ModelFacts(found.models[0], found))
    assert (said.metric, said.leading, said.weaker) == ("f1", "micro", weaker)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["standard", "release", "appendix"])
def test_every_format(kind, tmp_path):
    for name, scores in (("old", SCORES), ("new", SCORES**2)):
        frame(TRUTH, scores, id=ROW)[:200].to_csv(tmp_path / f"{name}.csv", index=False)
    settings = f"report: {kind}, task: multilabel, priority: balanced, require: {{micro_f1: 0.5}}"
    (tmp_path / "r.yaml").write_text(f"{{predictions: {{old: old.csv, new: new.csv}}, {settings}}}")
    report = report_of(tmp_path / "r.yaml", EVERY_FORMAT if kind == "standard" else ["md", "cases"])
    changed = [row for row in report.rows("cases.csv") if row[0] == "changed"]
    assert len(changed) == ((SCORES**2 >= 0.5) != GIVEN)[:200].any(1).sum()
