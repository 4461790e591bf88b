"""Sentences that only some settings call for, read against the simulated data behind them."""

import numpy as np
import pytest

from tests.support.studies import evaluate, outcomes, text_of, two_models, write_table

PLACES = np.arange(200)
# A quarter are positive. The 40 highest scores are theirs, and the next 20 tie, half of them negative.
SCORED = {
    "truth": (PLACES < 50).astype(int),
    "score": np.select([PLACES < 40, PLACES < 60], [9 - PLACES / 100, 5], 2 - PLACES / 100),
    "site": np.array(list("abcdefgh"))[PLACES % 8],
    "patient": PLACES // 3,
    "age": 20 + PLACES // 3,
    "size": PLACES % 7,
}
RISKS = SCORED | {"score": (SCORED["score"] / 10).round(4)}
LABELS = {"old": "predicted", "new": "predicted"}

CASES = {
    "a share of the cases in use is not one of the test's": (
        SCORED,
        {"threshold": {"flag": "5%"}, "prevalence": 0.05},
        [
            "at most 5% of the cases in use (at a prevalence of 5%), which came to 40 of the 200 cases.",
            "The next 20 cases had the same score",
        ],
    ),
    "a share of the test's cases": (
        SCORED,
        {"threshold": {"flag": "5%"}},
        ["at most 5% of the 200 cases, and flagged 10."],
    ),
    "five values selected": (
        SCORED,
        {"where": {"site": list("abcde")}},
        ["site is “a”, “b”, “c”, “d” or “e” (75 other rows left out)"],
    ),
    "six values selected": (SCORED, {"where": {"site": list("abcdef")}}, ["“d” or one of 2 more"]),
    "patients with lesions of both classes": (
        SCORED,
        {
            "threshold": 5,
            "columns": {"cluster": "patient"},
            "wording": {"case": "lesion", "positive": "cancer"},
            "study": {"characteristics": ["age", "size"]},
        },
        ["All Any cancer No cancer Patients, n 67 17 50", "Lesions, n 200 50 150"],
    ),
    "net benefit in a standard report": (
        RISKS,
        {"priority": "risk", "prevalence": 0.05, "study": {"risks": [0.3]}},
        ["Where the prevalence is 5%, with the scores left as they are", "30% 0.229"],
    ),
    "release notes led by accuracy": (
        outcomes(tp=2, fp=2, fn=28, tn=968),
        {"report": "release", "priority": "overall"},
        ["Accuracy was put first, but", "Flagging no cases at all scores 97.0%"],
    ),
    "a pass that rests on leaving cases unanswered": (
        {"truth": [1] * 200 + [0] * 200, "predicted": ["unsure"] * 30 + [1] * 160 + [0] * 210},
        {"abstain": ["unsure"], "require": [{"metric": "recall", "target": 0.85}]},
        ["That leaves out 30 cases that the model did not answer.", "Get those answers."],
    ),
    "an accepted finding in release notes": (
        two_models((5, 2, 2, 21), (2, 1, 1, 966)),
        {
            "models": LABELS,
            "report": "release",
            "priority": "overall",
            "review": {"accept": {"accuracy-misleads": "Known."}},
        },
        ["finds 7 of 30 positive cases. Accepted, with this reason: “Known.”"],
    ),
}


@pytest.mark.parametrize(("table", "settings", "sentences"), CASES.values(), ids=CASES)
def test_the_sentence_agrees_with_the_data(tmp_path, table, settings, sentences):
    text = text_of(evaluate(tmp_path, table, **settings))
    assert [sentence for sentence in sentences if sentence not in text] == []


def test_the_rows_left_out_are_given_for_each_file(tmp_path):
    tables = {
        name: outcomes(tp=10, fp=2, fn=2, tn=10 + left) | {"split": ["test"] * 24 + ["train"] * left}
        for name, left in (("a", 1), ("b", 3))
    }
    files = {name: write_table(tmp_path / f"{name}.csv", table) for name, table in tables.items()}
    results = evaluate(tmp_path, tables["a"], predictions=files, match="none", where={"split": "test"})
    assert "which left out 1 other row of a.csv and 3 other rows of b.csv." in text_of(results)
