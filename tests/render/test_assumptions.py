"""A report assumes nothing that the user did not say."""

import numpy as np
import pytest

from reportgen.render.document import Document
from reportgen.render.wording import Wording
from tests.support.studies import body_of, codes, evaluate, text_of
from tests.test_cases import section_text


def risks(rows=1500, seed=0, name="risk", scale=1.0):
    """A calibrated model of a rare outcome, none of whose risks reaches a half."""
    random = np.random.default_rng(seed)
    risk = random.beta(1, 14, rows).clip(0.001, 0.45).round(4)
    return {"truth": (random.random(rows) < risk) * 1, name: (risk * scale).round(4)}


@pytest.mark.parametrize("priority", ["risk", "ranking", ["log_loss"]])
@pytest.mark.parametrize("report", ["standard", "appendix"])
def test_a_model_of_scores_is_not_judged_at_a_half(tmp_path, priority, report):
    results = evaluate(tmp_path, risks(), priority=priority, report=report)
    assert codes(results) == {}
    assert results.models[0].counts.tp == 0  # results.json keeps them
    shown = Document(results).report.focus
    assert (shown.threshold, shown.counts, shown.metrics["recall"].value) == (None, None, None)
    assert "misses" not in section_text(body_of(results), "Results")


def test_it_is_judged_there_once_its_answers_are_asked_about(tmp_path):
    for settings in ({"priority": "screening"}, {"require": {"recall": 0.5}}, {"threshold": 0.5}):
        results = evaluate(tmp_path, risks(), **({"priority": "risk"} | settings))
        assert codes(results)["no-better-than-constant"] == "critical"
    assert codes(evaluate(tmp_path, risks(), priority=["roc_auc", "recall"])) == {"no-threshold": "note"}


def test_scores_that_rank_nothing_are_still_caught(tmp_path):
    table = risks() | {"risk": risks(seed=1)["risk"]}
    assert codes(evaluate(tmp_path, table, priority="ranking"))["no-better-than-constant"] == "critical"


@pytest.mark.parametrize(
    ("name", "settings", "is_risk"),
    [
        ("crp_mg_dL", {}, False),
        ("OD450", {"priority": "ranking"}, False),
        ("OD450", {"probabilities": True}, True),
        ("OD450", {"priority": "risk"}, True),
        ("predictedRisk", {}, True),
        ("p_event", {}, True),
    ],
)
def test_only_a_probability_is_told_to_recalibrate(tmp_path, name, settings, is_risk):
    table, columns = risks(name=name, scale=2), {"score": name}
    results = evaluate(tmp_path, table, columns=columns, threshold=0.1, report="appendix", **settings)
    assert ("miscalibrated" in codes(results)) == is_risk
    assert ("calibration" in text_of(results).lower()) == is_risk


@pytest.mark.parametrize(("low", "high"), [(0, 1), (-1, 1), (0.1, 0.9)])
def test_scores_with_two_values_are_called_answers(tmp_path, low, high):
    table = risks()
    table["risk"] = np.where(table["risk"] > 0.08, high, low)
    found = codes(evaluate(tmp_path, table, priority="ranking"))
    assert (found["scores-are-answers"], "miscalibrated" in found) == ("warning", False)
    assert codes(evaluate(tmp_path, table, threshold=0.5))["scores-are-answers"] == "note"


def test_one_hot_scores_are_answers_and_a_short_scale_is_not(tmp_path):
    truth, answer = np.arange(90) % 3, np.arange(90) // 2 % 3
    table = {"truth": truth} | {f"prob_{k}": (answer == k) * 1.0 for k in range(3)}
    assert "scores-are-answers" in codes(evaluate(tmp_path, table, priority="ranking"))
    table = {"truth": truth > 1, "score": (truth + answer) // 2}
    assert "scores-are-answers" not in codes(evaluate(tmp_path, table, priority="ranking"))


@pytest.mark.parametrize(
    ("one", "many"),
    [
        ("diagnosis", "diagnoses"),
        ("criterion", "criteria"),
        ("broken tooth", "broken teeth"),
        ("virus", "viruses"),
        ("fetus at risk", "fetuses at risk"),
        ("specimen", "specimens"),
        ("relapse", "relapses"),
        ("ECG", "ECGs"),
        ("chest X-ray", "chest X-rays"),
    ],
)
def test_either_form_of_a_noun_gives_the_other(one, many):
    for given in ({"case": one}, {"cases": many}):
        noun = Wording.of(given, None).case
        assert (noun.one, noun.many) == (one, many)
