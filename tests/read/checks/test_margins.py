import pytest

HEADER = "id,truth,predicted,score\n"
ROWS = "a,1,1,0.9\nb,0,0,0.2\nc,1,0,0.4\nd,0,1,0.6\ne,1,1,0.8\n"
WORDS = "truth,predicted\n{}cat,cat\ndog,cat\ndog,cat\ncat,cat\n{}"


@pytest.mark.parametrize(
    ("text", "words", "row"),
    [
        (f"{HEADER}{ROWS}Total,3,3,2.9\n", "a summary ('Total')", 7),
        (f"{HEADER}{ROWS}Mean:,,,0.58\n", "a summary ('Mean:')", 7),
        (WORDS.format("", "Grand total,4\n"), "a summary", 6),
        (f"{HEADER},,,ng/mL\n{ROWS}", "units ('ng/mL')", 2),
        (f"{HEADER},(0/1),(0/1),\n{ROWS}", "units ('(0/1)')", 2),
    ],
)
def test_totals_and_units_are_named(refusal, text, words, row):
    error = refusal(text)
    assert words in error
    assert f"row {row}" in error


@pytest.mark.parametrize(
    ("text", "settings", "cases"),
    [
        (f"{HEADER}{ROWS}total,1,1,0.7\n", "", 6),
        (f"{HEADER}{ROWS}Total,,,2.9\n", "missing: drop", 5),
        (f"{HEADER}z,0,0,none found\n{ROWS}", "read: {numbers: {none found: 0}}", 6),
        (WORDS.format("", "total,cat\n"), "classes: [cat, dog, total]", 5),
        (WORDS.format("fox,cat\n", ""), "", 5),
    ],
)
def test_a_case_at_either_end_is_read(reading, text, settings, cases):
    assert reading(text, settings).samples[0].count.sum() == cases
