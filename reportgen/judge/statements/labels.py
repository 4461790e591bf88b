"""What the averages over a multilabel task's labels conclude."""

from reportgen.judge.model_facts import AboutModel, ModelFacts
from reportgen.judge.statements.averages import Leading, Weaker, weaker_classes
from reportgen.metrics import Averaged, Form, metric_named


class WhichAverage(AboutModel):
    metric: str
    leading: Leading  # None where the lead is no average
    others: list[str]  # its other averages that have a value
    weaker: Weaker  # the labels that do worse, going by the weighted average


def which_average(model: ModelFacts) -> WhichAverage | None:
    lead = metric_named(model.priority.metrics[0])
    leading: Leading = None
    if isinstance(lead, Averaged):
        base, leading = lead.base, lead.how
    elif model.task.form_of(lead) is Form.MACRO:
        base, leading = lead, "macro"
    else:
        base = metric_named("f1")
    macro, weighted = model.shown(base.name).value, model.shown(f"weighted_{base.name}").value
    if not model.task.has_label_sets or macro is None or weighted is None:
        return None
    others = [
        name for how in ("micro", "weighted") if not model.shown(name := f"{how}_{base.name}").undefined
    ]
    return WhichAverage(model, base.name, leading, others, weaker_classes(base.gain(macro, weighted)))


class WholeSets(AboutModel):
    """What the two kinds of accuracy say, beside what giving no labels would score."""

    exact_without_labels: float | None  # None under weights
    loss_without_labels: float


def whole_sets(model: ModelFacts) -> WholeSets | None:
    sets, shares = model.detail.label_sets, model.detail.shares
    if sets is None or sets.wrong is None or model.answers_are_incidental:
        return None
    exact = None if model.detail.weighted else sets.without_labels / model.n
    return WholeSets(model, exact, sum(shares.values()) / len(shares))
