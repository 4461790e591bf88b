"""Finding the case id, and refusing ids that repeat without a reason."""

import re
from collections.abc import Sequence

from reportgen.config.schema import MAX_MODELS
from reportgen.errors import ReportgenError
from reportgen.read.column_names import Fit, folded, id_fit, words
from reportgen.read.columns.binding import Sample
from reportgen.read.notes import Undecided, config_line, shown, some
from reportgen.read.tables.numbers import numbers_in
from reportgen.read.tables.table import Table, no_such_column

FEW_VALUES, MANY_VALUES = 10, 100
MOST_RESAMPLES = 1_000
MOST_BITS = 2**29  # DuckDB's limit for a bit string is 10^9
FOLD_IN_REPEAT = re.compile(r"Fold\d+\.Rep\d+")  # as caret writes them
REPEAT_NAMES = words("rep repeat repeats repetition replicate round run seed iter iteration")
RESAMPLE_NAME = re.compile(r"(fold|resample|bootstrap|repeat|split|slice)[ _]?\d+", re.IGNORECASE)


def id_text(table: Table, column: int) -> str:
    return f"nullif({table.trimmed(column)}, 'NA')"


def find_ids(sample: Sample) -> None:
    asking = [binding for binding in sample.bindings if binding.named.id]
    for binding in asking:
        if (column := binding.table.find(binding.named.id or "")) is not None:
            sample.ids.setdefault(binding.table, column)
    if asking and not sample.ids and not sample.is_tuning:
        raise no_such_column(asking[0].named.id or "", sample.tables, asking[0].at("id"))
    candidates = {table: _candidates(sample, table) for table in sample.tables if table not in sample.ids}
    common = set.intersection(*(set(map(folded, table.names)) for table in sample.tables)) - {""}
    for table, columns in candidates.items():
        binding, reason = sample.bindings_of(table)[0], "its name says so"
        if sample.pairs_by_id:
            columns = [column for column in columns if folded(table.names[column]) in common] or columns
        if sample.pairs_by_id and not columns:
            shared = [column for column in binding.free if folded(table.names[column]) in common]
            columns = [c for c in shared if not numbers_in(table, c).is_numeric and is_unique(table, [c])]
            reason = "every file has it, with a different value on each row"
        columns = _likeliest(sample, table, columns)
        if columns:
            # By name, so that files with their columns in different orders agree.
            best = min(columns, key=lambda column: folded(table.names[column]))
            sample.ids[table] = binding.detected("id", best, reason)
        elif sample.pairs_by_id:
            raise _no_id(sample, table, common)
    if sample.pairs_by_id and not asking:
        _refuse_unlike_ids(sample)


def _likeliest(sample: Sample, table: Table, columns: list[int]) -> list[int]:
    columns = [column for column in columns if column != sample.extra_in("cluster", table)] or columns
    fits = {column: id_fit(table.names[column]) for column in columns}
    columns = [column for column in columns if fits[column] == max(fits.values())]
    unique = [column for column in columns if len(columns) > 1 and is_unique(table, [column])]
    return unique or columns


def _refuse_unlike_ids(sample: Sample) -> None:
    """Numbers from two series, such as image_id and patient_id, would pair up by accident."""
    names = {folded(table.names[column]) for table, column in sample.ids.items()} - {"id"}
    if len(names) > 1 and all(numbers_in(*place).is_numeric for place in sample.ids.items()):
        table, column = next(iter(sample.ids.items()))
        listed = some(dict.fromkeys(own.names[c] for own, c in sample.ids.items()))
        what = f"the files' ids have different names, {listed}, and may not number the same things"
        raise sample.bindings_of(table)[0].undecided("id", [column], what)


