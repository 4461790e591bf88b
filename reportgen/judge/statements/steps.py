"""What the box tells its reader to do next."""

import math

from msgspec.structs import replace

from reportgen.judge.accepting import Gate, accepting_gates
from reportgen.judge.findings import RULES, facts_of
from reportgen.judge.findings.groups import WeakClass
from reportgen.judge.findings.mixups import IdenticalModels
from reportgen.judge.findings.skill import NoBetterThanConstant
from reportgen.judge.findings.thresholds import ThresholdWouldMeet
from reportgen.judge.findings.weak_spots import weak_spot
from reportgen.judge.losses import is_collapse
from reportgen.judge.standing import Standing
from reportgen.judge.statements import Statement
from reportgen.judge.statements.gates import pool_tiny_groups
from reportgen.judge.statements.remedy import NearTheLimit, remedy
from reportgen.metrics import Needs, metric_named
from reportgen.results.choices import Shift
from reportgen.results.judgements import Finding, JudgedRequirement
from reportgen.results.search import SIZEABLE_LOSS

MANY = 4  # other models; with five at their limit, the chance that one passes is up to an eighth
FAR = 2  # times the baseline's odds of a flag


class ActOn(Statement):
    """The finding that the box states has its own step."""

    finding: Finding


class NameTheBaseline(Statement):
    """The first model may be a comparator that needs no skill."""

    model: str


class CheckInputs(Statement):
    """A model that may only be guessing is shown to fail or to lose, so more cases would not help it."""


class FindCause(Statement):
    """The gravest loss is in a listed group or a class, and so has no finding to give its step."""

    shift: Shift


class WayForward(Statement):
    finding: Finding


class Settle(Statement):
    """The step for an inconclusive requirement: of several, the one that a larger test must be sized for."""

    requirement: JudgedRequirement
    among: tuple[JudgedRequirement, ...] = ()  # those with a size that it was chosen from, if several
    cases: int | None = None  # in the whole test, if it is one of those and is about a group
    left_open: tuple[JudgedRequirement, ...] = ()  # those that the step may not settle


class Improve(Statement):
    requirement: JudgedRequirement  # it is not met


class KeepBaseline(Improve):
    """A release fails a gate. The requirement says whether the baseline does too."""


class KeepForNow(Statement):
    """A release's gates are open, and the baseline comes out ahead on the priority."""


class ScoresMoved(Statement):
    """At the baseline's threshold, a release flags a very different share of the cases."""

    model: str
    flagged: float
    before: float


class GoOnWith(Statement):
    """One model meets every requirement, and others hold the verdict back."""

    model: str
    without: list[str]
    may_be_luck: bool = False  # it is one of few to pass, among many that were tried
    is_told: bool = False  # the step before it says that this one alone may ship


class SomeMayShip(Statement):
    """Of a release's candidates, these pass their gates, and nothing that holds the others is about them."""

    models: list[str]  # the one in focus is first
    held: list[str]  # the others that pass their gates
    risks: tuple[Finding, ...] = ()  # for each of the models that may ship only at a risk, its gravest
    trades: tuple[Finding, ...] = ()  # likewise, where a new weakness buys a gain
    weak: tuple[str, ...] = ()  # the other models that may ship with a weakness

    @property
    def at_risk(self) -> list[str]:
        return [own.model for own in self.risks if own.model]

    @property
    def without_risk(self) -> list[str]:
        return [name for name in self.models if name not in self.at_risk]

    @property
    def outright(self) -> list[str]:
        return [name for name in self.without_risk if all(own.model != name for own in self.trades)]


class Hold(Statement):
    """A release passes its gates, but must wait for the finding that the box states."""

    code: str | None  # under `review.accept`, unless the finding is too grave for that to be advised
    besides_loss: Finding | None = None  # the one to name, where a step before it holds the release already
    others: tuple[str, ...] = ()  # the codes of the other findings that would still hold it
    is_by_setting: bool = False  # but for `review.fail`, it would hold nothing
    is_shared: bool = False  # if so, the baseline does no better there
    models: tuple[str, ...] = ()  # those that it holds, where other candidates may ship


