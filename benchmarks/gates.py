"""How often gates pass in simulated studies, at their limit (nominally 2.5%) and well inside it.

    nice .venv/bin/python benchmarks/gates.py [--samples 4000] [plain designs power areas coverage sites]

A `max_drop` gate passes when the lower limit of the difference is above minus the margin. The two models'
scores are normal, and there are three negative patients for each positive one.
"""

import argparse
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from reportgen.config import Requirement, config_from
from reportgen.measure import Settings
from reportgen.measure.compare.differences import ModelPair
from reportgen.measure.estimators.estimates import estimate
from reportgen.measure.view import View
from reportgen.metrics import metric_named
from reportgen.stats.design import Design
from reportgen.tasks import BinaryTask, MulticlassTask, Task

NEGATIVES_EACH = 3
SPECIFICITY = 0.9
SETTINGS = Settings.of(config_from({"predictions": {"old": "-", "new": "-"}, "priority": "screening"}))
GATED = replace(SETTINGS, report="release")  # every decision metric is then compared as a gate's is
PAPER = replace(SETTINGS, report="appendix", requirements=(Requirement(metric="recall", max_drop=0.02),))
Random = np.random.Generator


@dataclass(frozen=True)
class Study:
    """Patients, their rows and how they are sampled. `old` and `new` are recalls, or else ROC AUCs."""

    positives: int = 100
    old: float = 0.90
    new: float = 0.88
    areas: bool = False
    correlation: float = 1.0  # of the models' scores; at 1 every change is a loss, which is the hardest case
    rows: tuple[int, ...] = ()  # the sizes that a patient's cluster may have
    shared: float = 1.0  # of the noise's variance, within a patient
    verified: str = ""  # whose flagged patients are all kept, with 10% of the rest
    weights: str = ""
    broken: float = 0.0  # the share of patients whose positive rows the new model all misses
    classes: int = 2  # further classes split the negatives

    @property
    def task(self) -> Task:
        return (BinaryTask if self.classes == 2 else MulticlassTask)(tuple("abc"[: self.classes]))

    def views(self, random: Random) -> tuple[View, View]:
        patients = (1 + NEGATIVES_EACH) * self.positives
        sizes = random.choice(self.rows, patients) if self.rows else np.ones(patients, dtype=np.int64)
        patient = np.repeat(np.arange(patients), sizes)
        positive = patient < self.positives
        noise = np.sqrt(self.shared) * random.normal(size=(2, patients))[:, patient]
        noise += np.sqrt(1 - self.shared) * random.normal(size=noise.shape)
        noise[0] = self.correlation * noise[1] + np.sqrt(1 - self.correlation**2) * noise[0]
        shifts = ndtri([[self.new], [self.old]])
        if self.areas:
            shifts = np.sqrt(2) * shifts - ndtri(SPECIFICITY)
        scores = noise + np.where(positive, shifts, -ndtri(SPECIFICITY))
        if self.broken:
            scores[0, positive & (random.random(patients) < self.broken)[patient]] = -9
        flagged = scores >= 0

        chance = np.ones(patients)
        if self.verified:
            by = {"new": flagged[0], "old": flagged[1], "either": flagged.any(0)}[self.verified]
            chance = np.where(np.bincount(patient, by) > 0, 1, 0.1)
        elif self.weights == "case-control":
            chance[self.positives :] = 0.1
        weight = random.lognormal(0, 0.5, patients) if self.weights == "survey" else 1 / chance
        kept = (random.random(patients) < chance)[patient]
        design = Design.of(
            np.ones(kept.sum()),
            weight[patient][kept] if self.verified or self.weights else None,
            patient[kept] if self.rows else None,
        )
        other = 2 * (patient % (self.classes - 1))
        truth, answers = np.where(positive, 1, other), np.where(flagged, 1, other)
        binary = self.task.has_positive_class
        new, old = (
            View(SETTINGS, self.task, truth[kept], design, answer[kept], score[kept] if binary else None)
            for answer, score in zip(answers, scores, strict=True)
        )
        return new, old

    def pair(self, random: Random, settings: Settings) -> ModelPair:
        new, old = (replace(view, settings=settings) for view in self.views(random))
        return ModelPair("new", "old", new, old, paired=True)

    def true_values(self, metric: str) -> tuple[float, float]:
        """Return the new and the old model's, from the population's own table."""
        if self.areas:
            return self.new, self.old
        others = [0, 2][: self.classes - 1]
        each = NEGATIVES_EACH / len(others)
        values = []
        for recall in (self.new * (1 - self.broken), self.old):
            table = [(1, 1, recall)]
            for k in others:
                table += [(1, k, (1 - recall) / len(others)), (k, k, each * SPECIFICITY)]
                table += [(k, 1, each * (1 - SPECIFICITY))]
            truth, answer, share = map(np.array, zip(*table, strict=True))
            design = Design.of(np.full(len(table), 1000), share)
            view = View(SETTINGS, self.task, truth, design, answer)
            values.append(estimate(view, metric_named(metric)).point)
        return values[0], values[1]


