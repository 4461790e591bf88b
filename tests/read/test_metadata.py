"""More columns, joined from another file."""

import hashlib

import pandas as pd
import pytest

import reportgen
from reportgen.config import config_from
from reportgen.errors import ReportgenError
from reportgen.read import read

CASES = "id,truth,score\na,1,0.9\nb,1,0.2\nc,0,0.1\nd,0,0.7\n"
SITES = "id,site\nd,south\nc,north\nb,north\na,north\n"
IMAGES = "id,patient,truth,score\n1,1,1,0.9\n2,1,1,0.2\n3,2,0,0.1\n4,2,0,0.7\n5,3,0,0.3\n"


@pytest.fixture
def joined(tmp_path):
    def joined(metadata, cases=CASES, options=(), **settings):
        (tmp_path / "cases.csv").write_text(cases)
        (tmp_path / "more.csv").write_text(metadata)
        files = {
            "predictions": tmp_path / "cases.csv",
            "metadata": {"file": tmp_path / "more.csv", **dict(options)},
        }
        return read(config_from({"priority": "screening", "slices": ["site"], **files, **settings}))

    return joined


def sizes(dataset, column="site"):
    (cases,) = dataset.samples
    own = cases.slices[column]
    return {label: cases.count[own.codes == code].sum() for code, label in enumerate(own.labels)}


def notes(dataset):
    return [
        g.value for g in dataset.provenance.guesses if g.setting == "metadata" and "joined" not in g.value
    ]


def test_columns_are_joined_by_id_and_the_file_is_listed(joined):
    dataset = joined(SITES)
    assert (sizes(dataset), notes(dataset)) == ({"north": 3, "south": 1}, [])
    file = dataset.provenance.files[-1]
    assert (file.role, file.sha256) == ("metadata", hashlib.sha256(SITES.encode()).hexdigest())
    assert dataset.provenance.columns[-1].used == {"id": ["id"], "slice": ["site"]}


def test_no_case_is_lost_or_multiplied(joined):
    dataset = joined("id,site\na,north\n a,north\nb,north\nz,south\n")
    assert sizes(dataset) == {"north": 2, "(missing)": 2}
    assert notes(dataset) == ["more.csv without 1 row", "missing for 2 ids", "more.csv without 1 row"]


@pytest.mark.parametrize("key", ["patient", "id", "patient_id"])
def test_columns_are_joined_on_the_cluster(joined, key):
    dataset = joined(f"{key},site\n1,north\n2,south\n3,south\n", IMAGES, columns={"cluster": "patient"})
    assert sizes(dataset) == {"north": 2, "south": 3}


def test_it_serves_where_the_design_and_the_review(joined):
    more = "id,site,ward,w,sex\na,north,1,2,f\nb,north,1,3,m\nc,north,2,4,f\nd,south,3,5,m\n"
    dataset = joined(more, where={"site": "north"}, columns={"cluster": "ward", "weight": "w"}, slices=[])
    (cases,) = dataset.samples
    assert sorted(zip(cases.cluster, cases.weight, strict=True)) == [(0, 2), (0, 3), (1, 4)]
    assert "sex" in [each.name for each in dataset.reviews[0].covariates]


def test_its_columns_are_never_detected(joined):
    dataset = joined("id,site,predicted,count\na,x,0,2\nb,x,1,3\nc,x,1,1\nd,x,0,7\n")
    assert dataset.samples[0].models["model"].predicted is None


def test_it_has_its_own_decimal_mark(joined):
    more = "id;bmi\na;1.020\nb;19,5\nc;31,25\nd;24\n"
    dataset = joined(more, options={"read": {"decimal": ","}}, slices=[{"bmi": [25]}])
    assert sizes(dataset, "bmi") == {"under 25": 2, "25 and over": 2}


def test_a_column_in_both_files_may_agree(joined):
    assert sum(sizes(joined("id,site,truth\na,x,1.0\nb,x,\n", columns={"truth": "truth"})).values()) == 4


@pytest.mark.parametrize(
    ("metadata", "settings", "what"),
    [
        (SITES + "a,south\n", {}, "the id 'a' is here and on row 5"),
        ("id,site\nw,north\n", {}, "no row has the id of any case"),
        ("id,site\nA,north\nb,north\n", {}, "though one has 'A'"),
        ("site\nnorth\n", {}, "no id column in common"),
        ("id,site,truth\na,x,0\n", {"columns": {"truth": "truth"}}, "cases.csv has '1'"),
        ("id,site\na,x\nc,x\n", {"where": {"site": "x"}}, "there is none for 'b' and 'd'"),
        ("id,w\nb,1\nc,1\nd,1\na,heavy\n", {"columns": {"weight": "w"}, "slices": []}, "more.csv.*row 5"),
        (SITES, {"report": "nightly"}, "takes no `metadata`"),
        (SITES, {"dask": {"scheduler": "tcp://localhost:1"}}, "takes no `metadata`"),
    ],
)
def test_what_is_refused(joined, metadata, settings, what):
    with pytest.raises(ReportgenError, match=what):
        joined(metadata, **settings)


def test_numbers_of_two_series_are_not_paired(joined):
    with pytest.raises(ReportgenError, match="no id column in common"):
        joined("patient_id,site\n1,north\n2,south\n", "image_id,truth,score\n1,1,0.9\n2,0,0.1\n")


def test_frames_with_a_truth_file():
    truth = pd.DataFrame({"id": list("abcd"), "patient_id": [1, 1, 2, 3], "truth": [1, 1, 0, 0]})
    scores = pd.DataFrame({"id": list("dcba"), "score": [0.7, 0.1, 0.2, 0.9]})
    patients = pd.DataFrame({"patient_id": [3, 2, 1], "sex": list("fmm")})
    report = reportgen.evaluate(
        scores, truth=truth, metadata=patients, priority="screening", where={"sex": "m"}
    )
    assert report.results["models"][0]["counts"] == {"tp": 1, "fp": 0, "fn": 1, "tn": 1}
