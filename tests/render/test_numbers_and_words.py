import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reportgen.metrics import CATALOGUE, Counts, metric_named
from reportgen.render.icon_array import IconArray, icon_count
from reportgen.render.numbers import Scale, p_value, percent, roughly
from reportgen.render.wording import Wording, agree, is_several, split_at, upper_first
from reportgen.results.estimate import Estimate

seeded = settings(derandomize=True, deadline=None, database=None)


@pytest.mark.parametrize(
    ("share", "text"),
    [
        (0, "0%"),
        (1, "100%"),
        (0.9996, "99.96%"),
        (0.0004, "0.04%"),
        (0.8125, "81.3%"),
        (1 - 1e-9, "99.9999999%"),
    ],
)
def test_percentages_never_round_to_all_or_nothing(share, text):
    assert percent(share) == text


@seeded
@given(st.integers(0, 10**6), st.integers(1, 999))
def test_a_printed_value_is_on_the_same_side_of_its_target(millionths, thousandths):
    value, target = millionths / 10**6, thousandths / 1000
    printed = round(float(Scale(CATALOGUE["recall"], [target]).value(value).rstrip("%")) / 100, 12)
    assert (printed < target, printed > target) == (value < target, value > target)


def test_a_narrow_interval_does_not_look_like_a_point():
    estimate = Estimate.of(0.99912, (0.99871, 0.99941), "logit-delong")
    scale = Scale(CATALOGUE["roc_auc"])
    assert (scale.estimate(estimate), scale.interval(estimate)) == ("0.9991", "0.9987 to 0.9994")
    limits = (0.05012, 0.05034)
    assert [scale.gap(limit, within=limits) for limit in limits] == ["+0.0501", "+0.0503"]


def test_digits_are_neither_padded_nor_lost():
    assert Scale(CATALOGUE["lr_positive"]).value(9.996) == "10.0"
    assert Scale(CATALOGUE["roc_auc"]).gap(0.0007) == "+0.0007"
    assert Scale(CATALOGUE["roc_auc"], drops=[0.002]).gap(0.00201) == "+0.002"


def test_a_difference_shows_its_side_of_zero_and_of_the_margin():
    scale = Scale(CATALOGUE["recall"], drops=[0.02])
    assert [scale.gap(x, unit=False) for x in (-0.02003, -0.0001, 0, 0.054)] == [
        "−2.003",
        "−0.01",
        "0.0",
        "+5.4",
    ]


def test_p_values_and_rough_numbers():
    assert [p_value(p, 0.05) for p in (0.0002, 0.04996, 0.213)] == ["< 0.001", "0.04996", "0.21"]
    assert [roughly(x) for x in (6.75, 3343, 0.0866, 1.0)] == ["6.8", "3,300", "0.087", "1"]


@seeded
@given(st.lists(st.integers(0, 10**5), min_size=4, max_size=4).filter(sum))
def test_the_icon_array_adds_up_and_stays_near_the_rates(cells):
    rates = Counts(*(cell / sum(cells) for cell in cells))
    size = icon_count(rates.positives)
    icons = IconArray.of(rates, size)
    parts = (icons.found, icons.false_alarms, icons.missed, icons.cleared)
    assert sum(parts) == size
    assert min(parts) >= 0
    errors = sorted(abs(part - size * cell / sum(cells)) for part, cell in zip(parts, cells, strict=True))
    assert (errors[2] <= 0.5001, errors[3] <= 1.5001) == (True, True)
    assert abs(icons.missed - size * rates.fn) <= 0.5001 or icons.missed > size / 4 - 3
    assert all(cell or not part for part, cell in zip(parts, cells, strict=True))
    assert size * rates.positives > 4.99 or not rates.positives


@pytest.mark.parametrize(
    ("one", "many"),
    [
        ("patient", "patients"),
        ("biopsy", "biopsies"),
        ("patient with cancer", "patients with cancer"),
        ("mouse", "mice"),
    ],
)
def test_either_form_of_a_noun_gives_the_other(one, many):
    assert Wording.of({"case": one}, None).case == Wording.of({"cases": many}, None).case
    assert Wording.of({"case": one}, None).count(2, "{cases}") == f"2 {many}"
    assert Wording.of({"cases": many}, None).count(1, "{cases}") == f"1 {one}"


@pytest.mark.parametrize(
    ("sides", "positives"),
    [(["0", "1"], "positive cases"), (["well", "ill"], "“ill” cases"), (["yes", "no"], "“no” cases")],
)
def test_classes_are_called_by_their_labels_unless_these_only_name_a_side(sides, positives):
    assert Wording.of({}, sides).positive.many == positives


def test_words_with_their_own_capitals_keep_them():
    assert [upper_first(text) for text in ("recall is", "mRNA samples")] == ["Recall is", "mRNA samples"]


@pytest.mark.parametrize(
    ("things", "verb", "several"),
    [
        (0, "are", False),
        (1, "is", False),
        (1.2, "is", False),
        (2, "are", True),
        (["a"], "is", False),
        ("ab", "are", True),
    ],
)
def test_words_agree_with_a_number_or_a_list(things, verb, several):
    assert agree(things, "is", "are") == verb
    assert is_several(things) == several


def test_a_list_is_split_where_the_room_ends():
    assert split_at(iter("abc"), 2) == (["a", "b"], ["c"])
    assert split_at("ab", 2) == (["a", "b"], [])


@pytest.mark.parametrize(
    ("limit", "text"), [(-2e-6, "just below 0"), (2e-6, "just above 0"), (-6e-4, "−0.0006")]
)
def test_a_limit_next_to_zero_gives_only_its_side(limit, text):
    assert Scale(metric_named("f1")).gap_limit(limit, (-0.037, limit)) == text
