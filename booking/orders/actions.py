"""What people do about orders: load them, set the tolerances, and release an invoice that differs."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from typing import IO

from django.contrib.auth.models import User
from django.db import connection, transaction
from django.utils.translation import gettext as _

from booking.master_data.lists import Loaded
from booking.models import MatchingSettings, OrderLine, ReceivedLine
from booking.models.orders import GoodsLine
from booking.orders import files, matching, upkeep
from booking.rules import vouchers
from booking.rules.actions import Refused, deciding, require, required_note
from documents import acts
from documents.models import Collection, Filing
from extraction.records import settlement

LINES_FOR_NEW_STATISTICS = 5000  # Matching starts at once, and would be planned for the table as it was.


def load_orders(collection: Collection, file: IO[bytes]) -> Loaded:
    """Replace the loaded lines of each order that the file names. Other orders stay."""
    lines = files.read_orders(file)
    order_keys = {line.order_key for line in lines}
    for line in lines:
        line.collection_id = collection.pk
    with _loading(collection, order_keys):
        OrderLine.objects.filter(collection=collection, filing=None, order_key__in=order_keys).delete()
        _insert(OrderLine, lines)
    counts = {"lines": len(lines), "orders": len(order_keys)}
    return Loaded(len(lines), _("Order lines loaded: %(lines)d. Orders: %(orders)d.") % counts)


def load_receipts(collection: Collection, file: IO[bytes]) -> Loaded:
    """Replace the loaded receipts of each order and delivery note that the file names, so that none counts twice."""
    lines = files.read_receipts(file)
    deliveries = {(line.order_key, line.note_key) for line in lines}
    order_keys = {order_key for order_key, _note in deliveries}
    for line in lines:
        line.collection_id = collection.pk
    with _loading(collection, order_keys):
        former = ReceivedLine.objects.filter(collection=collection, filing=None, order_key__in=order_keys)
        replaced = [
            pk
            for pk, order, note in former.values_list("pk", "order_key", "note_key")
            if not note or (order, note) in deliveries or (order, "") in deliveries
        ]
        former.filter(pk__in=replaced).delete()
        _insert(ReceivedLine, lines)
    return Loaded(len(lines), _("Received lines loaded: %d.") % len(lines))


@transaction.atomic
def set_up(collection: Collection, **settings: Decimal | bool) -> MatchingSettings:
    """Switch matching on with these fields of `MatchingSettings`. They apply to all that has not been handed over."""
    vouchers.lock(collection.pk)
    stored, is_new = MatchingSettings.objects.update_or_create(collection=collection, defaults=settings)
    (upkeep.after_switching_on if is_new else upkeep.after_settings_change)(collection.pk)
    return stored


@transaction.atomic
def switch_off(collection: Collection) -> None:
    """Switch matching off, and delete the loaded orders and goods receipts."""
    vouchers.lock(collection.pk)
    MatchingSettings.objects.filter(collection=collection).delete()
    upkeep.after_switching_off(collection.pk)


def release(filing: Filing, reason: str, *, seen: str, user: User) -> None:
    """Let a voucher pass with the differences that were shown. `seen` is the digest of its match."""
    with deciding(filing) as voucher:
        match = matching.match_of(voucher)
        if not match or not (differences := match.open_differences):
            raise Refused(_("It has no difference from an order that needs releasing."))
        require(seen == match.digest)
        waived = [each.data() for each in dict.fromkeys(difference.reason for difference in differences)]
        act = acts.record(filing, acts.Kind.RELEASED_DIFFERENCE, user=user, note=required_note(reason), waived=waived)
        filing.order_releases.create(differences=[difference.digest for difference in differences], act=act)
        settlement.settle(filing, user=user)


def take_back_release(filing: Filing, *, user: User) -> None:
    with deciding(filing) as voucher:
        if voucher.latest or not filing.order_releases.exists():
            raise Refused(_("Only the release of a voucher that has not been handed over can be taken back."))
        acts.record(filing, acts.Kind.UNDONE, user=user, undone=acts.Kind.RELEASED_DIFFERENCE)
        filing.acts.filter(kind=acts.Kind.RELEASED_DIFFERENCE).update(is_undone=True)
        filing.order_releases.all().delete()
        settlement.settle(filing, user=user)


def _insert(model: type[GoodsLine], lines: Sequence[GoodsLine]) -> None:
    """Store the lines by COPY, because the ORM would hold the booking lock many times as long."""
    columns = [field.attname for field in model._meta.fields if not field.primary_key]
    with connection.cursor() as cursor:
        with cursor.copy(f"COPY {model._meta.db_table} ({', '.join(columns)}) FROM STDIN") as copy:
            for line in lines:
                copy.write_row([getattr(line, column) for column in columns])
        if len(lines) >= LINES_FOR_NEW_STATISTICS:
            cursor.execute(f"ANALYZE {model._meta.db_table}")


@contextmanager
def _loading(collection: Collection, order_keys: set[str]) -> Iterator[None]:
    with transaction.atomic():
        vouchers.lock(collection.pk)
        yield
        if matching.settings_if_on(collection.pk):
            upkeep.after_loading(collection.pk, order_keys)
        else:
            set_up(collection)
