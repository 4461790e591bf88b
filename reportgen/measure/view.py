"""One model's answers to some cases: what every estimate is computed from."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

import numpy as np

from reportgen.measure.settings import Settings
from reportgen.metrics import Costs, Metric, Needs
from reportgen.stats.arrays import Bools, Floats, Ints, divide, totals
from reportgen.stats.design import Design
from reportgen.stats.ranking import Ranking
from reportgen.stats.scored import Scored
from reportgen.tasks import BinaryTask, Task

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


@dataclass(frozen=True)
class View:
    settings: Settings
    task: Task
    truth: Ints
    design: Design
    predicted: Ints | None = None
    scores: Floats | None = None  # turned so that higher means positive
    probabilities: bool = False
    fold: Ints | None = None
    costs: Costs = field(default_factory=Costs)
    price: Floats | None = None  # of a mistake on each row's cases, in place of `costs`
    apparent: bool = False  # the threshold was chosen on these cases
    capped: bool = False  # only so many cases can be flagged
    one_class: bool = False  # one class of several, against the rest
    prior: Floats | None = None  # class shares to reweight to
    ranked_like: Ranking | None = None  # the same rows, already sorted
    whole_support: Floats | None = None  # cases by class in the sample that these are a part of
    whole: "View | None" = None  # all the cases, if these are a group of them
    memo: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    @property
    def confidence(self) -> float:
        return self.settings.confidence

    @property
    def classes(self) -> tuple[str, ...]:
        return self.task.classes

    @property
    def reported_metrics(self) -> list[Metric]:
        return self.settings.with_named([*self.task.default_metrics, *self.settings.averaged])

    def supplies(self, metric: Metric) -> bool:
        """Say whether the model gives the kind of output that a metric needs."""
        if metric.needs is Needs.DECISIONS:
            return self.predicted is not None
        return self.scores is not None and (self.probabilities or metric.needs is Needs.SCORES)

    def prices_each_case(self, metric: Metric) -> bool:
        """Say whether a metric rests on each case's own price, and so not on the four counts alone."""
        return self.price is not None and metric.priced_by == "costs"

    @property
    def n(self) -> int:
        return self.design.n

    @cached_property
    def positive(self) -> Bools:
        return np.asarray(self.truth == 1)

    @property
    def wrong(self) -> Bools:
        return np.asarray(self.predicted != self.truth)

    @cached_property
    def support(self) -> Floats:
        """The number of cases in each class."""
        return totals(self.truth, self.design.count, len(self.classes))

    @property
    def real_classes(self) -> Bools:
        """The classes that occur in the truth of the whole sample, if not in this part of it."""
        return (self.support if self.whole_support is None else self.whole_support) > 0

    @cached_property
    def units_by_class(self) -> Floats:
        """The number of independent units in each class: clusters, or else cases."""
        if self.design.cluster is None:
            return self.support
        held = np.unique(self.design.cluster * len(self.classes) + self.truth)
        return np.bincount(held % len(self.classes), minlength=len(self.classes)).astype(np.float64)

    @property
    def fewest_units(self) -> int:
        """The number of independent units in the class that has fewest, of those that occur."""
        return int(self.units_by_class[self.support > 0].min(initial=self.n))

    @cached_property
    def effective_support(self) -> Floats:
        """Kish's effective size of each class."""
        sizes = self.support.copy()
        for index in () if self.design.simple else np.flatnonzero(sizes):
            sizes[index] = self.design.effective_units(self.truth == index)
        return sizes

    @cached_property
    def class_mass(self) -> Floats:
        """Each class's mass under the sampling weights, before any change of prior."""
        if self.design.weight is None:
            return self.support
        return totals(self.truth, self.design.mass, len(self.classes))

    @property
    def shares(self) -> Floats:
        return self.class_mass / (self.class_mass.sum() or 1) if self.prior is None else self.prior

    @property
    def smallest_class(self) -> int:
        """The number of cases in the smallest class that occurs."""
        return int(self.support[self.support > 0].min(initial=self.n))

    @cached_property
    def class_factor(self) -> Floats:
        """What each class's mass is multiplied by to reach the prior."""
        return np.where(self.support > 0, divide(self.shares * self.n, self.class_mass), 0.0)

    @cached_property
    def mass(self) -> Floats:
        return self.design.mass if self.prior is None else self.design.mass * self.class_factor[self.truth]

    @cached_property
    def scored(self) -> Scored:
        assert self.scores is not None
        ranked = self.ranked_like
        if ranked and self.prior is not None:
            ranked = ranked.reweighted(self.mass)
        counted = self.design.simple and self.prior is None
        prior = None if self.prior is None else tuple(self.prior)
        whole = partial(_scored_at, self.whole, prior) if self.whole else None
        return Scored(self.truth, self.scores, self.mass, counted, ranked, self.design, whole)

    @property
    def ranking(self) -> Ranking:
        return self.scored.ranking

    def through_prior(self, influence: Floats) -> Floats:
        """Turn influences of reweighted cases into those of sampled ones, whose class totals are fixed."""
        if self.prior is None:
            return influence
        sums = totals(self.truth, self.design.mass * influence, len(self.classes))
        centred: Floats = influence - divide(sums, self.class_mass)[self.truth]
        return centred * self.class_factor[self.truth]

    def changed(self, **changes: Any) -> "View":
        """Return a view of the same rows and scores, which need not be sorted again."""
        sorted_already = (
            self.scored.sorted_already if self.scores is not None and self.prior is None else None
        )
        return replace(self, ranked_like=sorted_already or self.ranked_like, **changes)

    @cached_property
    def _deployed(self) -> "View":
        assert self.settings.prevalence is not None
        return self.changed(prior=np.array([1 - self.settings.prevalence, self.settings.prevalence]))

    def in_use(self, metric: Metric) -> "View":
        """Return the view at the stated prevalence, if there is one and it matters to this metric."""
        return self._deployed if self.settings.prevalence is not None and metric.follows_prevalence else self

    @property
    def pooled(self) -> "View":
        """The view in which every score is ranked against every other, whatever its fold."""
        return self if self.fold is None else self.changed(fold=None)

    def subset(self, rows: Bools | Ints) -> "View":
        """Keep only some rows of the sample, each in its own fold."""
        fold = None if self.fold is None else self.fold[rows]
        return replace(self.group(rows), fold=fold, whole=self.whole)

    def group(self, rows: Bools | Ints) -> "View":
        """Pick out a group. It has too few cases in each fold to be ranked there, so its folds are pooled."""
        return replace(
            self,
            truth=self.truth[rows],
            design=self.design.subset(rows),
            predicted=None if self.predicted is None else self.predicted[rows],
            scores=None if self.scores is None else self.scores[rows],
            price=None if self.price is None else self.price[rows],
            fold=None,
            ranked_like=None,
            whole_support=self.support if self.whole_support is None else self.whole_support,
            whole=self.whole or self,
        )

    def against_rest(self, index: int) -> "View":
        return replace(
            self,
            task=BinaryTask(("the rest", self.classes[index])),
            one_class=True,
            whole_support=None,
            whole=None,
            truth=(self.truth == index).astype(np.int64),
            predicted=None if self.predicted is None else (self.predicted == index).astype(np.int64),
            scores=None if self.scores is None else self.scores[:, index],
        )


def remembered(
    compute: Callable[Concatenate[View, Arguments], Result],
) -> Callable[Concatenate[View, Arguments], Result]:
    """Cache a function's results on the view, so that they are freed with it."""

    @wraps(compute)
    def recall(view: View, /, *arguments: Arguments.args, **named: Arguments.kwargs) -> Result:
        key = (compute, *(a.name if isinstance(a, Metric) else a for a in arguments), *named.items())
        if key not in view.memo:
            view.memo[key] = compute(view, *arguments, **named)
        result: Result = view.memo[key]
        return result

    return recall


@remembered
def _scored_at(view: View, prior: tuple[float, ...] | None) -> Scored:
    return (view if prior is None else view.changed(prior=np.array(prior))).scored
