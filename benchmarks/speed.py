"""Whole-process time and memory from CSV to HTML, as docs/performance.md reports them.

    make bench [BENCH="--only peers --without evidently"]

The peers are installed into their own environments under the folder. Data files are removed after use.
"""

import argparse
import os
import platform
import subprocess
import sys
import venv
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import make_predictions as data
from timing import timed, typical

REPORTGEN = Path(sys.executable).with_name("reportgen")
PEERS = {
    "sklearn-evaluation": ["sklearn-evaluation==0.12.2", "six", "mistune<2"],
    "evidently": ["evidently==0.7.23", "pandas<3"],
}
SIZES = (10_000, 1_000_000, 10_000_000)
LONG_SECONDS = 20  # a run that takes longer is not repeated


def ours(work: Path, config: str) -> list[object]:
    (work / "report.yaml").write_text(config)
    return [REPORTGEN, "run", work / "report.yaml", "--out", work / "out", "--format", "html"]


def peer(name: str, folder: Path, work: Path) -> list[object]:
    home = folder / name
    python = home / "bin" / "python"
    if not (home / "installed").exists():
        venv.create(home, with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *PEERS[name]], check=True)
        (home / "installed").touch()
    script = Path(__file__).resolve().parent / "peers" / f"with_{name.replace('-', '_')}.py"
    return [python, script, work / "a.csv", work / f"{name}.html"]


def in_turns(commands: list[list[object]], folder: Path, repeats: int) -> list[str]:
    """The tools alternate, so that a change in the machine's load falls on all of them."""
    costs = [[timed(command, folder)] for command in commands]
    for _ in range(repeats - 1):
        for command, own in zip(commands, costs, strict=True):
            if own[0].seconds < LONG_SECONDS:
                own.append(timed(command, folder))
    first, *others = map(typical, costs)
    return [str(first), *(f"{cost}; ours takes {first.seconds / cost.seconds:.2f} of it" for cost in others)]


def against_peers(peers: list[str], folder: Path, work: Path, repeats: int) -> None:
    commands = [ours(work, "predictions: a.csv\npriority: screening\n")]
    commands += [peer(name, folder, work) for name in peers]
    show("Rows", "reportgen", *peers, heading=True)
    for rows in SIZES:
        data.write_binary(work / "a.csv", rows)
        for command in commands if rows == SIZES[0] else ():
            timed(command, folder)  # compiles bytecode and fills caches
        show(f"{rows:,}", *in_turns(commands, folder, repeats))


def other_shapes(folder: Path, work: Path, repeats: int) -> None:
    a, b = work / "a.csv", work / "b.csv"

    def run(title: str, config: str) -> None:
        show(title, *in_turns([ours(work, config)], folder, repeats))

    show("Job", "reportgen", heading=True)
    show("`--help`", *in_turns([[REPORTGEN, "--help"]], folder, repeats))
    data.write_binary(a, 1_000_000)
    data.write_rival(b, a)
    run(
        "Two models, 1 million rows each, joined by id",
        "predictions: {a: a.csv, b: b.csv}\npriority: screening",
    )
    data.write_binary(a, 100_000)
    data.write_with_traits(b, a)
    slices = "slices: [site, sex, {age: [50, 65]}]"
    run(
        "Appendix, 100,000 rows, 3 slicings",
        f"predictions: b.csv\npriority: screening\nreport: appendix\n{slices}",
    )
    data.write_multiclass(a, 50_000, 1_000, scores=False)
    run("1,000 classes, 50,000 rows of labels", "predictions: a.csv\npriority: balanced")
    data.write_multiclass(a, 50_000, 50, scores=False)
    run("50 classes, 50,000 rows of labels", "predictions: a.csv\npriority: balanced")
    data.write_multiclass(a, 50_000, 30, scores=False)
    data.write_in_groups(b, a, 20)
    run("30 classes in 20 groups, 50,000 rows", "predictions: b.csv\npriority: balanced\nslices: [site]")
    data.write_multiclass(a, 20_000, 1_000, scores=True)
    run("1,000 classes, 20,000 rows of 1,000 scores", "predictions: a.csv\npriority: balanced")
    data.write_multilabel(a, 100_000, 100)
    run("100 labels, 100,000 rows of 100 scores", "predictions: a.csv\npriority: balanced\ntask: multilabel")


def in_other_formats(folder: Path, work: Path, repeats: int) -> None:
    data.write_binary(work / "a.csv", 1_000_000)
    show("A million rows", "In one file", "In 2,000 parts", heading=True)
    timed(ours(work, "predictions: a.csv\npriority: screening"), folder)  # compiles bytecode and fills caches
    one_csv = None
    for title, kind in {"CSV": "csv", "JSON Lines": "json", "Parquet": "parquet"}.items():
        cells = []
        for parts in (1, 2_000):
            data.write_parts(own := work / f"{kind}{parts}", work / "a.csv", kind, parts)
            command = ours(
                work, f"predictions: {own.name}{f'/part-0000.{kind}' * (parts == 1)}\npriority: screening"
            )
            cost = typical([timed(command, folder) for _ in range(repeats)])
            one_csv = one_csv or cost
            cells.append(f"{cost}; {cost.seconds / one_csv.seconds:.1f} times one CSV file")
        show(title, *cells)


def at_scale(folder: Path, work: Path) -> None:
    show("Unrounded rows, with a slice", "reportgen", heading=True)
    command = ours(work, "predictions: a.csv\npriority: screening\nslices: [site]\n")
    for rows in (12_500_000, 25_000_000, 50_000_000):
        data.write_binary(work / "a.csv", rows, unrounded=True)
        show(f"{rows:,}", str(timed(command, folder)))
    show("Rows of each of two models, joined by id", "reportgen", heading=True)
    command = ours(work, "predictions: {a: a.csv, b: b.csv}\npriority: screening\n")
    for rows in (10_000_000, 20_000_000):
        data.write_binary(work / "a.csv", rows)
        data.write_rival(work / "b.csv", work / "a.csv")
        show(f"{rows:,}", str(timed(command, folder)))


def show(*cells: str, heading: bool = False) -> None:
    if heading:
        print(f"\nLoad average: {os.getloadavg()[0]:.1f}\n")
    print("|", " | ".join(cells), "|" + ("\n" + "|---" * len(cells) + "|" if heading else ""), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "--folder", type=Path, default=Path("reports/bench"), help="for the peers and the data"
    )
    parser.add_argument("--only", action="append", choices=["peers", "shapes", "formats", "scale"])
    parser.add_argument("--without", action="append", choices=list(PEERS), default=[])
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    folder, peers = arguments.folder.resolve(), [name for name in PEERS if name not in arguments.without]
    folder.mkdir(parents=True, exist_ok=True)
    print(f"{platform.system()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    parts: dict[str, Callable[[Path], None]] = {
        "peers": lambda work: against_peers(peers, folder, work, arguments.repeats),
        "shapes": lambda work: other_shapes(folder, work, arguments.repeats),
        "formats": lambda work: in_other_formats(folder, work, arguments.repeats),
        "scale": lambda work: at_scale(folder, work),
    }
    for name in arguments.only or parts:
        with TemporaryDirectory(dir=folder) as work:
            parts[name](Path(work))


if __name__ == "__main__":
    main()
