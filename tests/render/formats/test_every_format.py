import os
import subprocess
import sys

import pytest

from reportgen.render.formats import MODULES
from tests.support.reports import EVERY_FORMAT

pytestmark = pytest.mark.slow


def test_every_format_of_the_config_has_a_writer():
    assert set(MODULES) == set(EVERY_FORMAT)


def test_another_process_in_another_time_zone_writes_the_same_bytes(standard, standard_config, tmp_path):
    command = [sys.executable, "-m", "reportgen", "run", standard_config, "--out", tmp_path]
    environment = os.environ | {"TZ": "Asia/Tokyo", "PYTHONHASHSEED": "7"}
    run = subprocess.run([*command, "--format", ",".join(EVERY_FORMAT)], env=environment, capture_output=True)

    assert run.returncode == 1
    assert run.stderr.decode().splitlines() == [f"warning: {warning}" for warning in standard.warnings]
    assert [
        name for name, content in standard.files.items() if (tmp_path / name).read_bytes() != content
    ] == []


def test_only_the_list_of_cases_holds_ids(standard):
    assert [name for name, content in standard.files.items() if b"=case" in content] == ["cases.csv"]


def test_a_format_s_libraries_wait_until_it_is_asked_for():
    code = "import sys, reportgen.render; print({'docx', 'lxml', 'weasyprint'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
