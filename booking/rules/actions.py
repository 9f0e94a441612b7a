"""The actions by which a person lifts a booking hold. Each names what they saw, and fails if that has changed."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from booking import keys, reasons, snapshots
from booking.models import Clearance, Deduction
from booking.rules import originals
from booking.rules.vouchers import Voucher
from documents import acts
from documents.models import Document, Filing
from documents.status import Status
from extraction.acceptance.multiple_documents import SEVERAL
from extraction.models import Ruling
from extraction.records import settlement
from extraction.records.rejections import REJECTIONS

REJECTED_AS_DUPLICATE = REJECTIONS["duplicate"]


class Refused(Exception):
    """An action that cannot be taken. Its text gives the cause in the person's language."""


class Relation(StrEnum):
    """What a later invoice does to an earlier one."""

    REPLACES = "replaces"
    ADJUSTS = "adjusts"
    DEDUCTS = "deducts"
    SEPARATE = "separate"


def keep(filing: Filing, twin: Filing, *, keep_twin: bool, user: User, all_pages: bool = False) -> None:
    """Reject one of the two as a duplicate of the other. One with more pages goes only if `all_pages` are meant."""
    kept, dropped = (twin, filing) if keep_twin else (filing, twin)
    with deciding(filing, twin) as voucher:
        require(twin.pk in voucher.twins)
        if (latest := dropped.versions.last()) and latest.stands:
            raise Refused(_("The other document has been handed over, so it is the one to keep."))
        if has_more_pages(dropped, kept) and not holds_several(dropped) and not all_pages:
            raise Refused(_("The other file has more pages. Split it, or confirm that they hold no other document."))
        acts.record(kept, acts.Kind.KEPT_OVER_TWIN, user=user, other=dropped.document_id)
        _reject(dropped, REJECTED_AS_DUPLICATE, "duplicate", in_favour_of=kept, user=user)
        _settle_if_waiting(kept, user)


def holds_several(filing: Filing) -> bool:
    """Say whether the file seems to be a stack of documents, and nobody has said otherwise."""
    record = filing.records.filter(is_current=True).first()
    return bool(record and SEVERAL in settlement.waivable_reasons(filing, record))


def has_more_pages(filing: Filing, other: Filing) -> bool:
    return (filing.document.page_count or 0) > (other.document.page_count or 0)


def keep_both(filing: Filing, twin: Filing, *, user: User) -> None:
    with deciding(filing, twin) as voucher:
        require(twin.pk in voucher.twins)
        for one, other in [(twin, filing), (filing, twin)]:
            act = acts.record(one, acts.Kind.KEPT_BOTH, user=user, other=other.document_id, is_echo=one is twin)
            one.clearances.create(kind=Clearance.Kind.DISTINCT, subject=str(other.pk), act=act)
        _settle_if_waiting(twin, user)
        _settle_if_waiting(filing, user)


def confirm_iban(filing: Filing, iban: str, how: str, *, user: User) -> None:
    """Note that the account belongs to the seller. `how` says in the person's words how they made sure."""
    with deciding(filing) as voucher:
        require(voucher.doubts_iban and voucher.payee.iban == keys.of_code(iban))
        assert voucher.rules
        account = acts.FieldChange(
            field=voucher.rules.parts.iban, old=voucher.payee.iban, new=voucher.keys.iban or None
        )
        act = acts.record(filing, acts.Kind.CONFIRMED_IBAN, user=user, changes=[account], note=required_note(how))
        filing.clearances.create(kind=Clearance.Kind.IBAN, subject=voucher.payee.iban, act=act)
        settlement.settle(filing, user=user)


def relate(filing: Filing, later: Filing, earlier: dict[Filing, Relation], *, user: User) -> None:
    """Rule on the pairing that holds `filing` back: what `later` does to each earlier invoice that was shown."""
    with deciding(filing, later, *earlier) as voucher:
        pairing = voucher.pairing
        require(bool(pairing and pairing.later.pk == later.pk))
        assert pairing
        require({each.pk for each in earlier} <= {each.pk for each in pairing.earlier})
        require(bool(earlier) or not pairing.earlier)
        possible = {Relation.REPLACES, Relation.ADJUSTS} if pairing.is_correction else {Relation.DEDUCTS}
        require(set(earlier.values()) <= {*possible, Relation.SEPARATE})
        if not earlier:
            act = acts.record(later, acts.Kind.RULED_ON_ORIGINAL, user=user, choice=Relation.SEPARATE)
            later.clearances.create(kind=Clearance.Kind.RELATED, subject="", act=act)
        for each, relation in earlier.items():
            _relate(later, each, relation, user)
        if later.status in (Status.ACCEPTED, Status.REVIEW):
            settlement.settle(later, user=user)
        for each in earlier:
            _settle_if_waiting(each, user)
        filing.refresh_from_db()


def reconsider(filing: Filing, *, user: User) -> None:
    """Take back the rulings on an invoice's earlier ones, so that it waits for new ones."""
    with deciding(filing) as voucher:
        require(can_reconsider(voucher))
        acts.record(filing, acts.Kind.UNDONE, user=user, undone=acts.Kind.RULED_ON_ORIGINAL)
        filing.acts.filter(kind=acts.Kind.RULED_ON_ORIGINAL).update(is_undone=True)
        filing.deductions.all().delete()
        originals.forget_rulings(filing.pk, [int(subject) for subject in voucher.ruled_on if subject])
        filing.clearances.filter(kind=Clearance.Kind.RELATED).delete()
        settlement.settle(filing, user=user)


