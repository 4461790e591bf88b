"""Bringing the history up to date with the logs, reading as little of them as is safe."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from reportgen.cases import Dataset, Found, NeedsAllLogs, Resume
from reportgen.config import Config
from reportgen.errors import ReportgenError
from reportgen.nightly.history.memory import Memory, SeenFile, State
from reportgen.nightly.history.owner import places_of, refuse_other_config
from reportgen.nightly.logs.inventory import (
    Survivors,
    identity,
    only_grew,
    rotated_copies,
    survey,
    without_copies,
)
from reportgen.nightly.logs.recount import sample_of, successor
from reportgen.nightly.tallying import interval_settings, setup_of, tallies
from reportgen.nightly.trial import trial_settings
from reportgen.read import NoData, log_files, read, truth_files
from reportgen.results.provenance import Provenance
from reportgen.results.tallies import Setup
from reportgen.tasks import BinaryTask


@dataclass(frozen=True)
class Intake:
    memory: Memory
    night: date
    looks_back: bool  # a later night has been reported already
    dataset: Dataset  # what was read on this run


def take_in(config: Config, memory: Memory) -> Intake:
    try:
        return _take_in(config, memory, reads_all=False)
    except NeedsAllLogs:
        return _take_in(config, memory, reads_all=True)


def _take_in(config: Config, memory: Memory, reads_all: bool) -> Intake:
    state, settings = _state_for(config, memory), config.nightly
    paths = log_files(config, required=not memory.nights)
    files = survey(paths, memory.files)
    truth_paths = truth_files(config)
    truth = survey(truth_paths, state.truth)
    reader = _Reader(config, state, paths, without_copies(files) if config.has_times else files)
    night = settings.night()

    if config.has_times:
        stale = _stale_nights(config, memory, truth_paths, truth)
        known = set() if reads_all else {identity(*file) for file in memory.files.items()}
        names = {name for name, seen in reader.files.items() if identity(name, seen) not in known}
        # An older history may have paired labels with other nights' rows. One log shows whether it could.
        is_in_doubt = (
            config.truth and memory.state.config and not memory.state.config_places and not reads_all
        )
        if is_in_doubt and reader.files:
            names.add(max(reader.files, key=lambda name: reader.files[name].nights[-1:]))
        reader.read(names)
        if is_in_doubt and reader.found.has_label_times:
            raise NeedsAllLogs
        stale |= reader.nights_read()
        night = night or _latest({*memory.nights, *stale}, settings.today())
    else:
        assert night, "the config refuses `latest`"
        reader.read(set(files), night)
        stale = reader.nights_read()

    # A date still to come is a slip, which must not make every real night look like a past one.
    looks_back = state.reported is not None and night < state.reported <= settings.today()
    # A changed config applies from the reported night on. The nights before it keep the model that they had.
    current, was_changed = setup_of(config), memory.state.positive != state.positive
    open_nights = set() if looks_back else {day for day in memory.nights if day >= night}
    if config.has_times:
        stale |= {day for day in open_nights if was_changed or memory.nights[day].setup.configured != current}
    setups = {}
    for day in sorted(stale):
        old = memory.nights.get(day)
        setups[day] = current if old is None or day in open_nights else old.setup.configured
    setups = {day: setup for day, setup in setups.items() if _is_same_model(setup, current)}
    if config.has_times:
        reader.read_nights(set(setups))

    if not reads_all and state.label_times == "arrived" != reader.found.label_times:
        raise NeedsAllLogs  # every night that was paired by the id alone is in doubt

    if not was_changed and memory.state.classes == state.classes:
        _refuse_new_task(memory, reader.dataset, config)
    nights, is_recount = dict(memory.nights), memory.state.reading != state.reading
    survivors = Survivors(paths | truth_paths, files | truth)
    if moved_to := reader.nights_read() - nights.keys() - stale:  # the times are now read in another way
        moved_from = setups.keys() - reader.nights_read()
        gone = {d for d in moved_from & nights.keys() if is_recount and survivors.hold(nights[d].files, ())}
        nights = {day: old for day, old in nights.items() if day not in gone}
        setups |= dict.fromkeys(sorted(moved_to), current)
    readable = {day: setup for day, setup in setups.items() if day in reader.nights_read()}
    for counted in tallies(reader.dataset, readable, config) if readable else ():
        old, checksums = nights.get(counted.date), reader.found.checksums.get(counted.date, {})
        samples = {kind: sample_of(each) for kind, each in checksums.items()}
        new = counted.model_copy(update={"checksums": samples, "paired_by_time": reader.found.pairs_by_time})
        is_other_task = old and old.cells and new.cells and old.positive != new.positive
        if not is_other_task or new.date in open_nights:
            nights[new.date] = successor(old, new, checksums, survivors, is_recount) if old else new

    update = {"truth": truth, "reported": state.reported if looks_back else night} | reader.learnt()
    if looks_back:
        update["positive"] = memory.state.positive
    nights_in = {identity(name, seen): seen.nights for name, seen in reader.files.items()}
    files = {
        name: seen.model_copy(update={"nights": nights_in[identity(name, seen)]})
        for name, seen in files.items()
    }
    return Intake(Memory(nights, files, state.model_copy(update=update)), night, looks_back, reader.dataset)


class _Reader:
    """Holds the latest reading, and learns from each which nights its files hold."""

    def __init__(
        self, config: Config, state: State, paths: dict[str, Path], files: dict[str, SeenFile]
    ) -> None:
        self._config, self._state, self.files = config, state, dict(files)
        self._paths, self.found = paths, Found(state.label_times)
        self._names: set[str] = set()
        self.dataset = Dataset(BinaryTask(()), (), Provenance())

    def read(self, names: set[str], night: date = date.min) -> None:
        if not names:
            return
        copies = rotated_copies({name: self._paths[name] for name in names}) if self._config.has_times else {}
        state = self._state
        resume = Resume(
            files=frozenset(names - copies.keys()),
            night=night,
            labels=tuple(state.labels),
            day_first=state.day_first,
            label_times=state.label_times,
            is_every_log=names == self.files.keys(),
            found=Found(state.label_times),
        )
        try:
            self.dataset, self._names, self.found = read(self._config, resume=resume), names, resume.found
        except NoData:
            return
        assert self.dataset.logs
        held: dict[str, list[date]] = {name: [] for name in names}
        for day, rows in sorted(self.dataset.logs.nights.items()):
            for name in rows.files & names:
                held[name].append(day)
        held |= {name: held[original] for name, original in copies.items()}
        self.files |= {name: self.files[name].model_copy(update={"nights": held[name]}) for name in names}

    def read_nights(self, nights: set[date]) -> None:
        """A night is counted afresh from every file that holds a part of it."""
        names = {name for name, seen in self.files.items() if nights.intersection(seen.nights)}
        if not names <= self._names:
            self._state = self._state.model_copy(update=self.learnt())
            self.read(names)

    def nights_read(self) -> set[date]:
        return set(self.dataset.logs.nights) if self.dataset.logs else set()

    def learnt(self) -> dict[str, object]:
        logs = self.dataset.logs
        if not logs:
            return {}
        return {
            "labels": list(logs.labels),
            "day_first": logs.day_first,
            "label_times": self.found.label_times,
        }


def _stale_nights(
    config: Config, memory: Memory, truth_paths: Mapping[str, Path], truth: Mapping[str, SeenFile]
) -> set[date]:
    """Those to count again though their predictions are as they were."""
    in_logs = {day for seen in memory.files.values() for day in seen.nights}
    before = memory.state.truth
    if memory.state.reading != _reading(config) or not only_grew(truth_paths, truth, before):
        return in_logs
    stale = in_logs - memory.nights.keys()  # deleted from the history by hand
    if {seen.sha256 for seen in truth.values()} - {seen.sha256 for seen in before.values()}:
        stale |= {day for day, tally in memory.nights.items() if tally.pending or tally.now_in_logs}
        stale |= in_logs if config.nightly.repeats == "last" else set()  # a new label may correct an old one
    return stale


def _refuse_new_task(memory: Memory, dataset: Dataset, config: Config) -> None:
    """One stray label would make the task multiclass for good, and throw the baseline away."""
    labelled = [tally for _, tally in sorted(memory.nights.items()) if tally.cells]
    if labelled and labelled[-1].task.has_positive_class and not dataset.task.has_positive_class:
        strays = ", ".join(
            repr(label) for label in dataset.task.classes[:12] if label not in memory.state.labels
        )
        what = f"the history has two classes, and the logs now have more: {strays}"
        fix = "correct the logs; or list every class under `classes`, which starts a new baseline"
        raise ReportgenError(what, config.at("predictions"), fix)


def _latest(nights: set[date], today: date) -> date:
    return max((day for day in nights if day <= today), default=max(nights, default=today))


def _is_same_model(one: Setup, other: Setup) -> bool:
    """Another threshold can be applied to the scores again, but another model's columns are not read."""
    return one.output == other.output


