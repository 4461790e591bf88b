"""The cells of many nights as arrays by night and class, with the weights that make up for pending labels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from reportgen.results.tallies import Cell, LabelOrder, Tally
from reportgen.stats.arrays import Floats, Ints, divide


class Classes:
    """One column for each class of any night. Binary nights share the first two, as their names can vary."""

    def __init__(self, tallies: Sequence[Tally]) -> None:
        labels = dict.fromkeys(label for t in reversed(tallies) if not t.binary for label in t.classes)
        self.labels: list[str | None] = [None, None, *labels]
        places = {label: place for place, label in enumerate(self.labels)}
        self._places = [[0, 1] if t.binary else [places[label] for label in t.classes] for t in tallies]

    def cells(self, by_night: Sequence[Sequence[Cell]]) -> Ints:
        """List the night, true class, answer and number of each cell whose answer is a class."""
        rows = [
            (night, places[truth], places[answer], n)
            for night, (cells, places) in enumerate(zip(by_night, self._places, strict=True))
            for truth, answer, n in cells
            if answer >= 0
        ]
        return np.array(rows, np.int64).reshape(-1, 4).T

    def counts(self, by_night: Sequence[Mapping[int, int] | None]) -> Floats:
        """Tabulate cases by night and answer, with NaN for a night that does not know them."""
        table = np.zeros((len(by_night), len(self.labels)))
        for row, answers, places in zip(table, by_night, self._places, strict=True):
            if answers is None:
                row[:] = np.nan
            for answer, n in (answers or {}).items():
                if answer >= 0:
                    row[places[answer]] = n
        return table


@dataclass(frozen=True)
class Answers:
    """Each table is by night and class."""

    classes: Classes
    cells: Ints
    known: Floats  # all cases by answer, labelled or not; NaN where the history did not keep them
    pending: Floats  # by night
    orders: Mapping[int, LabelOrder | None] = field(default_factory=dict)  # of the nights that are held back

    @classmethod
    def of(cls, tallies: Sequence[Tally]) -> "Answers":
        classes = Classes(tallies)
        known = classes.counts([tally.outputs.answers if tally.outputs else None for tally in tallies])
        pending = np.array([tally.pending for tally in tallies], float)
        return cls(classes, classes.cells([tally.cells for tally in tallies]), known, pending)

    def of_group(
        self, cells: Sequence[Sequence[Cell]], given: Sequence[Mapping[int, int] | None]
    ) -> "Answers":
        """Where the history did not keep a group's pending cases, they are as common as in the whole."""
        group = Answers(self.classes, self.classes.cells(cells), self.classes.counts(given), self.pending)
        guessed = np.nan_to_num(divide(group.labelled, self.shares))
        known = np.where(np.isnan(group.known), guessed, group.known)
        return replace(self, cells=group.cells, known=known)

    @cached_property
    def labelled(self) -> Floats:
        """The labelled cases, by answer."""
        return self._table(self.cells[2], self.cells[3])

    @cached_property
    def labelled_classes(self) -> Floats:
        """The labelled cases, by true class."""
        return self._table(self.cells[1], self.cells[3])

    @cached_property
    def weighted_classes(self) -> Floats:
        """All cases by true class, if each answer's pending cases are like its labelled ones."""
        night, truth, answer, n = self.cells
        return self._table(truth, n / self.shares[night, answer])

    def tables(self, night: int) -> tuple[Floats, Floats]:
        """Give a night's labelled cases, by true class and answer: as they are, and weighted by answer."""
        _, truth, answer, n = self.cells[:, self.cells[0] == night]
        table = np.zeros((len(self.classes.labels),) * 2)
        np.add.at(table, (truth, answer), n)
        return table, np.nan_to_num(divide(table, self.shares[night]))

    @cached_property
    def given(self) -> Floats:
        """All cases, by answer. Pending ones of unknown answer go to the answers that are short of usual."""
        is_unknown = np.isnan(self.known)
        given = np.where(is_unknown, self.labelled, np.maximum(self.known, self.labelled))
        is_unknown &= self.pending[:, None] > 0
        usual = np.where(is_unknown, 0, given).sum(0)
        rows = (given.sum(1) + self.pending)[:, None]
        short = np.fmax(rows * divide(usual, usual.sum()) - given, 0)
        short = np.where(short.any(1, keepdims=True), short, given)
        guessed = np.nan_to_num(self.pending[:, None] * divide(short, short.sum(1, keepdims=True)))
        return np.where(is_unknown, given + guessed, given)

    @cached_property
    def certain(self) -> Floats:
        """All cases by answer, or none for a night on which that is a guess."""
        return np.where(np.isnan(self.known) & (self.pending[:, None] > 0), 0, self.given)

    @cached_property
    def shares(self) -> Floats:
        """The share of each answer's cases that have a label, or 1 where there are none."""
        shares: Floats = np.nan_to_num(divide(self.labelled, self.given), nan=1)
        return shares

    @cached_property
    def readings(self) -> tuple[Floats, Floats]:
        """Each true class's mistakes and cases, by reading: as labelled, then weighted within each answer.

        The weighted counts are scaled down to the less labelled side, so that they claim no more than is
        known. They are 0 if the class's own answer, or all the others, have cases and no label, or if
        the order of a night's labels is unknown. Labels that come by class need no weights.
        """
        night, truth, answer, n = self.cells
        labelled, given = (own.sum(1, keepdims=True) - own for own in (self.labelled, self.given))
        least = np.fmin(self.shares, divide(labelled, given))
        weights = divide(least[night, truth], self.shares[night, answer])
        for order, weight in (("class", 1), (None, 0)):
            weights[np.isin(night, [place for place, own in self.orders.items() if own == order])] = weight
        counts = n, n * weights
        errors = np.stack([self._table(truth, own * (truth != answer)) for own in counts])
        return errors, np.stack([self._table(truth, own) for own in counts])

    def _table(self, columns: Ints, counts: Ints | Floats) -> Floats:
        shape = self.known.shape
        flat = np.bincount(self.cells[0] * shape[1] + columns, counts, self.known.size)
        return flat.astype(np.float64).reshape(shape)
