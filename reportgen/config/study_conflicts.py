"""Where `study` and `metadata` conflict with the rest of the config."""

from collections.abc import Container, Iterator

from reportgen.config.schema import Config
from reportgen.config.study import by_model
from reportgen.config.threshold import ThresholdRule
from reportgen.errors import Problem, did_you_mean


def study_conflicts(config: Config) -> Iterator[Problem]:
    study, names = config.study, list(config.models)
    if config.report == "nightly" and study.model_fields_set:
        what = "a nightly report keeps only counts of its logs, so it takes no `study`"
        yield Problem(what, config.at("study"), "remove it, or describe a period in a standard report")
    if config.metadata and (config.report == "nightly" or config.dask):
        what = "a nightly report" if config.report == "nightly" else "a run on Dask's workers"
        fix = "put the columns in the files of predictions" + ", or remove `dask`" * bool(config.dask)
        yield Problem(f"{what} takes no `metadata`", config.at("metadata"), fix)
    for key, value in (("unit", study.unit), ("prespecified", study.prespecified)):
        named = value if isinstance(value, dict) and not config.awaits_models else {}
        for name in (name for name in named if name not in names):
            otherwise = f"choose among {', '.join(names)}" if len(names) > 1 else "give one value, unnamed"
            fix = did_you_mean(name, names, otherwise)
            yield Problem(f"there is no model {name!r}", config.at("study", key, name), fix)
    if not config.column_for("cohort"):  # only the data shows whether there is one to tune on
        yield from unplanned_thresholds(config, ())


def unplanned_thresholds(config: Config, tuned_apart: Container[str]) -> Iterator[Problem]:
    """`tuned_apart` are the models that have other cases on which to choose a threshold."""
    names = list(config.models)
    fixed = [name for name, is_fixed in by_model(config.study.prespecified, names).items() if is_fixed]
    if chosen := [
        name
        for name in fixed
        if name not in tuned_apart and _is_chosen_on_test_data(config.models[name].threshold)
    ]:
        whose = f"the threshold of {chosen[0]!r}" if len(names) > 1 else "the threshold"
        fix = "give the number that was fixed as `threshold`, choose it on other cases with `tune_on`, "
        fix += "or say which were prespecified, by model" if len(names) > 1 else "or write false"
        what = f"{whose} is chosen on the test data, so it was not prespecified"
        yield Problem(what, config.at("study", "prespecified"), fix)


def _is_chosen_on_test_data(threshold: float | ThresholdRule | None) -> bool:
    return isinstance(threshold, ThresholdRule) and not (threshold.tune_on or threshold.by_class)
