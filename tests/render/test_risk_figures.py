from itertools import combinations

import numpy as np
import pytest
import scipy
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text

from reportgen.render.figures import Gallery
from reportgen.render.view import ReportView
from tests.support.studies import evaluate

NAMES = ["Gradient boosting, all predictors", "Logistic regression, age and sex"]
TITLES = {
    "recall": "Sensitivity at the prespecified cut-off",
    "specificity": "Specificity at the prespecified cut-off",
    "npv": "Negative predictive value",
    "roc_auc": "AUC",
}


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    """A rare outcome, which makes the ticks long."""
    random = np.random.default_rng(2)
    logit = random.normal(-5.5, 1.2, 5000)
    table = {"truth": (random.random(5000) < scipy.special.expit(logit)) * 1, "site": ["A", "B"] * 2500}
    table |= {name: scipy.special.expit(logit + shift).round(4) for shift, name in enumerate(NAMES)}
    settings = {"report": "appendix", "priority": list(TITLES), "slices": ["site"], "threshold": 0.01}
    settings |= {"probabilities": True, "review": {"columns": "none"}}
    results = evaluate(tmp_path_factory.mktemp("rare"), table, dict.fromkeys(NAMES, "score"), **settings)
    return ReportView(results).models


@pytest.mark.parametrize("kind", ["calibration", "decision_curve", "by_group"])
def test_no_label_overprints_another_or_leaves_the_figure(models, kind):
    sides = ["Patients with a confirmed event", "Patients without any such event"]
    arguments = {
        "calibration": (models[0], True, "Predicted probability", "Observed proportion", "Ideal", sides),
        "decision_curve": (
            models,
            True,
            "Threshold probability",
            "Net benefit",
            "Treat all",
            "Treat none",
            "",
        ),
        "by_group": (models, True, "site", ["A", "B"], TITLES, "not estimable"),
    }
    gallery = Gallery([])
    with gallery._our_settings(), pytest.MonkeyPatch.context() as patch:
        figure, drawn = gallery.plot(kind, *arguments[kind])._draw(), []
        patch.setattr(Text, "draw", lambda text, _: drawn.append(text))
        FigureCanvasAgg(figure).draw()
        boxes = [text.get_window_extent() for text in drawn if text.get_visible() and text.get_text()]
    assert len(boxes) > 10
    assert not [pair for pair in combinations(boxes, 2) if pair[0].overlaps(pair[1])]
    assert all(figure.bbox.padded(1).contains(*corner) for box in boxes for corner in box.corners())
    assert not any(box.overlaps(axes.bbox) for box in boxes for axes in figure.axes)
