"""What matters most: a preset, or metrics in order."""

from typing import Any, Literal

from pydantic import TypeAdapter

from reportgen.config.values import (
    Invalid,
    MetricSpelling,
    listed,
    refuse_near_misses,
)
from reportgen.errors import did_you_mean
from reportgen.metrics import (
    PRESETS,
    SPELLINGS,
    Better,
    find_metric,
    metric_named,
)

PresetName = Literal[tuple(PRESETS)]  # type: ignore[valid-type]


def _priority(value: Any) -> Any:
    if not isinstance(value, str):
        return listed(value)
    refuse_near_misses(value)
    preset = value.strip().casefold()
    if preset not in PRESETS and find_metric(value) is None:
        choose = f"choose one of {', '.join(PRESETS)}, or list metrics: [recall, precision]"
        fix = did_you_mean(value, [*PRESETS, *SPELLINGS], choose)
        raise Invalid(f"there is no priority called {value!r}", choose if "," in value else fix)
    return preset if preset in PRESETS else [value]


def preset_or_metrics(value: Any) -> str | tuple[str, ...]:
    value = _priority(value)
    if isinstance(value, str):
        return value
    spellings = TypeAdapter(tuple[MetricSpelling, ...]).validate_python(value)
    names = [metric_named(spelling).name for spelling in spellings]
    if not names or len(set(names)) < len(names):
        raise Invalid("`priority` takes one or more metrics, each once", "write [recall, precision]")
    if aimless := [metric for metric in map(metric_named, names) if metric.better is Better.NEITHER]:
        fix = f"limit it under `require`, as in {{metric: {aimless[0].name}, between: [0, 5%]}}"
        raise Invalid(f"neither a higher nor a lower {aimless[0].word} is better, so it is no priority", fix)
    return spellings
