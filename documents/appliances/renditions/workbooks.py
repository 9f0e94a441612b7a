"""An Excel workbook's visible sheets, with each value as its number format shows it."""

import datetime
import re
import warnings
from collections.abc import Iterator
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np
import openpyxl
from openpyxl.utils import column_index_from_string
from openpyxl.worksheet.cell_range import CellRange

from documents.appliances.containers.archives import DAMAGED
from documents.appliances.protocol import Failure
from documents.appliances.renditions.blocks import Block, Cell, Paragraph, Table
from documents.appliances.renditions.markup import MOST_CELLS, TOO_MANY_CELLS

_TOKEN = re.compile(r'"(?P<quoted>[^"]*)"|\\(?P<escaped>.)|\[\$(?P<currency>[^]-]*)[^]]*]|\[[^]]*]|[_*].|(?P<bare>.)')
_CELL = re.compile(rb"<(?:\w+:)?c[ >]")
_RANGE = re.compile(rb"""<(?:\w+:)?(?:mergeCell|hyperlink)\s[^<>]*?ref=["']([^"'<>]+)""")
_ENDLESS_FORMAT = re.compile(rb"""formatCode\s*=\s*("[^"]{2000}|'[^']{2000})""")  # Excel allows 255 characters.
_MOST_COLUMNS = 18_278  # Up to ZZZ.
_DIGITS = "0#?.,"


def blocks_of(package: ZipFile) -> Iterator[Block]:
    try:
        with Path(str(package.filename)).open("rb") as file, warnings.catch_warnings():
            warnings.simplefilter("ignore")
            _count_cells(package)
            workbook = openpyxl.load_workbook(file, data_only=True, keep_links=False)
        for sheet in workbook.worksheets:  # A cell's style is looked up only now.
            if sheet.sheet_state == "visible":
                yield from _running(sheet.oddHeader)
                yield from _tables(sheet)
                yield from _running(sheet.oddFooter)
    except (TypeError, IndexError, AttributeError, SyntaxError, OSError, OverflowError):
        raise Failure("input", DAMAGED) from None


def _count_cells(package: ZipFile) -> None:
    """Before loading, which makes an object of every cell in a merged or linked range too."""
    cells = 0
    for sheet in (package.read(name) for name in package.namelist() if name.endswith(".xml")):
        if _ENDLESS_FORMAT.search(sheet):
            raise Failure("input", DAMAGED)
        ranges = [CellRange(name.decode()).size for name in _RANGE.findall(sheet)]
        cells += len(_CELL.findall(sheet)) + sum(size["rows"] * size["columns"] for size in ranges)
    if cells > MOST_CELLS:
        raise Failure("input", TOO_MANY_CELLS)


def _running(line: Any) -> Iterator[Block]:
    texts = [re.sub(r"&[A-Z]", "", part.text or "").strip() for part in (line.left, line.center, line.right)]
    if any(texts):
        yield Table([[Cell(text) for text in texts]])


def _tables(sheet: Any) -> Iterator[Block]:
    """An empty row ends a table, so that an address block does not widen the columns of the items below."""
    hidden_rows = {number for number, row in sheet.row_dimensions.items() if row.hidden}
    is_hidden = np.zeros(_MOST_COLUMNS + 1, bool)
    for letter, columns in sheet.column_dimensions.items():
        is_hidden[column_index_from_string(letter) : max(columns.max or 0, 0) + 1] |= bool(columns.hidden)
    rows: dict[int, dict[int, str]] = {}
    for (row, column), cell in sorted(sheet._cells.items()):  # Iterating the sheet would create every blank between.
        if cell.value is not None and row not in hidden_rows and not is_hidden[column]:
            rows.setdefault(row, {})[column] = shown(cell.value, cell.number_format)
    if sum(max(cells) for cells in rows.values()) > MOST_CELLS:
        raise Failure("input", TOO_MANY_CELLS)
    table: list[list[Cell]] = []
    for number, cells in rows.items():
        table.append([Cell(cells.get(column, "")) for column in range(1, max(cells) + 1)])
        if number + 1 not in rows and number + 1 not in hidden_rows:
            yield from (Table(table), Paragraph(""))
            table = []
    yield from [Table(table)] if table else []


def shown(value: object, number_format: str) -> str:
    """Dates are written in ISO form and numbers with a point, whatever the locale, so that neither is ambiguous."""
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ", "minutes") if value.hour or value.minute else value.date().isoformat()
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value)
    number = Decimal(f"{value:.15g}")
    sections = number_format.split(";")
    has_own_sign = number < 0 and len(sections) > 1
    tokens = [(token.lastgroup, token[token.lastgroup or 0]) for token in _TOKEN.finditer(sections[has_own_sign])]
    places = [index for index, (kind, text) in enumerate(tokens) if kind == "bare" and text in _DIGITS]
    pattern = "".join(tokens[index][1] for index in places)
    is_plain = (
        places and places[-1] - places[0] == len(places) - 1 and re.fullmatch(r"[0#?,]*[0#?](\.[0#?]*)?", pattern)
    )
    if not is_plain or not number.is_finite() or abs(number) >= 10**15:
        return f"{number:f}"
    before, after = (
        "".join(text for kind, text in part if kind) for part in (tokens[: places[0]], tokens[places[-1] + 1 :])
    )
    digits = _digits(abs(number) * (100 if ("bare", "%") in tokens else 1), pattern)
    sign = "-" if number < 0 and not re.search(r"[-(]", before + after) else ""  # Red alone would be lost.
    return f"{sign}{before}{digits}{after}".strip()


def _digits(number: Decimal, pattern: str) -> str:
    whole, _, fraction = pattern.partition(".")
    rounded = number.quantize(Decimal(1).scaleb(-min(len(fraction), 10)), ROUND_HALF_UP)
    left, _, right = f"{rounded:f}".partition(".")
    right = right.rstrip("0").ljust(fraction.count("0"), "0")
    # Only beside decimals is a comma clearly not a decimal mark itself.
    left = f"{int(left):,}" if "," in whole and right else left.zfill(whole.count("0"))
    return f"{left}.{right}" if right else left
