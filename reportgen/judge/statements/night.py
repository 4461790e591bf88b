"""The status of a night."""

from typing import Literal

from reportgen.results.document import Results
from reportgen.results.judgements import Finding
from reportgen.results.nights import Monitoring
from reportgen.tasks import task_named

State = Literal["no_rows", "held", "alert", "no_labels", "filling", "not_assessed", "clear"]


def night_tone(results: Results) -> Literal["red", "amber", "green", "plain"]:
    nightly, state = _monitoring(results), _state(results)
    if state == "no_rows" or nightly.open or results.verdict == "not_met" or _critical(results):
        return "red"
    if nightly.withdrawn or nightly.same_input_as:
        return "amber"
    if state == "filling":
        return "plain"
    is_blind = _has_positive_class(results) and nightly.blind
    doubts = nightly.group_falls or nightly.sagging or nightly.worse_this_week or nightly.has_fewer_labels
    return "green" if state == "clear" and not (doubts or is_blind) else "amber"


def leading_finding(results: Results) -> Finding | None:
    """Return the finding that the heading is about, if it is about one."""
    nightly, state = _monitoring(results), _state(results)
    if state in ("no_rows", "held", "alert"):
        return None
    if critical := _critical(results):
        return critical
    doubts = nightly.group_falls or nightly.sagging or nightly.worse_this_week or nightly.same_input_as
    if state != "clear" or results.verdict == "not_met" or nightly.withdrawn or doubts:
        return None
    return next((finding for finding in results.findings if finding.code == "prevalence-shift"), None)


def _state(results: Results) -> State:
    nightly = _monitoring(results)
    if not nightly.rows:
        return "no_rows"
    if nightly.held_tonight:
        return "held"
    if nightly.open:
        return "alert"
    if not results.models[0].n:
        return "no_labels"
    if nightly.is_filling:
        return "filling"
    is_lacking = _has_positive_class(results) or len(nightly.unassessed) == len(nightly.watches)
    return "not_assessed" if nightly.unassessed and is_lacking else "clear"


def _critical(results: Results) -> Finding | None:
    return next((finding for finding in results.findings if finding.severity == "critical"), None)


def _has_positive_class(results: Results) -> bool:
    return task_named(results.task, results.detail.classes).has_positive_class


def _monitoring(results: Results) -> Monitoring:
    assert results.detail.nightly
    return results.detail.nightly