class ShipThoughWeak(Statement):
    """A release passes its gates, and keeping the baseline is not shown to mend the weakness."""

    model: str
    is_in_doubt: bool = False  # a sizeable loss there is likely, though not shown
    is_trade: bool = False  # the weakness is new, and buys a gain


class WeighTheLoss(Statement):
    """Models that may pass their gates have setbacks, and must wait until those are mended or accepted."""

    models: list[str]
    gates: list[Gate]  # that would accept them all; empty if none could
    found: tuple[Finding, ...] = ()  # losses that findings tell of; each has a gate, which may be private
    besides_catch: bool = False  # a step before it holds the release already
    is_enough: bool = True  # their gates are met, so nothing else in the verdict stands in the way
    awaits_threshold: bool = False  # another threshold is offered, which would change the losses and gates


class NoGate(Statement):
    """Release notes without a gate have no verdict."""


def next_steps(standing: Standing) -> list[Statement]:
    steps, some = _steps(standing), some_may_ship(standing)
    if some is None:
        return steps
    steps = [step for step in steps if not isinstance(step, ShipThoughWeak)]  # it speaks for one alone
    return [some, *(replace(s, models=_held_by(standing, s)) if isinstance(s, Hold) else s for s in steps)]


def _held_by(standing: Standing, hold: Hold) -> tuple[str, ...]:
    if hold.code is None:
        return tuple(
            own for own in standing.candidates if own in standing.mixed_up or not standing.is_sound(own)
        )
    about = {own.model for own in _holding(standing) if own.code in (hold.code, *hold.others)}
    return tuple(own for own in standing.candidates if own in about)


def _steps(standing: Standing) -> list[Statement]:
    """List the steps in order. A finding comes first, since it may change every figure; an aside has none."""
    stated = standing.mix_up or standing.critical or next(iter(standing.catches), None)
    steps: list[Statement] = [ActOn(stated)] if stated and not _is_beside_the_point(standing, stated) else []
    if not (standing.critical or standing.mix_up):
        steps += _for_the_verdict(standing)
    elif standing.critical and not standing.mix_up:
        steps = _after_critical(standing, standing.critical)
    is_led_by_setback = standing.setbacks and (standing.catch_is_aside or not stated)
    if is_led_by_setback or stated in standing.found_losses:  # a larger test would not mend it
        steps.sort(key=lambda step: not isinstance(step, ActOn | WeighTheLoss))
    if any(
        isinstance(step, WeighTheLoss) for step in steps
    ):  # it is the loss, not the limit, that is at fault
        steps = [step for step in steps if not _doubts_the_limit(standing, step)]
    if is_led_by_setback and not (standing.critical or standing.mix_up):
        source = _source(standing)
        if any(isinstance(step, KeepBaseline) for step in steps):
            steps.append(_never_predicted(standing, source) or FindCause(source))
        elif source.column is not None and is_collapse(source.comparison) and Settle in map(type, steps):
            steps.insert(0, FindCause(source))
    # Where gates are offered, all else that holds the release is told too.
    is_met = standing.decisive is not None and standing.decisive.outcome == "met"
    if stated and standing.is_release and standing.decisive and (is_met or WeighTheLoss in map(type, steps)):
        steps = _with_holds(standing, steps, stated, standing.decisive)
    ways = (f for f in standing.open_findings if RULES[f.code].is_way_forward)
    way = next((way for way in ways if way.model in (None, standing.focus_name)), None)
    if way and standing.tone in ("red", "amber"):
        first = _after_a_move(standing, steps)
        if not _leaves_a_loss(standing, way):
            return [*first, *_with_way(standing, steps, way, stated)]
        if first:
            return [*first, *(step for step in steps if step not in first)]
    if _baseline_leads(standing):
        steps.insert(0, KeepForNow())
    return steps


def _holding(standing: Standing) -> list[Finding]:
    return list(filter(standing.holds, standing.every_catch))


