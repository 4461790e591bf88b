"""model-card.md: one model's results, under Hugging Face's `model-index` metadata."""

import re
from typing import Any

import yaml

from reportgen.render.formats.markdown import to_markdown
from reportgen.render.formats.parse import parse_blocks
from reportgen.render.formats.source import Files, Source

HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
FILE_PATH = re.compile(
    r"(data|datasets?|inputs?|outputs?|results|predictions|eval|tests?|train|tmp)/.*"
    r"|.*\.([ct]sv|txt|dat|log|(nd)?json|jsonl|parquet|pq|arrow|feather|orc|avro|xls[xmb]?|ods|dta|sav|rds"
    r"|pkl|pickle|np[yz]|pt|h5|hdf5|db|sqlite|xml|ya?ml|zip|tar|tgz|gz|bz2|xz|zst)",
    re.IGNORECASE,
)


def write(source: Source) -> Files:
    document = source.document
    body = parse_blocks(document.published.get_template("formats/model-card.html").render())
    metadata = yaml.safe_dump(_metadata(source), sort_keys=False, allow_unicode=True, width=float("inf"))
    return {"model-card.md": f"---\n{metadata}---\n\n{to_markdown(body, source)}".encode()}


def _hub_id(source: Source) -> str | None:
    """The Hub links a card to its data set of this name, so a description or a path must not pass for one."""
    report = source.document.report
    written = report.settings.release.get("dataset", "").strip()
    was_read = any(f"/{written}/" in f"/{file.name}/" for file in report.provenance.files)
    return (
        written if HUB_ID.fullmatch(written) and not FILE_PATH.fullmatch(written) and not was_read else None
    )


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
        "dataset": {"type": _hub_id(source) or "custom", "name": dataset},
        "metrics": metrics,
    }
    name = source.words("model-card-names", "model")
    return {"model-index": [{"name": name, "results": [result] if metrics else []}]}
