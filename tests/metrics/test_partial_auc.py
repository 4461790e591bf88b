"""Partial AUC against scikit-learn, and in every part of a report."""

import json

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from reportgen import ReportgenError
from reportgen.config import config_from
from reportgen.metrics import metric_named
from tests.support.datasets import binormal, cases_of, one_model, scored, softmax_scores
from tests.support.logs import Site, day
from tests.support.studies import evaluate, text_of

NAME, WORD = "partial_auc@specificity=0.9", "artial AUC above 90% specificity"


def expected(truth, scores, width=0.1, weight=None):
    return pytest.approx(roc_auc_score(truth, scores, max_fpr=width, sample_weight=weight))


@pytest.mark.parametrize("specificity", [0.05, 0.5, 0.9, 0.995])
@pytest.mark.parametrize("digits", [0, 1, 9])
@pytest.mark.parametrize("weighted", [False, True])
def test_it_agrees_with_scikit_learn(specificity, digits, weighted):
    name = f"partial_auc@specificity={specificity}"
    truth, scores = binormal(200, seed=digits)
    weight = np.random.default_rng(0).uniform(0.2, 5, 200) if weighted else None
    model = one_model(cases_of(truth, scored(scores.round(digits)), weight=weight), priority=[name])
    assert model.metrics[name].value == expected(truth, scores.round(digits), 1 - specificity, weight)


@pytest.mark.parametrize("spelling", ["partial_auc", "Partial AUC @ specificity = 90%", f"{NAME}0"])
def test_each_spelling_gives_one_key(spelling):
    assert metric_named(spelling).name == NAME


@pytest.mark.parametrize("argument", ["specificity=90", "specificity=1", "specificity=-0.5", "fpr=0.1", ""])
def test_a_wrong_argument_is_refused_with_the_right_form(argument):
    with pytest.raises(ReportgenError, match="specificity=X, with X above 0 and below 1"):
        config_from({"predictions": "test.csv", "priority": f"partial_auc@{argument}"})


def test_a_target_on_the_scale_of_the_raw_area_is_refused():
    with pytest.raises(ReportgenError, match=r"can never be 0\.08"):
        config_from({"predictions": "test.csv", "priority": "ranking", "require": {NAME: 0.08}})


def test_it_is_measured_only_on_request():
    truth, scores = binormal(50)
    assert NAME not in one_model(cases_of(truth, scored(scores)), priority="ranking").metrics


def test_it_is_compared_gated_sliced_and_shown(tmp_path):
    truth, old = binormal(1600, separation=2)
    site = np.arange(1600) % 2
    new = np.where(site, np.random.default_rng(1).random(1600), old)
    require = [
        {"metric": NAME, "target": 0.7},
        {"metric": NAME, "max_drop": 0.02},
        {"metric": NAME, "target": 0.7, "in_each": "site"},
    ]
    table, models = {"truth": truth, "old": old, "new": new, "site": site}, {"old": "score", "new": "score"}
    results = evaluate(tmp_path, table, models, priority=[NAME], require=require, slices=["site"])

    before, after = (model.metrics[NAME] for model in results.models)
    assert (before.value, after.value) == (expected(truth, old), expected(truth, new))
    assert after.low < after.value < after.high < before.low
    (difference,) = (one for one in results.comparisons if one.metric == NAME)
    assert difference.low < after.value - before.value < difference.high < 0
    outcomes = [(each.model, each.outcome) for each in results.requirements]
    assert [outcome for model, outcome in outcomes if model == "old"] == ["met"] * 3
    assert [outcome for model, outcome in outcomes if model == "new"] == [
        "not_met",
        "not_met",
        "met",
        "not_met",
    ]
    for code, group in enumerate(results.models[1].slices):
        assert group.metrics[NAME].value == expected(truth[site == code], new[site == code])
        assert group.detail.contrasts[NAME].holm_p < 0.001
    assert WORD in text_of(results)
    assert f"{after.value:.3f}" in text_of(results)
    assert json.loads(results.to_json())["models"][1]["metrics"][NAME]["value"] == after.value


def test_with_several_classes_it_is_the_macro_average(tmp_path):
    truth, scores = softmax_scores(300, 3)
    table = {"truth": np.array(list("abc"))[truth]} | dict(zip("abc", scores.T, strict=True))
    require = [{"metric": NAME, "target": 0.6, "in_each": "class"}]
    columns = {"scores": {label: label for label in "abc"}}
    results = evaluate(tmp_path, table, priority=[NAME], require=require, columns=columns, report="appendix")
    own = results.models[0].metrics[NAME]
    by_class = [roc_auc_score(truth == k, scores[:, k], max_fpr=0.1) for k in range(3)]
    assert own.low < own.value == pytest.approx(np.mean(by_class))
    assert [each.outcome for each in results.requirements] == ["met"] * 3
    assert WORD in text_of(results)


def logged_nights(site, count):
    nights = [binormal(150 + 50 * night, seed=night) for night in range(count)]
    for night, (truth, scores) in enumerate(nights):
        cases = enumerate(zip(truth, scores, strict=True))
        site.write(night, *(f"{night}-{index},{day(night)} 12:00,A,{t},{s}\n" for index, (t, s) in cases))
    return nights


def test_over_nights_it_is_their_mean_and_the_report_says_so(tmp_path):
    site = Site(tmp_path, priority=[NAME], require={NAME: 0.5})
    nights = logged_nights(site, 7)
    results = site.run(6)
    values = [roc_auc_score(truth, scores, max_fpr=0.1) for truth, scores in nights]
    assert [night.metrics[NAME].value for night in results.nights] == pytest.approx(values)
    assert [each.outcome for each in results.requirements] == ["met"]
    baseline = results.detail.nightly.baseline.metrics[NAME]
    assert baseline.value == pytest.approx(np.average(values[:4], weights=[150, 200, 250, 300]))
    assert baseline.limits is None
    assert f"{WORD} is the mean of the nights' values" in text_of(results)


def test_naming_it_later_counts_the_logs_again_and_averages_no_part_of_a_period(tmp_path):
    site = Site(tmp_path)
    nights = logged_nights(site, 6)
    site.run(5)
    (site.logs / "0.csv").unlink()
    site.configure(priority=[NAME])
    results = site.run(5)
    assert [night.metrics[NAME].value for night in results.nights] == [
        None,
        *(expected(*n) for n in nights[1:]),
    ]
    assert results.detail.nightly.baseline.metrics[NAME].undefined
