"""Which model is chosen, which tests are corrected together, and what is said of them."""

import re

import numpy as np
import pytest
from scipy.special import expit
from statsmodels.stats.multitest import multipletests

from reportgen import pipeline
from reportgen.config import config_from
from reportgen.render.comparison_view import ComparisonView
from reportgen.render.view import ReportView
from tests.support.seeds import seeds
from tests.support.studies import body_of, evaluate, text_of, visible_text, write_table


def views(results):
    report = ReportView(results)
    return report, ComparisonView(report)


def answers(found, false_alarms, n=400):
    """Of n positives and then n negatives."""
    return np.r_[np.arange(n) < found, np.arange(n) < false_alarms].astype(int)


def gated(folder, report, **models):
    table = {"truth": np.repeat([1, 0], 400), **models}
    require = [{"metric": "specificity", "target": 0.8}]
    return evaluate(folder, table, dict.fromkeys(models, "predicted"), report=report, require=require)


@pytest.mark.parametrize("report", ["standard", "appendix", "release"])
@pytest.mark.parametrize(("false_alarms", "outcome"), [(200, "not_met"), (78, "inconclusive")])
def test_a_model_that_misses_a_requirement_is_not_chosen_while_another_meets_it(
    tmp_path, report, false_alarms, outcome
):
    models = {"prod": answers(280, 20), "a": answers(330, 20), "b": answers(395, false_alarms)}
    results = gated(tmp_path, report, **models)
    for choice in results.detail.choices:
        assert choice.ruled_out == {"b": outcome}
        assert "b" not in (*choice.remaining, *choice.beaten)
    assert results.detail.choices[0].remaining == ["a"]
    assert views(results)[0].focus.name == "a"


def test_the_passing_candidate_is_described_even_if_the_baseline_beats_it(tmp_path):
    results = gated(tmp_path, "release", prod=answers(360, 20), a=answers(300, 20), b=answers(395, 200))
    assert results.detail.choices[0].remaining == ["prod"]
    assert views(results)[0].focus.name == "a"
    assert "a minus prod is −15.0 points" in text_of(results)


@pytest.mark.parametrize(
    ("false_alarms", "ruled_out", "chosen"),
    [((78, 200), {"b": "not_met"}, "a"), ((200, 200), {}, "b"), ((20, 20), {}, "b")],
)
def test_only_a_better_verdict_rules_a_model_out(tmp_path, false_alarms, ruled_out, chosen):
    results = gated(tmp_path, "standard", a=answers(300, false_alarms[0]), b=answers(395, false_alarms[1]))
    choice = results.detail.choices[0]
    assert (choice.ruled_out, choice.remaining) == (ruled_out, [chosen])


def scored_table(noises, n=500, seed=0):
    rng = np.random.default_rng(seed)
    logit = rng.normal(0, 2, n)
    truth = (rng.random(n) < expit(logit)).astype(int)
    return {"truth": truth} | {f"m{i}": expit(logit + rng.normal(0, sd, n)) for i, sd in enumerate(noises)}


def scored(folder, table, **settings):
    return evaluate(folder, table, {name: "score" for name in table if name[0] == "m"}, **settings)


def test_an_untested_difference_is_in_no_family(tmp_path):
    settings = {"priority": ["auc", "recall", "specificity"], "threshold": {"maximize": "youden"}}
    found = {c.metric: c for c in scored(tmp_path, scored_table([1, 0.5]), **settings).comparisons}
    assert (found["roc_auc"].detail.holm_p, found["roc_auc"].detail.tests) == (found["roc_auc"].p_value, 1)
    assert (found["recall"].detail.holm_p, found["recall"].detail.family) == (None, None)


def test_an_appendix_corrects_its_lead_metric_only_across_models(tmp_path):
    results = scored(
        tmp_path, scored_table([1, 0.5, 2]), priority=["recall", "specificity"], report="appendix"
    )
    for family, metrics in (("primary", {"recall"}), ("secondary", {"specificity", "roc_auc"})):
        members = [c for c in results.comparisons if c.detail.family == family]
        assert {c.metric for c in members} == metrics
        expected = multipletests([c.p_value for c in members], method="holm")[1]
        assert [c.detail.holm_p for c in members] == pytest.approx(expected)


@pytest.mark.parametrize(("report", "remaining"), [("standard", ["new"]), ("appendix", ["old", "new"])])
def test_a_secondary_comparison_names_no_winner_in_an_appendix(tmp_path, report, remaining):
    table = {"truth": np.repeat([1, 0], 400), "old": answers(300, 90), "new": answers(301, 20)}
    results = evaluate(tmp_path, table, {"old": "predicted", "new": "predicted"}, report=report)
    assert results.detail.choices[0].remaining == remaining
    said = "In secondary comparisons, new had higher specificity and"
    assert (said in text_of(results)) == (report == "appendix")


