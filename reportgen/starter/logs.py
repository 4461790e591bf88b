"""What a nightly config needs beside the usual: its logs, their times and versions, and its night."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from pathlib import Path
from statistics import median_high
from zoneinfo import ZoneInfo

from reportgen import nightly
from reportgen.cases import Dataset
from reportgen.config import Config
from reportgen.config.fixes import as_yaml
from reportgen.config.nightly import Nightly
from reportgen.errors import ReportgenError
from reportgen.read.column_names import words
from reportgen.read.notes import some
from reportgen.read.survey import LogColumns, log_columns, night_spans, offset_times
from reportgen.scratch import scratch_folder
from reportgen.starter.doubts import answered
from reportgen.starter.draft import Ask, Draft, model_names
from reportgen.stats.proportions import clopper_pearson

# The starts of words in a column's name, from the likeliest to mean when a row was scored.
SCORED = ("scor", "predict", "infer", "log", "request", "event", "timestamp", "ts", "time", "creat")
NOT_SCORED = ("label", "truth", "outcome", "review", "resolv", "confirm", "updat", "birth", "dob", "train")
VERSION = frozenset({"version", "ver", "revision", "checkpoint"})
OF_A_MODEL = VERSION | {"model", "classifier", "id"}
COMPLETE = 0.95  # of the usual share of labels
LIVE_DAYS = 7  # logs that end longer ago are an old export
# The first that fits the logs' offsets is taken, so a zone comes before those that match it for half a year.
ZONES = (
    *("UTC", "America/New_York", "America/Chicago", "America/Denver", "America/Los_Angeles"),
    *("America/Sao_Paulo", "America/Mexico_City", "Europe/London", "Europe/Paris", "Europe/Athens"),
    *("Europe/Moscow", "Africa/Lagos", "Africa/Johannesburg", "Asia/Dubai", "Asia/Kolkata", "Asia/Bangkok"),
    *("Asia/Shanghai", "Asia/Tokyo", "Australia/Sydney", "Pacific/Auckland"),
)


def as_one_feed(logs: Sequence[Path], out: Path) -> Path | None:
    """Name a folder or pattern for files that hold different nights, as a shell's `logs/*` gives them."""
    ends = Draft(model_names([min(logs), max(logs)]))
    if not (times := _shared_times(log_columns(ends.config()))):
        return None
    ends.settings["columns"] = {"time": times[0]}
    with suppress(ReportgenError):  # one file alone may not settle the order of day and month
        one, other = night_spans(ends.config())
        if one == other or max(one[0], other[0]) < min(one[1], other[1]):
            return None
    folder = Path(os.path.commonpath([file.absolute() for file in logs]))
    inside = {file for file in folder.rglob("[!.]*") if file.is_file()}
    if inside <= {file.absolute() for file in logs} and not out.absolute().is_relative_to(folder):
        return folder
    patterns = {re.sub(r"\d([\d_.-]*\d)?", "*", str(file.absolute().relative_to(folder))) for file in logs}
    if len(patterns) > 1:
        what = f"{some(map(str, logs))} hold different nights, so they look like one model's logs"
        raise ReportgenError(what, fix="name a folder that holds only the logs, or a pattern in quotes")
    return folder / patterns.pop()


def set_log_columns(draft: Draft, ask: Ask | None) -> None:
    found = answered(draft, ask, log_columns)
    times = _shared_times(found)
    versions = [
        name for name in found[0].names if words(name) & VERSION and all(name in f.names for f in found)
    ]
    columns, notes = {}, []
    if len(times) > 1 and ask:
        times = [times[ask("Which column says when each row was scored?", times)]]
    if times:
        columns["time"] = times[0]
        notes.append("when each row was scored" + f" (a guess; or {some(times[1:])})" * (len(times) > 1))
    else:
        draft.hints.append("# No column of times was found, so each run takes the whole input for one night.")
        draft.hints.append("# If there is one, name it under `columns` as `time`.")
    if own := [name for name in versions if words(name) <= OF_A_MODEL]:
        columns["version"] = max(own, key=lambda name: "model" in words(name))
        notes.append("the version of the model that scored it" if times else "the model's version")
    else:
        column = as_yaml(versions[0]) if versions else "COLUMN"
        draft.hints.append(
            f"# If the logs give the model's version, add `version: {column}` under `columns`."
        )
    if columns:
        draft.settings["columns"] = draft.settings.get("columns", {}) | columns
        draft.comments["columns"] = ", and ".join(notes)
    if times:
        _set_timezone(draft)


