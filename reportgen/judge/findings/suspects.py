"""Which of the groups that a search suspects are reported, and how gravely."""

from typing import Self

from reportgen.config import Config
from reportgen.config.allowed import overall_margins
from reportgen.judge.differences import shows_difference
from reportgen.judge.findings.reach import against_target
from reportgen.judge.losses import (
    gravity,
)
from reportgen.metrics import metric_named
from reportgen.results.judgements import GRAVEST_FIRST, Outcome, Severity
from reportgen.results.record import Record
from reportgen.results.search import (
    LOSS_AT_ANOTHER_RISK,
    NOTABLE_GAP,
    Search,
    Suspect,
    WeakGroup,
    is_material,
)

MOST_FINDINGS = 3  # of weak groups, for one model


class HiddenGroups(Record):
    """The groups of one model that the search warns of only if the cases are independent."""

    model: str
    gravest: WeakGroup
    groups: int
    are_losses: bool  # against a release's baseline; weak groups without one are then not counted

    def public(self) -> Self:
        return self.model_copy(update={"gravest": self.gravest.public()})


def hidden_groups(model: str, plain: Search, clustered: Search, config: Config) -> HiddenGroups | None:
    """Give the warnings of the plain search that are of a metric and kind that the other has none of."""

    def warnings(search: Search) -> list[tuple[WeakGroup, float]]:
        found = reported(model, search, config.as_required_of(model)) if model in search.suspects else []
        warned = (own for severity, own in found if severity == "warning" and _could_hold(own, config))
        return [(own.group, _loss(own, config)) for own in warned]

    told = {(group.metric, loss > 0) for group, loss in warnings(clustered)}
    hidden = [(group, loss) for group, loss in warnings(plain) if (group.metric, loss > 0) not in told]
    if not hidden:
        return None
    gravest, largest = max(hidden, key=lambda pair: pair[1])
    counted = (own for own, _ in hidden if not largest or (own.change and own.change.gain_limits[1] < 0))
    places = {frozenset(own.conditions) for own in counted}
    return HiddenGroups(model=model, gravest=gravest, groups=len(places), are_losses=largest > 0)


def _could_hold(suspect: Suspect, config: Config) -> bool:
    """A weakness that would hold no release if it were certain must hold none for being in doubt."""
    group = suspect.group
    if config.report != "release" or group.baseline is None:
        return True
    has_fallen = metric_named(group.metric).gain(group.inside.point, group.baseline.point) >= NOTABLE_GAP
    if not (group.change and group.change.is_tested):
        return bool(has_fallen)
    misses = group.metric in suspect.deciding and standing_of(suspect, group.metric, config) == "not_met"
    return group.change.gain_limits[1] < 0 or (misses and bool(has_fallen))


def reported(model: str, search: Search, config: Config) -> list[tuple[Severity, Suspect]]:
    """Keep the gravest description of each set of cases, unless a column's own finding accounts for it."""
    explained = search.explained.get(model)
    graded = [
        (severity, suspect)
        for suspect in search.suspects[model]
        if (severity := _severity(suspect, config))
        and not (explained and any(own.column == explained.column for own in suspect.group.conditions))
    ]
    first: dict[int, tuple[Severity, Suspect]] = {}
    lead = config.ordering.metrics[0]
    graded.sort(key=lambda pair: gravity(_loss(pair[1], config), pair[1].group.metric, lead))
    graded.sort(key=lambda pair: GRAVEST_FIRST.index(pair[0]))
    for severity, suspect in (pair for pair in graded if pair[1].group.is_behind):
        first.setdefault(suspect.cases_key, (severity, suspect))
    # Every loss is kept, so that accepting those that are told brings no other to light.
    kinds = list(first.values())
    told = kinds[:MOST_FINDINGS] + [own for own in kinds if _may_be_grave(own[1], config)]
    return [pair for pair in graded if _loss(pair[1], config) or any(pair[1] is own for _, own in told)]


def _may_be_grave(suspect: Suspect, config: Config) -> bool:
    """Say whether a release has a very large fall in what decides, before allowing for the search."""
    change = suspect.group.change
    if not (config.report == "release" and change and suspect.group.metric in suspect.deciding):
        return False
    return change.gain <= -LOSS_AT_ANOTHER_RISK and change.gain_limits[1] < 0


def _loss(suspect: Suspect, config: Config) -> float:
    """Give a release's loss against its baseline, if that is shown and material; else 0."""
    change, counts = suspect.group.change, suspect.deciding or suspect.is_misplaced
    if not (config.report == "release" and counts and change and change.is_tested):
        return 0.0
    if _is_gated(suspect.group, config):
        return 0.0
    margins = overall_margins(config.require, change.model, change.metric, suspect.group.label)
    is_large = is_material(-change.gain, suspect.group.shift is not None, margins)
    return -change.gain if is_large and shows_difference(change, config.confidence) else 0.0


def _is_gated(group: WeakGroup, config: Config) -> bool:
    """Say whether a gate names this group, class and metric, and so judges its loss."""
    if group.slice is None:
        return False
    return (group.slice.column, group.slice.value, group.label, group.metric) in (
        (r.in_each, r.group, r.label and config.classes.get(r.label, r.label), metric_named(r.metric).name)
        for r in config.require
        if not r.advisory
    )


def _severity(suspect: Suspect, config: Config) -> Severity | None:
    group = suspect.group
    if _loss(suspect, config):
        # A listed group is compared with the baseline anyway, and there a gate can accept its loss.
        is_listed = group.slice and group.slice.column not in config.only_gated
        is_compared = is_listed and group.label is None and group.metric in config.watched_metrics
        if not (is_compared and (suspect.is_slight or group.only_fell)):
            return "warning"
    if (suspect.is_misplaced and not suspect.deciding) or not group.is_behind:
        return None
    standings = {name: standing_of(suspect, name, config) for name in suspect.deciding}
    if standings and set(standings.values()) == {"met"}:
        return "note" if suspect.is_latest and not suspect.is_slight else None
    is_excused = _is_gated(group, config) or (suspect.is_overtaken and not suspect.is_latest)
    if is_excused and "not_met" not in standings.values():
        return None
    if group.shift:  # the model may be right to treat the group differently
        rates = [own for name, own in standings.items() if not metric_named(name).follows_prevalence]
        if "not_met" in rates:
            return "warning"
        is_wanting = not all(_reaches(suspect, name, config) for name in standings)
        return "note" if is_wanting and not suspect.is_slight else None
    return "warning" if "not_met" in standings.values() or not suspect.is_slight else None


def strictest(name: str, group: WeakGroup, config: Config) -> float | None:
    """Return the hardest target on a metric that covers the group's class."""
    metric = metric_named(name)
    targets = [
        own.target
        for own in config.bars
        if own.target is not None
        and metric_named(own.metric).name == name
        and (own.label is None or config.classes.get(own.label, own.label) == group.label)
    ]
    return max(targets, key=lambda target: metric.gain(0.0, target), default=None)


def standing_of(suspect: Suspect, name: str, config: Config) -> Outcome | None:
    target, limits = strictest(name, suspect.group, config), suspect.deciding[name].limits
    return None if target is None or limits is None else against_target(name, target, limits)


def _reaches(suspect: Suspect, name: str, config: Config) -> bool:
    """Say whether the group's estimate, whatever its interval, reaches a target."""
    target = strictest(name, suspect.group, config)
    return target is not None and metric_named(name).gain(target, suspect.deciding[name].point) >= 0
