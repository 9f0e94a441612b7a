"""Finds the filings to decide again because another document, or a setting, has changed."""

from collections.abc import Iterable
from typing import NamedTuple

from django.db.models import Q, QuerySet

from booking.models import VoucherKeys
from documents.status import Status
from runtime.compiled_queries import compiled


class Recheck(NamedTuple):
    """A filing that `vouchers.decide_again` is to look at."""

    filing: int
    always: bool = False  # Otherwise it is left alone while the objections to it stay the same.
    twin_changed: bool = False  # It may have waited as the duplicate of a voucher whose values have changed.


def of(filings: Iterable[int], *, always: bool = False, twin_changed: bool = False) -> list[Recheck]:
    return [Recheck(pk, always, twin_changed) for pk in sorted(set(filings))]


def waiting_in(collection: int) -> QuerySet[VoucherKeys]:
    return VoucherKeys.objects.filter(collection=collection, filing__status=Status.REVIEW).exclude(objections=[])


def after_settings_change(collection: int) -> list[Recheck]:
    return of(waiting_in(collection).values_list("pk", flat=True))


def after_losing(lost: VoucherKeys, *, with_its_seller: bool, twin_changed: bool = False) -> list[Recheck]:
    """Return the filings that may have waited because of these keys, which no voucher has any more."""
    related = Q(number=lost.number) if lost.number else Q(pk=None)
    if lost.date and lost.amount is not None:
        related |= Q(date=lost.date, amount=lost.amount)
    if with_its_seller:
        related |= lost.same_seller() | Q(name__trigram_similar=lost.name)
    waiting = waiting_in(lost.collection_id).filter(related).exclude(pk=lost.pk)
    return of(waiting.values_list("pk", flat=True), twin_changed=twin_changed)


def after_accepting(accepted: VoucherKeys, *, was_confirmed: bool) -> list[Recheck]:
    """Return the filings that wait with this voucher's account, if its acceptance says anything new about that."""
    if not accepted.iban or not (filings := _waiting_with(accepted, accepted.iban)):
        return []
    same_payee = VoucherKeys.objects.filter(
        collection=accepted.collection_id, name=accepted.name, vat_id=accepted.vat_id, iban=accepted.iban
    )
    is_first = not same_payee.filter(is_cleared=True).exclude(pk=accepted.pk).exists()
    return of(filings) if was_confirmed or is_first else []


@compiled
def _waiting_with(voucher: VoucherKeys, iban: str) -> QuerySet[VoucherKeys, int]:
    return waiting_in(voucher.collection_id).filter(iban=iban).exclude(pk=voucher.pk).values_list("pk", flat=True)
