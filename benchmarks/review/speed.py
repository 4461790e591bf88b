"""What the review adds to a run on a simulated file with ten further columns.

nice .venv/bin/python -m benchmarks.review.speed [--rows 1000000] [--repeats 3]
"""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from benchmarks.timing import timed, typical

TABLE = """
SELECT truth,
    round(1 / (1 + exp(2 - 3 * truth + ln(1 / random() - 1))), 6) AS score,
    ['ios', 'android', 'web'][1 + floor(3 * random())::INTEGER] AS device,
    'region ' || floor(12 * random())::INTEGER AS region,
    if(random() < 0.5, 'F', 'M') AS sex,
    18 + floor(70 * random())::INTEGER AS age,
    round(15 + 25 * random(), 1) AS bmi,
    round(exp(8 * random()), 2) AS amount,
    floor(24 * random())::INTEGER AS hour,
    DATE '2026-01-01' + floor(300 * random())::INTEGER AS collected,
    'AB' || floor(2000 * random())::INTEGER AS postcode,
    'U' || floor({rows} / 5 * random())::INTEGER AS visitor
FROM (SELECT (hash(range) % 10 = 0)::INTEGER AS truth FROM range({rows}))
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    with TemporaryDirectory() as name, duckdb.connect(config={"threads": 1}) as database:
        folder, costs = Path(name), {"none": [], "all": []}
        database.execute("SELECT setseed(0)").fetchall()
        database.sql(TABLE.format(rows=options.rows)).write_csv(str(folder / "p.csv"))
        command = [sys.executable, "-m", "reportgen", "run", "c.yaml", "--out", "out", "--format", "html"]
        for columns in ["none", *[*costs] * options.repeats]:
            (folder / "c.yaml").write_text(
                f"predictions: p.csv\npriority: screening\nreview: {{columns: {columns}}}"
            )
            costs[columns].append(timed(command, folder))
        del costs["none"][0]  # it only warms the caches
        for columns, own in costs.items():
            print(f"review.columns: {columns}: {typical(own)}")


if __name__ == "__main__":
    main()
