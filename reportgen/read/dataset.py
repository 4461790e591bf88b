"""The steps of reading, in order."""

from collections.abc import Mapping

from reportgen.cases import Cases, Dataset, Resume
from reportgen.config import Config
from reportgen.read.columns.telling import check_splits
from reportgen.read.columns.usage import column_uses
from reportgen.read.labels.agreement import check_labels
from reportgen.read.labels.cells import Labels
from reportgen.read.labels.classes import Task, find_task
from reportgen.read.logs import logs_of
from reportgen.read.notes import Notes
from reportgen.read.rows.binning import Plan, plan_for
from reportgen.read.rows.collect import Rows, clusters_spanning_folds, collect, usable_rows
from reportgen.read.rows.gaps import only_lacks_label_or_output
from reportgen.read.rows.tuning import refuse_shared_cases
from reportgen.read.samples import find_samples, with_stacked_models
from reportgen.read.settings import check_same_scale, check_task_settings, check_thresholds
from reportgen.read.sources.load import Loader
from reportgen.read.tables.database import open_database
from reportgen.read.workers import workers_for
from reportgen.results.provenance import Provenance
from reportgen.tasks import BinaryTask, MulticlassTask

ROWS_OF_A_CLASS = 10  # a true label on this many rows is a class, even if none of them has a prediction


def read(config: Config, *, keep_ids: bool = False, resume: Resume | None = None) -> Dataset:
    """With `keep_ids`, the test cases keep their ids and are not merged. A nightly run gives `resume`."""
    notes = Notes()
    with (
        open_database() as db,
        workers_for(config, db, notes, keep_ids) as workers,
        Loader(config, db, notes, resume.files if resume else None, workers) as loader,
    ):
        config = with_stacked_models(config, loader)
        samples = find_samples(config, loader, notes, resume)
        labels = Labels([binding for sample in samples for binding in sample.bindings], config, resume)
        check_labels(labels, config)
        task = find_task(labels, config, notes)
        rows = [usable_rows(sample, task, config, notes) for sample in samples]
        if not resume and (unused := _unused_classes(rows, task)):
            task = find_task(labels, config, notes, unused)
            rows = [usable_rows(sample, task, config, notes) for sample in samples]
        for each in rows:
            check_splits(each)
        check_task_settings(task, config)
        check_thresholds(rows, config)

        tests = [each for each in rows if not each.sample.is_tuning]
        tuning = {model: each for each in rows if each.sample.is_tuning for model in each.sample.models}
        for model, own in tuning.items():
            test = next(each for each in tests if model in each.sample.models)
            refuse_shared_cases(own, test, config)
            check_same_scale(own, test, config)
        tuned_on = {model: collect(each, task, keep_ids=False) for model, each in tuning.items()}
        tested = tuple(collect(each, task, keep_ids, _binning_plan(each, tuned_on, config)) for each in tests)
        provenance = Provenance(
            files=notes.files,
            guesses=notes.guesses,
            flows=[each.flow for each in tests],
            columns=column_uses(samples),
            selections=notes.selections,
            merges=labels.merges() + notes.merges,
            stand_ins=notes.stand_ins,
            binnings=notes.binnings,
            clusters_spanning_folds=max(map(clusters_spanning_folds, tests)),
        )
        return Dataset(
            task=(BinaryTask if task.binary else MulticlassTask)(task.classes),
            samples=tested,
            provenance=provenance,
            tuning=tuned_on,
            logs=logs_of(tests[0], task, resume) if resume else None,
        )


def _binning_plan(rows: Rows, tuning: Mapping[str, Cases], config: Config) -> Plan | None:
    """Several models' bins would cross into nearly as many rows. A history must not mix bins with scores."""
    model, *others = rows.sample.models
    if others or rows.sample.resume:
        return None
    return plan_for(model, config, tuning[model].models[model].scores if model in tuning else None)


def _unused_classes(samples: list[Rows], task: Task) -> frozenset[str]:
    """A label found only on rows that are left out, such as "Total", must not make a task multiclass."""
    if task.binary or not any(rows.flow.excluded or rows.sample.spare_truth for rows in samples):
        return frozenset()
    used = set(map(task.labels.name_of, task.labels.scored))
    for rows in samples:
        for codes in (rows.staging.value("truth"), *(each.name for each in rows.staging.predicted.values())):
            found = rows.db.rows(f"SELECT DISTINCT {codes} FROM {rows.relation} WHERE {codes} >= 0")
            used |= {task.classes[code] for (code,) in found}
        truth, unscored = rows.staging.value("truth"), only_lacks_label_or_output(rows.gaps)
        query = f"SELECT {truth} FROM {rows.everything} WHERE {unscored} AND {truth} >= 0 GROUP BY 1"
        found = rows.db.rows(f"{query} HAVING {rows.sample.tables[0].counted()} >= {ROWS_OF_A_CLASS}")
        used |= {task.classes[code] for (code,) in found}
    return frozenset(name for name in task.classes if name not in used and not task.labels.is_listed(name))
