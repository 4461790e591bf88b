"""A workbook's merged cells and hidden rows."""

import io

import openpyxl
import pytest
from odf import opendocument, table, text

ROWS = [
    ["A simulated study", None, None],
    ["site", "Results", None],
    [None, "truth", "predicted"],
    ["north", 1, 1],
    [None, 0, 0],
    [None, 1, 0],
    ["south", 0, None],
    [None, 1, 1],
    [None, None, None],
    [None, 0, 1],
]
# The first row and column, from 0, and the height and width.
MERGED = {(0, 0): (1, 3), (1, 0): (2, 1), (1, 1): (1, 2), (3, 0): (3, 1), (6, 0): (3, 1), (6, 1): (1, 2)}


def xlsx(hidden):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.active.row_dimensions[5].hidden = True
    sheet = book.create_sheet("Results")
    for row in ROWS:
        sheet.append(row)
    for (top, left), (height, width) in MERGED.items():
        sheet.merge_cells(None, top + 1, left + 1, top + height, left + width)
    for number in hidden:
        sheet.row_dimensions[number + 1].hidden = True
    book.save(saved)
    return saved.getvalue()


def ods(hidden):
    book, sheet, saved = opendocument.OpenDocumentSpreadsheet(), table.Table(name="Results"), io.BytesIO()
    for top, values in enumerate(ROWS):
        row = table.TableRow(visibility="filter" if top in hidden else "visible")
        for left, value in enumerate(values):
            height, width = MERGED.get((top, left), (1, 1))
            if value is None:
                row.addElement(table.TableCell() if top == 9 else table.CoveredTableCell())
                continue
            cell = table.TableCell(valuetype="string", numberrowsspanned=height, numbercolumnsspanned=width)
            cell.addElement(text.P(text=str(value)))
            row.addElement(cell)
        sheet.addElement(row)
    book.spreadsheet.addElement(sheet)
    book.write(saved)
    return saved.getvalue()


@pytest.mark.parametrize("save", [xlsx, ods])
@pytest.mark.parametrize(("hidden", "mentioned"), [((), []), ((0, 8), []), ((4, 5), ["hides 2 rows"])])
def test_merged_cells_are_filled_and_hidden_rows_are_counted(reading, save, hidden, mentioned):
    plain = "site,truth,predicted\nnorth,1,1\nnorth,0,0\nnorth,1,0\nsouth,0,0\nsouth,1,1\n,0,1\n"
    dataset = reading({"p.csv": save(hidden)}, "slices: [site]")
    assert repr(dataset.samples) == repr(reading(plain, "slices: [site]").samples)
    guesses = dataset.provenance.guesses
    assert [guess.reason[-12:] for guess in guesses if "hidden" in guess.setting] == mentioned
