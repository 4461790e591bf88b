"""The table of results by group."""

import pytest

from tests.support.studies import evaluate, outcomes, text_of


@pytest.mark.parametrize(("copies", "has_footnote"), [(2, True), (20, False)])
def test_the_footnote_on_small_groups_follows_their_size_and_not_their_name(tmp_path, copies, has_footnote):
    table = outcomes(tp=8 * copies, fp=2 * copies, fn=2 * copies, tn=8 * copies)
    table["grade"] = ["A*", "B"] * (10 * copies)
    assert ("is under 30" in text_of(evaluate(tmp_path, table, slices=["grade"]))) == has_footnote
