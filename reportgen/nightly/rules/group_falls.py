"""Where a fall lies among the groups of `slices`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date

from reportgen.judge import SingledOut, place_of_drop
from reportgen.nightly.rules.timeline import Timeline
from reportgen.results.tallies import Tally
from reportgen.results.watches import ByGroup, GroupDrop, GroupFall, OfCheck, Reading, Watch
from reportgen.stats.multiplicity import holm
from reportgen.stats.proportions import fisher_p
from reportgen.stats.spread import Counts, spread_p

NO_CASES: Counts = (0, 0)
MARKED_BY_CHANCE = 0.05


def by_group(check: OfCheck, reference: Sequence[Tally], nights: Sequence[Tally]) -> list[GroupDrop]:
    """During an alert, compare each group with its own earlier nights, with Holm's correction."""
    before, now = _totals(check, reference), _totals(check, nights)
    tested = [key for key in now if key in before]
    runs = [[_totals(check, [tally]) for tally in run] for run in (reference, nights)]

    def p_value(key: tuple[str, str]) -> float:
        old, new = ([night.get(key, NO_CASES) for night in run] for run in runs)
        return max(fisher_p(*now[key], *before[key]), spread_p(old, new))

    corrected = holm([p_value(key) for key in tested])
    fell = {
        key
        for key, p in zip(tested, corrected, strict=True)
        if p < MARKED_BY_CHANCE and now[key][0] / now[key][1] < before[key][0] / before[key][1]
    }
    return [
        GroupDrop(
            column=key[0], value=key[1], before=before.get(key, NO_CASES), now=counts, shown=key in fell
        )
        for key, counts in now.items()
    ]


def with_mended(check: OfCheck, groups: list[GroupDrop], earlier: list[GroupDrop]) -> list[GroupDrop]:
    """Mark the group that fell most before a change, if over half of its fall is undone, beyond chance."""
    place = place_of_drop(ByGroup(metric=check.metric, groups=earlier))
    if not isinstance(place, SingledOut):
        return groups
    worst = place.group
    return [
        own.model_copy(update={"up_from": worst.now})
        if (own.column, own.value) == (worst.column, worst.value)
        and own.change > worst.change / 2
        and fisher_p(*own.now, *worst.now) < MARKED_BY_CHANCE
        else own
        for own in groups
    ]


def with_repair(watch: Watch, reference: Sequence[Tally], nights: Sequence[Tally]) -> Watch:
    """Once a check is back or known to be mended, say how each group that fell stands on the nights since."""
    latest = {(own.column, own.value): own for own in by_group(watch, reference, nights)}

    def marked(group: GroupDrop) -> GroupDrop:
        now = latest.get((group.column, group.value))
        if not now or now.shown or now.change <= group.change / 2:
            return group.model_copy(update={"earlier": watch.evidence})
        hits, size = now.now
        back = Reading(first=nights[0].date, last=nights[-1].date, value=now.rate, hits=hits, size=size)
        return group.model_copy(update={"back": back, "better": None if watch.back else back})

    return watch.model_copy(update={"groups": [marked(own) if own.shown else own for own in watch.groups]})


def with_groups_back(watch: Watch, group_watches: Sequence[Watch]) -> Watch:
    """Do not mark a group as fallen on nights for which its own check says that it is back."""
    first = watch.evidence.first if watch.evidence else date.min
    back = {own.key: own.back for own in group_watches if own.back and own.back.first <= first}
    groups = [
        group.model_copy(update={"shown": False, "back": since})
        if (since := back.get((*watch.key, group.column, group.value)))
        else group
        for group in watch.groups
    ]
    return watch.model_copy(update={"groups": groups})


def group_falls(
    timeline: Timeline, watches: Sequence[Watch], fallen: Sequence[tuple[Watch, list[Tally]]]
) -> Iterator[GroupFall]:
    """Gather the groups that have yet to recover, each with its reference, by check.

    A group is left out if the check's own alert marks it, or has moved to another level and it is not back.
    Once the whole is back, only the groups that are shown to be still low remain.
    """
    for watch in watches:
        own = [(_drop(group), nights) for group, nights in fallen if group.key[:2] == watch.key]
        # The alert's own table shows how the groups stand since a change.
        own = [(drop, nights) for drop, nights in own if not (watch.earlier and drop.earlier)]
        if watch.back:
            since = timeline.fair_by_class(watch.back.first)
            own = [
                (drop, nights) for drop, nights in own if _is_still_low(drop, by_group(watch, nights, since))
            ]
        elif watch.prior:
            own = [(drop, nights) for drop, nights in own if drop.back]
        marked = set() if watch.back else {(group.column, group.value) for group in watch.fallen}
        own = [(drop, nights) for drop, nights in own if (drop.column, drop.value) not in marked]
        if not own:
            continue
        furthest, reference = min(own, key=lambda pair: (pair[0].back is not None, pair[0].change))
        first, last = furthest.first, furthest.last
        assert first
        assert last
        others = [
            group.model_copy(update={"shown": False, "is_lower": group.shown})
            for group in by_group(watch, reference, timeline.fair_by_class(first, last))
        ]
        groups = {(group.column, group.value): group for group in (*others, *(drop for drop, _ in own))}
        yield GroupFall(
            metric=watch.metric,
            label=watch.label,
            first=first,
            last=last,
            held=[day for day in timeline.held if first <= day <= last and furthest.weighted is not None],
            groups=list(groups.values()),
        )


def _is_still_low(drop: GroupDrop, latest: Sequence[GroupDrop]) -> bool:
    return any(own.shown and (own.column, own.value) == (drop.column, drop.value) for own in latest)


def _drop(watch: Watch) -> GroupDrop:
    group, now, before = watch.slice, watch.evidence, watch.reference or watch.baseline
    assert group
    assert now
    assert before
    return GroupDrop(
        column=group.column,
        value=group.value,
        before=(before.hits or 0, before.size),
        now=(round(now.value * now.size), now.size),
        weighted=now.value if now.held else None,
        shown=True,
        first=now.first,
        last=now.last,
        earlier=watch.earlier,
        onset=watch.onset,
        back=watch.back,
        better=watch.better,
        flags_back=watch.flags_back,
    )


def _totals(check: OfCheck, tallies: Sequence[Tally]) -> dict[tuple[str, str], Counts]:
    found: dict[tuple[str, str], Counts] = defaultdict(lambda: NO_CASES)
    for tally in tallies:
        side = int(check.metric == "recall") if check.label is None else tally.class_index(check.label)
        for group in tally.groups:
            for truth, answer, n in group.cells:
                if truth == side and answer >= 0:
                    hits, size = found[group.column, group.value]
                    found[group.column, group.value] = hits + n * (answer == truth), size + n
    return dict(found)
