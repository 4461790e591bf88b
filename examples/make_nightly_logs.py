"""Writes simulated_logs/: 60 nights with one change in prevalence and one real drop. No row is real."""

from datetime import datetime, timedelta
from pathlib import Path

import numpy as np

FIRST_NIGHT = datetime(2026, 1, 5)
NIGHTS, ROWS = 60, 330
RARER_FROM, WORSE_FROM = 24, 49  # nights after the first
SITES = np.array(["A", "B", "C"])


def night_rows(night: int, random: np.random.Generator) -> list[str]:
    rows = random.poisson(ROWS)
    sick = random.random(rows) < (0.12 if night >= RARER_FROM else 0.24)
    site = random.choice(SITES, rows)
    signal = np.where((site == "C") & (night >= WORSE_FROM), 0.7, 2.7)
    score = 1 / (1 + np.exp(1.3 * (1.35 - random.normal(signal * sick))))
    times = [FIRST_NIGHT + timedelta(night, minutes=int(m)) for m in np.sort(random.integers(0, 1440, rows))]
    return [
        f"{t:%Y-%m-%d %H:%M},{s},{y:d},{p:.2f}\n"
        for t, s, y, p in zip(times, site, sick.tolist(), score, strict=True)
    ]


def main() -> None:
    folder, random = Path(__file__).parent / "simulated_logs", np.random.default_rng(6)
    folder.mkdir(exist_ok=True)
    for first in range(0, NIGHTS, 7):
        rows = [row for night in range(first, min(first + 7, NIGHTS)) for row in night_rows(night, random)]
        file = folder / f"week-of-{FIRST_NIGHT + timedelta(first):%Y-%m-%d}.csv"
        file.write_text("".join(["time,site,truth,score\n", *rows]), newline="\n")


if __name__ == "__main__":
    main()
