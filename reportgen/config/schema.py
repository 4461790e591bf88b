"""The config as a whole, and the short forms that its keys accept."""

import re
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, PlainValidator, PrivateAttr, field_validator, model_validator

from reportgen.config.dask import Dask
from reportgen.config.nightly import Nightly
from reportgen.config.omit import Omit
from reportgen.config.output import Output
from reportgen.config.priority import PresetName, preset_or_metrics
from reportgen.config.requirement import Judge, Requirement, listed_requirements
from reportgen.config.review import Review
from reportgen.config.sections import (
    Columns,
    Costs,
    DataFile,
    DataPath,
    Direction,
    Intervals,
    Reading,
    Release,
    Section,
    Where,
    Wording,
)
from reportgen.config.slicing import SlicedColumn, Slicing, by_name, listed_slicings, set_apart
from reportgen.config.source import Scalar, Tree, locate
from reportgen.config.study import Study
from reportgen.config.style import Style
from reportgen.config.threshold import Cutoffs, Threshold, ThresholdRule
from reportgen.config.values import (
    Amount,
    AnyCase,
    File,
    Invalid,
    Labels,
    Probabilities,
    Share,
    Text,
    listed,
    values_for_a_file,
)
from reportgen.errors import Location
from reportgen.metrics import (
    CUSTOM,
    PRESETS,
    Metric,
    Needs,
    Priority,
    metric_named,
    word_for,
)

ONLY_MODEL = "model"  # the name of a model that the config does not name
EACH_CLASS = "class"  # as `in_each`, unless `slices` lists a column of that name
MAX_MODELS = 20
MAX_SLICINGS = 20
MAX_REQUIREMENTS = 100
SCORE_NAME = re.compile(r"prob|risk|score|pred|conf|chance|hat\b|(?<![a-z])p(?![a-z])", re.IGNORECASE)


class Model(Section):
    """One model's predictions. What it leaves unset comes from the top level."""

    file: File = Field(description="A file, folder or glob.")
    read: Reading = Field(Reading.model_construct(), description="This file's own `read`.")
    columns: Columns = Field(Columns.model_construct(), description="This model's own columns.")
    threshold: Threshold | None = Field(None, description="This model's own threshold.")
    cutoffs: Cutoffs | None = Field(None, description="This model's own cutoffs.")
    direction: Direction | None = Field(None, description="This model's own direction.")

    @property
    def data(self) -> DataPath:
        return DataPath(self.file.folder, self.file.written, self.read)

    @property
    def tune_on(self) -> DataPath | None:
        return self.threshold.tune_on if isinstance(self.threshold, ThresholdRule) else None


def _models(value: Any) -> Any:
    if isinstance(value, list):
        if any(isinstance(item, int | float | list) for item in value):
            raise values_for_a_file()
        raise Invalid("several models need names", "write `predictions: {first: a.csv, second: b.csv}`")
    if not isinstance(value, dict) or "file" in value:
        value = {ONLY_MODEL: value}
    return {name: model if isinstance(model, dict) else {"file": model} for name, model in value.items()}


def _classes(value: Any) -> Any:
    if isinstance(value, dict):
        return value
    labels = listed(value)
    if not all(isinstance(label, str | int | float) for label in labels):
        raise Invalid("`classes` is a list of labels, or a name for each", "write [a, b] or {0: a, 1: b}")
    if len(set(labels)) < len(labels):
        raise Invalid("`classes` lists a label twice", "list each once")
    return {label: label for label in labels}


