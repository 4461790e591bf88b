"""The verdict on the requirements, in each of its forms."""

from reportgen.judge.differences import Differences
from reportgen.judge.losses import accepted_by_gates
from reportgen.judge.standing import Standing
from reportgen.judge.statements import Statement
from reportgen.judge.statements.overall import clear_gain
from reportgen.results.choices import Shift
from reportgen.results.judgements import WORST_FIRST, Group, JudgedRequirement, Outcome

MOST_MODELS_NAMED = 3


class Verdict(Statement):
    requirements: list[JudgedRequirement]  # the one that decides the verdict is first


class ByModel(Verdict):
    models: dict[Outcome, list[str]]  # the best outcome first

    def groups(self, outcome: Outcome) -> list[Group]:
        """List the groups in which those models fall short, if each does so in all of them and only there."""
        short = [r for r in self.requirements if r.outcome == outcome != "met"]
        first, *others = ([r.slice for r in short if r.model == name] for name in self.models[outcome])
        is_shared = None not in first and all(set(own) == set(first) for own in others)
        return list(dict.fromkeys(filter(None, first))) if is_shared else []


class CountOfModels(ByModel):
    """There are too many models to name."""


class Met(Verdict):
    """Every requirement is met."""


class MetWithCatch(Verdict):
    """Every requirement is met, and the heading goes on to say why that would mislead."""


class Unmet(Verdict):
    """A requirement is not met, or is inconclusive."""


class MayShip(Verdict):
    """A release passes every gate, and nothing stands against it."""

    accepted: int = 0  # how many losses in a group or class the config accepts
    better_on: str | None = None


class Passes(Verdict):
    """A release passes every gate, but the reader must weigh something before it ships."""

    despite_finding: bool  # a critical one, about this model
    setbacks: list[Shift]  # those that the heading states
    accepted: int = 0  # as in `MayShip`
    better_on: str | None = None


class HeldBack(Verdict):
    """A gate is not met, or is inconclusive."""

    setbacks: list[Shift]  # those that the heading states
    is_worse: bool = False  # a drop is shown, and only whether it passes the gate's margin is open
    looks_better: bool = False  # a `max_drop` is open, although the estimate is a gain


def verdict(standing: Standing) -> Verdict | None:
    requirements, is_met = standing.requirements, standing.results.verdict == "met"
    if not requirements:
        return None
    if len(standing.candidates) > 1:
        outcomes = reversed(WORST_FIRST)
        models = {o: [m for m in standing.candidates if standing.verdicts.get(m) == o] for o in outcomes}
        form = CountOfModels if len(standing.verdicts) > MOST_MODELS_NAMED else ByModel
        return form(requirements, {outcome: names for outcome, names in models.items() if names})
    if not standing.is_release:
        form_if_met = MetWithCatch if standing.catches and not standing.critical else Met
        return form_if_met(requirements) if is_met else Unmet(requirements)
    if not is_met:
        is_told = standing.critical or (standing.catches and not standing.catch_is_aside)
        is_open = standing.results.verdict == "inconclusive"
        first = requirements[0]
        drop = first.detail.comparison if is_open and first.detail.doubt == "straddles" else None
        is_worse = drop is not None and Differences(standing.results).reading(drop) == "worse"
        change = first.detail.comparison
        looks_better = is_open and change is not None and change.difference is not None and change.gain > 0
        setbacks = standing.setbacks if is_open and not is_told else []
        return HeldBack(requirements, setbacks, is_worse, looks_better)
    if standing.critical:
        return Passes(requirements, standing.critical.model == standing.focus_name, [])
    accepted = len(accepted_by_gates(standing.results))
    accepted += sum(map(standing.is_accepted_loss, standing.findings))
    gain = clear_gain(standing)
    if standing.catches or standing.setbacks:
        is_led_by_loss = standing.catch_is_aside or not standing.catches
        return Passes(requirements, False, standing.setbacks if is_led_by_loss else [], accepted, gain)
    return MayShip(requirements, accepted, gain)
