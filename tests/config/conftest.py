from collections.abc import Callable
from pathlib import Path

import pytest

from reportgen.config import Config, load_config
from reportgen.errors import Problem, ReportgenError

REQUIRED_KEYS = "\npredictions: test.csv\npriority: screening\n"


@pytest.fixture
def load_file(tmp_path: Path) -> Callable[..., Config]:
    """Loads a whole file, with any --set values."""

    def load_file(content: str | bytes, *settings: str) -> Config:
        path = tmp_path / "config.yaml"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_config(path, settings)

    return load_file


@pytest.fixture
def load(load_file: Callable[..., Config]) -> Callable[..., Config]:
    """Adds the required keys below the given lines."""
    return lambda lines, *settings: load_file(lines + REQUIRED_KEYS, *settings)


@pytest.fixture
def problems(load: Callable[..., Config]) -> Callable[..., tuple[Problem, ...]]:
    def problems(lines: str, *settings: str) -> tuple[Problem, ...]:
        with pytest.raises(ReportgenError) as caught:
            load(lines, *settings)
        return caught.value.problems

    return problems
