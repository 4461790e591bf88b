"""Predictions whose every label is something that a format might run, link or choke on.

`python -m tests.support.nasty DIR` writes them and their configs to DIR.
"""

import csv
import random
import sys
from pathlib import Path
from typing import Any

import yaml

LABELS = [
    "=SUM(A1:A9)",
    "@octocat fixes #12",
    r"\input{x} 100% & {b}_c^~",
    "<b>bold</b> &amp; a|b",
    "$x_1$ **y** `z` [a](b)",
    "- www.example.org :tada:",
    "+größe α≥β--[1]",
    "bell\x07 " + "long" * 12,
]
BASELINE, MODEL = "=old|1", "@new_v2 $&$"
TITLE = "# R&D <i>50%</i> \\today #7"
RELEASE = {
    "model": "clf: {a} --- #1",
    "version": "1.10",
    "dataset": "held-out | set\n---\nsecond line",
    "intended_use": "1. See https://example.org/a_b or mail a@example.org",
    "limitations": "> not for <script>x</script> ![i](j)",
}


def write_release(folder: Path, **changes: Any) -> Path:
    """Two models and two classes, sliced by the labels. The gates have every outcome."""
    draw = random.Random(1)
    rows: list[list[object]] = [["id", "truth", "group", "old", "new"]]
    for case in range(480):
        positive = case % 3 == 0
        scores = [round(min(max(draw.gauss(0.3 + 0.4 * positive, sd), 0.01), 0.99), 3) for sd in (0.22, 0.16)]
        rows.append([f"=case{case}", LABELS[positive], LABELS[case % len(LABELS)], *scores])
    config = {
        "report": "release",
        "predictions": {
            name: {"file": "release.csv", "columns": {"score": column}}
            for name, column in ((BASELINE, "old"), (MODEL, "new"))
        },
        "positive": LABELS[1],
        "priority": "screening",
        "slices": ["group"],
        "require": [
            {"metric": "recall", "target": 0.5},
            {"metric": "specificity", "target": 0.99},
            {"metric": "recall", "target": 0.85, "in_each": "group"},
            {"metric": "roc_auc", "max_drop": 0.01},
        ],
        "release": RELEASE,
    }
    return _write(folder, "release", rows, config | changes)


def write_standard(folder: Path) -> Path:
    """Two models that give only labels, which keeps the report short."""
    rows: list[list[object]] = [["id", "truth", "group", "old", "new"]]
    for case in range(240):
        answers = (LABELS[(case % 3 == 0) != (case % errs_every == 0)] for errs_every in (5, 11))
        rows.append([f"=case{case}", LABELS[case % 3 == 0], LABELS[case % len(LABELS)], *answers])
    config = {
        "predictions": {
            name: {"file": "standard.csv", "columns": {"predicted": column}}
            for name, column in ((BASELINE, "old"), (MODEL, "new"))
        },
        "positive": LABELS[1],
        "priority": ["recall"],
        "slices": ["group"],
        "require": {"recall": 0.99},
    }
    return _write(folder, "standard", rows, config)


def write_appendix(folder: Path, labels: list[str] = LABELS, **changes: Any) -> Path:
    """One model, with the labels as its classes."""
    draw = random.Random(2)
    rows: list[list[object]] = [["id", "truth", "predicted"]]
    for case in range(30 * len(labels)):
        truth = labels[case % len(labels)]
        rows.append([f"c{case}", truth, truth if draw.random() < 0.8 else draw.choice(labels)])
    config = {
        "report": "appendix",
        "predictions": "appendix.csv",
        "priority": "balanced",
        "style": {"number_prefix": "A_/"},
    }
    return _write(folder, "appendix", rows, config | changes)


def _write(folder: Path, name: str, rows: list[list[object]], config: dict[str, Any]) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    path = folder / f"{name}.yaml"
    path.write_text(yaml.safe_dump({"title": TITLE, "because": LABELS[4]} | config, sort_keys=False))
    return path


if __name__ == "__main__":
    for write in (write_release, write_standard, write_appendix):
        write(Path(sys.argv[1]))
