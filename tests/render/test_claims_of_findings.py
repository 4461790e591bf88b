"""Each sentence claims no more than the condition that prints it."""

import numpy as np
import pytest

from reportgen import pipeline
from reportgen.config import config_from
from tests.support.datasets import binormal
from tests.support.studies import codes, evaluate, outcomes, text_of, write_table

TRUTH, RISK = binormal(800)
NOISE, OTHER_NOISE = np.random.default_rng(2).uniform(size=(2, 800))


@pytest.fixture
def paper(tmp_path):
    def of(scores, priority=("roc_auc",), own=None, **settings):
        file = write_table(tmp_path / "scores.csv", {"truth": TRUTH.astype(int)} | scores)
        models = {m: {"file": file, "columns": {"score": m}} | (own or {}).get(m, {}) for m in scores}
        settings |= {"predictions": models, "priority": list(priority), "report": "appendix"}
        return pipeline.evaluate(config_from(settings))[1]

    return of


def of_rows(folder, rows, models):
    """Each key holds the true class and then each model's answer, and its value counts the cases."""
    columns = zip(*(row for row, n in rows.items() for _ in range(n)), strict=True)
    table = dict(zip(["truth", *models], columns, strict=True))
    return text_of(evaluate(folder, table, dict.fromkeys(models, "predicted"), report="appendix"))


@pytest.mark.parametrize(
    ("scores", "own"),
    [(1 - RISK, {}), (OTHER_NOISE, {"threshold": 0.4})],
    ids=["inverted", "noise at a threshold"],
)
def test_a_model_without_skill_is_not_the_only_one_to_beat_chance(paper, scores, own):
    results = paper({"one": scores, "noise": NOISE}, own={"one": own})
    assert results.detail.choices[0].without_skill == []
    assert "was shown to perform better than chance" not in text_of(results)


def test_answers_at_a_default_threshold_are_not_compared_where_only_scores_are_judged(paper):
    scores = {"old": RISK / 3, "new": RISK / 4}
    assert "identical-models" not in codes(paper(scores))
    assert "identical-models" in codes(paper(scores, ["roc_auc", "recall"]))


@pytest.mark.parametrize("gap", [0.2, 0.7], ids=["below 0.5", "around 0.5"])
def test_perfect_scores_are_suspicious_wherever_the_default_threshold_falls(paper, gap):
    assert "erfect discrimination in 800" in text_of(paper({"model": 0.1 + gap * TRUTH + NOISE / 10}))


def test_a_projection_of_scores_assumes_nothing_of_a_cut_off(paper):
    assert "scores within each class are distributed alike" in text_of(paper({"m": RISK}, prevalence=0.01))


def test_missing_labels_are_not_told_by_a_test_result_that_there_is_none_of(tmp_path):
    truth = np.where((RISK < 0.5) & (NOISE < 0.6), "", TRUTH.astype(int).astype(str))
    table = {"truth": truth, "score": RISK}
    text = text_of(evaluate(tmp_path, table, report="appendix", priority="ranking", missing="drop"))
    assert "cases with a score below 0.5" in text


@pytest.mark.parametrize(
    ("scores", "said", "unsaid"),
    [(1 - RISK, "inversely related to", "not shown to rise with"), (NOISE, "not shown to rise with", "to")],
)
def test_a_slope_that_is_shown_to_fall_is_said_to(paper, scores, said, unsaid):
    text = text_of(paper({"model": scores}, ["brier"]))
    assert f"{said} the risk" in text
    assert f"{unsaid} the risk" not in text


def test_a_critical_finding_names_every_model_that_has_it_and_the_default_behind_it(paper):
    text = text_of(paper({"noise": NOISE / 3, "good": RISK / 3}, ["recall"]))
    assert "For each model, every case was classified as negative at the default cut-off of 0.5" in text


def test_even_classes_are_not_called_lopsided_or_rare(tmp_path):
    poor = evaluate(tmp_path, outcomes(140, 160, 160, 140), report="appendix", priority="overall")
    assert "ccuracy was no higher than that of a constant prediction" in text_of(poor)
    small = {"aa": 18, "bb": 18, "cc": 18, "ab": 2, "bc": 2, "ca": 2}
    assert "had few cases" in of_rows(tmp_path, small, ["model"])


def test_a_new_class_is_told_of_the_pair_and_not_of_all_models(tmp_path):
    rows = {"aaaa": 400, "bbbb": 400, "bbcb": 40, "cacc": 100}
    assert "Unlike old, new predicted “c”." in of_rows(tmp_path, rows, ["old", "new", "third"])
