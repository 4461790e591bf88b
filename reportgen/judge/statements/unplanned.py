"""Thresholds that, by the config's own word, were not fixed before the data was seen."""

from reportgen.judge.standing import Standing
from reportgen.judge.statements import Statement
from reportgen.metrics import Needs, metric_named
from reportgen.results.document import Results


class NotPrespecified(Statement):
    models: list[str]


def not_prespecified(results: Results) -> list[str]:
    """Leave out a threshold that a rule chose on these cases, since a finding tells of that."""
    stated = results.detail.settings.study.prespecified
    return [
        model.name
        for model in results.models
        if model.threshold and model.threshold.source != "test_data" and stated.get(model.name) is False
    ]


def unplanned(standing: Standing, compares: bool) -> NotPrespecified | None:
    """Name those on which the box's result, a target or a comparison rests."""
    metrics = standing.priority.metrics if compares else [standing.lead]
    targets = [r for r in standing.every_requirement if _is_at_threshold(r.metric)]
    judged = {r.model for r in targets} | {
        standing.settings.baseline for r in targets if r.max_drop is not None
    }
    is_of_all = any(map(_is_at_threshold, metrics))
    models = [name for name in not_prespecified(standing.results) if is_of_all or name in judged]
    return NotPrespecified(models) if models else None


def _is_at_threshold(metric: str) -> bool:
    return metric_named(metric).needs is Needs.DECISIONS
