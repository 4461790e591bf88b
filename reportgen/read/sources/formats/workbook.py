"""Excel and OpenDocument workbooks."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from reportgen.errors import Location, MachineError, ReportgenError, did_you_mean
from reportgen.read.limits import MAX_WORKBOOK_BYTES, MAX_WORKBOOK_CELLS
from reportgen.read.notes import Undecided, counted, shown, some
from reportgen.read.sources.formats.header import Layout, Row, configured_names, find_layout, known_names
from reportgen.read.sources.formats.rows import cell_text, head_of, store_rows
from reportgen.read.sources.formats.sheet_layout import Grid, Range, SheetLayout, fill_merged, layout_of
from reportgen.read.sources.source import Source
from reportgen.read.tables.table import Part, with_sheet

EXTENT = re.compile(rb'<dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d{1,9})"')


def read_workbook(source: Source) -> Part:
    grids, merged = _grids(source, source.read.sheet)
    sheet = next(iter(grids)) if source.read.sheet else _detected(grids, source)
    own = source
    if source.options.names_sheet:
        whole = with_sheet(source.whole, sheet) if source.whole == source.name else source.whole
        own = replace(source, name=with_sheet(source.name, sheet), whole=whole)

    def sheets_with(column: str | None) -> list[str]:
        """Only an error asks, so the workbook is opened again."""
        others = {name: grid for name, grid in _grids(source, None)[0].items() if name != sheet}
        return [name for name, grid in others.items() if _has_heading(grid, column)]

    with _as_damage(source):
        layout = layout_of(source.path, sheet, merged[sheet])
    return replace(_stored(grids[sheet], layout, own), sheet=sheet, sheets_with=sheets_with)


def _stored(grid: Grid, sheet: SheetLayout, source: Source) -> Part:
    """The header is found first, since a merged title would pass for one once it was filled."""
    layout = _with_tall_names(find_layout(head_of(_rows(grid), source), source), grid, sheet.merged)
    fill_merged(grid, sheet.merged, layout.skip)
    hidden = (grid[max(rows.start, layout.skip) : rows.stop] for rows in sheet.hidden)
    if total := sum(any(cell != "" for cell in row) for rows in hidden for row in rows):
        reason = f"a row counts even if it is out of sight, and {source.name} hides {counted(total, 'row')}"
        source.notes.guess("each hidden row", "part of the data", reason)
    return store_rows(_rows(grid), layout, source)


def _with_tall_names(layout: Layout, grid: Grid, merged: list[Range]) -> Layout:
    """Beside a group heading, a column's name is often merged down from the row above the header."""
    if layout.header is None:
        return layout
    names = list(layout.header)
    for (top, left), (bottom, right) in merged:
        if top < bottom == layout.skip - 1 and left == right < len(names) and not names[left]:
            names[left] = " ".join(cell_text(grid[top][left]).split())
    return replace(layout, header=tuple(names))


def _has_heading(grid: Grid, column: str | None) -> bool:
    cells = [cell for row in _rows(grid[:50]) if row.filled > 1 for cell in row.cells]
    if column is None:
        return bool(cells)
    return not column.isdecimal() and column.strip().casefold() in {cell.strip().casefold() for cell in cells}


def _grids(source: Source, wanted: str | None) -> tuple[dict[str, Grid], dict[str, list[Range]]]:
    """The cells and the merged ranges of the sheet that is wanted, or else of every visible one."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    with _as_damage(source):
        _check_size(source)
        with source.path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
            named = _configured([sheet.name for sheet in sheets], wanted, source)
            names = named or [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
            grids, merged = {}, {}
            for name in names:
                own = book.get_sheet_by_name(name)
                grids[name], merged[name] = own.to_python(skip_empty_area=False), own.merged_cell_ranges or []
            return grids, merged


@contextmanager
def _as_damage(source: Source) -> Iterator[None]:
    try:
        yield
    except (ReportgenError, MachineError, KeyboardInterrupt):
        raise
    except BaseException as error:  # a panic in the Rust parser is no Exception
        fix = "save it again without a password; if it is a zip archive, unpack it"
        raise source.error("this is not a workbook that can be read, or it is damaged", fix) from error


def _rows(grid: Grid) -> Iterator[Row]:
    return (Row(number, [cell_text(cell) for cell in cells]) for number, cells in enumerate(grid, 1))


def _check_size(source: Source) -> None:
    if not zipfile.is_zipfile(source.path):
        return
    with zipfile.ZipFile(source.path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_WORKBOOK_BYTES:
            what = f"this workbook unpacks to over {MAX_WORKBOOK_BYTES // 2**20} MB, which is the limit"
            raise source.error(what, "save the sheet as CSV")
        # The parser fills the whole rectangle, so one far-off cell could take all the memory.
        for name in archive.namelist():
            with archive.open(name) as member:
                extent = EXTENT.search(member.read(4096))
            if extent:
                width = sum((letter - 64) * 26**power for power, letter in enumerate(reversed(extent[1])))
                if width * int(extent[2]) > MAX_WORKBOOK_CELLS:
                    corner = (extent[1] + extent[2]).decode()
                    what = f"a sheet reaches cell {corner}, past the limit of {MAX_WORKBOOK_CELLS:,} cells"
                    raise source.error(what, "delete the stray cells, or save the sheet as CSV")


def _configured(names: list[str], wanted: str | None, source: Source) -> list[str]:
    if wanted is None:
        return []
    by_name = [name for name in names if name.strip().casefold() == wanted.strip().casefold()]
    found = by_name or [name for position, name in enumerate(names, 1) if str(position) == wanted]
    if not found:
        fix = did_you_mean(wanted, names, f"its sheets are {some(names, most=20)}")
        raise ReportgenError(f"{source.name} has no sheet {shown(wanted)}", source.setting_at("sheet"), fix)
    return found[:1]


def _detected(grids: dict[str, Grid], source: Source) -> str:
    configured = configured_names(source.config)
    known = {
        name: max(known_names(row, configured) for row in _rows(grid[:50]))
        for name, grid in grids.items()
        if any(row.filled for row in _rows(grid))
    }
    if not known:
        raise source.empty()
    fitting = [name for name in known if known[name] >= min(2, max(known.values()))]
    if len(fitting) > 1:
        what, at = f"the sheets {some(fitting)} could each hold the data", Location(source.name)
        more = "for one file alone, write `{file: …, read: {sheet: …}}`" * (len(source.config.data_files) > 1)
        raise Undecided(what, at, "read.sheet", "Which sheet holds the results?", fitting, more)
    if len(grids) > 1:
        source.guess("read.sheet", fitting[0], "no other sheet holds a table of results")
    return fitting[0]