def pass_rates(
    study: Study, metrics: Sequence[str], samples: int, margin: float | None = None
) -> list[float]:
    """Without a margin, each metric's is exactly its true drop."""
    random, passed = np.random.default_rng(1), np.zeros(len(metrics))
    limits = [-margin if margin else np.subtract(*study.true_values(metric)) for metric in metrics]
    for _ in range(samples):
        pair = study.pair(random, GATED if study.rows and not study.areas else SETTINGS)
        for index, metric in enumerate(metrics):
            found = pair.compare(metric_named(metric))
            passed[index] += found.low is not None and not found.detail.too_few and found.low > limits[index]
    return list(passed / samples)


def table(corner: str, columns: Iterable[object], rows: Iterable[tuple[str, Iterable[float]]]) -> None:
    names = list(map(str, columns))
    print(f"\n| {corner} | {' | '.join(names)} |\n|---|{'---:|' * len(names)}")
    for name, rates in rows:
        print(f"| {name} | {' | '.join(f'{100 * rate:.1f}' for rate in rates)} |", flush=True)


def by_size(studies: dict[str, Study], sizes: Sequence[int], samples: int) -> None:
    def rates(study: Study) -> Iterable[float]:
        metric = "roc_auc" if study.areas else "recall"
        return (pass_rates(replace(study, positives=size), [metric], samples)[0] for size in sizes)

    table("Positive patients", sizes, ((name, rates(study)) for name, study in studies.items()))


def plain_passes(study: Study, random: Random) -> bool:
    """For independent cases, from scores at a threshold of zero, which is the negatives' mean."""
    truth = np.repeat([1, 0], [study.positives, NEGATIVES_EACH * study.positives])
    shared, own = random.normal(size=(2, len(truth)))
    noise = study.correlation * shared + np.sqrt(1 - study.correlation**2) * own
    shifts = ndtri([[study.new], [study.old]]) * (np.sqrt(2) if study.areas else 1)
    design = Design.of(np.ones(len(truth)))
    new, old = (
        View(SETTINGS, study.task, truth, design, (scores >= 0).astype(np.int64), scores)
        for scores in np.array([noise, shared]) + truth * shifts
    )
    found = ModelPair("new", "old", new, old, paired=True).compare(
        metric_named("roc_auc" if study.areas else "recall")
    )
    return found.low is not None and not found.detail.too_few and found.low > study.new - study.old


def plain(samples: int) -> None:
    random, sizes = np.random.default_rng(1), (20, 30, 50, 100, 300, 1000)
    gates = [("recall", 0.9, margin) for margin in (0.02, 0.05)]
    gates += [("roc_auc", *gate) for gate in ((0.85, 0.01), (0.85, 0.05), (0.95, 0.01), (0.95, 0.03))]

    def rates(metric: str, old: float, margin: float) -> Iterable[float]:
        for size in sizes:
            study = Study(size, old, old - margin, metric == "roc_auc", 0.8)
            yield sum(plain_passes(study, random) for _ in range(samples)) / samples

    rows = ((f"`{gate[0]}` {gate[1]:.2f}, margin {gate[2]}", rates(*gate)) for gate in gates)
    table("Positives", sizes, rows)


FIVE_TO_TEN = tuple(range(5, 11))
DESIGNS = {
    "5 to 10 rows that agree": Study(rows=FIVE_TO_TEN),
    "5 to 10 rows that partly agree": Study(rows=FIVE_TO_TEN, shared=0.5),
    "1 to 30 rows that agree": Study(rows=(1, 1, 2, 3, 5, 30)),
    "Survey weights": Study(weights="survey"),
    "Case-control weights": Study(weights="case-control"),
    "Verified if either model flags": Study(verified="either"),
    "Verified if the baseline flags": Study(verified="old"),
    "Verified if the candidate flags": Study(verified="new"),
    "The same, with 5 to 10 rows": Study(verified="new", rows=FIVE_TO_TEN),
}


