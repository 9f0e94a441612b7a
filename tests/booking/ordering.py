"""Orders, goods receipts and the invoices for them."""

import io
from decimal import Decimal

from booking.orders import actions, matching
from booking.rules.vouchers import Voucher
from tests.booking.vouchers import another

HEADINGS = "Order number,Creditor number,Description,Quantity,Unit price\n"
ORDER = "4500018821"
SCREWS, GLOVES = "Schrauben M8 verzinkt", "Arbeitshandschuhe Größe 10"


def load_orders(collection, text=f"{HEADINGS}{ORDER},70001,{SCREWS},10,12.50\n{ORDER},70001,{GLOVES},4,3.00\n"):
    return actions.load_orders(collection, io.BytesIO(text.encode()))


def receive(collection, quantity, note="LS-1"):
    text = f"Bestellnummer;Lieferschein;Bezeichnung;Menge\n{ORDER};{note};{SCREWS};{quantity}\n"
    return actions.load_receipts(collection, io.BytesIO(text.encode()))


def billed(*lines):
    """Returns an invoice's fields for these lines: description, quantity and unit price."""
    items = [
        {"description": text, "quantity": str(count), "unit_price": price, "amount": f"{count * Decimal(price):.2f}"}
        for text, count, price in lines
    ]
    return {"line_items": items, **totals(sum(Decimal(item["amount"]) for item in items))}


def totals(net):
    tax = round(Decimal(net) * Decimal("0.19"), 2)
    return {"net_total": str(net), "tax_total": str(tax), "gross_total": str(Decimal(net) + tax)}


def bill(collection, *lines, **fields):
    return another(collection, **{"order_number": ORDER} | (billed(*lines) if lines else {}) | fields)


def held_for(filing):
    filing.refresh_from_db()
    return [reason.code for reason in filing.reasons]


def match_of(filing):
    return matching.match_of(Voucher(filing, filing.records.get(is_current=True)))


def release(filing, clerk, reason="Agreed by phone."):
    actions.release(filing, reason, seen=match_of(filing).digest, user=clerk)
