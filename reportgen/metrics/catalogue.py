"""Every metric that a module of this package defines, by name and by the spellings that a config may use."""

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

from reportgen.metrics.averaged import averaged
from reportgen.metrics.kinds import Family, Form, Metric

# Tables list these first, and then any others by name.
ORDER = """
    recall specificity precision npv false_negative_rate false_positive_rate accuracy balanced_accuracy f1 mcc
    kappa youden lr_positive lr_negative net_benefit cost roc_auc average_precision brier log_loss
    calibration_slope calibration_intercept coverage
""".split()  # noqa: SIM905
DEFINED = [
    value
    for module in iter_modules([str(Path(__file__).parent)])
    if module.name != "catalogue"
    for value in vars(import_module(f"reportgen.metrics.{module.name}")).values()
    if isinstance(value, Metric | Family)
]
FAMILIES = [value for value in DEFINED if isinstance(value, Family)]
_BY_NAME = {value.name: value for value in DEFINED if isinstance(value, Metric)}
CATALOGUE = {name: _BY_NAME[name] for name in (*ORDER, *sorted(_BY_NAME))}
SPELLINGS = {spelling: metric for metric in CATALOGUE.values() for spelling in (metric.name, *metric.aliases)}
ARGUMENT = re.compile(r"(?<==)(?P<percent>[0-9]{1,2}(?:\.[0-9]{1,2})?)%|[0-9]{1,6}(?:\.[0-9]{1,4})?")
AVERAGED = (
    re.compile(r"(?P<kind>macro|micro|weighted)(?:_(?:avg|averaged?))?_(?P<metric>.+)"),
    re.compile(r"(?P<metric>.+)_(?P<kind>macro|micro|weighted)"),
)


def _folded(spelling: str) -> str:
    unspaced = re.sub(r"\s*([@=])\s*", r"\1", spelling.strip().casefold().replace("−", "-"))
    return re.sub(r"[\s_-]+(?=\w)", "_", unspaced)


def averaging_in(spelling: str) -> tuple[str, Metric] | None:
    """Return the kind of average over the classes in `macro_f1` or `f1_weighted`, and what is averaged."""
    return next(((kind, metric) for kind, _, metric in _averages(spelling)), None)


def _averages(spelling: str) -> Iterator[tuple[str, str, Metric]]:
    folded = _folded(spelling)
    if folded.partition("_")[2] == "average_precision" and folded.startswith(("macro", "micro", "weighted")):
        # Of precision, or of average precision? Only the metric's own name is taken as the second.
        if spelling in ("micro_average_precision", "weighted_average_precision"):
            yield spelling.partition("_")[0], "average_precision", CATALOGUE["average_precision"]
        return
    for match in filter(None, (pattern.fullmatch(folded) for pattern in AVERAGED)):
        metric = _plain_metric(match["metric"])
        if metric and metric.multiclass is Form.MACRO:
            yield match["kind"], match["metric"], metric


def _without_macro(spelling: str) -> str:
    """Drop `macro` from a spelling, since with several classes the plain metric is the macro average."""
    return next((plain for kind, plain, _ in _averages(spelling) if kind == "macro"), _folded(spelling))


@cache
def find_metric(spelling: str) -> Metric | None:
    if (found := averaging_in(spelling)) and found[0] != "macro":
        return averaged(found[1], "micro" if found[0] == "micro" else "weighted")
    return _plain_metric(_without_macro(spelling))


def _plain_metric(folded: str) -> Metric | None:
    if folded in SPELLINGS:
        return SPELLINGS[folded]
    if not (number := ARGUMENT.search(folded)):
        return None
    argument = round(float(number["percent"]) / 100, 4) if number["percent"] else float(number[0])
    for family in FAMILIES:
        if ARGUMENT.sub("{}", folded, 1) in family.spellings and "{" not in folded:
            low, high = family.between
            metric = family.build(argument) if low < argument < high else None
            return metric and CATALOGUE.get(metric.name, metric)
    return None


def family_like(spelling: str) -> Family | None:
    """Find the family that a `name@key=value` spelling is meant for, going by its name alone."""
    name, at, _ = _folded(spelling).partition("@")
    return next((family for family in FAMILIES if at and family.spellings[0].startswith(name + at)), None)


def metric_named(name: str) -> Metric:
    """Look up a name that has been validated."""
    metric = find_metric(name)
    if metric is None:
        raise KeyError(name)
    return metric


def word_for(spelling: str) -> str:
    """Return what to call a metric in a report whose config spells it this way."""
    metric = metric_named(spelling)
    return metric.aliases.get(_without_macro(spelling), metric.word)
