"""Checks a voucher's seller, account and buyer against earlier vouchers, the supplier list and the settings."""

from collections.abc import Collection, Iterable
from datetime import timedelta

from django.db import connection
from django.db.models import Q, QuerySet, Subquery

from booking import keys
from booking.models import Clearance, Policy, Supplier, VoucherKeys
from documents.models import Filing
from runtime.compiled_queries import compiled

READ_SIDE_BY_SIDE = timedelta(hours=1)  # Documents that arrive this close together may be decided in any order.

# A misread IBAN that waits in review says nothing about its seller. Nor does a forgery, or a stack of several.
_MAKES_SELLER_KNOWN = (Q(is_cleared=True) | Q(is_iban_sure=True)) & ~Q(
    dropped_as__in=[VoucherKeys.FORGERY, VoucherKeys.SPLIT]
)
_IS_UNSEEN = """SELECT NOT EXISTS (SELECT FROM booking_entries WHERE collection_id = %(collection_id)s
                                   AND filing_id <> %(filing_id)s AND iban = %(iban)s AND is_cleared)"""


def has_new_iban(voucher: VoucherKeys, *, is_first_look: bool = False, apart_from: Collection[int] = ()) -> bool:
    """Say whether the seller is known, and no document of theirs has been accepted with this account.

    Name and VAT id are asked apart: an account known under one seller's id is still new under another's name.
    At the first look, a document without an account that arrived later and was merely read sooner does not count.
    """
    vouchers = VoucherKeys.objects.filter(collection=voucher.collection_id)
    if apart_from:
        vouchers = vouchers.exclude(pk__in=apart_from)
    paid_here = vouchers.filter(iban=voucher.iban, is_cleared=True)
    paid_elsewhere = vouchers.filter(_MAKES_SELLER_KNOWN).exclude(pk=voucher.pk).exclude(iban=voucher.iban)
    if is_first_look:
        paid_elsewhere = paid_elsewhere.exclude(iban="", pk__gt=voucher.pk)
    is_new_to_vat_id = voucher.vat_id and not paid_here.filter(vat_id=voucher.vat_id).exists()
    if is_new_to_vat_id and paid_elsewhere.filter(vat_id=voucher.vat_id).exists():
        return True
    if not voucher.name or paid_here.filter(name=voucher.name).exists():
        return False
    known = _names_like(voucher.name, paid_elsewhere)
    return voucher.name in known or any(not paid_here.filter(name=name).exists() for name in known)


def overtakers(voucher: VoucherKeys) -> list[int]:
    """Return the filings whose account would have been new if this voucher, which has none, had been decided first.

    They arrived just after it, but were read sooner. Those that a person has acted on or that have left stay as they
    are.
    """
    if voucher.iban or not (voucher.is_cleared or voucher.is_iban_sure):
        return []
    sooner = [
        other
        for other in _untouched_after(voucher.pk, voucher.collection_id)
        if (voucher.vat_id and other.vat_id == voucher.vat_id) or keys.are_alike(other.name, voucher.name)
    ]
    filings = [other.pk for other in sooner]
    return [other.pk for other in sooner if has_new_iban(other, apart_from=filings)]


@compiled
def _untouched_after(filing: int, collection: int) -> QuerySet[VoucherKeys]:
    """Select the vouchers with an account that arrived just after the filing, and that only a machine has decided."""
    arrived_at = Subquery(Filing.objects.filter(pk=filing).values("created_at"))
    later = VoucherKeys.objects.filter(collection=collection, pk__gt=filing, dropped_as="")
    return later.exclude(iban="").filter(
        filing__created_at__lt=arrived_at + READ_SIDE_BY_SIDE, filing__acts=None, filing__versions=None
    )


