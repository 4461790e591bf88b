"""A shift in the scores of some groups, which the whole would hide."""

import numpy as np
import pytest

from reportgen.judge.statements.night_outputs import OutputsShifted
from reportgen.nightly.rules.shifts import shifts
from reportgen.render.nightly_pages import summary
from reportgen.results.tallies import Outputs
from reportgen.stats.score_bins import in_runs
from tests.nightly.test_one_incident import judged
from tests.support.logs import counted, day, said, timeline

USUAL, BROKEN = (0.3, 0.4, 0.3), (0.01, 0.69, 0.3)


def nights(count, broken="", since=24, sizes=(250,) * 4, chances=lambda night, site: USUAL):
    random = np.random.default_rng(0)

    def night(number):
        drawn = {
            site: random.multinomial(
                size, BROKEN if site in broken and number >= since else chances(number, site)
            )
            for site, size in zip("ABCDEFGH", sizes, strict=False)
        }
        whole, *parts = (
            dict(zip((20, 21, 40), own.tolist(), strict=True))
            for own in (sum(drawn.values()), *drawn.values())
        )
        groups = {"site": dict(zip(drawn, map(in_runs, parts), strict=True))}
        outputs = Outputs(answers={0: 190, 1: 110}, scores=whole, group_scores=groups)
        return counted(number).model_copy(update={"outputs": outputs})

    return [night(number) for number in range(count)]


def named(history):
    return [own.slice and own.slice.value for own in shifts(timeline(history))]


def test_a_broken_group_is_named_on_each_of_its_nights_and_no_other():
    history = nights(34, "B") + nights(40)[34:]
    assert [named(history[:n]) for n in range(15, 41)] == [[]] * 10 + [["B"]] * 10 + [[]] * 6
    results = judged(history[:25])
    assert results.headline.tone == "amber"
    assert "the scores have shifted where site is “B”" in summary(results)


@pytest.mark.parametrize(
    ("broken", "sizes", "expected"),
    [("AB", (250,) * 4, ["A", "B"]), ("ABCD", (250,) * 4, [None]), ("ABCDEFGH", (800, *[25] * 7), [None])],
    ids=["two groups", "all", "all, of which one is large enough to show it"],
)
def test_groups_are_named_in_place_of_the_whole_only_if_they_account_for_it(broken, sizes, expected):
    assert named(nights(25, broken, sizes=sizes)) == expected


@pytest.mark.parametrize(
    "is_odd", [lambda night: day(night).weekday() > 4, lambda night: night % 2], ids=["weekends", "swings"]
)
def test_a_groups_usual_ways_are_no_shift(is_odd):
    history = nights(
        50, chances=lambda night, site: (0.1, 0.6, 0.3) if site == "B" and is_odd(night) else USUAL
    )
    assert not any(named(history[:n]) for n in range(15, 51))


def test_groups_beyond_the_second_are_counted():
    told = said(judged(nights(25, "ABC", sizes=(400,) * 8)), OutputsShifted)
    assert (len(told.shifts), told.other_groups) == (2, 1)


def test_a_group_stays_named_while_a_shift_near_the_limit_lasts():
    def chances(night, site):
        return (0.145, 0.555, 0.3) if site == "B" and 24 <= night < 34 else USUAL

    history = nights(38, sizes=(1000,) * 4, chances=chances)
    found = [named(history[:n]) for n in range(25, 39)]
    first = found.index(["B"])
    assert first < 5
    assert found[first:] == [["B"]] * (10 - first) + [[]] * 4


def test_a_fall_in_no_one_group_is_not_followed_by_a_groups_scores():
    history = nights(26, "B")
    history[24:] = [counted(n, 40, 60).model_copy(update={"outputs": history[n].outputs}) for n in (24, 25)]
    results = judged(history)
    assert (named(history), results.headline.tone) == (["B"], "red")
    assert not said(results, OutputsShifted)


def test_a_group_is_not_named_for_a_shift_that_unnamed_groups_share():
    """Only A can be told from the small group that is spared, though B and C have shifted too."""
    moved = {"A": (0.8, 0.1, 0.1), "B": (0.52, 0.28, 0.2), "C": (0.52, 0.28, 0.2)}
    history = nights(
        25, sizes=(400, 400, 400, 12), chances=lambda n, site: moved.get(site, USUAL) if n == 24 else USUAL
    )
    assert named(history) == [None]
