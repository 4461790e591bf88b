"""A study measured and judged without a file, which is quicker. It skips the reader's choice of columns."""

import numpy as np

from benchmarks.review.study import Study
from reportgen.cases import NO_VALUE, Cases, Covariate, Dataset, Predictions, ReviewData
from reportgen.config import config_from
from reportgen.judge import judge
from reportgen.measure import measure
from reportgen.read.review.covariates import _binned, codes_of
from reportgen.results.document import Results
from reportgen.results.provenance import Provenance
from reportgen.tasks import task_named

UNIX_EPOCH = 719_163  # as an ordinal


def in_memory(study: Study) -> Results:
    table, design = dict(study.table), study.settings.get("columns", {})
    suffixes = {name: f"_{name}" for name in study.models} or {"model": ""}
    models = {
        name: Predictions(table.pop("predicted" + suffix, None), table.pop("score" + suffix, None))
        for name, suffix in suffixes.items()
    }
    truth, weight, cluster = (
        table.pop(name, None) for name in ("truth", *map(design.get, ("weight", "cluster")))
    )
    cases = Cases(truth, np.ones_like(truth), models, weight=weight, cluster=cluster)
    review = ReviewData(cases, tuple(covariate(name, cells) for name, cells in table.items()))
    task = task_named("multiclass" if truth.max() > 1 else "binary", map(str, range(truth.max() + 1)))
    config = config_from({"predictions": dict.fromkeys(models, "test.csv"), **study.settings})
    return judge(measure(Dataset(task, (cases,), Provenance(), reviews=(review,)), config), config)


def covariate(name: str, cells: np.ndarray) -> Covariate:
    if cells.dtype.kind == "M":
        return _binned(name, "date", *codes_of(cells.astype(float) + UNIX_EPOCH))
    if cells.dtype.kind != "U":
        return _binned(name, "number", *codes_of(cells.astype(float)))
    labels, codes = np.unique(cells, return_inverse=True)
    if labels[0] == "":
        labels, codes = labels[1:], codes + NO_VALUE
    return Covariate(name, "category", codes, tuple(labels.tolist()))
