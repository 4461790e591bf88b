"""A group that falls while the whole does not."""

import pytest

from reportgen.judge.statements.gates import AdvisoriesUnmet
from reportgen.judge.statements.night_checks import NoGroupSingledOut, SingledOut
from reportgen.judge.statements.night_notes import AlertEnded, GroupsAlert, GroupsFell
from reportgen.results.tallies import GroupCells
from tests.support.logs import Site, day, lead, replayed, rows, said, tally
from tests.support.studies import text_of, visible_text


def falls(*found):
    """Of a small group's 50 positives a night, after 14 nights of 45. None is a night without labels."""
    nights = []
    for night, hits in enumerate([45] * 14 + list(found)):
        if hits is None:
            nights.append(tally(night, [], pending=10_050))
            continue
        cells = {"big": [(1, 1, 9000), (1, 0, 1000)], "small": [(1, 1, hits), (1, 0, 50 - hits)]}
        groups = [GroupCells(column="site", value=name, cells=own) for name, own in cells.items()]
        nights.append(tally(night, [*cells["big"], *cells["small"]], groups=groups, decided_by="labels"))
    return [fall.fallen[0].now for fall in replayed(nights).group_falls]


def test_a_fallen_group_is_named_until_it_recovers():
    assert falls(*[41] * 28) == [(41 * 28, 50 * 28)]
    assert falls(*[5] * 7, 45) == [(5 * 7, 350)]  # the fall's own nights, since the last is back
    assert falls(5, *[None] * 30) == [(5, 50)]
    assert falls(*[5] * 14, *[45] * 7) == falls(*[45] * 28) == []


def test_a_group_may_alert(tmp_path):
    site = Site(tmp_path, slices=["site"], nightly={"alert_on_groups": True})
    small = [rows(night, *((1, 19) if night == 4 else (20, 0)), 2, 18, site="B") for night in range(14)]
    site.write("log", *(rows(night, 180, 20) for night in range(14)), *small)
    results = site.run(4)
    (alert,) = results.alerts
    assert (alert.date, alert.key, results.passes) == (day(4), ("recall", None, "site", "B"), False)
    assert (type(lead(results)), results.headline.tone) == (GroupsAlert, "red")
    ended = site.run(13).alerts[-1].date - day(0)
    assert said(site.run(ended.days + 1), AlertEnded).watches[0].key == alert.key
    assert "The alert on recall where site is “B” has ended" in site.rendered.summary


@pytest.mark.parametrize("settings", [{}, {"require": {"recall": 0.99}}], ids=["headline", "behind a miss"])
def test_a_fallen_group_is_named_everywhere_and_raises_no_alert(tmp_path, settings):
    site = Site(tmp_path, slices=["site"], **settings)
    small = [rows(night, 18, 2, 2, 18, site="B") for night in range(4)]
    site.write("log", *(rows(night, 180, 20) for night in range(5)), *small, rows(4, 1, 19, 2, 18, site="B"))
    results = site.run(4)
    assert (results.alerts, results.passes) == ([], not settings)
    index, page = (site.out / "index.html").read_text(), text_of(results)
    for text in (site.rendered.summary, page, visible_text(index)):
        assert "ecall has fallen where site is “B”" in text.replace("fallen to 5.0%", "fallen")
    assert "1 of 20 (5.0%), against 72 of 80 (90.0%) before" in site.rendered.summary
    assert "site: B 72 of 80 (90.0%) 1 of 20 (5.0%) −85.0" in page
    assert f'class="verdict {"not_met" if settings else "inconclusive"}"' in index


@pytest.mark.parametrize(
    ("found", "place"),
    [
        ((600, 58, 62), NoGroupSingledOut(all_fell=True)),
        ((750, 83, 83), NoGroupSingledOut(all_fell=False)),
        ((500, 50, 90), NoGroupSingledOut(all_fell=False)),
        ((700, 20, 70), ("B", (20, 100), True)),
        ((600, 90, 90), ("A", (600, 1000), False)),
    ],
    ids=["even", "even, and shown only in the largest", "two alike", "one further", "one alone"],
)
def test_a_group_is_singled_out_only_if_it_fell_more_than_the_others(tmp_path, found, place):
    site, sizes = Site(tmp_path, slices=["site"], nightly={"baseline_nights": 2}), (1000, 100, 100)
    site.write(
        "log",
        *(
            rows(night, hits, size - hits, 1, 9, site=name)
            for night, own in enumerate([(900, 90, 90), (900, 90, 90), found])
            for name, hits, size in zip("ABC", own, sizes, strict=True)
        ),
    )
    own = lead(site.run(2)).place
    is_one = isinstance(own, SingledOut)
    assert ((own.group.value, own.group.now, own.rest.shown) if is_one else own) == place
    assert ("has fallen more" in (site.out / "index.html").read_text()) == is_one


def test_every_check_with_a_fallen_group_is_named(tmp_path):
    site = Site(tmp_path, slices=["site"], nightly={"baseline_nights": 2})
    lines = (
        f"{day(night)},{truth},{truth},A\n" * 1000
        + f"{day(night)},{truth},{wrong},A\n" * 100
        + f"{day(night)},{truth},{wrong if night == 2 else truth},B\n" * 20
        for night in range(3)
        for truth, wrong in ("ab", "bc", "ca")
    )
    site.write("log", *lines, header="time,truth,predicted,site\n")
    results = site.run(2)
    assert (results.alerts, [fall.label for fall in said(results, GroupsFell).falls]) == ([], list("abc"))
    assert "Recall for “c” has fallen in at least one group too." in site.rendered.summary


def test_a_night_judges_a_gap_and_tells_of_an_advisory(tmp_path):
    gap = {"metric": "flag_rate", "in_each": "site", "min_ratio": 0.8}
    site = Site(tmp_path, require=[gap, {"metric": "recall", "target": 0.99, "advisory": True}])
    site.write("log", rows(0, 180, 20, 20, 180, site="A"), rows(0, 45, 5, 30, 320, site="B"))
    results = site.run(0)
    assert (results.requirements[0].value, results.verdict) == (pytest.approx(0.375), "not_met")
    assert said(results, AdvisoriesUnmet).requirements == results.requirements[1:]
    assert "flags 75 of 400" in text_of(results)
