"""The usable rows as arrays: merged where equal, and sorted by their values alone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from reportgen import progress
from reportgen.cases import ABSTAINED, UNLABELLED, Cases, Incomplete, Predictions
from reportgen.config import Config
from reportgen.errors import ReportgenError
from reportgen.read.columns.binding import Sample
from reportgen.read.columns.ids import check_repeats
from reportgen.read.labels.classes import Coding
from reportgen.read.notes import Notes, some
from reportgen.read.rows.aggregate import aggregated, unlabelled_unless_whole
from reportgen.read.rows.binning import Plan, binned
from reportgen.read.rows.gaps import (
    Gap,
    account,
    gap_index,
    gaps_of,
    is_absent,
    only_lacks_label_or_output,
    shares_unequally,
    with_folds_by_cohort,
)
from reportgen.read.rows.join import joined
from reportgen.read.rows.score_pairs import are_too_many, on_grid
from reportgen.read.rows.stage import Field, Staging, no_score, stage
from reportgen.read.tables.database import Database
from reportgen.read.tables.table import Table
from reportgen.results.provenance import Aggregation, Flow
from reportgen.stats.arrays import Bools, Floats, Ints
from reportgen.tasks import Task


@dataclass(frozen=True)
class Rows:
    """A sample's usable rows, still in the database."""

    sample: Sample
    staging: Staging
    relation: str
    flow: Flow
    cluster: str  # SQL; empty if there are none
    everything: str  # the unusable rows too, each with the index of its gap
    gaps: list[Gap]
    task: Task
    repeating: list[Table]  # the tables in which an id repeats
    may_lack_output: bool = False
    readings: str = ""  # under `aggregate`, the rows that the cases in `everything` were made from

    @property
    def id(self) -> str:
        return self.staging.value("cluster" if self.readings else "id")

    @property
    def db(self) -> Database:
        return self.sample.tables[0].db


def usable_rows(sample: Sample, coding: Coding, config: Config, notes: Notes) -> Rows:
    progress.doing("Checking the rows")
    repeating = check_repeats(sample)
    return rows_from(sample, stage(sample, coding, config, notes), repeating, coding.task, config, notes)


def rows_from(
    sample: Sample, staging: Staging, repeating: list[Table], task: Task, config: Config, notes: Notes
) -> Rows:
    db = sample.tables[0].db
    source = joined(sample, staging, repeating)
    gaps = with_folds_by_cohort(gaps_of(sample, staging, config), source, staging)
    # A few plain columns cost less to work out twice than to store; a join, lists or times cost more.
    is_cheap = (
        len(sample.tables) == 1
        and (task.has_positive_class or not staging.scores)
        and "time" not in staging.shared
    )
    keep = db.view if is_cheap else db.store if len(sample.tables) == 1 else db.store_in_any_order
    everything = keep(f"SELECT *, {gap_index(gaps)} AS gap FROM ({source})")
    readings = everything if config.aggregate else ""
    if readings:
        account(readings, gaps, sample, staging, config)  # to refuse faulty rows as without `aggregate`
        everything = aggregated(readings, gaps, sample, staging, task, config)
    flow = flow_of(everything, readings, gaps, sample, staging, config)
    relation = db.view(f"FROM {everything} WHERE gap IS NULL")
    if sample.spare_truth and sample.bindings[0].model is None and not sample.resume:
        value = f"{sample.tables[0].name} without the cases that a model did not score"
        notes.guess("truth", value, "it serves several sets of cases")
    cluster = "" if readings else staging.value("cluster")
    if repeating and not sample.extras.keys() & {"cluster", *staging.parts} and not sample.resume:
        table, case = repeating[0], staging.value("id")
        if "time" not in sample.extras:
            _refuse_changing_truth(relation, staging, sample)
        where = "at other times" if "time" in sample.extras else "in other folds"
        reason = f"the same cases come again {where}, so each case's rows are treated as related"
        notes.guess("columns.cluster", table.reference(sample.ids[table]), reason, table.name)
        cluster = f"coalesce({case}, ' ' || {staging.place(table)})"
    may_lack_output = shares_unequally(sample, config)
    return Rows(
        sample, staging, relation, flow, cluster, everything, gaps, task, repeating, may_lack_output, readings
    )


def flow_of(
    cases: str, readings: str, gaps: list[Gap], sample: Sample, staging: Staging, config: Config
) -> Flow:
    flow = account(cases, gaps, sample, staging, config)
    if not config.aggregate:
        return flow
    sums = ", ".join(f"sum({name}) FILTER (gap IS NULL)" for name in ("readings", "unverified", "incomplete"))
    given, included, unverified, incomplete = staging.db.row(f"SELECT sum(readings), {sums} FROM {cases}")
    read = staging.db.value(f"SELECT count(*) FROM {readings}")
    rows = Aggregation(
        rule=config.aggregate,
        read=read,
        unusable=read - given,
        of_excluded=given - included,
        unverified=unverified,
        used=included - unverified,
        incomplete=incomplete,
    )
    return flow.model_copy(update={"rows": rows})


