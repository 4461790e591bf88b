"""With several models, an appendix says whose each figure is, and subtracts the baseline."""

import re

import numpy as np
import pytest

from reportgen.render.document import Document
from reportgen.starter import starter_config
from tests.support.studies import evaluate, text_of, two_models, visible_text, write_table

MODELS = {"old": "predicted", "new": "predicted"}
SITES = {
    "a": two_models((380, 5, 5, 10), (20, 10, 10, 760)),
    "b": two_models((25, 3, 1, 21), (5, 3, 2, 90)),  # both miss positives
    "c": two_models((95, 1, 1, 3), (80, 13, 2, 5)),  # both flag negatives
    "d": two_models((95, 1, 1, 3), (31, 59, 1, 9)),  # old more so than new
}


def module(results, name):
    return Document(results).environment.get_template(name).module


@pytest.mark.parametrize("omit", [[], ["subgroups"]])
def test_each_subgroup_figure_in_the_box_follows_its_models_name_once(tmp_path, omit):
    tables = [table | {"site": [name] * len(table["truth"])} for name, table in SITES.items()]
    table = {column: [cell for own in tables for cell in own[column]] for column in tables[0]}
    settings = {"report": "appendix", "priority": ["recall", "specificity"], "slices": ["site"], "omit": omit}
    results = evaluate(tmp_path, table, MODELS, **settings)
    box = visible_text(module(results, "appendix/box.html").box())
    told = []
    for found in re.finditer(r"(\d+\.\d)%(?:,| \([^)]*\),)? (?:against|versus)", box):
        name = re.findall(r"[Ff]or (old|new|each model),", box[: found.start()])[-1]
        assert name in MODELS
        own = (
            part.metrics[m].point for part in results.model_named(name).slices for m in settings["priority"]
        )
        assert found[1] in [f"{100 * value:.1f}" for value in own]
        told.append((name, found[1]))
    assert len(set(told)) == len(told) >= 2
    assert omit or ("new", "68.0") in told  # since the baseline's gap there is given


def test_a_baseline_that_wins_is_still_subtracted(tmp_path):
    results = evaluate(tmp_path, two_models((150, 30, 0, 20), (10, 5, 5, 180)), MODELS, report="appendix")
    text = text_of(results)
    assert "(new minus old) was −15.0" in text
    assert "old minus new" not in text


def test_models_with_different_cases(tmp_path):
    rng = np.random.default_rng(0)
    risk = rng.uniform(0.05, 0.9, 200).round(3)
    table = {"truth": (rng.random(200) < risk).astype(int), "old": risk, "new": [""] * 14 + [*risk[14:] ** 2]}
    settings = {"report": "appendix", "missing": "drop", "study": {"risks": [0.2]}}
    results = evaluate(tmp_path, table, {"old": "score", "new": "score"}, **settings)
    text = text_of(results)
    assert "New (186 cases)" in text
    assert "Treating all was evaluated in the cases analysed for each model" in text
    near_zero = {"point": 0.007, "limits": True, "low": -0.00002, "high": 0.013}
    cell = module(results, "parts/net-benefit.html").cell
    assert visible_text(cell(near_zero)) == "0.007 (−0.00002 to 0.013)"
    assert visible_text(cell(near_zero | {"low": 0.0003})) == "0.007 (0.0003 to 0.013)"


def test_init_counts_the_cases_that_one_model_lacks(tmp_path):
    table = {"truth": [0, 1] * 20, "old_risk": [0.2, 0.7] * 20, "new_risk": [""] * 4 + [0.3, 0.8] * 18}
    write_table(file := tmp_path / "p.csv", table)

    def ask(question, options):
        return next((place for place, own in enumerate(options) if own.startswith("Leave")), 0)

    text = starter_config([file], tmp_path / "r.yaml", priority="screening", positive=None, ask=ask)
    assert "leaves out 4 incomplete cases for 'new_risk';" in text


