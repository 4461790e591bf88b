"""The table of participants. It is summarised here, so that the measured cases stay merged."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from reportgen.cases import ABSTAINED
from reportgen.config import Config
from reportgen.read.notes import Notes
from reportgen.read.participants.columns import Described, check_fit, described
from reportgen.read.review.names import unit_named
from reportgen.read.rows.aggregate import case_key, contributes, is_verified
from reportgen.read.rows.collect import Rows
from reportgen.results.participants import Characteristic, ParticipantGroup, Participants, Summary
from reportgen.stats.arrays import Floats, totals
from reportgen.stats.quantiles import quartiles

ANALYSED = -1  # as `part`; a cohort has its index
MOST_CLASSES = 12  # more would not fit a page


@dataclass(frozen=True)
class _Group:
    kind: Literal["all", "class", "cohort"]
    label: str = ""
    part: int = ANALYSED
    truth: int | None = None

    def within(self, found: Mapping[str, Any]) -> Any:
        is_own = found["is_first"] if self.truth is None else found["truth"] == self.truth
        return (found["part"] == self.part) & is_own


def participants_of(rows: Rows, cohorts: Mapping[str, Rows], config: Config, notes: Notes) -> Participants:
    db, columns = rows.db, [described(name, rows, config, notes) for name in config.study.characteristics]
    parts = enumerate([rows, *cohorts.values()], ANALYSED)
    cases = db.store(" UNION ALL ".join(f"({_answered(own, part, columns)})" for part, own in parts))
    clusters = db.store(_by_cluster(cases, rows, len(columns))) if rows.cluster or rows.readings else None
    sizes = [
        db.arrays(f"SELECT part, truth, is_first, sum(n)::BIGINT AS n FROM {each} GROUP BY ALL")
        for each in filter(None, (cases, clusters))
    ]
    characteristics, groups = [], _groups(rows, list(cohorts), sizes)
    for index, own in enumerate(columns):
        is_cluster = own.place in rows.sample.extras.get("cluster", [])
        varies = is_cluster or not clusters or db.value(f"SELECT bool_or(varies{index}) FROM {clusters}")
        values = f"part, truth, coalesce(x{index}, 'nan') AS x, weight, is_first, sum(n)::BIGINT AS n"
        found = db.arrays(
            f"SELECT {values} FROM {cases if varies else clusters} GROUP BY ALL ORDER BY x, 1, 2, 4, 5"
        )
        characteristics.append(_characteristic(own, found, groups, not varies, config))
    counts = [[int(each["n"][group.within(each)].sum()) for each in sizes] for group in groups]
    return Participants(
        models=list(rows.sample.models),
        cluster_noun=_cluster_noun(rows, config),
        has_mixed_clusters=bool(clusters and db.value(f"SELECT bool_or(is_mixed) FROM {clusters}")),
        weighted="weight" in rows.staging.shared,
        groups=[
            ParticipantGroup(
                kind=group.kind, label=group.label, cases=n[0], clusters=n[1] if clusters else None
            )
            for group, n in zip(groups, counts, strict=True)
        ],
        characteristics=characteristics,
    )


def _answered(rows: Rows, part: int, columns: Sequence[Described]) -> str:
    """Give SQL for the cases that some model answered, with the characteristics as x0, x1, …"""
    staging, source = rows.staging, _with_readings(rows) if rows.readings else rows.relation
    for table in dict.fromkeys(own.place[0] for own in columns):
        cells = (f"({own.sql})::DOUBLE AS x{i}" for i, own in enumerate(columns) if own.place[0] is table)
        place = staging.place(table)
        source += (
            f" LEFT JOIN (SELECT place AS {place}, {', '.join(cells)} FROM {table.relation}) USING ({place})"
        )
    answers = []
    for model in rows.sample.models:
        label, score = staging.predicted.get(model), staging.scores.get(model)
        given = [f"{label.name} <> {ABSTAINED}"] if label else []
        given += [f"NOT isnan({score.name}{'' if rows.task.has_positive_class else '[1]'})"] if score else []
        answers.append(f"({' AND '.join(given)})")
    fields = {
        "part": str(part),
        "truth": "0" if rows.task.has_label_sets else staging.value("truth"),
        "is_first": "true",
        "cluster": f"({case_key(staging)})" if rows.readings else rows.cluster or "NULL",
        "n": f"({staging.for_every_copy(staging.value('count', '1'))})::BIGINT",
        "weight": f"{staging.value('weight', '1')}::DOUBLE",
    }
    named = [*(f"{sql} AS {name}" for name, sql in fields.items()), *(f"x{i}" for i in range(len(columns)))]
    return f"SELECT {', '.join(named)} FROM {source} WHERE {' OR '.join(answers)}"


def _with_readings(rows: Rows) -> str:
    """Give SQL for each aggregated case, once for each of the rows that it was made from."""
    key, places = (
        f"({case_key(rows.staging)}) AS case_key",
        ", ".join(map(rows.staging.place, rows.sample.tables)),
    )
    is_used = f"{contributes(rows.gaps)} AND {is_verified(rows.staging)}"
    readings = f"SELECT {key}, {places} FROM {rows.readings} WHERE {is_used}"
    return f"(SELECT * EXCLUDE ({places}), {key} FROM {rows.relation}) JOIN ({readings}) USING (case_key)"


def _by_cluster(cases: str, rows: Rows, columns: int) -> str:
    """With two classes, a cluster is positive if any of its cases is. With more, it has a row for each."""
    truths = "[max(truth)]" if rows.task.has_positive_class else "list(DISTINCT truth)"
    values = ", ".join(f"min(x{i}) AS x{i}, min(x{i}) < max(x{i}) AS varies{i}" for i in range(columns))
    own = f"min(truth) < max(truth) AS is_mixed, {truths} AS truths, 1 AS n, median(weight) AS weight"
    clusters = f"SELECT part, {own}, {values} FROM {cases} GROUP BY part, cluster"
    each = f"SELECT *, unnest(truths) AS truth FROM ({clusters})"
    return f"SELECT * EXCLUDE (truths), truth = list_max(truths) AS is_first FROM ({each})"


def _groups(rows: Rows, cohorts: Sequence[str], sizes: Sequence[Mapping[str, Any]]) -> list[_Group]:
    task = rows.task
    classes = [_Group("class", label, truth=code) for code, label in enumerate(task.classes)]
    classes = classes[::-1] if task.has_positive_class else classes
    present = [group for group in classes if any(group.within(each).any() for each in sizes)]
    by_class = present if len(present) <= MOST_CLASSES and not task.has_label_sets else []
    return [_Group("all"), *by_class, *(_Group("cohort", name, part) for part, name in enumerate(cohorts))]


def _characteristic(
    own: Described, found: Mapping[str, Any], groups: Sequence[_Group], by_cluster: bool, config: Config
) -> Characteristic:
    known = ~np.isnan(found["x"])
    levels = np.unique(found["x"][known]) + 0.0
    units = max(int(found["n"][known & group.within(found)].sum()) for group in groups)
    check_fit(own, len(levels), units, config)
    is_whole = bool((levels == np.floor(levels)).all())
    categories = None
    if own.labels is not None:
        categories = [own.labels[int(code)] for code in levels]
    elif is_whole and own.are_codes(len(levels), units):
        categories = [f"{level:.0f}" for level in levels]
    return Characteristic(
        column=own.name,
        by_cluster=by_cluster,
        categories=categories,
        is_whole=is_whole and categories is None,
        summaries=[
            _summary(found, group.within(found), None if categories is None else levels) for group in groups
        ],
    )


def _summary(found: Mapping[str, Any], within: Any, categories: Floats | None) -> Summary:
    known = within & ~np.isnan(found["x"])
    values, n, weight = (found[key][known] for key in ("x", "n", "weight"))
    missing = int(found["n"][within & ~known].sum())
    if categories is None:
        return Summary(
            missing=missing, quartiles=quartiles(values, n, weight).tolist() if len(values) else []
        )
    codes = np.searchsorted(categories, values)
    counts, mass = (totals(codes, amount, len(categories)) for amount in (n, n * weight))
    shares = (mass / mass.sum()).tolist() if len(values) else []
    return Summary(missing=missing, counts=list(map(int, counts)), shares=shares)


def _cluster_noun(rows: Rows, config: Config) -> str | None:
    """Take the "patient" of "patient_id". It is None where the clusters are the cases themselves."""
    for table, column in () if rows.readings else rows.sample.extras.get("cluster", []):
        return unit_named(table.names[column], config.wording.case) or "cluster"
    return None
