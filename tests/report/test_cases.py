"""Small studies with known answers, from the config to the written report."""

import json

import pytest

from reportgen import ReportgenError, pipeline
from reportgen.config import load_config
from tests.report.helpers import ROOT, codes, text_of

CASES = sorted(file.parent for file in (ROOT / "tests" / "cases").rglob("expected.json"))


def occupied(matrix):
    return {(truth, answer): n for truth, row in matrix.items() for answer, n in row.items() if n}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case(case, tmp_path):
    expected = json.loads((case / "expected.json").read_text(encoding="utf-8"))
    if "refused" in expected:
        with pytest.raises(ReportgenError) as refusal:
            pipeline.run(load_config(case / "report.yaml"), tmp_path / "out", ["html"])
        assert [word for word in expected["refused"] if word not in str(refusal.value)] == []
        assert not (tmp_path / "out").exists()
        return

    _, results = pipeline.evaluate(load_config(case / "report.yaml"))
    stored = json.loads(results.to_json())
    assert stored["models"]
    for model in stored["models"]:
        assert expected.get("counts", {}).items() <= (model["counts"] or {}).items()
        if "matrix" in expected:
            assert occupied(model["matrix"]) == occupied(expected["matrix"])
        values = {name: model["metrics"][name]["value"] for name in expected.get("metrics", {})}
        assert values == pytest.approx(expected.get("metrics", {}), abs=1e-9)
    if "verdict" in expected:
        assert stored["verdict"] == expected["verdict"]
    if "lead" in expected:
        assert stored["priority"]["metrics"][0] == expected["lead"]
    assert results.passes == (expected.get("exit", 0) == 0)
    assert set(expected.get("findings", [])) <= set(codes(results))
    assert not set(expected.get("no_findings", [])) & set(codes(results))
    text = text_of(results)
    assert [word for word in expected.get("mentions", []) if word not in text] == []
