"""One model made ready to measure: which cases it answers, and what it decides about each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from reportgen.cases import ABSTAINED, WORST_SUM_ERROR, Cases, Dataset, Predictions
from reportgen.config import ThresholdRule
from reportgen.errors import Location, ReportgenError
from reportgen.measure.multilabel.subject import label_view
from reportgen.measure.settings import Settings
from reportgen.measure.thresholds.capacity import within_capacity
from reportgen.measure.thresholds.tradeoff import shortened
from reportgen.measure.thresholds.tuning import tuned
from reportgen.measure.view import View
from reportgen.metrics import Costs
from reportgen.results.analyses import Tuning
from reportgen.results.models import Threshold
from reportgen.stats.arrays import Bools, Floats, Ints
from reportgen.stats.design import Design
from reportgen.tasks import Task

DEFAULT_THRESHOLD = 0.5


@dataclass(frozen=True)
class Subject:
    name: str
    cases: Cases
    answered: Bools
    view: View  # of the answered rows
    sign: int  # -1 when lower scores mean positive
    decided_by: Literal["threshold", "labels", "largest_score"] | None = None
    threshold: Threshold | None = None
    short_threshold: float | None = None  # it flags the same cases, in the tuning data too
    tuning: Tuning | None = None
    label_thresholds: Sequence[Threshold] = ()  # in a multilabel task
    binned: bool = False  # cases may lie between one score and the next
    paired_on_grid: bool = False  # the cases of a row need not have had its pair of scores

    @property
    def score_kind(self) -> Literal["probabilities", "other"] | None:
        return None if self.view.scores is None else "probabilities" if self.view.probabilities else "other"

    @property
    def support(self) -> dict[str, int]:
        return dict(zip(self.view.classes, map(int, self.view.support), strict=True))

    @cached_property
    def place_in_view(self) -> Ints:
        return np.cumsum(self.answered) - 1

    @property
    def answers(self) -> Ints | None:
        """The class that each row is given, or ABSTAINED. It is None if the model makes no decisions."""
        if self.view.predicted is None:
            return None
        if self.view.task.has_label_sets:
            return self.view.predicted
        answers = np.full(len(self.answered), ABSTAINED, dtype=np.int64)
        answers[self.answered] = self.view.predicted
        return answers


def subject_of(name: str, dataset: Dataset, settings: Settings) -> Subject:
    if dataset.task.has_label_sets:
        return _with_label_sets(name, dataset.cases_of(name), dataset.task, settings)
    subject = undecided(name, dataset.cases_of(name), dataset.task, settings)
    binned = any(each.model == name for each in dataset.provenance.binnings)
    subject = replace(subject, binned=binned, paired_on_grid=dataset.provenance.paired_on_grid)
    view, setting, at = subject.view, settings.models[name].threshold, settings.models[name].at
    if setting is not None and not dataset.task.has_positive_class:
        fix = "remove `threshold`, or name the class to find with `positive`"
        raise ReportgenError(f"a threshold needs two classes, and there are {len(view.classes)}", at, fix)
    if setting is not None and view.scores is None:
        _refuse_unless_shared(name, dataset, settings)
    elif isinstance(setting, ThresholdRule):
        return _by_rule(subject, setting, dataset, at)
    elif setting is not None:
        return _at_threshold(subject, Threshold(value=setting, source="config"))

    if subject.cases.models[name].by_larger_score:
        return replace(subject, view=view.changed(probabilities=False), decided_by="largest_score")
    if view.predicted is not None or view.scores is None:
        return replace(subject, decided_by="labels")
    if not dataset.task.has_positive_class:
        return replace(
            subject, view=view.changed(predicted=view.scores.argmax(1)), decided_by="largest_score"
        )
    if view.probabilities:
        return _at_threshold(subject, Threshold(value=DEFAULT_THRESHOLD, source="default"))
    return subject


def on_other_cases(subject: Subject, cases: Cases) -> Subject:
    """Apply a model's way of deciding, once it is settled, to another set of its outputs."""
    view = subject.view
    if view.task.has_label_sets:
        return _with_label_sets(subject.name, cases, view.task, view.settings)
    own = undecided(subject.name, cases, view.task, view.settings)
    are_risks = view.probabilities and (own.view.probabilities or not own.view.n)
    own = replace(own, view=own.view.changed(probabilities=are_risks), decided_by=subject.decided_by)
    if subject.threshold:
        return _at_threshold(own, subject.threshold)
    if view.predicted is not None and own.view.predicted is None and own.view.scores is not None:
        return replace(own, view=own.view.changed(predicted=own.view.scores.argmax(1)))
    return own


