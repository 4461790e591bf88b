"""Where a model is shown to be worse than its baseline, and which of those losses a gate accepts."""

from collections.abc import Iterable, Iterator

from reportgen.judge.differences import shows_difference
from reportgen.metrics import Needs, Proportion, metric_named, unaveraged, weighs_both_mistakes
from reportgen.metrics.decisions import F1
from reportgen.results.choices import Shift
from reportgen.results.comparisons import Comparison, Pair, PartComparison
from reportgen.results.document import Results
from reportgen.results.estimate import Estimate
from reportgen.results.judgements import JudgedRequirement
from reportgen.results.search import LOSS_AT_ANOTHER_RISK, SIZEABLE_LOSS, is_within_margin, pays_for

MUCH_GRAVER = 2  # times a loss, for one on another metric or in an unlisted group to be told first
Place = tuple[str | None, str | None, str]  # a model, then a column and its value, or None and a class


def place_of(loss: Shift) -> Place:
    return loss.comparison.model, loss.column, loss.value


def gravity(loss: float, metric: str, lead: str) -> tuple[bool, float]:
    """Give a key that sorts a sizeable loss on the lead metric first, and then the largest.

    A very large loss on another metric comes before it if it is twice the size.
    A metric of the scores goes by size alone: it falls in every group that holds part of a broken one.
    """
    leads = metric == lead and metric_named(lead).needs is Needs.DECISIONS and loss >= SIZEABLE_LOSS
    is_grave = loss >= LOSS_AT_ANOTHER_RISK and metric_named(metric).bounds[1] == 1
    return not (leads or is_grave), -loss * (MUCH_GRAVER if leads else 1)


def is_collapse(change: Comparison | None) -> bool:
    """Say whether a group is sure to have lost a great deal, and more than the other cases have."""
    if change is None or change.detail.cause in ("general", "mended"):
        return False
    return change.gain_limits[1] <= -LOSS_AT_ANOTHER_RISK


def pair_of(results: Results, model: str | None) -> Pair | None:
    key = model, results.detail.settings.baseline
    return next((pair for pair in results.detail.pairs if (pair.model, pair.baseline) == key), None)


def parts_of(results: Results, model: str | None) -> list[PartComparison]:
    return pair.parts if (pair := pair_of(results, model)) else []


def changes_in(results: Results, place: Place) -> dict[str, Comparison]:
    """Give the tested differences from the baseline in one group or class, by metric."""
    parts = (part for part in parts_of(results, place[0]) if (part.column, part.value) == place[1:])
    return {c.metric: c for part in parts for c in (*part.balances, *part.comparisons) if c.is_tested}


def shown_losses(results: Results) -> list[Shift]:
    """List them on every metric that is watched, in the priority's order."""
    named = results.watched_metrics
    rank = {metric: rank for rank, metric in enumerate(named)}
    losses = [
        Shift(column=part.column, value=part.value, comparison=c, shown=True)
        for model in results.models
        for part in parts_of(results, model.name)
        for c in part.watched(named)
        if c.gain < 0 and shows_difference(c, results.detail.settings.confidence)
    ]
    return sorted(losses, key=lambda loss: rank.get(loss.comparison.metric, len(rank)))


def allowed_drops(results: Results) -> set[tuple[Place, str]]:
    """Give the place and metric of each binding `max_drop` gate on a group or class that is met."""
    met = [r for r in results.binding if r.max_drop is not None and r.outcome == "met"]
    return {(place, r.metric) for r in met if (place := _place_gated(r))}


def gated_losses(results: Results) -> list[Shift]:
    """List the shown losses that a gate on their group or class accepts, with the largest first."""
    allowed = allowed_drops(results)
    losses = [own for own in shown_losses(results) if (place_of(own), own.comparison.metric) in allowed]
    losses += [
        Shift(column=r.slice.column, value=r.slice.value, label=r.label, comparison=c, shown=True)
        for r in results.binding
        if r.slice and r.label is not None and r.outcome == "met"
        if (c := r.detail.comparison) and c.gain_limits[1] < 0
    ]
    return sorted(losses, key=lambda loss: loss.comparison.gain)


