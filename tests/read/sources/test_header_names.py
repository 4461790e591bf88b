"""A header in which a name is also one of its column's values."""

import pytest


@pytest.mark.parametrize(
    ("top", "is_header"), [("sender,spam", True), ("u0,spam", False), ("NA,spam", False), ("7,spam", False)]
)
def test_a_word_above_cells_with_digits_makes_a_header(loading, tmp_path, top, is_header):
    (tmp_path / "data").write_text(f"{top}\nu1,spam\nu2,ham\nu3,spam\n")
    assert loading().names == (("sender", "spam") if is_header else ("", ""))


def test_the_config_may_name_it(reading):
    files = {
        "p.csv": "who,score\nann,0.9\nbob,0.2\ncy,0.4\n",
        "t.csv": "who,spam\nann,spam\nbob,ham\ncy,ham\n",
    }
    settings = "truth: t.csv\ncolumns: {truth: spam, id: 1}\npositive: spam"
    assert reading(files, settings).samples[0].count.sum() == 3


def test_a_missing_column_in_the_first_row_is_offered_its_header(refusal):
    text = "spam,flag,urgent\nspam,spam,urgent\nham,ham,late\nham,spam,late\n"
    assert "`read: {header_row: 1}`" in refusal(text, "columns: {truth: spam, predicted: 2}")
