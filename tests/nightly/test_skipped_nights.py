"""The first run after an alert's end tells of it, whichever nights had no run."""

import pytest

from reportgen.config import config_from
from reportgen.judge.statements.night_notes import EndedUnreported, GroupsRecovered
from reportgen.nightly.monitor import Monitor
from reportgen.render.nightly_pages import summary
from tests.nightly.test_after_the_alert import at_sites
from tests.nightly.test_reported_dates import CONFIG, FALL, recall, run
from tests.support.logs import counted, day, lead, said

HITS = [*FALL, *[750] * 10]


@pytest.mark.parametrize(
    ("last", "heading"),
    [(22, "The alert on recall has ended"), (19, "An alert on recall began and ended between reports")],
)
def test_an_end_on_a_skipped_night_is_told_once_and_again_by_a_rerun(last, heading):
    first = run(HITS[:30], run(HITS[: last + 1]))
    again = run(HITS[:30], first)
    assert recall(first) == recall(again) == [(20, 25)]
    assert summary(first.results()) == summary(again.results())
    assert summary(first.results()).startswith(heading)
    assert "ended on 2026-01-26" in summary(first.results())
    assert not said(run(HITS[:31], again).results(), EndedUnreported)


def test_an_alert_that_one_batch_of_labels_begins_and_ends_is_told():
    history = [counted(n) if n < 20 else counted(n, 0, 0, 0, 0, waiting=(190, 110)) for n in range(27)]
    waiting = Monitor(history, day(26), CONFIG, [])
    labelled = [counted(n, 20, 80) if n == 21 else counted(n) for n in range(28)]
    results = Monitor(labelled, day(27), CONFIG, waiting.raised(), reported=day(26)).results()
    assert [(own.metric, own.began) for own in lead(results).missed] == [("recall", day(21))]


def test_nothing_is_told_late_by_nightly_runs_a_first_run_or_a_look_back():
    monitor = None
    for nights in range(20, 30):
        monitor = run(HITS[:nights], monitor)
        assert not monitor.results().detail.nightly.ended_unreported
    for other in (run(HITS), run(HITS, run(HITS[:30])), run(HITS[:28], monitor)):
        assert not other.results().detail.nightly.ended_unreported


def test_a_groups_recovery_on_a_skipped_night_is_told():
    history = at_sites([(560, 28)] * 20 + [(560, 4)] * 5 + [(560, 34)] * 12, (1000, 50))
    config = config_from(
        {"report": "nightly", "predictions": "logs", "priority": "screening", "slices": ["site"]}
    )
    fallen = Monitor(history, day(24), config, [])
    later = Monitor(history, day(35), config, fallen.raised(), reported=day(24))
    assert said(later.results(), GroupsRecovered).watches[0].ended < day(35)
    assert not said(
        Monitor(history, day(36), config, later.raised(), reported=day(35)).results(), GroupsRecovered
    )


def test_a_skipped_night_is_not_credited_with_labels_that_came_later():
    def lagging(night, earlier=None):
        history = [counted(n, own, 1000 - own) for n, own in enumerate(HITS[: night - 2])]
        history += [counted(n, 0, 0, 0, 0, waiting=(450, 750)) for n in range(night - 2, night + 1)]
        raised, reported = (earlier.raised(), earlier.night) if earlier else ([], None)
        return Monitor(history, day(night), CONFIG, raised, reported=reported)

    assert recall(lagging(27)) == [(20, None)]
    for last in (23, 26, 27):
        ended = lagging(28, lagging(last))
        assert recall(ended) == recall(lagging(30, ended)) == [(20, 28)]
        assert not said(ended.results(), EndedUnreported)
