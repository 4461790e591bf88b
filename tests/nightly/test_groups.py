"""A group that falls while the whole does not."""

import pytest
from scipy.stats import beta

from reportgen.config.nightly import Nightly
from reportgen.judge.statements.night_checks import NoGroupSingledOut, SingledOut
from reportgen.judge.statements.night_notes import GroupsFell
from reportgen.nightly.rules.alerts import watches
from reportgen.nightly.rules.group_falls import group_falls
from reportgen.nightly.rules.timeline import timeline_of
from reportgen.results.tallies import GroupCells, Setup, Tally
from tests.support.logs import Site, day, lead, rows, said
from tests.support.studies import text_of, visible_text

SETUP = Setup(model="model", output="", threshold=None, direction="higher")


def falls(*found):
    """Of a small group's 50 positives a night, after four nights of 45."""
    nights = []
    for night, hits in enumerate([45] * 4 + list(found)):
        cells = {"big": [(1, 1, 9000), (1, 0, 1000)], "small": [(1, 1, hits), (1, 0, 50 - hits)]}
        nights.append(
            Tally(
                date=day(night),
                setup=SETUP,
                binary=True,
                classes=["0", "1"],
                cells=[*cells["big"], *cells["small"]],
                groups=[GroupCells(column="site", value=name, cells=own) for name, own in cells.items()],
                decided_by="labels",
            )
        )
    timeline = timeline_of(nights, nights[-1].date, Nightly(baseline_nights=4))
    return [fall.fallen[0].now for fall in group_falls(timeline, watches(timeline, 0.02), 0.02)]


def test_a_group_is_named_exactly_where_the_definition_says():
    floor = beta.ppf(0.05 / 4, 180, 21) - 0.02
    most = max(hits for hits in range(50) if beta.isf(0.05 / (4 * 365 * 3), hits + 1, 50 - hits) < floor)
    assert (falls(most), falls(most + 1)) == ([(most, 50)], [])


def test_a_slow_fall_is_named_and_a_mended_one_is_not():
    assert falls(*[38] * 28) == [(38 * 28, 50 * 28)]
    assert falls(*[5] * 14, *[45] * 7) == []


@pytest.mark.parametrize("settings", [{}, {"require": {"recall": 0.99}}], ids=["headline", "behind a miss"])
def test_a_fallen_group_is_named_everywhere_and_raises_no_alert(tmp_path, settings):
    site = Site(tmp_path, slices=["site"], **settings)
    small = [rows(night, 18, 2, 2, 18, site="B") for night in range(4)]
    site.write("log", *(rows(night, 180, 20) for night in range(5)), *small, rows(4, 1, 19, 2, 18, site="B"))
    results = site.run(4)
    assert (results.alerts, results.passes) == ([], not settings)
    index, page = (site.out / "index.html").read_text(), text_of(results)
    for text in (site.rendered.summary, page, visible_text(index)):
        assert "ecall has fallen where site is “B”" in text
    assert "1 of 20 (5.0%), against 72 of 80 (90.0%) in the baseline" in site.rendered.summary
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
    assert ("has fallen most" in (site.out / "index.html").read_text()) == is_one


def test_every_check_with_a_fallen_group_is_named(tmp_path):
    site = Site(tmp_path, slices=["site"], nightly={"baseline_nights": 2})
    lines = (
        f"{day(night)},{truth},{truth},A\n" * 1000
        + f"{day(night)},{truth},{wrong if night == 2 else truth},B\n" * 20
        for night in range(3)
        for truth, wrong in ("ab", "bc", "ca")
    )
    site.write("log", *lines, header="time,truth,predicted,site\n")
    results = site.run(2)
    assert (results.alerts, [fall.label for fall in said(results, GroupsFell).falls]) == ([], list("abc"))
    assert "Recall for “c” has fallen in at least one group too." in site.rendered.summary
