"""What the box tells its reader to do next."""

from dataclasses import dataclass

from reportgen.config.allowed import rules_out
from reportgen.judge.findings import RULES
from reportgen.judge.standing import Standing
from reportgen.judge.statements import Statement
from reportgen.judge.statements.gates import pool_tiny_groups
from reportgen.results.estimate import Estimate
from reportgen.results.judgements import Finding, JudgedRequirement


@dataclass(frozen=True)
class ActOn(Statement):
    """The finding that the box states has its own step."""

    finding: Finding


@dataclass(frozen=True)
class WayForward(Statement):
    finding: Finding


@dataclass(frozen=True)
class Settle(Statement):
    requirement: JudgedRequirement  # it is inconclusive


@dataclass(frozen=True)
class Improve(Statement):
    requirement: JudgedRequirement  # it is not met


@dataclass(frozen=True)
class KeepBaseline(Improve):
    """A release fails a gate."""

    baseline_misses: Estimate | None  # the baseline's figure, if that is shown to miss the same target


@dataclass(frozen=True)
class GoOnWith(Statement):
    """One model meets every requirement, and others hold the verdict back."""

    model: str
    without: list[str]


class Hold(Statement):
    """A release passes its gates, but must wait for the finding that the box states."""


@dataclass(frozen=True)
class ShipThoughWeak(Statement):
    """A release passes its gates, and the baseline is no better where the box says that it is weak."""

    model: str


@dataclass(frozen=True)
class WeighTheLoss(Statement):
    """Models that pass their gates have setbacks, and must wait until a person accepts those."""

    models: list[str]
    instead: str | None = None  # the model in focus, if it has none


class NoGate(Statement):
    """Release notes without a gate have no verdict."""


def next_steps(standing: Standing) -> list[Statement]:
    """List the steps in order. A finding comes first, since it may change every figure."""
    stated = standing.mix_up or standing.critical or next(iter(standing.catches), None)
    steps: list[Statement] = [ActOn(stated)] if stated else []
    if stated and standing.is_release and standing.decisive and standing.decisive.outcome == "met":
        if not standing.is_inherited(stated):
            steps.insert(0, Hold())
        elif not _after_a_pass(standing, standing.decisive):
            steps.insert(0, ShipThoughWeak(standing.decisive.model))
    if not (standing.critical or standing.mix_up):
        steps += _for_the_verdict(standing)
    if standing.tone in ("red", "amber"):
        ways = (f for f in standing.open_findings if RULES[f.code].is_way_forward)
        if way := next((way for way in ways if way.model in (None, standing.focus_name)), None):
            return [*(step for step in steps if not isinstance(step, Improve)), WayForward(way)]
    return steps


def _for_the_verdict(standing: Standing) -> list[Statement]:
    decisive = standing.decisive
    if decisive is None:
        return [NoGate()] if standing.is_release and standing.several else []
    if decisive.outcome == "not_met":
        return [_keep_baseline(standing, decisive) or Improve(decisive)]
    if decisive.outcome == "inconclusive":
        if standing.catch_explains_verdict:
            return []
        return [Settle(decisive), *filter(None, [pool_tiny_groups(decisive, standing)])]
    if not all(map(standing.is_inherited, standing.catches)):
        return []  # nothing may tell the reader to go ahead
    return _after_a_pass(standing, decisive)


def _keep_baseline(standing: Standing, failed: JudgedRequirement) -> KeepBaseline | None:
    if standing.settings.baseline in standing.candidates:
        return None
    own = standing.results.model_named(standing.settings.baseline).in_use.get(failed.metric)
    misses = failed.is_overall and own and own.limits and rules_out(failed, *own.limits)
    return KeepBaseline(failed, own if misses else None)


def _after_a_pass(standing: Standing, decisive: JudgedRequirement) -> list[Statement]:
    failing = [name for name, outcome in standing.verdicts.items() if outcome != "met"]
    set_back = dict.fromkeys(shift.comparison.model for shift in standing.setbacks)
    held = [name for name in set_back if name not in failing]
    if decisive.model in held:
        return [WeighTheLoss(held)]
    if failing:
        return [GoOnWith(decisive.model, failing)]
    return [WeighTheLoss(held, decisive.model)] if held else []
