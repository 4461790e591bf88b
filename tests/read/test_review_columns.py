"""The columns that have no role, as the review gets them. The data is simulated."""

from datetime import date, timedelta

import numpy as np
import pytest

from reportgen.cases import NO_VALUE
from reportgen.read import limits

ROWS = 600
RANDOM = np.random.default_rng(0)
TRUTH = RANDOM.integers(0, 2, ROWS)
SCORE = (1 / (1 + np.exp(-RANDOM.normal(2 * TRUTH - 1)))).round(6)
SITE, AGE = RANDOM.choice(["north", "south", "west"], ROWS), RANDOM.integers(18, 90, ROWS)
DAYS = [date(2026, 1, 1) + timedelta(int(day)) for day in RANDOM.integers(0, 200, ROWS)]


def csv(order=None, **columns):
    lines = [";".join(map(str, row)) for row in zip(*columns.values(), strict=True)]
    return "\n".join([";".join(columns), *(lines if order is None else np.array(lines)[order])]) + "\n"


@pytest.fixture
def review(reading):
    def run(settings="", order=None, **columns):
        return reading(csv(order, **{"truth": TRUTH, "score": SCORE} | columns), settings).reviews[0]

    return run


def kinds(data):
    return {each.name: each.kind for each in data.covariates}


def test_each_row_keeps_its_own_values(review):
    data = review(site=SITE, age=AGE)
    site, age = data.covariates
    (model,) = data.cases.models.values()
    own = zip(data.cases.truth, model.scores, site.codes, age.codes, strict=True)
    found = [(truth, score, site.labels[s], age.lowest[a]) for truth, score, s, a in own]
    assert sorted(found) == sorted(zip(TRUTH, SCORE, SITE, AGE, strict=True))


def test_bins_are_in_order_and_hold_their_values(review):
    weights = RANDOM.normal(70, 10, ROWS).round(3)
    (found,) = review(kilos=weights).covariates
    edges = zip(found.lowest, found.highest, strict=True)
    assert len(found.lowest) == 100
    assert [((low <= weights) & (weights <= high)).sum() for low, high in edges] == list(
        np.bincount(found.codes)
    )


@pytest.mark.parametrize(
    "form",
    ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y 3:04 PM", "%d.%m.%Y", "%Y%m%d", "%Y-%m-%dT23:10:00+02:00", "%d %b %Y"],
)
def test_dates_as_people_write_them(review, form):
    (found,) = review(seen=["NA", *(day.strftime(form) for day in DAYS[1:])]).covariates
    assert found.kind == "date"
    assert (found.lowest[0], found.highest[-1]) == (min(DAYS).toordinal(), max(DAYS).toordinal())
    assert (found.codes == NO_VALUE).sum() == 1


def test_decimal_commas_are_read_without_a_note(reading):
    dataset = reading(csv(truth=TRUTH, score=SCORE, dose=["NA", *(f"{age},5" for age in AGE[1:])]))
    assert dataset.reviews[0].covariates[0].lowest[0] == 18.5
    assert dataset.provenance.guesses == reading(csv(truth=TRUTH, score=SCORE)).provenance.guesses


def test_spellings_of_a_category_are_one(review):
    (found,) = review(site=["North ", "", *SITE[2:]]).covariates
    assert found.labels == ("north", "south", "west")
    assert (found.codes == NO_VALUE).sum() == 1


def test_columns_that_say_nothing_new_are_left_out(review):
    flagged = SCORE > 0.5
    data = review(
        "columns: {truth: truth, score: score, ignore: [age]}",
        age=AGE,
        number=np.arange(ROWS),
        note=[f"seen by doctor {row} today" for row in range(ROWS)],
        study=["a"] * ROWS,
        illness=np.where(TRUTH, "ill", "well"),
        ok=flagged == TRUTH,
        cell=np.array(["TN", "FP", "FN", "TP"])[2 * TRUTH + flagged],
        z=np.log(SCORE / (1 - SCORE)),
        distance=abs(SCORE - TRUTH),
        grade=np.where(flagged, "high", "low"),
        forest=(1 / (1 + np.exp(-RANDOM.normal(2 * TRUTH - 1)))).round(4),
        svm=TRUTH ^ (RANDOM.random(ROWS) < 0.2),
        site=SITE,
        smoker=RANDOM.random(ROWS) < 0.2 + 0.3 * TRUTH,
        subtype=np.where(TRUTH, SITE, ""),
        unit=np.where(flagged, "icu", "ward"),
    )
    assert kinds(data) == dict.fromkeys(["site", "smoker", "subtype", "unit"], "category")