def _refuse_changing_truth(relation: str, staging: Staging, sample: Sample) -> None:
    case, truth = staging.value("id"), staging.value("truth")
    query = (
        f"SELECT {case} FROM {relation} WHERE {case} NOTNULL GROUP BY 1 HAVING min({truth}) < max({truth})"
    )
    if ids := [row[0] for row in staging.db.rows(f"{query} ORDER BY 1")]:
        fix = "correct them; if the ids start again in each fold, make them unique or remove the column"
        raise ReportgenError(
            f"the true label of {some(ids)} differs between folds", sample.tables[0].at(), fix
        )


def collect(rows: Rows, keep_ids: bool, plans: Sequence[Plan] = ()) -> Cases:
    """With a plan for each model, too many distinct scores are binned."""
    progress.doing("Counting the cases")
    cases = _cases(rows, "gap IS NULL", keep_ids, plans)
    if rows.sample.is_tuning or rows.sample.resume:
        return cases
    if rows.readings:
        cases = replace(cases, incomplete=_incomplete(rows))
    left = only_lacks_label_or_output(rows.gaps)
    if not rows.flow.excluded or not rows.db.rows(f"SELECT 1 FROM {rows.everything} WHERE {left} LIMIT 1"):
        return cases
    return replace(cases, left_out=_cases(replace(rows, may_lack_output=True), left))


def _incomplete(rows: Rows) -> Incomplete | None:
    staging = rows.staging
    lacks = [only_lacks_label_or_output(rows.gaps), *(is_absent(own, staging) for own in rows.sample.models)]
    if not rows.db.rows(f"SELECT 1 FROM {rows.readings} WHERE {' OR '.join(lacks)} LIMIT 1"):
        return None
    return Incomplete(
        rows=all_cases(replace(rows, everything=rows.readings, cluster=staging.value("cluster"))),
        clusters=all_cases(replace(rows, everything=unlabelled_unless_whole(rows.everything, staging))),
    )


def all_cases(rows: Rows) -> Cases:
    """Collect the usable rows together with those that lack only a label or an output."""
    chosen = f"(gap IS NULL OR {only_lacks_label_or_output(rows.gaps)})"
    return _cases(replace(rows, may_lack_output=True), chosen)


def _outputs(rows: Rows) -> tuple[dict[str, str], dict[str, str], dict[str, str]]:
    """SQL by name for the scores, the labels, and whether each model's output is absent."""
    staging = rows.staging
    absent = {model: is_absent(model, staging) for model in rows.sample.models if rows.may_lack_output}

    def filled(fields: dict[str, Field], blank: str) -> dict[str, str]:
        return {
            own.name: f"CASE WHEN {absent[model]} THEN {blank} ELSE {own.name} END" if absent else own.name
            for model, own in fields.items()
        }

    flags = {f"absent{index}": sql for index, sql in enumerate(absent.values())}
    return filled(staging.scores, no_score(rows.task)), filled(staging.predicted, str(ABSTAINED)), flags


def _keys(rows: Rows) -> dict[str, str]:
    """Give SQL by name for everything in which cases differ."""
    staging = rows.staging
    scores, labels, absent = _outputs(rows)
    others = labels | {own.name: groups.code(own.name) for own, groups in staging.slices.values()}
    unknown = "".join(f"WHEN {own.name} NOTNULL THEN {UNLABELLED} " for own in staging.strays)
    truth = f"coalesce({staging.value('truth')}, {UNLABELLED})"
    truth = f"CASE {unknown}ELSE {truth} END" if unknown else truth
    keys = scores | {"truth": truth} | others | absent
    keys |= {key: staging.value(key) for key in ("weight", "fold", "time") if key in staging.shared}
    if staging.price:
        keys["price"] = staging.price
    if staging.versions:
        keys["version"] = staging.versions[0].name
    if rows.cluster:
        keys["cluster"] = f"dense_rank() OVER (ORDER BY {rows.cluster}) - 1"
    return keys


def unmerged(rows: Rows, picked: str) -> Cases:
    """Give a row of Cases for each row of a table of staged fields and counts `n`, in its order."""
    named = ", ".join(f"{sql} AS {key}" for key, sql in _keys(rows).items())
    stored = rows.db.store(f"SELECT {named}, n FROM {picked} ORDER BY rowid")
    return _from_arrays(rows, _arrays(rows, stored))


def _cases(rows: Rows, chosen: str, keep_ids: bool = False, plans: Sequence[Plan] = ()) -> Cases:
    staging, keys = rows.staging, _keys(rows)
    if keep_ids:
        keys |= {"id": f"coalesce({rows.id or 'NULL'}, '')", "place": staging.place(rows.sample.tables[0])}
    count = staging.for_every_copy(staging.value("count", "1"))
    named = ", ".join(f"{sql} AS {key}" for key, sql in keys.items())
    # Clusters are numbered before rows are chosen, so that the cases used and those left out agree on them.
    source = f"(SELECT *, {chosen} AS is_chosen FROM {rows.everything})"
    values = f"SELECT {named}, {count} AS n FROM {source} {'QUALIFY' if rows.cluster else 'WHERE'} is_chosen"
    total = "count(*)" if count == "1" else "sum(n)::BIGINT"  # a sum is kept in 128 bits, which is slower
    merged = f"SELECT {', '.join(keys)}, {total} AS n FROM ({values}) GROUP BY ALL ORDER BY ALL"
    plans = plans if _can_bin(rows, keys, plans) else ()
    if len(plans) == 2 and (paired := _on_grid(rows, values, plans)):
        return _from_arrays(rows, paired)
    stored = rows.db.store(merged)
    arrays = _binned(rows, stored, plans[0]) if len(plans) == 1 else None
    return _from_arrays(rows, arrays or _arrays(rows, stored))


