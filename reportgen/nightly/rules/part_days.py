"""Whether some cases may be from only part of a day, whose mix can differ from a whole day's.

The history keeps no hours, so this goes by the number of cases.
"""

from collections.abc import Sequence
from math import sqrt
from statistics import median

from reportgen.nightly.rules.timeline import Timeline
from reportgen.results.tallies import Tally

MOST_OF_A_DAY = 0.8
CANARY_UNDER = 1 / 3  # of the night's rows: too few for the whole night to show their shift
BY_CHANCE = 2  # standard errors


def rests_on_part_of_a_day(window: Sequence[Tally], baseline: Sequence[Tally]) -> bool:
    """Say whether most of the window's labels are from one night, which has fewer than usual."""
    labelled = [tally.labelled for tally in window]
    usual = median(tally.labelled for tally in baseline)
    return sum(labelled) / 2 < max(labelled) < MOST_OF_A_DAY * usual


def is_handover(version: Timeline, whole: Timeline) -> bool:
    """Say whether the version gave up traffic during the night, or took over much of it."""
    (before, tonight), (all_before, all_tonight) = version.tallies[-2:], whole.tallies[-2:]
    share = before.rows / all_before.rows if before.setup.version == tonight.setup.version else 0
    expected = share * all_tonight.rows
    fewer, more = sorted([expected, tonight.rows])
    has_changed = fewer + BY_CHANCE * sqrt(fewer) < MOST_OF_A_DAY * more
    return has_changed and (tonight.rows < expected or tonight.rows >= CANARY_UNDER * all_tonight.rows)
