"""The blocks of a report that `omit` can leave out."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator

from reportgen.config.values import Invalid, Text, listed
from reportgen.errors import did_you_mean

IN_EVERY_KIND = ("heading", "priorities", "why", "opening", "methods", "closing")
EVIDENCE = (
    *("cohorts", "comparison", "cutoffs", "mistakes", "unanswered", "trade_off", "prevalence"),
    *("other_priorities", "calibration", "subgroups", "folds", "all_metrics"),
)
BLOCKS = (*IN_EVERY_KIND, *EVIDENCE)
OMITTED_BY_DEFAULT = {
    "appendix": ("other_priorities",),
    "release": ("trade_off", "other_priorities", "calibration", "all_metrics"),
}


def _block(given: str) -> str:
    name = given.lower().replace("-", "_")
    if name == "verdict":
        raise Invalid("the box with the verdict cannot be left out", "take `verdict` out of `omit`")
    if name not in BLOCKS:
        fix = did_you_mean(name, BLOCKS, f"choose from {', '.join(BLOCKS)}")
        raise Invalid(f"there is no block {given!r}", fix)
    return name


BlockName = Literal[BLOCKS]  # type: ignore[valid-type]
Omit = Annotated[
    tuple[Annotated[Text, AfterValidator(_block)], ...],
    BeforeValidator(listed, json_schema_input_type=BlockName | list[BlockName]),
]
