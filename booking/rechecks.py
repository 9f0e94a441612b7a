"""Decides filings again when what held them back, or what let them pass, has changed in another document."""

from collections.abc import Iterable
from functools import partial

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.translation import gettext_noop

from booking.models import VoucherKeys
from documents.models import Document, Filing
from documents.status import Status
from extraction.models import Ruling

WAS_LIKE_ANOTHER = gettext_noop("it looked like a duplicate of a document whose values have changed since")


def schedule(filings: Iterable[int], *, always: bool = False, twin_changed: bool = False) -> None:
    """Recheck them after the commit, since a document's lock must not be taken under that of the books.

    Unless `always`, a filing is left alone while the books' objections to it stay the same.
    """
    for pk in sorted(set(filings)):
        transaction.on_commit(partial(_recheck, pk, always, twin_changed), robust=True)


def waiting_in(collection: int) -> QuerySet[VoucherKeys]:
    return VoucherKeys.objects.filter(collection=collection, filing__status=Status.REVIEW).exclude(objections=[])


def after_settings_change(collection: int) -> None:
    schedule(waiting_in(collection).values_list("pk", flat=True))


def after_losing(entry: VoucherKeys, *, with_its_seller: bool, was_changed: bool = False) -> None:
    """Recheck the filings that may have waited because of these keys, which no voucher has any more."""
    related = Q(number=entry.number) if entry.number else Q(pk=None)
    if entry.date and entry.amount is not None:
        related |= Q(date=entry.date, amount=entry.amount)
    if with_its_seller:
        related |= entry.same_seller() | Q(name__trigram_similar=entry.name)
    waiting = waiting_in(entry.collection_id).filter(related).exclude(pk=entry.pk)
    schedule(waiting.values_list("pk", flat=True), twin_changed=was_changed)


def after_accepting(entry: VoucherKeys, *, was_confirmed: bool) -> None:
    """Recheck the filings that wait with this account, if its acceptance says anything new about it."""
    waiting = waiting_in(entry.collection_id).filter(iban=entry.iban).exclude(pk=entry.pk)
    if not entry.iban or not (filings := list(waiting.values_list("pk", flat=True))):
        return
    same = {"collection": entry.collection_id, "name": entry.name, "vat_id": entry.vat_id, "iban": entry.iban}
    if was_confirmed or not VoucherKeys.objects.filter(is_cleared=True, **same).exclude(pk=entry.pk).exists():
        schedule(filings)


@transaction.atomic
def _recheck(pk: int, always: bool, twin_changed: bool) -> None:
    from booking.vouchers import DUPLICATE, Voucher
    from extraction.records import settlement  # Here, since settling a filing is also what schedules a recheck.

    decided = Filing.objects.filter(pk=pk, status__in=[Status.ACCEPTED, Status.REVIEW])
    sha256 = decided.values_list("document", flat=True).first()
    if not sha256 or not Document.lock(sha256) or not (filing := decided.first()):
        return
    books = Voucher.locked(filing, filing.records.get(is_current=True))
    if twin_changed and DUPLICATE in books.former_objections and not books.twins:
        # Both may have been misread alike, and only one corrected. So a person still looks, but Enter is enough.
        filing.rulings.create(kind=Ruling.Kind.REOPENED, subject=WAS_LIKE_ANOTHER)
    if always or books.objections != books.former_objections:
        settlement.settle(filing)
