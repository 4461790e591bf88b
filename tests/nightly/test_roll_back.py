"""A bad version is rolled back, and the labels of flagged cases then come first."""

from reportgen.config import config_from
from reportgen.config.output import checked_formats
from reportgen.judge import together
from reportgen.judge.statements.night import LooksLow, SmallFallsUnseen
from reportgen.judge.statements.night_checks import Recovering
from reportgen.judge.statements.night_notes import AlertEnded, GroupsFell
from reportgen.nightly.monitor import Monitor
from reportgen.nightly.versions import series_by_version
from reportgen.render.nightly_pages import summary
from tests.nightly import test_open_alerts as sites
from tests.nightly.test_releases import OLD, USUAL, judged, shared
from tests.support.logs import counted, day, lead, said

CONFIG = config_from({"report": "nightly", "predictions": "logs", "priority": "confirmation"})
BAD = (90, 10, 90, 110)
FALL = [*OLD, shared(28, v1=USUAL, v2=BAD), *(counted(night, *BAD, version="v2") for night in (29, 30))]
BACK = [*FALL, shared(31, v1=USUAL, v2=(9, 1, 9, 11))]


def monitor(history, version, raised=()):
    night = history[-1].date
    return Monitor(series_by_version(history, night)[version], night, CONFIG, raised, (), history)


def test_flagged_first_nights_do_not_undo_a_recovery():
    late = [counted(night, 90, 2, 20, 36, waiting=(152, 0), version="v1") for night in (32, 33)]
    status = lead(monitor([*BACK, *late], "v1").results())
    assert (type(status), status.checks[0].now.value, status.checks[0].now.last) == (Recovering, 0.9, day(31))


def test_an_alert_keeps_the_dates_that_the_runs_gave_it():
    raised = monitor(FALL[:29], "v2").raised()
    raised = monitor(FALL, "v2", raised).raised()
    later = [counted(night, version="v1") for night in range(32, 46)]
    unlabelled = [counted(night, 0, 0, 0, 0, waiting=(190, 110), version="v1") for night in range(32, 44)]
    raised = monitor([*BACK, *unlabelled], "v1", raised).raised()
    green = monitor([*BACK, *later[:-1]], "v1", raised)
    assert isinstance(lead(green.results()), AlertEnded)
    assert lead(green.results()).watches[0].episodes[-1].recovered < day(44)
    (kept,) = monitor([*BACK, *later], "v1", green.raised()).raised()
    assert (kept.began, kept.ended) == (day(28), day(44))


def test_the_version_that_took_over_leads_and_the_other_tells_of_it():
    parts = [monitor(BACK, version).results() for version in ("v1", "v2")]
    assert isinstance(lead(together(parts, [], None).leading), Recovering)
    assert "Version “v1” began to score on this night. Unless it has replaced" in summary(parts[1])


def test_a_group_that_the_alert_marks_is_not_told_again():
    results = sites.judged(sites.nights([*sites.STEADY, *[(30, 30)] * 3, *[(30, 80)] * 2]))
    assert lead(results).watches[0].fallen
    assert not said(results, GroupsFell)


def test_a_green_box_gives_the_first_priority():
    results = monitor(OLD, "v1").results()
    assert (lead(results).metric, said(results, SmallFallsUnseen).metric) == ("precision", "specificity")


def test_a_week_within_the_usual_swing_does_not_look_low():
    def low(baseline):
        hits = [*baseline * 7, *[657] * 7]
        return said(judged([counted(n, own, 1000 - own) for n, own in enumerate(hits)], None), LooksLow)

    assert not low([600, 800])
    assert low([680, 700])


def test_formats_take_their_plain_names():
    assert checked_formats(["Markdown,word", "latex"], "--format") == ["md", "docx", "tables"]
    assert config_from(
        {"predictions": "p.csv", "priority": "balanced", "output": {"formats": "word"}}
    ).output.formats == ("docx",)
