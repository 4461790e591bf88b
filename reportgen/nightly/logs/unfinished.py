"""Logs that are still being written. Their end waits only if something places it in a later night."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from reportgen.nightly.history.memory import SeenFile
from reportgen.nightly.logs.inventory import CHUNK, GZIP, UNREADABLE, unpacked

PARQUET, LONGEST_LINE, NAMES_COMPARED = b"PAR1", 2**20, 7
ABANDONED_AFTER = timedelta(1)  # without a write
DATE_IN_NAME = re.compile(r"(?<!\d)(20\d\d)(?:[-_/]|/month=)?(\d\d)(?:[-_/]|/day=)?(\d\d)")
TIME = re.compile(rb"\d{4}-\d\d-\d\d(?:[T ]\d\d(?::\d\d(?::\d\d(?:\.\d+)?)?)?(?:Z|[+-]\d\d:?\d\d)?)?")


@dataclass(frozen=True)
class Ending:
    whole: int  # how many bytes can be read now
    is_torn: bool = False  # others follow them
    # The earliest and latest night that the torn line may belong to.
    nights: tuple[date, date] = (date.min, date.max)

    def may_be_after(self, night: date) -> bool:
        return self.nights[1] > night


def ending_of(name: str, path: Path, seen: SeenFile, zone: str, night: date) -> Ending | None:
    """Find how much of a log is whole, or None if it can only be read as it is."""
    size = seen.size
    with suppress(OSError), path.open("rb") as file:
        start = file.read(len(PARQUET))
        offset = file.seek(max(size - LONGEST_LINE, 0))
        end = file.read(size - offset)
        if start.startswith(GZIP):
            may_wait = (_date_in(name) or night) > night or is_still_written(name, seen, zone, night)
            return Ending(0, is_torn=True) if may_wait and not _unpacks(path) else None
        if PARQUET.startswith(start):
            return None if size > len(PARQUET) and end.endswith(PARQUET) else Ending(0, is_torn=True)
        if b"\0" not in end and (b"\n" in end or not offset):
            before, _, line = end.rpartition(b"\n")
            if not line.strip():
                return Ending(size - len(line))
            # A line that is torn before its time follows on from the one before it.
            times = TIME.findall(line) or TIME.findall(before.rpartition(b"\n")[2])
            nights = list(_possible_nights(times[0].decode(), ZoneInfo(zone))) if len(times) == 1 else []
            return Ending(
                size - len(line), True, (min(nights, default=date.min), max(nights, default=date.max))
            )
    return None


def is_later(name: str, ending: Ending, files: Mapping[str, SeenFile], night: date) -> bool:
    """Tell whether the torn end is shown to come after the night: by its time, its log's rows or its name."""
    earliest = [ending.nights[0], *files[name].nights, _earliest_by_name(name, files)]
    return ending.may_be_after(night) and max(earliest) > night


def is_still_written(name: str, seen: SeenFile, zone: str, night: date) -> bool:
    """Tell whether a log with no date in its name was written to lately, and after the night ended."""
    if _date_in(name) or isinstance(seen.modified, str):  # an object in S3 appears whole or not at all
        return False
    written = datetime.fromtimestamp(seen.modified / 1e9, ZoneInfo(zone))
    return written.date() > night and abs(datetime.now(UTC) - written) < ABANDONED_AFTER


def _earliest_by_name(name: str, files: Mapping[str, SeenFile]) -> date:
    """A log may be named after the day of its export, so the latest others show what a name means."""
    firsts = {own: seen.nights[0] for own, seen in files.items() if seen.nights}
    dated = sorted((day, first) for own, first in firsts.items() if (day := _date_in(own)))
    leads = [day - first for day, first in dated[-NAMES_COMPARED:]]
    named = _date_in(name)
    return named - max(timedelta(0), *leads) if named and leads else date.min


def _date_in(name: str) -> date | None:
    for year, month, day in reversed(DATE_IN_NAME.findall(name)):
        with suppress(ValueError):
            return date(int(year), int(month), int(day))
    return None


def _possible_nights(text: str, zone: ZoneInfo) -> Iterator[date]:
    with suppress(ValueError, OverflowError):
        time = datetime.fromisoformat(text)
        if time.tzinfo is None:  # its offset may have been cut off
            yield time.date()
        yield time.replace(tzinfo=time.tzinfo or UTC).astimezone(zone).date()


def _unpacks(path: Path) -> bool:
    with suppress(*UNREADABLE), unpacked(path) as file:
        while file.read(CHUNK):
            pass
        return True
    return False
