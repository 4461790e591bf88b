"""The search for a threshold at which a model's answers would meet all their requirements."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reportgen.config import Config, Requirement
from reportgen.config.allowed import allowed_values
from reportgen.measure.compare.differences import ModelPair
from reportgen.measure.compare.pairs import group_pairs, model_pair
from reportgen.measure.estimators.estimates import estimate
from reportgen.measure.estimators.two_by_two import evaluate
from reportgen.measure.grouped import Groups
from reportgen.measure.missing.exclusions import left_out
from reportgen.measure.review.operating_points import ROUNDING, flagging_from, operating_point, short_cuts
from reportgen.measure.subject import Subject
from reportgen.measure.view import View
from reportgen.metrics import CountMetric, metric_named
from reportgen.metrics.roc_auc import ROC_AUC
from reportgen.results.comparisons import Comparison
from reportgen.results.estimate import Estimate
from reportgen.results.models import Threshold
from reportgen.results.passes import LevelledBaseline, OtherThreshold
from reportgen.stats.arrays import Bools, Floats, Numbers, dot

# Each try measures the cases again, so a large file gets few of them.
ROWS_TRIED, FEWEST_TRIES, MOST_TRIES = 5_000_000, 12, 200
MOST_SHARED = 0.5  # of a model's gain from a new threshold; if its baseline gains that too, it is no repair


@dataclass(frozen=True)
class Bar:
    """A requirement that a threshold bears on."""

    requirement: Requirement
    metric: CountMetric
    on_estimate: bool

    def admits(self, value: Numbers) -> Numbers:
        """Say whether a value satisfies it, or for `max_drop` a difference from the baseline."""
        floor, ceiling = allowed_values(self.requirement)
        return (floor - ROUNDING <= value) & (value <= ceiling + ROUNDING)

    def is_met_by(self, figure: Estimate | Comparison | None) -> bool:
        if isinstance(figure, Estimate):
            ends = (figure.point,) if self.on_estimate or figure.infinite else figure.limits
        elif figure and figure.difference is not None and not figure.detail.apparent:
            limits = None if figure.low is None or figure.high is None else (figure.low, figure.high)
            ends = (figure.difference,) if self.on_estimate else limits
        else:
            ends = None
        return ends is not None and all(map(self.admits, ends))


@dataclass(frozen=True)
class Check:
    """A bar, on all the cases or on one group."""

    bar: Bar
    view: View
    pair: ModelPair | None = None  # for `max_drop`

    def holds(self, cut: float | None = None) -> bool:
        """Apply the bar at a threshold, or else to the answers as they are."""
        metric, view = self.bar.metric, self.view if cut is None else flagging_from(self.view, cut)
        if self.pair:
            return self.bar.is_met_by(replace(self.pair, model=view).compare(metric))
        return self.bar.is_met_by(estimate(view.in_use(metric), metric))

    def could_hold(self, cuts: Floats) -> Bools:
        """Mark the thresholds at which the estimate reaches the bar, as it must if its interval is to.

        A `max_drop` that fails now must be mended in full: a search can always use up the margin.
        """
        metric = self.bar.metric
        before = estimate(self.pair.baseline.in_use(metric), metric).point if self.pair else 0.0
        with np.errstate(divide="ignore", invalid="ignore"):
            values = evaluate(self.view.in_use(metric), metric, self.view.ranking.cells(cuts))
            if self.is_dropped:
                return np.asarray(metric.gain(before, values) >= -ROUNDING)
            return np.asarray(self.bar.admits(values - before))

    @cached_property
    def is_dropped(self) -> bool:
        return self.pair is not None and not self.holds()


def other_threshold(subject: Subject, baseline: Subject, config: Config) -> OtherThreshold | None:
    view = subject.view
    if not view.task.has_positive_class or view.scores is None or not view.support.all():
        return None
    bars = _bars(subject, baseline, config)
    # Without stated costs, a threshold sets the price of a false alarm, and so changes what is required.
    if any(b.metric.priced_by and not view.settings.costs.gives(b.metric.priced_by) for b in bars.values()):
        return None
    checks = [check for bar in bars.values() for check in _checks(bar, subject, baseline)]
    if not all(check.view.n for check in checks) or all(check.holds() for check in checks):
        return None
    if any(check.is_dropped for check in checks) and _ranks_worse(subject, baseline):
        return None
    cuts = short_cuts(view)
    if subject.threshold and subject.threshold.capacity:  # there is no room for more flags
        cuts = cuts[cuts >= subject.sign * subject.threshold.value]
    cuts = cuts[np.all([check.could_hold(cuts) for check in checks], axis=0)]
    for cut in _nearest_first(cuts, view):
        if failed := next((check for check in checks if not check.holds(cut)), None):
            checks.sort(key=lambda check: check is not failed)  # it is the likeliest to fail again
            continue
        threshold = Threshold(value=subject.sign * cut + 0.0, source="config")
        moved = replace(subject, view=flagging_from(view, cut), threshold=threshold)
        gaps = (bar for bar in bars.values() if bar.requirement.is_gap)
        meets_gaps = all(bar.is_met_by(Groups(moved, bar.requirement).gap()) for bar in gaps)
        if meets_gaps and _holds_on_every_reading(bars, moved, baseline):
            if _is_unfair(subject, moved, baseline, bars):
                return None
            now = None if view.predicted is None else operating_point(view)
            return OtherThreshold(value=threshold.value, then=operating_point(moved.view), now=now)
    return None


def _ranks_worse(subject: Subject, baseline: Subject) -> bool:
    has_scores = baseline.view.scores is not None
    return has_scores and model_pair(subject, baseline).compare(ROC_AUC).gain_limits[1] < 0


def unequal_pass(subject: Subject, baseline: Subject, config: Config) -> LevelledBaseline | None:
    """Find a `max_drop` gate that a worse model meets only since the two have different thresholds."""
    own, other = subject.threshold, baseline.threshold
    if not (subject.view.task.has_positive_class and own and other) or own.value == other.value:
        return None
    return next(
        (own for own in _levelled(subject, baseline, _bars(subject, baseline, config)) if own.is_ahead), None
    )


def _is_unfair(subject: Subject, moved: Subject, baseline: Subject, bars: dict[int, Bar]) -> bool:
    """Say whether a new threshold passes only because the baseline is denied the same move."""
    for levelled in _levelled(moved, baseline, bars):
        metric = metric_named(levelled.remaining.metric)
        before, after = (estimate(own.view.in_use(metric), metric).point for own in (subject, moved))
        if levelled.is_ahead or levelled.gain >= MOST_SHARED * metric.gain(before, after):
            return True
    return False


def _levelled(subject: Subject, baseline: Subject, bars: dict[int, Bar]) -> Iterator[LevelledBaseline]:
    """Judge the gates that are met again, against a baseline that flags as large a share of the cases."""
    drops = [(bar, drop) for bar in bars.values() if (drop := bar.requirement.max_drop) is not None]
    if not drops or baseline.view.scores is None or baseline.view.predicted is None:
        return
    pair = model_pair(subject, baseline)
    if (cut := _levelling_cut(pair)) is None:
        return
    levelled = replace(pair, baseline=flagging_from(pair.baseline, cut))
    for bar, drop in drops:
        now, then = pair.compare(bar.metric), levelled.compare(bar.metric)
        is_owed = bar.is_met_by(now) and not bar.is_met_by(then) and then.gain < now.gain
        if is_owed and bar.requirement.group is None:
            value = baseline.sign * cut + 0.0
            yield LevelledBaseline(value=value, gain=now.gain - then.gain, remaining=then, max_drop=drop)


def _levelling_cut(pair: ModelPair) -> float | None:
    """Move towards the model's share of flags, and never past it, as tied scores could make one do."""
    views = pair.model, pair.baseline
    if not all(view.support.all() for view in views):
        return None
    goal, start = (dot(view.mass, view.predicted == 1) / view.mass.sum() for view in views)
    cuts = short_cuts(pair.baseline)
    tp, fp, fn, tn = pair.baseline.ranking.cells(cuts)
    shares = (tp + fp) / (tp + fp + fn + tn)
    between = np.flatnonzero((shares - start) * (goal - shares) >= -ROUNDING)
    return float(cuts[between[np.abs(shares[between] - goal).argmin()]]) if len(between) else None


