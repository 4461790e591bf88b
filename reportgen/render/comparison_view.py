"""The differences between models, arranged for the templates."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from reportgen.judge.differences import Differences
from reportgen.judge.statements import Statement
from reportgen.judge.statements.contrasts import Fragile, borderline, fragile
from reportgen.judge.statements.costs import cost_comparison
from reportgen.metrics import Needs, metric_named
from reportgen.render.model_view import ModelView
from reportgen.render.view import ReportView
from reportgen.results.comparisons import Comparison, DiscordantPairs, Family, Pair, PartComparison
from reportgen.results.families import ALSO_SHOWN

AMPLE_FOR_RANKING = 100
MOST_MODELS_WITH_EVERY_PAIR = 5


@dataclass(frozen=True)
class Correction:
    """One application of Holm's method."""

    family: Family
    every_pair: bool  # or only those with the baseline
    tests: int
    metrics: list[str]


class ComparisonView(Differences):
    def __init__(self, report: ReportView) -> None:
        super().__init__(report.results)
        self._report, self.choice, self.shifts = report, report.choice, report.shifts
        self.pairs = [pair for pair in self._detail.pairs if pair.baseline == report.baseline.name]
        self.paired = all(pair.paired for pair in self.pairs)
        self.choices = {choice.priority: choice for choice in self._detail.choices}

    @cached_property
    def _named(self) -> list[str]:
        required = (r.metric for r in self._report.results.requirements if r.label is None)
        return [*self._report.priority.metrics, *required]

    @cached_property
    def in_classes(self) -> list[tuple[str, Comparison]]:
        """List the differences from the baseline on what is required of a class, with the class."""
        required = {(r.label, r.metric) for r in self._report.results.requirements}
        parts = (part for pair in self.pairs for part in pair.parts if part.column is None)
        return [(own.value, c) for own in parts for c in own.comparisons if (own.value, c.metric) in required]

    def _shown(self, pairs: list[Pair]) -> list[Comparison]:
        """List the differences on the priority's metrics, then on the gated ones."""
        metrics = dict.fromkeys([*self._named, *ALSO_SHOWN.get(self._report.settings.report, ())])
        return [c for metric in metrics for pair in pairs if (c := self.on(pair, metric))]

    @cached_property
    def comparisons(self) -> list[Comparison]:
        """List the differences from the baseline."""
        return self._shown(self.pairs)

    @cached_property
    def metrics(self) -> list[str]:
        return list(dict.fromkeys(comparison.metric for comparison in self.comparisons))

    @cached_property
    def among_others(self) -> list[Comparison]:
        """List the differences between the other models; among many, only those that the choice rests on."""
        pairs = [pair for pair in self._detail.pairs if pair.baseline != self._report.baseline.name]
        if self.choice and len(self._report.models) > MOST_MODELS_WITH_EVERY_PAIR:
            defeats = {(c.model, c.baseline) for c in self.choice.beaten.values()}
            running = set(self.choice.remaining)
            pairs = [p for p in pairs if (p.model, p.baseline) in defeats or {p.model, p.baseline} <= running]
        return self._shown(pairs)

    @cached_property
    def behind_picks(self) -> list[tuple[str, Comparison]]:
        """Pair each other priority with each comparison that puts a model out under it."""
        return [
            (preset.name, comparison)
            for preset in self._report.other_priorities
            if preset.name in self.choices
            if metric_named(preset.metrics[0]).priced_by != "costs" or self._report.settings.costs is not None
            for comparison in reversed(self.choices[preset.name].beaten.values())
        ]

    @cached_property
    def _in_parts(self) -> list[tuple[PartComparison, Comparison]]:
        watched = self._report.results.watched_metrics
        return [(part, c) for pair in self.pairs for part in pair.parts for c in part.watched(watched)]

    @cached_property
    def compared_in_parts(self) -> list[str]:
        """List the metrics that have a difference in some slice or class."""
        return list(dict.fromkeys(c.metric for _, c in self._in_parts if c.difference is not None))

    @cached_property
    def columns_in_parts(self) -> list[str]:
        return list(dict.fromkeys(own.column for own, _ in self._in_parts if own.column))

    @cached_property
    def only_gated(self) -> list[str]:
        """List the columns in which nothing is compared but what a gate names."""
        return list(dict.fromkeys(own.column for own, _ in self._in_parts if own.column and own.only_gated))

    @cached_property
    def tested_in_parts(self) -> list[Comparison]:
        return [comparison for _, comparison in self._in_parts if comparison.is_tested]

    @cached_property
    def not_compared_in_parts(self) -> dict[str, list[PartComparison]]:
        """List, by metric, the slices and classes in which some model has no difference from the baseline."""
        missing: dict[str, dict[tuple[str | None, str], PartComparison]] = defaultdict(dict)
        for part, comparison in self._in_parts:
            if comparison.difference is None:
                missing[comparison.metric][part.column, part.value] = part
        return {metric: list(parts.values()) for metric, parts in missing.items()}

    @cached_property
    def incomparable(self) -> list[Comparison]:
        """List the priority's metrics that have no difference for any model."""
        return [
            c
            for pair in self.pairs[:1]
            for c in pair.comparisons
            if c.metric in self._report.priority.metrics and c.metric not in self.metrics
        ]

    @property
    def too_few_to_rank(self) -> Literal["clusters", "cases"] | None:
        """Name what the smallest class has too few of for the interval of a difference in ranking to hold."""
        ranked = [c.detail for c in self.comparisons if metric_named(c.metric).needs is Needs.SCORES]
        clusters = [detail.units for detail in ranked if detail.units]
        if any(n < AMPLE_FOR_RANKING for n in clusters or [detail.size for detail in ranked]):
            return "clusters" if clusters else "cases"
        return None

    def pair_of(self, model: ModelView) -> Pair | None:
        return next((pair for pair in self.pairs if pair.model == model.name), None)

    @staticmethod
    def room_for(name: str) -> float:
        """Give a heading the width, in ems, of its longest word. Only a very long word is then broken."""
        return round(0.62 * min(max([7, *map(len, name.split())]), 12), 1)

    def ends(self, comparison: Comparison) -> tuple[float, float] | None:
        """Return the baseline's value and the model's, on the cases that were compared."""
        before, change = comparison.detail.baseline_value, comparison.difference
        return None if before is None or change is None else (before, round(before + change, 14))

    def values(self, comparison: Comparison) -> tuple[float, float]:
        """Return the ends, or else each model's own value."""
        models = (self._report.by_name[name] for name in (comparison.baseline, comparison.model))
        before, after = (model.shown(comparison.metric).point for model in models)
        return self.ends(comparison) or (before, after)

    def paired_cases(self, comparison: Comparison) -> int | None:
        """Count the cases behind a paired difference: for a proportion, its denominator."""
        if table := comparison.detail.table:
            return sum(dict(table).values())
        models = [self._report.by_name[name] for name in (comparison.model, comparison.baseline)]
        is_binary = self._report.task.has_positive_class
        if is_binary and comparison.metric in ("recall", "specificity"):
            return comparison.detail.size
        if metric_named(comparison.metric).counts_unanswered or not any(own.abstained for own in models):
            return models[0].n + models[0].abstained
        if stored := self.among([comparison.model, comparison.baseline])[0].both_answered:
            return stored
        parts = ("recall", "specificity") if is_binary else ("accuracy",)
        found = [self.between(comparison.model, comparison.baseline, name) for name in parts]
        return sum(own.detail.size for own in found if own) if all(found) else None

    @property
    def fragile(self) -> Fragile | None:
        return fragile(self._report.headline.pick, self._report.settings.confidence)

    def is_borderline(self, comparison: Comparison) -> bool:
        return borderline(comparison, self._report.settings.confidence)

    def raw_p(self, comparison: Comparison) -> float | None:
        return comparison.p_to_correct(self._report.settings.confidence)

    def moves(self, pair: Pair) -> list[DiscordantPairs]:
        """Count the changed answers among the positives and the negatives, or else among all cases."""
        if self._report.task.has_positive_class:
            return [
                pair.moves.get(label, DiscordantPairs(mended=0, broken=0))
                for label in reversed(self._report.classes)
            ]
        moves = pair.moves.values()
        return [DiscordantPairs(mended=sum(m.mended for m in moves), broken=sum(m.broken for m in moves))]

    @cached_property
    def reversals(self) -> dict[str, list[str]]:
        """List, for each model that the priority does not pick, the other priorities that would."""
        picked = defaultdict(list)
        for preset in self._report.other_priorities:
            remaining = self.choices[preset.name].remaining
            if len(remaining) == 1 and self.choice and remaining != self.choice.remaining:
                picked[remaining[0]].append(preset.name)
        return dict(picked)

    @property
    def dropping_the_pick(self) -> list[str]:
        """List the other priorities that keep none of the models that this one does."""
        kept = set(self.choice.remaining if self.choice else ())
        names = (preset.name for preset in self._report.other_priorities)
        return [name for name in names if kept.isdisjoint(self.choices[name].remaining)]

    @property
    def cost_comparison(self) -> Statement | None:
        """Compare the model in focus with its nearest rival that the requirements leave in."""
        assert self.choice
        if self._report.settings.price_columns:  # counts then say nothing of which is the cheaper
            return None
        focus, names = self._report.focus, [*self.choice.remaining, *reversed(self.choice.beaten)]
        rival = next((self._report.by_name[name] for name in names if name != focus.name), None)
        if focus.rates and rival and rival.rates and (rates := rival.rates_at(focus.prevalence)):
            return cost_comparison(focus.name, focus.rates, rival.name, rates)
        return None

    @cached_property
    def _printed(self) -> list[Comparison]:
        """List the comparisons that the pages rest on. An appendix gives none within a class."""
        report, picks = self._report, [comparison for _, comparison in self.behind_picks]
        parts = self.tested_in_parts
        if report.is_appendix:
            picks = picks if report.shows("other_priorities") else []
            parts = [
                c for part, c in self._in_parts if c.is_tested and part.column and report.shows("subgroups")
            ]
        return [*self.comparisons, *self.among_others, *picks, *parts]

    @cached_property
    def methods(self) -> dict[tuple[str, str | None], list[str]]:
        """Return each interval and test that a shown comparison used, with its metrics."""
        used: dict[tuple[str, str | None], dict[str, None]] = defaultdict(dict)
        for comparison in self._printed:
            if comparison.detail.method:
                test = (comparison.detail.test or "implied") if comparison.is_tested else None
                used[comparison.detail.method, test][comparison.metric] = None
        # A metric that is tested only in some places is listed once, with its test.
        tested = {(method, name) for (method, test), names in used.items() if test for name in names}
        listed = {
            key: [n for n in names if key[1] or (key[0], n) not in tested] for key, names in used.items()
        }
        return {key: names for key, names in listed.items() if names}

    @cached_property
    def corrections(self) -> list[Correction]:
        """List the families behind the corrected p-values of the differences in all cases."""
        families: dict[tuple[Family, bool, int], dict[str, None]] = defaultdict(dict)
        for comparison in (*self.comparisons, *self.among_others):
            detail, every_pair = comparison.detail, comparison.baseline != self._report.baseline.name
            if detail.family and detail.tests:
                families[detail.family, every_pair, detail.tests][comparison.metric] = None
        return [Correction(*family, list(metrics)) for family, metrics in families.items()]

    @cached_property
    def tested_for_distance(self) -> list[str]:
        """List the metrics whose printed p-values are for the distance from an ideal value."""
        tested = (c for c in self._printed if c.is_tested and c.detail.distance_p is not None)
        return list(dict.fromkeys(c.metric for c in tested))
