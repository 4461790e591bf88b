"""An error's config lines are fitted to the config that they are for."""

import pytest
import yaml

from reportgen import ReportgenError, pipeline
from reportgen.config import load_config
from reportgen.config.fixes import fitted
from reportgen.errors import Location, Problem
from tests.support.offers import check_offers, offers

TWO = "predictions: {a: a.csv, b: b.csv}"
IN_B = Location("b.csv", within="column 'x'")
FITS = [
    ("columns: {id: k}", "columns: {score: x}", "columns: {id: k, score: x}"),
    ("columns: {predicted: x}", "columns: {score: x}", "columns: {score: x}"),
    ("columns: {score: x}", "columns: {scores: {0: x}}", "columns: {scores: {0: x}}"),
    ("columns: {ignore: u}", "columns: {ignore: [x]}", "columns: {ignore: [u, x]}"),
    ("abstain: unsure", "abstain: [void]", "abstain: [unsure, void]"),
    ("classes: [b, a]", "classes: [NA]", "classes: [b, a, NA]"),
    ("classes: [b, a]", "classes: [a, b]", "classes: [a, b]"),
    ("classes: {0: a, 1: b}", "classes: [a, b, c]", "classes: {0: a, 1: b, c: c}"),
    ("slices: [sex, age]", "slices: [{age: [40]}]", "slices: [sex, {age: [40]}]"),
    (TWO, "direction: lower", "predictions: {a: a.csv, b: {file: b.csv, direction: lower}}"),
    (TWO, "columns: {id: x}", "columns: {id: x}"),
    ("predictions: a.csv\ntruth: b.csv", "read: {sheet: S}", "truth: {file: b.csv, read: {sheet: S}}"),
    ("predictions: b.csv\ntruth: t.csv", "direction: lower", "direction: lower"),
    (
        "predictions: {file: b.csv, columns: {score: y}}",
        "columns: {score: x}",
        "predictions: {file: b.csv, columns: {score: x}}",
    ),
    (
        "predictions: {m: {file: b.csv, columns: {score: y}}, n: {file: b.csv, columns: {score: x}}}",
        "direction: lower",
        "predictions: {m: {file: b.csv, columns: {score: y}}, "
        "n: {file: b.csv, columns: {score: x}, direction: lower}}",
    ),
    (
        "threshold: {recall: 0.9, tune_on: b.csv}",
        "tune_on: {file: b.csv, where: {x: val}}",
        "threshold: {recall: 0.9, tune_on: {file: b.csv, where: {x: val}}}",
    ),
]


@pytest.mark.parametrize(("config", "offered", "expected"), FITS)
def test_a_line_keeps_what_is_there_and_goes_where_it_belongs(config, offered, expected):
    written = yaml.load(config, Loader=yaml.BaseLoader)
    fix = fitted(Problem("", IN_B, f"add `{offered}`"), written).fix
    assert offers(fix) == [[expected]]
    assert ("takes the place of" in fix) == (expected.partition(":")[0] in written)


def test_only_the_model_at_fault_is_changed(tmp_path):
    rows = [(n, n % 2, 1 - 2 * (n % 2), (0.5 - n % 2) * (n + 1)) for n in range(12)]
    (tmp_path / "a.csv").write_text("id,truth,score\n" + "".join(f"c{n},{t},{-s}\n" for n, t, _, s in rows))
    (tmp_path / "b.csv").write_text("id,pred,score\n" + "".join(f"c{n},{p},{s}\n" for n, _, p, s in rows))
    path = tmp_path / "c.yaml"
    path.write_text("predictions:\n  a: a.csv\n  b: b.csv\npriority: ranking\n")
    with pytest.raises(ReportgenError) as refusal:
        pipeline.evaluate(load_config(path))
    check_offers(path, refusal.value.problems)
    (*_, line), _ = offers(refusal.value.problems[0].fix)
    path.write_text(f"{line}\npriority: ranking\n")
    assert [model.in_use["roc_auc"].point for model in pipeline.evaluate(load_config(path))[1].models] == [
        1,
        1,
    ]
