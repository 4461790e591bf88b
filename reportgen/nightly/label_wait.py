"""How long the labels usually take. The history does not say when they came, but the earlier reports do."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path
from statistics import median

from reportgen.folder import RESULTS
from reportgen.results.nights import LabelWait

LOOK_BACK = 56  # nights
FEWEST_REPORTS = 14  # enough to hold two weekends, or two weekly batches


def unlabelled_run(nights: Iterable[tuple[date, int, int]]) -> list[date]:
    """Give the nights that await labels after the last that has any. Each has its labelled and pending."""
    nights = list(nights)
    last = max((day for day, labelled, _ in nights if labelled), default=date.min)
    return sorted({day for day, _, pending in nights if pending and day > last})


def earlier_runs(folder: Path | None, night: date) -> Iterator[list[date]]:
    """Give that run as each earlier report saw it."""
    return (unlabelled_run(nights) for _, nights in _earlier_reports(folder, night, every=1))


def usual_shares(folder: Path | None, night: date) -> dict[int, float]:
    """Give the share of a night's cases that has a label, by its age, as this weekday's reports saw it."""
    seen = defaultdict(list)
    for reported, nights in _earlier_reports(folder, night, every=7):
        for day, labelled, pending in nights:
            if labelled + pending:
                seen[(reported - day).days].append(labelled / (labelled + pending))
    return {age: median(shares) for age, shares in seen.items()}


def _earlier_reports(
    folder: Path | None, night: date, every: int
) -> Iterator[tuple[date, list[tuple[date, int, int]]]]:
    for back in range(LOOK_BACK, 0, -every) if folder else ():
        day = night - timedelta(back)
        with suppress(OSError, ValueError, LookupError, TypeError):
            stored = json.loads(Path(folder or "", str(day), RESULTS).read_bytes())
            volumes = stored["detail"]["nightly"]["volumes"]
            yield (
                day,
                [(date.fromisoformat(v["date"]), int(v["labelled"]), int(v["pending"])) for v in volumes],
            )


def label_wait(run: Sequence[date], earlier: Iterable[Sequence[date]]) -> LabelWait | None:
    """Compare the present run with those that have ended, if enough reports show what is usual."""
    if not run:
        return None
    ended = [own for own in earlier if run[0] not in own]
    # A report that was made in hindsight awaits nothing, and so does not show the lag.
    waits = [own for own in ended if own]
    # A run grows until a batch ends it. The longest may have been a stall.
    peaks = sorted({own[0]: len(own) for own in sorted(waits, key=len)}.values())
    if len(waits) >= FEWEST_REPORTS and len(peaks) > 1:
        usual = peaks[-2]
        # A lag that varies is allowed one night more.
        varies = sum(len(own) == usual for own in waits) < 0.75 * len(ended)
        return LabelWait(first=run[0], nights=len(run), usual=usual, is_overdue=len(run) > usual + varies)
    is_unheard_of = len(ended) >= FEWEST_REPORTS and not waits
    return LabelWait(first=run[0], nights=len(run), usual=0, is_overdue=False) if is_unheard_of else None
