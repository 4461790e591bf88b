"""A release never takes for its baseline a model whose name says that it is the candidate."""

import pytest
import yaml

from reportgen.config import config_from
from reportgen.errors import ReportgenError
from reportgen.starter import starter_config
from tests.support.studies import command, outcomes, write_table

NEWER_THEN_OLDER = [
    "candidate prod", "new old", "challenger champion", "next current", "proposed baseline", "new main",
    "pr-12 main", "candidate resnet", "xgboost baseline", "forest production", "current previous",
    "prod_new prod_old", "NewModel OldModel", "new_bert current_svm", "candidate_v1 prod_v2", "after before",
    "v2 v1", "v1.10 v1.9", "v10 v9", "bert_v3_small bert_v2", "modelV2 modelV1", "2.0 1.9",
    "m-1.10.0 m-1.9.2", "2026-06-01 2026-05-31", "xgb_20260101 svm_20251231", "m_2026 m_2025",
    "june_2026 may_2026", "2026Q2 2026Q1", "v1_2026-02 v1_2026-01",
]  # fmt: skip
NEUTRAL = [
    "b a", "resnet50 resnet18", "new_york boston", "ConvNeXt vit", "lr0.1 lr0.01", "0.5 0.3", "seed2 seed1",
    "conv3 conv1", "bert_v2 svm_v1", "v1 main", "large base", "renewal product", "dim2048 dim2000",
    "prod_b prod_a", "candidate_b candidate_a",
]  # fmt: skip
MAX_DROP = {"require": [{"metric": "recall", "max_drop": 0.02}]}


def config(names, **settings):
    return config_from({"predictions": {n: f"{n}.csv" for n in names}, "priority": "screening"} | settings)


@pytest.mark.parametrize("pair", NEWER_THEN_OLDER)
def test_names_that_contradict_the_order_are_refused_with_a_line_that_works(pair):
    newer, older = pair.split()
    with pytest.raises(ReportgenError) as caught:
        config([newer, older], report="release")
    assert yaml.load(caught.value.problems[0].fix.split("`")[1], yaml.BaseLoader) == {"baseline": older}
    assert config([older, newer], report="release").baseline_name == older
    assert config([newer, older], report="release", baseline=newer).baseline_name == newer


@pytest.mark.parametrize("names", [*NEUTRAL, "prod old new", "v1 v3 v2", "candidate"])
def test_other_names_pass(names):
    assert config(names.split(), report="release").baseline_name == names.split()[0]


def test_the_order_matters_only_where_it_decides_a_verdict():
    assert config(["new", "old"], require={"recall": 0.9}).baseline_name == "new"
    with pytest.raises(ReportgenError, match="baseline: old"):
        config(["new", "old"], **MAX_DROP)


def written_files(folder, names):
    tables = ({"id": range(40), "truth": [1, 0] * 20, "predicted": [1, 0] * (20 - 9 * n) + [0, 0] * 9 * n}
              for n in reversed(range(len(names))))  # fmt: skip
    for name, table in zip(names, tables, strict=True):
        write_table(folder / f"{name}.csv", table)
    return [folder / f"{name}.csv" for name in names]


def test_a_worse_candidate_that_init_lists_first_does_not_ship(tmp_path):
    files, out = written_files(tmp_path, ["candidate", "prod"]), tmp_path / "c.yaml"
    assert command("init", *files, "--out", out).returncode == 0
    gate = ["--set", "report=release", "--set", "require=[{metric: recall, max_drop: 0.02}]"]
    assert command("run", out, *gate, "--format", "junit", "--out", tmp_path / "out").returncode == 1


@pytest.mark.parametrize(
    ("names", "answer", "baseline", "comment"),
    [("v2 v1", 0, "v1", "names"), ("svm tree", 1, "tree", "compared"), ("svm tree", None, "svm", "guess")],
)
def test_init_goes_by_the_names_then_an_answer_then_the_order(tmp_path, names, answer, baseline, comment):
    files, ask = written_files(tmp_path, names.split()), None if answer is None else lambda *_: answer
    text = starter_config(files, tmp_path / "c.yaml", priority="balanced", positive=None, ask=ask)
    assert yaml.safe_load(text)["baseline"] == baseline
    assert comment in next(line for line in text.splitlines() if line.startswith("baseline"))


def test_init_writes_no_baseline_for_one_model(tmp_path):
    write_table(file := tmp_path / "p.csv", outcomes(3, 1, 1, 3))
    assert "baseline" not in starter_config([file], tmp_path / "c", priority=None, positive=None, ask=None)
