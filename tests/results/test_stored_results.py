"""What users stored must open in every later release. The samples in tests/stored/ are never rewritten."""

import gzip
import json
import re

import pytest

from reportgen import ReportgenError, pipeline
from reportgen.results.stored import load_results
from tests.support.studies import ROOT, visible_text

STORED = ROOT / "tests" / "stored"
# For each sample, a number that its first page must still show.
SAMPLES = {
    "v1-screening": "208 of 212",
    "v1-multiclass": "41 wrong",
    "v1-appendix": "247/260",
    "v1-release": "231 of 260",
    "v1-nightly": "189 of 261",
    "v1-design": "Left unanswered",
    "v1-assays": "“Undetermined” were assigned the value 40",
    "v1-nightly-late": "only 30.0% of the night's labels",
}
BOX_CLASSES = {"red": "not_met", "amber": "inconclusive", "green": "met", "plain": "plain"}


def unpacked(name, folder):
    file = folder / "stored.json"
    file.write_bytes(gzip.decompress((STORED / f"{name}.json.gz").read_bytes()))
    return file


def holds(new, old):
    """Later releases may add keys, but lose and change none."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


@pytest.mark.parametrize(("name", "words"), SAMPLES.items())
def test_a_stored_file_opens_whole_and_renders(name, words, tmp_path):
    file = unpacked(name, tmp_path)
    results = load_results(file)
    assert holds(json.loads(results.to_json()), json.loads(file.read_bytes()))
    files = pipeline.save(results, tmp_path / "out", ["html"], None).files
    assert words in visible_text(files["report.html"].decode())
    box = re.search(r'class="verdict (\w+)', files["report.html"].decode())[1]
    assert box == BOX_CLASSES[json.loads(files["results.json"])["headline"]["tone"]]


def test_every_sample_is_tried():
    assert {file.name.removesuffix(".json.gz") for file in STORED.glob("*.gz")} == set(SAMPLES)


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda text: text[:500], "cut short"),
        (lambda text: json.dumps(json.loads(text) | {"schema_version": 2}), "upgrade reportgen"),
        (lambda text: json.dumps(json.loads(text) | {"models": 3}), "models"),
        (lambda text: json.dumps(json.loads(text) | {"models": []}), "models"),
        (lambda text: "[]", "not reportgen results"),
    ],
)
def test_a_damaged_or_newer_file_is_refused(damage, words, tmp_path):
    file = unpacked("v1-screening", tmp_path)
    file.write_text(damage(file.read_text(encoding="utf-8")), encoding="utf-8")
    with pytest.raises(ReportgenError, match=words):
        load_results(file)
