"""Weighted and micro averages, where each case has one class."""

import numpy as np
import pytest
from scipy.special import softmax
from sklearn import metrics as sk

from reportgen.config import config_from
from reportgen.errors import ReportgenError
from reportgen.judge.model_facts import ModelFacts
from reportgen.judge.statements.averages import class_averages
from reportgen.measure.estimators.estimates import influence_function
from reportgen.measure.view import View
from reportgen.metrics import metric_named
from reportgen.stats.design import Design
from tests.support.datasets import SETTINGS, cases_of, compared, labelled, one_model, scored, task_of
from tests.support.studies import codes, evaluate, outcomes, text_of

BASES = ("recall", "precision", "f1", "f2", "specificity", "roc_auc", "average_precision")
NAMES = [f"{how}_{base}" for how in ("weighted", "micro") for base in BASES]


def uneven(size, seed):
    random = np.random.default_rng(seed)
    truth = random.choice(4, size, p=[0.5, 0.25, 0.15, 0.1])
    return truth, softmax(random.normal(size=(size, 4)) + np.eye(4)[truth] * [2.5, 1.5, 1, 0.5], axis=1)


def by_scikit_learn(name, truth, scores, weight):
    how, _, base = name.partition("_")
    options, answers = {"average": how, "sample_weight": weight}, scores.argmax(1)
    if base in ("roc_auc", "average_precision"):
        return getattr(sk, f"{base}_score")(np.eye(4)[truth], scores, **options)
    if base == "specificity":
        tn, fp, fn, tp = sk.multilabel_confusion_matrix(truth, answers, sample_weight=weight).reshape(4, 4).T
        return np.average(tn / (tn + fp), weights=tp + fn if how == "weighted" else tn + fp)
    if base == "f2":
        return sk.fbeta_score(truth, answers, beta=2, **options)
    return getattr(sk, f"{base}_score")(truth, answers, **options)


@pytest.mark.parametrize("design", [{}, {"count": 1}, {"weight": 1}, {"weight": 1, "cluster": 20}], ids=str)
def test_they_agree_with_scikit_learn(design):
    truth, scores = uneven(300, len(design))
    random = np.random.default_rng(0)
    columns = {key: random.integers(1, 4 * most, 300) for key, most in design.items()}
    model = one_model(cases_of(truth, scored(scores), **columns), classes="abcd", priority=NAMES)
    weight = columns.get("count", columns.get("weight"))
    for name in NAMES:
        found = model.metrics[name]
        assert found.value == pytest.approx(by_scikit_learn(name, truth, scores, weight)), name
        assert 0 < found.low < found.value < found.high < 1


@pytest.mark.parametrize("name", NAMES)
def test_the_influence_allows_for_the_classes_shares(name):
    truth, scores = uneven(80, 1)
    weight, nudge = np.random.default_rng(0).uniform(0.5, 2, (2, 80))
    view = View(SETTINGS, task_of("abcd"), truth, Design.of(np.ones(80), weight), scores.argmax(1), scores)
    up, down = (by_scikit_learn(name, truth, scores, view.mass + step * nudge) for step in (1e-5, -1e-5))
    slope = influence_function(view, metric_named(name)).influence @ nudge
    assert slope == pytest.approx((up - down) / 2e-5, abs=1e-7)


def test_an_average_that_is_accuracy_has_its_interval_and_its_test():
    (truth, scores), names = uneven(200, 2), ["micro_f1", "micro_precision", "weighted_recall"]
    cases = cases_of(truth, {"old": scored(scores), "new": scored(scores * [1, 2, 2, 2])})
    model, changes = (run(cases, classes="abcd", priority=names) for run in (one_model, compared))
    for name in names:
        assert model.metrics[name] == model.metrics["accuracy"]
        assert (changes[name].low, changes[name].p_value) == (
            changes["accuracy"].low,
            changes["accuracy"].p_value,
        )


def test_a_lone_case_of_a_class_does_not_take_away_a_weighted_interval():
    truth, scores = uneven(200, 3)
    truth[truth == 3] = [3] + [0] * (np.sum(truth == 3) - 1)
    names = ["weighted_roc_auc", "weighted_f1"]
    model = one_model(cases_of(truth, scored(scores)), classes="abcd", priority=names)
    assert model.metrics["roc_auc"].limits is None
    assert all(model.metrics[name].limits and model.metrics[name].detail.size == 200 for name in names)