def _candidates(sample: Sample, table: Table) -> list[int]:
    bindings = sample.bindings_of(table)
    taken = set().union(*(binding.taken for binding in bindings)) - {sample.extra_in("cluster", table)}
    columns = []
    for column in (c for c in table.columns if c not in taken and id_fit(table.names[c])):
        if not table.rows:
            return [column]
        text, distinct = table.text(column), _distinct_ids(table, column)
        least = table.db.value(
            f"SELECT {text} AS id FROM {table.relation} WHERE id NOTNULL ORDER BY id LIMIT 1"
        )
        few = distinct <= FEW_VALUES and (table.rows > 2 * distinct or distinct == 1 < table.rows)
        if few and sample.extras.keys() & {"fold", "repeat", "cluster", "time"}:
            few = distinct == 1 or id_fit(table.names[column]) is not Fit.CLEAR
        if not distinct or few or RESAMPLE_NAME.match(least):
            continue
        # "site_id" and "name" may repeat for good reason; "sample_id" may not.
        sure = id_fit(table.names[column]) is Fit.CLEAR or distinct > 0.6 * table.rows
        if sure or folded(table.names[column]) in ("row", "rowindex"):
            columns.append(column)
    return columns


def _distinct_ids(table: Table, column: int) -> int:
    """Count the distinct ids, exactly if they are few. Beside a clear name, any large number will do."""
    if column == table.unique_id:
        return table.rows
    text = table.text(column)
    if id_fit(table.names[column]) is Fit.CLEAR:
        head = f"SELECT {text} AS id FROM {table.relation} LIMIT {10 * MANY_VALUES}"
        if (seen := int(table.db.value(f"SELECT count(DISTINCT id) FROM ({head})"))) >= MANY_VALUES:
            return seen
    rough = int(table.select(f"approx_count_distinct({text})")[0])
    return len(table.values(column)) if rough < MANY_VALUES else rough


def _no_id(sample: Sample, table: Table, common: set[str]) -> ReportgenError:
    other = next(each for each in sample.tables if each is not table)
    what = f"{table.name} has no id column by which to pair its rows with those of {other.name}"
    by_position = "if the rows are in the same order in every file, add `match: position`"
    binding = sample.bindings_of(table)[0]
    shared = [column for column in binding.free if folded(table.names[column]) in common]
    if shared := [column for column in shared if is_unique(table, [column])]:
        return binding.undecided("id", shared, what, by_position)
    question = "The files have no id column. How do their rows pair up?"
    more = f"it pairs the rows in order; or name the id, as in `columns: {{id: NAME}}`; {table.listing()}"
    return Undecided(what, table.at(), "match", question, ["position"], more)


def repeats_of(table: Table, columns: Sequence[int]) -> str:
    keys = ", ".join(f"{id_text(table, column)} AS k{index}" for index, column in enumerate(columns))
    ends = f"min(place) AS first, max({table.last_place}) AS last"
    counted = f"SELECT {keys}, {ends} FROM {table.relation} GROUP BY ALL"
    return f"SELECT k0, first, last FROM ({counted}) WHERE k0 NOTNULL AND first < last"


def is_unique(table: Table, columns: Sequence[int]) -> bool:
    if table.unique_id in columns:
        return True
    if len(columns) == 1 and _are_distinct_integers(table, columns[0]):
        return True
    # Distinct hashes prove distinct ids, and are much quicker to count.
    keys = ", ".join(id_text(table, column) for column in columns)
    if table.select(f"count(DISTINCT hash({keys}))")[0] == table.rows:
        return True
    return not table.db.rows(f"{repeats_of(table, columns)} LIMIT 1")


def _are_distinct_integers(table: Table, column: int) -> bool:
    """Ids that each set a different bit are distinct, and need no hash table. False proves nothing."""
    number = f"TRY_CAST({table.text(column)} AS BIGINT)"
    mask = min(2 ** (4 * table.rows).bit_length(), MOST_BITS) - 1
    if table.rows > mask or table.db.value(f"SELECT {number} FROM {table.relation} LIMIT 1") is None:
        return False
    return bool(table.select(f"bit_count(bitstring_agg({number} & {mask}, 0, {mask}))")[0] == table.rows)


def check_repeats(sample: Sample) -> list[Table]:
    """The tables in which an id repeats, with a fold, a cluster or a time to explain it."""
    repeating = [table for table, column in sample.ids.items() if not is_unique(table, [column])]
    outputs = {binding.table for binding in sample.models.values()}
    for table in repeating:
        must_pair = sample.pairs_by_id and (len(outputs) > 1 or table not in outputs)
        keys: list[str] = [key for key in ("fold", "time") if key in sample.extras]
        keys = [key for key in ("repeat", "cohort") if key in sample.extras] or keys
        if must_pair or (sample.pairs_by_id and "time" not in keys):
            keys = pairing_keys(sample, repeating)
        own = [column for key in keys if (column := sample.extra_in(key, table)) is not None]
        version = sample.extra_in("version", table) if table in outputs else None
        by_position = not sample.pairs_by_id and len(own) < len(keys)  # the fold is in another file
        if ("cluster" in sample.extras and not must_pair) or by_position:
            continue
        own += [] if version is None else [version]
        if not own or not is_unique(table, [sample.ids[table], *own]):
            raise _repeated(sample, table, [sample.ids[table], *own], must_pair)
    return repeating


