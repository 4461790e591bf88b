"""Cases to numbers: each model's metrics and curves, and the differences between models."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from reportgen.cases import Dataset
from reportgen.config import Config
from reportgen.errors import ReportgenError
from reportgen.measure.analyses.net_benefit import require_risks
from reportgen.measure.cohorts import cohort_results
from reportgen.measure.compare.heterogeneity import heterogeneity
from reportgen.measure.compare.pairs import pairs
from reportgen.measure.counts import Counted, measure_counts
from reportgen.measure.estimators.proportions import counted_share
from reportgen.measure.grouped import grouped
from reportgen.measure.merging import merged
from reportgen.measure.missing.coverage import with_coverage, without_hits
from reportgen.measure.missing.exclusions import left_out
from reportgen.measure.missing.rechecks import rechecked_heterogeneity, rechecked_model
from reportgen.measure.missing.reweighted import reweighted, with_unlabelled
from reportgen.measure.missing.roster import with_every_group
from reportgen.measure.model import model_result
from reportgen.measure.multilabel.model import label_model_result
from reportgen.measure.multilabel.search import label_search
from reportgen.measure.pooling import pooled, summarise
from reportgen.measure.pools import pools
from reportgen.measure.reasons import NO_SCORES
from reportgen.measure.repeated import over_repeats
from reportgen.measure.review.outputs import review_outputs
from reportgen.measure.review.repeats import repeats
from reportgen.measure.review.search import plain_search, search, with_causes
from reportgen.measure.settings import Settings
from reportgen.measure.subject import Subject, on_other_cases, subject_of
from reportgen.results.measurements import Measurements

__all__ = [
    "NO_SCORES",
    "Counted",
    "Settings",
    "Subject",
    "counted_share",
    "measure",
    "measure_counts",
    "pooled",
    "subject_of",
    "summarise",
    "without_hits",
]


def measure(dataset: Dataset, config: Config) -> Measurements:
    if config.prevalence is not None and not dataset.task.has_positive_class:
        raise ReportgenError(
            f"a prevalence needs two classes, and there are {len(dataset.task.classes)}",
            config.at("prevalence"),
            "remove `prevalence`, or name the class that it refers to with `positive`",
        )
    if dataset.repeats:
        return over_repeats(dataset, Settings.of(config), partial(_measured, config))
    return _measured(config, dataset)[0]


def _measured(
    config: Config, dataset: Dataset, settled: Sequence[Subject] = ()
) -> tuple[Measurements, list[Subject]]:
    """A threshold that a rule chose for the `settled` models is kept."""
    samples = tuple(with_every_group(merged(cases), config) for cases in dataset.samples)
    dataset = replace(dataset, samples=samples)
    settings = replace(Settings.of(config), pools=pools(dataset.samples, config.require))
    kept = {own.name: on_other_cases(own, dataset.cases_of(own.name)) for own in settled if own.tuning}
    subjects = [kept.get(name) or subject_of(name, dataset, settings) for name in settings.models]
    return _measurements(subjects, dataset, settings, config), subjects


def _measurements(
    subjects: list[Subject], dataset: Dataset, settings: Settings, config: Config
) -> Measurements:
    repeated, reviews = repeats(subjects, dataset.reviews, config.review.accept)
    has_label_sets = dataset.task.has_label_sets
    models = [
        label_model_result(own) if has_label_sets else with_coverage(model_result(own), own)
        for own in subjects
    ]
    if config.study.risks:
        require_risks(models, config.at("study", "risks"))
    if has_label_sets:
        return Measurements(
            task=dataset.task,
            models=models,
            pairs=pairs(subjects, settings),
            provenance=dataset.provenance,
            outputs=review_outputs(subjects, config),
            grouped=grouped(subjects),
            heterogeneity=heterogeneity(subjects),
            search=label_search(subjects, reviews),
            repeats=repeated,
        )
    models, weighted = with_unlabelled(models, subjects), reweighted(subjects)
    rechecks = [] if "selective-exclusion" in config.review.accept else weighted
    again = [_again(own, dataset, settings) for own in rechecks]
    tests = heterogeneity(subjects)
    if again:
        models = [rechecked_model(own, [one.models[k] for one in again]) for k, own in enumerate(models)]
        others = [test for one in again for test in one.heterogeneity]
        tests = [rechecked_heterogeneity(test, others) for test in tests]
    compared = pairs(subjects, settings, [own.pairs for own in again])
    found = search(subjects, reviews, rechecks[0] if rechecks else (), compared)
    return Measurements(
        task=dataset.task,
        models=models,
        pairs=[with_causes(pair, found, settings.baseline) for pair in compared],
        provenance=dataset.provenance,
        outputs=review_outputs(subjects, config),
        left_out=left_out(subjects, weighted),
        grouped=grouped(subjects),
        heterogeneity=tests,
        search=found,
        plain_search=plain_search(subjects, dataset.reviews, reviews, repeated),
        cohorts=cohort_results(subjects, dataset),
        repeats=repeated,
        reweighted=again,
    )


def _again(subjects: list[Subject], dataset: Dataset, settings: Settings) -> Measurements:
    return Measurements(
        task=dataset.task,
        models=[with_coverage(model_result(own), own) for own in subjects],
        pairs=pairs(subjects, settings),
        provenance=dataset.provenance,
        heterogeneity=heterogeneity(subjects),
    )
