import numpy as np
import pytest

from reportgen.judge.statements.choice import Tie
from reportgen.judge.statements.costs import BreakEven, CheaperAtAnyPrice, cost_comparison
from reportgen.metrics import Counts
from tests.support.studies import evaluate, headline_of, text_of, two_models

LABELS = {"old": "predicted", "new": "predicted"}


def picks(results):
    return {choice.priority: choice.remaining for choice in results.detail.choices}


def test_priorities_pick_different_models_and_a_cost_ratio_decides(tmp_path):
    results = evaluate(tmp_path, two_models((160, 0, 30, 10), (4, 0, 90, 106)), LABELS)
    assert picks(results)["screening"] == ["new"]
    assert picks(results)["confirmation"] == ["old"]
    text = text_of(results)
    assert "new is the cheaper if a miss costs more than about 3 times as much as a false alarm" in text
    assert headline_of(results).pick.behind_on == ["specificity", "precision"]


@pytest.mark.parametrize(
    ("fn", "fp", "expected"),
    [
        (1, 8, BreakEven("a", "b", 4)),
        (4, 3, BreakEven("b", "a", 0.5)),
        (2, 3, CheaperAtAnyPrice("a", "b")),
        (3, 5, CheaperAtAnyPrice("b", "a")),
        (2, 4, None),
    ],
)
def test_a_price_decides_only_if_each_model_makes_fewer_of_one_mistake(fn, fp, expected):
    assert cost_comparison("a", Counts(10 - fn, fp, fn, 10 - fp), "b", Counts(8, 4, 2, 6)) == expected


def test_the_next_metric_decides_when_the_first_does_not(tmp_path):
    results = evaluate(tmp_path, two_models((90, 3, 2, 5), (10, 80, 0, 410)), LABELS)
    choice = results.detail.choices[0]
    assert (choice.remaining, choice.undecided) == (["new"], ["recall"])
    ahead = headline_of(results).pick
    recall = next(comparison for comparison in results.comparisons if comparison.metric == "recall")
    assert (ahead.tied, ahead.possible_loss) == (["recall"], -recall.low)
    assert "On recall, new could still be up to" in text_of(results)


def test_a_gap_within_chance_names_no_winner(tmp_path):
    results = evaluate(tmp_path, two_models((80, 4, 8, 8), (10, 5, 4, 181)), LABELS)
    assert all(len(remaining) == 2 for remaining in picks(results).values())
    assert type(headline_of(results).result) is Tie


def test_a_tie_is_described_between_the_models_that_tie(tmp_path):
    table = two_models((50, 0, 45, 5), (5, 0, 0, 95))
    results = evaluate(tmp_path, table | {"twin": table["new"]}, LABELS | {"twin": "predicted"})
    assert picks(results)["screening"] == ["new", "twin"]
    on_lead = headline_of(results).pick.on_lead
    assert (on_lead.model, on_lead.baseline, on_lead.difference) == ("twin", "new", 0)


def test_equally_good_models_rarely_get_a_winner(tmp_path):
    rng = np.random.default_rng(0)
    truth = np.repeat([1, 0], 150)
    winners = 0
    for _ in range(40):
        old, new = (np.where(rng.random(300) < 0.85, truth, 1 - truth) for _ in range(2))
        winners += (
            len(picks(evaluate(tmp_path, {"truth": truth, "old": old, "new": new}, LABELS))["screening"]) == 1
        )
    assert winners <= 5


def test_a_slice_that_got_worse_reaches_the_headline_of_a_release(tmp_path):
    better, worse = two_models((300, 0, 150, 50), (5, 0, 0, 95)), two_models((50, 45, 0, 5), (5, 0, 0, 95))
    table = {key: better[key] + worse[key] for key in better} | {"site": ["a"] * 600 + ["b"] * 200}
    results = evaluate(tmp_path, table, LABELS, slices=["site"], report="release")
    assert [(shift.value, shift.shown) for shift in results.detail.shifts] == [("b", True)]
    text = text_of(results)
    assert "Worse than old in places: recall where site is “b” goes from 95.0% to 50.0%" in text
    assert "a change of −45.0 points" in text
    assert "new finds 150 positive cases that old misses, and misses 45 that old finds" in text
