"""Numbers for sections, tables, figures and references.

A document is rendered twice: the first pass hands out numbers, so that the second can refer forward.
"""

from collections import defaultdict
from dataclasses import dataclass


@dataclass(frozen=True)
class Entry:
    key: str
    number: str
    title: str


class Numbering:
    def __init__(self, prefix: str) -> None:
        self._prefix = prefix
        self._entries: dict[str, dict[str, Entry]] = defaultdict(dict)

    def add(self, kind: str, key: str, title: str = "") -> str:
        entries = self._entries[kind]
        prefix = self._prefix if kind in ("table", "figure") else ""
        number = entries[key].number if key in entries else f"{prefix}{len(entries) + 1}"
        entries[key] = Entry(key, number, title)
        return number

    def find(self, kind: str, key: str) -> str | None:
        entry = self._entries[kind].get(key)
        return entry.number if entry else None

    def entries(self, kind: str) -> list[Entry]:
        return list(self._entries[kind].values())
