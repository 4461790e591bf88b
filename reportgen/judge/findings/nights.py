"""Findings that rest on a nightly report's history."""

from collections.abc import Iterator
from datetime import date

from reportgen.config import Config
from reportgen.judge.findings.rule import Rule
from reportgen.results.judgements import Finding
from reportgen.results.measurements import Measurements
from reportgen.results.record import Record


class PrecisionShift(Record):
    before: float
    expected: float  # from the baseline's recall and specificity, at the new prevalence
    now: float


class PrevalenceShift(Rule, code="prevalence-shift", rank=190):
    raised_when = (
        "Nightly: the share of positives has moved from the baseline's by a quarter or more, "
        "beyond the spread of its nights."
    )
    advice = "Expect precision to move with it, and find out why the cases have changed."

    label: str
    first: date
    last: date
    before: tuple[int, int]  # the cases of this class, and all cases
    now: tuple[int, int]
    pending: int
    precision: PrecisionShift | None

    @property
    def is_rarer(self) -> bool:
        return self.now[0] / self.now[1] < self.before[0] / self.before[1]

    @property
    def may_be_late_labels(self) -> bool:
        """The pending cases, if all of one class, would close at least half of the gap."""
        usual, (hits, size) = self.before[0] / self.before[1], self.now
        nearest = (hits + self.pending * self.is_rarer) / (size + self.pending)
        return abs(nearest - hits / size) >= abs(usual - hits / size) / 2

    @classmethod
    def findings(cls, measured: Measurements, config: Config) -> Iterator[Finding]:
        """Raise nothing, since one night's measurements cannot show it. The nightly rules raise it."""
        return iter(())
