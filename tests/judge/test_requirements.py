import pytest

from reportgen import ReportgenError
from reportgen.judge.standing import Standing
from reportgen.judge.statements.remedy import NearTheLimit, PerfectTarget, SizeUnknown, remedy
from tests.support.studies import evaluate, headline_of, outcomes, text_of, two_models

LABELS = {"old": "predicted", "new": "predicted"}


@pytest.mark.parametrize(
    ("tp", "fn", "outcome"),
    [
        (291, 9, "met"),
        (19, 1, "inconclusive"),
        (17, 3, "inconclusive"),
        (240, 60, "not_met"),
        (0, 0, "inconclusive"),
    ],
)
def test_a_floor_and_its_mirrored_ceiling_agree(tmp_path, tp, fn, outcome):
    results = evaluate(tmp_path, outcomes(tp, 5, fn, 95), require={"recall": 0.9, "fnr": 0.1})
    assert [requirement.outcome for requirement in results.requirements] == [outcome, outcome]
    needed = [requirement.detail.needed for requirement in results.requirements]
    assert needed[0] == needed[1]


def test_showing_90_when_the_truth_is_95_needs_255_positives(tmp_path):
    results = evaluate(tmp_path, outcomes(19, 6, 1, 74), require={"recall": "90%"})
    needed = results.requirements[0].detail.needed
    assert (needed.size, needed.more, needed.cases, needed.outcome) == (255, 235, 1275, "met")
    assert "about 260 positive cases (against 20 here" in text_of(results)


def test_more_cases_are_not_promised_to_rescue_an_estimate_below_the_target(tmp_path):
    results = evaluate(tmp_path, outcomes(17, 6, 3, 74), require={"recall": "90%"})
    assert results.requirements[0].detail.needed.outcome == "not_met"
    assert "would probably show that the requirement is not met" in text_of(results)


def test_no_size_settles_an_estimate_on_the_target(tmp_path):
    results = evaluate(tmp_path, outcomes(18, 6, 2, 74), require={"recall": "90%"})
    assert results.verdict == "inconclusive"
    assert remedy(results, results.requirements[0]) == NearTheLimit()


def test_no_size_proves_a_perfect_score(tmp_path):
    results = evaluate(tmp_path, outcomes(20, 6, 0, 74), require={"recall": "100%"})
    assert remedy(results, results.requirements[0]) == PerfectTarget()


def test_judging_on_the_estimate_is_disclosed(tmp_path):
    results = evaluate(tmp_path, outcomes(18, 6, 2, 74), require={"recall": "90%"}, judge="estimate")
    assert results.verdict == "met"
    assert "judged on the estimates alone" in text_of(results)


def test_the_verdict_is_the_worst_outcome(tmp_path):
    results = evaluate(
        tmp_path, outcomes(19, 50, 1, 50), require={"npv": 0.5, "recall": 0.9, "specificity": 0.9}
    )
    assert [r.outcome for r in results.requirements] == ["met", "inconclusive", "not_met"]
    assert results.verdict == "not_met"
    assert headline_of(results).result.requirements[0].metric == "specificity"


def test_infinite_log_loss_fails_a_ceiling(tmp_path):
    table = {"truth": [1, 1, 0, 0] * 10, "score": [0, 0.9, 0.1, 0.2] * 10}
    results = evaluate(tmp_path, table, require={"log_loss": 5})
    assert results.models[0].metrics["log_loss"].infinite
    assert results.verdict == "not_met"


def test_a_threshold_chosen_on_the_test_data_cannot_meet_a_requirement(tmp_path):
    table = {"truth": [1] * 200 + [0] * 200, "score": [0.9] * 199 + [0.1] * 201}
    settings = {"threshold": {"maximize": "youden"}, "require": {"recall": 0.5, "roc_auc": 0.5}}
    assert [r.outcome for r in evaluate(tmp_path, table, **settings).requirements] == ["inconclusive", "met"]


def test_requirements_use_the_stated_prevalence_and_metrics_keep_the_samples(tmp_path):
    results = evaluate(tmp_path, outcomes(450, 50, 50, 450), require={"precision": 0.8}, prevalence="1%")
    assert results.models[0].metrics["precision"].value == pytest.approx(0.9)
    assert results.requirements[0].detail.estimate.value == pytest.approx(0.009 / (0.009 + 0.099))
    assert results.verdict == "not_met"


def test_in_each_judges_every_group(tmp_path):
    good, bad = outcomes(200, 5, 2, 95), outcomes(100, 5, 100, 95)
    table = {key: good[key] + bad[key] for key in good} | {"site": ["a"] * 302 + ["b"] * 300}
    results = evaluate(tmp_path, table, require=[{"metric": "recall", "target": 0.9, "in_each": "site"}])
    assert [(r.slice.value, r.outcome) for r in results.requirements] == [("a", "met"), ("b", "not_met")]


def test_a_class_requirement_judges_that_class_and_names_a_misspelt_one(tmp_path):
    table = {"truth": ["oak", "elm", "ash"] * 100, "predicted": ["oak", "oak", "ash"] * 100}
    require = [{"metric": "recall", "target": 0.9, "class": label} for label in ("oak", "ELM")]
    results = evaluate(tmp_path, table, require=require)
    assert [(r.label, r.outcome) for r in results.requirements] == [("oak", "met"), ("elm", "not_met")]
    with pytest.raises(ReportgenError, match="did you mean 'oak'"):
        evaluate(tmp_path, table, require=[{"metric": "recall", "target": 0.9, "class": "oaks"}])


