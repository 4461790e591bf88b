"""`reportgen demo`."""

from pathlib import Path

from reportgen.cli.reporting import run_config
from reportgen.resources import shipped


def run_demo(folder: Path) -> int:
    for kind in ("configs", "examples"):
        source = shipped(kind)
        for file in sorted(source.rglob("*")):
            if file.is_file() and "__pycache__" not in file.parts:
                _copy(file, folder / kind / file.relative_to(source))
    code = run_config(folder / "configs" / "screening.yaml", folder / "reports" / "screening", [], [])
    print(f"The same data under another priority: reportgen run {folder / 'configs' / 'confirmation.yaml'}")
    return code


def _copy(source: Path, target: Path) -> None:
    """A file that is already there may hold the user's edits, so it stays."""
    if not target.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(source.read_bytes())
    elif target.read_bytes() != source.read_bytes():
        print(f"Kept your own {target}")
