"""Slices over two columns."""

import numpy as np
import pandas as pd
import pytest

from reportgen import ReportgenError, pipeline
from reportgen.config import config_from
from tests.support.studies import evaluate, text_of

RANDOM = np.random.default_rng(1)
TABLE = pd.DataFrame(
    {
        "id": [f"case{n}" for n in range(600)],
        "truth": RANDOM.integers(2, size=600),
        "device": RANDOM.choice(["phone", "4 × 3 screen", ""], 600),
        "age": RANDOM.integers(20, 60, 600),
    }
)
TABLE["predicted"] = TABLE.truth ^ (RANDOM.random(600) < 0.1)
BANDED = ["device", {"age": [40]}]


def sizes(results):
    return {part.value: part.n for part in results.models[0].slices if part.column == "device × age"}


def expected():
    device = TABLE.device.replace({"": "(missing)", "4 × 3 screen": "4×3 screen"})
    return dict((device + " × " + np.where(TABLE.age < 40, "under 40", "40 and over")).value_counts())


def test_each_combination_is_a_group_even_across_files(tmp_path):
    TABLE[["id", "truth", "age"]].to_csv(tmp_path / "truth.csv", index=False)
    TABLE[["id", "predicted", "device"]][::-1].to_csv(tmp_path / "p.csv", index=False)
    files = {"predictions": tmp_path / "p.csv", "truth": tmp_path / "truth.csv"}
    results = pipeline.evaluate(config_from(files | {"priority": "screening", "slices": [BANDED]}))[1]
    assert sizes(results) == expected()


@pytest.mark.parametrize(
    ("in_each", "slices"),
    [(BANDED, []), ([BANDED], []), (["device", "age"], [BANDED]), (["device", "age"], [{"age": [40]}])],
)
def test_a_requirement_holds_in_each_combination(tmp_path, in_each, slices):
    require = [{"metric": "recall", "target": 0.5, "in_each": in_each}]
    results = evaluate(tmp_path, TABLE.to_dict("list"), require=require, slices=slices)
    assert sizes(results) == expected()
    assert {r.slice.value for r in results.requirements} == set(expected())
    assert "where device is missing and age is “under 40”" in text_of(results)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"slices": [["device", "age", "id"]]}, "two different columns"),
        ({"slices": [["device", "device"]]}, "two different columns"),
        ({"slices": [[]]}, "two different columns"),
        ({"slices": [["device", "regoin"]]}, "regoin"),
        ({"slices": [["age", "site"]]}, "the limit is 400"),
    ],
)
def test_a_bad_combination_is_refused(tmp_path, settings, message):
    with pytest.raises(ReportgenError, match=message):
        evaluate(tmp_path, TABLE.assign(site=np.arange(600) % 90).to_dict("list"), **settings)
