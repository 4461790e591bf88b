"""The box that opens a report: the result, its catch and the next step."""

from typing import Literal

from msgspec.structs import replace

from reportgen.judge.differences import Differences, shows_difference
from reportgen.judge.findings import facts_of
from reportgen.judge.findings.evidence import RepeatedSubjects
from reportgen.judge.findings.passes import GateMissesPriority
from reportgen.judge.findings.scores import ThresholdFromTestData
from reportgen.judge.findings.thresholds import UngatedLoss
from reportgen.judge.findings.weak_spots import WeakSpot
from reportgen.judge.losses import changes_in, gated_losses, pair_of, place_of, tolerated_losses, trades
from reportgen.judge.model_facts import ModelFacts
from reportgen.judge.standing import Standing
from reportgen.judge.statements import Statement
from reportgen.judge.statements.calibration import OffOnAverage, off_on_average
from reportgen.judge.statements.choice import Ahead, OnlyOneLeft, Pick, Tie, pick
from reportgen.judge.statements.design import design
from reportgen.judge.statements.gates import FewClusters, asides, few_clusters, gap_meaning
from reportgen.judge.statements.overall import better_overall, is_trifling, overall_gain, worse_overall
from reportgen.judge.statements.positive import positive_assumed
from reportgen.judge.statements.same_answers import same_answers
from reportgen.judge.statements.steps import (
    ActOn,
    FailsReview,
    Hold,
    ShipThoughWeak,
    WayForward,
    WeighTheLoss,
    fails_review,
    holds_release,
    may_ship,
    next_steps,
)
from reportgen.judge.statements.unlisted import unlisted_answers
from reportgen.judge.statements.unplanned import NotPrespecified, unplanned
from reportgen.judge.statements.verdict import ByModel, HeldBack, Unmet, Verdict, verdict
from reportgen.metrics import Needs, metric_named
from reportgen.results.choices import Shift
from reportgen.results.comparisons import Comparison
from reportgen.results.judgements import Finding, JudgedRequirement, Tone
from reportgen.results.models import ModelResult

MOST_NAMED = 2  # of further warnings or losses, unless more metrics have a loss


class Critical(Statement):
    finding: Finding


class PlainResult(Statement):
    """With one model and no requirement, there is only the lead metric to give."""

    second_metric: str | None
    no_skill: float | None = None  # for a loss or a cost, whose size means nothing alone
    is_near_no_skill: bool = False  # the interval holds it


class Catch(Statement):
    """The gravest of the warnings that bear on the decision."""

    finding: Finding
    # What joins it to the heading, if it stands there. The last two open a sentence of its own.
    link: Literal["but", "and", "because", "however", "also"] | None
    others: list[Finding]  # the box only names these
    is_old: bool = False  # the baseline does no better and something else holds the release
    is_of_same_metric: bool = False  # a weak group, on the metric that a plain result has just given
    is_of_winner: bool = False  # the heading has just named its model, and no other
    named: int = MOST_NAMED  # how many of the others; the rest are counted
    harmless: tuple[Finding, ...] = ()  # those of the others that hold nothing, in a release that is stopped
    improved_from: WeakSpot | None = None  # the weakness, if a release is shown to have lessened it

    @property
    def puts_cutoff_in_heading(self) -> bool:
        return bool(self.link) and self.finding.code == ThresholdFromTestData.code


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
    """A release passes its gates, and some of them accept a shown loss in a group or class."""

    shifts: list[Shift]  # the gravest first


class WithinMargin(Statement):
    """A release passes its gates, and has shown losses that are smaller than a `max_drop` on all cases."""

    overall: Comparison | None
    shifts: list[Shift]  # the gravest first


class OnlyThreshold(Statement):
    """A release has the baseline's scores, so no metric of the scores can see the change."""

    thresholds: list[float]  # the baseline's, then the model's; empty if each label has its own
    changes: list[Comparison]  # in the two kinds of mistake, unless the catch gives them


