"""When two ways of writing a label are the same label."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal

from reportgen.read.tables.table import Table

SPREADSHEET_ERRORS = ("#n/a", "#null!", "#value!", "#div/0!", "#ref!", "#num!", "#name?")
MISSING = frozenset(
    ["", ".", "?", "na", "n/a", "<na>", "nan", "null", "\\n", "(missing)", *SPREADSHEET_ERRORS]
)
PLACEHOLDERS = frozenset(["none", "-", "--", "–", "—"])  # missing among numbers, but can be real labels
RANGE = re.compile(  # as far as its first number
    r"(?:(?P<below><=?|≤|under|below|less than|up to|[(\[]-inf,)"
    r"|(?P<above>>=?|≥|over|above|more than)|[(\[])?"
    r"\s*[$£€]?(?P<number>-?\d+(?:,\d{3}(?!\d))*(?:\.\d+)?)(?!\.?\d)",
    re.IGNORECASE,
)
CONVENTIONAL = (  # (negative, positive), as keys
    ("0", "1"),
    ("-1", "1"),
    ("no", "yes"),
    ("n", "y"),
    ("f", "t"),
    ("negative", "positive"),
    ("neg", "pos"),
    ("-", "+"),
    ("control", "case"),
)
TRUTH_VALUES = {"true": "1", "false": "0"}
WRAPPED = re.compile(
    r"(?:tensor|array|(?:np|numpy)\.\w+)\((.*?)(?:, (?:device|dtype|grad_fn)=.*)?\)"
    r"|b'(.*)'|\[\s*([-+\d.e]+)\s*\]|\['([^']*)'\]"
)
# Leading zeros and an unsigned exponent ("014", "1E2") mark a code, not a number.
WHOLE_NUMBER = re.compile(r"[+-]?(?:0|[1-9][0-9]{0,17})(?:[.,][0-9]*)?(?:[eE][+-][0-9]{1,2})?")
NUMBERED = re.compile(r"([0-9]+):(.+)")
TERMINAL_COLOUR = re.compile(r"\x1b\[[\d;]*m")
TYPOGRAPHY = str.maketrans("‘’“”‐‑–−", "''\"\"----")
# Accents, blanks that count as printable, and a tab or line end that was written out as an escape.
SLIGHT = re.compile(r"[\u0300-\u036f\ufe00-\ufe0f\u115f\u1160\u2800]|\\[tnr]$|_x00[01][\da-f]_")
INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u00ad")) | {0xA0: " ", 0x202F: " "}


def unwrapped(text: str) -> str:
    """A name without what printing added around it: `b'2.0'` and ` 2.0` both give `2.0`."""
    label = unicodedata.normalize("NFC", TERMINAL_COLOUR.sub("", text)).translate(INVISIBLE).strip()
    for _ in range(2):
        if len(label) < 1000 and (wrapped := WRAPPED.fullmatch(label)):
            label = next(group for group in wrapped.groups() if group is not None).strip("'")
    return label


def cleaned(text: str) -> str:
    """A label without what printing added to it: `tensor(1)`, ` 1.0` and `1e+00` all give `1`."""
    label = unwrapped(text)
    if WHOLE_NUMBER.fullmatch(digits := label.replace("−", "-")):
        number = Decimal(digits.replace(",", "."))
        thousands = re.fullmatch(r"[1-9]\d*,000", digits)
        if number == number.to_integral_value() and not thousands:
            return str(int(number))
    return label


def key_of(label: str) -> str:
    """Give a key that is equal for cleaned labels of one class."""
    key = unicodedata.normalize("NFKC", label).translate(TYPOGRAPHY).casefold()
    return TRUTH_VALUES.get(key, key)


def outline(label: str) -> str:
    """Give a key that is equal for labels too different to merge unasked, such as `t_cell` and `T cell.`"""
    bare = SLIGHT.sub("", unicodedata.normalize("NFD", key_of(label)))
    bare = "".join(filter(str.isprintable, bare))
    return re.sub(r"(?<=[^\W\d])[ _-]+(?=\w)", "", bare.strip("\"' ").rstrip(".,;:!")) or label


def is_missing(label: str) -> bool:
    return label.casefold() in MISSING


def case_may_matter(label: str) -> bool:
    return len(label) <= 2 and key_of(label) not in ("y", "n", "no", "t", "f")


def group_key(cell: str) -> str:
    """Give a key that is equal for cells that name one group, such as a site or a model."""
    label = " ".join(cleaned(cell).split())
    return label if case_may_matter(label) else key_of(label)


def labels_in(table: Table, column: int) -> dict[str, str]:
    """The cleaned label for each distinct cell."""
    labels = {cell: cleaned(cell) for cell in table.values(column)}
    numbered = {cell: NUMBERED.fullmatch(label) for cell, label in labels.items() if not is_missing(label)}
    pairs = {match.groups() for match in numbered.values() if match}
    one_to_one = len({index for index, _ in pairs}) == len({name for _, name in pairs}) == len(pairs)
    # "2:yes" is Weka's second class, but "1:40" is a titre and "9:30" a time.
    named = all(name in ("0", "1", "-1") or not name[0].isdigit() for _, name in pairs)
    if all(numbered.values()) and one_to_one and named:
        labels |= {cell: cleaned(match[2]) for cell, match in numbered.items() if match}
    return labels


def keys_in(table: Table, column: int) -> set[str]:
    return {key_of(label) for label in labels_in(table, column).values() if not is_missing(label)}


def conventional_pair(keys: Iterable[str]) -> tuple[str, str] | None:
    """The pair that holds all these keys, if any does."""
    present = set(keys)
    return next((pair for pair in CONVENTIONAL if present and present <= set(pair)), None)


def as_number(label: str) -> float | None:
    return float(label.replace(",", ".")) if re.fullmatch(r"[+-]?\d*[.,]?\d+(e[+-]?\d+)?", label) else None


def natural_order(label: str) -> tuple[object, ...]:
    """Numbers by value, and "fold 2" before "fold 10"."""
    if (number := as_number(label)) is not None:
        return 0, number, label
    return 1, re.sub(r"\d+", lambda digits: digits[0].zfill(20), label.casefold()), label


def range_order(label: str) -> tuple[object, ...]:
    """Sort as `natural_order` does, but put ranges such as "<=20", "20-50" and ">50" by their numbers."""
    if (number := as_number(label)) is not None:
        return 0, number, 0, label
    if not (found := RANGE.match(label)):
        return natural_order(label)
    is_below = found["below"] or re.search(
        r"\b(or|and) (less|under|below|fewer|younger)", label, re.IGNORECASE
    )
    # In "(100,200]" the comma parts the two ends.
    number = float(found["number"].split(",")[0] if label[0] in "([" else found["number"].replace(",", ""))
    return 0, number, -1 if is_below else 2 if found["above"] else 1, natural_order(label)
