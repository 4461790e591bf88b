"""Tallies to estimates, for one night or for several together."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from reportgen.cases import ABSTAINED
from reportgen.config import Config
from reportgen.measure import (
    NO_SCORES,
    Counted,
    Settings,
    counted_share,
    measure_counts,
    pooled,
    without_hits,
)
from reportgen.metrics import CountMetric, Metric, ScoreMetric, metric_named
from reportgen.metrics.decisions import RECALL
from reportgen.nightly.tallying import intervals_key, nightly_metrics
from reportgen.results.estimate import Estimate, Estimates
from reportgen.results.exclusions import LeftOut
from reportgen.results.models import ClassResult, ModelResult, SliceDetail, SliceResult
from reportgen.results.nights import Night, Period
from reportgen.results.tallies import UNDECIDED, Cell, Tally
from reportgen.tasks import Task

NO_LABELS = "there are no labelled cases"
TOO_FEW_LABELS = "too few of the night's labels have arrived"
EMPTY_OR_PENDING = "some predictions are empty, and the cases that await a label cannot be counted yet"
NO_GROUP_SCORES = "the history keeps no scores by group"


def counts_only(model: ModelResult) -> ModelResult:
    """Withhold every rate, for a night whose labelled cases may not stand for it."""
    classes = {label: ClassResult(metrics=_withheld(own.metrics)) for label, own in model.classes.items()}
    groups = [
        part.model_copy(
            update={"metrics": _withheld(part.metrics), "detail": SliceDetail(missing=part.detail.missing)}
        )
        for part in model.slices
    ]
    return model.model_copy(
        update={"metrics": _withheld(model.metrics), "classes": classes, "slices": groups}
    )


def _withheld(names: Iterable[str]) -> Estimates:
    return dict.fromkeys(names, Estimate.missing(TOO_FEW_LABELS))


class Pool:
    """Measures nights that share a task."""

    def __init__(self, config: Config, task: Task) -> None:
        self.settings, self.task = Settings.of(config), task
        self.metrics = [metric_named(name) for name in nightly_metrics(self.settings, task)]
        self._codes = {label: code for code, label in enumerate(task.classes)}

    def counted(self, nights: Sequence[Tally]) -> Counted:
        return self._counted(nights, [(night, night.cells, 0) for night in nights])

    def estimate(self, nights: Sequence[Tally], metric: Metric, counted: Counted) -> Estimate:
        if metric.counts_unanswered:
            return self._coverage(nights)
        nights = [night for night in nights if night.cells]
        if not nights:
            return Estimate.missing(NO_LABELS)
        kept = nights[0].estimates.get(metric.name) if len(nights) == 1 else None
        if kept and nights[0].intervals == intervals_key(self.settings):
            return kept
        if isinstance(metric, ScoreMetric):
            return pooled(nights, metric, self.settings.confidence)
        return counted.estimate(metric)

    def _coverage(self, nights: Sequence[Tally]) -> Estimate:
        empty = sum(night.labelled_but_empty for night in nights)
        size = empty + sum(night.labelled for night in nights)
        if not size:
            return Estimate.missing(NO_LABELS)
        if empty and any(night.pending for night in nights):
            return Estimate.missing(EMPTY_OR_PENDING)
        return without_hits(counted_share(self.settings, sum(night.answered for night in nights), size))

    def left_out(self, tally: Tally) -> dict[str, LeftOut]:
        """Allow for the abstentions only: the history keeps no true class for a case without a prediction."""
        counts = [self.counted([tally]), *(self._by_group(tally, name) for name in self.settings.slicings)]
        found = [lost for counted in counts for lost in counted.left_out().values()]
        readings = {scope: own for lost in reversed(found) for scope, own in lost.readings.items()}
        return {name: replace(found[0], readings=readings) for name in self.settings.models if found}

    def share(self, counted: Counted, label: str) -> Estimate:
        if not counted.n:
            return Estimate.missing(NO_LABELS)
        return counted_share(self.settings, counted.support[label], counted.n)

    def night(self, tally: Tally, is_held: bool) -> Night:
        counted = self.counted([tally])
        if is_held:
            return Night(date=tally.date, n=counted.n, metrics=_withheld(m.name for m in self.metrics))
        metrics = {m.name: self.estimate([tally], m, counted) for m in self.metrics}
        bare = {name: own.model_copy(update={"detail": None}) for name, own in metrics.items()}
        return Night(date=tally.date, n=counted.n, metrics=bare)

    def period(self, nights: Sequence[Tally]) -> Period:
        counted = self.counted(nights)
        return Period(
            first=nights[0].date,
            last=nights[-1].date,
            nights=len(nights),
            n=counted.n,
            pending=sum(night.pending for night in nights),
            metrics={metric.name: self.estimate(nights, metric, counted) for metric in self.metrics},
            recalls={label: counted.estimate(RECALL, label) for label in self.task.reported_classes},
            shares={label: self.share(counted, label) for label in self.task.parts},
        )

    def model(self, tally: Tally) -> ModelResult:
        """Measure a night from the history alone, so that it reads the same when its logs are gone."""
        counted = self.counted([tally])
        # The history does not say which class or group an empty prediction belongs to.
        result = counted.result(knows_unanswered=not tally.labelled_but_empty)
        metrics = {
            name: own
            if tally.cells and isinstance(metric_named(name), CountMetric)
            else self.estimate([tally], metric_named(name), counted)
            for name, own in result.metrics.items()
        }
        detail = {"decided_by": tally.decided_by, "scores": tally.scores, "direction": tally.setup.direction}
        return result.model_copy(
            update={
                "threshold": tally.threshold,
                "metrics": metrics,
                "detail": result.detail.model_copy(update=detail),
                "slices": [part for column in self.settings.slicings for part in self._slices(tally, column)],
            }
        )

    def _by_group(self, tally: Tally, column: str) -> Counted:
        groups = [group for group in tally.groups if group.column == column]
        parts = [(tally, group.cells, code) for code, group in enumerate(groups)]
        return self._counted([tally], parts, (column, tuple(group.value for group in groups)))

    def _slices(self, tally: Tally, column: str) -> list[SliceResult]:
        if all(group.column != column for group in tally.groups):
            return []
        reworded = {NO_SCORES: Estimate.missing(NO_GROUP_SCORES)} if tally.scores else {}
        return [
            part.model_copy(
                update={"metrics": {k: reworded.get(e.undefined or "", e) for k, e in part.metrics.items()}}
            )
            for part in self._by_group(tally, column).slices(knows_unanswered=not tally.labelled_but_empty)
        ]

    def _counted(
        self,
        nights: Sequence[Tally],
        parts: Iterable[tuple[Tally, list[Cell], int]],
        slicing: tuple[str, tuple[str, ...]] | None = None,
    ) -> Counted:
        """Add up parts that are each some of a night's cells, with the index of their group."""
        decides = any(night.decided_by for night in nights)
        counts: Counter[tuple[int, int, int]] = Counter()
        for night, cells, group in parts:
            is_positional = self.task.has_positive_class or not cells
            codes = [0, 1] if is_positional else [self._codes[label] for label in night.classes]
            for truth, answer, n in cells:
                if answer != UNDECIDED or not decides:
                    counts[codes[truth], answer if answer == ABSTAINED else codes[max(answer, 0)], group] += n
        risk = next((n.threshold.value for n in nights if n.threshold and n.scores == "probabilities"), None)
        return measure_counts(
            counts, self.task, self.settings, decides=decides or not counts, risk=risk, slicing=slicing
        )
