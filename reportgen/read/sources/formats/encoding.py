"""Any text file to UTF-8 with one kind of line end and no byte order mark."""

import codecs
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from reportgen import preload
from reportgen.errors import ReportgenError
from reportgen.read.sources.source import Source

CHUNK = 2**22
MARKS = {  # UTF-32's marks start with UTF-16's
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
LEGACY = ["cp1252", "cp1250", "cp1251", "cp1253", "cp932", "gb18030", "cp949", "cp950"]


def as_utf8(source: Source) -> Source:
    """The same source if it needs no change, else one that points to a copy."""
    if not source.read.encoding and _is_plain(source.path):
        return source
    encoding = _configured(source) or _detected(source)
    copy = source.db.scratch_file()
    try:
        with source.path.open(encoding=encoding) as text, copy.open("w", encoding="utf-8", newline="") as out:
            while chunk := text.read(CHUNK):
                if "\0" in chunk:
                    raise _not_text(source)
                # Joined files hold a byte order mark each; DOS ends a file with Ctrl-Z.
                out.write(chunk.replace("\ufeff", "").replace("\x1a", ""))
    except UnicodeError as error:
        fix = "name its encoding, as in `read: {encoding: cp1252}`, or save it again as UTF-8"
        raise source.error(f"this file is not valid {encoding} text", fix) from error
    return replace(source, path=copy)


def _chunks(path: Path) -> Iterator[bytes]:
    """Whole lines where it can, so that no character or line end is split."""
    with path.open("rb") as file:
        while chunk := file.read(CHUNK):
            yield chunk + file.readline(CHUNK)


def _is_plain(path: Path) -> bool:
    line_ends = set()
    for chunk in _chunks(path):
        if b"\0" in chunk or b"\x1a" in chunk:
            return False
        if not chunk.isascii() and (codecs.BOM_UTF8 in chunk or not _decodes(chunk, "utf-8")):
            return False
        if b"\r" in chunk and not chunk.count(b"\r") == chunk.count(b"\r\n") == chunk.count(b"\n"):
            return False
        line_ends.add(b"\r" in chunk)
    return len(line_ends) < 2


def _decodes(data: bytes, encoding: str) -> bool:
    try:
        codecs.getincrementaldecoder(encoding)().decode(data, final=len(data) < CHUNK)
    except UnicodeError:
        return False
    return True


def _configured(source: Source) -> str | None:
    encoding = source.read.encoding
    try:
        "a".encode(encoding or "utf-8")
    except (LookupError, ValueError) as error:
        at, fix = source.setting_at("encoding"), "use a name such as utf-8, utf-16 or cp1252"
        raise ReportgenError(f"there is no text encoding called {encoding!r}", at, fix) from error
    return encoding


def _detected(source: Source) -> str:
    start = next(_chunks(source.path), b"")[:4096]
    encoding = next((name for mark, name in MARKS.items() if start.startswith(mark)), None)
    even, odd = start[::2].count(0), start[1::2].count(0)
    if not encoding and max(even, odd) > len(start) / 8 + 4 * min(even, odd):
        encoding = "utf-16-be" if even > odd else "utf-16-le"
    if encoding:
        source.guess("read.encoding", encoding, "the file's first bytes show it")
        return encoding
    if sum(byte < 9 or 13 < byte < 26 for byte in start) > len(start) / 50:
        raise _not_text(source)
    foreign = next((chunk for chunk in _chunks(source.path) if not _decodes(chunk, "utf-8")), None)
    if foreign is None:
        return "utf-8"
    lines = [line for line in foreign.splitlines() if not line.isascii()]
    if sum(_decodes(line, "utf-8") for line in lines) > len(lines) / 10:
        # Read as any one encoding, the same label would come out in two spellings.
        raise source.error("this file mixes UTF-8 with other bytes", "export it again, all as UTF-8")
    encoding = _legacy(b"\n".join(lines[:2000]))
    source.guess("read.encoding", encoding, "the file is not UTF-8, and this encoding fits its letters")
    return encoding


def _legacy(sample: bytes) -> str:
    # Western text has its accents one or two at a time. Detectors do badly on so little evidence.
    runs = bytes(byte >= 128 for byte in sample)
    if b"\1\1\1" not in runs and _decodes(sample, "cp1252"):
        return "cp1252"
    preload.wait()
    from charset_normalizer import from_bytes

    best = from_bytes(sample, cp_isolation=LEGACY).best()
    return best.encoding if best else "cp1252"


def _not_text(source: Source) -> ReportgenError:
    return source.error("this is a binary file, not a table", "give the table as CSV, Parquet or Excel")
