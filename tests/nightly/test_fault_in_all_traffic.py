"""A fault hits every group and is mended at noon, while labels come late. The nights are simulated."""

import pytest

from reportgen.judge.statements.night import LooksLow
from reportgen.judge.statements.night_alert import AlertOpen
from reportgen.judge.statements.night_notes import AlertEnded
from reportgen.render.figures.trend import trend
from reportgen.render.nightly_pages import summary
from reportgen.results.tallies import Outputs
from tests.nightly.test_dates_in_the_box import waiting
from tests.nightly.test_one_incident import judged
from tests.nightly.test_repairs import night
from tests.support.logs import counted, day, lead, said

USUAL = [night(n, 320, 520) for n in range(20)]  # 40% are flagged


def fall(tp, tn):
    return [*USUAL, *(night(n, tp, tn) for n in range(20, 30))]


def flagging(number, flagged):
    """Each site has 500 cases."""
    sites = {site: {1: own, 0: 500 - own} for site, own in zip("ABC", flagged, strict=True)}
    answers = {1: sum(flagged), 0: 1500 - sum(flagged)}
    tally = counted(number, 0, 0, 0, 0, waiting=(answers[0], answers[1]))
    return tally.model_copy(update={"outputs": Outputs(answers=answers, groups={"site": sites})})


@pytest.mark.parametrize(
    ("flagged", "named"),
    [((48, 33, 33), ""), ((10, 50, 50), ""), ((48, 150, 150), "A"), ((48, 20, 150), "AB")],
    ids=["all alike", "all by over half", "one", "two"],
)
def test_a_groups_flag_rate_is_named_only_if_the_rest_is_spared(flagged, named):
    history = [*(flagging(n, (250, 150, 150)) for n in range(20)), flagging(20, flagged)]
    shifts = judged(history).detail.nightly.shifts
    assert "".join(own.slice.value for own in shifts if own.slice) == named
    assert [own.now for own in shifts if not own.slice] == [pytest.approx(sum(flagged) / 1500)]


def test_a_partly_mended_night_neither_hides_the_return_nor_gets_an_offer():
    history = fall(200, 560)  # 24% are flagged
    assert lead(judged([*history, waiting(30, 240)])).has_settled
    partly = lead(judged([*history, waiting(30, 330)]))
    assert (partly.has_settled, partly.signal_back) == (False, None)
    for later in ([380], [380, 400, 400]):
        nights = (waiting(*own) for own in enumerate([330, *later], 30))
        assert lead(judged([*history, *nights])).signal_back.first == day(31)


def test_a_level_under_half_of_usual_is_not_offered():
    assert [lead(judged(fall(tp, 520))).has_settled for tp in (170, 150)] == [True, False]


def test_a_collapse_joins_the_heading_and_its_end_is_a_sign_of_repair():
    history = fall(20, 590)
    assert summary(judged(history)).startswith("Alert: recall has fallen, and the flag rate has collapsed")
    results = judged([*history, waiting(30, 290)])
    assert (said(results, AlertOpen).may_be_mended, said(results, AlertOpen).has_settled) == (True, False)
    assert [own.week.value for own in said(results, AlertEnded).figures] == [0.29]


def test_a_drop_in_flags_stays_in_the_heading_when_recall_looks_low():
    results = judged([*(counted(n) for n in range(20)), counted(20, 74, 26), waiting(21, 150)])
    assert type(lead(results)) is LooksLow
    assert summary(results).startswith("No alert, but the flag rate has dropped, and recall looks low")


def test_a_low_panel_has_ticks_at_both_the_fall_and_the_usual_level():
    class Words(dict):
        def __missing__(self, key):
            return key

    nightly = judged(fall(84, 520)).detail.nightly
    figure = trend(nightly, ["title"] * (len(nightly.trend) + 1), Words(), ["month"] * 12)
    assert figure.axes[0].get_yticks() == pytest.approx([0.2, 0.8])
