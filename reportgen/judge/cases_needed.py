"""How large a test would settle an inconclusive requirement, if its estimate is the truth."""

import math

from reportgen.config import Config
from reportgen.metrics import Better, Metric
from reportgen.results.comparisons import Comparison
from reportgen.results.estimate import Estimate
from reportgen.results.judgements import CasesNeeded, Outcome
from reportgen.stats.normal import critical, has_spread
from reportgen.stats.sample_size import normal_cases_needed, paired_cases_needed, proportion_cases_needed

FEWEST_FOR_RANKING_GATE = 30
MOST_GROWTH = 20  # a test that must grow by more is no advice...
ALWAYS_FEASIBLE = 10_000  # ...unless it is tiny now


def for_estimate(
    estimate: Estimate, allowed: tuple[float, float], n: int, config: Config
) -> CasesNeeded | None:
    basis, value = estimate.detail, estimate.value
    if basis is None or value is None:
        return None
    limit = min(allowed, key=lambda limit: abs(limit - value))
    if math.isclose(value, limit, abs_tol=1e-12):
        return None
    assumed, target = (value, limit) if value > limit else (1 - value, 1 - limit)
    is_widened = basis.units or estimate.method in ("robust+unseen", "gamma")
    if estimate.method in ("clopper-pearson", "wilson"):
        size = proportion_cases_needed(assumed, target, config.confidence, estimate.method)
    elif estimate.method in ("robust-wilson", "kish-wilson") and estimate.limits:
        # Plan in independent cases, of which today's are worth as many as would give Wilson this limit.
        edge = estimate.limits[limit > value]
        z = critical(config.confidence, (basis.units or basis.size) - 1)
        size = proportion_cases_needed(assumed, target, config.confidence, "wilson")
        if size and 0 < edge < 1 and edge != value:
            cases = size * basis.size * (edge - value) ** 2 / (z * z * edge * (1 - edge))
            if basis.se and estimate.method == "robust-wilson":
                # That overstates it where the allowance for unsampled errors, which shrinks faster, is large.
                sampling = size * basis.size * basis.se**2 / (value * (1 - value))
                allowance = math.sqrt(max((edge - value) ** 2 - (z * basis.se) ** 2, 0))
                growth = (
                    allowance / (assumed - allowance) * target / (assumed - target)
                )  # its odds fall as 1/n
                cases = min(cases, sampling + basis.size * growth)
            size = math.ceil(cases)
    elif (
        estimate.limits
        and value in estimate.limits
        and (reach := estimate.limits[1] - estimate.limits[0]) < 1
    ):
        # A perfect result stays perfect, and its limit nears it as Wilson's does: the odds fall as 1/n.
        gap = abs(value - limit)
        size = math.ceil(basis.size * reach * (1 - gap) / (gap * (1 - reach)))
    elif basis.se and has_spread(value, basis.se) and not is_widened:
        size = normal_cases_needed(basis.size, basis.se, abs(value - limit), config.confidence)
    elif estimate.limits:
        reach = abs(estimate.limits[limit > value] - value)
        size = normal_cases_needed(basis.size, basis.se or 0, abs(value - limit), config.confidence, reach)
    else:
        return None
    return _scaled(size, basis.size, basis.units, n, "met" if allowed[0] < value < allowed[1] else "not_met")


def for_difference(
    comparison: Comparison, metric: Metric, max_drop: float, n: int, config: Config
) -> CasesNeeded | None:
    detail, table = comparison.detail, comparison.detail.table
    is_widened = detail.test == "wald" or detail.method == "gamma-mover"
    room = metric.gain(0.0, comparison.difference) + max_drop
    if math.isclose(room, 0, abs_tol=1e-12):
        return None
    if table and detail.method == "tango" and room > 0:
        gained, lost = table.only_model, table.only_baseline
        if metric.better is Better.LOWER:
            gained, lost = lost, gained
        size = paired_cases_needed(gained, lost, detail.size, max_drop, config.confidence)
    elif is_widened and comparison.low is not None and comparison.high is not None:
        falls = (room > 0) == (metric.better is Better.HIGHER)
        reach = abs((comparison.low if falls else comparison.high) - (comparison.difference or 0))
        size = normal_cases_needed(detail.size, detail.se or 0, abs(room), config.confidence, reach)
    elif detail.se:
        size = normal_cases_needed(detail.size, detail.se, abs(room), config.confidence)
    else:
        size = None
    if detail.too_few:
        size = max(
            size or 0, math.ceil(FEWEST_FOR_RANKING_GATE * detail.size / (detail.units or detail.size))
        )
    return _scaled(size, detail.size, detail.units, n, "met" if room > 0 else "not_met")


def grown(needed: CasesNeeded, growth: float) -> CasesNeeded:
    """Give the size of a test that is at least so many times the present one."""
    present, n = needed.size - needed.more, needed.cases - needed.more_cases
    size = max(needed.size, math.ceil(growth * present - 1e-9))
    cases = -(-size * n // present)
    return needed.model_copy(
        update={"size": size, "more": size - present, "cases": cases, "more_cases": cases - n}
    )


def _scaled(
    size: int | None, present: int, clusters: int | None, n: int, outcome: Outcome
) -> CasesNeeded | None:
    if size is None or present == 0 or size > max(ALWAYS_FEASIBLE, MOST_GROWTH * present):
        return None
    size = max(size, present + 1)
    if clusters:  # only whole new clusters help
        size = -(-size * clusters // present) * present // clusters
    cases = -(-size * n // present)
    return CasesNeeded(size=size, more=size - present, cases=cases, more_cases=cases - n, outcome=outcome)
