"""The command line, through real processes."""

import json
import shutil

import pypdf
import pytest

from reportgen.cli.explain import explanation
from reportgen.cli.schema import config_schema, results_schema
from reportgen.judge.findings import RULES
from reportgen.metrics import CATALOGUE, PRESETS
from tests.support.studies import ROOT, command, outcomes, write_table

pytestmark = pytest.mark.slow

MEANING = ROOT / "tests" / "cases" / "meaning"


@pytest.fixture
def study(tmp_path):
    shutil.copytree(MEANING / "requirement-inconclusive", tmp_path / "study")
    return tmp_path


def test_demo_writes_a_typeset_report_and_the_same_bytes_again(tmp_path):
    assert command("demo", "one", cwd=tmp_path).returncode == 0
    (tmp_path / "two" / "configs").mkdir(parents=True)
    (tmp_path / "two" / "configs" / "multiclass.yaml").write_text("mine")
    assert command("demo", "two", cwd=tmp_path).returncode == 0
    assert (tmp_path / "two" / "configs" / "multiclass.yaml").read_text() == "mine"

    one, two = (tmp_path / name / "reports" / "screening" for name in ("one", "two"))
    for name in ("results.json", "report.html", "report.pdf"):
        assert (one / name).read_bytes() == (two / name).read_bytes()
    pdf = pypdf.PdfReader(one / "report.pdf")
    assert 4 <= len(pdf.pages) <= 6
    assert pdf.outline
    for number, page in enumerate(pdf.pages, 1):
        assert f"{number} / {len(pdf.pages)}" in page.extract_text()
        assert all(
            "Report" in font.get_object()["/BaseFont"] for font in page["/Resources"]["/Font"].values()
        )
    assert "What happens to 1,000" in pdf.pages[0].extract_text()


@pytest.mark.parametrize(
    ("settings", "code"),
    [([], 0), (["require.recall=99.99%"], 1), (["report=release"], 1), (["judge=estimate"], 0)],
)
def test_the_exit_code_follows_the_verdict(study, settings, code):
    done = command(
        "run", "study/report.yaml", "--format", "html", *(f"--set={s}" for s in settings), cwd=study
    )
    assert (done.returncode, done.stderr) == (code, "")
    assert "recall 95.0% (95% CI 75.1% to 99.9%)" in done.stdout
    assert {file.name for file in (study / "reports" / "report").glob("r*")} == {
        "report.html",
        "results.json",
    }


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--set", "priority=screning", "--set", "treshold=1"], ["'screening'", "'threshold'"]),
        (["--format", "htm"], ["did you mean 'html'"]),
        (["--set", "predictions=absent.csv"], ["absent.csv"]),
    ],
)
def test_bad_input_exits_with_2_and_writes_nothing(study, arguments, words):
    done = command("run", "study/report.yaml", *arguments, cwd=study)
    assert done.returncode == 2
    assert "Traceback" not in done.stderr
    assert all(word in done.stderr for word in words)
    assert not (study / "reports").exists()


def test_init_writes_a_config_that_checks_and_never_overwrites(tmp_path):
    write_table(tmp_path / "test.csv", outcomes(30, 5, 10, 55))
    assert command("init", "test.csv", cwd=tmp_path).returncode == 0
    written = (tmp_path / "report.yaml").read_text()
    assert command("init", "test.csv", "--priority", "ranking", cwd=tmp_path).returncode == 2
    assert (tmp_path / "report.yaml").read_text() == written

    done = command("check", "report.yaml", cwd=tmp_path)
    assert done.returncode == 0
    assert "truth: '0' 60, '1' 40" in done.stdout
    assert {file.name for file in tmp_path.iterdir()} == {"test.csv", "report.yaml"}


def test_everything_can_be_explained():
    for topic in (*CATALOGUE, *PRESETS, *RULES):
        assert topic in explanation(topic)
        assert topic in explanation(None)
    assert explanation("TPR") == explanation("recall")
    done = command("explain", "recal")
    assert (done.returncode, "did you mean 'recall'" in done.stderr) == (2, True)


def test_the_schemas_describe_the_public_keys():
    assert json.loads(command("schema").stdout) == config_schema()
    assert config_schema()["required"] == ["predictions", "priority"]
    assert all("description" in key for key in config_schema()["properties"].values())
    assert "ModelDetail" not in results_schema()["$defs"]


@pytest.mark.parametrize(("false_alarms", "is_told"), [(100, True), (10, False)])
def test_a_red_box_that_exits_with_0_says_what_would_fail_it(tmp_path, false_alarms, is_told):
    write_table(tmp_path / "p.csv", outcomes(100, false_alarms, 0, 100 - false_alarms))
    (tmp_path / "r.yaml").write_text("{predictions: p.csv, priority: screening, require: {recall: 0.9}}")
    done = command("run", "r.yaml", "--format", "summary", cwd=tmp_path)
    assert (done.returncode, "review: {fail: true}" in done.stdout) == (0, is_told)
