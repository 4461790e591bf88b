import pytest

from reportgen.read.sources.formats import encoding

TABLE = "truth,predicted\ncat,cat\ndog,cat\ndög,dög\n"
LINES = '{"truth": 1, "score": 0.9}\n' * 3


@pytest.mark.parametrize(
    ("content", "row", "words"),
    [
        (TABLE.replace("dog", "d\0g").encode(), 3, "holds a NUL"),
        (TABLE.replace("truth", "tr\0uth").encode("cp1252"), 1, "holds a NUL"),
        (TABLE.replace("\n", "\r\n").replace("dog", "\0").encode("utf-8-sig"), 3, "holds a NUL"),
        (TABLE.replace("\n", "\r").replace("dog", "dog\0\0").encode(), 3, "holds a NUL"),
        (b"truth,predicted\n" + b"cat,cat\0\0\n" * 3, 2, "holds a NUL"),
        (TABLE.encode() + bytes(4096), 5, "crash"),
        (LINES.encode()[:-9] + bytes(4096), 3, "crash"),
        (LINES.encode() + bytes(4096) + LINES.encode(), 4, "holds a NUL"),
    ],
    ids=["cell", "header", "CRLF", "CR", "padding", "tail", "tail within a row", "written on after a crash"],
)
@pytest.mark.parametrize("chunk", [40, encoding.CHUNK])
def test_a_stray_nul_names_its_row(loading, tmp_path, monkeypatch, content, row, words, chunk):
    monkeypatch.setattr(encoding, "CHUNK", chunk)
    (tmp_path / "data").write_bytes(content)
    message = loading()
    assert f"row {row}" in message
    assert words in message


@pytest.mark.parametrize("name", ["utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_wide_encodings_are_still_read(loading, tmp_path, name):
    (tmp_path / "data").write_bytes(TABLE.encode(name))
    assert loading().rows[-1] == ("data", 4, "dög", "dög")


@pytest.mark.parametrize(
    "content", [bytes(500), b"\x7fELF\x02\x01\n\n\n" + bytes(range(256))], ids=["zeros", "program"]
)
def test_binary_files_are_still_called_so(loading, tmp_path, content):
    (tmp_path / "data").write_bytes(content)
    assert "binary file" in loading()
