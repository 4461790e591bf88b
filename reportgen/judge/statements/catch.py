"""The warning that a box gives in full, and how it joins the heading."""

from typing import Literal

from msgspec.structs import replace

from reportgen.judge.findings import facts_of
from reportgen.judge.findings.evidence import RepeatedSubjects
from reportgen.judge.findings.scores import ThresholdFromTestData
from reportgen.judge.findings.weak_spots import WeakSpot
from reportgen.judge.standing import Standing
from reportgen.judge.statements import Statement
from reportgen.judge.statements.choice import Ahead, Tie
from reportgen.judge.statements.plain import PlainResult
from reportgen.judge.statements.shipping import holds_release
from reportgen.judge.statements.verdict import ByModel, HeldBack, Unmet
from reportgen.results.judgements import Finding

MOST_NAMED = 2  # of further warnings or losses, unless more metrics have a loss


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
    spot: WeakSpot | None = None  # a release's weakness, if it is one, and on the baseline's own cases

    @property
    def is_of_all_classes(self) -> bool:
        group = facts_of(self.finding).found_group()
        return all(own is None or own.label is None for own in (self.spot, group))

    @property
    def is_no_worse(self) -> bool:
        return self.spot is not None and self.spot.loss <= 0

    @property
    def puts_cutoff_in_heading(self) -> bool:
        return bool(self.link) and self.finding.code == ThresholdFromTestData.code


def catch_of(standing: Standing, result: Statement) -> Catch | None:
    if (catch := _linked(standing, result)) is None:
        return None
    losses = (place for place, own in enumerate(standing.gravest_catches) if standing.lost_on(own))
    spot = standing.only_spot(catch.finding)
    return replace(
        catch,
        named=max([MOST_NAMED, *losses]),
        harmless=_harmless(standing, catch.others),
        improved_from=standing.improved(catch.finding),
        spot=spot if spot and not spot.lacks_cases else None,
    )


def _linked(standing: Standing, result: Statement) -> Catch | None:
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
        is_old = standing.catch_is_aside and standing.is_old(first) and not standing.is_shared(first)
        return Catch(first, None, others, is_old)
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
    if isinstance(result, Tie) and first.model:  # "A and B, and for B" would read as one list
        return Catch(first, "also", others)
    is_of_lead = first.code == "weak-slice" and first.detail["metric"] == standing.lead
    link: Literal["and", "but"] = "and" if is_doubt or isinstance(result, Tie) else "but"
    is_of_winner = (
        standing.is_release and isinstance(result, Ahead) and result.choice.remaining == [first.model]
    )
    return Catch(first, link, others, False, is_of_lead and isinstance(result, PlainResult), is_of_winner)


def _harmless(standing: Standing, findings: list[Finding]) -> tuple[Finding, ...]:
    is_stopped = standing.results.verdict in ("not_met", "inconclusive") or holds_release(standing)
    can_be_harmless = is_stopped and standing.settings.review.fail is not True
    return tuple(filter(standing.is_inherited, findings)) if can_be_harmless else ()
