"""Groups that have fallen while their check has no alert. They are named, and raise none.

Each group faces the alert's rule against its own baseline, on a yearly budget that all the groups share.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from reportgen.nightly.rules.alerts import BUDGET, LOOKS, WINDOWS, Check
from reportgen.nightly.rules.timeline import Timeline
from reportgen.results.nights import GroupDrop, GroupFall, Watch
from reportgen.results.tallies import Tally

Counts = tuple[int, int]  # hits and size
Groups = dict[tuple[str, str], Counts]  # by column and value
NONE: Counts = (0, 0)
WEEK = 7


def group_falls(timeline: Timeline, watched: Sequence[Watch], margin: float) -> Iterator[GroupFall]:
    if not (latest := timeline.latest_watched(timeline.night)):
        return
    before = _totals(timeline.baseline)
    spans = {nights: timeline.window(nights, latest) for nights in WINDOWS}
    totals = {nights: _totals(span) for nights, span in spans.items()}
    for watch in (own for own in watched if not own.is_open):
        check = Check(watch.metric, watch.label)
        if not (usual := before[check]):
            continue
        tail = BUDGET / (2 * sum(map(len, before.values())))
        floors = {key: check.limits(counts, tail)[0] - margin for key, counts in usual.items()}
        fallen = {nights: _below(check, totals[nights][check], floors, tail) for nights in WINDOWS}
        # Or the longest window would go on naming a group for weeks after it was mended.
        week = totals[WEEK][check]
        fallen[WINDOWS[-1]] &= {key for key, own in week.items() if check.value(own) < floors.get(key, 0)}
        shown = max((WEEK, *WINDOWS), key=lambda nights: len(fallen[nights]))
        if fallen[shown]:
            groups = [
                GroupDrop(
                    column=key[0],
                    value=key[1],
                    before=usual.get(key, NONE),
                    now=now,
                    shown=key in fallen[shown],
                )
                for key, now in totals[shown][check].items()
            ]
            yield GroupFall(
                metric=watch.metric, label=watch.label, first=spans[shown][0].date, last=latest, groups=groups
            )


def _below(
    check: Check, now: Groups, floors: dict[tuple[str, str], float], tail: float
) -> set[tuple[str, str]]:
    look_tail = tail / LOOKS
    # A limit is never below its estimate, so most groups need none worked out.
    low = (key for key, counts in now.items() if check.value(counts) < floors.get(key, 0))
    return {key for key in low if check.limits(now[key], look_tail)[1] < floors[key]}


def _totals(tallies: Sequence[Tally]) -> dict[Check, Groups]:
    """In one pass, since there can be hundreds of classes and of groups."""
    found: dict[Check, Groups] = defaultdict(dict)
    for tally in tallies:
        sides = [Check("specificity"), Check("recall")]
        checks = sides if tally.task.has_positive_class else [Check("recall", n) for n in tally.classes]
        by_class = [found[check] for check in checks]
        for group in tally.groups:
            key = group.column, group.value
            for truth, answer, n in group.cells:
                if answer >= 0:
                    hits, size = by_class[truth].get(key, NONE)
                    by_class[truth][key] = hits + n * (answer == truth), size + n
    return found
