"""Rows that cannot be used: refused, or left out and accounted for."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

from reportgen.cases import ABSTAINED
from reportgen.config import Config
from reportgen.config.fixes import as_yaml
from reportgen.errors import Problem, ReportgenError
from reportgen.read.columns.binding import Sample
from reportgen.read.limits import MAX_CASES
from reportgen.read.notes import RIGHT_COLUMN, Incomplete, counted, shown, some
from reportgen.read.rows.stage import Field, Staging
from reportgen.read.tables.numbers import numbers_in
from reportgen.read.tables.table import Table
from reportgen.results.provenance import INDETERMINATE, Exclusion, Flow

DROP = "add `missing: drop` to leave such rows out; the report then says how many"
DIFFERENT = {"truth": "true labels", "count": "counts", "weight": "weights", "cluster": "clusters"}


@dataclass(frozen=True)
class Gap:
    condition: str
    reason: str  # completes "12 left out: ..."
    fix: str | None  # None where the rows are left out without asking
    field: Field | None = None  # where to point
    is_label: bool = False
    is_pending: bool = False
    lacks: Literal["truth", "output"] | None = None  # set where the rest of the row can still be trusted


Fault = tuple[Gap, str, int]  # with SQL that selects its rows, and their number


def gaps_of(sample: Sample, staging: Staging, config: Config) -> list[Gap]:
    """A row is counted under the first that applies."""
    gaps = [Gap(f"{staging.value('count')} = 0", "a count of 0", None)] if "count" in staging.shared else []
    if "weight" in staging.shared:
        gaps.append(Gap(f"{staging.value('weight')} = 0", "a weight of 0", None))
    gaps += _unpaired(sample, staging)
    if config.abstain:
        gaps.append(Gap(f"{staging.value('truth')} = {ABSTAINED}", INDETERMINATE, None, lacks="truth"))
    for key, fields in staging.shared.items():
        reason = "no true label" if key == "truth" else f"no {key}"
        if key != "id" and not (key == "truth" and sample.resume):
            gap = Gap(f"{staging.value(key)} IS NULL", reason, "fill it in", fields[0])
            gaps.append(replace(gap, is_label=True, lacks="truth") if key == "truth" else gap)
        if key in DIFFERENT and len(fields) > 1:
            names = ", ".join(each.name for each in fields)
            files = " and ".join(list(dict.fromkeys(each.table.name for each in fields))[:4])
            fix = "correct them; or, if the models were tested on different cases, add `match: none`"
            reason = f"different {DIFFERENT[key]} in {files}"
            gaps.append(Gap(f"least({names}) <> greatest({names})", reason, fix, fields[-1]))
    gaps += _unpriced(staging)
    for model in sample.models:
        whose = f" from {model}" if len(config.models) > 1 else ""
        for what, outputs in (("prediction", staging.predicted), ("score", staging.scores)):
            if own := outputs.get(model):
                gap = Gap(f"{own.name} IS NULL", f"no {what}{whose}", "fill it in", own, what != "score")
                gaps.append(replace(gap, lacks="output"))
    if sample.resume:
        unlabelled = f"{staging.value('truth')} IS NULL"
        gaps.append(Gap(unlabelled, "no true label yet", None, is_pending=True, lacks="truth"))
    return (
        list(_keeping_own_cases(gaps, sample, staging, config)) if shares_unequally(sample, config) else gaps
    )


def with_folds_by_cohort(gaps: list[Gap], rows: str, staging: Staging) -> list[Gap]:
    """A cohort with no fold on any row was not cross-validated, and lacks nothing."""
    fold, cohort = staging.value("fold"), staging.value("cohort")
    if not (fold and cohort):
        return gaps
    found = staging.db.rows(
        f"SELECT DISTINCT {cohort} FROM ({rows}) WHERE {fold} NOTNULL AND {cohort} NOTNULL ORDER BY 1"
    )
    has_folds = f"{cohort} IN {[code for (code,) in found]} AND " if found else ""
    return [
        replace(gap, condition=has_folds + gap.condition) if gap.reason == "no fold" else gap for gap in gaps
    ]


def shares_unequally(sample: Sample, config: Config) -> bool:
    """Tell whether a case may be used although some model has no output for it."""
    return config.missing == "drop" and len(sample.models) > 1


def is_absent(model: str, staging: Staging) -> str:
    """Give SQL for whether a row lacks some of this model's output."""
    fields = [outputs[model] for outputs in (staging.predicted, staging.scores) if model in outputs]
    return f"({' OR '.join(f'{own.name} IS NULL' for own in fields)})"


