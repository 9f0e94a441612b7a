"""What happens when a voucher is rejected, split or erased, and when that is taken back.

Callers hold the lock of its document and the booking lock.
"""

from django.contrib.auth.models import User
from django.db.models import F
from django.db.models.functions import Now

from booking import reasons
from booking.models import Policy, Supplier, Version, VoucherKeys
from booking.rules import amendments, duplicates, originals, rechecks
from booking.rules.rechecks import Recheck
from booking.snapshots import Snapshot
from documents.models import Filing
from extraction.models import Ruling
from extraction.records.rejections import REJECTIONS

_CODES: dict[str, str] = {reason: code for code, reason in REJECTIONS.items()} | {
    reasons.SPLIT: VoucherKeys.SPLIT,
    reasons.REPLACED: VoucherKeys.REPLACED,
}


def drop(filing: Filing, voucher: VoucherKeys, reason: str, user: User | None) -> list[Recheck]:
    """Take a voucher out of the comparisons, and withdraw it if it was handed over.

    Its seller stays known, or keeping a "corrected copy" would let that copy's account in unasked.
    Returns the filings that this may affect.
    """
    affected = []
    if not voucher.dropped_as:
        code = _CODES.get(reason, VoucherKeys.UNEXPLAINED)
        VoucherKeys.objects.filter(pk=voucher.pk).update(
            dropped_as=code, dropped_at=Now(), is_cleared=False, objections=[]
        )
        affected += rechecks.after_losing(voucher, with_its_seller=True)
        affected += rechecks.of(originals.take_back_deductions(voucher.pk), always=True)
        if code == VoucherKeys.FORGERY:
            _remove_added_supplier(voucher)
        if code == VoucherKeys.FORGERY and voucher.iban:
            affected += _distrust_account(voucher)
    withdraw(filing, reason, user)
    return affected


def withdraw(filing: Filing, reason: str, user: User | None) -> None:
    """Write the amendment that takes the voucher back from accounting, if it stands there."""
    if (latest := filing.versions.last()) and latest.stands:
        note = filing.rulings.filter(kind=Ruling.Kind.REJECTED, in_force=True).values_list("note", flat=True).last()
        amendments.amend(latest, filing, Snapshot(), ": ".join(filter(None, [reason, note])), user)


def reinstate(filing: Filing, voucher: VoucherKeys, versions: list[Version]) -> list[Recheck]:
    """Cancel the withdrawal of a voucher that is no longer rejected or split, unless accounting has been told.

    A copy that has been accepted in the meantime waits again. Returns the filings that this may affect.
    """
    if len(versions) < 2 or voucher.dropped_as in (VoucherKeys.REPLACED, VoucherKeys.UNEXPLAINED):
        return []
    standing, withdrawal = versions[-2:]
    if withdrawal.stands or not standing.content or withdrawal.items.exists():
        return []
    voucher.is_cleared = True
    copies = duplicates.twins_of(voucher, duplicates.ruled_apart(filing.clearances.all())).standing
    if Version.objects.filter(filing__in=copies).exists():
        return []
    VoucherKeys.objects.filter(pk=voucher.pk).update(dropped_as="", dropped_at=None, is_cleared=True)
    VoucherKeys.objects.filter(pk__in=copies).update(is_cleared=False)
    amendments.amend(withdrawal, filing, Snapshot.loads(standing.content), reasons.REINSTATED, None)
    affected = rechecks.of([*copies, *(later.pk for later in originals.later_than(voucher))])
    return affected + rechecks.after_losing(voucher, with_its_seller=True)


def _remove_added_supplier(forged: VoucherKeys) -> None:
    removed, _by_model = Supplier.objects.filter(added_from=forged.pk).delete()
    Policy.objects.filter(collection=forged.collection_id).update(supplier_count=F("supplier_count") - removed)


def _distrust_account(forged: VoucherKeys) -> list[Recheck]:
    """Return the unsent vouchers that were accepted with a forgery's account after it, and mark them as uncleared."""
    later = VoucherKeys.objects.filter(
        collection=forged.collection_id, iban=forged.iban, pk__gt=forged.pk, is_cleared=True
    )
    unsent = list(later.filter(filing__versions=None).values_list("pk", flat=True))
    VoucherKeys.objects.filter(pk__in=unsent).update(is_cleared=False)
    return rechecks.of(unsent, always=True)
