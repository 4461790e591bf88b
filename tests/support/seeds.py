"""How many random studies a costly test tries."""

import os


def seeds(count, first=0):
    """`make thorough` tries them all. Other runs try the first third, which keeps CI within its time."""
    return range(first, first + (count if os.environ.get("ALL_SEEDS") else count // 3))
