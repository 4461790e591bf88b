"""Stata files, with value labels in place of their codes."""

import warnings

from reportgen.read.sources.formats.header import Layout, Row
from reportgen.read.sources.formats.rows import cell_text, store_rows
from reportgen.read.sources.source import Source
from reportgen.read.tables.table import Part


def read_stata(source: Source) -> Part:
    import pandas as pd

    try:
        with warnings.catch_warnings(action="ignore"):
            frame = pd.read_stata(source.path, convert_dates=False)
    except Exception as error:  # the parser raises whatever the damage leads to
        raise source.damaged("Stata") from error
    columns = []
    for name in frame.columns:
        # Printed at its own precision, a 32-bit 0.7 stays 0.7.
        cells = zip(frame[name].to_numpy(), frame[name].isna(), strict=True)
        numeric = frame[name].dtype.kind == "f"
        columns.append(["" if gap else cell_text(float(str(v)) if numeric else v) for v, gap in cells])
    if not columns:
        raise source.empty()
    rows = (Row(number, list(cells)) for number, cells in enumerate(zip(*columns, strict=True), 1))
    return store_rows(rows, Layout(tuple(map(cell_text, frame.columns)), len(columns), 0), source)