class Headline(Statement):
    tone: Tone
    result: Statement  # gives the heading: a critical finding, else the verdict, the pick or a plain result
    verdict: Verdict | None
    unplanned: NotPrespecified | None
    only_threshold: OnlyThreshold | None
    catch: Catch | None
    pick: Pick | None
    setbacks: Setbacks | None
    steps: list[Statement]
    gap_meaning: Statement | None
    few_clusters: FewClusters | None
    asides: list[Statement]
    fails_review: FailsReview | None
    caution: Literal["ship", "hold"] | None = (
        None  # what an amber box means for a release's one gated candidate
    )

    @property
    def findings(self) -> list[Finding]:
        """List the findings that it gives in full, with their steps."""
        parts = (self.result, *self.steps)
        return [part.finding for part in parts if isinstance(part, Critical | ActOn | WayForward)]

    @property
    def decision(self) -> Literal["hold", "ship", "risk"] | None:
        """Give what to do with a release that passes its gates with a catch, for the heading to open with."""
        if isinstance(self.result, Critical | HeldBack):
            return None
        if any(isinstance(s, Hold) or (isinstance(s, WeighTheLoss) and not s.instead) for s in self.steps):
            return "hold"
        weak = next((step for step in self.steps if isinstance(step, ShipThoughWeak)), None)
        return None if weak is None else "risk" if weak.is_in_doubt else "ship"

    @property
    def exit_goes_unsaid(self) -> bool:
        """Say whether the heading holds the release, so that only the terminal need say why the run fails."""
        return self.decision == "hold" and not (self.fails_review and self.fails_review.despite_accept)

    @property
    def accepted_losses(self) -> list[Finding]:
        return [own for aside in self.asides if isinstance(aside, AcceptedLosses) for own in aside.findings]

    @property
    def leading(self) -> Finding | None:
        """Find the finding that the heading states."""
        if isinstance(self.result, Critical):
            return self.result.finding
        return self.catch.finding if self.catch and self.catch.link else None

    @property
    def verdict_implies_pick(self) -> bool:
        """Say whether the verdict on each model already shows that only one is left."""
        is_by_targets = isinstance(self.pick, OnlyOneLeft) and not self.pick.choice.beaten
        is_by_targets &= not (self.pick and self.pick.choice.without_skill)
        return is_by_targets and type(self.verdict) is ByModel

    @property
    def pick_gives_evidence(self) -> bool:
        """Say whether the pick rests on the comparison that met the first gate, which is then told once."""
        if not (self.verdict and isinstance(self.pick, Ahead)):
            return False
        first = self.verdict.requirements[0]
        return first.outcome == "met" and first.detail.comparison == self.pick.deciding


def headline(standing: Standing) -> Headline:
    critical = Critical(standing.critical) if standing.critical else None
    judged, picked, moved = verdict(standing), _pick(standing), _only_threshold(standing)
    is_void = standing.mix_up and len(standing.candidates) == 1
    if judged and (is_void or (moved and isinstance(picked, Tie))):
        picked = None
    result = critical or judged or picked or _plain_result(standing)
    if catch := _catch(standing, result):
        losses = (place for place, own in enumerate(standing.gravest_catches) if standing.lost_on(own))
        catch = replace(
            catch,
            named=max([MOST_NAMED, *losses]),
            harmless=_harmless(standing, catch.others),
            improved_from=standing.improved(catch.finding),
        )
    allowed = _allowed_overall(standing, picked)
    worse = worse_overall(standing, _told_overall(standing, picked, allowed, moved))
    setbacks = _setbacks(standing, None if worse else overall_gain(standing))
    is_held = _passes(standing) and holds_release(standing)
    return Headline(
        standing.tone,
        result,
        judged,
        unplanned(standing, compares=picked is not None),
        moved,
        catch,
        None if allowed else picked,
        setbacks,
        next_steps(standing),
        gap_meaning(standing),
        few_clusters(standing),
        [
            *worse,
            *(better_overall(standing) if is_held and not (worse or setbacks) else []),
            *_off_on_average(standing),
            *_gated_losses(standing, allowed),
            *_trades(standing),
            *_accepted_losses(standing),
            *positive_assumed(standing.results),
            *same_answers(standing),
            *design(standing),
            *unlisted_answers(standing),
            *asides(standing),
        ],
        fails_review(standing),
        _caution(standing),
    )


def _caution(standing: Standing) -> Literal["ship", "hold"] | None:
    is_gated = standing.requirements and len(standing.candidates) == 1
    if not (standing.is_release and standing.tone == "amber" and is_gated):
        return None
    return "ship" if may_ship(standing) else "hold"


def _harmless(standing: Standing, findings: list[Finding]) -> tuple[Finding, ...]:
    is_stopped = standing.results.verdict in ("not_met", "inconclusive") or holds_release(standing)
    can_be_harmless = is_stopped and standing.settings.review.fail is not True
    return tuple(filter(standing.is_inherited, findings)) if can_be_harmless else ()


