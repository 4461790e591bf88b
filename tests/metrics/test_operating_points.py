"""Rates at one point of the ranking, against scikit-learn and by simulation."""

from itertools import permutations

import numpy as np
import pytest
from scipy.special import ndtr, ndtri
from sklearn.metrics import precision_score, recall_score, roc_curve

from reportgen import ReportgenError
from reportgen.cases import Dataset
from reportgen.config import config_from
from reportgen.judge.model_facts import ModelFacts
from reportgen.judge.statements.priorities import AtOwnThreshold, TopOfTheList, under_priority
from reportgen.judge.statements.remedy import FixedList, remedy
from reportgen.measure import Settings, subject_of
from reportgen.measure.analyses.slices import slices
from reportgen.metrics import metric_named
from reportgen.results.provenance import Provenance
from reportgen.stats.scored import Scored
from tests.support.datasets import binormal, cases_of, compared, one_model, scored, softmax_scores, task_of
from tests.support.logs import Site, day
from tests.support.studies import evaluate, text_of

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
TOP = ["precision@top=50", "recall@top=50"]
LIMITED = ["recall@specificity=0.95", "specificity@recall=0.95"]


def values(model, names):
    return [model.metrics[name].value for name in names]


def in_top(scores, k):
    return scores >= np.sort(scores)[-k]


@pytest.mark.parametrize("limit", [0.1, 0.8, 0.95])
@pytest.mark.parametrize("digits", [1, 2, 9])
@pytest.mark.parametrize("weighted", [False, True])
def test_a_rate_at_a_limit_is_the_best_that_a_threshold_reaches(limit, digits, weighted):
    truth, scores = binormal(300, seed=digits)
    scores, names = scores.round(digits), [f"recall@specificity={limit}", f"specificity@recall={limit}"]
    weight = np.random.default_rng(0).uniform(0.2, 5, 300) if weighted else None
    fpr, tpr, _ = roc_curve(truth, scores, sample_weight=weight, drop_intermediate=False)
    expected = [tpr[fpr <= 1 - limit + 1e-12].max(), 1 - fpr[tpr >= limit - 1e-12].min()]
    model = one_model(cases_of(truth, scored(scores), weight=weight), priority=names)
    assert values(model, names) == pytest.approx(expected)


@pytest.mark.parametrize("k", [1, 50, 299, 300])
@pytest.mark.parametrize("weighted", [False, True])
def test_the_top_k_is_the_k_highest_scores(k, weighted):
    truth, scores = binormal(300, seed=k)
    weight = np.random.default_rng(0).uniform(0.2, 5, 300) if weighted else None
    names = [f"precision@top={k}", f"recall@top={k}"]
    expected = [f(truth, in_top(scores, k), sample_weight=weight) for f in (precision_score, recall_score)]
    model = one_model(cases_of(truth, scored(scores), weight=weight), priority=names)
    assert values(model, names) == pytest.approx(expected)
    assert model.metrics[names[0]].detail.size == k


def test_a_tie_at_the_end_gives_the_mean_over_every_order_of_its_cases():
    truth, scores = np.array([1, 1, 0, 0, 1, 0, 1]), [0.9, 0.5, 0.5, 0.5, 0.5, 0.5, 0.1]
    found = np.mean([1 + sum(order[:2]) for order in permutations(truth[1:6])])
    model = one_model(cases_of(truth, scored(scores)), priority=["precision@top=3", "recall@top=3"])
    assert values(model, ["precision@top=3", "recall@top=3"]) == pytest.approx([found / 3, found / 4])
    point = model.detail.points["precision@top=3"]
    assert (point.threshold, point.tied, point.places) == (0.5, 5, 2)


def test_counts_are_cases_and_a_share_is_of_their_weight():
    truth, scores, amount = [1, 0, 1, 0], scored([4, 3, 2, 1]), [10, 20, 30, 40]
    names = ["precision@top=40", "precision@top=40%"]
    assert values(one_model(cases_of(truth, scores, amount), priority=names), names) == pytest.approx(
        [0.5] * 2
    )
    weighted = one_model(cases_of(truth, scores, weight=amount), priority=names)
    assert values(weighted, names) == [None, pytest.approx(0.5)]
    assert weighted.metrics[names[0]].undefined == "there are fewer than 40 cases"


