"""What the box says of an open alert: what fell, where, since when, and what to do."""

from collections.abc import Sequence
from datetime import date, timedelta

from reportgen.judge.statements import Statement
from reportgen.judge.statements.night_checks import (
    Inherited,
    NoGroupSingledOut,
    SingledOut,
    inherited_by,
    place_of_drop,
    recovering,
)
from reportgen.metrics import metric_named
from reportgen.results.judgements import Group
from reportgen.results.nights import Monitoring, Period
from reportgen.results.tallies import Change
from reportgen.results.watches import FLAG_RATE, FurtherFall, GroupDrop, Reading, SignalBack, Watch

SMALL_FALL = 0.1
SETTLED_AFTER = 7  # nights of an alert at one level, before it is offered as a baseline
LEAST_OFFERED = 0.5  # of the usual level; less is a fault, and no level to accept


class AlertOpen(Statement):
    watches: list[Watch]
    inherited: list[Inherited | None]  # by watch
    place: SingledOut | NoGroupSingledOut | None  # of the first one's drop
    level_from: date  # where a baseline would start that accepts the present level
    times_the_mistakes: float | None = None  # given where a small fall in the rate multiplies them
    risen: str | None = None  # the other of recall and specificity, if the fall is a trade for it
    lead: str | None = None  # the lead metric, if it has no check of its own, and has moved or is traded
    after: Change | None = None  # what was changed when the fall may have begun, or on the night before
    further: FurtherFall | None = None
    has_settled: bool = False  # only then is a new baseline offered
    needs_retuning: bool = False  # the trade has left the ranking no worse, so a threshold can undo it
    mended: GroupDrop | None = None  # the group that fell most before the latest change
    looks_mended: bool = False  # since the latest change, on too few cases to call it back
    is_better: bool = False  # the first one's figure since a sign of a repair is above the fall's
    better_group: GroupDrop | None = None  # the group singled out, if that is true of it
    may_be_mended: bool = False  # there are signs of a repair, though no check is back
    signal_back: SignalBack | None = None
    alike: Sequence[Watch] = ()  # further checks, whose figures are of the first one's nights
    apart: Sequence[tuple[Watch, Inherited | None]] = ()  # and those with nights of their own
    has_relapsed: bool = False  # the first one had come back before its present level
    release: Change | None = None  # `after`, if it brought the model or version that still serves
    left_out: Sequence[date] = ()  # nights within the fall that the figures of `risen` and `lead` lack
    same_as: Watch | None = None  # an alert that has ended, whose nights the labels have only now reached


def fallen_in_order(nightly: Monitoring) -> list[Watch]:
    """A fall that came with the latest version leads one that it inherited, and a clear one a faint one.

    Checks that fell together keep their order as they fade, so that one incident reads alike each night.
    """
    clear = [watch.onset for watch in nightly.still_fallen if watch.firing and watch.onset]

    def is_faint(watch: Watch) -> bool:
        own = watch.onset
        gaps = (max(own.earliest, other.earliest) - min(own.latest, other.latest) for other in clear if own)
        # A fault seldom starts at midnight, so one check may show it a night after another.
        return not watch.firing and all(gap.days > 1 for gap in gaps)

    return sorted(nightly.still_fallen, key=lambda own: (bool(inherited_by(own, nightly)), is_faint(own)))


