"""A number with its interval, or the reason why there is none."""

import math
from typing import Self

from pydantic import Field

from reportgen.results.record import Record


class Basis(Record):
    """What an estimate rests on."""

    omit_when_empty = ("units", "hits", "se", "no_interval", "apparent", "corrected")

    size: (
        int  # the cases that limit it: a proportion's denominator, else the smallest class or margin it needs
    )
    units: int | None = None  # the clusters among those cases, if there are any
    hits: int | None = None  # set only when the value is exactly hits / size
    se: float | None = None  # on the metric's own scale, for planning a larger study
    no_interval: str | None = None  # completes "there is no interval because ..."
    apparent: bool = False  # it depends on a threshold that was chosen on these same cases
    corrected: list["Estimate"] = []  # on each reading that allows for selectively missing labels


class Estimate(Record):
    omit_when_empty = ("undefined", "infinite", "detail")

    value: float | None = Field(description="Null when the metric is undefined or infinite.")
    low: float | None = Field(None, description="Like `high`, null without a `method` or without a limit.")
    high: float | None = None
    method: str | None = Field(None, description="How the interval was made; null when there is none.")
    undefined: str | None = Field(None, description="Why the metric has no value.")
    infinite: bool = False
    detail: Basis | None = None

    @classmethod
    def of(
        cls, value: float, limits: tuple[float, float] | None, method: str | None, basis: Basis | None = None
    ) -> Self:
        low, high = (_finite(limit) for limit in limits) if limits else (None, None)
        assert not math.isnan(value), "an undefined estimate needs its reason"
        return cls(
            value=_finite(value),
            low=low,
            high=high,
            method=method if limits else None,
            infinite=math.isinf(value),
            detail=basis,
        )

    @classmethod
    def missing(cls, because: str) -> Self:
        return cls(value=None, undefined=because)

    @property
    def point(self) -> float:
        """The value for arithmetic: NaN when undefined."""
        if self.value is None:
            return math.inf if self.infinite else math.nan
        return self.value

    @property
    def limits(self) -> tuple[float, float] | None:
        if self.method is None:
            return None
        return -math.inf if self.low is None else self.low, math.inf if self.high is None else self.high

    @property
    def corrected(self) -> list["Estimate"]:
        return self.detail.corrected if self.detail else []

    @property
    def widest_limits(self) -> tuple[float, float] | None:
        """The limits that a conclusion rests on, which span those of the corrected estimates too."""
        every = [own.limits for own in (self, *self.corrected)]
        known = [own for own in every if own]
        return (min(own[0] for own in known), max(own[1] for own in known)) if known == every else None


def _finite(number: float) -> float | None:
    return float(number) if math.isfinite(number) else None


Estimates = dict[str, Estimate]
