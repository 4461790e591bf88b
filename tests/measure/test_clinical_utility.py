import numpy as np
import pytest
import scipy

from reportgen.errors import ReportgenError
from reportgen.judge.model_facts import ModelFacts
from reportgen.judge.statements import calibration
from reportgen.judge.statements.net_benefit import BenefitAtRisks, benefit_verdict
from reportgen.measure.analyses.net_benefit import usual_risks
from tests.support.studies import evaluate

RISKS = {"report": "appendix", "study": {"risks": ["5%", "20%", "40%"]}, "review": {"columns": "none"}}


def cohort(n=2000, observed=1.0):
    random = np.random.default_rng(5)
    risk = scipy.special.expit(random.normal(-1.5, 1.3, n)).round(3).clip(0.001, 0.999)
    return {"truth": (random.random(n) < observed * risk) * 1, "score": risk, "w": random.integers(1, 4, n)}


def net_benefit(truth, treated, weight, risk):
    return np.average(treated * np.where(truth, 1, -risk / (1 - risk)), weights=weight)


@pytest.mark.parametrize("columns", [{}, {"weight": "w"}, {"count": "w"}])
def test_net_benefit_and_the_risk_groups_follow_their_definitions(tmp_path, columns):
    table = cohort()
    truth, score, weight = table["truth"], table["score"], table["w"] if columns else np.ones(2000)
    detail = evaluate(tmp_path, table, columns=columns, prevalence="10%", **RISKS).models[0].detail
    curve, share = detail.decision_curve, np.average(truth, weights=weight)
    assert [row.risk for row in curve.rows] == [0.05, 0.2, 0.4]
    assert 0.4 < curve.net_benefit.x[-1] <= 0.5
    projected = weight * np.where(truth, 0.1 / share, 0.9 / (1 - share))
    for rows, weights in ((curve.rows, weight), (curve.at_prevalence, projected)):
        for row in rows:
            model, everyone = (net_benefit(truth, own, weights, row.risk) for own in (score >= row.risk, 1))
            values = [row.model.value, row.treat_all.value, row.difference.value]
            assert values == pytest.approx([model, everyone, model - everyone])

    count = weight if "count" in columns else np.ones(2000)
    assert sum(group.n for group in detail.calibration.groups) == count.sum()
    for group in detail.calibration.groups:
        rows = (score >= group.lowest) & (score <= group.highest)
        assert [group.n, group.observed, group.expected] == pytest.approx(
            [count[rows].sum(), count[rows] @ truth[rows], count[rows] @ score[rows]]
        )
        assert group.share.value == pytest.approx(np.average(truth[rows], weights=weight[rows]))


def test_the_intervals_of_net_benefit_are_near_those_of_a_mean(tmp_path):
    table = cohort()
    results = evaluate(tmp_path, table, **RISKS | {"study": {"risks": ["0.5%", "20%"]}})
    row, worth = results.models[0].detail.decision_curve.rows[1], np.where(table["truth"], 1, -0.25)
    treated = table["score"] >= 0.2
    for estimate, who in ((row.model, treated), (row.treat_all, 1), (row.difference, treated - 1)):
        each = worth * who
        limits = scipy.stats.norm.interval(0.95, each.mean(), scipy.stats.sem(each))
        assert estimate.limits == pytest.approx(limits, abs=0.002)
    assert benefit_verdict(ModelFacts(results.models[0], results)) == BenefitAtRisks(
        [0.2], [0.005], [], [], [], [0.005]
    )


def test_without_stated_risks_the_rows_surround_the_prevalence():
    assert usual_risks(0.1) == [0.02, 0.05, 0.1, 0.2, 0.3]
    assert usual_risks(0.488) == [0.3, 0.4, 0.5, 0.6, 0.7]
    assert usual_risks(0.005) == [0.001, 0.002, 0.005, 0.01, 0.02]


@pytest.mark.parametrize(
    ("table", "reason"),
    [
        ({"truth": [0, 1] * 10, "score": range(20)}, "not probabilities"),
        ({"truth": [0, 1] * 10, "predicted": [0, 1, 1, 1] * 5}, "only answers"),
        ({"truth": list("abc") * 5, "predicted": list("abb") * 5}, "one outcome"),
    ],
)
def test_risks_are_refused_without_the_probability_of_one_outcome(tmp_path, table, reason):
    with pytest.raises(ReportgenError, match=reason):
        evaluate(tmp_path, table, **RISKS)


@pytest.mark.parametrize(
    ("observed", "sides", "verdict"),
    [
        (1.0, [], calibration.NearIdeal),
        (0.92, ["under"], calibration.NearIdeal),
        (0.79, ["under"], calibration.MayMatter),
    ],
)
def test_a_ratio_that_is_shown_to_be_off_is_stated_on_either_side_of_the_limit(
    tmp_path, observed, sides, verdict
):
    results = evaluate(tmp_path, cohort(12_000, observed), review={"columns": "none"})
    model = ModelFacts(results.models[0], results)
    faults = calibration.calibration_faults(model)
    assert [fault.side for fault in faults if isinstance(fault, calibration.LevelOff)] == sides
    assert calibration.calibration_verdict(model) == verdict()


def test_net_benefit_has_no_impossible_limit(tmp_path):
    table = cohort(60) | {"w": np.where(np.arange(60) % 20, 1, 200)}
    settings = RISKS | {"study": {"risks": ["0.1%", "5%"]}, "columns": {"weight": "w"}, "prevalence": "1%"}
    curve = evaluate(tmp_path, table, **settings).models[0].detail.decision_curve
    for rows, positives, negatives in ((curve.rows, 1, 1), (curve.at_prevalence, 0.01, 0.99)):
        for row in rows:
            harm, found = negatives * row.risk / (1 - row.risk) + 1e-12, positives + 1e-12
            assert -harm <= row.model.low <= row.model.high <= found
            assert -found <= row.difference.low <= row.difference.high <= harm