def _keeping_own_cases(gaps: list[Gap], sample: Sample, staging: Staging, config: Config) -> Iterator[Gap]:
    """One model's gap must not take a case away from the others, nor be blamed where they all have one."""
    unscored = " AND ".join(is_absent(model, staging) for model in sample.models)
    unusable = _any_of(gap for gap in gaps if gap.lacks != "output")
    of_all = f"no prediction from any {config.wording.model or 'model'}"
    for gap in gaps:
        if gap.lacks == "output":
            yield replace(gap, condition=f"({unscored}) AND {gap.condition}", reason=of_all)
        yield replace(gap, condition=f"{unusable} AND {gap.condition}") if gap.lacks == "output" else gap


def only_lacks_label_or_output(gaps: list[Gap]) -> str:
    """Give SQL for the rows that were left out and can show whether that mattered."""
    return f"gap NOTNULL AND NOT {_any_of(gap for gap in gaps if gap.lacks is None)}"


def _any_of(gaps: Iterable[Gap]) -> str:
    return f"coalesce({' OR '.join(['false', *(f'({gap.condition})' for gap in gaps)])}, false)"


def _unpriced(staging: Staging) -> Iterator[Gap]:
    for truth, own in staging.prices.items():
        mistake, applies = (
            ("a false alarm", "a miss")[truth],
            f"{staging.value('truth')} = {truth} AND {own.name}",
        )
        yield Gap(f"{applies} IS NULL", f"no price for {mistake}", "fill it in", own)
        yield Gap(
            f"{applies} < 0", f"a negative price for {mistake}", "give what it would lose: 0 or more", own
        )
        yield Gap(f"{applies} > {MAX_CASES}", f"a price over {MAX_CASES:.0e}", RIGHT_COLUMN, own)


def _unpaired(sample: Sample, staging: Staging) -> Iterator[Gap]:
    if not sample.pairs_by_id:
        return
    for own in staging.shared["id"]:
        yield Gap(f"{staging.place(own.table)} NOTNULL AND {own.name} IS NULL", "no id", "fill it in", own)
    fix = "check that the ids are written alike in each file, since 014 is not 14"
    if len(sample.models) > 1:
        fix += "\nif the models were tested on different cases, add `match: none`"
        fix += "\nif the files are cohorts of one model, add `match: cohorts`"
    for table in () if sample.resume else sample.tables:
        gap = Gap(f"{staging.place(table)} IS NULL", f"no row in {table.name}", fix)
        yield replace(gap, lacks="output" if sample.holds_output(table) else "truth")


def gap_index(gaps: list[Gap]) -> str:
    return f"CASE {' '.join(f'WHEN {gap.condition} THEN {index}' for index, gap in enumerate(gaps))} END"


