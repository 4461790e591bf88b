"""How often each default 95% interval holds the true value, in seeded simulations.

    nice .venv/bin/python benchmarks/coverage.py [TABLE ...] [--column NAME] [--row NAME] [--samples 1000]

True values come from one very large draw. Samples in which a metric has no interval are left out, and
the share that has one follows in brackets when it is under 90%.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit, ndtri, softmax

from reportgen.cases import Cases, Dataset, Grouping, Predictions
from reportgen.config import Config, config_from
from reportgen.measure import Settings, Subject, subject_of
from reportgen.measure.analyses.slices import slices
from reportgen.measure.compare.differences import ModelPair
from reportgen.measure.estimators.estimates import estimate
from reportgen.metrics import Metric, metric_named
from reportgen.results.provenance import Provenance
from reportgen.tasks import BinaryTask, MulticlassTask, MultilabelTask, OrdinalTask, Task

BINARY = "recall specificity precision npv accuracy balanced_accuracy f1 mcc kappa lr_positive lr_negative"
BINARY += " net_benefit cost roc_auc average_precision brier log_loss calibration_slope calibration_intercept"
BINARY += " flag_rate"
BINARY += " observed_expected scaled_brier ici"
MULTICLASS = "accuracy recall specificity precision f1 mcc kappa roc_auc average_precision brier log_loss"
MULTICLASS += " weighted_precision weighted_f1 weighted_specificity micro_specificity weighted_roc_auc"
MULTICLASS += " micro_roc_auc weighted_average_precision micro_average_precision top_2_accuracy scaled_brier"
MULTILABEL = "recall precision f1 mcc roc_auc average_precision micro_recall micro_precision micro_f1"
MULTILABEL += " micro_roc_auc weighted_f1 weighted_roc_auc hamming_loss exact_match"
ORDINAL = "quadratic_kappa linear_kappa within_one mean_grade_error"
PARTIAL_AUC = "partial_auc"
AREAS = ["roc_auc", "average_precision", PARTIAL_AUC]
POINTS = ["precision@top=10%", "recall@top=10%", "recall@specificity=0.95", "specificity@recall=0.95"]
SITE_ROWS = ["recall", "roc_auc", "average_precision", "brier"]
SITE_ROWS += ["calibration_slope", "calibration_intercept", "observed_expected"]
MODELS = ("old", "new")


@dataclass(frozen=True)
class Binary:
    """Two models with correlated normal scores, which are calibrated unless the spreads differ."""

    size: int
    prevalence: float
    separation: float = 1.8  # ROC AUC 0.90
    positive_spread: float = 1.0
    per_cluster: int = 1  # cases in a cluster share their truth and half their noise
    weighted: bool = False  # cases that score low are sampled less often
    folds: int = 0
    stated_prevalence: float | None = None
    paired: bool = True
    amounts: float = 0.0  # the σ of each positive's own log-normal price
    classes = ("no", "yes")
    population = 2_000_000

    def config(self, **settings: object) -> Config:
        threshold = float(expit(logit(self.prevalence)))
        shared = {"costs": {"false_negative": 5, "false_positive": 1}, "prevalence": self.stated_prevalence}
        if self.amounts:
            shared["costs"] = {"false_negative": {"column": "amount"}, "false_positive": 1}
        return _config(**shared | {"threshold": threshold} | settings)

    def draw(self, random: np.random.Generator, size: int) -> Cases:
        rows = size * (3 if self.weighted else 1)
        cluster = np.arange(rows) // self.per_cluster
        truth = (random.random(rows) < self.prevalence).astype(np.int64)[cluster]
        shared = (random.normal(size=rows)[cluster] + random.normal(size=rows)) / np.sqrt(2)
        own = (random.normal(size=rows)[cluster] + random.normal(size=rows)) / np.sqrt(2)
        scores = {}
        for name, noise, gap in (("old", 0.8 * shared + 0.6 * own, 0.85), ("new", shared, 1.0)):
            distance = gap * self.separation
            x = noise * np.where(truth, self.positive_spread, 1) + distance * truth
            scores[name] = expit(logit(self.prevalence) + distance * x - distance**2 / 2)
        chance = np.where(scores["old"] > self.prevalence, 0.6, 0.15) if self.weighted else np.ones(rows)
        kept = random.random(rows) < chance
        return Cases(
            truth=truth[kept],
            count=np.ones(kept.sum(), dtype=np.int64),
            models={name: Predictions(scores=own[kept]) for name, own in scores.items()},
            weight=1 / chance[kept] if self.weighted else None,
            price=np.where(truth, random.lognormal(3, self.amounts, rows), 1)[kept] if self.amounts else None,
            cluster=cluster if self.per_cluster > 1 else None,
            fold=_groups(np.arange(rows) % self.folds) if self.folds else None,
        )


@dataclass(frozen=True)
class Survey:
    """Cases are sampled by a severity that the truth and both scores follow, so positives weigh little."""

    size: int
    spread: float  # the σ of the log weights
    strata: bool = False  # the severest fifth of the sample weigh 1, and the rest exp(2σ)
    classes = ("no", "yes")
    paired = True
    population = 2_000_000

    def config(self) -> Config:
        return _config(threshold=0.03, costs={"false_negative": 5, "false_positive": 1})

    def draw(self, random: np.random.Generator, size: int) -> Cases:
        severity, other, noise = random.normal(size=(3, size))
        risk = -5 + 1.5 * severity + 1.5 * other
        scores = {"old": risk - 1 + noise, "new": risk - 0.5 * severity}
        return Cases(
            truth=(random.random(size) < expit(risk)).astype(np.int64),
            count=np.ones(size, dtype=np.int64),
            models={name: Predictions(scores=expit(own)) for name, own in scores.items()},
            weight=np.exp(self.spread * (2 * (severity < 0.84) if self.strata else -severity)),
        )


@dataclass(frozen=True)
class Sites:
    """Clusters of given sizes, each with its own prevalence and its own quality of each model's scores."""

    sizes: tuple[int, ...]
    spread: float  # the σ of a site's log odds; the log of its scores' slope has half that
    slope: float = 1.8  # of the log odds on the score; ROC AUC is about 0.85
    broken: float = 0.0  # the share of sites whose scores are noise
    classes = ("no", "yes")
    paired = True
    population = 500_000

    @property
    def size(self) -> int:
        return sum(self.sizes)

    def config(self) -> Config:
        return _config(threshold=0.2, costs={"false_negative": 5, "false_positive": 1})

    def draw(self, random: np.random.Generator, size: int) -> Cases:
        is_sample = size == self.size  # the truth is that of all possible sites, so it takes a case from each
        site = np.repeat(np.arange(len(self.sizes)), self.sizes) if is_sample else np.arange(size)
        shift, slope, blur = self.spread * random.normal(size=(3, site[-1] + 1))[:, site]
        x, noise = random.normal(size=(2, size))
        truth = random.random(size) < expit(-1.2 + shift + self.slope * np.exp(slope / 2) * x)
        if self.broken:
            x = np.where((random.random(site[-1] + 1) < self.broken)[site], random.normal(size=size), x)
        scores = {"old": x + 0.5 * np.exp(blur / 2) * noise, "new": x}
        return Cases(
            truth=truth.astype(np.int64),
            count=np.ones(size, dtype=np.int64),
            models={name: Predictions(scores=expit(-1.2 + 1.8 * own)) for name, own in scores.items()},
            cluster=site if is_sample else None,
        )


