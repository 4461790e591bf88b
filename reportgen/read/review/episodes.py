"""Stretches of time with one true class, such as the windows of one fault, whose cases may be related."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np

from reportgen.cases import NO_VALUE, Cases, Covariate
from reportgen.config import Config
from reportgen.errors import ReportgenError
from reportgen.read.notes import Notes
from reportgen.read.review import names
from reportgen.read.review.covariates import READABLE, Cells, codes_of, hash_of, mostly
from reportgen.read.review.sampling import Picked
from reportgen.read.tables.times import TIME, times_of
from reportgen.stats.arrays import Floats, Ints, totals

MOST_COLUMNS = 2
SHORTEST = 5  # cases; of two even classes in no order, under a fifth lie in such runs
ONE_WAY = 0.9  # of the steps from one moment's score to the next, in a file that is sorted by it
NUMBER = r"^-?\d*\.?\d+(e[+-]?\d+)?$"
EPOCH = r"^[1-4]\d{9}(\d{3}){0,3}(\.\d+)?$"


def episodes(picked: Picked, columns: Sequence[str], cases: Cases, config: Config) -> tuple[Covariate, ...]:
    """`cases` are the picked rows, and `columns` name their other columns."""
    found = []
    for _, (name, times) in zip(range(MOST_COLUMNS), _times(picked, columns, config), strict=False):
        moment = codes_of(times)[1]
        if (codes := _runs(moment, cases)) is not None and not _follows_scores(moment, cases):
            found.append(Covariate(name, "many", codes, are_episodes=True))
    return tuple(found)


def _times(picked: Picked, columns: Sequence[str], config: Config) -> Iterator[tuple[str, Floats]]:
    for index, name in enumerate(columns):
        cell = f"x{index}"
        if mostly(picked, cell, r"^\d\d?:\d\d(:\d\d)?(\.\d+)?$"):
            yield name, _read(picked, f"epoch(TRY_CAST({cell} AS INTERVAL))")
        elif mostly(picked, cell, r"^\d{4}-\d\d-\d\d([t ][\d:.]+(z|[+-][\d:]+)?)?$"):
            yield name, _read(picked, f"epoch(TRY_CAST({cell} AS TIMESTAMP))")  # far quicker than `times_of`
        elif (names.names_an_order(name) and mostly(picked, cell, NUMBER)) or (
            names.names_a_time(name) and mostly(picked, cell, EPOCH)
        ):
            yield name, _read(picked, f"TRY_CAST({cell} AS DOUBLE)")
        elif not names.names_an_id(name):
            if mostly(picked, cell, TIME):
                yield name, _by_calendar(picked, cell, None, config)
            elif config.read.time_format and mostly(picked, cell, r".*\d\D+\d+\D+\d"):
                yield name, _by_calendar(picked, cell, config.read.time_format, config)


def _read(picked: Picked, sql: str) -> Floats:
    found = picked.db.arrays(f"SELECT coalesce({sql}, 'nan'::DOUBLE) AS x FROM {picked.relation}")
    return np.asarray(found["x"])


def _by_calendar(picked: Picked, cell: str, form: str | None, config: Config) -> Floats:
    hashes = picked.db.arrays(f"SELECT {hash_of(cell)} AS hash FROM {picked.relation}")["hash"]
    cells = Cells(picked, cell, None, hashes)
    table = cells.table()
    for day_first in (None, True):  # where nothing says which it is, either keeps a day's cases in order
        with suppress(ReportgenError):
            return cells.by_row(table, times_of((table, 0), form, config, Notes(), day_first).moment)
    return np.full(len(hashes), np.nan)


def _runs(moment: Ints, cases: Cases) -> Ints | None:
    """Number the long runs of one class in order of time, if most cases lie in them.

    A short run, or a moment with several classes, belongs to no episode and does not end one.
    """
    timed = np.flatnonzero(moment >= 0)
    if len(timed) < READABLE * len(moment) or not len(timed):
        return None
    truth, at = cases.truth[timed], moment[timed]
    label = np.zeros(at.max() + 1, dtype=np.int64)
    label[at] = truth
    label[at[label[at] != truth]] = NO_VALUE
    run = np.cumsum(np.diff(label, prepend=label[0]) != 0)
    is_long = (totals(run[at], cases.count[timed])[run] >= SHORTEST) & (label >= 0)
    episode = np.full(len(label) + 1, NO_VALUE)  # the last is for rows without a time
    episode[:-1][is_long] = np.cumsum(np.diff(label[is_long], prepend=NO_VALUE) != 0) - 1
    codes = episode[moment]
    is_common = cases.truth == totals(cases.truth, cases.count).argmax()
    inside, everyone = (totals(is_common * 1, cases.count * own, 2) for own in (codes >= 0, 1))
    return codes if (2 * inside > everyone).all() else None


def _follows_scores(moment: Ints, cases: Cases) -> bool:
    """A job that stamps the time on a file sorted by score makes runs too."""
    for scores in (own.scores for own in cases.models.values() if own.scores is not None):
        highest = np.full(moment.max() + 2, np.nan)
        np.fmax.at(highest, moment, scores if scores.ndim == 1 else scores.max(1))
        steps = np.diff(highest[:-1])
        up, down = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
        if max(up, down) > ONE_WAY * (up + down):
            return True
    return False
