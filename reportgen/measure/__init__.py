"""Cases to numbers: each model's metrics and curves, and the differences between models."""

from dataclasses import replace

from reportgen.cases import Dataset
from reportgen.config import Config
from reportgen.errors import ReportgenError
from reportgen.measure.coverage import with_coverage
from reportgen.measure.exclusions import left_out
from reportgen.measure.merging import merged
from reportgen.measure.model import model_result
from reportgen.measure.pairs import pairs
from reportgen.measure.roster import with_every_group
from reportgen.measure.subject import subject_of
from reportgen.results.measurements import Measurements

__all__ = ["measure"]


def measure(dataset: Dataset, config: Config) -> Measurements:
    if config.prevalence is not None and not dataset.binary:
        raise ReportgenError(
            f"a prevalence needs two classes, and there are {len(dataset.classes)}",
            config.at("prevalence"),
            "remove `prevalence`, or name the class that it refers to with `positive`",
        )
    dataset = replace(dataset, samples=tuple(with_every_group(merged(cases)) for cases in dataset.samples))
    subjects = [subject_of(name, dataset, config) for name in config.models]
    return Measurements(
        classes=dataset.classes,
        binary=dataset.binary,
        models=[with_coverage(model_result(subject), subject) for subject in subjects],
        pairs=pairs(subjects, config),
        provenance=dataset.provenance,
        left_out=left_out(subjects, config),
    )
