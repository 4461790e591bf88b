"""A run without a history takes the model as it now is for the baseline, so it must be a first run."""

from pathlib import Path

from reportgen.config import Config
from reportgen.errors import Location, ReportgenError
from reportgen.nightly.history.memory import Memory
from reportgen.nightly.publish import last_reported
from reportgen.nightly.trial import has_own_history, trial_settings


def refuse_lost_history(config: Config, folder: Path, memory: Memory) -> None:
    is_first = config.nightly.first_run
    if is_first or memory != Memory() or (trial_settings(config) and has_own_history(config, memory)):
        return
    if is_first is False:
        evidence = "`nightly.first_run` is false"
    elif night := last_reported(folder, config.name):
        evidence = f"{folder} holds the report for {night}"
    else:
        return
    path = config.history_path
    fix = (
        "restore it, or correct `nightly.history`\n"
        "to start afresh, run once with `--first-run`: the baseline is then taken from the logs that remain, "
        "even if the model had already got worse"
    )
    what = f"the history is {'empty' if path.exists() else 'missing'}, but {evidence}"
    raise ReportgenError(what, Location(str(path)), fix)


def needless_declaration(config: Config, memory: Memory) -> list[str]:
    """Warn of a declaration that has been left in place, since it would let a lost history through."""
    if not config.nightly.first_run or memory == Memory():
        return []
    return [
        "this is no first run: the history exists, and is kept; remove `--first-run` or `nightly.first_run`, "
        "or a lost history will go unnoticed"
    ]
