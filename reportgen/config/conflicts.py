"""Settings that are each valid, but not together."""

from collections.abc import Iterator

from reportgen.config.schema import Config
from reportgen.config.sections import ThresholdRule
from reportgen.errors import Problem, did_you_mean

ADD_COSTS = "add `costs: {false_negative: 20, false_positive: 1}`, with your own prices"


def conflicts(config: Config) -> Iterator[tuple[set[str], Problem]]:
    """Each conflict, with the top-level keys that it depends on."""
    names = list(config.predictions)
    if config.baseline and config.baseline not in names:
        fix = did_you_mean(config.baseline, names, f"choose one of {', '.join(names)}")
        yield {"predictions"}, Problem(f"there is no model {config.baseline!r}", config.at("baseline"), fix)

    if config.costs is None and "cost" in config.ordering.metrics:
        yield {"costs"}, Problem("cost needs the price of each mistake", config.at("priority"), ADD_COSTS)
    elif config.costs is None and "cost" in config.named_metrics:
        yield {"costs"}, Problem("cost needs the price of each mistake", config.at("require"), ADD_COSTS)

    for name, model in config.models.items():
        rule = model.threshold
        if isinstance(rule, ThresholdRule) and rule.minimize and config.costs is None:
            at = config.at("threshold") if rule is config.threshold else config.at("predictions", name)
            yield {"costs"}, Problem("the least cost needs the price of each mistake", at, ADD_COSTS)
        if model.columns.score and model.columns.scores:
            what = "`score` and `scores` cannot both be given"
            yield set(), Problem(what, config.at("columns"), "keep the one that describes your file")

    for index, requirement in enumerate(config.require):
        if requirement.max_drop is not None and len(names) < 2:
            fix = "name two models: `predictions: {old: old.csv, new: new.csv}`"
            at = config.at("require", index, "max_drop")
            yield {"predictions"}, Problem("`max_drop` needs a baseline to compare with", at, fix)

    columns = [slicing.column for slicing in config.slices]
    if repeated := [column for column in columns if columns.count(column) > 1]:
        yield set(), Problem(f"`slices` lists {repeated[0]!r} twice", config.at("slices"), "keep one")
