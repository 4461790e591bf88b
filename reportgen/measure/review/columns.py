"""The columns that the search covers, and how a range of their codes is told in the data's own units."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Self

import numpy as np

from reportgen.cases import MISSING_GROUP, NO_VALUE, Covariate, Grouping
from reportgen.config import CROSS
from reportgen.results.judgements import Group
from reportgen.results.search import Condition
from reportgen.stats.arrays import Bools, Floats, Ints, totals
from reportgen.stats.search.scan import Axis, Span

SAME_GROUP = 0.8  # of the cases in either group, the share that must be in both
BIRTH_NAME = re.compile(r"birth|born|(?<![a-z])dob(?![a-z])", re.IGNORECASE)
PLACE_NAME = re.compile(
    r"site|hospital|cent(er|re)|clinic|ward|unit|scanner|device|batch|plate|source|cohort|region|code|id$",
    re.IGNORECASE,
)
TIME_NAME = re.compile(
    r"(year|week)([ _]?(no|num|number|index))?|timestamp|epoch|unix[ _]?time", re.IGNORECASE
)


@dataclass(frozen=True)
class Column:
    """A covariate or a slicing, over the cases that one model answered."""

    source: Covariate
    axis: Axis
    is_declared: bool = False  # under `slices`
    is_for_a_gate: bool = False  # it only names a gate's group; the column itself is searched as it was
    uncut: "Column | None" = None  # the numbers behind the ranges that `slices` cuts, if they were read

    @classmethod
    def of(cls, source: Covariate, answered: Bools, is_declared: bool = False) -> Self:
        size = max(len(source.labels), len(source.lowest))
        codes = np.where(source.codes == NO_VALUE, size, source.codes).astype(np.uint16)[answered]
        return cls(source, Axis(codes, size, source.kind != "category", bool(source.labels)), is_declared)

    @classmethod
    def declared(cls, name: str, grouping: Grouping, answered: Bools) -> Self:
        labels = tuple(label for label in grouping.labels if label != MISSING_GROUP)
        return cls.of(Covariate(name, "category", grouping.codes, labels, is_listed=True), answered, True)

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def is_combination(self) -> bool:
        return self.is_declared and CROSS in self.name

    @property
    def codes(self) -> Ints:
        return self.axis.codes.astype(np.int64)

    @property
    def is_time(self) -> bool:
        """Whether it tells when a case arose. A date of birth tells an age instead."""
        if self.source.kind == "number":
            return bool(TIME_NAME.fullmatch(self.name))
        return self.source.kind == "date" and not BIRTH_NAME.search(self.name)

    @property
    def is_grouping(self) -> bool:
        """Whether its values name groups. A few whole numbers may be a count, so their name must say so."""
        source = self.source
        return source.kind == "category" or bool(source.labels and PLACE_NAME.search(self.name))

    @property
    def may_be_codes(self) -> bool:
        """Whether it has a few whole numbers, whose order may mean nothing."""
        return self.axis.is_ordered and self.axis.is_named and not self.source.is_quantity

    def rows_with(self, value: str) -> Bools:
        """Mark a group of a column under `slices`."""
        return np.array([own == value for own in (*self.source.labels, MISSING_GROUP)])[self.codes]

    def condition(self, span: Span) -> Condition:
        source, (_, start, stop) = self.source, span
        is_whole = source.labels and (stop == start + 1 or start == self.axis.size)
        known = Condition(
            column=self.name,
            kind="missing",
            is_declared=self.is_declared,
            is_public=source.is_listed,
            holds=None if source.kind == "date" else "values" if is_whole else "numbers",
        )
        if start == self.axis.size:
            return known
        if source.labels and stop == start + 1:
            return known.model_copy(update={"kind": "value", "value": source.labels[start]})
        bounds = {"at_least": self._cut(start), "below": self._cut(stop)}
        return known.model_copy(update={"kind": source.kind, **bounds})

    def _cut(self, code: int) -> str | None:
        """Write the roundest value that parts a bin from the one before it."""
        if code in (0, self.axis.size):
            return None
        under, over = self.source.highest[code - 1], self.source.lowest[code]
        if self.source.kind == "number":
            return np.format_float_positional(_roundest(under, over), trim="-")
        return date.fromordinal(int(over)).isoformat()


def slice_like(inside: Bools, columns: Sequence[Column], counts: Floats | Ints) -> Group | None:
    """Find the group under `slices` that is most nearly these cases, if one is much the same."""
    best, most = None, SAME_GROUP
    for column in (column for column in columns if column.is_declared):
        labels = (*column.source.labels, MISSING_GROUP)
        sizes, both = (totals(column.codes, own, len(labels)) for own in (counts, counts * inside))
        shares = both / (sizes + both.sum() - both)
        if shares.max() > most:
            best, most = Group(column=column.name, value=labels[shares.argmax()]), shares.max()
    return best


def _roundest(under: float, over: float) -> float:
    if under < 0 <= over:
        return 0.0
    first = -math.floor(math.log10(max(abs(under), abs(over))))
    rounded = (
        round(near, places) for places in range(first, first + 17) for near in (over, (under + over) / 2)
    )
    return next((cut for cut in rounded if under < cut <= over), over)
