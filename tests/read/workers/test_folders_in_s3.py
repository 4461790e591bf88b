"""A prefix in S3 is searched by the same rule as a folder."""

import pytest

from reportgen.config import config_from
from reportgen.errors import ReportgenError
from reportgen.read import read
from reportgen.read.sources import batches

pytestmark = pytest.mark.slow


def part(first):
    return "truth,score\n" + "".join(f"{n % 2},0.{n:04}\n" for n in range(first, first + 20))


@pytest.fixture
def reading(s3, tmp_path):
    def run(objects, ending=""):
        for key, text in objects.items():
            s3.put_object(Bucket="private-bucket", Key=f"{tmp_path.name}/{key}", Body=text.encode())
        url = f"s3://private-bucket/{tmp_path.name}{ending}"
        return read(config_from({"predictions": url, "priority": "balanced"})).provenance

    return run


@pytest.mark.parametrize("ending", ["", "/**", "/*/*", "/a/*"])
def test_a_live_log_is_read_and_strays_are_named(reading, ending):
    objects = {"a/": "", "a/p.log": part(0), "a/p.log.1": part(20), "a/run.log": "INFO all done\n"}
    provenance = reading(objects | {"_temporary/p.csv": part(40)}, ending)
    assert provenance.flows[0].used == 40
    assert any("run.log" in guess.setting for guess in provenance.guesses)
    assert "private-bucket" not in provenance.model_dump_json()


@pytest.mark.parametrize("ending", ["", "/*/*.parquet", "/data/*.parquet", "/data"])
@pytest.mark.parametrize(
    ("marker", "kind"), [("_delta_log/0.json", "Delta"), ("metadata/1.metadata.json", "Iceberg")]
)
def test_a_table_that_keeps_replaced_files_is_refused(reading, ending, marker, kind):
    with pytest.raises(ReportgenError, match=kind):
        reading({"data/0.parquet": "", marker: "{}"}, ending)


def test_a_copy_is_refused(reading):
    with pytest.raises(ReportgenError, match=r"s3://private-bucket/\S+/q.csv are copies"):
        reading({"p.csv": part(0), "q.csv": part(0)})


def test_an_object_that_changes_stops_the_run(reading, s3, monkeypatch):
    fetch = batches.fetch

    def disturbed(file, *arguments, **options):
        fetched = fetch(file, *arguments, **options)
        s3.put_object(Bucket="private-bucket", Key=file.kept_at.key.partition("/")[2], Body=part(20).encode())
        return fetched

    monkeypatch.setattr(batches, "fetch", disturbed)
    with pytest.raises(ReportgenError, match=r"p\.csv changed while"):
        reading({"p.csv": part(0)})
