import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import recall_score, roc_auc_score

import reportgen
from tests.support.studies import ROOT, command


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    truth = rng.random(300) < 0.3
    score = np.clip(rng.normal(0.35 + 0.3 * truth, 0.2), 0.01, 0.99).round(2)
    return pd.DataFrame({"truth": np.where(truth, "ill", "well"), "score": score})


def values(report):
    return report.metrics.set_index(["model", "metric"])["value"]


def test_the_public_names():
    assert reportgen.__all__ == ["Report", "ReportgenError", "__version__", "evaluate", "run"]
    assert all(getattr(reportgen, name) for name in reportgen.__all__)


def test_evaluate_is_quiet_and_leaves_everything_as_it_was(frame, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    before = frame.copy()
    report = reportgen.evaluate(frame, priority="screening", positive="ill", require={"recall": 0.5})
    assert report.verdict == report.results["verdict"] == "met"
    assert list(report.metrics) == ["model", "metric", "value", "low", "high", "method"]
    ill = frame["truth"] == "ill"
    assert values(report)["model", "roc_auc"] == pytest.approx(roc_auc_score(ill, frame["score"]))
    assert values(report)["model", "recall"] == pytest.approx(recall_score(ill, frame["score"] >= 0.5))
    assert np.isnan(values(report)["model", "cost"])
    assert repr(report).startswith("Met: recall is at least 50%")
    pd.testing.assert_frame_equal(frame, before)
    assert (list(tmp_path.iterdir()), *capfd.readouterr()) == ([], "", "")

    assert [file.name for file in report.save("out", formats=["html"])] == ["results.json", "report.html"]
    assert json.loads((tmp_path / "out" / "results.json").read_bytes()) == report.results
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    "dress",
    [
        lambda f: f.astype({"truth": "category", "score": "Float64"}),
        lambda f: f.astype({"truth": object, "score": "float32"}),
        lambda f: f.astype({"truth": "string", "score": "Float32"}),
        lambda f: f.astype({"score": "float16"}),
        lambda f: f.set_axis([7] * len(f)),
        lambda f: f.set_axis(pd.date_range("2026", periods=len(f), name="day")),
        lambda f: f.set_index(["truth", f.index]),
        lambda f: f.sample(frac=1, random_state=0).assign(notes=[{"a": 1}] * len(f)),
    ],
)
def test_types_and_indexes_do_not_change_the_numbers(frame, dress):
    settings = {"priority": "screening", "positive": "ill", "threshold": 0.47}
    plain, dressed = (reportgen.evaluate(f, **settings).results["models"][0] for f in (frame, dress(frame)))
    assert dressed["counts"] == plain["counts"]
    assert dressed["metrics"]["roc_auc"] == plain["metrics"]["roc_auc"]


def test_nullable_gaps_are_refused_or_dropped(frame):
    frame["truth"] = pd.array((frame["truth"] == "ill").tolist(), dtype="boolean")
    frame.loc[4, "truth"] = pd.NA
    with pytest.raises(reportgen.ReportgenError, match="DataFrame"):
        reportgen.evaluate(frame, priority="screening")
    report = reportgen.evaluate(frame, priority="screening", positive=np.True_, missing="drop")
    assert report.results["models"][0]["n"] == 299


def test_frames_without_ids_pair_by_index(frame):
    shuffled = frame[["score"]].sample(frac=1, random_state=1)
    report = reportgen.evaluate(
        {"a": frame[["score"]], "b": shuffled}, truth=frame[["truth"]], priority="ranking", positive="ill"
    )
    assert values(report)["a", "roc_auc"] == values(report)["b", "roc_auc"] > 0.8


def test_one_frame_can_hold_several_models_and_another_the_tuning_cases(frame):
    frame["other"] = 1 - frame["score"]
    test, tuning = frame[:200], frame[200:]
    models = {name: {"file": test, "columns": {"score": name}} for name in ("score", "other")}
    report = reportgen.evaluate(
        models, priority="screening", positive="ill", threshold={"recall": 0.9, "tune_on": tuning}
    )
    assert [model["threshold"]["source"] for model in report.results["models"]] == ["tuning_data"] * 2


@pytest.mark.parametrize(
    ("change", "settings", "words"),
    [
        (lambda f: f, {"priorty": "screening"}, "did you mean 'priority'"),
        (lambda f: f[:0], {"priority": "screening"}, "empty"),
        (lambda f: f.set_axis(["score", "Score"], axis=1), {"priority": "screening"}, "two columns"),
        (lambda f: f["score"], {"priority": "screening"}, "DataFrame"),
    ],
)
def test_bad_input_raises_our_error(frame, change, settings, words):
    with pytest.raises(reportgen.ReportgenError, match=words):
        reportgen.evaluate(change(frame), **settings)


def test_run_and_render_give_the_same_files(tmp_path):
    config = ROOT / "configs" / "letterhead.yaml"
    report = reportgen.run(config, out=tmp_path / "first", formats=["html", "md"])
    assert report.results["priority"]["name"] == "screening"
    own = ["--templates", ROOT / "examples" / "letterhead"]
    done = command(
        "render", tmp_path / "first" / "results.json", "--out", tmp_path / "again", "--format=html,md", *own
    )
    assert (done.returncode, done.stderr) == (0, "")
    for name in ("results.json", "report.html", "report.md"):
        assert (tmp_path / "again" / name).read_bytes() == (tmp_path / "first" / name).read_bytes()


def test_a_frame_s_mistakes_can_be_listed_by_id(tmp_path):
    frame = pd.DataFrame({"id": list("wxyz"), "truth": [1, 1, 0, 0], "predicted": [1, 0, 0, 0]})
    reportgen.evaluate(frame, priority="screening", output={"formats": ["cases"]}).save(tmp_path)
    assert pd.read_csv(tmp_path / "cases.csv")[["id", "how"]].to_numpy().tolist() == [["x", "missed"]]
