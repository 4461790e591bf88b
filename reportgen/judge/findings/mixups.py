"""Findings about outputs that are not what they are taken for."""

from collections.abc import Iterator

from reportgen.config import Config
from reportgen.judge.differences import excludes_zero
from reportgen.judge.findings.reach import is_notable, share_a_source
from reportgen.judge.findings.rule import Rule
from reportgen.judge.findings.skill import ScoresInverted
from reportgen.metrics import metric_named
from reportgen.results.assumptions import answers_are_incidental
from reportgen.results.judgements import Finding, Severity
from reportgen.results.measurements import Measurements
from reportgen.results.passes import Agreement, CommonClasses, LabelCliff, Relabelling, SelfFit

# Two good models can share fewer mistakes by chance. Equal counts say less than equal answers.
FEWEST_SHARED_MISTAKES = {"scores": 0, "answers": 8, "counts": 30}


class IdenticalModels(Rule, code="identical-models", rank=52):
    raised_when = "Two models have the same scores, or the same answers with 8 or more mistakes among them."
    advice = "Check that each model's own predictions were given."
    is_catch = skews_comparison = True

    agreement: Agreement
    one_source: bool  # the config names the same columns of one file for both

    @classmethod
    def findings(cls, measured: Measurements, config: Config) -> Iterator[Finding]:
        told = set()
        unasked = {own.name for own in measured.models if answers_are_incidental(own, config.named_metrics)}
        for agreement in measured.outputs.agreements:
            first, second = agreement.models
            if agreement.scores_differ and {first, second} <= unasked:
                continue  # they agree only by a rule that nobody chose
            one_source = share_a_source(first, second, config)
            is_unlikely = (agreement.mistakes or 0) >= FEWEST_SHARED_MISTAKES[agreement.same]
            if second not in told and (one_source or is_unlikely):
                told.add(second)
                severity: Severity = "note" if agreement.scores_differ else "warning"
                yield cls(agreement=agreement, one_source=one_source).finding(severity)


class ClassesExchanged(Rule, code="classes-exchanged", rank=54):
    raised_when = "Exchanging or shifting the predicted classes would remove most of the errors in them."
    advice = "Check that the model and the truth name or number the classes alike."
    is_catch = skews_comparison = voids_figures = True

    relabelling: Relabelling

    @classmethod
    def findings(cls, measured: Measurements, config: Config) -> Iterator[Finding]:
        for model in measured.models:
            relabelling = measured.outputs.relabellings.get(model.name)
            is_reversed = (
                ScoresInverted.is_shown(model) and model.name not in measured.outputs.misplaced_columns
            )
            is_moot = measured.task.has_positive_class and answers_are_incidental(
                model, config.deciding_metrics
            )
            if relabelling and not (is_reversed or is_moot):
                yield cls(relabelling=relabelling).finding("warning", model.name)


class FittedOnTestData(Rule, code="fitted-on-test-data", rank=56):
    raised_when = (
        "The calibration slope is nearer to 1, and the intercept to 0, than chance allows "
        "on cases that the probabilities were not fitted to."
    )
    advice = "Fit the model and its calibration on other cases, and test again."
    is_catch = skews_comparison = True

    fit: SelfFit

    @classmethod
    def findings(cls, measured: Measurements, config: Config) -> Iterator[Finding]:
        for model, fit in measured.outputs.self_fits.items():
            yield cls(fit=fit).finding("warning", model)


class LabelsStopAtThreshold(Rule, code="labels-stop-at-threshold", rank=57):
    raised_when = "No cleared case is positive, and the positives do not tail off towards the threshold."
    advice = "Check a random sample of the cleared cases, and leave the unchecked ones' labels empty."
    is_catch = skews_comparison = True

    cliff: LabelCliff

    @classmethod
    def findings(cls, measured: Measurements, config: Config) -> Iterator[Finding]:
        for model, cliff in measured.outputs.label_cliffs.items():
            yield cls(cliff=cliff).finding("warning", model)


class ClassesChanged(Rule, code="classes-changed", rank=80):
    raised_when = (
        "A model predicts classes that the baseline never does, or the reverse, and is shown to be "
        "less accurate on the classes that both predict. A baseline with one answer does not count."
    )
    advice = "Decide whether that loss is acceptable, and gate each class."
    is_catch = True

    common: CommonClasses

    def follows_from_guessing(self, model: str | None, baseline: str) -> bool:
        """One answer for every case cannot be matched on its own class."""
        return not self.common.dropped

    @classmethod
    def findings(cls, measured: Measurements, config: Config) -> Iterator[Finding]:
        for model, common in measured.outputs.common_classes.items():
            if any(r.max_drop is not None and r.in_each == "class" and r.is_for(model) for r in config.bars):
                continue
            change = common.accuracy
            before = change.detail.baseline_value or 0.0
            if excludes_zero(change) and is_notable(metric_named(change.metric), before, -change.gain):
                yield cls(common=common).finding("warning", model)
