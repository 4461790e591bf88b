"""Settings that need an ordinal task, and those that one does not take."""

from collections.abc import Iterator

from reportgen.config.schema import Config
from reportgen.errors import Problem


def order_conflicts(config: Config) -> Iterator[Problem]:
    if config.task == "ordinal" and config.report == "nightly":
        fix = "remove `task` to follow each grade as a class; or use a standard report, with `where`"
        yield Problem("a nightly report does not take `task: ordinal`", config.at("task"), fix)
    if not config.ordered_metrics or config.task == "multilabel":
        return
    name = config.ordered_metrics[0]
    is_priority = name in config.ordering.metrics
    asked = f"the priority {config.priority}" if is_priority and isinstance(config.priority, str) else name
    if config.task != "ordinal":
        fix = "add `task: ordinal`" if config.task is None else "write `task: ordinal`"
        fix += "\nif the grades are words, list them from the lowest, as in `classes: [none, mild, severe]`"
        yield Problem(
            f"{asked} needs grades in an order", config.at("priority" if is_priority else "require"), fix
        )
    elif config.positive:
        what = f"`positive` leaves the truth two classes, and {asked} needs three grades or more"
        fix = "remove `positive`; or, for a graded test of one condition, use `priority: ranking`"
        yield Problem(what, config.at("positive"), fix)