def can_reconsider(voucher: Voucher) -> bool:
    rulings = voucher.filing.acts.filter(kind=acts.Kind.RULED_ON_ORIGINAL, is_undone=False)
    return bool(voucher.ruled_on) and rulings.exists()


def amend(filing: Filing, reason: str, *, seen: str | None = None, user: User) -> None:
    """Let the present values replace those handed over. `seen` is the digest of the changes that were shown."""
    with deciding(filing) as voucher:
        require(bool(voucher.changes) and seen in (None, snapshots.digest(voucher.changes)))
        _give_reason(voucher, reason, user)


def take_new_reading(filing: Filing, reason: str, *, seen: str, user: User) -> None:
    with deciding(filing) as voucher:
        require(bool(voucher.disputes) and seen == snapshots.digest(voucher.disputes))
        newer = voucher.newer_record
        assert newer
        filing.records.filter(is_current=True).update(is_current=False)
        filing.records.filter(pk=newer.pk).update(is_current=True)
        _give_reason(Voucher(filing, newer), reason, user)


def keep_old_reading(filing: Filing, *, seen: str, user: User) -> None:
    with deciding(filing) as voucher:
        require(bool(voucher.disputes) and seen == snapshots.digest(voucher.disputes))
        voucher.keep_reading(user)
        settlement.settle(filing, user=user)


def _give_reason(voucher: Voucher, reason: str, user: User) -> None:
    filing, changes = voucher.filing, voucher.changes
    act = acts.record(
        filing, acts.Kind.AMENDED, user=user, changes=snapshots.stated(changes), note=required_note(reason)
    )
    filing.clearances.create(kind=Clearance.Kind.CHANGE, subject=snapshots.digest(changes), act=act)
    settlement.settle(filing, user=user)


def _relate(later: Filing, earlier: Filing, relation: Relation, user: User) -> None:
    act = acts.record(later, acts.Kind.RULED_ON_ORIGINAL, user=user, choice=relation, other=earlier.document_id)
    if relation == Relation.REPLACES:
        # The ruling does not name the original, so that it is asked about again should someone reopen it.
        later.clearances.create(kind=Clearance.Kind.RELATED, subject="", act=act)
        inherited = earlier.deductions.values("prepayment_id", "amount_name", "rate", "amount")
        Deduction.objects.bulk_create(Deduction(filing=later, **each) for each in inherited)
        _reject(earlier, reasons.REPLACED, "replaced", in_favour_of=later, user=user)
        return
    later.clearances.create(kind=Clearance.Kind.RELATED, subject=str(earlier.pk), act=act)
    earlier.clearances.create(kind=Clearance.Kind.RELATED, subject=str(later.pk), act=act)
    if relation == Relation.DEDUCTS:
        require(earlier.status in (Status.ACCEPTED, Status.REVIEW))
        theirs = Voucher(earlier, earlier.records.get(is_current=True))
        rows = snapshots.take(theirs.schema, [earlier.pk]).get(earlier.pk)
        if not rows or not theirs.rules or rows.signed_total is None:
            raise Refused(_("The prepayment invoice’s total is still in doubt. Review it first."))
        originals.deduct(later, earlier, rows, theirs.rules)


def _reject(filing: Filing, reason: str, code: str, *, in_favour_of: Filing, user: User) -> None:
    if holds_several(filing):
        raise Refused(_("The other file seems to hold several documents. Split it first, so that none is lost."))
    require(filing.status in (Status.ACCEPTED, Status.REVIEW))
    note, other = keys.voucher_id(in_favour_of.document_id), in_favour_of.document_id
    acts.record(filing, acts.Kind.REJECTED, user=user, note=note, reason=code, other=other, status=Status.REFUSED)
    filing.rulings.create(kind=Ruling.Kind.REJECTED, subject=reason, note=note, user=user)
    settlement.settle(filing, user=user)


@contextmanager
def deciding(filing: Filing, *others: Filing) -> Iterator[Voucher]:
    """Lock these filings and their collection in one transaction, and yield the first one's voucher."""
    with transaction.atomic():
        for each in sorted([filing, *others], key=lambda one: one.document_id):
            require(bool(Document.lock(each.document_id)) and Filing.objects.filter(pk=each.pk).exists())
            each.refresh_from_db()
        require(filing.status in (Status.ACCEPTED, Status.REVIEW))
        yield Voucher.locked(filing, filing.records.get(is_current=True))


def _settle_if_waiting(filing: Filing, user: User) -> None:
    filing.refresh_from_db()
    if filing.status == Status.REVIEW:
        settlement.settle(filing, user=user)


def require(condition: bool) -> None:
    if not condition:
        raise Refused(_("Someone else changed it in the meantime."))


def required_note(words: str) -> str:
    if not words.strip():
        raise Refused(_("Say in a few words why this is right."))
    return words.strip()
