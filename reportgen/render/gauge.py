"""The small interval plot beside a result: where to draw each mark, in percent of its width."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from reportgen.metrics import Metric
from reportgen.results.estimate import Estimate

SHARE_AXES = (0.01, 0.05, 0.1, 0.2, 0.5, 1.0)


@dataclass(frozen=True)
class Gauge:
    low: float
    high: float
    ideal: float | None = None  # set for a share, whose axis ends there

    @classmethod
    def around(cls, metric: Metric, estimates: Iterable[Estimate], limits: Iterable[float]) -> "Gauge":
        """Choose round ends that take in every interval, every limit and the ideal."""
        marks = [x for estimate in estimates for x in (estimate.point, *(estimate.limits or ()))]
        marks = [x for x in (*marks, *limits, metric.ideal) if math.isfinite(x)] or [0.0]
        low, high = min(marks), max(marks)
        if low >= 0 and high <= 1 and metric.ideal in (0, 1) and math.isfinite(metric.bounds[1]):
            width = next(width for width in SHARE_AXES if width >= high - low)
            return cls._of_share(metric.ideal, width)
        step = 10.0 ** math.floor(math.log10(high - low or 1))
        low, high = math.floor(low / step) * step, math.ceil(high / step) * step
        return cls(low, max(high, low + step))

    @classmethod
    def _of_share(cls, ideal: float, width: float) -> "Gauge":
        return cls(0, width, 0) if ideal == 0 else cls(round(1 - width, 2), 1, 1)

    def as_long_as(self, others: Iterable["Gauge"]) -> "Gauge":
        """Stretch a share's axis to the longest that any share needs."""
        if self.ideal is None:
            return self
        width = max(gauge.high - gauge.low for gauge in (self, *others) if gauge.ideal is not None)
        return self._of_share(self.ideal, round(width, 2))

    def at(self, x: float) -> float:
        return round(min(max(100 * (x - self.low) / (self.high - self.low), 0), 100), 1)
