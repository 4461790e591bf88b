"""Whether the box lets a release ship, and whether the exit code follows it."""

from typing import Literal

from reportgen.judge.standing import Standing
from reportgen.judge.statements import Statement
from reportgen.judge.statements.steps import Hold, WeighTheLoss, next_steps


class FailsReview(Statement):
    """The run would exit with 0, but for `review.fail`."""

    codes: list[str]  # of the findings that colour the box
    has_loss: bool
    is_inconclusive: bool
    lacks_gate: bool = False
    despite_accept: bool = False  # one of the codes is accepted, but its finding is a loss


def holds_release(standing: Standing) -> bool:
    return standing.is_release and any(isinstance(step, Hold | WeighTheLoss) for step in next_steps(standing))


def may_ship(standing: Standing) -> bool:
    is_met = standing.is_release and standing.results.verdict == "met"
    return is_met and standing.tone != "red" and not holds_release(standing)


def unheeded(standing: Standing) -> Literal["red", "hold"] | None:
    """Give the box's objection, if the run exits with 0 all the same."""
    if not standing.results.passes or standing.results.detail.nightly:
        return None
    return "red" if standing.tone == "red" else "hold" if holds_release(standing) else None


def fails_review(standing: Standing) -> FailsReview | None:
    outcome = standing.results.verdict
    fails_anyway = outcome == "not_met" or (standing.is_release and outcome == "inconclusive")
    review = standing.settings.review
    if review.fail == "hold":
        fails = not may_ship(standing) if standing.is_release else standing.tone == "red"
        caught = [
            own for own in standing.every_catch if standing.is_release and not standing.is_inherited(own)
        ]
    else:
        fails, caught = review.fail and standing.tone in ("amber", "red"), standing.every_catch
    if fails_anyway or not fails:
        return None
    codes = list(dict.fromkeys(own.code for own in (standing.critical, *caught) if own))
    is_open = outcome == "inconclusive" and review.fail is True
    lacks_gate = outcome is None and standing.is_release and review.fail == "hold"
    accepted = any(own.code in review.accept for own in standing.found_losses)
    return FailsReview(codes, bool(standing.setbacks), is_open, lacks_gate, accepted)
