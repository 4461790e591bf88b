"""Top-K accuracy."""

import numpy as np
import pytest
from sklearn.metrics import top_k_accuracy_score

from reportgen.errors import ReportgenError
from reportgen.metrics import find_metric, metric_named
from reportgen.stats.scored import Scored
from tests.support.datasets import cases_of, compared, one_model, scored, softmax_scores
from tests.support.studies import evaluate, text_of

TOP_2 = "top_2_accuracy"


def table_of(truth, scores):
    return {"truth": [f"c{k}" for k in truth]} | {f"p_c{k}": own for k, own in enumerate(scores.T)}


@pytest.mark.parametrize("k", [1, 2, 4])
def test_it_agrees_with_scikit_learn_under_counts_and_weights(k):
    truth, scores = softmax_scores(200, 5, k, 1.0)
    count, weight = np.random.default_rng(k).integers(1, 4, (2, 200))
    name = f"top_{k}_accuracy"
    model = one_model(cases_of(truth, scored(scores), count, weight), classes="abcde", priority=[name])
    expected = top_k_accuracy_score(truth, scores, k=k, sample_weight=count * weight)
    assert model.metrics[name].value == pytest.approx(expected)
    assert k not in model.detail.top_k or model.detail.top_k[k] == model.metrics[name]


def test_ties_do_not_depend_on_the_order_of_the_columns():
    truth, scores = softmax_scores(100, 4)
    scores, order, statistic = scores.round(1), np.array([2, 0, 3, 1]), metric_named(TOP_2).statistic
    turned = Scored(np.argsort(order)[truth], scores[:, order], np.ones(100))
    assert statistic(turned).value == statistic(Scored(truth, scores, np.ones(100))).value
    assert statistic(Scored(truth, np.ones((100, 4)), np.ones(100))).value == 0.5


def test_the_no_skill_level_lists_the_commonest_classes():
    cases = cases_of([0, 1, 2], scored(np.tile([0.5, 0.3, 0.2], (3, 1))), [50, 30, 20])
    model = one_model(cases, classes="abc", priority=[TOP_2])
    assert model.metrics[TOP_2].value == model.detail.constant[TOP_2].value == pytest.approx(0.8)


def test_models_that_agree_on_few_cases_are_not_shown_to_be_equal():
    truth, scores = softmax_scores(40, 4)
    both = {"old": scored(scores), "new": scored(scores)}
    plain = compared(cases_of(truth, both), classes="abcd", priority=[TOP_2])[TOP_2]
    assert (plain.low, plain.high) == pytest.approx((-(1.96**2) / 40, 1.96**2 / 40), abs=1e-4)
    clustered = compared(cases_of(truth, both, cluster=np.arange(40) // 4), classes="abcd", priority=[TOP_2])
    assert clustered[TOP_2].low < 4 * plain.low


def test_k_is_a_whole_number():
    assert find_metric("Top-5 accuracy").name == "top_5_accuracy"
    assert [find_metric(f"top_{k}_accuracy") for k in (0, 2.5)] == [None, None]


@pytest.mark.parametrize(("classes", "k", "fix"), [(4, 4, "top_3_accuracy"), (2, 1, "use accuracy")])
def test_a_list_as_long_as_the_classes_is_refused(tmp_path, classes, k, fix):
    table = table_of(*softmax_scores(40, classes))
    with pytest.raises(ReportgenError) as caught:
        evaluate(tmp_path, table, priority=[f"top_{k}_accuracy"], **({"positive": "c1"} if k == 1 else {}))
    assert fix in str(caught.value)


def test_it_is_gated_in_each_group(tmp_path):
    truth, scores = softmax_scores(600, 4)
    site = np.where(np.arange(600) < 300, "north", "south")
    scores[300:] = scores[300:][::-1].copy()
    require = [{"metric": TOP_2, "target": 0.8, "in_each": "site"}]
    results = evaluate(tmp_path, table_of(truth, scores) | {"site": site}, priority=[TOP_2], require=require)
    assert {r.slice.value: r.outcome for r in results.requirements} == {"north": "met", "south": "not_met"}
    assert "top-2 accuracy" in text_of(results)
