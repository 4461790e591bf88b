"""model-card.md: one model's results, under Hugging Face's `model-index` metadata."""

import re
from typing import Any

import yaml

from reportgen.render.formats.markdown import to_markdown
from reportgen.render.formats.parse import parse_blocks
from reportgen.render.formats.source import Files, Source

HUB_ID = re.compile(r"[\w.-]+/[\w.-]+", re.ASCII)


def write(source: Source) -> Files:
    document = source.document
    _ = document.body  # hands out the numbers that findings refer to
    body = parse_blocks(document.environment.get_template("formats/model-card.html").render())
    metadata = yaml.safe_dump(_metadata(source), sort_keys=False, allow_unicode=True, width=float("inf"))
    return {"model-card.md": f"---\n{metadata}---\n\n{to_markdown(body, source)}".encode()}


def _metadata(source: Source) -> dict[str, Any]:
    """The values describe the data set, so they are at its prevalence. There is no field for intervals."""
    report = source.document.report
    dataset = source.words("model-card-names", "dataset")
    metrics = [
        {"type": name, "name": report.word(name), "value": float(f"{value:.6g}")}
        for name in dict.fromkeys([*report.priority.metrics, *report.focus.metrics])
        if name in report.focus.metrics and (value := report.focus.metrics[name].value) is not None
    ]
    result = {
        # Predictions do not tell whether the cases were images, text or rows of a table.
        "task": {"type": "classification", "name": f"{report.results.task.title()} classification"},
        # The Hub links the type to its data set of that name, so a mere description must not go there.
        "dataset": {"type": dataset if HUB_ID.fullmatch(dataset) else "custom", "name": dataset},
        "metrics": metrics,
    }
    name = source.words("model-card-names", "model")
    return {"model-index": [{"name": name, "results": [result] if metrics else []}]}
