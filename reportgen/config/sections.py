"""The config's nested sections."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from reportgen.config.source import Scalar
from reportgen.config.values import (
    AnyCase,
    File,
    InputPath,
    Invalid,
    Labels,
    NumberOrMissing,
    Text,
    input_path,
    parsed_by,
    plain_number,
)

Direction = Annotated[Literal["higher", "lower"], AnyCase]
Where = dict[Text, Annotated[Labels, Field(min_length=1)]]  # the values to keep, by column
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
    numbers: dict[Text, NumberOrMissing] | None = Field(
        None,
        max_length=100,
        description="Scores that are written as words, such as `{Undetermined: 40, QNS: missing}`.",
    )

    predicted_as: dict[Text, Text] | None = Field(
        None, description="The true label that each predicted label stands for, such as `{-1: 1, 1: 0}`."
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
