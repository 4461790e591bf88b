"""The time to add a night of 100,000 rows to a year of history, through the real command."""

import resource
import subprocess
import sys
import time
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

FIRST, YEAR, EARLIER_ROWS, ROWS, REPEATS = date(2025, 1, 1), 365, 1_000, 100_000, 3
CONFIG = "{report: nightly, predictions: logs, columns: {time: time}, priority: screening, slices: [site]}"


def write_night(folder: Path, night: int, rows: int) -> date:
    random, day = np.random.default_rng(night), FIRST + timedelta(night)
    truth = (random.random(rows) < 0.1).astype(int)
    score = 1 / (1 + np.exp(1.3 - random.normal(2.6 * truth)))
    seconds = random.integers(0, 86_400, rows).tolist()
    lines = (
        f"{night}-{row},{day}T{s // 3600:02}:{s // 60 % 60:02}:{s % 60:02}Z,{'ABCD'[row % 4]},{y},{p:.6f}\n"
        for row, (s, y, p) in enumerate(zip(seconds, truth.tolist(), score.tolist(), strict=True))
    )
    (folder / "logs" / f"{day}.csv").write_text("".join(["id,time,site,truth,score\n", *lines]))
    return day


def run(folder: Path, day: date, formats: str) -> tuple[float, float]:
    """Seconds on the clock, and of CPU."""
    command = [
        sys.executable,
        "-m",
        "reportgen",
        "run",
        "nightly.yaml",
        "--date",
        str(day),
        "--format",
        formats,
    ]
    started, used = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - used


def main(folder: Path) -> None:
    (folder / "logs").mkdir()
    (folder / "nightly.yaml").write_text(CONFIG)
    days = [write_night(folder, night, EARLIER_ROWS) for night in range(YEAR)]
    print(
        "The first run, on a year of logs: {:.1f} s ({:.1f} s of CPU)".format(*run(folder, days[-1], "html"))
    )
    nights = iter(range(YEAR, 2 * YEAR))
    for formats in ("prometheus", "html", "html,pdf"):
        times = sorted(run(folder, write_night(folder, next(nights), ROWS), formats) for _ in range(REPEATS))
        print(
            "A new night as {}: {:.1f} s ({:.1f} s of CPU)".format(formats, *times[REPEATS // 2]), flush=True
        )
    print(f"The history: {(folder / 'history.sqlite').stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch))
