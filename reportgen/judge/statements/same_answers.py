"""Models whose scores differ, but whose answers do not."""

from reportgen.judge.findings.mixups import IdenticalModels
from reportgen.judge.standing import Standing
from reportgen.judge.statements import Statement
from reportgen.metrics import Needs, metric_named
from reportgen.results.passes import Agreement


class SameAnswers(Statement):
    agreement: Agreement


def same_answers(standing: Standing) -> list[Statement]:
    """Where the scores are the same too, the catch has told it."""
    named = (*standing.priority.metrics, *standing.results.deciding_metrics)
    if standing.is_release or all(metric_named(name).needs is not Needs.DECISIONS for name in named):
        return []
    found = (own.agreement for own in IdenticalModels.raised_in(standing.open_findings, None))
    return [SameAnswers(own) for own in found if own.scores_differ and own.same == "answers"]
