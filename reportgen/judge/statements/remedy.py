"""What would settle a requirement that is inconclusive for want of cases."""

import math

from reportgen.config.allowed import rules_out
from reportgen.judge.statements import Statement
from reportgen.metrics import CountMetric, list_length, metric_named
from reportgen.results.document import Results
from reportgen.results.judgements import JudgedRequirement
from reportgen.results.models import ModelResult

THINLY_SAMPLED = 2
NEAR = 0.02


class LargerTest(Statement):
    requirement: JudgedRequirement
    clusters: tuple[int, int] | None  # those that it rests on, and those that it needs
    counted_for: str | None = None  # the baseline, where it has fewer of the cases that limit a comparison

    @property
    def needs_other_cases(self) -> bool:
        """Say whether the test holds cases besides those that the metric rests on."""
        needed = self.requirement.detail.needed
        return needed is not None and needed.cases != needed.size


class ThinlySampled(Statement):
    """Misses lie among the cleared cases, of which a few with heavy weights stand for all."""

    cleared: int
    ratio: float  # of their weight to a flagged case's


class PerfectTarget(Statement):
    """The target is a perfect score, which no test can prove."""


class SizeUnknown(Statement):
    """An infinite value or limit, or an interval that is mostly allowance, gives no size to plan from."""


class GapUnsettled(Statement):
    is_within: bool  # the estimate of the gap or the ratio is within the limit


class FixedList(Statement):
    """A list of a fixed length holds no more cases in a larger test."""

    length: int
    share: float  # of the cases tested


class OneNight(Statement):
    """A night cannot be made larger, so no size is advised."""


class NotBySize(Statement):
    """On another reading the estimate is on the other side of the limit, and more cases would not move it."""

    requirement: JudgedRequirement  # with that reading as its own


class NearTheLimit(Statement):
    """The estimate is too near the limit for any test to settle it."""


def reading_fails(requirement: JudgedRequirement) -> bool:
    """Say whether, once the cases left out are allowed for, the whole interval misses the limit."""
    reading = requirement.detail.reading
    figure = reading and (reading.estimate or reading.comparison)
    if not figure or figure.low is None or figure.high is None:
        return False
    return rules_out(requirement, figure.low, figure.high)


def _thinly_sampled(requirement: JudgedRequirement, model: ModelResult) -> ThinlySampled | None:
    """Compare weights within the other class, where only the answer can have decided the sampling."""
    plain, weighted = model.counts, model.detail.cells
    if not (plain and weighted and model.detail.weighted and requirement.is_overall):
        return None
    metric = metric_named(requirement.metric)
    if not (
        isinstance(metric, CountMetric) and metric.margins == ("positives",) and plain.tn and weighted.fp
    ):
        return None
    ratio = weighted.tn / plain.tn / (weighted.fp / plain.fp)
    return ThinlySampled(plain.tn + plain.fn, ratio) if ratio >= THINLY_SAMPLED else None


def _counted_for(results: Results, requirement: JudgedRequirement) -> str | None:
    c, own = requirement.detail.comparison, requirement.detail.estimate.detail
    if not (c and own and c.detail.size < own.size):
        return None
    # Where some cases are unanswered, the count is of those that both answered.
    return c.baseline if results.model_named(c.baseline).n == results.model_named(c.model).n else None


def _is_near(requirement: JudgedRequirement) -> bool:
    """Say whether the limit is within a standard error and, on a bounded scale, within two points."""
    metric, detail = metric_named(requirement.metric), requirement.detail
    if c := detail.comparison:
        gap, se = abs(c.gain + (requirement.max_drop or 0)), c.detail.se
    else:
        gap = min((abs(detail.estimate.point - limit) for limit in requirement.limits), default=math.inf)
        se = detail.estimate.detail.se if detail.estimate.detail else None
    return gap <= min(se or 0, NEAR if metric.bounds[1] == 1 else math.inf) + 1e-12


def remedy(results: Results, requirement: JudgedRequirement) -> Statement | None:
    detail, estimate = requirement.detail, requirement.detail.estimate
    if results.detail.nightly and (detail.needed or detail.doubt == "straddles"):
        return OneNight()
    if detail.obstacle:
        on_it = detail.model_copy(update={"reading": detail.obstacle})
        return NotBySize(requirement.model_copy(update={"detail": on_it}))
    if detail.needed:
        thin = _thinly_sampled(requirement, results.model_named(requirement.model))
        if thin and detail.needed.outcome == "met":
            return thin
        now = detail.comparison.detail if detail.comparison else estimate.detail
        whose = _counted_for(results, requirement)
        if now and now.units:
            clusters = now.units, math.ceil(detail.needed.size * now.units / now.size)
            return LargerTest(requirement, clusters, whose)
        return LargerTest(requirement, None, whose)
    if detail.doubt != "straddles":
        return None
    if requirement.is_gap:
        return GapUnsettled(requirement.admits_gap(estimate.point))
    if requirement.target in metric_named(requirement.metric).bounds:
        return PerfectTarget()
    if length := list_length(metric_named(requirement.metric)):
        return FixedList(length, length / results.model_named(requirement.model).n)
    return NearTheLimit() if _is_near(requirement) else SizeUnknown()
