"""A config error says where, what and how to fix, and all of them come at once."""

import pytest

from reportgen.config import config_from, load_config
from reportgen.config.load import MOST_PROBLEMS
from reportgen.errors import ReportgenError


def test_an_error_quotes_its_line(problems, tmp_path):
    (problem,) = problems("require:\n  - metric: recal\n    target: 0.9")
    assert str(problem).split("\n") == [
        "error: there is no metric called 'recal'",
        f"  {tmp_path / 'config.yaml'}:2:13",
        "  2 |   - metric: recal",
        "    |             ^^^^^",
        "  fix: did you mean 'recall'?",
    ]


@pytest.mark.parametrize(
    ("lines", "line", "underlined", "fix"),
    [
        ("titel: x", 1, "titel", "did you mean 'title'?"),
        ("score: p", 1, "score", "belongs under `columns`"),
        ("columns:\n  id: x\n  positive: y", 3, "positive", "remove its indentation"),
        ("title: a\ntitle: b", 2, "title", "the first is on line 1"),
        ("missing: dorp", 1, "dorp", "did you mean 'drop'?"),
        ("probabilities: maybe", 1, "maybe", "true or false"),
        ("confidence: 95", 1, "95", "did you mean 95%?"),
        ("threshold: 30%", 1, "30%", "write 0.3"),
        ("threshold: 0,3", 1, "0,3", "0.3"),
        ("threshold: 1e999", 1, "1e999", "smaller"),
        ("threshold: .nan", 1, ".nan", "plain number"),
        ("threshold: {recal: 0.9}", 1, "recal", "did you mean 'recall'?"),
        ("require: {recall: 0.9, recal: 0.9}", 1, "recal", "did you mean 'recall'?"),
        ("require: {recall: 95}", 1, "95", "did you mean 95%?"),
        ("require: {recall: 0,95}", 1, "0,95", "0.95"),
        ("require: [recall]", 1, "recall", "{recall: 0.95}"),
        ("require: {metric: recall, target: 0.9, clas: a}", 1, "clas", "did you mean 'class'?"),
        ("require:\n- recall: 0.9\n  precision: 0.5\n- npv: 7\n- f1: 0.5", 4, "7", "7%"),
        ("require: {calibration_slope: 1}", 1, "1", "between: [0.8, 1.2]"),
        ("require:\n- {metric: auc, max_drop: 0.01}", 2, "0.01", "name two models"),
        ("costs: {false_negative: 1,000, false_positive: 1}", 1, "1,000", "write 1000, or 1.000"),
        ("classes: {0: 1, 2: }", 1, "2", "give it one"),
        ("slices: [site, {age: [50, old]}]", 1, "old", "plain number"),
        ("read: {header_row: first}", 1, "first", "such as 3"),
        ('truth: "C:\\new\\test.csv"', 1, '"C:\\new\\test.csv"', "single quotes"),
        ("title: 'a\u2028b'\ntitel: x", 2, "titel", "'title'"),
        ("title: x\n? [a]\n: b", 2, "a", "quotes"),
        ('title: "\\ud800"', 1, "\\", "single quotes"),
        ("abstain: [[]]", 1, "abstain", "quotes"),
        ("title: a: b", 1, ":", "double quotes"),
        ("title:x", 1, ":", "a space after the colon"),
        ("columns:\n\tid: x", 2, "\t", "spaces, not tabs"),
        ("read:\n  decimal: ,", 2, ",", '","'),
        ("title: x\nbecause: 'open", 2, "'", "close the quote"),
        ("slices: [a, b", 1, "[", "close the quote or bracket"),
        ("```yaml", 1, "`", "remove the ``` lines"),
        ("title: *x", 1, "*x", "double quotes"),
        ("title: !important x", 1, "!important x", "double quotes"),
    ],
)
def test_a_mistake_is_underlined_and_has_a_fix(problems, lines, line, underlined, fix):
    (problem,) = problems(lines)
    at = problem.at
    assert (at.line, at.text[at.column - 1 :][: at.width]) == (line, underlined)
    assert fix in problem.fix


def test_every_problem_is_reported_in_the_order_of_the_file(problems):
    found = problems("baseline: v9\nconfidence: 95\ntitel: x\nconfidence: 1\nrequire: {recal: 1, npv: 85}")
    assert [problem.at.line for problem in found] == [1, 2, 3, 4, 5, 5]


def test_a_flood_of_problems_is_cut_short(problems):
    assert len(problems("\n".join(f"key{number}: 1" for number in range(500)))) == MOST_PROBLEMS


@pytest.mark.parametrize(
    ("content", "messages"),
    [
        ("", ["`predictions` is missing", "`priority` is missing"]),
        ("predictions: {}\npriority: auc", ["`predictions` is empty"]),
        ("prediction: a.csv\npriority: screning", ["'predictions'?", "'screening'?"]),
        ("predictions: {a: {fil: x}}\npriority: auc", ["'file'?"]),
        ("predictions: a.csv\npriority: cost\ncost: {}", ["'costs'?"]),
        ("predictions: a.csv\npriority: cost", ["price of each mistake"]),
        ("predictions:a.csv\npriority:auc", ["a space after each colon"]),
        ("predictions: a.csv\n---\npriority: auc", ["second YAML document"]),
        ("id,truth,score\n1,a,0.5\n", ["reportgen init"]),
    ],
)
def test_one_mistake_gives_one_problem(load_file, content, messages):
    with pytest.raises(ReportgenError) as caught:
        load_file(content)
    for problem, message in zip(caught.value.problems, messages, strict=True):
        assert message in str(problem)


@pytest.mark.parametrize("name", ["absent.yaml", "."])
def test_a_path_that_is_no_file_is_named(tmp_path, name):
    with pytest.raises(ReportgenError, match="cannot read the config"):
        load_config(tmp_path / name)


@pytest.mark.parametrize("values", [{"titel": "x"}, {3: 4}, {"threshold": float("nan")}, {"title": "\ud800"}])
def test_python_values_are_checked_too(values):
    with pytest.raises(ReportgenError, match="fix:"):
        config_from({"predictions": "test.csv", "priority": "screening"} | values)


def test_a_valid_config_still_knows_where_its_settings_are(load):
    config = load("columns:\n  id: a\n  score: b")
    assert config.at("columns", "score").line == 3
    assert config.at("columns", "truth").line == 1
    assert config.at("positive").line is None
