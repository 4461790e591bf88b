"""Laws over seeded random designs: the sentences agree with results.json, and no trick buys a pass."""

import json
import re

import numpy as np
import pandas as pd
import pytest

from reportgen import pipeline
from reportgen.config import config_from
from reportgen.metrics import PRESETS
from reportgen.render.document import Document
from tests.support.seeds import seeds
from tests.support.studies import body_of, visible_text
from tests.test_cases import section_text

NUMBER = r"[−+]?[\d,]+(?:\.\d+)?%?"
OPENING = r"(?: percentage)?(?: points?)? \((?:[\d,/]+; )?95% (?:CI|confidence interval \[CI\])"
WITH_INTERVAL = re.compile(rf"({NUMBER}){OPENING} ({NUMBER}) to ({NUMBER})")
# The words by which Methods names each kind of interval.
NAMED_BY = {
    "Clopper–Pearson": "clopper-pearson",
    "Dirichlet draws of the confusion matrix": "jeffreys",
    "DeLong's (?!variance (is|was) zero)": "delong",
    "Newcombe's score interval": "newcombe",
    "Tango": "tango",
    "the logit method": "prevalence-logit",
    "the log method": "log-ratio",
}


def design(seed):
    """A table and its settings. Every kind of report is drawn but the nightly, which has no design."""
    random = np.random.default_rng(seed)

    def pick(*options):
        return options[random.integers(len(options))]

    classes, rows, models = pick(2, 2, 2, 3, 5), pick(40, 150, 400), pick(1, 1, 2, 3)
    cluster = np.arange(rows) // pick(1, 2, 4)
    truth = random.choice(classes, rows, p=random.dirichlet(np.full(classes, 8)))[cluster]
    table = pd.DataFrame({"truth": truth, "site": random.choice(["x", "y"], rows), "cluster": cluster})
    table = table.assign(weight=random.choice([1, 2, 5], rows), fold=cluster % pick(3, 10))
    outputs, has_scores = {}, random.random() < 0.6
    for name in "ABC"[:models]:
        powers = np.exp(random.normal(size=(rows, classes)) + pick(1, 2, 3) * np.eye(classes)[truth])
        scores = (powers / powers.sum(1, keepdims=True)).round(4)
        if has_scores:
            table[[f"{name}{k}" for k in range(classes)]] = scores
            outputs[name] = {"scores": {k: f"{name}{k}" for k in range(classes)}}
        else:
            table[name] = np.where(random.random(rows) < pick(0, 0, 0.1), "unsure", scores.argmax(1))
            outputs[name] = {"predicted": name}
    presets = [
        name
        for name in PRESETS
        if name not in ("cost", "grading") and (has_scores or name not in ("ranking", "risk"))
    ]
    settings = {
        "report": pick("standard", "appendix", "appendix", "release"),
        "priority": pick(*presets),
        "classes": list(range(classes)),
        "abstain": "unsure",
        "columns": {role: role for role in ("cluster", "weight", "fold") if random.random() < 0.3},
        "slices": pick([], ["site"]),
        "require": pick([], [{"metric": pick("recall", "f1", "accuracy"), "target": pick(0.5, 0.7, 0.9)}]),
    }
    if classes == 2 and random.random() < 0.3:
        settings["prevalence"] = pick(0.02, 0.2)
    return table, outputs, settings


def evaluated(folder, table, outputs, settings):
    table.to_csv(file := folder / "study.csv", index=False)
    predictions = {name: {"file": file, "columns": columns} for name, columns in outputs.items()}
    return pipeline.evaluate(config_from(settings | {"predictions": predictions}))[1]


def records(value, key=None):
    """Every mapping in results.json, with the key that it stands under."""
    if isinstance(value, dict):
        yield key, value
        for name, part in value.items():
            yield from records(part, name)
    elif isinstance(value, list):
        for part in value:
            yield from records(part, key)


def is_printed_as(value, text, scale=1):
    digits = len(text.rstrip("%").partition(".")[2])
    number = float(text.rstrip("%").replace("−", "-").replace(",", ""))
    # A limit is never rounded onto a requirement, so a last digit may be off by one.
    return value is not None and abs(value * (100 if "%" in text else scale) - number) <= 1.001 * 10**-digits