def test_at_a_stated_prevalence_a_share_is_of_the_cases_in_use_and_a_number_is_refused():
    cases = cases_of([1, 0, 1, 0], scored([4, 3, 2, 1]), [50, 10, 50, 90])
    model = one_model(cases, priority=["precision@top=10%"], prevalence=0.1)
    assert model.in_use["precision@top=10%"].value == pytest.approx(0.5)
    with pytest.raises(ReportgenError, match="precision@top=1%"):
        one_model(cases, priority=TOP, prevalence=0.1)


def test_a_group_or_a_fold_is_measured_on_its_members_in_the_one_list():
    truth, scores = binormal(600)
    site = np.where(scores < np.quantile(scores, 0.3), 2, np.arange(600) % 2)
    cases = cases_of(truth, scored(scores), slices={"site": site}, fold=site)
    model, listed = one_model(cases, priority=TOP), in_top(scores, 50)
    assert values(model, TOP) == pytest.approx([precision_score(truth, listed), recall_score(truth, listed)])
    for groups in (model.slices, model.detail.folds):
        for code in (0, 1):
            expected = [f(truth[site == code], listed[site == code]) for f in (precision_score, recall_score)]
            assert values(groups[code], TOP) == pytest.approx(expected)
        assert values(groups[2], TOP) == [None, 0]


@pytest.mark.parametrize(
    ("spelling", "name"),
    [
        ("Precision @ top = 50", "precision@top=50"),
        ("recall@top=0.025", "recall@top=2.5%"),
        ("recall@top=100000", "recall@top=100000"),
        ("sensitivity@specificity=95%", LIMITED[0]),
        ("specificity@sensitivity=0.950", LIMITED[1]),
    ],
)
def test_each_spelling_gives_one_key(spelling, name):
    assert metric_named(spelling).name == metric_named(name).name == name


@pytest.mark.parametrize("spelling", ["recall@top=2.5", "recall@top=0", "recall@50", "recall@specificity=95"])
def test_a_wrong_argument_is_refused_with_the_right_forms(spelling):
    with pytest.raises(ReportgenError, match=r"(?s)recall@top=X.*recall@specificity=X"):
        config_from({"predictions": "test.csv", "priority": spelling})


def test_a_list_is_refused_for_several_classes(tmp_path):
    truth, scores = softmax_scores(90, 3)
    table = {"truth": np.array(list("abc"))[truth]} | {f"p_{c}": own for c, own in zip("abc", scores.T)}  # noqa: B905
    with pytest.raises(ReportgenError, match="ranks the cases for one class"):
        evaluate(tmp_path, table, priority=TOP)


@pytest.mark.parametrize("name", [*TOP, *LIMITED])
def test_the_standard_error_includes_the_chance_in_the_threshold(name):
    samples = [binormal(1000, seed, separation=1.0) for seed in range(300)]
    found = [metric_named(name).statistic(Scored(t, s, np.ones(1000), True)) for t, s in samples]
    ratio = np.mean([np.linalg.norm(one.influence) for one in found]) / np.std([one.value for one in found])
    assert 0.9 < ratio < 1.35


def test_the_interval_holds_the_jump_that_tied_scores_could_make():
    """One more false alarm would rule out the middle score, with most of the positives."""
    cases = cases_of([1, 1, 0, 1, 0], scored([3, 2, 2, 1, 1]), [200, 700, 50, 100, 950])
    found = one_model(cases, priority=LIMITED).metrics[LIMITED[0]]
    assert found.value == pytest.approx(0.9)
    assert found.low < 0.21


def test_too_few_positives_to_place_the_threshold_give_no_interval():
    truth, scores = binormal(150)
    found = one_model(cases_of(truth, scored(scores)), priority=LIMITED).metrics[LIMITED[1]]
    assert found.limits is None
    assert "too few positive cases" in found.detail.no_interval


@pytest.mark.parametrize("name", ["partial_auc@specificity=0.9", "precision@top=50", *LIMITED])
def test_two_perfect_samples_do_not_show_that_the_models_are_equal(name):
    truth = np.repeat([0, 1], 100)
    one = compared(cases_of(truth, {"old": scored(np.arange(200)), "new": scored(truth)}), priority=[name])[
        name
    ]
    assert one.difference == 0
    assert one.low < -0.02


