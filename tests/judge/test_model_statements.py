"""What the body of a report concludes about a model, on both sides of each branch."""

import numpy as np
import pytest
from scipy.special import expit, logit

from reportgen.judge.model_facts import Confusion, ModelFacts
from reportgen.judge.statements import accuracy, calibration, methods, mistakes, priorities, subgroups
from reportgen.judge.statements import other_priorities as other
from reportgen.judge.statements.methods import Use
from reportgen.metrics import PRESETS, Counts
from reportgen.render.document import Document
from reportgen.results.analyses import Cells
from reportgen.results.estimate import Basis, Estimate
from tests.support.datasets import binormal
from tests.support.studies import evaluate, outcomes, two_models

USUAL = outcomes(80, 40, 20, 360)
COSTS = {"false_negative": 1, "false_positive": 1}


@pytest.fixture
def model(tmp_path):
    def facts(table=USUAL, **settings):
        results = evaluate(tmp_path, table, **settings)
        return ModelFacts(results.models[0], results)

    return facts


@pytest.fixture(scope="module")
def said(tmp_path_factory):
    """Check that a statement has words, and return it."""
    environment = Document(evaluate(tmp_path_factory.mktemp("words"), USUAL)).environment

    def check(statement):
        assert environment.from_string("{{ statement | words }}").render(statement=statement)
        return statement

    return check


def risks(rows, slope=1.0, name="risk"):
    random = np.random.default_rng(0)
    risk = random.uniform(0.05, 0.6, rows)
    return {"truth": (random.random(rows) < risk) * 1, name: expit(logit(risk) / slope).round(4)}


def confused(**counts):
    """A table of classes with one-letter names: `ab=3` is three cases of a that were taken for b."""
    pairs = [pair for pair, n in counts.items() for _ in range(n)]
    return {"truth": [pair[0] for pair in pairs], "predicted": [pair[1] for pair in pairs]}


@pytest.mark.parametrize(
    ("table", "verdict"),
    [
        (risks(6000), calibration.NearIdeal()),
        (risks(200), calibration.Unsettled()),
        (risks(2000, slope=0.4), calibration.Recalibrate()),
        (risks(2000, slope=0.4, name="OD450"), calibration.NotMeantAsProbabilities()),
    ],
)
def test_the_calibration_verdict(model, said, table, verdict):
    facts = model(table, columns={"score": list(table)[1]})
    assert said(calibration.calibration_verdict(facts)) == verdict


@pytest.mark.parametrize(
    ("slope", "prevalence", "too"), [(1, 0.05, "high"), (1, 0.9, "low"), (1, 0.3, None), (0.4, 0.05, None)]
)
def test_sound_probabilities_are_off_at_another_prevalence(model, slope, prevalence, too):
    found = calibration.calibration_in_use(model(risks(2000, slope), prevalence=prevalence))
    assert found == (too and calibration.OffInUse(too, prevalence))


@pytest.mark.parametrize(
    ("tp", "fp", "expected"),
    [
        (100, 95, mistakes.Exchange(0.95, 1)),
        (100, 94, mistakes.Exchange(pytest.approx(9.4), 10)),
        (1000, 2, mistakes.Exchange(pytest.approx(2), 1000)),
        (100, 0, None),
        (0, 9, None),
    ],
)
def test_the_exchange_of_false_alarms_for_finds(tp, fp, expected):
    assert mistakes.exchange(Counts(tp=tp, fp=fp, fn=1, tn=1)) == expected


def test_a_mistake_that_was_never_made_may_still_happen(model):
    [unseen] = mistakes.unseen_mistakes(model(outcomes(20, 10, 0, 70)), 1000)
    assert (unseen.mistake, unseen.most) == ("miss", pytest.approx(200 * (1 - 0.025 ** (1 / 20))))
    assert mistakes.unseen_mistakes(model(outcomes(20, 0, 5, 70)), 1000)[0].mistake == "false alarm"
    assert mistakes.unseen_mistakes(model(outcomes(20, 10, 0, 70)), 10) == []
    assert mistakes.unseen_mistakes(model(), 1000) == []