def _told_overall(
    standing: Standing, picked: Pick | None, allowed: Comparison | None, moved: OnlyThreshold | None
) -> set[str]:
    """Name the metrics whose overall change the pick, the margin, a new threshold or the catch gives."""
    told = [allowed] if allowed else [picked.deciding, *picked.price] if isinstance(picked, Ahead) else []
    told += moved.changes if moved else []
    for facts in map(facts_of, standing.catches[:1]):
        told += facts.falls if isinstance(facts, UngatedLoss) else []
        told += [facts.fall] if isinstance(facts, GateMissesPriority) and facts.fall else []
    return {change.metric for change in told}


def _off_on_average(standing: Standing) -> list[OffOnAverage]:
    """Tell what no catch has told, unless the figures mean nothing yet."""
    caught = (own for first in standing.catches for own in standing.alike(first))
    told = {own.model for own in caught if own.code == "miscalibrated" and own.detail.get("level")}
    names = [standing.focus_name] if standing.candidates[3:] else standing.candidates
    models = (ModelFacts(standing.results.model_named(n), standing.results) for n in names if n not in told)
    return [] if standing.critical or standing.mix_up else off_on_average(models, standing.results)


def _trades(standing: Standing) -> list[Statement]:
    is_moot = not standing.is_release or standing.tone == "red" or standing.mixed_up
    found = [] if is_moot else trades(standing.results)
    are_shown = all(Differences.shows_gain(gain) for _, gain in found)
    return [Trades(sorted(found, key=lambda trade: trade[0].comparison.gain), are_shown)] if found else []


def _passes(standing: Standing) -> bool:
    is_met = standing.verdicts.get(standing.focus_name) == "met"
    return standing.is_release and is_met and not standing.critical


def _allowed_overall(standing: Standing, picked: Pick | None) -> Comparison | None:
    """Find the baseline's win, if a gate allows for it: to call that one ahead would read as advice."""
    if not (isinstance(picked, Ahead) and _passes(standing) and len(standing.candidates) == 1):
        return None
    gated = (r.metric for r in standing.requirements if _is_overall_drop(r))
    is_lost = picked.choice.remaining == [standing.settings.baseline]
    return picked.deciding if is_lost and picked.deciding.metric in gated else None


def _gated_losses(standing: Standing, overall: Comparison | None) -> list[Statement]:
    if not _passes(standing):
        return []
    gated, within = (
        _by_gravity([own for own in losses(standing.results) if own.comparison.model == standing.focus_name])
        for losses in (gated_losses, tolerated_losses)
    )
    told: list[Statement] = [GatedLosses(gated)] if gated else []
    return [*told, WithinMargin(overall, within)] if overall or within else told


def _by_gravity(losses: list[Shift]) -> list[Shift]:
    """After the largest in points, put the one that takes the largest share of what there was."""

    def share(loss: Shift) -> float:
        before = loss.comparison.detail.baseline_value
        return (loss.comparison.difference or 0.0) / before if before and before > 0 else 0.0

    steepest = min(losses[1:], key=share, default=None)
    return losses[:1] + sorted(losses[1:], key=lambda loss: loss is not steepest)


def _accepted_losses(standing: Standing) -> list[Statement]:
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
        if (own.code != "weak-slice" if is_shown(own) else may_be_lost(own))  # a shown one has a setback
    ]
    return [AcceptedLosses(hidden, all(map(is_shown, hidden)))] if hidden else []


def _only_threshold(standing: Standing) -> OnlyThreshold | None:
    pair = pair_of(standing.results, standing.focus_name)
    if not (pair and pair.only_threshold and standing.is_release and len(standing.candidates) == 1):
        return None
    cuts = [standing.results.model_named(name).threshold for name in (pair.baseline, pair.model)]
    rates = ("recall", "specificity" if standing.results.models[0].counts else "precision")
    changes = [c for c in pair.comparisons if c.metric in rates and c.difference is not None]
    is_told = not standing.critical and any(own.code == "ungated-loss" for own in standing.catches[:1])
    return OnlyThreshold([cut.value for cut in cuts if cut] if all(cuts) else [], [] if is_told else changes)


