"""What rendering gives. It stands apart, so that a process can hold it without loading the templates."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from reportgen.errors import MachineError


@dataclass
class Rendered:
    files: dict[str, bytes]
    summary: str  # for the terminal
    warnings: list[str] = field(default_factory=list)
    failures: list[MachineError] = field(default_factory=list)  # formats that this machine cannot write


MapAll = Callable[[Callable[[str], str], list[str]], Iterable[str]]  # `map`, or the same on several cores
Renderer = Callable[..., Rendered]  # `render`, or a function that calls it in another process
