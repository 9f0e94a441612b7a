"""Reads the lists that coding uses: the chart of accounts, the cost centres and the exchange rates."""

import re
from decimal import Decimal
from typing import IO, TypeVar

from django.utils.translation import gettext as _

from booking import keys
from booking.master_data.supplier_list import COST_CENTRE_HEADINGS
from booking.master_data.table_files import NOTHING, ListError, TableRow, as_code, dates_in, numbers_in, read_rows
from booking.models import CostCentre, ExchangeRate, LedgerAccount

COST_CENTRE = re.compile(r"[A-Za-z0-9_ ]{1,36}")  # What DATEV takes.
UNKNOWN_AUTOMATIC = "unknown"  # In place of the tax of an automatic account whose rate the chart does not give.
_NAME = ["(konto|konten|account|kostenstellen|costcent(re|er))?(name|bezeichnung|beschriftung|description|title|text)"]
_ACCOUNTS = {
    "number": ["((sach)?konto|konten|(gl|ledger)?account)(nr|no|nummer|number|code)?|kontovon", "n[or]|num(b|m)er"],
    "name": _NAME,
    "automatic": ["automati[ck](konto|funktion|account|tax)?|(haupt)?funktion"],
}
_COST_CENTRES = {"code": [*COST_CENTRE_HEADINGS, "n[or]|num(b|m)er|code"], "name": _NAME}
_RATES = {
    "currency": ["currency(code)?|wae?hrung(scode)?|wkz|iso(code)?"],
    "date": ["date|datum|validfrom|gue?ltigab|month|monat"],
    "rate": ["(exchange)?rate|(wechsel|umrechnungs)?kurs"],
}
Row = TypeVar("Row")
_RATE_PLACES = Decimal("0.000001")  # DATEV takes six.


def read_accounts(file: IO[bytes]) -> list[LedgerAccount]:
    accounts = {}
    for row in read_rows(file, _ACCOUNTS, required={"number": _("Account"), "name": _("Name")}):
        number, name = as_code(row.text("number")), row.text("name")[: keys.LONGEST]
        if not row.text("number") or not (name or number.isdecimal()):
            continue  # A subheading or a footnote.
        if not re.fullmatch("[0-9]{1,9}", number) or not int(number):
            raise ListError(_("Row %d has an account that is not a number of up to nine digits.") % row.number)
        accounts[int(number)] = LedgerAccount(number=str(int(number)), name=name, automatic_tax=_automatic_tax(row))
    return _not_empty(list(accounts.values()))


def read_cost_centres(file: IO[bytes]) -> list[CostCentre]:
    centres = {}
    for row in read_rows(file, _COST_CENTRES, required={"code": _("Cost centre"), "name": _("Name")}):
        code, name = as_code(row.text("code")), row.text("name")[: keys.LONGEST]
        if not row.text("code") or not (name or code.isalnum()):
            continue
        if not COST_CENTRE.fullmatch(code):
            raise ListError(_("Row %d has a cost centre that is not 1 to 36 plain letters and digits.") % row.number)
        centres[code] = CostCentre(code=code, name=name)
    return _not_empty(list(centres.values()))


def read_exchange_rates(file: IO[bytes]) -> list[ExchangeRate]:
    required = {"currency": _("Currency"), "date": _("Date"), "rate": _("Exchange rate")}
    rows = [row for row in read_rows(file, _RATES, required=required) if sum(map(any, row.cells.values())) > 1]
    rates: dict[object, ExchangeRate] = {}
    for row, day, rate in zip(rows, dates_in(rows, "date"), numbers_in(rows, "rate"), strict=True):
        currency = row.text("currency").upper()
        if not (re.fullmatch("[A-Z]{3}", currency) and day and rate and _RATE_PLACES <= rate < 10**9):
            raise ListError(_("Row %d needs a currency such as USD, a date and a rate above zero.") % row.number)
        rate = rate.quantize(_RATE_PLACES)
        if rates.setdefault((currency, day), ExchangeRate(currency=currency, valid_from=day, rate=rate)).rate != rate:
            raise ListError(_("Row %d gives a second rate for the same currency and day.") % row.number)
    return _not_empty(list(rates.values()))


def _automatic_tax(row: TableRow) -> str:
    """Return the tax that the chart marks an account as automatic for, by `19`, `7`, or DATEV's `AV` and `AM`."""
    mark = keys.of_code(as_code(row.text("automatic")))
    if mark in ("19", "7"):
        return f"vat_{mark}"
    is_marked = mark not in NOTHING and mark.startswith(("AV", "AM", "X", "J", "Y", "1", "TRUE", "WAHR"))
    return UNKNOWN_AUTOMATIC if is_marked else ""


def _not_empty(rows: list[Row]) -> list[Row]:
    if not rows:
        raise ListError(_("The list has no rows below its headings."))
    return rows
