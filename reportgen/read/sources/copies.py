"""Parts with the same bytes: copies, which would count their cases twice, or small parts alike by chance."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace

from reportgen.errors import Location, ReportgenError
from reportgen.read.notes import Notes
from reportgen.read.sources.fetch import Input
from reportgen.read.tables.database import Database
from reportgen.read.tables.table import Part

COPY_MARKS = re.compile(
    r"(?i)copy of |[ _-]+(copy|backup)( \d+)?(?![a-z])| ?\(\d+\)|(\.(gz|bak|orig|old|backup)|~)+$"
)
BITS_BEYOND_CHANCE = 24  # for one pair of parts
BITS_IN_A_SCORE = 8  # at the least, in one with three decimals


def without_copies(
    parts: Sequence[tuple[Input, Part]], db: Database, notes: Notes, in_logs: bool
) -> list[Part]:
    """Refuse a copy; or, since rotating a log makes one for a while, empty it."""
    kept = []
    alike: dict[str, dict[object, Part]] = {}  # by digest, then by what a copy has in common with them
    is_chance: dict[str, bool] = {}
    for file, part in parts:
        earlier = alike.setdefault(part.sha256, {})
        if earlier and part.sha256 not in is_chance:
            is_chance[part.sha256] = _bits(part, db) < BITS_BEYOND_CHANCE + 2 * math.log2(len(parts))
        is_telling = not is_chance.get(part.sha256, True)
        name, partition = COPY_MARKS.sub("", file.address), tuple(file.partitions.items())
        original = earlier.get(name) or (earlier.get(partition) if is_telling else None)
        if original and not in_logs:
            what = f"{original.name} and {part.name} are copies of each other, so each case would count twice"
            fix = (
                "remove one, or use a glob that leaves it out; if both hold real cases, join them in one file"
            )
            raise ReportgenError(what, Location(part.name), fix)
        if original:
            notes.guess(part.name, "no part of the data", f"it is a copy of {original.name}")
            kept.append(replace(part, relation=db.view(f"FROM {part.relation} WHERE false"), share=None))
            continue
        if is_telling:
            twin = next(iter(earlier.values())).name
            notes.guess(part.name, "no copy", f"it has the rows of {twin} but is in another partition")
        earlier |= {name: part, partition: part}
        kept.append(part)
    return kept


def _bits(part: Part, db: Database) -> float:
    """Estimate how unlikely a second part with these rows is, from the entropy of their frequencies."""
    cells = ", ".join(f"c{column}::VARCHAR" for column in range(part.width))
    size = "sum(copies)" if part.is_tally else "count(*)"
    kinds = f"SELECT concat_ws(' ', {cells}) AS cells, {size} AS n FROM {part.relation} GROUP BY 1"
    scores = rf"count(*) FILTER (regexp_matches(cells, '\d[.,]\d\d\d')) * {BITS_IN_A_SCORE}"
    return float(db.value(f"SELECT sum(n) * log2(sum(n)) - sum(n * log2(n)) + {scores} FROM ({kinds})"))
