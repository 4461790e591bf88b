"""The `review` section."""

import pytest


@pytest.mark.parametrize(
    ("written", "columns"),
    [("", None), ("all", None), ("None", ()), ("[]", ()), ("age", ("age",)), ("[none, 2]", ("none", "2"))],
)
def test_the_columns_to_look_at(load, written, columns):
    assert load(f"review:\n  columns: {written}").review.columns == columns


def test_a_finding_is_accepted_with_its_reason(load):
    review = load("review: {accept: {few-cases: It is a pilot.}, fail: yes}").review
    assert (review.accept, review.fail) == ({"few-cases": "It is a pilot."}, True)


def test_an_unknown_code_gets_the_nearest(problems):
    (problem,) = problems("review:\n  accept:\n    few-case: It is a pilot.")
    assert "'few-cases'" in problem.fix
    assert problem.at.line == 3


@pytest.mark.parametrize(
    "accept",
    ["{few-cases: }", "{few-cases: ' '}", "{few-cases: ~}", "{few-cases: true}", "[few-cases]", "few-cases"],
)
def test_a_finding_is_not_accepted_without_a_reason(problems, accept):
    (problem,) = problems(f"review: {{accept: {accept}}}")
    assert "reason" in problem.what
