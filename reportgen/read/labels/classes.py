"""The classes, in order, and which of them are positive."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from reportgen.config import Config
from reportgen.config.fixes import as_yaml
from reportgen.errors import ReportgenError, did_you_mean
from reportgen.read.labels.cells import Labels
from reportgen.read.labels.grades import grades_in_order
from reportgen.read.labels.no_result import refuse_as_negatives, refuse_no_label_codes
from reportgen.read.limits import MAX_CLASSES
from reportgen.read.notes import RIGHT_COLUMN, Notes, Undecided, series, shown, some
from reportgen.read.tables.spelling import cleaned, conventional_pair, key_of, natural_order
from reportgen.results.provenance import Merge
from reportgen.tasks import BinaryTask, MulticlassTask, OrdinalTask, Task

LONGEST_SIDE_NAME = 40
LARGE_MAJORITY = 2 / 3


@dataclass(frozen=True)
class Coding:
    """The task that the labels pose, and the code of each class in the data."""

    task: Task
    labels: Labels
    codes: Mapping[str, int]  # an index into the task's classes; several may share one side of a binary task

    @property
    def classes(self) -> tuple[str, ...]:
        return self.task.classes

    def unscored(self, names: Iterable[str]) -> list[str]:
        """List the classes that are not among the names of a model's scores."""
        scored = set(names)
        return [name for name in self.codes if name not in scored]


def find_coding(labels: Labels, config: Config, notes: Notes, unused: frozenset[str] = frozenset()) -> Coding:
    """`unused` are classes that occur only on rows that are left out."""
    present = labels.classes_in(labels.cells) | set(map(labels.name_of, labels.scored))
    listed = list(dict.fromkeys(config.classes.values()))
    names = [*listed, *sorted(present - set(listed) - unused, key=natural_order)]
    has_truth = bool(labels.classes_in(labels.truths))
    if not has_truth and not labels.resume:
        table, column = labels.truths[0]
        raise ReportgenError("no row has a true label", table.at(None, column), RIGHT_COLUMN)
    is_pending = not has_truth and not labels.remembered
    if not is_pending:
        _check_names(names, labels, config)
        _check_task(names, config)
    if config.task == "ordinal":
        names = grades_in_order(names, config, notes)
    if len(names) > 2 and not config.positive:
        task = (OrdinalTask if config.task == "ordinal" else MulticlassTask)(tuple(names))
        return Coding(task, labels, {name: code for code, name in enumerate(names)})
    return (
        _before_any_label(labels, names, config) if is_pending else _two_sides(labels, names, config, notes)
    )


def _check_names(names: list[str], labels: Labels, config: Config) -> None:
    if len(names) > MAX_CLASSES:
        what = f"there are {len(names):,} classes, and the limit is {MAX_CLASSES:,}"
        raise ReportgenError(what, labels.truths[0][0].at(), "group rare classes with `classes`")
    refuse_no_label_codes(names, labels, config)


def _check_task(names: list[str], config: Config) -> None:
    at = config.at("task")
    if config.task == "binary" and len(names) > 2 and not config.positive:
        what = f"a binary task has two classes, and there are {len(names):,}: {some(names)}"
        raise ReportgenError(what, at, f"name those to find, as in `positive: {as_yaml(names[0])}`")
    if config.task == "multiclass" and len(names) < 3:
        what = f"a multiclass task has three classes or more, and the data has only {some(names)}"
        raise ReportgenError(what, at, "remove `task`; or list every class under `classes`")


def _two_sides(labels: Labels, names: list[str], config: Config, notes: Notes) -> Coding:
    positives = _configured(names, labels, config) or [_conventional(names, labels, notes)]
    negatives = [name for name in names if name not in positives]
    if not negatives and len(positives) > 1:
        raise ReportgenError(
            "`positive` lists every label", config.at("positive"), "leave the negative ones out"
        )
    refuse_as_negatives(negatives, names, labels, config)
    positive = _side_name(positives, f"{positives[0]} or {len(positives) - 1} others")
    rest = f"not {positive}" if len(positives) == 1 else "any other"
    negative = _side_name(negatives, rest) if 0 < len(negatives) <= len(positives) else rest
    if not negatives and (pair := conventional_pair([key_of(positive)])):
        negatives = [negative := _opposite(positive, pair)]
    for name, side in ((positive, positives), (negative, negatives)):
        if len(side) > 1:
            notes.merges.append(Merge(kind="side", into=name, labels=side))
    codes = {name: int(name in positives) for name in [*negatives, *positives]}
    return Coding(BinaryTask((negative, positive)), labels, codes)


