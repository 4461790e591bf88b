"""Which files make up each sample, and keeping tuning cases apart from test cases."""

from collections import Counter

from reportgen.cases import Resume
from reportgen.config import Config, DataPath, ThresholdRule
from reportgen.errors import ReportgenError
from reportgen.read.binding import Binding, Sample
from reportgen.read.collect import Rows
from reportgen.read.detect import detect_columns
from reportgen.read.ids import find_ids
from reportgen.read.load import Loader
from reportgen.read.named import bind_named
from reportgen.read.names import truth_fit
from reportgen.read.notes import Notes, counted, some
from reportgen.read.settings import model_setting, model_setting_at
from reportgen.read.superseded import keep_last_rows
from reportgen.read.table import Table
from reportgen.read.workers import refuse_ids_in_use


def find_samples(config: Config, loader: Loader, notes: Notes, resume: Resume | None = None) -> list[Sample]:
    """The test samples, then a tuning sample for each model that has one."""
    truth = loader.table(config.truth, "truth", "truth") if config.truth else None
    tables = {
        name: loader.table(model.data, "predictions", "predictions", name)
        for name, model in config.models.items()
    }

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
    samples = [sample_of(group, truth) for group in groups]
    shared = [table for table, models in Counter(tables.values()).items() if models > 1]
    for name in config.models:
        if path := _tuning_path(config, name):
            table = loader.table(path, "tuning", *model_setting(config, name, "threshold"), "tune_on")
            has_truth = _has_truth(table, config.models[name].columns.truth, tables[name])
            samples.append(sample_of({name: table}, None if has_truth else truth, is_tuning=True))
            shared += [table] if tables[name] in shared else []
    with_truth = [sample for sample in samples if sample.bindings[0].model is None]
    for sample in samples:
        sample.spare_truth = len(with_truth) > 1 or bool(resume and truth)
        bind_named(sample, config)
        detect_columns(sample, shared)
        find_ids(sample, config)
        refuse_ids_in_use(sample, config)
        if resume and config.nightly.repeats == "last":
            keep_last_rows(sample, notes)
    return samples


def _tuning_path(config: Config, model: str) -> DataPath | None:
    rule = config.models[model].threshold
    return rule.tune_on if isinstance(rule, ThresholdRule) else None


def _has_truth(tuning: Table, named: str | None, test: Table) -> bool:
    """A column that the test predictions have too is the model's output, whatever it is called."""
    own = [name for name in tuning.names if name not in test.names]
    return named in own if named else any(map(truth_fit, own))


def refuse_shared_cases(tuning: Rows, test: Rows, config: Config) -> None:
    model, binding = next(iter(tuning.sample.models.items()))
    at = model_setting_at(config, model, "threshold", "tune_on")
    own, tested = (
        {(part.sha256, part.sheet) for part in rows.sample.models[model].table.parts}
        for rows in (tuning, test)
    )
    if own & tested:
        fix = "give a file of other cases; or remove `tune_on`, and the report will allow for the optimism"
        raise ReportgenError(f"{binding.table.name} holds the test data itself", at, fix)
    for noun, ours, theirs in (("id", tuning.id, test.id), ("cluster", tuning.cluster, test.cluster)):
        if not (ours and theirs):
            continue
        both = f"SELECT {ours} AS k FROM {tuning.relation} INTERSECT SELECT {theirs} FROM {test.relation}"
        if found := tuning.db.rows(
            f"SELECT k, count(*) OVER () FROM ({both}) WHERE k NOTNULL ORDER BY k LIMIT 6"
        ):
            total, examples = found[0][1], [key for key, _ in found]
            what = f"the tuning and test data share {counted(total, noun)}: {some(examples, total)}"
            fix = f"remove them from {binding.table.name}: a threshold tuned on test cases flatters the model"
            raise ReportgenError(
                what, at, f"{fix}\nif each file numbers its own cases, give them different {noun}s"
            )
    if not (tuning.id and test.id):
        reason = "the tuning and test files do not both have ids, so any cases they share cannot be found"
        binding.notes.guess("threshold.tune_on", "taken to hold other cases", reason, binding.table.name)
