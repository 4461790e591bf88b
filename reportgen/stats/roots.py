"""Where a condition stops holding."""

from collections.abc import Callable


def boundary(holds: Callable[[float], bool], inside: float, outside: float) -> float:
    """Find the last point that holds on the way from `inside`, which does, to `outside`."""
    for _ in range(80):
        middle = (inside + outside) / 2
        if middle in (inside, outside):
            break
        inside, outside = (middle, outside) if holds(middle) else (inside, middle)
    return inside


def first_integer(holds: Callable[[int], bool], start: int, limit: int) -> int | None:
    """Find the least integer from `start` to `limit` at which a condition holds and goes on holding."""
    low, high = start - 1, start
    while not holds(high):
        if high >= limit:
            return None
        low, high = high, min(2 * high + 1, limit)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if holds(middle) else (middle, high)
    return high
