"""A night's statements and figures, arranged for the templates."""

from datetime import date
from typing import Literal

from reportgen.judge.statements import Statement
from reportgen.judge.statements.night import night_status
from reportgen.judge.statements.night_checks import SingledOut, check_states, place_of_drop
from reportgen.judge.statements.night_notes import GroupsFell, Withdrawn, counts_kept, setup_changes
from reportgen.render.numbers import percent
from reportgen.results.document import Results
from reportgen.results.nights import Monitoring, Period
from reportgen.results.watches import ByGroup

TONE_CLASSES = {"red": "not_met", "amber": "inconclusive", "green": "met", "plain": "plain"}


class NightView:
    def __init__(self, results: Results, nightly: Monitoring) -> None:
        self.nightly, self.status = nightly, night_status(results)
        self.tone = TONE_CLASSES[self.status.tone]
        self.checks, self.kept = check_states(nightly), counts_kept(nightly)
        changes = setup_changes(nightly)
        # Of the versions, which may come every week, only the latest is told of.
        older_versions = [own for own in changes if own.change.what == "version"][1:]
        self.changes = [own for own in changes if own not in older_versions]
        # A new model often comes with a new threshold.
        self.latest_changes = [own for own in nightly.changes if own.date == nightly.changes[-1].date]

    @property
    def asides(self) -> list[Statement]:
        """List what the index of nights adds to the heading."""
        noted = [
            own for own in (*self.status.notes, *self.status.news) if isinstance(own, Withdrawn | GroupsFell)
        ]
        places = [
            place for place in map(place_of_drop, self.nightly.still_fallen) if isinstance(place, SingledOut)
        ]
        return [*noted, *places[:1]]

    @property
    def by_group(self) -> list[ByGroup]:
        """List one table for each check: its alert's, or once that is back, that of the groups still low."""
        falls = {fall.key: fall for fall in self.nightly.group_falls}
        alerts = [own for own in self.nightly.open if own.groups and not (own.back and own.key in falls)]
        return [*alerts, *(fall for key, fall in falls.items() if all(own.key != key for own in alerts))]

    @property
    def columns(self) -> list[tuple[str, Period | None, bool]]:
        """List each period of the first table, and whether it holds as many nights as its name says."""
        spans = {"night": 1} if self.nightly.is_filling else {"month": 28, "week": 7, "night": 1}
        periods = ((name, self.nightly.windows.get(nights), nights) for name, nights in spans.items())
        named = [(name, own, own is not None and own.nights == nights) for name, own, nights in periods]
        return [("baseline", self.nightly.baseline, False), *named]

    @property
    def columns_with_fall(self) -> list[int]:
        """Give the lengths of the periods whose figures lag behind a check that is back."""
        backs = [own.back.first for own in self.nightly.fallen if own.back]
        windows = self.nightly.windows
        return [n for n in (28, 7) if n in windows and any(windows[n].first < day for day in backs)]

    @property
    def short_week_from(self) -> date | None:
        """Give the first night of the week's figures, if that is not six nights ago."""
        week = self.nightly.windows.get(7)
        return week.first if week and (self.nightly.night - week.first).days < 6 else None

    def span(self, first: date, last: date) -> Literal["tonight", "week", "since", "one_night", "nights"]:
        """Name the briefest way to refer to some nights."""
        if last != self.nightly.night:
            return "one_night" if first == last else "nights"
        if first == last:
            return "tonight"
        week = self.nightly.windows.get(7)
        return "week" if week and (week.first, week.nights) == (first, 7) else "since"

    @staticmethod
    def read_differently(share: float, other: float) -> bool:
        return percent(share) != percent(other)
