"""Which rows of which files make up each sample."""

from collections import Counter

from reportgen.cases import Resume
from reportgen.config import Config, DataPath, with_models
from reportgen.errors import ReportgenError
from reportgen.read.checks.margins import refuse_margins
from reportgen.read.checks.several_labels import refuse_label_columns
from reportgen.read.checks.tuning import refuse_shared_scores
from reportgen.read.checks.unused_columns import check_what_a_row_is
from reportgen.read.column_names import truth_fit
from reportgen.read.columns.binding import Binding, Sample, model_setting
from reportgen.read.columns.detect import detect_columns
from reportgen.read.columns.ids import find_ids
from reportgen.read.columns.named import bind_named
from reportgen.read.metadata import join_metadata
from reportgen.read.multilabel.columns import bind_label_columns
from reportgen.read.notes import Notes
from reportgen.read.rows.selection import (
    check_where,
    follow_selection,
    narrowed,
    refuse_if_empty,
    rows_of_model,
    stacked_models,
)
from reportgen.read.rows.sizes import Whole, before_where, selections
from reportgen.read.rows.superseded import keep_last_rows
from reportgen.read.sources.cohort_files import predictions_table, refuse_cohorts_as_models
from reportgen.read.sources.load import Loader, Role
from reportgen.read.tables.table import Table
from reportgen.read.workers import refuse_ids_in_use


def with_stacked_models(config: Config, loader: Loader) -> Config:
    """Name a model for each value of `columns.model`."""
    return with_models(config, stacked_models(config, loader)) if config.awaits_models else config


def find_samples(config: Config, loader: Loader, notes: Notes, resume: Resume | None = None) -> list[Sample]:
    """The test samples, then a tuning sample for each model that has one."""
    all_truth = _selected(config.truth, "truth", loader, config, "truth") if config.truth else None
    files = {name: predictions_table(name, config, loader) for name in config.models}
    refuse_cohorts_as_models(files, config)
    searched = [*filter(None, [all_truth]), *dict.fromkeys(files.values())]
    if config.metadata:
        metadata = _selected(config.metadata, "metadata", loader, config, "metadata")
        join_metadata(metadata, all_truth, list(files.values()), loader, config, notes)
    # Once there is a history, a night may lack a value.
    check_where(config.where, searched, config.at("where"), check_values=not (resume and resume.labels))
    stacked = {name: _rows_of(name, table, config) for name, table in files.items()}
    kept = {whole: narrowed(whole, config.where) for whole in (*filter(None, [all_truth]), *stacked.values())}
    wholes = {table: whole for whole, table in kept.items()}
    sizes: dict[Table, Whole] = {}
    for whole in stacked.values():
        refuse_if_empty(kept[whole], whole, config.at("where"))
    tables = {name: kept[whole] for name, whole in stacked.items()}

    def sample_of(own: dict[str, Table], truth: Table | None, is_tuning: bool = False) -> Sample:
        bindings = [
            Binding(table, name, config.models[name].columns, config, notes) for name, table in own.items()
        ]
        if truth:
            stated = {key: column for key, column in config.columns if column is not None}
            bindings.insert(
                0, Binding(truth, None, bindings[0].named.model_copy(update=stated), config, notes)
            )
        return Sample(bindings, is_tuning, resume=resume)

    apart = config.match == "none"
    groups = [{name: table} for name, table in tables.items()] if apart else [tables]
    samples = [sample_of(group, all_truth and kept[all_truth]) for group in groups]
    shared = [table for table, models in Counter(tables.values()).items() if models > 1]
    for name, model in config.models.items():
        if path := model.tune_on:
            table = _selected(
                path, "tuning", loader, config, *model_setting(config, name, "threshold"), "tune_on"
            )
            if table.find(model.columns.model or "") is not None:
                table = _rows_of(name, table, config)
            has_truth = _has_truth(table, model.columns.truth, tables[name])
            samples.append(sample_of({name: table}, None if has_truth else all_truth, is_tuning=True))
            shared += [table] if tables[name] in shared else []
    with_truth = [sample for sample in samples if sample.bindings[0].model is None]
    for sample in samples:
        sample.spare_truth = len(with_truth) > 1 or bool(resume and all_truth)
        _bind_columns(sample, config, shared)
        refuse_margins(sample)
        find_ids(sample)
        refuse_ids_in_use(sample, config)
        if not sample.is_tuning:
            for table in dict.fromkeys(own.table for own in sample.models.values() if own.table not in sizes):
                sizes[table] = before_where(table, sample, wholes, config)
            follow_selection(sample, wholes, config)
        check_what_a_row_is(sample)
    notes.selections += selections(tables, sizes, config)
    if resume and config.nightly.repeats == "last":
        keep_last_rows(samples[0], notes)
    refuse_shared_scores(samples, config)
    return samples


def _bind_columns(sample: Sample, config: Config, shared: list[Table]) -> None:
    if config.task == "multilabel":
        bind_label_columns(sample, config, shared)
        return
    bind_named(sample, config)
    try:
        detect_columns(sample, shared)
    except ReportgenError:
        refuse_label_columns(sample)
        raise


def _selected(path: DataPath, role: Role, loader: Loader, config: Config, *under: str) -> Table:
    """A file, under its own `where`."""
    whole, at = loader.table(path, role, *under), config.at(*under, "where")
    if not path.where:
        return whole
    check_where(path.where, [whole], at, check_values=True)
    refuse_if_empty(kept := narrowed(whole, path.where), whole, at)
    return kept


def _rows_of(model: str, table: Table, config: Config) -> Table:
    name, at = config.models[model].columns.model, config.at("columns", "model")
    return rows_of_model(table, table.require(name, at), model, at) if name else table


def _has_truth(tuning: Table, named: str | None, test: Table) -> bool:
    """A column that the test predictions have too is the model's output, whatever it is called."""
    own = [name for name in tuning.names if name not in test.names]
    return named in own if named else any(map(truth_fit, own))
