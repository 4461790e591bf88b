"""What follows from one model's results, for the statements that are made about it."""

from dataclasses import dataclass
from functools import cached_property

from reportgen.judge.differences import shows_difference
from reportgen.judge.findings.evidence import overturned_groups
from reportgen.judge.findings.reach import group_against
from reportgen.judge.findings.weak_spots import WeakSpot, weak_spot
from reportgen.judge.statements import Statement
from reportgen.metrics import Counts, metric_named
from reportgen.results.analyses import NoSkillBaseline
from reportgen.results.assumptions import answers_are_incidental
from reportgen.results.document import Results
from reportgen.results.estimate import Estimate
from reportgen.results.judgements import Finding, Outcome
from reportgen.results.models import ModelResult, SliceResult
from reportgen.stats.normal import critical
from reportgen.tasks import task_named

NOT_FOR_TASK = Estimate.missing("it applies to two classes only")
NOTABLE_WIDENING = 0.1


@dataclass(frozen=True)
class Confusion:
    truth: str
    answer: str
    n: int


class ModelFacts:
    def __init__(self, result: ModelResult, results: Results) -> None:
        self.result, self._results = result, results
        self.name, self.n, self.detail = result.name, result.n, result.detail
        self.threshold, self.counts, self.metrics = result.threshold, result.counts, result.metrics
        self.priority, self.findings = results.priority, results.findings
        self.confidence = results.detail.settings.confidence
        self.every_group = [part for own in results.models for part in own.slices]  # of every model
        self.task = task_named(results.task, results.detail.classes)

    def shown(self, metric: str) -> Estimate:
        """Return the estimate at the stated prevalence, if there is one."""
        return self.result.in_use.get(metric, NOT_FOR_TASK)

    def guess(self, metric: str) -> NoSkillBaseline | None:
        return (self.detail.constant_at_prevalence or self.detail.constant).get(metric)

    def finding(self, code: str) -> Finding | None:
        return next((f for f in self.findings if (f.code, f.model) == (code, self.name)), None)

    def group(self, column: str, value: str) -> SliceResult | None:
        return next(
            (part for part in self.result.slices if (part.column, part.value) == (column, value)), None
        )

    def against_target(self, metric: str, part: SliceResult) -> Outcome | None:
        """Judge a group by what is required overall."""
        own = (r for r in self._results.binding if (r.model, r.metric) == (self.name, metric))
        return group_against(metric, part, (r.target for r in own if r.is_overall))

    def misses_target(self, metric: str, part: SliceResult) -> bool:
        return self.against_target(metric, part) == "not_met"

    def is_overturned(self, metric: str, part: SliceResult) -> bool:
        return (part.column, part.value, metric) in overturned_groups(self._results, self.name)

    def shown_loss(self, metric: str, part: SliceResult) -> WeakSpot | None:
        """Set a weak group against the baseline, if that is shown to do better there."""
        rest = part.detail.contrasts[metric].rest
        spot = weak_spot(self._results, self.name, part.column, part.value, metric, rest)
        is_shown = spot and spot.change and shows_difference(spot.change, self.confidence)
        return spot if spot and is_shown and spot.loss > 0 else None

    @property
    def named_metrics(self) -> list[str]:
        """List the priority's metrics, and then the required ones."""
        return [*self.priority.metrics, *(requirement.metric for requirement in self._results.requirements)]

    @property
    def compares_recorded_values(self) -> bool:
        """Say whether some subgroup's rest leaves out the cases with no value."""
        return any(c.rest_is_recorded for part in self.result.slices for c in part.detail.contrasts.values())

    @property
    def set_against_means(self) -> list[str]:
        """List the metrics on which a subgroup is set against the other groups' mean, and not their pool."""
        contrasts = (pair for part in self.result.slices for pair in part.detail.contrasts.items())
        return list(dict.fromkeys(name for name, contrast in contrasts if contrast.rest_is_mean))

    @property
    def widened_for_design(self) -> list[str]:
        """List the named metrics whose intervals owe more to unsampled errors than to the variance."""

        def is_widened(name: str) -> bool:
            limits, basis = self.shown(name).limits, self.shown(name).detail
            if not (limits and basis and basis.se) or metric_named(name).bounds[1] != 1:
                return False
            if not (basis.units or self.shown(name).method in ("robust-wilson", "robust+unseen")):
                return False
            plain = 2 * critical(self.confidence, (basis.units or basis.size) - 1) * basis.se
            return limits[1] - limits[0] > plain + max(plain, NOTABLE_WIDENING)

        return list(filter(is_widened, dict.fromkeys(self.named_metrics)))

    @cached_property
    def answers_are_incidental(self) -> bool:
        return answers_are_incidental(self.result, self._results.deciding_metrics)

    @property
    def short_threshold(self) -> float:
        """Give the threshold in the fewest digits that are known to flag the same cases."""
        assert self.threshold
        return next((row.threshold for row in self.detail.thresholds if row.reported), self.threshold.value)

    @property
    def is_capped(self) -> bool:
        """Say whether only so many cases can be flagged."""
        return self.threshold is not None and self.threshold.capacity is not None

    @property
    def is_over_capacity(self) -> bool:
        capacity = self.threshold.capacity if self.threshold else None
        return bool(capacity and self.counts and self.counts.tp + self.counts.fp > capacity.room)

    @property
    def gives_risks(self) -> bool:
        """Say whether its scores are probabilities, and are known to be meant so."""
        is_meant = self.name not in self._results.detail.settings.maybe_not_risks
        return self.detail.scores == "probabilities" and is_meant and not self.detail.scores_are_answers

    @property
    def counts_are_rates(self) -> bool:
        """Say whether the first page's rates can be worked out from the plain counts."""
        return not self.detail.weighted and self.result.at_prevalence is None

    @property
    def prevalence(self) -> float:
        if self.result.at_prevalence:
            return self.result.at_prevalence.prevalence
        return self.detail.shares[self.task.classes[1]]

    @cached_property
    def rates(self) -> Counts | None:
        """Return each outcome's share of the cases where the model will be used."""
        return self.rates_at(self.prevalence) if self.detail.cells else None

    def rates_at(self, prevalence: float) -> Counts | None:
        assert self.detail.cells
        c = self.detail.cells.counts
        if (prevalence > 0 and not c.positives) or (prevalence < 1 and not c.negatives):
            return None
        positive, negative = prevalence / (c.positives or 1), (1 - prevalence) / (c.negatives or 1)
        return Counts(tp=c.tp * positive, fp=c.fp * negative, fn=c.fn * positive, tn=c.tn * negative)

    @property
    def paying_cost_ratios(self) -> tuple[float, float | None] | None:
        """Return the prices of a miss, in false alarms, between which it beats flagging none and all."""
        c = self.rates
        if c is None or c.tp * c.tn <= c.fp * c.fn:
            return None
        return c.fp / c.tp, c.tn / c.fn if c.fn else None

    @cached_property
    def confusions(self) -> list[Confusion]:
        """List the kinds of mistake, with the commonest first."""
        wrong = [
            Confusion(truth, answer, n)
            for truth, row in (self.result.matrix or {}).items()
            for answer, n in row.items()
            if n and answer != truth
        ]
        return sorted(wrong, key=lambda confusion: -confusion.n)

    def class_estimate(self, label: str, metric: str) -> Estimate:
        metrics = self.result.classes[label].metrics if label in self.result.classes else {}
        return metrics.get(metric) or Estimate.missing("the class does not occur")

    def weakest_first(self, metric: str) -> list[str]:
        """Order the classes. One that occurs but has no value is first, and one that does not occur last."""

        def standing(label: str) -> tuple[bool, bool, float]:
            value = self.class_estimate(label, metric).value
            return not self.detail.support[label], value is not None, metric_named(metric).gain(0, value or 0)

        return sorted(self.result.classes, key=standing)


class AboutModel(Statement):
    model: ModelFacts
