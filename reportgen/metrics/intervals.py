"""What a score metric's interval is made from, and the usual way to make it."""

from dataclasses import dataclass
from typing import NamedTuple

from reportgen.stats.normal import Limits, bounded_wald, has_spread


@dataclass(frozen=True)
class Uncertainty:
    value: float
    bounds: Limits
    se: float  # from the influence function, so it allows for weights and clusters
    z: float  # the two-sided critical value, from t where there are weights or clusters
    sizes: list[float]  # each class's effective number of cases; for two classes, negatives first
    denominator: float  # the effective number of cases that it is a share of; NaN if it is not one
    simple: bool  # the cases are independent and count equally
    direct: bool  # they are also neither reweighted to a prevalence nor averaged over folds or classes
    model_se: float | None  # the statistic's own
    preferred: str | None  # the method that the config's `intervals` names for this metric

    def named(self, method: str, by_design: str = "robust") -> str:
        """Return this method's name, or that of its design-based form under weights or clusters."""
        return method if self.simple else by_design


class Interval(NamedTuple):
    limits: Limits
    method: str
    se: float


def wald_interval(
    found: Uncertainty, scale: Limits | None = None, method: str = "influence"
) -> Interval | None:
    """Make a Wald interval on the logit scale between two finite bounds, or on the log scale above one."""
    if not has_spread(found.value, found.se):
        return None
    limits = bounded_wald(found.value, found.se, found.z, scale or found.bounds)
    return Interval(limits, found.named(method), found.se)
