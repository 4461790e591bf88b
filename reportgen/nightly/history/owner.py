"""A history belongs to one config, which it knows by where the config's file is."""

import os
from contextlib import suppress
from pathlib import Path

from reportgen.config import Config
from reportgen.errors import Location, ReportgenError
from reportgen.nightly.history.memory import Memory, State
from reportgen.nightly.tallying import setup_of


def places_of(config: Config) -> list[str]:
    """Give the config's path from the root and from the history, which may move alone or with it."""
    if config.file is None:
        return []
    file = config.file.parent.resolve() / config.file.name
    places = [file]
    with suppress(ValueError):  # on another drive
        places.append(Path(os.path.relpath(file, config.history_path.parent.resolve())))
    return [place.as_posix() for place in places]


def refuse_other_config(config: Config, memory: Memory, now: State) -> None:
    """Refuse a history that belongs to another config. `now` is the state that this config would store."""
    before = memory.state
    if not before.config:
        return
    if config.file is None:  # settings from Python, which only read the history
        if config.nightly.history or before.predictions == now.predictions:
            return
    elif _is_owner(config, config.file, memory, now):
        return
    other = (
        before.config_places[0] if before.config == config.name and before.config_places else before.config
    )
    fix = (
        f"give this config its own, as in `nightly: {{history: {Path(config.name).stem}-history.sqlite}}`\n"
        "if this is that config, renamed or moved, run it once with "
        f"`--set nightly.renamed_from={before.config}`"
    )
    raise ReportgenError(f"this history belongs to {other}", Location(str(config.history_path)), fix)


def _is_owner(config: Config, file: Path, memory: Memory, now: State) -> bool:
    before, folder = memory.state, config.history_path.parent.resolve()
    if config.nightly.renamed_from and Path(config.nightly.renamed_from).name == before.config:
        return True
    if not before.config_places and before.config == config.name:  # an older history knows only the name
        return True
    places = [folder / place for place in before.config_places]
    places = places or [folder / before.config, file.parent / before.config]
    present = [place for place in places if place.is_file()]
    if any(map(file.samefile, present)):
        return True
    (model,) = config.models.values()
    written = model.file.written
    is_redeployed = before.config == config.name and (Path(written).is_absolute() or "://" in written)
    return (is_redeployed or not present) and _counts_alike(config, memory, now)


def _counts_alike(config: Config, memory: Memory, now: State) -> bool:
    before = memory.state
    is_same = all(getattr(before, key) == getattr(now, key) for key in ("predictions", "reading", "positive"))
    return is_same and (not memory.nights or memory.latest_setup == setup_of(config))