def test_what_another_threshold_changes(model):
    facts = model()
    assert mistakes.threshold_changes(facts, Cells(tp=90, fp=70, fn=10, tn=330)) == [
        mistakes.Change("miss", "fewer", 10),
        mistakes.Change("false alarm", "more", 30),
    ]
    assert mistakes.threshold_changes(facts, Cells(tp=80, fp=40.3, fn=20, tn=359.7)) == []


@pytest.mark.parametrize(("fourth", "is_tied"), [(0, False), (1, False), (2, True)])
def test_the_commonest_confusions(model, fourth, is_tied):
    facts = model(confused(aa=9, bb=9, cc=9, ab=5, bc=3, ac=2, ca=fourth))
    named = [Confusion("a", "b", 5), Confusion("b", "c", 3), Confusion("a", "c", 2)]
    assert mistakes.commonest_confusions(facts) == mistakes.CommonestConfusions(named, is_tied)
    assert [mistakes.weakest_class(facts, name).label for name in ("recall", "precision")] == ["a", "b"]


def test_a_faultless_model_has_no_confusions(model):
    assert mistakes.commonest_confusions(model(confused(aa=9, bb=9, cc=9))) is None


def test_screening_prices_a_find_and_warns_only_of_a_common_outcome(model):
    found = priorities.under_priority(model())
    assert found.exchange == mistakes.Exchange(pytest.approx(5), 10)
    assert found.exchange_if_rarer == mistakes.Exchange(pytest.approx(0.98 / (0.8 * 0.02)), 10)
    assert priorities.under_priority(model(prevalence=0.05)).exchange_if_rarer
    assert priorities.under_priority(model(prevalence=0.049)).exchange_if_rarer is None


def test_confirmation_projects_precision_unless_the_prevalence_is_stated(model):
    def projected(table=USUAL, **settings):
        return priorities.under_priority(model(table, priority="confirmation", **settings)).precision_if_rarer

    assert projected() == pytest.approx(0.8 * 0.02 / (0.8 * 0.02 + 0.1 * 0.98))
    unseen = 1 - 0.025 ** (1 / 400)
    assert projected(outcomes(80, 0, 20, 400)) == pytest.approx(0.016 / (0.016 + unseen * 0.98))
    assert projected(prevalence=0.1) is None
    assert priorities.under_priority(model(outcomes(0, 0, 20, 400), priority="confirmation")) is None


@pytest.mark.parametrize(("fp", "fn", "lower"), [(21, 20, "precision"), (20, 21, "recall"), (20, 20, None)])
def test_the_lower_part_of_f1(model, fp, fn, lower):
    found = priorities.under_priority(model(outcomes(80, fp, fn, 360), priority="balanced"))
    assert (found and found.lower) == lower


@pytest.mark.parametrize(("fp", "standing"), [(40, "better"), (79, "looks_better"), (81, "no_better")])
def test_cost_against_doing_without_a_model(model, said, fp, standing):
    found = said(
        priorities.under_priority(model(outcomes(80, fp, 20, 400 - fp), priority="cost", costs=COSTS))
    )
    assert (type(found), found.standing) == (priorities.CostAgainstNoSkill, standing)
    assert found.baseline == pytest.approx(0.2)


@pytest.mark.parametrize(
    ("priority", "table", "kind"),
    [
        ("overall", USUAL, priorities.BothMistakes),
        ("ranking", risks(200), priorities.RankingAgainstNoSkill),
        ("risk", risks(200), priorities.RiskAgainstNoSkill),
        (["npv"], USUAL, priorities.MistakesOfCustomLead),
        (["log_loss"], risks(200), type(None)),
        *(
            (name, confused(aa=9, bb=9, cc=9, ab=2), type(None))
            for name in ("screening", "balanced", "overall")
        ),
    ],
)
def test_what_each_priority_concludes(model, priority, table, kind):
    assert type(priorities.under_priority(model(table, priority=priority))) is kind


def test_every_priority_has_a_conclusion():
    assert set(priorities.CONCLUSIONS) == {*PRESETS, "custom"}


