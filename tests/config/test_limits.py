"""No file, however large or odd, gives anything but a Config or a ReportgenError."""

import random
import re

import pytest

from reportgen.config.source import MAX_BYTES
from reportgen.errors import ReportgenError

SOUND = """\
title: Screening
predictions:
  v1: &first {file: v1.csv, direction: lower}
  v2: {<<: *first, columns: {score: p2}, threshold: 0.3}
truth: labels.csv
columns: {id: case, truth: y}
positive: [cancer]
classes: {0: healthy, 1: cancer}
probabilities: true
read: {header_row: 2, decimal: ","}
priority: [recall, cost]
wording: {case: patient}
require:
  - recall: 95%
  - {metric: roc_auc, max_drop: 0.01}
  - {metric: calibration_slope, between: [0.8, 1.2], in_each: site}
threshold: {recall: 0.98, tune_on: tuning.csv, guarantee: true}
costs: {false_negative: 20, false_positive: 1}
prevalence: 0.5%
slices: [site, {age: [50, 65]}]
baseline: v1
confidence: 0.95
intervals: {proportion: wilson}
output: {dir: out, formats: [html, pdf]}
"""
WORD = re.compile(r"[\w.%]+")
ODD_VALUES = [
    *("", "~", "null", "''", "[]", "{}", "[[]]", "[{}]", "{a: }", "{a: {b: c}}", "[a, [b]]", "*first"),
    *("0", "1", "-1", "1e999", "1e-999", "nan", "100%", "0,5", "9" * 400, "f0", "f99.999", "²"),
    *('"\\ud800"', '"\\0"', '"\\U99999999"', "<<", "metric", "file", "maximize", "class", "column", "cuts"),
]
ODD_CHARACTERS = ":,-[]{}&*!|>'\"%#?\\ \t\n\r\0\x85\xa0\u2028\ufeff"


def mutated(text: str, chance: random.Random) -> str:
    lines = text.split("\n")
    line, index = chance.randrange(len(lines)), chance.randrange(len(text))
    word = chance.choice(list(WORD.finditer(text)))
    value = chance.choice(chance.choice([ODD_VALUES, WORD.findall(SOUND)]))
    return chance.choice(
        [
            text[: word.start()] + value + text[word.end() :],
            text[: word.start()] + value + text[word.end() :],
            text[:index] + chance.choice(ODD_CHARACTERS) + text[index + chance.randrange(2) :],
            "\n".join([*lines[:line], f"{lines[line].partition(':')[0]}: {value}", *lines[line + 1 :]]),
            "\n".join(lines[:line] + lines[line + 1 :]),
            "\n".join([*lines, lines[line]]),
        ]
    )


def mutated_config(seed: int) -> tuple[str, list[str]]:
    chance, text = random.Random(seed), SOUND
    for _ in range(chance.randint(1, 3)):
        text = mutated(text, chance)
    key = ".".join(chance.choices(re.findall(r"(\w+):", SOUND), k=chance.randint(1, 2)))
    return text, [f"{key}={chance.choice(ODD_VALUES)}"] if chance.random() < 0.2 else []


def test_mutated_configs_load_or_are_explained(load_file):
    load_file(SOUND)
    configs, errors = [], []
    for seed in range(500):
        text, settings = mutated_config(seed)
        try:
            configs.append(load_file(text, *settings))
        except ReportgenError as error:
            errors.append(error)
    assert min(len(configs), len(errors)) >= 25
    for config in configs:
        assert config.baseline_name in config.models
        assert set(config.metric_words) <= set(config.named_metrics)
    for error in errors:
        assert str(error).encode()
        assert all(problem.at and problem.fix for problem in error.problems)


def chain_of_aliases(links: int, value: str) -> str:
    """Each line holds `value`, with @ standing for the line before."""
    lines = (f"a{n + 1}: &a{n + 1} {value.replace('@', f'*a{n}')}" for n in range(links))
    return "\n".join(["a0: &a0 x", *lines, f"judge: *a{links}"])


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        pytest.param("#" * MAX_BYTES, "256 kB at most", id="size"),
        pytest.param("title: " + "x" * 5001, "up to 5,000 characters", id="text"),
        pytest.param("title: " + "[" * 100 + "]" * 100, "nested more than", id="brackets"),
        pytest.param("title:\n" + "- " * 5000 + "x", "nested more than", id="lists"),
        pytest.param(chain_of_aliases(90, "[" * 12 + "@" + "]" * 12), "nested more than", id="deep-aliases"),
        pytest.param(chain_of_aliases(12, "[@, @, @, @, @, @]"), "aliases are expanded", id="wide-aliases"),
        pytest.param(f"a: &a {'x' * 50_000}\njudge: [{'*a, ' * 200}]", "are expanded", id="long-aliases"),
        pytest.param("title: &self [*self]", "no earlier &self", id="alias-to-itself"),
        pytest.param(f"slices: {list(range(21))}", "20 entries at most", id="slices"),
    ],
)
def test_a_config_past_a_limit_is_refused(load, lines, message):
    with pytest.raises(ReportgenError, match=message):
        load(lines)


def test_a_tag_runs_nothing(problems, tmp_path):
    assert problems(f"title: !!python/object/apply:os.mkdir ['{tmp_path / 'made'}']")
    assert not (tmp_path / "made").exists()
