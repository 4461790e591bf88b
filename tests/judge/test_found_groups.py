"""A group that a search finds is described truly, and the gate that is offered for it can be pasted."""

import numpy as np
import pytest
import yaml
from scipy.special import expit

from reportgen.judge.findings import whole_facts_of
from reportgen.judge.standing import Standing
from reportgen.render.document import Document
from reportgen.stats.design import Design
from reportgen.stats.search.losses import LossTest
from reportgen.stats.search.scan import Axis, Span, confirmed, leads
from tests.support.seeds import seeds
from tests.support.studies import evaluate, text_of

SCORES = {"old": "score", "new": "score"}
FLOORS = [{"metric": "recall", "target": 0.05}, {"metric": "roc_auc", "target": 0.52}]


def release(folder, table, gates=(), **settings):
    return evaluate(
        folder, table, SCORES, report="release", threshold=0.4, require=[*FLOORS, *gates], **settings
    )


def random_release(seed):
    """One to three random groups have their scores moved or blurred."""
    rng, n = np.random.default_rng(seed), 4000
    age = rng.integers(18, 80, n)
    columns = {
        "age": age,
        "tenure": age // 10 - rng.integers(0, 2, n),  # a range of it may hold all of a range of ages
        "kind": rng.choice(5, n, p=rng.dirichlet([3] * 5)) + 1,
        "flag": rng.integers(0, 2, n),
        "income": rng.lognormal(size=n).round(3),
        "site": rng.choice(list("abcd"), n),
    }
    risk = rng.normal(-0.5, 1.5, n) - (age - 45) / 30
    new = risk + rng.normal(0, 0.2, n)
    for _ in range(rng.integers(1, 4)):
        inside = np.ones(n, dtype=bool)
        for name in rng.choice(list(columns), rng.integers(1, 3), replace=False):
            values, pick = columns[name], rng.choice(columns[name])
            inside &= values == pick if name == "site" else (values <= pick) ^ (rng.random() < 0.5)
        new += inside * rng.normal(rng.choice([-2, -1, 0, 1]), rng.choice([0.1, 2]), n)
    cells = {name: values.astype(object) for name, values in columns.items()}
    for values in cells.values():
        values[rng.random(n) < rng.choice([0, 0, 0.01, 0.2])] = ""
    return cells | {"truth": 1 * (rng.random(n) < expit(risk)), "old": expit(risk), "new": expit(new)}


def selected(condition, table):
    cells = table[condition.column]
    if condition.kind != "number":
        return cells.astype(str) == (condition.value or "")
    assert condition.at_least or condition.below
    numbers = np.where(cells == "", np.nan, cells).astype(float)
    return (numbers >= float(condition.at_least or "-inf")) & (numbers < float(condition.below or "inf"))


@pytest.mark.parametrize("seed", seeds(12))
def test_a_found_group_is_the_cases_described_and_its_gate_is_met(tmp_path, seed):
    table = random_release(seed)
    results = release(tmp_path, table)
    assert "None" not in f"{text_of(results)} {Document(results).summary}"
    for group in filter(None, (whole_facts_of(own).found_group() for own in results.findings)):
        each = [selected(own, table) for own in group.conditions]
        assert np.all(each, axis=0).sum() == group.n < len(table["truth"])
        assert len(each) == 1 or all(own.sum() > group.n for own in each)
    offered = [whole_facts_of(own).gate(results, "new").line for own in Standing(results).found_losses]
    after = release(tmp_path, table, [yaml.load(line, yaml.BaseLoader) for line in offered])
    assert [r.outcome for r in after.requirements if r.max_drop] == ["met"] * len(offered)


@pytest.mark.parametrize("missing", [0, 1])
def test_a_range_that_widens_to_every_value_is_no_condition(missing):
    row = np.arange(4000)
    axes = [Axis((row % size).astype(np.uint16), size - gap, True) for size, gap in ((8, 0), (5, missing))]
    test = LossTest(
        row, row * 0, 1.0 * (row % 8 < 2), [row >= 0], Design.of(np.ones_like(row), None, None), 0.02
    )
    assert list(confirmed(leads(axes, test, 0.05), axes, test)) == [(Span(0, 0, 2),)] * 2


def test_a_broken_code_does_not_bring_its_sound_neighbour_into_a_loss(tmp_path):
    rng, n = np.random.default_rng(0), 10000
    kind, risk = rng.choice(5, n, p=[0.55, 0.15, 0.05, 0.05, 0.2]) + 1, rng.normal(-0.5, 1.2, n)
    new = np.where(kind == 5, 0.2 * risk + rng.normal(-6, 0.25, n), risk)
    table = {"kind": kind, "truth": 1 * (rng.random(n) < expit(risk)), "old": expit(risk), "new": expit(new)}
    groups = [whole_facts_of(own).group for own in Standing(release(tmp_path, table)).found_losses]
    assert [(own.metric, own.conditions[0].value) for own in groups] == [("recall", "5"), ("roc_auc", "5")]
