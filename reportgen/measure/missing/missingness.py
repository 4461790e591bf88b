"""Whether what is missing depends on the true class, or on the model's output."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Literal

import numpy as np

from reportgen.measure.missing.roster import Roster, roster_of
from reportgen.measure.subject import Subject
from reportgen.results.exclusions import Imbalance
from reportgen.stats.arrays import Bools, Ints, totals
from reportgen.stats.design import Design
from reportgen.stats.normal import two_sided_p
from reportgen.stats.proportions import fisher_p

ALPHA = 0.01
SCORE_BANDS = 4
Among = Literal["class", "answer", "low_scores", "high_scores"]


def answers_missing(roster: Roster) -> Imbalance | None:
    own = roster.group(roster.labelled)
    return _imbalance(
        own.view.design, ~own.answered, own.view.truth, [("class", c) for c in own.view.classes]
    )


def labels_missing(roster: Roster) -> Imbalance | None:
    """Find an output that lacks its label more often, unless sampling weights already allow for that."""
    if roster.labelled.all() or roster.view.design.weight is not None:
        return None
    own = roster.group(roster.answered)
    view, found = own.view, None
    if view.predicted is not None:
        found = _imbalance(view.design, ~own.labelled, view.predicted, [("answer", c) for c in view.classes])
    if found is None and view.task.has_positive_class and view.scores is not None:
        upper = score_bands(own) * 2 // SCORE_BANDS
        found = _imbalance(view.design, ~own.labelled, upper, [("low_scores", None), ("high_scores", None)])
    return found


def imbalance_of(
    test: Callable[[Roster], Imbalance | None], subject: Subject, roster: Roster
) -> Imbalance | None:
    """Aggregated cases can all be there although many of their rows are not."""
    incomplete = subject.cases.incomplete
    if incomplete and (found := test(roster_of(replace(subject, cases=incomplete.rows)))):
        return found.model_copy(update={"of_rows": True})
    return test(roster)


def score_bands(roster: Roster) -> Ints:
    """Number the quarters of a binary task's scores from the lowest. Equal scores stay together."""
    view = roster.view
    assert view.scores is not None
    place = np.unique(view.scores, return_inverse=True)[1]
    counts = totals(place, view.design.count * roster.answered)
    middles = (counts.cumsum() - counts / 2) / max(counts.sum(), 1)
    return np.asarray(np.minimum(middles * SCORE_BANDS, SCORE_BANDS - 1), dtype=np.int64)[place]


def _imbalance(
    design: Design, lost: Bools, kinds: Ints, names: list[tuple[Among, str | None]]
) -> Imbalance | None:
    """Test each kind against the rest with Bonferroni's correction, and give the widest gap that is shown."""
    sizes, losses = (totals(kinds, design.count * rows, len(names)) for rows in (True, lost))
    present = np.flatnonzero(sizes)
    shown = []
    for kind in present if len(present) > 1 else ():
        own = Imbalance(
            among=names[kind][0],
            label=names[kind][1],
            lost=int(losses[kind]),
            size=int(sizes[kind]),
            other_lost=int(losses.sum() - losses[kind]),
            other_size=int(sizes.sum() - sizes[kind]),
        )
        level = ALPHA if len(present) == 2 else ALPHA / len(present)
        if own.gap <= 0 or fisher_p(own.lost, own.size, own.other_lost, own.other_size) >= level:
            continue
        if design.cluster is None or _clustered_p(design, lost, kinds == kind, own) < level:
            shown.append(own)
    return max(shown, key=lambda own: own.gap, default=None)


def _clustered_p(design: Design, lost: Bools, inside: Bools, own: Imbalance) -> float:
    overall = (own.lost + own.other_lost) / (own.size + own.other_size)
    influence = np.where(inside, 1 / own.size, -1 / own.other_size) * (lost - overall)
    se = math.sqrt(Design(design.count, cluster=design.cluster).variance(influence))
    if design.units < 2:
        return 1.0
    return two_sided_p(own.gap / se, design.units - 1) if se else 0.0
