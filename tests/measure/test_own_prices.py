"""Costs from a column."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from scipy.stats import chi2
from sklearn.metrics import zero_one_loss

from reportgen import ReportgenError
from tests.support.studies import evaluate, outcomes, text_of, write_table

RANDOM = np.random.default_rng(1)
TRUTH = (RANDOM.random(800) < 0.2).astype(int)
TABLE = pd.DataFrame(
    {
        "truth": TRUTH,
        "score": expit(2 * TRUTH - 1.5 + RANDOM.normal(size=800)).round(3),
        "amount": RANDOM.lognormal(4, 1.2, 800).round(2),
        "fee": RANDOM.integers(5, 40, 800),
        "w": RANDOM.uniform(1, 3, 800),
        "site": RANDOM.choice(["a", "b"], 800),
    }
)
AMOUNT = {"false_negative": {"column": "amount"}, "false_positive": 5}
BOTH = AMOUNT | {"false_positive": {"column": "fee"}}


def priced(folder, table=TABLE, models=None, **settings):
    columns = table.to_dict("list") if isinstance(table, pd.DataFrame) else table
    return evaluate(folder, columns, models, **{"priority": "cost", "costs": AMOUNT} | settings)


def cost(flagged, alarm=5, weight=1.0, rows=slice(None)):
    weight = (np.ones(800) * np.asarray(weight))[rows]
    prices = np.where(TRUTH, TABLE.amount, alarm)[rows] * weight
    return (
        zero_one_loss(TRUTH[rows], np.asarray(flagged)[rows], sample_weight=prices, normalize=False)
        / weight.sum()
    )


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, {}),
        ({"costs": BOTH}, {"alarm": TABLE.fee}),
        ({"columns": {"weight": "w"}}, {"weight": TABLE.w}),
        ({"columns": {"cluster": "fee"}}, {}),
        ({"prevalence": 0.05}, {"weight": np.where(TRUTH, 0.05 / TRUTH.sum(), 0.95 / (1 - TRUTH).sum())}),
    ],
)
def test_the_cost_its_floor_and_its_cheapest_threshold(tmp_path, settings, expected):
    results = priced(tmp_path, threshold={"minimize": "cost"}, **settings)
    model, own = results.models[0], results.models[0].in_use["cost"]
    cuts = np.unique(TABLE.score)[::-1]
    prices = np.where(TRUTH, TABLE.amount, expected.get("alarm", 5)) * np.asarray(expected.get("weight", 1))
    best = cuts[(((TABLE.score.to_numpy() >= cuts[:, None]) != TRUTH) @ prices).argmin()]
    assert model.threshold.value == best
    assert (
        own.low
        < own.value
        == pytest.approx(cost(TABLE.score >= best, **expected))
        == model.detail.tuning.reached
    )
    floor = min(cost(np.full(800, answer), **expected) for answer in (0, 1))
    assert (model.detail.constant_at_prevalence or model.detail.constant)["cost"].value == pytest.approx(
        floor
    )
    assert "price differs from case to case" in model.metrics["net_benefit"].undefined
    assert "own “amount” for a miss" in text_of(results)


def test_equal_prices_give_the_exact_poisson_limits(tmp_path):
    table = {"truth": [1, 1, 0], "predicted": [1, 0, 0], "amount": [5, 5, ""], "n": [90, 7, 10**7]}
    own = priced(tmp_path, table, columns={"count": "n"}).models[0].metrics["cost"]
    exact = chi2.ppf([0.025, 0.975], [14, 16]) / 2 * 5 / sum(table["n"])
    assert (own.low, own.high) == pytest.approx(exact, rel=1e-4)


def test_no_mistake_seen_still_allows_for_a_dear_one(tmp_path):
    table = outcomes(tp=50, tn=50) | {"amount": [1000] + [10] * 99}
    results = priced(tmp_path, table, require={"cost": 1})
    assert (results.models[0].metrics["cost"].value, results.verdict) == (0, "inconclusive")
    assert "None" not in text_of(results)


def test_groups_and_comparisons_use_each_price(tmp_path):
    old = (TABLE.score >= 0.5).to_numpy()
    new = np.where(TRUTH, TABLE.amount > 60, old)
    table = TABLE.drop(columns="score").assign(old=old.astype(int), new=new.astype(int))
    gate = {"metric": "cost", "max_drop": 500, "in_each": "site"}
    results = priced(
        tmp_path, table, {"old": "predicted", "new": "predicted"}, require=[gate], report="release"
    )
    change, in_a = next(c for c in results.comparisons if c.metric == "cost"), (TABLE.site == "a").to_numpy()
    assert change.low < change.difference == pytest.approx(cost(new) - cost(old))
    assert results.requirements[0].value == pytest.approx(cost(new, rows=in_a) - cost(old, rows=in_a))
    assert results.verdict == "met"
    assert "is the cheaper if" not in text_of(results)


def test_an_unanswered_case_is_a_mistake_at_its_own_price(tmp_path):
    table = outcomes(tp=500, tn=500) | {"amount": [9000] + [1] * 999}
    table["predicted"][0] = "unsure"
    (r,) = priced(tmp_path, table, require={"cost": 1}, abstain="unsure").requirements
    assert (r.outcome, r.detail.reading.estimate.value) == ("inconclusive", pytest.approx(9))


def test_a_tuning_file_needs_prices_only_to_minimise_them(tmp_path):
    other = {"truth": [0, 1] * 20, "score": np.linspace(0.0111, 0.9, 40)}
    file = write_table(tmp_path / "tuning.csv", other)
    assert priced(tmp_path, threshold={"recall": 0.9, "tune_on": file}).models[0].metrics["cost"].value
    with pytest.raises(ReportgenError, match="amount"):
        priced(tmp_path, threshold={"minimize": "cost", "tune_on": file})


@pytest.mark.parametrize("cell", ["", "-3", "lots", "inf", "1e30"])
def test_a_bad_amount_is_refused_with_its_row(tmp_path, cell):
    table = outcomes(3, 3, 3, 3) | {"amount": [10, cell] + [10] * 10}
    with pytest.raises(ReportgenError) as refusal:
        priced(tmp_path, table)
    assert refusal.value.problems[0].at.within == "row 3, column 'amount'"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"priority": ["net_benefit"]}, "needs one price"),
        ({"report": "nightly"}, "no price from a column"),
        ({"costs": AMOUNT | {"false_negative": "amount"}}, "is not a number"),
        ({"costs": AMOUNT | {"false_negative": {"column": "amonut"}}}, "amonut"),
    ],
)
def test_what_cannot_use_a_column_is_refused(tmp_path, settings, message):
    with pytest.raises(ReportgenError, match=message):
        priced(tmp_path, **settings)
