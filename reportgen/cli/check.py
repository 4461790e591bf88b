"""`reportgen check`."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from reportgen import pipeline
from reportgen.cases import ABSTAINED, Cases, Dataset
from reportgen.cli.reading import hint_lines, listed, reading_lines
from reportgen.cli.status import showing_progress
from reportgen.config import load_config
from reportgen.results.document import Results
from reportgen.stats.arrays import Ints


def check_config(path: Path, settings: Sequence[str]) -> None:
    # Some faults, such as an unreachable target, show only once the numbers are made.
    with showing_progress():
        config = load_config(path, settings)
        if config.report == "nightly":
            from reportgen.nightly import check_history

            check_history(config, config.output.folder(path))
        datasets, results = pipeline.evaluate(config)
    lines = [line for dataset in datasets for line in _description(dataset)] or ["The logs hold nothing new."]
    for part in results.parts:
        lines += [f"{part.models[0].name}:"] * bool(results.detail.side_by_side) + list(_nights(part))
    print(*lines, *hint_lines(results, config), f"{path} is ready to run.", sep="\n")


def _nights(results: Results) -> Iterator[str]:
    if nightly := results.detail.nightly:
        days = [night.date for night in results.nights if night.date != nightly.night or nightly.rows]
        span = f"{len(days):,}, from {days[0]} to {days[-1]}" if days else "none"
        yield f"Nights with rows, up to the one to report on: {span}"
        if not nightly.rows:
            yield f"  the night to report on, {nightly.night}, has no rows, which is an alert"
            return
        yield f"  the last has {nightly.rows:,} cases, with {nightly.pending:,} labels pending"
        if nightly.held_tonight:
            yield "  that leaves too few labels for it to be assessed"


def _description(dataset: Dataset) -> Iterator[str]:
    provenance = dataset.provenance
    yield "Files:"
    yield from (f"  {file.name}: {file.rows:,} rows of {file.role}" for file in provenance.files)
    yield from reading_lines(provenance)
    for merge in provenance.merges:
        yield f"Counted as {merge.into!r}: {listed([repr(label) for label in merge.labels])}"
    if dataset.task.has_positive_class:
        yield f"Task: binary; the positive class is {dataset.task.classes[1]!r}"
    else:
        yield f"Task: {dataset.task.name}, with {len(dataset.task.classes):,} {dataset.task.nouns}"
    for flow in provenance.flows:
        yield f"Cases: {flow.read:,} read, {flow.used:,} used"
        yield from (
            f"  left out: {exclusion.reason} ({exclusion.cases:,} cases)" for exclusion in flow.excluded
        )
        yield from _sample(dataset.cases_of(flow.models[0]), dataset.task.classes)


def _sample(cases: Cases, classes: Sequence[str]) -> Iterator[str]:
    yield f"  truth: {_tally(cases.truth, cases.count, classes)}"
    for name, model in cases.models.items():
        if model.predicted is not None:
            yield f"  {name}, labels: {_tally(model.predicted, cases.count, classes)}"
            if model.predicted.ndim == 1 and (unanswered := cases.count[model.predicted == ABSTAINED].sum()):
                yield f"  {name}, no answer: {unanswered:,}"
        if model.scores is not None and model.scores.size:
            yield f"  {name}, scores: {np.nanmin(model.scores):g} to {np.nanmax(model.scores):g}"
    for column, groups in [*cases.slices.items(), *([("fold", cases.fold)] if cases.fold else [])]:
        yield f"  {column}: {_tally(groups.codes, cases.count, groups.labels)}"
    if cases.cluster is not None:
        yield f"  clusters: {len(np.unique(cases.cluster)):,}"


def _tally(codes: Ints, count: Ints, labels: Sequence[str]) -> str:
    known = codes >= 0
    is_matrix = codes.ndim > 1  # a column for each label
    totals = count @ codes if is_matrix else np.bincount(codes[known], count[known], len(labels))
    return listed([f"{label!r} {total:,.0f}" for label, total in zip(labels, totals, strict=True)])
