"""How often the review speaks up about a sound study, and the power of each of its rules.

    nice .venv/bin/python -m benchmarks.review [--samples 50] [--part sound|power] [--only TEXT]

Every tenth sound study, and every trap, goes through a real file. Larger sound studies are drawn less often.
"""

import argparse
import zlib
from collections import Counter
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

import numpy as np

from benchmarks.review.memory import in_memory
from benchmarks.review.sound import SOUND
from benchmarks.review.study import Trap, through_a_file

SIZES = {200: 1, 1_000: 1, 10_000: 0.4, 100_000: 0.04}  # rows, and the share of the samples that they get
FINDINGS = {
    "selective-exclusion",
    "repeated-subjects",
    "repeated-rows",
    "hidden-weak-group",
    "declining-over-time",
    "explained-by-group",
    "one-sided-pass",
    "class-mostly-missed",
    "gate-misses-priority",
    "threshold-moved",
    "classes-changed",
    "classes-exchanged",
    "identical-models",
    "scores-are-answers",
    "fitted-on-test-data",
    "labels-stop-at-threshold",
    "class-follows-site",
}


def seeded(name: str) -> np.random.Generator:
    return np.random.default_rng(zlib.crc32(name.encode()))


def false_alarms(samples: int, only: str) -> None:
    """Count every finding, even a note. `threshold-would-meet` is left out, since it is advice."""
    print(f"| Sound study | {' | '.join(f'{n:,} rows' for n in SIZES)} |\n|---|{'---:|' * len(SIZES)}")
    by_rule: Counter[str] = Counter()
    studies = alarms = 0
    for name in (name for name in SOUND if only in name):
        cells = []
        for n, share in SIZES.items():
            random, runs = seeded(f"{name} {n}"), max(round(samples * share), 1)
            results = (
                (in_memory if (run + 1) % 10 else through_a_file)(SOUND[name](random, n))
                for run in range(runs)
            )
            drawn = [{finding.code for finding in own.findings} & FINDINGS for own in results]
            by_rule.update(code for codes in drawn for code in codes)
            studies, alarms = studies + runs, alarms + sum(map(bool, drawn))
            cells.append(f"{sum(map(bool, drawn))} of {runs}")
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
    print(f"\n| Finding | Of {studies:,} sound studies |\n|---|---:|")
    for code, count in [*((f"`{code}`", count) for code, count in by_rule.most_common()), ("Any", alarms)]:
        print(f"| {code} | {count / max(studies, 1):.1%} |")


def traps() -> list[Trap]:
    names = [found.name for found in iter_modules([str(Path(__file__).parent)]) if found.name != "__main__"]
    return [trap for name in names for trap in getattr(import_module(f"{__package__}.{name}"), "TRAPS", [])]


def power(samples: int, only: str) -> None:
    print("\n| Finding | Trap | Found |\n|---|---|---:|")
    for trap in (trap for trap in traps() if only in f"{trap.code} {trap.name}"):
        random = seeded(trap.name)
        runs = (through_a_file(trap.make(random)) for _ in range(samples))
        found = sum(any(finding.code == trap.code for finding in results.findings) for results in runs)
        print(f"| `{trap.code}` | {trap.name} | {found / samples:.0%} |", flush=True)


def main() -> None:
    parts = {"sound": false_alarms, "power": power}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=50)
    parser.add_argument("--part", choices=parts)
    parser.add_argument("--only", default="", help="run the rows whose code or name holds this text")
    options = parser.parse_args()
    for name in [options.part] if options.part else parts:
        parts[name](options.samples, options.only)


if __name__ == "__main__":
    main()