def _pick(standing: Standing) -> Pick | None:
    """Say nothing for a lone candidate that is held back or in doubt: it could only read as leave to ship."""
    picked = pick(standing)
    if standing.is_release and standing.critical and isinstance(picked, OnlyOneLeft) and picked.is_by_skill:
        return None
    is_gated = standing.requirements and len(standing.candidates) == 1
    if is_gated and isinstance(picked, Ahead) and is_trifling(standing, picked.deciding):
        return None
    if picked and is_gated and standing.tone != "green":
        is_told = any(finding.code == "gate-misses-priority" for finding in standing.catches[:1])
        is_told |= isinstance(picked, Ahead) and _is_held_on(standing.requirements[0], picked.deciding)
        return picked if picked.choice.remaining == [standing.settings.baseline] and not is_told else None
    return picked


def _is_overall_drop(gate: JudgedRequirement) -> bool:
    return gate.max_drop is not None and gate.label is None and gate.slice is None and not gate.pooled


def _is_held_on(gate: JudgedRequirement, comparison: Comparison) -> bool:
    return _is_overall_drop(gate) and gate.outcome != "met" and gate.metric == comparison.metric


def _catch(standing: Standing, result: Statement) -> Catch | None:
    if standing.critical:
        # One model's critical finding must not hide what is wrong with another.
        mix_up = standing.mix_up
        due = [mix_up] if mix_up and mix_up not in standing.alike(standing.critical) else []
        due += [own for own in standing.catches if own is not mix_up and standing.is_sound(own.model)]
        return Catch(due[0], None, due[1:]) if due else None
    if not standing.catches:
        return None
    first, *others = standing.catches
    if isinstance(facts := facts_of(first), RepeatedSubjects) and facts.hidden and facts.hidden.are_losses:
        others = [
            own for own in others if own not in _harmless(standing, others)
        ]  # they would outshine those
    if standing.catch_is_aside or (standing.decisive and standing.decisive.outcome == "not_met"):
        return Catch(first, None, others, standing.catch_is_aside and standing.is_old(first))
    if isinstance(result, ByModel):
        shared = {own.model for own in standing.alike(first)} | {own.model for own in standing.as_weak(first)}
        is_met = "met" in result.models and not shared.isdisjoint((None, *result.models["met"]))
        if len(result.models) > 1:  # a clause would attach to the models that are named last
            return Catch(first, "however" if is_met else "also", others)
        return Catch(first, "but" if is_met else "and", others)
    is_doubt = isinstance(result, Unmet | HeldBack)
    is_blank = isinstance(result, PlainResult) and first.code == "no-threshold"
    if is_blank or (is_doubt and standing.catch_explains_verdict):
        return Catch(first, "because", others)
    is_of_lead = first.code == "weak-slice" and first.detail["metric"] == standing.lead
    link: Literal["and", "but"] = "and" if is_doubt or isinstance(result, Tie) else "but"
    is_of_winner = (
        standing.is_release and isinstance(result, Ahead) and result.choice.remaining == [first.model]
    )
    return Catch(first, link, others, False, is_of_lead and isinstance(result, PlainResult), is_of_winner)


def _setbacks(standing: Standing, overall: Comparison | None) -> Setbacks | None:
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


def partner(standing: Standing, model: ModelResult) -> str | None:
    """Name the metric to give beside the lead one, which alone tells only one side."""
    metrics, lead = standing.priority.metrics, metric_named(standing.lead)
    defined = {name for name, estimate in model.in_use.items() if not estimate.undefined}
    second = lead.read_with if lead.read_with in metrics or len(metrics) == 1 else metrics[1]
    if second not in defined and model.detail.decided_by is None:
        second = "roc_auc"
    return second if second in defined - {lead.name} else None


def _plain_result(standing: Standing) -> PlainResult:
    model, lead = standing.results.models[0], metric_named(standing.lead)
    shown = partner(standing, model)
    guess = ModelFacts(model, standing.results).guess(lead.name)
    # Scores that only follow the classes' sizes do well on a shortlist, and in a pool of the classes.
    has_high_floor = lead.needs is Needs.SCORES and lead.pools_classes
    needs_floor = lead.needs is Needs.PROBABILITIES or lead.priced_by or has_high_floor
    if not (guess and needs_floor) or model.in_use[lead.name].undefined:
        return PlainResult(shown)
    limits = model.in_use[lead.name].limits
    return PlainResult(shown, guess.value, limits is not None and limits[0] <= guess.value <= limits[1])
