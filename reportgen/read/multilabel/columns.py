"""Which columns hold the true labels and each model's: one column of lists, or a column for each label."""

from collections.abc import Iterable, Mapping

from reportgen.config import Config
from reportgen.errors import ReportgenError
from reportgen.read.column_names import folded, id_fit, owner, predicted_fit, score_fit, truth_fit, words
from reportgen.read.columns.binding import Binding, Sample
from reportgen.read.columns.families import ROLES, Family, Role, families_in, matching
from reportgen.read.columns.label_lists import bind_lists, set_lists_apart
from reportgen.read.columns.named import bind_named
from reportgen.read.notes import config_line, shown, some
from reportgen.read.tables.numbers import numbers_in, numbers_in_each
from reportgen.read.tables.table import Table

HOLDS = {"truth": "the true labels", "predicted": "the model's labels", "score": "the model's scores"}


def bind_label_columns(sample: Sample, config: Config, shared: Iterable[Table]) -> None:
    """`shared` are the tables that hold several models, where nothing is added to what the config names."""
    for binding in sample.bindings:
        _bind_patterns(binding, holds_truth=sample.bindings[0].model is not None or binding.model is None)
    bind_named(sample, config)
    for binding in sample.models.values():
        _bind_scored_lists(binding, may_detect=not binding.outputs)
        if not (binding.outputs and binding.table in shared):
            _detect_output(binding)
    if not any(_has_truth(binding) for binding in sample.bindings):
        _detect_truth(sample)
    for binding in sample.bindings[1:] if sample.bindings[0].model is not None else ():
        _bind_copy_of_truth(binding, sample.bindings[0])
    for binding in sample.models.values():
        if not binding.outputs:
            _output_named_as_truth(binding, sample.bindings[0])


def _has_truth(binding: Binding) -> bool:
    return binding.truth is not None or bool(binding.truth_by_label)


def _give(binding: Binding, key: str, columns: dict[str, int]) -> None:
    """Columns that are called predictions hold scores if they hold fractions."""
    if key == "predicted" and any(n.is_continuous for n in numbers_in_each(binding.table, columns.values())):
        key = "score"
    own = {"truth": binding.truth_by_label, "predicted": binding.predicted_by_label, "score": binding.scores}
    if not own[key]:
        own[key].update(columns)
        binding.taken |= set(columns.values())


def _bind_patterns(binding: Binding, holds_truth: bool) -> None:
    table = binding.table
    for key in HOLDS:
        pattern = getattr(binding.named, key) or ""
        if "*" not in pattern or table.find(pattern) is not None:
            continue
        binding.named = binding.named.model_copy(update={key: None})
        if holds_truth if key == "truth" else binding.model is not None:
            columns = matching(table, pattern, (c for c in binding.free if c not in binding.ignored))
            if not columns:
                raise ReportgenError(f"no column fits {shown(pattern)}", binding.at(key), table.listing())
            _give(binding, key, columns)


def _bind_scored_lists(binding: Binding, may_detect: bool) -> None:
    columns = set_lists_apart(binding)
    bind_lists(binding, columns, set(), may_detect)
    if binding.is_score_unused:
        what = "these lists do not all score the same labels"
        raise ReportgenError(what, binding.table.at(None, columns[0]), "give every label's score on each row")


def _family(binding: Binding, key: str, *roles: Role) -> Family | None:
    found = families_in(binding.table, (c for c in binding.free if not id_fit(binding.table.names[c]) > 1))
    for role in roles:
        own = [family for family in found if family.role == role]
        if own[1:] and len(own[0].columns) == len(own[1].columns):
            what = f"{some(family.pattern for family in own)} could each be {HOLDS[key]}"
            fix = f"choose one, as in `{config_line(f'columns.{key}', own[0].pattern)}`"
            raise ReportgenError(what, binding.table.at(), fix)
        if own:
            return own[0]
    return None


def _take_family(binding: Binding, key: str, *roles: Role) -> bool:
    if family := _family(binding, key, *roles):
        _give(binding, key, family.columns)
        binding.guess(f"columns.{key}", family.pattern, "their names say so, with a column for each label")
    return family is not None


def _take_one(binding: Binding, key: str, fits: Mapping[int, int], reason: str = "its name says so") -> bool:
    best = [column for column, fit in fits.items() if fit and fit == max(fits.values())]
    if best[1:]:
        raise binding.undecided(key, best)
    if best:
        setattr(binding, key, binding.detected(key, best[0], reason))
    return bool(best)


def _detect_output(binding: Binding) -> None:
    table = binding.table
    if not binding.has_scores:
        _take_family(binding, "score", "score")
    has_labels = binding.predicted is not None or binding.predicted_by_label
    if not has_labels and not _take_family(binding, "predicted", "predicted"):
        named = {c: predicted_fit(table.names[c]) for c in binding.free}
        _take_one(binding, "predicted", named)
    if not binding.has_scores:
        named = {c: fit for c in binding.free if (fit := score_fit(table.names[c]))}
        _take_one(binding, "score", {c: fit for c, fit in named.items() if numbers_in(table, c).width})


