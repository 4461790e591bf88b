"""The task's labels, and every table's matrix put in their order."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.config import Config, ThresholdRule
from reportgen.config.fixes import as_yaml
from reportgen.errors import ReportgenError, did_you_mean
from reportgen.read.columns.binding import Binding, Sample, model_setting_at
from reportgen.read.limits import MAX_CLASSES
from reportgen.read.multilabel.cells import Block, flag_block, holds_scores, list_block, score_block
from reportgen.read.notes import RIGHT_COLUMN, Notes, shown, some
from reportgen.read.tables.spelling import case_may_matter, cleaned, natural_order, outline
from reportgen.results.provenance import Merge
from reportgen.stats.arrays import Numbers

Key = tuple[Binding, str]  # with "truth", "predicted" or "score"


def blocks_of(samples: Sequence[Sample], config: Config) -> dict[Key, Block]:
    """Read the columns of lists last, since the labels that are known by then show how to split them."""
    blocks: dict[Key, Block] = {}
    lists: dict[Key, int] = {}
    for sample in samples:
        for binding in sample.bindings:
            table, (predicted, score) = binding.table, (binding.predicted, binding.score)
            if predicted is not None and not binding.has_scores and holds_scores(table, predicted):
                predicted, score = None, predicted
            # Models that share a table share its truth.
            if not any(own in sample.bindings and own.table is table for own, _ in (*blocks, *lists)):
                if binding.truth_by_label:
                    blocks[binding, "truth"] = flag_block(table, binding.truth_by_label)
                elif binding.truth is not None:
                    lists[binding, "truth"] = binding.truth
            if binding.predicted_by_label:
                blocks[binding, "predicted"] = flag_block(table, binding.predicted_by_label)
            elif predicted is not None:
                lists[binding, "predicted"] = predicted
            if score is not None or binding.scores:
                blocks[binding, "score"] = score_block(binding, score)
    for key, column in lists.items():
        known = {
            *config.classes,
            *config.classes.values(),
            *(x for own in blocks.values() for x in own.labels),
        }
        blocks[key] = list_block(key[0], column, known)
    return blocks


def _key(label: str) -> str:
    """A column's name cannot always be spelt as its label is, so `hate_speech` is `Hate speech`."""
    return cleaned(label) if case_may_matter(cleaned(label)) else outline(cleaned(label))


@dataclass(frozen=True)
class LabelSet:
    names: tuple[str, ...]
    places: dict[str, int]  # by key

    def aligned(self, block: Block) -> Numbers:
        places = [self.places[_key(label)] for label in block.labels]
        if places == list(range(len(self.names))):
            return block.values
        values = np.zeros((len(block.values), len(self.names)), dtype=block.values.dtype, order="F")
        for place, column in zip(places, block.values.T, strict=True):
            values[:, place] += column  # for booleans, this is "or"
        return values


def label_set(blocks: dict[Key, Block], config: Config, notes: Notes) -> LabelSet:
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for block in blocks.values():
        for label in block.labels:
            spellings[_key(label)][cleaned(label)] += block.uses[label]
    named = {key: min(seen, key=lambda label: (-seen[label], label)) for key, seen in spellings.items()}
    named |= {_key(name): name for name in config.classes.values()}
    named |= {_key(label): name for label, name in config.classes.items()}
    listed = dict.fromkeys(config.classes.values())
    names = (*listed, *sorted(set(named.values()) - set(listed), key=natural_order))
    first = next(iter(blocks.values()))
    if not 2 <= len(names) <= MAX_CLASSES:
        what = f"a multilabel task has from 2 to {MAX_CLASSES:,} labels, and there are {len(names):,}"
        fix = "for one label, remove `task`" if names[:1] == names else RIGHT_COLUMN
        raise ReportgenError(what, first.table.at(), fix)
    for key, seen in spellings.items():
        if len(written := sorted(+seen)) > 1:
            notes.merges.append(Merge(kind="spellings", into=named[key], labels=written))
    order = {name: place for place, name in enumerate(names)}
    labels = LabelSet(names, {key: order[name] for key, name in named.items()})
    _check_coverage(blocks, labels)
    _check_thresholds(blocks, labels, config)
    return labels


def _check_coverage(blocks: dict[Key, Block], labels: LabelSet) -> None:
    """A label without a column is unknown there, which is not the same as absent."""
    places = {key: [labels.places[_key(label)] for label in block.labels] for key, block in blocks.items()}
    true = {place for (_, role), own in places.items() if role == "truth" for place in own}
    for (binding, role), block in blocks.items():
        own, table = places[binding, role], block.table
        if role == "score" and len(set(own)) < len(own):
            twice = labels.names[Counter(own).most_common(1)[0][0]]
            raise ReportgenError(f"{shown(twice)} has several scores", table.at(), "give each label one")
        if block.is_closed and (lacking := [x for place, x in enumerate(labels.names) if place not in own]):
            holds = "prediction" if role == "predicted" else role
            fix = did_you_mean(lacking[0], block.labels, f"it has one for {some(block.labels)}")
            if len(set(block.sources)) == 1:
                fix += "\nlist the labels under `classes`, in the order of each cell's entries"
            elif strays := _columns_of(lacking, blocks, labels):
                fix += f"\nto leave a label out, add `columns: {{ignore: {as_yaml(strays)}}}`"
            raise ReportgenError(f"{table.name} has no {holds} for {some(lacking)}", table.at(), fix)
        if role != "truth" and own and true and true.isdisjoint(own):
            what = f"the model's labels, such as {some(block.labels, most=3)}, are none of the true ones"
            fix = (
                f"those are {some(labels.names[place] for place in sorted(true))}; match them with `classes`"
            )
            raise ReportgenError(what, table.at(None, block.sources[0]), fix)


def _columns_of(names: list[str], blocks: dict[Key, Block], labels: LabelSet) -> list[str]:
    found = (
        block.table.reference(column)
        for block in blocks.values()
        if len(set(block.sources)) > 1
        for label, column in zip(block.labels, block.sources, strict=True)
        if labels.names[labels.places[_key(label)]] in names
    )
    return list(dict.fromkeys(found))[:12]


def _check_thresholds(blocks: dict[Key, Block], labels: LabelSet, config: Config) -> None:
    scored = {binding.model for binding, role in blocks if role == "score"}
    for name, model in config.models.items():
        at = model_setting_at(config, name, "threshold")
        is_own = config.predictions[name].threshold is not None
        if model.threshold is not None and name not in scored and (is_own or not scored):
            fix = 'remove it, or name the scores, as in `columns: {score: "prob_*"}`'
            raise ReportgenError("a threshold needs scores, and the predictions hold only labels", at, fix)
        for label in model.threshold.by_class or () if isinstance(model.threshold, ThresholdRule) else ():
            if label not in labels.names:
                fix = did_you_mean(label, labels.names, f"the labels are {some(labels.names, most=12)}")
                raise ReportgenError(f"there is no label {shown(label)}", at, fix)
