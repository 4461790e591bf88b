"""The values that satisfy a requirement."""

import math
from collections.abc import Iterable

from reportgen.config.requirement import Requirement
from reportgen.metrics import Better, metric_named
from reportgen.results.judgements import JudgedRequirement
from reportgen.stats.normal import Limits


def allowed_values(requirement: Requirement | JudgedRequirement) -> Limits:
    """Return the lowest and the highest. For `max_drop`, these are differences from the baseline."""
    if requirement.between:
        return requirement.between
    if requirement.min_ratio is not None:
        return requirement.min_ratio, math.inf
    if requirement.max_gap is not None:
        return -math.inf, requirement.max_gap
    higher = metric_named(requirement.metric).better is Better.HIGHER
    if requirement.max_drop is not None:
        return (-requirement.max_drop, math.inf) if higher else (-math.inf, requirement.max_drop)
    assert requirement.target is not None
    return (requirement.target, math.inf) if higher else (-math.inf, requirement.target)


def rules_out(requirement: Requirement | JudgedRequirement, low: float, high: float) -> bool:
    """Say whether the whole of an interval misses the requirement."""
    floor, ceiling = allowed_values(requirement)
    return high < floor or low > ceiling


def overall_margins(
    gates: Iterable[Requirement], model: str, metric: str, label: str | None = None
) -> list[float]:
    """List the drops in a metric that binding gates allow a model over all cases, or all of one class."""
    drops = [
        (own.label, own.max_drop)
        for own in gates
        if own.max_drop is not None and not (own.advisory or own.in_each)
        if own.is_for(model) and metric_named(own.metric).name == metric
    ]
    return [drop for own, drop in drops if own == label] or [drop for own, drop in drops if own is None]
