"""Equal rows that were kept apart for their ids, merged again so that sums round the same way."""

from dataclasses import replace

import numpy as np

from reportgen.cases import Cases, Grouping
from reportgen.stats.arrays import Numbers


def merged(cases: Cases) -> Cases:
    if cases.ids is None or not len(cases.truth):
        return cases
    groupings = [*cases.slices.values(), *filter(None, [cases.fold])]
    outputs = [
        array
        for own in cases.models.values()
        for array in (own.predicted, own.scores, own.absent, own.unlisted)
    ]
    starts_run = np.zeros(len(cases.truth), dtype=np.bool_)
    starts_run[0] = True
    sampling = (cases.weight, cases.price, cases.cluster)
    for column in (cases.truth, *sampling, *outputs, *(own.codes for own in groupings)):
        if column is not None:
            differs = (column[1:] != column[:-1]) & ~(np.isnan(column[1:]) & np.isnan(column[:-1]))
            starts_run[1:] |= differs if differs.ndim == 1 else differs.any(1)
    firsts = np.flatnonzero(starts_run)

    def first(column: Numbers) -> Numbers:
        return None if column is None else column[firsts]

    def regrouped(grouping: Grouping) -> Grouping:
        return replace(grouping, codes=first(grouping.codes))

    return Cases(
        truth=first(cases.truth),
        count=np.add.reduceat(cases.count, firsts),
        models={
            name: replace(
                own,
                predicted=first(own.predicted),
                scores=first(own.scores),
                absent=first(own.absent),
                unlisted=first(own.unlisted),
            )
            for name, own in cases.models.items()
        },
        slices={column: regrouped(grouping) for column, grouping in cases.slices.items()},
        weight=first(cases.weight),
        price=first(cases.price),
        cluster=first(cases.cluster),
        fold=regrouped(cases.fold) if cases.fold else None,
        left_out=cases.left_out,
        incomplete=cases.incomplete,
    )
