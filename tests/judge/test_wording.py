"""Every statement and every finding has its words."""

import importlib
import pkgutil

import pytest

from reportgen.judge import statements
from reportgen.judge.findings import RULES
from reportgen.render.document import Document
from reportgen.resources import shipped
from tests.support.studies import evaluate, outcomes

for module in pkgutil.iter_modules(statements.__path__):
    importlib.import_module(f"{statements.__name__}.{module.name}")


def descendants(base):
    return [kind for child in base.__subclasses__() for kind in (child, *descendants(child))]


@pytest.fixture(scope="module")
def macros(tmp_path_factory):
    environment = Document(evaluate(tmp_path_factory.mktemp("study"), outcomes(9, 1, 1, 9))).environment
    return lambda template: set(vars(environment.get_template(template).module))


def test_every_statement_has_its_macro(macros):
    """A class that others derive from may only hold their facts. A statement may be worded only in parts."""
    every = descendants(statements.Statement)
    for statement in (own for own in every if not own.__subclasses__()):
        names = macros(f"statements/{statement.topic()}.html")
        parts = names - {other.kind() for other in every}
        assert statement.kind() in names | {part.rpartition("_")[0] for part in parts}


def test_every_statement_that_can_lead_the_box_has_a_title(macros):
    for statement in (*descendants(statements.verdict.Verdict), *descendants(statements.choice.Pick)):
        kind = statement.kind()
        assert {kind, f"{kind}_title"} <= macros(f"statements/{statement.topic()}.html")


def test_every_finding_has_its_words(macros):
    assert {file.stem for file in (shipped("templates") / "findings").iterdir()} == set(RULES)
    for code, rule in RULES.items():
        assert {"title", "text"} <= macros(f"findings/{code}.html")
        assert rule.raised_when
        assert rule.advice
