"""What the function of a score metric takes, and what it gives."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from reportgen.stats.arrays import Floats, Ints, dot
from reportgen.stats.calibration import Outcomes
from reportgen.stats.design import Design
from reportgen.stats.ranking import Ranking


class Statistic(NamedTuple):
    value: float
    influence: Floats  # the value's derivative with respect to each row's mass
    model_se: float | None = None  # the standard error that a fitted model gives, if there is one


@dataclass
class Scored:
    truth: Ints
    scores: Floats  # for two classes the positive one's, and otherwise a column for each class
    mass: Floats
    counted: bool = False  # the masses count independent cases, so corrections for small samples hold
    sorted_already: Ranking | None = None
    design: Design | None = None
    whole: Callable[[], "Scored"] | None = None  # gives all the cases, if these are a group of them

    @cached_property
    def sampling(self) -> Design:
        """The design. If none is given, the masses are counts, or else each row is one weighted case."""
        if self.design is not None:
            return self.design
        return Design(self.mass) if self.counted else Design.of(np.ones(len(self.mass)), self.mass)

    @property
    def ranking(self) -> Ranking:
        if self.sorted_already is None:
            self.sorted_already = Ranking.of(self.scores, self.truth == 1, self.mass)
        return self.sorted_already

    @cached_property
    def outcomes(self) -> Outcomes:
        return Outcomes.of(self.ranking.scores, self.ranking.positives, self.ranking.negatives)

    def divisor(self, size: float) -> float:
        """Return what to divide deviations by for their influence on a mean, with Bessel's correction."""
        return math.sqrt(size * (size - 1)) if self.counted and size > 1 else size

    def mean(self, values: Floats) -> Statistic:
        if np.isinf(values).any():
            return Statistic(math.inf, np.zeros(len(values)))
        total = float(self.mass.sum())
        mean = dot(self.mass, values) / total
        return Statistic(mean, (values - mean) / total)
