"""Any text file to UTF-8 with one kind of line end and no byte order mark."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

from reportgen.errors import ReportgenError
from reportgen.read.sources.source import Source

CHUNK = 2**22
CACHED_CHUNK = 2**16  # stays in the processor's cache through several searches
# A table has too few words to tell code pages apart: given more, the detector garbles Western accents.
ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
# Control characters that no text has, or the byte order mark of UTF-16 or UTF-32.
NOT_BYTES_OF_TEXT = re.compile(rb"[\x01-\x08\x0e-\x19\x1c-\x1f]|\A(\xff\xfe|\0*\xfe\xff)")
PLAIN_FIRST_LINE = re.compile(rb"[\t -~]{8,}[\r\n]")  # above rows that may each be padded with NULs
NAME_IT = "name its encoding, as in `read: {encoding: cp1251}`, or save it again as UTF-8"


def as_utf8(source: Source) -> Source:
    """Give the same source if DuckDB can read it as it is, or else one that points to a copy."""
    if not source.read.encoding and _is_plain(source.path):
        return source
    _refuse_stray_nul(source)
    encoding, copy = _configured(source) or _detected(source), source.db.scratch_file()
    try:
        with source.path.open(encoding=encoding) as text, copy.open("w", encoding="utf-8", newline="") as out:
            while chunk := text.read(CHUNK):
                if "\0" in chunk:
                    raise _not_text(source)
                # Joined files hold a byte order mark each; DOS ends a file with Ctrl-Z.
                out.write(chunk.replace("\ufeff", "").replace("\x1a", ""))
    except UnicodeError as error:
        raise source.error(f"this file is not valid {encoding} text", NAME_IT) from error
    return replace(source, path=copy)


def _chunks(path: Path, size: int = CHUNK) -> Iterator[bytes]:
    """Yield pieces that split no character: whole lines, or whole units of UTF-16 and UTF-32."""
    with path.open("rb") as file:
        while chunk := file.read(size):
            yield chunk if b"\0" in chunk else chunk + file.readline(CHUNK)


def _is_plain(path: Path) -> bool:
    line_ends = set()
    for chunk in _chunks(path, CACHED_CHUNK):
        if b"\0" in chunk or b"\x1a" in chunk:
            return False
        if not chunk.isascii() and (codecs.BOM_UTF8 in chunk or not _is_utf8(chunk)):
            return False
        if b"\r" in chunk and not chunk.count(b"\r") == chunk.count(b"\r\n") == chunk.count(b"\n"):
            return False
        line_ends.add(b"\r" in chunk)
    return len(line_ends) < 2


def _refuse_stray_nul(source: Source) -> None:
    """Name the row of the first NUL in a file that is otherwise text, with one byte to each plain letter."""
    row, chunks = 1, _chunks(source.path)
    for index, chunk in enumerate(chunks):
        if not index and not _is_narrow_text(chunk):
            return
        before, nul, after = chunk.partition(b"\0")
        row += before.count(b"\n") + before.count(b"\r") - before.count(b"\r\n")
        if not nul:
            continue
        if after[:1] == nul and not any(rest.strip(b"\0") for rest in chain([after], chunks)):
            what = "the file ends here in a run of NUL bytes, as a crash leaves it; later rows may be lost"
            raise source.error(what, "delete this row to keep those above it, or write the file again", row)
        what = "this row holds a NUL byte, which is not text"
        raise source.error(what, "remove it and any others, or export the file again", row)


def _is_narrow_text(start: bytes) -> bool:
    """Tell text with stray NULs from UTF-16 and UTF-32, where every line end has one on at least one side."""
    line_ends = start.count(b"\n") + start.count(b"\r")
    beside_nul = len(re.findall(rb"[\r\n](?:(?=\0)|(?<=\0.))", start, re.DOTALL)) if b"\0" in start else 0
    is_narrow = (line_ends and 2 * beside_nul <= line_ends) or PLAIN_FIRST_LINE.match(start)
    return bool(is_narrow) and not NOT_BYTES_OF_TEXT.search(start)


def _is_utf8(data: bytes) -> bool:
    try:
        codecs.getincrementaldecoder("utf-8")().decode(data, final=len(data) < CHUNK)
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
    from charset_normalizer import from_bytes

    sample = next((chunk for chunk in _chunks(source.path) if not chunk.isascii() or b"\0" in chunk), b"")
    # The usual threshold takes labels such as "±5" and "µg" for noise.
    match = from_bytes(sample, cp_isolation=ENCODINGS, threshold=1, preemptive_behaviour=False).best()
    if match is None:
        raise _not_text(source)
    encoding = codecs.lookup(match.encoding).name
    if encoding == "cp1252":
        lines = [line for line in sample.splitlines() if not line.isascii()]
        if sum(map(_is_utf8, lines)) > len(lines) / 10:
            # Read as any one encoding, the same label would come out in two spellings.
            raise source.error("this file mixes UTF-8 with other bytes", "export it again, all as UTF-8")
    if encoding != "utf-8":
        source.guess("read.encoding", encoding, "the file is not UTF-8, and this encoding fits its letters")
    return encoding


def _not_text(source: Source) -> ReportgenError:
    fix = f"give the table as CSV, Parquet or Excel\nif it is text, {NAME_IT}"
    return source.error("this is a binary file, or text in an encoding that is not detected", fix)
