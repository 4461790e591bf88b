"""What the tests for heterogeneity over subgroups showed, and what they could not cover."""

from typing import NamedTuple

from reportgen.judge.differences import Differences
from reportgen.judge.statements import Statement
from reportgen.results.comparisons import Comparison
from reportgen.results.document import Results
from reportgen.results.models import SliceResult
from reportgen.results.subgroups import OTHER_CLASSES, Heterogeneity


class Interaction(Statement):
    """The two tested groups between which a difference of models varies most."""

    column: str
    lowest: tuple[str, Comparison]
    highest: tuple[str, Comparison]
    leaves_out_groups: bool


class SubgroupLoss(NamedTuple):
    column: str
    value: str
    change: Comparison
    holm_p: float  # of the column's interaction


class SubgroupLosses(Statement):
    """On the primary measure, the baseline does better in these groups of a variable that interacts."""

    losses: list[SubgroupLoss]  # the largest first


class AcrossGroups(Statement):
    """Each test of one model, or of one pair, is in exactly one of these lists."""

    shown: list[Heterogeneity]  # after Holm's correction
    nominal: list[Heterogeneity]  # only before it
    not_shown: list[Heterogeneity]
    untested: list[Heterogeneity]
    of_two: list[Heterogeneity]  # their groups' contrast is the test
    interactions: list[Interaction]  # for a pair, which way each shown test points

    @property
    def tested(self) -> list[Heterogeneity]:
        return [*self.shown, *self.nominal, *self.not_shown]

    @property
    def covered(self) -> list[str]:
        """List the columns with a test that showed nothing, and none that is left to a contrast of two."""
        apart = {own.column for own in self.of_two}
        return list(dict.fromkeys(own.column for own in self.not_shown if own.column not in apart))

    @property
    def covers_significant(self) -> bool:
        """Say whether one of those columns also has a test that showed something."""
        return any(own.column in self.covered for own in (*self.shown, *self.nominal))

    @property
    def metrics(self) -> set[str]:
        return {own.metric for own in (*self.tested, *self.untested, *self.of_two)}

    @property
    def has_uneven_classes(self) -> bool:
        """Say whether some group's average is over other classes than the overall one."""
        tests = (*self.tested, *self.untested, *self.of_two)
        return any(gap.undefined == OTHER_CLASSES for own in tests for gap in own.differences.values())

    def test(self, column: str, metric: str) -> Heterogeneity | None:
        tests = (*self.tested, *self.untested, *self.of_two)
        return next((own for own in tests if (own.column, own.metric) == (column, metric)), None)


def across_groups(results: Results, model: str, baseline: str | None) -> AcrossGroups:
    alpha, found = 1 - results.detail.settings.confidence, AcrossGroups([], [], [], [], [], [])
    measured = {name for name, own in results.model_named(model).metrics.items() if not own.undefined}
    for test in results.detail.heterogeneity:
        if (test.model, test.baseline) != (model, baseline) or test.metric not in measured:
            continue
        if test.is_of_two:
            found.of_two.append(test)
        elif test.p is None or test.holm_p is None:
            found.untested.append(test)
        elif test.holm_p < alpha:
            found.shown.append(test)
            found.interactions.extend(_interaction(results, test))
        else:
            (found.nominal if test.p < alpha else found.not_shown).append(test)
    return found


def subgroup_losses(results: Results, interaction: AcrossGroups) -> SubgroupLosses | None:
    losses = [
        SubgroupLoss(test.column, value, c, test.holm_p)
        for test in interaction.shown
        if test.metric == results.priority.metrics[0] and test.holm_p is not None
        for value, c in _changes(results, test)
        if c.is_tested and Differences.leans_to(c) == c.baseline
    ]
    return SubgroupLosses(sorted(losses, key=lambda loss: loss.change.gain)) if losses else None


def _tested_groups(results: Results, test: Heterogeneity) -> list[SliceResult]:
    groups = (part for part in results.model_named(test.model).slices if part.column == test.column)
    return [part for part in groups if not part.detail.missing and part.value not in test.left_out]


def _changes(results: Results, test: Heterogeneity) -> list[tuple[str, Comparison]]:
    tested = {part.value for part in _tested_groups(results, test)}
    return [
        (part.value, c)
        for pair in results.detail.pairs
        if (pair.model, pair.baseline) == (test.model, test.baseline)
        for part in pair.parts
        if part.column == test.column and part.value in tested
        for c in part.comparisons
        if c.metric == test.metric and c.difference is not None
    ]


def _interaction(results: Results, test: Heterogeneity) -> list[Interaction]:
    groups = sorted(_changes(results, test), key=lambda group: group[1].difference or 0)
    return [Interaction(test.column, groups[0], groups[-1], bool(test.left_out))] if len(groups) > 1 else []
