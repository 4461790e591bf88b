"""What `run` and `evaluate` return."""

import html
import json
import warnings
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from reportgen import pipeline
from reportgen.api import tables
from reportgen.api.flat import flat_metrics
from reportgen.config import Config, checked_formats
from reportgen.render import Answers, nightly_pages
from reportgen.render.document import Document
from reportgen.rendered import Rendered
from reportgen.results.document import Results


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
        return tables.metrics(self._results)

    @property
    def class_metrics(self) -> pd.DataFrame:
        """A row for each model, class or label, and metric."""
        return tables.class_metrics(self._results)

    @property
    def requirements(self) -> pd.DataFrame:
        """A row for each requirement that was judged, with its limit, its figures and its outcome."""
        return tables.requirements(self._results)

    @property
    def results(self) -> dict[str, Any]:
        """The contents of results.json."""
        return dict(json.loads(self._results.to_json()))

    def as_flat_dict(self) -> dict[str, float]:
        """Give the metrics, their differences from the baseline and all limits, under keys for trackers."""
        return flat_metrics(self._results)

    def assert_met(self) -> None:
        """Raise AssertionError, with the headline, unless the requirements are shown to be met."""
        __tracebackhide__ = True  # pytest then points at the caller's line
        results = self._results
        if results.verdict is None:
            raise AssertionError(f"Nothing is required, so nothing is met: set `require`.\n{self!r}")
        is_red = results.headline is not None and results.headline.tone == "red"
        if results.verdict != "met" or is_red:
            raise AssertionError(repr(self))
        if not results.passes:
            box = "amber box" if results.detail.settings.review.fail is True else "held release"
            raise AssertionError(f"{self!r}\nThe requirements are met, but `review.fail` lets no {box} pass.")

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
