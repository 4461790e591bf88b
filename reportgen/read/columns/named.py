"""The columns that the config names."""

from reportgen.config import Config, ThresholdRule
from reportgen.errors import Location, ReportgenError
from reportgen.read.columns.binding import Binding, Sample, slicing_at
from reportgen.read.tables.table import Column, no_such_column

EXTRAS = ("count", "weight", "cluster", "fold", "repeat", "cohort", "time", "version")


def bind_named(sample: Sample, config: Config) -> None:
    for binding in sample.models.values():
        _bind_outputs(binding)
    _bind_truth(sample)
    _check_ignored(sample)
    for key in EXTRAS:
        for binding in sample.bindings:
            name = getattr(binding.named, key)
            column = None if name is None else binding.table.find(name)
            if column is not None and (binding.table, column) not in sample.extras.setdefault(key, []):
                sample.extras[key].append((binding.table, column))
        asking = next((b for b in sample.bindings if getattr(b.named, key)), None)
        # A tuning file needs no folds or clusters, but without its weights it would mean something else.
        is_optional = sample.is_tuning and key in ("fold", "repeat", "cohort", "cluster", "time")
        is_optional &= not (key == "cluster" and config.aggregate)
        if asking and key not in sample.extras and not is_optional:
            raise no_such_column(getattr(asking.named, key), sample.tables, asking.at(key))
    sliced = [(index, part) for index, slicing in enumerate(config.slicings) for part in slicing.parts]
    for index, slicing in () if sample.is_tuning else sliced:
        sample.slices[slicing.column] = holder(slicing.column, sample, slicing_at(config, index))
    rules = (config.models[name].threshold for name in sample.models)
    if not sample.is_tuning or any(isinstance(rule, ThresholdRule) and rule.minimize for rule in rules):
        for mistake, name in config.price_columns.items():
            sample.prices[mistake] = holder(name, sample, config.at("costs", mistake))
    for table in sample.tables:
        bindings = sample.bindings_of(table)
        taken = {sample.extra_in(key, table) for key in EXTRAS}.union(*(b.taken for b in bindings))
        taken |= {column for own, column in sample.prices.values() if own is table}
        taken |= {table.find(binding.named.id) for binding in bindings if binding.named.id}
        taken |= {table.find(binding.named.model) for binding in bindings if binding.named.model}
        for binding in bindings:
            binding.taken = (taken | binding.ignored) - {None}  # type: ignore[assignment]


def holder(name: str, sample: Sample, at: Location) -> Column:
    """Look in the truth file first; then in the longest, since another may lack some cases."""
    for table in sorted(sample.tables, key=lambda t: (bool(sample.bindings_of(t)[0].model), -t.rows)):
        if (column := table.find(name)) is not None:
            return table, column
    raise no_such_column(name, sample.tables, at)


def _bind_outputs(binding: Binding) -> None:
    named, table = binding.named, binding.table
    if named.predicted:
        binding.predicted = table.require(named.predicted, binding.at("predicted"))
    if named.score:
        binding.score = table.require(named.score, binding.at("score"))
    scores = named.scores or {}
    binding.scores |= {label: table.require(name, binding.at("scores")) for label, name in scores.items()}
    if len(set(binding.scores.values())) < len(scores):
        raise ReportgenError(
            "two classes have the same score column", binding.at("scores"), "give each its own"
        )
    binding.taken |= set(binding.outputs)


def _check_ignored(sample: Sample) -> None:
    """A tuning file, or one night's log, need not have every column."""
    if sample.is_tuning or sample.resume or sample.bindings[0].config.match == "none":
        return
    for binding in sample.bindings:
        for name in binding.named.ignore or ():
            if all(table.find(name) is None for table in sample.tables):
                raise no_such_column(name, sample.tables, binding.at("ignore"))


def _bind_truth(sample: Sample) -> None:
    first = sample.bindings[0]
    holders = [
        binding for binding in ([first] if first.model is None else sample.bindings) if binding.named.truth
    ]
    clash = None
    for binding in holders:
        column = binding.table.find(binding.named.truth or "")
        if any(
            column in other.taken and column != other.truth for other in sample.bindings_of(binding.table)
        ):
            clash = binding
        elif column is not None:
            binding.truth = column
            binding.taken.add(column)
    if clash and not sample.truths:
        what = f"{clash.named.truth!r} is named as both the truth and the model's output"
        raise ReportgenError(
            what, clash.at("truth"), "if the true labels are in another file, add `truth: FILE`"
        )
    if holders and not sample.truths:
        tables = list(dict.fromkeys(binding.table for binding in holders))
        raise no_such_column(holders[0].named.truth or "", tables, holders[0].at("truth"))
