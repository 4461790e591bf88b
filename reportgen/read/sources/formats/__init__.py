"""One module for each family of file formats. Each gives a Part."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from reportgen.read.sources.formats.batch import Scan
from reportgen.read.sources.formats.delimited import dialects_of, read_delimited
from reportgen.read.sources.formats.encoding import as_utf8
from reportgen.read.sources.formats.parquet import read_parquet, schemas_of
from reportgen.read.sources.formats.records import holds_json, json_scans, read_json
from reportgen.read.sources.formats.stata import read_stata
from reportgen.read.sources.formats.workbook import read_workbook
from reportgen.read.sources.source import Source
from reportgen.read.tables.table import Part

UNSUPPORTED = {
    rb"\x93NUMPY": "a NumPy array",
    rb"\x80[\x02-\x05]": "a Python pickle",
    rb"\x89HDF": "an HDF5 file",
    rb"ARROW1|FEA1": "an Arrow file",
    rb"%PDF-": "a PDF",
    rb"\x89PNG|\xff\xd8\xff": "a picture",
    rb"SQLite format 3": "an SQLite database",
    rb"\$FL[23]@": "an SPSS file",
    rb"BZh[1-9]1AY|\xfd7zXZ|\x28\xb5\x2f\xfd": "compressed with something other than gzip",
    rb"(?i)\s*<(!doctype|html|\?xml)": "a web page or XML",
    rb"version https://git-lfs": "a Git LFS pointer, not the data itself",
}


@dataclass(frozen=True)
class Format:
    read: Callable[[Source], Part]
    # A scan for each file that may be read with others. Files with equal scans may be read together.
    scans: Callable[[Sequence[Source]], Iterable[Scan | None]] = lambda sources: [None] * len(sources)


def recognised(source: Source) -> tuple[Format, Source]:
    """Give a file's format, and the source to read: for text, one in UTF-8."""
    with source.path.open("rb") as file:
        start = file.read(64)
    if re.match(rb"PAR1([\x00-\x1f]|$)", start):
        return Format(read_parquet, schemas_of), source
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return Format(read_workbook), source
    if re.match(rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01", start):
        return Format(read_stata), source
    for signature, kind in UNSUPPORTED.items():
        if re.match(signature, start):
            raise source.error(f"this is {kind}, which cannot be read", "give the table as CSV or Parquet")
    text = as_utf8(source)
    return Format(read_json, json_scans) if holds_json(text) else Format(read_delimited, dialects_of), text
