"""A stdout or stderr that no one reads."""

import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow

CONFIGS = {0: "", 1: "require: {recall: 99%}\n", 2: "nonsense: 1\n"}


def run(folder, arguments, how):
    reading, writing = os.pipe()
    os.close(reading)
    command = f'exec "$0" -m reportgen {arguments}' + " <&- >&- 2>&-" * (how == "closed")
    env = os.environ | {"PYTHONUNBUFFERED": "1" * (how == "unbuffered")}
    with os.fdopen(writing, "wb") as broken:
        call = ["sh", "-c", command, sys.executable]
        return subprocess.run(call, cwd=folder, stdout=broken, stderr=broken, env=env, check=False).returncode


@pytest.mark.parametrize(
    ("code", "how"), [(0, "closed"), (0, "unbuffered"), (1, "buffered"), (2, "closed"), (2, "buffered")]
)
def test_a_run_exits_and_writes_as_it_would_have(tmp_path, code, how):
    (tmp_path / "p.csv").write_text("truth,predicted\n" + "1,1\n0,0\n1,0\n" * 20)
    (tmp_path / "c.yaml").write_text("predictions: p.csv\npriority: balanced\n" + CONFIGS[code])
    assert run(tmp_path, "run c.yaml --out out --format prometheus", how) == code
    assert (tmp_path / "out/metrics.prom").is_file() == (code != 2)


@pytest.mark.parametrize("how", ["closed", "buffered", "unbuffered"])
def test_so_do_help_and_a_usage_error(tmp_path, how):
    assert (run(tmp_path, "--help", how), run(tmp_path, "nonsense", how)) == (0, 2)
