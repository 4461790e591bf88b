"""How many random studies a costly test tries."""

import os


def tries(count):
    """`make thorough` tries them all. Other runs try the first quarter, which keeps CI within its time."""
    return count if os.environ.get("ALL_SEEDS") else count // 4


def seeds(count, first=0):
    return range(first, first + tries(count))
