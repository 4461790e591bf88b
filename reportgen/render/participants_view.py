"""The table of participants, arranged for the templates."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from reportgen.render.numbers import count, decimals_for, fixed, percent
from reportgen.render.wording import Noun, Wording
from reportgen.results.participants import Characteristic, ParticipantGroup, Participants, Summary

MOST_COLUMNS = 5
NO_VALUE = "–"
# What puts one of a block's units under a class: the class that the wording names; any of its cases;
# its cluster's class; or its own, for which the wording has no name.
Heads = Literal["named", "any_case", "of_cluster", "own"]


@dataclass(frozen=True)
class Variable:
    column: str
    medians: list[str]  # for a number, one cell for each group
    categories: list[tuple[str, list[str]]]
    missing: list[str]  # empty if no value is


@dataclass(frozen=True)
class Block:
    """The characteristics that are counted in one unit, such as patients or images."""

    unit: Noun
    sizes: list[int]
    variables: list[Variable]
    heads: Heads


@dataclass(frozen=True)
class ParticipantTable:
    groups: list[ParticipantGroup]
    blocks: list[Block]
    by_cohort: bool
    is_continued: bool


def participant_tables(
    own: Participants, wording: Wording, own_wording: Wording
) -> Iterator[ParticipantTable]:
    """Give the table by class and then that by cohort, each in as many parts as the page's width needs."""
    cluster = Noun.given(own.cluster_noun, None, own_wording.case)
    heads: tuple[Heads, Heads]
    if own_wording.case == cluster and own.groups[0].clusters:
        case = Noun("observation", "observations") if wording.case == cluster else wording.case
        heads = "named", "own" if own.has_mixed_clusters else "of_cluster"
    else:
        case, heads = wording.case, ("any_case", "named")
    for by_cohort in (False, True):
        wanted = [index for index, group in enumerate(own.groups) if (group.kind == "cohort") == by_cohort]
        for start in range(0, len(wanted), MOST_COLUMNS):
            shown = wanted[start : start + MOST_COLUMNS]
            groups = [own.groups[index] for index in shown]
            blocks = [
                Block(
                    unit,
                    sizes,
                    [_variable(c, shown) for c in own.characteristics if c.by_cluster == by_cluster],
                    heads[not by_cluster],
                )
                for unit, sizes, by_cluster in (
                    (cluster, [group.clusters or 0 for group in groups], True),
                    (case, [group.cases for group in groups], False),
                )
            ]
            yield ParticipantTable(
                groups, [block for block in blocks if block.variables], by_cohort, start > 0
            )


def _variable(own: Characteristic, shown: Sequence[int]) -> Variable:
    summaries = [own.summaries[index] for index in shown]
    return Variable(
        own.column,
        medians=[_median(summary, own) for summary in summaries] if own.categories is None else [],
        categories=[
            (label, [_share(s, code) for s in summaries]) for code, label in enumerate(own.categories or ())
        ],
        missing=[count(s.missing) for s in summaries] if any(s.missing for s in summaries) else [],
    )


def _share(summary: Summary, code: int) -> str:
    if not summary.shares:
        return NO_VALUE
    return f"{count(summary.counts[code])} ({percent(summary.shares[code]).removesuffix('%')})"


def _median(summary: Summary, own: Characteristic) -> str:
    """Give whole numbers a decimal only between two of them, and others three digits."""
    if not summary.quartiles:
        return NO_VALUE
    largest = max(abs(x) for each in own.summaries for x in each.quartiles)
    texts = (
        fixed(x, 1).removesuffix(".0") if own.is_whole else fixed(x, decimals_for(largest, 3))
        for x in summary.quartiles
    )
    separator = "," if largest >= 10_000 else ""  # a year has none
    low, median, high = (text.replace(",", separator) for text in texts)
    return f"{median} ({low} to {high})"
