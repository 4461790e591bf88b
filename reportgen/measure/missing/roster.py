"""All of a model's cases, including those that have no answer or no true label."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from reportgen.cases import MISSING_GROUP, UNLABELLED, Cases, Grouping
from reportgen.config import CROSS, Config
from reportgen.measure.subject import Subject
from reportgen.measure.view import View
from reportgen.metrics.coverage import COVERAGE
from reportgen.stats.arrays import Bools, Ints, Numbers
from reportgen.stats.design import Design
from reportgen.stats.groups import rows_by_code

NO_GROUP = -1


@dataclass(frozen=True)
class Roster:
    view: View  # its truth means nothing where a row is not labelled, nor its output where not answered
    labelled: Bools
    answered: Bools
    absent: Bools  # unanswered for want of a row or a cell, not by abstaining

    def group(self, rows: Bools | Ints) -> Self:
        flags = (self.labelled, self.answered, self.absent)
        return type(self)(self.view.group(rows), *(flag[rows] for flag in flags))

    def cases(self, rows: Bools) -> int:
        return int(self.view.design.count[rows].sum())


def _parts(cases: Cases) -> list[Cases]:
    return [cases, cases.left_out] if cases.left_out else [cases]


def _stacked(columns: list[Numbers]) -> Numbers:
    return None if columns[0] is None else np.concatenate(columns)


def _codes(groupings: list[Grouping]) -> Ints:
    """Number the groups as in the first grouping, with NO_GROUP for one that it lacks."""
    place = {label: code for code, label in enumerate(groupings[0].labels)}
    recoded = (np.array([place.get(label, NO_GROUP) for label in own.labels], np.int64) for own in groupings)
    return np.concatenate([codes[own.codes] for codes, own in zip(recoded, groupings, strict=True)])


def roster_of(subject: Subject) -> Roster:
    parts = _parts(subject.cases)
    outputs = [part.models[subject.name] for part in parts]
    truth, predicted = _stacked([p.truth for p in parts]), _stacked([own.predicted for own in outputs])
    scores = _stacked([own.scores for own in outputs])
    answered = np.ones(len(truth), dtype=np.bool_) if predicted is None else predicted >= 0
    if scores is not None:
        answered &= ~(np.isnan(scores) if scores.ndim == 1 else np.isnan(scores).any(1))
        scores = subject.sign * np.nan_to_num(scores)
    if subject.threshold and scores is not None:
        predicted = scores >= subject.sign * subject.threshold.value
    elif predicted is None and scores is not None and scores.ndim > 1:
        predicted = scores.argmax(1)
    folds = [part.fold for part in parts if part.fold]
    view = replace(
        subject.view,
        truth=np.maximum(truth, 0),
        design=Design.of(
            *(_stacked([getattr(p, key) for p in parts]) for key in ("count", "weight", "cluster"))
        ),
        predicted=None if subject.view.predicted is None else np.maximum(predicted, 0).astype(np.int64),
        scores=scores,
        price=_stacked([part.price for part in parts]),
        fold=_codes(folds) % (len(folds[0].labels) + 1) if folds else None,
        ranked_like=None,
    )
    absent = [
        np.zeros(len(part.truth), dtype=np.bool_) if own.absent is None else own.absent
        for part, own in zip(parts, outputs, strict=True)
    ]
    return Roster(view, truth != UNLABELLED, answered, np.concatenate(absent))


def group_codes(subject: Subject, column: str) -> Ints:
    """Return the group of each row in the subject's roster. A row that is left out can have NO_GROUP."""
    return _codes([part.slices[column] for part in _parts(subject.cases)])


def rows_by_group(subject: Subject, column: str) -> dict[str, Ints]:
    labels = subject.cases.slices[column].labels
    _, *rows = rows_by_code(group_codes(subject, column) - NO_GROUP, len(labels) + 1)
    return dict(zip(labels, rows, strict=True))


def with_every_group(cases: Cases, config: Config) -> Cases:
    """Keep a group that no model answered at all, so that no reader or requirement can pass it by.

    Cases that lack both an answer and a value form no group, unless a requirement or coverage counts them.
    """
    lost = cases.left_out
    if lost is None:
        return cases
    slices = {}
    for column, own in cases.slices.items():
        theirs = lost.slices[column]
        labelled = [theirs.labels[code] for code in np.unique(theirs.codes[lost.truth != UNLABELLED])]
        if COVERAGE.name not in config.named_metrics and all(r.in_each != column for r in config.require):
            labelled = [label for label in labelled if MISSING_GROUP not in label.split(CROSS)]
        labels = tuple(sorted(dict.fromkeys([*own.labels, *labelled]), key=MISSING_GROUP.__eq__))
        slices[column] = Grouping(labels, _codes([Grouping(labels, own.codes[:0]), own]))
    return replace(cases, slices=slices)
