"""The Python interface. It never prints or exits: bad input raises ReportgenError."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from reportgen import pipeline
from reportgen.api.frames import with_frames_saved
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
) -> Report:
    """Write the report that a config file describes, as `reportgen run` does."""
    if not isinstance(config, str | PathLike):
        raise ReportgenError("`run` takes the path of a config", fix="for settings in Python, use `evaluate`")
    chosen = None if formats is None else checked_formats(formats, "formats")
    loaded = load_config(Path(config))
    folder = loaded.output.folder(Path(config)) if out is None else Path(out)
    results, rendered = pipeline.run(loaded, folder, loaded.output.formats if chosen is None else chosen)
    announce(rendered)
    return Report(results, loaded)


def evaluate(predictions: pd.DataFrame | str | PathLike[str] | Mapping[str, Any], **settings: Any) -> Report:
    """Measure and judge predictions without writing a report.

    `settings` are config keys. Wherever a config names a file, a DataFrame may stand instead.
    """
    with scratch_folder() as scratch:
        config = config_from(with_frames_saved({"predictions": predictions, **settings}, scratch))
        results, answers = pipeline.evaluate_for(config, config.output.formats)
        return Report(results, config, answers)
