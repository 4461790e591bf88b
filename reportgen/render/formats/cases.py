"""cases.csv: the cases whose answer changed from the baseline's, and each model's most confident mistakes."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from reportgen.cases import ABSTAINED, Cases
from reportgen.errors import ReportgenError
from reportgen.render.formats.source import Answers, Files, Source
from reportgen.render.formats.spreadsheet import to_csv
from reportgen.results.models import ModelResult
from reportgen.stats.arrays import Bools, Floats, Ints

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

    @classmethod
    def of(cls, result: ModelResult, answers: Answers) -> "_Model":
        name, cases = result.name, answers.dataset.cases_of(result.name)
        sign = 1 if result.detail.direction == "higher" else -1
        return cls(
            name, cases, answers.dataset.task.classes, answers.by_model[name], cases.models[name].scores, sign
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
            "" if answer == ABSTAINED else self.classes[answer],
            "" if np.isnan(score) else f"{score:.15g}",
        ]

    def by_id(self, chosen: Bools) -> list[int]:
        assert self.cases.ids is not None
        return sorted(np.flatnonzero(chosen).tolist(), key=self.cases.ids.__getitem__)


def write(source: Source) -> Files:
    if source.answers is None:
        fix = "ask for it when the report is first made: `reportgen run --format cases`"
        fix += '\nin Python, give `evaluate` the setting `output={"formats": ["cases"]}`'
        raise ReportgenError("the `cases` format needs the predictions, since results hold no ids", fix=fix)
    return {"cases.csv": to_csv(_rows(source, source.answers))}


def _rows(source: Source, answers: Answers) -> Iterator[list[str]]:
    report, binary = source.document.report, answers.dataset.task.has_positive_class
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

    listed = [("changed", model, _changes(model, baseline, binary)) for model in paired]
    listed += [("mistake", model, _mistakes(model, binary)) for model in models.values()]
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


def _changes(model: _Model, baseline: _Model, binary: bool) -> Iterator[tuple[str, int]]:
    if model.answers is None or baseline.answers is None:
        return
    now, before, truth = model.answers, baseline.answers, model.cases.truth
    kinds = {"newly unanswered": now == ABSTAINED, "newly answered": before == ABSTAINED}
    answered = (now != ABSTAINED) & (before != ABSTAINED)
    mended, broken = answered & (now == truth), answered & (before == truth)
    if binary:
        kinds |= {"newly found": mended & (truth == 1), "false alarm gone": mended & (truth == 0)}
        kinds |= {"newly missed": broken & (truth == 1), "new false alarm": broken & (truth == 0)}
    else:
        kinds |= {"newly right": mended, "newly wrong": broken, "still wrong": answered & ~mended & ~broken}
    for how in sorted(kinds, key=CHANGES.index):
        yield from ((how, row) for row in model.by_id(kinds[how] & (now != before)))


def _mistakes(model: _Model, binary: bool) -> Iterator[tuple[str, int]]:
    """Misses and false alarms are ranked apart, since a low threshold keeps every miss close to it."""
    truth, answers = model.cases.truth, model.answers
    scores = np.zeros(len(truth)) if model.scores is None else model.sign * model.scores
    if answers is None:
        kinds = {"low-scoring positive": (truth == 1, -scores), "high-scoring negative": (truth == 0, scores)}
    elif binary:
        kinds = {
            "missed": ((truth == 1) & (answers == 0), -scores),
            "false alarm": ((truth == 0) & (answers == 1), scores),
        }
    else:
        own = scores if scores.ndim == 1 else scores[np.arange(len(truth)), answers]
        kinds = {"wrong": ((answers != truth) & (answers != ABSTAINED), own)}
    for how, (chosen, confidence) in kinds.items():
        rows = np.array(model.by_id(chosen & ~np.isnan(confidence)), dtype=np.int64)
        surest = rows[np.argsort(-confidence[rows], kind="stable")[:MOST_MISTAKES]]
        yield from ((how, row) for row in surest.tolist())