def risks_of_two():
    """Both flag the same cases at 0.2, but the new model ranks them better."""
    rng = np.random.default_rng(0)
    truth = rng.integers(2, size=300)
    flagged = rng.random(300) < np.where(truth, 0.9, 0.6)
    old, new = (0.25 + 0.7 * (lift * truth + (1 - lift) * rng.random(300)) for lift in (0.0, 0.3))
    return {"truth": truth, "old": np.where(flagged, old, 0.1), "new": np.where(flagged, new, 0.1)}


@pytest.mark.parametrize(
    ("report", "words"),
    [("appendix", "(AUC) than old. The difference"), ("standard", "new is better than old on ROC AUC")],
)
def test_a_tie_is_followed_by_a_shown_difference_in_auc(tmp_path, report, words):
    models, settings = dict.fromkeys(MODELS, "score"), {"report": report} if report == "appendix" else {}
    results = evaluate(tmp_path, risks_of_two(), models, priority=["recall"], threshold=0.2, **settings)
    assert words in text_of(results).split("In secondary comparisons")[1][:150]


def test_net_benefit_is_compared_in_pairs(tmp_path):
    table, settings = risks_of_two(), {"report": "appendix", "study": {"risks": [0.5]}}
    results = evaluate(tmp_path, table, dict.fromkeys(MODELS, "score"), threshold=0.2, **settings)
    gains = ((table["new"] >= 0.5) * 1 - (table["old"] >= 0.5)) * (2 * table["truth"] - 1)
    reach = 1.96 * gains.std() / np.sqrt(len(gains))
    (row,) = results.detail.pairs[0].net_benefit
    assert row.difference.value == pytest.approx(gains.mean())
    assert row.difference.limits == pytest.approx((gains.mean() - reach, gains.mean() + reach), abs=0.006)


def test_targets_prevalences_and_reasons_are_each_told_apart(tmp_path):
    tables = {
        "a": two_models((180, 5, 5, 10), (20, 10, 10, 160)),
        "b": two_models((20, 0, 0, 0), (20, 0, 0, 0)),
    }
    table = {key: tables["a"][key] + tables["b"][key] for key in tables["a"]}
    table["site"] = [name for name, own in tables.items() for _ in own["truth"]]
    require = [{"metric": "recall", "target": 0.8}, {"metric": "recall", "max_drop": 0.1}]
    settings = {"priority": ["recall", "npv"], "slices": ["site"], "prevalence": 0.1, "require": require}
    results = evaluate(tmp_path, table, MODELS, report="appendix", **settings)
    text = text_of(results)
    assert re.search(
        r"\(≥80%\) and sensitivity \(at most 10\spercentage points worse than old\) were met", text
    )
    assert "For old, at the observed prevalence," in text
    assert "because for" not in text
    summary = visible_text(Document(results).environment.get_template("summary.html").render())
    assert re.search(r"new: sensitivity \(at most 10\s.*worse\) ?: met", summary)


def test_the_box_gives_the_studied_models_figures_and_targets_though_the_baseline_wins(tmp_path):
    tables = {
        "a": two_models((380, 15, 0, 5), (20, 10, 10, 360)),
        "b": two_models((2, 10, 0, 8), (2, 1, 1, 36)),
    }
    table = {key: tables["a"][key] + tables["b"][key] for key in tables["a"]}
    table["site"] = [name for name, own in tables.items() for _ in own["truth"]]
    table = {key: own + ([""] * 86 if key == "truth" else own[::10]) for key, own in table.items()}
    require = [{"metric": "recall", "target": 0.7, "model": "new"}, {"metric": "coverage", "target": 0.85}]
    settings = {"priority": ["recall"], "slices": ["site"], "require": require, "missing": "drop"}
    results = evaluate(tmp_path, table, MODELS, report="appendix", **settings)
    box = visible_text(module(results, "appendix/box.html").box())
    assert "For new, in that subgroup it was 10.0% (2/20" in box
    assert "against a target of ≥70%" in box
    assert "Of 946 cases, 86 (9.1%) were excluded for lack of a reference standard result" in box


