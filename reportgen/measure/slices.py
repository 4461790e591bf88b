"""Each subgroup's own metrics, at the overall threshold, and how it stands against the other cases."""

from reportgen import progress
from reportgen.cases import MISSING_GROUP
from reportgen.measure.contrasts import Gap, contrasts, gap
from reportgen.measure.estimates import estimates, estimates_in_use, group_metrics
from reportgen.measure.subject import Subject
from reportgen.metrics import metric_named
from reportgen.results.models import SliceDetail, SliceResult
from reportgen.stats.groups import rows_by_code


def slices(subject: Subject) -> list[SliceResult]:
    view, config = subject.view, subject.view.config
    metrics, priorities = group_metrics(config), [metric_named(name) for name in config.ordering.metrics]
    results: list[SliceResult] = []
    gaps: list[dict[str, Gap]] = []
    for column, grouping in subject.cases.slices.items():
        progress.doing(f"Measuring {subject.name} by {column}")
        codes = grouping.codes[subject.answered]
        for code, rows in enumerate(rows_by_code(codes, len(grouping.labels))):
            group, label, inside = view.subset(rows), grouping.labels[code], codes == code
            detail = SliceDetail(
                positives=int(group.support[1]) if view.binary else None,
                missing=label == MISSING_GROUP,
                at_prevalence={} if config.prevalence is None else estimates_in_use(group, metrics),
            )
            own = estimates(group, metrics)
            results.append(SliceResult(column=column, value=label, n=group.n, metrics=own, detail=detail))
            rest = view.subset(~inside)
            found = {metric.name: gap(view, group, rest, inside, metric) for metric in priorities}
            gaps.append({name: one for name, one in found.items() if one})
    return [
        result.model_copy(update={"detail": result.detail.model_copy(update={"contrasts": own})})
        for result, own in zip(results, contrasts(gaps, 1 - view.confidence), strict=True)
    ]
