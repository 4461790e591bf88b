"""Which nights make up the baseline, and where the model, its threshold or its task changed."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import pairwise

from reportgen.config.nightly import Nightly
from reportgen.nightly.rules.label_share import held_nights
from reportgen.results.tallies import Change, Held, Setup, Tally


@dataclass(frozen=True)
class Timeline:
    """The history up to the reported night."""

    night: date
    tallies: list[Tally]
    assessed: list[Tally]  # those with enough labels
    baseline: list[Tally]
    watched_from: date | None  # the night after a complete baseline
    watched: list[Tally]  # the assessed nights from then on
    changes: list[Change]
    held: dict[date, Held]

    @property
    def tonight(self) -> Tally | None:
        return self.tallies[-1] if self.tallies and self.tallies[-1].date == self.night else None

    def latest_watched(self, until: date) -> date | None:
        """Find the latest watched night within a week. Its findings stand until another is assessed."""
        week = self.window(7, until)
        return week[-1].date if week else None

    def window(self, nights: int, until: date, among: list[Tally] | None = None) -> list[Tally]:
        """Select the latest nights, by default among the watched ones, and never across a change."""
        changed = max((change.date for change in self.changes if change.date <= until), default=date.min)
        first = max(changed, date.fromordinal(until.toordinal() - nights + 1))
        return [t for t in (self.watched if among is None else among) if first <= t.date <= until]


def timeline_of(history: Iterable[Tally], night: date, settings: Nightly) -> Timeline:
    """A new model or threshold is held to the old baseline, since it may well be what got worse."""
    tallies = sorted((t for t in history if t.date <= night and t.rows), key=lambda tally: tally.date)
    start = settings.baseline_from if settings.baseline_from and settings.baseline_from <= night else date.min
    changes = sorted(_changes(tallies), key=lambda change: change.date)
    start = max([start, *(change.date for change in changes if change.what == "positive")])
    held = {own.date: own for own in held_nights(tallies)}
    assessed = [tally for tally in tallies if tally.cells and tally.date not in held]
    baseline: list[Tally] = []
    for tally in (t for t in assessed if t.date >= start):
        is_filling = len(baseline) < settings.baseline_nights
        if baseline and is_filling and tally.setup != baseline[0].setup:
            baseline = [tally]
        elif is_filling:
            baseline.append(tally)
    watched_from = baseline[-1].date + timedelta(1) if len(baseline) == settings.baseline_nights else None
    watched = [tally for tally in assessed if watched_from and tally.date >= watched_from]
    return Timeline(night, tallies, assessed, baseline, watched_from, watched, changes, held)


def _changes(tallies: list[Tally]) -> Iterator[Change]:
    for earlier, later in pairwise(tallies):
        old, new = earlier.setup, later.setup
        if (old.model, old.output) != (new.model, new.output):
            before, after = (old.model, new.model) if old.model != new.model else (old.output, new.output)
            yield Change(date=later.date, what="model", before=before or None, after=after or None)
        if (old.threshold, old.direction) != (new.threshold, new.direction):
            before_cut, after_cut = (_cut(setup, old.direction != new.direction) for setup in (old, new))
            yield Change(date=later.date, what="threshold", before=before_cut, after=after_cut)
    for earlier, later in pairwise(tally for tally in tallies if tally.cells):
        if earlier.positive != later.positive:
            yield Change(date=later.date, what="positive", before=earlier.positive, after=later.positive)


def _cut(setup: Setup, with_direction: bool) -> str | None:
    if setup.threshold is None:
        return None
    side = ("≥ " if setup.direction == "higher" else "≤ ") if with_direction else ""
    return f"{side}{setup.threshold:.12g}"
