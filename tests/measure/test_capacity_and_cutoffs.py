"""A threshold that fills a capacity, and further named cutoffs."""

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.metrics import class_likelihood_ratios, confusion_matrix

from reportgen import ReportgenError
from reportgen.config import config_from
from tests.support.datasets import binormal, cases_of, one_model, scored
from tests.support.studies import body_of, codes, evaluate, outcomes, text_of, write_table

CUTOFFS = {"rule-in": 0.5, "rule-out": 0.08}


def flags(model):
    return model.counts.tp + model.counts.fp


@pytest.mark.parametrize(("flag", "expected"), [(1, 1), (60, 60), ("29%", 87), ("0.1%", 0), (5000, 300)])
@pytest.mark.parametrize("sign", [1, -1])
def test_it_flags_the_highest_scores_that_fit(flag, expected, sign):
    truth, scores = binormal(300)
    direction = "higher" if sign == 1 else "lower"
    model = one_model(cases_of(truth, scored(sign * scores)), threshold={"flag": flag}, direction=direction)
    assert (flags(model), model.counts.tp) == (expected, truth[np.argsort(-scores)[:expected]].sum())
    assert model.threshold.capacity.tied == 0
    assert model.threshold.capacity.room >= expected


@pytest.mark.parametrize(("flag", "expected", "tied"), [(5, 0, 10), (10, 10, 0), (39, 10, 30), (40, 40, 0)])
def test_a_tie_that_does_not_fit_is_left_out_whole(flag, expected, tied):
    model = one_model(
        cases_of([1, 1, 0, 0], scored([3, 2, 2, 1]), [10, 10, 20, 60]), threshold={"flag": flag}
    )
    assert (flags(model), model.threshold.capacity.tied) == (expected, tied)


def test_a_number_counts_cases_and_a_share_is_of_those_in_use():
    truth, scores = [1, 0, 1, 0], scored([4, 3, 2, 1])
    weighted = cases_of(truth, scores, weight=[1, 1, 1, 97])
    assert [flags(one_model(weighted, threshold={"flag": flag})) for flag in (2, "3%")] == [2, 3]
    enriched = cases_of(truth, scores, [50, 5, 50, 95])
    assert flags(one_model(enriched, threshold={"flag": "6%"}, prevalence=0.02)) == 55


@pytest.mark.parametrize("shift", [1, -1])
def test_with_tuning_cases_it_is_they_that_fill_it(shift):
    truth, scores = np.arange(100) % 2, np.arange(100)
    tuning, test = cases_of(truth, scored(scores)), cases_of(truth, scored(scores + shift))
    model = one_model(test, tuning=tuning, threshold={"flag": "10%", "tune_on": "tuning.csv"})
    assert (model.threshold.value, model.threshold.source, flags(model)) == (90, "tuning_data", 10 + shift)
    assert model.threshold.capacity.room == 10


@pytest.mark.parametrize(("flag", "raised"), [(50, True), ("10%", False)])
def test_a_number_filled_on_fewer_cases_is_said_to_flag_too_many(tmp_path, flag, raised):
    tuning, test = (dict(zip(("truth", "score"), binormal(size, size), strict=True)) for size in (500, 2000))
    threshold = {"flag": flag, "tune_on": write_table(tmp_path / "tuning.csv", tuning)}
    results = evaluate(tmp_path, test, threshold=threshold, require={"recall": 0.15})
    assert results.verdict == "met"
    assert results.headline.tone == ("amber" if raised else "green")
    assert ("over-capacity" in codes(results)) == ("than there is capacity" in text_of(results)) == raised


