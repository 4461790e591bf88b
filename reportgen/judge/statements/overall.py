"""What a release's only candidate gains and loses over all cases, on the metrics of the priority."""

from reportgen.judge.differences import Differences, Reading
from reportgen.judge.losses import pair_of
from reportgen.judge.standing import Standing
from reportgen.judge.statements import Statement
from reportgen.results.comparisons import Comparison


class WorseOverall(Statement):
    """The shown losses that the rest of the box leaves out, so that it never gives a gain alone."""

    losses: list[Comparison]
    gain: Comparison | None


def worse_overall(standing: Standing, told: set[str]) -> list[WorseOverall]:
    if not standing.is_release or standing.critical or standing.mixed_up:
        return []
    told = told | _in_the_verdict(standing)
    losses = [change for change in _shown(standing, "worse") if change.metric not in told]
    gain = overall_gain(standing)
    return [WorseOverall(losses, None if gain and gain.metric in told else gain)] if losses else []


def overall_gain(standing: Standing) -> Comparison | None:
    """Find what the losses buy, unless the verdict gives it."""
    gain = next(iter(_shown(standing, "better")), None)
    return None if gain and gain.metric in _in_the_verdict(standing) else gain


def clear_gain(standing: Standing) -> str | None:
    """Name the lead metric if it is shown to improve, and no other of the priority's to fall."""
    has_gained = any(change.metric == standing.lead for change in _shown(standing, "better"))
    return standing.lead if has_gained and not _shown(standing, "worse") else None


def _shown(standing: Standing, reading: Reading) -> list[Comparison]:
    pair, versus = pair_of(standing.results, standing.focus_name), Differences(standing.results)
    if pair is None or len(standing.candidates) > 1:
        return []
    changes = (versus.on(pair, metric) for metric in standing.priority.metrics)
    return [change for change in changes if change and versus.reading(change) == reading]


def _in_the_verdict(standing: Standing) -> set[str]:
    return {r.metric for r in standing.requirements[:1] if r.detail.comparison and not (r.slice or r.label)}
