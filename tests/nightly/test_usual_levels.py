"""What counts as usual after a fault, and what the box says as one ends or returns."""

from reportgen.judge.statements.night import LooksLow, WeekCompared
from reportgen.judge.statements.night_alert import AlertOpen
from reportgen.judge.statements.night_checks import Recovering
from reportgen.judge.statements.night_notes import AlertEnded, FaultUnlabelled
from reportgen.judge.statements.night_outputs import OutputsShifted
from reportgen.results.tallies import GroupCells
from tests.nightly.test_course_of_a_fall import judged
from tests.nightly.test_overdue_labels import judged as with_late_labels
from tests.support.logs import counted, day, lead, said

SOUND, LOW, FLAGS_ALL = (90, 10, 20, 180), (30, 70, 10, 190), (100, 0, 195, 5)


def course(*spans, lag=0):
    """Each span has its nights and their counts. The latest `lag` nights await their labels."""
    nights = [counts for length, counts in spans for _ in range(length)]
    return [
        counted(n, tp, fn, fp, tn) if n < len(nights) - lag else counted(n, 0, 0, 0, 0, (fn + tn, tp + fp))
        for n, (tp, fn, fp, tn) in enumerate(nights)
    ]


def test_the_repair_of_a_long_fault_is_no_shift():
    for broken, since in ((32, 1), (32, 4), (32, 12), (80, 3)):
        assert judged(course((21, SOUND), (broken, LOW), (since, SOUND))).detail.nightly.shifts == []


def test_an_alert_gives_the_flag_rate_against_its_level_before_the_fall():
    results = judged(course((21, SOUND), (80, LOW)))
    (shift,) = said(results, OutputsShifted).shifts
    assert (type(lead(results)), shift.now, shift.usual) == (AlertOpen, 40 / 300, 110 / 300)


def test_a_second_fault_is_a_shift_before_its_labels_come():
    history = course((21, SOUND), (40, LOW), (10, SOUND), (1, LOW), lag=1)
    assert lead(judged(history)).shifts[0].usual == 110 / 300


def test_the_level_before_a_second_fault_leaves_out_the_first():
    history = course((21, SOUND), (20, LOW), (20, (95, 5, 15, 185)), (4, LOW), (2, SOUND), lag=2)
    assert lead(judged(history)).signal_back.usual == 110 / 300


def test_a_relapse_in_the_answers_leads_a_recovery_in_the_labels():
    results = judged(course((25, SOUND), (10, LOW), (1, SOUND), (1, LOW), lag=1))
    assert (type(lead(results)), bool(said(results, Recovering))) == (OutputsShifted, True)


def test_a_collapse_that_ends_before_its_labels_come_is_one_incident():
    spans = (25, SOUND), (4, FLAGS_ALL)
    results = with_late_labels(course(*spans, (1, SOUND), lag=5))
    assert (type(lead(results)), lead(results).figures[0].week.value) == (AlertEnded, 110 / 300)
    fell = said(results, FaultUnlabelled).watch.fell
    assert (fell.first, fell.last, said(results, WeekCompared)) == (day(25), day(28), None)
    assert lead(with_late_labels(course(*spans, (2, SOUND), lag=5))).same_as.ended == day(29)


def test_a_recovery_on_a_few_cases_is_tentative():
    few, many = (
        said(judged(course((25, SOUND), (10, LOW), (1, own))), Recovering) for own in ((18, 2, 4, 36), SOUND)
    )
    assert (few.is_tentative, many.is_tentative) == (True, False)


def with_small_group(night, found):
    small, rest = [(1, 1, found), (1, 0, 10 - found)], [(1, 1, 50), (1, 0, 10), (0, 1, 20), (0, 0, 180)]
    groups = [
        GroupCells(column="site", value=name, cells=[cell for cell in cells if cell[2]])
        for name, cells in (("small", small), ("rest", rest))
    ]
    return counted(night, 50 + found, 20 - found, groups=groups)


def test_a_groups_fall_is_neither_the_usual_level_nor_news_once_repaired():
    history = [with_small_group(n, 0 if 35 <= n < 44 else 6) for n in range(46)]
    for last in range(40, 45):
        recall = judged(history[:last]).detail.nightly.watches[0]
        assert (recall.reference or recall.baseline).last < day(35)
    assert said(judged(history[:44]), LooksLow)
    repaired = judged(history[:45])
    assert (isinstance(lead(repaired), Recovering), said(repaired, LooksLow)) == (True, None)
