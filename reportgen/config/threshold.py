"""The threshold, as a number or a rule, and further named cutoffs."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    PlainValidator,
    TypeAdapter,
    model_validator,
)

from reportgen.config.sections import DataFile, Section
from reportgen.config.values import (
    Amount,
    AnyCase,
    Capacity,
    Invalid,
    MetricSpelling,
    Number,
    Switch,
    Text,
)
from reportgen.metrics import (
    CountMetric,
    Metric,
    find_metric,
    metric_named,
)
from reportgen.metrics.catalogue import averaging_in

MAX_CUTOFFS = 20


class ThresholdRule(Section):
    """How to choose a threshold from data: one goal, and where to tune it."""

    recall: Amount | None = Field(None, description="The highest threshold that reaches this recall.")
    specificity: Amount | None = Field(None, description="The most recall at this specificity or better.")
    precision: Amount | None = Field(None, description="The most recall at this precision or better.")
    maximize: MetricSpelling | None = Field(None, description="`youden`, or an F-score such as `f1`.")
    minimize: Annotated[Literal["cost"], AnyCase] | None = Field(None, description="Needs `costs`.")
    flag: Capacity | None = Field(
        None, description="The most cases to flag: a number, or a share such as 1%."
    )
    by_class: Annotated[dict[Text, Number], Field(min_length=1)] | None = Field(
        None, description="In a multilabel task, a fixed threshold for each label."
    )
    tune_on: DataFile | None = Field(
        None, description="A file of other cases on which to choose it; or `{file, read, where}`."
    )
    guarantee: Switch = Field(False, description="Leave room for sampling error in a recall or specificity.")

    @property
    def metric(self) -> Metric:
        return metric_named(self.maximize or self.minimize or self._goals()[0])

    @property
    def target(self) -> float | None:
        """None when the metric is maximised or minimised."""
        return next((t for t in (self.recall, self.specificity, self.precision) if t is not None), None)

    def _goals(self) -> list[str]:
        goals = ("recall", "specificity", "precision", "maximize", "minimize", "flag")
        return [goal for goal in goals if getattr(self, goal) is not None]

    @model_validator(mode="after")
    def _one_goal(self) -> Self:
        if self.by_class:
            if self.model_fields_set != {"by_class"}:
                raise Invalid(
                    "`by_class` gives fixed thresholds, so it stands alone", "remove the other keys"
                )
            return self
        if len(self._goals()) != 1:
            fix = (
                "give one of recall, specificity, precision, maximize, minimize or flag, as in {recall: 0.95}"
            )
            raise Invalid("a threshold rule takes exactly one goal", fix)
        if self.target is not None:
            check_within_bounds(self.metric, self.target)
        if self.maximize and not (isinstance(self.metric, CountMetric) and self.metric.maximizable):
            raise Invalid(
                f"a threshold cannot maximize {self.maximize}", "use youden, or an F-score such as f1"
            )
        if self.guarantee and not 0 < (self.recall or self.specificity or 0) < 1:
            fix = "remove `guarantee`, or use a target such as {recall: 0.95}"
            raise Invalid("only a recall or specificity between 0% and 100% can be guaranteed", fix)
        return self


def check_within_bounds(metric: Metric, value: float) -> None:
    low, high = metric.bounds
    if not low <= value <= high:
        fix = f"did you mean {value:g}%?" if high < value <= 100 else f"give a value from {low:g} to {high:g}"
        raise Invalid(f"{metric.word} can never be {value:g}", fix)


def _threshold(value: Any) -> float | ThresholdRule:
    if isinstance(value, list | tuple):
        first, second = value[:2] if len(value) > 1 else (0.5, 0.35)
        twice = f"{{a: {{file: FILE, threshold: {first}}}, b: {{file: FILE, threshold: {second}}}}}"
        fix = "give one; the report has a table of what other thresholds would do"
        fix += f"\nto compare two in full, list the file twice: `predictions: {twice}`"
        raise Invalid("a report has one threshold for each model, not a list", fix)
    if not isinstance(value, dict):
        return TypeAdapter(Number).validate_python(value)
    named = {
        (m.name if (m := find_metric(str(key))) and not averaging_in(str(key)) else key): goal
        for key, goal in value.items()
    }
    return ThresholdRule.model_validate(named if len(named) == len(value) else value)


Threshold = Annotated[
    float | ThresholdRule, PlainValidator(_threshold, json_schema_input_type=float | ThresholdRule)
]


def _named_cutoffs(value: Any) -> Any:
    if not isinstance(value, dict) or any(isinstance(each, dict | list) for each in value.values()):
        raise Invalid("`cutoffs` takes a name and a number for each", "write {rule-out: 0.08, rule-in: 0.5}")
    return value


Cutoffs = Annotated[dict[Text, Number], Field(max_length=MAX_CUTOFFS), BeforeValidator(_named_cutoffs)]
