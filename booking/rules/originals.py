"""Pairs an invoice with the earlier ones that it may replace, adjust or include.

A corrected invoice refers to its original, and a final invoice to its prepayment invoices. A person rules on each pair.
"""

import datetime
from collections.abc import Collection
from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Q, QuerySet

from booking.models import Clearance, Deduction, VoucherKeys
from booking.snapshots import Snapshot
from documents.models import Filing
from prompts.booking import BookingRules
from runtime.compiled_queries import compiled_first

MOST_OFFERED = 5  # Of a seller's latest invoices, to a corrected invoice that names no original.


@dataclass(frozen=True)
class Pairing:
    """What a person has yet to rule on. A corrected invoice needs a ruling even when nothing earlier is here."""

    later: VoucherKeys
    earlier: list[VoucherKeys]

    @property
    def is_correction(self) -> bool:
        return self.later.kind == VoucherKeys.Kind.CORRECTIVE


def earlier_than(voucher: VoucherKeys) -> list[VoucherKeys]:
    """Return the vouchers that this one refers to. A prepayment that another invoice has deducted is used up."""
    is_corrective = voucher.kind == VoucherKeys.Kind.CORRECTIVE
    if not (is_corrective or voucher.is_prepaid):
        return []
    near = Q(number__in={voucher.preceding, voucher.number} - {""})
    if is_corrective:
        found = _of_same_seller(voucher).filter(near | Q(kind=VoucherKeys.Kind.CORRECTIVE))
    else:
        deducted = Deduction.objects.filter(prepayment=OuterRef("filing"), filing__voucher_keys__dropped_as="")
        found = _of_same_seller(voucher).filter(near | Q(kind=VoucherKeys.Kind.PREPAYMENT), ~Exists(deducted))
    return [earlier for earlier in found if _refers_to(voucher, earlier)]


def later_than(voucher: VoucherKeys) -> list[VoucherKeys]:
    """Return the vouchers that refer to this one."""
    if voucher.kind != VoucherKeys.Kind.PREPAYMENT and not (voucher.number and _any_naming(voucher, voucher.number)):
        return []  # As nearly always, and then the query below need not be built.
    near = Q(preceding=voucher.number) | Q(number=voucher.number) if voucher.number else Q(pk=None)
    if voucher.kind == VoucherKeys.Kind.PREPAYMENT:
        near |= Q(is_prepaid=True)
    found = [later for later in _of_same_seller(voucher).filter(near) if _refers_to(later, voucher)]
    if found and Deduction.objects.filter(prepayment=voucher.pk, filing__voucher_keys__dropped_as="").exists():
        return [later for later in found if later.kind == VoucherKeys.Kind.CORRECTIVE]
    return found


@compiled_first
def _any_naming(voucher: VoucherKeys, number: str) -> QuerySet[VoucherKeys]:
    naming = VoucherKeys.objects.filter(Q(preceding=number) | Q(number=number), collection=voucher.collection_id)
    return naming.exclude(pk=voucher.pk)


def open_pairing(
    voucher: VoucherKeys, earlier: list[VoucherKeys], later: list[VoucherKeys], ruled: Collection[str]
) -> Pairing | None:
    """Return what holds this voucher back. The later of two waits, unless it has been handed over."""
    unruled = [each for each in earlier if str(each.pk) not in ruled]
    if voucher.kind == VoucherKeys.Kind.CORRECTIVE and not ruled:
        return Pairing(voucher, unruled or _latest_invoices(voucher))
    if unruled:
        return Pairing(voucher, unruled)
    booked = (each for each in later if str(each.pk) not in ruled and each.filing.versions.exists())
    return next((Pairing(each, [voucher]) for each in booked), None)


def deduct(final: Filing, prepayment: Filing, its_rows: Snapshot, rules: BookingRules) -> None:
    """Note the prepayment's signed amounts, which the views take off the final invoice's."""
    for name in rules.netted:
        field, _dot, column = name.partition(".")
        for row in its_rows.lists.get(field, []) if column else [its_rows.row]:
            if amount := row.get(f"signed_{column or field}"):
                rate = row.get(rules.netted_by[field]) if column else None
                final.deductions.create(prepayment=prepayment, amount_name=name, rate=rate, amount=amount)


def take_back_deductions(prepayment: int) -> set[int]:
    """Forget that a prepayment was deducted, since its amounts no longer hold. Return the final invoices."""
    deductions = Deduction.objects.filter(prepayment=prepayment)
    if finals := set(deductions.values_list("filing", flat=True)):
        deductions.delete()
        forget_rulings(prepayment, finals)
    return finals


def forget_rulings(filing: int, others: Collection[int]) -> None:
    between = Q(filing=filing, subject__in=map(str, others)) | Q(filing__in=others, subject=str(filing))
    Clearance.objects.filter(between, kind=Clearance.Kind.RELATED).delete()


def _refers_to(later: VoucherKeys, earlier: VoucherKeys) -> bool:
    is_copy = (later.kind, later.number, later.amount) == (earlier.kind, earlier.number, earlier.amount)
    is_named = bool(earlier.number) and later.preceding == earlier.number
    is_out_of_order = later.kind == earlier.kind and _age(later) < _age(earlier)
    if is_copy or later.kind == VoucherKeys.Kind.CREDIT:
        return False
    if later.kind == VoucherKeys.Kind.CORRECTIVE:
        has_same_number = bool(earlier.number) and later.number == earlier.number
        corrects_the_same = bool(later.preceding) and (earlier.kind, earlier.preceding) == (later.kind, later.preceding)
        if has_same_number or corrects_the_same:
            return not is_out_of_order
        return is_named
    if earlier.kind == VoucherKeys.Kind.PREPAYMENT:
        is_advance = is_named or not is_out_of_order
    else:  # Many sellers type a prepayment invoice as an ordinary one.
        is_advance = is_named and not earlier.kind
    # A final invoice that asks for all of its total has taken its prepayments off already.
    return is_advance and later.is_prepaid and _could_include(later, earlier)


def _could_include(final: VoucherKeys, prepayment: VoucherKeys) -> bool:
    return not (
        (final.number and final.number == prepayment.number)
        or (final.currency and prepayment.currency and final.currency != prepayment.currency)
        or (final.date and prepayment.date and final.date < prepayment.date)
        or (final.amount and prepayment.amount and final.amount < prepayment.amount)
    )


def _age(voucher: VoucherKeys) -> tuple[datetime.date, int]:
    return voucher.date or datetime.date.max, voucher.pk


def _latest_invoices(corrective: VoucherKeys) -> list[VoucherKeys]:
    if corrective.preceding:
        return []
    invoices = _of_same_seller(corrective).exclude(date__gt=corrective.date or datetime.date.max)
    others = invoices.exclude(kind=corrective.kind, number=corrective.number, amount=corrective.amount)
    return list(others.filter(filing__is_restricted=False).order_by("-date", "-pk")[:MOST_OFFERED])


def _of_same_seller(voucher: VoucherKeys) -> QuerySet[VoucherKeys]:
    standing = VoucherKeys.objects.filter(voucher.same_seller(), collection=voucher.collection_id, dropped_as="")
    return standing.exclude(pk=voucher.pk).order_by("pk")