def _with_holds(
    standing: Standing, steps: list[Statement], stated: Finding, decisive: JudgedRequirement
) -> list[Statement]:
    if standing.critical or standing.mix_up:
        return [Hold(None), *steps]
    holding = [own for own in _holding(standing) if own not in standing.found_losses]
    if not holding:
        if (
            decisive.outcome != "met"
            or not standing.is_inherited(stated)
            or _after_a_pass(standing, decisive)
        ):
            return steps
        model = stated.model or decisive.model
        return [ShipThoughWeak(model, standing.is_risk(stated), standing.is_trade(stated)), *steps]
    first = holding[0]
    # A line that is pasted to accept something else must not take a loss with it.
    losses: dict[str, Finding] = {}
    for own in holding:
        if own.code != first.code and facts_of(own).is_loss(standing.results, own.model):
            losses.setdefault(own.code, own)
    apart = [step for code, own in losses.items() for step in (Hold(code, own), ActOn(own))]
    others = tuple(dict.fromkeys(own.code for own in holding if own.code not in (first.code, *losses)))
    is_second = bool(steps) and (standing.catch_is_aside or stated in standing.found_losses)
    hold = Hold(first.code, first if is_second else None, others)
    if standing.is_inherited(first):
        hold = replace(hold, is_by_setting=True, is_shared=standing.is_old(first))
    if is_second:
        return [*steps, hold, *apart]
    return [
        hold,
        *(replace(s, besides_catch=True) if isinstance(s, WeighTheLoss) else s for s in steps),
        *apart,
    ]


def _after_critical(standing: Standing, finding: Finding) -> list[Statement]:
    """Whatever its cause turns out to be, a release that fails a gate does not ship as it is."""
    facts, decisive = facts_of(finding), standing.decisive
    has_failed = standing.verdicts.get(finding.model or "") == "not_met"
    is_beaten = standing.choice is not None and finding.model in standing.choice.beaten
    is_hopeless = (
        (has_failed or is_beaten) and isinstance(facts, NoBetterThanConstant) and facts.wants_more_cases
    )
    step = CheckInputs() if is_hopeless else ActOn(finding)
    if isinstance(facts, NoBetterThanConstant) and facts.may_be_expected:
        return [step, NameTheBaseline(standing.settings.baseline)]
    is_judged = standing.is_release and standing.several and not standing.baseline_is_unsound
    if has_failed and is_judged and decisive and decisive.outcome == "not_met":
        return [KeepBaseline(decisive), step]
    is_behind = is_beaten and standing.choice and standing.choice.remaining == [standing.settings.baseline]
    return [KeepForNow(), step] if is_judged and is_behind and standing.results.verdict != "met" else [step]


def _with_way(
    standing: Standing, steps: list[Statement], way: Finding, stated: Finding | None
) -> list[Statement]:
    is_lost = stated in standing.found_losses and standing.focus_name in _set_back(standing)
    if is_lost and not any(isinstance(step, WeighTheLoss) for step in steps):
        steps = [_weigh(standing, [standing.focus_name]), *steps]
    if losses := [step for step in steps if isinstance(step, WeighTheLoss)]:
        rest = (step for step in steps if not isinstance(step, WeighTheLoss | Settle | Improve))
        later = replace(losses[0], gates=[], found=(), awaits_threshold=True)
        return [WayForward(way), later, *rest]
    return [*(step for step in steps if not _is_dead_end(step)), WayForward(way)]


def _after_a_move(standing: Standing, steps: list[Statement]) -> list[Statement]:
    """A new threshold would cover up whatever has moved a release's scores, so that is asked first."""
    results, name = standing.results, standing.settings.baseline
    if not standing.is_release or name in standing.candidates or standing.critical or standing.mix_up:
        return []
    model, baseline = results.model_named(standing.focus_name), results.model_named(name)
    if not (model.threshold and baseline.threshold) or model.threshold.value != baseline.threshold.value:
        return []
    cells = (own.detail.cells or own.counts for own in (model, baseline))
    shares = [(c.tp + c.fp) / (c.tp + c.fp + c.fn + c.tn) for c in cells if c]
    if len(shares) < 2 or max(shares) * (1 - min(shares)) <= FAR * min(shares) * (1 - max(shares)):
        return []
    keep = next((step for step in steps if isinstance(step, KeepBaseline)), KeepForNow())
    return [keep, ScoresMoved(model.name, *shares)]


