"""How estimates range over models or classes, and which way their differences point."""

import math
from collections.abc import Iterable, Mapping
from typing import Literal

from reportgen.judge.differences import Differences, excludes_zero
from reportgen.judge.statements import Statement
from reportgen.judge.statements.choice import Ahead, OnlyOneLeft, Pick, Tie
from reportgen.results.comparisons import Comparison
from reportgen.results.estimate import Estimate
from reportgen.stats.paired import mcnemar_exact_p, mcnemar_p

FEW_DISCORDANT = 30
BORDERLINE = (0.5, 1)  # times the level of the test, so 0.025 to 0.05 at 5%
Direction = Literal[
    "higher", "lower", "nearer", "further", "neither_nearer", "unclear", "untested", "disputed"
]


class Spread(Statement):
    metric: str
    lowest: tuple[list[str], Estimate]  # with every model or class that has that value
    highest: tuple[list[str], Estimate] | None  # None if all are equal
    is_partial: bool  # some have no value


def spread(metric: str, estimates: Mapping[str, Estimate]) -> Spread | None:
    known = sorted((pair for pair in estimates.items() if not pair[1].undefined), key=lambda p: p[1].point)
    if len(known) < 2:
        return None
    lowest, highest = (
        ([name for name, own in known if own.point == end.point], end) for _, end in (known[0], known[-1])
    )
    return Spread(metric, lowest, None if lowest[0] == highest[0] else highest, len(known) < len(estimates))


class Directions(Statement):
    """Differences from the baseline, grouped by what they show of the other model."""

    baseline: str
    groups: dict[Direction, list[Comparison]]

    @property
    def is_lost_to_adjustment(self) -> bool:
        """Say whether a difference that is not shown has an interval that leaves out zero all the same."""
        return any(excludes_zero(c) and (c.detail.tests or 1) > 1 for c in self.groups.get("unclear", ()))


def directions(differences: Differences, comparisons: Iterable[Comparison]) -> Directions | None:
    groups: dict[Direction, list[Comparison]] = {}
    for comparison in comparisons:
        groups.setdefault(_direction(differences, comparison), []).append(comparison)
    return Directions(next(iter(groups.values()))[0].baseline, groups) if groups else None


def _direction(differences: Differences, comparison: Comparison) -> Direction:
    reading = differences.reading(comparison)
    if reading == "untested":
        return "disputed" if comparison.is_disputed else "untested"
    if reading == "unclear":  # a test of distance from the ideal does not ask whether the values differ
        return "unclear" if comparison.detail.distance_p is None else "neither_nearer"
    if comparison.detail.distance_p is not None:
        return "nearer" if reading == "better" else "further"
    return "higher" if (comparison.difference or 0) > 0 else "lower"


class Fragile(Statement):
    """The difference that the box gives is of borderline significance, or rests on few discordant pairs."""

    comparison: Comparison
    is_borderline: bool
    discordant: int | None
    exact_p: float | None  # McNemar's, if it and the asymptotic one lie on different sides of the level

    @property
    def has_few_discordant(self) -> bool:
        return self.discordant is not None and self.discordant < FEW_DISCORDANT


def borderline(comparison: Comparison, confidence: float) -> bool:
    p = comparison.detail.holm_p
    return p is not None and BORDERLINE[0] <= p / (1 - confidence) < BORDERLINE[1]


def fragile(pick: Pick | None, confidence: float) -> Fragile | None:
    on_lead = pick.on_lead if isinstance(pick, Tie | OnlyOneLeft) else None
    found = pick.deciding if isinstance(pick, Ahead) else on_lead
    if found is None or found.detail.holm_p is None:
        return None
    table = found.detail.table
    discordant = table.only_model + table.only_baseline if table else None
    is_borderline = borderline(found, confidence)
    is_few = discordant is not None and discordant < FEW_DISCORDANT
    exact_p = _dissenting_exact_p(found, 1 - confidence)
    return Fragile(found, is_borderline, discordant, exact_p) if is_borderline or is_few or exact_p else None


def _dissenting_exact_p(comparison: Comparison, alpha: float) -> float | None:
    table, p = comparison.detail.table, comparison.p_value
    # A median over repeats is not the P value of any one table.
    if not table or p is None or not math.isclose(p, mcnemar_p(table.only_model, table.only_baseline)):
        return None
    exact = mcnemar_exact_p(table.only_model, table.only_baseline)
    return exact if (exact < alpha) != (p < alpha) else None
