"""Judging: from measurements and priorities to requirements, findings, choices and the headline."""

from reportgen.config import Config
from reportgen.judge.assembly import assemble, with_headline
from reportgen.judge.choice import choices
from reportgen.judge.findings import findings
from reportgen.judge.findings.nights import PrecisionShift, PrevalenceShift
from reportgen.judge.night import judge_night
from reportgen.judge.requirements import judged_requirements
from reportgen.judge.side_by_side import together
from reportgen.judge.statements.night_checks import SingledOut, place_of_drop
from reportgen.judge.statements.night_labels import stalled_labels
from reportgen.results.document import Results
from reportgen.results.measurements import Measurements

__all__ = [
    "PrecisionShift",
    "PrevalenceShift",
    "SingledOut",
    "judge",
    "judge_night",
    "place_of_drop",
    "stalled_labels",
    "together",
    "with_headline",
]


def judge(measured: Measurements, config: Config) -> Results:
    requirements, found = judged_requirements(measured, config), findings(measured, config)
    chosen = choices(measured, requirements, found, config)
    return assemble(measured, config, requirements, found, choices=chosen)
