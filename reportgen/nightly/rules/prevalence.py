"""A change in how common a class is: explained, and never an alert."""

from collections import Counter
from collections.abc import Sequence
from datetime import date
from typing import Any

from reportgen.judge import PrecisionShift, PrevalenceShift
from reportgen.nightly.rules.part_days import rests_on_part_of_a_day
from reportgen.nightly.rules.timeline import Timeline
from reportgen.results.tallies import ABSTAINED, Tally
from reportgen.stats.proportions import clopper_pearson

NOTABLE_MOVE = 0.25  # of the baseline's share
DOUBT = 0.01  # two intervals this wide overlap on all but a few stable nights in a thousand
ROUNDING = 1e-12


def prevalence_shift(timeline: Timeline, night: date, *, part_days: bool = False) -> PrevalenceShift | None:
    """Find the class whose share has moved most, over the last 7 nights or else on this one.

    Part of a day cannot show that prevalence has changed, so it counts only with `part_days`.
    """
    # The latest watched night's finding stands for a week, or until another night is assessed.
    if not (week := timeline.window(7, night)):
        return None
    before = _support(timeline.baseline)
    for nights in (7, 1):
        window = timeline.window(nights, week[-1].date)
        now = _support(window)
        if not now or not before or (not part_days and rests_on_part_of_a_day(window, timeline.baseline)):
            continue
        positive = timeline.baseline[0].positive
        labels = [positive] if positive is not None else [label for label in before | now if label]
        moved = [label for label in labels if _has_moved(before, now, label, 1 - DOUBT / len(labels))]
        if moved:
            label = max(moved, key=lambda own: abs(now[own] / now.total() - before[own] / before.total()))
            return PrevalenceShift(
                label=label,
                first=window[0].date,
                last=window[-1].date,
                before=(before[label], before.total()),
                now=(now[label], now.total()),
                pending=sum(tally.pending for tally in window),
                precision=_precision(timeline.baseline, window) if positive else None,
            )
    return None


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
