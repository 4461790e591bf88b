"""What another priority would conclude about one model, or pick among several."""

from typing import Literal

from reportgen.judge.differences import Differences
from reportgen.judge.model_facts import AboutModel, ModelFacts
from reportgen.judge.statements import Statement
from reportgen.judge.statements.calibration import is_flat
from reportgen.judge.statements.mistakes import exchange, weakest_class
from reportgen.metrics import Priority, metric_named
from reportgen.results.document import Results
from reportgen.results.families import corrected_overall

Standing = Literal["better", "worse", "unclear"]


class Misses(AboutModel):
    exchange: Statement | None


class WrongFlags(AboutModel):
    """How many of its flags are wrong."""


class Combines(AboutModel):
    """The precision and recall that make up F1."""


class FindsNone(Statement):
    """It flags nothing, so F1 has no precision in it."""


class AgainstNoSkill(Statement):
    priority: Priority
    baseline: float
    standing: Standing
    flags_none: bool = False  # a capacity leaves that as the only fixed answer


class NotAdjusted(Statement):
    """The probabilities are those made for this data's prevalence."""


class NeedsRecalibrating(Statement):
    """The probabilities are shown to be off."""


class PaysBetween(AboutModel):
    """It beats flagging all and flagging none, unless one mistake costs more than so many of the other."""

    dearest_miss: float | None
    cheapest_miss: float | None
    dearest_alarm: float | None  # in place of `cheapest_miss`, where that would be under 1


def under_other_priority(model: ModelFacts, priority: Priority) -> list[Statement]:
    lead = priority.metrics[0]
    match priority.name:
        case "screening" | "confirmation" | "balanced" if not model.task.has_positive_class:
            return [weakest_class(model, lead)]
        case "screening":
            return [Misses(model, exchange(model.rates))]
        case "confirmation":
            return [WrongFlags(model)]
        case "balanced":
            return [FindsNone() if model.shown("precision").undefined else Combines(model)]
        case "risk" if model.result.at_prevalence:
            return [*_against_no_skill(model, priority), NotAdjusted()]
        case "risk" if model.finding("miscalibrated"):
            is_mendable = not any(is_flat(model, label) for label in model.result.classes or [None])
            return [*_against_no_skill(model, priority), *[NeedsRecalibrating()] * is_mendable]
        case "cost" if model.shown(lead).undefined:
            assert model.paying_cost_ratios
            low, high = model.paying_cost_ratios
            return [PaysBetween(model, high, low if low >= 1 else None, 1 / low if 0 < low < 1 else None)]
    return _against_no_skill(model, priority)


def _against_no_skill(model: ModelFacts, priority: Priority) -> list[Statement]:
    lead = priority.metrics[0]
    limits, guess = model.shown(lead).limits, model.guess(lead)
    if not (limits and guess):
        return []
    least, most = sorted(metric_named(lead).gain(guess.value, limit) for limit in limits)
    standing: Standing = "better" if least > 0 else "worse" if most < 0 else "unclear"
    return [AgainstNoSkill(priority, guess.value, standing, model.is_capped and guess.answer is not None)]


class NeedsPrices(Statement):
    """The config gives no costs, so no model can be the cheapest."""


class Picks(Statement):
    models: list[str]  # several, if they are not separated
    on: str | None  # the metric that decided
    by_requirements: bool
    by_skill: bool = False  # some model is not shown to beat guessing


class NoWinner(Statement):
    too_few: bool  # a class is too small for a test of the lead metric
    corrected_for: int | None = None  # the number of tests, where the lead metric alone would be significant


def other_pick(results: Results, priority: Priority) -> Statement:
    lead, settings = priority.metrics[0], results.detail.settings
    if priority.name == "cost" and settings.costs is None:
        return NeedsPrices()
    choice = next(choice for choice in results.detail.choices if choice.priority == priority.name)
    if choice.beaten or choice.ruled_out or choice.without_skill:
        deciding = Differences(results).deciding(choice)
        on = deciding.metric if deciding else None
        return Picks(choice.remaining, on, bool(choice.ruled_out), bool(choice.without_skill))
    planned = [
        c for pair in results.detail.pairs if pair.baseline == settings.baseline for c in pair.comparisons
    ]
    named = [*priority.metrics, *(r.metric for r in results.requirements if r.label is None)]
    corrected = corrected_overall(planned, named, settings.baseline, settings.report, settings.confidence)
    leads, alpha = [c for c in corrected.values() if c.metric == lead], 1 - settings.confidence
    lost = (
        c.detail.tests
        for c in leads
        if c.detail.holm_p and (c.p_to_correct(settings.confidence) or 0) < alpha <= c.detail.holm_p
    )
    return NoWinner(any(c.detail.too_few for c in leads), next(lost, None))
