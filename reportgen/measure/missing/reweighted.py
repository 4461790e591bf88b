"""The cases as they would be with every label, where labels are missing selectively."""

from collections.abc import Sequence
from dataclasses import fields, replace

import numpy as np

from reportgen.cases import Cases, Grouping, Predictions
from reportgen.measure.missing.missingness import SCORE_BANDS, imbalance_of, labels_missing, score_bands
from reportgen.measure.missing.roster import Roster, roster_of
from reportgen.measure.missing.verification import extreme_labels, verification
from reportgen.measure.subject import Subject, on_other_cases
from reportgen.results.models import ModelResult
from reportgen.stats.arrays import Bools, Floats, Ints, Numbers, totals


def reweighted(subjects: list[Subject]) -> list[list[Subject]]:
    """Give the models on the reweighted cases, or nothing if no sample needs it.

    Cases that no labelled one can stand for make two readings, with their labels at either extreme.
    """
    found = {key: _readings(models) for key, models in _samples(subjects).items()}

    def on_reading(subject: Subject, turn: int) -> Subject:
        readings = found[id(subject.cases)]
        return on_other_cases(subject, readings[min(turn, len(readings) - 1)]) if readings else subject

    return [[on_reading(own, turn) for own in subjects] for turn in range(max(map(len, found.values())))]


def wholly_verified(subject: Subject) -> Subject:
    """Where rows are verified selectively, only a wholly verified cluster's true label can be trusted."""
    incomplete = subject.cases.incomplete
    return replace(subject, cases=incomplete.clusters) if incomplete else subject


def with_unlabelled(models: list[ModelResult], subjects: list[Subject]) -> list[ModelResult]:
    """Record the answers of the unlabelled cases, and what the strata of any reweighting were."""
    strata = {}
    for selective in filter(None, map(_selective, _samples(subjects).values())):
        for own, banded in zip(selective, verification(list(map(roster_of, selective))).banded, strict=True):
            strata[own.name] = ["answer"] * (own.view.predicted is not None) + ["quartile"] * banded
    found = []
    for model, own in zip(models, subjects, strict=True):
        facts = {"unlabelled": _unlabelled(own), "reweighted_by": strata.get(own.name, [])}
        found.append(model.model_copy(update={"detail": model.detail.model_copy(update=facts)}))
    return found


def _unlabelled(subject: Subject) -> dict[str, int]:
    if not subject.cases.left_out or subject.view.predicted is None:
        return {}
    roster = roster_of(subject)
    lost, view = roster.answered & ~roster.labelled, roster.view
    counts = totals(np.asarray(view.predicted), view.design.count * lost, len(view.classes))
    return {label: int(n) for label, n in zip(view.classes, counts, strict=False) if n}


def _samples(subjects: list[Subject]) -> dict[int, list[Subject]]:
    return {id(own.cases): [one for one in subjects if one.cases is own.cases] for own in subjects}


def _selective(models: list[Subject]) -> list[Subject]:
    """List the models of one sample on which the labels depend, if that skews the labelled cases."""
    if not (models[0].cases.left_out or models[0].cases.incomplete):
        return []
    gaps = [(own, gap) for own in models if (gap := imbalance_of(labels_missing, own, roster_of(own)))]
    if not any(gap.skews_labelled for _, gap in gaps):
        return []
    return [wholly_verified(own) for own, _ in sorted(gaps, key=lambda pair: -pair[1].gap)]


def _readings(models: list[Subject]) -> list[Cases]:
    if not (selective := _selective(models)):
        return []
    rosters = list(map(roster_of, selective))
    found, first = verification(rosters), rosters[0]
    kept = (np.arange(len(first.labelled)) < len(selective[0].cases.truth)) | found.unverified
    return [
        _with_left_out(selective[0].cases, kept, found.applied(first, truth).view.truth, found.weight)
        for truth in extreme_labels(first)[: 1 + found.unverified.any()]
    ]


def _with_left_out(cases: Cases, kept: Bools, truth: Ints, weight: Floats) -> Cases:
    """Take some rows of a roster, which has the cases and then those that were left out."""
    parts = [cases, cases.left_out] if cases.left_out else [cases]

    def rows(owners: Sequence[object], key: str) -> Numbers:
        columns = [getattr(own, key) for own in owners]
        return np.concatenate(columns)[kept] if all(isinstance(c, np.ndarray) for c in columns) else None

    def grouping(own: list[Grouping]) -> Grouping:
        used = (one.labels[code] for one in own[1:] for code in np.unique(one.codes))
        place = {label: code for code, label in enumerate(dict.fromkeys([*own[0].labels, *used]))}
        codes = [np.array([place.get(label, 0) for label in one.labels], np.int64)[one.codes] for one in own]
        return Grouping(tuple(place), np.concatenate(codes)[kept])

    arrays = [each.name for each in fields(Predictions) if each.name != "by_larger_score"]
    return Cases(
        truth=truth[kept],
        weight=weight[kept],
        models={
            name: replace(own, **{key: rows([part.models[name] for part in parts], key) for key in arrays})
            for name, own in cases.models.items()
        },
        slices={column: grouping([part.slices[column] for part in parts]) for column in cases.slices},
        fold=grouping([part.fold for part in parts if part.fold]) if cases.fold else None,
        **{key: rows(parts, key) for key in ("count", "price", "cluster")},
    )


def weights_like(models: list[Subject], plain: list[Subject], weighted: list[Subject]) -> Floats | None:
    """Weight other rows of the same cases, such as the review's, by the outputs that they have."""
    weight = weighted[0].cases.weight
    if weight is None or weighted[0].cases is plain[0].cases:
        return None
    keys = np.zeros(len(weight) + len(models[0].cases.truth), dtype=np.int64)
    for own, whole, known in zip(models, plain, weighted, strict=True):
        roster = roster_of(wholly_verified(whole))
        codes = np.concatenate([_outputs(one, roster) for one in (known, own)])
        keys = np.unique(keys * (codes.max() + 1) + codes, return_inverse=True)[1]
    by_key = np.ones(keys.max() + 1)
    by_key[keys[: len(weight)]] = weight
    return by_key[keys[len(weight) :]]


def _outputs(subject: Subject, whole: Roster) -> Ints:
    """Code each row by its answer, and by the band of the roster's scores that it is in."""
    view, codes = subject.view, np.zeros(len(subject.answered), dtype=np.int64)
    codes[subject.answered] = SCORE_BANDS * (1 if view.predicted is None else view.predicted + 1)
    if view.task.has_positive_class and view.scores is not None and whole.view.scores is not None:
        bands = score_bands(whole)
        starts = [whole.view.scores[bands >= band].min(initial=np.inf) for band in range(1, SCORE_BANDS)]
        codes[subject.answered] += np.searchsorted(starts, view.scores, side="right")
    return codes
