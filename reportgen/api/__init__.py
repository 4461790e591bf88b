"""The Python interface. It never prints or exits: bad input raises ReportgenError."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any, NoReturn

import pandas as pd

from reportgen import pipeline
from reportgen.api.arrays import BY_NAME, arrays_as_table
from reportgen.api.frames import with_frames_saved
from reportgen.api.messages import in_python_terms
from reportgen.api.report import Report, announce
from reportgen.config import checked_formats, config_from, load_config
from reportgen.errors import ReportgenError
from reportgen.scratch import scratch_folder

__all__ = ["Report", "evaluate", "run"]


def run(
    config: str | PathLike[str],
    *,
    out: str | PathLike[str] | None = None,
    formats: Iterable[str] | None = None,
    **settings: Any,
) -> Report:
    """Write the report that a config file describes, as `reportgen run` does.

    Each of `settings` replaces a key of the config, as `--set` does.
    """
    if not isinstance(config, str | PathLike):
        raise ReportgenError("`run` takes the path of a config", fix="for settings in Python, use `evaluate`")
    chosen = None if formats is None else checked_formats(formats, "formats")
    with scratch_folder() as scratch:
        loaded = load_config(Path(config), values=with_frames_saved(settings, scratch))
        folder = loaded.output.folder(Path(config)) if out is None else Path(out)
        results, rendered = pipeline.run(loaded, folder, loaded.output.formats if chosen is None else chosen)
    announce(rendered)
    return Report(results, loaded)


def evaluate(
    predictions: pd.DataFrame | str | PathLike[str] | Mapping[str, Any] | None = None,
    *unnamed: NoReturn,
    y_true: Any = None,
    y_pred: Any = None,
    y_score: Any = None,
    sample_weight: Any = None,
    **settings: Any,
) -> Report:
    """Measure and judge predictions without writing a report.

    Give a table as `predictions`, or arrays as scikit-learn takes them, which are paired by position.
    `settings` are config keys. Wherever a config names a file, a DataFrame may stand instead.
    """
    if unnamed:
        raise ReportgenError("`evaluate` takes arrays only by name", fix=f"name them, {BY_NAME}")
    with scratch_folder() as scratch:
        if predictions is None:
            with in_python_terms():
                table = arrays_as_table(y_true, y_pred, y_score, sample_weight, settings, scratch)
                return _evaluated(table, scratch)
        if any(array is not None for array in (y_true, y_pred, y_score, sample_weight)):
            fix = "pass every array by name, as in `y_true=…`; or name a table's columns with `columns`"
            raise ReportgenError("`evaluate` takes either `predictions` or arrays, not both", fix=fix)
        return _evaluated({"predictions": predictions, **settings}, scratch)


def _evaluated(settings: dict[str, Any], scratch: Path) -> Report:
    config = config_from(with_frames_saved(settings, scratch))
    results, answers = pipeline.evaluate_for(config, config.output.formats)
    return Report(results, config, answers)
