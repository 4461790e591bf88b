"""The box that opens a report: the result, its catch and the next step."""

from typing import Literal

from reportgen.judge.findings import facts_of
from reportgen.judge.findings.passes import GateMissesPriority
from reportgen.judge.findings.thresholds import UngatedLoss
from reportgen.judge.losses import pair_of
from reportgen.judge.model_facts import ModelFacts
from reportgen.judge.standing import Standing
from reportgen.judge.statements import Statement
from reportgen.judge.statements.baseline import AgainstBaseline, against_baseline
from reportgen.judge.statements.calibration import OffOnAverage, off_on_average
from reportgen.judge.statements.catch import Catch, catch_of
from reportgen.judge.statements.choice import Ahead, OnlyOneLeft, Pick, Tie, pick
from reportgen.judge.statements.design import design
from reportgen.judge.statements.gates import FewClusters, asides, few_clusters, gap_meaning
from reportgen.judge.statements.losses import (
    AcceptedLosses,
    Setbacks,
    accepted_losses,
    allowed_losses,
    passes,
    setbacks_of,
    traded,
)
from reportgen.judge.statements.overall import better_overall, is_trifling, overall_gain, worse_overall
from reportgen.judge.statements.plain import plain_result
from reportgen.judge.statements.positive import positive_assumed
from reportgen.judge.statements.same_answers import same_answers
from reportgen.judge.statements.shipping import FailsReview, fails_review, holds_release, may_ship
from reportgen.judge.statements.steps import (
    ActOn,
    Hold,
    ShipThoughWeak,
    SomeMayShip,
    WayForward,
    WeighTheLoss,
    next_steps,
    some_may_ship,
)
from reportgen.judge.statements.unlisted import unlisted_answers
from reportgen.judge.statements.unplanned import NotPrespecified, unplanned
from reportgen.judge.statements.verdict import ByModel, HeldBack, Verdict, verdict
from reportgen.results.comparisons import Comparison
from reportgen.results.judgements import Finding, JudgedRequirement, Tone


class Critical(Statement):
    finding: Finding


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
    against_baseline: AgainstBaseline | None
    setbacks: Setbacks | None
    steps: list[Statement]
    gap_meaning: Statement | None
    few_clusters: FewClusters | None
    asides: list[Statement]
    fails_review: FailsReview | None
    some_may_ship: SomeMayShip | None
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
        if any(isinstance(s, Hold | WeighTheLoss) for s in self.steps):
            return "hold"
        weak = next((step for step in self.steps if isinstance(step, ShipThoughWeak)), None)
        return None if weak is None else "risk" if weak.is_in_doubt else "ship"

    @property
    def exit_goes_unsaid(self) -> bool:
        """Say whether the heading holds the release, so that only the terminal need say why the run fails."""
        needs_reason = self.some_may_ship or (self.fails_review and self.fails_review.despite_accept)
        return self.decision == "hold" and not needs_reason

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
    result = critical or judged or picked or plain_result(standing)
    catch = catch_of(standing, result)
    allowed = _allowed_overall(standing, picked)
    worse = worse_overall(standing, _told_overall(standing, picked, allowed, moved))
    setbacks = setbacks_of(standing, None if worse else overall_gain(standing))
    steps = next_steps(standing)
    is_risk = any(isinstance(step, ShipThoughWeak) and step.is_in_doubt for step in steps)
    some = some_may_ship(standing)
    is_risk |= some is not None and standing.focus_name in some.at_risk
    is_weighed = passes(standing) and (is_risk or holds_release(standing))
    return Headline(
        standing.tone,
        result,
        judged,
        unplanned(standing, compares=picked is not None),
        moved,
        catch,
        None if allowed else picked,
        against_baseline(standing, picked),
        setbacks,
        steps,
        gap_meaning(standing),
        few_clusters(standing),
        [
            *worse,
            *(better_overall(standing) if is_weighed and not (worse or setbacks) else []),
            *_off_on_average(standing),
            *allowed_losses(standing, allowed),
            *traded(standing),
            *accepted_losses(standing),
            *positive_assumed(standing.results),
            *same_answers(standing),
            *design(standing),
            *unlisted_answers(standing),
            *asides(standing),
        ],
        fails_review(standing),
        some,
        _caution(standing),
    )


def _caution(standing: Standing) -> Literal["ship", "hold"] | None:
    is_gated = standing.requirements and len(standing.candidates) == 1
    if not (standing.is_release and standing.tone == "amber" and is_gated):
        return None
    return "ship" if may_ship(standing) else "hold"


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


def _allowed_overall(standing: Standing, picked: Pick | None) -> Comparison | None:
    """Find the baseline's win, if a gate allows for it: to call that one ahead would read as advice."""
    if not (isinstance(picked, Ahead) and passes(standing) and len(standing.candidates) == 1):
        return None
    gated = (r.metric for r in standing.requirements if _is_overall_drop(r))
    is_lost = picked.choice.remaining == [standing.settings.baseline]
    return picked.deciding if is_lost and picked.deciding.metric in gated else None


def _only_threshold(standing: Standing) -> OnlyThreshold | None:
    pair = pair_of(standing.results, standing.focus_name)
    if not (pair and pair.only_threshold and standing.is_release and len(standing.candidates) == 1):
        return None
    cuts = [standing.results.model_named(name).threshold for name in (pair.baseline, pair.model)]
    rates = ("recall", "specificity" if standing.results.models[0].counts else "precision")
    changes = [c for c in pair.comparisons if c.metric in rates and c.difference]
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
