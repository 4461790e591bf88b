"""The columns whose groups are measured apart."""

import re
from collections.abc import Iterable
from itertools import pairwise, zip_longest
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, model_validator

from reportgen.config.sections import Section
from reportgen.config.values import (
    Invalid,
    Number,
    Text,
    listed,
)

CROSS = " × "  # joins the names of two sliced columns, and their values
RECUT = re.compile(r"(.*) \((?:cut at ([^()]*)|uncut)\)")  # names a column that is also cut in another way
NUMBER = re.compile(r"-?[\d.]+")


class Slicing(Section):
    column: Text  # for two columns, the name of their combinations
    cuts: Annotated[tuple[Number, ...], BeforeValidator(listed)] = ()
    crossed: tuple["Slicing", ...] = ()  # the columns to read, if `column` is not the name of one
    is_whole: bool = False  # it takes no cuts from elsewhere in the config

    @property
    def parts(self) -> tuple["Slicing", ...]:
        """The one or two columns that are read."""
        return self.crossed or (self,)

    @property
    def written(self) -> object:
        """Give it as an entry of `slices`."""
        if self.crossed:
            return [part.written for part in self.crossed]
        return {self.column: [f"{cut:.15g}" for cut in self.cuts]} if self.cuts else self.column

    @model_validator(mode="after")
    def _cuts_rise(self) -> Self:
        if any(a >= b for a, b in pairwise(self.cuts)):
            raise Invalid(f"the cuts for {self.column!r} must rise", "list them from low to high, each once")
        return self


def by_name(slicings: Iterable[Slicing]) -> dict[str, Slicing]:
    """Keep the first of each name. In a combination, a column keeps the cuts that it has alone."""
    named: dict[str, Slicing] = {}
    for own in slicings:
        named.setdefault(own.column, own)
    return {
        name: own.model_copy(
            update={
                "crossed": tuple(p if p.cuts or p.is_whole else named.get(p.column, p) for p in own.crossed)
            }
        )
        for name, own in named.items()
    }


def set_apart(own: Slicing, usual: Slicing, group: str | None) -> Slicing:
    """Rename a requirement's slicing, if it needs other cuts than the `usual` one of its name.

    A column without cuts takes the usual ones, unless the `group` is a single number of it.
    """
    values = (group or "").split(CROSS)
    parts, names = [], []
    for (part, shared), value in zip(zip_longest(own.parts, usual.parts), (*values, ""), strict=False):
        if part is None or shared is None:  # a column whose own name holds a cross
            return own
        is_own = part.cuts != shared.cuts and bool(part.cuts or NUMBER.fullmatch(value))
        cuts = f"cut at {', '.join(f'{cut:.15g}' for cut in part.cuts)}" if part.cuts else "uncut"
        names.append(f"{part.column} ({cuts})" if is_own else part.column)
        parts.append((part if is_own else shared).model_copy(update={"is_whole": True}))
    if names == [part.column for part in own.parts]:
        return own
    return Slicing(column=CROSS.join(names), crossed=tuple(parts))


def column_and_cuts(name: str) -> tuple[str, tuple[str, ...]]:
    """Undo the renaming by `set_apart`, for one column."""
    found = RECUT.fullmatch(name)
    return (found[1], tuple(found[2].split(", ")) if found[2] else ()) if found else (name, ())


def slicings_in(item: Any) -> list[dict[str, Any]]:
    """Give the long form of a name, of names with their cuts, or of a list of two columns to combine."""
    if isinstance(item, dict):
        return [{"column": column, "cuts": cuts} for column, cuts in item.items()]
    if not isinstance(item, list | tuple):
        return [{"column": item}]
    parts = [part for each in item for part in slicings_in(each)]
    if len(parts) == 1:
        return parts
    names = [str(part["column"]) for part in parts]
    if len(parts) != 2 or names[0] == names[1] or any("crossed" in part for part in parts):
        fix = "write [device, region]; for more columns, join them into one in the file"
        raise Invalid("a combination takes two different columns", fix)
    return [{"column": CROSS.join(names), "crossed": parts}]


def _one_slicing(value: Any) -> Any:
    return slicings_in([value])[0]


SlicedColumn = str | dict[str, list[float]]


InEach = Annotated[
    Slicing, BeforeValidator(_one_slicing, json_schema_input_type=SlicedColumn | list[SlicedColumn])
]


def listed_slicings(value: Any) -> Any:
    return [slicing for item in listed(value) for slicing in slicings_in(item)]
