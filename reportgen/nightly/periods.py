"""Tallies to estimates, for one night or for several together."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from reportgen.cases import ABSTAINED, MISSING_GROUP, Cases, Dataset, Grouping, Predictions
from reportgen.config import Config
from reportgen.measure import reasons
from reportgen.measure.analyses.slices import slices
from reportgen.measure.estimators.estimates import estimate
from reportgen.measure.estimators.influence import bounded, unbounded
from reportgen.measure.estimators.proportions import counted_share
from reportgen.measure.missing.coverage import groups_with_coverage, with_coverage, without_hits
from reportgen.measure.missing.exclusions import left_out
from reportgen.measure.model import model_result
from reportgen.measure.subject import Subject, subject_of
from reportgen.measure.view import View
from reportgen.metrics import Costs, Metric, Needs, metric_named
from reportgen.metrics.coverage import COVERAGE
from reportgen.metrics.decisions import RECALL
from reportgen.metrics.scores import ROC_AUC
from reportgen.nightly.tallying import at_threshold, interval_settings, nightly_metrics
from reportgen.results.estimate import Basis, Estimate, Estimates
from reportgen.results.exclusions import LeftOut
from reportgen.results.models import ClassResult, ModelResult, SliceDetail, SliceResult
from reportgen.results.nights import Night, Period
from reportgen.results.provenance import Provenance
from reportgen.results.tallies import UNDECIDED, Cell, Tally
from reportgen.stats.normal import bounded_wald, critical
from reportgen.stats.pooled_auc import AucSums
from reportgen.tasks import BinaryTask, MulticlassTask

NO_LABELS = "there are no labelled cases"
TOO_FEW_LABELS = "too few of the night's labels have arrived"
EMPTY_OR_PENDING = "some predictions are empty, and the cases that await a label cannot be counted yet"
NO_GROUP_SCORES = "the history keeps no scores by group"
MEAN_OF_NIGHTS = "it is the mean of the nights' values"
MEANS_OF_CASES = ("brier", "log_loss")  # so that the mean of the nights is the pooled value


def counts_only(model: ModelResult) -> ModelResult:
    """For a night whose labelled cases may not stand for it, so that no rate of theirs is passed on."""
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


def _empty_outputs(tally: Tally) -> int:
    return sum(each.cases for each in tally.excluded if each.reason in ("no prediction", "no score"))


def _without_coverage_contrast(part: SliceResult) -> SliceResult:
    contrasts = {name: own for name, own in part.detail.contrasts.items() if name != COVERAGE.name}
    return part.model_copy(update={"detail": part.detail.model_copy(update={"contrasts": contrasts})})


class Pool:
    """Measures nights that share a task. Counts go through the same code as any other report's cases."""

    def __init__(self, config: Config, classes: Sequence[str], binary: bool) -> None:
        self.config, self.classes, self.binary = at_threshold(config, None), tuple(classes), binary
        self.metrics = [metric_named(name) for name in nightly_metrics(config, binary)]
        self._codes = {label: code for code, label in enumerate(classes)}

    def view(self, nights: Sequence[Tally]) -> View:
        return self._subject(nights, [(night, night.cells, 0) for night in nights]).view

    def estimate(self, nights: Sequence[Tally], metric: Metric, view: View | None = None) -> Estimate:
        if metric is COVERAGE:
            return self._coverage(nights, view or self.view(nights))
        nights = [night for night in nights if night.cells]
        if not nights:
            return Estimate.missing(NO_LABELS)
        kept = nights[0].estimates.get(metric.name) if len(nights) == 1 else None
        if kept and nights[0].intervals == interval_settings(self.config):
            return kept
        if metric.needs is Needs.DECISIONS:
            return estimate(view or self.view(nights), metric)
        return self._from_scores(nights, metric)

    def _coverage(self, nights: Sequence[Tally], view: View) -> Estimate:
        empty = sum(map(_empty_outputs, nights))
        size = empty + sum(night.labelled for night in nights)
        if not size:
            return Estimate.missing(NO_LABELS)
        if empty and any(night.pending for night in nights):
            return Estimate.missing(EMPTY_OR_PENDING)
        return without_hits(counted_share(view, sum(night.answered for night in nights), size))

    def left_out(self, tally: Tally) -> dict[str, LeftOut]:
        """For the abstentions only: the history keeps no true class for a case without a prediction."""
        subjects = [self._subject([tally], [(tally, tally.cells, 0)])]
        subjects += [self._by_group(tally, slicing.column) for slicing in self.config.slicings]
        found = [lost for subject in subjects for lost in left_out([subject], self.config).values()]
        if not found:
            return {}
        readings = {scope: own for lost in reversed(found) for scope, own in lost.readings.items()}
        return {subjects[0].name: replace(found[0], readings=readings)}

    def share(self, view: View, label: str) -> Estimate:
        if not view.n:
            return Estimate.missing(NO_LABELS)
        return counted_share(view, view.support[self._codes[label]], view.n)

    def recall(self, view: View, label: str) -> Estimate:
        return estimate(view.against_rest(self._codes[label]), RECALL)

    def night(self, tally: Tally, is_held: bool) -> Night:
        view = self.view([tally])
        if is_held:
            return Night(date=tally.date, n=view.n, metrics=_withheld(m.name for m in self.metrics))
        metrics = {m.name: self.estimate([tally], m, view) for m in self.metrics}
        bare = {name: own.model_copy(update={"detail": None}) for name, own in metrics.items()}
        return Night(date=tally.date, n=view.n, metrics=bare)

    def period(self, nights: Sequence[Tally]) -> Period:
        view = self.view(nights)
        return Period(
            first=nights[0].date,
            last=nights[-1].date,
            nights=len(nights),
            n=view.n,
            pending=sum(night.pending for night in nights),
            metrics={metric.name: self.estimate(nights, metric, view) for metric in self.metrics},
            recalls={} if self.binary else {label: self.recall(view, label) for label in self.classes},
            shares={label: self.share(view, label) for label in self.classes[self.binary :]},
        )

    def model(self, tally: Tally) -> ModelResult:
        """From the history alone, so that a night reads the same when its logs are gone."""
        subject = self._subject([tally], [(tally, tally.cells, 0)])
        result = model_result(replace(subject, decided_by=tally.decided_by, threshold=tally.threshold))
        result = self._with_coverage(result, subject, tally)
        metrics = {
            name: own
            if tally.cells and metric_named(name).needs is Needs.DECISIONS and name != COVERAGE.name
            else self.estimate([tally], metric_named(name))
            for name, own in result.metrics.items()
        }
        detail = result.detail.model_copy(update={"scores": tally.scores, "direction": tally.setup.direction})
        groups = [part for slicing in self.config.slicings for part in self._slices(tally, slicing.column)]
        return result.model_copy(update={"metrics": metrics, "detail": detail, "slices": groups})

    def _with_coverage(self, result: ModelResult, subject: Subject, tally: Tally) -> ModelResult:
        """The history does not say which class or group an empty prediction belongs to."""
        return result if _empty_outputs(tally) else with_coverage(result, subject)

    def _by_group(self, tally: Tally, column: str) -> Subject:
        groups = [group for group in tally.groups if group.column == column]
        parts = [(tally, group.cells, code) for code, group in enumerate(groups)]
        return self._subject([tally], parts, column, tuple(group.value for group in groups))

    def _slices(self, tally: Tally, column: str) -> list[SliceResult]:
        if all(group.column != column for group in tally.groups):
            return []
        subject = self._by_group(tally, column)
        found = slices(subject)
        if _empty_outputs(tally):
            found = list(map(_without_coverage_contrast, found))
        else:
            found = groups_with_coverage(found, subject)
        reworded = {reasons.NO_SCORES: Estimate.missing(NO_GROUP_SCORES)} if tally.scores else {}
        return [
            part.model_copy(
                update={"metrics": {k: reworded.get(e.undefined or "", e) for k, e in part.metrics.items()}}
            )
            for part in found
        ]

    def _subject(
        self,
        nights: Sequence[Tally],
        parts: Iterable[tuple[Tally, list[Cell], int]],
        column: str | None = None,
        groups: tuple[str, ...] = (MISSING_GROUP,),
    ) -> Subject:
        """Each part is some of a night's cells, and the index of their group."""
        decides = any(night.decided_by for night in nights)
        counts: Counter[tuple[int, int, int]] = Counter()
        for night, cells, group in parts:
            codes = [0, 1] if self.binary or not cells else [self._codes[label] for label in night.classes]
            for truth, answer, n in cells:
                if answer != UNDECIDED or not decides:
                    counts[codes[truth], answer if answer == ABSTAINED else codes[max(answer, 0)], group] += n
        rows = np.array([(*key, n) for key, n in sorted(counts.items())], dtype=np.int64).reshape(-1, 4)
        truths, answers, in_group, count = rows.T.copy()
        (name,) = self.config.models
        sliced = {column: Grouping(groups, in_group)} if column else {}
        cases = Cases(truths, count, {name: Predictions(answers)}, sliced)
        subject = subject_of(
            name,
            Dataset((BinaryTask if self.binary else MulticlassTask)(self.classes), (cases,), Provenance()),
            self.config,
        )
        if counts and not decides:
            return replace(subject, view=subject.view.changed(predicted=None))
        risk = next((n.threshold.value for n in nights if n.threshold and n.scores == "probabilities"), 0)
        if self.config.costs is None and 0 < risk < 1:
            return replace(subject, view=subject.view.changed(costs=Costs(risk=risk)))
        return subject

    def _from_scores(self, nights: Sequence[Tally], metric: Metric) -> Estimate:
        if metric is ROC_AUC and (ranked := [night.ranks for night in nights if night.ranks]):
            sums = AucSums(*map(math.fsum, zip(*ranked, strict=True)))
            size = int(min(sums.positives, sums.negatives))
            if size < 2:
                return unbounded(sums.area, size, reasons.LONE_CASE)
            return bounded(sums.area, sums.limits(self.config.confidence), "within-nights", Basis(size=size))
        own = [night.estimates.get(metric.name, Estimate.missing(reasons.ONLY_BINARY)) for night in nights]
        known = [(e, night.answered) for e, night in zip(own, nights, strict=True) if not e.undefined]
        if not known:
            return own[-1]
        total = sum(n for _, n in known)
        value = sum(e.point * n for e, n in known) / total
        errors = [e.detail.se * n for e, n in known if e.detail and e.detail.se]
        if metric.name not in MEANS_OF_CASES or len(errors) < len(known) or math.isinf(value):
            return unbounded(value, total, MEAN_OF_NIGHTS)
        se = math.hypot(*errors) / total
        limits = bounded_wald(value, se, critical(self.config.confidence), (0, math.inf))
        return bounded(value, limits, "within-nights", Basis(size=total, se=se))