def _can_bin(rows: Rows, keys: dict[str, str], plans: Sequence[Plan]) -> bool:
    """Rows that differ in a weight, a cluster or an id would not merge in bins either."""
    staging = rows.staging
    outputs = (*staging.scores.values(), *staging.predicted.values())
    mergeable = {"truth", "fold", *(own.name for own in outputs), *_slicings(staging), *_outputs(rows)[2]}
    return rows.task.has_positive_class and len(staging.scores) == len(plans) and keys.keys() <= mergeable


def _slicings(staging: Staging) -> list[str]:
    return [own.name for own, _ in staging.slices.values()]


def _arrays(rows: Rows, stored: str) -> dict[str, Any]:
    scores = [own.name for own in rows.staging.scores.values()]
    if rows.task.has_positive_class or not scores:
        return rows.db.arrays(f"FROM {stored}")
    arrays = rows.db.arrays(f"SELECT * EXCLUDE ({', '.join(scores)}) FROM {stored}")
    for name in scores:
        flat = rows.db.arrays(f"SELECT unnest({name}) AS flat FROM {stored}")["flat"]
        arrays[name] = flat.reshape(-1, len(rows.task.classes))
    return arrays


def _from_arrays(rows: Rows, arrays: dict[str, Any]) -> Cases:
    staging = rows.staging

    def ints(name: str) -> Ints:
        return np.asarray(arrays[name], dtype=np.int64)

    def floats(name: str) -> Floats:
        return np.asarray(arrays[name], dtype=np.float64) + 0.0  # which of 0 and -0 a merge keeps is chance

    def absent_rows(index: int) -> Bools | None:
        flags = np.asarray(arrays.get(f"absent{index}", ()), dtype=np.bool_)
        return flags if flags.any() else None

    models = {
        model: Predictions(
            predicted=ints(staging.predicted[model].name) if model in staging.predicted else None,
            scores=floats(staging.scores[model].name) if model in staging.scores else None,
            by_larger_score=binding.by_larger_score,
            absent=absent_rows(index),
        )
        for index, (model, binding) in enumerate(rows.sample.models.items())
    }
    return Cases(
        truth=ints("truth"),
        count=ints("n"),
        models=models,
        slices={column: groups.of(ints(each.name)) for column, (each, groups) in staging.slices.items()},
        weight=floats("weight") if "weight" in arrays else None,
        price=floats("price") if "price" in arrays else None,
        cluster=ints("cluster") if "cluster" in arrays else None,
        fold=staging.folds.of(ints("fold")) if staging.folds else None,
        ids=_ids(arrays, rows.sample) if "id" in arrays else None,
        night=ints("time") if "time" in arrays else None,
        version=staging.versions[1].of(ints("version")) if staging.versions else None,
    )


def _binned(rows: Rows, merged: str, plan: Plan) -> dict[str, Any] | None:
    staging = rows.staging
    score, slicings = staging.scores[plan.model].name, _slicings(staging)
    if found := binned(rows.db, merged, score, slicings, staging.folds is not None, plan):
        rows.sample.models[plan.model].notes.binnings.append(found[1])
    return found[0] if found else None


def _on_grid(rows: Rows, values: str, plans: Sequence[Plan]) -> dict[str, Any] | None:
    staging, notes = rows.staging, rows.sample.bindings[0].notes
    by_score = {staging.scores[plan.model].name: plan for plan in plans}
    if not are_too_many(rows.db, values, list(by_score)):
        return None
    arrays, binnings = on_grid(rows.db, values, by_score, _slicings(staging), staging.folds is not None)
    notes.binnings += binnings
    notes.paired_on_grid = True
    return arrays


def _ids(arrays: dict[str, Any], sample: Sample) -> tuple[str, ...]:
    pairs = zip(arrays["id"], arrays["place"].tolist(), strict=True)
    return tuple(case or sample.tables[0].row_name(place) for case, place in pairs)


def clusters_spanning_folds(rows: Rows) -> int:
    """Only a named cluster counts: a case that repeated cross-validation visits again is no leak."""
    shared = rows.staging.shared
    if "cluster" not in shared or "fold" not in shared or rows.readings:
        return 0
    fold = rows.staging.value("fold")
    spanning = f"SELECT 1 FROM {rows.relation} GROUP BY {rows.cluster} HAVING min({fold}) < max({fold})"
    return int(rows.db.value(f"SELECT count(*) FROM ({spanning})"))
