"""Which class each column of a matrix is for."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from os.path import commonprefix
from typing import Any

import numpy as np
import pandas as pd

from reportgen.errors import ReportgenError
from reportgen.read.tables.spelling import TRUTH_VALUES, cleaned, conventional_pair, key_of, natural_order

SHOWN = 8
AS_MODELS = "if each column is a model, pass them as a dict, as in `dict(frame)`"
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
        # A one-hot y_true may call its columns y_cat and y_dog.
        for stems in _trimmed(list(map(str, self.listed))):
            known = dict(zip(map(key, stems), self.listed, strict=True)) | known
        for same in (key, lambda name: key(name).casefold()):
            classes = {same(name): label for name, label in known.items()}
            for parts in _trimmed(names):
                found = set(map(same, parts)) & set(classes)
                if len(found) > (parts != names):
                    labels = [classes.get(same(part), part) for part in parts]
                    return None if self._are_positions(parts) else labels
        return None

    def _are_positions(self, names: list[str]) -> bool:
        """Columns 0, 1 and 2 are merely numbered if the labels are 1, 2 and 3."""
        from_0, from_1 = ([str(start + n) for n in range(len(names))] for start in (0, 1))
        return names == from_0 and list(map(key, self.seen)) == from_1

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
        fix += f"\n{AS_MODELS}" * (name != "y_true" and "[" not in name)
        raise ReportgenError(what, fix=fix)

    def check(self, scores: pd.DataFrame, name: str, labels: Sequence[Any], truth: "pd.Series[Any]") -> None:
        """Refuse unnamed columns that fit the truth far better in another order that could be meant."""
        own, by_number = list(map(key, labels)), sorted(labels, key=lambda x: natural_order(key(x)))
        others = [
            other
            for other in (in_order(labels), by_number, list(self.renamed), self.categories)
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


def _trimmed(names: list[str]) -> list[list[str]]:
    """Give the names, then with ever more of their shared start and end cut off, as from p_cat or P(cat)."""
    # "1" and "2" must not be found in "11" and "12".
    start, end = (
        len(commonprefix([name[::step] for name in names]).rstrip("0123456789"))  # noqa: RUF071 (not paths)
        for step in (1, -1)
    )
    cuts = sorted(product(range(start + 1), range(end + 1)), key=sum)
    return [[name[left : len(name) - right] for name in names] for left, right in cuts]


def _shown(labels: Sequence[Any]) -> str:
    return f"[{', '.join([*map(repr, labels[:SHOWN]), *['…'] * (len(labels) > SHOWN)])}]"
