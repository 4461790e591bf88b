"""`reportgen explain`: the catalogue's own words, in the terminal."""

import textwrap
from collections.abc import Iterator

from reportgen.errors import ReportgenError, did_you_mean
from reportgen.judge.findings import RULES
from reportgen.metrics import (
    CATALOGUE,
    PRESETS,
    SPELLINGS,
    Better,
    Metric,
    Priority,
    find_metric,
    metric_named,
)
from reportgen.render.wording import Wording, upper_first

WIDTH = 100
PLAIN = Wording.of({}, None)


def explanation(topic: str | None) -> str:
    return "\n".join(textwrap.fill(line, WIDTH, subsequent_indent=_hang(line)) for line in _lines(topic))


def _hang(line: str) -> str:
    return " " * (31 if line.startswith("  ") else 0)


def _row(term: str, text: str) -> str:
    return f"  {term:<28} {text}"


def _lines(topic: str | None) -> list[str]:
    if topic is None:
        return list(_index())
    key, metric = topic.strip().casefold(), find_metric(topic)
    code = key.replace("_", "-")
    lines = [*_priority(PRESETS[key]), ""] if key in PRESETS else []
    if metric:
        lines += _metric(metric)
    if code in RULES:
        lines += [f"The finding {code}", "", _row("Raised when", RULES[code].raised_when)]
        lines.append(_row("What to do", RULES[code].advice))
    if not lines:
        fix = did_you_mean(topic, [*PRESETS, *SPELLINGS, *RULES], "`reportgen explain` lists them")
        raise ReportgenError(f"there is no metric, priority or finding called {topic!r}", fix=fix)
    return lines


def _index() -> Iterator[str]:
    yield "Priorities. Choose one when:"
    yield from (_row(name, preset.suits) for name, preset in PRESETS.items())
    yield from ("", "Metrics:")
    yield from (_row(name, PLAIN.fill(metric.question)) for name, metric in CATALOGUE.items())
    yield _row("weighted_NAME, micro_NAME", "What is the metric, if a class counts as often as it occurs?")
    yield from ("", "Findings:")
    yield from (_row(code, rule.raised_when) for code, rule in RULES.items())
    yield from ("", "For more on one: reportgen explain NAME")


def _priority(preset: Priority) -> Iterator[str]:
    yield from (f"The priority {preset.name}: choose it when {preset.suits}.", "")
    for place, name in enumerate(preset.metrics, 1):
        yield _row(f"{place}. {name}", PLAIN.fill(metric_named(name).question))
    lead = metric_named(preset.metrics[0])
    yield ""
    yield PLAIN.fill(f"{upper_first(lead.word)} leads, but never alone. {lead.blind_spot}")


def _metric(metric: Metric) -> Iterator[str]:
    yield from (f"{upper_first(metric.word)}: {PLAIN.fill(metric.question)}", "")
    yield _row("Formula", metric.formula)
    yield _row(
        "Better", f"nearer {metric.ideal:g}" if metric.better is Better.NEARER else metric.better.name.lower()
    )
    yield _row("Put it first when", PLAIN.fill(metric.leads_when))
    yield _row("Blind spot", PLAIN.fill(metric.blind_spot))
    yield _row("Read it with", metric.read_with)
    yield _row("In a config", ", ".join([metric.name, *metric.aliases]))
    if "TP" in metric.formula or "TN" in metric.formula:
        yield from ("", "TP: positives found. FN: positives missed. FP: false alarms. TN: negatives cleared.")
