"""A column of sampling weights that the config does not name."""

from collections.abc import Sequence

import numpy as np
import scipy

from reportgen.read.column_names import folded, words
from reportgen.read.columns.binding import Binding
from reportgen.read.notes import Ambiguous, Readings
from reportgen.read.rows.collect import Rows
from reportgen.read.tables.numbers import numbers_in
from reportgen.stats.arrays import dot

# "weight" alone is as likely a patient's.
WEIGHT = words("weight weights wt wts wgt")
OF_SAMPLING = words(
    "sample sampling samp survey svy design case ip inverse selection importance verification"
)
WHOLE_NAMES = words("ipw ipcw pweight sampleweight sampwt svywt")
FALSE_ALARMS = 0.001
SCORE_BANDS = 4


def refuse_unused_weights(binding: Binding, unused: Sequence[int], rows: Rows) -> None:
    """Weights that have nothing to do with the outcomes leave the plain figures unbiased, and so pass."""
    table = binding.table
    if "weight" in rows.sample.extras or rows.sample.resume or rows.readings or rows.task.has_label_sets:
        return
    for column in (column for column in unused if _is_named_as_weight(table.names[column])):
        numbers = numbers_in(table, column)
        could_weigh = numbers.readable == numbers.filled and 0 <= numbers.low < numbers.high
        weights = f"SELECT place AS {rows.staging.place(table)}, {numbers.sql} AS w FROM {table.relation}"
        source = f"{rows.relation} JOIN ({weights}) USING ({rows.staging.place(table)}) WHERE w NOTNULL"
        if could_weigh and not numbers.width and any(_vary_with(own, source, rows) for own in _outputs(rows)):
            what = f"{table.title(column)} looks like sampling weights, which would change the results"
            readings: Readings = {
                "the cases were sampled unequally": {"columns.weight": table.reference(column)},
                "every case should count the same": binding.ignoring(column),
            }
            raise Ambiguous(what, table.at(None, column), readings)


def _is_named_as_weight(name: str) -> bool:
    parts = words(name)
    return folded(name) in WHOLE_NAMES or bool(parts & WEIGHT and parts & (OF_SAMPLING | WHOLE_NAMES))


def _outputs(rows: Rows) -> list[str]:
    """Give SQL for each model's answer, or else for a band of its score."""
    staging = rows.staging
    bands = (
        f"floor({SCORE_BANDS} * percent_rank() OVER (PARTITION BY {staging.value('truth')} ORDER BY {{0}}))"
    )
    of_score = bands if rows.task.has_positive_class else "list_position({0}, list_max({0}))"
    scores = {model: of_score.format(own.name) for model, own in staging.scores.items()}
    return list((scores | {model: own.name for model, own in staging.predicted.items()}).values())


def _vary_with(output: str, source: str, rows: Rows) -> bool:
    """Test whether the mean weight differs between the combinations of true class and output."""
    count = rows.staging.for_every_copy(rows.staging.cases)
    cells = f"SELECT {rows.staging.value('truth')} AS truth, {output} AS output, w, {count}::DOUBLE AS n"
    sums = "sum(n) AS n, sum(n * w) AS total, sum(n * w * w) AS squares"
    found = rows.db.arrays(f"SELECT {sums} FROM ({cells} FROM {source}) GROUP BY truth, output")
    n, total = found["n"], found["total"]
    if len(n) < 2:
        return False
    mean = total.sum() / n.sum()
    variance = found["squares"].sum() / n.sum() - mean**2
    if np.isclose(variance / (mean**2 or 1), 0):
        return False
    between = dot(n, (total / n - mean) ** 2)
    return bool(scipy.special.chdtrc(len(n) - 1, between / variance) < FALSE_ALARMS)
