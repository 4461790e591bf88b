"""Each table's cells as codes and numbers, under names that are unique within the sample."""

from dataclasses import dataclass, field, replace
from datetime import date

from reportgen.cases import ABSTAINED
from reportgen.config import Config, Slicing
from reportgen.errors import Location, ReportgenError
from reportgen.read.columns.binding import Binding, Sample, slicing_at
from reportgen.read.columns.ids import id_text
from reportgen.read.labels.classes import Coding
from reportgen.read.limits import MAX_CASES
from reportgen.read.notes import RIGHT_COLUMN, Notes, shown
from reportgen.read.outputs.answers import label_codes
from reportgen.read.outputs.expressions import output_of
from reportgen.read.rows.groups import (
    Groups,
    combinations,
    fold_groups,
    part_groups,
    single_numbers,
    slice_groups,
    version_groups,
)
from reportgen.read.tables.database import Database, lookup
from reportgen.read.tables.numbers import THOUSANDS, numbers_in, refuse_doubtful_mark
from reportgen.read.tables.table import Column, Table, no_such_column
from reportgen.read.tables.times import times_of
from reportgen.tasks import Task

BY_ID = "by_id"


@dataclass(frozen=True)
class Field:
    """A staged column, and the column of the file that it comes from."""

    name: str
    table: Table
    sources: tuple[int, ...]


@dataclass
class Staging:
    selects: dict[Table, list[str]]
    # truth, count, weight, cluster, fold and time, each from every table that has it
    shared: dict[str, list[Field]] = field(default_factory=dict)
    predicted: dict[str, Field] = field(default_factory=dict)  # by model
    scores: dict[str, Field] = field(default_factory=dict)
    slices: dict[str, tuple[Field, Groups]] = field(default_factory=dict)
    prices: dict[int, Field] = field(default_factory=dict)  # of a mistake, by the true class
    price: str = ""  # SQL for that of each row, if any comes from a column
    strays: list[Field] = field(default_factory=list)  # not NULL where the true label is no class
    folds: Groups | None = None
    parts: dict[str, Groups] = field(default_factory=dict)  # "cohort" and "repeat"
    sliced: dict[str, Field] = field(default_factory=dict)  # each sliced column, by SQL for its known codes
    versions: tuple[Field, Groups] | None = None
    day_first: bool | None = None
    moment: str | None = None  # SQL over the table of predictions, for the time of each row

    @property
    def db(self) -> Database:
        return next(iter(self.selects)).db

    def add(self, table: Table, sql: str, *sources: int, name: str = "") -> Field:
        name = name or f"f{sum(map(len, self.selects.values()))}"
        self.selects[table].append(f"{sql} AS {name}")
        return Field(name, table, sources)

    def share(self, key: str, place: Column, sql: str) -> None:
        self.shared.setdefault(key, []).append(self.add(place[0], sql, place[1]))

    def value(self, key: str, otherwise: str = "") -> str:
        """Give SQL for a shared field, or `otherwise` if no table has it."""
        fields = self.shared.get(key)
        return f"coalesce({', '.join(each.name for each in fields)})" if fields else otherwise

    @property
    def cases(self) -> str:
        """Give SQL for the number of cases on a row, even one that cannot be used."""
        return f"coalesce({self.value('count', '1')}, 1)"

    def night(self, otherwise: date) -> str:
        return self.value("time", str(otherwise.toordinal()))

    def for_every_copy(self, amount: str) -> str:
        """A tally is never joined, so it is the only table."""
        return f"{amount} * copies::HUGEINT" if any(table.is_tally for table in self.selects) else amount

    def place(self, table: Table) -> str:
        return f"place{list(self.selects).index(table)}"


def stage(sample: Sample, coding: Coding, config: Config, notes: Notes) -> Staging:
    staging = Staging({table: [] for table in sample.tables})
    for place in sample.truths:
        staging.share("truth", place, label_codes(place, coding, ABSTAINED))
        _stage_strays(staging, place, coding)
    for model, binding in sample.models.items():
        _stage_model(staging, model, binding, coding)
    stage_design(staging, sample, config, notes)
    return staging


def stage_design(staging: Staging, sample: Sample, config: Config, notes: Notes) -> None:
    """Stage everything but the truth and the outputs."""
    for key in ("count", "weight"):
        for place in sample.extras.get(key, []):
            staging.share(key, place, _amounts(place, key, notes))
    for place in sample.extras.get("cluster", []):
        staging.share("cluster", place, f"nullif({id_text(*place)}, 'nan')")
    for place in sample.extras.get("fold", [])[:1]:
        staging.folds = fold_groups(place, config.at("columns", "fold"), notes)
        staging.share("fold", place, staging.folds.sql)
    for key in ("cohort", "repeat"):
        for place in sample.extras.get(key, [])[:1]:
            staging.parts[key] = part_groups(place, key, config.at("columns", key), notes)
            staging.share(key, place, staging.parts[key].sql)
    if sample.resume and "time" in sample.extras:
        _stage_nights(staging, sample, sample.resume.day_first)
    for table, column in sample.extras.get("version", [])[:1]:
        groups = version_groups((table, column), config.at("columns", "version"))
        staging.versions = staging.add(table, f"coalesce({groups.sql}, {len(groups.labels)})", column), groups
    for index, slicing in enumerate(() if sample.is_tuning else config.slicings):
        staging.slices[slicing.column] = _stage_slicing(
            staging, sample, slicing, slicing_at(config, index), notes
        )
    if sample.prices and config.costs:
        _stage_prices(staging, sample, config.costs.fixed, notes)
    for table, column in sample.ids.items():
        # Under one name in every table, the ids are the key of the join, and are held only once.
        own = staging.add(table, id_text(table, column), column, name=BY_ID * sample.pairs_by_id)
        staging.shared.setdefault("id", []).append(own)


