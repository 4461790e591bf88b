"""What holds for any input, however degenerate."""

import json
import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics as sk

from reportgen.cases import ABSTAINED, Predictions
from reportgen.errors import ReportgenError
from reportgen.metrics import CATALOGUE, PRESETS, metric_named
from reportgen.results.estimate import Estimate
from reportgen.results.record import Record
from tests.support.datasets import (
    binormal,
    cases_of,
    from_cells,
    labelled,
    measured,
    one_model,
    scored,
    softmax_scores,
)
from tests.support.seeds import tries

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
COSTS = {"false_negative": 5, "false_positive": 1}
METHODS = {
    *("clopper-pearson", "wilson", "jeffreys", "log-ratio", "logit-delong", "logit-delong+newcombe"),
    *("newcombe-score", "delong", "logit", "log-normal", "poisson", "wald", "influence", "robust-wilson"),
    *("robust+newcombe", "robust+binomial"),
    *("robust", "robust+unseen", "kish-wilson", "kish-log-ratio", "prevalence-logit", "distance"),
}
SCORE_SETS = [
    [0.0, 1.0],
    [0.5],
    [0.0],
    [0.0, 1e-300, 0.3, 0.5, 0.9, 1.0],
    [0.1, 0.2, 0.6, 0.7, math.nan],
    [-1.7e308, -3.0, 0.0, 5e-324, 1.7e308],
]
RULES = [{"recall": 0.9}, {"specificity": 1}, {"precision": 0.5}, {"maximize": "f2"}, {"minimize": "cost"}]


def examples(count):
    return settings(max_examples=count, derandomize=True, deadline=None, database=None)


def estimates_in(value):
    if isinstance(value, Estimate):
        yield value
    elif isinstance(value, Record | dict | list):
        parts = value if isinstance(value, list) else dict(value).values()
        for part in parts:
            yield from estimates_in(part)


def dumped(found):
    return [part.model_dump() for part in (*found.models, *found.pairs)]


def check_sound(found, named=PRESETS["screening"].metrics):
    json.dumps(dumped(found), allow_nan=False)
    for own in estimates_in(found.models):
        assert (own.undefined is None) == (own.detail is not None) == (not math.isnan(own.point))
        if own.method:
            assert own.method in METHODS
            assert own.limits[0] <= own.point <= own.limits[1]
            assert own.limits[0] < own.limits[1]
        elif own.detail:
            assert own.detail.no_interval
        if own.detail and own.detail.hits is not None:
            assert own.value == own.detail.hits / own.detail.size
    for model in found.models:
        for name, own in (*model.metrics.items(), *model.in_use.items()):
            floor, ceiling = metric_named(name).bounds
            assert not own.limits or floor <= own.limits[0] <= own.limits[1] <= ceiling
    for pair in found.pairs:
        watched = [*pair.comparisons, *(one for part in pair.parts for one in part.watched(named))]
        for one in (*pair.comparisons, *(one for part in pair.parts for one in part.comparisons)):
            assert (one.low is None) == (one.detail.undefined is not None)
            assert one.low is None or one.low <= one.difference <= one.high
            if one.detail.too_few or one.detail.apparent or not any(one is each for each in watched):
                assert one.detail.holm_p is None  # not tested, so in no family
            elif one.p_value is not None:
                raw = one.p_value if one.detail.distance_p is None else one.detail.distance_p
                assert 0 <= raw <= one.detail.holm_p <= 1


@st.composite
def awkward_studies(draw):
    random = np.random.default_rng(draw(st.integers(0, 10**6)))
    classes = int(random.choice([2, 2, 2, 3]))

    def sometimes(value, chance=0.3):
        return value if random.random() < chance else None

    def pick(options):
        return options[random.integers(len(options))]

    def sample(names, rows):
        def model():
            if sometimes(True, 0.25):
                return labelled(random.choice(pick([[0], [0, 1], [ABSTAINED], range(-1, classes)]), rows))
            if classes > 2 and sometimes(True, 0.5):
                return scored(random.multinomial(2, np.ones(classes) / classes, rows) / 2)
            return scored(random.choice(pick(SCORE_SETS), rows if classes == 2 else (rows, classes)))

        return cases_of(
            random.integers(pick([1, classes, classes, classes]), size=rows),
            {name: model() for name in names},
            count=sometimes(random.choice([1, 2, 40, 10**11], rows)),
            weight=sometimes(random.choice(pick([[0.1, 0.7, 3], [1e-200, 1, 1e200]]), rows)),
            cluster=sometimes(random.integers(pick([1, 3, 20]), size=rows)),
            fold=sometimes(random.integers(2, size=rows)),
            slices={"site": random.integers(3, size=rows)},
        )

    groups = pick([["ab"], ["ab"], ["a", "b"]])
    chosen = {
        "classes": "xyz"[:classes],
        "priority": pick(["screening", "balanced", "ranking", "risk", ["lr+", "net_benefit", "f2"]]),
        "direction": sometimes("lower", 0.2),
        "costs": COSTS,
    }
    if classes == 2:
        chosen |= {"threshold": sometimes(pick([0, 0.5, *RULES]), 0.5), "prevalence": sometimes(0.01)}
    return [sample(names, pick([1, 2, 5, 12, 80])) for names in groups], chosen


