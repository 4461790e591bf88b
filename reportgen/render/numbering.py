"""Numbers for sections, tables, figures and references.

A document is rendered until its numbers settle: each pass hands them out afresh, and refers forward by
those of the pass before.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

MOST_PASSES = 4


@dataclass(frozen=True)
class Entry:
    key: str
    number: str
    title: str


class Numbering:
    def __init__(self, prefix: str) -> None:
        self._prefix = prefix
        self._added: dict[str, dict[str, Entry]] = defaultdict(dict)
        self._known: dict[str, dict[str, Entry]] = {}

    def settled(self, render: Callable[[], str]) -> str:
        """Render until the text refers by the numbers that it hands out."""
        for _ in range(MOST_PASSES):
            text = render()
            is_settled = self._added == self._known
            self._known, self._added = dict(self._added), defaultdict(dict)
            if is_settled:
                break
        return text

    def add(self, kind: str, key: str, title: str = "") -> str:
        entries = self._added[kind]
        prefix = self._prefix if kind in ("table", "figure") else ""
        number = entries[key].number if key in entries else f"{prefix}{len(entries) + 1}"
        entries[key] = Entry(key, number, title)
        return number

    def find(self, kind: str, key: str) -> str | None:
        entry = self._known.get(kind, {}).get(key)
        return entry.number if entry else None

    def entries(self, kind: str) -> list[Entry]:
        return list(self._known.get(kind, {}).values())
