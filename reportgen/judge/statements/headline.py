"""The box that opens a report: the result, its catches and the next step."""

from dataclasses import dataclass

from reportgen.judge.findings import RULES
from reportgen.judge.standing import Standing
from reportgen.judge.statements import Statement
from reportgen.judge.statements.choice import Ahead, Pick, pick
from reportgen.judge.statements.verdict import Verdict, verdict
from reportgen.metrics import metric_named
from reportgen.results.choices import Shift
from reportgen.results.judgements import Finding, Tone


@dataclass(frozen=True)
class Critical(Statement):
    finding: Finding


@dataclass(frozen=True)
class PlainResult(Statement):
    """With one model and no requirement, there is only the lead metric to give."""

    second_metric: str | None


@dataclass(frozen=True)
class Setbacks(Statement):
    """A release is shown to be worse than its baseline in some groups or classes."""

    shifts: list[Shift]
    follow_a_gate: bool  # the verdict has already told of another


class WeighTheLoss(Statement):
    """The gates allow a release that has setbacks, so a person must decide."""


class NoGate(Statement):
    """Release notes without a gate have no verdict."""


@dataclass(frozen=True)
class Headline(Statement):
    tone: Tone
    result: Statement  # gives the heading: a critical finding, else the verdict, the pick or a plain result
    verdict: Verdict | None
    catches: list[Finding]
    pick: Pick | None
    setbacks: Setbacks | None
    next_step: WeighTheLoss | NoGate | None
    way_forward: Finding | None

    @property
    def findings(self) -> list[Finding]:
        """List the findings that it states, the gravest first."""
        return [self.result.finding, *self.catches] if isinstance(self.result, Critical) else self.catches

    @property
    def leading(self) -> Finding | None:
        """Find the finding that leads it. A requirement that is not met comes before any catch."""
        is_failure = self.tone == "red" and not isinstance(self.result, Critical)
        return None if is_failure else next(iter(self.findings), None)

    @property
    def pick_gives_evidence(self) -> bool:
        """Say whether the pick rests on the comparison that met the first gate, which is then told once."""
        if not (self.verdict and isinstance(self.pick, Ahead)):
            return False
        first = self.verdict.requirements[0]
        return first.outcome == "met" and first.detail.comparison == self.pick.deciding


def headline(standing: Standing) -> Headline:
    critical = Critical(standing.critical) if standing.critical else None
    catches, setbacks = _catches(standing), _setbacks(standing)
    judged, picked = verdict(standing, bool(catches)), pick(standing)
    result = critical or judged or picked or _plain_result(standing)
    tone = _tone(standing, catches)
    way = _way_forward(standing) if tone in ("red", "amber") else None
    return Headline(tone, result, judged, catches, picked, setbacks, _next_step(standing), way)


def _way_forward(standing: Standing) -> Finding | None:
    ways = (f for f in standing.open_findings if RULES[f.code].is_way_forward)
    return next((way for way in ways if way.model in (None, standing.focus_name)), None)


def _tone(standing: Standing, catches: list[Finding]) -> Tone:
    outcome = standing.results.verdict
    if standing.critical or outcome == "not_met":
        return "red"
    if outcome is None:
        return "amber" if catches else "plain"
    is_qualified = catches or standing.setbacks or standing.lost_classes
    return "green" if outcome == "met" and not is_qualified else "amber"


def _catches(standing: Standing) -> list[Finding]:
    """Find what qualifies a pass: the first finding of each such kind about the model in focus."""
    first: dict[str, Finding] = {}
    for finding in standing.open_findings:
        is_catch = RULES[finding.code].is_catch and finding.severity == "warning"
        if is_catch and finding.model in (None, standing.focus_name):
            first.setdefault(finding.code, finding)
    return list(first.values())


def _setbacks(standing: Standing) -> Setbacks | None:
    told = [r.detail.comparison for r in standing.requirements[:1] if r.outcome != "met"]
    untold = [shift for shift in standing.setbacks if shift.comparison not in told]
    return Setbacks(untold, untold != standing.setbacks) if untold else None


def _next_step(standing: Standing) -> WeighTheLoss | NoGate | None:
    if standing.is_release and standing.several and not standing.requirements:
        return NoGate()
    return WeighTheLoss() if standing.setbacks and standing.results.verdict == "met" else None


def _plain_result(standing: Standing) -> PlainResult:
    model, metrics = standing.results.models[0], standing.priority.metrics
    defined = {name for name, estimate in model.in_use.items() if not estimate.undefined}
    partner = metric_named(standing.lead).read_with
    second = partner if partner in metrics or len(metrics) == 1 else metrics[1]
    if second not in defined and model.detail.decided_by is None:
        second = "roc_auc"
    return PlainResult(second if second in defined - {standing.lead} else None)
