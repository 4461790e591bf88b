"""The flow of cases, from those assessed to each test's outcomes. The numbers add up at every step."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from reportgen.render.model_view import ModelView
from reportgen.results.document import Results
from reportgen.results.provenance import INDETERMINATE, NO_TRUTH, Flow, Provenance

SIZEABLE = 0.05  # of those assessed
# The stored reasons for leaving a case out, by what a paper calls them.
REASONS = {
    "indeterminate_reference": re.escape(INDETERMINATE),
    "no_reference": NO_TRUTH,
    "conflicting_reference": "different true labels in .*",
    "no_result": "no (prediction|score|row in)( .*)?",
    "no_identifier": "no id",
    "no_cluster": "no cluster",
    "no_weight": "no weight|a weight of 0",
}


@dataclass(frozen=True)
class Exit:
    """Cases that go no further. `label` is the config's own reason, or a cohort's name."""

    reason: str
    n: int
    label: str = ""


@dataclass(frozen=True)
class Stage:
    kind: Literal["assessed", "enrolled", "divided", "selected", "included"]
    n: int | None  # None where its exits are counted in another unit than the later stages
    exits: Sequence[Exit] = ()

    @property
    def left(self) -> int:
        return sum(each.n for each in self.exits)


@dataclass(frozen=True)
class Branch:
    kind: Literal["positive", "negative", "right", "wrong"]
    n: int
    parts: dict[str, int]  # by tp, fp, fn and tn; or else by true class
    unverified: int = 0  # others with this test result, who left earlier for want of a reference result


@dataclass(frozen=True)
class Arm:
    """One test's own path."""

    model: ModelView
    exits: list[Exit]
    branches: list[Branch]


@dataclass(frozen=True)
class StudyFlow:
    stages: list[Stage]
    arms: list[Arm]
    unselected_rows: int  # that `where` left out, if the stages do not tell

    @property
    def sizeable_exclusion(self) -> Stage | None:
        """Return the stage of the exclusions made before the file, if they are a limitation.

        They may all be from the cohorts that are judged, so those set aside must not dilute them.
        """
        first, apart = self.stages[0], sum(each.n for each in self.set_aside)
        is_sizeable = first.kind == "assessed" and first.n and first.left >= SIZEABLE * (first.n - apart)
        return first if is_sizeable else None

    @property
    def set_aside(self) -> list[Exit]:
        """List the cohorts that were analysed apart, which is no exclusion."""
        return [each for stage in self.stages if stage.kind == "divided" for each in stage.exits]


def study_flows(results: Results, models: Sequence[ModelView]) -> list[StudyFlow]:
    """Give a flow for each sample."""
    return [
        _flow(flow, [model for model in models if model.name in flow.models], results)
        for flow in results.detail.provenance.flows
    ]


def _flow(flow: Flow, models: Sequence[ModelView], results: Results) -> StudyFlow:
    provenance, arms = results.detail.provenance, list(map(_arm, models))
    n, lost = _analysed(flow, models, provenance)
    if len(arms) == 1:
        arms = [Arm(arms[0].model, [], arms[0].branches)]
    own = [each for each in provenance.selections if not each.models or set(each.models) & set(flow.models)]
    unselected = max((each.left if each.cases is None else each.cases for each in own), default=0)
    # Some of a cluster's rows, or a whole repeat, can go while every case stays.
    tells_rows = flow.rows or (results.repeated and not unselected)
    unselected_rows = max((each.left for each in own if tells_rows), default=0)
    set_aside = []
    for cohort in (cohort for cohort in results.cohorts if cohort.role != "validation"):
        there = [ModelView(model, 0, results) for model in cohort.models if model.name in flow.models]
        for part in (part for part in cohort.detail.flows if part.models == flow.models):
            size, lost_there = _analysed(part, there, provenance)
            set_aside.append(Exit("cohort", size, cohort.name))
            lost.update(lost_there)
    stages = [Stage("included", n)]
    steps: dict[Literal["assessed", "enrolled", "divided", "selected"], list[Exit]] = {
        "divided": set_aside,
        "selected": [Exit(reason, cases) for reason, cases in lost.items()],
        "enrolled": [Exit("unselected", unselected)],
        "assessed": [
            Exit("own", cases, why) for why, cases in results.detail.settings.study.excluded.items()
        ],
    }
    for kind, listed in steps.items():
        if exits := [each for each in listed if each.n]:
            n += sum(each.n for each in exits)
            is_other_unit = kind == "assessed" and any(m.repeated_cases for m in models)
            stages.insert(0, Stage(kind, None if is_other_unit else n, exits))
    return StudyFlow(stages, arms, unselected_rows)


def _analysed(flow: Flow, models: Sequence[ModelView], provenance: Provenance) -> tuple[int, Counter[str]]:
    """Count the cases kept, and the others by reason. A lone test also loses those without a result."""
    lost: Counter[str] = Counter()
    for exclusion in flow.excluded:
        lost[_reason(exclusion.reason, provenance)] += exclusion.cases
    if len(models) != 1:
        lost["no_result_at_all"] = lost.pop("no_result", 0)
        return flow.used, lost
    lost.update({each.reason: each.n for each in _arm(models[0]).exits})
    return models[0].n, lost


def _reason(stored: str, provenance: Provenance) -> str:
    if any(
        stored == f"no row in {use.file}" and not use.used.keys() & {"score", "predicted"}
        for use in provenance.columns
    ):
        return "no_reference"
    return next(
        (kind for kind, pattern in REASONS.items() if re.fullmatch(pattern, stored, re.DOTALL)), "incomplete"
    )


def _arm(model: ModelView) -> Arm:
    exits = [
        Exit("no_result", model.absent - model.unscored),
        Exit("indeterminate_result", model.indeterminate),
    ]
    return Arm(
        model, [each for each in exits if each.n], list(_branches(model)) if model.decides and model.n else []
    )


def _branches(model: ModelView) -> Iterator[Branch]:
    counts, matrix = model.result.counts, model.result.matrix
    # An answer that is no class is wrong, but it is neither positive nor negative.
    if counts and not any((model.result.unlisted or {}).values()):
        cleared, flagged = (model.detail.unlabelled.get(label, 0) for label in model.task.classes)
        yield Branch("positive", counts.tp + counts.fp, {"tp": counts.tp, "fp": counts.fp}, flagged)
        yield Branch("negative", counts.fn + counts.tn, {"fn": counts.fn, "tn": counts.tn}, cleared)
    elif model.task.has_label_sets or not matrix:
        yield Branch("right", model.n - model.mistakes, {})
        yield Branch("wrong", model.mistakes, {})
    else:
        support = {label: n for label, n in model.detail.support.items() if n}
        right = {label: matrix.get(label, {}).get(label, 0) for label in support}
        wrong = {label: n - right[label] for label, n in support.items()}
        yield Branch("right", sum(right.values()), right)
        yield Branch("wrong", sum(wrong.values()), wrong)