def is_iban_of_a_forgery(voucher: VoucherKeys) -> bool:
    """Say whether a forged document had this account, and nobody has confirmed it for an accepted one since."""
    with_account = VoucherKeys.objects.filter(collection=voucher.collection_id, iban=voucher.iban)
    forgeries = with_account.filter(dropped_as=VoucherKeys.FORGERY).exclude(pk=voucher.pk)
    if not (found_at := forgeries.order_by("dropped_at").values_list("dropped_at", flat=True).last()):
        return False
    confirmations = Clearance.objects.filter(
        kind=Clearance.Kind.IBAN, subject=voucher.iban, act__created_at__gt=found_at
    )
    return not confirmations.filter(filing__voucher_keys__in=with_account.filter(is_cleared=True)).exists()


def is_iban_unseen(voucher: VoucherKeys) -> bool:
    with connection.cursor() as cursor:
        cursor.execute(_IS_UNSEEN, vars(voucher))
        return bool(cursor.fetchone()[0])


def earlier_ibans(voucher: VoucherKeys) -> list[str]:
    accepted = VoucherKeys.objects.filter(
        collection=voucher.collection_id, is_cleared=True, filing__is_restricted=False
    )
    of_seller = Q(name__in=_names_like(voucher.name, accepted)) | Q(vat_id=voucher.vat_id) & ~Q(vat_id="")
    return sorted(set(accepted.filter(of_seller).values_list("iban", flat=True).distinct()) - {"", voucher.iban})


def _names_like(name: str, vouchers: QuerySet[VoucherKeys]) -> set[str]:
    """Return the sellers' names that could be taken for this one. The trigram index finds the candidates."""
    spellings = {name, keys.in_latin(name)}
    near = Q(name__in=spellings)
    for spelling in spellings:
        near |= Q(name__trigram_similar=spelling)
    if len(name) >= keys.SHORTEST_TELLING_NAME:  # A short name shares few trigrams with a long one that contains it.
        ends = [part for size in range(keys.SHORTEST_TELLING_NAME, len(name)) for part in (name[:size], name[-size:])]
        near |= Q(name__in=ends) | Q(name__contains=name)
    candidates = vouchers.filter(near).values_list("name", flat=True).distinct()
    return {candidate for candidate in candidates if keys.are_alike(name, candidate)}


def suppliers_of(voucher: VoucherKeys) -> list[Supplier]:
    near = Q(vat_ids__contains=[voucher.vat_id]) | Q(names__contains=[voucher.name]) | Q(ibans__contains=[voucher.iban])
    return best_fits(voucher, Supplier.objects.filter(near, collection=voucher.collection_id))


def best_fits(voucher: VoucherKeys, suppliers: Iterable[Supplier]) -> list[Supplier]:
    """Return the suppliers that fit the voucher best: by VAT id, then name, then IBAN."""

    def fit(supplier: Supplier) -> tuple[bool, bool, bool]:
        return voucher.vat_id in supplier.vat_ids, voucher.name in supplier.names, voucher.iban in supplier.ibans

    possible = (s for s in suppliers if not (voucher.vat_id and s.vat_ids) or voucher.vat_id in s.vat_ids)
    ranked = sorted((s for s in possible if any(fit(s))), key=fit, reverse=True)
    return [supplier for supplier in ranked if fit(supplier) == fit(ranked[0])]


def creditor_number(fitting: list[Supplier]) -> str | None:
    """Return the number of the one supplier that fits. Two give None, since a wrong creditor is worse than none."""
    return fitting[0].creditor_number if len(fitting) == 1 else None


def is_for_another(policy: Policy, name: str | None, vat_id: str | None) -> bool:
    """Say whether the document names another buyer. The VAT id decides where both sides have one."""
    if vat_id and policy.own_vat_ids:
        return keys.of_code(vat_id) not in policy.own_vat_ids
    if not name or not policy.own_names:
        return False
    # A department or a person may follow on the same line, after a comma or the legal form.
    return not {keys.of_name(name), keys.of_name(keys.up_to_legal_form(name))} & set(
        map(keys.of_name, policy.own_names)
    )
