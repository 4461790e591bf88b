"""Each requirement, for each model and group that it covers: met, not met or inconclusive."""

import math
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass

from reportgen.config import Config, Requirement
from reportgen.config.allowed import allowed_values
from reportgen.judge.cases_needed import for_difference, for_estimate, grown
from reportgen.judge.scope import (
    Subject,
    classes_covered,
    refuse_slicing_by_truth,
    refuse_unknown_group,
    subjects,
)
from reportgen.metrics import Metric, list_length, metric_named
from reportgen.results.comparisons import Comparison
from reportgen.results.estimate import Estimate
from reportgen.results.exclusions import Reading, Scope
from reportgen.results.groups import Grouped
from reportgen.results.judgements import (
    CasesNeeded,
    Doubt,
    JudgedRequirement,
    Outcome,
    RequirementDetail,
    Shortfall,
)
from reportgen.results.measurements import Measurements
from reportgen.results.models import ModelResult
from reportgen.stats.normal import Limits, critical
from reportgen.stats.proportions import clopper_pearson, wilson

ROUNDING = 1e-12  # 0.93 - 0.95 is not exactly -0.02 in floating point
FINDING_OF = {
    None: "selective-exclusion",
    "subjects": "repeated-subjects",
    "sites": "repeated-subjects",
    "episodes": "repeated-subjects",
    "rows": "repeated-rows",
}


@dataclass(frozen=True)
class Judgement:
    """A requirement on the cases as they stand, and its outcome on each other reading of them."""

    plain: JudgedRequirement
    key: tuple[str, Scope]  # its model, and its place among the requirements
    others: list[tuple[Reading, Outcome]]

    def settled(self, accepted: Container[str] = ()) -> JudgedRequirement:
        """Withdraw a pass that another reading does not bear out. A what-if never fails a model.

        Selectively missing labels can bias a figure either way, so they can withdraw any other outcome too.
        """
        is_met, is_measured = self.plain.outcome == "met", self.plain.detail.doubt in (None, "straddles")
        for reading, outcome in self.others:
            counts = is_met or (is_measured and reading.is_of_labels_alone)
            counts |= reading is self.plain.detail.obstacle and outcome == "not_met"
            if counts and outcome != self.plain.outcome and FINDING_OF[reading.repeats] not in accepted:
                doubt = "repeated" if reading.repeats else "selective"
                detail = self.plain.detail.model_copy(
                    update={
                        "doubt": doubt,
                        "narrowly": False,
                        "reading": reading,
                        "needed": None,
                        "obstacle": None,
                        "baseline": None,
                    }
                )
                return self.plain.model_copy(update={"outcome": "inconclusive", "detail": detail})
        return self.plain


def judged_requirements(measured: Measurements, config: Config) -> list[JudgedRequirement]:
    return [each.settled(config.review.accept) for each in judgements(measured, config)]


def binding_judgements(measured: Measurements, config: Config) -> list[Judgement]:
    return [each for each in judgements(measured, config) if not each.plain.advisory]


def judgements(measured: Measurements, config: Config) -> Iterator[Judgement]:
    refuse_slicing_by_truth(measured, config)
    for index, requirement in enumerate(config.require):
        refuse_unknown_group(index, measured, config)
        labels = classes_covered(index, measured, config)
        own = config.model_copy(update={"judge": requirement.judge or config.judge})
        shortfalls = _shortfalls(index, labels, measured, own)
        for model in (model for model in measured.models if requirement.is_for(model.name)):
            is_yardstick = requirement.max_drop is not None or config.report == "release"
            if is_yardstick and len(measured.models) > 1 and model.name == config.baseline_name:
                continue
            grouped = measured.grouped.get((model.name, index), Grouped())
            for subject in subjects(requirement, labels, model, grouped, config.confidence):
                key = model.name, (index, subject.part)
                others = [(each, _on_reading(each, requirement, own)) for each in _readings(measured, key)]
                plain = _judge(requirement, model, subject, grouped, shortfalls, measured, own)
                yield Judgement(_planned_on(others, plain, own), key, others)


