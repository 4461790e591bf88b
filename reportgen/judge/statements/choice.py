"""Which model the priority picks, and on what evidence."""

from reportgen.judge.differences import Differences, excludes_zero
from reportgen.judge.findings.rule import ROUNDING
from reportgen.judge.standing import Standing
from reportgen.judge.statements import Statement
from reportgen.metrics import Better, metric_named
from reportgen.metrics.roc_auc import ROC_AUC
from reportgen.results.choices import Choice
from reportgen.results.comparisons import Comparison, Pair
from reportgen.results.judgements import JudgedRequirement, Outcome


class NearMiss(Statement):
    """A model that the priority would prefer is kept out only by an inconclusive requirement."""

    model: str
    rival: str  # the leader of those in the running
    level: list[Comparison]  # on the required metrics, where neither is shown to be better
    gains: list[Comparison]


class Pick(Statement):
    choice: Choice
    near_misses: list[NearMiss]


class Ahead(Pick):
    verdict: Outcome | None  # the winner's
    deciding: Comparison  # with its nearest rival
    rival: str
    tied: list[str]  # the earlier metrics that did not separate them
    untested: list[str]
    price: list[Comparison]  # those in which the rival is shown to be better
    possible_loss: float | None  # the largest that the interval of the first tied metric allows
    possible_gain: float | None  # that interval's other end
    at_risk: str  # the model with that loss: the winner, unless it is a release's baseline
    doubted: list[Comparison]  # of the tied, those whose interval leaves out zero
    ahead_on: list[str]  # the priority's other metrics on which the winner is shown to be better

    @property
    def behind_on(self) -> list[str]:
        return [comparison.metric for comparison in self.price]

    @property
    def largest_loss(self) -> str | None:
        return max(self.price, key=lambda own: abs(own.gain)).metric if self.price else None


class OnlyOneLeft(Pick):
    """The requirements, or the others' defeats or lack of skill, leave one model with no rival."""

    verdict: Outcome | None
    on_lead: Comparison | None  # with the baseline, or with the only other model

    @property
    def is_by_skill(self) -> bool:
        return bool(self.choice.without_skill) and not (self.choice.ruled_out or self.choice.beaten)


class Tie(Pick):
    victor: str | None  # over the beaten model, if there is just one
    tested: list[str]
    untested: list[str]
    on_lead: Comparison | None
    is_doubted: bool  # its interval leaves out zero, and yet it is not shown to favour either
    secondary_wins: list[Comparison]
    equal_on: list[str]  # the priority's metrics on which no sample of these cases would tell them apart

    @property
    def are_equal(self) -> bool:
        return self.equal_on == self.tested and not self.untested


class Disputed(Tie):
    """Allowing for selectively missing labels changes what a comparison shows, so it decides nothing."""

    disputed: Comparison


def pick(standing: Standing) -> Pick | None:
    choice, versus = standing.choice, Differences(standing.results)
    if choice is None:
        return None
    unsure = [name for name, outcome in choice.ruled_out.items() if outcome == "inconclusive"]
    leader = min(choice.remaining, key=lambda name: name != standing.focus_name)
    near = [found for name in unsure if (found := _near_miss(name, leader, standing, versus))]
    if len(choice.remaining) > 1:
        return _tie(choice, near, standing, versus)
    winner, metrics = choice.remaining[0], standing.priority.metrics
    verdict, deciding = standing.verdicts.get(winner), versus.deciding(choice)
    if deciding is None:
        pairs = versus.among([winner, standing.settings.baseline]) or standing.results.detail.pairs
        lead = versus.on(pairs[0], standing.lead) if len(pairs) == 1 else None
        return OnlyOneLeft(choice, near, verdict, lead if lead and lead.is_tested else None)
    rival = deciding.baseline if winner == deciding.model else deciding.model
    compared = {metric: versus.between(winner, rival, metric) for metric in metrics}
    earlier, tested = metrics[: metrics.index(deciding.metric)], versus.tested_among([winner, rival])
    tied = [metric for metric in earlier if metric in tested]
    untested = [metric for metric in earlier if metric not in tested]
    price = [c for c in compared.values() if c and versus.favoured(c) == rival]
    at_risk = winner if winner in standing.candidates else rival
    loss = _possible_loss(at_risk, compared[tied[0]]) if tied else None
    gain = _possible_loss(rival if at_risk == winner else winner, compared[tied[0]]) if tied else None
    doubted = [c for name in tied if (c := compared[name]) and _is_lost_to_correction(c, versus)]
    ahead = [
        name for name, c in compared.items() if c and name != deciding.metric and versus.favoured(c) == winner
    ]
    return Ahead(
        choice, near, verdict, deciding, rival, tied, untested, price, loss, gain, at_risk, doubted, ahead
    )


