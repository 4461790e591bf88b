"""What a model must reach, in its long and short forms."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from reportgen.config.sections import Section
from reportgen.config.slicing import InEach
from reportgen.config.threshold import check_within_bounds
from reportgen.config.values import (
    Amount,
    AnyCase,
    Invalid,
    MetricSpelling,
    Switch,
    Text,
    listed,
)
from reportgen.metrics import Better, metric_named

Judge = Annotated[Literal["interval", "estimate"], AnyCase]


class Requirement(Section):
    metric: MetricSpelling = Field(description="The metric that is required.")
    target: Amount | None = Field(None, description="This good or better.")
    between: tuple[Amount, Amount] | None = Field(None, description="Within these two values.")
    max_drop: Amount | None = Field(
        None, description="At most this much worse than the baseline, absolutely."
    )
    min_ratio: Amount | None = Field(None, description="With `in_each`: the lowest group over the highest.")
    max_gap: Amount | None = Field(None, description="With `in_each`: the highest group minus the lowest.")
    slicing: InEach | None = Field(
        None,
        alias="in_each",
        description="In every group of this column, or of `[two, columns]`; or `class`, for every class.",
    )
    group: Text | None = Field(None, description="With `in_each` and `max_drop`: in this group alone.")
    label: Text | None = Field(
        None, alias="class", description="For this class alone; with `group`, within that group."
    )
    model: Text | None = Field(None, description="For this model alone.")
    judge: Judge | None = Field(None, description="This requirement's own `judge`.")
    min_cases: int | None = Field(
        None, ge=1, description="With `in_each`: groups with fewer cases are pooled, and judged together."
    )
    advisory: Switch = Field(False, description="Shown, but outside the verdict and the exit code.")

    @property
    def is_gap(self) -> bool:
        """Whether it limits how far groups differ, and so says nothing of how good the model is."""
        return self.min_ratio is not None or self.max_gap is not None

    @property
    def is_bar(self) -> bool:
        """Whether the verdict rests on it, and it says how good the model must be."""
        is_aside = self.advisory or self.is_gap or self.group is not None
        return not (is_aside or metric_named(self.metric).better is Better.NEITHER)

    @property
    def in_each(self) -> str | None:
        return self.slicing.column if self.slicing else None

    @model_validator(mode="after")
    def _one_bar(self) -> Self:
        metric = metric_named(self.metric)
        given = sum(
            limit is not None
            for limit in (self.target, self.between, self.max_drop, self.min_ratio, self.max_gap)
        )
        if not given:
            fix = "give a target, between or max_drop; or, with `in_each`, a min_ratio or max_gap"
            raise Invalid(f"the requirement on {self.metric} has no limit", fix)
        if given > 1:
            fix = (
                "give one of target, between, max_drop, min_ratio or max_gap; for two, write two requirements"
            )
            raise Invalid(f"the requirement on {self.metric} takes exactly one limit", fix)
        if metric.better is Better.NEITHER and self.between is None and not self.is_gap:
            fix = "write `between: [0, 5%]`, or compare groups with `in_each` and `min_ratio`"
            raise Invalid(f"neither a higher nor a lower {metric.word} is better in itself", fix)
        if metric.better is Better.NEARER and self.between is None and not self.is_gap:
            limits = f"[{metric.ideal - 0.2:g}, {metric.ideal + 0.2:g}]"
            what = f"{metric.word} is best at {metric.ideal:g}, so it needs a limit on each side"
            raise Invalid(what, f"write {{metric: {metric.name}, between: {limits}}}")
        for value in self.between or ([] if self.target is None else [self.target]):
            check_within_bounds(metric, value)
        if self.between and self.between[0] >= self.between[1]:
            raise Invalid("`between` takes the lower limit first", "swap the two values")
        if self.max_drop is not None and (self.max_drop < 0 or self.max_drop >= 1 == metric.bounds[1]):
            fix = "give the largest loss that you accept, such as 0.02 or 2%"
            raise Invalid(f"{metric.word} cannot drop by {self.max_drop:g}", fix)
        if self.in_each and self.label and self.group is None:
            fix = "write two requirements, or name one `group` in a `max_drop` gate"
            raise Invalid("`in_each` and `class` cannot be combined", fix)
        if self.in_each and self.label and metric.counts_unanswered:
            raise Invalid(f"{metric.word} is not measured for a class within a group", "remove `class`")
        return self

    @model_validator(mode="after")
    def _fits_groups(self) -> Self:
        metric = metric_named(self.metric)
        low, high = metric.bounds
        if self.group_key and not self.in_each:
            raise Invalid(f"`{self.group_key}` needs groups", "add `in_each: COLUMN`")
        if self.group is not None and (self.max_drop is None or self.min_cases):
            fix = "remove `group`; to judge some of the cases alone, select them with `where`"
            raise Invalid("`group` is for a `max_drop` gate without `min_cases`", fix)
        if self.min_ratio is not None and low < 0:
            raise Invalid(f"{metric.word} can be negative, so its ratios mean nothing", "use `max_gap`")
        if self.min_ratio is not None and not 0 < self.min_ratio < 1:
            fix = "it is the lowest group over the highest, so write a value such as 0.8 or 80%"
            raise Invalid("`min_ratio` must lie between 0 and 1", fix)
        if self.max_gap is not None and not 0 < self.max_gap < high - low:
            fix = "give the largest gap that you accept, such as 0.05 or 5%"
            raise Invalid(f"a gap in {metric.word} cannot be limited to {self.max_gap:g}", fix)
        return self

    @property
    def group_key(self) -> str | None:
        """Name a key that is set, and that only the groups of a column can have."""
        keys = ("min_ratio", "max_gap", "min_cases", "group")
        return next((key for key in keys if getattr(self, key) is not None), None)

    def covers(self, group: str) -> bool:
        return self.group in (None, group)

    def is_for(self, model: str) -> bool:
        return self.model in (None, model)


def listed_requirements(value: Any) -> Any:
    def long_form(item: Any) -> list[Any]:
        if not isinstance(item, dict) or "metric" in item:
            return [item]
        return [
            {"metric": metric, **bar}
            if isinstance(bar, dict)
            else {"metric": metric, "between" if isinstance(bar, list) else "target": bar}
            for metric, bar in item.items()
        ]

    return [requirement for item in listed(value) for requirement in long_form(item)]
