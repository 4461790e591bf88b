"""`min_cases` and `advisory`."""

from xml.etree import ElementTree

import pytest
import yaml

from reportgen.judge.statements.gates import AdvisoriesUnmet, PoolTinyGroups
from tests.judge.test_gaps import groups, judged
from tests.support.reports import report_of
from tests.support.studies import evaluate, headline_of, outcomes, text_of, two_models, write_table

EACH = {"metric": "recall", "target": 0.8, "in_each": "group"}
POOLED = EACH | {"min_cases": 30}
LARGE = {"a": (190, 9, 10, 191), "b": (95, 5, 5, 95)}
ADVISORY = {"metric": "precision", "target": 0.95, "advisory": True}
MODELS = {"old": "predicted", "new": "predicted"}


def counts(results):
    return {r.slice.value: (r.detail.estimate.detail.hits, r.pooled) for r in results.requirements}


def test_small_groups_are_judged_together(tmp_path):
    table = groups(**LARGE, **dict.fromkeys("cdef", (10, 0, 0, 10)))
    assert PoolTinyGroups(4, 30) in headline_of(judged(tmp_path, table, EACH)).steps
    results = judged(tmp_path, table, POOLED)
    assert counts(results) == {"a": (190, None), "b": (95, None), "(pooled)": (40, list("cdef"))}
    assert (results.headline.tone, len(results.models[0].slices)) == ("green", 6)


def test_a_lone_tiny_group_joins_the_next_smallest_which_is_still_judged(tmp_path):
    results = judged(tmp_path, groups(**LARGE, c=(2, 0, 0, 1)), POOLED)
    assert counts(results) == {"a": (190, None), "b": (95, None), "(pooled)": (97, ["c", "b"])}
    assert results.verdict == "met"


def test_a_pool_can_fail(tmp_path):
    assert (
        judged(tmp_path, groups(**LARGE, **dict.fromkeys("cdef", (5, 0, 5, 9))), POOLED).verdict == "not_met"
    )


def test_the_box_names_a_pooled_group_that_fails_on_its_own(tmp_path):
    table = groups(a=(1950, 9, 50, 1991), b=(980, 5, 20, 995), c=(0, 0, 6, 4))
    (aside,) = (own for own in headline_of(judged(tmp_path, table, POOLED)).asides if own.kind() == "pooled")
    assert [group.value for group in aside.short] == ["c"]


def test_pooling_is_not_suggested_while_a_large_group_is_unsettled(tmp_path):
    results = judged(tmp_path, groups(**LARGE, c=(2, 0, 0, 1), d=(82, 5, 18, 95)), EACH)
    assert not any(isinstance(step, PoolTinyGroups) for step in headline_of(results).steps)


@pytest.mark.parametrize("metric", ["recall", "coverage"])
def test_a_drop_is_judged_in_the_pool(tmp_path, metric):
    table = two_models((380, 20, 0, 0), (0, 0, 0, 400))
    table["group"] = ["a"] * 360 + ["b", "c"] * 20 + ["a"] * 400
    gate = {"metric": metric, "max_drop": 0.1, "in_each": "group", "min_cases": 30}
    pooled = evaluate(tmp_path, table, MODELS, require=[gate]).requirements[-1]
    assert (pooled.pooled, pooled.detail.comparison.detail.size) == (["b", "c"], 40)
    assert pooled.value == (-0.5 if metric == "recall" else 0)


def test_unanswered_cases_count_against_a_pool(tmp_path):
    table = groups(**LARGE, **dict.fromkeys("cdef", (10, 0, 0, 5)))
    table = {key: (*table[key], x) for key, x in zip(table, ("c", 1, "unsure", 12), strict=True)}
    pooled = judged(tmp_path, table, POOLED, abstain="unsure").requirements[-1]
    assert (pooled.outcome, pooled.detail.reading.estimate.value) == ("inconclusive", 40 / 52)


@pytest.mark.parametrize("report", ["standard", "release", "appendix"])
def test_a_failed_advisory_is_told_but_decides_nothing(tmp_path, report):
    require = [{"recall": 0.8}, ADVISORY]
    results = evaluate(
        tmp_path, outcomes(190, 60, 10, 740), require=require, report=report, review={"fail": True}
    )
    assert [(r.advisory, r.outcome) for r in results.requirements] == [(False, "met"), (True, "not_met")]
    assert (results.verdict, results.headline.tone, results.passes) == ("met", "green", True)
    assert headline_of(results).asides == [AdvisoriesUnmet(results.requirements[1:])]
    assert "advisory" in text_of(results)


@pytest.mark.parametrize("report", ["standard", "release"])
def test_advisories_alone_give_no_verdict_and_rule_out_no_model(tmp_path, report):
    table = two_models((100, 0, 90, 10), (0, 0, 60, 740))
    results = evaluate(tmp_path, table, MODELS, require=[ADVISORY], report=report)
    assert (results.verdict, results.passes, results.detail.choices[0].remaining) == (None, True, ["new"])
    assert "outside the verdict" in text_of(results)


def test_junit_skips_a_failed_advisory(tmp_path):
    file = write_table(tmp_path / "p.csv", outcomes(190, 60, 10, 740))
    config = {"predictions": file, "priority": "screening", "report": "release", "require": [ADVISORY]}
    (tmp_path / "report.yaml").write_text(yaml.safe_dump(config))
    suites = ElementTree.fromstring(report_of(tmp_path / "report.yaml", ["junit"]).files["junit.xml"])
    assert [suites.get(key) for key in ("tests", "failures", "skipped")] == ["1", "0", "1"]
    assert suites.find(".//skipped").get("message").startswith("Not met (advisory)")
