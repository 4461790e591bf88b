"""Which average over the classes fits the priority, where each case has one class."""

from typing import Literal

from reportgen.judge.model_facts import AboutModel, ModelFacts
from reportgen.metrics import Averaged, CountMetric, Form, Metric, Needs, metric_named
from reportgen.metrics.averaged import Averaging, averaged

NOTABLE_GAP = 0.02
GAP_WORTH_RAISING = 0.05  # in a report that names no other average
HOWS: tuple[Averaging, ...] = ("weighted", "micro")
Weaker = Literal["rare", "common"] | None
Leading = Literal["macro", "micro", "weighted"] | None


class ClassAverages(AboutModel):
    metric: str  # that is averaged
    leading: Leading  # None where the lead is not one of these averages
    macro: float | None
    weighted: float | None
    micro: float | None
    same_as_accuracy: list[str]  # the averages that are
    weaker: Weaker  # the classes that do worse, going by the weighted average
    weakest: str | None  # a class that the weighted average hides
    is_named: bool  # the config names a micro or weighted average

    @property
    def covers_accuracy(self) -> bool:
        """Whether it takes the place of the paragraph on why accuracy does not lead."""
        return self.leading is not None and metric_named(self.metric).needs is Needs.DECISIONS


def class_averages(model: ModelFacts) -> ClassAverages | None:
    if model.task.has_positive_class or model.task.has_label_sets:
        return None
    lead = metric_named(model.priority.metrics[0])
    named = [metric for metric in map(metric_named, model.named_metrics) if isinstance(metric, Averaged)]
    base = named[0].base if named else lead
    if model.task.form_of(base) is not Form.MACRO:
        return None
    macro, weighted = model.shown(base.name).value, model.detail.weighted_averages.get(base.name)
    gain = 0.0 if macro is None or weighted is None else float(base.gain(macro, weighted))
    is_pooled_accuracy = isinstance(base, CountMetric) and base.micro_is_accuracy
    # Unasked, it may only replace the paragraph on accuracy, so that the report grows no longer.
    if not named and (
        abs(gain) < GAP_WORTH_RAISING or not is_pooled_accuracy or model.finding("accuracy-misleads")
    ):
        return None
    weaker = weaker_classes(gain)
    return ClassAverages(
        model,
        metric=base.name,
        leading=lead.how if isinstance(lead, Averaged) else "macro" if lead.name == base.name else None,
        macro=macro,
        weighted=weighted,
        micro=model.shown("accuracy" if is_pooled_accuracy else f"micro_{base.name}").value,
        same_as_accuracy=[how for how in HOWS if averaged(base, how).is_accuracy],
        weaker=weaker,
        weakest=_hidden_class(model, base) if weaker == "rare" and named else None,
        is_named=bool(named),
    )


def weaker_classes(gain: float) -> Weaker:
    """Say which classes do worse, given how much better the weighted average is than the macro one."""
    return None if abs(gain) < NOTABLE_GAP else "rare" if gain > 0 else "common"


def _hidden_class(model: ModelFacts, metric: Metric) -> str | None:
    """Name the weakest class, if it is rarer than the average class."""
    label = model.weakest_first(metric.name)[0]
    shares = [share for share in model.detail.shares.values() if share]
    return label if model.detail.shares[label] < 1 / len(shares) else None
