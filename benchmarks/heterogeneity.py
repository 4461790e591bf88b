"""Measure how often the tests for heterogeneity and interaction reject when all groups are alike.

Run `python benchmarks/heterogeneity.py`. It prints the table in docs/error-rates.md.
"""

import argparse
from dataclasses import replace

import numpy as np

from reportgen.config import config_from
from reportgen.measure import Settings
from reportgen.measure.compare.heterogeneity import Split, across_groups, by_wald, difference
from reportgen.measure.view import View
from reportgen.metrics import metric_named
from reportgen.stats.design import Design
from reportgen.tasks import BinaryTask

SETTINGS = Settings.of(config_from({"predictions": "simulated.csv", "priority": "screening"}))
SHARES = (0.5, 0.3, 0.2)
# Cases, the size of a cluster, whether its cases share their group, and whether there are weights.
DESIGNS = {
    "900 cases": (900, 1, True, False),
    "200 cases": (200, 1, True, False),
    "Weights": (900, 1, True, True),
    "Between clusters": (900, 6, True, False),
    "Within clusters": (900, 6, False, False),
}
ROWS = ("`recall`", "`roc_auc`", "Difference in `recall`", "Difference in `roc_auc`", "Interval missed")


def study(random, cases, size, is_shared, is_weighted):
    """Draw two models' scores, which err alike within a cluster. The first is better in every group."""
    cluster, truth = np.arange(cases) // size, (random.random(cases) < 0.3).astype(np.int64)
    group = random.choice(len(SHARES), cases, p=SHARES)
    group = group[cluster] if is_shared else group
    weight = random.lognormal(0, 0.5, cases) * (1 + group) if is_weighted else None
    design = Design.of(np.ones(cases), weight, cluster if size > 1 else None)
    shared = random.normal(size=(2, cases))[:, cluster]
    whole = View(SETTINGS, BinaryTask(("0", "1")), truth, design)
    views = []
    for own, separation in zip(shared, (1.8, 1.5), strict=True):
        scores = separation * truth + 0.4 * shared.sum(0) + 0.3 * own + 0.6 * random.normal(size=cases)
        views.append(replace(whole, scores=scores, predicted=(scores > 0.8).astype(np.int64)))
    return views, group


def rejections(views, group):
    """Give each row's outcome, or NaN where there is no test."""
    splits = [
        [Split.of(view, metric_named(name), group, "ABC") for view in views] for name in ("recall", "roc_auc")
    ]
    tests = [across_groups(own[0]) for own in splits] + [by_wald([own]) for own in splits]
    limits = difference(splits[0][0], "C").limits
    missed = np.nan if limits is None else not limits[0] <= 0 <= limits[1]
    return [*(test["p"] < 0.05 if test else np.nan for test in tests), missed]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=800)
    samples, random = parser.parse_args().samples, np.random.default_rng(17)
    rates = [
        np.nanmean([rejections(*study(random, *design)) for _ in range(samples)], axis=0)
        for design in DESIGNS.values()
    ]
    print(f"| | {' | '.join(DESIGNS)} |\n|---|{'---:|' * len(DESIGNS)}")
    for name, row in zip(ROWS, np.transpose(rates), strict=True):
        print(f"| {name} | {' | '.join(f'{100 * rate:.1f}' for rate in row)} |")


if __name__ == "__main__":
    main()
