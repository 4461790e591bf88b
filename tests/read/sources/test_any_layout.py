"""However a table is saved, it gives the same cases; however it is damaged, it gives no traceback."""

import contextlib
import random
import tempfile

import numpy as np
import pandas as pd
import pytest

from reportgen.errors import ReportgenError
from tests.support.plain import arrays_of, rows_of
from tests.support.saving import WAYS

SETTINGS = "predictions: data\npositive: malign\nslices: [site]"


def table(seed):
    rng = np.random.default_rng(seed)
    rows, labels = rng.integers(14, 40), np.array(["bénin", "malign"])
    score = np.r_[0, 1, rng.random(rows - 2)].round(rng.integers(1, 5))
    return pd.DataFrame(
        {
            "id": [f"{number:04}" for number in range(rows)],
            "truth": labels[np.r_[0, 1, rng.integers(2, size=rows - 2)]],
            "predicted": labels[(score >= 0.4) * 1],
            "score": score,
            "site": rng.choice(["St Mary's", 'the "old", east; wing', "#3"], rows),
        }
    )


@pytest.mark.parametrize("way", WAYS)
def test_one_table_gives_the_same_cases_in_any_form_and_order(way, reading, tmp_path):
    frame = table(list(way.encode()))
    expected = reading({"plain": frame.to_csv(index=False)}, SETTINGS.replace("data", "plain"))
    assert rows_of(expected) == sorted(frame[["truth", "predicted", "score"]].itertuples(index=False))

    WAYS[way](frame.sample(frac=1, random_state=0), tmp_path / "data")
    dataset = reading({}, SETTINGS)
    assert arrays_of(dataset) == arrays_of(expected)
    assert str(tmp_path) not in dataset.provenance.model_dump_json()


SCRAPS = [
    b'"',
    b",",
    b";",
    b"\n",
    b"\r",
    b"\t",
    b"\0",
    b"\xff",
    b"#",
    b"NA",
    b"[",
    b"{",
    b"'",
    b"1e999",
    b" ",
]


def damaged(data, rng):
    for _ in range(rng.randint(1, 3)):
        at, length = rng.randrange(len(data) + 1), rng.choice([0, 1, 5, 40, len(data)])
        data = data[:at] + rng.choice([*SCRAPS, b"", data[:30]]) + data[at + length :]
    return data


@pytest.mark.parametrize("way", [way for way in WAYS if way != "parts"])
def test_a_damaged_file_is_read_or_refused(way, reading, tmp_path):
    WAYS[way](table(0), tmp_path / "data")
    whole, rng = (tmp_path / "data").read_bytes(), random.Random(way)
    for _ in range(4):
        with contextlib.suppress(ReportgenError):
            reading({"data": damaged(whole, rng)}, SETTINGS + rng.choice(["", "\nmissing: drop"]))


def test_no_temporary_file_is_left(reading, refusal, tmp_path, monkeypatch):
    (tmp_path / "temp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temp"))
    reading("truth,predicted\n1,0\n".encode("utf-16"))
    refusal("truth,predicted\n1\n".encode("utf-16"))
    assert not list((tmp_path / "temp").iterdir())