def test_a_capacity_can_meet_a_requirement_and_no_advice_oversteps_it(tmp_path):
    truth, scores = binormal(1000, separation=2.5)
    settings = {"threshold": {"flag": 100}, "costs": {"false_negative": 50, "false_positive": 1}}
    require = {"precision": 0.8, "recall": 0.6}
    results = evaluate(
        tmp_path, {"truth": truth, "score": scores}, priority="cost", require=require, **settings
    )
    assert [each.outcome for each in results.requirements] == ["met", "not_met"]
    assert not {"threshold-from-test-data", "threshold-would-meet"} & set(codes(results))
    assert results.models[0].detail.constant["cost"].value == pytest.approx(50 * truth.mean())
    assert "capacity of 100" in text_of(results)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        *(
            ({"threshold": {"flag": flag}}, "a whole number of cases")
            for flag in (0, -5, 2.5, "100%", "200%")
        ),
        ({"threshold": {"flag": 5, "recall": 0.9}}, "exactly one goal"),
        ({"threshold": {"flag": 5, "guarantee": True}}, "can be guaranteed"),
        ({"threshold": {"flag": 5}, "report": "nightly"}, "needs a fixed threshold"),
        ({"cutoffs": [0.1, 0.5]}, "a name and a number"),
        ({"cutoffs": {"low": {"recall": 0.9}}}, "a name and a number"),
        ({"cutoffs": CUTOFFS, "report": "nightly"}, "takes no `cutoffs`"),
        ({"cutoffs": CUTOFFS, "task": "multilabel"}, "does not take `cutoffs`"),
    ],
)
def test_a_setting_that_cannot_work_is_refused(settings, message):
    with pytest.raises(ReportgenError, match=message):
        config_from({"predictions": "test.csv", "priority": "screening"} | settings)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (outcomes(5, 5, 5, 5), "needs a score"),
        (dict.fromkeys(["truth", "predicted"], "abcabc"), "two classes"),
    ],
)
def test_cutoffs_need_scores_for_one_class(tmp_path, table, message):
    with pytest.raises(ReportgenError, match=message):
        evaluate(tmp_path, table, cutoffs=CUTOFFS)


def test_each_cutoff_has_its_own_counts_and_rates():
    truth, scores = binormal(500)
    model = one_model(
        cases_of(truth, scored(scores)), cutoffs=CUTOFFS, prevalence=0.02, threshold={"recall": 0.9}
    )
    assert list(model.cutoffs) == ["rule-out", "rule-in"]
    for name, own in model.cutoffs.items():
        tn, fp, fn, tp = confusion_matrix(truth, scores >= CUTOFFS[name]).ravel()
        assert dict(own.counts) == {"tp": tp, "fp": fp, "fn": fn, "tn": tn}
        assert own.metrics["npv"].limits == pytest.approx(binomtest(tn, tn + fn).proportion_ci())
        assert not own.metrics["recall"].detail.apparent
        ratios = class_likelihood_ratios(truth, scores >= CUTOFFS[name])
        assert [own.metrics[each].value for each in ("lr_positive", "lr_negative")] == pytest.approx(ratios)
        odds = ratios[0] * 0.02 / 0.98
        assert own.at_prevalence.metrics["precision"].value == pytest.approx(odds / (1 + odds))
    (zone,), rows = model.between_cutoffs, (scores >= 0.08) & (scores < 0.5)
    assert (zone.n, zone.positives, zone.share.value) == (rows.sum(), truth[rows].sum(), rows.mean())


@pytest.mark.parametrize("report", ["standard", "appendix", "release"])
def test_models_may_differ_in_their_cutoffs(tmp_path, report):
    truth, old = binormal(200)
    file, table = str(tmp_path / "predictions.csv"), {"truth": truth, "old": old, "new": 100 - 100 * old}
    own = {"direction": "lower", "threshold": 50, "cutoffs": {"<b>in": 50, "out": 92}}
    models = {name: {"file": file, "columns": {"score": name}} for name in ("old", "new")}
    models["new"] |= own
    results = evaluate(tmp_path, table, predictions=models, cutoffs=CUTOFFS, report=report)
    old, new = results.models
    assert list(new.cutoffs) == ["out", "<b>in"]
    assert [own.counts for own in new.cutoffs.values()] == [own.counts for own in old.cutoffs.values()]
    page = body_of(results)
    assert page.count('data-table="cutoffs"') == 1
    assert "<b>in" not in page
