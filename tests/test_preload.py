"""Importing in the background."""

import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow

PROGRAM = """
import sys
from reportgen import preload

preload.LATER_STAGES = ("slow",)
preload.start()
import other
assert sys.modules["slow"].is_done
"""


def test_another_import_waits_without_being_told_to(tmp_path):
    (tmp_path / "slow.py").write_text("import time\ntime.sleep(0.2)\nimport other\nis_done = True\n")
    (tmp_path / "other.py").touch()
    subprocess.run([sys.executable, "-c", PROGRAM], cwd=tmp_path, check=True, timeout=60)
