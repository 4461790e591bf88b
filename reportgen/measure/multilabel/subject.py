"""What one model decides about each label of each case."""

import numpy as np

from reportgen.cases import Cases
from reportgen.config import ThresholdRule
from reportgen.errors import ReportgenError
from reportgen.measure.multilabel.view import LabelView
from reportgen.measure.settings import Settings
from reportgen.results.models import Threshold
from reportgen.stats.design import Design
from reportgen.tasks import Task


def label_view(
    name: str, cases: Cases, task: Task, settings: Settings, default: float
) -> tuple[LabelView, list[Threshold]]:
    """Also give each label's threshold, if the answers come from the scores."""
    own, model = cases.models[name], settings.models[name]
    scores, predicted = own.scores, own.predicted
    are_risks = (
        settings.probabilities and scores is not None and bool(scores.min() >= 0 and scores.max() <= 1)
    )
    thresholds: list[Threshold] = []
    if scores is not None and (model.threshold is not None or (predicted is None and are_risks)):
        rule = model.threshold
        given = rule.by_class or {} if isinstance(rule, ThresholdRule) else dict.fromkeys(task.classes, rule)
        values = [given.get(label) for label in task.classes]
        if None in values and not are_risks:
            what = f"the label {task.classes[values.index(None)]!r} has no threshold"
            raise ReportgenError(what, model.at, "the scores are not probabilities, so give each label one")
        thresholds = [
            Threshold(value=default, source="default")
            if value is None
            else Threshold(value=value, source="config")
            for value in values
        ]
        predicted = np.asarray(scores >= np.array([each.value for each in thresholds]))
    design = Design.of(cases.count, cases.weight, cases.cluster)
    return LabelView(settings, task, cases.truth, design, predicted, scores, are_risks), thresholds