def _set_timezone(draft: Draft) -> None:
    """Let nights begin at the logs' own midnight."""
    times = offset_times(replace(draft, settings=draft.settings | {"report": "nightly"}).config())
    fits = (z for z in ZONES if all(t.astimezone(ZoneInfo(z)).utcoffset() == t.utcoffset() for t in times))
    if (zone := next(fits, "UTC")) == "UTC":
        hint = "Nights run from midnight UTC. To change that, add `timezone` to `nightly`"
    else:
        draft.settings["nightly"] = {"timezone": zone}
        hint = "`timezone` is a guess from the offsets in the logs. If it is wrong, change it"
    draft.hints.append(f"# {hint} before the first run.")


def _shared_times(found: Sequence[LogColumns]) -> list[str]:
    """List the columns that may say when a row was scored, the likeliest first."""

    def rank(name: str) -> int:
        ranks = (n for n, start in enumerate(SCORED) if any(word.startswith(start) for word in words(name)))
        return next(ranks, len(SCORED))

    times = [name for name in found[0].times if all(name in own.times for own in found)]
    return sorted(
        (name for name in times if not any(w.startswith(NOT_SCORED) for w in words(name))), key=rank
    )


def read_logs(config: Config) -> Dataset:
    """Read as a first run would, in which a case without a label is pending."""
    with scratch_folder() as scratch:
        own = {
            "timezone": config.nightly.timezone,
            "history": str(scratch / "history.sqlite"),
            "date": "latest" if config.has_times else "yesterday",
        }
        datasets, _ = nightly.evaluate(config.model_copy(update={"nightly": Nightly.model_validate(own)}))
    if not datasets:
        raise ReportgenError(
            "the logs have no rows yet", config.at("predictions"), "run this once they have some"
        )
    return replace(datasets[0], samples=tuple(cases for own in datasets for cases in own.samples))


def set_night(draft: Draft, dataset: Dataset, out: Path) -> None:
    """Choose the night, and keep a history apart from other configs'.

    A live feed gets its latest night however late its labels are, since some checks need none.
    """
    settings = draft.settings.setdefault("nightly", {})
    settings["history"] = f"{out.stem}-history.sqlite"
    config = draft.config()
    if not (config.has_times and dataset.logs):
        return
    today = config.nightly.today()
    last = max((night for night in dataset.logs.nights if night <= today), default=max(dataset.logs.nights))
    complete = _last_complete(dataset, last)
    late = "; labels that come late count when they arrive" * (complete != last)
    if (today - last).days <= LIVE_DAYS and min(dataset.logs.nights) < today:
        settings["date"] = _days_ago((today - last).days)
        draft.comments["nightly"] = f"`date` is the night to report on{late}"
    else:
        settings["date"] = "latest" if complete in (None, last) else str(complete)
        draft.comments["nightly"] = f"on a schedule, write `date: yesterday`{late}"


def _last_complete(dataset: Dataset, last: date) -> date | None:
    assert dataset.logs
    totals = {day: own.totals for day, own in dataset.logs.nights.items() if own.totals.used and day <= last}
    if not totals:
        return None
    counts = {day: (own.used, own.used + own.pending) for day, own in sorted(totals.items())}
    earlier = list(counts.values())[: (len(counts) + 1) // 2]
    usual = median_high(labelled / cases for labelled, cases in earlier)
    return max(day for day, own in counts.items() if clopper_pearson(*own, 0.99)[1] >= COMPLETE * usual)


def _days_ago(days: int) -> str:
    return f"{days} days ago" if days > 1 else "yesterday"
