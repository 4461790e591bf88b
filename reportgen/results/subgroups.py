"""How a metric, or a difference between two models, varies over the groups of one column."""

from typing import Literal

from reportgen.results.estimate import Estimates
from reportgen.results.record import Record

HeterogeneityTest = Literal["fisher", "monte-carlo", "chi-square", "wald"]
OTHER_CLASSES = "the subgroup or the rest lacks a class"  # why two averages have no difference


class Heterogeneity(Record):
    model: str
    baseline: str | None = None  # if set, what is tested is the model's difference from it
    column: str
    metric: str
    p: float | None = None  # None when there is no valid test
    holm_p: float | None = None  # corrected over every column and metric of this model or pair
    is_of_two: bool = False  # the groups' own contrast is then the one test, so this joins no family
    test: HeterogeneityTest | None = None
    left_out: list[str] = []  # the groups with too few cases to enter the test
    differences: Estimates = {}  # each group minus the rest in its contrast; only for one model
