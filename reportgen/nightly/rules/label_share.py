"""Which nights' labelled cases do not stand for the night.

Labels seldom come in random order: flagged cases tend to be first. The checks allow for that by weighting.
A night's own figures do not, so they are held back while its labels lean towards some answer.
"""

from collections.abc import Iterator, Sequence
from datetime import date

import numpy as np

from reportgen.nightly.rules.answers import Answers
from reportgen.results.tallies import Held, Tally
from reportgen.stats.arrays import Bools, Floats, divide

ALIKE_WITHIN = 0.05  # of an answer's expected labels
BY_CHANCE = 3  # standard errors


def held_nights(tallies: Sequence[Tally], answers: Answers, start: date, nights: int) -> Iterator[Held]:
    """Find the unevenly labelled nights. A pattern that the first `nights` share is taken to be by design."""
    labelled, given = answers.labelled, answers.given
    leans = _leans(labelled, given)
    is_one_sided = leans & ((labelled > 0).sum(1) == 1)
    is_recent = np.array([tally.date >= start for tally in tallies], bool)
    first = np.flatnonzero(is_recent & labelled.any(1) & ~is_one_sided)[:nights]
    usual = divide(labelled[first].sum(), given[first].sum())
    by_answer = np.nan_to_num(divide(labelled[first].sum(0), given[first].sum(0)), nan=usual)
    by_answer = by_answer if len(first) == nights else 1  # too few nights to call it a design
    for night in np.flatnonzero(is_one_sided | (leans & _leans(labelled, given * by_answer))).tolist():
        tally = tallies[night]
        share = tally.labelled / (tally.labelled + tally.pending)
        yield Held(
            date=tally.date,
            share=share,
            usual=float(usual) if usual > share else None,
            flagged_only=tally.binary and not labelled[night, 0],
        )


def favours_an_answer(answers: Answers, nights: Bools) -> bool:
    """Say whether these nights label some answer more often than the rest, by Mantel and Haenszel's test."""
    labelled, given = answers.labelled[nights], answers.given[nights]
    size, cases = labelled.sum(1, keepdims=True), given.sum(1, keepdims=True)
    mix = divide(given, cases)
    variance = np.nansum(divide(size * (cases - size), cases - 1) * mix * (1 - mix), axis=0)
    excess = np.nansum(labelled - size * mix, axis=0)
    return bool((np.abs(excess) - 0.5 > BY_CHANCE * np.sqrt(variance)).any())


def _leans(labelled: Floats, expected: Floats) -> Bools:
    """Mark the nights on which some answer has more or fewer of the labels than expected."""
    size = labelled.sum(1, keepdims=True)
    mix = divide(expected, expected.sum(1, keepdims=True))
    allowed = ALIKE_WITHIN * size * mix + BY_CHANCE * np.sqrt(size * mix * (1 - mix))
    leans: Bools = np.any(np.abs(labelled - size * mix) > allowed, axis=1)
    return leans
