"""More distinct scores than fit in memory, streamed from the database into bins."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from reportgen import progress
from reportgen.cases import Cases
from reportgen.config import Config, ThresholdRule
from reportgen.metrics import Needs, PointMetric, metric_named
from reportgen.metrics.decisions import SPECIFICITY
from reportgen.read import limits
from reportgen.read.tables.database import Database
from reportgen.results.provenance import Binning
from reportgen.stats.arrays import Floats, totals
from reportgen.stats.binning import Partition, bin_ends, bin_means, even_starts, safe_starts
from reportgen.stats.calibration import CLIP
from reportgen.stats.groups import combined

BINS = 200_000  # before any are split
BATCH_ROWS = 1_000_000
FIXED_EDGES = (CLIP, 0.5, 1 - CLIP)  # the default threshold, and where calibration clips
NEVER_NARROWED = ("roc_auc", "brier", "log_loss")  # within a class, their influences follow the score

Arrays = dict[str, Any]


@dataclass(frozen=True)
class Plan:
    """A plan of the bins keeps one model's counts at its threshold exact."""

    model: str
    edges: Floats  # every value that the threshold could have
    stands_for: Literal["mean", "lowest", "highest"]  # the score that a bin's cases are given
    tops: tuple[float, ...] = ()  # the lengths of lists that must end exactly: cases, or under 1 a share
    lowest_first: bool = False


def plans_for(models: Sequence[str], config: Config, tuning: Mapping[str, Cases]) -> list[Plan]:
    """Give a plan for each model, or none if their scores must stay as they are."""
    if len(models) > (2 if _may_pair_on_grid(models, config) else 1):
        return []
    tuned = {model: cases.models[model].scores for model, cases in tuning.items()}
    plans = [_plan_for(model, config, tuned.get(model)) for model in models]
    edges = np.unique(np.concatenate([plan.edges for plan in plans]))  # two models may have equal scores
    return [replace(plan, edges=edges) for plan in plans]


def _may_pair_on_grid(models: Sequence[str], config: Config) -> bool:
    """The grid must be cut at known thresholds, and must not narrow an interval that a gate rests on."""
    gated = (metric_named(each.metric) for each in config.require if each.max_drop is not None)
    has_rules = any(isinstance(config.models[model].threshold, ThresholdRule) for model in models)
    return not has_rules and all(own.needs is Needs.DECISIONS or own.name in NEVER_NARROWED for own in gated)


def _plan_for(model: str, config: Config, tuning_scores: Floats | None) -> Plan:
    own, plan = config.models[model], _for_threshold(model, config, tuning_scores)
    tops = [
        metric.top for metric in map(metric_named, config.named_metrics) if isinstance(metric, PointMetric)
    ]
    tops.append(own.threshold.flag if isinstance(own.threshold, ThresholdRule) else None)
    return replace(
        plan,
        edges=np.union1d(plan.edges, list((own.cutoffs or {}).values())),
        tops=tuple(filter(None, tops)),
        lowest_first=own.direction == "lower",
    )


def _for_threshold(model: str, config: Config, tuning_scores: Floats | None) -> Plan:
    threshold, edges = config.models[model].threshold, np.array(FIXED_EDGES)
    if isinstance(threshold, float):
        return Plan(model, np.union1d(edges, [threshold]), "mean")
    if tuning_scores is not None:
        return Plan(model, np.union1d(edges, tuning_scores[~np.isnan(tuning_scores)]), "mean")
    if not isinstance(threshold, ThresholdRule):
        return Plan(model, edges, "mean")
    # A rule takes the last score that it flags; one kind takes the number just past the first that it clears.
    just_past = threshold.guarantee and threshold.metric is SPECIFICITY
    return Plan(
        model, edges, "highest" if just_past == (config.models[model].direction == "higher") else "lowest"
    )