def accepted_by_gates(results: Results) -> list[Shift]:
    """Add the sizeable falls that a gate on one group or class allows, which need not be shown to hold."""
    losses = gated_losses(results)
    told = {(place_of(own), own.label, own.comparison.metric) for own in losses}
    for r in results.binding:
        change, is_named = r.detail.comparison, r.detail.names_group or (r.label is not None and not r.slice)
        if not (is_named and r.outcome == "met" and change and change.is_tested):
            continue
        column, value = (r.slice.column, r.slice.value) if r.slice else (None, r.label or "")
        label, is_shown = r.label if r.slice else None, change.gain_limits[1] < 0
        loss = Shift(column=column, value=value, label=label, comparison=change, shown=is_shown)
        if (is_shown or -change.gain >= SIZEABLE_LOSS) and (place_of(loss), label, change.metric) not in told:
            losses.append(loss)
    return sorted(losses, key=lambda loss: loss.comparison.gain)


def tolerated_losses(results: Results) -> list[Shift]:
    """List the other shown losses that are within a margin on all cases, with the largest first."""
    gated = gated_losses(results)
    losses = (
        own
        for own in shown_losses(results)
        if own not in gated and is_tolerated(results, own.comparison)
        if own.comparison.detail.cause not in ("echo", "general", "gated")
    )
    return sorted(losses, key=lambda loss: loss.comparison.gain)


def _margins(results: Results, change: Comparison, label: str | None) -> list[float]:
    """List the drops that the gates allow in its metric over all of one class, or else over all cases."""
    gates = (r for r in results.binding if (r.model, r.metric) == (change.model, change.metric))
    whole = [(r.label, r.max_drop) for r in gates if r.max_drop is not None and not (r.slice or r.pooled)]
    return [drop for own, drop in whole if own == label] or [drop for own, drop in whole if own is None]


def is_tolerated(results: Results, change: Comparison, label: str | None = None) -> bool:
    """Say whether it shows a loss, but a smaller one than the gates allow over all cases, or its class."""
    is_shown = shows_difference(change, results.detail.settings.confidence)
    margins = _margins(results, change, label) or _lent_margins(results, change)
    return is_shown and is_within_margin(-change.gain, margins)


def _lent_margins(results: Results, change: Comparison) -> list[float]:
    """A metric of the answers that neither leads nor is gated is held no tighter than a gated F1 or MCC."""
    own = (r for r in results.binding if r.model == change.model)
    gates = [r for r in own if not r.detail.names_group and r.label is None]
    lead, metric, *gated = (
        unaveraged(metric_named(name))
        for name in (results.priority.metrics[0], change.metric, *(r.metric for r in gates))
    )
    is_lesser = metric.needs is Needs.DECISIONS and not metric.priced_by and metric not in (lead, *gated)
    if not is_lesser or change.detail.cause == "misplaced":
        return []
    return [
        min(r.max_drop, SIZEABLE_LOSS)
        for r, whole in zip(gates, gated, strict=True)
        if r.max_drop is not None and not (r.slice or r.pooled)
        if weighs_both_mistakes(whole) and not whole.priced_by
    ]


def is_borrowed(results: Results, change: Comparison, label: str | None = None) -> bool:
    """Say whether a group's loss is another group's or a gated rate's, or everybody's and judged as such.

    It is if the gates stop the release, or if it is slight and they set their margins on other metrics;
    or if the whole class has such a loss, which needs a gate of its own.
    """
    if change.detail.cause != "general":
        return change.detail.cause in ("echo", "gated")
    if label is not None:
        key = (change.model, None, label), change.metric
        judged = (*gated_losses(results), *unaccepted_losses(results))
        wholes = (own.comparison for own in judged if (place_of(own), own.comparison.metric) == key)
        if any(own.gain <= change.gain / 2 for own in wholes):
            return True
    gates = [r for r in results.binding if r.model == change.model]
    has_margin = any(r.max_drop is not None and not (r.slice or r.label or r.pooled) for r in gates)
    is_slight = has_margin and -change.gain < SIZEABLE_LOSS and not _margins(results, change, label)
    return is_slight or any(r.outcome != "met" for r in gates)


