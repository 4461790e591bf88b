"""Cases that arrive already counted."""

import re
import sqlite3
from contextlib import closing

import duckdb
import numpy as np
import pandas as pd
import pytest
import yaml

from reportgen import pipeline
from reportgen.config import config_from
from reportgen.render.document import Document
from tests.support.studies import ROOT

GUIDE = (ROOT / "docs" / "performance.md").read_text(encoding="utf-8")


def documented(language):
    return re.search(rf"## Data in a warehouse.*?```{language}\n(.*?)```", GUIDE, re.DOTALL)[1]


def results_of(frame, path, settings):
    frame.to_csv(path, index=False)
    return pipeline.evaluate(config_from(settings | {"predictions": str(path)}))[1]


def in_sqlite(predictions, query):
    with closing(sqlite3.connect(":memory:")) as db:
        predictions.to_sql("predictions", db)
        return pd.read_sql(query, db)


def in_duckdb(predictions, query):
    with duckdb.connect() as db:
        db.register("predictions", predictions)
        return db.sql(query).df()


@pytest.mark.parametrize("warehouse", [in_sqlite, in_duckdb])
def test_the_documented_query_gives_the_numbers_of_the_rows(tmp_path, warehouse):
    random = np.random.default_rng(0)
    score = random.beta(1, 3, 5_000).round(2)
    site = random.choice(["north", "south", None], len(score))
    rows = pd.DataFrame({"y_true": (random.random(len(score)) < score) * 1, "y_score": score, "site": site})
    settings = yaml.safe_load(documented("yaml"))
    grouped = warehouse(rows, documented("sql"))
    counted = results_of(grouped, tmp_path / "a.csv", settings)
    plain = results_of(
        rows, tmp_path / "a.csv", {key: settings[key] for key in settings.keys() - {"columns"}}
    )
    assert len(grouped) < len(rows) / 5
    assert counted.models == plain.models


def test_a_hundred_billion_cases_do_not_overflow(tmp_path):
    each = 10**9
    table = pd.DataFrame(
        [(1, 0.9, 20), (1, 0.6, 15), (1, 0.2, 5), (0, 0.9, 2), (0, 0.6, 8), (0, 0.2, 50)] * 2,
        columns=["truth", "score", "n"],
    ).assign(site=["a"] * 6 + ["b"] * 6)
    settings = {
        "priority": "screening",
        "columns": {"count": "n"},
        "slices": ["site"],
        "threshold": {"recall": 0.8},
    }
    few = results_of(table, tmp_path / "a.csv", settings).models[0]
    results = results_of(table.assign(n=table.n * each // 2), tmp_path / "a.csv", settings)
    many = results.models[0]
    assert many.n == 10**11
    assert (many.counts.tp, many.counts.fp, many.counts.fn) == (35 * each, 10 * each, 5 * each)
    for name, estimate in many.metrics.items():
        if few.metrics[name].value is not None:
            assert estimate.value == pytest.approx(few.metrics[name].value, rel=1e-6), name
            assert estimate.low < estimate.value < estimate.high < estimate.low + 2e-3
    assert "35,000,000,000" in Document(results).summary
