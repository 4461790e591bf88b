"""Keeping tuning data apart from the test data, and each model's from the others'."""

from reportgen.config import Config, ThresholdRule
from reportgen.config.fixes import as_yaml
from reportgen.errors import ReportgenError
from reportgen.read.columns.binding import Binding, Sample, model_setting_at
from reportgen.read.notes import counted, some
from reportgen.read.rows.collect import Rows
from reportgen.read.tables.table import Table


def refuse_shared_scores(samples: list[Sample], config: Config) -> None:
    """A threshold that suits one model's scores means nothing for another's."""

    def scores_of(binding: Binding) -> tuple[object, ...]:
        table = binding.table
        digests = [(part.sha256, part.sheet) for part in table.parts]
        own_rows = table.name if table.name != table.file else None
        return (*digests, own_rows, *sorted(table.sources.get(c, c) for c in binding.score_columns))

    tested = {name: b for sample in samples if not sample.is_tuning for name, b in sample.models.items()}
    first: dict[tuple[object, ...], str] = {}
    for name, binding in (item for sample in samples if sample.is_tuning for item in sample.models.items()):
        other = first.setdefault(scores_of(binding), name)
        if binding.has_scores and scores_of(tested[name]) != scores_of(tested[other]):
            column = binding.table.title(binding.score_columns[0])
            what = f"{other} and {name} would both be tuned on {column} of {binding.table.name}"
            goal = config.models[name].threshold
            assert isinstance(goal, ThresholdRule)
            rule = goal.model_dump(exclude={"tune_on"}, exclude_defaults=True) | {"tune_on": "OWN_FILE"}
            own = {"file": config.models[name].file.written, "threshold": rule}
            line = f"{as_yaml(name)}: {as_yaml(own)}"
            fix = f"give each model a `tune_on` that holds its own scores, as in `{line}`"
            fix += "\nor give a model that is in service the threshold that it runs at, as a number"
            raise ReportgenError(what, model_setting_at(config, name, "threshold", "tune_on"), fix)


def refuse_shared_cases(tuning: Rows, test: Rows, config: Config) -> None:
    model, binding = next(iter(tuning.sample.models.items()))
    at = model_setting_at(config, model, "threshold", "tune_on")
    if _share_rows(binding.table, test.sample.models[model].table, test):
        fix = "give a file of other cases; or remove `tune_on`, and the report will allow for the optimism"
        fix += (
            "\nif a column sets the tuning cases apart, write `tune_on: {file: FILE, where: {COLUMN: VALUE}}`"
        )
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
    if not (tuning.id and test.id) and binding.table.file != test.sample.models[model].table.file:
        reason = "the tuning and test files do not both have ids, so any cases they share cannot be found"
        binding.notes.guess("threshold.tune_on", "taken to hold other cases", reason, binding.table.name)


def _share_rows(one: Table, other: Table, test: Rows) -> bool:
    """Two selections from one file may have no row in common."""
    own, theirs = ([(part.sha256, part.sheet) for part in table.parts] for table in (one, other))
    if own != theirs:
        return not set(own).isdisjoint(theirs)
    tested = f"SELECT {test.staging.place(other)} FROM {test.readings or test.everything}"
    places = f"SELECT place FROM {one.relation} INTERSECT {tested}"
    return bool(one.db.rows(f"FROM ({places}) LIMIT 1"))
