"""The figures of one report, each drawn once, when a format first needs it."""

import io
import logging
import re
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
from reportgen.rendered import MapAll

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
ADDRESS = re.compile(r'(?<=<img src=")figure:(\d+)')
_SETTINGS_LOCK = threading.RLock()  # matplotlib's settings are global


@dataclass(frozen=True)
class Drawing:
    """A figure that is yet to be drawn. Templates pass it on, and never get hold of the figure."""

    _draw: Callable[[], Figure]


class Gallery:
    def __init__(self, user_texts: Iterable[str], map_all: MapAll = map) -> None:
        self.fonts, self._map_all = fonts_for(user_texts), map_all
        self.drawings: dict[str, Drawing] = {}
        self._figures: dict[str, Figure] = {}
        self._uris: dict[str, str] = {}

    @staticmethod
    def plot(kind: str, *args: Any, **words: Any) -> Drawing:
        return Drawing(partial(KINDS[kind], *args, **words))

    def image(self, key: str, drawing: Drawing) -> str:
        """Take a drawing in, and give an address that stands for it until `embedded` is called."""
        self.drawings.setdefault(key, drawing)
        return f"figure:{list(self.drawings).index(key)}"

    def embedded(self, html: str) -> str:
        """Put each figure, as a data URI, in the place of its address."""
        keys = list(self.drawings)
        new = list(
            dict.fromkeys(keys[int(n)] for n in ADDRESS.findall(html) if keys[int(n)] not in self._uris)
        )
        with self._our_settings():
            self._uris.update(zip(new, self._map_all(self._uri, new), strict=True))
        return ADDRESS.sub(lambda found: self._uris[keys[int(found[1])]], html)

    def saved(self, key: str, kind: str) -> bytes:
        with self._our_settings():
            return self._saved(key, kind)

    def _uri(self, key: str) -> str:
        return data_uri(self._saved(key, "svg").decode())

    def _saved(self, key: str, kind: str) -> bytes:
        if key not in self._figures:
            self._figures[key] = self.drawings[key]._draw()
        file = io.BytesIO()
        self._figures[key].savefig(file, format=kind, dpi=PRINT_DPI, metadata=METADATA[kind])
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
