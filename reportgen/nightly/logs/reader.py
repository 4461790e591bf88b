"""Reading some of a model's logs, and learning which nights each holds."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import TypeVar

from reportgen.cases import Dataset, Found, Resume
from reportgen.config import Config
from reportgen.errors import ReportgenError
from reportgen.nightly.history.memory import SeenFile, State
from reportgen.nightly.logs.inventory import rotated_copies
from reportgen.nightly.logs.unfinished import Ending, ending_of, is_later, is_still_written
from reportgen.read import LogFiles, NoData, models_in_logs, read

T = TypeVar("T")


@dataclass(frozen=True)
class Feed:
    """One model's logs, with a config that names no other model."""

    config: Config
    downloads: Path  # a folder for this run's copies of S3 objects
    fill: Mapping[str, str | None] = field(default_factory=dict)  # these two are as in Resume
    shares_logs: bool = False


def latest_of(nights: Iterable[date], today: date) -> date:
    """Choose the night that `latest` means. A date still to come is a slip."""
    days = list(nights)
    return max((day for day in days if day <= today), default=max(days, default=today))


class Reader:
    """Reads some logs at a time, and keeps the latest dataset and the nights in each file."""

    def __init__(
        self, feed: Feed, state: State, logs: LogFiles, truth: LogFiles, files: Mapping[str, SeenFile]
    ) -> None:
        self._feed, self._config, self._state = feed, feed.config, state
        self._logs, self._truth, self.files = logs, truth, dict(files)
        self.found = Found(state.label_times)
        self.names: set[str] = set()
        self.dataset: Dataset | None = None
        self.unread: set[str] = set()  # logs still being written, of which no night is known

    def read(self, names: set[str], night: date = date.min) -> None:
        """Read some logs. `night` is that of every row, when there is no time column."""
        endings = self._endings(names)
        self._without_torn_ends(lambda ends: self._read(names, ends, night), endings)
        settings = self._config.nightly
        days = (day for seen in self.files.values() for day in seen.nights)
        reported = settings.night() or latest_of(days, settings.today())
        doubtful = {
            name
            for name, end in endings.items()
            if self.files[name].is_unfinished and not is_later(name, end, self.files, reported)
        }
        self.unread |= {
            name
            for name in doubtful
            if not endings[name].whole
            and is_still_written(name, self.files[name], settings.timezone, reported)
        }
        if doubtful := doubtful - self.unread:
            self._read(names, {name: end for name, end in endings.items() if name not in doubtful}, night)

    def read_nights(self, nights: set[date]) -> None:
        """A night is counted afresh from every file that holds a part of it."""
        if not (names := self.files_with(nights)) <= self.names:
            self._state = self._state.model_copy(update=self.learnt())
            self.read(names)

    def files_with(self, nights: set[date]) -> set[str]:
        return {name for name, seen in self.files.items() if nights.intersection(seen.nights)}

    def models(self, names: set[str]) -> list[str]:
        """List the values of `columns.model` in some logs."""

        def listed(endings: Mapping[str, Ending]) -> list[str]:
            resume = self._resume(names, endings, date.min)
            try:
                return models_in_logs(self._config, resume) if resume.files else []
            except NoData:
                return []

        return self._without_torn_ends(listed, self._endings(names))

    def nights_read(self) -> set[date]:
        return set(self.dataset.logs.nights) if self.dataset and self.dataset.logs else set()

    def learnt(self) -> dict[str, object]:
        logs = self.dataset and self.dataset.logs
        if not logs:
            return {}
        return {
            "labels": list(logs.labels),
            "day_first": logs.day_first,
            "label_times": self.found.label_times,
        }

    def _endings(self, names: set[str]) -> dict[str, Ending]:
        """Find where to stop in each log, unless its last line may only be the reported night's."""
        if not self._config.has_times:
            return {}
        zone, night = self._config.nightly.timezone, self._config.nightly.night() or date.min
        found = {name: ending_of(name, self._logs[name], self.files[name], zone, night) for name in names}
        return {name: end for name, end in found.items() if end and end.may_be_after(night)}

    @staticmethod
    def _without_torn_ends(reading: Callable[[Mapping[str, Ending]], T], endings: Mapping[str, Ending]) -> T:
        """Read without the torn ends; or with them, if that fails, as it does for one JSON document."""
        try:
            return reading(endings)
        except ReportgenError as error:
            if not any(end.is_torn for end in endings.values()):
                raise
            try:
                return reading({name: end for name, end in endings.items() if not end.is_torn})
            except ReportgenError:
                raise error from None

    def _resume(self, names: set[str], endings: Mapping[str, Ending], night: date) -> Resume:
        state, lengths = self._state, {name: end.whole for name, end in endings.items()}
        chosen = frozenset(name for name in names if lengths.get(name) != 0)
        return Resume(
            files=chosen,
            night=night,
            labels=tuple(state.labels),
            day_first=state.day_first,
            label_times=state.label_times,
            is_every_log=names == self.files.keys(),
            found=Found(state.label_times),
            lengths=lengths,
            downloaded=self._logs.downloaded(chosen) | self._truth.downloaded(self._truth if chosen else ()),
            fill=self._feed.fill,
            shares_logs=self._feed.shares_logs,
        )

    def _read(self, names: set[str], endings: Mapping[str, Ending], night: date) -> None:
        copies = rotated_copies({name: self._logs[name] for name in names}) if self._config.has_times else {}
        resume = self._resume(names, endings, night)
        resume = replace(resume, files=resume.files - copies.keys())
        for name in names:
            is_unfinished = name in endings and endings[name].is_torn
            self.files[name] = self.files[name].model_copy(update={"is_unfinished": is_unfinished})
        if not resume.files:
            return
        try:
            self.dataset, self.names, self.found = read(self._config, resume=resume), names, resume.found
        except NoData:
            return
        assert self.dataset.logs
        held: dict[str, list[date]] = {name: [] for name in names}
        for day, rows in sorted(self.dataset.logs.nights.items()):
            for name in rows.files & names:
                held[name].append(day)
        held |= {name: held[original] for name, original in copies.items()}
        self.files |= {name: self.files[name].model_copy(update={"nights": held[name]}) for name in names}
