"""Numbers as a reader sees them. Rounding never carries a number onto, or across, a value that matters."""

import math
from collections.abc import Iterable, Sequence
from decimal import ROUND_HALF_UP, Decimal, localcontext

from reportgen.metrics import Better, Metric
from reportgen.metrics.kinds import LikelihoodRatio
from reportgen.results.estimate import Estimate

MOST_DECIMALS = 12
SAME = 1e-12
NEGLIGIBLE = 0.001  # of an interval's width


def count(n: float) -> str:
    return f"{round(n):,}"


def _rounded(x: float, decimals: int) -> Decimal:
    with localcontext(prec=400):
        # Fifteen digits first, so that 0.8125 * 100 is the tie that a reader would see.
        return Decimal(f"{x:.15g}").quantize(Decimal(1).scaleb(-decimals), ROUND_HALF_UP)


def _side(gap: float) -> int:
    return 0 if abs(gap) < SAME else int(math.copysign(1, gap))


def fixed(x: float, decimals: int, landmarks: Iterable[float] = ()) -> str:
    """Round, with more decimals where fewer would hide which side of a landmark the number is on."""
    if math.isinf(x):
        return "∞" if x > 0 else "−∞"
    marks = list(landmarks)
    while decimals < MOST_DECIMALS and any(
        _side(float(_rounded(x, decimals)) - mark) != _side(x - mark) for mark in marks
    ):
        decimals += 1
    rounded = _rounded(x, decimals)
    return f"{rounded if rounded else abs(rounded):,f}".replace("-", "−")


def percent(x: float, landmarks: Iterable[float] = (), decimals: int = 1) -> str:
    if x in (0, 1):
        return f"{x:z.0%}"
    return fixed(100 * x, decimals, [0, 100, *(100 * mark for mark in landmarks)]) + "%"


def decimals_for(x: float, digits: int) -> int:
    return max(digits - 1 - math.floor(math.log10(abs(x))), 0) if x and math.isfinite(x) else 0


def roughly(x: float, digits: int = 2) -> str:
    text = fixed(float(f"{x:.{digits}g}"), decimals_for(x, digits))
    return text.rstrip("0").rstrip(".") if "." in text else text