def _with_label_sets(name: str, cases: Cases, task: Task, settings: Settings) -> Subject:
    view, thresholds = label_view(name, cases, task, settings, DEFAULT_THRESHOLD)
    subject = Subject(name, cases, np.ones(len(cases.count), dtype=np.bool_), view, 1)
    if not thresholds:
        return replace(subject, decided_by=None if view.predicted is None else "labels")
    shared = thresholds[0] if len(set(thresholds)) == 1 else None
    return replace(subject, decided_by="threshold", threshold=shared, label_thresholds=thresholds)


def _refuse_unless_shared(name: str, dataset: Dataset, settings: Settings) -> None:
    """A model with only labels keeps them, when the top-level threshold is there for another model."""
    any_scores = any(own.scores is not None for cases in dataset.samples for own in cases.models.values())
    if not settings.models[name].shares_threshold or not any_scores:
        whose = f"{name} gives" if len(settings.models) > 1 else "the predictions hold"
        fix = "remove `threshold`, or name the scores' column with `columns: {score: ...}`"
        raise ReportgenError(
            f"a threshold needs scores, and {whose} only labels", settings.models[name].at, fix
        )


def undecided(name: str, cases: Cases, task: Task, settings: Settings) -> Subject:
    own, sign = cases.models[name], -1 if settings.models[name].direction == "lower" else 1
    view = View(
        settings=settings,
        task=task,
        truth=np.asarray(cases.truth, dtype=np.int64),
        design=Design.of(cases.count, cases.weight, cases.cluster),
        predicted=None if own.predicted is None else np.asarray(own.predicted, dtype=np.int64),
        scores=None if own.scores is None else _turned(own.scores, sign),
        fold=cases.fold.codes if cases.fold else None,
        costs=settings.costs,
        price=cases.price,
    )
    answered = _answered(own, len(cases.truth))
    view = view if answered.all() else view.subset(answered)
    if settings.probabilities and sign == 1 and view.scores is not None and _are_probabilities(view.scores):
        view = view.changed(probabilities=True)
    return Subject(name, cases, answered, view, sign)


def _turned(scores: Floats, sign: int) -> Floats:
    """Turn scores so that higher means positive, and pack them, since strided sums round differently."""
    return np.ascontiguousarray(scores if sign == 1 else -scores)


def _answered(own: Predictions, rows: int) -> Bools:
    answered = np.ones(rows, dtype=np.bool_)
    if own.predicted is not None:
        answered &= own.predicted != ABSTAINED
    if own.scores is not None:
        unscored = np.isnan(own.scores)
        answered &= ~(unscored if unscored.ndim == 1 else unscored.any(1))
    return answered


def _are_probabilities(scores: Floats) -> bool:
    if not len(scores) or scores.min() < 0 or scores.max() > 1:
        return False
    if scores.ndim == 1:
        return True
    return bool(np.abs(scores.sum(1) - 1).max() <= WORST_SUM_ERROR + 1e-9)


def _by_rule(subject: Subject, rule: ThresholdRule, dataset: Dataset, at: Location) -> Subject:
    on = test = subject.view
    if subject.name in dataset.tuning:
        on = undecided(subject.name, dataset.tuning[subject.name], test.task, test.settings).view
        if on.scores is None:
            raise ReportgenError("the tuning data has no scores", at, "give it the test data's columns")
    if rule.flag is not None:
        cut, capacity = within_capacity(rule.flag, on, test, at)
        source: Literal["capacity", "tuning_data"] = "capacity" if on is test else "tuning_data"
        threshold, tuning = Threshold(value=subject.sign * cut + 0.0, source=source, capacity=capacity), None
    else:
        cut, tuning = tuned(rule, on, test, at)
        threshold = Threshold(
            value=subject.sign * cut + 0.0, source="test_data" if on is test else "tuning_data"
        )
    short = cut if subject.binned else shortened(cut, (view.ranking for view in (on, test) if view.n))
    return replace(
        _at_threshold(subject, threshold), tuning=tuning, short_threshold=subject.sign * short + 0.0
    )


def _at_threshold(subject: Subject, threshold: Threshold) -> Subject:
    view, costs = subject.view, subject.view.costs
    assert view.scores is not None
    if not costs.gives("risk") and view.price is None and view.probabilities and 0 < threshold.value < 1:
        costs = Costs(risk=threshold.value)
    predicted = (view.scores >= subject.sign * threshold.value).astype(np.int64)
    apparent, capped = threshold.source == "test_data", threshold.capacity is not None
    view = view.changed(predicted=predicted, costs=costs, apparent=apparent, capped=capped)
    return replace(
        subject, view=view, decided_by="threshold", threshold=threshold, short_threshold=threshold.value
    )
