"""An appendix tells what two models share once, and tells what was planned."""

import numpy as np
import pytest

from reportgen.judge.standing import Standing
from reportgen.judge.statements.same_answers import same_answers
from reportgen.render.document import Document
from tests.support.studies import evaluate, text_of

MODELS = {"old": "score", "new": "score"}


def by_ward(size=1200):
    """At 0.3 both models flag one ward and nobody else. Only the new one ranks within a ward."""
    random = np.random.default_rng(0)
    ward, noise = random.integers(2, size=size), random.random(size)
    truth = (random.random(size) < 0.1 + 0.5 * ward) * 1
    old = 0.1 + 0.4 * ward + 0.05 * noise
    columns = {"truth": truth, "old": old.round(4), "new": (old + 0.03 * truth).round(4)}
    return columns | {"ward": np.where(ward, "east", "west"), "site": np.arange(size) % 17}


def appendix(folder, table=None, **settings):
    return evaluate(folder, table or by_ward(), MODELS, **{"report": "appendix", "threshold": 0.3} | settings)


@pytest.mark.parametrize(("threshold", "is_told"), [(0.3, True), (0.53, False)])
def test_the_box_tells_of_identical_classifications(threshold, is_told, tmp_path):
    results = appendix(tmp_path, threshold=threshold)
    assert bool(same_answers(Standing(results))) == is_told
    assert ("classified all 1,200 cases alike" in text_of(results)) == is_told


def test_a_shared_warning_is_printed_once(tmp_path):
    results = appendix(tmp_path, slices=["ward"], columns={"cluster": "site"})
    lines = Document(results).summary
    assert lines.count("[weak-slice]") == lines.count("[weak-slice]: old and new:") == 2
    assert (lines.count("[few-cases]: old and new:"), lines.count("[few-clusters]")) == (1, 0)


@pytest.mark.parametrize("slices", [["ward"], []])
def test_a_score_that_only_tells_a_declared_slice_is_a_limitation(slices, tmp_path):
    results = appendix(tmp_path, slices=slices, priority=["roc_auc"])
    assert any(finding.code == "explained-by-group" for finding in results.findings)
    assert ("little more than distinguish the subgroups of ward" in text_of(results)) == bool(slices)


def test_pairs_are_counted_without_a_threshold(tmp_path):
    table = by_ward()
    table["new"] = [""] * 15 + table["new"][15:].tolist()
    results = evaluate(tmp_path, table, MODELS, report="appendix", missing="drop", priority="risk")
    assert "Brier score 1,185 " in text_of(results)
