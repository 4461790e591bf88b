"""Columns whose names share a beginning or an end, as true_spam and true_abuse do: one for each label."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from reportgen.read.column_names import LABEL, PREDICTED, RAW_SCORE, SCORE, TRUTH, words
from reportgen.read.tables.table import Table

Role = Literal["truth", "predicted", "score", "label"]  # `label` is the truth's, unless another family is
ROLES: dict[Role, frozenset[str]] = {
    "score": SCORE | RAW_SCORE,
    "predicted": PREDICTED,
    "truth": TRUTH | {"ytrue"},
    "label": LABEL | {"is", "has", "tag", "tags", "ground"},
}
ROLE_WORDS = frozenset().union(*ROLES.values())
BREAK = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z\d])")


@dataclass(frozen=True)
class Family:
    pattern: str  # as a config would write it, with * for the label
    role: Role
    columns: dict[str, int]  # by label


def matching(table: Table, pattern: str, among: Iterable[int]) -> dict[str, int]:
    before, _, after = map(re.escape, pattern.partition("*"))
    found = ((re.fullmatch(f"{before}(.+){after}", table.names[c], re.IGNORECASE), c) for c in among)
    return {match[1]: column for match, column in found if match}


def _patterns(name: str) -> Iterator[tuple[str, frozenset[str]]]:
    for cut in BREAK.finditer(name[:200]):
        before, after = name[: cut.start()], name[cut.end() :]
        if before and after:
            yield f"{before}{cut[0]}*", words(before)
            yield f"*{cut[0]}{after}", words(after)


def families_in(table: Table, among: Iterable[int]) -> list[Family]:
    """List the families that do not overlap: the plainly named and the largest first."""
    members: dict[tuple[str, Role], list[int]] = defaultdict(list)
    for column in among:
        for pattern, said in _patterns(table.names[column]):
            if said and said <= ROLE_WORDS:
                members[pattern, next(role for role, own in ROLES.items() if said & own)].append(column)
    found, used = [], set[int]()
    for pattern, role in sorted(members, key=lambda k: (k[1] == "label", -len(members[k]), -len(k[0]), k)):
        columns = matching(table, pattern, (c for c in members[pattern, role] if c not in used))
        # In true_labels and predicted_labels, what varies is the role.
        if len(columns) > 1 and not all(words(label) and words(label) <= ROLE_WORDS for label in columns):
            found.append(Family(pattern, role, columns))
            used |= set(columns.values())
    return found
