import pytest

from reportgen import ReportgenError
from reportgen.render.document import Document
from reportgen.render.own_templates import public_blocks
from tests.support.studies import evaluate, outcomes, visible_text

EXTENDS = "{% extends builtin %}\n"
BLOCKS = (
    "closing heading verdict priorities why opening comparison mistakes unanswered trade_off prevalence "
    "other_priorities calibration subgroups folds all_metrics methods cutoffs"
)


@pytest.fixture
def page_with(tmp_path):
    def page(template=None, report="standard", **files):
        results = evaluate(tmp_path, outcomes(80, 40, 20, 360), report=report, wording={"cases": "<seed>s"})
        folder = tmp_path / "own"
        folder.mkdir(exist_ok=True)
        for name, text in (files | ({"report.html": template} if template else {})).items():
            (folder / name).write_text(text, encoding="utf-8-sig")
        return Document(results, folder).page()

    return page


def test_no_released_block_is_lost(tmp_path):
    environment = Document(evaluate(tmp_path, outcomes(8, 4, 2, 36))).environment
    assert set(BLOCKS.split()) <= set(public_blocks(environment))


@pytest.mark.parametrize("report", ["standard", "appendix", "release"])
def test_one_block_changes_and_the_rest_stays(page_with, report):
    template = EXTENDS + (
        '{% block mistakes %}{% call section("Ours") %}{% include "style.html" %}{% endcall %}{% endblock %}'
        "{% block why %}{{ super() }}<p>We agree.</p>{% endblock %}"
    )
    part = "{% set m = results.models[0] %}{{ m.counts.tp | count }} {{ cases }}, "
    part += "{{ m.metrics.recall.value | percent }}"
    text = visible_text(page_with(template, report, **{"style.html": part}))
    assert "Ours 80 <seed>s, 80.0%" in text
    assert ("primary measure" if report == "appendix" else "Why recall comes first") in text
    assert "We agree." in text
    assert "type II error" not in text


def test_a_style_sheet_comes_after_ours_and_cannot_close_it(page_with):
    page = page_with(**{"style.css": "h1 { color: teal } </style><p>loose"})
    assert page.index("color: teal") > page.index(".verdict")
    assert page.count("</style>") == 1


@pytest.mark.parametrize(
    ("template", "line", "words"),
    [
        (EXTENDS + "\n{% block why %}{% if %}{% endblock %}", 3, "Expected an expression"),
        (EXTENDS + "{% block why %}\n{{ reslts }}{% endblock %}", 3, "'reslts' is undefined"),
        (EXTENDS + "{% block why %}\n\n{{ 1 / 0 }}{% endblock %}", 4, "division by zero"),
        (EXTENDS + "{% block mistake %}{% endblock %}", 2, "did you mean 'mistakes'"),
        (EXTENDS + "{% block why %}{% include 'gone.html' %}{% endblock %}", 2, "no file 'gone.html'"),
        (EXTENDS + "{% block why %}{% include '../predictions.csv' %}{% endblock %}", 2, "no file"),
        (EXTENDS + "{% block why %}{{ results.models[0].detail }}{% endblock %}", 2, "no attribute 'detail'"),
        (EXTENDS + "{% block why %}{{ results.__class__.__mro__ }}{% endblock %}", 2, "unsafe"),
        (
            EXTENDS + "{% block why %}{{ report.results.parse_file('x') }}{% endblock %}",
            2,
            "not safely callable",
        ),
        ("{% block why %}{% endblock %}", 1, "extends builtin"),
    ],
)
def test_a_fault_gives_its_file_and_line(page_with, template, line, words):
    with pytest.raises(ReportgenError) as refusal:
        page_with(template)
    assert f"report.html:{line}" in str(refusal.value)
    assert words in str(refusal.value)


def test_a_folder_with_nothing_to_use_is_refused(page_with):
    with pytest.raises(ReportgenError, match=r"no report\.html or style\.css"):
        page_with(**{"reprot.html": EXTENDS})


@pytest.mark.parametrize(
    ("style", "words"),
    [({"accent": "red; x"}, "not a colour"), ({"logo": "absent.png"}, "cannot read the logo")],
)
def test_a_bad_style_setting_is_explained(tmp_path, style, words):
    with pytest.raises(ReportgenError, match=words):
        evaluate(tmp_path, outcomes(8, 4, 2, 36), style=style)
