"""Which nights' labelled cases do not stand for the night.

Labels seldom come in random order: flagged cases tend to be first, or one true class does. The checks allow
for that. A night's own figures do not, so they are held back while its labels lean either way.
"""

from collections.abc import Iterator, Sequence
from datetime import date

import numpy as np

from reportgen.nightly.rules.answers import Answers
from reportgen.nightly.rules.label_order import BY_CHANCE, Mix, Usual, label_order
from reportgen.results.tallies import Held, Tally
from reportgen.stats.arrays import Bools, Floats, divide

ALIKE_WITHIN = 0.02  # the gap between answers' labelled shares, which moves no rate by over half a point
HANDFUL = 5  # labels
DESIGN_VARIES = 0.5  # of the spread of those shares, by which an audit may differ from night to night


def held_nights(tallies: Sequence[Tally], answers: Answers, start: date, nights: int) -> Iterator[Held]:
    """Find the unevenly labelled nights. A pattern that the first `nights` share is taken to be by design."""
    labelled, given, classes = answers.labelled, answers.given, answers.labelled_classes
    leans, shares = _leans(labelled, given), divide(labelled.sum(1), given.sum(1))
    is_one_sided = leans & (((labelled > 0).sum(1) == 1) | ((classes > 0).sum(1) == 1))
    counts = np.array([tally.date >= start for tally in tallies], bool) & labelled.any(1) & ~is_one_sided
    first = np.flatnonzero(counts)[:nights]
    # The less labelled half may still be waiting.
    fullest = first[shares[first] >= np.median(shares[first])] if len(first) else first
    usual = divide(labelled[fullest].sum(), given[fullest].sum())
    if len(first) == nights:  # or too few to call it a design
        leans &= _leans(labelled, given, divide(labelled[fullest].sum(0), given[fullest].sum(0)))
    is_held = is_one_sided | leans
    missing = usual * given.sum(1) - labelled.sum(1)
    is_short = missing > BY_CHANCE * np.sqrt(given.sum(1) * usual * (1 - usual))
    settled = np.flatnonzero(counts & ~is_held & ~is_short)[-nights:]
    if len(settled):
        as_labelled = Mix.of(classes[settled])
        for short in np.flatnonzero(counts & ~is_held & is_short):
            is_held[short] = _awaits_a_class(classes[short], missing[short], as_labelled)
    known = Usual.of(answers, settled) if len(settled) and is_held.any() else None
    for night in np.flatnonzero(is_held).tolist():
        tally = tallies[night]
        share = tally.labelled / (tally.labelled + tally.pending)
        yield Held(
            date=tally.date,
            share=share,
            usual=float(usual) if usual > share else None,
            flagged_only=tally.binary and not labelled[night, 0],
            order=label_order(answers, night, known) if known else None,
        )


def _awaits_a_class(classes: Floats, missing: float, usual: Mix) -> bool:
    """Say whether the mix is unusual, and the missing labels could undo half of that."""
    lacking = np.maximum(classes.sum() * usual.shares - classes, 0).sum()
    return usual.differs(classes) and missing > lacking / 2


def favours_an_answer(answers: Answers, nights: Bools) -> bool:
    """Say whether these nights label some answer more often than the rest, by Mantel and Haenszel's test."""
    labelled, given = answers.labelled[nights], answers.given[nights]
    size, cases = labelled.sum(1, keepdims=True), given.sum(1, keepdims=True)
    mix = divide(given, cases)
    variance = np.nansum(divide(size * (cases - size), cases - 1) * mix * (1 - mix), axis=0)
    excess = np.nansum(labelled - size * mix, axis=0)
    return bool((np.abs(excess) - 0.5 > BY_CHANCE * np.sqrt(variance)).any())


def _leans(labelled: Floats, given: Floats, design: Floats | None = None) -> Bools:
    """Mark the nights on which some answer has more or fewer labels than its share, or than by design."""
    size, cases, within = labelled.sum(1, keepdims=True), given.sum(1, keepdims=True), ALIKE_WITHIN
    if design is not None:
        design = np.nan_to_num(design, nan=float(np.nanmean(design)))
        within += DESIGN_VARIES * float(np.sqrt(np.cov(design, aweights=given.sum(0), ddof=0)))
        given = given * design
    mix = divide(given, given.sum(1, keepdims=True))
    spread = size * mix * (1 - mix)
    # Chance has less room as the labels fill up, but a handful may always be missing.
    variance = np.minimum(spread, spread * (1 - divide(size, cases)) + (HANDFUL / BY_CHANCE) ** 2)
    leans: Bools = np.any(
        abs(labelled - size * mix) > within * spread + BY_CHANCE * np.sqrt(variance), axis=1
    )
    return leans
