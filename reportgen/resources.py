"""Where the templates, example configs and example data are."""

from pathlib import Path
from typing import Literal


def shipped(folder: Literal["templates", "configs", "examples"]) -> Path:
    """A wheel holds these folders inside the package; a checkout holds them beside it."""
    package = Path(__file__).resolve().parent
    inside = package / "shipped" / folder
    return inside if inside.is_dir() else package.parent / folder