def designs(samples: int) -> None:
    by_size(DESIGNS, (25, 50, 100, 300), samples // 8)
    metrics = ("recall", "accuracy", "f1", "mcc")
    chosen = {name: DESIGNS[name] for name in ("5 to 10 rows that agree", "Verified if the candidate flags")}
    rows = (
        (f"{name}, {k} classes", pass_rates(replace(study, new=0.85, classes=k), metrics, samples // 8))
        for name, study in chosen.items()
        for k in (2, 3)
    )
    table("100 positive patients", metrics, rows)


def power(samples: int) -> None:
    def rates(study: Study) -> Iterable[float]:
        for correlation in (1, 0.8):
            better = replace(study, positives=150, old=0.8, new=0.9, correlation=correlation)
            yield pass_rates(better, ["recall"], samples // 8, margin=0.02)[0]

    studies = {"One row each": Study()} | DESIGNS
    table("Design", ("No losses", "Correlation 0.8"), ((name, rates(own)) for name, own in studies.items()))


def areas(samples: int) -> None:
    studies = {
        name: replace(study, areas=True, old=0.9, new=0.88, correlation=0.8)
        for name, study in DESIGNS.items()
    }
    by_size(studies, (30, 100, 300), samples // 8)


def coverage(samples: int) -> None:
    metrics = ("recall", "specificity", "precision", "npv", "balanced_accuracy", "f1", "mcc", "lr_negative")

    def rates(study: Study) -> Iterable[float]:
        random, truths = np.random.default_rng(1), [study.true_values(metric)[0] for metric in metrics]
        held = []
        for _ in range(samples // 8):
            view = study.views(random)[0]
            found = [estimate(view, metric_named(metric)).limits or (np.nan, np.nan) for metric in metrics]
            held.append([low <= truth <= high for (low, high), truth in zip(found, truths, strict=True)])
        return list(np.mean(held, axis=0))

    studies = {name: replace(study, correlation=0.8) for name, study in DESIGNS.items()}
    table("100 positive patients", metrics, ((name, rates(study)) for name, study in studies.items()))


SCATTERED = Study(35, 0.89, 0.82, rows=(2, 4, 6, 10, 28), shared=0.1)
LEVEL = Study(60, 0.9, 0.9, correlation=0.95, rows=(20,), shared=0.1)
SITES = {
    "35 uneven, scattered losses": SCATTERED,
    "The same, 3 classes": replace(SCATTERED, classes=3),
    "35 uneven, few losses": replace(SCATTERED, new=0.88),
    "35 uneven, rows share 70%": replace(SCATTERED, shared=0.7),
    "60, a few very large": replace(SCATTERED, positives=60, rows=(5,) * 19 + (200,), correlation=0.9),
    "60 even, changes both ways": LEVEL,
    "60 even, only 3% broken": replace(LEVEL, correlation=1, broken=0.03),
    "60 even, changes and 3% broken": replace(LEVEL, broken=0.03),
    "150 even, changes and 2% broken": replace(LEVEL, positives=150, broken=0.02),
    "20 even, changes and 10% broken": replace(LEVEL, positives=20, broken=0.1),
}


def sites(samples: int) -> None:
    """Compare recall in large clusters, whose rows seldom all change. Widths are in points."""

    def rates(study: Study) -> Iterable[float]:
        truth, recall = np.subtract(*study.true_values("recall")), metric_named("recall")
        for settings in (SETTINGS, PAPER, GATED):
            random = np.random.default_rng(1)
            found = (study.pair(random, settings).compare(recall) for _ in range(samples // 8))
            low, high = np.array([(own.low, own.high) for own in found]).T
            if settings is SETTINGS:
                yield from (np.mean((low <= truth) & (truth <= high)), np.median(high - low))
            else:
                yield np.mean(low > truth)

    columns = ("Covered", "Width", "An appendix passed at the limit", "A release did")
    table("Positive clusters", columns, ((name, rates(study)) for name, study in SITES.items()))


TABLES: dict[str, Callable[[int], None]] = {
    own.__name__: own for own in (plain, designs, power, areas, coverage, sites)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--samples", type=int, default=4000, help="for plain studies; others take an eighth")
    parser.add_argument("tables", nargs="*", default=list(TABLES))
    arguments = parser.parse_args()
    for name in arguments.tables:
        TABLES[name](arguments.samples)


if __name__ == "__main__":
    main()
