"""The kinds of value that a config holds, each parsed from the text as written."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from os import PathLike, fspath
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, PlainValidator

from reportgen.config.source import Scalar
from reportgen.errors import did_you_mean
from reportgen.metrics import SPELLINGS, find_metric
from reportgen.metrics.catalogue import FAMILIES, family_like
from reportgen.metrics.kinds import Family

LONGEST_TEXT = 5_000
SINGLE_QUOTES = "use single quotes around text that holds a backslash"
NUMBER = re.compile(r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")


class Invalid(ValueError):
    def __init__(self, what: str, fix: str | None = None) -> None:
        super().__init__(what)
        self.what, self.fix = what, fix


@dataclass(frozen=True)
class InputPath:
    """A file, folder or glob. Only `written` is a pattern, and only it is reported."""

    folder: Path
    written: str

    @property
    def path(self) -> Path:
        return self.folder / (Path.home() / self.written[2:] if self.written[:2] == "~/" else self.written)


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    value = "" if value is None else value
    if not isinstance(value, str | Real | PathLike):
        raise Invalid("this takes one value, not a list or a set of keys", "if it is text, put it in quotes")
    text = fspath(value) if isinstance(value, PathLike) else str(value)
    if not text:
        raise Invalid("this has no value", "give it one, or remove it")
    if len(text) > LONGEST_TEXT:
        raise Invalid(f"text here may hold up to {LONGEST_TEXT:,} characters", "shorten it")
    if re.search(r"[\0\ud800-\udfff]", text):
        raise Invalid("this holds a character that cannot be written", f"delete it, or {SINGLE_QUOTES}")
    return text


def plain_number(value: Any) -> float:
    text = _text(value).strip().replace("−", "-")
    if NUMBER.fullmatch(text):
        if not math.isfinite(float(text)):
            raise Invalid(f"{text!r} is too large a number", "write a smaller one")
        return float(text)
    if text.endswith("%") and NUMBER.fullmatch(bare := text[:-1].strip()):
        fix = f"write {float(bare) / 100:g} on a scale from 0 to 1, or {bare} on a scale from 0 to 100"
        raise Invalid(f"{text!r} must be a plain number", fix)
    pointed = text.replace(",", ".")
    if re.fullmatch(r"[+-]?[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]+)?", text):
        or_decimal = f", or {pointed} if the comma is a decimal mark" if NUMBER.fullmatch(pointed) else ""
        raise Invalid(f"{text!r} is not a number", f"write {text.replace(',', '')}{or_decimal}")
    if NUMBER.fullmatch(pointed.rstrip("% ")):
        raise Invalid(f"{text!r} is not a number", f"use a decimal point and no separators, as in {pointed}")
    raise Invalid(f"{text!r} is not a number", "write a plain number, such as 0.95")


def _number_or_percent(value: Any) -> float:
    text = _text(value).strip()
    if text.endswith("%") and NUMBER.fullmatch(bare := text[:-1].strip()):
        # Dividing would turn 99.9% into 0.9990000000000001.
        return float(f"{plain_number(bare) / 100:.15g}")
    return plain_number(text)


def _share(value: Any) -> float:
    share = _number_or_percent(value)
    if not 0 < share < 1:
        fix = f"did you mean {share:g}%?" if 1 <= share < 100 else "write it as 0.95 or as 95%"
        raise Invalid(f"{value} must lie between 0 and 1", fix)
    return share


def _capacity(value: Any) -> float:
    amount = _number_or_percent(value)
    is_count = amount >= 1 and amount.is_integer() and not _text(value).strip().endswith("%")
    if not is_count and not 0 < amount < 1:
        fix = "give a whole number of cases, such as 200, or a share under 100%, such as 1%"
        raise Invalid(f"{value} cases cannot be flagged", fix)
    return amount


def _switch(value: Any) -> bool:
    text = _text(value).casefold()
    if text not in ("true", "yes", "on", "false", "no", "off"):
        raise Invalid(f"{value!r} is neither true nor false", "write true or false")
    return text in ("true", "yes", "on")


def _number_or_missing(value: Any) -> float | str:
    return "missing" if value == "missing" else plain_number(value)


def _probabilities(value: Any) -> bool | str:
    text = _text(value)
    try:
        return "softmax" if text.strip().casefold() == "softmax" else _switch(text)
    except Invalid:
        raise Invalid(
            f"`probabilities` cannot be {text!r}", "write true or false; or softmax, for logits"
        ) from None


def _is_like_a_path(value: Any) -> bool:
    return isinstance(value, PathLike) or (isinstance(value, str) and bool(re.search(r"\.[a-zA-Z]|/", value)))


def values_for_a_file() -> Invalid:
    fix = (
        "make them a column of a table, and give its file; from Python, a DataFrame, or `y_true` and `y_pred`"
    )
    return Invalid("this takes a file, not the values themselves", fix)


def input_path(value: Any) -> InputPath:
    if isinstance(value, InputPath):
        return value
    if isinstance(value, list | tuple) and value and all(map(_is_like_a_path, value)):
        raise Invalid("this takes one path, not a list", "give their folder, or a glob such as part-*.csv")
    if isinstance(value, dict):
        raise Invalid("this takes a path, not a set of keys", "give the path alone")
    if not isinstance(value, str | int | float | PathLike):
        raise values_for_a_file()
    written = _text(value).removesuffix("\n")  # a block scalar ends with one
    # In double quotes, "C:\new\test.csv" holds a line break and a tab.
    if re.search(r"[\x01-\x1f]", written):
        raise Invalid(f"the path {written!r} holds a control character", SINGLE_QUOTES)
    return InputPath(value.folder if isinstance(value, Scalar) else Path(), written)


def refuse_near_misses(spelling: str) -> None:
    """Refuse a real metric that is given an argument that it does not take."""
    if (family := family_like(spelling)) and find_metric(spelling) is None:
        name = family.spellings[0].partition("@")[0]
        forms = [_form(each) for each in FAMILIES if each.spellings[0].startswith(f"{name}@")]
        raise Invalid(f"there is no metric called {spelling!r}", "write " + "\nor ".join(forms))


def _form(family: Family) -> str:
    low, high = family.between
    takes = family.takes or f"above {low:g} and below {high:g}, to at most four decimals"
    return f"{family.spellings[0].format('X')}, with X {takes}"


def checked_metric(spelling: str) -> str:
    refuse_near_misses(spelling)
    if find_metric(spelling) is None:
        fix = did_you_mean(spelling, SPELLINGS, "`reportgen explain` lists the metrics")
        raise Invalid(f"there is no metric called {spelling!r}", fix)
    return spelling


def listed(value: Any) -> Any:
    """Where a list is expected, one item may stand alone."""
    return value if isinstance(value, list | tuple) else [value]


def parsed_by(parse: Callable[[Any], Any], accepts: Any) -> PlainValidator:
    return PlainValidator(parse, json_schema_input_type=accepts)


def _fail(value: Any) -> bool | str:
    try:
        return "hold" if lower_case(value) == "hold" else _switch(value)
    except Invalid:
        raise Invalid(f"`fail` cannot be {value!r}", "write true, false or hold") from None


def lower_case(value: Any) -> Any:
    return value.strip().casefold() if isinstance(value, str) else value


Text = Annotated[str, parsed_by(_text, str | float | bool)]
Number = Annotated[float, parsed_by(plain_number, float)]
NumberOrMissing = Annotated[
    float | Literal["missing"], parsed_by(_number_or_missing, float | Literal["missing"])
]
Amount = Annotated[float, parsed_by(_number_or_percent, float | str)]
Share = Annotated[float, parsed_by(_share, float | str)]
Capacity = Annotated[float, parsed_by(_capacity, float | str)]  # a number of cases, or under 1 a share
Switch = Annotated[bool, parsed_by(_switch, bool)]
Fail = Annotated[Literal[True, False, "hold"], parsed_by(_fail, bool | Literal["hold"])]
Probabilities = Annotated[
    Literal[True, False, "softmax"], parsed_by(_probabilities, bool | Literal["softmax"])
]
File = Annotated[InputPath, parsed_by(input_path, str)]
MetricSpelling = Annotated[Text, AfterValidator(checked_metric)]
Labels = Annotated[tuple[Text, ...], BeforeValidator(listed, json_schema_input_type=Text | list[Text])]
AnyCase = BeforeValidator(lower_case)
