"""Matches one voucher: finds its orders, compares it with them, and says what holds it back. It only reads."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TypeVar
from weakref import WeakKeyDictionary

from django.db import connection
from django.db.models import Q, QuerySet

from booking import keys
from booking.models import Supplier, VoucherKeys
from booking.models.orders import GoodsLine, MatchingSettings, OrderLine, OrderMatch, OrderRelease, ReceivedLine
from booking.orders import bills, pairing, reasons
from booking.orders.bills import Bill
from booking.orders.comparison import Comparison, OrderDifference
from booking.rules import payees
from booking.rules.vouchers import Voucher
from runtime.compiled_queries import compiled_first
from runtime.reasons import Reason

LONG_ORDER = 500  # Lines. Of longer orders, only those are read whose description or article number is billed.
SHORTEST_IN_TEXT, SHORTEST_WITHOUT_SUPPLIER = 5, 8  # Characters of an order number that is found without its caption.
Line = TypeVar("Line", bound=GoodsLine)
_KNOWN = """SELECT key FROM unnest(%s::text[]) key,
    LATERAL (SELECT FROM order_lines WHERE collection_id = %s AND order_key = key LIMIT 1) found"""
_WORD = re.compile(r"(?<![\w.,/-])\w[\w/-]*(?![\w/-]|[.,]\d)|(?<=[^\W\d][.,])\w[\w/-]*")
_matches: "WeakKeyDictionary[Voucher, Match | None]" = WeakKeyDictionary()  # One decision asks several times.


@compiled_first
def settings_if_on(collection: int) -> QuerySet[MatchingSettings]:
    return MatchingSettings.objects.filter(collection=collection)


def match_of(voucher: Voucher) -> "Match | None":
    """Return the voucher's match, or None if matching is off or the document is no voucher."""
    if voucher not in _matches:
        _matches[voucher] = _new_match(voucher)
    return _matches[voucher]


def _new_match(voucher: Voucher) -> "Match | None":
    if not voucher.rules or not (settings := settings_if_on(voucher.filing.collection_id)):
        return None
    stated = [value for value in voucher.current if value.field == bills.ORDER_NUMBER]
    number = next((value.value for value in stated if value.value), "")
    texts = list(voucher.record.transcripts.values_list("markdown", flat=True))
    if any(value.corrected for value in stated):
        if number:
            texts = []  # A person has said which orders are meant.
        else:  # Emptying the field must not get an invoice past its order.
            texts += [value.value or "" for value in voucher.record.values.filter(field=bills.ORDER_NUMBER)]
    return Match(settings, voucher.keys, bills.bill_of(voucher.keys, voucher.current), number, filter(None, texts))


def holds_of(voucher: Voucher) -> list[Reason]:
    match = match_of(voucher)
    return list(dict.fromkeys(difference.reason for difference in match.open_differences)) if match else []


