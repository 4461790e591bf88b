"""Every statement and every finding has its words."""

import importlib
import pkgutil

from jinja2 import Environment, nodes

from reportgen.judge import statements
from reportgen.judge.findings import RULES
from reportgen.resources import shipped

for module in pkgutil.iter_modules(statements.__path__):
    importlib.import_module(f"{statements.__name__}.{module.name}")


def descendants(base):
    return [kind for child in base.__subclasses__() for kind in (child, *descendants(child))]


def macros(template):
    """Name a template's macros, and the names that it sets to stand for them."""
    source = (shipped("templates") / template).read_text(encoding="utf-8")
    top = Environment(extensions=["jinja2.ext.do"]).parse(source).body
    targets = [node.target for node in top if isinstance(node, nodes.Assign)]
    return {node.name for node in (*top, *targets) if isinstance(node, nodes.Macro | nodes.Name)}


def test_every_statement_has_its_macro():
    """A class that others derive from may only hold their facts. A statement may be worded only in parts."""
    every = descendants(statements.Statement)
    for statement in (own for own in every if not own.__subclasses__()):
        names = macros(f"statements/{statement.topic()}.html")
        parts = names - {other.kind() for other in every}
        assert statement.kind() in names | {part.rpartition("_")[0] for part in parts}


def test_every_statement_that_can_lead_the_box_has_a_title():
    for statement in (*descendants(statements.verdict.Verdict), *descendants(statements.choice.Pick)):
        kind = statement.kind()
        assert {kind, f"{kind}_title"} <= macros(f"statements/{statement.topic()}.html")


def test_every_finding_has_its_words():
    assert {file.stem for file in (shipped("templates") / "findings").iterdir()} == set(RULES)
    for code, rule in RULES.items():
        assert {"title", "text"} <= macros(f"findings/{code}.html")
        assert rule.raised_when
        assert rule.advice