@dataclass(frozen=True)
class Multiclass:
    """The commonest class is three times as common as the rarest."""

    size: int
    count: int
    separation: float
    paired = True
    population = 300_000

    @property
    def classes(self) -> tuple[str, ...]:
        return tuple(map(str, range(self.count)))

    def config(self) -> Config:
        return _config()

    def draw(self, random: np.random.Generator, size: int) -> Cases:
        shares = np.linspace(3, 1, self.count)
        truth = random.choice(self.count, size, p=shares / shares.sum())
        shared, own = random.normal(size=(2, size, self.count))
        signal = self.separation * (truth[:, None] == np.arange(self.count))
        scores = {"old": 0.8 * shared + 0.6 * own + 0.85 * signal, "new": shared + signal}
        models = {
            name: Predictions(scores=softmax(self.separation * x, axis=1)) for name, x in scores.items()
        }
        return Cases(truth=truth, count=np.ones(size, dtype=np.int64), models=models)


@dataclass(frozen=True)
class Multilabel:
    """Labels fall from 30% of cases to the rarest. They tend to occur, and to be missed, together."""

    size: int
    count: int
    rarest: float
    separation: float = 2.5
    per_cluster: int = 1  # cases in a cluster share what a case's labels do
    weighted: bool = False  # half of the cases count four times
    paired = True
    population = 200_000

    @property
    def classes(self) -> tuple[str, ...]:
        return tuple(map(str, range(self.count)))

    def config(self) -> Config:
        return _config(task="multilabel", threshold=0)

    def draw(self, random: np.random.Generator, size: int) -> Cases:
        shares, cluster = np.geomspace(0.3, self.rarest, self.count), np.arange(size) // self.per_cluster
        topic, hardness = random.normal(size=(2, size, 1))[:, cluster]
        latent, shared, own = random.normal(size=(3, size, self.count))
        truth = 0.6 * topic + 0.8 * latent < ndtri(shares)
        signal = (self.separation + hardness) * (truth - 0.5) + logit(shares) / 6
        scores = {"old": 0.8 * shared + 0.6 * own + 0.85 * signal, "new": shared + signal}
        return Cases(
            truth=truth,
            count=np.ones(size, dtype=np.int64),
            models={name: Predictions(scores=x) for name, x in scores.items()},
            weight=random.choice([1.0, 4.0], size) if self.weighted else None,
            cluster=cluster if self.per_cluster > 1 else None,
        )


