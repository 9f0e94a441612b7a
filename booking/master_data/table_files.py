"""Reads a table of master data from CSV or XLSX, as an accounting program exports it or a person keeps it.

rows = read_rows(file, {"number": ["konto|account"], "price": ["preis|price"]}, required={"number": "Account"})
for row, price in zip(rows, numbers_in(rows, "price"), strict=True):
    number = as_code(row.text("number"))
"""

import csv
import datetime
import io
import re
import unicodedata
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import islice
from typing import IO, NamedTuple

from django.utils.translation import gettext as _

from booking import keys
from documents.appliances.results import storable
from extraction.parsing import Conventions, fold, parse
from prompts.fields import Kind

LARGEST_MB, LARGEST_UNPACKED_MB, MOST_ROWS = 50, 500, 500_000
ROWS_ABOVE_HEADING = 30
LAST_ROW = 2**20  # Excel's. A workbook can claim any number, and openpyxl then makes up the empty rows before it.
NOTHING = {"", "NA", "NULL", "NONE", "NAN"}  # The keys of what people and programs write for an empty cell.
# For each column, patterns for the letters a to z of its heading. The first that some heading matches counts.
Headings = Mapping[str, Sequence[str]]
_NUMBER = re.compile(r"(?:[A-Z]{3}|[€$£])?([-+]?[0-9.,]{1,25})(?:[A-Z]{3}|[€$£])?")
_WITH_MARK = {
    ".": re.compile(r"[-+]?([1-9]\d{0,2}(,\d{3})+|\d+)(\.\d+)?|\.\d+"),
    ",": re.compile(r"[-+]?([1-9]\d{0,2}(\.\d{3})+|\d+)(,\d+)?|,\d+"),
}


class ListError(Exception):
    """A file that cannot be loaded. Its text says where the fault is, and quotes nothing."""


class _WorkbookNumber(str):
    """A cell that a workbook stores as a number, so its point is a decimal point."""


class TableRow(NamedTuple):
    number: int  # As a spreadsheet counts it.
    cells: dict[str, list[str]]  # By column. Several headings may match one column, as `IBAN 1` and `IBAN 2` do.

    def text(self, column: str) -> str:
        return next(iter(self.cells[column]), "")


def read_rows(file: IO[bytes], headings: Headings, *, required: Mapping[str, str]) -> list[TableRow]:
    """Return the rows below the headings, without empty ones. `required` has those columns' names for a message."""
    if len(content := file.read(LARGEST_MB * 2**20 + 1)) > LARGEST_MB * 2**20:
        raise ListError(_("The limit for a list is %d MB.") % LARGEST_MB)
    try:
        for table in _sheets(content) if content.startswith(b"PK") else _delimited(content):
            rows = enumerate(table, 1)
            for _number, row in islice(rows, ROWS_ABOVE_HEADING):
                columns = _columns(row, headings)
                if all(columns[name] for name in required):
                    return _below(row, rows, columns)
    except ListError:
        raise
    except Exception:  # Over a damaged workbook, openpyxl and zipfile raise errors of a dozen families.
        raise ListError(_("This file cannot be read. Save the list as CSV or XLSX.")) from None
    names = ", ".join(f"“{name}”" for name in required.values())
    raise ListError(_("No row has the headings %s. Save the list with them as CSV or XLSX.") % names)


def as_code(cell: str) -> str:
    """Return an identifier without what a spreadsheet adds to it. A rounded one, an error and `n/a` are empty."""
    text = "".join(filter(str.isprintable, unicodedata.normalize("NFKC", cell))).lstrip("'").strip()
    if keys.of_code(text) in NOTHING or re.fullmatch(r"\d[.,]\d+[eE]\+?\d+|#[A-Z#][A-Z/0#]*[!?]?", text):
        return ""
    if grouped := re.fullmatch(r"([1-9]\d{0,2}(?:([.,'’ ])\d{3})(?:\2\d{3})*)(?:(?!\2)[.,]00?)?", text):
        return grouped[1].replace(grouped[2], "")
    return re.sub(r"^(\d+)[.,]00?$", r"\1", text)


def numbers_in(rows: Sequence[TableRow], *columns: str) -> list[Decimal | None]:
    """Return the first column's numbers. Where `1.234` has two meanings, the cells of all these columns decide."""
    meanings = [[_number_meanings(row.text(column)) for row in rows] for column in columns]
    marks = {mark for cells in meanings for cell in cells if len(cell) == 1 for mark in cell if mark}
    numbers: list[Decimal | None] = []
    for row, cell in zip(rows, meanings[0], strict=True):
        values = set(cell.values())
        if len(values) > 1 and len(marks) == 1:
            values = {cell[mark] for mark in marks}
        if len(values) > 1:
            sentence = _("Row %d has a number whose mark may part thousands or decimals. Write it as 1234 or 1.2340.")
            raise ListError(sentence % row.number)
        if not values and keys.of_code(row.text(columns[0])) not in NOTHING:
            raise ListError(_("Row %d has a number that cannot be read.") % row.number)
        numbers.append(values.pop() if values else None)
    return numbers


