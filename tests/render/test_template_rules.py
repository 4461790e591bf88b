"""Rules that every shipped template keeps."""

import dataclasses
import importlib
import pkgutil
import typing
from datetime import date

import pytest
from jinja2 import Environment, UndefinedError, nodes

import reportgen.judge
import reportgen.results
from reportgen.judge.statements import Statement
from reportgen.judge.statements.methods import IntervalsUsed, Use
from reportgen.render.document import Document
from reportgen.results.record import Record
from reportgen.tasks import TASKS
from tests.support.studies import ROOT, evaluate, outcomes

TEMPLATES = ROOT / "templates"
ORDERINGS = {"lt", "lteq", "le", "gt", "gteq", "ge", "lessthan", "greaterthan", "<", "<=", ">", ">="}
EQUALITIES = {"eq", "ne", "equalto", "==", "!="}
RANKING_FILTERS = {"min", "max", "sort", "dictsort"}
NUMERIC_FILTERS = {"length", "abs", "round", "int", "float"}
ARITHMETIC = (nodes.Sub, nodes.Mul, nodes.Div, nodes.FloorDiv, nodes.Mod, nodes.Pow, nodes.Neg)


def numeric_fields():
    """The names under which results and statements hold a number, and never a date."""
    names, dates = {"point", "index", "index0", "revindex", "length"}, set()
    for package in (reportgen.results, reportgen.judge):
        for found in pkgutil.walk_packages(package.__path__, package.__name__ + "."):
            for kind in vars(importlib.import_module(found.name)).values():
                if isinstance(kind, type) and (
                    issubclass(kind, Record | Statement) or dataclasses.is_dataclass(kind)
                ):
                    hints = typing.get_type_hints(kind)
                    names |= {name for name in hints if hints[name] in (int, float, int | None, float | None)}
                    dates |= {name for name in hints if hints[name] is date}
    return names - dates


NUMERIC_FIELDS = numeric_fields()


def is_number(node):
    match node:
        case nodes.Const(value=value):
            return type(value) in (int, float)
        case nodes.Getattr(attr=name):
            return name in NUMERIC_FIELDS
        case nodes.Filter(name=name):
            return name in NUMERIC_FILTERS
        case nodes.Call(node=nodes.Getattr(attr=name)):
            return name in ("count", "index")
        case nodes.Add(left=left, right=right):
            return is_number(left) or is_number(right)
    return isinstance(node, ARITHMETIC)


def is_text(node):
    return isinstance(node, nodes.Const) and isinstance(node.value, str)


def compares(operator, operands):
    if operator in ("in", "notin"):  # looking up a key only tests that a fact exists
        return any(map(is_number, getattr(operands[-1], "items", ())))
    is_of_numbers = any(map(is_number, operands)) and not any(map(is_text, operands))
    return operator in ORDERINGS or (operator in EQUALITIES and is_of_numbers)


def is_comparison(node):
    match node:
        case nodes.Compare(expr=left, ops=ops):
            return any(compares(each.op, [left, each.expr]) for each in ops)
        case nodes.Test(name=name, node=left, args=args):
            return compares(name, [left, *args])
        case nodes.Filter(name="select" | "reject", args=[nodes.Const(value=name), *args]):
            return compares(name, args)
        case nodes.Filter(name="selectattr" | "rejectattr", args=[field, nodes.Const(value=name), *args]):
            attribute = nodes.Getattr(field, str(getattr(field, "value", "")).rpartition(".")[2], "load")
            return compares(name, [attribute, *args])
        case nodes.Filter(
            name="sort", kwargs=[nodes.Keyword(key="attribute", value=nodes.Const(value=field)), *_]
        ):
            return field.rpartition(".")[2] in NUMERIC_FIELDS
        case nodes.Filter(name="map", args=[nodes.Const(value=name), *_]) | nodes.Filter(name=name):
            return name in RANKING_FILTERS
    return False


def lines_that_compare(source):
    tree = Environment(extensions=["jinja2.ext.do"]).parse(source)
    return sorted({node.lineno for node in tree.find_all(nodes.Expr) if is_comparison(node)})


def test_no_template_compares_values():
    files = sorted(TEMPLATES.rglob("*.html"))
    assert TEMPLATES / "base.html" in files
    found = {str(file.relative_to(TEMPLATES)): lines_that_compare(file.read_text("utf-8")) for file in files}
    assert {name: lines for name, lines in found.items() if lines} == {}


@pytest.mark.parametrize(
    "expression",
    [
        *("a < b", "a >= b", "not low <= 0 <= high", "a is gt(b)", "a == 1", "-1 != a", "a in (0, 1)"),
        *("a | length == b", "a.value != b.value", "a.counts.fp == b", "a - b == c", "a.count('met') == b"),
        *("a | min", "a | max", "a | sort", "a | dictsort(by='value')", "a | map('max')"),
        *("a | select('gt', b)", "a | reject('eq', 0)", "a | selectattr('b', '>=', c)"),
        *("a | rejectattr('detail.size', 'eq', b)", "a | sort(attribute='detail.size')"),
    ],
)
def test_a_comparison_is_found(expression):
    assert lines_that_compare(f"\n{{% macro m() %}}{{{{ 'x' if {expression} }}}}{{% endmacro %}}") == [2]


@pytest.mark.parametrize(
    "expression",
    [
        "a.value is none",
        "a.value == 'x'",
        "a.name == b",
        "a[3:]",
        "7 in a",
        "a is several",
        "a | selectattr('b', 'eq', c)",
    ],
)
def test_a_name_or_a_fact_may_be_tested(expression):
    assert lines_that_compare(f"{{{{ {expression} }}}}") == []


def test_every_task_supplies_the_same_templates_and_words(tmp_path):
    environment = Document(evaluate(tmp_path, outcomes(8, 4, 2, 36))).environment

    def supplied(task):
        words = vars(environment.get_template(f"tasks/{task}/words.html").module)
        files = {file.name for file in (TEMPLATES / "tasks" / task).glob("*.html")}
        return files | {name for name in words if not name.startswith("_")}

    assert all(supplied(task) == supplied("binary") for task in TASKS)


def test_an_unknown_interval_method_is_an_error(tmp_path):
    environment = Document(evaluate(tmp_path, outcomes(8, 4, 2, 36))).environment
    template, uses = environment.from_string("{{ used | words }}"), [Use("recall", "overall")]
    assert "Wilson" in template.render(used=IntervalsUsed({"wilson": uses}))
    with pytest.raises(UndefinedError, match="bootstrap"):
        template.render(used=IntervalsUsed({"bootstrap": uses}))
