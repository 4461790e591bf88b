"""Metrics of how far a predicted grade is from the true one."""

import math
from dataclasses import dataclass

import numpy as np

from reportgen.metrics.kinds import Better, Form, Metric, Proportion
from reportgen.stats.arrays import Floats, Numbers, divide


def distances(grades: int) -> Floats:
    """Count the steps between each true grade and each predicted one."""
    places = np.arange(grades, dtype=np.float64)
    return np.abs(places[:, None] - places)


@dataclass(frozen=True, kw_only=True)
class DistanceMetric(Metric):
    """A mean penalty for the distance between two grades, or the share of chance's penalty that is saved."""

    needs_order: bool = True
    on_request: bool = True
    follows_prevalence: bool = True
    multiclass: Form = Form.NONE
    power: int  # the penalty is the distance to this power
    corrects_for_chance: bool

    def penalties(self, grades: int) -> Floats:
        return distances(grades) ** self.power

    def __call__(self, table: Floats) -> Numbers:
        """Evaluate it on tables whose last two axes are the true grade and the predicted one."""
        penalties, total = self.penalties(table.shape[-1]), table.sum((-2, -1))
        observed = (table * penalties).sum((-2, -1))
        if not self.corrects_for_chance:
            return divide(observed, total)
        by_chance = ((table.sum(-1) @ penalties) * table.sum(-2)).sum(-1)
        return 1 - divide(observed * total, by_chance)


QUADRATIC_KAPPA = DistanceMetric(
    name="quadratic_kappa",
    word="quadratic kappa",
    aliases={"qwk": "QWK", "quadratic_weighted_kappa": "quadratic weighted kappa"},
    also_called="QWK",
    bounds=(-1.0, 1.0),
    power=2,
    corrects_for_chance=True,
    question="How near are the grades to the truth, if far misses count most? 0 is chance.",
    leads_when="a grade that is far off is much worse than several that are one off",
    blind_spot="It does not say which way the grades err, and rises when the true grades are spread out.",
    read_with="within_one",
    formula="1 − mean squared distance / that of the same grades given at random",
)

LINEAR_KAPPA = DistanceMetric(
    name="linear_kappa",
    word="linear kappa",
    aliases={"linear_weighted_kappa": "linear weighted kappa"},
    bounds=(-1.0, 1.0),
    power=1,
    corrects_for_chance=True,
    question="How near are the grades to the truth, if each step off counts the same? 0 is chance.",
    leads_when="each further grade of error does the same harm",
    blind_spot="It does not say which way the grades err, and moves with how common each grade is.",
    read_with="within_one",
    formula="1 − mean distance / that of the same grades given at random",
)

MEAN_GRADE_ERROR = DistanceMetric(
    name="mean_grade_error",
    word="mean grade error",
    better=Better.LOWER,
    ideal=0.0,
    bounds=(0.0, math.inf),
    power=1,
    corrects_for_chance=False,
    question="By how many grades is an answer off, on average?",
    leads_when="each further grade of error does the same harm, and the result should be in grades",
    blind_spot="Always giving a common or middle grade scores well.",
    read_with="quadratic_kappa",
    formula="mean distance between the predicted and the true grade",
)

WITHIN_ONE = Proportion(
    name="within_one",
    word="agreement within one grade",
    aliases={"adjacent_accuracy": "adjacent accuracy", "adjacent_agreement": "adjacent agreement"},
    needs_order=True,
    on_request=True,
    follows_prevalence=True,
    multiclass=Form.NONE,
    question="Of all {cases}, how many get the right grade or the one next to it?",
    leads_when="a neighbouring grade does no harm, and any other does",
    blind_spot="Always being one grade off scores perfectly, as does the middle one of three grades.",
    read_with="accuracy",
    formula="share of cases at a distance of 0 or 1",
    fraction=lambda c, _: (c.n, c.n),  # two classes are never further apart
    margins=("n",),
    among="{cases}",
    credit=lambda truth, predicted: np.abs(truth - predicted) <= 1,
)
