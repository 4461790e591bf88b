"""Cohorts, repeated cross-validation and results by cluster: what they rule out, and what they imply."""

from collections.abc import Iterator
from typing import Any

from reportgen.config.schema import ONLY_MODEL, Config
from reportgen.config.slicing import Slicing
from reportgen.errors import Problem

FILE_COHORT = "cohort"  # the column that `match: cohorts` adds


def design_conflicts(config: Config) -> Iterator[Problem]:
    given = {f"columns.{key}": config.column_for(key) for key in ("cohort", "repeat")}
    for setting in (key for key, value in (given | {"aggregate": config.aggregate}).items() if value):
        is_listed = setting == "columns.cohort" and config.cohort_files
        name, at = (
            ("match: cohorts", config.at("match")) if is_listed else (setting, config.at(*setting.split(".")))
        )
        if config.report == "nightly":
            yield Problem(f"a nightly report takes no `{name}`", at, "remove it, or use a standard report")
        elif config.task == "multilabel":
            yield Problem(
                f"a multilabel task does not take `{name}`", at, "remove it, and choose rows with `where`"
            )
    if all(given.values()):
        fix = "report the cross-validated cohort on its own, choosing it with `where`"
        yield Problem("a report takes cohorts or repeats, but not both", config.at("columns", "repeat"), fix)
    for name, model in config.cohort_files.items():
        if own := sorted(model.model_fields_set - {"file", "read"}):
            what = f"every cohort is measured alike, so one cannot have its own `{own[0]}`"
            yield Problem(what, config.at("predictions", name, own[0]), "give it once, at the top level")
    if config.aggregate:
        yield from _aggregate_conflicts(config)


def _aggregate_conflicts(config: Config) -> Iterator[Problem]:
    at = config.at("aggregate")
    if not config.column_for("cluster"):
        fix = "name the column that says whose each row is, as in `columns: {cluster: patient}`"
        yield Problem("`aggregate` makes one case of each cluster, and none is named", at, fix)
    if config.column_for("count"):
        yield Problem("`aggregate` takes no `columns.count`", at, "give each reading a row of its own")
    if config.unlisted:
        yield Problem("an unlisted answer cannot be aggregated", at, "list such answers under `abstain`")


def with_files_as_cohorts(config: Config) -> Config:
    """Under `match: cohorts`, the entries of `predictions` are the cohorts of one set of predictions."""
    if config.match != "cohorts":
        return config
    own = _changed(
        config,
        predictions={ONLY_MODEL: next(iter(config.predictions.values()))},
        columns=config.columns.model_copy(update={"cohort": config.columns.cohort or FILE_COHORT}),
        match="id",
    )
    own._cohort_files = config.predictions
    return own


def in_each_cohort(config: Config) -> Config:
    """Measure each cohort as a subgroup, and hold each one to the requirements on all cases."""
    column = config.column_for("cohort")
    assert column
    slicing = Slicing(column=column)
    overall = (own for own in config.require if own.in_each is None and own.label is None)
    each = [own.model_copy(update={"slicing": slicing}) for own in overall]
    slices = () if any(own.column == column for own in config.slices) else (slicing,)
    require = (*config.require, *(own for own in each if own not in config.require))
    return _changed(config, slices=(*config.slices, *slices), require=require)


def _changed(config: Config, **values: Any) -> Config:
    own = config.model_copy(update=values)
    for cached in vars(own).keys() - Config.model_fields.keys():
        del vars(own)[cached]
    return own