def dates_in(rows: Sequence[TableRow], column: str) -> list[datetime.date | None]:
    """Return a column's dates. A month stands for its first day. The column decides whether the day comes first."""
    texts = [_with_day(row.text(column)) for row in rows]
    either = {text: parse(Kind.DATE, text, Conventions()) for text in set(texts)}
    in_figures = (re.fullmatch(r"(\d\d?)[/-](\d\d?)[/-]\d+", text) for text in either)
    orders = {int(found[1]) > 12 for found in in_figures if found and max(int(found[1]), int(found[2])) > 12}
    day_first = orders.pop() if len(orders) == 1 else None
    dates: list[datetime.date | None] = []
    for row, text in zip(rows, texts, strict=True):
        meanings = either[text]
        if len(meanings) > 1:
            meanings = parse(Kind.DATE, text, Conventions(day_first=True if "." in text else day_first))
        if len(meanings) != 1 and text:
            raise ListError(_("Row %d has a date that is unclear. Write it as 2026-03-31.") % row.number)
        dates.append(datetime.date.fromisoformat(meanings[0]) if text else None)
    return dates


def _number_meanings(cell: str) -> dict[str, Decimal]:
    """Return what a cell means under each decimal mark that fits it. A workbook's own number needs none."""
    if isinstance(cell, _WorkbookNumber):
        return {"": Decimal(cell)}
    if not (found := _NUMBER.fullmatch(re.sub(r"[\s'’]", "", cell).replace("−", "-"))):
        return {}
    digits = found[1]
    return {
        mark: Decimal(digits.replace("," if mark == "." else ".", "").replace(",", "."))
        for mark, pattern in _WITH_MARK.items()
        if pattern.fullmatch(digits)
    }


def _with_day(text: str) -> str:
    text = re.sub(r"[ T]\d\d?:\d\d.*", "", text)
    text = re.sub(r"^(\d\d?)[./-](\d{4})$", lambda found: f"{found[2]}-{found[1]:0>2}", text)
    return re.sub(r"^(\d{4}-\d\d)$", r"\1-01", text)


def _sheets(content: bytes) -> Iterator[Iterator[list[str]]]:
    import openpyxl  # Here, since it is slow to import.

    with zipfile.ZipFile(io.BytesIO(content)) as packed:
        if sum(member.file_size for member in packed.infolist()) > LARGEST_UNPACKED_MB * 2**20:
            raise ListError(_("The limit for a list is %d MB.") % LARGEST_MB)
    for sheet in openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True):
        sheet.reset_dimensions()  # Some programs state them wrongly.
        yield ([_shown(cell.value, cell.number_format) for cell in row] for row in sheet.iter_rows())


def _shown(value: object, number_format: str | None) -> str:
    if not isinstance(value, int | float):
        return "" if value is None else str(value).strip()
    if value != int(value):
        return _WorkbookNumber(f"{value:.15g}")
    width = len(number_format) if number_format and not number_format.strip("0") else 0
    return _WorkbookNumber(str(int(value)).zfill(width))


def _delimited(content: bytes) -> Iterator[Iterator[list[str]]]:
    import charset_normalizer  # Here, since it would slow the start of every command.

    text = str(charset_normalizer.from_bytes(content, 1, 2**16, 1, cp_isolation=["utf_8", "utf_16", "cp1252"]).best())
    for separator in ";\t,|":
        lines = io.StringIO(storable(unicodedata.normalize("NFC", text.replace("\0", ""))), newline=None)
        rows = csv.reader(lines, delimiter=separator, skipinitialspace=separator != "\t")
        yield ([cell.strip() for cell in row] for row in rows)


def _columns(row: list[str], headings: Headings) -> dict[str, list[int]]:
    """Return the places of each column. A heading goes to the first column that it fits."""
    letters = [re.sub("[^a-z]", "", fold(cell)) for cell in row]
    columns: dict[str, list[int]] = {}
    for name, patterns in headings.items():
        free = [(n, text) for n, text in enumerate(letters) if not any(n in taken for taken in columns.values())]
        matches = ([n for n, text in free if re.fullmatch(pattern, text)] for pattern in patterns)
        columns[name] = next(filter(None, matches), [])
    return columns


def _below(heading: list[str], rows: Iterator[tuple[int, list[str]]], columns: dict[str, list[int]]) -> list[TableRow]:
    found: list[TableRow] = []
    for number, row in rows:
        if number > LAST_ROW or len(found) >= MOST_ROWS:
            raise ListError(_("The limit for a list is %d rows.") % MOST_ROWS)
        if any(row) and row != heading:
            cells = {name: [row[n] for n in places if n < len(row)] for name, places in columns.items()}
            found.append(TableRow(number, cells))
    return found
