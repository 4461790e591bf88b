"""The differences between models, arranged for the templates."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from reportgen.metrics import Better, metric_named
from reportgen.render.model_view import ModelView
from reportgen.render.view import ReportView
from reportgen.results.choices import Choice, shows_difference
from reportgen.results.comparisons import Comparison, DiscordantPairs, Family, Pair, PartComparison
from reportgen.results.families import ALSO_SHOWN

Reading = Literal["better", "worse", "differs", "unclear", "untested"]
MOST_MODELS_WITH_EVERY_PAIR = 5


@dataclass(frozen=True)
class Correction:
    """One application of Holm's method."""

    family: Family
    every_pair: bool  # or only those with the baseline
    tests: int
    metrics: list[str]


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
    def _named(self) -> list[str]:
        return [*self._report.priority.metrics, *(r.metric for r in self._report.results.requirements)]

    def _shown(self, pairs: list[Pair]) -> list[Comparison]:
        """The differences on the priority's metrics, then on the gated ones."""
        metrics = dict.fromkeys([*self._named, *ALSO_SHOWN.get(self._report.settings.report, ())])
        return [c for metric in metrics for pair in pairs if (c := self.on(pair, metric))]

    @cached_property
    def comparisons(self) -> list[Comparison]:
        """Those with the baseline."""
        return self._shown(self.pairs)

    @cached_property
    def metrics(self) -> list[str]:
        return list(dict.fromkeys(comparison.metric for comparison in self.comparisons))

    @cached_property
    def among_others(self) -> list[Comparison]:
        """Those without the baseline. Among many models, only the pairs that the choice rests on."""
        pairs = [pair for pair in self._detail.pairs if pair.baseline != self._report.baseline.name]
        if self.choice and len(self._report.models) > MOST_MODELS_WITH_EVERY_PAIR:
            defeats = {(c.model, c.baseline) for c in self.choice.beaten.values()}
            running = set(self.choice.remaining)
            pairs = [p for p in pairs if (p.model, p.baseline) in defeats or {p.model, p.baseline} <= running]
        return self._shown(pairs)

    @cached_property
    def behind_picks(self) -> list[tuple[str, Comparison]]:
        """Each other priority, with each comparison that puts a model out under it."""
        return [
            (preset.name, comparison)
            for preset in self._report.other_priorities
            if preset.name in self.choices and (preset.name != "cost" or self._report.settings.costs)
            for comparison in reversed(self.choices[preset.name].beaten.values())
        ]

    @cached_property
    def _in_parts(self) -> list[tuple[PartComparison, Comparison]]:
        return [(part, c) for pair in self.pairs for part in pair.parts for c in part.watched(self._named)]

    @cached_property
    def compared_in_parts(self) -> list[str]:
        """The metrics that have a difference in some slice or class."""
        return list(dict.fromkeys(c.metric for _, c in self._in_parts if c.difference is not None))

    @cached_property
    def tested_in_parts(self) -> list[Comparison]:
        return [comparison for _, comparison in self._in_parts if comparison.is_tested]

    @cached_property
    def not_compared_in_parts(self) -> dict[str, list[PartComparison]]:
        """By metric, the slices and classes in which some model has no difference from the baseline."""
        missing: dict[str, dict[tuple[str | None, str], PartComparison]] = defaultdict(dict)
        for part, comparison in self._in_parts:
            if comparison.difference is None:
                missing[comparison.metric][part.column, part.value] = part
        return {metric: list(parts.values()) for metric, parts in missing.items()}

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
        """The two models' difference, the way round that the tables give it."""
        pair = next(pair for pair in self._detail.pairs if {pair.model, pair.baseline} == {model, other})
        return self.on(pair, metric)

    def ends(self, comparison: Comparison) -> tuple[float, float] | None:
        """The baseline's value and the model's, on the cases that were compared."""
        before, change = comparison.detail.baseline_value, comparison.difference
        return None if before is None or change is None else (before, round(before + change, 14))

    def raw_p(self, comparison: Comparison) -> float | None:
        return comparison.p_to_correct(self._report.settings.confidence)

    def reading(self, comparison: Comparison) -> Reading:
        """How the comparison's model stands to the one that is subtracted."""
        if not comparison.is_tested:
            return "untested"
        if not shows_difference(comparison, self._report.settings.confidence):
            return "unclear"
        if metric_named(comparison.metric).better is Better.NEARER and comparison.detail.distance_p is None:
            return "differs"  # a difference in value says nothing of which is nearer the ideal
        return "better" if comparison.gain > 0 else "worse"

    def favoured(self, comparison: Comparison) -> str | None:
        """The model that is shown to be the better of the two."""
        return {"better": comparison.model, "worse": comparison.baseline}.get(self.reading(comparison))

    def losses(self, model: str, other: str) -> list[str]:
        """The priority metrics on which the first model is shown to be worse."""
        compared = (self.between(model, other, metric) for metric in self._report.priority.metrics)
        return [c.metric for c in compared if c and self.favoured(c) == other]

    def worst_case(self, model: str, comparison: Comparison) -> float:
        """The largest loss to this model that the interval allows; 0 or less if it allows none."""
        metric, sign = metric_named(comparison.metric), 1 if model == comparison.model else -1
        if metric.better is Better.NEARER or not comparison.is_tested:
            return 0.0
        limits = [limit for limit in (comparison.low, comparison.high) if limit is not None]
        return max(-float(metric.gain(0.0, sign * limit)) for limit in limits)

    def tested_among(self, models: list[str]) -> list[str]:
        """The priority metrics that were tested between some two of these models."""
        pairs = [pair for pair in self._detail.pairs if {pair.model, pair.baseline} <= set(models)]
        tested = {c.metric for pair in pairs for c in pair.comparisons if c.is_tested}
        return [metric for metric in self._report.priority.metrics if metric in tested]

    def moves(self, pair: Pair) -> list[DiscordantPairs]:
        """Among the positives, then the negatives; for multiclass, among all cases."""
        if self._report.task.has_positive_class:
            return [
                pair.moves.get(label, DiscordantPairs(mended=0, broken=0))
                for label in reversed(self._report.classes)
            ]
        moves = pair.moves.values()
        return [DiscordantPairs(mended=sum(m.mended for m in moves), broken=sum(m.broken for m in moves))]

    def winner(self, choice: Choice) -> ModelView | None:
        return self._report.by_name[choice.remaining[0]] if len(choice.remaining) == 1 else None

    def deciding(self, choice: Choice) -> Comparison | None:
        """The winner's comparison with its nearest rival; None if the requirements left it no rival."""
        won = (c for c in reversed(choice.beaten.values()) if choice.remaining[0] in (c.model, c.baseline))
        return next(won, None) if len(choice.remaining) == 1 else None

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
    def contenders(self) -> tuple[ModelView, ModelView]:
        """The model in focus and its nearest rival: one still in the running, or else the last one out."""
        assert self.choice
        focus = self._report.focus
        names = [*self.choice.remaining, *reversed(self.choice.beaten), *self.choice.ruled_out]
        return focus, self._report.by_name[next(name for name in names if name != focus.name)]

    @cached_property
    def unseparated(self) -> Comparison | None:
        """The lead metric's difference between two models that are both still in the running."""
        assert self.choice
        first, second = sorted(self.choice.remaining, key=lambda name: name != self._report.focus.name)[:2]
        return self.between(first, second, self._report.lead)

    @cached_property
    def secondary_wins(self) -> list[Comparison]:
        """Differences shown between models that the primary comparison does not separate."""
        if not self.choice or not self.choice.primary_only:
            return []
        running, metrics = set(self.choice.remaining), self._report.priority.metrics[1:]
        return [
            c
            for c in (*self.comparisons, *self.among_others)
            if c.metric in metrics and {c.model, c.baseline} <= running and self.favoured(c)
        ]

    @cached_property
    def break_even(self) -> BreakEven | None:
        rates = self._rival_rates
        if rates is None:
            return None
        (misses, alarms), (first, second) = rates, self.contenders
        if misses * alarms >= 0:
            return None
        return BreakEven(*((first, second) if misses < 0 else (second, first)), abs(alarms / misses))

    @cached_property
    def cheaper_at_any_price(self) -> ModelView | None:
        rates = self._rival_rates
        if rates is None or not any(rates) or rates[0] * rates[1] < 0:
            return None
        return self.contenders[0 if sum(rates) < 0 else 1]

    @cached_property
    def _rival_rates(self) -> tuple[float, float] | None:
        """How many more misses and false alarms per case the first rival makes, at one prevalence."""
        first, second = self.contenders
        if not first.rates or not second.rates or not (other := second.rates_at(first.prevalence)):
            return None
        return round(first.rates.fn - other.fn, 14), round(first.rates.fp - other.fp, 14)

    @cached_property
    def methods(self) -> dict[tuple[str, str | None], list[str]]:
        """Each interval and test that a shown comparison used, with its metrics."""
        used: dict[tuple[str, str | None], dict[str, None]] = defaultdict(dict)
        picks = (comparison for _, comparison in self.behind_picks)
        for comparison in (*self.comparisons, *self.among_others, *picks, *self.tested_in_parts):
            if comparison.detail.method:
                test = (comparison.detail.test or "implied") if comparison.is_tested else None
                used[comparison.detail.method, test][comparison.metric] = None
        return {method: list(names) for method, names in used.items()}

    @cached_property
    def corrections(self) -> list[Correction]:
        """The families behind the corrected p-values of the differences in all cases."""
        families: dict[tuple[Family, bool, int], dict[str, None]] = defaultdict(dict)
        for comparison in (*self.comparisons, *self.among_others):
            detail, every_pair = comparison.detail, comparison.baseline != self._report.baseline.name
            if detail.family and detail.tests:
                families[detail.family, every_pair, detail.tests][comparison.metric] = None
        return [Correction(*family, list(metrics)) for family, metrics in families.items()]

    @cached_property
    def tested_for_distance(self) -> list[str]:
        """The metrics whose printed p-values are for the distance from an ideal value."""
        picks = (comparison for _, comparison in self.behind_picks)
        shown = (*self.comparisons, *self.among_others, *picks, *self.tested_in_parts)
        return list(dict.fromkeys(c.metric for c in shown if c.is_tested and c.detail.distance_p is not None))