def rounded_up(n: int) -> int:
    """Round a size up to two significant digits."""
    step: int = 10 ** max(len(str(n)) - 2, 0)
    return -(-n // step) * step


def risk_percent(x: float) -> str:
    """Write a probability as a percentage, with two significant digits of a small one."""
    if 0 < x < 1e-6 or 0.9999 < x < 1:
        return "<0.0001%" if x < 0.5 else ">99.99%"
    return percent(x, decimals=max(decimals_for(float(f"{100 * x:.2g}"), 2), 1))


def in_column(x: float, column: Sequence[float]) -> str:
    """Add zeros until a number has the decimals, or else the digits, of the longest in its column."""
    texts = [as_given(each).lstrip("−").replace(",", "") for each in column]
    decimals = max((len(text.partition(".")[2]) for text in texts), default=0)
    if x not in column or any("e" in text for text in texts) or exactly(x) != as_given(x):
        return exactly(x)
    if decimals > decimals_for(max(map(abs, column)), 3):
        decimals = min(decimals, decimals_for(x, max(len(t.replace(".", "").strip("0")) for t in texts)))
    return fixed(x, decimals)


def as_given(x: float) -> str:
    """Write a number from the config with the digits that it was given."""
    return f"{x:z,.12g}".replace("-", "−")


def exactly(x: float) -> str:
    """Write a threshold, which any rounding could carry across a score."""
    return as_given(x) if float(f"{x:.12g}") == x else f"{x:,}".replace("-", "−")


def percent_as_given(x: float) -> str:
    return as_given(100 * x) + "%"


def p_value(p: float, alpha: float) -> str:
    if p < min(0.001, alpha):
        return "< 0.001"
    return fixed(p, 3 if p < 0.1 else 2, [alpha, 1])


class Scale:
    """How one metric is written, given the limits that it is judged against."""

    def __init__(
        self,
        metric: Metric,
        limits: Sequence[float] = (),
        drops: Sequence[float] = (),
        is_brief: bool = False,
    ) -> None:
        """With `is_brief`, a ratio under 1 gets two digits, as in a journal."""
        self.metric, self.limits = metric, list(limits)
        self._drops, self._is_brief = list(drops), is_brief

    def _decimals(self, x: float) -> int:
        if self.metric.decimals is not None:
            return self.metric.decimals
        if math.isinf(self.metric.bounds[1]):
            if self._is_brief and 0 < x < 1:
                return max(decimals_for(float(f"{x:.2g}"), 2), 2)
            return decimals_for(float(f"{x:.3g}"), 3)
        return max(3, decimals_for(x, 2)) if self.metric.shrinks_with_prevalence else 3

    def value(self, x: float, extra: int = 0) -> str:
        if math.isnan(x):
            return "undefined"
        if self.metric.percent:
            return percent(x, self.limits, 1 + extra)
        chance = [self.metric.no_skill] if isinstance(self.metric.no_skill, float) else []
        chance += [1.0] if isinstance(self.metric, LikelihoodRatio) else []
        ideal = [self.metric.ideal] if math.isfinite(self.metric.ideal) else []
        return fixed(x, self._decimals(x) + extra, [0, *ideal, *chance, *self.limits])

    def _extra_decimals(self, limits: tuple[float, float] | None) -> int:
        """Return as many decimals as keep a narrow interval from looking like a point."""
        low, high = limits or (0, 0)
        if not 0 < high - low < math.inf:
            return 0
        width, usual = (100 * (high - low), 1) if self.metric.percent else (high - low, self._decimals(high))
        return min(max(decimals_for(width, 1) - usual, 0), 4)

    def estimate(self, estimate: Estimate) -> str:
        if estimate.undefined:
            return "undefined"
        extra = self._extra_decimals(estimate.limits)
        low, high = estimate.limits or (math.nan, math.nan)
        if self.metric.better is Better.NEARER and low < self.metric.ideal < high and not self.metric.percent:
            # The interval leaves open which side of the ideal it is on, so no digits are spent on that.
            return fixed(estimate.point, self._decimals(estimate.point) + extra, self.limits)
        # A fit that lands on the ideal does so only to within its tolerance.
        point = round(estimate.point, 4) if self.metric.better is Better.NEARER else estimate.point
        return "infinite" if estimate.infinite else self.value(point, extra)

    def interval(self, estimate: Estimate) -> str:
        extra = self._extra_decimals(estimate.limits)
        return " to ".join(self.value(limit, extra) for limit in estimate.limits or ())

    def limit(self, x: float) -> str:
        return percent_as_given(x) if self.metric.percent else as_given(x)

    def gap(
        self,
        x: float,
        signed: bool = True,
        unit: bool = True,
        within: tuple[float, float] | None = None,
        is_judged: bool = True,
    ) -> str:
        """Write a difference between two values of the metric. `within` is the interval shown with it."""
        extra = self._extra_decimals(within)
        is_gain = signed and self.metric.better is not Better.NEARER and self.metric.gain(0.0, x) > 0
        marks = [0.0, *self._drops] if is_judged and not is_gain else [0.0]
        if self.metric.percent:
            text = fixed(100 * abs(x), 1 + extra, [100 * mark for mark in marks]) + (
                "\xa0points" if unit else ""
            )
        else:
            one_digit = decimals_for(x, 1) if _side(x) else 0
            text = fixed(abs(x), max(self._decimals(x) + extra, one_digit), marks)
        return {1: "+", 0: "", -1: "−"}[_side(x) if signed else 0] + text

    def gap_limit(self, x: float, within: tuple[float, float]) -> str:
        """Write one end of a difference's interval, in words if its digits would only tell its side of 0."""
        if _side(x) and abs(x) < NEGLIGIBLE * (within[1] - within[0]) < math.inf:
            return "just above 0" if x > 0 else "just below 0"
        return self.gap(x, unit=False, within=within)

    def margin(self, x: float) -> str:
        if not self.metric.percent:
            return as_given(x)
        return as_given(100 * x) + ("\xa0point" if math.isclose(x, 0.01) else "\xa0points")