def _is_lost_to_correction(c: Comparison, versus: Differences) -> bool:
    return excludes_zero(c) and versus.reading(c) == "unclear" and c.detail.distance_p is None


def _near_miss(model: str, rival: str, standing: Standing, versus: Differences) -> NearMiss | None:
    (pair,) = versus.among([model, rival])
    in_doubt = [r for r in standing.requirements if r.model == model and r.outcome != "met"]
    ranked = [c for name in standing.priority.metrics if (c := versus.on(pair, name)) and versus.favoured(c)]
    required = [c for requirement in in_doubt for c in _bearing_on(requirement, pair)]
    if not ranked or rival in map(versus.favoured, [ranked[0], *required]):
        return None
    level = [c for c in pair.comparisons if c in required and versus.reading(c) == "unclear"]
    return NearMiss(model, rival, level, [c for c in ranked if versus.favoured(c) == model])


def _bearing_on(requirement: JudgedRequirement, pair: Pair) -> list[Comparison]:
    """Find the pair's difference in the required metric, within the group or class that it is required of."""
    group = requirement.slice
    if group and requirement.label is not None:
        return []  # the pair holds no class within a group
    place = (group.column, group.value) if group else (requirement.in_each, requirement.label)
    within = [c for part in pair.parts if (part.column, part.value) == place for c in part.comparisons]
    return [
        c for c in (pair.comparisons if place == (None, None) else within) if c.metric == requirement.metric
    ]


def _possible_loss(model: str, comparison: Comparison | None) -> float | None:
    if comparison is None or (metric := metric_named(comparison.metric)).better is Better.NEARER:
        return None
    sign = 1 if model == comparison.model else -1
    limits = [limit for limit in (comparison.low, comparison.high) if limit is not None]
    loss = max(-float(metric.gain(0.0, sign * limit)) for limit in limits)
    return loss if loss > 0 else None


def _tie(choice: Choice, near: list[NearMiss], standing: Standing, versus: Differences) -> Tie:
    metrics, tested = standing.priority.metrics, versus.tested_among(choice.remaining)
    victor = versus.favoured(*choice.beaten.values()) if len(choice.beaten) == 1 else None
    first, second = sorted(choice.remaining, key=lambda name: name != standing.focus_name)[:2]
    lead = versus.between(first, second, standing.lead)
    is_doubted = lead is not None and excludes_zero(lead) and versus.reading(lead) == "unclear"
    # Thresholds can hide a better ranking, as when both were tuned to the lead metric.
    further = [*(metrics[1:] if choice.primary_only else ()), *{ROC_AUC.name}.difference(metrics)]
    secondary = [
        comparison
        for metric in further
        for pair in versus.among(choice.remaining)
        if (comparison := versus.on(pair, metric)) and versus.favoured(comparison)
    ]
    secondary.sort(key=lambda comparison: comparison.baseline != standing.settings.baseline)
    untested = [metric for metric in metrics if metric not in tested]
    pairs = versus.among(choice.remaining)
    equal = [metric for metric in tested if all(_is_nil(versus.on(pair, metric)) for pair in pairs)]
    compared = (versus.on(pair, metric) for metric in metrics for pair in pairs)
    disputed = next((c for c in compared if c and c.is_disputed), None)
    if disputed and (disputed.metric == standing.lead or not choice.primary_only):
        return Disputed(choice, near, victor, tested, untested, lead, is_doubted, [], equal, disputed)
    return Tie(choice, near, victor, tested, untested, lead, is_doubted, secondary, equal)


def _is_nil(c: Comparison | None) -> bool:
    """Say whether the whole interval is zero, as it is for two scores with the same ranks."""
    return c is not None and c.is_tested and max(abs(c.low or 0), abs(c.high or 0)) < ROUNDING