def _planned_on(
    others: list[tuple[Reading, Outcome]], plain: JudgedRequirement, config: Config
) -> JudgedRequirement:
    """A larger test settles a requirement only if it does so on every reading that could withdraw that."""
    detail, (floor, ceiling) = plain.detail, allowed_values(plain)
    if detail.doubt not in ("straddles", "too_few"):
        return plain

    def passes(figure: Reading | RequirementDetail) -> bool | None:
        change, own = figure.comparison, figure.estimate
        value = change.difference if change else own.value if own else None
        return None if value is None else floor - ROUNDING <= value <= ceiling + ROUNDING

    for reading, outcome in others:
        is_accepted = FINDING_OF[reading.repeats] in config.review.accept
        if is_accepted or not (passes(detail) or reading.is_of_labels_alone):
            continue
        if passes(reading) == (not passes(detail)):
            detail = detail.model_copy(update={"needed": None, "obstacle": detail.obstacle or reading})
        elif detail.needed and outcome == "inconclusive":
            own = _needed_on(reading, plain, config)
            detail = detail.model_copy(update={"needed": own and grown(detail.needed, own.growth)})
    return plain.model_copy(update={"detail": detail})


def _needed_on(reading: Reading, r: JudgedRequirement, config: Config) -> CasesNeeded | None:
    if reading.estimate:
        return for_estimate(reading.estimate, allowed_values(r), 1, config)
    if reading.comparison is None or reading.comparison.difference is None:
        return None
    return for_difference(reading.comparison, metric_named(r.metric), r.max_drop or 0, 1, config)


def _readings(measured: Measurements, key: tuple[str, Scope]) -> list[Reading]:
    lost = measured.left_out.get(key[0])
    recounts = [own.readings[key] for own in measured.repeats if key in own.readings]
    return [*(lost.readings.get(key[1], []) if lost else []), *recounts]


def _on_reading(reading: Reading, requirement: Requirement, config: Config) -> Outcome:
    allowed = allowed_values(requirement)
    if reading.estimate:
        return _judge_estimate(reading.estimate, allowed, config)[0]
    return _judge_difference(reading.comparison, allowed, config)[0]


def _judge(
    requirement: Requirement,
    model: ModelResult,
    subject: Subject,
    grouped: Grouped,
    shortfalls: Mapping[str | None, Shortfall],
    measured: Measurements,
    config: Config,
) -> JudgedRequirement:
    metric, estimate = metric_named(requirement.metric), subject.estimate
    allowed, comparison, needed = allowed_values(requirement), None, None
    if requirement.max_drop is None:
        outcome, doubt = _judge_estimate(estimate, allowed, config)
        if subject.gap and subject.gap.unmeasured and outcome == "met":
            outcome, doubt = "inconclusive", "undefined"
        if doubt == "straddles" and not subject.gap:
            needed = for_estimate(estimate, allowed, _cases_behind(subject, metric), config)
    else:
        comparison = _comparison(metric, model, subject, grouped, measured, config)
        outcome, doubt = _judge_difference(comparison, allowed, config)
        if comparison and doubt in ("straddles", "too_few"):
            needed = for_difference(
                comparison, metric, requirement.max_drop, _cases_behind(subject, metric), config
            )
    if list_length(metric):  # among more cases, the same top K would be another quantity
        needed = None
    narrowly = (
        outcome == "met" and requirement.target is not None and _one_from_failing(estimate, allowed, config)
    )
    return JudgedRequirement(
        model=model.name,
        metric=metric.name,
        target=requirement.target,
        max_drop=requirement.max_drop,
        between=requirement.between,
        min_ratio=requirement.min_ratio,
        max_gap=requirement.max_gap,
        in_each=requirement.in_each if requirement.is_gap else None,
        pooled=subject.pool.members if subject.pool else None,
        advisory=requirement.advisory,
        label=subject.label,
        slice=subject.group,
        outcome=outcome,
        detail=RequirementDetail(
            estimate=estimate,
            comparison=comparison,
            doubt=doubt,
            needed=needed,
            narrowly=narrowly,
            judge=requirement.judge,
            names_group=requirement.group is not None,
            gap=subject.gap,
            pool=subject.pool,
            baseline=shortfalls.get(subject.part) if outcome == "not_met" else None,
        ),
    )


