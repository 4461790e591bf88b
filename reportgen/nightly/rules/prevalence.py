"""A change in how common a class is: explained, and never an alert."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date
from typing import Any

from reportgen.judge import PrecisionShift, PrevalenceShift
from reportgen.nightly.rules.part_days import rests_on_part_of_a_day
from reportgen.nightly.rules.timeline import Timeline
from reportgen.results.tallies import ABSTAINED, Tally
from reportgen.stats.proportions import clopper_pearson
from reportgen.stats.spread import spread_p

NOTABLE_MOVE = 0.25  # of the baseline's share
DOUBT = 0.01  # two intervals this wide overlap on all but a few stable nights in a thousand
LASTING = 28  # nights
ROUNDING = 1e-12


def prevalence_shift(timeline: Timeline, night: date) -> PrevalenceShift | None:
    """Find a move that is worth telling."""
    return next((own for own in _moves(timeline, night) if _is_unusual(own, timeline)), None)


def mix_has_moved(timeline: Timeline, *, part_days: bool = False) -> bool:
    """Say whether the mix differs from the baseline's. Even a usual swing moves precision and the scores."""
    return any(_moves(timeline, timeline.night, part_days=part_days))


def _is_unusual(move: PrevalenceShift, timeline: Timeline) -> bool:
    """Say whether the latest night is part of a move, which exceeds the spread of the baseline's nights.

    Where nights vary much, a week's move may show only once it has lasted for longer.
    """

    def counts(tallies: Sequence[Tally]) -> list[tuple[int, int]]:
        return [(own[move.label], own.total()) for tally in tallies if (own := _support([tally]))]

    def is_same_way(nights: list[tuple[int, int]]) -> bool:
        hits, size = map(sum, zip(*nights, strict=True))
        return bool((hits / size < move.before[0] / move.before[1]) == move.is_rarer)

    days = (move.last - move.first).days + 1
    own, month = (counts(timeline.window(n, move.last)) for n in (days, LASTING if days > 1 else 1))
    before = counts(timeline.baseline)
    return is_same_way(own[-1:]) and any(
        is_same_way(run) and spread_p(before, run) < DOUBT for run in (own, month)
    )


def _moves(timeline: Timeline, night: date, *, part_days: bool = False) -> Iterator[PrevalenceShift]:
    """Find the classes whose share has moved, over the last 7 nights and then on this one, furthest first.

    Part of a day cannot show that prevalence has changed, so it counts only with `part_days`.
    """
    # The latest watched night's finding stands for a week, or until another night is assessed.
    if not (week := timeline.window(7, night)):
        return
    before = _support(timeline.baseline)
    for nights in (7, 1):
        window = timeline.window(nights, week[-1].date)
        now = _support(window)
        if not now or not before or (not part_days and rests_on_part_of_a_day(window, timeline.baseline)):
            continue
        positive = timeline.baseline[0].positive
        labels = [positive] if positive is not None else [label for label in before | now if label]
        moved = [label for label in labels if _has_moved(before, now, label, 1 - DOUBT / len(labels))]
        moved.sort(key=lambda own: -abs(now[own] / now.total() - before[own] / before.total()))
        for label in moved:
            yield PrevalenceShift(
                label=label,
                first=window[0].date,
                last=window[-1].date,
                before=(before[label], before.total()),
                now=(now[label], now.total()),
                pending=sum(tally.pending for tally in window),
                precision=_precision(timeline.baseline, window) if positive else None,
            )


def _support(tallies: Sequence[Tally]) -> Counter[Any]:
    """Count the answered cases by class. The negative side has no name, since its name can vary."""
    support: Counter[Any] = Counter()
    for tally in tallies:
        names: Sequence[str | None] = (
            [None, tally.positive] if tally.task.has_positive_class else tally.classes
        )
        for truth, answer, n in tally.cells:
            if answer != ABSTAINED:
                support[names[truth]] += n
    return support


def _has_moved(before: Counter[Any], now: Counter[Any], label: str, confidence: float) -> bool:
    usual = before[label] / before.total()
    if abs(now[label] / now.total() - usual) < NOTABLE_MOVE * usual - ROUNDING:
        return False
    (low, high), (now_low, now_high) = (
        clopper_pearson(c[label], c.total(), confidence) for c in (before, now)
    )
    return now_high < low or now_low > high


def _precision(baseline: Sequence[Tally], window: Sequence[Tally]) -> PrecisionShift | None:
    """Work out the precision that the baseline's recall and specificity give at the new prevalence."""

    def outcomes(tallies: Sequence[Tally]) -> list[int]:
        cells = [cell for tally in tallies for cell in tally.cells]
        return [sum(n for *kind, n in cells if kind == own) for own in ([1, 1], [0, 1], [1, 0], [0, 0])]

    (tp, fp, fn, tn), (tp_now, fp_now, fn_now, tn_now) = outcomes(baseline), outcomes(window)
    if not (tp + fn and fp + tn and tp_now + fp_now):
        return None
    found, false_alarms = tp / (tp + fn) * (tp_now + fn_now), fp / (fp + tn) * (fp_now + tn_now)
    if not found + false_alarms:
        return None
    expected = found / (found + false_alarms)
    return PrecisionShift(before=tp / (tp + fp), expected=expected, now=tp_now / (tp_now + fp_now))