def traded_for(
    results: Results,
    place: Place | None,
    metric: str,
    changes: Iterable[Comparison],
    levels: tuple[Estimate | None, Estimate | None],
) -> Comparison | None:
    """Find the gain that a fall in one rate pays for, given all the changes in that group or class.

    The rate must neither lead nor be guarded by a gate, and each deciding metric that weighs it must improve
    there; where none does, F1 must. `levels` has the rate there for the model, then for the baseline.
    """
    gates = [r for r in results.binding if not r.detail.names_group and r.label is None]
    lead, *required = (
        unaveraged(metric_named(name)) for name in (results.priority.metrics[0], *(r.metric for r in gates))
    )
    gated = [r.metric for r in results.binding if place and _place_gated(r) == place]
    rate = metric_named(metric)
    if not isinstance(rate, Proportion) or rate.is_share_of_cases or rate == lead or metric in gated:
        return None
    is_class = place is not None and place[1] is None  # a target on the classes' average guards each of them
    own_gates = (r for r, own in zip(gates, required, strict=True) if own == rate)
    if any(is_class or _forbids_fall(r, *levels) for r in own_gates):
        return None
    wholes = {own.name for own in (lead, *required) if weighs_both_mistakes(own)} or {F1.name}
    tested = {c.metric: c for c in changes if c.is_tested}
    gains = [c for name, c in tested.items() if name in wholes]
    return gains[0] if gains and all(pays_for(c, tested.get(metric)) for c in gains) else None


def _forbids_fall(gate: JudgedRequirement, now: Estimate | None, before: Estimate | None) -> bool:
    """A plain target on all cases sets a level, so it forbids only a fall that is shown to cross it."""
    target, gain = gate.target, metric_named(gate.metric).gain
    if target is None or not gate.is_overall:
        return True
    misses, missed = (
        bool(own and own.limits and all(gain(target, limit) < 0 for limit in own.limits))
        for own in (now, before)
    )
    return misses and not missed


def traded_in(results: Results, place: Place, metric: str) -> Comparison | None:
    """Find that gain for a listed group or a class."""
    now, before = (
        _level(results, name, place, metric) for name in (place[0], results.detail.settings.baseline)
    )
    return traded_for(results, place, metric, changes_in(results, place).values(), (now, before))


def _level(results: Results, name: str | None, place: Place, metric: str) -> Estimate | None:
    """Give the group's figure that an overall target would be set against."""
    part = next(
        (own for own in results.model_named(name).slices if (own.column, own.value) == place[1:]), None
    )
    return part.detail.at_prevalence.get(metric, part.metrics.get(metric)) if part else None


def _place_gated(r: JudgedRequirement) -> Place | None:
    """A gate on one class within a group speaks for neither the whole class nor the whole group."""
    if r.slice:
        return (r.model, r.slice.column, r.slice.value) if r.label is None else None
    return None if r.label is None else (r.model, None, r.label)


def _open_losses(results: Results) -> Iterator[tuple[Shift, Comparison | None]]:
    allowed = allowed_drops(results)
    for loss in shown_losses(results):
        key = place_of(loss), loss.comparison.metric
        is_excused = is_tolerated(results, loss.comparison) or is_borrowed(results, loss.comparison)
        if key not in allowed and not is_excused:
            yield loss, traded_in(results, *key)


def unaccepted_losses(results: Results) -> list[Shift]:
    return [loss for loss, gain in _open_losses(results) if gain is None]


def trades(results: Results) -> list[tuple[Shift, Comparison]]:
    return [(loss, gain) for loss, gain in _open_losses(results) if gain]


def accepted_on(results: Results, place: Place, metric: str) -> str | None:
    """Name the metric on which a gate allows a drop there: this one, or another that is shown to fall."""
    allowed = {name for own, name in allowed_drops(results) if own == place}
    fallen = (
        [own.comparison.metric for own in shown_losses(results) if place_of(own) == place] if allowed else []
    )
    return next((name for name in (metric, *fallen) if name in allowed), None)
