"""A view whose truth, answers and scores have a column for each label."""

from dataclasses import replace
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
import scipy

from reportgen.measure.view import View
from reportgen.metrics import Form, Metric, Needs, metric_named, unaveraged
from reportgen.stats.arrays import Bools, Floats, Numbers
from reportgen.tasks import BinaryTask

LEAST_UNITS = 20  # many rare labels together rest on more units than each does


def label_metrics(view: View, metrics: list[Metric]) -> list[Metric]:
    """List the metrics that one label has, of these or of those that they average."""
    own = {metric.name: metric for metric in map(unaveraged, metrics)}
    return [metric for metric in own.values() if view.task.form_of(metric) is Form.MACRO]


class LabelView(View):
    """Its `prior`, if it has one, holds each label's prevalence."""

    @property
    def lead_by_label(self) -> Metric:
        """The first priority metric that each label has, or else F1."""
        return label_metrics(self, [metric_named(name) for name in (*self.settings.priority, "f1")])[0]

    @property
    def reported_metrics(self) -> list[Metric]:
        """The lead comes in every average, but scores are pooled only on request: that takes much memory."""
        lead, named = self.lead_by_label, [unaveraged(metric_named(n)).name for n in self.settings.named]
        hows = ("micro", "weighted") if lead.needs is Needs.DECISIONS else ("weighted",)
        others = [f"{how}_{lead.name}" for how in hows if lead.multiclass is Form.MACRO]
        return self.settings.with_named([*self.task.default_metrics, *others, *named])

    @cached_property
    def outcomes(self) -> Any:
        """A sparse matrix with a row for each of these, and each label's TP, then FP, then FN as columns."""
        answers = np.zeros_like(self.truth) if self.predicted is None else self.predicted
        cells = (self.truth & answers, answers & ~self.truth, self.truth & ~answers)
        return scipy.sparse.hstack([scipy.sparse.csr_array(cell) for cell in cells], format="csr")

    def cells(self, amounts: Floats) -> Floats:
        """Sum an amount over each label's TP, FP, FN and TN."""
        seen = (amounts @ self.outcomes).reshape(3, -1)
        return np.vstack([seen, np.maximum(amounts.sum() - seen.sum(0), 0)])

    def by_row(self, values: Floats) -> Floats:
        """Sum over each row's labels a value that is given for each label's TP, FP, FN and TN."""
        return np.asarray(self.outcomes @ (values[:3] - values[3]).ravel() + values[3].sum())

    @cached_property
    def case_cells(self) -> Floats:
        return self.cells(self.design.count)

    @cached_property
    def mass_cells(self) -> Floats:
        # Subtracting weights leaves rounding noise in cells that are empty.
        return np.where(self.case_cells > 0, self.cells(self.design.mass), 0.0)

    @cached_property
    def support(self) -> Floats:
        return np.asarray(self.case_cells[0] + self.case_cells[2])

    @cached_property
    def class_mass(self) -> Floats:
        return np.asarray(self.mass_cells[0] + self.mass_cells[2])

    @property
    def shares(self) -> Floats:
        """The share of cases that has each label. These need not sum to 1."""
        return self.class_mass / (self.n or 1)

    @cached_property
    def units_by_class(self) -> Floats:
        if self.design.cluster is None:
            return self.support
        return np.array([self.design.units_among(rows) for rows in self.truth.T], dtype=np.float64)

    @property
    def typical_units(self) -> int:
        """The independent units that a variance rests on: those that hold a typical label."""
        held = self.units_by_class[self.support > 0]
        return min(self.design.units, max(int(np.median(held)) if len(held) else 0, LEAST_UNITS))

    @cached_property
    def effective_support(self) -> Floats:
        return self.units_by_class

    @property
    def wrong_labels(self) -> Floats:
        """The number of labels that each row misses or adds."""
        return self.by_row(np.outer([0.0, 1, 1, 0], np.ones(len(self.classes))))

    def against_rest(self, index: int) -> View:
        def column(matrix: Numbers, kind: type) -> Numbers:
            return None if matrix is None else np.ascontiguousarray(matrix[:, index], dtype=kind)

        return View(
            self.settings,
            BinaryTask(("the rest", self.classes[index])),
            column(self.truth, np.int64),
            self.design,
            column(self.predicted, np.int64),
            column(self.scores, np.float64),
            self.probabilities,
            one_class=True,
        )

    def of_labels(self, kept: Bools) -> "LabelView":
        return replace(
            self,
            task=replace(self.task, classes=tuple(compress(self.classes, kept))),
            truth=self.truth[:, kept],
            predicted=None if self.predicted is None else self.predicted[:, kept],
            scores=None if self.scores is None else self.scores[:, kept],
            whole_support=None,
        )
