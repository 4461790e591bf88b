"""Predictions that are no class."""

import numpy as np
import pytest
import yaml
from sklearn.metrics import accuracy_score, multilabel_confusion_matrix, precision_recall_fscore_support

from reportgen import ReportgenError
from reportgen.judge.statements.unlisted import UnlistedAnswers
from tests.support.reports import report_of
from tests.support.studies import codes, evaluate, headline_of, outcomes, text_of, write_table

CLASSES = ["refund", "order", "fraud"]
RANDOM = np.random.default_rng(1)
TRUTH = RANDOM.choice(CLASSES, 600)
ANSWERS = np.where(RANDOM.random(600) < 0.85, TRUTH, RANDOM.choice(CLASSES, 600)).tolist()
FREE = ["Sorry Mr Zebedee,\nI cannot", "refund, order", "refund.", "N/A", "0.5", "Zebedee " * 100]
ANSWERS[::20] = FREE * 5
TABLE = {"truth": TRUTH, "predicted": ANSWERS}
WRONG = {"unlisted": "wrong", "priority": "balanced"}


@pytest.mark.parametrize("settings", [{"classes": CLASSES}, {}])
def test_they_are_misses_and_no_class(tmp_path, settings):
    results = evaluate(tmp_path, TABLE, **WRONG, **settings, require={"micro_specificity": 0.5})
    model = results.models[0]
    expected = precision_recall_fscore_support(TRUTH, ANSWERS, labels=CLASSES, average="macro")
    assert [model.metrics[name].value for name in ("precision", "recall", "f1")] == pytest.approx(
        expected[:3]
    )
    tn, fp = multilabel_confusion_matrix(TRUTH, ANSWERS, labels=CLASSES).sum(0)[0]
    assert model.metrics["micro_specificity"].value == pytest.approx(tn / (tn + fp))
    assert model.metrics["accuracy"].value == accuracy_score(TRUTH, ANSWERS)
    assert {label: row["(unlisted)"] for label, row in model.matrix.items()} == model.unlisted
    assert (set(model.classes), codes(results)) == (set(CLASSES), {})
    assert headline_of(results).asides == [UnlistedAnswers({"model": 30})]


def test_with_two_classes_they_are_misses_and_false_alarms(tmp_path):
    table = outcomes(tp=90, fp=5, fn=10, tn=95)
    table["predicted"][:3], table["predicted"][-2:] = FREE[:3], FREE[3:5]
    results = evaluate(tmp_path, table, unlisted="wrong")
    model = results.models[0]
    assert (dict(model.counts), model.unlisted) == ({"tp": 87, "fp": 7, "fn": 13, "tn": 93}, {"0": 2, "1": 3})
    assert "Of these, unlisted" in text_of(results)


def test_more_free_answers_than_a_column_may_have_labels(tmp_path):
    table = {
        "truth": ["yes", "no"] * 11_000,
        "predicted": [*(f"a{n}" for n in range(11_000)), *["yes", "no"] * 5500],
    }
    assert evaluate(tmp_path, table, unlisted="wrong").models[0].metrics["accuracy"].value == 0.5


def test_blanks_and_abstentions_keep_their_meaning(tmp_path):
    table = {"truth": TRUTH, "predicted": [*ANSWERS[:-3], "", " ", "Unsure"]}
    with pytest.raises(ReportgenError, match="2 cases have no prediction"):
        evaluate(tmp_path, table, **WRONG)
    model = evaluate(tmp_path, table, **WRONG, missing="drop", abstain="unsure").models[0]
    assert (model.n, sum(model.unlisted.values())) == (597, 30)


def test_the_scores_are_measured_as_without_them(tmp_path):
    given = np.array([a if a in CLASSES else t for a, t in zip(ANSWERS, TRUTH, strict=True)])
    scores = {f"p_{label}": np.where(given == label, 0.8, 0.1) for label in CLASSES}
    names = ["roc_auc", "micro_roc_auc", "brier", "log_loss", "top_2_accuracy"]
    free = evaluate(tmp_path, TABLE | scores, unlisted="wrong", priority=names).models[0]
    plain = evaluate(tmp_path, {"truth": TRUTH} | scores, unlisted="wrong", priority=names).models[0]
    for name in names:
        assert free.metrics[name].value == pytest.approx(plain.metrics[name].value)
    assert (plain.unlisted, free.detail.top_k.keys()) == (None, plain.detail.top_k.keys())


def test_no_output_holds_the_free_text(tmp_path):
    file = write_table(tmp_path / "p.csv", {"truth": TRUTH, "old": ANSWERS, "new": TRUTH})
    models = {name: {"file": file, "columns": {"predicted": name}} for name in ("old", "new")}
    (tmp_path / "report.yaml").write_text(
        yaml.safe_dump(WRONG | {"predictions": models, "report": "release", "baseline": "old"})
    )
    report = report_of(tmp_path / "report.yaml", ["html", "tables", "cases", "model-card"])
    assert not [name for name, content in report.files.items() if b"Zebedee" in content]
    assert "classes-changed" not in codes(report.results)
    assert [part.value for part in report.results.detail.pairs[0].parts] == sorted(CLASSES)
    assert "(unlisted)" in report.text("cases.csv")


@pytest.mark.parametrize("answer", [*FREE[:3], FREE[-1], "I think so"])
@pytest.mark.parametrize("classes", [CLASSES, ["0", "1"]])
def test_without_the_key_the_error_or_the_finding_names_it(tmp_path, classes, answer):
    table = {"truth": classes * 40, "predicted": [answer, *(classes * 40)[1:]]}
    try:
        said = text_of(evaluate(tmp_path, table, classes=classes))
    except ReportgenError as error:
        said = error.problems[0].fix
    assert "unlisted: wrong" in said


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"task": "ordinal"}, "takes no `unlisted`"),
        ({"task": "multilabel"}, "takes no `unlisted`"),
        ({"report": "nightly"}, "takes no `unlisted`"),
        ({"require": {"flag_rate": [0, 0.5]}}, "no flag rate"),
        ({"columns": {"predicted": "code"}}, "not one prediction is a class"),
    ],
)
def test_what_cannot_count_them_is_refused(tmp_path, settings, message):
    with pytest.raises(ReportgenError, match=message):
        evaluate(tmp_path, TABLE | {"code": [0, 1, 2] * 200}, **WRONG, **settings)
