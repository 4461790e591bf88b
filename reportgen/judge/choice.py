"""Which model each priority picks, and where a model fell behind the baseline."""

from collections.abc import Sequence

from reportgen.config import Config
from reportgen.judge.differences import shows_difference
from reportgen.judge.findings.skill import NoBetterThanConstant, ScoresInverted, skill_free_baseline
from reportgen.metrics import PRESETS, Needs, Priority, metric_named
from reportgen.results.assumptions import answers_are_incidental
from reportgen.results.choices import Choice, Shift
from reportgen.results.comparisons import Comparison, Pair
from reportgen.results.families import corrected_overall
from reportgen.results.judgements import WORST_FIRST, Finding, JudgedRequirement, Outcome, verdicts
from reportgen.results.measurements import Measurements
from reportgen.results.models import ModelResult


def choices(
    measured: Measurements, requirements: Sequence[JudgedRequirement], found: list[Finding], config: Config
) -> list[Choice]:
    if len(measured.models) < 2:
        return []
    others = [preset for preset in PRESETS.values() if preset != config.ordering]
    others = [p for p in others if measured.task.is_ordered or not metric_named(p.metrics[0]).needs_order]

    def among_skilled(priority: Priority) -> Choice:
        choice = _choose(priority, measured, _ruled_out(requirements), [], config)
        guessing = _guessing(priority, found, measured, config)
        if set(guessing).isdisjoint(choice.remaining) or len(guessing) == len(measured.models):
            return choice
        if skill_free_baseline(found) and config.baseline_name in guessing:
            # Whether a model beats it is the study's question, so it stays in unless one answer wins it all.
            choice = without(priority, [name for name in guessing if name != config.baseline_name])
            is_of_answers = metric_named(priority.metrics[0]).needs is Needs.DECISIONS
            if not (is_of_answers and choice.remaining == [config.baseline_name]):
                return choice
        return without(priority, guessing)

    def without(priority: Priority, aside: list[str]) -> Choice:
        ruled_out = _ruled_out([r for r in requirements if r.model not in aside])
        return _choose(priority, measured, ruled_out, aside, config)

    return [among_skilled(priority) for priority in (config.ordering, *others)]


def _guessing(priority: Priority, found: list[Finding], measured: Measurements, config: Config) -> list[str]:
    """Name the models with no skill in what the priority judges. Flagging every case would win on recall."""
    is_of_answers = metric_named(priority.metrics[0]).needs is Needs.DECISIONS

    def guesses(model: ModelResult) -> bool:
        codes, auc = {own.code for own in found if own.model == model.name}, model.metrics["roc_auc"]
        if is_of_answers and not answers_are_incidental(model, config.deciding_metrics):
            return NoBetterThanConstant.code in codes
        is_doubted = not codes.isdisjoint((NoBetterThanConstant.code, ScoresInverted.code))
        return is_doubted and (bool(auc.undefined) or (auc.point if auc.low is None else auc.low) <= 0.5)

    return [model.name for model in measured.models if guesses(model)]


def _ruled_out(requirements: Sequence[JudgedRequirement]) -> dict[str, Outcome]:
    """Find the models with a worse verdict than another. A baseline that nothing is required of stays in."""
    by_model = verdicts(requirements)
    best = max(by_model.values(), key=WORST_FIRST.index, default=None)
    return {name: verdict for name, verdict in by_model.items() if verdict != best}


def _choose(
    priority: Priority,
    measured: Measurements,
    ruled_out: dict[str, Outcome],
    aside: list[str],
    config: Config,
) -> Choice:
    """Metric by metric, drop each model that one still in the running is shown to beat."""
    remaining = [model.name for model in measured.models if model.name not in (*ruled_out, *aside)]
    beaten: dict[str, Comparison] = {}
    undecided = []
    decisive = _decisive(priority, measured, config)
    # The primary comparison spends all of the error rate, so a second try would double false winners.
    primary_only = config.report == "appendix" and any(
        c.is_tested for c in _among(priority.metrics[0], remaining, measured)
    )
    for metric in priority.metrics[:1] if primary_only else priority.metrics:
        if len(remaining) == 1:
            break
        wins = [c for c in decisive if c.metric == metric and {c.model, c.baseline} <= set(remaining)]
        if lost := _defeats(wins):
            beaten |= lost
            remaining = [name for name in remaining if name not in lost]
        else:
            undecided.append(metric)
        if any(c.is_disputed for c in _among(metric, remaining, measured)):
            break  # it is not a tie, so no later metric may break it
    return Choice(
        priority=priority.name,
        remaining=remaining,
        beaten=beaten,
        undecided=undecided,
        ruled_out=ruled_out,
        primary_only=primary_only,
        without_skill=aside,
    )


def _among(metric: str, models: list[str], measured: Measurements) -> list[Comparison]:
    pairs = (pair for pair in measured.pairs if {pair.model, pair.baseline} <= set(models))
    return [c for pair in pairs for c in pair.comparisons if c.metric == metric]


def _decisive(priority: Priority, measured: Measurements, config: Config) -> list[Comparison]:
    """Find the differences that a report with this priority would show, corrected as it would print them."""
    comparisons = corrected_overall(
        (comparison for pair in measured.pairs for comparison in pair.comparisons),
        [*priority.metrics, *(metric_named(r.metric).name for r in config.require_of_all_classes)],
        config.baseline_name,
        config.report,
        config.confidence,
    )
    return [c for c in comparisons.values() if c.gain and shows_difference(c, config.confidence)]


def _defeats(wins: list[Comparison]) -> dict[str, Comparison]:
    """Give each loser its defeat by an unbeaten model, or else by the fewest steps from one.

    Models that abstain on different cases can beat one another in a circle, which alone puts none out.
    """
    wins = sorted(wins, key=lambda comparison: -abs(comparison.gain))
    victors = set(map(_winner, wins)) - set(map(_loser, wins))
    defeats: dict[str, Comparison] = {}
    while step := {_loser(c): c for c in wins if _winner(c) in victors and _loser(c) not in defeats}:
        defeats, victors = step | defeats, set(step)
    return defeats


def _winner(comparison: Comparison) -> str:
    return comparison.model if comparison.gain > 0 else comparison.baseline


def _loser(comparison: Comparison) -> str:
    return comparison.baseline if comparison.gain > 0 else comparison.model


def shifts(pairs: list[Pair], config: Config) -> list[Shift]:
    """List each slice and class that scored worse, once, with the best attested first."""
    found = []
    place = {metric: place for place, metric in enumerate(config.named_metrics)}
    for pair in pairs:
        for part in pair.parts:
            falls = [
                Shift(
                    column=part.column,
                    value=part.value,
                    comparison=comparison,
                    shown=shows_difference(comparison, config.confidence),
                )
                for comparison in part.watched(config.watched_metrics)
                if comparison.gain < 0
            ]
            if falls:
                found.append(
                    min(falls, key=lambda s: (not s.shown, place.get(s.comparison.metric, len(place))))
                )
    return sorted(found, key=lambda shift: _doubt(shift, config))


def _doubt(shift: Shift, config: Config) -> tuple[bool, float]:
    p_value = shift.comparison.p_to_correct(config.confidence)
    return not shift.shown, 1.0 if p_value is None else p_value