@pytest.mark.parametrize(
    ("table", "settings", "flaw"),
    [
        (USUAL, {}, "prices"),
        (USUAL, {"priority": "balanced"}, "no_floor"),
        (risks(200), {"priority": "ranking"}, "order"),
        (risks(200), {"priority": "risk"}, "confidence"),
        (confused(aa=10, bb=10, cc=15), {}, "even_classes"),
        (confused(aa=10, bb=10, cc=16), {}, "uneven_classes"),
    ],
)
def test_why_accuracy_does_not_lead(model, said, table, settings, flaw):
    assert said(accuracy.why_not_accuracy(model(table, **settings))).flaw == flaw


def test_accuracy_needs_no_excuse_when_it_leads(model):
    assert accuracy.why_not_accuracy(model(priority="overall")) is None


@pytest.mark.parametrize(
    ("priority", "table", "settings", "kinds"),
    [
        ("screening", USUAL, {}, [other.Misses]),
        ("confirmation", USUAL, {}, [other.WrongFlags]),
        ("balanced", USUAL, {}, [other.Combines]),
        ("balanced", outcomes(0, 0, 20, 80), {}, [other.FindsNone]),
        ("balanced", confused(aa=9, bb=9, cc=9, ab=2), {}, [mistakes.WeakestClass]),
        ("cost", USUAL, {}, [other.PaysBetween]),
        ("cost", USUAL, {"costs": COSTS}, [other.AgainstNoSkill]),
        ("risk", risks(2000), {}, [other.AgainstNoSkill]),
        ("risk", risks(2000, 0.4), {}, [other.AgainstNoSkill, other.NeedsRecalibrating]),
        ("risk", risks(2000, 0.4), {"prevalence": 0.1}, [other.AgainstNoSkill, other.NotAdjusted]),
    ],
)
def test_what_another_priority_would_conclude(model, said, priority, table, settings, kinds):
    found = other.under_other_priority(model(table, **settings), PRESETS[priority])
    assert [type(said(statement)) for statement in found] == kinds


@pytest.mark.parametrize(("fp", "standing"), [(40, "better"), (80, "unclear"), (160, "worse")])
def test_accuracy_against_the_commonest_answer(model, fp, standing):
    found = other.under_other_priority(model(outcomes(80, fp, 20, 400 - fp)), PRESETS["overall"])
    assert found == [other.AgainstNoSkill(PRESETS["overall"], pytest.approx(0.8), standing)]


@pytest.mark.parametrize(
    ("counts", "prices"),
    [((80, 40, 20, 360), (18, None, 2)), ((80, 160, 20, 240), (12, 2, None)), ((80, 0, 0, 400), (None,) * 3)],
)
def test_the_prices_between_which_a_model_pays(model, counts, prices):
    [found] = other.under_other_priority(model(outcomes(*counts)), PRESETS["cost"])
    assert (found.dearest_miss, found.cheapest_miss, found.dearest_alarm) == pytest.approx(prices)


@pytest.mark.parametrize(
    ("positives", "priority", "settings", "expected"),
    [
        ((60, 0, 30, 10), "screening", {}, other.Picks(["new"], "recall", False)),
        ((60, 15, 15, 10), "screening", {}, other.NoWinner(False)),
        ((85, 0, 5, 10), "screening", {"require": {"recall": 0.8}}, other.Picks(["new"], None, True)),
        ((60, 0, 30, 10), "cost", {}, other.NeedsPrices()),
        ((60, 0, 30, 10), "cost", {"costs": COSTS}, other.Picks(["new"], "cost", False)),
    ],
)
def test_what_another_priority_would_pick(tmp_path, positives, priority, settings, expected):
    table, models = two_models(positives, (5, 0, 0, 195)), {"old": "predicted", "new": "predicted"}
    results = evaluate(tmp_path, table, models, priority="overall", **settings)
    assert other.other_pick(results, PRESETS[priority]) == expected


def test_a_subgroup_is_weak_only_by_a_test(model):
    def verdict(site):
        return subgroups.subgroup_verdict(model(USUAL | {"site": site}, slices=["site"], priority=["recall"]))

    even = verdict(["a", "b"] * 250)
    assert even == subgroups.NoneWeak(even.model, ["recall"], [], True)
    uneven = verdict(["a", "b"] * 60 + ["b"] * 20 + ["a", "b"] * 180)
    assert [finding.detail["value"] for finding in uneven.weak] == ["b"]


