"""A recorded value is compared with the other recorded values, and the missing group with everyone."""

import numpy as np
import pytest

from tests.support import label_sets
from tests.support.studies import evaluate, outcomes, text_of

SETTINGS = {"report": "appendix", "slices": ["site"]}


def table_of(**sites):
    tables = [own | {"site": [name.strip("_")] * len(own["truth"])} for name, own in sites.items()]
    return {column: [cell for own in tables for cell in own[column]] for column in tables[0]}


def contrasts(results, metric):
    return {part.value: part.detail.contrasts[metric] for part in results.models[0].slices}


def test_a_group_is_not_weak_on_account_of_the_missing(tmp_path):
    table = table_of(a=outcomes(514, 5, 75, 20), b=outcomes(134, 5, 16, 20), _=outcomes(301, 5, 12, 20))
    results = evaluate(tmp_path, table, priority=["recall"], **SETTINGS)
    own = contrasts(results, "recall")
    assert (own["a"].rest_hits, own["a"].rest_size, own["(missing)"].rest_size) == (134, 150, 739)
    assert own["a"].holm_p == own["b"].holm_p == pytest.approx(0.58, abs=0.005)
    assert own["(missing)"].holm_p == pytest.approx(2 * own["(missing)"].p)
    (test,) = results.detail.heterogeneity
    assert test.is_of_two
    assert test.differences["b"].value == pytest.approx(134 / 150 - 514 / 589)
    assert "weak-slice" not in [finding.code for finding in results.findings]
    assert "left out of comparisons between recorded values" in text_of(results)


def test_the_only_recorded_value_is_compared_with_the_missing(tmp_path):
    table = table_of(a=outcomes(50, 5, 50, 20), _=outcomes(95, 5, 5, 20))
    own = contrasts(evaluate(tmp_path, table, priority=["recall"], **SETTINGS), "recall")["a"]
    assert (own.rest, own.rest_is_recorded, own.holm_p) == (0.95, False, own.p)


@pytest.mark.parametrize("design", [{}, {"cluster": "patient"}, {"weight": "w"}])
def test_it_is_as_if_the_missing_were_not_in_the_file(tmp_path, design):
    rng, n = np.random.default_rng(1), 400
    truth = rng.integers(2, size=n)
    table = {
        "truth": truth,
        "score": (truth + rng.normal(size=n)).round(2),
        "site": rng.choice(["a", "b", "c", ""], n),
        "patient": rng.integers(120, size=n),
        "w": rng.choice([1, 2], n),
    }
    settings = {"priority": ["recall", "roc_auc"], "threshold": 0.5, "columns": design, **SETTINGS}
    whole = evaluate(tmp_path, table, **settings)
    known = evaluate(tmp_path, {key: own[table["site"] != ""] for key, own in table.items()}, **settings)
    for metric in settings["priority"]:
        for site, expected in contrasts(known, metric).items():
            own = contrasts(whole, metric)[site]
            assert own.rest == pytest.approx(expected.rest)
            assert own.p == pytest.approx(expected.p, abs=0.01)


def test_labels_are_compared_in_the_same_way():
    truth, output = label_sets.simulated(300)
    site = np.resize(["a", "b", None], 300)
    results = label_sets.results(label_sets.frame(truth, output, site=site), slices="site")
    a, b, missing = results["models"][0]["slices"]
    assert a["detail"]["contrasts"]
    for metric, own in a["detail"]["contrasts"].items():
        assert own["rest"] == pytest.approx(b["metrics"][metric]["value"])
        assert "rest_is_recorded" not in missing["detail"]["contrasts"][metric]
