"""Which mistakes a model makes, and how it trades one kind for the other."""

import math
from typing import Literal

from reportgen.judge.model_facts import AboutModel, Confusion, ModelFacts
from reportgen.judge.statements import Statement
from reportgen.metrics import Counts
from reportgen.results.analyses import Cells
from reportgen.results.estimate import Estimate

Mistake = Literal["miss", "false alarm"]
MOST_CONFUSIONS = 3
ROUNDS_TO_ONE = 0.95


class Exchange(Statement):
    alarms: float
    finds: int


def exchange(rates: Counts | None, like: Exchange | None = None) -> Exchange | None:
    """Say what 1, 10, 100 or more finds cost in false alarms: enough to cost one, or those of `like`."""
    if not (rates and rates.tp and rates.fp):
        return None
    ratio = float(rates.fp / rates.tp)
    finds = like.finds if like else 10 ** max(math.ceil(math.log10(ROUNDS_TO_ONE / ratio)), 0)
    return Exchange(ratio * finds, finds)


class NoneSeen(Statement):
    mistake: Mistake
    most: float
    among: int


def unseen_mistakes(model: ModelFacts, among: int) -> list[NoneSeen]:
    """Say how many cases the interval still allows of each kind of mistake that was never made."""
    assert model.rates
    kinds: dict[Mistake, tuple[float, float, str]] = {
        "miss": (model.rates.fn, model.rates.positives, "false_negative_rate"),
        "false alarm": (model.rates.fp, model.rates.negatives, "false_positive_rate"),
    }
    return [
        NoneSeen(mistake, most, among)
        for mistake, (seen, share, rate) in kinds.items()
        if not seen and (most := among * share * (model.metrics[rate].high or 0)) >= 0.5
    ]


class Change(Statement):
    mistake: Mistake
    direction: Literal["more", "fewer"]
    n: int


def threshold_changes(model: ModelFacts, cells: Cells) -> list[Change]:
    """Say how the mistakes at another threshold differ from those at the reported one."""
    assert model.detail.cells
    gaps: dict[Mistake, int] = {
        "miss": round(cells.fn) - round(model.detail.cells.fn),
        "false alarm": round(cells.fp) - round(model.detail.cells.fp),
    }
    return [Change(mistake, "more" if gap > 0 else "fewer", abs(gap)) for mistake, gap in gaps.items() if gap]


class CommonestConfusions(Statement):
    confusions: list[Confusion]
    is_tied: bool  # the last is no commoner than one that is left out


def commonest_confusions(model: ModelFacts) -> CommonestConfusions | None:
    named, rest = model.confusions[:MOST_CONFUSIONS], model.confusions[MOST_CONFUSIONS:]
    return CommonestConfusions(named, bool(rest) and rest[0].n == named[-1].n) if named else None


class WeakestClass(AboutModel):
    metric: str
    label: str
    estimate: Estimate
    is_tied: bool


def weakest_class(model: ModelFacts, metric: str) -> WeakestClass:
    label, *others = model.weakest_first(metric)
    own = model.class_estimate(label, metric)
    rivals = (model.class_estimate(other, metric) for other in others if model.detail.support[other])
    return WeakestClass(model, metric, label, own, any(rival.value == own.value for rival in rivals))
