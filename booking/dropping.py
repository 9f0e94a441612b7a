"""What the books do when a voucher is rejected, split or erased, and when that is taken back.

Callers hold the lock of its document and that of its books.
"""

from django.contrib.auth.models import User
from django.db.models.functions import Now
from django.utils.translation import gettext_noop

from booking import amendments, duplicates, originals, rechecks
from booking.models import Version, VoucherKeys
from booking.snapshots import Snapshot
from documents.models import Filing
from extraction.models import Ruling
from extraction.records.rejections import REJECTIONS

SPLIT = gettext_noop("it was split into several documents")
REPLACED = gettext_noop("rejected in review: a corrected invoice replaces it")
REINSTATED = gettext_noop("its withdrawal was taken back")
_CODES = {sentence: code for code, sentence in REJECTIONS.items()} | {
    SPLIT: VoucherKeys.SPLIT,
    REPLACED: VoucherKeys.REPLACED,
}


def drop(filing: Filing, entry: VoucherKeys, reason: str, user: User | None) -> None:
    """Take a voucher out of the books, and withdraw it if it was handed over.

    Its seller stays known, or keeping a "corrected copy" would let that copy's account in unasked.
    """
    if not entry.dropped_as:
        code = _CODES.get(reason, VoucherKeys.UNEXPLAINED)
        VoucherKeys.objects.filter(pk=entry.pk).update(
            dropped_as=code, dropped_at=Now(), is_cleared=False, objections=[]
        )
        rechecks.after_losing(entry, with_its_seller=True)
        rechecks.schedule(originals.take_back_deductions(entry.pk), always=True)
        if code == VoucherKeys.FORGERY and entry.iban:
            _distrust_account(entry)
    withdraw(filing, reason, user)


def withdraw(filing: Filing, reason: str, user: User | None) -> None:
    """Write the amendment that takes the voucher back from accounting, if it stands there."""
    if (latest := filing.versions.last()) and latest.stands:
        note = filing.rulings.filter(kind=Ruling.Kind.REJECTED, in_force=True).values_list("note", flat=True).last()
        amendments.amend(latest, filing, Snapshot(), ": ".join(filter(None, [reason, note])), user)


def reinstate(filing: Filing, entry: VoucherKeys, versions: list[Version]) -> None:
    """Cancel the withdrawal of a voucher that is no longer rejected or split, unless accounting has been told.

    A copy that has been accepted in the meantime waits again.
    """
    if len(versions) < 2 or entry.dropped_as in (VoucherKeys.REPLACED, VoucherKeys.UNEXPLAINED):
        return
    standing, withdrawal = versions[-2:]
    if withdrawal.stands or not standing.content or withdrawal.items.exists():
        return
    entry.is_cleared = True
    copies = duplicates.twins_of(entry, duplicates.ruled_apart(filing.clearances.all())).standing
    if Version.objects.filter(filing__in=copies).exists():
        return
    VoucherKeys.objects.filter(pk=entry.pk).update(dropped_as="", dropped_at=None, is_cleared=True)
    VoucherKeys.objects.filter(pk__in=copies).update(is_cleared=False)
    amendments.amend(withdrawal, filing, Snapshot.loads(standing.content), REINSTATED, None)
    rechecks.schedule([*copies, *(later.pk for later in originals.later_than(entry))])
    rechecks.after_losing(entry, with_its_seller=True)


def _distrust_account(forged: VoucherKeys) -> None:
    """Later documents with its account may have passed on its word. Those that have not left are decided again."""
    later = VoucherKeys.objects.filter(
        collection=forged.collection_id, iban=forged.iban, pk__gt=forged.pk, is_cleared=True
    )
    unsent = list(later.filter(filing__versions=None).values_list("pk", flat=True))
    VoucherKeys.objects.filter(pk__in=unsent).update(is_cleared=False)
    rechecks.schedule(unsent, always=True)
