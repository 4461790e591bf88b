"""What the model's outputs show before any label has come."""

from collections.abc import Iterator
from dataclasses import dataclass

from reportgen.judge.statements import Statement
from reportgen.results.document import Results
from reportgen.results.nights import FLAG_RATE, Monitoring, Shift, Watch


@dataclass(frozen=True)
class Collapsed(Statement):
    """One answer has taken over from the others, or many cases get none. That is an alert."""

    watches: list[Watch]


@dataclass(frozen=True)
class OutputsShifted(Statement):
    """The answers, the scores or the volume have moved, which does not show that the model is worse."""

    shifts: list[Shift]


def output_news(results: Results, nightly: Monitoring) -> Iterator[Statement]:
    """Leave out a shift that an alert already tells of, or that the night's labels explain."""
    collapsed = [watch for watch in nightly.output_watches if watch.is_open]
    if collapsed:
        yield Collapsed(collapsed)
    told = {watch.metric for watch in collapsed}
    has_new_mix = any(finding.code == "prevalence-shift" for finding in results.findings)
    if nightly.fallen or FLAG_RATE in told or (has_new_mix and nightly.is_measured):
        told |= {FLAG_RATE, "scores"}
    if shifts := [shift for shift in nightly.shifts if shift.what not in told]:
        yield OutputsShifted(shifts)
