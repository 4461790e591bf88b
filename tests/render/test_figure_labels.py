"""No words in a figure cover other words or a line, or run off its edge.

Every figure that these reports draw is checked, so a new kind joins by existing.
"""

from itertools import combinations

import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text

from reportgen.config import config_from
from reportgen.nightly.monitor import Monitor
from reportgen.render.document import Document
from tests.support.logs import counted, day
from tests.support.studies import evaluate

LONG = "High-sensitivity Cardiac Troponin, WHO Method"


def drawn_words(figure):
    """Return each text with its box, less the box's blank margin."""
    found, draw = {}, Text.draw

    def record(text, renderer):
        if text.get_visible() and text.get_text().strip():
            found[text] = text.get_window_extent(renderer).padded(-1)
        draw(text, renderer)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Text, "draw", record)
        figure.draw_without_rendering()
    return found


def overprints(figure):
    words = drawn_words(figure)
    faults = [(a.get_text(), b.get_text()) for a, b in combinations(words, 2) if words[a].overlaps(words[b])]
    for text, box in words.items():
        if not all(figure.bbox.contains(*corner) for corner in box.corners()):
            faults.append((text.get_text(), "the edge"))
        for axes in (axes for axes in figure.axes if axes.axison and box.overlaps(axes.bbox)):
            paths = [line.get_transform().transform_path(line.get_path()) for line in axes.lines]
            if text not in axes.texts:
                faults.append((text.get_text(), "the axes"))
            elif any(path.intersects_bbox(box, filled=False) for path in paths):
                faults.append((text.get_text(), "a line"))
    return faults


def test_words_on_a_line_on_each_other_or_off_the_edge_are_found():
    figure = Figure()
    axes = figure.add_subplot(xlim=(0, 1), ylim=(0, 1))
    axes.plot([0, 1], [0, 1])
    for x, y, words in ((0.5, 0.5, "on"), (0.1, 0.8, "one"), (0.1, 0.8, "two"), (0.7, 0.2, "clear")):
        axes.text(x, y, words, ha="center", va="center")
    figure.text(0.99, 0.02, "outside")
    assert set(overprints(figure)) == {("on", "a line"), ("one", "two"), ("outside", "the edge")}


def risks(*separations):
    rng = np.random.default_rng(1)
    truth = np.arange(300) % 3 == 0
    scores = {
        f"{LONG} {index}": (1 / (1 + np.exp(-rng.normal(gap * (truth - 0.5))))).round(4)
        for index, gap in enumerate(separations)
    }
    table = {"truth": truth * 1, "site": rng.choice([f"{LONG} A", "B"], 300)} | scores
    return table, dict.fromkeys(scores, "score")


def grades(models):
    rng, labels = np.random.default_rng(1), np.array([f"{LONG} {grade}" for grade in range(5)])
    truth = np.arange(400) % 5
    answers = {f"{LONG} {m}": labels[np.clip(truth + rng.integers(-3, 4, 400), 0, 4)] for m in range(models)}
    settings = {"classes": labels.tolist(), "task": "ordinal", "priority": "grading"}
    return {"truth": labels[truth]} | answers, dict.fromkeys(answers, "predicted"), settings


OF_A_TEST = {
    "threshold": 0.5,
    "prevalence": 0.02,
    "slices": ["site"],
    "wording": {"positive": LONG.upper()},
    "cutoffs": {LONG: 0.2, "rule-in": 0.9},
}
STUDIES = {
    "six, from near perfect to worse than chance": (
        *risks(6, 2, 1, 0.3, 0, -0.7),
        OF_A_TEST | {"priority": "risk"},
    ),
    "one poor test in an appendix": (*risks(-0.5), OF_A_TEST | {"priority": "risk", "report": "appendix"}),
    "three graders": grades(3),
    "twelve classes with short, wide names": (
        dict.fromkeys(("truth", "predicted"), [f"WM{index}" for index in range(12)] * 5),
        None,
        {},
    ),
}


@pytest.mark.parametrize("study", STUDIES)
def test_no_label_overprints_a_figure(study, tmp_path):
    table, models, settings = STUDIES[study]
    assert faults_by_figure(evaluate(tmp_path, table, models, **settings)) == {}


@pytest.mark.parametrize(("nights", "bad"), [(16, range(15, 16)), (130, range(15, 19))], ids=["new", "old"])
def test_no_label_overprints_the_trend(nights, bad):
    """It has an alert, a night without rows, a change in prevalence, a release and pending labels."""
    history = [
        counted(
            night,
            *((10, 90) if night in bad else (90, 10)),
            *((200, 1800) if night > nights - 8 else (20, 180)),
            waiting=(1, 1),
            version="b" if night > nights - 4 else "a",
        )
        for night in range(nights)
        if night != 5
    ]
    config = config_from({"report": "nightly", "predictions": "logs", "priority": "screening"})
    results = Monitor(history, day(nights - 1), config, []).results()
    assert results.detail.nightly.episodes
    assert faults_by_figure(results) == {}


def faults_by_figure(results):
    document = Document(results)
    assert document.body
    drawings = document.gallery.drawings
    assert drawings
    with document.gallery._our_settings():
        found = {key: overprints(drawing._draw()) for key, drawing in drawings.items()}
    return {key: faults for key, faults in found.items() if faults}
