"""metrics.prom, for node_exporter's textfile collector. No sample has a timestamp, or it skips the file."""

import hashlib
import os
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, time
from pathlib import Path

from prometheus_client import Metric, generate_latest

from reportgen.render.formats.blocks import printable
from reportgen.render.formats.source import Files, Source
from reportgen.results.document import Results
from reportgen.results.estimate import Estimates
from reportgen.results.nights import Monitoring

HELP = {
    "passed": "1 if the run's exit code is 0; 0 if it has an alert, or fails its requirements or review.",
    "cases": "The cases measured.",
    "metric": "A metric's value, at the stated prevalence if there is one. An undefined one is left out.",
    "metric_low": "The lower limit of a metric's confidence interval.",
    "metric_high": "The upper limit of a metric's confidence interval.",
    "alert": "1 while an alert lasts. The metric `rows` is a night without any.",
    "pending_cases": "The night's cases whose label has not arrived.",
    "night_timestamp_seconds": "The reported night's date, as its midnight in UTC.",
}
Labels = dict[str, str]
Sample = tuple[str, Labels, float]


def write(source: Source) -> Files:
    results = source.document.results
    name = results.detail.settings.title or _name_for(source.origin or Path())
    return {"metrics.prom": generate_latest(_Gauges(results, name))}


def _name_for(origin: Path) -> str:
    """Name an untitled report. File names repeat across folders, and a repeated series is dropped."""
    place = Path(os.path.abspath(origin))  # noqa: PTH100  # a link such as `current/` outlasts its target
    return f"{place.stem}-{hashlib.sha256(bytes(place)).hexdigest()[:8]}"


@dataclass
class _Gauges:
    results: Results
    name: str

    def collect(self) -> list[Metric]:
        gauges = {name: Metric(f"reportgen_{name}", text, "gauge") for name, text in HELP.items()}
        report = {"report": self.name}
        for name, labels, value in _samples(self.results):
            shown = {key: printable(text) for key, text in (report | labels).items()}
            gauges[name].add_sample(gauges[name].name, shown, value)
        return [gauge for gauge in gauges.values() if gauge.samples]


def _samples(results: Results) -> Iterator[Sample]:
    yield "passed", {}, int(results.passes)
    for part in results.parts:
        yield from _measured(part)


def _measured(results: Results) -> Iterator[Sample]:
    nightly = results.detail.nightly
    for model in results.models:
        labels = {"model": model.name} | ({"window": "1"} if nightly else {})
        yield "cases", labels, model.n
        yield from _metrics(model.in_use, labels)
        for label, own in model.classes.items():
            yield from _metrics(own.metrics, labels | {"class": label})
    if nightly:
        yield from _nightly(nightly, {"model": results.models[0].name})


def _nightly(nightly: Monitoring, model: Labels) -> Iterator[Sample]:
    periods = {str(nights): period for nights, period in nightly.windows.items() if nights > 1}
    for window, period in (periods | ({"baseline": nightly.baseline} if nightly.baseline else {})).items():
        labels = model | {"window": window}
        yield "cases", labels, period.n
        yield from _metrics(period.metrics, labels)
        for label, recall in period.recalls.items():
            yield from _metrics({"recall": recall}, labels | {"class": label})
    yield "alert", model | {"metric": "rows"}, int(nightly.lacks_rows)
    for watch in nightly.all_watches:
        check = {"metric": watch.metric} | ({} if watch.label is None else {"class": watch.label})
        check |= {"column": watch.slice.column, "group": watch.slice.value} if watch.slice else {}
        yield "alert", model | check, int(watch.is_open)
    yield "pending_cases", model, nightly.pending
    yield "night_timestamp_seconds", model, datetime.combine(nightly.night, time(), UTC).timestamp()


def _metrics(estimates: Estimates, labels: Labels) -> Iterator[Sample]:
    for name, estimate in estimates.items():
        own = labels | {"metric": name}
        if not estimate.undefined:
            yield "metric", own, estimate.point
        for series, limit in (("metric_low", estimate.low), ("metric_high", estimate.high)):
            if limit is not None:
                yield series, own, limit