def alert_open(nightly: Monitoring, lead: str) -> AlertOpen:
    """Figures cover the nights since the fall, or since its latest step or a change of version or threshold.

    A step up that falls short of the usual level is no sign of a repair: it only moves those nights.
    A new baseline is offered after a steady week, but not for a level under half of usual, one that came with
    a collapse, one that is a group's or a version's alone, or one that any figure has begun to leave.
    """
    watches = fallen_in_order(nightly)
    first, older = watches[0], [inherited_by(watch, nightly) for watch in watches]
    began, now, before = first.episodes[-1].began, first.evidence, first.reference or first.baseline
    times = None
    if now and before and now.hits is not None and before.value - SMALL_FALL < now.value < before.value < 1:
        times = (1 - now.value) / (1 - before.value)
    earliest, latest = (first.onset.earliest, first.onset.latest) if first.onset else (began, began)
    recent = [change for change in nightly.changes if earliest - timedelta(1) <= change.date <= latest]
    recent = [change for change in recent if not (older[0] and change.date == older[0].change.date)]
    has_own_check = any(watch.metric == lead for watch in nightly.watches)
    further = next(filter(None, (watch.further for watch in watches)), None)
    has_eased = bool(now and first.prior and first.prior.value < now.value)
    # What is left of a fall that has eased may lie in no group, though the fall did.
    place = None if (further and further.slice) or (has_eased and not first.fallen) else place_of_drop(first)
    other = _risen_opposite(first, nightly) if len(watches) == 1 else None
    signal = next(filter(None, (watch.flags_back for watch in watches)), None)
    # A threshold mends neither one group's fault, nor a version that was sound before or may have left.
    has_moved_on = signal or nightly.joined_by or (older[0] and (older[0].is_return or not older[0].earlier))
    has_other_cause = further or isinstance(place, SingledOut)
    has_ranking = ranks_no_worse(nightly, nightly.stretch)
    needs_retuning = bool(other) and not (has_other_cause or has_moved_on) and has_ranking
    risen = other if other and (needs_retuning or _spares_lead(first, nightly, lead)) else None
    shows_lead = not has_own_check and (risen or any(_has_moved(nightly, lead, way) for way in (1, -1)))
    levels = [watch.level_from or watch.episodes[-1].began for watch in nightly.fallen]
    level_from = max(levels + [own.change.date for own in older[:1] if own])
    # Before the alert, a slow drift is too faint to tell from a level.
    has_held = now is not None and (now.last - max(level_from, began)).days + 1 >= SETTLED_AFTER
    is_broken = any(own.alerted_after(level_from) for own in nightly.output_watches) or any(
        own.evidence.value < LEAST_OFFERED * usual.value
        for own in watches
        if own.evidence and (usual := own.reference or own.baseline)
    )
    is_moving = further or signal or any(own.is_falling or own.is_easing or own.better for own in watches)
    better_group = place.group if isinstance(place, SingledOut) and place.group.better else None
    # A baseline holds for every version and group, so one's fault must not set it.
    is_partial = nightly.night in nightly.shared or isinstance(place, SingledOut)
    told = [back.check.slice for own in recovering(nightly) for back in own.checks]
    mended = (g for g in first.groups if g.up_from and Group(column=g.column, value=g.value) not in told)
    is_better = bool(first.better or better_group)
    repairs = [back.now.first for own in recovering(nightly) for back in own.checks]
    repairs += [
        nightly.night for w in nightly.output_watches if (w.metric, w.ended) == (FLAG_RATE, nightly.night)
    ]
    # Another check's repair says nothing of a fall that came with it or after it.
    is_fading = any(day > (first.onset.likeliest if first.onset else began) for day in repairs)
    is_fading |= any(watch.better for watch in watches)
    has_relapsed = _has_relapsed(first)
    is_fading &= not (has_relapsed or any(watch.is_falling for watch in watches))
    others = list(zip(watches, older, strict=True))[1 : 3 if first.label is None else 2]
    # After other nights have been named, "the same nights" would be unclear.
    alike = [] if first.prior or first.earlier else [own for own, _ in others if first.shares_nights(own)]
    alike = [own for own in alike if own.evidence and own.evidence.weighted is None]
    after, span = recent[-1] if recent else None, nightly.stretch
    # No label is yet from after the repair.
    is_unseen = signal and (first.assessed or date.max) < (signal.first or nightly.night)
    return AlertOpen(
        watches,
        older,
        place,
        level_from,
        times if times and times >= 2 else None,
        risen,
        lead if shows_lead else None,
        after,
        further,
        has_held and not (is_moving or is_partial or is_broken),
        needs_retuning,
        next(mended, None),
        not further and all(_looks_mended(watch, nightly.margin) for watch in watches),
        is_better,
        better_group,
        not signal.overshoots if signal else is_better or is_fading,
        signal,
        alike,
        [(watch, own) for watch, own in others if watch not in alike],
        has_relapsed,
        after if after and after.what in ("version", "model") and not older[0] else None,
        [own.date for own in nightly.held if span and span.first < own.date < span.last],
        next((own for own in nightly.output_watches if is_unseen and _lie_within(watches, own.fell)), None),
    )


def _lie_within(watches: list[Watch], fault: Reading | None) -> bool:
    """Say whether these checks fell in an earlier fault."""
    if not fault:
        return False
    # A fault seldom starts or ends at midnight, so one check may show it for a night longer than another.
    first, last = fault.first - timedelta(1), fault.last + timedelta(1)
    return all(
        own.onset and own.assessed and first <= own.onset.likeliest and own.assessed <= last
        for own in watches
    )


def _has_relapsed(watch: Watch) -> bool:
    """The level before the present one starts with the fall or with a change, unless it was a recovery."""
    now, prior, onset = watch.evidence, watch.prior, watch.onset
    usual = watch.reference or watch.baseline
    if not (now and prior and onset and usual) or watch.earlier:
        return False
    return prior.first > onset.latest and prior.value > max(now.value, (now.value + usual.value) / 2)


def _looks_mended(watch: Watch, margin: float) -> bool:
    now, usual = watch.evidence, watch.reference or watch.baseline
    if not (watch.earlier and now and usual) or watch.is_falling:
        return False
    least = usual.value - min(margin, 1 - usual.value)
    return all(own >= least for own in (now.value, now.weighted) if own is not None)


def _risen_opposite(watch: Watch, nightly: Monitoring) -> str | None:
    other = {"recall": "specificity", "specificity": "recall"}.get(watch.metric)
    return other if other and watch.label is None and _has_moved(nightly, other, 1) else None


def ranks_no_worse(nightly: Monitoring, period: Period | None) -> bool:
    """Say whether ROC AUC is at least the baseline's, or is shown to be within the margin of it."""
    before, now = (own.metrics.get("roc_auc") if own else None for own in (nightly.baseline, period))
    if not (before and now and before.limits and now.limits) or _has_moved(nightly, "roc_auc", -1):
        return False
    return now.point >= before.point or now.limits[0] > before.point - nightly.margin


def _spares_lead(watch: Watch, nightly: Monitoring, lead: str) -> bool:
    """A broken model also gains on one side, so a fall is no trade if it has cost the lead metric."""
    before, now = (own.metrics[lead].value if own else None for own in (nightly.baseline, nightly.stretch))
    if watch.metric == lead or before is None or now is None or _has_moved(nightly, lead, -1):
        return False
    # A fall's first nights may be too few to show the cost.
    return bool(metric_named(lead).gain(before, now) >= -nightly.margin)


def _has_moved(nightly: Monitoring, metric: str, way: int) -> bool:
    """Say whether the fall's interval is wholly better (1) or worse (-1) than the baseline's."""
    periods = nightly.baseline, nightly.stretch
    before, now = (own.metrics[metric].limits if own and metric in own.metrics else None for own in periods)
    return bool(
        before and now and all(way * metric_named(metric).gain(a, b) > 0 for a in before for b in now)
    )