@dataclass(frozen=True)
class Ordinal:
    """The lowest grade is five times as common as the highest. Some answers are guesses."""

    size: int
    count: int
    noise: float  # in grades
    guessed: float = 0.0
    per_cluster: int = 1  # cases in a cluster share their grade, whether it is guessed, and half their noise
    weighted: bool = False  # half of the cases count four times
    paired: bool = True
    population = 1_000_000

    @property
    def classes(self) -> tuple[str, ...]:
        return tuple(map(str, range(self.count)))

    def config(self) -> Config:
        return _config(task="ordinal")

    def draw(self, random: np.random.Generator, size: int) -> Cases:
        shares, cluster = np.geomspace(5, 1, self.count), np.arange(size) // self.per_cluster
        truth = random.choice(self.count, size, p=shares / shares.sum())[cluster]
        shared, own = (random.normal(size=(2, size))[:, cluster] + random.normal(size=(2, size))) / np.sqrt(2)
        models = {}
        for name, noise in (("old", 1.15 * (0.8 * shared + 0.6 * own)), ("new", shared)):
            near = np.rint(truth + self.noise * noise).clip(0, self.count - 1).astype(np.int64)
            is_guess = (random.random(size) < self.guessed)[cluster]
            models[name] = Predictions(np.where(is_guess, random.integers(self.count, size=size), near))
        return Cases(
            truth=truth,
            count=np.ones(size, dtype=np.int64),
            models=models,
            weight=random.choice([1.0, 4.0], size) if self.weighted else None,
            cluster=cluster if self.per_cluster > 1 else None,
        )


