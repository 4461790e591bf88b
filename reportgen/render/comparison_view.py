"""The differences between models, arranged for the templates."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from reportgen.metrics import Better, metric_named
from reportgen.render.model_view import ModelView
from reportgen.render.view import ReportView
from reportgen.results.choices import Choice, shows_difference
from reportgen.results.comparisons import ALSO_SHOWN, Comparison, Moves, Pair

Reading = Literal["better", "worse", "differs", "unclear", "untested"]


@dataclass(frozen=True)
class BreakEven:
    """One model misses less and the other raises fewer false alarms, so a price decides between them."""

    misses_less: ModelView
    alarms_less: ModelView
    ratio: float  # the price of a miss, in false alarms, at which they cost the same


class ComparisonView:
    def __init__(self, report: ReportView) -> None:
        self._report, self._detail = report, report.results.detail
        self.pairs = [pair for pair in self._detail.pairs if pair.baseline == report.baseline.name]
        self.paired = all(pair.paired for pair in self.pairs)
        self.choices = {choice.priority: choice for choice in self._detail.choices}
        self.choice = self.choices.get(report.priority.name)
        self.shifts = self._detail.shifts
        is_release = report.settings.report == "release"
        self.setbacks = [shift for shift in self.shifts if shift.shown and is_release]

    @cached_property
    def metrics(self) -> list[str]:
        """The priority's metrics, then the gated ones, where a difference exists."""
        named = [*self._report.priority.metrics, *(r.metric for r in self._report.results.requirements)]
        named += ALSO_SHOWN.get(self._report.settings.report, ())
        compared = {c.metric for pair in self.pairs for c in pair.comparisons if c.difference is not None}
        return [name for name in dict.fromkeys(named) if name in compared]

    @cached_property
    def comparisons(self) -> list[Comparison]:
        return [c for pair in self.pairs for c in pair.comparisons if c.metric in self.metrics]

    @cached_property
    def incomparable(self) -> list[Comparison]:
        """The priority's metrics that have no difference for any model."""
        return [
            c
            for pair in self.pairs[:1]
            for c in pair.comparisons
            if c.metric in self._report.priority.metrics and c.metric not in self.metrics
        ]

    @cached_property
    def lost_classes(self) -> list[str]:
        """Those that a release's candidate never predicts, though the baseline does."""

        def never(model: ModelView) -> list[str]:
            finding = model.finding("weak-class")
            return list(finding.detail["never_predicted"]) if finding else []

        report = self._report
        is_release = report.settings.report == "release" and report.several
        return [label for label in never(report.focus) if is_release and label not in never(report.baseline)]

    def on(self, pair: Pair, metric: str) -> Comparison | None:
        return next((c for c in pair.comparisons if c.metric == metric and c.difference is not None), None)

    def pair_of(self, model: ModelView) -> Pair | None:
        return next((pair for pair in self.pairs if pair.model == model.name), None)

    def between(self, model: str, other: str, metric: str) -> Comparison | None:
        """The first model's value minus the other's, whichever way round it was measured."""
        pair = next(pair for pair in self._detail.pairs if {pair.model, pair.baseline} == {model, other})
        comparison = self.on(pair, metric)
        return comparison and self.from_side_of(model, comparison)

    def from_side_of(self, model: str, comparison: Comparison) -> Comparison:
        if comparison.model == model:
            return comparison
        ends = {"difference": comparison.difference, "low": comparison.high, "high": comparison.low}
        negated = {key: None if value is None else -value for key, value in ends.items()}
        detail = comparison.detail.model_copy(
            update={"baseline_value": (self.ends(comparison) or (0, None))[1]}
        )
        return comparison.model_copy(
            update={"model": model, "baseline": comparison.model, "detail": detail, **negated}
        )

    def ends(self, comparison: Comparison) -> tuple[float, float] | None:
        """The baseline's value and the model's, on the cases that were compared."""
        before, change = comparison.detail.baseline_value, comparison.difference
        return None if before is None or change is None else (before, round(before + change, 14))

    def reading(self, comparison: Comparison) -> Reading:
        if comparison.low is None or comparison.detail.too_few or comparison.detail.apparent:
            return "untested"
        if not shows_difference(comparison, self._report.settings.confidence, comparison.detail.holm_p):
            return "unclear"
        if metric_named(comparison.metric).better is Better.NEARER:
            return "differs"  # a difference in value says nothing of which is nearer the ideal
        return "better" if metric_named(comparison.metric).gain(0.0, comparison.difference) > 0 else "worse"

    def losses(self, model: str, other: str) -> list[str]:
        """The priority metrics on which the first model is shown to be worse."""
        compared = (self.between(model, other, metric) for metric in self._report.priority.metrics)
        return [c.metric for c in compared if c and self.reading(c) == "worse"]

    def worst_case(self, comparison: Comparison) -> float:
        """The largest loss that the interval allows; 0 or less if it allows none."""
        if metric_named(comparison.metric).better is Better.NEARER:
            return 0.0
        limits = [limit for limit in (comparison.low, comparison.high) if limit is not None]
        return max(
            (-float(metric_named(comparison.metric).gain(0.0, limit)) for limit in limits), default=0.0
        )

    def moves(self, pair: Pair) -> list[Moves]:
        """Among the positives, then the negatives; for multiclass, among all cases."""
        if self._report.binary:
            return [
                pair.moves.get(label, Moves(mended=0, broken=0)) for label in reversed(self._report.classes)
            ]
        moves = pair.moves.values()
        return [Moves(mended=sum(m.mended for m in moves), broken=sum(m.broken for m in moves))]

    def winner(self, choice: Choice) -> ModelView | None:
        return self._report.by_name[choice.remaining[0]] if len(choice.remaining) == 1 else None

    def deciding(self, choice: Choice) -> Comparison:
        """The comparison that put out the last rival, from the side of the model that won it."""
        loser, comparison = list(choice.beaten.items())[-1]
        return self.from_side_of(
            comparison.baseline if loser == comparison.model else comparison.model, comparison
        )

    @cached_property
    def reversals(self) -> dict[str, list[str]]:
        """For each model that the priority does not pick, the other priorities that would."""
        picked = defaultdict(list)
        for preset in self._report.other_priorities:
            remaining = self.choices[preset.name].remaining
            if len(remaining) == 1 and self.choice and remaining != self.choice.remaining:
                picked[remaining[0]].append(preset.name)
        return dict(picked)

    @cached_property
    def rivals(self) -> tuple[ModelView, ModelView]:
        """The model in focus and its nearest rival: one still in the running, or else the last one out."""
        assert self.choice
        focus = self._report.focus
        names = [*self.choice.remaining, *reversed(self.choice.beaten)]
        return focus, self._report.by_name[next(name for name in names if name != focus.name)]

    @cached_property
    def unseparated(self) -> Comparison | None:
        """The lead metric's difference between two models that are both still in the running."""
        assert self.choice
        first, second = sorted(self.choice.remaining, key=lambda name: name != self._report.focus.name)[:2]
        if first == self._report.baseline.name:  # subtracted, as everywhere else
            first, second = second, first
        return self.between(first, second, self._report.lead)

    @cached_property
    def break_even(self) -> BreakEven | None:
        rates = self._rival_rates
        if rates is None:
            return None
        (misses, alarms), (first, second) = rates, self.rivals
        if misses * alarms >= 0:
            return None
        return BreakEven(*((first, second) if misses < 0 else (second, first)), abs(alarms / misses))

    @cached_property
    def cheaper_at_any_price(self) -> ModelView | None:
        rates = self._rival_rates
        if rates is None or not any(rates) or rates[0] * rates[1] < 0:
            return None
        return self.rivals[0 if sum(rates) < 0 else 1]

    @cached_property
    def _rival_rates(self) -> tuple[float, float] | None:
        """How many more misses and false alarms per case the first rival makes, at one prevalence."""
        first, second = self.rivals
        if not first.rates or not second.rates or not (other := second.rates_at(first.prevalence)):
            return None
        return round(first.rates.fn - other.fn, 14), round(first.rates.fp - other.fp, 14)

    @cached_property
    def methods(self) -> dict[tuple[str, str | None], list[str]]:
        """Each interval and test that a shown comparison used, with its metrics."""
        used: dict[tuple[str, str | None], dict[str, None]] = defaultdict(dict)
        others = [self.choices[preset.name] for preset in self._report.other_priorities if self.choices]
        for comparison in (*self.comparisons, *(self.deciding(c) for c in others if self.winner(c))):
            if comparison.detail.method:
                used[comparison.detail.method, comparison.detail.test][comparison.metric] = None
        return {method: list(names) for method, names in used.items()}
