"""The metrics as one flat mapping, under keys that MLflow and other experiment trackers accept."""

import hashlib
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from reportgen.api.tables import figures
from reportgen.results.document import Results
from reportgen.results.estimate import Estimates

LONGEST_NAME = 80  # so that a model, a class and a metric fit in MLflow's 250 characters


def flat_metrics(results: Results) -> dict[str, float]:
    flat: dict[str, float] = {}
    models = _key_parts([model.name for model in results.models])
    for model in results.models:
        prefix = f"{models[model.name]}/" if len(models) > 1 else ""
        flat.update(_entries(prefix, model.in_use))
        for label, part in _key_parts(list(model.classes)).items():
            flat.update(_entries(f"{prefix}class/{part}/", model.classes[label].metrics))
    for c in results.comparisons:
        flat.update(_with_limits(f"{models[c.model]}/difference/", c.metric, (c.difference, c.low, c.high)))
    return flat


def _entries(prefix: str, estimates: Estimates) -> Iterator[tuple[str, float]]:
    for name, estimate in estimates.items():
        yield from _with_limits(prefix, name, figures(estimate))


def _with_limits(prefix: str, metric: str, numbers: Iterable[float | None]) -> Iterator[tuple[str, float]]:
    key = prefix + metric.replace("@", "_at_").replace("=", "_")
    for suffix, number in zip(("", "_low", "_high"), numbers, strict=True):
        if number is not None and math.isfinite(number):
            yield key + suffix, number


def _key_parts(names: list[str]) -> dict[str, str]:
    """MLflow takes a key for a path, so a name may not start with a dot, and some stores ignore its case."""
    plain = {name: re.sub(r"^\.|[^\w .-]", "_", name)[:LONGEST_NAME] for name in names}
    uses = Counter(part.casefold() for part in plain.values())
    return {
        name: part
        if uses[part.casefold()] == 1
        else f"{part}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"
        for name, part in plain.items()
    }
