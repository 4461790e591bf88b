"""One model's answers to some cases: what every estimate is computed from."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

import numpy as np

from reportgen.config import Config
from reportgen.metrics import Costs, Metric
from reportgen.stats.arrays import Bools, Floats, Ints, divide, totals
from reportgen.stats.design import Design
from reportgen.stats.ranking import Ranking

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Undefined(Exception):
    """A metric has no value here. The message completes "undefined because ..."."""


@dataclass(frozen=True)
class View:
    config: Config
    classes: tuple[str, ...]
    binary: bool
    truth: Ints
    design: Design
    predicted: Ints | None = None
    scores: Floats | None = None  # turned so that higher means positive
    probabilities: bool = False
    fold: Ints | None = None
    costs: Costs = field(default_factory=Costs)
    apparent: bool = False  # the threshold was chosen on these cases
    one_class: bool = False  # one class of several, against the rest
    prior: Floats | None = None  # class shares to reweight to
    ranked_like: Ranking | None = None  # the same rows, already sorted
    whole_support: Floats | None = None  # cases by class in the sample that these are a part of
    memo: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    @property
    def confidence(self) -> float:
        return self.config.confidence

    @property
    def n(self) -> int:
        return self.design.n

    @cached_property
    def positive(self) -> Bools:
        return np.asarray(self.truth == 1)

    @cached_property
    def support(self) -> Floats:
        """Cases by class."""
        return totals(self.truth, self.design.count, len(self.classes))

    @property
    def real_classes(self) -> Bools:
        """Those that occur in the truth of the whole sample, if not in this part of it."""
        return (self.support if self.whole_support is None else self.whole_support) > 0

    @cached_property
    def units_by_class(self) -> Floats:
        """The independent units: clusters, or else cases."""
        if self.design.cluster is None:
            return self.support
        held = np.unique(self.design.cluster * len(self.classes) + self.truth)
        return np.bincount(held % len(self.classes), minlength=len(self.classes)).astype(np.float64)

    @cached_property
    def class_mass(self) -> Floats:
        """By class, under sampling weights but before any change of prior."""
        if self.design.weight is None:
            return self.support
        return totals(self.truth, self.design.mass, len(self.classes))

    @property
    def shares(self) -> Floats:
        return self.class_mass / (self.class_mass.sum() or 1) if self.prior is None else self.prior

    @property
    def smallest_class(self) -> int:
        """Of those that occur."""
        return int(self.support[self.support > 0].min(initial=self.n))

    @cached_property
    def class_factor(self) -> Floats:
        """What each class's mass is multiplied by to reach the prior."""
        return np.where(self.support > 0, divide(self.shares * self.n, self.class_mass), 0.0)

    @cached_property
    def mass(self) -> Floats:
        return self.design.mass if self.prior is None else self.design.mass * self.class_factor[self.truth]

    @cached_property
    def ranking(self) -> Ranking:
        assert self.scores is not None
        if self.ranked_like is None:
            return Ranking.of(self.scores, self.positive, self.mass)
        return self.ranked_like if self.prior is None else self.ranked_like.reweighted(self.mass)

    def through_prior(self, influence: Floats) -> Floats:
        """From influence on reweighted cases to influence on sampled ones: class totals no longer vary."""
        if self.prior is None:
            return influence
        sums = totals(self.truth, self.design.mass * influence, len(self.classes))
        centred: Floats = influence - divide(sums, self.class_mass)[self.truth]
        return centred * self.class_factor[self.truth]

    def changed(self, **changes: Any) -> "View":
        """The same rows and scores, which are not sorted again."""
        sorted_already = self.__dict__.get("ranking") if self.prior is None else None
        return replace(self, ranked_like=sorted_already or self.ranked_like, **changes)

    @cached_property
    def _deployed(self) -> "View":
        assert self.config.prevalence is not None
        return self.changed(prior=np.array([1 - self.config.prevalence, self.config.prevalence]))

    def in_use(self, metric: Metric) -> "View":
        """At the stated prevalence, if there is one and it matters to this metric."""
        return self._deployed if self.config.prevalence is not None and metric.follows_prevalence else self

    @property
    def pooled(self) -> "View":
        """With every score ranked against every other, whatever its fold."""
        return self if self.fold is None else self.changed(fold=None)

    def subset(self, rows: Bools | Ints) -> "View":
        """A mask leaves cases out of the sample. Row numbers pick a group, in which the folds are pooled."""
        return replace(
            self,
            truth=self.truth[rows],
            design=self.design.subset(rows),
            predicted=None if self.predicted is None else self.predicted[rows],
            scores=None if self.scores is None else self.scores[rows],
            fold=self.fold[rows] if self.fold is not None and rows.dtype == np.bool_ else None,
            ranked_like=None,
            whole_support=self.support if self.whole_support is None else self.whole_support,
        )

    def against_rest(self, index: int) -> "View":
        return replace(
            self,
            classes=("the rest", self.classes[index]),
            binary=True,
            one_class=True,
            whole_support=None,
            truth=(self.truth == index).astype(np.int64),
            predicted=None if self.predicted is None else (self.predicted == index).astype(np.int64),
            scores=None if self.scores is None else self.scores[:, index],
        )


def remembered(
    compute: Callable[Concatenate[View, Arguments], Result],
) -> Callable[Concatenate[View, Arguments], Result]:
    """Computes once for each view, and forgets with it."""

    @wraps(compute)
    def recall(view: View, /, *arguments: Arguments.args, **named: Arguments.kwargs) -> Result:
        key = (compute, *(a.name if isinstance(a, Metric) else a for a in arguments), *named.items())
        if key not in view.memo:
            view.memo[key] = compute(view, *arguments, **named)
        result: Result = view.memo[key]
        return result

    return recall