def _shortfalls(
    index: int, labels: list[str], measured: Measurements, config: Config
) -> dict[str | None, Shortfall]:
    """Judge a release's baseline by a gate, and give the groups or classes in which it does not meet it."""
    requirement, found = config.require[index], {}
    if config.report != "release" or not measured.models[1:] or requirement.max_drop is not None:
        return {}
    baseline = next(model for model in measured.models if model.name == config.baseline_name)
    grouped = measured.grouped.get((baseline.name, index), Grouped())
    for subject in subjects(requirement, labels, baseline, grouped, config.confidence):
        outcome = _judge_estimate(subject.estimate, allowed_values(requirement), config)[0]
        if outcome != "met" and subject.estimate.value is not None:
            found[subject.part] = Shortfall(estimate=subject.estimate, outcome=outcome)
    return found


def _cases_behind(subject: Subject, metric: Metric) -> int:
    """Count the cases that a metric rests on, which for some include the unanswered ones."""
    basis = subject.estimate.detail
    return max(basis.size, subject.n) if metric.counts_unanswered and basis else subject.n


def _one_from_failing(estimate: Estimate, allowed: Limits, config: Config) -> bool:
    basis = estimate.detail
    if basis is None or basis.hits is None or config.judge == "estimate":
        return False
    if estimate.method not in ("clopper-pearson", "wilson"):  # only these follow from the counts alone
        return False
    hits = basis.hits + (-1 if allowed[1] == math.inf else 1)
    if not 0 <= hits <= basis.size:
        return False
    if estimate.method == "wilson":
        limits = wilson(hits / basis.size, basis.size, critical(config.confidence))
    else:
        limits = clopper_pearson(hits, basis.size, config.confidence)
    return _outcome(hits / basis.size, limits, allowed, False, config)[0] != "met"


def _comparison(
    metric: Metric,
    model: ModelResult,
    subject: Subject,
    grouped: Grouped,
    measured: Measurements,
    config: Config,
) -> Comparison | None:
    if subject.pool:
        return grouped.comparison
    if subject.group and subject.label is not None:
        return grouped.classes[subject.label][1] if subject.label in grouped.classes else None
    pair = next(p for p in measured.pairs if (p.model, p.baseline) == (model.name, config.baseline_name))
    comparisons = pair.comparisons
    if subject.group or subject.label is not None:
        key = (subject.group.column, subject.group.value) if subject.group else (None, subject.label)
        comparisons = next((part.comparisons for part in pair.parts if (part.column, part.value) == key), [])
    return next((comparison for comparison in comparisons if comparison.metric == metric.name), None)


def _judge_estimate(estimate: Estimate, allowed: Limits, config: Config) -> tuple[Outcome, Doubt | None]:
    limits = estimate.limits or ((math.inf, math.inf) if estimate.infinite else None)
    apparent = estimate.detail is not None and estimate.detail.apparent
    return _outcome(estimate.point, limits, allowed, apparent, config)


def _judge_difference(
    comparison: Comparison | None, allowed: Limits, config: Config
) -> tuple[Outcome, Doubt | None]:
    if comparison is None or comparison.difference is None:
        return "inconclusive", "undefined"
    low, high = comparison.low, comparison.high
    limits = None if low is None or high is None else (low, high)
    if comparison.detail.too_few and config.judge == "interval":
        return "inconclusive", "too_few"
    return _outcome(comparison.difference, limits, allowed, comparison.detail.apparent, config)


def _outcome(
    value: float, limits: Limits | None, allowed: Limits, apparent: bool, config: Config
) -> tuple[Outcome, Doubt | None]:
    if math.isnan(value):
        return "inconclusive", "undefined"
    if config.judge == "estimate":
        limits = (value, value)
    if limits is None:
        return "inconclusive", "no_interval"
    floor, ceiling = allowed[0] - ROUNDING, allowed[1] + ROUNDING
    if limits[1] < floor or limits[0] > ceiling:
        return "not_met", None
    if apparent:
        return "inconclusive", "apparent"
    if floor <= limits[0] and limits[1] <= ceiling:
        return "met", None
    return "inconclusive", "straddles"
