"""The `slices` line that declares a group which a search found."""

import re

from reportgen.config import Config
from reportgen.config.fixes import as_yaml
from reportgen.results.search import (
    Condition,
)


def listed_slices(config: Config) -> tuple[str, ...]:
    return tuple(as_yaml(own.written) for own in config.slices)


def slices_line(entries: list[str]) -> str:
    return f"slices: [{', '.join(entries)}]"


def uncut(entry: str) -> str:
    return re.sub(r"\{(.*?): \[.*?\]\}", r"\1", entry)


def slicing(condition: Condition) -> str:
    name, cuts = as_yaml(condition.column), ", ".join(filter(None, (condition.at_least, condition.below)))
    return f"{{{name}: [{cuts}]}}" if cuts else name
