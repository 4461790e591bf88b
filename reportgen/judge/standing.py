"""Where each model stands on its requirements and findings, and which one a report is mainly about."""

from collections import Counter
from functools import cached_property
from typing import Literal

from reportgen.judge.findings import RULES
from reportgen.judge.findings.groups import WeakClass
from reportgen.metrics import metric_named
from reportgen.results.document import Results
from reportgen.results.judgements import WORST_FIRST, Finding, JudgedRequirement, verdicts


class Standing:
    def __init__(self, results: Results) -> None:
        self.results, self.settings = results, results.detail.settings
        self.priority, self.lead = results.priority, results.priority.metrics[0]
        self.several, self.is_release = len(results.models) > 1, self.settings.report == "release"
        self.verdicts = verdicts(results.requirements)
        self.choice = next(iter(results.detail.choices), None)
        self.setbacks = [shift for shift in results.detail.shifts if shift.shown and self.is_release]
        yardstick = self.settings.baseline if self.several and self.is_release else None
        self.candidates = [model.name for model in results.models if model.name != yardstick]

    @cached_property
    def focus_name(self) -> str:
        """Name the model to describe where there is room for one: the leader of those in the running."""
        models, choice = {model.name: model for model in self.results.models}, self.choice
        eligible = [models[name] for name in self.candidates if not choice or name not in choice.ruled_out]
        running = [m for m in eligible if not choice or m.name in choice.remaining] or eligible
        measured = [model for model in running if not model.in_use[self.lead].undefined]
        fair = [m for m in measured if not (m.threshold and m.threshold.source == "test_data")] or measured
        gain = metric_named(self.lead).gain
        return max(fair, key=lambda m: gain(0.0, m.in_use[self.lead].point), default=running[0]).name

    @cached_property
    def summary_metrics(self) -> list[str]:
        """List the priority's metrics, then any other whose overall value is required."""
        required = [r.metric for r in self.results.requirements if r.is_overall]
        return list(dict.fromkeys([*self.priority.metrics, *required]))

    @cached_property
    def requirements(self) -> list[JudgedRequirement]:
        """Put failures first, then a single gate before a series of them, and then follow the priority."""
        place = {metric: place for place, metric in enumerate(self.summary_metrics)}
        sizes = Counter(map(_series, self.results.requirements))
        return sorted(
            self.results.requirements,
            key=lambda r: (WORST_FIRST.index(r.outcome), sizes[_series(r)], place.get(r.metric, len(place))),
        )

    def ignores_chance(self, requirement: JudgedRequirement) -> bool:
        return (requirement.detail.judge or self.settings.judge) == "estimate"

    @cached_property
    def judged_on(self) -> Literal["interval", "estimate", "both"]:
        kinds = set(map(self.ignores_chance, self.results.requirements))
        return "both" if len(kinds) > 1 else "estimate" if True in kinds else "interval"

    @cached_property
    def findings(self) -> list[Finding]:
        """List the findings that the pages give. An appendix holds only the analyses that were planned."""
        is_planned = self.settings.report == "appendix"
        return [f for f in self.results.findings if not (is_planned and RULES[f.code].is_searched)]

    @cached_property
    def open_findings(self) -> list[Finding]:
        """List the findings that count, since the config has not accepted them."""
        return [finding for finding in self.findings if not finding.accepted]

    @cached_property
    def critical(self) -> Finding | None:
        """Find the finding that takes the headline. A baseline's can, since every comparison rests on it."""
        critical = [finding for finding in self.open_findings if finding.severity == "critical"]
        return min(critical, key=lambda finding: finding.model not in (None, *self.candidates), default=None)

    @property
    def baseline_is_unsound(self) -> bool:
        unsound = (finding.model for finding in self.open_findings if finding.severity == "critical")
        return self.settings.baseline not in self.candidates and self.settings.baseline in unsound

    @property
    def lost_classes(self) -> list[str]:
        """List the classes that a release's candidate never predicts, though the baseline does."""
        new, old = (
            [label for own in WeakClass.raised_in(self.open_findings, name) for label in own.never_predicted]
            for name in (self.focus_name, self.settings.baseline)
        )
        return [label for label in new if self.is_release and label not in old]


def _series(r: JudgedRequirement) -> tuple[object, ...]:
    """Return a key that is equal for the requirements that one `in_each` gives a model."""
    return r.model, r.metric, r.limits, r.max_drop, r.label is None, r.slice and r.slice.column
