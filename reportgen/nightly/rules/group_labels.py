"""Groups whose labels have stopped, while the others' still come."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from reportgen.nightly.rules.timeline import Timeline
from reportgen.results.judgements import Group
from reportgen.results.nights import GroupWait
from reportgen.stats.arrays import divide

FEWEST_NIGHTS = 2  # one night's labels may just come at another hour
FEWEST_DUE = 10  # labels, of which none comes by chance once in 20,000 times


def group_waits(timeline: Timeline, slicings: Sequence[str]) -> Iterator[GroupWait]:
    """Find the groups that had labels, and have none on the latest nights on which others have."""
    tallies, answers = timeline.tallies, timeline.answers
    nights = np.flatnonzero(timeline.is_since_start & answers.labelled.any(1))
    if not (len(nights) and tallies[nights[-1]].pending):
        return
    labelled: dict[tuple[str, str], list[int]] = defaultdict(list)
    for night in nights.tolist():
        for group in tallies[night].groups:
            if group.column in slicings:
                labelled[group.column, group.value].append(night)
    for (column, value), had in labelled.items():
        rows = {
            night: sum(outputs.groups.get(column, {}).get(value, {}).values())
            for night in nights[nights > had[-1]].tolist()
            if (outputs := tallies[night].outputs)
        }
        since = [night for night, size in rows.items() if size]
        if len(since) < FEWEST_NIGHTS:
            continue
        cells = [
            [c for g in t.groups if (g.column, g.value) == (column, value) for c in g.cells] for t in tallies
        ]
        own, whole = answers.of_group(cells, [None] * len(cells)).labelled_classes, answers.labelled_classes
        # A group may lack the class that is labelled first, or may have shrunk.
        by_class = whole[since] @ np.nan_to_num(
            divide(own[had].sum(0), whole[nights[nights <= had[-1]]].sum(0))
        )
        by_rows = [rows[night] * tallies[night].labelled / tallies[night].rows for night in since]
        if np.minimum(by_class, by_rows).sum() >= FEWEST_DUE:
            group_of = Group(column=column, value=value)
            yield GroupWait(group=group_of, first=tallies[since[0]].date, nights=len(since))