def _before_any_label(labels: Labels, names: list[str], config: Config) -> Coding:
    """Every row is pending, so rows are only counted, and any task that lets them be read will do."""
    positives = [labels.name_of(cleaned(label)) for label in config.positive]
    if not positives:
        pair = conventional_pair(map(key_of, names))
        positives = [name for name in names if key_of(name) == pair[1]] if pair else names[-1:]
    codes = {name: int(name in positives) for name in [*names, *positives]}
    return Coding(BinaryTask(("negative", positives[0] if positives else "positive")), labels, codes)


def _side_name(names: list[str], otherwise: str) -> str:
    joined = series(names, "or")
    return joined if len(names) == 1 or len(joined) <= LONGEST_SIDE_NAME else otherwise


def _configured(names: list[str], labels: Labels, config: Config) -> list[str]:
    positives = []
    for index, written in enumerate(config.positive):
        at, name = config.at("positive", index), labels.name_of(cleaned(written))
        if written in config.classes.values() and name != written:
            what = f"{shown(written)} is both a label and the new name of another"
            raise ReportgenError(what, at, "give the classes names that are not labels")
        if name not in names:
            near = did_you_mean(written, names, "")
            pair = conventional_pair([key_of(name), *map(key_of, names)])
            # A test set may hold no positive case at all; then its one label is the negative.
            coded = any(conventional_pair([key_of(each)]) for each in [name, *names])
            if not (len(names) == len(config.positive) == 1 and (pair or not (near or coded))):
                fix = f"{near or 'choose from the labels, which are ' + some(names, most=12)}"
                fix += "\nif it is a class that no case has, list every class under `classes`"
                raise ReportgenError(f"no case has the label {shown(written)}", at, fix)
        positives.append(name)
    return list(dict.fromkeys(positives))


def _opposite(name: str, pair: tuple[str, str]) -> str:
    other = pair[key_of(name) == pair[0]]
    if name.casefold() in ("true", "false"):
        other = "true" if other == "1" else "false"
    return other.upper() if name.isupper() else other.title() if name.istitle() else other


def _may_be_inliers(name: str, labels: Labels) -> bool:
    """An SVM's 1 is the class to find, and an outlier detector's is the rest. A history has settled which."""
    uses = labels.uses(labels.truths)
    return not labels.remembered and uses[name] > LARGE_MAJORITY * uses.total()


def _conventional(names: list[str], labels: Labels, notes: Notes) -> str:
    """Find the class that is positive by convention, from its name or from the labels that it renames."""
    table, column = labels.truths[0]
    what, more = f"nothing says which of {some(names)} is the positive class", ""
    for keys in ({name: {key_of(name)} for name in names}, {name: labels.keys_of(name) for name in names}):
        pair = conventional_pair(set().union(*keys.values())) if all(keys.values()) else None
        positives = [name for name in names if pair and pair[1] in keys[name]]
        if pair and len(positives) < 2 and (positives or key_of(names[0]) in pair):
            positive = positives[0] if positives else _opposite(names[0], pair)
            if pair == ("-1", "1") and len(names) == 2 and _may_be_inliers(positive, labels):
                what += f": most cases are {shown(positive)}, as when -1 marks an outlier"
                break
            reason = f"with the labels {pair[1]} and {pair[0]}, {pair[1]} is positive by convention"
            if positive.casefold() == "true":
                reason = "with the labels true and false, true is positive by convention"
            notes.guess("positive", positive, reason)
            return positive
    if marks := labels.missing_marks():
        more = f"{some(marks)} is read as missing; if it is a class, add `classes: {as_yaml(marks[:1])}`"
    if len(names) == 1:
        what, more = (
            f"every case has the label {shown(names[0])}",
            "if it is not, name the positive class there",
        )
    question = "Which class matters: the one that the model should find?"
    raise Undecided(what, table.at(None, column), "positive", question, names, more)
