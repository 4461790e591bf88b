"""What `run` and `evaluate` return."""

import html
import json
import math
import warnings
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from reportgen import pipeline
from reportgen.config import Config, checked_formats
from reportgen.render import Answers, Rendered, nightly_pages
from reportgen.render.document import Document
from reportgen.results.document import Results

METRIC_COLUMNS = ["model", "metric", "value", "low", "high", "method"]


class Report:
    def __init__(self, results: Results, config: Config, answers: Answers | None = None) -> None:
        self._results, self._config, self._answers = results, config, answers

    @property
    def verdict(self) -> Literal["met", "inconclusive", "not_met"] | None:
        """The worst outcome of the requirements; None if there are none."""
        return self._results.verdict

    @property
    def metrics(self) -> pd.DataFrame:
        """A row for each model and metric. An undefined value, or a missing interval, is NaN."""
        rows = [
            (model.name, name, estimate.point, *(estimate.limits or (math.nan, math.nan)), estimate.method)
            for model in self._results.models
            for name, estimate in model.metrics.items()
        ]
        return pd.DataFrame(rows, columns=METRIC_COLUMNS)

    @property
    def results(self) -> dict[str, Any]:
        """The contents of results.json."""
        return dict(json.loads(self._results.to_json()))

    def save(self, out: str | PathLike[str], formats: Iterable[str] | None = None) -> list[Path]:
        """Write results.json and these formats, by default the config's, and return the files."""
        chosen = self._config.output.formats if formats is None else checked_formats(formats, "formats")
        rendered = pipeline.save(self._results, Path(out), chosen, self._config.own_templates, self._answers)
        announce(rendered)
        return [Path(out, name) for name in rendered.files]

    def __repr__(self) -> str:
        results = self._results
        return nightly_pages.summary(results) if results.detail.nightly else Document(results).summary

    def _repr_html_(self) -> str:
        """Show the report in a frame, so that its styles and the notebook's stay apart."""
        page = Document(self._results, self._config.own_templates).page()
        # Without this, a link within the report would load the notebook into the frame.
        page = page.replace("<head>", '<head><base href="about:srcdoc">', 1)
        look = "width: 100%; height: 48rem; border: 1px solid #d5dae1"
        frame = f'title="Report" sandbox="allow-scripts" style="{look}"'
        return f'<iframe {frame} srcdoc="{html.escape(page)}"></iframe>'


def announce(rendered: Rendered) -> None:
    for warning in rendered.warnings:
        warnings.warn(warning, stacklevel=3)
    if rendered.failures:
        raise rendered.failures[0]
