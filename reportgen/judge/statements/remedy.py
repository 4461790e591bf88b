"""What would settle a requirement that is inconclusive for want of cases."""

import math
from dataclasses import dataclass

from reportgen.judge.statements import Statement
from reportgen.metrics import metric_named
from reportgen.results.judgements import JudgedRequirement


@dataclass(frozen=True)
class LargerTest(Statement):
    requirement: JudgedRequirement
    clusters: tuple[int, int] | None  # those that it rests on, and those that it needs

    @property
    def needs_other_cases(self) -> bool:
        """Say whether the test holds cases besides those that the metric rests on."""
        needed = self.requirement.detail.needed
        return needed is not None and needed.cases != needed.size


class PerfectTarget(Statement):
    """The target is a perfect score, which no test can prove."""


class SizeUnknown(Statement):
    """An infinite value or limit gives no size to plan from."""


class NearTheLimit(Statement):
    """The estimate is too near the limit for any test to settle it."""


def remedy(requirement: JudgedRequirement) -> Statement | None:
    detail, estimate = requirement.detail, requirement.detail.estimate
    if detail.needed:
        now = detail.comparison.detail if detail.comparison else estimate.detail
        if now and now.units:
            return LargerTest(requirement, (now.units, math.ceil(detail.needed.size * now.units / now.size)))
        return LargerTest(requirement, None)
    if detail.doubt != "straddles":
        return None
    if requirement.target in metric_named(requirement.metric).bounds:
        return PerfectTarget()
    is_unbounded = estimate.infinite or (
        estimate.high is None and not (estimate.detail and estimate.detail.se)
    )
    return SizeUnknown() if is_unbounded and not detail.comparison else NearTheLimit()
