"""The search for groups of cases in which labels are missed more often than elsewhere."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen import progress
from reportgen.cases import ReviewData
from reportgen.measure.compare.differences import ModelPair
from reportgen.measure.compare.pairs import model_pair
from reportgen.measure.estimators.estimates import estimate, estimates
from reportgen.measure.multilabel.stand_ins import by_difficulty
from reportgen.measure.review.columns import Column, slice_like
from reportgen.measure.review.derived import marks_an_outcome
from reportgen.measure.review.found_groups import (
    FoundGroup,
    is_latest_stretch,
)
from reportgen.measure.review.group_changes import (
    change_in,
    groups_tried,
    with_changes_corrected,
)
from reportgen.measure.review.peeling import (
    keyed_groups,
)
from reportgen.measure.review.search import FOR_WEAK_GROUPS, columns_of, searchable, searched_in
from reportgen.measure.review.targets import counts_mistakes_of, targets_by_class
from reportgen.measure.review.weak_groups import if_worse
from reportgen.measure.subject import Subject, on_other_cases
from reportgen.measure.view import View
from reportgen.metrics import Form, Metric, Needs, metric_named, unaveraged
from reportgen.results.search import Search, Suspect, WeakGroup
from reportgen.stats.arrays import Ints
from reportgen.stats.design import Design
from reportgen.stats.search.scan import members
from reportgen.tasks import MulticlassTask


def label_search(subjects: Sequence[Subject], reviews: Sequence[ReviewData]) -> Search:
    settings = subjects[0].view.settings
    yardstick = settings.baseline if settings.report == "release" and subjects[1:] else None
    names = dict.fromkeys([settings.priority[0], *(required.metric for required in settings.bars)])
    deciding = [metric for metric in map(metric_named, names) if metric.needs is Needs.DECISIONS]
    alpha = FOR_WEAK_GROUPS / (len(subjects) - (yardstick is not None))
    found, searched, derived = Search(), set[str](), set[str]()
    for review in (review for review in reviews if deciding and (review.covariates or review.cases.slices)):
        progress.doing("Searching the other columns")
        models = [on_other_cases(own, review.cases) for own in subjects if own.name in review.cases.models]
        models = [own for own in models if own.view.predicted is not None]
        columns = columns_of(models[0], review) if models else []
        recast = by_difficulty(review, models)[1]
        derived |= {c.name for c in columns for own in recast if marks_an_outcome(c, own.view)}
        usable = searchable(columns, derived)
        baseline = next((own for own in models if own.name == yardstick), None)
        for own in (own for own in models if own.name != yardstick and usable):
            searched |= {column.name for column in usable}
            pair = model_pair(own, baseline) if baseline else None
            found.suspects[own.name] = _suspects(own.view, usable, columns, deciding, alpha, pair)
    return replace(found, searched=searched_in(reviews, searched, derived, subjects))


def _true_labels(view: View) -> tuple[View, Ints]:
    """Make a row of each label that a case has, right if it is found; and give each row's case."""
    assert view.predicted is not None
    rows, labels = np.nonzero(view.truth)
    answers = (labels + ~view.predicted[rows, labels]) % len(view.classes)
    design = view.design
    cluster = rows if design.cluster is None else design.cluster[rows]
    design = Design.of(design.count[rows], None if design.weight is None else design.weight[rows], cluster)
    return View(view.settings, MulticlassTask(view.classes), labels, design, answers), rows


def _suspects(
    view: View,
    columns: Sequence[Column],
    every_column: Sequence[Column],
    deciding: list[Metric],
    alpha: float,
    pair: ModelPair | None,
) -> list[Suspect]:
    pairs, cases = _true_labels(view)
    spread = [replace(own, axis=replace(own.axis, codes=own.axis.codes[cases])) for own in columns]
    lowered = tuple(m for m in deciding if counts_mistakes_of(1, unaveraged(m)))
    sought = targets_by_class(pairs, lowered)
    found = keyed_groups(pairs, spread, sought, alpha)
    suspects = [own for one, key in found for own in _suspect(one, view, columns, every_column, pair, key)]
    return with_changes_corrected(suspects, view.confidence, len(sought) * groups_tried(columns))


def _suspect(
    found: FoundGroup,
    view: View,
    columns: Sequence[Column],
    every_column: Sequence[Column],
    pair: ModelPair | None,
    key: int,
) -> list[Suspect]:
    label, inside = found.target.among, members(found.group, [column.axis for column in columns])
    metric = metric_named("micro_recall" if label is None else "recall")

    def about(cases: View) -> View:
        return cases if label is None else cases.against_rest(label)

    group = view.group(inside)
    described = WeakGroup(
        conditions=[columns[span.axis].condition(span) for span in found.group],
        metric=metric.name,
        label=None if label is None else view.classes[label],
        inside=estimate(about(group), metric),
        outside=estimate(about(view).group(~inside), metric),
        n=group.n,
        baseline=pair and estimate(about(pair.baseline).group(inside), metric),
        change=pair and change_in(pair, inside, label, metric),
        shift=None,
        slice=slice_like(inside, every_column, view.design.count),
    )
    of_label = [m for m in found.target.deciding if view.task.form_of(m) is Form.MACRO]
    deciding = estimates(group, found.target.deciding) | estimates(about(group), of_label)
    return if_worse(described, deciding, is_latest_stretch(found.group, columns), key)
