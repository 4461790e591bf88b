"""From the cells of the label columns to the names of classes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from unicodedata import normalize

from reportgen.cases import Resume
from reportgen.config import Config
from reportgen.config.fixes import as_yaml
from reportgen.config.multilabel import SAY_SO
from reportgen.errors import Location, ReportgenError
from reportgen.read.columns.binding import Binding
from reportgen.read.columns.tags import example_of_several
from reportgen.read.labels.unlisted import IF_FREE_TEXT, known_answers
from reportgen.read.limits import MAX_CLASSES, MAX_LABEL_LENGTH, MAX_SPELLINGS
from reportgen.read.notes import config_line, shown, some
from reportgen.read.tables.numbers import numbers_in
from reportgen.read.tables.spelling import (
    PLACEHOLDERS,
    as_number,
    case_may_matter,
    cleaned,
    conventional_pair,
    is_missing,
    key_of,
    labels_in,
)
from reportgen.read.tables.table import Column
from reportgen.results.provenance import Merge

REGRESSION = "reportgen evaluates classifiers; turn the values into classes, or list them under `classes`"


class Labels:
    """Every label in the data and the config, and the class that each belongs to."""

    def __init__(self, bindings: Sequence[Binding], config: Config, resume: Resume | None = None) -> None:
        self._config, self.resume, self.bindings = config, resume, bindings
        self.truths = list(dict.fromkeys((b.table, b.truth) for b in bindings if b.truth is not None))
        self.answers = list(
            dict.fromkeys((b.table, b.predicted) for b in bindings if b.predicted is not None)
        )
        self.open_ended = [c for c in self.answers if c not in self.truths] if config.unlisted else []
        plain = [column for column in [*self.truths, *self.answers] if column not in self.open_ended]
        self.cells = {column: labels_in(*column) for column in plain}
        self._counts = {(table, column): table.values(column) for table, column in plain}
        self.scored = [cleaned(label) for binding in bindings for label in binding.scores]
        self.remembered = resume.labels if resume else ()
        self.scored += self.remembered  # like a score column, they vouch for a class that no row here has
        self._listed = self._listed_labels()
        self._abstain = {key_of(cleaned(label)) for label in config.abstain}
        self._add_known_answers()
        self._absent = self._missing_labels()
        self._spellings: dict[str, Counter[str]] = defaultdict(Counter)
        for column in self.cells:
            self._refuse_other_data(column)
        for column, cell, label in self._class_cells(self.cells):
            # The truth's spelling is the one to show.
            self._spellings[key_of(label)][label] += self._counts[column][cell] * (column in self.truths)
        self._refuse_telling_case()
        self.scored += self._numbered_by_lists(bindings)

    def abstains(self, label: str) -> bool:
        return key_of(label) in self._abstain

    def is_class(self, label: str) -> bool:
        return label not in self._absent and not self.abstains(label)

    def name_of(self, label: str) -> str:
        listed = self._listed.get(key_of(label), {})
        if label in listed or len(set(listed.values())) == 1:
            return listed.get(label) or next(iter(listed.values()))
        if listed:
            what = f"{shown(label)} could be any of {some(listed)}"
            raise ReportgenError(what, self._config.at("classes"), "list this spelling under `classes` too")
        earlier = [name for name in self.remembered if key_of(name) == key_of(label)]
        if earlier and not case_may_matter(label):
            return earlier[0]
        seen = self._spellings.get(key_of(label))
        return min(seen, key=lambda spelling: (-seen[spelling], spelling)) if seen else label

    def known_name(self, label: str) -> str | None:
        """The class of a label from some other column, which need not hold classes at all."""
        is_ambiguous = len(set(self._listed.get(key_of(label), {}).values())) > 1
        return None if is_ambiguous and label not in self._listed[key_of(label)] else self.name_of(label)

    def classes_in(self, columns: Iterable[Column]) -> set[str]:
        return set(map(self.name_of, {label for _, _, label in self._class_cells(columns)}))

    def uses(self, columns: Iterable[Column] | None = None) -> Counter[str]:
        """Count the cells that hold each class, in these columns or in all."""
        uses: Counter[str] = Counter()
        for column, cell, label in self._class_cells(columns or self.cells):
            uses[self.name_of(label)] += self._counts[column][cell]
        return uses

    def missing_marks(self) -> list[str]:
        return sorted(self._absent - {""})

    def is_listed(self, name: str) -> bool:
        return name in self._config.classes.values()

    def keys_of(self, name: str) -> set[str]:
        """The keys of the labels that `classes` gives this name."""
        return {key_of(cleaned(label)) for label, own in self._config.classes.items() if own == name}

    def where(self, name: str, columns: Iterable[Column]) -> Location | None:
        for (table, column), cell, label in self._class_cells(columns):
            if self.name_of(label) == name:
                return table.place_of(column, cell)
        return None

    def merges(self) -> list[Merge]:
        """Spellings that a reader could take for different labels. 1 and 1.0 are not worth a note."""
        spellings: dict[str, set[str]] = defaultdict(set)
        for _, cell, label in self._class_cells(self.cells):
            spellings[self.name_of(label)].add(cell if normalize("NFC", cell).strip() == label else label)
        merged = {name: sorted(cells) for name, cells in sorted(spellings.items()) if len(cells) > 1}
        return [Merge(kind="spellings", into=name, labels=cells) for name, cells in merged.items()]

    def _class_cells(self, columns: Iterable[Column]) -> Iterator[tuple[Column, str, str]]:
        """Yield each distinct cell that holds a class, between its column and its label."""
        for column in columns:
            yield from ((column, cell, x) for cell, x in self.cells[column].items() if self.is_class(x))

    def _add_known_answers(self) -> None:
        """Under `unlisted`, keep only the cells that are a class. The others are never named."""
        true = (x for column in self.truths for x in self.cells[column].values() if not is_missing(x))
        vouched = [*true, *self.scored, *map(cleaned, self._config.positive)]
        keys = {*self._listed, *self._abstain, *map(key_of, vouched)}
        for column in self.open_ended:
            known = known_answers(column, lambda label: key_of(label) in keys)
            self.cells[column] = {cell: label for cell, (label, _) in known.items()}
            self._counts[column] = {cell: n for cell, (_, n) in known.items()}

    def _numbered_by_lists(self, bindings: Sequence[Binding]) -> list[str]:
        """Labels that count from 0 index a list of scores, which may cover classes that no case has."""
        widths = [numbers_in(b.table, b.score).width for b in bindings if b.score is not None]
        numbered = [str(index) for index in range(min(max(widths, default=0), MAX_CLASSES + 1))]
        return numbered if {"0"} <= set(self._spellings) <= set(numbered) else []

    def _listed_labels(self) -> dict[str, dict[str, str]]:
        """Map each key to its listed spellings and their classes. A class's name is a spelling too."""
        listed: dict[str, dict[str, str]] = defaultdict(dict)
        for label, name in self._config.classes.items():
            listed[key_of(cleaned(label))][cleaned(label)] = name
        written = set(listed)
        for name in self._config.classes.values():
            if key_of(cleaned(name)) not in written:
                listed[key_of(cleaned(name))][cleaned(name)] = name
        return dict(listed)

    def _missing_labels(self) -> set[str]:
        """`NA` is missing unless something shows it to be a class; `None` is the other way round."""
        vouched = {*self._listed, *map(key_of, [*self.scored, *map(cleaned, self._config.positive)])}
        everywhere = {label for labels in self.cells.values() for label in labels.values()}
        true = {key_of(x) for column in self.truths for x in self.cells[column].values() if not is_missing(x)}
        others = true - PLACEHOLDERS
        coded = len(others) > 1 and (conventional_pair(others) or None not in map(as_number, others))
        gaps = {x for x in everywhere if key_of(x) in PLACEHOLDERS and (coded or key_of(x) not in true)}
        gaps |= {x for x in everywhere if self.resume and key_of(x) == "pending"}
        gaps -= {"-"} if "+" in true else set()
        return {x for x in everywhere if (is_missing(x) or x in gaps) and key_of(x) not in vouched} | {""}

    def _refuse_other_data(self, place: Column) -> None:
        table, column = place
        labels = {cell: x for cell, x in self.cells[place].items() if self.is_class(x)}
        unlisted = {cell: label for cell, label in labels.items() if key_of(label) not in self._listed}
        distinct = set(labels.values())
        hint = "" if place in self.truths else f"\n{IF_FREE_TEXT}"

        def refuse(cell: str, what: str, fix: str) -> ReportgenError:
            return ReportgenError(f"{shown(cell)} {what}", table.place_of(column, cell), fix + hint)

        fractions = [cell for cell, label in unlisted.items() if (as_number(label) or 0) % 1]
        if fractions and len(distinct) > min(10, max(2, table.rows / 2)):
            fix = REGRESSION if place in self.truths else if_a_score(place)
            raise refuse(
                fractions[0], f"is a measurement, not a class, like {len(fractions) - 1:,} more", fix
            )
        several = next((cell for cell, label in unlisted.items() if _is_several(label, distinct)), None)
        if several := several or (None if self._config.task else example_of_several(unlisted)):
            fix = f"{SAY_SO}\nif it is one class, list it under `classes`"
            raise refuse(several, "holds several labels", fix)
        if len(set(map(key_of, distinct))) > MAX_CLASSES or len(self.cells[place]) > MAX_SPELLINGS:
            what = f"this column has more than {MAX_CLASSES:,} different labels, which is the limit"
            fix = "check that it holds classes, and not ids or measurements"
            raise ReportgenError(what, table.at(None, column), fix + hint)
        for cell, label in labels.items():
            if "\n" in label or "\r" in label:
                raise refuse(cell, "runs over several lines", "look for a stray quote on this row")
            if len(label) > MAX_LABEL_LENGTH:
                raise refuse(
                    cell, f"is over {MAX_LABEL_LENGTH} characters long", "check that this is a label"
                )

    def _refuse_telling_case(self) -> None:
        for key, seen in self._spellings.items():
            cased = sorted(label for label in seen if case_may_matter(label))
            differ_in_case = len({label.casefold() for label in cased}) < len(cased)
            if differ_in_case and not set(cased) <= set(self._listed.get(key, {})):
                apart, together = as_yaml(cased), as_yaml(dict.fromkeys(cased, cased[0]))
                fix = f"if they are different classes, add `classes: {apart}`"
                fix += f"\nif they are one, add `classes: {together}`"
                raise ReportgenError(f"{some(cased)} differ only in letter case", self.truths[0][0].at(), fix)


def if_a_score(place: Column) -> str:
    return f"if this column is a score, write `{config_line('columns.score', place[0].reference(place[1]))}`"


def _is_several(label: str, labels: set[str]) -> bool:
    """A printed list, or other labels joined by a separator."""
    if re.fullmatch(r"\[[^\[\]]*[^\s,\[][\s,]+[^\s,\]][^\[\]]*\]|\{.*,.*\}|\[\]", label):
        return not re.fullmatch(r"\[-?[\d.]+, ?-?[\d.]+\]", label) or set(label) <= set("[01., ]")
    if re.fullmatch(r"""c?\((['"]).*\1, ?['"].*\)""", label):
        return True
    parts = [part.strip() for part in re.split(r"[;|,]" if re.search("[;|,]", label) else r"(?<=\d) ", label)]
    return len(parts) > 1 and all(part in labels for part in parts)
