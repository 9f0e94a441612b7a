"""An Excel workbook's visible sheets, with each value as its number format shows it."""

import re
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np
import openpyxl
from openpyxl.cell.rich_text import CellRichText
from openpyxl.utils import column_index_from_string
from openpyxl.worksheet.cell_range import CellRange

from documents.appliances import reasons
from documents.appliances.protocol import Failure
from documents.appliances.renditions.blocks import Block, Grid, GridCell, Paragraph
from documents.appliances.renditions.effects import struck
from documents.appliances.renditions.markup import MOST_CELLS, TOO_MANY_CELLS
from documents.appliances.renditions.number_formats import shown

_CELL = re.compile(rb"<(?:\w+:)?c[ >]")
_RANGE = re.compile(rb"""<(?:\w+:)?(?:mergeCell|hyperlink)\s[^<>]*?ref=["']([^"'<>]+)""")
_ENDLESS_FORMAT = re.compile(rb"""formatCode\s*=\s*("[^"]{2000}|'[^']{2000})""")  # Excel allows 255 characters.
_MOST_COLUMNS = 18_278  # Up to ZZZ.


def blocks_of(package: ZipFile) -> Iterator[Block]:
    try:
        with Path(str(package.filename)).open("rb") as file, warnings.catch_warnings():
            warnings.simplefilter("ignore")
            _count_cells(package)
            workbook = openpyxl.load_workbook(file, data_only=True, keep_links=False, rich_text=True)
        for sheet in workbook.worksheets:  # A cell's style is looked up only now.
            if sheet.sheet_state == "visible":
                yield from _running(sheet.oddHeader)
                yield from _tables(sheet)
                yield from _running(sheet.oddFooter)
    except (TypeError, IndexError, AttributeError, SyntaxError, OSError, OverflowError):
        raise Failure("input", reasons.FILE_DAMAGED) from None


def _count_cells(package: ZipFile) -> None:
    """Refuse a workbook with too many cells before loading it.

    Loading makes an object of every cell, also of those in a merged or linked range.
    """
    cells = 0
    for sheet in (package.read(name) for name in package.namelist() if name.endswith(".xml")):
        if _ENDLESS_FORMAT.search(sheet):
            raise Failure("input", reasons.FILE_DAMAGED)
        ranges = [CellRange(name.decode()).size for name in _RANGE.findall(sheet)]
        cells += len(_CELL.findall(sheet)) + sum(size["rows"] * size["columns"] for size in ranges)
    if cells > MOST_CELLS:
        raise Failure("input", TOO_MANY_CELLS)


def _running(line: Any) -> Iterator[Block]:
    texts = [re.sub(r"&[A-Z]", "", part.text or "").strip() for part in (line.left, line.center, line.right)]
    if any(texts):
        yield Grid([[GridCell(text) for text in texts]])


def _tables(sheet: Any) -> Iterator[Block]:
    """Yield a sheet's tables. An empty row ends one, so that an address does not widen the columns below it."""
    hidden_rows = {number for number, row in sheet.row_dimensions.items() if row.hidden}
    is_hidden = np.zeros(_MOST_COLUMNS + 1, bool)
    for letter, columns in sheet.column_dimensions.items():
        is_hidden[column_index_from_string(letter) : max(columns.max or 0, 0) + 1] |= bool(columns.hidden)
    rows: dict[int, dict[int, str]] = {}
    for (row, column), cell in sorted(sheet._cells.items()):  # Iterating the sheet would create every blank between.
        if cell.value is not None and row not in hidden_rows and not is_hidden[column]:
            rows.setdefault(row, {})[column] = _text(cell)
    if sum(max(cells) for cells in rows.values()) > MOST_CELLS:
        raise Failure("input", TOO_MANY_CELLS)
    table: list[list[GridCell]] = []
    for number, cells in rows.items():
        table.append([GridCell(cells.get(column, "")) for column in range(1, max(cells) + 1)])
        if number + 1 not in rows and number + 1 not in hidden_rows:
            yield from (Grid(table), Paragraph(""))
            table = []
    yield from [Grid(table)] if table else []


def _text(cell: Any) -> str:
    """Return a cell's text as it is shown. In a cell with several fonts, a piece that names none has the cell's."""
    if not isinstance(cell.value, CellRichText):
        text = shown(cell.value, cell.number_format)
        return struck(text) if cell.font.strike else text
    return "".join(
        struck(str(piece)) if getattr(piece, "font", cell.font).strike else str(piece) for piece in cell.value
    )
