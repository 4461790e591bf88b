import numpy as np
import pytest
import scipy.stats
import statsmodels.api as sm
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import confint_proportions_2indep

from reportgen.judge.statements.heterogeneity import across_groups
from reportgen.stats import heterogeneity
from reportgen.stats.heterogeneity import equal_proportions_p, equal_values_p
from tests.support.studies import evaluate

APPENDIX = {"report": "appendix", "slices": ["site"], "review": {"columns": "none"}}


def study(n=900, seed=3):
    """Two tests. The new one misses more at site C, and each patient has three rows."""
    random = np.random.default_rng(seed)
    patient = np.arange(n) // 3
    site, truth = random.choice(list("ABC"), n)[patient], random.integers(0, 2, n)
    noise = random.normal(size=n)[patient] * 0.6 + random.normal(size=(2, n)) * 0.8
    old, new = (noise + truth * np.array([np.full(n, 1.6), np.where(site == "C", 1.0, 1.8)]) > 0.8) * 1
    weight = random.uniform(1, 3, n).round(2)
    return {"truth": truth, "old": old, "new": new, "site": site, "patient": patient, "weight": weight}


def analysed(folder, table, models=None, **settings):
    results = evaluate(folder, table, models or {"new": "predicted"}, **APPENDIX | settings)
    return results, {(t.model, t.baseline, t.metric): t for t in results.detail.heterogeneity}


def exact_p(hits, sizes):
    """Sum SciPy's chances over every table of three groups."""
    chance, total = scipy.stats.multivariate_hypergeom(sizes, sum(hits)).pmf, sum(hits)
    tables = [(a, b, total - a - b) for a in range(sizes[0] + 1) for b in range(sizes[1] + 1)]
    chances = chance([table for table in tables if 0 <= table[2] <= sizes[2]])
    return chances[chances <= chance(hits) * (1 + 1e-7)].sum()


@pytest.mark.parametrize(("hits", "sizes"), [([9, 3, 20], [10, 8, 21]), ([0, 2, 1], [30, 4, 12])])
def test_sparse_groups_get_the_exact_test(hits, sizes, monkeypatch):
    table, p = (np.array(hits), np.array(sizes)), exact_p(hits, sizes)
    assert equal_proportions_p(*table) == (pytest.approx(p), "fisher")
    monkeypatch.setattr(heterogeneity, "MOST_TABLES", 1)
    assert equal_proportions_p(*table) == (pytest.approx(p, abs=0.002), "monte-carlo")


def test_two_groups_get_welchs_test():
    welch = scipy.stats.ttest_ind_from_stats(0, 1, 40, 1.5, 2, 12, equal_var=False).pvalue
    found = equal_values_p(np.array([0, 1.5]), np.diag([1 / 40, 4 / 12]), np.array([40, 12]), 52)
    assert found == pytest.approx(welch)


def test_the_steps_of_large_groups_add_up_to_walds_statistic():
    values, covariance = np.array([0, 1, 3.0]), np.array([[1, 0.3, 0], [0.3, 2, -0.4], [0, -0.4, 0.5]])
    contrast = np.diff(np.eye(3), axis=0)
    wald = contrast @ values @ np.linalg.solve(contrast @ covariance @ contrast.T, contrast @ values)
    found = equal_values_p(values, covariance, np.array([2, 1, 3]) * 10**6, 6 * 10**6)
    assert found == pytest.approx(scipy.stats.chi2.sf(wald, 2), rel=1e-3)


def test_a_small_group_does_not_hide_a_gap_between_large_ones():
    values, covariance = np.array([0.8, 0.3, 1.2]), np.diag([0.3, 0.03, 0.02])
    assert equal_values_p(values, covariance, np.array([10, 57, 87]), 154) < 0.001


def test_proportions_agree_with_scipy_and_statsmodels(tmp_path):
    table = study()
    results, tests = analysed(tmp_path, table)
    found, positive = tests["new", None, "recall"], table["truth"] == 1
    counts = scipy.stats.contingency.crosstab(table["site"][positive], table["new"][positive]).count
    assert (found.p, found.test) == (pytest.approx(scipy.stats.chi2_contingency(counts).pvalue), "chi-square")
    rest = counts[:2].sum(0)
    limits = confint_proportions_2indep(counts[2, 1], counts[2].sum(), rest[1], rest.sum(), method="newcomb")
    assert found.differences["C"].limits == pytest.approx(limits)
    adjusted = multipletests([test.p for test in tests.values()], method="holm")[1]
    assert [test.holm_p for test in tests.values()] == pytest.approx(adjusted)
    assert found in across_groups(results, "new", None).shown


def test_a_row_that_is_counted_is_as_if_repeated(tmp_path):
    table = {name: study(150)[name] for name in ("truth", "old", "new", "site")}
    both = {"old": "predicted", "new": "predicted"}
    counted = analysed(tmp_path, table | {"n": [3] * 150}, both, columns={"count": "n"})[1]
    assert counted == analysed(tmp_path, {name: np.repeat(own, 3) for name, own in table.items()}, both)[1]


@pytest.mark.parametrize("columns", [{"cluster": "patient"}, {"cluster": "patient", "weight": "weight"}])
def test_under_a_design_the_tests_are_near_a_robust_regression_and_no_bolder(tmp_path, columns):
    table = study(1500)
    tests = analysed(tmp_path, table, {"old": "predicted", "new": "predicted"}, columns=columns)[1]
    rows = table["truth"] == 1
    terms = sm.add_constant((table["site"][rows, None] == ["B", "C"]) * 1.0)
    weights = table["weight"][rows] if "weight" in columns else 1.0
    for baseline, outcome in ((None, table["new"]), ("old", table["new"] - table["old"])):
        model = sm.WLS(outcome[rows], terms, weights)
        fit = model.fit(cov_type="cluster", cov_kwds={"groups": table["patient"][rows]})
        theirs = float(fit.wald_test(np.eye(3)[1:], scalar=True).pvalue)
        assert theirs <= tests["new", baseline, "recall"].p <= theirs**0.7


