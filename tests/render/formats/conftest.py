"""A report of each kind, written once for all the tests."""

from pathlib import Path

import pytest

from tests.support import nasty
from tests.support.reports import EVERY_FORMAT, Report, report_of


@pytest.fixture(scope="session")
def release_config(tmp_path_factory) -> Path:
    return nasty.write_release(tmp_path_factory.mktemp("release"))


@pytest.fixture(scope="session")
def release(release_config) -> Report:
    """Without the formats that are slow to write."""
    return report_of(
        release_config, [name for name in EVERY_FORMAT if name not in ("pdf", "docx", "figures")]
    )


@pytest.fixture(scope="session")
def standard_config(tmp_path_factory) -> Path:
    return nasty.write_standard(tmp_path_factory.mktemp("standard"))


@pytest.fixture(scope="session")
def standard(standard_config) -> Report:
    return report_of(standard_config, EVERY_FORMAT)


@pytest.fixture(scope="session")
def appendix(tmp_path_factory) -> Report:
    return report_of(nasty.write_appendix(tmp_path_factory.mktemp("appendix")), EVERY_FORMAT)


@pytest.fixture(scope="session", params=["standard", "appendix"])
def report(request) -> Report:
    return request.getfixturevalue(request.param)
