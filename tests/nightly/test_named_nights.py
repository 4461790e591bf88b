"""The box's figures are those of the nights that it names, and its news exceeds their usual variation."""

import numpy as np
import pytest

from reportgen.judge.statements.night import NoAlertOpen
from reportgen.judge.statements.night_checks import GroupsRecovering
from reportgen.judge.statements.night_labels import NightsLeftOut
from reportgen.judge.statements.night_notes import OneVersionCounted
from reportgen.judge.statements.night_outputs import OutputsShifted
from reportgen.nightly.rules.prevalence import mix_has_moved, prevalence_shift
from reportgen.render.nightly_pages import summary
from tests.nightly import test_open_alerts as sites
from tests.nightly.test_releases import LOW, OLD, USUAL, judged, shared
from tests.support.logs import counted, day, lead, replayed, said, timeline


def with_hits(first, hits, version="v1"):
    return [counted(first + n, own, 100 - own, version=version) for n, own in enumerate(hits)]


def partly_labelled(night, hits, version="v1"):
    return counted(night, hits, (100 - hits) // 3, 20, 60, waiting=(150, 0), version=version)


@pytest.mark.parametrize("seed", range(8))
def test_each_figure_is_recomputed_from_the_nights_that_it_names(seed):
    """A fall, a release at noon that mends some or all of it, and a night with few labels."""
    random = np.random.default_rng(seed)
    release, length = 20 + int(random.integers(3, 9)), int(random.integers(1, 9))
    hits = random.binomial(100, [0.9] * 20 + [0.5] * (release - 20) + [(0.7, 0.87)[seed % 2]] * (length + 1))
    new, held = int(hits[release]), int(random.integers(21, release))
    history = [*with_hits(0, hits[:release].tolist()), shared(release, v1=LOW, v2=(new, 100 - new, 20, 180))]
    history += with_hits(release + 1, hits[release + 1 :].tolist(), "v2")
    history[held] = partly_labelled(held, int(hits[held]))
    results = judged(history, "v2")
    watch, note = results.detail.nightly.watches[0], said(results, OneVersionCounted)
    assert watch.episodes
    for reading in watch.readings:
        nights = [own for own in history if reading.first <= own.date <= reading.last and not own.pending]
        parts = [p for own in nights for p in own.versions or [own] if p is own or p.setup.version == "v2"]
        cells = [cell for part in parts for cell in part.cells if cell[0]]
        assert (reading.hits, reading.size) == (sum(a * n for _, a, n in cells), sum(n for *_, n in cells))
        assert len({part.setup.version for part in parts}) == 1
        assert not reading.held
        assert not any(own.versions for own in nights) or note == OneVersionCounted([day(release)], "v2")


def test_a_fall_that_only_partly_labelled_nights_show_is_weighted():
    results = judged([*OLD, partly_labelled(28, 10), partly_labelled(29, 10)], "v1")
    evidence = lead(results).watches[0].evidence
    assert (evidence.hits, evidence.value) == (None, pytest.approx(10 / (10 + 30 * 240 / 90)))
    assert said(results, NightsLeftOut).has_exceptions
    assert "(weighted for the labels still to come)" in summary(results)
    assert said(judged([*OLD, partly_labelled(28, 90)], "v1"), NoAlertOpen).is_tonight


def test_an_alerts_figure_starts_at_its_level_however_long_ago():
    assert replayed([*OLD, *with_hits(28, [50] * 12)]).metrics[0].evidence.first == day(28)


def test_no_baseline_is_offered_for_a_level_that_is_easing_or_a_version_that_is_leaving():
    fallen = [*OLD, *with_hits(28, [70] * 8)]
    assert lead(judged(fallen, "v1")).has_settled
    assert not lead(judged([*fallen, *with_hits(36, [81, 81])], "v1")).has_settled
    assert not lead(judged([*fallen, shared(36, v1=(70, 30, 20, 180), v2=USUAL)], "v1")).has_settled


def test_a_mended_group_is_told_while_the_alert_goes_on():
    def mended_to(hits):
        return sites.judged(sites.nights([*[(80, 80)] * 20, *[(0, 80)] * 5, *[(hits, 55)] * 2], released=25))

    assert "“A” than elsewhere. That group has since gone from 0% to 65.0%" in summary(mended_to(65))
    assert not lead(mended_to(10)).mended
    assert said(mended_to(77), GroupsRecovering).checks[0].check.slice.value == "A"


def test_a_group_is_not_marked_for_a_dip_that_is_usual_for_it():
    results = sites.judged(sites.nights([*[(90, 65), (90, 85)] * 10, *[(0, 65)] * 2]))
    assert [group.value for group in lead(results).watches[0].fallen] == ["A"]


def of_1000(positives):
    return timeline([counted(n, own, 0, 0, 1000 - own) for n, own in enumerate(positives)])


@pytest.mark.parametrize(
    ("baseline", "later", "is_told"),
    [
        ([100, 400] * 7, [120] * 7, False),
        ([100, 400] * 7, [120] * 28, True),
        ([100, 400] * 7, [900], True),
        ([250] * 14, [120] * 7, True),
        ([250] * 14, [120] * 6 + [260], False),
    ],
    ids=["a usual swing", "it lasts", "far beyond", "steady nights", "over tonight"],
)
def test_prevalence_is_judged_against_the_spread_of_the_baseline(baseline, later, is_told):
    nights = of_1000(baseline + later)
    assert mix_has_moved(nights)
    assert bool(prevalence_shift(nights, nights.night)) == is_told


def test_the_whole_nights_prevalence_explains_a_new_versions_flags():
    assert not said(judged([*OLD, shared(28, v1=(90, 10, 5, 45), v2=(90, 10, 5, 45))], "v2"), OutputsShifted)
