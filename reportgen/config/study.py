"""The `study` section: what a paper says of its participants and methods, and the files cannot."""

import re
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, TypeAdapter

from reportgen.config.sections import Section, left_empty
from reportgen.config.values import Invalid, Share, Switch, Text, listed, parsed_by

MAX_CHARACTERISTICS = 50
MAX_EXCLUSIONS = 20
MAX_RISKS = 20
T = TypeVar("T")


def _characteristics(value: Any) -> Any:
    """Give each column its display name, which is empty where the config gives none."""
    pairs = [
        pair
        for item in listed(value)
        for pair in (item.items() if isinstance(item, dict) else [(item, None)])
    ]
    if any(isinstance(part, dict | list | tuple) for pair in pairs for part in pair):
        fix = 'write [age, sex], or {age: "Age, years", sex: Sex}'
        raise Invalid("`characteristics` takes columns, each with a name for the table if you wish", fix)
    columns = [column for column, _ in pairs]
    if repeated := [column for column in columns if columns.count(column) > 1]:
        raise Invalid(f"`characteristics` lists {repeated[0]!r} twice", "keep one")
    return {column: None if left_empty(column, name) else name for column, name in pairs}


def _count(value: Any) -> int:
    text = str(value).strip()
    if not re.fullmatch(r"[0-9]{1,12}", text):
        raise Invalid(f"{text[:60]!r} is not a number of cases", "write a whole number, such as 37 or 1200")
    return int(text)


def _reasons(value: Any) -> Any:
    if not isinstance(value, dict):
        raise Invalid("`excluded` takes a reason and a number for each", "write {No consent: 37}")
    if any(isinstance(own, dict) for own in value.values()):
        fix = "to count by cohort, name it in the reason: {Lost from the validation cohort: 37}"
        raise Invalid("`excluded` takes one number for each reason, and nothing nested", fix)
    return value


def _one_or_by_model(kind: Any) -> Any:
    def parse(value: Any) -> Any:
        return TypeAdapter(dict[Text, kind] if isinstance(value, dict) else kind).validate_python(value)

    return parse


class Study(Section):
    characteristics: Annotated[
        dict[Text, Text | None],
        BeforeValidator(
            _characteristics, json_schema_input_type=str | list[str | dict[str, str]] | dict[str, str | None]
        ),
    ] = Field(
        {},
        max_length=MAX_CHARACTERISTICS,
        description='Columns for the table of participants; or their names, as in `{age: "Age, years"}`.',
    )
    reference_standard: Text | None = Field(None, description="What gave the true labels: histology.")
    excluded: Annotated[dict[Text, Annotated[int, parsed_by(_count, int)]], BeforeValidator(_reasons)] = (
        Field(
            {},
            max_length=MAX_EXCLUSIONS,
            description="Those left out before the file was made, by reason: `{No consent: 37}`.",
        )
    )
    unit: Annotated[str | dict[str, str], parsed_by(_one_or_by_model(Text), str | dict[str, str])] = Field(
        {}, description="The unit of the score, such as µg/L; or one for each model."
    )
    prespecified: Annotated[
        bool | dict[str, bool], parsed_by(_one_or_by_model(Switch), bool | dict[str, bool])
    ] = Field({}, description="Whether the threshold was fixed before the data was seen; or by model.")
    risks: Annotated[
        tuple[Share, ...],
        BeforeValidator(listed, json_schema_input_type=float | str | list[float | str]),
        AfterValidator(lambda risks: tuple(sorted(set(risks)))),
    ] = Field(
        (), max_length=MAX_RISKS, description="The risks at which net benefit is tabled: `[5%, 10%, 20%]`."
    )


def by_model(value: T | dict[str, T], models: list[str]) -> dict[str, T]:
    """Give each model's own value of a setting that is written once or by model."""
    if isinstance(value, dict):
        return {model: value[model] for model in models if model in value}
    return dict.fromkeys(models, value)
