"""Sentences of the appendix, the gates and the other formats claim only what was done."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax

import reportgen
from tests.support.studies import body_of, evaluate, outcomes, text_of


def risks(n=400, slope=1.0, seed=0):
    rng = np.random.default_rng(seed)
    odds = rng.normal(0, 1.5, n)
    truth = 1 * (rng.random(n) < expit(slope * odds))
    return {"truth": truth, "score": expit(odds), "site": rng.choice(list("NSE"), n)}


def classes(n=600):
    rng = np.random.default_rng(0)
    truth = rng.integers(0, 3, n)
    scores = softmax(1.6 * (1.6 * np.eye(3)[truth] + rng.normal(0, 1, (n, 3))), axis=1)
    columns = {f"prob_{name}": scores[:, place] for place, name in enumerate("abc")}
    return pd.DataFrame({"truth": np.array(list("abc"))[truth], "site": rng.choice(list("NSE"), n)} | columns)


def written(folder, name, kind, predictions, **settings):
    reportgen.evaluate(predictions, priority="screening", threshold=0.5, **settings).save(folder, [kind])
    return (folder / name).read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("slope", "said"), [(-1, "they fall as the risk rises, so check"), (0, "recalibrating may not mend them")]
)
def test_backward_scores_are_not_called_beyond_mending(tmp_path, slope, said):
    text = text_of(evaluate(tmp_path, risks(slope=slope), priority="risk"))
    assert said in text
    assert "cannot mend" not in text


@pytest.mark.parametrize(
    ("settings", "is_said"),
    [
        ({"priority": "cost", "costs": {"false_negative": 2, "false_positive": 2}}, False),
        ({"priority": "cost", "costs": {"false_negative": 3, "false_positive": 2}}, True),
        ({"priority": ["net_benefit"]}, False),
        ({"priority": ["net_benefit"], "threshold": 0.3}, True),
        ({"priority": ["coverage"]}, False),
    ],
)
def test_equal_prices_are_held_against_accuracy_only_if_the_lead_differs(tmp_path, settings, is_said):
    text = text_of(evaluate(tmp_path, risks(), **{"threshold": 0.5} | settings))
    assert ("prices a miss and a false alarm the same" in text) == is_said


def test_a_table_that_is_cut_is_not_said_to_give_every_target(tmp_path):
    table = outcomes(tp=350, fp=70, fn=70, tn=350) | {"site": [f"s{row % 35}" for row in range(840)]}
    metrics = ("recall", "specificity", "precision", "npv", "accuracy", "false_positive_rate")
    require = [{"metric": metric, "target": 0.9, "in_each": "site"} for metric in metrics]
    text = text_of(evaluate(tmp_path, table, report="appendix", require=require))
    assert "gives 200 of the 210 targets." in text
    assert "gives the result for 200 of the 210 targets." in text


@pytest.mark.parametrize(
    ("found", "said"), [((0, 0), "Among them,"), ((0, 40), "Pooling hides"), ((24, 24), "")]
)
def test_only_a_pool_that_does_not_fail_can_hide_or_pass(tmp_path, found, said):
    rows = [(1, 1, site) for site in "NS" for _ in range(100)] + [(0, 0, site) for site in "NS" * 50]
    rows += [(1, int(row < n), site) for site, n in zip("xy", found, strict=True) for row in range(40)]
    table = dict(zip(("truth", "predicted", "site"), zip(*rows, strict=True), strict=True))
    require = [{"metric": "recall", "target": 0.55, "in_each": "site", "min_cases": 50}]
    text = text_of(evaluate(tmp_path, table, require=require))
    phrases = ("Among them,", "Pooling hides", "A pass says little")
    assert [phrase for phrase in phrases if phrase in text] == ([said] if said else [])


def test_weighted_grades_name_their_own_interval(tmp_path):
    table = risks()
    table |= {"score": np.ceil(5 * table["score"]).astype(int), "w": [1, 5] * 200}
    settings = {"task": "ordinal", "positive": 1, "threshold": 4, "report": "appendix"}
    text = text_of(evaluate(tmp_path, table, columns={"weight": "w"}, **settings))
    assert "of each test category, we used design-based" in text
    assert "0.5 added to every count if one was zero" in text_of(evaluate(tmp_path, table, **settings))


def test_ici_is_not_untested_for_want_of_data(tmp_path):
    settings = {"priority": ["recall", "ici"], "threshold": 0.5, "slices": ["site"], "report": "appendix"}
    assert "or, for ICI, because chance inflates it" in text_of(evaluate(tmp_path, risks(), **settings))


def test_a_subgroup_that_lacks_a_class_does_not_flatter_the_others(tmp_path):
    table = classes().query("site != 'E' or truth != 'c'").to_dict("list")
    results = evaluate(tmp_path, table, priority=["f1"], slices=["site"], report="appendix")
    f1 = {part.value: part.metrics["f1"].value for part in results.models[0].slices}
    assert results.detail.heterogeneity[0].differences["S"].value == pytest.approx(f1["S"] - f1["N"])


def test_a_class_that_is_only_predicted_is_not_denied(tmp_path):
    table = classes().query("truth != 'c'").to_dict("list")
    text = text_of(evaluate(tmp_path, table, priority="risk", report="appendix"))
    assert "There were two classes in the reference standard." in text


def test_alt_text_does_not_say_that_a_perfect_precision_rises(tmp_path):
    body = body_of(evaluate(tmp_path, outcomes(tp=40, fn=10, tn=100), prevalence=0.02))
    assert "Precision and NPV against the prevalence." in body


def test_a_card_does_not_name_another_models_test_set(tmp_path):
    files = {name: str(tmp_path / f"{name}_set.csv") for name in ("old", "new")}
    for seed, file in enumerate(files.values()):
        pd.DataFrame(risks(seed=seed)).to_csv(file, index=False)
    card = written(tmp_path / "out", "model-card.md", "model-card", files, match="none")
    assert "**Tested on:** its own test set; 400 cases" in card


def test_the_summary_names_the_baseline_before_the_cases_compared(tmp_path):
    old = pd.DataFrame(risks()).assign(id=range(400))
    new = old.assign(score=np.where(old.index < 10, np.nan, 0.4 * old.score + 0.5 * old.truth))
    summary = written(tmp_path, "summary.md", "summary", {"old": old, "new": new}, missing="drop")
    assert "against old on the cases that both answered" in summary