def test_near_a_perfect_score_a_gate_on_partial_auc_holds_its_level():
    """The new model loses 3% of the positives outright, which a sample of 100 often fails to show."""
    name, truth, passed = "partial_auc@specificity=0.9", np.repeat([0, 1], [300, 100]), []
    drop = 0.03 * ndtr(3.5 + ndtri(np.linspace(0.0005, 0.0995, 100))).mean() / 1.9
    for random in map(np.random.default_rng, range(60)):
        old = random.normal(size=400) + 3.5 * truth
        new = old - 20 * truth * (random.random(400) < 0.03)
        one = compared(cases_of(truth, {"old": scored(old), "new": scored(new)}), priority=[name])[name]
        passed.append(one.low is not None and one.low > -drop)
    assert sum(passed) <= 1


def test_the_top_k_of_sets_of_different_sizes_is_not_compared():
    old, new = (
        cases_of(t, {name: scored(s)}) for name, (t, s) in (("a", binormal(200)), ("b", binormal(400)))
    )
    found = compared(old, new, priority=[TOP[0], "precision@top=10%"], match="none")
    assert found[TOP[0]].difference is None
    assert found["precision@top=10%"].low is not None


@pytest.mark.parametrize(("lead", "kind"), [(TOP[1], TopOfTheList), (LIMITED[0], AtOwnThreshold)])
def test_it_is_compared_gated_and_explained(tmp_path, lead, kind):
    truth, old = binormal(1600, separation=2, prevalence=0.1)
    new = np.random.default_rng(1).random(1600) + 0.2 * truth
    require = [{"metric": lead, "target": 0.18}, {"metric": lead, "max_drop": 0.001}]
    table = {"truth": truth, "old": old, "new": new.round(1) * (new < 1)}
    results = evaluate(tmp_path, table, {"old": "score", "new": "score"}, priority=[lead], require=require)
    assert [each.outcome for each in results.requirements] == ["met", "not_met", "not_met"]
    statement = under_priority(ModelFacts(results.models[0], results))
    assert type(statement) is kind
    assert statement.point.cells.tp == (truth * (old >= statement.point.threshold)).sum()
    assert statement.point.cells.tp / truth.sum() == pytest.approx(results.models[0].metrics[lead].value)
    assert metric_named(lead).word in text_of(results)


def test_each_night_has_its_own_list(tmp_path):
    site, nights = Site(tmp_path, priority=TOP), [binormal(150 + 50 * night, night) for night in range(3)]
    for night, (truth, scores) in enumerate(nights):
        cases = enumerate(zip(truth, scores, strict=True))
        site.write(night, *(f"{night}-{index},{day(night)} 12:00,A,{t},{s}\n" for index, (t, s) in cases))
    results = site.run(2)
    expected = [precision_score(truth, in_top(scores, 50)) for truth, scores in nights]
    assert [night.metrics[TOP[0]].value for night in results.nights] == pytest.approx(expected)
    assert "recision in the top 50" in text_of(results)


def test_a_difference_allows_for_a_tie_that_could_cross_the_threshold():
    """The baseline is one false alarm from finding 90%, so the candidate is not shown to be better."""
    old, new = scored([3, 2, 2, 2, 1, 1]), scored([3, 2, 2, 1, 1, 1])
    cases = cases_of([1, 1, 0, 0, 1, 0], {"old": old, "new": new}, [200, 700, 50, 1, 100, 949])
    found = compared(cases, priority=LIMITED[:1])[LIMITED[0]]
    assert found.difference == pytest.approx(0.7)
    assert found.low <= 0


def test_a_larger_test_is_not_offered_for_a_list_of_fixed_length(tmp_path):
    truth, scores = binormal(500)
    results = evaluate(tmp_path, {"truth": truth, "score": scores}, priority=TOP, require={TOP[0]: 0.8})
    assert remedy(results, results.requirements[0]) == FixedList(50, 0.1)
    assert "list of 50" in text_of(results)


def test_groups_drawn_at_random_do_not_differ_in_their_share_of_the_list():
    settings, alarms = Settings.of(config_from({"predictions": "-", "priority": "recall@top=150"})), 0
    for seed in range(20):
        truth, scores = binormal(1500, seed, separation=1.8)
        cases = cases_of(truth, scored(scores), slices={"site": np.arange(1500) % 20})
        groups = slices(subject_of("model", Dataset(task_of("ab"), (cases,), Provenance()), settings))
        alarms += any((group.detail.contrasts["recall@top=150"].holm_p or 1) < 0.05 for group in groups)
    assert alarms <= 1
