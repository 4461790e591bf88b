"""What shows a repair, what dates it, and what the box says of it."""

import pytest

from reportgen.judge.statements.night import WeekCompared
from reportgen.judge.statements.night_notes import AlertEnded
from reportgen.render.nightly_pages import summary
from tests.nightly.test_one_incident import judged
from tests.support.logs import counted, day, lead, said

USUAL, BROKEN, OTHER = {20: 300, 21: 300, 40: 400}, {20: 10, 21: 590, 40: 400}, {20: 300, 21: 700}


def night(number, tp, tn, scores=None, **more):
    return counted(number, tp, 400 - tp, 600 - tn, tn, scores=scores, **more)


def fall(usual=USUAL, broken=BROKEN):
    """Both checks fall for ten nights, and the flag rate stays as it was."""
    return [night(n, 260, 460, usual) if n < 20 else night(n, 200, 400, broken) for n in range(30)]


def unlabelled(number, scores):
    return counted(number, 0, 0, 0, 0, waiting=(600, 400), scores=scores)


@pytest.mark.parametrize(
    ("latest", "first"),
    [([USUAL], 30), ([USUAL] * 2, 30), ([BROKEN], None), ([OTHER], None), ([USUAL, BROKEN], None)],
    ids=["back", "still back", "not back", "broken in another way", "broken again"],
)
def test_no_baseline_is_offered_once_the_scores_are_back(latest, first):
    results = judged([*fall(), *(unlabelled(n, own) for n, own in enumerate(latest, 30))])
    back = lead(results).signal_back
    assert (back and (back.what, back.first, back.during)) == (first and ("scores", day(first), 0.01))
    assert ("baseline_from" in summary(results)) == (latest[-1] is BROKEN)


@pytest.mark.parametrize(("sign", "first"), [(None, 29), ("scores", 30), ("version", 30)])
def test_a_repair_is_dated_without_labels_where_it_can_be(sign, first):
    """The fall's last night is high by chance, and the flag rate never moves."""

    def told(number, tp):
        is_broken = 20 <= number < 30
        scores = (BROKEN if is_broken else USUAL) if sign == "scores" else None
        return night(number, tp, tp + 200, scores, version="ab"[is_broken] if sign == "version" else None)

    history = [told(*own) for own in enumerate([260] * 20 + [200] * 9 + [234, 252, 252])]
    assert judged(history).detail.nightly.watches[0].back.first == day(first)


def test_a_later_release_does_not_date_a_repair_that_the_labels_show_before_it():
    hits = [260] * 20 + [200] * 10 + [250] * 3
    history = [night(n, tp, 460, version="ab"[n > 31]) for n, tp in enumerate(hits)]
    assert judged(history).detail.nightly.watches[0].back.first == day(30)


def test_checks_that_share_their_nights_name_them_once():
    text = summary(judged([*fall(), unlabelled(30, BROKEN)]))
    assert text.count("2026-01-21 to 2026-01-30") == 1
    assert "On the same nights, specificity is 66.7%, against 76.7%" in text
    assert text.index("Find the cause") < text.index("recall is")


def test_each_ending_gives_a_figure_and_the_last_gives_the_lead_metric():
    history = [*fall(), *(night(n, 275, 456, USUAL) for n in range(30, 50))]
    first, last = (own.ended for own in judged(history).detail.nightly.watches)
    on_first, on_last, after = (
        judged([own for own in history if (own.date - end).days <= more])
        for end, more in ((first, 0), (last, 0), (last, 1))
    )
    assert [own.week.value for own in said(on_first, AlertEnded).figures] == [275 / 400]
    week = said(on_last, WeekCompared)
    assert (week.metric, week.others, week.since_alert.first) == ("recall", ["specificity"], day(30))
    assert ["after the recovery" in summary(own) for own in (on_last, after)] == [True, False]


@pytest.mark.parametrize(
    ("flagged", "scores", "told"),
    [
        (400, USUAL, "scores are back near usual"),
        (270, USUAL, "flag rate has now moved the other way: 27.0%"),
        (400, {20: 450, 21: 150, 40: 400}, "scores have now moved the other way: 45.0%"),
        (520, USUAL, None),
    ],
    ids=["sound", "too few flags", "scores too low", "still too many flags"],
)
def test_nothing_is_back_while_a_signal_is_off_usual_on_either_side(flagged, scores, told):
    history = [*fall()[:20], *(night(n, 390, 20, {20: 10, 21: 10, 40: 980}) for n in range(20, 30))]
    results = judged([*history, counted(30, 0, 0, 0, 0, waiting=(1000 - flagged, flagged), scores=scores)])
    text = summary(results)
    assert told in text if told else "other way" not in text
    assert ("back near usual" in text) == (flagged == 400 and scores is USUAL)


def test_a_fall_that_came_with_another_checks_repair_is_not_said_to_be_mending():
    history = [night(n, 320, 520 if n < 20 else 440) for n in range(30)]
    results = judged([*history, night(30, 200, 512)])
    assert [own.metric for own in results.detail.nightly.fallen if own.back] == ["specificity"]
    assert not lead(results).may_be_mended
