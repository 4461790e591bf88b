"""Whether a night's labels have come by the model's answer, or by the true class.

Either can give the same labelled cases, and each calls for its own reading. The usual mix of classes
tells them apart.
"""

from dataclasses import dataclass

import numpy as np

from reportgen.nightly.rules.answers import Answers
from reportgen.results.tallies import LabelOrder
from reportgen.stats.arrays import Floats, Ints, divide
from reportgen.stats.change_point.evidence import wilson_upper

BY_CHANCE = 3  # standard errors
FITS, FITS_BETTER = 12, 4  # in deviance: about three standard errors, and two


@dataclass(frozen=True)
class Mix:
    """Each class's share of some nights' cases, and its variance between those nights."""

    shares: Floats
    variance: Floats

    @classmethod
    def of(cls, by_night: Floats) -> "Mix":
        sizes = by_night.sum(1, keepdims=True)
        shares = by_night.sum(0) / sizes.sum()
        return cls(shares, (sizes * (by_night / sizes - shares) ** 2).sum(0) / sizes.sum())

    def differs(self, counts: Floats, doubt: Floats | float = 0) -> bool:
        """Say whether a night's classes are unlike these. `doubt` is the variance of estimated counts."""
        size = counts.sum()
        variance = np.maximum(size**2 * self.variance, size * self.shares * (1 - self.shares))
        return bool((abs(counts - size * self.shares) - 1 > BY_CHANCE * np.sqrt(variance + doubt)).any())


@dataclass(frozen=True)
class Usual:
    """Nights that await no labels. They are weighted, since an audit may favour an answer by design."""

    mix: Mix
    rates: Floats  # of each answer, by true class

    @classmethod
    def of(cls, answers: Answers, nights: Ints) -> "Usual":
        table = sum((answers.tables(night)[1] for night in nights), np.array(0.5))
        return cls(Mix.of(answers.weighted_classes[nights]), table / table.sum(1, keepdims=True))


def label_order(answers: Answers, night: int, usual: Usual) -> LabelOrder | None:
    """Give the order that the night bears out, or None if it bears out both or neither.

    Labels lean most on what decides them, since the other only follows through the model's hits.
    """
    (table, weighted), given, mix = answers.tables(night), answers.given[night], usual.mix
    by_class, by_answer = table.sum(1), table.sum(0)
    pending, chance = given - by_answer, (table + 0.5) / (by_answer + 1)
    doubt = np.nansum(divide(given * pending, by_answer) * chance * (1 - chance), axis=1)
    fits_answers = not mix.differs(weighted.sum(1), doubt)
    leans_on_class = _divergence(by_class, mix.shares) > _divergence(by_answer, given / given.sum())
    may_be_by_class = _could_be_like_labelled(table[mix.shares + by_class > 0], pending)
    # A change in prevalence can make either order look like the other, and a sound model look changed.
    plain, by_weight = (2 * by_class @ _divergence(own, usual.rates) for own in (table, weighted))
    if may_be_by_class and leans_on_class:
        return None if fits_answers or _explains(by_weight, plain) else "class"
    return "answer" if fits_answers and not (may_be_by_class and _explains(plain, by_weight)) else None


def _explains(deviance: float, other: float) -> bool:
    """Say whether one reading clearly undoes nearly all of the other's departure from the usual rates."""
    return bool(other - deviance > FITS_BETTER and deviance < max(other / 4, FITS))


def _divergence(counts: Floats, shares: Floats) -> Floats:
    """Give Kullback and Leibler's for each row, over what both have."""
    own = divide(counts, counts.sum(-1, keepdims=True))
    terms = own * np.log(np.where((counts > 0) & (shares > 0), divide(own, shares), 1))
    return np.asarray(np.nansum(terms, axis=-1))


def _could_be_like_labelled(table: Floats, pending: Floats) -> bool:
    """Say whether each answer's share of the pending cases lies between its shares in the classes."""

    def limits(counts: Floats) -> tuple[Floats, Floats]:
        size = counts.sum(-1, keepdims=True)
        rate = np.nan_to_num(divide(counts, size))
        return 1 - wilson_upper(1 - rate, size, BY_CHANCE), wilson_upper(rate, size, BY_CHANCE)

    (lowest, highest), (low, high) = limits(table), limits(pending)
    return bool(((high >= lowest.min(0)) & (low <= highest.max(0))).all())
