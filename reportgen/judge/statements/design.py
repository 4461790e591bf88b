"""Which cases the box speaks of, when they are not simply the rows of the file."""

from dataclasses import dataclass

from reportgen.judge.standing import Standing
from reportgen.judge.statements import Statement
from reportgen.metrics import Needs, metric_named
from reportgen.results.design import CohortResult
from reportgen.results.estimate import Estimate
from reportgen.results.models import ModelResult
from reportgen.results.provenance import Aggregation, Flow


@dataclass(frozen=True)
class CohortValue:
    """The lead metric of the model in focus, in one cohort."""

    name: str
    estimate: Estimate


class JudgedCohorts(Statement):
    judged: list[str]
    set_aside: list[str]  # the model was made or tuned on them
    sets_threshold: list[str]
    tuned: list[str]  # the models whose threshold was set there
    cross_validated: list[str]  # where the results as a whole are not
    in_development: CohortValue | None
    extremes: tuple[CohortValue, CohortValue] | None  # the lowest and the highest, of several that are judged
    held_in_each: bool  # some requirement was judged in each of several cohorts
    held_together: bool  # some requirement, being on classes or groups, was judged only on their pool


class ByCluster(Statement):
    flow: Flow
    rows: Aggregation
    of_scores: bool
    of_labels: bool  # some model's own labels decide
    lowest: list[str]  # the models whose lowest score is the most suspicious
    not_risks: bool  # scores that could be probabilities are not taken as such once they are combined


class MeanOverRepeats(Statement):
    repeats: int
    shown: str
    leaves_out_most: bool  # that is why it is shown; or else it is the nearest to the mean
    span: tuple[Estimate, Estimate] | None  # of the lead metric of the model in focus


def judged_cohorts(standing: Standing) -> JudgedCohorts | None:
    cohorts, column = standing.results.cohorts, standing.settings.columns.get("cohort")
    if not cohorts:
        return None

    def values(chosen: list[CohortResult]) -> list[CohortValue]:
        models = ((c.name, m) for c in chosen for m in c.models if m.name == standing.focus_name)
        found = (CohortValue(name, model.in_use[standing.lead]) for name, model in models)
        return [own for own in found if not own.estimate.undefined]

    def is_folded(models: list[ModelResult]) -> bool:
        return any(model.detail.cross_validation for model in models)

    judged = [cohort for cohort in cohorts if cohort.role == "validation"]
    others = [cohort for cohort in cohorts if cohort.role != "validation"]
    # Where the threshold was set, a metric of the answers shows only what it was set to.
    is_of_answers = metric_named(standing.lead).needs is Needs.DECISIONS
    untuned = [cohort for cohort in others if not (is_of_answers and cohort.detail.sets_threshold)]
    ordered = sorted(values(judged), key=lambda own: own.estimate.point)
    narrow = [r for r in standing.requirements if r.slice or r.in_each or r.label is not None]
    narrow = [r for r in narrow if not (r.is_gap and r.in_each == column)]  # it judges no cohort alone
    in_each = [bool(r.slice and r.slice.column == column) for r in narrow if len(judged) > 1]
    return JudgedCohorts(
        judged=[cohort.name for cohort in judged],
        set_aside=[cohort.name for cohort in others],
        sets_threshold=[cohort.name for cohort in cohorts if cohort.detail.sets_threshold],
        tuned=[
            m.name for m in standing.results.models if m.threshold and m.threshold.source == "tuning_data"
        ],
        cross_validated=[]
        if is_folded(standing.results.models)
        else [c.name for c in cohorts if is_folded(c.models)],
        in_development=next(iter(values(untuned)), None),
        extremes=(ordered[0], ordered[-1]) if len(ordered) > 1 else None,
        held_in_each=any(in_each),
        held_together=not all(in_each),
    )


def by_cluster(standing: Standing) -> ByCluster | None:
    models = standing.results.models
    flow = next(
        (own for own in standing.results.detail.provenance.flows if standing.focus_name in own.models), None
    )
    if flow is None or flow.rows is None:
        return None
    return ByCluster(
        flow,
        flow.rows,
        of_scores=any(model.detail.scores for model in models),
        of_labels=any(model.detail.decided_by in ("labels", "largest_score") for model in models),
        lowest=[model.name for model in models if model.detail.scores and model.detail.direction == "lower"],
        not_risks=any(
            model.detail.calibration and model.name in standing.settings.maybe_not_risks for model in models
        ),
    )


def mean_over_repeats(standing: Standing) -> MeanOverRepeats | None:
    repeated = standing.results.repeated
    if repeated is None or len(repeated.repeats) < 2:
        return None
    values = [repeat.metrics[standing.focus_name][standing.lead] for repeat in repeated.repeats]
    ordered = sorted(values, key=lambda estimate: estimate.point)
    span = None if any(own.undefined for own in values) else (ordered[0], ordered[-1])
    return MeanOverRepeats(len(values), repeated.shown, repeated.leaves_out_most, span)


def design(standing: Standing) -> list[Statement]:
    found = (judged_cohorts(standing), by_cluster(standing), mean_over_repeats(standing))
    return [statement for statement in found if statement]