Setting = Binary | Survey | Sites | Multiclass | Ordinal | Multilabel
GRADES = {
    "3 grades, 50": Ordinal(50, 3, 0.6),
    "5 grades, 100": Ordinal(100, 5, 0.5),
    "100, 3% guessed": Ordinal(100, 5, 0.5, guessed=0.03),
    "600, 3% guessed": Ordinal(600, 5, 0.5, guessed=0.03),
    "10 grades, 200": Ordinal(200, 10, 1.0),
    "Weights": Ordinal(300, 5, 0.6, guessed=0.03, weighted=True),
    "60 clusters": Ordinal(240, 5, 0.6, guessed=0.03, per_cluster=4),
}
LABELS = {
    "4 labels, 100": Multilabel(100, 4, 0.1),
    "4 labels, 300, easy": Multilabel(300, 4, 0.05, separation=5),
    "20 labels, 500": Multilabel(500, 20, 0.01),
    "Weights": Multilabel(400, 4, 0.1, weighted=True),
    "60 clusters": Multilabel(300, 4, 0.1, per_cluster=5),
}
PLAIN = {
    "10 / 200": Binary(210, 1 / 21),
    "30 / 300": Binary(330, 1 / 11),
    "30 / 300, wide": Binary(330, 1 / 11, separation=3.5, positive_spread=2),
    "50 / 50": Binary(100, 0.5),
    "500 / 500": Binary(1000, 0.5),
}
DESIGNS = {
    "Weights": Binary(600, 0.2, weighted=True),
    "40 clusters": Binary(160, 0.4, per_cluster=4),
    "150 clusters": Binary(600, 0.4, per_cluster=4),
    "5 folds": Binary(300, 0.3, folds=5),
    "At 5%": Binary(1200, 0.25, stated_prevalence=0.05),
}
SURVEYS = {
    "2,500, σ 0.75": Survey(2500, 0.75),
    "2,500, σ 1.5": Survey(2500, 1.5),
    "10,000, σ 1.5": Survey(10_000, 1.5),
    "2,500, strata": Survey(2500, 1.5, strata=True),
}
THREE_LARGE = (700,) * 3 + (15,) * 60
SITES = {
    "3 large, σ 0": Sites(THREE_LARGE, 0),
    "3 large, σ 0.5": Sites(THREE_LARGE, 0.5),
    "1 large": Sites((1500,) + (25,) * 60, 0.5),
    "10 large": Sites((210,) * 10 + (3,) * 300, 0.5),
    "Log-normal": Sites(tuple(round(30 * np.exp(z)) for z in ndtri((np.arange(60) + 0.5) / 60)), 0.5),
    "Even": Sites((50,) * 60, 0.5),
}
QUANTILES = ndtri((np.arange(17) + 0.5) / 17)
RANKINGS = {
    "50 sites, weak": Sites((36,) * 50, 0.5, slope=0.9),
    "50 sites, near-perfect": Sites((36,) * 50, 0.5, slope=10),
    "50 sites, 3% broken": Sites((36,) * 50, 0.5, slope=10, broken=0.03),
    "20 sites, 5% broken": Sites((150,) * 20, 0.2, broken=0.05),
    "20 sites, 15% broken": Sites((150,) * 20, 0.2, broken=0.15),
    "17 uneven sites, 10% broken": Sites(
        tuple(round(150 * np.exp(0.8 * z)) for z in QUANTILES), 0.2, broken=0.1
    ),
    "20 sites, near-perfect, 15% broken": Sites((150,) * 20, 0.2, slope=10, broken=0.15),
    "8 sites": Sites((100,) * 8, 0.5),
    "8 sites, near-perfect": Sites((100,) * 8, 0.5, slope=10),
    "40 clusters, near-perfect": Binary(160, 0.4, separation=3.3, per_cluster=4),
    "50 / 50, near-perfect": Binary(100, 0.5, separation=3.0),
}
AMOUNTS = {
    "30 / 300, σ 1": Binary(330, 1 / 11, amounts=1),
    "100 / 900, σ 1.5": Binary(1000, 0.1, amounts=1.5),
    "100 / 900, σ 2": Binary(1000, 0.1, amounts=2),
    "Weights, σ 1": Binary(600, 0.2, weighted=True, amounts=1),
    "40 clusters, σ 1": Binary(160, 0.4, per_cluster=4, amounts=1),
    "Unpaired 100 / 200, σ 1": Binary(300, 1 / 3, paired=False, amounts=1),
}
FOLDS = {
    "5 folds, 90 positives": Binary(300, 0.3, folds=5),
    "10 folds, 60": Binary(300, 0.2, folds=10),
    "10 folds, 25": Binary(200, 0.125, folds=10),
    "50 folds, 60": Binary(200, 0.3, folds=50),
}
CLASSES = {
    "4 classes, 100": Multiclass(100, 4, 2.0),
    "4 classes, 600": Multiclass(600, 4, 2.0),
    "10 classes, 300": Multiclass(300, 10, 2.5),
    "15 classes, 150": Multiclass(150, 15, 2.7),
    "50 classes, 500": Multiclass(500, 50, 3.2),
}


