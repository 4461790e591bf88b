"""Compiled templates on disk never change what is rendered."""

import os

import pytest
from jinja2 import DictLoader, Environment

from reportgen.render.template_cache import TemplateCache


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    return tmp_path / "reportgen"


def in_a_new_run(source, name="a.html", may_compile=True):
    environment = Environment(loader=DictLoader({name: source}), bytecode_cache=TemplateCache())
    if not may_compile:
        environment.compile = None
    return environment.get_template(name).render()


def test_a_later_run_compiles_only_what_has_changed(folder):
    assert in_a_new_run("one") == in_a_new_run("one", may_compile=False) == "one"
    assert in_a_new_run("two") == "two"
    assert len(list(folder.iterdir())) == 1


@pytest.mark.parametrize("kept", [0, 20, -20])
def test_an_entry_that_was_cut_short_is_passed_over(folder, kept):
    in_a_new_run("recall")
    (entry,) = folder.iterdir()
    entry.write_bytes(entry.read_bytes()[:kept])
    assert in_a_new_run("recall") == "recall"


def test_a_users_templates_stay_off_the_disk(folder):
    in_a_new_run("theirs", "own/report.html")
    assert not list(folder.iterdir())


@pytest.mark.skipif(os.name != "posix", reason="needs file modes")
def test_a_folder_that_others_can_write_is_not_used(folder):
    folder.mkdir()
    folder.chmod(0o777)
    assert in_a_new_run("one") == "one"
    assert not list(folder.iterdir())


def test_no_folder_is_needed(folder):
    folder.write_text("in the way")
    assert in_a_new_run("one") == "one"
