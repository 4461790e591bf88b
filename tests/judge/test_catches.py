"""Which warnings reach the box, what it tells its reader to do, and that every output says the same."""

import json
from xml.etree import ElementTree

import numpy as np
import pytest

from reportgen import ReportgenError, pipeline
from reportgen.config import config_from
from reportgen.judge.statements import steps
from reportgen.judge.statements.remedy import ThinlySampled, reading_fails, remedy
from reportgen.render.document import Document
from reportgen.render.formats import Source, write
from reportgen.render.formats.blocks import Box
from reportgen.render.formats.markdown import to_markdown
from reportgen.render.formats.parse import parse_blocks
from reportgen.results.document import Results
from reportgen.results.stored import attached_copy
from tests.support.random_studies import random_study
from tests.support.seeds import seeds
from tests.support.studies import codes, evaluate, headline_of, outcomes, text_of, two_models, visible_text

LABELS = {"old": "predicted", "new": "predicted"}
SCORES = {"old": "score", "new": "score"}


def risks(slope=1.0, n=3000):
    """Calibrated probabilities, made too extreme by a slope above 1."""
    rng = np.random.default_rng(0)
    logit = rng.normal(0, 2, n)
    truth = (rng.random(n) < 1 / (1 + np.exp(-logit))).astype(int)
    return {"truth": truth, "score": 1 / (1 + np.exp(-slope * logit))}


def two_sites(found_of_400):
    strong, weak = outcomes(1980, 100, 20, 1900), outcomes(found_of_400, 20, 400 - found_of_400, 380)
    return {key: strong[key] + weak[key] for key in strong} | {"site": ["a"] * 4000 + ["b"] * 800}


def unknown_class(size):
    return {"truth": ["a", "b"] * 200 + ["c"] * size, "predicted": ["a", "b"] * 200 + ["a"] * size}


def in_folds(shift):
    table, fold = risks(), np.arange(3000) % 3
    return table | {"score": table["score"] + shift * fold, "fold": fold}


