"""How the interval for a gap or a ratio between groups behaves, with the truth exactly at the limit.

    nice .venv/bin/python benchmarks/gaps.py [--samples 1000]

Each cell gives the percentage of 95% intervals that held the truth, that passed it, and that failed it.
"""

import argparse
from functools import cache

import numpy as np

from reportgen.cases import Cases, Dataset, Grouping, Predictions
from reportgen.config import config_from
from reportgen.measure import Settings, counted_share, subject_of
from reportgen.measure.grouped import Groups
from reportgen.results.estimate import Estimate
from reportgen.results.groups import GroupValue, gap_between
from reportgen.results.provenance import Provenance
from reportgen.tasks import BinaryTask

LIMITS = [{"metric": "flag_rate", "in_each": "group", key: 0.5} for key in ("max_gap", "min_ratio")]
SETTINGS = Settings.of(config_from({"predictions": "-", "priority": "screening", "require": LIMITS}))
# Each group's true rate, its cases, and how they are sampled.
STUDIES = {
    "2 groups of 50": ([0.4, 0.5], 50, None),
    "2 groups of 1,000": ([0.4, 0.5], 1000, None),
    "10 groups of 200, one lower": ([0.4] + [0.5] * 9, 200, None),
    "50 groups of 100, half lower": ([0.4, 0.5] * 25, 100, None),
    "50 groups of 100, rare flags": ([0.04, 0.05] * 25, 100, None),
    "2 groups of 300, weights": ([0.4, 0.5], 300, "weights"),
    "2 groups of 60 clusters": ([0.4, 0.5], 300, "clusters"),
    "300 clusters that flag one group or the other": ([0.4, 0.6], 300, "rivals"),
}


@cache
def _share(hits: int, size: int) -> Estimate:
    return counted_share(SETTINGS, hits, size)


def intervals(
    rates: list[float], size: int, design: str | None, random: np.random.Generator
) -> list[Estimate]:
    if design is None:
        hits = enumerate(random.binomial(size, rates).tolist())
        groups = [GroupValue(value=str(k), n=size, estimate=_share(n, size)) for k, n in hits]
        return [gap_between(groups, is_ratio, SETTINGS.confidence)[0] for is_ratio in (False, True)]
    rows = np.arange(2 * size)
    group, luck = rows // size, random.random(len(rows))
    cluster = {"clusters": rows // 5, "rivals": rows % size}.get(design)
    if design == "clusters":
        luck = np.where(random.random(len(rows)) < 0.7, random.random(len(rows))[cluster], luck)
    if design == "rivals":
        luck[size:] = 1 - luck[:size]
    cases = Cases(
        truth=rows % 2,
        count=np.ones_like(rows),
        models={"model": Predictions(predicted=(luck < np.array(rates)[group]).astype(np.int64))},
        slices={"group": Grouping(("a", "b"), group)},
        weight=random.lognormal(0, 0.7, len(rows)) if design == "weights" else None,
        cluster=cluster,
    )
    subject = subject_of("model", Dataset(BinaryTask(("no", "yes")), (cases,), Provenance()), SETTINGS)
    return [Groups(subject, requirement).gap() for requirement in SETTINGS.requirements]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--samples", type=int, default=1000)
    samples, random = parser.parse_args().samples, np.random.default_rng(1)
    print("| Study | `max_gap` | `min_ratio` |\n|---|---:|---:|")
    for name, (rates, size, design) in STUDIES.items():
        limits = np.array(
            [[e.limits for e in intervals(rates, size, design, random)] for _ in range(samples)]
        )
        truth = np.array([max(rates) - min(rates), min(rates) / max(rates)])
        under, over = 100 * (limits[..., 1] < truth).mean(0), 100 * (limits[..., 0] > truth).mean(0)
        shares = ((under[0], over[0]), (over[1], under[1]))
        cells = (f"{100 - passed - failed:.1f} / {passed:.1f} / {failed:.1f}" for passed, failed in shares)
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
