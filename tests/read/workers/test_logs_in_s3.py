"""A nightly report over logs and labels in S3."""

import pytest

from reportgen.read.sources.s3 import S3Object
from tests.support.logs import Site, day, sizes

pytestmark = pytest.mark.slow


def test_only_objects_that_have_changed_are_downloaded(s3, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    site = Site(tmp_path, predictions="s3://private-bucket/logs/", truth="s3://private-bucket/labels/")
    downloads, download = [], S3Object.download

    def counted(self, *more):
        downloads.append(self.key.partition("/")[2])
        download(self, *more)

    def put(key, text):
        s3.put_object(Bucket="private-bucket", Key=key, Body=text.encode())

    def log(night):
        return f"id,time,score\na{night},{day(night)},0.9\nb{night},{day(night)},0.2\n"

    def run(night):
        downloads.clear()
        return sizes(site.run(night)), sorted(downloads)

    monkeypatch.setattr(S3Object, "download", counted)
    put("logs/0.csv", log(0))
    put("labels/0.csv", "id,truth\na0,1\nb0,0\na1,1\n")
    assert run(0) == ([2], ["labels/0.csv", "logs/0.csv"])
    assert run(0) == ([2], [])
    put("logs/1.csv", log(1))
    put("logs/2.csv", log(2)[:-3])
    assert run(1) == ([2, 1], ["logs/1.csv", "logs/2.csv"])
    put("logs/2.csv", log(2))
    put("labels/0.csv", "id,truth\na0,1\nb0,0\na1,1\nb1,0\na2,1\nb2,0\n")
    assert run(2) == ([2, 2, 2], ["labels/0.csv", "logs/1.csv", "logs/2.csv"])

    assert len(list(tmp_path.glob("cache/reportgen/truth/*/*"))) == 1
    assert not any(b"private-bucket" in content for content in site.files().values())