@examples(tries(120))
@given(awkward_studies())
def test_awkward_input_gives_sound_results_or_a_plain_error(study):
    samples, chosen = study
    priority = chosen["priority"]
    named = (
        PRESETS[priority].metrics if isinstance(priority, str) else [metric_named(m).name for m in priority]
    )
    try:
        check_sound(measured(*samples, **chosen), named)
    except ReportgenError as error:
        assert "threshold" in str(error)  # noqa: PT017


@examples(20)
@given(st.integers(0, 10**6), st.booleans(), st.sampled_from([1, 2, 8]))
def test_binary_values_agree_with_scikit_learn(seed, weighted, digits):
    truth, scores = binormal(80, seed, prevalence=0.5)
    scores = np.clip(scores.round(digits), 0.01, 0.99)
    weight = np.random.default_rng(seed).uniform(0.2, 5, 80) if weighted else None
    model = one_model(cases_of(truth, scored(scores), weight=weight))
    of_scores = {
        "roc_auc": sk.roc_auc_score,
        "average_precision": sk.average_precision_score,
        "brier": sk.brier_score_loss,
        "log_loss": sk.log_loss,
    }
    for name, expected in of_scores.items():
        assert model.metrics[name].value == pytest.approx(expected(truth, scores, sample_weight=weight))
    check_decisions(model, truth, scores >= 0.5, weight, "binary")


@examples(15)
@given(st.integers(0, 10**6), st.booleans(), st.integers(3, 5))
def test_multiclass_values_agree_with_scikit_learn(seed, weighted, classes):
    truth, scores = softmax_scores(120, classes, seed)
    weight = np.random.default_rng(seed).uniform(0.2, 5, 120) if weighted else None
    model = one_model(cases_of(truth, scored(scores), weight=weight), classes="abcde"[:classes])
    expected = sk.roc_auc_score(truth, scores, multi_class="ovr", sample_weight=weight)
    assert model.metrics["roc_auc"].value == pytest.approx(expected)
    assert model.metrics["log_loss"].value == pytest.approx(sk.log_loss(truth, scores, sample_weight=weight))
    check_decisions(model, truth, scores.argmax(1), weight, "macro")


def check_decisions(model, truth, predicted, weight, average):
    whole = {
        "accuracy": sk.accuracy_score,
        "balanced_accuracy": sk.balanced_accuracy_score,
        "mcc": sk.matthews_corrcoef,
        "kappa": sk.cohen_kappa_score,
    }
    expected = {name: score(truth, predicted, sample_weight=weight) for name, score in whole.items()}
    averaged = sk.precision_recall_fscore_support(truth, predicted, average=average, sample_weight=weight)
    expected |= dict(zip(("precision", "recall", "f1"), averaged, strict=False))
    assert {name: model.metrics[name].value for name in expected} == pytest.approx(expected)


def numbers_in(value):
    if isinstance(value, dict | list):
        return [
            number
            for part in (value.values() if isinstance(value, dict) else value)
            for number in numbers_in(part)
        ]
    return [value] if isinstance(value, int | float) else []


@pytest.mark.parametrize("clustered", [False, True])
def test_row_order_and_merging_change_nothing(clustered):
    truth, scores = binormal(400)
    rows = np.array([truth, scores.round(1), (scores**2).round(1), np.arange(400) % 2, np.arange(400) % 9])
    rows[4] *= clustered
    distinct, count = np.unique(rows, axis=1, return_counts=True)

    def results(rows, **extra):
        models = {"a": scored(rows[1]), "b": scored(rows[2])}
        cases = cases_of(
            rows[0], models, slices={"s": rows[3]}, cluster=rows[4] if clustered else None, **extra
        )
        return dumped(measured(cases, threshold={"maximize": "youden"}, prevalence=0.1))

    merged = results(distinct, count=count)
    assert results(distinct.repeat(count, axis=1), ids=tuple(map(str, range(400)))) == merged
    assert numbers_in(results(rows)) == pytest.approx(numbers_in(merged), rel=1e-9, abs=1e-12)


