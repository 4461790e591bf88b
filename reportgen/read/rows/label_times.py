"""What a time in a nightly truth file means: when its case was scored, or when the label arrived."""

from contextlib import suppress
from dataclasses import dataclass

from reportgen.cases import LabelTimes, NeedsAllLogs, Resume
from reportgen.errors import ReportgenError
from reportgen.read.columns.binding import Sample
from reportgen.read.columns.ids import id_text
from reportgen.read.notes import Notes, shown
from reportgen.read.tables.table import Column, Table
from reportgen.read.tables.times import DAY, SECOND, Times, times_of

UNITS = (1, SECOND // 1000, SECOND, 60 * SECOND, DAY)  # to which an export may have cut a time
MOST_STRAYS = 0.1  # labels that match no row of a night in the logs, for each that matches one


@dataclass(frozen=True)
class _Evidence:
    """Numbers of labels, among those whose id is in the logs."""

    matched: int  # at the time of one of their id's rows
    early: int  # before all of them
    late: int  # at any other time
    strays: int  # unmatched, though the logs hold their night
    rescored: int  # whose id has rows at several times
    relabelled: int  # whose id has labels at several times


def time_keys(sample: Sample) -> dict[Table, str]:
    """Give SQL for the time by which the logs and the truth file pair, or nothing if the id alone does."""
    if sample.time_keys is None:
        sample.time_keys = _keys(sample, sample.resume) if sample.resume else {}
    return sample.time_keys


def _keys(sample: Sample, resume: Resume) -> dict[Table, str]:
    (model,), truth = sample.models.values(), sample.bindings[0]
    logs, labels, config = model.table, truth.table, model.config
    scored_in, labelled_in = sample.extra_in("time", logs), sample.extra_in("time", labels)
    if logs is labels or scored_in is None or labelled_in is None or config.truth is None:
        return {}
    resume.found.has_label_times = True
    place, log_format = (labels, labelled_in), model.reading.time_format
    scored = times_of((logs, scored_in), log_format, config, Notes(), resume.day_first)
    labelled = _label_times(place, sample, log_format, scored.day_first)
    # A time that cannot be read is no row's, as is one in the far future.
    moment = labelled.moment if labelled else f"if({id_text(*place)} NOTNULL, {2**62}, NULL)"
    db, case = logs.db, id_text(logs, sample.ids[logs])
    rows = db.store(
        f"SELECT DISTINCT {case} AS id, {scored.moment} AS t FROM {logs.relation} WHERE t NOTNULL"
    )
    has_label = "true" if truth.truth is None else f"lower({id_text(labels, truth.truth)}) <> 'pending'"
    given = db.store(
        f"SELECT {id_text(labels, sample.ids[labels])} AS id, {moment} AS t, place, {has_label} AS has_label "
        f"FROM {labels.relation} WHERE id IN (SELECT id FROM {rows})"
    )
    unit = _unit(labels, rows, given)
    evidence = _evidence(labels, rows, given, unit)
    keeps_last = config.nightly.repeats == "last"
    by_time, resume.found.label_times = _meaning(evidence, resume, keeps_last, place)
    resume.found.pairs_by_time = by_time
    if not by_time:
        return {}
    _refuse_unpaired(place, rows, given, unit, keeps_last)
    return {logs: f"{scored.moment} // {unit}", labels: f"{moment} // {unit}"}


def _label_times(
    place: Column, sample: Sample, log_format: str | None, day_first: bool | None
) -> Times | None:
    """Read the times by the file's own format, the logs' or none. A time of arrival need not be readable."""
    config = sample.bindings[0].config
    assert config.truth
    for time_format in dict.fromkeys([config.truth.read.over(config.read).time_format, log_format, None]):
        with suppress(ReportgenError):
            return times_of(place, time_format, config, Notes(), day_first)
    return None


def _unit(table: Table, rows: str, given: str) -> int:
    """The precision at which most labels match, among those that one of the files is written to."""

    def is_whole(relation: str, unit: int) -> bool:
        return not table.db.rows(f"SELECT 1 FROM {relation} WHERE t % {unit} <> 0 LIMIT 1")

    def matches(unit: int) -> int:
        same = f"a.id = b.id AND a.t // {unit} = b.t // {unit}"
        return int(table.db.value(f"SELECT count(*) FROM {given} a SEMI JOIN {rows} b ON {same}"))

    units = [unit for unit in UNITS if is_whole(rows, unit) or is_whole(given, unit)]
    # Where the logs hold times of day, a label with a date alone is not before its own day's row.
    return max(units, key=matches) if any(map(matches, units)) else units[-1]


def _evidence(table: Table, rows: str, given: str, unit: int) -> _Evidence:
    by_id = f"SELECT id, min(t) // {unit} AS first, count(*) > 1 AS rescored FROM {rows} GROUP BY id"
    each = (
        f"SELECT rescored, t // {unit} < first AS early, b.id NOTNULL AS matched, "
        f"t // {DAY} IN (SELECT t // {DAY} FROM {rows}) AS in_logs, "
        f"min(t) OVER (PARTITION BY a.id) < max(t) OVER (PARTITION BY a.id) AS relabelled "
        f"FROM {given} a JOIN ({by_id}) c ON a.id = c.id "
        f"LEFT JOIN (SELECT DISTINCT id, t // {unit} AS k FROM {rows}) b ON a.id = b.id AND t // {unit} = k "
        "WHERE t NOTNULL"
    )
    unmatched = ["early", "NOT (matched OR early)", "in_logs AND NOT matched"]
    kinds = ["matched", *unmatched, "rescored", "relabelled"]
    counts = ", ".join(f"count(*) FILTER ({kind})" for kind in kinds)
    return _Evidence(*table.db.row(f"SELECT {counts} FROM ({each})"))


def _meaning(seen: _Evidence, resume: Resume, keeps_last: bool, place: Column) -> tuple[bool, LabelTimes]:
    """Tell whether labels pair by their time, and what later runs may take as known."""
    known = resume.label_times
    if not (seen.matched or seen.early or seen.late):
        return known == "scored", known
    if known == "scored":
        return True, known
    if known == "arrived" and not (seen.early or seen.rescored):
        return False, known
    if not (seen.early or seen.late) and known != "arrived":
        return True, "scored" if seen.rescored else "matched"
    if not resume.is_every_log:
        raise NeedsAllLogs
    has_matched = bool(seen.matched) or known == "matched"
    if seen.rescored or (seen.relabelled and not keeps_last):
        if not has_matched or seen.strays > MOST_STRAYS * seen.matched:
            raise _ambiguous(
                place, "an id comes at several times, and labels have times that none of its rows has"
            )
        return True, "scored"
    # Each id has one row here. Earlier labels are then those of rows whose logs have gone.
    if has_matched and seen.early and (seen.relabelled or not seen.late):
        return True, "matched"
    if seen.late or known == "arrived":
        return False, "arrived"
    raise _ambiguous(place, "every label is dated before its id was scored")


def _ambiguous(place: Column, why: str) -> ReportgenError:
    table, column = place
    name = shown(table.reference(column))
    fix = (
        f"if {name} is when the case was scored, give each label the time of its row in the logs\n"
        f"if a label holds for its id at every time, rename or remove {name} in {table.name}"
    )
    return ReportgenError(
        f"{name} does not say which row a label belongs to: {why}", table.at(None, column), fix
    )


def _refuse_unpaired(place: Column, rows: str, given: str, unit: int, keeps_last: bool) -> None:
    table, column = place
    several = f"SELECT id, t // {unit} AS k FROM {rows} GROUP BY ALL HAVING count(*) > 1"
    same = f"a.id = b.id AND t // {unit} = k"
    faults = {
        "has no time": f"FROM {given} WHERE t IS NULL AND has_label",
        "fits several of its rows": f"FROM {given} a SEMI JOIN ({several}) b ON {same}",
    }
    for fault, source in faults.items():
        for (case,) in table.db.rows(f"SELECT id {source} ORDER BY place LIMIT 1"):
            raise _ambiguous(place, f"a label of the id {shown(case)} {fault}")
    twice = f"SELECT id, max(place) FROM {given} WHERE t NOTNULL GROUP BY id, t // {unit} HAVING count(*) > 1"
    for case, row in [] if keeps_last else table.db.rows(f"{twice} ORDER BY 2 LIMIT 1"):
        fix = "keep one\nif a later row corrects or repeats an earlier one, add `nightly: {repeats: last}`"
        raise ReportgenError(f"the id {shown(case)} has two labels for one time", table.at(row, column), fix)
