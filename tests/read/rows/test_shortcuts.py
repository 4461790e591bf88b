"""Each shortcut in reading gives what the long way gives."""

import numpy as np
import pytest

from reportgen.config import config_from
from reportgen.errors import ReportgenError
from reportgen.read import read
from reportgen.read.tables import database


@pytest.fixture
def reading(tmp_path):
    def run(text, **settings):
        (tmp_path / "p.csv").write_text(text, encoding="utf-8")
        config = config_from({"predictions": str(tmp_path / "p.csv"), "priority": "screening", **settings})
        return read(config).samples[0]

    return run


def test_a_column_that_looks_like_scores_keeps_its_spelling_in_another_role(reading):
    text = "truth,score,prob\n1,0.9,1.10\n,,\n0,0.2,1.1\n0,0.3,1.10\n"
    cases = reading(text, columns={"score": "score", "cluster": "prob"})
    assert cases.cluster.tolist() == [0, 1, 1]


@pytest.mark.parametrize("cell", ["NA", "nan", "", " "])
def test_a_late_gap_among_the_scores_is_found(reading, cell):
    text = "score,truth\n" + "0.5,1\n0.25,0\n" * 3_000 + f"{cell},1\n"
    with pytest.raises(ReportgenError, match=r"(?s)no score.*row 6002"):
        reading(text)
    assert reading(text, missing="drop").count.tolist() == [3_000, 3_000]


@pytest.mark.parametrize("cell", ["1e999", "Infinity"])
def test_an_infinite_score_is_quoted_as_written(reading, cell):
    with pytest.raises(ReportgenError, match=f"'{cell}' is not a finite number"):
        reading(f"truth,score\n1,0.9\n0,{cell}\n")


@pytest.mark.parametrize("last", ["7", " 7", "7\u00a0"])
def test_a_repeated_number_among_the_ids_is_found(reading, last):
    rows = "".join(f"{case},1,0.5\n" for case in range(2_000))
    with pytest.raises(ReportgenError, match="the id '7' is here and on row 9"):
        reading(f"id,truth,score\n{rows}{last},0,0.5\n")


@pytest.mark.parametrize("last", ["007", "7.0", str(2**40 + 7), "-1", "seven"])
def test_ids_that_only_share_a_number_are_distinct(reading, last):
    rows = "".join(f"{case},1,0.5\n" for case in range(2_000))
    assert reading(f"id,truth,score\n{rows}{last},0,0.5\n").count.sum() == 2_001


@pytest.mark.parametrize("padded", [" 7", "7 ", "\t7", "7\t", "7\u00a0", "\u00a07"])
def test_a_padded_number_among_the_ids_pairs_with_a_plain_one(reading, tmp_path, padded):
    (tmp_path / "t.csv").write_text("id,truth\n" + "".join(f"{case},{case % 2}\n" for case in range(2_000)))
    rows = "".join(f"{case},0.5\n" for case in range(2_000) if case != 7)
    assert reading(f"id,score\n{rows}{padded},0.5\n", truth=str(tmp_path / "t.csv")).count.sum() == 2_000


def test_a_query_that_needs_more_memory_gets_it(reading, monkeypatch):
    monkeypatch.setattr(database, "FIRST_MEGABYTES", 1)
    cases = reading("truth,score\n" + "1,0.9\n0,0.1\n" * 5_000)
    assert np.array_equal(cases.count, [5_000, 5_000])
