"""Which methods a report's numbers really used, and for what."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from reportgen.judge.model_facts import ModelFacts
from reportgen.judge.statements import Statement
from reportgen.metrics import Form, Needs, ScoreMetric, metric_named, unaveraged
from reportgen.results.analyses import Calibration
from reportgen.results.estimate import Estimate
from reportgen.results.folds import FoldedArea

# The interval methods that a name describes, with no condition or widening to add.
UNQUALIFIED = {"clopper-pearson", "wilson", "jeffreys", "log-ratio", "logit", "log-normal", "poisson"}
UNQUALIFIED |= {"logit-delong", "delong", "wald", "influence", "robust", "prevalence-logit"}


@dataclass(frozen=True)
class Use:
    metric: str
    scope: Literal["overall", "prevalence", "subgroups", "classes", "cutoffs"]
    model: str | None = None  # set only where the models differ


def by_cut_off(metrics: Iterable[str]) -> dict[bool, list[str]]:
    """Part metrics by whether they depend on a cut-off. The first metric's kind comes first."""
    kinds: dict[bool, list[str]] = {}
    for name in metrics:
        kinds.setdefault(metric_named(name).needs is Needs.DECISIONS, []).append(name)
    return kinds


class IntervalsUsed(Statement):
    by_method: dict[str, list[Use]]

    def unqualified(self, has_empty_cell: bool) -> list[str]:
        """List the methods that can share a sentence. An empty cell adds a correction to the log method."""
        plain = UNQUALIFIED - {"log-ratio"} if has_empty_cell else UNQUALIFIED
        return [name for name in self.by_method if name in plain]


def under_one_auc_rule(shown: Sequence[tuple[Use, Estimate]]) -> Sequence[tuple[Use, Estimate]]:
    """Where the branches of the rule for ROC AUC's interval were mixed, name the whole rule for each."""
    for plain in ("logit-delong", "robust"):
        whole = f"{plain}+newcombe"
        branches = {("roc_auc", method) for method in (plain, whole, "newcombe-score")}
        if len(branches & {(use.metric, own.method) for use, own in shown}) > 1:
            shown = [
                (
                    use,
                    own.model_copy(update={"method": whole}) if (use.metric, own.method) in branches else own,
                )
                for use, own in shown
            ]
    return shown


def intervals_used(shown: Sequence[tuple[Use, Estimate]]) -> IntervalsUsed | None:
    """Name each method once. A subgroup or a prevalence is mentioned only where it needs another."""
    made = [(use, estimate.method) for use, estimate in shown if estimate.method]
    overall: dict[str, set[str]] = defaultdict(set)
    for use, method in made:
        if use.scope == "overall":
            overall[use.metric].add(method)
    used: dict[str, dict[Use, None]] = defaultdict(dict)
    for use, method in made:
        if use.scope in ("overall", "classes") or method not in overall[use.metric]:
            used[method][use if len(overall[use.metric]) > 1 else replace(use, model=None)] = None
    return IntervalsUsed({method: list(uses) for method, uses in used.items()}) if used else None


class AllowedForSkew(Statement):
    metrics: list[str]


def allowed_for_skew(models: Sequence[ModelFacts], shown: Container[str]) -> AllowedForSkew | None:
    """Name the metrics whose worse limit was extended, with averages over classes last."""
    names = dict.fromkeys(name for model in models for name, own in model.metrics.items() if own.method)
    made = (metric_named(name) for name in names if name in shown)
    skewed = {
        metric.name: base.skewed_as is Form.MACRO
        for metric in made
        if isinstance(base := unaveraged(metric), ScoreMetric)
        and base.skewed_as is models[0].task.form_of(base)
    }
    return AllowedForSkew(sorted(skewed, key=skewed.__getitem__)) if skewed else None


class NoInterval(Statement):
    because: str
    uses: list[Use]


def missing_intervals(shown: Mapping[str, Mapping[Use, Estimate]]) -> list[NoInterval]:
    """Group the values that are shown without an interval by the reason, given each model's."""
    lacking: dict[tuple[str, Use], list[str]] = defaultdict(list)
    for model, estimates in shown.items():
        for use, estimate in estimates.items():
            if estimate.detail and estimate.detail.no_interval and not estimate.undefined:
                lacking[estimate.detail.no_interval, use].append(model)
    by_reason: dict[str, list[Use]] = defaultdict(list)
    for (reason, use), models in lacking.items():
        of_all = len(models) == len(shown)
        by_reason[reason] += [use] if of_all else [replace(use, model=model) for model in models]
    return [NoInterval(reason, uses) for reason, uses in by_reason.items()]


class CalibrationFits(Statement):
    fits: Sequence[Calibration]
    most_clipped: int


def calibration_fits(models: Iterable[ModelFacts]) -> CalibrationFits | None:
    by_model = ([own.detail.calibration, *(own.detail.class_calibration or {}).values()] for own in models)
    fits = [fit for own in by_model for fit in own if fit]
    return CalibrationFits(fits, max(fit.clipped for fit in fits)) if fits else None


class OverFolds(Statement):
    metric: str
    averaged_over: Literal["all", "some", "none"]  # with none, the folds' scores were pooled
    area: FoldedArea


def areas_over_folds(model: ModelFacts) -> list[OverFolds]:
    if not (validation := model.detail.cross_validation):
        return []
    folds = validation.folds
    return [
        OverFolds(name, "all" if area.fewest_folds == folds else "some" if area.most_folds else "none", area)
        for name, area in validation.areas.items()
    ]
