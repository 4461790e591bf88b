"""results.json as a whole."""

from datetime import date as Date
from typing import Literal

from pydantic import Field

from reportgen.results.choices import Choice, Shift
from reportgen.results.comparisons import Comparison, Pair
from reportgen.results.design import CohortResult, RepeatedValidation
from reportgen.results.judgements import Finding, HeadlineSummary, JudgedRequirement, Outcome, binding
from reportgen.results.models import ModelResult
from reportgen.results.nights import Monitoring, Night
from reportgen.results.provenance import Provenance
from reportgen.results.record import Record
from reportgen.results.search import Searched
from reportgen.results.study import StudySettings
from reportgen.results.subgroups import Heterogeneity
from reportgen.results.watches import Alert


class PriorityOrder(Record):
    name: str = Field(description="A preset, or `custom` for a list of metrics.")
    metrics: list[str]


class ReviewSettings(Record):
    columns: list[str] | None = None  # None for all
    accept: dict[str, str] = {}
    fail: bool | Literal["hold"] = False


class Settings(Record):
    """The parts of the config that shape the document."""

    omit_when_empty = ("aggregated_by", "price_columns", "study")

    report: Literal["standard", "appendix", "release", "nightly"]
    title: str | None
    because: str | None
    wording: dict[str, str]
    metric_words: dict[str, str]
    confidence: float
    judge: Literal["interval", "estimate"]
    costs: dict[str, float] | None  # the fixed prices; None without `costs`
    price_columns: dict[str, str] = {}  # for the other kinds of mistake
    baseline: str
    columns: dict[str, str]  # count, weight, cluster and fold, where they are set
    outputs: dict[str, dict[str, str]] = {}  # each model's truth, predicted and score, where they are named
    aggregated_by: str | None = None  # the column of clusters, under `aggregate`
    abstain: list[str] = []
    maybe_not_risks: list[str] = []  # the models of whose scores only the range suggests a probability
    where: dict[str, list[str]] = {}
    review: ReviewSettings = ReviewSettings()
    study: StudySettings = StudySettings()
    # None stands for the defaults of this kind of report, which [] turns off.
    omit: list[str] | None = Field(None, exclude_if=lambda names: names is None)
    release: dict[str, str]
    style: dict[str, str | list[str]]


class Absent(Record):
    """A model with no rows on the night, for which that is no incident."""

    model: str
    last: Date | None  # its latest night; None if it has yet to start


class SideBySide(Record):
    parts: list["Results"] = Field(min_length=1)  # of each model or version, the gravest first
    absent: list[Absent] = []
    are_versions: bool = False  # of one model


class Detail(Record):
    omit_when_empty = ("heterogeneity", "nightly", "searched", "side_by_side", "may_ship")

    version: str  # of reportgen
    settings: Settings
    classes: list[str]  # binary: negative, positive
    provenance: Provenance
    pairs: list[Pair] = []
    choices: list[Choice] = []  # the config's priority first, then each other preset
    shifts: list[Shift] = []
    heterogeneity: list[Heterogeneity] = []  # only in an appendix
    searched: Searched | None = None
    nightly: Monitoring | None = None
    side_by_side: SideBySide | None = None
    may_ship: bool = False  # it is a release, and its box says so


class Results(Record):
    """The results of a reportgen run. Any key called `detail` is private and may change."""

    omit_when_empty = ("cohorts", "repeated")

    schema_version: Literal[1] = 1
    task: Literal["binary", "multiclass", "ordinal", "multilabel"]
    priority: PriorityOrder
    verdict: Outcome | None = Field(description="The worst outcome; null with none, or only advisory ones.")
    headline: HeadlineSummary | None = Field(None, description="Absent from files of the first release.")
    provenance: dict[str, str] = Field({}, description="The config's `provenance`, as text.")
    models: list[ModelResult] = Field(min_length=1, description="In the config's order.")
    comparisons: list[Comparison] = Field(description="Each model against the baseline.")
    requirements: list[JudgedRequirement]
    findings: list[Finding]
    cohorts: list[CohortResult] = Field([], description="With `columns.cohort`: each one's own results.")
    repeated: RepeatedValidation | None = Field(None, description="With `columns.repeat`: each repeat.")
    nights: list[Night] = Field([], description="Nightly: each night with rows, up to the reported one.")
    alerts: list[Alert] = Field([], description="Nightly: each alert, on each night that it lasts.")
    detail: Detail

    @property
    def parts(self) -> list["Results"]:
        """Give the results of each model in a nightly report, the gravest first; otherwise only these."""
        return self.detail.side_by_side.parts if self.detail.side_by_side else [self]

    @property
    def leading(self) -> "Results":
        """Give the gravest of the parts, under the whole report's title."""
        first = self.parts[0]
        return first.model_copy(
            update={"detail": first.detail.model_copy(update={"settings": self.detail.settings})}
        )

    @property
    def deciding_metrics(self) -> list[str]:
        """The lead metric, then those that the verdict rests on."""
        return [self.priority.metrics[0], *(r.metric for r in self.binding if not r.detail.names_group)]

    @property
    def watched_metrics(self) -> list[str]:
        """Those on which a loss is looked for in each group. A gate on classes or one group adds none."""
        required = (r.metric for r in self.requirements if r.label is None and not r.detail.names_group)
        return list(dict.fromkeys([*self.priority.metrics, *required]))

    @property
    def binding(self) -> list[JudgedRequirement]:
        return binding(self.requirements)

    def model_named(self, name: str | None) -> ModelResult:
        return next(model for model in self.models if model.name == name)

    @property
    def box_fails(self) -> bool:
        """Say whether the box alone fails the run. A red one does in a release that meets its gates."""
        settings, tone = self.detail.settings, self.headline and self.headline.tone
        if settings.review.fail == "hold":
            return not self.detail.may_ship if settings.report == "release" else tone == "red"
        if settings.review.fail:
            return tone in ("amber", "red")
        return tone == "red" and settings.report == "release" and self.verdict == "met"

    @property
    def passes(self) -> bool:
        """A release must be shown to meet its gates; other reports only must not be shown to miss them."""
        if self.box_fails:
            return False
        if self.detail.settings.report == "release":
            return self.verdict in (None, "met")
        night = self.detail.nightly.night if self.detail.nightly else None
        return self.verdict != "not_met" and not any(alert.date == night for alert in self.alerts)

    def to_json(self) -> bytes:
        return self.model_dump_json(indent=1).encode() + b"\n"
