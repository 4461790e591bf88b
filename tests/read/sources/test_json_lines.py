"""DuckDB and Python read JSON Lines alike."""

import json
import os
import random
from collections import Counter

import pytest

from reportgen.read.sources.formats import json_lines, records

FILES = int(os.environ.get("JSON_LINES_FILES", "100"))
WHOLE = ["0", "1", "-7", "999999999999999"]
LONG = ["9007199254740993", "18446744073709551616", "-123456789012345678901234567890"]
DECIMAL = [
    "1.0",
    "0.50",
    "-0.0",
    "1e5",
    "1E-7",
    "1e16",
    "1.5e+300",
    "5e-324",
    "1e999",
    "0.1234567890123456789",
]
SPECIAL = ["NaN", "Infinity", "-Infinity"]
TEXT = [
    "",
    " ",
    "1.0",
    "1e5",
    "NaN",
    "null",
    "é😀",
    'a"b\\',
    "a\nb",
    "a\r\nb",
    "x\0y",
    "\0",
    "#1",
    "a,b",
    "score",
]
WORDS = ["true", "false", *(json.dumps(text, ensure_ascii=plain) for text in TEXT for plain in (True, False))]
KINDS = [
    WHOLE,
    WHOLE + LONG,
    WHOLE + DECIMAL,
    DECIMAL + SPECIAL,
    WORDS,
    WHOLE + LONG + DECIMAL + SPECIAL + WORDS,
]
ODD = [
    "-0",
    "nan",
    "inf",
    "01",
    "1.",
    ".5",
    "+1",
    "True",
    "'a'",
    '"\\ud800"',
    '"\\x"',
    '"a\tb"',
    "[1,]",
    "[1 2]",
]
ODD += ["{}", "[]", "1", "1.0", '"a"', '{"values": [1]}', '[{"label": "a", "score": 1}]', '{"a": 1, "a": 2}']
KEYS = [
    "id",
    "score",
    "truth",
    "a",
    "b",
    "line",
    "item",
    "number",
    "c0",
    "file",
    "é",
    "it's",
    'a "b"',
    "a/b",
    "x y",
]
ODD_KEYS = ["", "A", "a.b", "values", "file_index", "filename", "rowid", "\0", "*"]
ODD_LINES = ["", "  ", "\u00a0", "null", "[1]", "{}", '{"a": 1,}', '{"a": 1} {"a": 1}', '{"a": ', "# note"]


def writer(rng, rarely, depth=0):
    """Gives a function that writes values of one shape, with a rare slip."""
    kind, gap = rng.random() if depth else 0, rng.choice(["", " "])
    if kind < 0.15 and depth < 3:
        keys = [rng.choice(ODD_KEYS) if rarely() else key for key in rng.sample(KEYS, rng.randint(1, 4))]
        fields = [(key, writer(rng, rarely, depth + 1), rng.choice([1, 1, 0.3])) for key in keys]

        def usual():
            own = [field for field in fields if rng.random() < field[2]] + fields[:1] * rarely()
            own = own[:: rng.choice([1, 1, 1, -1])]
            pairs = (f"{json.dumps(key, ensure_ascii=not gap)}:{gap}{write()}" for key, write, _ in own)
            return "{" + f",{gap}".join(pairs) + "}"
    elif kind < 0.35 and depth < 3:
        item = writer(rng, rarely, rng.choice([3, 3, 3, 2]))

        def usual():
            return "[" + f",{gap}".join(item() for _ in range(rng.randint(0, 3))) + "]"
    else:
        values = rng.choice(KINDS)

        def usual():
            return rng.choice(values)

    return lambda: rng.choice(ODD) if rarely() else "null" if depth and rng.random() < 0.15 else usual()


def awkward_file(seed):
    rng = random.Random(seed)
    chance = rng.choice([0, 0.01, 0.04])

    def rarely():
        return rng.random() < chance

    record, end = writer(rng, rarely), rng.choice(["\n", "\n", "\r\n", "\n\n"])
    lines = [rng.choice(ODD_LINES) if rarely() else record() for _ in range(rng.randint(2, 8))]
    return end.join(lines) + rng.choice(["", end])


@pytest.fixture
def both_ways(loading, tmp_path, monkeypatch):
    """Checks that the readers agree on a file. Gives the outcome, and which reader settled it."""
    monkeypatch.setattr(json_lines, "LINES_AT_ONCE", 2)  # so that keys come late in a small file

    def read(text):
        (tmp_path / "data").write_bytes(text.encode())
        with monkeypatch.context() as patch:
            patch.setattr(records, "scan_lines", lambda sources: None)
            expected = loading()
        scanned = []
        with monkeypatch.context() as patch:
            patch.setattr(
                records, "scan_lines", lambda s: scanned.extend(json_lines.scan_lines(s) or []) or scanned
            )
            assert loading() == expected, text
        return expected, "refused" if isinstance(expected, str) else "DuckDB" if scanned else "Python"

    return read


def test_awkward_files_read_alike(both_ways):
    ways = Counter(both_ways(awkward_file(seed))[1] for seed in range(FILES))
    assert ways["DuckDB"] > FILES / 3
    assert set(ways) == {"DuckDB", "Python", "refused"}


def test_spellings_and_row_numbers(both_ways):
    loaded, way = both_ways(
        '{"id": 9007199254740993, "p": 1.0, "m": {"ok": true}}\n\n'
        '{"id": "1.0", "p": NaN, "m": {"ok": 1e-5}}\n'
        '{"p": 0.50, "id": 1.0, "m": null, "late": [1.0, null, "a"]}\n'
    )
    assert (way, loaded.names) == ("DuckDB", ("id", "p", "m.ok", "m", "late"))
    assert loaded.rows == [
        ("data", 1, "9007199254740993", "1", "true", None, None),
        ("data", 3, "1.0", None, "1e-05", None, None),
        ("data", 4, "1", "0.5", None, None, "[1, null, a]"),
    ]


@pytest.mark.parametrize(
    "last",
    [
        '{"a": 1, "a": 1}',
        '{"m": {"b": 1, "b": 2}}',
        '{"a": 1,}',
        '{,"a": 1}',
        '{"a": 1 "v": []}',
        '{"a": nan}',
        '{"a": -0}',
        '{"v": [12345678901234567891]}',
        '{"m": {"B": 1}}',
        '{"m.b": 2}',
        '{"a": "# note"}',
    ],
)
def test_what_duckdb_alone_would_read_otherwise(both_ways, last):
    both_ways('{"a": 1, "v": [0.5, 1], "m": {"b": 1}}\n' * 3 + last)


def test_the_first_row_may_hold_any_line_end(both_ways):
    loaded, _ = both_ways('{"a": "x\\r\\ny"}\n{"a": "z"}\n')
    assert loaded.rows == [("data", 1, "x\r\ny"), ("data", 2, "z")]


@pytest.mark.parametrize(
    ("text", "row"),
    [
        ('```json\n{"a": 1}\n```\n', 1),
        ('{"a": 1}\n  // note\n{"a": 2}\n', 2),
        ("```\ntruth,score\n1,0.5\n```\n", 4),
    ],
)
def test_a_code_fence_or_comment_is_named(both_ways, text, row):
    message, _ = both_ways(text)
    assert "code fence" in message
    assert f"row {row}" in message