def _config(**settings: object) -> Config:
    return config_from({"predictions": dict.fromkeys(MODELS, "-"), "priority": "screening"} | settings)


def _groups(codes: np.ndarray) -> Grouping:
    return Grouping(tuple(map(str, range(codes.max() + 1))), codes)


def _subject(name: str, cases: Cases, setting: Setting, config: Config) -> Subject:
    tasks = {Multiclass: MulticlassTask, Ordinal: OrdinalTask, Multilabel: MultilabelTask}
    task = tasks.get(type(setting), BinaryTask)(setting.classes)
    return subject_of(name, Dataset(task, (cases,), Provenance()), Settings.of(config))


Found = dict[str, tuple[float, tuple[float, float] | None]]  # each metric's value and limits


def _metrics(task: Task, rows: list[str]) -> list[Metric]:
    names = [*(BINARY if task.has_positive_class else MULTICLASS).split(), PARTIAL_AUC]
    names += POINTS if task.has_positive_class else []
    names = MULTILABEL.split() if task.has_label_sets else ORDINAL.split() if task.is_ordered else names
    return [metric_named(name) for name in names if not rows or name in rows]


def one_model(
    setting: Setting, config: Config, random: np.random.Generator, size: int, rows: list[str]
) -> Found:
    view = _subject("new", setting.draw(random, size), setting, config).view
    metrics = _metrics(view.task, rows)
    found = {metric.name: estimate(view.in_use(metric), metric) for metric in metrics}
    return {name: (own.point, own.limits) for name, own in found.items()}


def two_models(
    setting: Setting, config: Config, random: np.random.Generator, size: int, rows: list[str]
) -> Found:
    cases = setting.draw(random, size)
    new = _subject("new", cases, setting, config).view
    old = _subject("old", cases if setting.paired else setting.draw(random, size), setting, config).view
    pair = ModelPair("new", "old", new, old, setting.paired)
    found = [pair.compare(metric) for metric in _metrics(new.task, rows)]
    return {one.metric: (one.difference, None if one.low is None else (one.low, one.high)) for one in found}


def coverage(
    measure: Callable[..., Found], setting: Setting, samples: int, rows: list[str]
) -> dict[str, str]:
    random, config = np.random.default_rng(1), setting.config()
    truth = measure(setting, config, random, setting.population, rows)
    covered = defaultdict(list)
    for _ in range(samples):
        for name, (_, limits) in measure(setting, config, random, setting.size, rows).items():
            if limits:
                covered[name].append(limits[0] <= truth[name][0] <= limits[1])
    return {name: _share(covered[name], samples) for name in truth}


def _share(outcomes: list[bool], samples: int) -> str:
    if len(outcomes) < 0.1 * samples:
        return "none"
    given = "" if len(outcomes) >= 0.9 * samples else f" ({len(outcomes) / samples:.0%})"
    return f"{100 * np.mean(outcomes):.1f}{given}"


def false_alarms(priority: str, setting: Binary, samples: int) -> str:
    """How often any of 26 groups drawn at random is called different from the rest."""
    random, config, alarms = np.random.default_rng(1), setting.config(priority=priority), []
    for _ in range(samples):
        cases = setting.draw(random, setting.size)
        groups = {str(count): _groups(random.integers(count, size=len(cases.truth))) for count in (2, 4, 20)}
        groups_found = slices(_subject("new", Cases(**vars(cases) | {"slices": groups}), setting, config))
        p_values = [one.holm_p for group in groups_found for one in group.detail.contrasts.values()]
        alarms.append(any(p is not None and p < 0.05 for p in p_values))
    return _share(alarms, samples)