def _stage_slicing(
    staging: Staging, sample: Sample, slicing: Slicing, at: Location, notes: Notes
) -> tuple[Field, Groups]:
    if len(slicing.crossed) == 1:
        return _stage_slicing(staging, sample, slicing.crossed[0], at, notes)
    if slicing.crossed:
        (one, outer), (other, inner) = (
            _stage_slicing(staging, sample, p, at, notes) for p in slicing.crossed
        )
        both = replace(one, name=f"{one.name}_{other.name}")
        return both, combinations((one.name, outer), (other.name, inner), at)
    table, column = sample.slices[slicing.column]
    groups = slice_groups((table, column), slicing, at, notes)
    own = staging.add(table, groups.code(groups.sql), column)
    staging.sliced[f"nullif({own.name}, {len(groups.labels)})"] = own
    return own, groups


def _stage_prices(staging: Staging, sample: Sample, fixed: dict[str, float], notes: Notes) -> None:
    """A case can suffer only one kind of mistake, so only that price is kept."""
    prices = []
    for truth, mistake in enumerate(("false_positive", "false_negative")):
        if place := sample.prices.get(mistake):
            staging.prices[truth] = staging.add(place[0], single_numbers(place, "price", notes), place[1])
        prices.append(staging.prices[truth].name if place else f"'{fixed[mistake]!r}'::DOUBLE")
    alarm, miss = prices
    either = f"greatest({alarm}, {miss}, 0)"  # for a case without a label
    staging.price = f"CASE {staging.value('truth')} WHEN 0 THEN {alarm} WHEN 1 THEN {miss} ELSE {either} END"


def _stage_strays(staging: Staging, place: Column, coding: Coding) -> None:
    """Mark labels such as "Total", which occur only on rows that are left out."""
    (table, column), labels = place, coding.labels
    cells = {
        cell: 1
        for cell, label in labels.cells[place].items()
        if labels.is_class(label) and labels.name_of(label) not in coding.codes
    }
    if cells:
        staging.strays.append(staging.add(table, lookup(table.text(column), cells), column))


def _stage_nights(staging: Staging, sample: Sample, day_first: bool | None) -> None:
    """The time must be with the predictions, since a case that waits for its label has no other row."""
    (binding,) = sample.models.values()
    column = sample.extra_in("time", binding.table)
    if column is None:
        raise no_such_column(binding.named.time or "", [binding.table], binding.at("time"))
    times = times_of(
        (binding.table, column), binding.reading.time_format, binding.config, binding.notes, day_first
    )
    staging.share("time", (binding.table, column), times.night)
    staging.day_first, staging.moment = times.day_first, times.moment


def _stage_model(staging: Staging, model: str, binding: Binding, coding: Coding) -> None:
    output, table = output_of(binding, coding), binding.table
    if output.predicted:
        sql = f"CASE WHEN {output.abstained} THEN {ABSTAINED} ELSE {output.predicted} END"
        sources = binding.score_columns if binding.predicted is None else [binding.predicted]
        staging.predicted[model] = staging.add(table, sql, *sources)
    if output.score:
        sql = f"CASE WHEN {output.abstained} THEN {no_score(coding.task)} ELSE {output.score} END"
        staging.scores[model] = staging.add(table, sql, *binding.score_columns)


def no_score(task: Task) -> str:
    return "'nan'::DOUBLE" if task.has_positive_class else f"repeat(['nan'::DOUBLE], {len(task.classes)})"


def _amounts(place: Column, key: str, notes: Notes) -> str:
    table, column = place
    sql = single_numbers(place, key, notes)
    if key == "count" and table.decimal is None and not numbers_in(table, column).comma:
        refuse_doubtful_mark(table, column, f"regexp_full_match({table.text(column)}, '{THOUSANDS['.']}')")
    rules = {
        f"{sql} < 0": ("is negative", "use 0 to leave a row out, and a positive number otherwise"),
        f"{sql} > {MAX_CASES}": (f"is over the limit of {MAX_CASES:.0e}", RIGHT_COLUMN),
    }
    if key == "count":
        rules[f"{sql} <> floor({sql})"] = "is not a whole number", "name sampling weights as `columns.weight`"
    for condition, (what, fix) in rules.items():
        if found := table.first(column, condition):
            raise ReportgenError(f"the {key} {shown(found[0])} {what}", found[1], fix)
    return f"({sql})::BIGINT" if key == "count" else sql
