"""`omit` leaves a block out, with every mention of it."""

import re

import numpy as np
import pytest

from reportgen.config.omit import BLOCKS, EVIDENCE
from reportgen.errors import ReportgenError
from reportgen.render.document import Document
from reportgen.render.own_templates import public_blocks
from reportgen.results.document import Results
from tests.support.studies import evaluate, outcomes


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    rng = np.random.default_rng(1)
    site = rng.choice(["A", "B"], 1500)
    truth = rng.random(1500) < 0.4
    score = 1 / (1 + np.exp(1.5 - truth * np.where(site == "A", 4, 2) - rng.normal(size=1500)))
    table = {"truth": truth.astype(int).tolist(), "score": score.round(3).tolist(), "site": site.tolist()}
    settings = {"slices": ["site"], "require": {"recall": 0.75}, "threshold": 0.5, "probabilities": True}
    return evaluate(tmp_path_factory.mktemp("omit"), table, omit=["Trade-off"], **settings)


def changed(results, **settings):
    stored = results.model_dump()
    stored["detail"]["settings"] |= settings
    return Results.model_validate(stored)


def sections(document):
    return re.findall(r'<section id="([^"]+)"', document.body)


def test_it_is_stored_under_the_names_of_the_blocks(study):
    assert study.detail.settings.omit == ["trade_off"]
    assert {*BLOCKS, "verdict"} == set(public_blocks(Document(study).environment))


@pytest.mark.parametrize("kind", ["standard", "appendix", "release"])
def test_nothing_points_to_what_is_left_out_and_the_catch_stays(study, kind):
    document = Document(changed(study, report=kind, omit=list(EVIDENCE)))
    body = document.body
    assert not {name.replace("_", "-") for name in EVIDENCE} & set(sections(document))
    assert set(re.findall(r'href="#([^"]+)"', body)) <= set(re.findall(r'id="([^"]+)"', body))
    assert not re.search("spline|Holm|decision curve|log loss", body.striptags())
    assert document.results.headline.finding == "weak-slice"
    assert "site" in body.split('class="verdict')[1].split("</h2>")[0]


def test_a_default_gives_way_to_the_config_and_to_a_template(study, tmp_path):
    usual = changed(study, report="appendix", omit=None)
    assert Document(usual).report.omitted == {"other_priorities"}
    assert "other-priorities" in sections(Document(changed(usual, omit=[])))
    own = "{% extends builtin %}{% block other_priorities %}Ours{% endblock %}"
    (tmp_path / "report.html").write_text(own)
    assert "Ours" in Document(usual, tmp_path).body


@pytest.mark.parametrize(
    ("name", "message"), [("calibraton", "did you mean 'calibration'"), ("verdict", "cannot be left out")]
)
def test_a_name_that_cannot_be_left_out_is_refused(tmp_path, name, message):
    with pytest.raises(ReportgenError, match=message):
        evaluate(tmp_path, outcomes(8, 4, 2, 36), omit=[name])