def _detect_truth(sample: Sample) -> None:
    first = sample.bindings[0]
    table, model = first.table, next(iter(sample.models.values()))
    first.taken |= {column for other in sample.bindings_of(table) for column in other.taken}
    fits: dict[int, int] = {c: 2 * truth_fit(table.names[c]) for c in first.free}
    fits |= {c: 1 for c in first.free if not fits[c] and words(table.names[c]) in ({"tags"}, {"tag"})}
    labels = [*(model.scores or model.predicted_by_label), *first.config.classes]
    if (
        _take_family(first, "truth", "truth")
        or _take_bare(first, "truth", labels)
        or _take_family(first, "truth", "label")
        or _take_one(first, "truth", fits)
        or _take_one(first, "truth", _namesakes(first, model), "the model's column is named after it")
    ):
        return
    if first.model is None and not model.outputs:
        flags = [table.names[c] for c in _others(first) if _holds_flags(table, c)]
        if _take_bare(first, "truth", [name for name in flags if model.table.find(name) is not None]):
            return
    if first.model is None and _take_one(first, "truth", _only(first), "no other column could be"):
        return
    raise _not_found(first, "truth")


def _bind_copy_of_truth(binding: Binding, first: Binding) -> None:
    """Where each model's file holds the truth, the copies must agree, or the ids are of different cases."""
    if binding.table is first.table or _has_truth(binding):
        return
    names = first.table.names
    same = {label: binding.table.find(names[column]) for label, column in first.truth_by_label.items()}
    _give(binding, "truth", {label: c for label, c in same.items() if c is not None and c in binding.free})
    if first.truth is not None and (column := binding.table.find(names[first.truth])) in binding.free:
        binding.truth = binding.detected("truth", column or 0, f"{first.table.name} has its truth there")


def _others(binding: Binding) -> list[int]:
    table, config = binding.table, binding.config
    spoken_for = {
        table.find(name)
        for name in (*config.where, *config.study.characteristics, *(own.column for own in config.slicings))
    }
    return [c for c in binding.free if c not in spoken_for and table.names[c] and not id_fit(table.names[c])]


def _only(binding: Binding) -> dict[int, int]:
    return dict.fromkeys(others, 1) if len(others := _others(binding)) == 1 else {}


def _holds_flags(table: Table, column: int) -> bool:
    return bool(table.with_few_values([column], 2)) and not numbers_in(table, column).is_continuous


def _namesakes(binding: Binding, model: Binding) -> dict[int, int]:
    """Find `genres`, where the model has `predicted_genres`."""
    topic = frozenset() if model.predicted is None else owner(model.table.names[model.predicted])
    return {c: 1 for c in binding.free if topic and words(binding.table.names[c]) - ROLES["label"] == topic}


def _take_bare(binding: Binding, key: str, labels: Iterable[str]) -> bool:
    """Take the columns that are simply named after labels."""
    table, wanted = binding.table, set(map(folded, labels))
    columns = {table.names[c]: c for c in binding.free if folded(table.names[c]) in wanted}
    if len(columns) > 1:
        _give(binding, key, columns)
        binding.guess(f"columns.{key}", some(columns), "each is named after a label")
    return len(columns) > 1


def _output_named_as_truth(binding: Binding, truth: Binding) -> None:
    """A submission has the same header as the truth file."""
    table = binding.table
    if table is not truth.table:
        names = {truth.table.names[column]: label for label, column in truth.truth_by_label.items()}
        alike = {label: c for name, label in names.items() if (c := table.find(name)) in binding.free}
        if alike:
            _give(binding, "predicted", {label: c for label, c in alike.items() if c is not None})
            binding.guess("columns.predicted", some(alike), "the truth file has columns of the same names")
            return
    if _take_bare(binding, "predicted", [*truth.truth_by_label, *binding.config.classes]):
        return
    same = None if truth.truth is None else table.find(truth.table.names[truth.truth])
    fits = {same: 1} if same is not None and same in binding.free else _only(binding)
    if table is truth.table or not _take_one(binding, "predicted", fits, "no other column could be"):
        raise _not_found(binding, "predicted")


def _not_found(binding: Binding, key: str) -> ReportgenError:
    patterns = '`columns: {truth: "true_*"}`' if key == "truth" else '`columns: {score: "prob_*"}`'
    fix = (
        f"name a column of lists, as in `columns: {{{key}: NAME}}`; or a column for each label, "
        f"with * for the label, as in {patterns}\n{binding.table.listing()}"
    )
    return ReportgenError(f"nothing says which columns hold {HOLDS[key]}", binding.table.at(), fix)
