"""The settings of the checks on the evaluation itself."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from reportgen.config.sections import Section, left_empty
from reportgen.config.values import Fail, Invalid, Text, listed, lower_case
from reportgen.errors import did_you_mean
from reportgen.resources import shipped

WITH_A_REASON = "write `accept: {CODE: Why it does not matter here.}`; the report prints the reason"


def _columns(value: Any) -> Any:
    """A column that is called `all` or `none` is written in a list."""
    if lower_case(value) == "all":
        return None
    return () if lower_case(value) == "none" else listed(value)


def _code(code: str) -> str:
    codes = sorted(file.stem for file in (shipped("templates") / "findings").iterdir())
    if code not in codes:
        fix = did_you_mean(code, codes, "the terminal gives each finding's code in square brackets")
        raise Invalid(f"there is no finding called {code!r}", fix)
    return code


def _reason(value: Any) -> Any:
    is_switch = isinstance(value, bool) or lower_case(value) in ("true", "false", "yes", "no")
    if is_switch or left_empty("accept", value) or lower_case(value) == "":
        raise Invalid("a finding is accepted only with a reason", WITH_A_REASON)
    return value


def _accepted(value: Any) -> Any:
    if not isinstance(value, dict):
        raise Invalid("`accept` takes a reason for each finding", WITH_A_REASON)
    return value


class Review(Section):
    # None stands for all the columns, and () for none.
    columns: Annotated[
        tuple[Text, ...] | None,
        BeforeValidator(_columns, json_schema_input_type=Literal["all", "none"] | Text | list[Text]),
    ] = Field(None, description="The other columns to look at: a list, or `none`. By default, all.")
    accept: Annotated[
        dict[Annotated[Text, AfterValidator(_code)], Annotated[Text, BeforeValidator(_reason)]],
        BeforeValidator(_accepted),
    ] = Field(
        {}, description="Findings by code, each with your reason. They are printed, and change nothing."
    )
    fail: Fail = Field(
        False,
        description="`true`: exit with 1 whenever the box is amber or red. "
        "`hold`: unless a release's box says that it may ship; in other reports, when the box is red.",
    )
