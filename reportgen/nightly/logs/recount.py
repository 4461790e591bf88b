"""Whether a night's new count may replace the one in the history."""

from collections.abc import Mapping
from pathlib import PurePosixPath

import numpy as np

from reportgen.cases import Checksums
from reportgen.nightly.logs.inventory import Survivors
from reportgen.read.tables.spelling import cleaned
from reportgen.results.provenance import SourceFile
from reportgen.results.tallies import Tally

SAMPLED = 64


def sample_of(checksums: Checksums) -> dict[int, int]:
    """Some checksums, with how often each occurs: the lowest, and those at either end of each file.

    Rotation takes a whole file or its start, so it always takes one of the ends.
    """
    values, counts = np.unique(checksums.values, return_counts=True)
    starts = np.flatnonzero(np.diff(checksums.parts, prepend=-1))
    chosen = np.isin(values, checksums.values[np.concatenate([starts, starts - 1])])
    chosen[:SAMPLED] = True
    return dict(zip(values[chosen].tolist(), counts[chosen].tolist(), strict=True))


def count_to_keep(
    old: Tally, new: Tally, checksums: Mapping[str, Checksums], files: Survivors, is_reread: bool
) -> Tally:
    """Choose the count to keep. If `is_reread`, new settings may get fewer cases from the same files."""
    if is_reread and files.hold(old.files, new.files):
        return new
    has_cases = new.rows >= old.rows and _has_cases(old, new, checksums, files)
    if has_cases and (_has_labels(old, new, checksums, files) or _mends_join(old, new, files)):
        return new
    now = {part.setup.version: part for part in new.versions or [new]}
    if not old.version_as_typed:
        now = {version and cleaned(version): part for version, part in now.items()}
    versions = [_with_loss_noted(part, now.get(part.setup.version), not has_cases) for part in old.versions]
    return _with_loss_noted(old, new, not has_cases).model_copy(update={"versions": versions})


def _with_loss_noted(old: Tally, new: Tally | None, has_lost_cases: bool) -> Tally:
    in_logs = (new.rows, new.labelled) if new else (0, 0)
    return old.model_copy(update={"now_in_logs": in_logs, "has_lost_cases": has_lost_cases})


def _has_cases(old: Tally, new: Tally, checksums: Mapping[str, Checksums], files: Survivors) -> bool:
    kind = next((kind for kind in ("id", "output") if kind in old.checksums and kind in checksums), None)
    if kind and _includes(checksums[kind], old.checksums[kind]):
        return True
    before, now = _files(old, "predictions"), _files(new, "predictions")
    if not kind and new.rows == old.rows and _names(before) == _names(now):
        return True  # with no checksums to go by, these are taken to be labels written in place
    return files.hold(before, now)


def _has_labels(old: Tally, new: Tally, checksums: Mapping[str, Checksums], files: Survivors) -> bool:
    if new.labelled < old.labelled:
        return False
    if "labelled" not in old.checksums or "labelled" not in checksums:
        return True
    return _includes(checksums["labelled"], old.checksums["labelled"]) or files.hold(
        _files(old, "truth"), new.files
    )


def _mends_join(old: Tally, new: Tally, files: Survivors) -> bool:
    """Labels that were paired by the id alone may have been another night's."""
    if old.paired_by_time or not new.paired_by_time:
        return False
    before = _files(old, "truth")
    has_new_labels = {file.sha256 for file in _files(new, "truth")} - {file.sha256 for file in before}
    return bool(new.labelled and has_new_labels) or files.hold(before, new.files)


def _includes(checksums: Checksums, sample: Mapping[int, int]) -> bool:
    ordered, wanted = np.sort(checksums.values), list(sample)
    found = np.searchsorted(ordered, wanted, "right") - np.searchsorted(ordered, wanted, "left")
    return bool(np.all(found >= list(sample.values())))


def _files(tally: Tally, role: str) -> list[SourceFile]:
    return [file for file in tally.files if file.role == role]


def _names(files: list[SourceFile]) -> set[str]:
    return {PurePosixPath(file.name).name for file in files}
