"""Which nights have too few of their labels to be assessed.

Labels seldom come in random order: flagged cases tend to be first. So a night is held back while its share of
labels is far below what is usual in its history, unless those that have come look like a fair sample.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import median_high

from reportgen.results.tallies import Held, Tally
from reportgen.stats.proportions import clopper_pearson

USUAL_NIGHTS = 28  # so that a share which lasts is the usual one from its 16th night
FIRST_NIGHTS = 7
SAMPLE = 0.5  # a team that labels less than this takes a sample, whose size varies more
ENOUGH, ENOUGH_OF_A_SAMPLE = 0.8, 0.5  # of the usual share
LEAST_FAIR_SAMPLE = 0.25  # of the usual share
ALIKE_WITHIN = 0.1  # of an answer's usual share
CONFIDENCE = 0.99
ROUNDING = 1e-12


def held_nights(tallies: Sequence[Tally]) -> Iterator[Held]:
    labelled = [tally for tally in tallies if tally.cells]
    shares = _before_the_history([_share(tally) for tally in labelled if not _is_flagged_only(tally)])
    complete: list[Tally] = []
    for tally in labelled:
        usual, flagged_only = median_high(shares[-USUAL_NIGHTS:]) if shares else None, _is_flagged_only(tally)
        if not (tally.pending and _is_short(tally, usual or 1, flagged_only)):
            complete.append(tally)
        elif flagged_only or not _is_fair_sample(tally, usual or 1, complete[-USUAL_NIGHTS:]):
            yield Held(date=tally.date, share=_share(tally), usual=usual, flagged_only=flagged_only)
        # However long it lasts, this is never usual: it shows no miss and no case that was rightly cleared.
        if not flagged_only:
            shares.append(_share(tally))


def is_far_below(share: float, usual: float) -> bool:
    return share < usual * (ENOUGH_OF_A_SAMPLE if usual < SAMPLE else ENOUGH) - ROUNDING


def _is_short(tally: Tally, usual: float, flagged_only: bool) -> bool:
    if not (flagged_only or is_far_below(_share(tally), usual)):
        return False
    return clopper_pearson(tally.labelled, tally.labelled + tally.pending, CONFIDENCE)[1] < usual


def _is_fair_sample(tally: Tally, usual: float, complete: Sequence[Tally]) -> bool:
    """Whether the labelled cases have the model's answers in their usual proportions."""
    before, now = _answers([own for own in complete if own.setup == tally.setup]), _answers([tally])
    if not before or _share(tally) <= usual * LEAST_FAIR_SAMPLE:
        return False
    confidence = 1 - 0.05 / max(len(before) - 1, 1)

    def is_usual(answer: str) -> bool:
        share = before[answer] / before.total()
        low, high = clopper_pearson(now[answer], now.total(), confidence)
        return low <= share * (1 + ALIKE_WITHIN) and high >= share * (1 - ALIKE_WITHIN)

    return all(map(is_usual, before | now))


def _answers(tallies: Sequence[Tally]) -> Counter[str]:
    answers: Counter[str] = Counter()
    for tally in tallies:
        for _, answer, n in tally.cells:
            answers[tally.classes[answer] if answer >= 0 else ""] += n
    return answers


def _before_the_history(shares: list[float]) -> list[float]:
    """Stand-ins for nights that it lacks: the upper quartile of its first, some of which may still wait."""
    first = sorted(shares[:FIRST_NIGHTS], reverse=True)
    return [first[(len(first) - 1) // 4]] * USUAL_NIGHTS if first else []


def _share(tally: Tally) -> float:
    return tally.labelled / (tally.labelled + tally.pending)


def _is_flagged_only(tally: Tally) -> bool:
    are_flagged = all(answer == 1 for _, answer, _ in tally.cells)
    return are_flagged and _share(tally) < SAMPLE and tally.task.has_positive_class
