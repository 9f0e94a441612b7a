"""Reads orders and goods receipts from CSV or XLSX. A message names the faulty row, and quotes nothing."""

import re
from typing import IO

from django.utils.translation import gettext as _

from booking import keys
from booking.master_data.supplier_list import CREDITOR_HEADINGS
from booking.master_data.table_files import ListError, TableRow, as_code, numbers_in, read_rows
from booking.models import OrderLine, ReceivedLine
from booking.orders import bills, papers

_NUMBER = "(nr|no|num|number|nummer|id|code)"
_QUANTITY = "quantity|qty|menge|anzahl|stue?ck(zahl)?"
_GOODS = {
    "order": [
        f"(purchaseorder|order|po|bestell(ung)?s?|auftrags?){_NUMBER}",
        "purchaseorder|order|po|bestellung|einkaufsbeleg",
    ],
    "position": [f"(order|bestell)?(position|pos|line){_NUMBER}?"],
    "article": [f"(article|artikel|item|material|part|product){_NUMBER}|sku"],
    "description": [
        "(item|article|artikel|material)?(description|beschreibung|bezeichnung|kurztext|text)",
        "item|article|artikel|material|product|leistung",
    ],
}
_ORDERS = _GOODS | {
    "quantity": [f"(order(ed)?|bestell(te)?)?({_QUANTITY})(ordered|bestellt)?"],
    "price": [
        "(net(to)?)?(unitprice|priceperunit|einzelpreis|stue?ckpreis|epreis|price|preis)(net(to)?)?(in)?([a-z]{3})?"
    ],
    "price_unit": ["priceunit|preiseinheit|pe|per"],
    "creditor": CREDITOR_HEADINGS,
    "supplier": ["(supplier|vendor|lieferant(en)?)(name)?"],
    "currency": ["currency(code)?|wae?hrung|wkz"],
}
_RECEIPTS = _GOODS | {
    "quantity": [
        f"(received|delivered|liefer|gelieferte|eingangs)({_QUANTITY})|({_QUANTITY})(received|delivered)",
        _QUANTITY,
    ],
    "note": [f"(deliverynote|delivery|lieferschein|goodsreceipt|receipt|wareneingangs?){_NUMBER}?"],
}


def read_orders(file: IO[bytes]) -> list[OrderLine]:
    required = {"order": _("Order number"), "quantity": _("Quantity"), "price": _("Unit price")}
    rows = _with_goods(read_rows(file, _ORDERS, required=required))
    figures = [numbers_in(rows, *columns) for columns in (("quantity", "price"), ("price", "quantity"))]
    lines = []
    first_lines: dict[str, OrderLine] = {}
    for row, quantity, price in zip(rows, *figures, strict=True):
        if quantity is None or price is None or quantity < 0:
            raise ListError(_("Row %d needs a unit price, and a quantity that is not negative.") % row.number)
        currency, per = row.text("currency").upper().replace("€", "EUR"), as_code(row.text("price_unit")) or "1"
        if not re.fullmatch("([A-Z]{3})?", currency):
            raise ListError(_("Row %d has a currency that is not a code such as EUR.") % row.number)
        if not re.fullmatch("[1-9][0-9]{0,8}", per):
            raise ListError(_("Row %d has a price unit that is not a number such as 100.") % row.number)
        line = papers.order_line(
            order_number=_order_number(row),
            position=_position(row),
            article_number=as_code(row.text("article")),
            description=row.text("description"),
            creditor_number=as_code(row.text("creditor"))[: keys.LONGEST],
            supplier_name=row.text("supplier")[: keys.LONGEST],
            quantity=quantity,
            unit_price=price / int(per),
            currency=currency,
        )
        first = first_lines.setdefault(line.order_key, line)
        if line.creditor_number not in ("", first.creditor_number):
            raise ListError(_("Row %d gives its order another creditor than the order’s first row.") % row.number)
        line.creditor_number, line.supplier_name = first.creditor_number, first.supplier_name
        line.currency = line.currency or first.currency
        lines.append(line)
    return lines


def read_receipts(file: IO[bytes]) -> list[ReceivedLine]:
    rows = _with_goods(read_rows(file, _RECEIPTS, required={"order": _("Order number"), "quantity": _("Quantity")}))
    lines = []
    for row, quantity in zip(rows, numbers_in(rows, "quantity"), strict=True):
        if quantity is None:
            raise ListError(_("Row %d has no quantity.") % row.number)
        line = ReceivedLine(
            order_key=keys.of_number(_order_number(row)),
            note_key=keys.of_number(as_code(row.text("note"))),
            position=_position(row),
            article_number=as_code(row.text("article"))[: keys.LONGEST],
            description=row.text("description")[: bills.LONGEST_DESCRIPTION],
            quantity=quantity,
        )
        lines.append(line)
    return lines


def _with_goods(rows: list[TableRow]) -> list[TableRow]:
    """Return the rows that state a line, without subheadings, sums and footnotes."""
    found = []
    for row in rows:
        names_goods = any(row.text(column) for column in ("description", "article", "position"))
        has_figures = any(row.text(column) for column in ("quantity", "price") if column in row.cells)
        is_sum = not row.text("order") and re.match("sum|total|gesamt|zwischensum", row.text("description").lower())
        if has_figures and not names_goods and re.search(r"\d", row.text("order")):
            raise ListError(_("Row %d needs a description or an article number.") % row.number)
        if names_goods and not is_sum and (has_figures or row.text("order")):
            found.append(row)
    if not found:
        raise ListError(_("The list has no rows below its headings."))
    return found


def _order_number(row: TableRow) -> str:
    if not keys.of_number(number := as_code(row.text("order"))):
        raise ListError(_("Row %d has no order number, or one that a spreadsheet has rounded.") % row.number)
    return number


def _position(row: TableRow) -> str:
    return as_code(row.text("position")).lstrip("0")[: keys.LONGEST]
