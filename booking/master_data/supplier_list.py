"""Reads a supplier list: who the creditors are, their bank accounts, and how their invoices are usually coded."""

import re
from dataclasses import dataclass, field
from typing import IO

from django.utils.translation import gettext as _

from booking import keys
from booking.master_data.table_files import NOTHING, ListError, TableRow, as_code, read_rows
from extraction.parsing.identifiers import check_digits_hold
from prompts.fields import Kind

MOST_SUPPLIERS = 200_000
_NUMBER = "(nr|no|num|number|nummer|id|code|konto|account)"
_SUPPLIER = "(creditor|kreditor(en)?|supplier|vendor|lieferant(en)?)"
CREDITOR_HEADINGS = [f"(creditor|kreditor(en)?){_NUMBER}", f"{_SUPPLIER}{_NUMBER}", "creditor|kreditor"]
COST_CENTRE_HEADINGS = [f"(kostenstelle|kostenstellen|kost|kst|costcent(re|er)){_NUMBER}?"]
_HEADINGS = {
    "creditor": [*CREDITOR_HEADINGS, "(personen)?konto", "n[or]"],
    "vat_id": [r"(eu)?(vat(id|no|nr|num|reg).*|vat|ustid.*|umsatzsteuerid.*|uid(nr|nummer)?)", "tax(id|no|number)"],
    "iban": [r"(?!.*korrekt).*iban.*"],  # DATEV's list has a column that says whether an IBAN is correct.
    "name": [f"({_SUPPLIER}|company|firmen)?name(adressattypunternehmen)?|firma|company", f"{_SUPPLIER}|bezeichnung"],
    "country": ["euland"],  # DATEV's list keeps a VAT id's first two letters apart.
    "account": [f"((sach|aufwands|gegen)konto|(gl|ledger|expense|nominal)account){_NUMBER}?", "account"],
    "cost_centre": COST_CENTRE_HEADINGS,
    "payment_days": ["(zahlungsziel|paymentterms?|paymentdays|terms)(in)?(tagen?|days)?|kreditorenzielbruttotage"],
}


@dataclass
class Listed:
    """A creditor as the file has it. Its fields are those of `Supplier`."""

    names: set[str] = field(default_factory=set)
    vat_ids: set[str] = field(default_factory=set)
    ibans: set[str] = field(default_factory=set)
    account: str = ""
    cost_centre: str = ""
    payment_days: int | None = None
    printed_names: set[str] = field(default_factory=set, compare=False)


def read(file: IO[bytes]) -> dict[str, Listed]:
    """Return the suppliers by creditor number. One may have several rows, IBAN columns, or IBANs in a cell."""
    suppliers: dict[str, Listed] = {}
    for row in read_rows(file, _HEADINGS, required={"creditor": _("Creditor number"), "iban": "IBAN"}):
        ibans, vat_ids = _codes(row.cells["iban"]), _codes(row.cells["vat_id"])
        if not (ibans or vat_ids or any(row.cells["name"])) or any("IBAN" in iban for iban in ibans):
            continue  # A footnote, or the headings again.
        if len(suppliers) >= MOST_SUPPLIERS:
            raise ListError(_("The limit for a supplier list is %d suppliers.") % MOST_SUPPLIERS)
        if not (creditor := as_code(row.text("creditor"))):
            if ibans or vat_ids:
                raise ListError(_("Row %d has no creditor number.") % row.number)
            continue
        if not all(check_digits_hold(Kind.IBAN, iban) for iban in ibans):
            raise ListError(_("Row %d has an IBAN whose check digits do not match.") % row.number)
        listed = suppliers.setdefault(creditor, Listed())
        country = keys.of_code("".join(row.cells["country"]))
        listed.ibans |= ibans
        listed.vat_ids |= {vat_id if vat_id.startswith(country) else country + vat_id for vat_id in vat_ids}
        listed.names |= {keys.of_name(name) for name in row.cells["name"]} - {""}
        listed.printed_names |= {name[: keys.LONGEST] for name in row.cells["name"] if name}
        _add_defaults(listed, row)
    if not suppliers:
        raise ListError(_("The list has no supplier below its headings."))
    return suppliers


def _add_defaults(listed: Listed, row: TableRow) -> None:
    """Take the coding columns from the first of a creditor's rows that fills them."""
    listed.account = listed.account or as_code(row.text("account"))[: keys.LONGEST]
    listed.cost_centre = listed.cost_centre or as_code(row.text("cost_centre"))[: keys.LONGEST]
    if listed.payment_days is None:
        listed.payment_days = _days(as_code(row.text("payment_days")))


def _days(terms: str) -> int | None:
    """Return the longest period of terms such as `30`, `sofort` or `14 Tage 2 %, 30 Tage netto`."""
    if periods := re.findall(r"(?<![\d.])\d{1,3}(?![\d.]|(?:,\d+)?\s*%)", terms):
        return max(map(int, periods))
    return 0 if re.search("sofort|immediate|receipt", terms, re.IGNORECASE) else None


def _codes(cells: list[str]) -> set[str]:
    """Return the cells' codes. Several in one are parted by a comma or the like, or by the start of the next IBAN."""
    parting = r"[,;|\n]|\s/\s|(?<=\w)[\s/]+(?=[A-Za-z]{2}\d\d(?:\s?\w){11})"
    return {keys.of_code(part) for cell in cells for part in re.split(parting, cell)} - NOTHING