def pairing_keys(sample: Sample, repeating: Sequence[Table]) -> list[str]:
    """What, beside the id, tells repeated rows apart in every table that needs it."""
    tables = {*repeating, *(binding.table for binding in sample.models.values())} if repeating else set()
    keys = ("fold", "repeat", "cohort", "cluster", "time")
    present = (key for key in keys if all(sample.extra_in(key, t) is not None for t in tables))
    truth = sample.bindings[0]
    # A time in a truth file whose ids do not repeat may be when the label arrived.
    by_time = truth.model is not None or truth.table in repeating or len(sample.models) > 1
    return [key for key in present if key != "time" or by_time] if tables else []


def names_repeats(table: Table, column: int) -> bool:
    is_named_so = bool(words(table.names[column]) & REPEAT_NAMES)
    return is_named_so or all(map(RESAMPLE_NAME.match, table.values(column)))


def repeat_columns(table: Table, column: int) -> dict[str, str]:
    """Give the settings for a column of repeats, which may name the folds too."""
    roles = ("fold", "repeat") if all(map(FOLD_IN_REPEAT.fullmatch, table.values(column))) else ("repeat",)
    return dict.fromkeys(roles, table.reference(column))


def _explaining(table: Table, columns: Sequence[int]) -> list[int]:
    """List the columns that could say why an id repeats. Many values need to be named as resamples are."""
    return [
        column
        for column in table.with_few_values(columns, MOST_RESAMPLES)
        if len(table.values(column)) <= MAX_MODELS or names_repeats(table, column)
    ]


def _repeated(sample: Sample, table: Table, columns: Sequence[int], must_pair: bool) -> ReportgenError:
    repeats = repeats_of(table, columns)
    found = table.db.rows(f"{repeats} ORDER BY k0 LIMIT 6")
    total = table.db.value(f"SELECT count(*) FROM ({repeats})")
    case, first, last = found[0]
    what = f"the id {shown(case)} is here and on {table.row_name(first)}"
    if total > 1:
        what += f"; {some((each for each, _, _ in found[1:]), total - 1)} repeat too"
    fix = "keep one row for each case"
    binding = sample.bindings_of(table)[0]
    for column in _explaining(table, binding.free)[:MAX_MODELS]:
        if is_unique(table, [*columns, column]):
            name, value = table.reference(column), next(iter(table.values(column)))
            fix += f"\nan id comes once for each value of {shown(name)}"
            if binding.model and not binding.named.model and len(table.values(column)) <= MAX_MODELS:
                fix += f"\nif those are models, add `{config_line('columns.model', name)}`"
            if not sample.resume and "repeat" not in sample.extras:
                line = config_line("columns", repeat_columns(table, column))
                fix += f"\nif those are the repeats of a cross-validation, add `{line}`"
            (setting,) = binding.keeping({name: value}, sample.is_tuning).items()
            fix += f"\nif only one of them is wanted, write `{config_line(*setting)}`"
            break
    if sample.resume:
        if not must_pair:
            fix += "; an id may come again only at another time"
            fix += ", named with `columns: {time: NAME}`" if len(columns) == 1 else ""
        fix += "\nif a later row corrects or repeats an earlier one, add `nightly: {repeats: last}`"
    elif must_pair:
        fix += ", so that the files can be paired; or name a column that is unique with `columns: {id: NAME}`"
    else:
        line = config_line("columns.cluster", table.reference(columns[0]))
        fix += f"\nif a case has several rows, add `{line}`"
        fix += "" if len(columns) > 1 else "\nif it has one in each fold, add `columns: {fold: NAME}`"
    return ReportgenError(what, table.at(last, columns[0]), fix)