def test_a_withdrawn_pass_and_a_margin_are_given_with_their_figures(tmp_path):
    rng = np.random.default_rng(0)
    truth = np.arange(300) % 2
    old, new = (np.clip(0.35 + 0.3 * truth + rng.normal(0, sd, 300), 0, 1).round(2) for sd in (0.1, 0.2))
    new[-2:] = 1, 0
    table = {"truth": truth, "old": old, "new": [""] * 40 + [*new[40:]]}
    require = [{"metric": "roc_auc", "target": 0.7}, {"metric": "recall", "max_drop": 0.01}]
    settings = {"priority": ["recall", "brier"], "threshold": 0.5, "require": require, "missing": "drop"}
    results = evaluate(tmp_path, table, {"old": "score", "new": "score"}, report="appendix", **settings)
    box, text = visible_text(module(results, "appendix/box.html").box()), text_of(results)
    assert "against a target of ≥0.7. In a sensitivity analysis" in box
    assert re.search(r"non-inferiority to old in sensitivity \(margin, 1\spercentage", text)
    assert re.search(r"Difference from old in sensitivity\W+−\d", text)
    assert f"fitted with {np.isin(new[40:], (0, 1)).sum()} predicted probabilities of 0 or 1" in text
    assert "Log loss is infinite" in text


def by_site(tmp_path, sites, **settings):
    tables = [table | {"site": [name] * len(table["truth"])} for name, table in sites.items()]
    table = {column: [cell for own in tables for cell in own[column]] for column in tables[0]}
    results = evaluate(
        tmp_path, table, MODELS, report="appendix", priority=["recall"], slices=["site"], **settings
    )
    return results, visible_text(module(results, "appendix/box.html").box())


@pytest.mark.parametrize(("lost", "is_told"), [(20, True), (1, False)])
def test_a_loss_in_a_subgroup_is_told_beside_non_inferiority(tmp_path, lost, is_told):
    negatives = (10, 5, 5, 180)
    sites = {
        "a": two_models((170, lost, 0, 2), negatives),
        "b": two_models((60, 2, lost + 8, 40), negatives),
    }
    results, box = by_site(tmp_path, sites, require=[{"metric": "recall", "max_drop": 0.05}])
    loss = "was lower than for old in the site a subgroup (88.5% versus 99.0%; difference, −10.4"
    assert text_of(results).count(loss) == 2 * is_told
    assert ("for interaction" in box) == is_told
    assert "so non-inferiority was shown" in box
    assert "equivalence" not in box


def test_figures_that_follow_other_subgroups_name_their_own(tmp_path):
    negatives = (10, 5, 5, 180)
    sites = {
        "a": two_models((700, 5, 205, 10), negatives),
        "b": two_models((73, 3, 1, 23), negatives),
        "c": two_models((9, 0, 0, 1), negatives),
    }
    _, box = by_site(tmp_path, sites, require=[{"metric": "recall", "target": 0.8, "model": "new"}])
    after = box.partition("in the site c subgroup")[2]
    assert "in the site b subgroup was" in after
    assert "that subgroup" not in after


def test_the_box_compares_models_on_the_cases_that_both_answered(tmp_path):
    table = two_models((100, 0, 40, 20), (10, 5, 5, 180))
    table = {"truth": [*table["truth"]], "old": [*table["old"]], "new": [*table["new"]]}
    for column, cell in {"truth": table["truth"][0], "old": table["old"][-1], "new": ""}.items():
        table[column] += [cell] * 40
    results = evaluate(tmp_path, table, MODELS, report="appendix", priority=["recall"], missing="drop")
    box = visible_text(module(results, "appendix/box.html").box())
    assert "was 62.5% for old and 87.5% for new; the difference (new minus old) was +25.0" in box
    assert "100/200" not in box
    assert "for specificity." not in text_of(results).partition("Pairs are")[2][:60]


def test_a_number_does_not_run_into_its_variable(tmp_path):
    sites = {name: two_models((20, 3, 1, 6), (5, 3, 2, 20)) for name in "01"}
    results, _ = by_site(tmp_path, sites, study={"characteristics": {"site": "Children under 6"}})
    said = visible_text(module(results, "appendix/paper.html").subgroup("site", "1"))
    assert said == "in cases with children under 6 recorded as 1"