@pytest.mark.parametrize(
    ("positives", "outcome"),
    [((500, 0, 400, 100), "met"), ((500, 400, 0, 100), "not_met"), ((18, 0, 0, 2), "inconclusive")],
)
def test_max_drop_knows_each_metrics_direction(tmp_path, positives, outcome):
    require = [{"metric": metric, "max_drop": 0.02} for metric in ("recall", "fnr")]
    results = evaluate(
        tmp_path, two_models(positives, (5, 0, 0, 95)), LABELS, require=require, report="release"
    )
    assert [(r.model, r.outcome) for r in results.requirements] == [("new", outcome)] * 2
    assert results.passes == (outcome == "met")


def test_identical_models_need_189_positives_for_a_margin_of_two_points(tmp_path):
    table = two_models((18, 0, 0, 2), (5, 0, 0, 95))
    results = evaluate(tmp_path, table, LABELS, require=[{"metric": "recall", "max_drop": 0.02}])
    assert results.requirements[0].detail.needed.size == 189
    assert results.passes  # only a release fails on an inconclusive gate


def test_only_a_release_exempts_the_baseline(tmp_path):
    table = two_models((500, 0, 490, 10), (5, 0, 0, 95))
    assert evaluate(tmp_path, table, LABELS, require={"recall": 0.9}).verdict == "not_met"
    assert evaluate(tmp_path, table, LABELS, require={"recall": 0.9}, report="release").verdict == "met"


def test_a_ranking_gate_on_under_30_positives_is_inconclusive(tmp_path):
    scores = [0.9] * 20 + [0.1] * 199 + [0.95]
    table = {"truth": [1] * 20 + [0] * 200, "old": [0.1] * 10 + scores[10:], "new": scores}
    require = [{"metric": "roc_auc", "max_drop": 0.05}]
    requirement = evaluate(tmp_path, table, {"old": "score", "new": "score"}, require=require).requirements[0]
    assert (requirement.outcome, requirement.detail.doubt) == ("inconclusive", "too_few")
    assert requirement.detail.needed.size >= 30


def test_the_cases_needed_in_a_group_are_counted_from_that_group(tmp_path):
    small, large = outcomes(19, 6, 1, 74), outcomes(990, 50, 10, 950)
    table = {key: small[key] + large[key] for key in small} | {"site": ["a"] * 100 + ["b"] * 2000}
    results = evaluate(tmp_path, table, require=[{"metric": "recall", "target": 0.9, "in_each": "site"}])
    needed = results.requirements[0].detail.needed
    assert (needed.size, needed.cases, needed.more_cases) == (255, 1275, 1175)


def test_in_each_class_gates_every_class_and_the_truth_is_no_slice(tmp_path):
    table = {
        "truth": ["oak", "elm", "ash"] * 100,
        "old": ["oak", "elm", "ash"] * 100,
        "new": ["oak", "oak", "ash"] * 100,
    }
    gate = {"metric": "recall", "max_drop": 0.05}
    results = evaluate(tmp_path, table, LABELS, require=[gate | {"in_each": "class"}])
    assert {r.label: r.outcome for r in results.requirements} == {
        "ash": "met",
        "elm": "not_met",
        "oak": "met",
    }
    with pytest.raises(ReportgenError, match="write `in_each: class`"):
        evaluate(tmp_path, table, LABELS, require=[gate | {"in_each": "truth"}])


@pytest.mark.parametrize(("tp", "narrow"), [(208, True), (209, False)])
def test_a_pass_by_one_case_is_called_narrow(tmp_path, tp, narrow):
    results = evaluate(tmp_path, outcomes(tp, 18, 212 - tp, 339), require={"recall": 0.95})
    assert (results.verdict, "narrow pass" in text_of(results)) == ("met", narrow)


def test_one_gate_can_be_judged_on_its_estimate(tmp_path):
    gates = [
        {"metric": "recall", "max_drop": 0, "judge": "estimate"},
        {"metric": "specificity", "max_drop": 0},
    ]
    same = two_models((40, 0, 0, 10), (5, 0, 0, 95))
    results = evaluate(tmp_path, same, LABELS, report="release", require=gates)
    assert [requirement.outcome for requirement in results.requirements] == ["met", "inconclusive"]
    text = text_of(results)
    assert "1 requirement is judged on the estimate alone" in text
    assert "✓ Met on the estimate" in text


def test_a_single_gate_is_listed_before_a_series_of_them(tmp_path):
    labels = list("abcd") * 50
    gates = [
        {"metric": "recall", "target": 0.5, "in_each": "class"},
        {"metric": "recall", "target": 0.6, "class": "d"},
    ]
    results = evaluate(tmp_path, {"truth": labels, "predicted": labels}, report="release", require=gates)
    assert [r.target for r in Standing(results).requirements] == [0.6, 0.5, 0.5, 0.5, 0.5]


def test_a_result_far_from_the_limit_is_not_called_near_it(tmp_path):
    table = outcomes(tp=525, fn=75, tn=100) | {"w": [1] * 690 + [500] * 10}
    results = evaluate(tmp_path, table, require={"recall": "80%"}, columns={"weight": "w"})
    assert remedy(results, results.requirements[0]) == SizeUnknown()
