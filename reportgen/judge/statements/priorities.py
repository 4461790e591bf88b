"""What the argument for the report's priority concludes about a model."""

from collections.abc import Callable
from functools import partial
from typing import ClassVar, Literal

from reportgen.judge.model_facts import AboutModel, ModelFacts
from reportgen.judge.statements import Statement
from reportgen.judge.statements.grades import how_far
from reportgen.judge.statements.mistakes import exchange
from reportgen.metrics import Needs, PointMetric, metric_named
from reportgen.results.analyses import Point

RARER_BY = 10
COMMON = 0.05  # from this prevalence on, a much lower one is a likely place of use


class MissesAndAlarms(AboutModel):
    exchange: Statement | None
    rarer: float  # a much lower prevalence
    exchange_if_rarer: Statement | None


def _screening(model: ModelFacts) -> Statement | None:
    if not (model.rates and model.rates.positives and model.rates.negatives):
        return None
    rarer = model.prevalence / RARER_BY
    here = exchange(model.rates)
    if_rarer = exchange(model.rates_at(rarer), like=here) if model.prevalence >= COMMON else None
    return MissesAndAlarms(model, here, rarer, if_rarer)


class WrongFlags(AboutModel):
    rarer: float
    precision_if_rarer: float | None


def _confirmation(model: ModelFacts) -> Statement | None:
    if not (model.rates and model.rates.flagged and model.rates.positives):
        return None
    rarer = model.prevalence / RARER_BY
    return WrongFlags(model, rarer, None if model.result.at_prevalence else _precision_at(model, rarer))


def _precision_at(model: ModelFacts, prevalence: float) -> float | None:
    """If no false alarm was seen, take as many as the interval allows: otherwise precision is always 100%."""
    rates = model.rates_at(prevalence)
    if not rates or not rates.tp:
        return None
    false_alarms = rates.fp or rates.negatives * (model.metrics["false_positive_rate"].high or 0)
    return float(rates.tp / (rates.tp + false_alarms)) if false_alarms else None


class LowerPart(AboutModel):
    lower: str
    higher: str


def _balanced(model: ModelFacts) -> Statement | None:
    precision, recall = model.shown("precision").value, model.shown("recall").value
    if not model.task.has_positive_class or precision is None or recall is None or precision == recall:
        return None
    return LowerPart(model, *(("recall", "precision") if recall < precision else ("precision", "recall")))


class BothMistakes(AboutModel):
    """The misses and false alarms, which accuracy counts alike."""


class MistakesOfCustomLead(AboutModel):
    """The misses and wrong flags behind a lead metric that the user listed."""


class AtOwnThreshold(AboutModel):
    """The cases behind a lead metric that sets its own threshold."""

    point: Point


class TopOfTheList(AtOwnThreshold):
    most_found: float | None  # the recall of a perfect ranking, where the list cannot hold every positive

    @property
    def splits_a_tie(self) -> bool:
        """Whether tied cases share its last places, so that it holds no whole number of positives."""
        return not float(self.point.cells.counts.tp).is_integer()


def _at_own_threshold(model: ModelFacts, lead: PointMetric, point: Point) -> Statement:
    if lead.top is None:
        return AtOwnThreshold(model, point)
    c = point.cells.counts
    is_short = c.flagged < c.positives and model.counts_are_rates
    return TopOfTheList(model, point, float(c.flagged / c.positives) if is_short else None)


def _custom(model: ModelFacts) -> Statement | None:
    lead = metric_named(model.priority.metrics[0])
    if isinstance(lead, PointMetric) and (point := model.detail.points.get(lead.name)):
        return _at_own_threshold(model, lead, point)
    return MistakesOfCustomLead(model) if model.counts and lead.needs is Needs.DECISIONS else None


class AgainstNoSkill(AboutModel):
    baseline: float
    standing: Literal["better", "looks_better", "no_better"]

    metric: ClassVar[str]

    @classmethod
    def of(cls, model: ModelFacts) -> Statement | None:
        estimate, guess = model.shown(cls.metric), model.guess(cls.metric)
        if estimate.value is None or not guess:
            return None
        gain = partial(metric_named(cls.metric).gain, guess.value)
        if estimate.limits and min(map(gain, estimate.limits)) > 0:
            return cls(model, guess.value, "better")
        return cls(model, guess.value, "looks_better" if gain(estimate.value) > 0 else "no_better")


class RankingAgainstNoSkill(AgainstNoSkill):
    metric = "average_precision"


class RiskAgainstNoSkill(AgainstNoSkill):
    metric = "brier"


class CostAgainstNoSkill(AgainstNoSkill):
    metric = "cost"


CONCLUSIONS: dict[str, Callable[[ModelFacts], Statement | None]] = {
    "screening": _screening,
    "confirmation": _confirmation,
    "balanced": _balanced,
    "overall": lambda model: BothMistakes(model) if model.counts else None,
    "ranking": RankingAgainstNoSkill.of,
    "risk": RiskAgainstNoSkill.of,
    "cost": CostAgainstNoSkill.of,
    "grading": how_far,
    "custom": _custom,
}


def under_priority(model: ModelFacts) -> Statement | None:
    return CONCLUSIONS[model.priority.name](model)
