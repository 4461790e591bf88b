"""Running a config, and reading back what it wrote."""

import csv
import io
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

import lxml.html

from reportgen import pipeline
from reportgen.config import Format, load_config
from reportgen.results.document import Results
from tests.support import nasty

EVERY_FORMAT = get_args(Format)
SHOWN_LABELS = [label.replace("\x07", "\ufffd") for label in nasty.LABELS]


@dataclass(frozen=True)
class Report:
    results: Results
    files: dict[str, bytes]
    warnings: list[str]

    def text(self, name: str) -> str:
        return self.files[name].decode("utf-8-sig")

    def rows(self, name: str) -> list[list[str]]:
        return csv_rows(self.files[name])

    def named(self, folder: str, suffix: str) -> list[str]:
        return [name for name in self.files if name.startswith(folder) and name.endswith(suffix)]

    def on_page(self, xpath: str) -> list:
        return lxml.html.fromstring(self.text("report.html")).xpath(xpath)


def report_of(config: Path, formats: Iterable[str]) -> Report:
    results, rendered = pipeline.run(load_config(config, []), config.parent / "out", formats)
    assert not rendered.failures
    return Report(results, rendered.files, rendered.warnings)


def csv_rows(content: bytes) -> list[list[str]]:
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))
