"""Reads from a voucher's values what it bills."""

from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal

from pydantic import BaseModel

from booking.models import VoucherKeys
from extraction.findings import JudgedValue
from extraction.models import StoredJudgedValue

ORDER_NUMBER, LINES, NET, TAX = "order_number", "line_items", "net_total", "tax_total"  # The fields that are matched.
ZERO, CENT = Decimal(0), Decimal("0.01")
LONGEST_DESCRIPTION = 500
TOTAL_ROUNDING = Decimal("0.05")
Values = Sequence[StoredJudgedValue] | Sequence[JudgedValue]


class BillLine(BaseModel):
    """A line without tax. In a line that gives something back, `amount` and `quantity` are negative."""

    row: int
    description: str
    article_number: str = ""
    quantity: Decimal | None  # None: the line states only its amount.
    unit_price: Decimal | None
    amount: Decimal
    order_key: str = ""  # Of the order that has this line, once that is known.

    @property
    def price_paid(self) -> Decimal | None:
        """What one unit costs after the line's discount."""
        return self.amount / self.quantity if self.quantity else None


class Bill(BaseModel):
    net: Decimal | None  # Negative in a credit note.
    currency: str
    is_prepayment: bool
    lines: list[BillLine]

    @property
    def is_credit(self) -> bool:
        return self.net is not None and self.net < 0


def bill_of(keys: VoucherKeys, values: Values) -> Bill:
    """Return the bill as the values state it, in doubt or not. Doubted lines count only if they add up."""
    header = {value.field: value.value for value in values if value.row is None}
    net, tax, gross = number(header.get(NET)), number(header.get(TAX)), keys.amount
    lines = [line for row, cells in rows_of(values, LINES).items() if (line := _line(row, cells))]
    of_lines = sum((line.amount for line in lines), ZERO)
    is_credit = keys.kind == VoucherKeys.Kind.CREDIT or (of_lines if net is None else net) < 0
    if gross is not None and (net is None or (tax is not None and abs(net) + abs(tax) < gross)):
        net = gross - abs(tax or ZERO)  # What is paid counts, should the totals not add up.
    if net and gross and abs(net) < gross and abs(abs(of_lines) - gross) <= CENT * len(lines):
        lines = [_scaled(line, abs(net) / gross) for line in lines]  # They include tax.
    is_doubted = not all(value.accepted for value in values if value.field == LINES)
    if is_doubted and abs(abs(sum((line.amount for line in lines), ZERO)) - abs(net or ZERO)) > TOTAL_ROUNDING:
        lines = []
    if is_credit and of_lines > 0:
        lines = [_turned(line) for line in lines]
    return Bill(
        net=-abs(net) if net and is_credit else net,
        currency=keys.currency,
        is_prepayment=keys.kind == VoucherKeys.Kind.PREPAYMENT,
        lines=lines,
    )


def rows_of(values: Values, field: str) -> dict[int, dict[str, str]]:
    rows: dict[int, dict[str, str]] = defaultdict(dict)
    for value in values:
        if value.field == field and value.row is not None and value.value is not None:
            rows[value.row][value.column] = value.value
    return dict(sorted(rows.items()))


def number(text: str | None) -> Decimal | None:
    """Return a stored value as a number, or None if the schema's field is of another kind."""
    try:
        found = Decimal(text or "")
    except ArithmeticError:
        return None
    return found if found.is_finite() else None


def _line(row: int, cells: dict[str, str]) -> BillLine | None:
    quantity, price, amount = (number(cells.get(name)) for name in ("quantity", "unit_price", "amount"))
    if amount is None and price is not None:
        amount = price * (1 if quantity is None else quantity)
    if not amount:
        return None
    if not quantity and price:
        quantity = round(amount / price, 3)
    return BillLine(
        row=row,
        description=cells.get("description", "")[:LONGEST_DESCRIPTION],
        article_number=cells.get("article_number", "")[:LONGEST_DESCRIPTION],
        quantity=quantity.copy_sign(amount) if quantity else None,
        unit_price=abs(price) if price else None,
        amount=amount,
    )


def _scaled(line: BillLine, factor: Decimal) -> BillLine:
    price = line.unit_price and round(line.unit_price * factor, 4)
    return line.model_copy(update={"amount": round(line.amount * factor, 2), "unit_price": price})


def _turned(line: BillLine) -> BillLine:
    return line.model_copy(update={"amount": -line.amount, "quantity": line.quantity and -line.quantity})
