"""Findings about the trade between misses and false alarms, and what another threshold would do."""

import math
import shlex
from collections.abc import Iterator

from reportgen.config import Config
from reportgen.judge.differences import excludes_zero, shows_difference
from reportgen.judge.findings.passes import OneSidedPass, is_judged_on_answers
from reportgen.judge.findings.reach import (
    FEW,
    candidates,
    guards,
    is_flattered,
    is_near_chance,
    is_notable,
    requirements_of,
    share_a_source,
)
from reportgen.judge.findings.rule import ROUNDING, Rule
from reportgen.metrics import CountMetric, Needs, metric_named
from reportgen.results.comparisons import Comparison
from reportgen.results.document import Results
from reportgen.results.judgements import Finding, JudgedRequirement
from reportgen.results.measurements import Measurements
from reportgen.results.models import ModelResult
from reportgen.results.passes import LevelledBaseline, MatchedThreshold, OperatingPoint, OtherThreshold

MOST_REMAINING = 1 / 3  # of the gain
WORTH_KEEPING = 0.5  # of a notable change; a real gain of this size is more than a moved threshold
LARGE_LOSS = 0.1
# What flagging more, or less, costs. Among rare positives, only precision shows many more false alarms.
PARTNERS = {True: ("specificity", "precision"), False: ("recall",)}
FEWEST_MENDED = 3  # to settle a doubt by fewer cases is to fit the threshold to their luck


class ThresholdMoved(Rule, code="threshold-moved", rank=86):
    raised_when = (
        "A model gains on the lead metric by giving up recall or specificity. With the two made equal in "
        "that rate, under a third of the gain is left, and it is not shown to be better."
    )
    advice = "Decide whether the trade is wanted; the other model can make it too, with a new `threshold`."
    is_catch = True

    omit_when_empty = ("ranks_better",)

    matched: MatchedThreshold
    ranks_better: Comparison | None = None  # its gain in ROC AUC, if that is shown

    @property
    def leaves_a_gain(self) -> bool:
        return self.matched.gain_left > 0

    @classmethod
    def findings(cls, measured: Measurements, config: Config) -> Iterator[Finding]:
        told = set()
        for matched in measured.outputs.matched_thresholds:
            if (model := matched.remaining.model) not in told and _is_only_moved(matched, measured, config):
                told.add(model)
                ranks_better = _gain_in_auc(matched.remaining, measured, config)
                yield cls(matched=matched, ranks_better=ranks_better).finding("warning", model)


def _gain_in_auc(left: Comparison, measured: Measurements, config: Config) -> Comparison | None:
    pair = next(p for p in measured.pairs if {p.model, p.baseline} == {left.model, left.baseline})
    shown = (c for c in pair.comparisons if c.metric == "roc_auc" and shows_difference(c, config.confidence))
    return next((own for c in shown if (own := c if c.model == left.model else c.reversed()).gain > 0), None)


def _is_only_moved(matched: MatchedThreshold, measured: Measurements, config: Config) -> bool:
    left, lead = matched.remaining, metric_named(matched.remaining.metric)
    if config.report != "release" and share_a_source(left.model, left.baseline, config):
        return False  # the thresholds are what the user set out to compare
    if not is_judged_on_answers(next(m for m in measured.models if m.name == left.model), config):
        return False  # a model without skill has no gain to explain
    pair = next(p for p in measured.pairs if {p.model, p.baseline} == {left.model, left.baseline})
    changes = {comparison.metric: comparison for comparison in pair.comparisons}
    gain, before = abs(changes[lead.name].gain), left.detail.baseline_value
    if before is None or not shows_difference(changes[lead.name], config.confidence):
        return False
    is_worth_it = is_notable(lead, before, matched.gain_left / WORTH_KEEPING)
    is_better = is_worth_it and _is_shown(matched, changes.get("roc_auc"), config.confidence)
    is_trade = is_notable(lead, before, gain) and excludes_zero(changes[matched.equal_in])
    return is_trade and matched.gain_left <= MOST_REMAINING * gain and not is_better


def _is_shown(matched: MatchedThreshold, in_auc: Comparison | None, confidence: float) -> bool:
    """Say whether the gain that is left is more than chance.

    Its interval is too narrow, since it takes a threshold that was fitted to these cases as given. So it
    counts as it stands only where ROC AUC agrees on more than borderline evidence, and
    otherwise at twice its width.
    """
    left = matched.remaining
    if left.low is None or left.high is None:
        return False
    lowest = min(float(metric_named(left.metric).gain(0.0, limit)) for limit in (left.low, left.high))
    p_value = in_auc.p_value if in_auc and (in_auc.gain > 0) == (in_auc.model == left.model) else None
    agrees = p_value is not None and p_value < (1 - confidence) / 2
    return matched.gain_left > (left.gain - lowest) * (1 if agrees else 2)


class UnequalThresholds(Rule, code="unequal-thresholds", rank=87):
    raised_when = (
        "A model meets a `max_drop` gate at a threshold of its own. A baseline that flags as many cases is "
        "ahead of it, by more than the gate allows or than chance explains."
    )
    advice = "Give the baseline the new `threshold`, and compare them again."
    is_catch = True

    levelled: LevelledBaseline

    @classmethod
    def findings(cls, measured: Measurements, config: Config) -> Iterator[Finding]:
        moved = {finding.model for finding in ThresholdMoved.findings(measured, config)}
        for model in candidates(measured, config):
            levelled = measured.outputs.unequal_passes.get(model.name)
            if levelled is None or model.name in moved:
                continue
            if all(r.outcome != "not_met" for r in requirements_of(model, measured, config)):
                yield cls(levelled=levelled).finding("warning", model.name)