def ici_gates(size: int, prevalence: float, factor: float, samples: int) -> dict[str, str]:
    """How often gates pass at the true ICI of risks that are scaled down, against a calibrated baseline."""
    setting, ici = Binary(size, prevalence), metric_named("ici")
    random, config, passes = np.random.default_rng(1), setting.config(), []
    limit = (1 - factor) * prevalence
    for _ in range(samples):
        old = _subject("new", setting.draw(random, size), setting, config).view
        new = replace(old, scores=old.scores * factor, ranked_like=None)
        found = estimate(new, ici), ModelPair("new", "old", new, old, True).compare(ici)
        passes.append([own.high is not None and own.high <= limit for own in found])
    return {
        gate: _share(own, samples)
        for gate, own in zip(("target", "max_drop"), zip(*passes, strict=True), strict=True)
    }


def print_table(title: str, columns: dict[str, dict[str, str]]) -> None:
    print(f"\n| {title} | {' | '.join(columns)} |\n|---|{'---:|' * len(columns)}")
    for row in next(iter(columns.values())):
        print(f"| {row} | {' | '.join(column[row] for column in columns.values())} |", flush=True)


def main() -> None:
    unpaired = {"Unpaired 100 / 200": Binary(300, 1 / 3, paired=False)}
    compared = {name: (PLAIN | DESIGNS)[name] for name in ("30 / 300", "500 / 500", "Weights", "40 clusters")}
    tables = {
        "binary": (one_model, PLAIN, 1),
        "designs": (one_model, DESIGNS, 1),
        "surveys": (one_model, SURVEYS, 0.5),
        "surveys-differences": (two_models, SURVEYS, 0.5),
        "sites": (one_model, SITES, 0.5),
        "sites-differences": (two_models, SITES, 0.5),
        "rankings": (one_model, RANKINGS, 0.5),
        "amounts": (one_model, AMOUNTS, 1),
        "amounts-differences": (two_models, AMOUNTS, 1),
        "folds": (one_model, FOLDS, 1),
        "multiclass": (one_model, CLASSES, 0.4),
        "differences": (two_models, compared | unpaired, 1),
        "multiclass-differences": (two_models, dict(list(CLASSES.items())[:2]), 0.4),
        "ordinal": (one_model, GRADES, 1),
        "ordinal-differences": (
            two_models,
            GRADES | {"Unpaired, 200": Ordinal(200, 5, 0.6, 0.03, paired=False)},
            1,
        ),
        "multilabel": (one_model, LABELS, 0.5),
        "multilabel-differences": (two_models, {k: LABELS[k] for k in ("4 labels, 100", "60 clusters")}, 0.5),
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "tables", nargs="*", metavar="TABLE", help=", ".join([*tables, "slices", "ici-gates"])
    )
    parser.add_argument("--samples", type=int, default=1000)
    parser.add_argument("--column", action="append", default=[], help="only this column; may be repeated")
    parser.add_argument("--row", action="append", default=[], help="only this row; may be repeated")
    options = parser.parse_args()
    for title in options.tables or [*tables, "slices", "ici-gates"]:
        if title == "slices":
            settings = {"Plain": Binary(1500, 0.3), "Weights": Binary(1500, 0.3, weighted=True)}
            priorities, samples = options.row or ("screening", "balanced", "ranking"), options.samples // 5
            columns = {
                name: {priority: false_alarms(priority, setting, samples) for priority in priorities}
                for name, setting in settings.items()
                if not options.column or name in options.column
            }
        elif title == "ici-gates":
            studies = ((200, 0.3, 0.85), (1500, 0.3, 0.93), (300, 0.05, 0.5))
            columns = {str(study): ici_gates(*study, options.samples // 2) for study in studies}
        else:
            measure, chosen, effort = tables[title]
            samples = int(options.samples * effort)
            rows = options.row or (AREAS if title in ("folds", "rankings") else [])
            rows = ["cost"] if chosen is AMOUNTS else rows or (SITE_ROWS if chosen is SITES else [])
            columns = {
                name: coverage(measure, setting, samples, rows)
                for name, setting in chosen.items()
                if not options.column or name in options.column
            }
        if columns:
            print_table(title, columns)


if __name__ == "__main__":
    main()
