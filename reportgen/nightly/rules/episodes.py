"""When each of a check's alerts began and ended."""

from collections.abc import Sequence
from datetime import date, timedelta

from reportgen.nightly.rules.timeline import Timeline
from reportgen.results.watches import Episode, Raised
from reportgen.stats.change_point import Rise

NEWS_FOR = timedelta(28)  # before the last run; an alert that only a recount finds further back is history


def episodes_of(
    rises: Sequence[Rise],
    days: Sequence[date],
    raised: Sequence[Raised],
    timeline: Timeline,
    needs_labels: bool,
) -> list[Episode]:
    """An alert keeps the dates that runs gave it, though later labels or a roll-back would move them."""
    night = timeline.night
    awaits_labels = needs_labels and any(tally.pending for tally in timeline.tallies[-1:])
    starts = [*(days[rise.shown_by.last] for rise in rises), night]
    episodes, earliest = [], timeline.start
    for rise, start, next_start in zip(rises, starts, starts[1:], strict=False):
        shown = None if rise.ended is None else days[rise.ended]
        same = [
            own for own in raised if earliest <= own.began < (shown or date.max) and start <= own.last_open
        ]
        latest = max(same, key=lambda own: own.last_open, default=None)
        # An end that the labels no longer bear out stays on record, and a new alert follows it.
        undone = [
            Episode(began=own.began, ended=own.ended)
            for own in same
            if own.ended and own.ended < night and not (shown and own is latest)
        ]
        episodes += undone
        same = [own for own in same if not undone or own.began > undone[-1].began]
        began, ended = min((own.began for own in same), default=night if undone else start), shown
        if shown and latest and latest.ended and latest.ended <= night:
            ended = min(latest.ended, next_start)
        elif shown and latest and latest.open_on and latest.open_on <= night:
            # The history does not say when labels came, so a skipped night is not credited with late ones.
            is_late = awaits_labels or (needs_labels and shown <= latest.open_on)
            ended = max(shown, min(night if is_late else latest.open_on + timedelta(1), next_start))
        recovered = shown if shown and ended and shown < ended else None
        episodes.append(Episode(began=began, ended=ended, recovered=recovered, resumes=bool(undone)))
        earliest = ended or earliest
    return episodes


def with_telling(alert: Raised, raised: Sequence[Raised], night: date, reported: date | None) -> Raised:
    """Mark an end that no run has told on its own night, since that was skipped or its labels were late.

    `reported` is the latest night that an earlier run reported on.
    """
    if not (alert.ended and reported):
        return alert
    same = (own for own in raised if own.key == alert.key and own.began < alert.ended)
    known = max(
        (own for own in same if alert.began <= own.last_open), key=lambda own: own.began, default=None
    )
    if known and known.ended:
        return alert.model_copy(update={"told_late": known.told_late, "was_missed": known.was_missed})
    is_news = alert.ended < night if known else alert.ended > reported - NEWS_FOR
    if is_news and reported <= night:
        return alert.model_copy(update={"told_late": night, "was_missed": not known})
    return alert
