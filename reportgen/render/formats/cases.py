"""cases.csv: the cases whose answer changed from the baseline's, and each model's most confident mistakes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from reportgen.cases import ABSTAINED, Cases
from reportgen.errors import ReportgenError
from reportgen.render.formats.source import Answers, Files, Source
from reportgen.render.formats.spreadsheet import to_csv
from reportgen.results.models import ModelResult
from reportgen.stats.arrays import Bools, Floats, Ints
from reportgen.tasks.task import UNLISTED_ANSWER

MOST_MISTAKES = 50  # of each kind, for each model
# Changes for the worse come first.
CHANGES = (
    "newly missed",
    "new false alarm",
    "newly wrong",
    "newly unanswered",
    "newly found",
    "false alarm gone",
    "newly right",
    "newly answered",
    "still wrong",
)


@dataclass(frozen=True)
class _Model:
    name: str
    cases: Cases
    classes: tuple[str, ...]
    answers: Ints | None
    scores: Floats | None
    sign: int
    has_unlisted: bool

    @classmethod
    def of(cls, result: ModelResult, answers: Answers) -> "_Model":
        name, cases = result.name, answers.dataset.cases_of(result.name)
        sign = 1 if result.detail.direction == "higher" else -1
        return cls(
            name,
            cases,
            answers.dataset.task.classes,
            answers.by_model[name],
            cases.models[name].scores,
            sign,
            result.unlisted is not None,
        )

    def output(self, row: int) -> list[str]:
        """The answer and the score: the positive class's, or with more classes the answer's."""
        answer = ABSTAINED if self.answers is None else self.answers[row]
        score = np.nan
        if self.scores is not None and self.scores.ndim == 1:
            score = self.scores[row]
        elif self.scores is not None and answer != ABSTAINED:
            score = self.scores[row, answer]
        return [
            ""
            if answer == ABSTAINED
            else UNLISTED_ANSWER
            if self._is_unlisted(row)
            else self.classes[answer],
            "" if np.isnan(score) else f"{score:.15g}",
        ]

    def _is_unlisted(self, row: int) -> bool:
        rows = self.cases.models[self.name].unlisted
        return self.has_unlisted and rows is not None and bool(rows[row])

    def by_id(self, chosen: Bools) -> list[int]:
        assert self.cases.ids is not None
        return sorted(np.flatnonzero(chosen).tolist(), key=self.cases.ids.__getitem__)


_Mistakes = dict[str, tuple[Bools, Floats]]  # the cases of each kind, and how sure the model was of each


class _Kinds(NamedTuple):
    """How one task names its changes and its mistakes."""

    changes: Callable[[Ints, Ints, Ints], dict[str, Bools]]
    mistakes: Callable[[Ints, Ints | None, Floats], _Mistakes]


def _binary_changes(truth: Ints, before: Ints, now: Ints) -> dict[str, Bools]:
    positive, flagged = truth == 1, now > before
    return {
        "newly found": positive & flagged,
        "newly missed": positive & ~flagged,
        "new false alarm": ~positive & flagged,
        "false alarm gone": ~positive & ~flagged,
    }


def _binary_mistakes(truth: Ints, answers: Ints | None, scores: Floats) -> _Mistakes:
    """Rank misses and false alarms apart, since a low threshold keeps every miss close to it."""
    if answers is None:
        return {"low-scoring positive": (truth == 1, -scores), "high-scoring negative": (truth == 0, scores)}
    return {
        "missed": ((truth == 1) & (answers == 0), -scores),
        "false alarm": ((truth == 0) & (answers == 1), scores),
    }


def _multiclass_changes(truth: Ints, before: Ints, now: Ints) -> dict[str, Bools]:
    mended, broken = now == truth, before == truth
    return {"newly right": mended, "newly wrong": broken, "still wrong": ~mended & ~broken}


def _multiclass_mistakes(truth: Ints, answers: Ints | None, scores: Floats) -> _Mistakes:
    assert answers is not None
    own = scores if scores.ndim == 1 else scores[np.arange(len(truth)), answers]
    return {"wrong": ((answers != truth) & (answers != ABSTAINED), own)}


KINDS = {
    "binary": _Kinds(_binary_changes, _binary_mistakes),
    "multiclass": _Kinds(_multiclass_changes, _multiclass_mistakes),
    "ordinal": _Kinds(_multiclass_changes, _multiclass_mistakes),
}


def write(source: Source) -> Files:
    if source.answers is None:
        fix = "ask for it when the report is first made: `reportgen run --format cases`"
        fix += '\nin Python, give `evaluate` the setting `output={"formats": ["cases"]}`'
        raise ReportgenError("the `cases` format needs the predictions, since results hold no ids", fix=fix)
    rows = _label_rows if source.answers.dataset.task.has_label_sets else _rows
    return {"cases.csv": to_csv(rows(source, source.answers))}


def _rows(source: Source, answers: Answers) -> Iterator[list[str]]:
    report, kinds = source.document.report, KINDS[answers.dataset.task.name]
    models = {result.name: _Model.of(result, answers) for result in source.document.results.models}
    baseline = models[report.baseline.name]
    paired = [model for model in models.values() if model is not baseline and model.cases is baseline.cases]
    counted = any((cases.count > 1).any() for cases in answers.dataset.samples)
    against = ["baseline", "baseline_answer", "baseline_score"] if paired else []
    yield [
        "list",
        "model",
        "how",
        "id",
        "truth",
        "answer",
        "score",
        *against,
        *(["count"] if counted else []),
        *(f"slice_{column}" for column in baseline.cases.slices),
    ]

    listed = [("changed", model, _changes(model, baseline, kinds)) for model in paired]
    listed += [("mistake", model, _mistakes(model, kinds)) for model in models.values()]
    for name, model, found in listed:
        cases = model.cases
        assert cases.ids is not None
        compared = model is not baseline and cases is baseline.cases
        for how, row in found:
            yield [
                *(name, model.name, how, cases.ids[row], model.classes[cases.truth[row]], *model.output(row)),
                *([baseline.name, *baseline.output(row)] if compared else [""] * len(against)),
                *([str(cases.count[row])] if counted else []),
                *(groups.labels[groups.codes[row]] for groups in cases.slices.values()),
            ]


def _changes(model: _Model, baseline: _Model, kinds: _Kinds) -> Iterator[tuple[str, int]]:
    if model.answers is None or baseline.answers is None:
        return
    now, before, truth = model.answers, baseline.answers, model.cases.truth
    answered = (now != ABSTAINED) & (before != ABSTAINED)
    found = {how: answered & rows for how, rows in kinds.changes(truth, before, now).items()}
    found |= {"newly unanswered": now == ABSTAINED, "newly answered": before == ABSTAINED}
    for how in sorted(found, key=CHANGES.index):
        yield from ((how, row) for row in model.by_id(found[how] & (now != before)))


def _mistakes(model: _Model, kinds: _Kinds) -> Iterator[tuple[str, int]]:
    truth = model.cases.truth
    scores = np.zeros(len(truth)) if model.scores is None else model.sign * model.scores
    for how, (chosen, confidence) in kinds.mistakes(truth, model.answers, scores).items():
        rows = np.array(model.by_id(chosen & ~np.isnan(confidence)), dtype=np.int64)
        surest = rows[np.argsort(-confidence[rows], kind="stable")[:MOST_MISTAKES]]
        yield from ((how, row) for row in surest.tolist())


def _label_rows(source: Source, answers: Answers) -> Iterator[list[str]]:
    """List the cases whose labels changed from the baseline's, and those with the most wrong labels."""
    names, baseline = (
        np.array(answers.dataset.task.classes, dtype=object),
        source.document.report.baseline.name,
    )
    counted = any((cases.count > 1).any() for cases in answers.dataset.samples)
    first, before = answers.dataset.cases_of(baseline), answers.by_model[baseline]
    slices = [f"slice_{column}" for column in first.slices]
    yield ["list", "model", "how", "id", "truth", "answer", "missed", "added", *["count"] * counted, *slices]
    for model, given in answers.by_model.items():
        cases = answers.dataset.cases_of(model)
        if given is None or cases.ids is None:
            continue
        by_id, wrong = np.argsort(np.array(cases.ids), kind="stable"), (given != cases.truth).sum(1)
        listed = []
        if model != baseline and cases is first and before is not None:
            change, differs = np.sign(wrong - (before != cases.truth).sum(1)), (given != before).any(1)
            for sign, how in ((1, "more mistakes"), (-1, "fewer mistakes"), (0, "other mistakes")):
                listed += [("changed", how, row) for row in by_id[(differs & (change == sign))[by_id]]]
        worst = by_id[np.argsort(-wrong[by_id], kind="stable")][:MOST_MISTAKES]
        for name, how, row in [*listed, *(("mistake", "wrong", row) for row in worst if wrong[row])]:
            truth, own = cases.truth[row] > 0, given[row] > 0
            yield [
                *(name, model, how, cases.ids[row]),
                *("|".join(names[labels]) for labels in (truth, own, truth & ~own, own & ~truth)),
                *([str(cases.count[row])] if counted else []),
                *(groups.labels[groups.codes[row]] for groups in cases.slices.values()),
            ]
