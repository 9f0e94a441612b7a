"""Reads a supplier list from CSV or XLSX, as an accounting program exports it or a person keeps it."""

import csv
import io
import re
import unicodedata
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import IO

import charset_normalizer
from django.utils.translation import gettext as _

from booking import keys
from extraction.parsing import fold
from extraction.parsing.identifiers import check_digits_hold
from prompts.fields import Kind

LARGEST_MB, LARGEST_UNPACKED_MB, MOST_ROWS = 50, 500, 200_000
ROWS_ABOVE_HEADING = 30
LAST_ROW = 2**20  # Excel's. A workbook can claim any number, and openpyxl then makes up the empty rows before it.
_NUMBER = "(nr|no|num|number|nummer|id|code|konto|account)"
_SUPPLIER = "(creditor|kreditor(en)?|supplier|vendor|lieferant(en)?)"
# Matched against a heading's letters. The first pattern of a kind that some column matches is the one that counts.
_HEADINGS = {
    "creditor": [
        f"(creditor|kreditor(en)?){_NUMBER}",
        f"{_SUPPLIER}{_NUMBER}",
        "creditor|kreditor|(personen)?konto",
        "n[or]",
    ],
    "vat_id": [r"(eu)?(vat(id|no|nr|num|reg).*|vat|ustid.*|umsatzsteuerid.*|uid(nr|nummer)?)", "tax(id|no|number)"],
    "iban": [r"(?!.*korrekt).*iban.*"],  # DATEV's list has a column that says whether an IBAN is correct.
    "name": [f"({_SUPPLIER}|company|firmen)?name(adressattypunternehmen)?|firma|company", f"{_SUPPLIER}|bezeichnung"],
    "country": ["euland"],  # DATEV's list keeps a VAT id's first two letters apart.
}
_NOTHING = {"", "NA", "NULL", "NONE", "NAN"}


class ListError(Exception):
    """Says where the fault is, and quotes nothing."""


@dataclass
class Listed:
    names: set[str] = field(default_factory=set)
    vat_ids: set[str] = field(default_factory=set)
    ibans: set[str] = field(default_factory=set)


def read(file: IO[bytes]) -> dict[str, Listed]:
    """By creditor number. A creditor may have several rows, several IBAN columns, or several IBANs in a cell."""
    if len(content := file.read(LARGEST_MB * 2**20 + 1)) > LARGEST_MB * 2**20:
        raise ListError(_("The limit for a supplier list is %d MB.") % LARGEST_MB)
    try:
        for table in _sheets(content) if content.startswith(b"PK") else _delimited(content):
            rows = enumerate(table, 1)
            if columns := next(filter(None, (_columns(row) for _n, row in islice(rows, ROWS_ABOVE_HEADING))), None):
                return _suppliers(rows, columns)
    except ListError:
        raise
    except Exception:  # Over a damaged workbook, openpyxl and zipfile raise errors of a dozen families.
        raise ListError(_("This file cannot be read. Save the list as CSV or XLSX.")) from None
    raise ListError(_("No row has the headings “Creditor number” and “IBAN”. Save the list with them as CSV or XLSX."))


def _sheets(content: bytes) -> Iterator[Iterator[list[str]]]:
    import openpyxl  # Here, since it is slow to import.

    with zipfile.ZipFile(io.BytesIO(content)) as packed:
        if sum(member.file_size for member in packed.infolist()) > LARGEST_UNPACKED_MB * 2**20:
            raise ListError(_("The limit for a supplier list is %d MB.") % LARGEST_MB)
    for sheet in openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True):
        sheet.reset_dimensions()  # Some programs state them wrongly.
        yield ([_shown(cell.value, cell.number_format) for cell in row] for row in sheet.iter_rows())


def _shown(value: object, number_format: str | None) -> str:
    if isinstance(value, int | float) and value == int(value):
        return str(int(value)).zfill(len(number_format) if number_format and not number_format.strip("0") else 0)
    return "" if value is None else str(value)


def _delimited(content: bytes) -> Iterator[Iterator[list[str]]]:
    text = str(charset_normalizer.from_bytes(content, 1, 2**16, 1, cp_isolation=["utf_8", "utf_16", "cp1252"]).best())
    for separator in ";\t,|":
        yield csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=separator != "\t")


def _columns(row: list[str]) -> dict[str, list[int]] | None:
    headings = [re.sub("[^a-z]", "", fold(cell)) for cell in row]
    columns: dict[str, list[int]] = {}
    for kind, patterns in _HEADINGS.items():
        free = [(n, text) for n, text in enumerate(headings) if not any(n in taken for taken in columns.values())]
        matches = ([n for n, text in free if re.fullmatch(pattern, text)] for pattern in patterns)
        columns[kind] = next(filter(None, matches), [])
    return columns if columns["creditor"] and columns["iban"] else None


def _suppliers(rows: Iterator[tuple[int, list[str]]], columns: dict[str, list[int]]) -> dict[str, Listed]:
    suppliers: dict[str, Listed] = {}
    for number, row in rows:
        if number > LAST_ROW:
            raise ListError(_("The limit for a supplier list is %d suppliers.") % MOST_ROWS)
        if not row:
            continue
        cells = {kind: [row[n].strip() for n in places if n < len(row)] for kind, places in columns.items()}
        ibans, vat_ids = _codes(cells["iban"]), _codes(cells["vat_id"])
        if not (ibans or vat_ids or any(cells["name"])) or any("IBAN" in iban for iban in ibans):
            continue  # An empty row, a footnote, or the headings again.
        if len(suppliers) >= MOST_ROWS:
            raise ListError(_("The limit for a supplier list is %d suppliers.") % MOST_ROWS)
        if not (creditor := _creditor("".join(cells["creditor"][:1]))):
            if ibans or vat_ids:
                raise ListError(_("Row %d has no creditor number.") % number)
            continue
        if not all(check_digits_hold(Kind.IBAN, iban) for iban in ibans):
            raise ListError(_("Row %d has an IBAN whose check digits do not match.") % number)
        listed = suppliers.setdefault(creditor, Listed())
        country = keys.of_code("".join(cells["country"]))
        listed.ibans |= ibans
        listed.vat_ids |= {vat_id if vat_id.startswith(country) else country + vat_id for vat_id in vat_ids}
        listed.names |= {keys.of_name(name) for name in cells["name"]} - {""}
    if not suppliers:
        raise ListError(_("The list has no supplier below its headings."))
    return suppliers


def _creditor(cell: str) -> str:
    """Without what a spreadsheet adds to it. Empty if it has been rounded, or stands for none."""
    text = "".join(filter(str.isprintable, unicodedata.normalize("NFKC", cell))).lstrip("'")
    is_lost = keys.of_code(text) in _NOTHING or re.fullmatch(r"\d[.,]\d+[eE]\+?\d+", text)
    return "" if is_lost else re.sub(r"^(\d+)[.,]00?$", r"\1", text)


def _codes(cells: list[str]) -> set[str]:
    """Several in a cell are parted by a comma or the like, or by nothing but the start of the next IBAN."""
    parting = r"[,;|\n]|\s/\s|(?<=\w)[\s/]+(?=[A-Za-z]{2}\d\d(?:\s?\w){11})"
    return {keys.of_code(part) for cell in cells for part in re.split(parting, cell)} - _NOTHING
