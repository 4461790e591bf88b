"""Signs that a fallen group is on the mend, while the whole raises no alert."""

from reportgen.render.nightly_pages import summary
from reportgen.results.tallies import GroupCells, Outputs
from tests.nightly.test_one_incident import judged
from tests.support.logs import tally


def night(number, hits, is_labelled=True):
    """A small group has 200 positives, and 200 negatives that are all cleared."""
    cells = {
        "A": [(1, 1, 90_000), (1, 0, 10_000), (0, 0, 900)],
        "B": [(1, 1, hits), (1, 0, 200 - hits), (0, 0, 200)],
    }
    answers = {"A": {0: 10_900, 1: 90_000}, "B": {0: 400 - hits, 1: hits}}
    outputs = Outputs(answers={0: 11_300 - hits, 1: 90_000 + hits}, groups={"site": answers})
    if not is_labelled:
        return tally(number, [], pending=101_300, outputs=outputs)
    groups = [GroupCells(column="site", value=name, cells=own) for name, own in cells.items()]
    return tally(number, [*cells["A"], *cells["B"]], groups=groups, decided_by="labels", outputs=outputs)


FALL = [night(number, hits) for number, hits in enumerate([180] * 20 + [80] * 8)]


def test_a_clear_step_up_gives_the_present_level_and_claims_no_repair():
    text = summary(judged([*FALL, night(28, 140), night(29, 140)]))
    assert "recall has fallen to 70.0% where site is “B”" in text
    assert "280 of 400 (70.0%), against 3,600 of 4,000 (90.0%) before" in text
    assert "It has not been shown to recover" in text


def test_answers_that_are_back_are_told_before_their_labels_come():
    for hits, is_back in ((180, True), (80, False)):
        text = summary(judged([*FALL, night(28, hits, False), night(29, hits, False)]))
        assert ("flag rate where site is “B” is back near usual" in text) == is_back
