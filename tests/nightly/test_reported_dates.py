"""What late labels may do to the start and the end of an alert that runs have reported."""

import pytest

from reportgen.config import config_from
from reportgen.judge.statements.night_alert import AlertOpen
from reportgen.judge.statements.night_checks import check_states
from reportgen.nightly.monitor import Monitor
from reportgen.render.nightly_pages import summary
from tests.support.logs import Site, counted, day, lead, rows, spans

CONFIG = config_from({"report": "nightly", "predictions": "logs", "priority": "screening"})
FALL = [720] * 20 + [620] * 5  # of 1,000


def run(hits, earlier=None):
    history = [counted(n, own, 1000 - own) for n, own in enumerate(hits)]
    raised, reported = (earlier.raised(), earlier.night) if earlier else ([], None)
    return Monitor(history, history[-1].date, CONFIG, raised, reported=reported)


def recall(monitor):
    return spans(monitor.found.metrics[0])


@pytest.mark.parametrize("later", [[], [700], [700, 760, 760]])
def test_a_reported_end_stands_though_late_labels_weaken_it(later):
    ended, hits = run([*FALL, 750]), [*FALL, 700, *later]
    assert recall(run(hits)) != recall(ended) == recall(run(hits, ended)) == [(20, 25)]


def test_a_new_fall_after_such_an_end_is_a_new_alert():
    again = run([*FALL, 700, 700, 600], run([*FALL, 750]))
    assert recall(again) == [(20, 25), (27, None)]
    assert not again.found.metrics[0].episodes[-1].resumes


def test_an_alert_returns_at_once_if_the_recovery_never_happened():
    hits = [*FALL, 625, 670]
    back = run(hits, run([*FALL, 750]))
    assert recall(back) == recall(run(hits, back)) == [(20, 25), (26, None)]
    assert "ended on 2026-01-26, but the labels now in do not bear out" in summary(back.results())
    mended = run([*hits, 750], back)
    assert recall(mended) == recall(run([*hits, 750, 720], mended)) == [(20, 25), (26, 27)]


def test_a_night_that_is_run_again_may_take_back_its_own_end():
    assert recall(run([*FALL, 625], run([*FALL, 750]))) == [(20, None)]


def test_the_figure_since_an_alert_starts_at_the_recovery():
    later = run([*FALL, 740, 740, 720, 720], run([*FALL, 690, 690]))
    assert recall(later) == [(20, 28)]
    assert check_states(later.results().detail.nightly)[0].since.first == day(25)


def test_a_start_that_only_late_labels_show_is_told_as_such():
    late = run(FALL[:22], run([720] * 21))
    assert late.results().detail.nightly.backdated
    assert run(FALL, late).results().detail.nightly.backdated
    assert not run(FALL, run(FALL[:20])).results().detail.nightly.backdated


def test_a_first_run_backdates_nothing(tmp_path):
    site = Site(tmp_path)
    site.write("log", *(rows(n) for n in range(4)), rows(4, 10, 40), rows(5, 10, 40))
    assert not site.run(5).detail.nightly.backdated


@pytest.mark.parametrize(("hits", "looks_mended"), [(36, True), (32, False)])
def test_a_new_version_at_the_usual_level_is_waited_for(hits, looks_mended):
    history = [counted(n, own, 1000 - own, version="a") for n, own in enumerate(FALL)]
    history.append(counted(25, hits, 50 - hits, version="b"))
    results = Monitor(history, day(25), CONFIG, []).results()
    assert (type(lead(results)), lead(results).looks_mended) == (AlertOpen, looks_mended)
    assert ("find the cause" in summary(results)) != looks_mended


def test_a_baseline_is_offered_only_a_week_into_the_alert():
    hits = [720] * 20 + [680] * 30
    ((began, _),) = recall(run(hits))
    assert began > 21
    assert [lead(run(hits[: began + n]).results()).has_settled for n in (6, 7)] == [False, True]
