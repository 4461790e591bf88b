"""Small studies with known answers, from the config to the written report.

Each case's expected.json says why it exists. Its other keys, all optional:

    refused, or_refused        the error contains these strings; under the second, results would do too
    exit                       the exit code, or a list of those that would do
    counts, matrix, metrics    hold for every model; under `models`, for one each
    verdict, lead              the verdict, and the first priority metric
    tone, headline             the headline's tone, as one of a list, and the finding that leads it
    findings, no_findings      codes that must, and must not, be raised
    mentions, no_mentions      strings that the report and the terminal do, and do not, contain
    sections                   strings under each heading
"""

import json
import re
import shutil

import pytest

from reportgen import ReportgenError, pipeline
from reportgen.config import load_config
from reportgen.render.document import Document
from tests.support.offers import check_offers
from tests.support.studies import ROOT, body_of, codes, visible_text

CASES = sorted(file.parent for file in (ROOT / "tests" / "cases").rglob("expected.json"))


def occupied(matrix):
    return {(truth, answer): n for truth, row in matrix.items() for answer, n in row.items() if n}


def check_model(model, expected):
    assert expected.get("counts", {}).items() <= (model["counts"] or {}).items()
    if "matrix" in expected:
        assert occupied(model["matrix"]) == occupied(expected["matrix"])
    values = {name: model["metrics"][name]["value"] for name in expected.get("metrics", {})}
    assert values == pytest.approx(expected.get("metrics", {}), abs=1e-9)


def section_text(page, heading):
    parts = (part.partition("</h2>") for part in re.split(r"<h2\b[^>]*>", page)[1:])
    return " ".join(visible_text(body) for title, _, body in parts if visible_text(title).endswith(heading))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case(case, tmp_path):
    expected = json.loads((case / "expected.json").read_text(encoding="utf-8"))
    config = shutil.copytree(case, tmp_path / "case") / "report.yaml"
    if "refused" in expected:
        with pytest.raises(ReportgenError) as refusal:
            pipeline.run(load_config(config), tmp_path / "out", ["html"])
        assert [word for word in expected["refused"] if word not in str(refusal.value)] == []
        assert not (tmp_path / "out").exists()
        check_offers(config, refusal.value.problems, pipeline.evaluate)
        return
    try:
        _, results = pipeline.evaluate(load_config(config))
    except ReportgenError as error:
        if "or_refused" not in expected or any(word not in str(error) for word in expected["or_refused"]):
            raise
        return

    stored = json.loads(results.to_json())
    models = {model["name"]: model for model in stored["models"]}
    assert models
    for model in models.values():
        check_model(model, expected)
    for name, own in expected.get("models", {}).items():
        check_model(models[name], own)
    if "verdict" in expected:
        assert stored["verdict"] == expected["verdict"]
    if "tone" in expected:
        assert stored["headline"]["tone"] in expected["tone"]
    if "headline" in expected:
        assert stored["headline"]["finding"] == expected["headline"]
    if "lead" in expected:
        assert stored["priority"]["metrics"][0] == expected["lead"]
    exits = expected.get("exit", 0)
    assert int(not results.passes) in (exits if isinstance(exits, list) else [exits])
    assert set(expected.get("findings", [])) <= set(codes(results))
    assert not set(expected.get("no_findings", [])) & set(codes(results))
    page = body_of(results)
    text = visible_text(page) + ("" if results.detail.nightly else Document(results).summary)
    assert [word for word in expected.get("mentions", []) if word not in text] == []
    assert [word for word in expected.get("no_mentions", []) if word in text] == []
    for heading, words in expected.get("sections", {}).items():
        assert [word for word in words if word not in section_text(page, heading)] == []
