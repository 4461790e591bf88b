"""A threshold that flags as many cases as can be followed up, and never more."""

from reportgen.errors import Location, ReportgenError
from reportgen.measure.thresholds.tuning import finite, flagging_top
from reportgen.measure.view import View
from reportgen.metrics.decisions import PRECISION
from reportgen.results.models import Capacity
from reportgen.stats.arrays import dot
from reportgen.stats.operating_points import AtMost, Exactly


def within_capacity(limit: float, on: View, test: View, at: Location) -> tuple[float, Capacity]:
    """Return the threshold, on the scale where higher means positive, and how it was found."""
    if not on.n:
        raise ReportgenError("no threshold can be set, because no case has a score", at, "give it a number")
    cut = _cut(limit, on)
    reach, count = int(cut.flagged.sum()), on.design.count
    threshold = finite(flagging_top(reach, on, test), at)
    following = on.ranking.slot // 2 == reach
    room = cut.share * cut.used.sum() - dot(cut.used, cut.flagged_rows)
    one_would_fit = following.any() and (cut.used / count)[following].min() <= room * (1 + 1e-9)
    return threshold, Capacity(
        limit=limit,
        cases=on.n,
        flagged=int(dot(count, cut.flagged_rows)),
        tied=int(dot(count, following)) if one_would_fit else 0,
        room=_room(limit, test),
    )


def _room(limit: float, view: View) -> int:
    if limit >= 1 or not view.n:
        return int(limit)
    cut = _cut(limit, view)
    return int(dot(view.design.count, Exactly(cut.cases, cut.used, cut.share).flagged_rows) + 1e-6)


def _cut(limit: float, view: View) -> AtMost:
    """A number counts cases. A share is of the cases in use, under any weights or stated prevalence."""
    if limit >= 1:
        return AtMost(view.scored, view.design.count, limit / view.n)
    used = view.in_use(PRECISION) if view.support.all() else view
    return AtMost(used.scored, used.mass, limit)
