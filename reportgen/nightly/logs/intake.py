"""Bringing the history up to date with the logs, reading as little of them as is safe."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from reportgen.cases import Dataset, NeedsAllLogs
from reportgen.config import Config
from reportgen.errors import ReportgenError
from reportgen.nightly.history.memory import Memory, SeenFile, State
from reportgen.nightly.history.owner import places_of, refuse_other_config
from reportgen.nightly.history.succession import digest_of, logs_digest
from reportgen.nightly.logs.backfill import with_outputs
from reportgen.nightly.logs.inventory import Survivors, identity, only_grew, survey, without_copies
from reportgen.nightly.logs.reader import Feed, Reader, latest_of
from reportgen.nightly.logs.recount import count_to_keep, sample_of
from reportgen.nightly.tallying import interval_settings, setup_of, tallies
from reportgen.nightly.trial import trial_settings
from reportgen.read import LogFiles, NoData, log_files, truth_files


@dataclass(frozen=True)
class Intake:
    memory: Memory
    night: date
    looks_back: bool  # a later night has been reported already
    dataset: Dataset | None  # what was read on this run
    unread: set[str]  # logs still being written, of which no night is known


def take_in(feed: Feed, memory: Memory) -> Intake:
    try:
        return _take_in(feed, memory, reads_all=False)
    except NeedsAllLogs:
        return _take_in(feed, memory, reads_all=True)


def _take_in(feed: Feed, memory: Memory, reads_all: bool) -> Intake:
    config = feed.config
    state, settings = state_for(config, memory), config.nightly
    paths = log_files(config, not memory.nights, feed.downloads)
    files = survey(paths, memory.files)
    feed, truth_paths = _with_truth(feed, memory)
    truth = survey(truth_paths, state.truth)
    reader = Reader(feed, state, paths, truth_paths, without_copies(files) if config.has_times else files)
    night = settings.night()

    if config.has_times:
        stale = _stale_nights(config, memory, truth_paths, truth)
        counted = {} if reads_all else memory.files
        known = {identity(name, seen) for name, seen in counted.items() if not seen.is_unfinished}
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
        night = night or latest_of({*memory.nights, *stale}, settings.today())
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
    # Another threshold can be applied to the scores again, but another model's columns are not read.
    setups = {day: setup for day, setup in setups.items() if setup.output == current.output}
    if config.has_times:
        reader.read_nights(set(setups))

    if not reads_all and state.label_times == "arrived" != reader.found.label_times:
        raise NeedsAllLogs  # every night that was paired by the id alone is in doubt

    if reader.dataset and not was_changed and memory.state.classes == state.classes:
        _refuse_new_task(memory, reader.dataset, config)
    nights, is_recount = dict(memory.nights), memory.state.reading != state.reading
    survivors = Survivors([paths, truth_paths], files | truth)
    if moved_to := reader.nights_read() - nights.keys() - stale:  # the times are now read in another way
        moved_from = setups.keys() - reader.nights_read()
        gone = {d for d in moved_from & nights.keys() if is_recount and survivors.hold(nights[d].files, ())}
        nights = {day: old for day, old in nights.items() if day not in gone}
        setups |= dict.fromkeys(sorted(moved_to), current)
    readable = {day: setup for day, setup in setups.items() if day in reader.nights_read()}
    for tally in tallies(reader.dataset, readable, config) if reader.dataset else ():
        old, checksums = nights.get(tally.date), reader.found.checksums.get(tally.date, {})
        samples = {kind: sample_of(each) for kind, each in checksums.items()}
        new = tally.model_copy(update={"checksums": samples, "paired_by_time": reader.found.pairs_by_time})
        is_other_task = old and old.cells and new.cells and old.positive != new.positive
        if not is_other_task or new.date in open_nights:
            nights[new.date] = count_to_keep(old, new, checksums, survivors, is_recount) if old else new

    update = {"truth": truth, "reported": state.reported if looks_back else night} | reader.learnt()
    if looks_back:
        update["positive"] = memory.state.positive
    state = state.model_copy(update=update | {"lacks_outputs": False})
    if memory.state.lacks_outputs and config.has_times:
        nights = with_outputs(nights, Reader(feed, state, paths, truth_paths, reader.files), config)
    learnt = {
        identity(name, seen): seen.model_dump(include={"nights", "is_unfinished"})
        for name, seen in reader.files.items()
    }
    files = {name: seen.model_copy(update=learnt[identity(name, seen)]) for name, seen in files.items()}
    return Intake(Memory(nights, files, state), night, looks_back, reader.dataset, reader.unread)


def _with_truth(feed: Feed, memory: Memory) -> tuple[Feed, LogFiles]:
    """Until the first labels come their folder is empty, and the logs are read with a blank truth."""
    config = feed.config
    try:
        return feed, truth_files(config, feed.downloads)
    except NoData:
        if memory.state.truth or not (config.truth and config.truth.path.is_dir()):
            raise
    blank = {"truth": "pending label"}
    predictions = {
        name: own.model_copy(update={"columns": own.columns.model_copy(update=blank)})
        for name, own in config.predictions.items()
    }
    alone = config.model_copy(update={"truth": None, "predictions": predictions})
    vars(alone).pop("models", None)  # cached
    return replace(feed, config=alone, fill={**feed.fill, blank["truth"]: None}), LogFiles({}, feed.downloads)


def _stale_nights(
    config: Config, memory: Memory, truth_paths: Mapping[str, Path], truth: Mapping[str, SeenFile]
) -> set[date]:
    """Find the nights to count again though their predictions are as they were."""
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


def state_for(config: Config, memory: Memory) -> State:
    zone, state = config.nightly.timezone, memory.state
    now = state.model_copy(
        update={
            "timezone": zone,
            "config": config.name,
            "config_places": places_of(config),
            "trial": trial_settings(config),
            "predictions": logs_digest(config),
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
    columns = model.columns.model_dump(
        include={"truth", "id", "count", "time", "version", "model"}, exclude_none=True
    )
    cuts = [(own.column, own.cuts) for slicing in config.slicings for own in (slicing, *slicing.crossed)]
    labels = (config.classes, config.abstain, config.missing, config.probabilities)
    read_as = config.read.model_dump(exclude_none=True)
    own_readings = (file.read.model_dump(exclude_none=True) for file in config.data_files)
    read_as |= {f"file {number}": own for number, own in enumerate(own_readings) if own}
    read_as |= {"repeats": "last"} if config.nightly.repeats == "last" else {}
    selections = [config.where, *(file.where for file in config.data_files), model.columns.ignore]
    read_as |= {"selections": selections} if any(selections) else {}
    return digest_of(repr([columns, cuts, labels, read_as, interval_settings(config)]))
