"""What is left beside the parts of an export, and how it is told from them."""

import csv
import re
import zlib
from collections import Counter

from reportgen.read.column_names import Fit, folded, predicted_fit, score_fit, truth_fit

START_BYTES = 2**16
NEVER_DATA = (".crc", ".md", ".yaml", ".yml", ".html", ".pdf", ".png", ".py", ".ipynb")
MARKER = re.compile(
    r".*\.crc|_SUCCESS|_(common_)?metadata|_(started|committed)_\w+|\.DS_Store|\.git\w*|\.keep"
)
PROSE_NAME = re.compile(
    r"(?i).*\.log([-._]\d[-\d_T]*)?(\.gz)?|(readme|licen[cs]e|notes|changelog|log)(\.txt|\.rst)?|nohup\.out"
)
# A level, a named value, or the time as Python's logging writes it.
MESSAGE = re.compile(
    r"\b(TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|CRITICAL|FATAL)\b|[a-z](=|: )\S|:\d\d,\d{3}[] ]"
)
JSON_KEY = re.compile(r'"([^"]+)"\s*:')
FEWEST_REGULAR_LINES = 5  # fewer lines of prose may well have the same number of words or commas


def is_hidden(name: str) -> bool:
    """As in Spark, a partition column's name may start with an underscore."""
    is_partition = name.startswith("_") and "=" in name
    return (name.startswith((".", "_", "~$")) and not is_partition) or name == "lost+found"


def is_marker(name: str) -> bool:
    """Tell whether tools write this file as a matter of course, so that it is not worth a mention."""
    return bool(MARKER.fullmatch(name))


def is_never_data(name: str) -> bool:
    return name.lower().endswith(NEVER_DATA)


def may_be_prose(name: str) -> bool:
    return bool(PROSE_NAME.fullmatch(name))


def may_be_table(start: bytes, configured: frozenset[str]) -> bool:
    """Only plain prose or a program's messages fail. Whatever passes is then read, or refused by name."""
    if start.startswith(b"\x1f\x8b"):
        try:
            start = zlib.decompressobj(wbits=31).decompress(start, START_BYTES)
        except zlib.error:
            return True
    lines = [line for line in start.decode(errors="replace").splitlines() if line.strip()]
    if not lines or b"\0" in start:
        return True

    def is_column(name: str) -> bool:
        fit = max(truth_fit(name), predicted_fit(name), score_fit(name))
        return fit > Fit.NONE or folded(name) in configured

    if records := [line for line in lines if re.match(r'\W*\{\s*"', line)]:
        return any(map(is_column, {key for line in records for key in JSON_KEY.findall(line)}))
    lines = lines[:200]
    are_messages = 2 * sum(bool(MESSAGE.search(line)) for line in lines) > len(lines)
    for delimiter in ",\t;| ":
        rows = [_cells(line, delimiter) for line in lines]
        width, regular = Counter(map(len, rows)).most_common(1)[0]
        is_regular = regular >= 0.8 * sum(not line.startswith("#") for line in lines)
        names = (row for row in rows if len(row) > 1 and _is_terse(row))
        if delimiter == " ":  # any sentence has such a row
            names = (row for row in rows[:1] if len(row) == width and is_regular)
        if any(any(map(is_column, row)) for row in names) and not (are_messages and delimiter == " "):
            return True
        if is_regular and not are_messages and _are_values([r for r in rows if len(r) == width], delimiter):
            return True
    return False


def _cells(line: str, delimiter: str) -> list[str]:
    return line.split() if delimiter == " " else next(csv.reader([line], delimiter=delimiter))


def _is_terse(row: list[str]) -> bool:
    return all(len(cell.split()) <= 3 and not re.search(r"[:=]\s*\d", cell) for cell in row)


def _are_values(rows: list[list[str]], delimiter: str) -> bool:
    """Tell whether lines of equal width are cases that lack a header."""
    is_long = len(rows) >= FEWEST_REGULAR_LINES
    if delimiter == " ":  # messages repeat their words, as in "epoch 3 done"
        columns = (set(column) for column in zip(*rows, strict=True))
        has_fixed_word = any(len(cells) == 1 and re.search("[a-zA-Z]", min(cells)) for cells in columns)
        has_words = any(re.search("[a-zA-Z]", cell) for row in rows for cell in row)
        return not has_words or (is_long and not has_fixed_word)
    return len(rows[0]) > 1 and (is_long or all(len(cell.split()) <= 2 for row in rows for cell in row))
