"""Which class each column of a matrix is for."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from os.path import commonprefix
from typing import Any

import numpy as np
import pandas as pd

from reportgen.errors import ReportgenError
from reportgen.read.tables.spelling import TRUTH_VALUES, cleaned, conventional_pair, key_of

SHOWN = 8
NAME_THE_COLUMNS = "pass `pd.DataFrame(scores, columns=model.classes_)`"


def key(label: Any) -> str:
    """Give a key that is equal for 1, 1.0, "1" and True."""
    text = cleaned(str(label))
    return TRUTH_VALUES.get(text.casefold(), text)


def in_order(labels: Iterable[Any]) -> list[Any]:
    """Sort the distinct labels as an estimator's `classes_` are sorted."""
    distinct = {key(label): label for label in labels}.values()
    return sorted(distinct, key=lambda x: (1, str(x)) if not isinstance(x, int | float) else (0, x))


def distinct(column: "pd.Series[Any]") -> list[Any]:
    return [x.item() if isinstance(x, np.generic) else x for x in column.explode().dropna().unique().tolist()]


def conventional_positive(labels: list[Any]) -> list[Any]:
    """Give the 1 of 0 and 1, and the like; nothing if the labels are no such pair."""
    pair = conventional_pair(key_of(key(label)) for label in labels)
    return [label for label in labels if pair and key_of(key(label)) == pair[1]]


@dataclass(frozen=True)
class ClassOrder:
    seen: list[Any]  # the labels that the flat arrays hold, sorted
    listed: list[Any]  # the order that `classes`, or a matrix of true labels, gives
    renamed: Mapping[Any, Any]
    categories: list[Any]  # of a categorical y_true, in its own order

    def of(self, matrix: pd.DataFrame, name: str) -> list[Any]:
        """Give the class of each column: by its name if that is a class, and otherwise by its position."""
        labels = self.named(matrix) or self._by_position(matrix.shape[1], name)
        if len(set(map(key, labels))) < len(labels):
            raise ReportgenError(
                f"two columns of {name} are for one class", fix=f"they are for {_shown(labels)}"
            )
        return labels

    def named(self, matrix: pd.DataFrame) -> list[Any] | None:
        if isinstance(matrix.columns, pd.RangeIndex) and list(matrix.columns) == list(range(matrix.shape[1])):
            return None
        names = [str(name) for name in matrix.columns]
        known = {key(new): label for label, new in self.renamed.items()}
        known |= {key(label): label for label in (*self.renamed, *self.listed, *self.seen)}
        if not known:
            return names
        # Names such as p_cat and p_dog count too, but "1" and "2" must not be found in "11" and "12".
        prefix = commonprefix(names).rstrip("0123456789")  # noqa: RUF071 (these are not paths)
        for start in range(len(prefix) + 1):
            endings = [name[start:] for name in names]
            found = set(map(key, endings)) & set(known)
            if found and (start == 0 or len(found) > 1):
                return [known.get(key(ending), ending) for ending in endings]
        return None

    def _by_position(self, width: int, name: str) -> list[Any]:
        present = in_order([*self.listed, *self.renamed, *self.seen])
        for labels in (self.listed, present, in_order([*self.categories, *present])):
            if len(labels) == width:
                return labels
        numbers = [str(number) for number in range(width)]
        # Without a 0, the classes could as well be numbered from 1.
        if not present or ("0" in map(key, present) and set(map(key, present)) <= set(numbers)):
            return numbers
        what = f"{name} has {width} columns, but the classes that are known are {_shown(present)}"
        fix = "give one column for each class, and list them in that order, as in `classes=model.classes_`"
        raise ReportgenError(what, fix=fix)

    def check(self, scores: pd.DataFrame, name: str, labels: Sequence[Any], truth: "pd.Series[Any]") -> None:
        """Refuse unnamed columns that fit the truth far better in another order that could be meant."""
        own = list(map(key, labels))
        others = [
            other
            for other in (in_order(labels), list(self.renamed), self.categories)
            if list(map(key, other)) != own and sorted(map(key, other)) == sorted(own)
        ]
        if not others or self.named(scores):
            return
        top = scores.apply(pd.to_numeric, errors="coerce").to_numpy(float, na_value=math.nan).argmax(axis=1)
        true = truth.map({label: key(label) for label in distinct(truth)}).to_numpy(object)

        def mistakes(order: Sequence[Any]) -> int:
            return int((np.array(list(map(key, order)), object)[top] != true).sum())

        best = min(others, key=mistakes)
        if mistakes(labels) - mistakes(best) > 2 * math.sqrt(mistakes(labels) + mistakes(best)):
            what = f"{name} fits y_true far better in the order {_shown(best)} than in {_shown(labels)}"
            raise ReportgenError(what, fix=f"to say which class each column is for, {NAME_THE_COLUMNS}")


def _shown(labels: Sequence[Any]) -> str:
    return f"[{', '.join([*map(repr, labels[:SHOWN]), *['…'] * (len(labels) > SHOWN)])}]"
