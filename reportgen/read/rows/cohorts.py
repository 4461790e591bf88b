"""A sample's rows, divided into its cohorts or into the repeats of a cross-validation."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from reportgen.config import Config
from reportgen.errors import ReportgenError
from reportgen.read.cohort_names import cohort_roles, says_development, says_validation, telling_words
from reportgen.read.notes import counted, shown, some
from reportgen.read.rows.collect import Rows, flow_of
from reportgen.results.provenance import CohortRole

RELABELLED = 0.2  # of the disagreement that chance gives: the most that corrected labels would explain


def parts_of(rows: Rows, key: str, config: Config) -> dict[str, Rows]:
    """Give the rows of each "cohort" or "repeat" by its name, and nothing if that column is not named."""
    if key not in rows.staging.parts:
        return {}
    labels, code = rows.staging.parts[key].labels, rows.staging.value(key)
    query = f"SELECT {code}, bool_or(gap IS NULL) FROM {rows.everything} WHERE {code} NOTNULL GROUP BY 1"
    found = dict(rows.db.rows(f"{query} ORDER BY 1"))
    if empty := [labels[index] for index, is_usable in found.items() if not is_usable]:
        what = f"no case in the {key} {shown(empty[0])} can be measured"
        raise ReportgenError(
            what, config.at("columns", key), "complete its rows, or leave it out with `where`"
        )
    return {labels[index]: _narrowed(rows, f"{code} = {index}", config) for index in found}


def _narrowed(rows: Rows, condition: str, config: Config) -> Rows:
    everything = rows.db.view(f"FROM {rows.everything} WHERE {condition}")
    readings = rows.readings and rows.db.view(f"FROM {rows.readings} WHERE {condition}")
    relation, staging = rows.db.view(f"FROM {everything} WHERE gap IS NULL"), rows.staging
    # Some cohort here was not cross-validated.
    if staging.folds and rows.db.rows(
        f"SELECT 1 FROM {relation} WHERE {staging.value('fold')} IS NULL LIMIT 1"
    ):
        shared = {key: fields for key, fields in staging.shared.items() if key != "fold"}
        staging = replace(staging, shared=shared, folds=None)
    return replace(
        rows,
        staging=staging,
        everything=everything,
        readings=readings,
        relation=relation,
        flow=flow_of(everything, readings, rows.gaps, rows.sample, rows.staging, config),
    )


def divided(samples: Sequence[Rows], key: str, config: Config) -> dict[str, list[Rows]]:
    """Give each cohort's or repeat's rows in every sample."""
    first, *others = parts = [parts_of(rows, key, config) for rows in samples]
    if any(own.keys() != first.keys() for own in others):
        fix = f"give every model the same {key}s, or choose those that they share with `where`"
        raise ReportgenError(f"the models do not all have the same {key}s", config.at("columns", key), fix)
    return {name: [own[name] for own in parts] for name in first}


def roles_of(names: Sequence[str], config: Config) -> dict[str, CohortRole]:
    files = filter(None, (model.tune_on for model in config.models.values()))
    tuned_on = [value for file in files for value in file.where.get(config.column_for("cohort") or "", ())]
    titles = telling_words({name: own.file.written for name, own in config.cohort_files.items()})
    made_on = [
        name for name, title in titles.items() if says_development(title) and not says_validation(name)
    ]
    roles = cohort_roles(names, tuned_on, made_on)
    if "validation" not in roles.values():
        what = f"there is no cohort to judge: the model was made or tuned on {some(roles)}"
        fix = "add a validation cohort; if these cases were new to the model, rename their cohort"
        raise ReportgenError(what, config.at("columns", "cohort"), fix)
    return roles


def in_cohorts(rows: Rows, names: Sequence[str], config: Config) -> Rows:
    """Keep some cohorts, and the rows that have none, which are counted as left out."""
    groups, code = rows.staging.parts["cohort"], rows.staging.value("cohort")
    codes = ", ".join(str(groups.labels.index(name)) for name in names)
    return _narrowed(rows, f"coalesce({code} IN ({codes}), true)", config)


def with_cohorts_as_slices(rows: Rows, config: Config) -> Rows:
    staging = rows.staging
    own = {config.column_for("cohort") or "": (staging.shared["cohort"][0], staging.parts["cohort"])}
    return replace(rows, staging=replace(staging, slices=staging.slices | own))


def refuse_shared_between_cohorts(rows: Rows, roles: dict[str, CohortRole], config: Config) -> None:
    """Equal ids are the same cases unless their true labels show that each cohort numbers its own."""
    staging, at = rows.staging, config.at("columns", "cohort")
    cohort, truth = staging.value("cohort"), staging.value("truth")
    judged = [staging.parts["cohort"].labels.index(name) for name in roles if roles[name] == "validation"]
    sides = {"id": (rows.id, cohort, truth), "cluster": (rows.cluster, f"{cohort} IN {judged}", "0")}
    for noun, (key, side, label) in sides.items():
        by_side = (
            f"SELECT {key} AS k, {side} AS side, max({label}) AS label FROM {rows.relation} GROUP BY ALL"
        )
        ends = f"SELECT k, min(label) AS low, max(label) AS high FROM ({by_side}) WHERE k NOTNULL GROUP BY k"
        shared = f"({ends} HAVING count(*) > 1)"
        pairs = rows.db.rows(f"SELECT low, high, count(*) FROM {shared} GROUP BY ALL") if key else []
        if pairs and _labels_agree(pairs):
            found = rows.db.rows(f"SELECT k, count(*) OVER () FROM {shared} ORDER BY k LIMIT 6")
            total, noun = found[0][1], "cluster" if rows.readings else noun
            what = f"the cohorts share {counted(total, noun)}: {some((row[0] for row in found), total)}"
            fix = "keep each in one cohort: a model looks better on the cases that it was made with"
            raise ReportgenError(
                what, at, f"{fix}\nif each cohort numbers its own, give them different {noun}s"
            )


def _labels_agree(pairs: Sequence[tuple[int, ...]]) -> bool:
    """Say whether counted pairs of labels differ far less often than those of unrelated cases would."""
    labels: Counter[int] = Counter()
    for low, high, n in pairs:
        labels[low] += n
        labels[high] += n
    by_chance = 1 - sum((n / labels.total()) ** 2 for n in labels.values())
    differing = sum(n for low, high, n in pairs if low != high) / sum(n for *_, n in pairs)
    return differing <= RELABELLED * by_chance


def refuse_uneven_repeats(rows: Rows, config: Config) -> None:
    """Every repeat must hold the same cases, or a mean over the repeats would be of no one sample."""
    staging, at = rows.staging, config.at("columns", "repeat")
    repeat, truth = staging.value("repeat"), staging.value("truth")
    source = f"FROM {rows.everything} WHERE {repeat} NOTNULL"
    repeats = rows.db.value(f"SELECT count(DISTINCT {repeat}) {source}")
    fix = "each repeat must predict every case once; check that this is the column of repeats, not of folds"
    fix += "\nfor bootstrap or random splits, name the column as `columns.fold` instead"
    if not rows.id:
        sums = f"sum({staging.cases}) AS n, sum({truth} * {staging.cases}) AS labels, count({truth}) AS known"
        sizes = f"SELECT {sums} {source} GROUP BY {repeat}"
        uneven = "min(n) < max(n) OR (min(known) = max(known) AND min(labels) < max(labels))"
        if rows.db.value(f"SELECT {uneven} FROM ({sizes})"):
            raise ReportgenError("the repeats do not hold the same number of cases of each class", at, fix)
        return
    faults = {
        f"count(DISTINCT {repeat}) < {repeats}": (f"not all of the {repeats:,} repeats hold", fix),
    }
    if not rows.cluster:  # whose rows may share an id, and differ
        faults[f"min({truth}) < max({truth})"] = "the repeats differ in the true label of", "correct them"
    for condition, (what, how) in faults.items():
        query = f"SELECT {rows.id}, count(*) OVER () {source} AND {rows.id} NOTNULL GROUP BY 1"
        if found := rows.db.rows(f"{query} HAVING {condition} ORDER BY 1 LIMIT 6"):
            raise ReportgenError(f"{what} {some((row[0] for row in found), found[0][1])}", at, how)
