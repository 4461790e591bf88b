"""What is called the worst case is the worst of every way to get the unanswered cases wrong."""

from itertools import product

import numpy as np
import pytest
from sklearn import metrics as sk

from tests.support.studies import evaluate, text_of

CLASSES = [0, 1, 2, 3]
GAPS = 4


def specificity(truth, answers):
    return np.mean([np.mean(answers[truth != k] != k) for k in CLASSES])


def kappa(power):
    def value(truth, answers):
        observed, by_chance = (np.abs(own - answers) for own in (truth, truth[:, None]))
        return 1 - np.mean(np.sign(observed) * observed**power) / np.mean(
            np.sign(by_chance) * by_chance**power
        )

    return value


NOMINAL = {
    "accuracy": lambda truth, answers: np.mean(truth == answers),
    "specificity": specificity,
    "kappa": kappa(0),
}
ORDINAL = NOMINAL | {
    "within_one": lambda truth, answers: np.mean(np.abs(truth - answers) <= 1),
    "mean_grade_error": lambda truth, answers: np.mean(np.abs(truth - answers)),
    "linear_kappa": kappa(1),
    "quadratic_kappa": kappa(2),
}


def with_gaps(answers):
    return [""] * GAPS + answers[GAPS:].tolist()


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(("task", "formulas"), [("multiclass", NOMINAL), ("ordinal", ORDINAL)])
def test_no_mistakes_are_worse(task, formulas, seed, tmp_path):
    random = np.random.default_rng(seed)
    truth = np.append(random.choice(4, 12, p=random.dirichlet([1] * 4)), CLASSES)
    answers = np.where(random.random(16) < seed / 6, truth, random.integers(4, size=16))
    settings = {"task": task, "classes": CLASSES, "report": "appendix", "missing": "drop"}
    targets = dict.fromkeys([*formulas, "f1"], 0.5)
    table = {"truth": truth, "predicted": with_gaps(answers)}
    results = evaluate(tmp_path, table, priority=["accuracy"], require=targets, **settings)
    found = results.models[0].detail.abstentions
    ways = [
        np.append(way, answers[GAPS:]) for way in product(CLASSES, repeat=GAPS) if all(way != truth[:GAPS])
    ]
    for name, formula in formulas.items():
        worst = (max if name == "mean_grade_error" else min)(formula(truth, way) for way in ways)
        assert found.as_errors[name].value == pytest.approx(worst), name
    assert found.could_be_worse == ["f1"]


def test_with_two_classes_no_answers_are_worse(tmp_path):
    random = np.random.default_rng(0)
    truth = np.arange(30) % 2
    scores = (0.3 * truth + 0.7 * random.random(30)).round(2).clip(0.05, 0.95)
    losses = {
        "cost": lambda own: np.mean((own != truth) * np.where(truth, 5, 1)),
        "brier": lambda own: np.mean((own - truth) ** 2),
        "mcc": lambda own: sk.matthews_corrcoef(truth, own),
    }
    settings = {"report": "appendix", "missing": "drop", "costs": {"false_negative": 5, "false_positive": 1}}
    table, targets = {"truth": truth, "score": with_gaps(scores)}, dict.fromkeys([*losses, "log_loss"], 0.5)
    results = evaluate(tmp_path, table, require=targets, **settings)
    found, text = results.models[0].detail.abstentions.as_errors, text_of(results)
    for name, formula in losses.items():
        rest = scores[GAPS:] if name == "brier" else scores[GAPS:] >= 0.5
        values = [formula(np.append(way, rest)) for way in product((0, 1), repeat=GAPS)]
        assert found[name].value == pytest.approx(min(values) if name == "mcc" else max(values)), name
    assert "Brier score, worst case" in text
    assert "Log loss, with errors imputed" in text


def test_a_missing_grade_is_not_counted_as_a_near_miss(tmp_path):
    truth = np.arange(400) % 4
    table = {"truth": truth, "predicted": [""] * 100 + truth[100:].tolist()}
    settings = {"task": "ordinal", "classes": CLASSES, "missing": "drop", "priority": "grading"}
    (judged,) = evaluate(tmp_path, table, require={"within_one": 0.75}, **settings).requirements
    assert (judged.outcome, judged.detail.reading.estimate.value) == ("inconclusive", 0.75)
