"""What the history keeps of all a night's rows, labelled or not."""

import numpy as np
import pytest

from reportgen.nightly.history import read_history
from reportgen.results.tallies import ABSTAINED, EMPTY
from reportgen.stats.score_bins import bin_limits, score_histogram
from tests.support.logs import Site, day, rows


def outputs(site, night):
    return read_history(site.history).nights[day(night)].outputs


def test_every_row_is_counted_by_its_answer(tmp_path):
    site = Site(tmp_path, slices=["site"], missing="drop", abstain=["unsure"])
    odd = [("1", ""), ("", ""), ("0", "unsure"), ("", "unsure"), ("", "unsure"), ("unsure", 0.1), ("", 0.1)]
    site.write("a", rows(0, pending=7), *(f"x{n},{day(0)},B,{t},{s}\n" for n, (t, s) in enumerate(odd)))
    site.run(0)
    own = outputs(site, 0)
    assert own.groups == {"site": {"A": {0: 140, 1: 67}, "B": {EMPTY: 2, ABSTAINED: 3, 0: 2}}}
    assert own.answers == {EMPTY: 2, ABSTAINED: 3, 0: 142, 1: 67}
    assert (own.cases, own.empty, own.abstained) == (214, 2, 3)
    assert own.scores == score_histogram(np.array([0.1, 0.4, 0.7, 0.9]), np.array([137, 5, 15, 52]))


def test_a_night_without_labels_has_its_answers(tmp_path):
    site = Site(tmp_path).steady(1)
    site.run(0)
    site.write("b", rows(1, 0, 0, 0, 0, pending=9))
    site.run(1)
    assert outputs(site, 1).answers == {1: 9}


def test_several_classes_keep_the_highest_score(tmp_path):
    site = Site(tmp_path, priority="balanced", missing="drop")
    lines = ["a,.8,.1,.1", "b,.1,.8,.1", "c,.2,.2,.6", ",.2,.2,.6", ",,,"]
    site.write("a", *(f"{day(0)},{line}\n" for line in lines), header="time,truth,p_a,p_b,p_c\n")
    site.run(0)
    assert outputs(site, 0).answers == {EMPTY: 1, 0: 1, 1: 1, 2: 2}
    assert outputs(site, 0).scores == score_histogram(np.array([0.6, 0.8]), np.array([2, 2]))


@pytest.mark.parametrize("score", [-1e300, -3.2, -1e-9, 0, 1e-4, 0.02, 0.5, 0.999, 1, 640, 1e300])
def test_a_score_lies_within_its_bin(score):
    (number,) = score_histogram(np.array([score]), np.array([1]))
    low, high = bin_limits(number)
    assert low <= score < high


def test_the_bins_are_those_that_histories_hold():
    scores = np.array([-1.5, 0, 0.01, 0.5, 1, 700])
    assert list(score_histogram(scores, np.ones(6, int))) == [-70, 0, 14, 33, 65, 140]
