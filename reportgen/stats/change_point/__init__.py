"""A change-point scan: the nights on which a rate of errors is shown to have risen, and to have come back.

Each window of recent nights is compared with earlier ones by the binomial likelihood ratio, allowing for
overdispersion. A series may have several readings of the same nights, and then all must agree.
"""

from reportgen.stats.change_point.course import MAY_STAY_MISSING
from reportgen.stats.change_point.evidence import (
    BEGAN_WELL,
    WEEK,
    collapse_start,
    critical_value,
    signed_root,
)
from reportgen.stats.change_point.scan import WINDOWS, Rise, Scan
from reportgen.stats.change_point.windows import Comparison, Rule, Series

__all__ = [
    "BEGAN_WELL",
    "MAY_STAY_MISSING",
    "WEEK",
    "WINDOWS",
    "Comparison",
    "Rise",
    "Rule",
    "Scan",
    "Series",
    "collapse_start",
    "critical_value",
    "signed_root",
]
