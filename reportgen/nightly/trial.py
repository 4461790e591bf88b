"""A run whose `--set` changes what is counted or judged is a trial, and leaves the real records alone."""

from pathlib import Path

from reportgen.config import Config
from reportgen.config.source import FILE_KEYS
from reportgen.nightly.history.memory import Memory
from reportgen.nightly.publish import INDEX

# With the keys under them, and the paths of `predictions` and `truth`. Every other key makes a trial.
HARMLESS = (
    *("report", "title", "because", "wording", "style", "templates", "output", "release", "dask"),
    "provenance",
    *("nightly.date", "nightly.history", "nightly.first_run", "nightly.notify_env", "nightly.renamed_from"),
)


def trial_settings(config: Config) -> dict[str, str]:
    """The keys that make this run a trial, with their values."""
    return {".".join(path): value for path, value in config.overrides.items() if not _is_harmless(path)}


def _is_harmless(path: tuple[str, ...]) -> bool:
    if path[0] in ("predictions", "truth"):
        within = path[1:-1] if path[-1] == "file" else path[1:]
        return len(within) <= 1 and not set(within) & set(FILE_KEYS)
    return path[0] in HARMLESS or ".".join(path[:2]) in HARMLESS


def has_own_history(config: Config, memory: Memory) -> bool:
    """Whether `--set` names a history that is new, or that the same trial began."""
    is_named = ("nightly", "history") in config.overrides
    return is_named and (not memory.state.config or memory.state.trial == trial_settings(config))


def is_real_folder(config: Config, folder: Path) -> bool:
    """Whether ordinary runs write their reports there."""
    is_chosen = ("output", "dir") in config.overrides
    is_default = config.file and not is_chosen and folder == config.output.folder(config.file)
    return bool(is_default) or (folder / INDEX).exists()