def _state_for(config: Config, memory: Memory) -> State:
    (model,), zone, state = config.models.values(), config.nightly.timezone, memory.state
    now = state.model_copy(
        update={
            "timezone": zone,
            "config": config.name,
            "config_places": places_of(config),
            "trial": trial_settings(config),
            "predictions": _digest(model.file.written),
            "reading": _reading(config),
            "positive": list(config.positive),
            "classes": config.classes,
            "labels": state.labels if state.classes == config.classes else [],
            "label_times": state.label_times if state.reading == _reading(config) else None,
        }
    )
    refuse_other_config(config, memory, now)
    if state.timezone not in (None, zone):
        what = f"the history's nights run from midnight in {state.timezone}, not in {zone}"
        fix = f"keep `timezone: {state.timezone}`, or name a new file as `nightly.history`"
        raise ReportgenError(what, config.at("nightly", "timezone"), fix)
    return now


def _reading(config: Config) -> str:
    (model,) = config.models.values()
    columns = model.columns.model_dump(include={"truth", "id", "count", "time", "version"}, exclude_none=True)
    cuts = [(slicing.column, slicing.cuts) for slicing in config.slicings]
    labels = (config.classes, config.abstain, config.missing, config.probabilities)
    read_as = config.read.model_dump(exclude_none=True)
    own_readings = (file.read.model_dump(exclude_none=True) for file in config.data_files)
    read_as |= {f"file {number}": own for number, own in enumerate(own_readings) if own}
    read_as |= {"repeats": "last"} if config.nightly.repeats == "last" else {}
    selections = [config.where, *(file.where for file in config.data_files), model.columns.ignore]
    read_as |= {"selections": selections} if any(selections) else {}
    return _digest(repr([columns, cuts, labels, read_as, interval_settings(config)]))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
