"""What a search of the columns that the config does not name has found."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, Self

from reportgen.results.comparisons import Cause, Comparison
from reportgen.results.estimate import Estimate, Estimates
from reportgen.results.judgements import Group
from reportgen.results.record import Record

NEARLY_ALL = 0.9
NOTABLE_GAP = 0.02
SIZEABLE_LOSS = 0.05
LOSS_AT_ANOTHER_RISK = 0.2  # a model that tells risks apart better rightly gives up a little there
ListedCauses = dict[tuple[str, str, str], Cause]  # by column, value and metric


def is_within_margin(loss: float, margins: Iterable[float]) -> bool:
    """Say whether a group's loss is smaller than every drop that the gates allow over all cases."""
    return 0 < loss < min(margins, default=0) - 1e-9


def is_material(loss: float, has_other_risk: bool, margins: Iterable[float]) -> bool:
    """Say whether a loss in a group that a search found is large enough to hold a release."""
    least = LOSS_AT_ANOTHER_RISK if has_other_risk else SIZEABLE_LOSS
    return loss >= least and not is_within_margin(loss, margins)


def pays_for(gain: Comparison, loss: Comparison | None) -> bool:
    """Say whether a gain in a group makes a trade of a fall in one rate there.

    F1 can rise where every case is flagged, so no gain pays for scores that have left the group's risk.
    """
    cause = loss.detail.cause if loss else None
    is_grave = loss is not None and loss.gain_limits[1] <= -LOSS_AT_ANOTHER_RISK
    needs_proof = is_grave and cause != "mended"
    return cause != "misplaced" and (gain.gain_limits[0] if needs_proof else gain.gain) > 0


def is_overtaken(change: float, gap_before: float) -> bool:
    """Say whether a group is no worse than with the baseline, where it was not behind the rest."""
    return change >= 0 and gap_before < NOTABLE_GAP


def is_nearly_all(part: Estimate, whole: Estimate) -> bool:
    """Say whether a group's figure is in effect the overall one, so that only the few others stand out."""
    is_most = part.detail and whole.detail and part.detail.size >= NEARLY_ALL * whole.detail.size
    return bool(is_most) and abs(part.point - whole.point) < NOTABLE_GAP


class Condition(Record):
    """What one column holds in a group: a value, no value, or a range."""

    omit_when_empty = ("holds",)

    column: str
    kind: Literal["value", "missing", "number", "date", "withheld"]
    value: str | None = None
    at_least: str | None = None  # like `below`, written as a config would write it
    below: str | None = None
    is_declared: bool = False  # under `slices`
    is_public: bool = False
    holds: Literal["values", "numbers"] | None = None  # if `slices` can take the column: whole, or with cuts

    def public(self) -> Self:
        if self.is_public or self.kind == "missing":  # that gives no value away
            return self
        return type(self)(column=self.column, kind="withheld", holds=self.holds)


class RiskShift(Record):
    """The share of positives in a group whose answers lean the same way as its risk, and elsewhere."""

    inside: float
    outside: float


class OtherSide(Record):
    """The rate that is shown to rise in a group where the other one falls."""

    metric: str
    before: float
    now: float


class WeakGroup(Record):
    omit_when_empty = (
        "slice",
        "others",
        "change",
        "other_side",
        "ranked",
        "balances",
        "bought",
        "only_fell",
        "slice_change",
    )

    conditions: list[Condition]
    metric: str
    label: str | None  # with several classes, the one that the metric is about
    inside: Estimate
    outside: Estimate
    n: int  # the group's cases, of every class
    baseline: Estimate | None  # on the same cases
    change: Comparison | None = None  # from the baseline, paired
    balances: list[Comparison] = []  # likewise, after a fall: the metrics that would make it a trade
    bought: Comparison | None = None  # the gain on a proper measure that pays for a fall in an unlisted group
    others: Estimates = {}  # on the same cases, by model, of those that are not the baseline
    shift: RiskShift | None
    slice: Group | None = None  # the group under `slices` that is much the same cases
    slice_change: Comparison | None = None  # from the baseline, in that group, if its cases differ
    other_side: OtherSide | None = None
    ranked: Literal["positives", "negatives"] | None = None  # only these, against all of the other class
    only_fell: bool = False  # it is not shown to be behind the rest, so only a loss there is news

    def public(self) -> Self:
        return self.model_copy(update={"conditions": [own.public() for own in self.conditions]})

    @property
    def is_behind(self) -> bool:
        """Say whether it may be called weak."""
        return not self.only_fell and self.inside.point < self.outside.point

    @property
    def has_telling_outside(self) -> bool:
        """A range's ROC AUC was set against like ranges, and pooling those can hide the gap."""
        kinds = (own.kind for own in self.conditions if own.holds != "values" or own.kind != "withheld")
        is_banded = self.metric == "roc_auc" and not self.ranked and not {*kinds} <= {"value", "missing"}
        return self.is_behind or not is_banded


class WithinGroups(Record):
    """The ROC AUC over all pairs of cases, and over the pairs that share a column's value or period."""

    omit_when_empty = ("baseline",)

    column: str
    groups: int
    is_time: bool
    pooled: float
    within: Estimate
    baseline: float | None = None  # a release's, within the same groups


class SiteOfClass(Record):
    """A column of a few sites, each of which holds one true class, or nearly so."""

    column: str
    is_exact: bool
    is_sample: bool


class Searched(Record):
    omit_when_empty = ("allows_for_repeats", "outputs", "for_losses")

    columns: list[str]
    sliced: list[str] = []  # those under `slices`, which are searched too
    derived: list[str] = []  # not searched, since they follow from a model's output
    outputs: list[str] = []  # not searched, since they look like the truth or some model's output
    for_losses: list[str] = []  # look like outputs too, and are searched only for a release's losses
    many_valued: list[str] = []
    unread: list[str] = []
    is_sample: bool = False
    allows_for_repeats: bool = False  # it took rows as related, which the report's own figures do not


@dataclass(frozen=True)
class Suspect:
    """A weak group, with what decides whether it matters."""

    group: WeakGroup
    deciding: Estimates  # in the group: the lead and required metrics that these mistakes lower
    is_slight: bool  # several times the usual rate of mistakes, but only by a few points; or it only fell
    is_latest: bool  # it is the last stretch of a time column
    cases_key: int  # equal for suspects that are much the same cases
    is_misplaced: bool = False  # a release has moved its scores away from its risk
    is_overtaken: bool = False  # it lags in a release only because the other cases have moved


@dataclass(frozen=True)
class Search:
    searched: Searched | None = None
    suspects: dict[str, list[Suspect]] = field(default_factory=dict)  # by model, the strongest first
    causes: dict[str, ListedCauses] = field(default_factory=dict)  # by model, of a release's listed losses
    explained: dict[str, WithinGroups] = field(default_factory=dict)  # by model
    site_of_class: SiteOfClass | None = None
