"""The config's nested sections."""

from dataclasses import dataclass, field
from itertools import pairwise
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from reportgen.config.source import Scalar
from reportgen.config.values import (
    Amount,
    AnyCase,
    Capacity,
    File,
    InputPath,
    Invalid,
    Labels,
    MetricSpelling,
    Number,
    Switch,
    Text,
    input_path,
    listed,
    parsed_by,
    plain_number,
)
from reportgen.metrics import Better, CountMetric, Metric, metric_named

Direction = Annotated[Literal["higher", "lower"], AnyCase]
Judge = Annotated[Literal["interval", "estimate"], AnyCase]
Where = dict[Text, Annotated[Labels, Field(min_length=1)]]  # the values to keep, by column
CROSS = " × "  # joins the names of two sliced columns, and their values
LABEL_KEYS = ("positive", "abstain", "class")


def left_empty(key: Any, value: Any) -> bool:
    if isinstance(value, Scalar) and not value.quoted:
        return value in ("", "~") or (value == "null" and key not in LABEL_KEYS)
    return value is None


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _empty_means_default(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        known = {info.alias or name for name, info in cls.model_fields.items()}
        return {key: value for key, value in data.items() if key not in known or not left_empty(key, value)}


class Columns(Section):
    """Each is a column's name, or its position from 1."""

    id: Text | None = Field(None, description="The case id, which pairs rows across files.")
    truth: Text | None = Field(None, description="The true label.")
    predicted: Text | None = Field(None, description="The model's label.")
    score: Text | None = Field(None, description="The score for the positive class.")
    scores: dict[Text, Text] | None = Field(None, description="A score column for each class.")
    count: Text | None = Field(None, description="How many identical cases the row stands for.")
    weight: Text | None = Field(None, description="A sampling weight.")
    cluster: Text | None = Field(None, description="What related rows share, such as a patient id.")
    fold: Text | None = Field(None, description="The cross-validation fold.")
    repeat: Text | None = Field(None, description="The repeat of a repeated cross-validation.")
    cohort: Text | None = Field(None, description="The cohort, such as development or validation.")
    time: Text | None = Field(None, description="When the case was scored, which decides its night.")
    model: Text | None = Field(None, description="Which model a row is from, when one table stacks several.")
    version: Text | None = Field(None, description="In nightly logs, the version that scored the row.")
    ignore: Labels | None = Field(None, description="Columns that have no role, whatever they look like.")

    @property
    def outputs(self) -> list[str]:
        return list(filter(None, [self.predicted, self.score, *sorted((self.scores or {}).values())]))


class Reading(Section):
    sheet: Text | None = Field(None, description="A workbook's sheet, by name or by position from 1.")
    header_row: int | None = Field(
        None, ge=0, le=10_000, description="The header's line; 0 if there is none."
    )
    delimiter: Text | None = Field(None, description="One character, or `tab` or `space`.")
    decimal: Literal[".", ","] | None = Field(None, description="The decimal mark.")
    encoding: Text | None = Field(None, description="The text encoding, such as cp1252.")
    time_format: Text | None = Field(None, description="How times are written, such as '%d/%m/%Y %H:%M'.")
    numbers: dict[Text, Number] | None = Field(
        None, max_length=100, description="Scores that are written as words, such as `{Undetermined: 40}`."
    )

    def over(self, defaults: "Reading") -> "Reading":
        return defaults.model_copy(update=self.model_dump(exclude_none=True))


class FileWithReading(Section):
    """The long form of a file of data."""

    file: File = Field(description="A file, folder or glob.")
    read: Reading = Field(Reading.model_construct(), description="This file's own `read`.")
    where: Where = Field({}, description="Keeps only these rows of this file.")


@dataclass(frozen=True)
class DataPath(InputPath):
    read: Reading  # only what is set beside this file
    where: Where = field(default_factory=dict, hash=False)


def _data_path(value: Any) -> DataPath:
    if isinstance(value, dict):
        long = FileWithReading.model_validate(value)
        return DataPath(long.file.folder, long.file.written, long.read, long.where)
    path = input_path(value)
    return path if isinstance(path, DataPath) else DataPath(path.folder, path.written, Reading())


DataFile = Annotated[DataPath, parsed_by(_data_path, str | FileWithReading)]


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
            _check_within_bounds(self.metric, self.target)
        if self.maximize and not (isinstance(self.metric, CountMetric) and self.metric.maximizable):
            raise Invalid(
                f"a threshold cannot maximize {self.maximize}", "use youden, or an F-score such as f1"
            )
        if self.guarantee and not 0 < (self.recall or self.specificity or 0) < 1:
            fix = "remove `guarantee`, or use a target such as {recall: 0.95}"
            raise Invalid("only a recall or specificity between 0% and 100% can be guaranteed", fix)
        return self


def _check_within_bounds(metric: Metric, value: float) -> None:
    low, high = metric.bounds
    if not low <= value <= high:
        fix = f"did you mean {value:g}%?" if high < value <= 100 else f"give a value from {low:g} to {high:g}"
        raise Invalid(f"{metric.word} can never be {value:g}", fix)


class Slicing(Section):
    column: Text  # for two columns, the name of their combinations
    cuts: Annotated[tuple[Number, ...], BeforeValidator(listed)] = ()
    crossed: tuple["Slicing", ...] = ()

    @property
    def parts(self) -> tuple["Slicing", ...]:
        """The one or two columns that are read."""
        return self.crossed or (self,)

    @model_validator(mode="after")
    def _cuts_rise(self) -> Self:
        if any(a >= b for a, b in pairwise(self.cuts)):
            raise Invalid(f"the cuts for {self.column!r} must rise", "list them from low to high, each once")
        return self


def slicings_in(item: Any) -> list[dict[str, Any]]:
    """Give the long form of a name, of names with their cuts, or of a list of two columns to combine."""
    if isinstance(item, dict):
        return [{"column": column, "cuts": cuts} for column, cuts in item.items()]
    if not isinstance(item, list | tuple):
        return [{"column": item}]
    parts = [part for each in item for part in slicings_in(each)]
    if len(parts) == 1:
        return parts
    names = [str(part["column"]) for part in parts]
    if len(parts) != 2 or names[0] == names[1] or any("crossed" in part for part in parts):
        fix = "write [device, region]; for more columns, join them into one in the file"
        raise Invalid("a combination takes two different columns", fix)
    return [{"column": CROSS.join(names), "crossed": parts}]


def _one_slicing(value: Any) -> Any:
    return slicings_in([value])[0]


SlicedColumn = str | dict[str, list[float]]
InEach = Annotated[
    Slicing, BeforeValidator(_one_slicing, json_schema_input_type=SlicedColumn | list[SlicedColumn])
]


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
    label: Text | None = Field(None, alias="class", description="For this class alone.")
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
        return not (self.advisory or self.is_gap or metric_named(self.metric).better is Better.NEITHER)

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
            _check_within_bounds(metric, value)
        if self.between and self.between[0] >= self.between[1]:
            raise Invalid("`between` takes the lower limit first", "swap the two values")
        if self.max_drop is not None and (self.max_drop < 0 or self.max_drop >= 1 == metric.bounds[1]):
            fix = "give the largest loss that you accept, such as 0.02 or 2%"
            raise Invalid(f"{metric.word} cannot drop by {self.max_drop:g}", fix)
        if self.in_each and self.label:
            raise Invalid("`in_each` and `class` cannot be combined", "write two requirements")
        return self

    @model_validator(mode="after")
    def _fits_groups(self) -> Self:
        metric = metric_named(self.metric)
        low, high = metric.bounds
        if self.group_key and not self.in_each:
            raise Invalid(f"`{self.group_key}` needs groups", "add `in_each: COLUMN`")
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
        return next((k for k in ("min_ratio", "max_gap", "min_cases") if getattr(self, k) is not None), None)


class Wording(Section):
    case: Text | None = Field(None, description="What one row is: patient.")
    cases: Text | None = Field(None, description="Its plural.")
    positive: Text | None = Field(None, description="One positive case, as a noun: cancer.")
    positives: Text | None = Field(None, description="Its plural.")
    negative: Text | None = Field(None, description="One negative case, as a noun: healthy patient.")
    negatives: Text | None = Field(None, description="Its plural.")
    model: Text | None = Field(None, description="What gives the answers, if not a model: assay.")
    models: Text | None = Field(None, description="Its plural.")


class PriceColumn(Section):
    column: Text = Field(description="The column that holds each case's own price.")


def _price(value: Any) -> float | PriceColumn:
    if isinstance(value, dict):
        return PriceColumn.model_validate(value)
    if isinstance(value, str) and value.isidentifier():
        raise Invalid(f"{value!r} is not a number", f"if it is a column, write {{column: {value}}}")
    return plain_number(value)


Price = Annotated[float | PriceColumn, parsed_by(_price, float | PriceColumn)]


class Costs(Section):
    false_negative: Price = Field(description="The price of one miss; or `{column: NAME}`.")
    false_positive: Price = Field(description="The price of one false alarm, in the same unit; or a column.")

    @property
    def fixed(self) -> dict[str, float]:
        return {mistake: price for mistake, price in self if not isinstance(price, PriceColumn)}

    @property
    def columns(self) -> dict[str, str]:
        return {mistake: price.column for mistake, price in self if isinstance(price, PriceColumn)}

    @model_validator(mode="after")
    def _positive(self) -> Self:
        if not all(1e-9 <= cost <= 1e12 for cost in self.fixed.values()):
            fix = "give each a price above 0 (from 1e-9 to 1e12); only their ratio affects decisions"
            raise Invalid("each mistake must cost something", fix)
        return self


class Intervals(Section):
    proportion: Annotated[Literal["clopper-pearson", "wilson"], AnyCase] = Field(
        "clopper-pearson", description="The interval for recall, precision and other shares of cases."
    )
    roc_auc: Annotated[Literal["logit-delong", "delong"], AnyCase] = Field(
        "logit-delong", description="`delong` is the plain Wald interval, as in pROC."
    )


class Release(Section):
    model: Text | None = Field(None, description="The model's name.")
    version: Text | None = Field(None, description="The version being released.")
    dataset: Text | None = Field(None, description="The data it was tested on.")
    intended_use: Text | None = Field(None, description="What it is for.")
    limitations: Text | None = Field(None, description="What it is not for.")
