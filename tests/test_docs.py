"""The manual's commands, configs and code run, its links lead somewhere, and its tables are current."""

import re
import runpy
import shlex
import shutil
import subprocess
import sys

import pytest
import yaml

from reportgen import pipeline
from reportgen.config import load_config
from tests.support.studies import ROOT, command

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FRAGMENT_NEEDS = {"predictions": "predictions.csv", "priority": "screening"}


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
    )


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("reportgen ")]


def anchors(page):
    """Return the fragments that GitHub makes of the page's headings."""
    headings = re.findall(r"^#+ (.+)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def pages(has):
    return pytest.mark.parametrize("page", list(filter(has, PAGES)), ids=lambda page: page.name)


@pytest.fixture
def clone(tmp_path):
    for folder in ("configs", "examples"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    return tmp_path


@pages(commands)
@pytest.mark.slow
def test_commands_run(page, clone):
    for arguments in commands(page):
        done = command(*arguments, cwd=clone)
        assert (done.returncode in (0, 1), done.stderr) == (True, ""), arguments


@pages(lambda page: blocks(page, "yaml"))
def test_configs_are_valid_and_run_if_they_name_example_data(page, clone):
    for text in blocks(page, "yaml"):
        given = yaml.safe_load(text)
        needed = "".join(f"{key}: {value}\n" for key, value in FRAGMENT_NEEDS.items() if key not in given)
        (clone / "page.yaml").write_text(text + needed, encoding="utf-8")
        config = load_config(clone / "page.yaml")
        assert set(given) <= config.model_fields_set
        if "examples/" in str(given.get("predictions")):
            assert pipeline.evaluate(config)[1].models[0].n > 0


@pages(lambda page: blocks(page, "python"))
@pytest.mark.slow
def test_python_runs(page, clone):
    # `make check-mlflow` runs the block that is left out.
    code = "".join(block for block in blocks(page, "python") if "import mlflow" not in block)
    (clone / "page.py").write_text(code, encoding="utf-8")
    runner = ["-m", "pytest", "--capture=no"] if "def test_" in code else []
    call = [sys.executable, "-W", "error::UserWarning", *runner, "page.py"]
    done = subprocess.run(call, cwd=clone, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, ""), done.stdout


@pages(lambda page: blocks(page, "jinja"))
def test_templates_render(page, clone):
    (clone / "own").mkdir()
    (clone / "own" / "report.html").write_text(blocks(page, "jinja")[0], encoding="utf-8")
    done = command("run", "configs/screening.yaml", "--format=md", "--set=templates=own", cwd=clone)
    assert (done.returncode, done.stderr) == (0, "")


@pages(bool)
def test_links_lead_somewhere_and_tables_are_current(page):
    text = page.read_text(encoding="utf-8")
    targets = re.findall(r'(?:\]\(|src=")(?!https?:|#)([^)"#]+)', text)
    assert [target for target in targets if not (page.parent / target).exists()] == []
    sections = re.findall(r"\]\((?!https?:)([^)#]*)#([^)]+)\)", text)
    assert [(to, name) for to, name in sections if name not in anchors(page.parent / (to or page.name))] == []
    refreshed = runpy.run_path(str(ROOT / "scripts" / "write_reference.py"))["refreshed"]
    assert refreshed(text) == text, "run `make reference`"
