"""Which column of which table holds what."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from reportgen.cases import Resume
from reportgen.config import Columns, Config, Model, Reading
from reportgen.errors import Location
from reportgen.read.notes import Notes, Undecided, some
from reportgen.read.tables.table import Column, Table

UNUSED = " (not used)"
HOLDS = {
    "truth": "the true label",
    "predicted": "the model's label",
    "score": "the model's score",
    "id": "the case id",
}


@dataclass(eq=False)
class Binding:
    """One model's columns, or the truth file's. Detection fills it in, step by step."""

    table: Table
    model: str | None
    named: Columns
    config: Config
    notes: Notes
    truth: int | None = None
    predicted: int | None = None
    score: int | None = None
    scores: dict[str, int] = field(default_factory=dict)  # by label
    truth_by_label: dict[str, int] = field(default_factory=dict)  # in a multilabel task, as is the next
    predicted_by_label: dict[str, int] = field(default_factory=dict)
    restated: dict[int, str] = field(default_factory=dict)  # the role of labels that are in another form
    taken: set[int] = field(default_factory=set)  # columns that have a role, so detection passes over them
    scale: Literal["softmax", "raw"] | None = None  # of scores for each class that were not probabilities
    is_score_unused: bool = False
    by_larger_score: bool = False  # its two scores do not sum to 1, so the larger is its answer

    @property
    def settings(self) -> Model:
        return self.config.models[self.model or ""]

    @property
    def reading(self) -> Reading:
        """The model's own `read` settings, over the config's."""
        return self.settings.read.over(self.config.read)

    @property
    def free(self) -> list[int]:
        return [column for column in self.table.columns if column not in self.taken]

    @property
    def has_scores(self) -> bool:
        return self.score is not None or bool(self.scores)

    @property
    def score_columns(self) -> list[int]:
        return list(self.scores.values()) if self.score is None else [self.score]

    @property
    def outputs(self) -> list[int]:
        by_label = (*self.scores.values(), *self.predicted_by_label.values())
        return [c for c in (self.predicted, self.score, *by_label) if c is not None]

    @property
    def ignored(self) -> set[int]:
        return {c for name in self.named.ignore or () if (c := self.table.find(name)) is not None}

    def ignoring(self, *columns: int) -> dict[str, list[str]]:
        """The setting that adds these to the ignored columns."""
        return {"columns.ignore": [*(self.config.columns.ignore or ()), *map(self.table.reference, columns)]}

    def keeping(self, values: Mapping[str, object], is_tuning: bool) -> dict[str, dict[str, object]]:
        """The setting that adds these conditions to `where`, or to the one that `tune_on` has of its own."""
        own = self.config.models[self.model].tune_on if is_tuning and self.model else None
        before = (own or self.config).where
        where = {
            **{name: kept[0] if len(kept) == 1 else list(kept) for name, kept in before.items()},
            **values,
        }
        return {"tune_on": {"file": own.written, "where": where}} if own else {"where": where}

    def at(self, key: str) -> Location:
        """Where the config names this column."""
        own = self.model is not None and getattr(self.config.predictions[self.model].columns, key)
        return self.config.at(*(("predictions", self.model or "") if own else ()), "columns", key)

    def guess(self, setting: str, value: str, reason: str) -> None:
        self.notes.guess(setting, value, reason, self.table.file)

    def detected(self, key: str, column: int, reason: str) -> int:
        self.taken.add(column)
        self.guess(f"columns.{key}", self.table.reference(column), reason)
        return column

    def restate(self, key: str, columns: Iterable[int]) -> None:
        """Record that these columns hold the truth, or the predicted labels, in another form."""
        self.restated |= dict.fromkeys(columns, key)
        self.taken |= set(self.restated)

    def score_unused(self, column: int, reason: str) -> None:
        """Replace the guess that this column is the score with the reason why it is not used."""
        name, file = self.table.reference(column), self.table.file
        self.is_score_unused = True
        self.notes.retract("columns.score", name, file)
        self.notes.guess("columns.score", name + UNUSED, reason, file)

    def undecided(self, key: str, columns: Sequence[int], what: str = "", more: str = "") -> Undecided:
        options = [self.table.reference(column) for column in columns]
        what = what or f"{some(options)} could each be {HOLDS[key]}"
        question = f"Which column of {self.table.name} holds {HOLDS[key]}?"
        return Undecided(what, self.table.at(), f"columns.{key}", question, options, more)


@dataclass(eq=False)
class Sample:
    """Tables whose rows pair up. The truth file, if there is one, comes first."""

    bindings: list[Binding]
    is_tuning: bool = False
    spare_truth: bool = False  # the truth file also serves other samples, so it has rows to spare
    resume: Resume | None = None  # in a nightly report, where labels may be yet to come
    ids: dict[Table, int] = field(default_factory=dict)
    extras: dict[str, list[Column]] = field(default_factory=dict)  # count, weight, cluster, fold and time
    prices: dict[str, Column] = field(default_factory=dict)  # by the kind of mistake
    slices: dict[str, Column] = field(default_factory=dict)
    time_keys: dict[Table, str] | None = None  # once worked out: SQL for the time by which each table pairs

    @property
    def pairs_by_id(self) -> bool:
        return len(self.tables) > 1 and self.bindings[0].config.match != "position"

    @property
    def models(self) -> dict[str, Binding]:
        return {binding.model: binding for binding in self.bindings if binding.model is not None}

    @property
    def tables(self) -> list[Table]:
        return list(dict.fromkeys(binding.table for binding in self.bindings))

    @property
    def truths(self) -> list[Column]:
        return list(dict.fromkeys((b.table, b.truth) for b in self.bindings if b.truth is not None))

    def bindings_of(self, table: Table) -> list[Binding]:
        return [binding for binding in self.bindings if binding.table is table]

    def extra_in(self, key: str, table: Table) -> int | None:
        return next((column for own, column in self.extras.get(key, []) if own is table), None)

    def holds_output(self, table: Table) -> bool:
        return any(binding.model for binding in self.bindings_of(table))


def model_setting(config: Config, model: str, key: str) -> tuple[str, ...]:
    """Give the keys that lead to a model's setting, which may be the top level's."""
    own = getattr(config.predictions[model], key) is not None
    return ("predictions", model, key) if own else (key,)


def model_setting_at(config: Config, model: str, key: str, *inner: str) -> Location:
    return config.at(*model_setting(config, model, key), *inner)


def slicing_at(config: Config, index: int) -> Location:
    """A slicing that `slices` does not list comes from a requirement."""
    return config.at("slices", index) if index < len(config.slices) else config.at("require")