@pytest.mark.parametrize("report", ["standard", "appendix"])
def test_another_priority_picks_what_a_report_with_that_priority_picks(tmp_path, report):
    table = scored_table([1.5, 0.2, 0.9])
    picks = {c.priority: c for c in scored(tmp_path, table, report=report).detail.choices}
    for priority in ("balanced", "ranking", "risk"):
        results = scored(tmp_path, table, report=report, priority=priority)
        assert results.detail.choices[0] == picks[priority]
        printed = [*views(results)[1].comparisons, *views(results)[1].among_others]
        assert picks[priority].beaten
        assert all(comparison in printed for comparison in picks[priority].beaten.values())


def with_slopes(*slopes, n=4000):
    rng = np.random.default_rng(1)
    logit = rng.normal(0, 2, n)
    table = {"truth": (rng.random(n) < expit(logit)).astype(int), "site": np.resize(["a", "b"], n)}
    return table | {f"m{i}": expit(logit / slope) for i, slope in enumerate(slopes)}


@pytest.mark.parametrize(
    ("slopes", "remaining", "reading"),
    [
        ((1, 1.8), ["m0"], "worse"),
        ((1, 0.5), ["m0"], "worse"),
        ((1.8, 1.2), ["m1"], "better"),
        ((0.5, 1.1), ["m1"], "better"),
        ((0.9, 1.7), ["m0"], "worse"),
        ((0.7, 1.3), ["m0", "m1"], "unclear"),
    ],
)
def test_further_from_the_ideal_is_worse(tmp_path, slopes, remaining, reading):
    results = scored(tmp_path, with_slopes(*slopes), priority=["calibration_slope"], slices=["site"])
    versus = views(results)[1]
    assert versus.choice.remaining == remaining
    assert [versus.reading(c) for c in versus.comparisons] == [reading]
    assert {s.value for s in versus.shifts if s.shown} == ({"a", "b"} if reading == "worse" else set())


def test_a_group_that_was_not_compared_gets_no_reassurance(tmp_path):
    table = {"truth": np.repeat([1, 0], 400), "old": answers(300, 20), "new": answers(350, 20)}
    table["site"] = ["a"] * 700 + ["b"] * 100
    models = {"old": "predicted", "new": "predicted"}
    results = evaluate(tmp_path, table, models, slices=["site"], priority=["recall", "auc"])
    versus = views(results)[1]
    assert versus.compared_in_parts == ["recall"]
    missing = {metric: [p.value for p in parts] for metric, parts in versus.not_compared_in_parts.items()}
    assert missing == {"recall": ["b"], "roc_auc": ["a", "b"]}
    assert "Recall could not be compared where site is “b”" in text_of(results)


def random_comparison(seed, folder):
    """Two to seven models of unequal skill, which differ too in what they give and what they answer."""
    rng = np.random.default_rng(seed)

    def pick(*options):
        return options[rng.integers(len(options))]

    n = pick(40, 300, 600)
    table = scored_table(rng.choice([0.1, 0.7, 1.5, 4], pick(2, 3, 3, 4, 5, 7)), n, seed)
    models = {}
    for name in list(table)[1:]:
        role = pick("score", "score", "predicted")
        if role == "predicted":
            labels = (table[name] > pick(0.3, 0.5, 0.7)).astype(int).astype(str)
            table[name] = np.where(rng.random(n) < pick(0, 0, 0, 0.3, 0.3, 1), "unsure", labels)
        models[name] = {"file": str(folder / "study.csv"), "columns": {role: name}}
    write_table(folder / "study.csv", table | {"id": range(n), "site": rng.choice(["x", "y"], n)})
    settings = {
        "predictions": models,
        "abstain": "unsure",
        "report": pick("standard", "appendix", "release"),
        "baseline": pick(*models),
        "priority": pick("screening", "balanced", "ranking", "risk", ["calibration_slope", "mcc"]),
        "require": pick([], [], [{"metric": "recall", "target": 0.7}], [{"metric": "f1", "max_drop": 0.1}]),
    }
    return settings | pick({}, {}, {"match": "none"}, {"slices": ["site"]}, {"prevalence": 0.1})


def rows_of(body, key):
    table = re.search(rf'data-table="{key}">.*?<tbody>(.*?)</tbody>', body, re.DOTALL)
    rows = re.findall(r"<tr>(.*?)</tr>", table[1], re.DOTALL) if table else []
    return [[visible_text(cell) for cell in re.findall(r"<t[hd].*?</t[hd]>", row, re.DOTALL)] for row in rows]