def patients_in_folds(per_patient):
    rows = np.arange(3000)
    return risks() | {"patient": rows // 3, "fold": rows // per_patient % 5}


ANSWERS = dict(zip(("truth", "score"), outcomes(180, 20, 20, 180).values(), strict=True))
RARE = outcomes(40, 10, 10, 940)
TUNED, BY_SITE = {"threshold": {"recall": 0.9}}, {"slices": ["site"], "require": {"recall": 0.9}}
FOLDS = {"priority": "ranking", "columns": {"fold": "fold"}}
GROUPED = {"priority": "ranking", "columns": {"fold": "fold", "cluster": "patient"}}
ON_ACCURACY = {"priority": ["accuracy"], "require": {"accuracy": 0.9}}


@pytest.mark.parametrize(
    ("table", "settings", "code", "is_catch"),
    [
        (risks(), TUNED, "threshold-from-test-data", True),
        (risks(), TUNED | {"priority": "ranking"}, "threshold-from-test-data", False),
        (risks(2), {"priority": "risk"}, "miscalibrated", True),
        (risks(2), {"priority": ["log_loss"]}, "miscalibrated", True),
        (risks(2), {"require": {"recall": 0.5}}, "miscalibrated", False),
        (RARE, {"priority": "overall"}, "accuracy-misleads", True),
        (RARE, {"require": {"accuracy": 0.9}}, "accuracy-misleads", True),
        (RARE, {"require": {"accuracy": 0.96}}, "accuracy-misleads", False),
        (outcomes(49, 100, 1, 850), {"require": {"recall": 0.8}}, "accuracy-misleads", False),
        (ANSWERS, {"priority": "ranking", "columns": {"score": "score"}}, "scores-are-answers", True),
        (ANSWERS, {"priority": ["f1", "auc"], "columns": {"score": "score"}}, "scores-are-answers", False),
        (outcomes(200, 0, 0, 200), {"require": {"recall": 0.9}}, "suspiciously-perfect", True),
        (two_sites(320), BY_SITE, "weak-slice", True),
        (two_sites(380), BY_SITE, "weak-slice", False),
        (
            two_sites(320),
            {"require": [{"metric": "recall", "target": 0.7, "in_each": "site"}]},
            "weak-slice",
            False,
        ),
        (unknown_class(9), ON_ACCURACY, "weak-class", True),
        (unknown_class(1), ON_ACCURACY, "weak-class", False),
        (outcomes(9, 9, 1, 81), {"require": {"recall": 0.8}, "judge": "estimate"}, "few-cases", True),
        (outcomes(20, 9, 0, 61), {"require": {"recall": 0.8}}, "few-cases", False),
        (in_folds(2), FOLDS, "folds-differ-in-scale", True),
        (patients_in_folds(1), GROUPED, "clusters-span-folds", True),
    ],
)
def test_a_warning_turns_the_box_amber_only_if_it_bears_on_the_decision(
    tmp_path, table, settings, code, is_catch
):
    results = evaluate(tmp_path, table, **settings)
    assert code in codes(results)
    assert (results.headline.tone == "amber", results.headline.finding) == (
        is_catch,
        code if is_catch else None,
    )
    if is_catch:
        box = headline_of(results)
        assert box.steps[0] == steps.ActOn(box.catch.finding)
        assert "Next step." in text_of(results)


@pytest.mark.parametrize(
    ("table", "settings"),
    [(in_folds(0), FOLDS), (patients_in_folds(3), GROUPED), (risks(), {"priority": "risk"})],
)
def test_a_sound_study_has_no_catch(tmp_path, table, settings):
    assert evaluate(tmp_path, table, **settings, require={"auc": 0.7}).headline.tone == "green"


def test_the_finding_that_withholds_the_verdict_leads_and_the_rest_are_only_named(tmp_path):
    results = evaluate(tmp_path, in_folds(0.3), columns={"fold": "fold"}, require={"recall": 0.8}, **TUNED)
    box = headline_of(results)
    assert (box.catch.finding.code, box.catch.link) == ("threshold-from-test-data", "because")
    assert "folds-differ-in-scale" in [finding.code for finding in box.catch.others]
    assert box.steps == [steps.ActOn(box.catch.finding)]


@pytest.mark.parametrize(
    ("require", "catch"),
    [([{"metric": "auc", "max_drop": 0.02}], "scores-are-answers"), ({"auc": 0.7}, None)],
)
def test_a_flawed_baseline_is_a_catch_only_to_a_gate_that_compares_with_it(tmp_path, require, catch):
    table = risks()
    table = {"truth": table["truth"], "old": table["score"].round(), "new": table["score"]}
    results = evaluate(tmp_path, table, SCORES, report="release", priority="ranking", require=require)
    assert (results.verdict, results.headline.finding) == ("met", catch)
    assert ("may ship" in text_of(results)) == (catch is None)


def test_a_beaten_models_own_flaw_is_no_catch(tmp_path):
    table = {"truth": risks()["truth"], "old": risks(3)["score"], "new": risks()["score"]}
    results = evaluate(tmp_path, table, SCORES, priority="risk")
    assert (codes(results)["miscalibrated"], results.headline.tone) == ("warning", "plain")


@pytest.mark.parametrize(
    ("review", "tone", "passes"),
    [
        ({}, "amber", True),
        ({"fail": True}, "amber", False),
        ({"fail": True, "accept": {"weak-slice": "Site b has <closed>."}}, "green", True),
    ],
)
def test_a_catch_may_fail_the_run_or_be_accepted(tmp_path, review, tone, passes):
    results = evaluate(tmp_path, two_sites(320), **BY_SITE, review=review)
    assert (results.verdict, results.headline.tone, results.passes) == ("met", tone, passes)
    for text in (text_of(results), Document(results).summary):
        assert ("Site b has <closed>." in text) == ("accept" in review)


def test_an_accepted_critical_finding_changes_nothing(tmp_path):
    accept = {"no-better-than-constant": "It is the dummy that checks the pipeline."}
    assert evaluate(tmp_path, outcomes(50, 50, 50, 50), review={"accept": accept}).headline.finding is None


@pytest.mark.parametrize(("found", "step"), [(140, steps.Settle), (100, steps.Improve)])
def test_a_verdict_short_of_a_pass_ends_with_what_to_do(tmp_path, found, step):
    results = evaluate(tmp_path, outcomes(found, 10, 200 - found, 190), require={"recall": 0.7})
    assert headline_of(results).steps == [step(results.requirements[0])]


@pytest.mark.parametrize(("unanswered", "fails"), [(200, True), (20, False)])
def test_the_reading_with_the_cases_left_out_may_fail_outright(tmp_path, unanswered, fails):
    table = outcomes(380, 20, 20, 380)
    table["predicted"][:unanswered] = ["?"] * unanswered
    (judged,) = evaluate(tmp_path, table, abstain="?", require={"recall": 0.88 - 0.06 * fails}).requirements
    assert (judged.detail.doubt, reading_fails(judged)) == ("selective", fails)


@pytest.mark.parametrize(("heavy_false_alarms", "is_thin"), [(False, True), (True, False)])
def test_thinly_sampled_cleared_cases_are_told_from_a_case_control_study(
    tmp_path, heavy_false_alarms, is_thin
):
    table = outcomes(60, 90, 0, 60) | {"w": [1] * 60 + [20 if heavy_false_alarms else 1] * 90 + [20] * 60}
    results = evaluate(tmp_path, table, columns={"weight": "w"}, require={"recall": 0.97})
    assert results.verdict == "inconclusive"
    assert (remedy(results, results.requirements[0]) == ThinlySampled(60, pytest.approx(20))) == is_thin


def test_each_requirement_gives_the_figures_that_were_judged(tmp_path):
    require = [{"metric": "recall", "target": 0.7}, {"metric": "recall", "max_drop": 0.02}]
    table = two_models((150, 5, 25, 20), (10, 0, 0, 190))
    stored = json.loads(evaluate(tmp_path, table, LABELS, report="release", require=require).to_json())
    level, change = ([judged[key] for key in ("value", "low", "high")] for judged in stored["requirements"])
    assert level == [stored["models"][1]["metrics"]["recall"][key] for key in ("value", "low", "high")]
    recall = next(c for c in stored["comparisons"] if c["metric"] == "recall")
    assert change == [pytest.approx(0.1), recall["low"], recall["high"]]


@pytest.mark.parametrize("seed", seeds(40))
def test_every_output_says_what_the_box_says(tmp_path, seed):
    settings = random_study(seed, tmp_path) | {"review": {"fail": seed % 2 == 0}}
    try:
        results = pipeline.evaluate(config_from(settings))[1]
    except ReportgenError:
        return
    document = Document(Results.model_validate_json(results.to_json()))
    source, box, tone = Source(document), document.report.headline, results.headline.tone
    page = document.environment.from_string("{{ report.headline | words }}").render()
    heading, *paragraphs = map(visible_text, page.replace("</h2>", "</p>").split("</p>")[:-1])
    suite = ElementTree.fromstring(write("junit", source)["junit.xml"])[0]
    card = write("model-card", source)["model-card.md"].decode()

    for lines in (document.summary, suite.findtext("system-out")):
        assert [" ".join(line.split()) for line in lines.split("\n")][: len(paragraphs) + 1] == [
            heading,
            *paragraphs,
        ]
    # An appendix words its own box for a journal; its model card has the plain one.
    blocks = parse_blocks(page) if settings.get("report") == "appendix" else source.blocks
    assert (
        to_markdown([block for block in blocks if isinstance(block, Box)][:1], source).split("\n")[0] in card
    )
    assert (suite.get("failures") == "0") == results.passes
    assert (tone == "red") == (
        results.verdict == "not_met" or any(f.severity == "critical" for f in results.findings)
    )
    assert tone != "green" or (results.verdict == "met" and not box.catch)
    assert "may ship" not in heading or tone == "green"
    assert tone in ("green", "plain") or paragraphs[-1].startswith("Next step.")


@pytest.mark.parametrize("report", ["standard", "release", "appendix"])
def test_the_value_of_an_unnamed_column_stays_out_of_what_is_published(tmp_path, report):
    table = two_sites(240)
    table["site"] = [{"a": "Northgate", "b": "Quarry"}[site] for site in table["site"]]
    results = evaluate(tmp_path, table, report=report, require={"recall": 0.9})
    source = Source(Document(results))
    published = [*write("junit", source).values(), *write("model-card", source).values()]
    published += [attached_copy(results)]
    assert not any(b"Quarry" in file for file in published)
    assert "Quarry" in source.document.summary
    assert ("Quarry" in text_of(results)) == (b"Quarry" in results.to_json()) == (report == "standard")
    assert results.headline.finding == (None if report == "appendix" else "hidden-weak-group")
