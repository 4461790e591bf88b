"""What a box says of a release's losses: those that hold it, and those that are let through."""

from reportgen.judge.differences import Differences, shows_difference
from reportgen.judge.findings import facts_of
from reportgen.judge.losses import accepted_by_gates, changes_in, place_of, tolerated_losses, trades
from reportgen.judge.standing import Standing
from reportgen.judge.statements import Statement
from reportgen.judge.statements.catch import MOST_NAMED
from reportgen.results.choices import Shift
from reportgen.results.comparisons import Comparison
from reportgen.results.judgements import Finding


class Setbacks(Statement):
    """A release is shown to be worse than its baseline in some groups or classes."""

    shifts: list[Shift]
    follow_a_gate: bool  # the verdict has already told of another
    gains: list[Comparison | None]  # for each, the lead metric's change there, if it is shown to improve
    besides: list[list[Comparison]]  # for each, the other metrics that are shown to fall there
    overall_gain: (
        Comparison | None
    )  # the first in the priority that is shown, unless another paragraph gives it
    named: int = MOST_NAMED


class Trades(Statement):
    """In some groups or classes, a release gives up one kind of mistake for a gain in what decides."""

    trades: list[tuple[Shift, Comparison]]  # each loss, with that gain
    are_shown: bool  # every gain is; otherwise only its estimate is up


class AcceptedLosses(Statement):
    """`review.accept` lets through losses against the baseline, which may be newer than its reason."""

    findings: list[Finding]
    are_shown: bool = True  # otherwise one is only a sizeable fall in the estimate, which would hold it


class GatedLosses(Statement):
    """Some of a release's gates accept a loss in a group or class."""

    shifts: list[Shift]  # the gravest first


class WithinMargin(Statement):
    """A release passes its gates, and has shown losses that are smaller than a `max_drop` on all cases."""

    overall: Comparison | None
    shifts: list[Shift]  # the gravest first


def setbacks_of(standing: Standing, overall: Comparison | None) -> Setbacks | None:
    told = [r.detail.comparison for r in standing.requirements[:1] if r.outcome != "met"]
    untold = [shift for shift in standing.setbacks if shift.comparison not in told]
    if standing.mixed_up & {standing.settings.baseline, *(shift.comparison.model for shift in untold)}:
        return None
    follow_a_gate = untold != standing.setbacks
    gravest = list({shift.comparison.metric: shift for shift in reversed(untold)}.values())
    untold.sort(key=lambda shift: shift not in gravest)
    leads = (changes_in(standing.results, place_of(shift)).get(standing.lead) for shift in untold)
    confidence = standing.settings.confidence
    gains = [c if c and c.gain > 0 and shows_difference(c, confidence) else None for c in leads]
    besides = [
        [own.comparison for own in standing.losses if place_of(own) == place_of(shift) and own != shift]
        for shift in untold
    ]
    if not untold:
        return None
    return Setbacks(untold, follow_a_gate, gains, besides, overall, max(MOST_NAMED, len(gravest)))


def traded(standing: Standing) -> list[Statement]:
    is_moot = not standing.is_release or standing.tone == "red" or standing.mixed_up
    found = [] if is_moot else trades(standing.results)
    are_shown = all(Differences.shows_gain(gain) for _, gain in found)
    return [Trades(sorted(found, key=lambda trade: trade[0].comparison.gain), are_shown)] if found else []


def allowed_losses(standing: Standing, overall: Comparison | None) -> list[Statement]:
    if not standing.is_release or standing.critical:
        return []
    gated = _by_gravity(accepted_by_gates(standing.results))
    told: list[Statement] = [GatedLosses(gated)] if gated else []
    if not passes(standing):
        return told
    tolerated = tolerated_losses(standing.results)
    within = _by_gravity([own for own in tolerated if own.comparison.model == standing.focus_name])
    return [*told, WithinMargin(overall, within)] if overall or within else told


def _by_gravity(losses: list[Shift]) -> list[Shift]:
    """After the largest in points, put the one that takes the largest share of what there was."""

    def share(loss: Shift) -> float:
        before = loss.comparison.detail.baseline_value
        return (loss.comparison.difference or 0.0) / before if before and before > 0 else 0.0

    steepest = min(losses[1:], key=share, default=None)
    return losses[:1] + sorted(losses[1:], key=lambda loss: loss is not steepest)


def accepted_losses(standing: Standing) -> list[Statement]:
    def is_shown(own: Finding) -> bool:
        return facts_of(own).is_loss(standing.results, own.model)

    def may_be_lost(own: Finding) -> bool:
        spots = facts_of(own).weak_spots(standing.results, own.model)
        return any(spot and spot.is_new_fall for spot in spots)

    hidden = [
        own
        for own in standing.findings
        if standing.is_release
        and own.accepted
        and own.severity != "note"
        and own.model in standing.candidates
        if (standing.is_accepted_loss(own) if is_shown(own) else may_be_lost(own))
    ]
    return [AcceptedLosses(hidden, all(map(is_shown, hidden)))] if hidden else []


def passes(standing: Standing) -> bool:
    is_met = standing.verdicts.get(standing.focus_name) == "met"
    return standing.is_release and is_met and not standing.critical
