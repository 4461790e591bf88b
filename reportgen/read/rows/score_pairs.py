"""More pairs of two models' scores than fit in memory.

Each model's scores are counted as they would be alone, and a grid over both counts the cases that they share.
"""

import math
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from reportgen import progress
from reportgen.read import limits
from reportgen.read.rows import binning
from reportgen.read.rows.binning import Arrays, Plan, binned, list_ends, summed
from reportgen.read.tables.database import Database
from reportgen.results.provenance import Binning
from reportgen.stats.arrays import Floats, Ints
from reportgen.stats.coupling import least_agreeing
from reportgen.stats.groups import combined

MOST_CELLS = 2_000_000  # of the grids of all classes and groups together
FEWEST_QUANTILES = 50  # of each class


def are_too_many(db: Database, values: str, scores: Sequence[str]) -> bool:
    """Counting the pairs exactly would take as long as merging them."""
    return all(
        db.value(f"SELECT {size} FROM ({values})") > limits.MAX_EXACT_SCORES
        for size in ("count(*)", f"approx_count_distinct(hash({', '.join(scores)}))")
    )


def on_grid(
    db: Database, values: str, plans: Mapping[str, Plan], slicings: Sequence[str], has_folds: bool
) -> tuple[Arrays, list[Binning]]:
    """`values` has codes, `truth`, a count `n` and the two scores, by whose names the plans are given."""
    first, second = plans
    # Models are compared on the cases that both answer, so those are kept apart.
    rows = db.store(f"SELECT isnan({first}) OR isnan({second}) AS is_unpaired, * FROM ({values})")
    codes = [name for name in db.arrays(f"FROM {rows} LIMIT 0") if name not in (first, second, "n")]
    own, binnings = {}, []
    for score, plan in plans.items():
        progress.doing(f"Counting the scores of {plan.model}")
        sums = f"SELECT {', '.join([score, *codes])}, sum(n)::BIGINT AS n FROM {rows} GROUP BY ALL"
        merged = db.store(f"{sums} ORDER BY ALL")
        found = binned(db, merged, score, [*slicings, "is_unpaired"], has_folds, plan)
        own[score] = found[0] if found else db.arrays(f"FROM {merged}")
        binnings += [found[1]] if found else []
    if not db.rows(f"SELECT 1 FROM {rows} WHERE {first} <> {second} LIMIT 1"):
        return own[first] | {second: own[first][first]}, binnings  # the review must still see them as equal
    return _paired(db, rows, codes, own, plans), binnings


def _paired(
    db: Database, rows: str, codes: list[str], own: Mapping[str, Arrays], plans: Mapping[str, Plan]
) -> Arrays:
    first, second = plans
    strata = {score: combined([own[score][name] for name in codes]) for score in plans}
    quantiles = max(round(math.sqrt(MOST_CELLS / (strata[first].max() + 1)) / 2), FEWEST_QUANTILES)
    edges = {score: _edges(own[score], score, quantiles, plan) for score, plan in plans.items()}
    cells = _cells(db, rows, edges)
    one, other = (np.argsort(strata[score], kind="stable") for score in plans)
    left, right, cases = least_agreeing(
        combined([cells[name] for name in codes]),
        (cells[first], cells[second]),
        cells["n"],
        (own[first]["n"][one], own[second]["n"][other]),
    )
    rising = np.argsort(one[left], kind="stable")
    left, right = one[left[rising]], other[right[rising]]
    arrays = {name: column[left] for name, column in own[first].items()}
    return arrays | {second: own[second][second][right], "n": cases[rising]}


def _edges(rising: Arrays, score: str, quantiles: int, plan: Plan) -> Floats:
    """Cut at each class's quantiles, and on both sides of every threshold."""
    scored = {name: rising[name][~np.isnan(rising[score])] for name in (score, "truth", "n")}
    ends = list_ends(iter([scored]), score, scored["n"].sum(), plan) if len(scored["n"]) else []
    exact = np.concatenate([plan.edges, ends])
    edges = [exact, np.nextafter(exact, np.inf), [np.inf]]  # NaN comes after the last
    for side in (scored["truth"] == 0, scored["truth"] == 1):
        reached = scored["n"][side].cumsum()
        places = np.linspace(0, reached[-1:], quantiles, endpoint=False).ravel()  # none without cases
        edges.append(scored[score][side][reached.searchsorted(places, "right")])
    return np.unique(np.concatenate(edges))


def _cells(db: Database, rows: str, edges: Mapping[str, Floats]) -> dict[str, Ints]:
    """Count the cases by their codes and by the bin of each score."""
    total, cells = db.value(f"SELECT count(*) FROM {rows}"), db.arrays(f"FROM {rows} WHERE false")
    cells |= {score: np.zeros(0, dtype=np.int64) for score in edges}
    for start in range(0, total, binning.BATCH_ROWS):
        progress.doing(f"Pairing the models' scores: {start / total:.0%}")
        batch = db.arrays(f"FROM {rows} WHERE rowid >= {start} AND rowid < {start + binning.BATCH_ROWS}")
        with ThreadPoolExecutor() as cores:
            bins = {
                score: cores.submit(own.searchsorted, batch[score], "right") for score, own in edges.items()
            }
        batch |= {score: found.result() for score, found in bins.items()}
        cells = summed({name: np.concatenate([cells[name], batch[name]]) for name in batch})
    return cells