@pytest.mark.parametrize("weight", [None, np.linspace(1, 3, 200)])
@pytest.mark.parametrize("classes", [2, 4, 45])
def test_a_number_has_one_interval(classes, weight):
    truth, scores = softmax_scores(200, classes)
    cases = cases_of(truth, labelled(scores.argmax(1)), weight=weight)
    found = one_model(cases, classes=[f"class {k}" for k in range(classes)]).metrics
    for name, mirror in (("recall", "false_negative_rate"), ("specificity", "false_positive_rate")):
        limits = found[name].limits
        assert found[mirror].limits == (limits and pytest.approx((1 - limits[1], 1 - limits[0])))
    if classes == 2:
        assert found["youden"].limits == pytest.approx(2 * np.array(found["balanced_accuracy"].limits) - 1)
    else:
        assert found["balanced_accuracy"] == found["recall"]


def test_direction_lower_is_the_mirror_image():
    truth, scores = binormal(300)
    scores = (scores * 50).round()
    higher = one_model(cases_of(truth, scored(scores)), threshold={"recall": 0.8})
    lower = one_model(cases_of(truth, scored(-scores)), threshold={"recall": 0.8}, direction="lower")

    assert lower.metrics == higher.metrics
    assert lower.threshold.value == -higher.threshold.value
    assert lower.detail.curve.thresholds == [-score for score in higher.detail.curve.thresholds]
    assert lower.detail.histogram.positives == higher.detail.histogram.positives[::-1]


def test_every_metric_is_reported_and_huge_counts_stay_exact():
    found = measured(from_cells(9 * 10**10, 10**10, 10**10 + 1, 10**11), require={"f2": 0.5})
    model = found.models[0]
    check_sound(found)
    assert list(model.metrics) == [*(name for name, m in CATALOGUE.items() if not m.on_request), "f2"]
    assert (model.n, model.counts.fn) == (21 * 10**10 + 1, 10**10 + 1)
    assert model.metrics["mcc"].limits == pytest.approx((0.80909, 0.80909), abs=1e-4)


@pytest.mark.parametrize(
    ("cells", "metric", "reason"),
    [
        ((0, 0, 5, 5), "precision", "the model flags nothing"),
        ((5, 5, 0, 0), "mcc", "the model flags everything"),
        ((0, 3, 0, 5), "f1", "there are no positive cases"),
        ((3, 0, 1, 0), "specificity", "there are no negative cases"),
        ((0, 0, 5, 5), "lr_positive", "the model flags nothing"),
        ((1, 1, 1, 1), "roc_auc", "the model gives no scores"),
        ((1, 1, 1, 1), "cost", "no costs are given"),
    ],
)
def test_undefined_is_never_zero(cells, metric, reason):
    assert one_model(from_cells(*cells)).metrics[metric] == Estimate.missing(reason)


def test_infinite_is_not_undefined():
    ratio = one_model(from_cells(8, 0, 2, 10)).metrics["lr_positive"]
    assert (ratio.infinite, ratio.high, ratio.low) == (True, None, pytest.approx(1.112, abs=1e-3))
    assert one_model(cases_of([0, 1], scored([0.2, 0]))).metrics["log_loss"].infinite


def test_where_decisions_come_from():
    cases = cases_of([0, 1, 1], Predictions(np.array([1, 1, 1]), np.array([0.2, 0.4, 0.5])))
    only_scores = replace(cases, models={"model": scored([0.2, 0.4, 0.5])})

    assert one_model(cases).detail.decided_by == "labels"
    assert one_model(cases, threshold=0.4).counts.model_dump() == {"tp": 2, "fp": 0, "fn": 0, "tn": 1}
    assert (one_model(only_scores).threshold.source, one_model(only_scores).counts.tp) == ("default", 1)
    for settings_ in ({"probabilities": False}, {"direction": "lower"}):
        model = one_model(only_scores, **settings_)
        assert (model.detail.decided_by, model.counts, model.detail.scores) == (None, None, "other")
        assert model.metrics["brier"].undefined == "the scores are not probabilities"
