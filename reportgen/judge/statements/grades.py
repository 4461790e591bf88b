"""How far and which way a grader errs, and what the grades of an ordinal test say."""

from collections.abc import Sequence
from itertools import permutations
from typing import Literal

from reportgen.judge.findings.grades import offsets
from reportgen.judge.model_facts import AboutModel, ModelFacts
from reportgen.judge.statements import Statement
from reportgen.metrics import metric_named
from reportgen.results.grading import Stratum


class HowFar(AboutModel):
    right: int
    one_off: int
    further: int
    their_penalty: float | None  # the share of the squared distances that those further off make


def how_far(model: ModelFacts) -> HowFar | None:
    if not (grading := model.detail.grading):
        return None
    counts, penalties = offsets(model.result), {off: share * off**2 for off, share in grading.offsets.items()}
    one_off = counts[-1] + counts[1]
    further = counts.total() - counts[0] - one_off
    share = 1 - (penalties[-1] + penalties[1]) / sum(penalties.values()) if further and one_off else None
    return HowFar(model, counts[0], one_off, further, share)


class Lean(AboutModel):
    too_low: int
    too_high: int
    way: Literal["low", "high"] | None  # where the mean shift is shown not to be zero


def lean(model: ModelFacts, label: str | None = None) -> Lean | None:
    if not (grading := model.detail.grading):
        return None
    counts, (least, most) = offsets(model.result, label), grading.shift.limits or (0, 0)
    too_low, too_high = (sum(n for off, n in counts.items() if off * sign > 0) for sign in (-1, 1))
    return Lean(
        model, too_low, too_high, None if label else "low" if most < 0 else "high" if least > 0 else None
    )


class RightButFar(Statement):
    """Of the model in focus and another, one has the higher accuracy and yet the poorer lead metric."""

    exact: HowFar
    near: HowFar


def right_but_far(focus: ModelFacts, models: Sequence[ModelFacts]) -> RightButFar | None:
    lead = metric_named(focus.priority.metrics[0])
    counted = [found for found in map(how_far, models if lead.needs_order else ()) if found]

    def value(own: HowFar, metric: str) -> float:
        return own.model.shown(metric).point

    pairs = [
        RightButFar(exact, near)
        for exact, near in permutations(counted, 2)
        if focus in (exact.model, near.model)
        and value(exact, "accuracy") > value(near, "accuracy")
        and lead.gain(value(exact, lead.name), value(near, lead.name)) > 0
        and exact.further * near.model.n > near.further * exact.model.n
    ]
    return max(pairs, key=lambda s: value(s.exact, "accuracy") - value(s.near, "accuracy"), default=None)


class TellingGrades(AboutModel):
    raising: list[Stratum]  # their likelihood ratio is shown to be above 1
    lowering: list[Stratum]
    unclear: list[Stratum]


def telling_grades(model: ModelFacts) -> TellingGrades:
    raising, lowering, unclear = list[Stratum](), list[Stratum](), list[Stratum]()
    for stratum in model.detail.strata:
        low, high = stratum.likelihood_ratio.limits or (1, 1)
        (raising if low > 1 else lowering if high < 1 else unclear).append(stratum)
    return TellingGrades(model, raising, lowering, unclear)
