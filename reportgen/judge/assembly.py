"""Measurements and judgements, put together as results."""

from collections.abc import Sequence

from reportgen.config import Config
from reportgen.config.study import by_model
from reportgen.judge.choice import shifts
from reportgen.judge.findings import facts_of
from reportgen.judge.findings.skill import skill_free_baseline
from reportgen.judge.standing import Standing
from reportgen.judge.statements.headline import headline
from reportgen.judge.statements.night import night_status
from reportgen.judge.statements.shipping import may_ship
from reportgen.results.choices import Choice
from reportgen.results.document import Detail, PriorityOrder, Results, ReviewSettings, Settings
from reportgen.results.judgements import Finding, HeadlineSummary, JudgedRequirement, binding, worst
from reportgen.results.measurements import Measurements
from reportgen.results.nights import Monitoring, Night
from reportgen.results.study import StudySettings
from reportgen.results.watches import Alert
from reportgen.version import __version__

DESIGN_COLUMNS = ("count", "weight", "cluster", "fold", "repeat", "cohort")
OUTPUT_COLUMNS = ("truth", "predicted", "score")


def assemble(
    measured: Measurements,
    config: Config,
    requirements: list[JudgedRequirement],
    findings: list[Finding],
    *,
    choices: Sequence[Choice] = (),
    nightly: Monitoring | None = None,
    nights: Sequence[Night] = (),
    alerts: Sequence[Alert] = (),
) -> Results:
    against_baseline = [pair for pair in measured.pairs if pair.baseline == config.baseline_name]
    results = Results(
        task=measured.task.name,
        priority=PriorityOrder(name=config.ordering.name, metrics=list(config.ordering.metrics)),
        verdict=worst(requirement.outcome for requirement in binding(requirements)),
        provenance=config.provenance,
        models=measured.models,
        comparisons=[comparison for pair in against_baseline for comparison in pair.comparisons],
        requirements=requirements,
        findings=findings,
        cohorts=measured.cohorts,
        repeated=measured.repeated,
        nights=list(nights),
        alerts=list(alerts),
        detail=Detail(
            version=__version__,
            settings=_settings(config),
            classes=list(measured.task.classes),
            provenance=measured.provenance,
            pairs=measured.pairs,
            choices=list(choices),
            shifts=shifts(against_baseline, config),
            heterogeneity=measured.heterogeneity,
            searched=measured.search.searched,
            nightly=nightly,
        ),
    )
    told = [finding for finding in findings if not facts_of(finding).is_redundant(results, finding)]
    if skill_free_baseline(findings):
        told = [
            own for own in told if not facts_of(own).follows_from_guessing(own.model, config.baseline_name)
        ]
    told = [_held_if_new(part, results) for finding in told for part in _parts(finding, results)]
    return with_headline(results.model_copy(update={"findings": told}))


def _parts(finding: Finding, results: Results) -> list[Finding]:
    parts = facts_of(finding).parts(results, finding.model)
    split = [own.finding(finding.severity, finding.model) for own in parts] if parts[1:] else [finding]
    return [own.model_copy(update={"accepted": finding.accepted}) for own in split]


def _held_if_new(finding: Finding, results: Results) -> Finding:
    """A reason that was written for one weak group or class must not let through a later loss in another."""
    is_held = finding.severity == "warning" and facts_of(finding).needs_gate(results, finding.model)
    return finding.model_copy(update={"accepted": None}) if finding.accepted and is_held else finding


def with_headline(results: Results) -> Results:
    """Complete the results with the box's tone and finding, and the judged figures."""
    if results.detail.nightly:
        status = night_status(results)
        tone, finding = status.tone, status.finding
    else:
        box = headline(standing := Standing(results))
        detail = results.detail.model_copy(update={"may_ship": may_ship(standing)})
        results = results.model_copy(update={"detail": detail})
        tone, finding = box.tone, box.leading
    summary = HeadlineSummary(tone=tone, finding=finding.code if finding else None)
    requirements = [requirement.with_figures() for requirement in results.requirements]
    return results.model_copy(update={"headline": summary, "requirements": requirements})


def _settings(config: Config) -> Settings:
    return Settings(
        report=config.report,
        title=config.title,
        because=config.because,
        wording={key: word for key, word in config.wording if word},
        metric_words=config.metric_words,
        confidence=config.confidence,
        judge=config.judge,
        costs=config.costs.fixed if config.costs else None,
        price_columns=config.price_columns,
        baseline=config.baseline_name,
        columns={
            role: column
            for model in config.models.values()
            for role, column in model.columns
            if column and role in DESIGN_COLUMNS and not (role == "cluster" and config.aggregate)
        },
        outputs={
            name: {role: column for role, column in model.columns if column and role in OUTPUT_COLUMNS}
            for name, model in config.models.items()
        },
        aggregated_by=config.column_for("cluster") if config.aggregate else None,
        abstain=list(config.abstain),
        maybe_not_risks=[name for name in config.models if not config.says_probabilities(name)],
        where={column: list(values) for column, values in config.where.items()},
        review=ReviewSettings(**dict(config.review)),
        study=_study(config),
        omit=None if config.omit is None else list(config.omit),
        release={key: text for key, text in config.release if text},
        style=config.style.stored(),
    )


def _study(config: Config) -> StudySettings:
    study, models = config.study, list(config.models)
    return StudySettings(
        characteristics=list(study.characteristics),
        names={column: name for column, name in study.characteristics.items() if name},
        reference_standard=study.reference_standard,
        excluded=study.excluded,
        unit=by_model(study.unit, models),
        prespecified=by_model(study.prespecified, models),
        risks=list(study.risks),
    )