def _source(standing: Standing) -> Shift:
    """A group that loses more than the rest says where to look, which a class that loses less does not."""
    first = standing.setbacks[0]
    groups = (
        own
        for own in standing.setbacks
        if own.column is not None and own.comparison.detail.cause != "general"
        if own.comparison.model == first.comparison.model and own.comparison.gain <= first.comparison.gain
    )
    return first if first.column is not None else next(groups, first)


def _never_predicted(standing: Standing, loss: Shift) -> ActOn | None:
    """The finding that a lost class is never predicted knows where to look for the cause."""
    for own in standing.catches if loss.column is None else ():
        facts = facts_of(own)
        if (
            isinstance(facts, WeakClass)
            and own.model == loss.comparison.model
            and loss.value in facts.never_predicted
        ):
            return ActOn(own)
    return None


def _leaves_a_loss(standing: Standing, way: Finding) -> bool:
    """Say whether a sizeable loss would remain even if all that the threshold mends were in its group.

    A broken group's is taken to remain, since a threshold moves every group alike.
    """
    facts, results, model = facts_of(way), standing.results, way.model
    if not (isinstance(facts, ThresholdWouldMeet) and facts.threshold.now):
        return False
    now, then = facts.threshold.now.counts, facts.threshold.then.counts
    mended = {"recall": now.fn - then.fn, "specificity": now.fp - then.fp}
    found = (facts_of(own) for own in standing.found_losses if own.model == model)
    listed = (own for own in standing.losses if own.comparison.model == model)
    spots = [spot for own in found for spot in own.weak_spots(results, model)]
    spots += [weak_spot(results, model, own.column, own.value, own.comparison.metric, 0.0) for own in listed]
    for spot in filter(None, spots):
        if metric_named(spot.metric).needs is not Needs.DECISIONS:
            return True
        if spot.is_much_worse and spot.change and spot.change.detail.cause == "misplaced":
            return True
        size = spot.own.detail.size if spot.metric in mended and spot.own.detail else 0
        if size and spot.loss - max(mended[spot.metric], 0) / size >= SIZEABLE_LOSS:
            return True
    return False


def _baseline_leads(standing: Standing) -> bool:
    decisive, choice = standing.decisive, standing.choice
    if not (standing.is_release and choice and decisive) or standing.critical or standing.mix_up:
        return False
    return decisive.outcome == "inconclusive" and choice.remaining == [standing.settings.baseline]


def _is_beside_the_point(standing: Standing, finding: Finding) -> bool:
    """Say whether a catch is an aside, or is about another model than the one that fails."""
    failed = standing.decisive.model if standing.decisive and standing.decisive.outcome == "not_met" else None
    if failed is None or standing.critical or standing.mix_up or finding.model is None:
        return standing.catch_is_aside
    return standing.catch_is_aside or all(own.model != failed for own in standing.alike(finding))


def _doubts_the_limit(standing: Standing, step: Statement) -> bool:
    return isinstance(step, Settle) and isinstance(remedy(standing.results, step.requirement), NearTheLimit)


def _is_dead_end(step: Statement) -> bool:
    """Say whether a step only tells that the model fails as it is, or would in a larger test."""
    needed = step.requirement.detail.needed if isinstance(step, Settle) else None
    return isinstance(step, Improve | FindCause) or (needed is not None and needed.outcome == "not_met")


def some_may_ship(standing: Standing) -> SomeMayShip | None:
    """Judge each of several candidates by its own gravest catch, as it would be judged alone."""
    ready = sorted(standing.cleared, key=lambda name: name != standing.focus_name)
    if not (ready and standing.candidates[1:]):
        return None
    gravest = {own.model: own for own in reversed(standing.every_catch)}
    stated = [gravest[name] for name in ready if name in gravest]
    risks = tuple(filter(standing.is_risk, stated))
    trades = tuple(own for own in stated if standing.is_trade(own) and own not in risks)
    weak = tuple(own.model for own in stated if own.model and own not in (*risks, *trades))
    return SomeMayShip(ready, standing.held, risks, trades, weak)


