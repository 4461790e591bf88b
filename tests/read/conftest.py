import pytest

from reportgen.config import load_config
from reportgen.config.fixes import fitted
from reportgen.config.source import read_tree
from reportgen.errors import ReportgenError
from reportgen.read import read
from tests.support.offers import check_offers


@pytest.fixture
def reading(tmp_path):
    """Reads a config over some files. Text alone is p.csv, which is also the default `predictions`."""

    def run(files, settings="", **options):
        for name, content in (files if isinstance(files, dict) else {"p.csv": files}).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        predictions = "" if "predictions:" in settings else "predictions: p.csv\n"
        (tmp_path / "c.yaml").write_text(f"{predictions}priority: balanced\n{settings}\n", encoding="utf-8")
        dataset = read(load_config(tmp_path / "c.yaml"), **options)
        assert not any("`" in guess.reason for guess in dataset.provenance.guesses)  # shown as plain text
        return dataset

    return run


@pytest.fixture
def refusal(reading, tmp_path):
    """Gives the error's text, having checked that each config line which it offers settles it."""

    def run(files, settings=""):
        with pytest.raises(ReportgenError) as raised:
            reading(files, settings)
        assert all(problem.at and problem.fix for problem in raised.value.problems)
        written = read_tree(tmp_path / "c.yaml", [])
        check_offers(tmp_path / "c.yaml", [fitted(problem, written) for problem in raised.value.problems])
        return str(raised.value)

    return run
