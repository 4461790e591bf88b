"""One case for each cluster, such as a patient, made from its rows."""

from reportgen.config import Config
from reportgen.errors import ReportgenError
from reportgen.read.columns.binding import Sample
from reportgen.read.notes import counted, some
from reportgen.read.rows.gaps import Gap, gap_index, only_lacks_label_or_output
from reportgen.read.rows.stage import Staging
from reportgen.tasks import Task

APART = ("cohort", "repeat")  # a cluster is a case of its own in each
OF_ALL_ROWS = "all_"  # before the name of an output that the unverified rows went into as well


def aggregated(
    rows: str, gaps: list[Gap], sample: Sample, staging: Staging, task: Task, config: Config
) -> str:
    """Store the cases, with the same columns as the rows. Their ids become the clusters' names.

    A row without a true label gives no output, which would be judged against another row's truth. One
    without an output still gives its label, or a positive cluster could turn negative.
    """
    if not task.has_positive_class:
        what = f"`aggregate` needs a positive class, and there are {len(task.classes)} classes"
        fix = "name the class to find with `positive`; or remove `aggregate`, to measure the rows in clusters"
        raise ReportgenError(what, config.at("aggregate"), fix)
    key, verified = case_key(staging), is_verified(staging)
    # A cluster with no label at all keeps its outputs, which show whether leaving it out mattered.
    is_used = f"{verified} OR NOT bool_or({verified}) OVER (PARTITION BY {key})"
    source = f"FROM (SELECT *, {is_used} AS is_used FROM {rows} WHERE {contributes(gaps)}) GROUP BY {key}"
    _refuse_varying(source, staging)
    names = [select.rpartition(" AS ")[2] for selects in staging.selects.values() for select in selects]
    values = {name: f"min({name})" for name in (*map(staging.place, sample.tables), *names)}
    # No result is coded below the negative class, and that below the positive one.
    values |= {own.name: f"max({own.name})" for own in staging.shared["truth"]}
    for prefix, cell in (("", "if(is_used, {}, NULL)"), (OF_ALL_ROWS, "{}")):
        for own in staging.predicted.values():
            values[prefix + own.name] = _answer(cell.format(own.name), config)
        for model, own in staging.scores.items():
            values[prefix + own.name] = _score(cell.format(own.name), model, config)
    values |= {
        "readings": "count(*)",
        "unverified": "count(*) FILTER (NOT is_used)",
        "incomplete": "count(*) FILTER (is_used AND gap NOTNULL)",
    }
    named = ", ".join(f"{sql} AS {name}" for name, sql in values.items())
    return staging.db.store(f"SELECT *, {gap_index(gaps)} AS gap FROM (SELECT {named} {source})")


def unlabelled_unless_whole(cases: str, staging: Staging) -> str:
    """Give SQL for the cases with the outputs of all their rows, and a label only if every row has one."""
    outputs = (*staging.predicted.values(), *staging.scores.values())
    values = [f"{OF_ALL_ROWS}{own.name} AS {own.name}" for own in outputs]
    values += [f"if(unverified = 0, {own.name}, NULL) AS {own.name}" for own in staging.shared["truth"]]
    return f"(SELECT * REPLACE ({', '.join(values)}) FROM {cases})"


def is_verified(staging: Staging) -> str:
    return f"coalesce({staging.value('truth')} >= 0, false)"


def contributes(gaps: list[Gap]) -> str:
    return f"(gap IS NULL OR {only_lacks_label_or_output(gaps)})"


def case_key(staging: Staging) -> str:
    return ", ".join(staging.value(key) for key in ("cluster", *APART) if key in staging.shared)


def _answer(label: str, config: Config) -> str:
    if config.aggregate == "max":
        return f"max({label})"
    return f"coalesce((avg({label}) FILTER ({label} >= 0) >= 0.5)::INTEGER, max({label}))"


def _score(score: str, model: str, config: Config) -> str:
    """Pass over the abstentions, which are NaN, unless there is nothing else."""
    given = f"FILTER (NOT isnan({score}))"
    if config.aggregate == "max":
        value = f"{'min' if config.models[model].direction == 'lower' else 'max'}({score}) {given}"
    else:  # rounded, or the mean of three scores of 0.7 would fall short of a threshold of 0.7
        value = f"printf('%.14e', favg({score} ORDER BY {score}) {given})::DOUBLE"
    return f"coalesce({value}, max({score}))"


def _refuse_varying(source: str, staging: Staging) -> None:
    fields = [own for key in ("weight", "fold") for own in staging.shared.get(key, [])]
    values = {own.name: own for own in (*fields, *staging.prices.values())} | staging.sliced
    for name, own in values.items():
        query = f"SELECT DISTINCT {staging.value('cluster')} {source} HAVING min({name}) < max({name})"
        if found := staging.db.rows(f"SELECT *, count(*) OVER () FROM ({query}) ORDER BY 1 LIMIT 6"):
            total, title = found[0][1], own.table.title(own.sources[0])
            what = f"{title} varies within {counted(total, 'cluster')}: {some((r[0] for r in found), total)}"
            fix = "`aggregate` makes one case of each, so give all of its rows one value"
            if name in staging.sliced:
                fix += f"\nor take {title} out of `slices`, and out of any `in_each`"
            fix += "\nor remove `aggregate`, to measure the rows, with intervals that allow for the clusters"
            raise ReportgenError(what, own.table.at(None, own.sources[0]), fix)
