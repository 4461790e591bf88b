"""The table of participants, against pandas."""

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.weightstats import DescrStatsW

from reportgen.config import config_from
from reportgen.errors import ReportgenError
from reportgen.read import read
from reportgen.stats.quantiles import quartiles

QUARTILES = [0.25, 0.5, 0.75]


@pytest.fixture(scope="module")
def frame():
    rng, n = np.random.default_rng(3), 300
    patient = rng.integers(0, 90, n)
    return pd.DataFrame(
        {
            "id": [f"s{row}" for row in range(n)],
            "patient_id": patient,
            "truth": rng.choice(["0", "1", None], n, p=[0.65, 0.3, 0.05]),
            "predicted": rng.choice(["0", "1", "unsure"], n, p=[0.6, 0.3, 0.1]),
            "age": np.where(patient % 11, rng.integers(30, 90, 90)[patient], np.nan),
            "sex": rng.choice(["F", "M", None], 90)[patient],
            "stage": rng.integers(1, 4, n),
            "size": rng.gamma(3, 2, n).round(2),
            "times": rng.integers(0, 4, n),
            "w": rng.random(n) + 0.1,
            "note": [f"seen on day {row}" for row in range(n)],
        }
    )


def analysed(frame):
    return frame[frame.truth.notna() & (frame.predicted != "unsure")]


@pytest.fixture
def described(tmp_path):
    def described(frame, names=("age", "sex", "stage", "size"), written=(), **settings):
        frame.to_csv(tmp_path / "cases.csv", index=False, **dict(written))
        config = {"predictions": tmp_path / "cases.csv", "priority": "screening", "missing": "drop"}
        config |= {"abstain": "unsure", "review": {"columns": "none"}, "study": {"characteristics": names}}
        return read(config_from(config | settings))

    return described


def assert_like_pandas(own, table, frame):
    for group, summary in zip(table.groups, own.summaries, strict=True):
        values = frame[own.column] if group.kind == "all" else frame[own.column][frame.truth == group.label]
        assert (group.clusters if own.by_cluster else group.cases) == len(values)
        assert summary.missing == values.isna().sum()
        if own.categories is None:
            assert summary.quartiles == pytest.approx(values.quantile(QUARTILES).tolist())
        else:
            counts = values.dropna().astype(str).value_counts().reindex(own.categories, fill_value=0)
            assert summary.counts == counts.tolist()
            assert summary.shares == pytest.approx((counts / counts.sum()).tolist())


@pytest.mark.parametrize("written", [{}, {"sep": ";", "decimal": ","}])
def test_the_analysed_cases_are_described_and_stay_merged(described, frame, written):
    dataset = described(frame, written=written)
    (table,) = dataset.provenance.participants
    assert [own.categories for own in table.characteristics] == [None, ["F", "M"], ["1", "2", "3"], None]
    assert [group.label for group in table.groups] == ["", "1", "0"]
    for own in table.characteristics:
        assert_like_pandas(own, table, analysed(frame))
    assert len(dataset.samples[0].count) == 6


def test_a_count_is_as_many_rows(described, frame):
    (table,) = described(frame, columns={"count": "times"}).provenance.participants
    for own in table.characteristics:
        assert_like_pandas(own, table, analysed(frame.loc[frame.index.repeat(frame.times)]))


def test_a_patient_counts_once_in_what_is_the_same_on_all_of_their_rows(described, frame):
    (table,) = described(frame, columns={"cluster": "patient_id"}).provenance.participants
    patients = analysed(frame).groupby("patient_id").agg({"truth": "max", "age": "first", "sex": "first"})
    assert [own.by_cluster for own in table.characteristics] == [True, True, False, False]
    assert table.cluster_noun == "patient"
    for own in table.characteristics:
        assert_like_pandas(own, table, patients if own.by_cluster else analysed(frame))


def test_shares_and_quartiles_are_weighted(described, frame):
    (table,) = described(frame, ["stage", "size"], columns={"weight": "w"}).provenance.participants
    (stage, size), kept = (own.summaries[0] for own in table.characteristics), analysed(frame)
    assert stage.counts == kept.groupby("stage").size().tolist()
    assert stage.shares == pytest.approx((kept.groupby("stage").w.sum() / kept.w.sum()).tolist())
    assert size.quartiles == pytest.approx(DescrStatsW(kept["size"], kept.w).quantile(QUARTILES).tolist())


@pytest.mark.parametrize("size", [1, 2, 3, 4, 5])
def test_quartiles_of_few_values(size):
    values, count = np.arange(size) ** 2.0, np.arange(size) % 3 + 1
    expected = np.quantile(np.repeat(values, count), QUARTILES)
    assert quartiles(values, count, np.ones(size)) == pytest.approx(expected)


def test_a_patient_with_several_classes_is_counted_under_each(described):
    table = {"patient": [1, 1, 2, 3], "truth": list("abbc"), "predicted": list("abcc"), "sex": list("FFMF")}
    (own,) = described(pd.DataFrame(table), ["sex"], columns={"cluster": "patient"}).provenance.participants
    assert [(g.label or g.kind, g.clusters) for g in own.groups] == [
        ("all", 3),
        ("a", 1),
        ("b", 2),
        ("c", 1),
    ]
    assert [s.counts for s in own.characteristics[0].summaries] == [[2, 1], [1, 0], [1, 1], [1, 0]]


@pytest.mark.parametrize(
    ("column", "what"),
    [("id", "is the case id"), ("patient_id", "like an id"), ("note", "free text"), ("weight", "no column")],
)
def test_what_cannot_be_summarised_is_refused(described, frame, column, what):
    with pytest.raises(ReportgenError, match=what):
        described(frame, [column])


def test_an_aggregated_case_is_described_from_all_of_its_rows(described, frame):
    rows = frame.assign(predicted="1").dropna(subset="truth")
    rows["age"] = rows.age.where(~rows.patient_id.duplicated(keep="last"))
    (table,) = described(rows, columns={"cluster": "patient_id"}, aggregate="max").provenance.participants
    patients = rows.groupby("patient_id").agg({"truth": "max", "age": "first", "sex": "first"})
    assert [own.by_cluster for own in table.characteristics] == [True, True, False, False]
    for own in table.characteristics:
        assert_like_pandas(
            own, table, patients if own.by_cluster else rows.assign(truth=rows.patient_id.map(patients.truth))
        )


def test_each_cohort_has_a_column(described, frame):
    rows = frame.assign(set=["development", "validation"] * 150)
    (table,) = described(rows, ["size"], columns={"cohort": "set"}).provenance.participants
    medians = analysed(rows).groupby("set")["size"].median()
    found = [summary.quartiles[1] for summary in table.characteristics[0].summaries]
    assert [found[0], *found[-2:]] == pytest.approx([medians.validation, *medians])
