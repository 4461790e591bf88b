"""The columns whose groups are measured apart."""

from itertools import pairwise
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


class Slicing(Section):
    column: Text  # for two columns, the name of their combinations
    cuts: Annotated[tuple[Number, ...], BeforeValidator(listed)] = ()
    crossed: tuple["Slicing", ...] = ()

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