class Config(Section):
    """A reportgen config."""

    title: Text | None = Field(None, description="The report's title.")
    report: Annotated[Literal["standard", "appendix", "release", "nightly"], AnyCase] = Field(
        "standard", description="The kind of document."
    )
    predictions: Annotated[
        dict[Text, Model],
        BeforeValidator(_models, json_schema_input_type=str | Model | dict[str, str | Model]),
    ] = Field(min_length=1, max_length=MAX_MODELS, description="A file, folder or glob; or models by name.")
    truth: DataFile | None = Field(
        None, description="The file of true labels, when they are kept apart; or `{file, read}`."
    )
    metadata: DataFile | None = Field(
        None, description="A file of more columns, joined on the id or the cluster; or `{file, read}`."
    )
    match: Annotated[Literal["id", "position", "none", "cohorts"], AnyCase] = Field(
        "id", description="How files pair up; `none` for different test sets, `cohorts` for one model's."
    )
    where: Where = Field({}, description="Keeps only the rows with these values, as in `{split: test}`.")
    columns: Columns = Field(Columns.model_construct(), description="Which column holds what.")
    aggregate: Annotated[Literal["max", "mean"], AnyCase] | None = Field(
        None, description="Makes one case of each `columns.cluster`, such as a patient."
    )
    task: Annotated[Literal["binary", "multiclass", "ordinal", "multilabel"], AnyCase] | None = Field(
        None, description="By default binary or multiclass, going by the labels."
    )
    positive: Labels = Field((), description="The label, or labels, to find; all others are negative.")
    classes: Annotated[
        dict[Text, Text], BeforeValidator(_classes, json_schema_input_type=list[Text] | dict[str, Text])
    ] = Field({}, description="Renames and orders the labels; a list only orders them.")
    direction: Direction = Field("higher", description="`lower` flags scores at or below the threshold.")
    probabilities: Probabilities = Field(
        True,
        description="Whether scores from 0 to 1 are risks; `softmax` for a logit for each class. "
        "Write `true` to have calibration judged even where nothing else shows that they are risks.",
    )
    missing: Annotated[Literal["refuse", "drop"], AnyCase] = Field(
        "refuse", description="`drop` leaves incomplete rows out and reports how many."
    )
    abstain: Labels = Field(
        (), description="Labels that mean no result, from the model or the reference; counted apart."
    )
    unlisted: Annotated[Literal["wrong"], AnyCase] | None = Field(
        None, description="A prediction that is no class, such as free text, is one kind of wrong answer."
    )
    read: Reading = Field(
        Reading.model_construct(), description="Overrides what is detected about every file."
    )

    priority: Annotated[
        str | tuple[str, ...],
        PlainValidator(preset_or_metrics, json_schema_input_type=PresetName | str | list[str]),
    ] = Field(description="What matters most: a preset, or metrics in order.")
    because: Text | None = Field(None, description="Your reason for the priority, quoted in the report.")
    wording: Wording = Field(Wording.model_construct(), description="What the report calls the cases.")
    require: Annotated[
        tuple[Requirement, ...],
        BeforeValidator(
            listed_requirements, json_schema_input_type=dict[str, Amount | list[Amount]] | list[Requirement]
        ),
    ] = Field((), max_length=MAX_REQUIREMENTS, description="What the model must reach.")
    judge: Judge = Field(
        "interval", description="`estimate` judges requirements without regard to sampling error."
    )
    threshold: Threshold | None = Field(
        None, description="The score from which a case is flagged, or a rule."
    )
    cutoffs: Cutoffs = Field({}, description="Further thresholds to report, by name, such as a rule-out.")
    costs: Costs | None = Field(None, description="The price of each mistake.")
    prevalence: Share | None = Field(None, description="The share of positives where the model will be used.")
    slices: Annotated[
        tuple[Slicing, ...],
        BeforeValidator(listed_slicings, json_schema_input_type=list[SlicedColumn | list[SlicedColumn]]),
    ] = Field(
        (),
        max_length=MAX_SLICINGS,
        description="Columns whose groups are each measured; `[[a, b]]` for the combinations of two.",
    )
    baseline: Text | None = Field(
        None, description="The model to compare with; by default the first, unless the names contradict that."
    )
    confidence: Share = Field(0.95, description="The level of every interval.")
    intervals: Intervals = Field(Intervals.model_construct(), description="Which intervals to use.")
    review: Review = Field(Review.model_construct(), description="The checks on the evaluation itself.")
    study: Study = Field(Study.model_construct(), description="What a paper says of the study.")
    release: Release = Field(Release.model_construct(), description="What release notes say of the model.")
    provenance: dict[Text, Text] = Field(
        {}, description="What ties the report to its origin, such as a commit and a run; any keys."
    )
    nightly: Nightly = Field(
        Nightly.model_construct(), description="The history and alerts of a nightly report."
    )
    dask: Dask | None = Field(None, description="A Dask cluster whose workers read the files.")
    omit: Omit | None = Field(
        None, description="Blocks to leave out, in place of the kind's defaults; `[]` shows everything."
    )
    templates: File | None = Field(None, description="A folder with your own report.html or style.css.")
    style: Style = Field(Style.model_construct(), description="How the document looks.")
    output: Output = Field(Output.model_construct(), description="Where and what to write.")

    _name: str = PrivateAttr("config")
    _working_folder: Path = PrivateAttr(Path())
    _cohort_files: dict[str, Model] = PrivateAttr(default_factory=dict)
    _tree: dict[Scalar, Tree] = PrivateAttr(default_factory=dict)
    _overrides: dict[tuple[str, ...], str] = PrivateAttr(default_factory=dict)

    @model_validator(mode="after")
    def _with_own_cuts(self) -> Self:
        """Each requirement's grouping is its own, so two may cut one column in different ways."""
        usual = by_name([*self.slices, *(r.slicing for r in self.require if r.slicing)])
        self.__dict__["require"] = tuple(
            r.model_copy(update={"slicing": set_apart(r.slicing, usual[r.slicing.column], r.group)})
            if r.slicing
            else r
            for r in self.require
        )
        return self

    @field_validator("confidence")
    @classmethod
    def _usable_level(cls, level: float) -> float:
        if not 0.5 <= level <= 0.999:
            raise Invalid("`confidence` must lie between 50% and 99.9%", "the usual level is 0.95")
        return level

    def at(self, *path: str | int) -> Location:
        """Where a setting is written, for errors that only the data can reveal."""
        return locate(self._tree, path) or Location(self._name)

    @cached_property
    def models(self) -> dict[str, Model]:
        """Each model, with the top level's columns, thresholds and direction filled in."""
        models = {}
        for name, model in self.predictions.items():
            own = {key: column for key, column in model.columns if column is not None}
            if "score" in own or "scores" in own:
                own = {"score": None, "scores": None} | own
            if "ignore" in own:
                own["ignore"] += self.columns.ignore or ()
            models[name] = model.model_copy(
                update={
                    "columns": self.columns.model_copy(update=own),
                    "threshold": self.threshold if model.threshold is None else model.threshold,
                    "cutoffs": self.cutoffs if model.cutoffs is None else model.cutoffs,
                    "direction": model.direction or self.direction,
                }
            )
        return models

    def column_for(self, role: str) -> str | None:
        return next(filter(None, (getattr(model.columns, role) for model in self.models.values())), None)

    @property
    def cohort_files(self) -> dict[str, Model]:
        """The entries of `predictions`, under `match: cohorts`."""
        return self._cohort_files

    @property
    def awaits_models(self) -> bool:
        """Whether the models are the values of `columns.model`, and so unknown until the file is read."""
        return list(self.models) == [ONLY_MODEL] and self.models[ONLY_MODEL].columns.model is not None

    @property
    def data_files(self) -> list[DataPath]:
        tuning = [model.tune_on for model in self.models.values()]
        predictions = (model.data for model in (self.cohort_files or self.models).values())
        return [file for file in (*predictions, self.truth, *tuning, self.metadata) if file]

    @property
    def own_templates(self) -> Path | None:
        return self.templates.path if self.templates else None

    @property
    def history_path(self) -> Path:
        return (
            self.nightly.history.path if self.nightly.history else Path(self._name).parent / "history.sqlite"
        )

    @property
    def name(self) -> str:
        """Of the config's file."""
        return Path(self._name).name

    @property
    def folder(self) -> Path:
        """The folder of the config's file, or the working folder for settings from Python."""
        return (self._working_folder / self.at().file).parent

    def for_another_process(self) -> "Config":
        """Give a copy whose `folder` stays the same where the working folder differs."""
        copy = self.model_copy()
        copy._working_folder = Path.cwd()
        return copy

    @property
    def file(self) -> Path | None:
        """None for settings from Python."""
        return Path(self._name) if self._tree else None

    @property
    def written(self) -> dict[Scalar, Tree]:
        """The values as the file gives them; empty for settings from Python."""
        return self._tree

    @property
    def overrides(self) -> dict[tuple[str, ...], str]:
        """The keys whose value `--set` has changed, with the new value; "" for one that it removed."""
        return self._overrides

    @property
    def has_times(self) -> bool:
        return any(model.columns.time for model in self.models.values())

    @property
    def baseline_name(self) -> str:
        return self.baseline or next(iter(self.predictions))

    @cached_property
    def ordering(self) -> Priority:
        """The priority, with each metric under its own name."""
        if isinstance(self.priority, str):
            return PRESETS[self.priority]
        return Priority(CUSTOM, tuple(metric_named(spelling).name for spelling in self.priority))

    @cached_property
    def slicings(self) -> tuple[Slicing, ...]:
        """`slices`, and those that only an `in_each` names."""
        required = (r.slicing for r in self.require if r.slicing and r.in_each != EACH_CLASS)
        return tuple(by_name([*self.slices, *required]).values())

    @property
    def price_columns(self) -> dict[str, str]:
        """The column that prices each kind of mistake, where one does."""
        return self.costs.columns if self.costs else {}

    @property
    def sliced_columns(self) -> list[Slicing]:
        return [part for slicing in self.slicings for part in slicing.parts]

    @property
    def required_metrics(self) -> list[Metric]:
        return [metric_named(requirement.metric) for requirement in self.require]

    @property
    def bars(self) -> list[Requirement]:
        return [requirement for requirement in self.require if requirement.is_bar]

    def as_required_of(self, model: str) -> "Config":
        """Give a copy without the other models' requirements. Those that are left change their places."""
        return self.model_copy(update={"require": tuple(own for own in self.require if own.is_for(model))})

    @property
    def ordered_metrics(self) -> list[str]:
        """The named metrics that need the classes to be grades."""
        return [name for name in self.named_metrics if metric_named(name).needs_order]

    @property
    def deciding_metrics(self) -> list[str]:
        """The lead metric, then those that the verdict rests on."""
        return [
            self.ordering.metrics[0],
            *(metric_named(r.metric).name for r in self.require if not r.advisory and r.group is None),
        ]

    def says_probabilities(self, model: str) -> bool:
        """Whether anything but their range says that a model's scores are meant as probabilities."""
        column = self.models[model].columns.score  # one that is detected is named as a score
        metrics = map(metric_named, self.named_metrics)
        return (
            "probabilities" in self.model_fields_set
            or any(metric.needs is Needs.PROBABILITIES or metric.priced_by == "risk" for metric in metrics)
            or bool(self.study.risks)
            # The highest or the mean of the rows' probabilities is not that of the cluster's outcome.
            or (not self.aggregate and (column is None or bool(SCORE_NAME.search(column))))
        )

    @cached_property
    def named_metrics(self) -> tuple[str, ...]:
        """The priority's metrics, then the required ones."""
        required = (metric.name for metric in self.required_metrics)
        return tuple(dict.fromkeys([*self.ordering.metrics, *required]))

    @property
    def require_of_all_classes(self) -> list[Requirement]:
        """A requirement on a class does not name the average over the classes."""
        by_class = all(own.column != "class" for own in self.slicings)
        return [r for r in self.require if r.label is None and not (by_class and r.in_each == "class")]

    @cached_property
    def compared_metrics(self) -> tuple[str, ...]:
        """Those whose overall differences were planned, and so are corrected together."""
        required = (metric_named(r.metric).name for r in self.require_of_all_classes)
        return tuple(dict.fromkeys([*self.ordering.metrics, *required]))

    @cached_property
    def watched_metrics(self) -> tuple[str, ...]:
        """Those on which a loss is looked for in each group. A gate on classes or one group adds none."""
        required = (metric_named(r.metric).name for r in self.require_of_all_classes if r.group is None)
        return tuple(dict.fromkeys([*self.ordering.metrics, *required]))

    @cached_property
    def only_gated(self) -> tuple[str, ...]:
        """The slicings that only name a gate's `group`. To accept one loss must not start a hunt for more."""
        listed = {own.column for own in self.slices} | {r.in_each for r in self.require if r.group is None}
        return tuple(own.column for own in self.slicings if own.column not in listed)

    @cached_property
    def metric_words(self) -> dict[str, str]:
        """The metrics that this config calls by another name."""
        spellings = [r.metric for r in self.require] + (
            [] if isinstance(self.priority, str) else [*self.priority]
        )
        return {metric_named(s).name: word_for(s) for s in spellings if word_for(s) != metric_named(s).word}
