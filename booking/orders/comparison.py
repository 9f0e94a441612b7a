"""Compares a bill with its orders, their goods receipts and the bills before it. It reads no database."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from booking.models import MatchingSettings, ReceivedLine
from booking.orders import reasons
from booking.orders.bills import CENT, TOTAL_ROUNDING, ZERO, Bill, BillLine
from booking.orders.pairing import Ordered, OrderedGoods
from runtime.reasons import Reason


@dataclass(frozen=True)
class OrderDifference:
    reason: Reason
    digest: str  # Of the figures behind it, so that a release lapses when they change.

    @classmethod
    def of(cls, reason: Reason, *figures: object) -> "OrderDifference":
        stated = [each.normalize() if isinstance(each, Decimal) else each for each in figures]
        return cls(reason, hashlib.sha256(repr([reason.code, stated]).encode()).hexdigest())


@dataclass
class ComparedLine:
    billed: BillLine
    ordered: Ordered | None
    reasons: list[Reason] = field(default_factory=list)


class Comparison:
    """The bill's lines beside the order's, and the differences that are beyond the tolerances."""

    def __init__(
        self,
        bill: Bill,
        goods: OrderedGoods,
        receipts: Sequence[ReceivedLine],
        earlier: Sequence[Bill],
        settings: MatchingSettings,
    ) -> None:
        self.bill, self.goods = bill, goods
        self._price_share, self._quantity_share = settings.price_tolerance / 100, settings.quantity_tolerance / 100
        self._count_receipts(receipts, are_demanded=settings.demands_receipt)
        self._billed_without_lines = ZERO
        for other in earlier:
            if other.is_prepayment == bill.is_prepayment:  # A final invoice bills the whole order again.
                self._count_earlier(other)
        self.open_value = self._value(each.open for each in goods.all) - self._billed_without_lines
        self.lines = [] if bill.is_prepayment else [self._compare(line) for line in bill.lines]
        self.differences = [] if bill.is_credit else [*self._line_differences(), *self._total_differences()]

    @property
    def not_billed(self) -> list[Ordered]:
        billed = {line.ordered for line in self.lines}
        return [ordered for ordered in self.goods.all if ordered not in billed]

    def _count_receipts(self, receipts: Sequence[ReceivedLine], *, are_demanded: bool) -> None:
        with_receipts = {receipt.order_key for receipt in receipts}
        for ordered in self.goods.all:
            if not self.bill.is_prepayment and (are_demanded or ordered.line.order_key in with_receipts):
                ordered.received = ZERO
        for receipt in receipts:
            meant = self.goods.at(receipt.order_key, receipt.position) or self.goods.find(
                receipt.article_number,
                receipt.description,
                order_key=receipt.order_key,
                prefer=lambda ordered: ((ordered.received or ZERO) < ordered.quantity,),
            )
            if meant and meant.received is not None:
                meant.received += receipt.quantity

    def _count_earlier(self, other: Bill) -> None:
        if other.is_prepayment or not (other.lines or other.is_credit):
            self._billed_without_lines += other.net or ZERO
            return
        for line in other.lines:
            if ordered := self._ordered_for(line):
                ordered.billed_before += self._units(line, ordered)

    def _compare(self, line: BillLine) -> ComparedLine:
        compared = ComparedLine(line, ordered := self._ordered_for(line))
        if ordered:
            line.order_key = ordered.line.order_key
            ordered.billed_now += self._units(line, ordered)
        if line.amount < 0:
            return compared
        if not ordered:
            compared.reasons.append(reasons.EXTRA_LINE)
            return compared
        billed, leeway = ordered.billed_before + ordered.billed_now, 1 + self._quantity_share
        if not self._price_agrees(line, ordered):
            compared.reasons.append(reasons.PRICE)
        if billed > ordered.quantity * leeway:
            compared.reasons.append(reasons.QUANTITY)
        elif ordered.received is not None and billed > ordered.received * leeway:
            compared.reasons.append(reasons.NOT_RECEIVED)
        return compared

    def _ordered_for(self, line: BillLine) -> Ordered | None:
        def fit(ordered: Ordered) -> tuple[bool, bool]:
            return self._price_agrees(line, ordered), ordered.open >= self._units(line, ordered)

        found = self.goods.find(line.article_number, line.description, order_key=line.order_key, prefer=fit)
        if found or line.amount < 0:
            return found
        # The seller may use other words, or another language. Then both figures must be the order's.
        same_figures = [
            ordered
            for ordered in self.goods.all
            if line.order_key in ("", ordered.line.order_key) and ordered.quantity == line.quantity
            if abs(ordered.quantity * ordered.line.unit_price - line.amount) <= CENT
        ]
        return max(same_figures, key=fit, default=None)

    def _units(self, line: BillLine, ordered: Ordered) -> Decimal:
        """Return how many units a line uses up. A credit below the order's price is a rebate, and gives none back."""
        if line.amount < 0 and not self._price_agrees(line, ordered):
            return ZERO
        if line.quantity is not None:
            return line.quantity
        price = ordered.line.unit_price
        is_whole_line = not price or abs(line.amount - ordered.quantity * price) <= line.amount * self._price_share
        return ordered.quantity if is_whole_line else round(line.amount / price, 3)

    def _price_agrees(self, line: BillLine, ordered: Ordered) -> bool:
        """Say whether the price is the order's. A discount may lower it, and then the printed price counts."""
        price = ordered.line.unit_price
        if line.quantity is None:  # The amount must then be that of whole units, or of the whole line.
            counts = (ordered.quantity, round(line.amount / price) if price else 0)
            return any(self._is_near(line.amount, price * count) for count in counts)
        due = abs(line.quantity) * price
        is_discounted = line.unit_price and self._is_near(line.unit_price * abs(line.quantity), due)
        return self._is_near(abs(line.amount), due) or bool(is_discounted and 0 < line.amount < due)

    def _is_near(self, amount: Decimal, due: Decimal) -> bool:
        return abs(amount - due) <= abs(due) * self._price_share + CENT

    def _line_differences(self) -> Iterable[OrderDifference]:
        for line in self.lines:
            billed, ordered = line.billed, line.ordered
            for reason in line.reasons:
                against: tuple[object, ...] = ()
                if ordered and reason == reasons.PRICE:
                    against = (ordered.line.unit_price,)
                elif ordered:
                    against = (ordered.billable, ordered.billed_before + ordered.billed_now)
                yield OrderDifference.of(reason, self.bill.net, billed.row, billed.quantity, billed.amount, *against)

    def _total_differences(self) -> Iterable[OrderDifference]:
        """Yield what the lines do not show, such as a charge below the table or a bill that has no lines."""
        net, has_lines = self.bill.net, bool(self.lines)
        slack = (1 + self._price_share) * (1 + self._quantity_share)
        is_beyond = net is not None and net > max(self.open_value, ZERO) * slack + TOTAL_ROUNDING
        if net is None:
            yield OrderDifference.of(reasons.NO_LINES)
        elif has_lines:
            lines_total = sum((line.billed.amount for line in self.lines), ZERO)
            at_order_prices = self._value(each.billed_now for each in self.goods.all) * (1 + self._price_share)
            has_further_charge = net > max(lines_total, at_order_prices) + TOTAL_ROUNDING
            if has_further_charge or (is_beyond and self._billed_without_lines):
                yield OrderDifference.of(reasons.TOTAL, net, lines_total, self._billed_without_lines)
        elif is_beyond:
            yield OrderDifference.of(reasons.TOTAL, net, self.open_value)
        elif net and not self.bill.is_prepayment and not self._is_near(net, self.open_value):
            yield OrderDifference.of(reasons.NO_LINES, net, self.open_value)

    def _value(self, quantities: Iterable[Decimal]) -> Decimal:
        priced = zip(quantities, self.goods.all, strict=True)
        return sum((max(quantity, ZERO) * ordered.line.unit_price for quantity, ordered in priced), ZERO)