def test_a_class_that_is_never_predicted_has_no_precision_to_weight():
    cases = cases_of([0, 0, 1, 1, 2], labelled([0, 1, 1, 1, 0]))
    model = one_model(cases, classes="abc", priority=["weighted_precision", "weighted_f1"])
    assert model.metrics["weighted_precision"].undefined == "the model never predicts the class c"
    assert model.metrics["weighted_f1"].value == pytest.approx(0.4 * 0.5 + 0.4 * 0.8)


def test_the_no_skill_level_is_what_the_classes_shares_get_as_scores():
    cases = cases_of([0, 1, 2], scored(np.tile([0.7, 0.2, 0.1], (3, 1))), [70, 20, 10])
    names = [name for name in NAMES if name != "weighted_precision"]
    model = one_model(cases, classes="abc", priority=names)
    for name in names:
        assert model.detail.constant[name].value == pytest.approx(model.metrics[name].value), name


def table(rare_found=4, common=400):
    """Two common classes that are nearly always right, and a rare one of 40 cases."""
    truth = ["a"] * common + ["b"] * 400 + ["rare"] * 40
    answers = ["a"] * (common - 10) + ["b"] * 400 + ["a"] * 10
    return {"truth": truth, "predicted": answers + ["rare"] * rare_found + ["a"] * (40 - rare_found)}


def statement(results):
    return class_averages(ModelFacts(results.models[0], results))


@pytest.mark.parametrize("lead", ["weighted_f1", "micro_f1", "weighted_recall"])
def test_a_class_that_the_average_hides_turns_a_pass_amber(tmp_path, lead):
    results = evaluate(tmp_path, table(), priority=[lead], require=[{"metric": lead, "target": 0.85}])
    assert results.requirements[0].outcome == "met"
    assert (results.headline.tone, results.headline.finding) == ("amber", "class-mostly-missed")
    assert (statement(results).weaker, statement(results).weakest) == ("rare", "rare")
    assert "Why not accuracy" not in text_of(results)


def test_a_sound_model_passes_in_green(tmp_path):
    require = [{"metric": "accuracy", "target": 0.85}]
    results = evaluate(tmp_path, table(39), priority=["micro_f1", "weighted_f1"], require=require)
    assert (results.headline.tone, statement(results).weaker) == ("green", None)


def test_an_average_that_is_accuracy_misleads_as_accuracy_does(tmp_path):
    results = evaluate(tmp_path, table(39, 4000), priority=["micro_f1"])
    assert codes(results)["accuracy-misleads"] == "warning"


@pytest.mark.parametrize(("rare_found", "is_raised"), [(15, True), (39, False)])
def test_a_default_report_raises_the_averages_only_where_they_differ(tmp_path, rare_found, is_raised):
    results = evaluate(tmp_path, table(rare_found), priority="balanced")
    assert bool(statement(results)) == is_raised
    assert ("Why not accuracy" in text_of(results)) != is_raised


@pytest.mark.parametrize(("name", "fix"), [("micro_f1", "or accuracy"), ("weighted_f1", "write f1")])
def test_two_classes_have_no_such_average(tmp_path, name, fix):
    with pytest.raises(ReportgenError) as caught:
        evaluate(tmp_path, outcomes(5, 5, 5, 5), priority=[name])
    assert fix in str(caught.value)


def test_a_nightly_report_refuses_an_average_that_it_cannot_pool():
    with pytest.raises(ReportgenError, match="cannot pool weighted ROC AUC"):
        config_from({"predictions": "logs", "report": "nightly", "priority": ["weighted_roc_auc"]})


def test_ordered_grades_have_them_too(tmp_path):
    truth, scores = uneven(300, 4)
    graded = {"truth": truth} | {f"p_{k}": own for k, own in enumerate(scores.T)}
    names = ["weighted_f1", "top_2_accuracy", "scaled_brier"]
    results = evaluate(tmp_path, graded, task="ordinal", classes=[0, 1, 2, 3], priority=names)
    expected = by_scikit_learn("weighted_f1", truth, scores, None)
    assert results.models[0].metrics["weighted_f1"].value == pytest.approx(expected)
    assert "Calibration of each grade" in text_of(results)
    assert statement(results).leading == "weighted"