def is_among(printed, stored):
    for _, record in records(stored):
        if "low" not in record or isinstance(record["low"], list):
            continue
        value, low, high = record.get("value", record.get("difference")), record["low"], record["high"]
        readings = [((value, low, high), 1)]
        if "difference" in record and None not in (value, low, high):  # in points, and either way round
            readings = [
                (own, scale) for own in ((value, low, high), (-value, -high, -low)) for scale in (1, 100)
            ]
        if any(all(map(is_printed_as, own, printed, [scale] * 3)) for own, scale in readings):
            return True
    return False


@pytest.mark.parametrize("seed", seeds(60))
def test_the_sentences_agree_with_the_results(seed, tmp_path):
    results = evaluated(tmp_path, *design(seed))
    stored, page, report = json.loads(results.to_json()), body_of(results), Document(results).report
    box = visible_text(re.search(r'<div class="verdict.*?</div>', page, re.DOTALL)[0])
    paragraphs = section_text(page, "Results") if report.settings.report == "appendix" else ""
    assert [
        found for found in WITH_INTERVAL.findall(f"{box} {paragraphs}") if not is_among(found, stored)
    ] == []

    for model in stored["models"] if paragraphs else ():
        own = paragraphs.partition(f"For {model['name']},")[2] if report.several else paragraphs
        for name in stored["priority"]["metrics"]:
            word = rf"(?i)(?<!\w)(?<!balanced ){re.escape(report.word(name))}"
            says = rf"{word} was ({NUMBER}|not estimable)"
            in_use = (model["at_prevalence"] or model)["metrics"].get(name, {"value": None})
            printed = re.findall(says, own)[:2]
            assert any(is_printed_as(in_use["value"], text) for text in printed if text[0] != "n") or (
                in_use["value"] is None and printed
            ), name

    methods = section_text(page, "Methods") or section_text(page, "Methods and provenance")
    ran = {record["method"] for _, record in records(stored) if record.get("method")}
    shown = {model.shown(name).method for model in report.featured for name in report.priority.metrics}
    if report.is_release and not report.shows("all_metrics"):  # the methods come with that table
        shown = set()
    for words, method in NAMED_BY.items():
        assert not re.search(words, methods) or any(method in each for each in ran), words
        assert re.search(words, methods) or method not in shown, words
    # An undeclared column is searched, under its own name.
    methods = re.sub(r"(Weak groups were|No other column was) searched[^.]*\.", "", methods)
    for words, is_used in (("cluster", "cluster"), ("sampling weights", "weight"), ("cross-valid", "fold")):
        assert (words in methods.lower()) == (is_used in report.settings.columns), words


def gated(seed):
    """A design with clusters whose gates lie near the edge of being met."""
    table, outputs, settings = design(seed)
    metric = ["recall", "accuracy", "f1"][seed % 3]
    gates = [{"metric": metric, "target": target} for target in np.arange(0.5, 1, 0.05).round(2).tolist()]
    gates += [{"metric": metric, "max_drop": drop} for drop in (0.02, 0.05, 0.1, 0.2) if len(outputs) > 1]
    return table, outputs, settings | {"require": gates, "report": "standard", "slices": []}


def newly_met(before, after):
    pairs = zip(before.requirements, after.requirements, strict=True)
    return [
        (new.model, new.metric, new.target, new.max_drop)
        for old, new in pairs
        if old.outcome != "met" == new.outcome
    ]


@pytest.mark.parametrize("seed", seeds(25, first=100))
def test_copying_each_clusters_rows_buys_no_pass(seed, tmp_path):
    table, outputs, settings = gated(seed)
    settings["columns"] |= {"cluster": "cluster"}
    before = evaluated(tmp_path, table, outputs, settings)
    assert newly_met(before, evaluated(tmp_path, pd.concat([table] * 8), outputs, settings)) == []


@pytest.mark.parametrize("seed", seeds(30, first=200))
def test_withholding_wrong_answers_buys_no_pass(seed, tmp_path):
    table, outputs, settings = gated(seed)
    for name, columns in outputs.items():
        if "scores" in columns:
            table[name] = table[list(columns["scores"].values())].to_numpy().argmax(1).astype(str)
    outputs, settings["priority"] = {name: {"predicted": name} for name in outputs}, "balanced"
    table = table[(table[list(outputs)] != "unsure").all(axis=1)].copy()
    before, last = evaluated(tmp_path, table, outputs, settings), list(outputs)[-1]
    is_withheld = np.random.default_rng(seed).random(len(table)) < [0.3, 0.7, 1][seed % 3]
    table.loc[is_withheld & (table[last] != table.truth.astype(str)), last] = "unsure"
    assert newly_met(before, evaluated(tmp_path, table, outputs, settings)) == []