def test_groups_that_are_too_small_are_left_out_or_leave_no_test(tmp_path):
    table = study()
    table["site"][:9] = "D"
    found = analysed(tmp_path, table, columns={"cluster": "patient"})[1]["new", None, "recall"]
    assert (found.left_out, found.test) == (["D"], "wald")
    table["site"][9:] = "A"
    table["site"][9:12] = "B"
    results, tests = analysed(tmp_path, table, columns={"cluster": "patient"})
    assert across_groups(results, "new", None).untested == list(tests.values())


def test_a_group_without_positives_has_no_difference(tmp_path):
    table = study(300)
    table["site"][np.flatnonzero(table["truth"] == 0)[:20]] = "D"
    found = analysed(tmp_path, table)[1]["new", None, "recall"]
    assert found.differences["D"].undefined
    assert found.left_out == ["D"]


def test_a_standard_report_makes_no_such_tests(tmp_path):
    assert not analysed(tmp_path, study(90), report="standard")[1]


def test_over_repeats_a_difference_is_that_of_the_means(tmp_path):
    table = study(300)
    twice = {name: np.tile(table[name], 2) for name in ("truth", "site")}
    twice |= {
        "new": np.r_[table["new"], table["old"]],
        "id": [*range(300)] * 2,
        "round": np.repeat([1, 2], 300),
    }
    results, tests = analysed(tmp_path, twice, columns={"repeat": "round"})
    for group in results.models[0].slices:
        gap = group.metrics["recall"].value - group.detail.contrasts["recall"].rest
        assert tests["new", None, "recall"].differences[group.value].value == pytest.approx(gap)


def test_a_mean_of_cases_has_its_pooled_variance_scaled_by_all_the_cases(tmp_path):
    random, site = np.random.default_rng(5), np.repeat(list("ABC"), [100, 200, 200])
    risk = random.beta(2, np.where(site == "A", 11, 3)).round(4)
    truth = (random.random(500) < risk) * 1
    table = {"truth": truth, "new": risk, "site": site}
    results, tests = analysed(tmp_path, table, {"new": "score"}, priority=["brier"])
    loss, fewest = (truth - risk) ** 2, truth[:100].sum()
    groups = [loss[site == label] for label in "ABC"]
    means, sizes = np.array([own.mean() for own in groups]), np.array([100, 200, 200])
    events = np.array([truth[site == label].sum() for label in "ABC"])
    expected = max(
        equal_values_p(means, np.diag(variances / sizes), events, events.sum())
        for variances in (loss.var(ddof=1), np.array([own.var(ddof=1) for own in groups]))
    )
    assert tests["new", None, "brier"].p == pytest.approx(expected, rel=0.05)
    separate = np.hypot(scipy.stats.sem(loss[:100]), scipy.stats.sem(loss[100:]))
    se = max(separate, loss.std(ddof=1) * np.sqrt(1 / 100 + 1 / 400))
    expected = 2 * scipy.stats.t.sf(abs(means[0] - loss[100:].mean()) / se, fewest - 1)
    assert results.models[0].slices[0].detail.contrasts["brier"].p == pytest.approx(expected, rel=0.05)


def test_a_ranking_is_shown_against_the_mean_that_it_is_tested_against(tmp_path):
    random, site = np.random.default_rng(0), np.repeat([0, 1, 2], 200)
    truth = (random.random(600) < np.array([0.5, 0.2, 0.8])[site]).astype(int)
    score = truth * np.array([0, 2, 2])[site] + 3 * site + random.normal(size=600)
    table = {"y_true": truth.tolist(), "score": score.tolist(), "site": ["abc"[own] for own in site]}
    results = evaluate(tmp_path, table, priority=["roc_auc"], slices=["site"], report="appendix")
    first, *others = results.models[0].slices
    areas, contrast = [own.metrics["roc_auc"] for own in others], first.detail.contrasts["roc_auc"]
    mean = np.average([own.value for own in areas], weights=[own.detail.size for own in areas])
    assert (contrast.rest, contrast.rest_is_mean) == (pytest.approx(mean), True)
    shown = results.detail.heterogeneity[0].differences["a"]
    assert shown.value == pytest.approx(first.metrics["roc_auc"].value - mean)


def test_a_group_level_with_the_others_mean_has_a_large_p_value(tmp_path):
    """Three copies of one group, at different risks. Pooled, two of them rank far better."""
    rng = np.random.default_rng(0)
    scores = [rng.normal(shift, size=30) for shift in (0, 0.5)]
    table = {"truth": [], "score": [], "site": []}
    for site, (offset, copies) in {"a": (0, (4, 1)), "b": (3, (2, 2)), "c": (6, (1, 4))}.items():
        for truth in (0, 1):
            own = np.tile(scores[truth] + offset, copies[truth]).tolist()
            table["score"] += own
            table["truth"] += [truth] * len(own)
            table["site"] += [site] * len(own)
    results = evaluate(tmp_path, table, priority=["roc_auc"], slices=["site"])
    assert [part.detail.contrasts["roc_auc"].p for part in results.models[0].slices] == pytest.approx([1] * 3)