def account(rows: str, gaps: list[Gap], sample: Sample, staging: Staging, config: Config) -> Flow:
    """`rows` has a column `gap`, which is NULL for a row that is used."""
    sums = f"{sample.tables[0].counted()}, sum({staging.for_every_copy(staging.cases)})"
    totals = staging.db.rows(f"SELECT gap, {sums} FROM {rows} GROUP BY gap ORDER BY gap")
    used = sum(total for gap, _, total in totals if gap is None)
    found = [(index, lines, total) for index, lines, total in totals if index is not None]
    # A night may have nothing to measure.
    can_drop = bool(used or sample.resume)
    refused = [
        (i, lines) for i, lines, _ in found if gaps[i].fix and (config.missing == "refuse" or not can_drop)
    ]
    if refused:
        faults = [(gaps[i], f"gap = {i}", lines) for i, lines in refused]
        if can_drop:
            faults = _in_full(faults, rows, gaps, sample, staging)
        can_drop = can_drop and config.task != "multilabel"
        problems = (_problem(rows, where, gap, lines, staging, can_drop) for gap, where, lines in faults)
        raise (Incomplete if can_drop else ReportgenError).of(problems)
    at = sample.tables[0].at()
    if not can_drop:
        raise ReportgenError(f"every row has {gaps[found[0][0]].reason}", at, RIGHT_COLUMN)
    if used > MAX_CASES:
        raise ReportgenError(f"the counts add up to over {MAX_CASES:.0e}", at, RIGHT_COLUMN)
    excluded: dict[str, int] = {}
    for index, lines, total in found:
        reason = gaps[index].reason if total else f"{counted(lines, 'row')} with {gaps[index].reason}"
        excluded[reason] = excluded.get(reason, 0) + total
    exclusions = [Exclusion(reason=reason, cases=total) for reason, total in excluded.items()]
    return Flow(
        models=list(sample.models), read=used + sum(excluded.values()), excluded=exclusions, used=used
    )


def _in_full(
    faults: list[Fault], rows: str, gaps: list[Gap], sample: Sample, staging: Staging
) -> list[Fault]:
    """Count a row under each of its faulty cells, so that mending one column brings no more to light."""
    in_cells = {index: gap for index, gap in enumerate(gaps) if gap.field and gap.reason != "no id"}
    wheres = [f"gap IN {list(in_cells)} AND {gap.condition}" for gap in in_cells.values()]
    totals = [staging.db.value(f"SELECT {sample.tables[0].counted()} FROM {rows} WHERE {w}") for w in wheres]
    others = [fault for fault in faults if fault[0] not in in_cells.values()]
    return others + [fault for fault in zip(in_cells.values(), wheres, totals, strict=True) if fault[2]]


def _problem(rows: str, where: str, gap: Gap, total: int, staging: Staging, can_drop: bool) -> Problem:
    tables = list(dict.fromkeys([*([gap.field.table] if gap.field else []), *staging.selects]))
    places = ", ".join(map(staging.place, tables))
    case = staging.value("id", "NULL")
    found = staging.db.rows(f"SELECT {case}, {places} FROM {rows} WHERE {where} ORDER BY {places} LIMIT 6")
    table, place = next(pair for pair in zip(tables, found[0][1:], strict=True) if pair[1] is not None)
    ids = [row[0] for row in found if row[0] is not None]
    what = f"{counted(total, 'case')} {'has' if total == 1 else 'have'} {gap.reason}"
    what += f": {some(ids, total)}" if ids else ""
    fixes, column = [gap.fix or ""], None
    if gap.field and gap.field.table is table:
        column = _empty_source(table, place, gap.field)
        cell = (table.first(column, f"place = {place}") or [""])[0].strip()
        if cell and gap.condition.endswith("IS NULL"):
            fixes[0] = f"{shown(cell)} is read as a missing value: replace it"
            if gap.is_label:
                fixes.append(f"if {shown(cell)} is a class, list it, as in `classes: {as_yaml([cell])}`")
    return Problem(what, table.at(place, column), "\n".join([*fixes, *([f"or {DROP}"] if can_drop else [])]))


def _empty_source(table: Table, place: int, field: Field) -> int:
    """Find the one among a model's score columns that lacks a number."""
    if len(field.sources) == 1:
        return field.sources[0]
    numbers = ", ".join(f"coalesce(isfinite({numbers_in(table, c).sql}), false)" for c in field.sources)
    present = table.select(numbers, f"place = {place}")
    return next((c for c, there in zip(field.sources, present, strict=True) if not there), field.sources[0])
