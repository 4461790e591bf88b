"""What a box says of one model when nothing is required of it."""

from reportgen.judge.model_facts import ModelFacts
from reportgen.judge.standing import Standing
from reportgen.judge.statements import Statement
from reportgen.metrics import Needs, metric_named
from reportgen.results.models import ModelResult


class PlainResult(Statement):
    """With one model and no requirement, there is only the lead metric to give."""

    second_metric: str | None
    no_skill: float | None = None  # for a loss or a cost, whose size means nothing alone
    is_near_no_skill: bool = False  # the interval holds it


def partner(standing: Standing, model: ModelResult) -> str | None:
    """Name the metric to give beside the lead one, which alone tells only one side."""
    metrics, lead = standing.priority.metrics, metric_named(standing.lead)
    defined = {name for name, estimate in model.in_use.items() if not estimate.undefined}
    second = lead.read_with if lead.read_with in metrics or len(metrics) == 1 else metrics[1]
    if second not in defined and model.detail.decided_by is None:
        second = "roc_auc"
    return second if second in defined - {lead.name} else None


def plain_result(standing: Standing) -> PlainResult:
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
