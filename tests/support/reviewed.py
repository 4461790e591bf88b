"""Findings straight from arrays, with their facts."""

from reportgen.cases import Dataset
from reportgen.config import config_from
from reportgen.judge import judge
from reportgen.judge.findings import facts_of
from reportgen.measure import measure
from reportgen.render.document import Document
from reportgen.results.provenance import Provenance
from tests.support.datasets import cases_of, labelled, task_of
from tests.support.studies import visible_text


def reviewed(*samples, classes=("no", "yes"), own=None, **settings):
    """`own` holds the settings of single models, by name."""
    names = [name for cases in samples for name in cases.models]
    predictions = {name: {"file": f"{name}.csv"} | (own or {}).get(name, {}) for name in names}
    config = config_from({"predictions": predictions, "priority": "screening"} | settings)
    return judge(measure(Dataset(task_of(classes), samples, Provenance()), config), config)


def found(results, rule):
    """The facts of the only finding of this kind, which must be able to be worded; or None."""
    findings = [finding for finding in results.findings if finding.code == rule.code]
    assert len(findings) < 2
    if not findings:
        return None
    macros = Document(results).environment.get_template("parts/findings.html").module
    words = visible_text(f"{macros.title(findings[0])}. {macros.in_full(findings[0])}")
    assert "None" not in words.split()
    return facts_of(findings[0])


def from_rows(rows, names=("model",), **design):
    """Each key is a true class and then each model's answer, and its value counts the cases."""
    truth, *answers = zip(*rows, strict=True)
    models = dict(zip(names, map(labelled, answers), strict=True))
    return cases_of(truth, models, list(rows.values()), **design)