def binned(
    db: Database, merged: str, score: str, slicings: Sequence[str], has_folds: bool, plan: Plan
) -> tuple[Arrays, Binning] | None:
    """Bin the scores, unless they are few. `merged` has codes, `truth` and a count `n`, sorted by `score`."""
    scored = db.value(f"SELECT count(*) FROM {merged} WHERE NOT isnan({score})")
    if scored <= limits.MAX_EXACT_SCORES:
        return None
    distinct = sum(len(np.unique(batch[score])) for batch in _batches(db, merged, score, score, scored))
    if distinct <= limits.MAX_EXACT_SCORES:
        return None
    # Scores are ranked within each fold, and pooled for the curves and in each group.
    groups = ["0", *slicings, *(["fold"] if has_folds else [])]
    slots = {f"slot{index}": f"2 * ({group})::BIGINT + truth" for index, group in enumerate(groups)}
    sizes = {name: _cases_by(db, merged, score, sql) for name, sql in slots.items()}
    if plan.tops:
        rising = _batches(db, merged, f"{score}, n", score, scored)
        plan = replace(
            plan, edges=np.union1d(plan.edges, list_ends(rising, score, sizes["slot0"].sum(), plan))
        )
    width, pieces, done = sizes["slot0"].sum() / BINS, [], 0
    columns = ", ".join(["*", *(f"{sql} AS {name}" for name, sql in slots.items())])
    for batch in _batches(db, merged, columns, score, scored):
        progress.doing(f"Binning the scores of {plan.model}: {done / scored:.0%}")
        own = {name: batch.pop(name) for name in slots}
        partitions = [Partition(slot // 2, batch["n"] / sizes[name][slot]) for name, slot in own.items()]
        pieces.append(_in_bins(batch, score, partitions, width, plan))
        done += len(batch[score])
    bins = sum(len(np.unique(piece[score])) for piece in pieces)
    pieces.append(db.arrays(f"FROM {merged} WHERE rowid >= {scored}"))  # abstentions, whose NaN sorts last
    arrays = {name: np.concatenate([piece[name] for piece in pieces]) for name in pieces[0]}
    return arrays, Binning(model=plan.model, scores=distinct, bins=bins)


def list_ends(rising: Iterator[Arrays], score: str, cases: float, plan: Plan) -> list[float]:
    """Find the score of the last case in each list, and of the first that is left out."""
    lengths = np.array([np.floor(round(top * cases, 6)) if top < 1 else top for top in plan.tops])
    below = lengths if plan.lowest_first else cases - lengths
    wanted, passed, found = np.concatenate([below, below + 1]), 0, []
    for batch in rising:
        reached = passed + batch["n"].cumsum()
        found += batch[score][
            reached.searchsorted(wanted[(passed < wanted) & (wanted <= reached[-1])])
        ].tolist()
        passed = reached[-1]
    return found


def _cases_by(db: Database, merged: str, score: str, slot: str) -> Floats:
    query = (
        f"SELECT {slot} AS slot, sum(n)::DOUBLE AS cases FROM {merged} WHERE NOT isnan({score}) GROUP BY 1"
    )
    found = db.arrays(query)
    return totals(found["slot"], found["cases"])


def _batches(db: Database, merged: str, columns: str, score: str, rows: int) -> Iterator[Arrays]:
    """The first rows, in order, with each score wholly in one batch."""
    start = 0
    while start < rows:
        last = f"SELECT {score} FROM {merged} WHERE rowid = {min(start + BATCH_ROWS, rows) - 1}"
        end = db.value(f"SELECT max(rowid) + 1 FROM {merged} WHERE {score} = '{db.value(last)!r}'::DOUBLE")
        yield db.arrays(f"SELECT {columns} FROM {merged} WHERE rowid >= {start} AND rowid < {end}")
        start = end


def _in_bins(batch: Arrays, score: str, partitions: list[Partition], width: float, plan: Plan) -> Arrays:
    is_new = np.append(True, batch[score][1:] != batch[score][:-1])
    scores, level = batch[score][is_new], is_new.cumsum() - 1
    cases = totals(level, batch["n"])
    starts = safe_starts(
        even_starts(scores, cases, width, plan.edges), level, batch["truth"] == 1, partitions
    )
    lowest, highest = bin_ends(scores, starts)
    given = {"lowest": lowest, "highest": highest, "mean": bin_means(scores, cases, starts)}[plan.stands_for]

    codes = {name: column for name, column in batch.items() if name != score}
    merged = summed({score: (starts.cumsum() - 1)[level]} | codes)
    return merged | {score: given[merged[score]]}


def summed(rows: Arrays) -> Arrays:
    """Merge the rows whose codes are equal, and add up their counts `n`."""
    codes = {name: column for name, column in rows.items() if name != "n"}
    kind = combined(list(codes.values()))
    example = np.empty(kind.max() + 1, dtype=np.int64)
    example[kind] = np.arange(len(kind))
    cases = totals(kind, rows["n"]).astype(np.int64)
    return {name: column[example] for name, column in codes.items()} | {"n": cases}
