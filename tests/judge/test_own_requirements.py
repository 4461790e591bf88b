"""Requirements that name the model that they are for."""

import pytest
import yaml

from reportgen.cli.reading import hint_lines
from reportgen.config import load_config
from reportgen.config.load import config_from
from reportgen.errors import ReportgenError
from tests.support.datasets import binormal, cases_of, labelled
from tests.support.reviewed import reviewed

TRUTH, RISK = binormal(300, separation=2.0)
CASES = cases_of(TRUTH, {"old": labelled(RISK >= 0.8), "new": labelled(RISK >= 0.1)})
TARGET = {"metric": "recall", "target": 0.8}


def test_the_offered_line_holds_only_the_other_model(tmp_path):
    path = tmp_path / "report.yaml"
    path.write_text("predictions: {old: a.csv, new: b.csv}\npriority: screening\nrequire: {recall: 80%}\n")
    (hint,) = hint_lines(reviewed(CASES, require=[TARGET]), load_config(path))
    results = reviewed(CASES, **yaml.safe_load(hint.splitlines()[-1]))
    assert [(own.model, own.target, own.outcome) for own in results.requirements] == [("new", 0.8, "met")]
    assert results.passes
    assert not hint_lines(results, load_config(path))


@pytest.mark.parametrize(
    ("report", "model", "said"),
    [
        ("standard", "other", "there is no model 'other'"),
        ("release", "old", "'old' is the baseline"),
        ("release", "new", "'newer' has no gate"),
        ("nightly", "new", "holds every model"),
    ],
)
def test_a_requirement_that_would_not_bind_is_refused(report, model, said):
    settings = {"report": report, "priority": "screening", "require": [TARGET | {"model": model}]}
    with pytest.raises(ReportgenError) as raised:
        config_from(settings | {"predictions": {name: f"{name}.csv" for name in ("old", "new", "newer")}})
    assert said in raised.value.problems[0].what
