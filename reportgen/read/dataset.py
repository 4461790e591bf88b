"""The steps of reading, in order."""

from collections.abc import Mapping

from reportgen.cases import Cases, Dataset, Resume
from reportgen.config import Config
from reportgen.config.study_conflicts import unplanned_thresholds
from reportgen.errors import ReportgenError
from reportgen.read.checks.settings import check_same_scale, check_task_settings, check_thresholds
from reportgen.read.checks.tuning import refuse_shared_cases
from reportgen.read.checks.unused_columns import check_how_rows_count
from reportgen.read.columns.binding import Sample
from reportgen.read.columns.usage import column_uses
from reportgen.read.divisions import divide, tuned_on_cohorts, with_divisions
from reportgen.read.labels.agreement import check_labels
from reportgen.read.labels.cells import Labels
from reportgen.read.labels.classes import Coding, find_coding
from reportgen.read.labels.graded_test import with_grades_as_scores
from reportgen.read.labels.unlisted import as_wrong_answers
from reportgen.read.logs import logs_of
from reportgen.read.multilabel.cases import read_label_sets
from reportgen.read.notes import Notes
from reportgen.read.participants import participants_of
from reportgen.read.review import review_data
from reportgen.read.review.choice import check_listed
from reportgen.read.rows.binning import Plan, plans_for
from reportgen.read.rows.collect import Rows, clusters_spanning_folds, collect, usable_rows
from reportgen.read.rows.gaps import only_lacks_label_or_output
from reportgen.read.samples import find_samples, with_stacked_models
from reportgen.read.sources.load import Loader
from reportgen.read.tables.database import open_database
from reportgen.read.workers import Fetcher, read_on_cluster
from reportgen.results.provenance import Provenance

ROWS_OF_A_CLASS = 10  # a true label on this many rows is a class, even if none of them has a prediction


def read(config: Config, *, keep_ids: bool = False, resume: Resume | None = None) -> Dataset:
    """Read the files. With `keep_ids`, cases keep their ids, unmerged; a nightly run gives `resume`."""
    return read_on_cluster(config, _read, keep_ids) if config.dask else _read(config, None, keep_ids, resume)


def _read(
    config: Config, fetcher: Fetcher | None, keep_ids: bool = False, resume: Resume | None = None
) -> Dataset:
    notes = Notes()
    with open_database() as db, Loader(config, db, notes, resume, fetcher and fetcher(db, notes)) as loader:
        config = with_stacked_models(config, loader)
        samples = find_samples(config, loader, notes, resume)
        if not resume:
            check_listed(samples, config)
        if config.task == "multilabel":
            return _multilabel(samples, config, notes, keep_ids)
        config = with_grades_as_scores(samples, config)
        labels = Labels([binding for sample in samples for binding in sample.bindings], config, resume)
        check_labels(labels, config)
        coding = find_coding(labels, config, notes)
        rows = [usable_rows(sample, coding, config, notes) for sample in samples]
        if not resume and (unused := _unused_classes(rows, coding)):
            coding = find_coding(labels, config, notes, unused)
            rows = [usable_rows(sample, coding, config, notes) for sample in samples]
        every_test = [each for each in rows if not each.sample.is_tuning]
        divisions = divide(every_test, config)
        tests = divisions.judged
        for each in (*tests, *(each for each in rows if each.sample.is_tuning)):
            check_how_rows_count(each)
        check_task_settings(coding.task, config)
        check_thresholds(rows, config)

        tuning = {model: each for each in rows if each.sample.is_tuning for model in each.sample.models}
        for model, own in tuning.items():
            test = next(each for each in tests if model in each.sample.models)
            refuse_shared_cases(own, test, config)
            check_same_scale(own, test, config)
        tuned_on = {model: collect(each, keep_ids=False) for model, each in tuning.items()}
        tuned_on |= tuned_on_cohorts(every_test, divisions, config)
        if problems := list(unplanned_thresholds(config, tuned_on)):
            raise ReportgenError.of(problems)
        tested = tuple(collect(each, keep_ids, _binning_plans(each, tuned_on, config)) for each in tests)
        reviews = (
            () if resume else tuple(review_data(*each, config) for each in zip(tests, tested, strict=True))
        )
        participants = [
            participants_of(
                each, {name: own[index] for name, own in divisions.cohorts.items()}, config, notes
            )
            for index, each in enumerate(tests)
            if config.study.characteristics
        ]
        provenance = Provenance(
            files=notes.files,
            guesses=notes.guesses,
            flows=[each.flow for each in tests],
            columns=column_uses(samples),
            selections=notes.selections,
            merges=labels.merges() + notes.merges,
            stand_ins=notes.stand_ins,
            binnings=notes.binnings,
            paired_on_grid=notes.paired_on_grid,
            participants=participants,
            clusters_spanning_folds=max(map(clusters_spanning_folds, tests)),
        )
        dataset = Dataset(
            task=coding.task,
            samples=tested,
            provenance=provenance,
            tuning=tuned_on,
            logs=logs_of(tests[0], coding, resume) if resume else None,
            reviews=reviews,
        )
        dataset = with_divisions(dataset, divisions, config, keep_ids)
        return as_wrong_answers(dataset) if config.unlisted else dataset


def _multilabel(samples: list[Sample], config: Config, notes: Notes, keep_ids: bool) -> Dataset:
    rows, cases, reviews = zip(*read_label_sets(samples, config, notes, keep_ids), strict=True)
    participants = [participants_of(each, {}, config, notes) for each in rows if config.study.characteristics]
    provenance = Provenance(
        participants=participants,
        files=notes.files,
        guesses=notes.guesses,
        flows=[each.flow for each in rows],
        columns=column_uses(samples),
        selections=notes.selections,
        merges=notes.merges,
    )
    return Dataset(rows[0].task, cases, provenance, reviews=reviews)


def _binning_plans(rows: Rows, tuning: Mapping[str, Cases], config: Config) -> list[Plan]:
    """A history must not mix bins with scores."""
    return [] if rows.sample.resume else plans_for(list(rows.sample.models), config, tuning)


def _unused_classes(samples: list[Rows], coding: Coding) -> frozenset[str]:
    """A label found only on rows that are left out, such as "Total", must not make a task multiclass."""
    if coding.task.has_positive_class or not any(
        rows.flow.excluded or rows.sample.spare_truth for rows in samples
    ):
        return frozenset()
    used = set(map(coding.labels.name_of, coding.labels.scored))
    for rows in samples:
        for codes in (rows.staging.value("truth"), *(each.name for each in rows.staging.predicted.values())):
            found = rows.db.rows(f"SELECT DISTINCT {codes} FROM {rows.relation} WHERE {codes} >= 0")
            used |= {coding.classes[code] for (code,) in found}
        truth, unscored = rows.staging.value("truth"), only_lacks_label_or_output(rows.gaps)
        query = f"SELECT {truth} FROM {rows.everything} WHERE {unscored} AND {truth} >= 0 GROUP BY 1"
        found = rows.db.rows(f"{query} HAVING {rows.sample.tables[0].counted()} >= {ROWS_OF_A_CLASS}")
        used |= {coding.classes[code] for (code,) in found}
    return frozenset(
        name for name in coding.classes if name not in used and not coding.labels.is_listed(name)
    )
