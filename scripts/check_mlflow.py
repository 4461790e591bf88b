"""Run the manual's MLflow example against a local store, and read back what it logged."""

import contextlib
import os
import re
import shutil
import tempfile
from pathlib import Path

import numpy as np

import reportgen

ROOT = Path(__file__).resolve().parent.parent
AWKWARD = ["..", "a/b", "a:b", "A?b", "50% (high)", "猫", "recall", "x" * 400]


def example() -> str:
    manual = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
    (block,) = (b for b in re.findall(r"^```python\n(.*?)^```", manual, re.M | re.S) if "import mlflow" in b)
    return block


def awkward_reports() -> list[reportgen.Report]:
    """Simulate models, classes and metrics whose names MLflow would refuse as they stand."""
    rng = np.random.default_rng(0)
    truth = rng.integers(len(AWKWARD), size=400)
    models = {name: np.where(rng.random(400) < 0.8, truth, 0) for name in ("../old", "v1.2 @ new")}
    return [
        reportgen.evaluate(
            y_true=truth, y_pred=models, classes=dict(enumerate(AWKWARD)), priority="balanced"
        ),
        reportgen.evaluate(
            y_true=truth > 4,
            y_score=rng.normal(truth),
            priority=["precision@top=50", "recall@specificity=0.95"],
        ),
    ]


def check(folder: Path) -> None:
    os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"  # it is read on import
    os.environ["MLFLOW_TRACKING_URI"] = f"sqlite:///{folder / 'mlflow.db'}"
    import mlflow

    names: dict = {}
    exec(example(), names)
    report, run = names["report"], mlflow.get_run(mlflow.last_active_run().info.run_id)
    assert run.data.metrics == report.as_flat_dict()
    assert run.data.metrics["recall"] == report.results["models"][0]["metrics"]["recall"]["value"]
    assert run.data.tags["verdict"] == report.verdict
    for name in ("report.html", "results.json"):
        copy = mlflow.artifacts.download_artifacts(
            run_id=run.info.run_id, artifact_path=f"report/{name}", dst_path="read-back"
        )
        assert Path(copy).read_bytes() == Path("out", name).read_bytes()
    print(f"ok  MLflow {mlflow.__version__} returns {len(run.data.metrics)} metrics and the report")

    for report in awkward_reports():
        with mlflow.start_run() as active:
            mlflow.log_metrics(report.as_flat_dict())
        logged = mlflow.get_run(active.info.run_id).data.metrics
        assert logged == report.as_flat_dict()
        print(f"ok  it returns {len(logged):,} metrics with awkward names")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        for shipped in ("configs", "examples"):
            shutil.copytree(ROOT / shipped, shipped)
        check(Path(scratch))
