"""A simulated study, and what the product concludes from it."""

import csv
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from reportgen import pipeline
from reportgen.config import config_from
from reportgen.results.document import Results


@dataclass(frozen=True)
class Study:
    """One table of predictions, and its config without `predictions`.

    The table has `truth`, and `predicted` or `score`. With several models, named in `models`, each has its
    own `predicted_NAME` or `score_NAME`. Classes are whole numbers from 0.
    """

    table: Mapping[str, np.ndarray]
    settings: Mapping[str, Any]
    models: tuple[str, ...] = ()

    def config(self, file: str) -> dict[str, Any]:
        own = {name: {"file": file, "columns": self.outputs(f"_{name}")} for name in self.models}
        return {"predictions": own or file, **self.settings}

    def outputs(self, suffix: str) -> dict[str, str]:
        return {role: role + suffix for role in ("predicted", "score") if role + suffix in self.table}


@dataclass(frozen=True)
class Trap:
    """A kind of study that should draw a finding. The runner takes each `TRAPS` list in this folder."""

    code: str
    name: str
    make: Callable[[np.random.Generator], Study]


def through_a_file(study: Study) -> Results:
    with TemporaryDirectory() as folder:
        file = Path(folder) / "predictions.csv"
        with file.open("w", newline="", encoding="utf-8") as stream:
            rows = zip(*(column.tolist() for column in study.table.values()), strict=True)
            csv.writer(stream).writerows([list(study.table), *rows])
        return pipeline.evaluate(config_from(study.config(str(file))))[1]
