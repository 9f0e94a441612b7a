"""Keeps each voucher's stored match true as vouchers, orders, receipts and settings change.

A match is stored in the transaction of the change, so a hand-over that follows at once sees it. The voucher's status
follows after the commit.
"""

from collections.abc import Iterable, Sequence
from functools import partial

from django.db import transaction
from django.db.models import Exists, Max, OuterRef, Q, QuerySet

from booking.models import OrderLine, OrderMatch, ReceivedLine, Version
from booking.orders import bills, matching, papers, reasons
from booking.orders.matching import Match
from booking.rules import rechecks, vouchers
from booking.rules.vouchers import Voucher
from documents.models import Collection, Event, Filing
from documents.status import Status
from extraction.models import CurrentValue, Record
from runtime.reasons import Reason


def on_decided(voucher: Voucher) -> None:
    """Note what a filing orders, receives or bills, now that it has its status."""
    filing = voucher.filing
    if not matching.settings_if_on(filing.collection_id):
        return
    changed = papers.forget(filing) | papers.take(filing, voucher.record)
    match = matching.match_of(voucher)
    changed |= _store(filing, match) if match else _forget_match(filing)
    match_again(filing.collection_id, changed, but=filing.pk)


def on_event(filing: Filing, event: Event) -> None:
    """Free what a rejected, split or erased document had ordered, received or billed."""
    is_being_split = event.kind == Status.PROCESSING and bool(filing.cuts)
    is_gone = event.kind in (Status.REFUSED, "deleted") or is_being_split
    if not is_gone or not matching.settings_if_on(filing.collection_id):
        return
    if event.kind == "deleted":  # An erasure goes on to lock further documents, which must come before this lock.
        changed = papers.forget(filing) | _forget_match(filing)
        transaction.on_commit(partial(match_again, filing.collection_id, changed), robust=True)
    else:
        vouchers.lock(filing.collection_id)
        match_again(filing.collection_id, papers.forget(filing) | _forget_match(filing))


def handover_bar(collection: Collection, filings: Sequence[int], _codings: object) -> dict[int, Reason]:
    differing = OrderMatch.objects.filter(collection=collection, is_clear=False).values_list("pk", flat=True)
    return dict.fromkeys(set(differing) & set(filings), reasons.DIFFERS)


@transaction.atomic
def match_again(collection: int, order_keys: Iterable[str], *, but: int = 0) -> None:
    """Match again the vouchers that name these orders."""
    if order_keys := list(order_keys):
        vouchers.lock(collection)
        naming = Q(filing__order_match__order_keys__overlap=order_keys)
        unnamed = Q(filing__order_match__order_keys=[], filing__order_match__is_clear=False)
        _match_each(_decided(collection).filter(naming | unnamed).exclude(filing=but))


def after_loading(collection: int, order_keys: Iterable[str]) -> None:
    """Match again the vouchers that name these orders, and those not handed over in whose text one may stand."""
    loaded = set(order_keys)
    without_order = _decided(collection).filter(~_has_left(), filing__order_match__order_keys=[]).order_by()
    texts = without_order.values_list("pk", "transcripts__markdown").iterator()
    suspects = {pk for pk, text in texts if text and loaded & matching.number_keys([text])}
    suspects.update(without_order.filter(filing__corrections__field=bills.ORDER_NUMBER).values_list("pk", flat=True))
    naming = OrderMatch.objects.filter(collection=collection, order_keys__overlap=list(loaded)).values_list(
        "pk", flat=True
    )
    _match_each(_decided(collection).filter(Q(filing__in=list(naming)) | Q(pk__in=suspects)))


def after_settings_change(collection: int) -> None:
    waiting = ~_has_left() | Q(filing__status=Status.REVIEW) | Q(filing__order_match__is_clear=False)
    _match_each(_decided(collection).filter(waiting, filing__voucher_keys__isnull=False))


def after_switching_on(collection: int) -> None:
    """Take in the orders and delivery notes that were accepted before, and count what was billed before."""
    for record in _decided(collection).filter(schema__in=papers.SCHEMAS):
        papers.take(record.filing, record)
    numbers = CurrentValue.objects.filter(field=bills.ORDER_NUMBER, value__isnull=False).values("record")
    relevant = _decided(collection).filter(~_has_left() | Q(pk__in=numbers), filing__voucher_keys__isnull=False)
    _match_each(relevant.filter(_has_left()))
    _match_each(relevant.filter(~_has_left()))


def after_switching_off(collection: int) -> None:
    for model in (OrderLine, ReceivedLine, OrderMatch):
        model.objects.filter(collection=collection).delete()
    vouchers.decide_again(rechecks.after_settings_change(collection))


def _decided(collection: int) -> QuerySet[Record]:
    """Return the current records of the accepted and waiting filings, in the order in which they use up an order."""
    statuses = (Status.ACCEPTED, Status.REVIEW)
    records = Record.objects.filter(is_current=True, filing__collection=collection, filing__status__in=statuses)
    return records.select_related("filing").order_by("filing__order_match__turn", "filing_id")


def _has_left() -> Exists:
    return Exists(Version.objects.filter(filing=OuterRef("filing")))


def _match_each(records: QuerySet[Record]) -> None:
    changed = []
    for record in records:
        filing = record.filing
        if match := matching.match_of(Voucher(filing, record)):
            was_clear = not match.stored or match.stored.is_clear
            _store(filing, match)
            if match.open_differences or not was_clear:
                changed.append(filing.pk)
    vouchers.decide_again(rechecks.of(changed))


def _store(filing: Filing, match: Match) -> set[str]:
    """Store the match. Return the keys of the orders of which other vouchers may now have more or less."""
    stored, turn = match.stored, match.kept_turn
    is_accepted = filing.status == Status.ACCEPTED
    has_left = is_accepted and filing.versions.exists() and not _awaits_handover(filing)
    is_clear = not match.open_differences or has_left
    row = OrderMatch(filing=filing, collection_id=filing.collection_id, order_keys=match.order_keys, is_clear=is_clear)
    affected: set[str] = set()
    if is_accepted and is_clear and match.order_keys:
        row.turn, row.billed = turn or _next_turn(), match.bill.model_dump(mode="json")
        affected = set(match.order_keys) if not turn and match.bill.is_credit else set()
    elif stored and stored.turn and not (is_accepted and is_clear):
        row.turn, row.billed = stored.turn, stored.billed  # It keeps its place while it is looked at again.
        row.order_keys = list(dict.fromkeys([*match.order_keys, *stored.order_keys]))
    if stored and stored.turn and row.turn != stored.turn:
        affected |= set(stored.order_keys)
    row.save(force_insert=not stored)
    return affected


def _awaits_handover(filing: Filing) -> bool:
    latest = filing.versions.last()
    return bool(latest and not latest.items.exists())


def _next_turn() -> int:
    return (OrderMatch.objects.aggregate(last=Max("turn"))["last"] or 0) + 1


def _forget_match(filing: Filing) -> set[str]:
    if not (stored := OrderMatch.objects.filter(filing=filing).first()):
        return set()
    stored.delete()
    return set(stored.order_keys) if stored.turn else set()
