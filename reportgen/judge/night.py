"""Judging one night, with what the nightly rules found in its history."""

from reportgen.config import Config
from reportgen.judge.assembly import assemble
from reportgen.judge.findings import findings
from reportgen.judge.findings.nights import PrevalenceShift
from reportgen.judge.findings.size import FEW_CASES
from reportgen.judge.findings.skill import NoBetterThanConstant
from reportgen.judge.requirements import judged_requirements
from reportgen.judge.statements.night_alert import ranks_no_worse
from reportgen.results.document import Results
from reportgen.results.judgements import Finding
from reportgen.results.measurements import Measurements
from reportgen.results.models import ModelResult
from reportgen.results.nights import Monitoring, Night
from reportgen.results.watches import Alert

ABOUT_THE_DATA = ("rows-dropped", "labels-merged")


def judge_night(
    measured: Measurements,
    config: Config,
    nightly: Monitoring,
    *,
    nights: list[Night],
    alerts: list[Alert],
    shift: PrevalenceShift | None,
    knows_classes: bool,
) -> Results:
    """Judge a night. Until a label has been seen, the classes that a requirement names are not known."""
    requirements = judged_requirements(measured, config) if knows_classes else []
    found = [] if nightly.held_tonight else findings(measured, config)
    found = [_beside_baseline(own, nightly) for own in found if _holds_on_one_night(own, measured.models[0])]
    found += [shift.finding("note")] if shift else []
    return assemble(measured, config, requirements, found, nightly=nightly, nights=nights, alerts=alerts)


def _beside_baseline(finding: Finding, nightly: Monitoring) -> Finding:
    """A broken model's scores may still beat chance, which is no reason to move its threshold."""
    periods = filter(None, (nightly.windows.get(1), nightly.stretch))
    is_comparable = finding.code == NoBetterThanConstant.code and nightly.baseline
    if not is_comparable or all(ranks_no_worse(nightly, own) for own in periods):
        return finding
    return finding.model_copy(update={"detail": {**finding.detail, "may_rank_worse": True}})


def _holds_on_one_night(finding: Finding, model: ModelResult) -> bool:
    """Leave out the findings that are statistical tests, which would cry wolf if run every night."""
    if finding.code == "no-threshold":
        return model.n > 0
    is_plain = finding.severity == "critical" and finding.detail.get("how") != "not_shown"
    is_ample = sum(n >= FEW_CASES for n in model.detail.support.values()) > 1
    return finding.code in ABOUT_THE_DATA or (is_plain and is_ample)
