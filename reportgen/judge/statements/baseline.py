"""How a study's leading models stand against its baseline, where the rest of the box does not say."""

from reportgen.judge.differences import Differences, Reading
from reportgen.judge.standing import Standing
from reportgen.judge.statements import Statement
from reportgen.judge.statements.choice import Ahead, Disputed, OnlyOneLeft, Pick, Tie
from reportgen.results.comparisons import Comparison
from reportgen.results.judgements import Finding

MOST_MODELS = 2


class AgainstBaseline(Statement):
    leads: list[tuple[Comparison, Reading]]  # on the lead metric
    losses: list[Comparison]  # shown, on the rest of the priority
    remark: Finding | None  # that the baseline has no skill


def against_baseline(standing: Standing, pick: Pick | None) -> AgainstBaseline | None:
    if standing.is_release or pick is None or standing.mixed_up:
        return None
    baseline, versus = standing.settings.baseline, Differences(standing.results)
    leaders = sorted(pick.choice.remaining, key=lambda name: name != standing.focus_name)
    names = [name for name in leaders if name != baseline][:MOST_MODELS]
    if not names and isinstance(pick, OnlyOneLeft) and pick.on_lead:
        names = [pick.on_lead.model]
    told = [*_given_by(pick), *(r.detail.comparison for r in standing.requirements[:1])]
    changes = [
        change
        for name in names
        for metric in standing.priority.metrics
        if (change := versus.between(name, baseline, metric)) and change.is_tested and change not in told
    ]
    leads = [(change, versus.reading(change)) for change in changes if change.metric == standing.lead]
    losses = [own for own in changes if own.metric != standing.lead and versus.reading(own) == "worse"]
    remark = standing.baseline_remark
    return AgainstBaseline(leads, losses, remark) if leads or losses or remark else None


def _given_by(pick: Pick) -> list[Comparison | None]:
    if isinstance(pick, Ahead):
        return [pick.deciding, *pick.price]
    if isinstance(pick, Disputed):
        return [pick.disputed]
    if isinstance(pick, Tie):
        return [pick.on_lead, *pick.secondary_wins[:1], *(pick.choice.beaten.values() if pick.victor else ())]
    return []
