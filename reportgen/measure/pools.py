"""The groups that a requirement's `min_cases` pools."""

from collections.abc import Mapping, Sequence

import numpy as np

from reportgen.cases import UNLABELLED, Cases
from reportgen.config import Requirement
from reportgen.results.groups import POOLED, Pool
from reportgen.stats.arrays import Ints, totals


def pools(samples: Sequence[Cases], requirements: Sequence[Requirement]) -> dict[Requirement, Pool]:
    """Choose by size alone, so that every model has the same pool, whatever it answers."""
    found = {}
    for requirement in requirements:
        if not (requirement.min_cases and requirement.in_each):
            continue
        by_sample = [_sizes(cases, requirement.in_each) for cases in samples]
        sizes = {label: min(own.get(label, 0) for own in by_sample) for each in by_sample for label in each}
        small = [label for label, n in sizes.items() if n < requirement.min_cases]
        large = sorted(sizes.keys() - small, key=lambda label: (sizes[label], label))
        is_short = sum(sizes[label] for label in small) < requirement.min_cases
        # A gap between the only large group and a pool that holds it would always be small.
        joined = large[0] if is_short and len(large) > requirement.is_gap else None
        if small:
            found[requirement] = Pool(min_cases=requirement.min_cases, small=small, joined=joined)
    return found


def _sizes(cases: Cases, column: str) -> dict[str, int]:
    sizes = dict.fromkeys(cases.slices[column].labels, 0)
    for part in filter(None, (cases, cases.left_out)):
        grouping = part.slices[column]
        is_labelled = part is cases or part.truth != UNLABELLED
        counts = totals(grouping.codes, np.where(is_labelled, part.count, 0.0), len(grouping.labels))
        for label, n in zip(grouping.labels, counts, strict=True):
            if label in sizes:
                sizes[label] += int(n)
    return sizes


def with_pool(rows: Mapping[str, Ints], pool: Pool | None) -> dict[str, Ints]:
    """Put the pool's rows in place of those of its small groups."""
    if pool is None:
        return dict(rows)
    members = [np.arange(0), *(rows[label] for label in pool.members if label in rows)]
    kept = {label: own for label, own in rows.items() if label not in pool.small}
    return kept | {POOLED: np.sort(np.concatenate(members))}
