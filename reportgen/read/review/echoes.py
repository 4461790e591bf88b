"""Columns that only repeat the truth or some model's output. Errors follow them, and that is no finding."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.cases import Cases, Covariate, Predictions
from reportgen.read.review.names import hints_at_an_output
from reportgen.read.tables.spelling import conventional_pair, key_of
from reportgen.stats.arrays import Bools, Floats, Ints, totals
from reportgen.tasks import Task

COARSE_BINS = 8
RUNS_PER_BIN = 2  # a distance from the threshold passes each bin twice
GLANCE = 20_000  # rows
LIKE_A_MODEL = 0.8  # Cohen's kappa with the truth, for a column of 0 and 1 that could be any yes or no
LIKE_A_SCORE = 0.7  # the AUC of a column of probabilities
GRADES = frozenset(["low", "medium", "moderate", "intermediate", "high"])


@dataclass(frozen=True)
class Ordering:
    """Rows by their true class, and then by one model's output."""

    rows: Ints
    same_class: Bools  # as the row before
    same_output: Bools
    output: Floats  # unsorted


@dataclass(frozen=True)
class Echoes:
    cases: Cases
    task: Task

    def include(self, covariate: Covariate) -> bool:
        if covariate.kind in ("many", "date") or self._is_site(covariate):
            return False
        if self.task.has_label_sets:  # sets have no order for a column to follow, so its name decides
            return hints_at_an_output(covariate.name)
        return self._follows_from_outputs(covariate) or self._is_another_output(covariate)

    def may_be_feature(self, covariate: Covariate) -> bool:
        """Say whether only its values make a number look like an output, as a strong feature's do."""
        if covariate.kind != "number" or covariate.labels or hints_at_an_output(covariate.name):
            return False
        if not self._follows_from_outputs(covariate):
            return True
        # A model's only feature follows its score whatever the class, which a residual does not.
        codes = _coarse(covariate)
        orders = (np.argsort(own.output, kind="stable") for own in self._orderings)
        changes = min(np.count_nonzero(np.diff(codes[rows])) for rows in orders)
        return self.task.has_positive_class and bool(changes <= RUNS_PER_BIN * COARSE_BINS)

    def _is_site(self, covariate: Covariate) -> bool:
        """A site that follows the class is a confounder, but a column called "lab" may hold the label."""
        is_copy = set(map(key_of, covariate.labels)) == set(map(key_of, self.task.classes))
        is_output = is_copy or hints_at_an_output(covariate.name)
        return covariate.names_sites and self.task.has_positive_class and not is_output

    @cached_property
    def _truth(self) -> Ints:
        return self.cases.truth[:GLANCE]

    @cached_property
    def _orderings(self) -> list[Ordering]:
        orderings = []
        for own in self.cases.models.values():
            for output in map(np.nan_to_num, self._outputs(own)):
                rows = np.lexsort((output, self._truth))
                same_class = np.diff(self._truth[rows]) == 0
                orderings.append(
                    Ordering(rows, same_class, same_class & (np.diff(output[rows]) == 0), output)
                )
        return orderings

    def _outputs(self, own: Predictions) -> list[Floats]:
        outputs = [] if own.predicted is None else [own.predicted[:GLANCE].astype(np.float64)]
        if own.scores is None:
            return outputs
        scores = own.scores[:GLANCE]
        if scores.ndim == 1:
            return [*outputs, scores]
        of_truth = scores[np.arange(len(scores)), self._truth]
        return [*outputs, scores.max(1), of_truth, scores.argmax(1).astype(np.float64)]

    def _follows_from_outputs(self, covariate: Covariate) -> bool:
        """Such a column hardly changes along the rows of a class, once they are sorted by the output."""
        codes = _coarse(covariate)
        if codes.min() == codes.max():
            return False
        most = RUNS_PER_BIN * len(np.unique(codes)) * len(np.unique(self._truth))
        # How often it would change in shuffled rows. Their own order will not do, as equal rows lie together.
        sizes = (np.bincount(codes[self._truth == own] - codes.min()) for own in np.unique(self._truth))
        by_chance = sum(own.sum() - own @ own / own.sum() for own in sizes)
        for ordering in self._orderings:
            changes = (np.diff(codes[ordering.rows]) != 0) & ordering.same_class
            is_steady = (
                changes.sum() <= min(most, by_chance / 3) and not (changes & ordering.same_output).any()
            )
            if is_steady and not self._may_cause(covariate, codes, ordering.output):
                return True
        return False

    def _may_cause(self, covariate: Covariate, codes: Ints, output: Floats) -> bool:
        """A site whose scores never overlap another's looks like a band of the score, but for its words."""
        is_band = hints_at_an_output(covariate.name) or not GRADES.isdisjoint(map(key_of, covariate.labels))
        if not covariate.labels or is_band or len(np.unique(output)) <= len(self.task.classes) + 1:
            return False
        is_copy = len(np.unique(self._truth * (codes.max() + 2) + codes)) == len(np.unique(self._truth))
        in_order = codes[np.argsort(output, kind="stable")]
        steps, levels = np.diff(in_order), len(np.unique(codes))
        # Points that each have their own risk, in order, are the score on another scale.
        is_scale = covariate.kind == "number" and len(np.unique(output)) == levels
        is_scale = is_scale and bool(steps.min() >= 0 or steps.max() <= 0)
        return not (is_copy or is_scale) and bool(np.count_nonzero(steps) < levels)

    def _is_another_output(self, covariate: Covariate) -> bool:
        known = covariate.codes >= 0
        codes, truth, count = covariate.codes[known], self.cases.truth[known], self.cases.count[known]
        if covariate.has_fractions:
            is_probability = covariate.lowest[0] >= 0 and covariate.highest[-1] <= 1
            return is_probability and (hints_at_an_output(covariate.name) or _separates(codes, truth, count))
        classes, keys = list(map(key_of, self.task.classes)), list(map(key_of, covariate.labels))
        if len(keys) < 2 or not set(keys) <= set(classes):
            return False
        is_generic = conventional_pair(keys) or covariate.kind == "number"
        if hints_at_an_output(covariate.name) or not is_generic:
            return True
        answers = np.array([classes.index(key) for key in keys])[codes]
        shares = count / count.sum()
        chance = totals(answers, shares, len(classes)) @ totals(truth, shares, len(classes))
        return bool(shares[answers == truth].sum() - chance >= LIKE_A_MODEL * (1 - chance))


def _coarse(covariate: Covariate) -> Ints:
    codes = covariate.codes[:GLANCE]
    return codes if covariate.labels else codes * COARSE_BINS // (codes.max() + 1 or 1)


def _separates(bins: Ints, truth: Ints, count: Ints) -> bool:
    """Tell whether the bins rank the last class far from the others."""
    last = truth == truth.max()
    own, others = (totals(bins, count * rows) for rows in (last, ~last))
    pairs = own.sum() * others.sum()
    return bool(pairs and abs(own @ (np.cumsum(others) - others / 2) / pairs - 0.5) >= LIKE_A_SCORE - 0.5)
