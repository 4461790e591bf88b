"""What the difference between two models shows."""

import math
from typing import Literal

from reportgen.metrics import Better, metric_named
from reportgen.results.choices import Choice
from reportgen.results.comparisons import Comparison, Pair
from reportgen.results.document import Results

Reading = Literal["better", "worse", "differs", "unclear", "untested"]


def excludes_zero(comparison: Comparison) -> bool:
    low, high = comparison.low, comparison.high
    return low is not None and high is not None and not low <= 0 <= high


def shows_difference(comparison: Comparison, confidence: float) -> bool:
    """Say whether the interval leaves out zero and the test survives correction."""
    p = comparison.detail.holm_p
    return comparison.is_tested and excludes_zero(comparison) and p is not None and p < 1 - confidence


def worst_loss(comparison: Comparison) -> float:
    """Give the largest loss that the interval leaves open, on a metric that has a better direction."""
    if not comparison.is_tested or comparison.low is None or comparison.high is None:
        return math.inf
    return -comparison.low if metric_named(comparison.metric).better is Better.HIGHER else comparison.high


class Differences:
    def __init__(self, results: Results) -> None:
        self._detail, self._priority = results.detail, results.priority.metrics
        self._model_named = results.model_named

    def on(self, pair: Pair, metric: str) -> Comparison | None:
        return next((c for c in pair.comparisons if c.metric == metric and c.difference is not None), None)

    def among(self, models: list[str]) -> list[Pair]:
        return [pair for pair in self._detail.pairs if {pair.model, pair.baseline} <= set(models)]

    def between(self, model: str, other: str, metric: str) -> Comparison | None:
        """Return the two models' difference, the way round that the tables give it."""
        return self.on(self.among([model, other])[0], metric)

    def tested_among(self, models: list[str]) -> list[str]:
        """List the priority metrics that were tested between some two of these models."""
        tested = {c.metric for pair in self.among(models) for c in pair.comparisons if c.is_tested}
        return [metric for metric in self._priority if metric in tested]

    def reading(self, comparison: Comparison) -> Reading:
        """Say how the comparison's model stands to the one that is subtracted."""
        if not comparison.is_tested:
            return "untested"
        if not shows_difference(comparison, self._detail.settings.confidence):
            return "unclear"
        better = metric_named(comparison.metric).better
        if better is Better.NEITHER:
            return "differs"
        if better is Better.NEARER and comparison.detail.distance_p is None:
            return "differs"  # a difference in value says nothing of which is nearer the ideal
        return "better" if comparison.gain > 0 else "worse"

    @staticmethod
    def shows_gain(comparison: Comparison) -> bool:
        """Go by its own interval, since it is asked about one place only, and may have no test."""
        return comparison.is_tested and excludes_zero(comparison) and comparison.gain > 0

    @staticmethod
    def leans_to(comparison: Comparison) -> str | None:
        """Name the model that the interval alone favours, on a metric that has a better direction."""
        if not comparison.side or metric_named(comparison.metric).better in (Better.NEARER, Better.NEITHER):
            return None
        return comparison.model if comparison.gain > 0 else comparison.baseline

    def leaves_out_cases(self, comparison: Comparison) -> bool:
        """Say whether it rests on the cases that both models answered, and those are not all."""
        names = [comparison.model, comparison.baseline]
        gaps = (self._model_named(name).detail.abstentions for name in names)
        abstains = any(own.in_sample for own in gaps if own)
        is_paired = self.among(names)[0].paired
        return abstains and is_paired and not metric_named(comparison.metric).counts_unanswered

    def narrowed(self, models: list[str], metric: str) -> list[Comparison]:
        """List the differences among these models that their own figures would not give."""
        found = (self.on(pair, metric) for pair in self.among(models))
        return [c for c in found if c and c.detail.baseline_value is not None and self.leaves_out_cases(c)]

    def favoured(self, comparison: Comparison) -> str | None:
        """Name the model that is shown to be the better of the two."""
        return {"better": comparison.model, "worse": comparison.baseline}.get(self.reading(comparison))

    def deciding(self, choice: Choice) -> Comparison | None:
        """Return the winner's comparison with its nearest rival, if the requirements left it a rival."""
        won = (c for c in reversed(choice.beaten.values()) if choice.remaining[0] in (c.model, c.baseline))
        return next(won, None) if len(choice.remaining) == 1 else None


def lack_each_others_cases(results: Results, *names: str | None) -> bool:
    """Say whether models of one sample answered different cases, so that their own figures do not compare."""
    is_one_sample = any(set(names) <= set(flow.models) for flow in results.detail.provenance.flows)
    gaps = (results.model_named(name).detail.abstentions for name in names)
    return is_one_sample and any(own.in_sample for own in gaps if own)
