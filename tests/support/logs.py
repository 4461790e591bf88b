"""A folder of logs with chosen counts, and nightly runs over it."""

import json
import subprocess
import sys
from datetime import date, timedelta

from reportgen import pipeline
from reportgen.config import load_config
from reportgen.config.nightly import Nightly
from reportgen.judge.statements.night import night_status
from reportgen.nightly.rules.alerts import replay
from reportgen.nightly.rules.timeline import timeline_of
from reportgen.results.tallies import EMPTY, Outputs, Setup, Tally

HEADER = "id,time,site,truth,score\n"


def day(number):
    return date(2026, 1, 1) + timedelta(number)


def rows(number, tp=45, fn=5, fp=15, tn=135, pending=0, site="A", tag="", pending_cleared=0):
    """The `pending` cases are flagged ones."""
    kinds = [("1", 0.9)] * tp + [("1", 0.4)] * fn + [("0", 0.7)] * fp + [("0", 0.1)] * tn
    kinds += [("", 0.9)] * pending + [("", 0.1)] * pending_cleared
    return "".join(
        f"case-{number}{site}{tag}-{index},{day(number)} 12:00,{site},{truth},{score}\n"
        for index, (truth, score) in enumerate(kinds)
    )


def unlabelled(number):
    return rows(number, 0, 0, 0, 0, pending=60, pending_cleared=140)


def flagged_only(number):
    return rows(number, 45, 0, 15, 0, pending_cleared=140)


def tally(night, cells, version=None, **more):
    """A night of a binary model, as the history holds it."""
    setup = Setup(model="model", output="", threshold=None, direction="higher", version=version)
    return Tally(date=day(night), setup=setup, binary=True, classes=["0", "1"], cells=cells, **more)


def counted(night, tp=90, fn=10, fp=20, tn=180, waiting=(0, 0), empty=0, scores=None, **more):
    """A tally. `waiting` has the cleared and the flagged cases that have no label yet."""
    cells = [cell for cell in [(1, 1, tp), (1, 0, fn), (0, 1, fp), (0, 0, tn)] if cell[2]]
    answers = {0: fn + tn + waiting[0], 1: tp + fp + waiting[1], EMPTY: empty}
    outputs = Outputs(answers=answers, scores=scores or {})
    return tally(night, cells, decided_by="labels", pending=sum(waiting) + empty, outputs=outputs, **more)


def timeline(tallies, night=None):
    return timeline_of(tallies, tallies[-1].date if night is None else day(night), Nightly())


def replayed(tallies, raised=()):
    return replay(timeline(tallies), Nightly(), raised, ["site"])


def spans(*watches):
    """The first night of each alert, and the first without it."""
    episodes = (episode for watch in watches for episode in watch.episodes)
    return [((e.began - day(0)).days, e.ended and (e.ended - day(0)).days) for e in episodes]


class Site:
    """A config, its logs, its history and its reports."""

    def __init__(self, folder, nightly=None, **settings):
        self.folder, self.logs, self.out = folder, folder / "logs", folder / "out"
        self.config, self.history = folder / "nightly.yaml", folder / "history.sqlite"
        self.logs.mkdir(parents=True)
        self.settings = {"report": "nightly", "predictions": "logs", "priority": "screening"}
        self.configure(
            **{"columns": {"time": "time"}} | settings, nightly={"baseline_nights": 4} | (nightly or {})
        )

    def configure(self, **settings):
        self.settings |= settings
        self.config.write_text(json.dumps(self.settings))

    def write(self, name, *texts, header=HEADER):
        (self.logs / f"{name}.csv").write_text(header + "".join(texts))

    def steady(self, nights):
        self.write("steady", *map(rows, range(nights)))
        return self

    def load(self, night, *settings):
        chosen = day(night) if isinstance(night, int) else night
        return load_config(self.config, [f"nightly.date={chosen}", *settings])

    def run(self, night, *settings, formats=()):
        results, self.rendered = pipeline.run(self.load(night, *settings), self.out, formats)
        return results

    def start(self, night, before="", formats="prometheus", **options):
        """The real command, after some lines of Python that arrange a fault."""
        code = f"{before}\nfrom reportgen.cli import main\nmain()"
        arguments = ["run", self.config, "--out", self.out, "--date", day(night), "--format", formats]
        call = [sys.executable, "-c", code, *map(str, arguments)]
        return subprocess.Popen(call, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)

    def files(self):
        paths = (path for path in (self.history, *self.out.rglob("*")) if path.is_file())
        return {path.relative_to(self.folder).as_posix(): path.read_bytes() for path in paths}


def lead(results):
    return night_status(results).lead


def said(results, kind):
    """The statement of this kind in the night's status, if it has one."""
    status = night_status(results)
    return next((own for own in (*status.news, *status.notes) if isinstance(own, kind)), None)


def sizes(results):
    return [night.n for night in results.nights]


def alerts(results, metric="recall"):
    return [(alert.date - day(0)).days for alert in results.alerts if alert.metric == metric]