class UngatedLoss(Rule, code="ungated-loss", rank=85):
    raised_when = (
        "In a binary release, specificity, precision or recall is shown to fall by 10 points or more, with "
        "no gate to limit it. The lead metric sees only the other kind of mistake, or unchanged scores."
    )
    advice = "Decide whether that price is acceptable, and add a gate on it."
    is_catch = True
    is_for_releases = True

    falls: list[Comparison]

    @property
    def largest(self) -> Comparison:
        return min(self.falls, key=lambda fall: fall.gain)

    def is_loss(self, results: Results, model: str | None) -> bool:
        return True

    @classmethod
    def findings(cls, measured: Measurements, config: Config) -> Iterator[Finding]:
        if not measured.task.has_positive_class:
            return
        moved = {finding.model for finding in ThresholdMoved.findings(measured, config)}
        for model in candidates(measured, config):
            falls = _ungated_falls(model, measured, config)
            if falls and model.name not in moved and not any(OneSidedPass.of(model, measured, config)):
                yield cls(falls=falls).finding("warning", model.name)


def _ungated_falls(model: ModelResult, measured: Measurements, config: Config) -> list[Comparison]:
    lead = metric_named(config.ordering.metrics[0])
    pairs = [p for p in measured.pairs if (p.model, p.baseline) == (model.name, config.baseline_name)]
    changes = {c.metric: c for pair in pairs for c in pair.comparisons}
    prevalence = config.prevalence or model.detail.shares[measured.task.classes[1]]
    if lead.needs is not Needs.DECISIONS and any(pair.only_threshold for pair in pairs):
        flags_all = changes["specificity"].gain < 0
    elif isinstance(lead, CountMetric) and is_judged_on_answers(model, config):
        flags_all = is_flattered(lead, True, prevalence)
        if flags_all == is_flattered(lead, False, prevalence):
            return []
    else:
        return []
    partners = [changes[name] for name in PARTNERS[flags_all] if name in changes]
    falls = [c for c in partners if c.gain < 0 and excludes_zero(c)]
    if not (falls and falls[0] is partners[0] and min(c.gain for c in falls) <= ROUNDING - LARGE_LOSS):
        return []
    required = requirements_of(model, measured, config)
    return [] if any(r.outcome == "not_met" or guards(r, flags_all, prevalence) for r in required) else falls


class ThresholdWouldMeet(Rule, code="threshold-would-meet", rank=165):
    raised_when = "A requirement is not met or is inconclusive, and another threshold meets them all."
    advice = "Weigh its price, confirm it on other cases, and set `threshold`."
    is_way_forward = True

    omit_when_empty = ("setting",)

    threshold: OtherThreshold
    setting: str | None = None  # for `--set`, if that can give it to this model alone

    @classmethod
    def findings(cls, measured: Measurements, config: Config) -> Iterator[Finding]:
        # The search took the rows as independent, so its pass might not survive a recount.
        recounted = {name for repeats in measured.repeats for name in repeats.models}
        for model in measured.models:
            other = measured.outputs.other_thresholds.get(model.name)
            if other is None or model.name in recounted:
                continue
            required = requirements_of(model, measured, config)
            unmet = [r for r in required if r.outcome != "met"]
            if not unmet or not all(map(_turns_on_the_threshold, unmet)):
                continue
            is_nudge = _mended(other) < FEWEST_MENDED and all(r.outcome == "inconclusive" for r in unmet)
            prevalence = config.prevalence or model.detail.shares[measured.task.classes[1]]
            if not is_nudge and not _is_one_sided(other.then, required, prevalence):
                setting = _own_setting(model.name, other.value, config)
                yield cls(threshold=other, setting=setting).finding("note", model.name)


def _own_setting(model: str, threshold: float, config: Config) -> str | None:
    listed = next((own for key, own in config.written.items() if key == "predictions"), None)
    is_reached = isinstance(listed, dict) and model in listed and not {".", "="} & set(model)
    return (
        shlex.quote(f"predictions.{model}.threshold={threshold}")
        if is_reached and len(config.models) > 1 and config.report != "appendix"
        else None
    )


def _mended(other: OtherThreshold) -> float:
    if other.now is None:
        return math.inf
    return max(other.now.counts.fn - other.then.counts.fn, other.now.counts.fp - other.then.counts.fp)


def _is_one_sided(point: OperatingPoint, required: list[JudgedRequirement], prevalence: float) -> bool:
    """Say whether a threshold passes only by a mistake that no requirement limits, or is no use at all."""
    rates = point.recall, point.specificity
    is_guarded = any(guards(r, point.specificity < point.recall, prevalence) for r in required)
    return sum(rates) <= 1 or ((min(rates) < FEW or is_near_chance(*rates)) and not is_guarded)


def _turns_on_the_threshold(requirement: JudgedRequirement) -> bool:
    """Leave out the doubts about the evidence, which no threshold can lift."""
    is_plain = requirement.detail.doubt in (None, "straddles", "undefined") and not requirement.is_gap
    return is_plain and isinstance(metric_named(requirement.metric), CountMetric)