class Match:
    """A voucher beside the orders that it names, in its field or elsewhere in its text."""

    def __init__(
        self, settings: MatchingSettings, voucher: VoucherKeys, bill: Bill, number: str, texts: Iterable[str]
    ) -> None:
        self.settings, self.voucher, self.bill, self.number = settings, voucher, bill, number
        self._texts = list(texts)

    @cached_property
    def orders(self) -> list[OrderLine]:
        """One line of each order, which stands for its source. An order that the field names comes first."""
        named = {keys.of_number(self.number), *number_keys([self.number])} - {""}
        printed = number_keys(self._texts)
        found = [_first_line(self._usable(OrderLine), key) for key in self._known(named | printed)]
        orders = [line for line in found if line and (line.order_key in named or self._is_surely_meant(line))]
        return sorted(orders, key=lambda line: (line.order_key not in named, line.order_key))

    @property
    def order_keys(self) -> list[str]:
        """The keys of its orders, and of the one that it names if that is not known yet."""
        return list(
            dict.fromkeys(filter(None, [*(line.order_key for line in self.orders), keys.of_number(self.number)]))
        )

    @cached_property
    def comparison(self) -> Comparison | None:
        if not self.orders:
            return None
        goods = pairing.OrderedGoods(line for order in self.orders for line in self._lines_of(order))
        return Comparison(self.bill, goods, self._receipts(), self._earlier_bills(), self.settings)

    @cached_property
    def differences(self) -> list[OrderDifference]:
        """All that is beyond the tolerances. A credit note has none, since it costs nothing."""
        comparison, net, currency = self.comparison, self.bill.net, self.bill.currency
        if self.bill.is_credit:
            return []
        if not comparison:
            missing = (
                [OrderDifference.of(reasons.MISSING, net, self.voucher.name)] if self.settings.demands_order else []
            )
            return [OrderDifference.of(reasons.UNKNOWN, net, *self.order_keys)] if self.number else missing
        found = []
        for order in self.orders:
            if self._is_same_supplier(order) is False:
                found.append(OrderDifference.of(reasons.OTHER_SUPPLIER, order.order_key, *self.voucher.seller))
            if currency and order.currency not in ("", currency):
                found.append(OrderDifference.of(reasons.OTHER_CURRENCY, net, currency, order.currency))
        return found + comparison.differences

    @cached_property
    def releases(self) -> list[OrderRelease]:
        """The releases that cover any of the differences."""
        digests = [difference.digest for difference in self.differences]
        given = OrderRelease.objects.filter(filing=self.voucher.pk, differences__overlap=digests)
        return list(given.select_related("act__content").order_by("pk")) if digests else []

    @property
    def open_differences(self) -> list[OrderDifference]:
        released = {digest for release in self.releases for digest in release.differences}
        return [difference for difference in self.differences if difference.digest not in released]

    @property
    def digest(self) -> str:
        return OrderDifference.of(reasons.DIFFERS, *(each.digest for each in self.open_differences)).digest

    @cached_property
    def stored(self) -> OrderMatch | None:
        return OrderMatch.objects.filter(pk=self.voucher.pk).first()

    @property
    def kept_turn(self) -> int | None:
        """Its place among the bills for its orders. It keeps that while it bills the same, or else goes last."""
        stored = self.stored
        if not stored or stored.turn is None or not set(stored.order_keys) & set(self.order_keys):
            return None
        return stored.turn if _figures(Bill.model_validate(stored.billed)) == _figures(self.bill) else None

    def _usable(self, model: type[Line]) -> QuerySet[Line]:
        lines = model._default_manager.filter(collection=self.voucher.collection_id)
        return lines.filter(Q(filing=None) | Q(filing__is_restricted=False))

    def _known(self, candidates: set[str]) -> list[str]:
        with connection.cursor() as cursor:
            cursor.execute(_KNOWN, [list(candidates), self.voucher.collection_id])
            return [key for (key,) in cursor.fetchall()]

    def _is_surely_meant(self, order: OrderLine) -> bool:
        is_same = self._is_same_supplier(order)
        return len(order.order_key) >= SHORTEST_WITHOUT_SUPPLIER if is_same is None else is_same

    def _is_same_supplier(self, order: OrderLine) -> bool | None:
        """Say whether the order went to the voucher's seller, or return None if nothing tells."""
        if creditor := order.creditor_number.lstrip("0"):
            if self._suppliers:
                return creditor in (supplier.creditor_number.lstrip("0") for supplier in self._suppliers)
            listed = Supplier.objects.filter(collection=self.voucher.collection_id)
            if listed.filter(creditor_number=order.creditor_number).exists():
                return False
        if not (order.supplier_name and self.voucher.name):
            return None
        names = {self.voucher.name, *(name for supplier in self._suppliers for name in supplier.names)}
        return any(keys.are_alike(keys.of_name(order.supplier_name), name) for name in names)

    @cached_property
    def _suppliers(self) -> list[Supplier]:
        return payees.suppliers_of(self.voucher)

    def _lines_of(self, order: OrderLine) -> list[OrderLine]:
        lines = OrderLine.objects.filter(
            collection=order.collection_id, order_key=order.order_key, filing=order.filing_id
        )
        if lines[: LONG_ORDER + 1].count() > LONG_ORDER and self.bill.lines:
            descriptions = {pairing.description_key(line.description) for line in self.bill.lines}
            articles = {
                k for line in self.bill.lines for k in pairing.article_keys(line.article_number, line.description)
            }
            lines = lines.filter(Q(description_key__in=descriptions) | Q(article_key__in=articles))
        return list(lines.order_by("pk"))

    def _receipts(self) -> list[ReceivedLine]:
        lines = self._usable(ReceivedLine).filter(order_key__in=self.order_keys)
        return _from_one_source(list(lines.order_by("pk")))

    def _earlier_bills(self) -> list[Bill]:
        """Return the accepted bills that came before this one, and all credit notes."""
        others = OrderMatch.objects.filter(collection=self.voucher.collection_id, order_keys__overlap=self.order_keys)
        counted = others.exclude(pk=self.voucher.pk).exclude(turn=None).order_by("turn").values_list("turn", "billed")
        found, own_turn = [(turn or 0, Bill.model_validate(billed)) for turn, billed in counted], self.kept_turn
        return [bill for turn, bill in found if own_turn is None or turn < own_turn or bill.is_credit]


def _first_line(lines: QuerySet[OrderLine], order_key: str) -> OrderLine | None:
    """Return a line of the order as it was loaded, or else of its latest document."""
    of_order = lines.filter(order_key=order_key)
    loaded = of_order.filter(filing=None).order_by("description_key").first()
    return loaded or of_order.order_by("filing_id").last()


def _from_one_source(receipts: Sequence[ReceivedLine]) -> list[ReceivedLine]:
    """Count each delivery once. Loaded receipts that name no delivery note stand for all of their order's."""
    loaded = {(each.order_key, each.note_key) for each in receipts if not each.filing_id}
    latest = {(each.order_key, each.note_key): each.filing_id for each in receipts if each.filing_id}

    def counts(receipt: ReceivedLine) -> bool:
        delivery = receipt.order_key, receipt.note_key
        is_loaded_too = delivery in loaded or (receipt.order_key, "") in loaded
        return not receipt.filing_id or (not is_loaded_too and latest[delivery] == receipt.filing_id)

    return list(filter(counts, receipts))


def number_keys(texts: Iterable[str]) -> set[str]:
    words = {word for text in texts for word in _WORD.findall(text) if len(word) >= SHORTEST_IN_TEXT}
    return {keys.of_number(word) for word in words if re.search(r"\d", word)}


def _figures(bill: Bill) -> object:
    return bill.net, [(line.description, line.quantity, line.amount) for line in bill.lines]