def _bars(subject: Subject, baseline: Subject, config: Config) -> dict[int, Bar]:
    """Return the bars by their place in the config."""
    return {
        index: Bar(requirement, metric, (requirement.judge or config.judge) == "estimate")
        for index, requirement in enumerate(config.require)
        if isinstance(metric := metric_named(requirement.metric), CountMetric)
        if requirement.is_for(subject.name)
        if not requirement.advisory and (requirement.max_drop is None or subject is not baseline)
    }


def _checks(bar: Bar, subject: Subject, baseline: Subject) -> Iterator[Check]:
    column = bar.requirement.in_each
    if bar.requirement.is_gap or (column and column not in subject.cases.slices):
        return
    if bar.requirement.max_drop is not None:
        whole = model_pair(subject, baseline)
        pool = subject.view.settings.pools.get(bar.requirement)
        pairs = group_pairs(whole, subject, baseline, column, pool) if column else [("", whole)]
        yield from (Check(bar, pair.model, pair) for value, pair in pairs if bar.requirement.covers(value))
    elif column is None:
        yield Check(bar, subject.view)
    else:
        yield from (
            Check(bar, subject.view.group(own)) for own in Groups(subject, bar.requirement).rows.values()
        )


def _nearest_first(cuts: Floats, view: View) -> list[float]:
    """Order the thresholds by how many answers they change, and try the distant ones more sparsely."""
    if not len(cuts):
        return []
    tp, fp, fn, _ = view.ranking.cells(cuts)
    if view.predicted is None:
        distance = fp / view.class_mass[0] + fn / view.class_mass[1]  # from a perfect model
    else:
        distance = np.abs(tp + fp - dot(view.mass, view.predicted))
    tries = min(max(ROWS_TRIED // len(view.truth), FEWEST_TRIES), MOST_TRIES)
    places = np.unique(np.geomspace(1, len(cuts), tries).round().astype(np.int64)) - 1
    return [float(cut) for cut in cuts[np.argsort(distance, kind="stable")[places]]]


def _holds_on_every_reading(bars: dict[int, Bar], moved: Subject, baseline: Subject) -> bool:
    lost = left_out([moved] if moved.name == baseline.name else [baseline, moved]).get(moved.name)
    return all(
        bars[index].is_met_by(reading.estimate or reading.comparison)
        for (index, _), readings in (lost.readings.items() if lost else ())
        for reading in (readings if index in bars else ())
    )