def test_subjects_have_no_labels(review):
    data = review(mrn=[f"M{row % 12}" for row in range(ROWS)], postcode=[f"AB{age}" for age in AGE])
    assert [(each.kind, each.labels) for each in data.covariates] == [("many", ())] * 2


@pytest.mark.parametrize("form", ["scan{}_{}", "p{}/slice{}.png", "data/a{}x/left_{}.nii.gz", "P{}S{}"])
def test_the_beginning_of_an_id(review, form):
    data = review(id=[form.format(row // 10, row % 10) for row in range(ROWS)])
    assert [10] * 60 in [list(np.bincount(each.codes)) for each in data.prefixes]


def test_without_other_columns_the_main_cases_serve(reading):
    dataset = reading(csv(id=[f"case_{row}" for row in range(ROWS)], truth=TRUTH, score=SCORE))
    assert dataset.reviews[0].cases is dataset.samples[0]


def test_the_config_chooses_columns(review, refusal):
    (found,) = review("review: {columns: [Site]}", site=SITE, age=AGE).covariates
    assert (found.name, found.is_listed) == ("site", True)
    assert not review("review: {columns: none}", site=SITE).covariates
    assert kinds(review("slices: [device]", device=SITE, age=AGE)) == {"age": "number"}
    assert "site" in kinds(review("slices: [site]", site=SITE, age=AGE))  # sites may be clusters
    error = refusal(csv(truth=TRUTH, score=SCORE, site=SITE), "review: {columns: [sight, sites]}")
    assert "there is no column 'sight'" in error


def test_columns_of_every_file_count(reading):
    ids = np.arange(ROWS)
    files = {
        "t.csv": csv(ids[::-1], id=ids, truth=TRUTH, site=SITE),
        "a.csv": csv(id=ids, score=SCORE, site=SITE),
        "b.csv": csv(id=ids, score=SCORE / 2, age=AGE),
    }
    (data,) = reading(files, "predictions: {a: a.csv, b: b.csv}\ntruth: t.csv").reviews
    site, age = data.covariates
    found = zip(data.cases.models["a"].scores, site.codes, age.codes, strict=True)
    assert sorted((x, site.labels[s], age.lowest[a]) for x, s, a in found) == sorted(
        zip(SCORE, SITE, AGE, strict=True)
    )


def test_a_wide_table_is_read_in_part(review, monkeypatch):
    monkeypatch.setattr(limits, "MAX_REVIEWED_COLUMNS", 2)
    data = review(**{f"pixel{index}": RANDOM.permutation(AGE) for index in range(3)}, site=SITE)
    assert (list(kinds(data)), data.unread) == (["pixel0", "site"], ("pixel1", "pixel2"))


RARE = (np.arange(ROWS) < 30).astype(int)


@pytest.mark.parametrize("most", [ROWS, 200])
@pytest.mark.parametrize(
    "columns", [{}, {"score": SCORE.round(1)}, {"score": SCORE.round(1), "id": range(ROWS)}]
)
def test_row_order_changes_nothing_and_a_sample_keeps_the_rare_class(review, monkeypatch, columns, most):
    monkeypatch.setattr(limits, "MAX_REVIEWED_ROWS", most)
    monkeypatch.setattr(limits, "REVIEW_SAMPLE", most)
    one, other = (
        review(order=order, truth=RARE, site=SITE, age=AGE, **columns)
        for order in (None, RANDOM.permutation(ROWS))
    )
    assert repr(one) == repr(other)
    assert one.is_sample == (most < ROWS)
    assert one.cases.count @ one.cases.truth == 30
    assert one.cases.count.sum() == pytest.approx(most, rel=0.2)


def test_a_large_file_of_few_kinds_of_row_is_not_sampled(review, monkeypatch):
    monkeypatch.setattr(limits, "MAX_REVIEWED_ROWS", 200)
    data = review(score=SCORE.round(1), site=SITE)
    assert (data.is_sample, data.cases.count.sum()) == (False, ROWS)
