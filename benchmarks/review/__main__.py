"""The power of each rule of the review.

nice .venv/bin/python -m benchmarks.review [--samples 50] [--only TEXT]
"""

import argparse
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

import numpy as np

from benchmarks.review.study import Trap, through_a_file


def traps() -> list[Trap]:
    names = [found.name for found in iter_modules([str(Path(__file__).parent)]) if found.name != "__main__"]
    return [trap for name in names for trap in getattr(import_module(f"{__package__}.{name}"), "TRAPS", [])]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=50)
    parser.add_argument("--only", default="", help="run the rows whose code or name holds this text")
    options = parser.parse_args()
    print("| Finding | Trap | Found |\n|---|---|---:|")
    for trap in (trap for trap in traps() if options.only in f"{trap.code} {trap.name}"):
        random = np.random.default_rng(1)
        runs = (through_a_file(trap.make(random)) for _ in range(options.samples))
        found = sum(any(finding.code == trap.code for finding in results.findings) for results in runs)
        print(f"| `{trap.code}` | {trap.name} | {found / options.samples:.0%} |")


if __name__ == "__main__":
    main()
