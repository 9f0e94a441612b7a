"""States a match as plain data, for the desk, its own page and the API."""

from decimal import Decimal
from typing import Any

from booking.orders.bills import BillLine
from booking.orders.matching import Match
from booking.orders.pairing import Ordered
from runtime.reasons import Reason

MOST_UNBILLED = 50


def of_match(match: Match) -> dict[str, Any]:
    comparison, held = match.comparison, match.open_differences
    lines = [_line(line.billed, line.ordered, line.reasons) for line in comparison.lines] if comparison else []
    unbilled = [_line(None, ordered, []) for ordered in comparison.not_billed[:MOST_UNBILLED]] if comparison else []
    state = "differs" if held else "released" if match.differences else "matched" if comparison else "no_order"
    return {
        "state": state,
        "seen": match.digest,
        "orders": [
            {"number": line.order_number, "creditor_number": line.creditor_number, "supplier": line.supplier_name}
            for line in match.orders
        ],
        "differences": list(dict.fromkeys(difference.reason for difference in held or match.differences)),
        "net_total": match.bill.net,
        "open_value": round(comparison.open_value, 2) if comparison else None,
        "lines": lines + unbilled,
        "releases": [
            {"by": each.act.actor, "at": each.act.created_at, "reason": each.act.content.note}
            for each in match.releases
        ],
    }


def _line(billed: BillLine | None, ordered: Ordered | None, differences: list[Reason]) -> dict[str, Any]:
    return {
        "billed": billed
        and {
            "position": billed.row + 1,
            "description": billed.description,
            "quantity": billed.quantity,
            "unit_price": _price(billed),
            "amount": billed.amount,
        },
        "ordered": ordered
        and {
            "description": ordered.line.description or ordered.line.article_number,
            "quantity": ordered.quantity,
            "unit_price": ordered.line.unit_price,
            "received": ordered.received,
            "billed_before": ordered.billed_before,
        },
        "differences": differences,
    }


def _price(line: BillLine) -> Decimal | None:
    """Return what one unit costs. That is the printed price, unless the line's amount says otherwise."""
    if line.price_paid is None or line.quantity is None:
        return None
    is_as_printed = line.unit_price and round(line.unit_price * line.quantity, 2) == line.amount
    return line.unit_price if is_as_printed else round(line.price_paid, 4)
