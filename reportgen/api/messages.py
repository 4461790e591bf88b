"""The reader's errors, reworded for a caller who gave arrays and has neither a file nor a config."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import yaml

from reportgen.config import Config
from reportgen.errors import Location, Problem, ReportgenError
from reportgen.results.provenance import ARRAYS

SETTING = re.compile(r"`([a-z_]+): ([^`]+)`|^  ([a-z_]+): (.+)", re.MULTILINE)
# In order. Arrays have no columns to name, so advice of that kind is put otherwise or left out.
REWORDINGS = {
    r"\bcolumn (['\"])((?:label .*? of )?(?:y_true|y_pred|y_score|sample_weight).*?)\1": r"\2",
    r"if (?:it|this column) is a score, write `columns: .*": "if it is a score, pass it as y_score",
    r"(a score for each under )?`columns\.scores`(, a score for each)?": "y_score a column for each class",
    r"name the score[^`]*`columns: [^`]*`.*": "pass y_score",
    r"if it is the probability of (.+), add `columns.*": r"if it is for \1, pass a column for each class",
    r"check the names of the score columns.*": "check which class each column of y_score is for",
    r"give each label its column, and check each pair.*": "name each column of y_score after its class",
    r"cut it into bands, as in .*": "cut it into bands with `pandas.cut`",
    r"add one of these to the config": "pass one of these",
    r"add to the config": "pass",
    r"add (a|this) line": r"pass \1 setting",
    r"(?:add|write) `": "pass `",
    r"(?:, as in |; |\n|^)[^\n;]*?`columns: \{(?:truth|predicted|scores?|ignore)\b.*": "",
    r"(?: in|,) the file": "",
    r"the file writes": "y_true has",
    r"(this is the (?:right )?)column(?:; the columns of .*)?": r"\1array",
    r"empty the cell": "give NaN",
    r"an empty cell": "a missing value",
}


@contextmanager
def in_python_terms() -> Iterator[None]:
    try:
        yield
    except ReportgenError as error:
        problems = [
            Problem(_reworded(problem.what), _place(problem.at), _reworded(problem.fix or "") or None)
            for problem in error.problems
        ]
        raise ReportgenError.of(problems) from None


def _place(at: Location | None) -> Location | None:
    if at is None or at.file not in (ARRAYS, "config"):
        return at
    row, column = re.findall(r"(?:row (\d+))?(?:, )?(.*)", at.within or "")[0]
    place = [_reworded(column), row and f"position {int(row) - 1}"]
    return Location(", ".join(filter(None, place))) if any(place) else None


def _reworded(text: str) -> str:
    for pattern, words in REWORDINGS.items():
        text = re.sub(pattern, words, text)
    text = re.sub(r"\brow (\d+)", lambda row: f"position {int(row[1]) - 1}", text)
    return SETTING.sub(_as_argument, text).replace(ARRAYS, "the input").strip()


def _as_argument(found: re.Match[str]) -> str:
    key, text = found[1] or found[3], found[2] or found[4]
    try:
        value = _as_python(yaml.compose(text, Loader=yaml.BaseLoader))
    except yaml.YAMLError:  # a label of the user's that only looks like a setting
        return found[0]
    argument = f"{key}={value}" if key in Config.model_fields else f"{key!r}: {value}"
    return f"`{argument}`" if found[1] else f"  {argument}"


def _as_python(node: Any) -> str:
    if isinstance(node, yaml.MappingNode):
        pairs = (
            f"{_as_python(key)}: {_as_python(value)}" if key.value != "…" else "…"
            for key, value in node.value
        )
        return f"{{{', '.join(pairs)}}}"
    if isinstance(node, yaml.SequenceNode):
        return f"[{', '.join(map(_as_python, node.value))}]"
    text: str = node.value
    if text in ("true", "false"):
        return text.title()
    return text if re.fullmatch(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?|…", text) else repr(text)
