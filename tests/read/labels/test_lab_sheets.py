"""A laboratory's sheet: headings over the header, and results that are neither yes nor no."""

from pathlib import Path

from reportgen import pipeline
from reportgen.config import config_from
from reportgen.starter import starter_config
from tests.support.studies import evaluate, write_table

CULTURES = ["Positive"] * 20 + ["Negative"] * 30 + ["equivocal"] * 4
SIGNALS = [80.5] * 18 + [10.5] * 36


def test_merged_headings_above_the_header_are_skipped(tmp_path):
    lines = ["Sample details,,Laboratory,", "Animal,Farm,Culture,Signal"]
    lines += [f"a{n},north,{culture},{SIGNALS[n]}" for n, culture in enumerate(CULTURES[:50])]
    (tmp_path / "sheet.csv").write_text("\n".join(lines))
    settings = {"columns": {"truth": 3, "score": 4}, "threshold": 50, "priority": "screening"}
    results = pipeline.evaluate(config_from({"predictions": tmp_path / "sheet.csv"} | settings))[1]
    assert dict(results.models[0].counts) == {"tp": 18, "fp": 0, "fn": 2, "tn": 30}


def test_indeterminate_references_are_excluded_apart_from_blanks(tmp_path):
    table = {"truth": [*CULTURES, ""], "score": [*SIGNALS, 1]}
    results = evaluate(tmp_path, table, abstain="equivocal", missing="drop", threshold=50)
    excluded = {
        exclusion.reason: exclusion.cases for exclusion in results.detail.provenance.flows[0].excluded
    }
    assert excluded == {"an indeterminate true label": 4, "no true label": 1}
    assert results.models[0].n == 50


def test_init_asks_which_of_three_labels_one_score_is_for(tmp_path):
    file = Path(write_table(tmp_path / "sheet.csv", {"truth": CULTURES, "score": SIGNALS}))
    written = starter_config(
        [file],
        tmp_path / "r.yaml",
        priority="screening",
        positive=None,
        ask=lambda _, options: options.index("Positive" if "Positive" in options else "As a class"),
    )
    assert "positive: Positive" in written
