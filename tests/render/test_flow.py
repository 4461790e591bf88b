"""The flow of cases."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg

from reportgen.render.figures import Gallery
from reportgen.render.formats.latex_text import escaped
from reportgen.render.view import ReportView
from tests.support.studies import evaluate, outcomes, text_of

EXCLUDED = {"No consent": 7, "Withdrew": 0}


def study(seed, labels):
    rng, n = np.random.default_rng(seed), 150
    cells = [*labels * 5, "unsure", ""]
    table = {name: rng.choice(cells, n) for name in ("truth", "a", "b")}
    return table | {"site": rng.choice(list("AAB"), n), "times": rng.integers(0, 5, n)}


@pytest.mark.parametrize(
    ("labels", "models", "settings"),
    [
        ("01", "a", {}),
        ("01", "ab", {"columns": {"count": "times"}}),
        ("01", "ab", {"match": "none"}),
        ("xyz", "a", {"columns": {"count": "times"}}),
        ("xyz", "ab", {}),
    ],
)
def test_the_numbers_add_up_at_every_step(tmp_path, labels, models, settings):
    table = study(len(labels) + len(models), labels)
    settings = settings | {
        "missing": "drop",
        "abstain": "unsure",
        "where": {"site": "A"},
        "report": "appendix",
    }
    results = evaluate(
        tmp_path, table, dict.fromkeys(models, "predicted"), study={"excluded": EXCLUDED}, **settings
    )
    frame = pd.DataFrame(table)
    frame = frame.loc[frame.index.repeat(frame.times)] if "columns" in settings else frame
    flows = ReportView(results).study_flows
    assert [arm.model.name for flow in flows for arm in flow.arms] == list(models)
    for flow in flows:
        assert [stage.n for stage in flow.stages[:3]] == [
            len(frame) + 7,
            len(frame),
            (frame.site == "A").sum(),
        ]
        assert [stage.n - stage.left for stage in flow.stages[:-1]] == [stage.n for stage in flow.stages[1:]]
        for arm in flow.arms:
            own = frame[
                (frame.site == "A") & frame.truth.isin([*labels]) & frame[arm.model.name].isin([*labels])
            ]
            assert flow.stages[-1].n - sum(each.n for each in arm.exits) == len(own)
            first = own[arm.model.name] == ("1" if labels == "01" else own.truth)
            assert [branch.n for branch in arm.branches] == [first.sum(), (~first).sum()]
            assert all(branch.n == sum(branch.parts.values()) for branch in arm.branches)


def test_patients_are_not_added_to_repeated_predictions(tmp_path):
    table = {name: cells * 2 for name, cells in outcomes(4, 3, 2, 5).items()}
    table |= {"id": [*range(14)] * 2, "fold": [1] * 14 + [2] * 14}
    results = evaluate(tmp_path, table, columns={"fold": "fold"}, study={"excluded": EXCLUDED})
    (flow,) = ReportView(results).study_flows
    assert [stage.n for stage in flow.stages] == [None, 28]


@pytest.mark.parametrize("report", ["standard", "appendix", "release"])
def test_each_kind_of_report_shows_the_participants(tmp_path, report):
    table = outcomes(4, 3, 2, 5) | {"age": range(40, 54)}
    results = evaluate(tmp_path, table, report=report, study={"characteristics": {"age": "Age, <i>years"}})
    assert "Age, <i>years, median (IQR) 46.5 (43.3 to 49.8)" in text_of(results)


@pytest.mark.parametrize("by_test", [False, True])
def test_no_text_overflows_its_box(by_test):
    lines = ["W" * 90, "A reason of many words " * 9, "mmm " * 20]
    tree = [(lines[:2], [(lines[:1], [])] * 2)] * 2
    gallery = Gallery([])
    with gallery._our_settings():
        figure = gallery.plot("flow", [(lines, lines), (lines[:1], [])], tree, by_test)._draw()
        renderer = FigureCanvasAgg(figure).get_renderer()
        boxes = [patch.get_window_extent(renderer) for patch in figure.axes[0].patches]
        texts = [text.get_window_extent(renderer) for text in figure.axes[0].texts if text.get_text()]
    assert all(any(box.contains(*own.min) and box.contains(*own.max) for box in boxes) for own in texts)
    assert all(box.count_overlaps(boxes) == 1 and figure.bbox.contains(*box.max) for box in boxes)


@pytest.mark.parametrize(
    "settings", [{"aggregate": "max", "columns": {"cluster": "id"}}, {"columns": {"repeat": "round"}}]
)
def test_where_counts_cases_and_not_their_rows(tmp_path, settings):
    table = {name: cells * 2 for name, cells in outcomes(4, 3, 2, 5).items()}
    table |= {"id": [*range(14)] * 2, "site": list("BAAAABAAAAAAAB") * 2}
    table |= {} if "aggregate" in settings else {"round": [1] * 14 + [2] * 14}
    results = evaluate(tmp_path, table, where={"site": "A"}, study={"excluded": EXCLUDED}, **settings)
    assert [stage.n for stage in ReportView(results).study_flows[0].stages] == [21, 14, 11]


def test_latex_indents_a_category():
    assert escaped("\N{EM SPACE}female") == r"\quad{}female"
