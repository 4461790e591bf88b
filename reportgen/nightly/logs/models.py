"""Taking in the logs of each model, each into its own part of the history."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import date, timedelta
from pathlib import Path

from reportgen.cases import Dataset
from reportgen.config import Config, of_model
from reportgen.errors import ReportgenError
from reportgen.nightly.history.memory import NOTIFYING, Memory, State
from reportgen.nightly.history.succession import by_model, reads_same_logs
from reportgen.nightly.logs.intake import Intake, state_for, take_in
from reportgen.nightly.logs.inventory import identity, survey
from reportgen.nightly.logs.reader import Feed, Reader, latest_of
from reportgen.read import LogFiles, log_files
from reportgen.read.tables.spelling import group_key
from reportgen.results.tallies import Tally
from reportgen.scratch import scratch_folder

OWNER = ("timezone", "config", "config_places", "trial")  # the fields of State that say whose history it is
AWAITS_LABELS = timedelta(28)  # after a model has left stacked logs


@dataclass(frozen=True)
class Intakes:
    shared: Memory  # all but the counts of the models in use; with only one model, it has those too
    models: dict[str, Memory]  # those in use, in the config's order
    configs: dict[str, Config]  # each names one model
    night: date
    looks_back: bool  # a later night has been reported already
    datasets: list[Dataset]  # what was read on this run
    unread: list[str]  # logs still being written, of which no night is known

    def memory(self, states: Mapping[str, State]) -> Memory:
        """Put the history together again, with new states for some models."""
        models = {name: replace(own, state=states.get(name, own.state)) for name, own in self.models.items()}
        if self.shared.state.is_side_by_side:
            kept = {name: _with_shared_state(State(), own) for name, own in models.items()}
            return replace(self.shared, models=self.shared.models | kept)
        (only,) = models.values()
        return replace(only, models=self.shared.models)


def take_in_models(config: Config, memory: Memory) -> Intakes:
    is_side_by_side = config.awaits_models or len(config.models) > 1
    with scratch_folder() as downloads:
        before = memory if memory.state.is_side_by_side else Memory(state=_shared(memory.state))
        shared, found = _discover(config, before, downloads) if config.awaits_models else (before, [])
        names = _names(config, memory, found)
        stored = by_model(memory, {name: of_model(config, name) for name in names}, config)
        feeds = {name: _feed(config, name, stored, downloads) for name in names}
        # A model that is new to stacked logs is in none that has been searched before.
        is_searched = config.awaits_models and before.state.reading == shared.state.reading
        fresh = Memory(files=before.files if is_searched else {})
        models = {name: _with_shared_state(memory.state, stored.get(name, fresh)) for name in names}
        newest = max((day for own in models.values() for day in own.nights), default=date.min)
        active = [
            name
            for name, own in models.items()
            if not config.awaits_models
            or name in found
            or newest - max(own.nights, default=newest) <= AWAITS_LABELS
        ]
        night, intakes = _on_one_night({name: feeds[name] for name in active}, models, config)
    models |= {name: intake.memory for name, intake in intakes.items()}
    first = next(iter(intakes.values())).memory.state
    update = {key: getattr(first, key) for key in OWNER} | {"is_side_by_side": is_side_by_side}
    retired = {name: own for name, own in stored.items() if name not in names}
    shared = Memory({}, shared.files, shared.state.model_copy(update=update), retired)
    if not is_side_by_side:
        models = {name: _with_shared_state(shared.state, own, *NOTIFYING) for name, own in models.items()}
    return Intakes(
        shared,
        models,
        {name: feed.config for name, feed in feeds.items()},
        night,
        any(intake.looks_back for intake in intakes.values()),
        [intake.dataset for intake in intakes.values() if intake.dataset],
        sorted({name for intake in intakes.values() for name in intake.unread}),
    )


def _shared(state: State) -> State:
    return State(**{key: getattr(state, key) for key in (*OWNER, *NOTIFYING)})


def _with_shared_state(shared: State, own: Memory, *more: str) -> Memory:
    update = {key: getattr(State(), key) for key in NOTIFYING}
    update |= {key: getattr(shared, key) for key in (*OWNER, *more)}
    return replace(own, state=own.state.model_copy(update=update))


def _names(config: Config, memory: Memory, found: list[str]) -> list[str]:
    if not config.awaits_models:
        return list(config.models)
    known = [name for name, own in memory.models.items() if reads_same_logs(own, config)]
    spellings = {
        group_key(name): name for name in reversed([*known, *filter(None, [config.baseline]), *found])
    }
    if not spellings:
        fix = "run again once they have some, or list the models under `predictions`"
        raise ReportgenError(
            "the logs have no rows, so they name no model", config.at("columns", "model"), fix
        )
    return sorted(spellings.values(), key=lambda name: (name != config.baseline, name))


def _discover(config: Config, memory: Memory, downloads: Path) -> tuple[Memory, list[str]]:
    """Find the models in the stacked logs that have not been searched yet."""
    state = state_for(config, Memory(state=memory.state))
    logs = log_files(config, not memory.state.config, downloads)
    searched = memory.files if state.reading == memory.state.reading else {}
    files, known = survey(logs, searched), {identity(*file) for file in searched.items()}
    reader = Reader(Feed(config, downloads, _fill(config, [])), state, logs, LogFiles({}, downloads), files)
    found = reader.models({name for name, seen in files.items() if identity(name, seen) not in known})
    return replace(memory, files=files, state=state), found


def _feed(config: Config, name: str, stored: Mapping[str, Memory], downloads: Path) -> Feed:
    """Other models' outputs in the same logs are no concern of this one, even after they have retired."""
    own = of_model(config, name)
    model = own.models[name]
    beside = [m for other, m in config.models.items() if other != name and m.file == model.file]
    retired = [m for other, m in stored.items() if other not in config.models and reads_same_logs(m, own)]
    theirs = {column for other in beside for column in other.columns.outputs}
    theirs |= {
        column for other in retired for t in other.nights.values() for column in t.setup.output.split(", ")
    }
    ignored = sorted(theirs - {"", *model.columns.outputs}) if model.columns.outputs else []
    counted = stored[name].nights.values() if name in stored else ()
    return Feed(of_model(config, name, ignored), downloads, _fill(config, counted), bool(ignored))


def _fill(config: Config, counted: Iterable[Tally]) -> dict[str, str | None]:
    """Older logs may lack a column: they are then of no version, and the baseline model's."""
    fill: dict[str, str | None] = {}
    has_versions = any(tally.versions or tally.setup.version for tally in counted)
    for model in config.models.values():
        fill |= {model.columns.version: None} if model.columns.version and has_versions else {}
        fill |= {model.columns.model: config.baseline} if model.columns.model and config.baseline else {}
    return fill


def _on_one_night(
    feeds: Mapping[str, Feed], models: Mapping[str, Memory], config: Config
) -> tuple[date, dict[str, Intake]]:
    """Take in each model's logs. `latest` is the latest night of any of them."""

    def taken(name: str, night: date | None) -> Intake:
        own = feeds[name].config
        dated = own.model_copy(update={"nightly": own.nightly.model_copy(update={"date": night or "latest"})})
        return take_in(replace(feeds[name], config=dated), models[name])

    night = config.nightly.night()
    intakes = {name: taken(name, night) for name in feeds}
    night = night or latest_of((i.night for i in intakes.values() if i.memory.nights), config.nightly.today())
    return night, {name: own if own.night == night else taken(name, night) for name, own in intakes.items()}
