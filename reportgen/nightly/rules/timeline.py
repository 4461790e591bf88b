"""Which nights make up the baseline, and where the model, its threshold or its task changed."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property
from itertools import compress, pairwise, takewhile

import numpy as np

from reportgen.config.nightly import Nightly
from reportgen.nightly.rules.answers import Answers
from reportgen.nightly.rules.label_share import held_nights
from reportgen.results.tallies import Change, Held, Setup, Tally
from reportgen.stats.arrays import Bools, Ints


@dataclass(frozen=True)
class Timeline:
    """The history up to the reported night."""

    night: date
    tallies: list[Tally]
    assessed: list[Tally]  # those whose labelled cases stand for them
    baseline: list[Tally]
    watched_from: date | None  # the night after a complete baseline
    watched: list[Tally]  # the assessed nights from then on
    changes: list[Change]
    held: dict[date, Held]
    answers: Answers  # of all the tallies
    start: date  # no earlier night is compared with
    baseline_nights: int
    whole: "Timeline | None"  # the same nights with every version's rows, if versions shared any

    @property
    def labelled_since_start(self) -> list[Tally]:
        return [tally for tally in self.tallies if tally.cells and tally.date >= self.start]

    @cached_property
    def is_since_start(self) -> Bools:
        return np.array([tally.date >= self.start for tally in self.tallies], bool)

    @cached_property
    def is_fair(self) -> Bools:
        return np.array([tally.date not in self.held for tally in self.tallies], bool)

    @cached_property
    def is_fair_by_class(self) -> Bools:
        """By night: each class's labelled cases stand for that class, so its recall is as counted."""
        return np.array(
            [t.date not in self.held or self.held[t.date].order == "class" for t in self.tallies], bool
        )

    def fair_by_class(self, first: date, last: date = date.max) -> list[Tally]:
        return [t for t in compress(self.tallies, self.is_fair_by_class) if first <= t.date <= last]

    @cached_property
    def versions(self) -> Ints:
        """The number of changes of model, version or threshold up to each tally."""
        changes = [change.date.toordinal() for change in self.changes]
        return np.searchsorted(changes, [tally.date.toordinal() for tally in self.tallies], "right")

    @property
    def tonight(self) -> Tally | None:
        return self.tallies[-1] if self.tallies and self.tallies[-1].date == self.night else None

    @property
    def latest_week(self) -> list[Tally]:
        """The week's watched nights or, if it has none, the last such week since the latest change."""
        last = self.watched[-1].date if self.watched else self.night
        return self.window(7, self.night) or self.window((self.night - last).days + 7, self.night)

    def window(self, nights: int, until: date, among: list[Tally] | None = None) -> list[Tally]:
        """Select the latest nights, by default among the watched ones, and never across a change."""
        changed = max((change.date for change in self.changes if change.date <= until), default=date.min)
        first = max(changed, date.fromordinal(until.toordinal() - nights + 1))
        return [t for t in (self.watched if among is None else among) if first <= t.date <= until]


def timeline_of(
    history: Iterable[Tally], night: date, settings: Nightly, undivided: Sequence[Tally] = ()
) -> Timeline:
    """A new model or threshold is held to the old baseline, since it may well be what got worse.

    If the history is one version's series, `undivided` holds the nights that it was taken from.
    """
    whole = timeline_of(undivided, night, settings) if any(t.versions for t in undivided) else None
    tallies = sorted((t for t in history if t.date <= night and t.rows), key=lambda tally: tally.date)
    start = settings.baseline_from if settings.baseline_from and settings.baseline_from <= night else date.min
    changes = sorted(_changes(tallies, whole.tallies if whole else []), key=lambda change: change.date)
    start = max([start, *(change.date for change in changes if change.what == "positive")])
    answers, nights = Answers.of(tallies), settings.baseline_nights
    held = {own.date: own for own in held_nights(tallies, answers, start, nights)}
    orders = {place: held[t.date].order for place, t in enumerate(tallies) if t.date in held}
    assessed = [tally for tally in tallies if tally.cells and tally.date not in held]
    baseline: list[Tally] = []
    for tally in (t for t in assessed if t.date >= start):
        if len(baseline) == nights:
            break
        if baseline and _is_retuned(baseline[-1].setup, tally.setup):
            baseline, start = [], tally.date
        baseline.append(tally)
    watched_from = baseline[-1].date + timedelta(1) if len(baseline) == nights else None
    watched = [tally for tally in assessed if watched_from and tally.date >= watched_from]
    return Timeline(
        night,
        tallies,
        assessed,
        baseline,
        watched_from,
        watched,
        changes,
        held,
        replace(answers, orders=orders),
        start,
        nights,
        whole,
    )


def _is_retuned(old: Setup, new: Setup) -> bool:
    """A new threshold for the same model restarts an unfinished baseline.

    A new model does not, or one that is retrained every week would never be checked.
    """
    is_same_model = (old.model, old.output, old.version) == (new.model, new.output, new.version)
    return is_same_model and old != new


def _changes(tallies: list[Tally], undivided: list[Tally]) -> Iterator[Change]:
    applied = {tally.setup.configured: tally.threshold.value for tally in tallies if tally.threshold}
    for earlier, later in pairwise(tallies):
        old, new = earlier.setup, later.setup
        if (old.model, old.output) != (new.model, new.output):
            before, after = (old.model, new.model) if old.model != new.model else (old.output, new.output)
            yield Change(date=later.date, what="model", before=before or None, after=after or None)
        if (old.threshold, old.direction) != (new.threshold, new.direction):
            before_cut, after_cut = (
                _cut(setup, applied.get(setup.configured), old.direction != new.direction)
                for setup in (old, new)
            )
            yield Change(date=later.date, what="threshold", before=before_cut, after=after_cut)
    for earlier, later in pairwise(tally for tally in tallies if tally.setup.version):
        if (before_version := earlier.setup.version) != (after_version := later.setup.version):
            arrived = _arrived(later, before_version, undivided)
            yield Change(
                date=later.date, what="version", before=before_version, after=after_version, arrived=arrived
            )
    for earlier, later in pairwise(tally for tally in tallies if tally.cells):
        if earlier.positive != later.positive:
            yield Change(date=later.date, what="positive", before=earlier.positive, after=later.positive)


def _arrived(tally: Tally, before: str | None, undivided: list[Tally]) -> date | None:
    """Find the first of the nights just before this one on which its version was the less busy newcomer."""
    earlier = (own for own in reversed(undivided) if own.date < tally.date)
    run = list(takewhile(lambda own: tally.setup.version in own.scored_by, earlier))
    return run[-1].date if run and all(before in own.scored_by for own in run) else None


def _cut(setup: Setup, applied: float | None, with_direction: bool) -> str | None:
    side = ("≥ " if setup.direction == "higher" else "≤ ") if with_direction else ""
    if setup.threshold is None:
        return None if applied is None else f"{side}{applied:.12g} (the default)"
    return f"{side}{setup.threshold:.12g}"
