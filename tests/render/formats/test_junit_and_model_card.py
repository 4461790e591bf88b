from collections import Counter

import pytest
from huggingface_hub import ModelCard
from junitparser import Failure, JUnitXml, Skipped

from tests.support import nasty
from tests.support.reports import report_of

UNSETTLED = {"metric": "recall", "target": 0.88}


def cases_in(report) -> list:
    (suite,) = JUnitXml.fromstring(report.files["junit.xml"])
    kinds = Counter(type(result) for case in suite for result in case.result)
    assert (suite.tests, suite.failures, suite.skipped) == (len(list(suite)), kinds[Failure], kinds[Skipped])
    return list(suite)


def test_each_requirement_is_one_test_and_only_those_met_pass_a_release(release):
    cases, requirements = cases_in(release), release.results.requirements

    assert {requirement.outcome for requirement in requirements} == {"met", "not_met", "inconclusive"}
    assert [case.is_passed for case in cases] == [each.outcome == "met" for each in requirements]
    assert len({case.name for case in cases}) == len(cases)
    assert {case.classname for case in cases} == {nasty.MODEL}
    for failure in (result for case in cases for result in case.result):
        assert isinstance(failure, Failure)
        assert failure.message
        assert len(failure.text) > len(failure.message)


@pytest.mark.parametrize(("kind", "result"), [("release", Failure), ("standard", Skipped)])
def test_an_inconclusive_requirement_fails_exactly_when_the_run_does(tmp_path, kind, result):
    one_model = {"predictions": "release.csv", "columns": {"score": "new"}, "slices": []}
    config = nasty.write_release(tmp_path, report=kind, require=[UNSETTLED], **one_model)
    report = report_of(config, ["junit"])

    assert report.results.verdict == "inconclusive"
    assert [type(each) for case in cases_in(report) for each in case.result] == [result]
    assert report.results.passes == (result is Skipped)


def test_without_requirements_there_are_no_tests_and_a_warning_says_so(appendix):
    assert cases_in(appendix) == []
    assert any("junit.xml" in warning for warning in appendix.warnings)


def test_the_card_s_metadata_holds_the_model_s_metrics(report):
    model = report.results.models[-1]
    card = ModelCard(report.text("model-card.md"))

    defined = {name: each.value for name, each in model.metrics.items() if each.value is not None}
    listed = {result.metric_type: result.metric_value for result in card.data.eval_results}
    assert listed == pytest.approx(defined, rel=1e-5)


def test_the_card_uses_the_release_block_and_gives_intervals_in_its_body(release):
    card = ModelCard(release.text("model-card.md"))
    recall = release.results.models[-1].metrics["recall"]

    assert card.data.model_name == nasty.RELEASE["model"]
    assert card.data.eval_results[0].dataset_name == " ".join(nasty.RELEASE["dataset"].split())
    assert nasty.RELEASE["version"] in card.text
    assert f"{recall.low:.1%}" in card.text
    assert f"{recall.high:.1%}" in card.text
