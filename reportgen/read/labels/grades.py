"""The order of the grades in an ordinal task."""

import math
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise

from reportgen.config import Config
from reportgen.errors import ReportgenError
from reportgen.read.notes import Notes, Undecided, config_line, shown, some
from reportgen.read.tables.spelling import as_number, key_of, natural_order, range_order

MOST_GRADES = 101
LONGEST_END_STEP = 3  # a value further than this from all the others may be a code, as 9 and 99 often are
# Each scale runs upwards. Its words are joined by hyphens.
SCALES = [
    scale.split()
    for scale in (
        "none no absent normal minimal slight mild moderate severe very-severe proliferative critical",
        "none very-low low medium moderate intermediate high very-high critical",
        "very-poor poor bad fair average good very-good excellent",
        "very-negative negative neutral positive very-positive",
        "strongly-disagree disagree neutral agree strongly-agree",
        "never rarely sometimes often always",
        "negative trace 1+ 2+ 3+ 4+",
        "i ii iii iv v vi",
    )
]


def usual_order(names: Sequence[str]) -> list[str] | None:
    """Sort words that belong to a well-known scale, or that each hold a number."""
    words = {name: "-".join(key_of(name).replace("_", " ").split()) for name in names}
    for scale in SCALES:
        if set(words.values()) <= set(scale):
            return sorted(names, key=lambda name: scale.index(words[name]))
    return sorted(names, key=range_order) if all(any(map(str.isdigit, name)) for name in names) else None


def unordered(names: Sequence[str], config: Config) -> ReportgenError:
    """Make the error that asks for the order of these grades."""
    what, at = f"nothing gives the order of the grades {some(names)}", config.at("task")
    if config.classes:
        unlisted = [name for name in names if name not in config.classes.values()]
        fix = "list every grade there, from the lowest; list a label that means no grade under `abstain`"
        return ReportgenError(
            f"`classes` gives {some(unlisted)} no place in the order", config.at("classes"), fix
        )
    more = "list the lowest grade first, and include any that no case has"
    if order := usual_order(names):
        return Undecided(
            what, at, "classes", "Is this the order of the grades, from the lowest?", [order], more
        )
    line = config_line("classes", sorted(names, key=natural_order))
    return ReportgenError(what, at, f"add this line, and put its grades in order: `{line}`\n{more}")


def grades_in_order(names: list[str], config: Config, notes: Notes) -> list[str]:
    """Order the grades, with any that lie between them but that no case has. `names` has the listed first."""
    if not set(names) <= set(config.classes.values()):
        if None in map(as_number, names):
            raise unordered(names, config)
        present, names = set(names), _whole_scale(names, config)
        if absent := [name for name in names if name not in present]:
            reason = f"the grades are numbers, and {some(absent)} must count in the distances, though unused"
            notes.guess("classes", ", ".join(names), reason)
    if not 2 < len(names) <= MOST_GRADES:
        what = f"an ordinal task has 3 to {MOST_GRADES} grades, and there are {len(names):,}: {some(names)}"
        fix = (
            "list every grade under `classes`; or, for a graded test of two classes, use `priority: ranking`"
        )
        raise ReportgenError(what, config.at("task"), "merge grades with `classes`" if names[2:] else fix)
    return names


def _whole_scale(names: list[str], config: Config) -> list[str]:
    """Fill the gaps between numbers, unless the scale that they are from is in doubt."""
    named = {Fraction(name.replace(",", ".")): name for name in names}
    values = sorted(named)
    if len(values) < len(names):
        raise unordered(names, config)
    if len(values) < 2:
        return names
    unit = math.lcm(*(value.denominator for value in values))
    step = Fraction(math.gcd(*(int((high - low) * unit) for low, high in pairwise(values))), unit)
    steps = [int((high - low) / step) for low, high in pairwise(values)]
    if (
        step > 1
        or sum(steps) >= MOST_GRADES
        or max(steps[0], steps[-1]) > max(LONGEST_END_STEP, sum(steps) / 3)
    ):
        widest = steps.index(max(steps))
        low, high = (shown(named[value]) for value in values[widest : widest + 2])
        as_found = config_line("classes", [named[value] for value in values])
        fix = f"if each number is one grade above the last, add `{as_found}`\n"
        fix += "if there are grades that no case has, list them there too\n"
        fix += "if a number is a code for no grade, list it under `abstain`"
        raise ReportgenError(
            f"nothing says how many grades lie between {low} and {high}", config.at("task"), fix
        )
    scale = (values[0] + place * step for place in range(sum(steps) + 1))
    return [named.get(value) or str(Decimal(value.numerator) / value.denominator) for value in scale]
