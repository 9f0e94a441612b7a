"""Takes order lines and goods receipts from accepted purchase orders and delivery notes."""

from typing import Any

from booking import keys
from booking.models import OrderLine, ReceivedLine
from booking.orders import bills, pairing
from documents.models import Filing
from documents.status import Status
from extraction.models import Record

PURCHASE_ORDER, DELIVERY_NOTE = "purchase_order", "delivery_note"
SCHEMAS = (PURCHASE_ORDER, DELIVERY_NOTE)


def order_line(*, order_number: str, article_number: str, description: str, **fields: object) -> OrderLine:
    """Return an unsaved order line with its keys."""
    return OrderLine(
        order_number=order_number[: keys.LONGEST],
        order_key=keys.of_number(order_number),
        article_number=article_number[: keys.LONGEST],
        article_key=keys.of_code(article_number),
        description=description[: bills.LONGEST_DESCRIPTION],
        description_key=pairing.description_key(description),
        **fields,
    )


def forget(filing: Filing) -> set[str]:
    """Delete the lines that came from a filing, and return the keys of their orders."""
    order_keys: set[str] = set()
    for lines in (OrderLine.objects.filter(filing=filing), ReceivedLine.objects.filter(filing=filing)):
        if found := set(lines.values_list("order_key", flat=True)):
            order_keys |= found
            lines.delete()
    return order_keys


def take(filing: Filing, record: Record) -> set[str]:
    """Store the lines of an accepted order or delivery note, and return the keys of their orders."""
    if filing.status != Status.ACCEPTED or record.schema not in SCHEMAS:
        return set()
    values = list(record.current_values.filter(accepted=True))
    header = {value.field: value.value or "" for value in values if value.row is None}
    if not (order_key := keys.of_number(header.get("order_number"))):
        return set()
    for cells in bills.rows_of(values, "items").values():
        quantity, price, amount = (bills.number(cells.get(name)) for name in ("quantity", "unit_price", "amount"))
        source: dict[str, Any] = {"collection_id": filing.collection_id, "filing": filing, "quantity": quantity or 1}
        wording = {name: cells.get(name, "")[: bills.LONGEST_DESCRIPTION] for name in ("article_number", "description")}
        if record.schema == DELIVERY_NOTE and quantity:
            note_key = keys.of_number(header.get("delivery_note_number")) or filing.document_id
            ReceivedLine.objects.create(order_key=order_key, note_key=note_key, **source, **wording)
        elif record.schema == PURCHASE_ORDER and (amount is not None or price is not None):
            is_as_printed = amount is None or (price is not None and abs(price * (quantity or 1) - amount) < bills.CENT)
            order_line(
                order_number=header["order_number"],
                supplier_name=header.get("supplier", "")[: keys.LONGEST],
                currency=header.get("currency", "")[:3],
                unit_price=price if is_as_printed else round((amount or 0) / (quantity or 1), 6),
                **source,
                **wording,
            ).save()
    return {order_key}