def _for_the_verdict(standing: Standing) -> list[Statement]:
    decisive = standing.decisive
    if decisive is None:
        return [NoGate()] if standing.is_release and standing.several else []
    if decisive.outcome == "not_met":
        return [(Improve if standing.settings.baseline in standing.candidates else KeepBaseline)(decisive)]
    if decisive.outcome == "inconclusive":
        if standing.catch_explains_verdict:
            return []
        if _is_against_itself(standing, decisive):
            return list(filter(None, [_loss_besides(standing, decisive.model)]))
        settle = _settle(standing, decisive)
        pool = pool_tiny_groups(settle.requirement, standing) or pool_tiny_groups(decisive, standing)
        return [settle, *filter(None, [pool, _loss_besides(standing, decisive.model)])]
    if not all(map(standing.is_inherited, standing.catches)):
        held = [name for name in _set_back(standing) if standing.verdicts.get(name) == "met"]
        return [_weigh(standing, held)] if held else []  # nothing may tell the reader to go ahead
    return _after_a_pass(standing, decisive)


def _is_against_itself(standing: Standing, gate: JudgedRequirement) -> bool:
    """No other test can settle a comparison of the baseline with its copy."""
    copies = IdenticalModels.raised_in(standing.catches[:1], None)
    pair = {gate.model, standing.settings.baseline}
    return gate.max_drop is not None and any({*own.agreement.models} == pair for own in copies)


def _settle(standing: Standing, decisive: JudgedRequirement) -> Settle:
    """Size the test to settle the verdict: by the first requirement to fail, or else the last to be met."""
    unsettled = [r for r in standing.requirements if (r.model, r.outcome) == (decisive.model, "inconclusive")]
    if decisive.detail.needed is None:
        return Settle(decisive, left_open=tuple(r for r in unsettled if r is not decisive))
    sized = [(r, r.detail.needed) for r in unsettled if r.detail.needed]
    if failing := [(r, needed) for r, needed in sized if needed.outcome == "not_met"]:
        chosen, needed = min(failing, key=lambda pair: pair[1].growth)
    else:
        chosen, needed = max(sized, key=lambda pair: pair[1].growth)
    left_open = () if failing else tuple(r for r in unsettled if r.detail.needed is None)
    among = tuple(r for r, _ in sized) if sized[1:] else ()
    cases = math.ceil(needed.growth * standing.results.model_named(chosen.model).n)
    return Settle(chosen, among, cases if chosen.slice and among and not failing else None, left_open)


def _loss_besides(standing: Standing, model: str) -> WeighTheLoss | None:
    """Tell of a setback that would still hold the release once its gates were met."""
    return _weigh(standing, [model]) if model in _set_back(standing) else None


def _set_back(standing: Standing) -> list[str]:
    listed = (shift.comparison.model for shift in standing.setbacks)
    return list(dict.fromkeys([*listed, *(own.model for own in standing.found_losses if own.model)]))


def _weigh(standing: Standing, models: list[str]) -> WeighTheLoss:
    losses = [loss for loss in standing.losses if loss.comparison.model in models]
    gates, found = accepting_gates(losses), tuple(own for own in standing.found_losses if own.model in models)
    is_enough = all(standing.verdicts.get(name, "met") == "met" for name in models)
    return WeighTheLoss(models, gates, found if gates or not losses else (), is_enough=is_enough)


def _after_a_pass(standing: Standing, decisive: JudgedRequirement) -> list[Statement]:
    failing = [name for name, outcome in standing.verdicts.items() if outcome != "met"]
    held = [name for name in _set_back(standing) if name not in failing]
    steps: list[Statement] = [_weigh(standing, held)] if held else []
    if failing and decisive.model not in held:
        may_be_luck = len(failing) >= max(MANY, len(standing.verdicts) / 2)
        is_told = standing.cleared == [decisive.model] and not may_be_luck
        steps.insert(0, GoOnWith(decisive.model, failing, may_be_luck, is_told))
    return steps
