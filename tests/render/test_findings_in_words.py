"""Each finding reads true in each kind of report. The data is simulated."""

import numpy as np
import pandas as pd
import pytest

from tests.support import label_sets
from tests.support.grades import from_table
from tests.support.logs import Site, rows
from tests.support.studies import evaluate, outcomes, text_of

APPENDIX, OVERALL = {"report": "appendix"}, {"report": "appendix", "priority": "overall"}
SOUND = [(1, 1, 400), (1, 0, 50), (0, 1, 50), (0, 0, 400)]


def classes(*counts):
    return from_table(counts).map("abcd".__getitem__).to_dict("list")


def with_gaps(*lines):
    cases = [line[:2] for line in (*SOUND, *lines) for _ in range(line[2])]
    return pd.DataFrame(cases, columns=["truth", "predicted"]).to_dict("list")


@pytest.mark.parametrize(
    ("table", "settings", "words"),
    [
        (outcomes(70, 10, 130, 1790), {"priority": "overall"}, "on the model for positive cases; if they"),
        (classes([900, 5, 5], [50, 10, 0], [45, 0, 15]), OVERALL, "below 50% for classes “b” and “c”"),
        (classes([5, 95, 0], [95, 5, 0], [2, 0, 98]), OVERALL, "would have been 96.0% rather than 36.0%"),
        (classes([90, 0, 5, 5], [0, 90, 5, 5]), OVERALL, "No case belonged to “c” or “d”"),
        (outcomes(0, 0, 50, 150), APPENDIX, "accuracy of 75.0% therefore equalled the proportion"),
        (outcomes(200, 0, 0, 200), APPENDIX, "absence of any error in 400 cases"),
        (outcomes(160, 20, 240, 580), APPENDIX | {"require": {"specificity": 0.9}}, "40.0% and had no"),
    ],
)
def test_a_finding_gives_the_figures_of_its_data(tmp_path, table, settings, words):
    assert words in text_of(evaluate(tmp_path, table, **settings))


@pytest.mark.parametrize(
    ("gaps", "abstain", "called"),
    [
        ([(1, "", 100)], {}, "missing"),
        ([(1, "?", 100)], {"abstain": "?"}, "indeterminate"),
        ([(1, "", 50), (1, "?", 50)], {"abstain": "?"}, "missing or indeterminate"),
    ],
)
def test_an_empty_cell_is_not_called_an_indeterminate_result(tmp_path, gaps, abstain, called):
    results = evaluate(tmp_path, with_gaps(*gaps), missing="drop", **APPENDIX, **abstain)
    assert f"The test result was {called} for 100 of 550 positive cases" in text_of(results)


def test_a_limitation_names_its_model_once(tmp_path):
    old = classes([295, 5, 0], [5, 295, 0], [200, 0, 0])
    new = classes([250, 50, 0], [50, 250, 0], [0, 0, 200])
    table = {"truth": old["truth"], "old": old["predicted"], "new": new["predicted"]}
    text = text_of(evaluate(tmp_path, table, {"old": "predicted", "new": "predicted"}, **OVERALL))
    assert text.lower().count("new was less accurate than old in") == 3
    assert "new, new" not in text


def test_a_label_given_to_every_case_is_explained_beside_one_never_given():
    truth, scores = label_sets.simulated(200)
    given = np.column_stack([scores[:, 0] > 0.5, [True] * 200, scores[:, 2] > 0.5, [False] * 200])
    report = label_sets.report(label_sets.frame(truth, given), **APPENDIX)
    assert "“threat” was never predicted. No case was cleared of “scam”" in text_of(report._results)


def test_a_night_whose_pending_labels_could_be_its_missing_positives_is_not_assessed(tmp_path):
    site = Site(tmp_path)
    site.write("steady", *(rows(night, 45, 5, 15, 935) for night in range(4)))
    site.write("late", rows(4, 5, 1, 15, 935, pending=1, pending_cleared=43))
    text = text_of(site.run(4))
    assert "Not assessed: only 95.6% of the night's labels have arrived" in text
    assert "rarer" not in text


def test_labels_that_are_always_pending_may_explain_a_nights_prevalence(tmp_path):
    site = Site(tmp_path)
    site.write("steady", *(rows(night, 45, 5, 15, 935, 60, pending_cleared=940) for night in range(4)))
    site.write("late", rows(4, 5, 1, 15, 935, pending=20, pending_cleared=936))
    assert "956 labels are still pending" in text_of(site.run(4))