def in_an_appendix(body):
    table = re.search(r'data-table="differences">(.*?)</table>', body, re.DOTALL)[1]
    head, *rows = (
        [visible_text(cell) for cell in re.findall(r"<t[hd]\b.*?</t[hd]>", row, re.DOTALL)]
        for row in re.findall(r"<tr\b.*?</tr>", table, re.DOTALL)
    )
    column = next(place for place, title in enumerate(head) if title.startswith("Difference"))
    pair = re.findall(r"(m\d) minus (m\d)", visible_text(table))
    for row in rows:
        if len(row) == 1:
            pair = [row[0].split(" versus ")]
        else:
            yield *pair[0], row[0].lower(), row[column].split()[0]


def tabulated(body, report):
    """The model, the model subtracted, the metric's word and the difference, as each table prints them."""
    if report.is_appendix:
        yield from in_an_appendix(body)
        return
    others = [model.name for model in report.models if model is not report.baseline]
    for row in rows_of(body, "differences"):
        yield (row[1] if others[1:] else others[0]), report.baseline.name, row[0].lower(), row[-4].split()[0]
    for row in (*rows_of(body, "other-pairs"), *rows_of(body, "picks")):
        yield *row[-5].split(" minus "), row[-6].lower(), row[-4].split()[0]


def directions_in(text, report):
    """The model, the metric's word and the direction of each difference from the baseline that is claimed."""
    found = set()
    for claim in re.findall(rf"Compared with {report.baseline.name}, (.*?)\.(?: |$)", text):
        subject, verb, rest = re.split(" (had|was) ", claim, maxsplit=1)
        for way, listed in re.findall(r"(higher|lower) (?:for )?(.*?)(?:, and |$)", rest):
            for item in re.split(", | and ", listed):
                found.add((subject, item, way) if verb == "had" else (item, subject, way))
    return found


NUMBER = r"([+−]?[\d.,]*\d)"


@pytest.mark.parametrize("seed", seeds(30))
def test_each_difference_in_a_sentence_is_that_pairs_and_is_in_a_table(tmp_path, seed):
    results = pipeline.evaluate(config_from(random_comparison(seed, tmp_path)))[1]
    body, (report, versus) = body_of(results), views(results)
    rows = set(tabulated(body, report))
    metric_of = {report.word(name).lower(): name for name in report.models[0].metrics}
    for model, other, word, printed in rows:
        comparison = versus.between(model, other, metric_of[word])
        is_turned = (comparison.model, comparison.baseline) != (model, other)
        assert not is_turned or (report.is_appendix and versus.choice.remaining == [model])
        number = float(printed.replace("−", "-").replace(",", ""))
        factor = 100 if report.scale(comparison.metric).metric.percent else 1
        factor *= -1 if is_turned else 1
        assert number == pytest.approx(factor * comparison.difference, abs=0.051, rel=0.01)

    box = re.search(r'<div class="verdict.*?</div>', body, re.DOTALL)[0]
    box, _, after = box.partition('<p class="baseline">')
    box, told = visible_text(box), report.headline.against_baseline
    difference = rf"(m\d) minus (m\d)(?: is|\)[^.]*? was) {NUMBER}"
    changes = [*(c for c, _ in told.leads), *told.losses] if told else []
    for c, (model, other, size) in zip(changes, re.findall(difference, visible_text(after)), strict=True):
        assert (model, other, report.word(c.metric).lower(), size) in rows
    primary, _, secondary = box.partition("In secondary comparisons")
    for name, model, other, size in re.findall(rf"difference in ([^(]+) \({difference}", secondary):
        assert (model, other, name.lower(), size) in rows
    named = re.findall(difference, primary)
    deciding = versus.deciding(versus.choice)
    word = report.word(deciding.metric if deciding else report.lead).lower()
    assert {(model, other, word, size) for model, other, size in named} <= rows
    if deciding:
        pair = [deciding.model, deciding.baseline]
        if report.is_appendix:
            pair.sort(key=lambda name: name != versus.choice.remaining[0])
        assert [list(found[:2]) for found in named] == [pair]
        assert versus.favoured(deciding) == versus.choice.remaining[0]

    if report.is_appendix:
        said = visible_text(re.search(r'id="comparison">.*?<p>(.*?)</p>', body, re.DOTALL)[1])
        shown = [c for c in versus.comparisons if versus.favoured(c) and c.detail.distance_p is None]
        is_of_two = len(report.models) == 2
        assert directions_in(said, report) == {
            (c.model, report.word(c.metric), "higher" if c.difference > 0 else "lower")
            for c in shown
            if is_of_two or c.metric == versus.metrics[0]
        }

    picks = rows_of(body, "picks")
    for row in rows_of(body, "priorities"):
        if won := re.fullmatch(r"(m\d) on (.*)", row[-1]):
            assert [row[0].split()[0], won[2], won[1]] in [[pick[0], pick[1], pick[-1]] for pick in picks]
    for comparison in versus.choice.beaten.values():
        assert comparison in (*versus.comparisons, *versus.among_others)
