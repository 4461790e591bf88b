"""What a release's only candidate gains and loses over all cases, on the metrics of the priority."""

from collections.abc import Iterable

from reportgen.judge.differences import Differences, Reading
from reportgen.judge.losses import pair_of
from reportgen.judge.standing import Standing
from reportgen.judge.statements import Statement
from reportgen.judge.statements.contrasts import borderline
from reportgen.metrics import Proportion, metric_named, unaveraged, weighs_both_mistakes
from reportgen.results.comparisons import Comparison


class WorseOverall(Statement):
    """The shown losses that the rest of the box leaves out, so that it never gives a gain alone."""

    losses: list[Comparison]
    gain: Comparison | None
    is_borderline: bool = False  # a green box has nothing but borderline losses on lesser metrics


class BetterOverall(Statement):
    """What a hold would give up, or a risk buys: the shown gains, the lead and gated metrics' first."""

    gains: list[Comparison]


def better_overall(standing: Standing) -> list[BetterOverall]:
    metrics = dict.fromkeys([*standing.results.deciding_metrics, *standing.priority.metrics])
    gains = [
        own for own in _shown(standing, "better", metrics) if own.metric not in _in_the_verdict(standing)
    ]
    gains = [own for own in gains if not _is_too_small_to_print(own)]
    is_sound = not (standing.critical or standing.mixed_up)
    return [BetterOverall(gains[:2])] if is_sound and gains else []


def _is_too_small_to_print(change: Comparison) -> bool:
    unit = 10.0 ** -(metric_named(change.metric).decimals or 3)
    return change.gain < min(unit, abs(change.detail.baseline_value or 0.0) / 100)


def worse_overall(standing: Standing, told: set[str]) -> list[WorseOverall]:
    if not standing.is_release or standing.critical or standing.mixed_up:
        return []
    told = told | _in_the_verdict(standing)
    losses = [change for change in _shown(standing, "worse") if change.metric not in told]
    gain = overall_gain(standing)
    is_borderline = all(is_trifling(standing, change) for change in losses)
    return (
        [WorseOverall(losses, None if gain and gain.metric in told else gain, is_borderline)]
        if losses
        else []
    )


def is_trifling(standing: Standing, change: Comparison) -> bool:
    """Say whether it is a borderline difference on a lesser metric, in a green release."""
    is_lesser = standing.is_release and standing.tone == "green" and change.metric != standing.lead
    return is_lesser and borderline(change, standing.settings.confidence)


def overall_gain(standing: Standing) -> Comparison | None:
    """Find what the losses buy, unless the verdict gives it."""
    gain = next(iter(_shown(standing, "better")), None)
    return None if gain and gain.metric in _in_the_verdict(standing) else gain


def clear_gain(standing: Standing) -> str | None:
    """Name the lead metric if it is shown to improve, and no metric to fall but a rate that it weighs."""
    gains = (own for own in _shown(standing, "better") if not _is_too_small_to_print(own))
    has_gained = any(change.metric == standing.lead for change in gains)
    weighs_rates = weighs_both_mistakes(unaveraged(metric_named(standing.lead)))
    fallen = (unaveraged(metric_named(change.metric)) for change in _shown(standing, "worse"))
    is_clear = all(weighs_rates and isinstance(metric, Proportion) for metric in fallen)
    return standing.lead if has_gained and is_clear else None


def _shown(standing: Standing, reading: Reading, metrics: Iterable[str] = ()) -> list[Comparison]:
    pair, versus = pair_of(standing.results, standing.focus_name), Differences(standing.results)
    if pair is None or len(standing.candidates) > 1:
        return []
    changes = (versus.on(pair, metric) for metric in metrics or standing.priority.metrics)
    return [change for change in changes if change and versus.reading(change) == reading]


def _in_the_verdict(standing: Standing) -> set[str]:
    return {r.metric for r in standing.requirements[:1] if r.detail.comparison and not (r.slice or r.label)}