def test_no_reassurance_without_a_test(model):
    truth, scores = binormal(40)
    facts = model(
        {"truth": truth, "score": scores, "site": np.arange(40) % 4}, slices=["site"], priority="ranking"
    )
    assert subgroups.subgroup_verdict(facts) == subgroups.NoneTested(facts)
    assert subgroups.subgroup_method(facts, [facts]) == subgroups.NoneTested(facts)


@pytest.mark.parametrize(
    ("metric", "test", "untested"), [("recall", "fisher", []), ("roc_auc", "wald", ["tiny"])]
)
def test_only_the_tests_that_ran_are_named(model, metric, test, untested):
    truth, scores = binormal(400)
    site = np.where(np.arange(400) < 12, "tiny", np.where(np.arange(400) % 2, "a", "b"))
    facts = model(
        {"truth": truth, "score": scores, "site": site}, slices=["site"], priority=[metric], threshold=0.3
    )
    assert subgroups.subgroup_method(facts, [facts]).tests == {test}
    gaps = subgroups.subgroup_verdict(facts).untested
    assert [group.value for gap in gaps for group in gap.groups] == untested


def test_a_rate_of_under_thirty_cases_is_marked():
    marked = [subgroups.rests_on_few(Estimate.of(0.5, None, None, Basis(size=size))) for size in (29, 30)]
    assert marked == [True, False]


@pytest.mark.parametrize(("folds", "over"), [(np.arange(300) % 3, "all"), (np.arange(300), "none")])
def test_an_area_is_averaged_over_the_folds_that_allow_it(model, said, folds, over):
    facts = model(risks(300) | {"k": folds}, columns={"fold": "k"}, priority="ranking")
    assert said(methods.areas_over_folds(facts)[0]).averaged_over == over


def test_a_fold_of_one_class_is_left_out_of_the_average(model, said):
    table = risks(300)
    folds = np.where((np.arange(300) < 20) & (table["truth"] == 0), 3, np.arange(300) % 3)
    found = said(methods.areas_over_folds(model(table | {"k": folds}, columns={"fold": "k"}))[0])
    assert (found.averaged_over, found.area.most_folds) == ("some", 3)
    assert methods.areas_over_folds(model(table)) == []


def test_a_model_or_a_subgroup_is_named_only_where_its_interval_differs():
    def used(*shown):
        return methods.intervals_used([(use, Estimate.of(0.5, (0, 1), method)) for use, method in shown])

    old, new, group = Use("f1", "overall", "old"), Use("f1", "overall", "new"), Use("f1", "subgroups")
    assert used((old, "wald"), (new, "wald"), (group, "wald")).by_method == {"wald": [Use("f1", "overall")]}
    assert used((old, "wald"), (new, "logit"), (group, "wilson")).by_method == {
        "wald": [old],
        "logit": [new],
        "wilson": [group],
    }
    assert used() is None


def test_skew_is_allowed_for_in_log_loss_and_in_a_macro_area(model):
    truth = np.arange(90) % 3
    scores = np.random.default_rng(0).dirichlet([2, 2, 2], 90) / 2 + np.eye(3)[truth] / 9
    table = {"truth": truth} | {f"prob_{k}": own for k, own in enumerate(scores.T / scores.sum(1))}
    shown = {"log_loss", "roc_auc", "brier"}
    assert methods.allowed_for_skew([model(table)], shown).metrics == ["log_loss", "roc_auc"]
    assert methods.allowed_for_skew([model(risks(200))], shown).metrics == ["log_loss"]
    assert methods.allowed_for_skew([model()], shown) is None


def test_a_missing_interval_names_the_model_only_if_another_has_one():
    use, whole = Use("f1", "overall"), Estimate.of(0.5, (0, 1), "wald")
    bare = Estimate.of(0.5, None, None, Basis(size=1, no_interval="why"))
    assert methods.missing_intervals({"a": {use: bare}, "b": {use: bare}}) == [
        methods.NoInterval("why", [use])
    ]
    assert methods.missing_intervals({"a": {use: bare}, "b": {use: whole}})[0].uses == [
        Use("f1", "overall", "a")
    ]
    assert methods.missing_intervals({"a": {use: whole}}) == []
