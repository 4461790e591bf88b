"""Usual lags, small groups and chance must not change what the box says. The nights are simulated."""

import pytest

from reportgen.judge.statements.night_alert import AlertOpen
from reportgen.judge.statements.night_checks import GroupsRecovering, Recovering, SingledOut, place_of_drop
from reportgen.judge.statements.night_labels import FewerLabels
from reportgen.judge.statements.night_notes import GroupsRecovered
from reportgen.render.nightly_pages import summary
from reportgen.results.tallies import GroupCells, Outputs
from reportgen.results.watches import ByGroup, GroupDrop
from tests.nightly import test_group_scores as scores
from tests.nightly.test_after_the_alert import at_sites, judged
from tests.support.logs import Site, counted, day, lead, rows, said, tally


@pytest.mark.parametrize(("tenths", "tone"), [(None, "green"), (1, "amber")], ids=["as always", "fewer"])
def test_labels_are_compared_with_those_of_nights_of_the_same_age(tmp_path, tenths, tone):
    """Each night brings another tenth of every earlier night's labels."""
    site = Site(tmp_path)

    def night(number, known):
        labelled = (known * own for own in (9, 1, 3, 27))
        return rows(number, *labelled, pending=12 * (10 - known), pending_cleared=28 * (10 - known))

    for last in (7, 14, 21):
        stalled = {n: tenths for n in range(15, 22) if tenths}
        site.write("log", *(night(n, stalled.get(n, min(last - n + 1, 10))) for n in range(last + 1)))
        results = site.run(last)
    assert (results.headline.tone, bool(said(results, FewerLabels))) == (tone, bool(tenths))
    assert ("have a label, where 40.0% is usual by now" in site.rendered.summary) == bool(tenths)


@pytest.mark.parametrize("is_back", [True, False])
def test_no_baseline_is_offered_once_the_shares_of_the_answers_are_back(is_back):
    def night(number, hits, is_labelled=True):
        cells = [(0, 0, 200), (1, 1, hits), (1, 2, 200 - hits), (2, 2, 200)] if is_labelled else []
        outputs = Outputs(answers={0: 200, 1: hits, 2: 400 - hits})
        own = tally(number, cells, decided_by="labels", outputs=outputs, pending=0 if cells else 600)
        return own.model_copy(update={"binary": False, "classes": list("abc")})

    history = [night(n, 180 if n < 20 else 100) for n in range(30)]
    text = summary(judged([*history, night(30, 180 if is_back else 100, is_labelled=False)]))
    assert ("” is back near usual" in text, "baseline_from" in text) == (is_back, not is_back)


@pytest.mark.parametrize(
    ("fell_to", "latest", "kind"),
    [
        (60, [(135, 160), (135, 160), (50, 69)], Recovering),
        (110, [(137, 160), (124, 160), (126, 160)], Recovering),
        (60, [*[(135, 160)] * 6, (30, 69)], AlertOpen),
    ],
    ids=["one low night", "two lowish nights", "a new fall"],
)
def test_a_recovery_is_undone_only_by_evidence(fell_to, latest, kind):
    found = [(137, 160)] * 28 + [(fell_to, 160)] * 10 + latest
    history = [counted(n, hits, size - hits) for n, (hits, size) in enumerate(found)]
    assert type(lead(judged(history[:39]))) is Recovering
    assert type(lead(judged(history))) is kind


@pytest.mark.parametrize("latest", [[110], [60], [60] * 4])
def test_a_relapse_is_told_as_a_new_fall(latest):
    hits = [137] * 28 + [60] * 10 + [135] * 2 + latest
    text = summary(judged([counted(n, own, 160 - own) for n, own in enumerate(hits)]))
    assert text.startswith("Alert: recall has fallen again")
    assert "That is a new fall: from 2026-02-08 to 2026-02-09, recall had come back to 84.4%" in text
    assert "The first fall most likely began on 2026-01-29" in text


@pytest.mark.parametrize(("rest", "is_named"), [(1200, False), (1500, True)])
def test_a_group_that_only_had_more_to_lose_is_not_singled_out(rest, is_named):
    """It loses a fifth of its hits, and the rest a fifth or none."""
    groups = [
        GroupDrop(column="site", value="A", before=(9000, 10_000), now=(7200, 10_000), shown=True),
        GroupDrop(column="site", value="B", before=(1500, 3000), now=(rest, 3000), shown=not is_named),
    ]
    assert isinstance(place_of_drop(ByGroup(metric="recall", groups=groups)), SingledOut) == is_named


@pytest.mark.parametrize(("broken", "named"), [("AB", [None]), ("A", ["A"])])
def test_the_largest_groups_scores_are_named_only_if_the_rest_differ(broken, named):
    assert scores.named(scores.nights(25, broken, sizes=(2000, 60))) == named


def test_a_groups_checks_come_back_together_and_their_recovery_is_told():
    def night(number, tp, tn):
        cells = {
            "A": [(1, 1, 4500), (1, 0, 500), (0, 0, 3250), (0, 1, 1750)],
            "B": [(1, 1, tp), (1, 0, 40 - tp), (0, 0, tn), (0, 1, 40 - tn)],
        }
        groups = [GroupCells(column="site", value=site, cells=own) for site, own in cells.items()]
        return counted(number, 4500 + tp, 540 - tp, 1790 - tn, 3250 + tn, groups=groups)

    found = [(36, 26)] * 28 + [(20, 16)] * 10 + [(37, 23)] + [(36, 27)] * 20
    history = [night(n, *own) for n, own in enumerate(found)]
    first = judged(history[:39])
    assert type(lead(first)) is GroupsRecovering
    assert "recall and specificity where site is “B” are back" in summary(first)
    later = [judged(history[:n]) for n in range(40, 60)]
    told = [own for own in later if said(own, GroupsRecovered)]
    assert [w.metric for own in told for w in said(own, GroupsRecovered).watches] == ["recall", "specificity"]
    assert (told[-1].headline.tone, lead(told[-1]).watches[0].week.first) == ("green", day(38))
    assert "No alert: recall and specificity where site is “B” have recovered" in summary(told[-1])


def test_a_small_group_that_came_back_with_the_whole_is_no_news():
    history = at_sites([(900, 36)] * 20 + [(700, 28)] * 12 + [(905, 35)] * 12, (1000, 40))
    for results in (judged(history[:n]) for n in range(33, 45)):
        assert "where site is" not in summary(results)
