"""Why a number, or its interval, is missing. Each completes "because ..."."""

from reportgen.measure.view import View
from reportgen.metrics.kinds import Margin, Metric, Needs, Undefined

NO_CASES = "the model answers none of these cases"
NO_SCORES = "the model gives no scores"
NO_THRESHOLD = "no threshold is set, and the scores are not probabilities"
NOT_PROBABILITIES = "the scores are not probabilities"
NO_ONE_PRICE = "it needs one price for each kind of mistake, and here the price differs from case to case"
UNPRICED = {
    "costs": "no costs are given",
    "risk": "neither costs nor a probability threshold between 0 and 1 say what a false alarm is worth",
}
ONLY_BINARY = "it applies only to two classes"
ONLY_ORDINAL = "it applies only to a whole scale of grades"
ONLY_BY_CLASS = "each class has its own"
ONE_TRUE_CLASS = "every case belongs to one class"
ONE_ANSWER = "the model gives every case the same answer"

NO_SPREAD = "the cases show no variation from which to estimate one"
INFINITE = "the value is infinite"
LONE_CASE = "a class has only one case"

_EMPTY: dict[Margin, tuple[str, str]] = {  # for two classes; for one class against the rest
    "positives": ("there are no positive cases", "no case belongs to this class"),
    "negatives": ("there are no negative cases", "every case belongs to this class"),
    "flagged": ("the model flags nothing", "the model never predicts this class"),
    "cleared": ("the model flags everything", "the model always predicts this class"),
    "n": (NO_CASES, NO_CASES),
}


def empty(view: View, margin: Margin) -> str:
    return _EMPTY[margin][view.one_class]


def lacking(view: View, metric: Metric) -> str:
    if metric.needs is Needs.DECISIONS:
        return NO_THRESHOLD
    return NO_SCORES if view.scores is None else NOT_PROBABILITIES


def lone_unit(view: View) -> str:
    return f"it rests on a single {'case' if view.design.cluster is None else 'cluster'}"


def require_both_sides(view: View) -> None:
    if not view.support.all():
        raise Undefined(empty(view, "negatives" if view.support[1] else "positives"))
