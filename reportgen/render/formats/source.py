"""What the formats are made from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from reportgen.cases import Dataset
from reportgen.render.document import Document
from reportgen.render.formats.blocks import Block, plain
from reportgen.stats.arrays import Ints

Files = dict[str, bytes]


@dataclass(frozen=True)
class Answers:
    """The cases, with their ids, and the class that each model gives each one."""

    dataset: Dataset
    by_model: Mapping[str, Ints | None]  # as `Predictions.predicted`; None for a model that only scores


@dataclass
class Source:
    document: Document
    answers: Answers | None = None
    origin: Path | None = None  # the config; for stored results, the folder that they are written to
    warnings: list[str] = field(default_factory=list)  # writers add to these

    @cached_property
    def blocks(self) -> list[Block]:
        from reportgen.render.formats.parse import parse_blocks

        return parse_blocks(self.document.body)

    def words(self, template: str, macro: str, *args: object) -> str:
        """What a macro in templates/formats/ says, as plain text."""
        from reportgen.render.formats.parse import parse_text

        module = self.document.published.get_template(f"formats/{template}.html").module
        return plain(parse_text(str(getattr(module, macro)(*args))), between_lines="\n")
