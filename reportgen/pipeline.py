"""The four stages, in order."""

from collections.abc import Iterable
from pathlib import Path

from reportgen.cases import Dataset
from reportgen.config import Config, ThresholdRule
from reportgen.folder import write_folder
from reportgen.judge import judge
from reportgen.measure import measure
from reportgen.read import read
from reportgen.render import Rendered, render
from reportgen.results.document import Results


def evaluate(config: Config) -> tuple[Dataset, Results]:
    dataset = read(config)
    return dataset, judge(measure(dataset, config), config)


def run(config: Config, folder: Path, formats: Iterable[str]) -> tuple[Results, Rendered]:
    """Nothing is written until every file is ready."""
    _, results = evaluate(config)
    rendered = render(results, formats)
    write_folder(folder, rendered.files, protect=_inputs(config))
    return results, rendered


def _inputs(config: Config) -> list[Path]:
    models = config.models.values()
    tuning = [model.threshold.tune_on for model in models if isinstance(model.threshold, ThresholdRule)]
    return [file.path for file in (*(model.file for model in models), config.truth, *tuning) if file]
