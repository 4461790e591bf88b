"""When accuracy is a fair lead, and why it is not this report's."""

from typing import Literal

from reportgen.judge.model_facts import AboutModel, ModelFacts
from reportgen.judge.statements import Statement
from reportgen.metrics import Needs, metric_named

EVEN_WITHIN = 1.5
# These prefer neither kind of mistake, so that is not what sets them apart from accuracy.
EVEN_HANDED = ("f1", "mcc", "kappa", "balanced_accuracy", "youden")

Flaw = Literal["order", "distance", "confidence", "even_classes", "uneven_classes", "no_floor", "prices"]


class ClassBalance(Statement):
    is_even: bool
    smallest: float
    largest: float


def class_balance(model: ModelFacts) -> ClassBalance:
    shares = [share for share in model.detail.shares.values() if share]
    smallest, largest = min(shares, default=0), max(shares, default=0)
    return ClassBalance(len(shares) > 1 and largest <= EVEN_WITHIN * smallest, smallest, largest)


class WhyNotAccuracy(AboutModel):
    flaw: Flaw


def why_not_accuracy(model: ModelFacts) -> WhyNotAccuracy | None:
    if model.priority.metrics[0] == "accuracy" or model.shown("accuracy").undefined:
        return None
    flaw = _flaw(model)
    return None if flaw == "prices" and _prices_alike(model) else WhyNotAccuracy(model, flaw)


def _prices_alike(model: ModelFacts) -> bool:
    """Say whether the lead, too, makes no difference between a miss and a false alarm."""
    lead = metric_named(model.priority.metrics[0])
    return model.detail.risk == 0.5 if lead.priced_by else lead.counts_unanswered


def _flaw(model: ModelFacts) -> Flaw:
    lead, c = metric_named(model.priority.metrics[0]), model.counts
    if lead.needs is not Needs.DECISIONS:
        return "order" if lead.needs is Needs.SCORES else "confidence"
    if lead.needs_order:
        return "distance"
    if c is None:
        return "even_classes" if class_balance(model).is_even else "uneven_classes"
    return "no_floor" if lead.name in EVEN_HANDED else "prices"
