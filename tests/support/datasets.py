"""Measurements straight from arrays, without files."""

import numpy as np

from reportgen.cases import Cases, Dataset, Grouping, Predictions
from reportgen.config import config_from
from reportgen.measure import Settings, measure
from reportgen.results.provenance import Provenance
from reportgen.tasks import BinaryTask, MulticlassTask

SETTINGS = Settings.of(config_from({"predictions": "test.csv", "priority": "screening"}))


def task_of(classes):
    return (BinaryTask if len(classes) == 2 else MulticlassTask)(tuple(classes))


def grouping(values):
    labels, codes = np.unique(values, return_inverse=True)
    return Grouping(tuple(map(str, labels)), codes)


def scored(scores):
    return Predictions(scores=np.asarray(scores, dtype=float))


def labelled(predicted):
    return Predictions(predicted=np.asarray(predicted, dtype=np.int64))


def cases_of(truth, models, count=None, weight=None, cluster=None, fold=None, slices=None, ids=None):
    """`models` is one model's Predictions, or several by name."""
    return Cases(
        truth=np.asarray(truth, dtype=np.int64),
        count=np.ones(len(truth), dtype=np.int64) if count is None else np.asarray(count, dtype=np.int64),
        models=models if isinstance(models, dict) else {"model": models},
        slices={column: grouping(values) for column, values in (slices or {}).items()},
        weight=None if weight is None else np.asarray(weight, dtype=float),
        cluster=None if cluster is None else grouping(cluster).codes,
        fold=None if fold is None else grouping(fold),
        ids=ids,
    )


def from_cells(tp, fp, fn, tn):
    rows = [row for row in [(1, 1, tp), (0, 1, fp), (1, 0, fn), (0, 0, tn)] if row[2]]
    truth, predicted, count = zip(*rows, strict=True)
    return cases_of(truth, labelled(predicted), count)


def measured(*samples, classes=("no", "yes"), tuning=None, **settings):
    names = [name for cases in samples for name in cases.models]
    config = config_from(
        {"predictions": dict.fromkeys(names, "test.csv"), "priority": "screening"} | settings
    )
    tuning = dict.fromkeys(names, tuning) if tuning else {}
    return measure(Dataset(task_of(classes), samples, Provenance(), tuning), config)


def one_model(cases, **settings):
    return measured(cases, **settings).models[0]


def compared(*samples, **settings):
    """The first pair's comparisons, by metric."""
    return {one.metric: one for one in measured(*samples, **settings).pairs[0].comparisons}


def binormal(size, seed=0, prevalence=0.3, separation=1.5):
    """Truths and calibrated probabilities."""
    random = np.random.default_rng(seed)
    truth = (random.random(size) < prevalence).astype(np.int64)
    x = random.normal(size=size) + separation * truth
    odds = prevalence / (1 - prevalence) * np.exp(separation * x - separation**2 / 2)
    return truth, odds / (1 + odds)


def softmax_scores(size, classes, seed=0, separation=2.0):
    random = np.random.default_rng(seed)
    truth = random.integers(classes, size=size)
    scores = np.exp(random.normal(size=(size, classes)) + separation * (truth[:, None] == np.arange(classes)))
    return truth, scores / scores.sum(1, keepdims=True)
