"""The figures of one report, each drawn once however often it is shown or saved."""

import io
import logging
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from reportgen.render.figures import bands, curves, flow, forest, grades, outcomes, reliability, style, trend
from reportgen.render.figures.cohorts import by_cohort
from reportgen.render.figures.embedding import data_uri
from reportgen.render.figures.fonts import fonts_for, registered

KINDS: dict[str, Callable[..., Figure]] = {
    "icon_array": outcomes.icon_array,
    "confusion_matrix": outcomes.confusion_matrix,
    "grade_offsets": grades.grade_offsets,
    "flow": flow.flow,
    "roc": curves.roc,
    "precision_recall": curves.precision_recall,
    "trade_off": curves.trade_off,
    "scores_by_class": curves.scores_by_class,
    "by_class": forest.by_class,
    "by_group": forest.by_group,
    "by_subgroup": forest.by_subgroup,
    "differences": forest.differences,
    "calibration": bands.calibration,
    "calibration_by_class": reliability.by_class,
    "decision_curve": bands.decision_curve,
    "over_prevalence": bands.over_prevalence,
    "by_cohort": by_cohort,
    "trend": trend.trend,
}
# Without a date or a maker's name, the same figure gives the same bytes.
METADATA: dict[str, dict[str, None]] = {
    "svg": {"Date": None, "Creator": None, "Format": None, "Type": None},
    "pdf": {"CreationDate": None, "Creator": None, "Producer": None},
    "png": {"Software": None},
}
PRINT_DPI = 300
_SETTINGS_LOCK = threading.RLock()  # matplotlib's settings are global


@dataclass(frozen=True)
class Drawing:
    """A figure that is yet to be drawn. Templates pass it on, and never get hold of the figure."""

    _draw: Callable[[], Figure]


class Gallery:
    def __init__(self, user_texts: Iterable[str]) -> None:
        self.fonts = fonts_for(user_texts)
        self.figures: dict[str, Figure] = {}
        self._images: dict[str, str] = {}

    @staticmethod
    def plot(kind: str, *args: Any, **words: Any) -> Drawing:
        return Drawing(partial(KINDS[kind], *args, **words))

    def image(self, key: str, drawing: Drawing) -> str:
        """The figure as a data URI."""
        if key not in self._images:
            with self._our_settings():
                self.figures[key] = drawing._draw()
                svg = self._saved(key, "svg")
            self._images[key] = data_uri(svg.decode())
        return self._images[key]

    def saved(self, key: str, kind: str) -> bytes:
        with self._our_settings():
            return self._saved(key, kind)

    def _saved(self, key: str, kind: str) -> bytes:
        file = io.BytesIO()
        self.figures[key].savefig(file, format=kind, dpi=PRINT_DPI, metadata=METADATA[kind])
        return file.getvalue()

    @contextmanager
    def _our_settings(self) -> Iterator[None]:
        defaults: Any = {key: value for key, value in matplotlib.rcParamsDefault.items() if key != "backend"}
        log = logging.getLogger("matplotlib.font_manager")
        with _SETTINGS_LOCK, registered(self.fonts) as families, warnings.catch_warnings():
            # Missing glyphs are reported once, with a font to install; fallback fonts lack our weights.
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
            level = log.level
            log.setLevel(logging.ERROR)
            try:
                with matplotlib.rc_context(defaults | style.SETTINGS | {"font.family": families}):
                    yield
            finally:
                log.setLevel(level)
