"""Text files in the encodings that people save."""

import pytest

from reportgen.read.sources.formats import encoding

SAVED_AS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]


def table(label, rows=2):
    return "truth,predicted\r\n" + "a,b\r\n" * rows + f"{label},a\r\n"


@pytest.mark.parametrize("saved_as", SAVED_AS)
@pytest.mark.parametrize("label", ["bénin", "±5 µg"])
def test_one_accented_label_is_read_rightly(reading, saved_as, label):
    assert label in reading(table(label).encode(saved_as)).task.classes


@pytest.mark.parametrize("saved_as", SAVED_AS)
def test_the_only_accent_may_come_late_in_a_large_file(reading, monkeypatch, saved_as):
    monkeypatch.setattr(encoding, "CHUNK", 256)
    assert "bénin" in reading(table("bénin", rows=300).encode(saved_as)).task.classes


def test_another_code_page_has_to_be_named(reading, refusal):
    content = table("陽性と陰性、不明").encode("cp932")
    assert "read: {encoding:" in refusal(content)
    assert "陽性と陰性、不明" in reading(content, "read: {encoding: cp932}").task.classes
