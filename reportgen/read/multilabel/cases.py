"""The paired rows of a multilabel sample, as cases."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen import progress
from reportgen.cases import Cases, Predictions, ReviewData
from reportgen.config import Config
from reportgen.config.fixes import as_yaml
from reportgen.errors import ReportgenError
from reportgen.read import limits
from reportgen.read.checks.unused_columns import check_how_rows_count
from reportgen.read.columns.binding import Sample
from reportgen.read.columns.ids import check_repeats
from reportgen.read.multilabel.cells import Block
from reportgen.read.multilabel.labels import Key, LabelSet, blocks_of, label_set
from reportgen.read.notes import RIGHT_COLUMN, Notes, some
from reportgen.read.review import review_data
from reportgen.read.review.choice import other_columns
from reportgen.read.rows.collect import Rows, collect, rows_from
from reportgen.read.rows.stage import Staging, stage_design
from reportgen.read.tables.database import path_literal
from reportgen.read.tables.table import Table
from reportgen.stats.arrays import Ints, Numbers
from reportgen.stats.groups import row_kinds
from reportgen.tasks import MultilabelTask


@dataclass(frozen=True)
class Numbered:
    """A sample whose truth and outputs are staged as numbers, and what each number stands for."""

    rows: Rows
    truth: Numbers
    true_examples: Ints  # for each number, a row of `truth`
    outputs: dict[str, tuple[Predictions, Ints]]  # by model, likewise

    def expanded(self, cases: Cases) -> Cases:
        models = {}
        for name, (own, examples) in self.outputs.items():
            rows = examples[cases.models[name].predicted]
            models[name] = Predictions(_taken(own.predicted, rows), _taken(own.scores, rows))
        return replace(cases, truth=_taken(self.truth, self.true_examples[cases.truth]), models=models)


def _taken(matrix: Numbers, rows: Ints) -> Numbers:
    """Keep each label's column together in memory, since labels are measured one by one."""
    return None if matrix is None else matrix.T.take(rows, axis=1).T


def read_label_sets(
    samples: Sequence[Sample], config: Config, notes: Notes, keep_ids: bool
) -> list[tuple[Rows, Cases, ReviewData]]:
    progress.doing("Reading the labels")
    blocks = blocks_of(samples, config)
    labels, found = label_set(blocks, config, notes), []
    for sample in samples:
        own = _numbered(sample, blocks, labels, config, notes)
        check_how_rows_count(own.rows)
        coded = collect(own.rows, keep_ids)
        cases = own.expanded(coded)
        if not cases.truth.any():
            raise ReportgenError("no case has a true label", sample.tables[0].at(), RIGHT_COLUMN)
        _refuse_shared_columns(sample, cases, labels, config)
        found.append((own.rows, cases, _review(own, coded, cases, config)))
    return found


def _numbered(
    sample: Sample, blocks: dict[Key, Block], labels: LabelSet, config: Config, notes: Notes
) -> Numbered:
    repeating, staging = check_repeats(sample), Staging({table: [] for table in sample.tables})
    truths = [blocks[binding, "truth"] for binding in sample.bindings if (binding, "truth") in blocks]
    truth = np.concatenate([labels.aligned(block) for block in truths])
    codes, true_examples = row_kinds([truth])
    for block, own in zip(truths, np.split(codes, np.cumsum([len(b.values) for b in truths])), strict=False):
        staging.share("truth", (block.table, next(iter(block.sources), 0)), _staged(block.table, own))
    outputs = {}
    for model, binding in sample.models.items():
        found = (blocks.get((binding, role)) for role in ("predicted", "score"))
        predicted, scores = (labels.aligned(block) if block else None for block in found)
        codes, examples = row_kinds([matrix for matrix in (predicted, scores) if matrix is not None])
        staging.predicted[model] = staging.add(binding.table, _staged(binding.table, codes), *binding.outputs)
        outputs[model] = Predictions(predicted, scores), examples
    stage_design(staging, sample, config, notes)
    rows = rows_from(sample, staging, repeating, MultilabelTask(labels.names), config, notes)
    return Numbered(rows, truth, true_examples, outputs)


def _staged(table: Table, codes: Ints) -> str:
    """Give SQL for each row's code, from the codes in the table's order."""
    db, file = table.db, table.db.scratch_file()
    file.write_text("\n".join(map(str, codes.tolist())) + "\n", encoding="ascii")
    loaded = db.store(f"FROM read_csv({path_literal(file)}, header = false, columns = {{code: 'BIGINT'}})")
    by_place = db.store(
        f"SELECT place AS own, code FROM {table.ordered()} JOIN {loaded} c ON position = c.rowid + 1"
    )
    return f"(SELECT code FROM {by_place} WHERE own = place)"


def _refuse_shared_columns(sample: Sample, cases: Cases, labels: LabelSet, config: Config) -> None:
    """A fact about the case that both files hold would pass for a label that is always right."""
    first = sample.bindings[0]
    for name, binding in sample.models.items() if first.model is None and not config.classes else ():
        own = cases.models[name]
        alike = [
            label
            for label, column in first.truth_by_label.items()
            if label == first.table.names[column] and binding.table.find(label) in binding.outputs
        ]
        output = own.scores if own.predicted is None else own.predicted
        is_copy = dict(zip(labels.names, np.all(output == cases.truth, axis=0).tolist(), strict=True))
        if (copies := [label for label in alike if is_copy.get(label)]) and not all(is_copy.values()):
            fix = f"if that is no label, add `columns: {{ignore: {as_yaml(copies)}}}`"
            fix += "\nif it is one, list the labels under `classes`"
            raise ReportgenError(f"both files hold the same values in {some(copies)}", first.table.at(), fix)


def _review(own: Numbered, coded: Cases, cases: Cases, config: Config) -> ReviewData:
    """A sample of a larger file is drawn by class, which these cases do not have."""
    rows = own.rows
    if rows.db.value(f"SELECT count(*) FROM {rows.relation}") > limits.MAX_REVIEWED_ROWS:
        chosen, unread = other_columns(rows.sample, config)
        return ReviewData(cases, unread=(*chosen, *unread), has_counts="count" in rows.staging.shared)
    review = review_data(rows, coded, config)
    return replace(review, cases=cases if review.cases is coded else own.expanded(review.cases))
