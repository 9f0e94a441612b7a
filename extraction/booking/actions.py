"""The deliberate actions that lift what the books hold. Each names what the person saw, and fails if that changed."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from documents.models import Document, Filing
from documents.status import Status
from extraction import records
from extraction.booking import keys, snapshots
from extraction.booking.books import Books
from extraction.booking.models import Clearance
from extraction.models import Ruling

REJECTED_AS_DUPLICATE = gettext_noop("rejected in review: it is a duplicate")


class Refused(Exception):
    """With the cause, in the person's language."""


def keep(filing: Filing, twin: Filing, *, keep_twin: bool, user: User) -> None:
    """Rejects one of the two as a duplicate of the other."""
    kept, dropped = (twin, filing) if keep_twin else (filing, twin)
    with _deciding(filing, twin) as books:
        _require(twin.pk in books.twins)
        if (latest := dropped.versions.last()) and latest.content:
            raise Refused(_("The other document has been handed over, so it is the one to keep."))
        note = keys.voucher_id(kept.document_id)
        dropped.rulings.create(kind=Ruling.Kind.REJECTED, subject=REJECTED_AS_DUPLICATE, note=note, user=user)
        records.settle(dropped, user=user)
        _settle_if_waiting(kept, user)


def keep_both(filing: Filing, twin: Filing, *, user: User) -> None:
    with _deciding(filing, twin) as books:
        _require(twin.pk in books.twins)
        filing.clearances.create(kind=Clearance.Kind.DISTINCT, subject=str(twin.pk), user=user)
        twin.clearances.create(kind=Clearance.Kind.DISTINCT, subject=str(filing.pk), user=user)
        _settle_if_waiting(twin, user)
        _settle_if_waiting(filing, user)


def confirm_iban(filing: Filing, iban: str, how: str, *, user: User) -> None:
    """`how` says in the person's words how they made sure of it."""
    with _deciding(filing) as books:
        _require(books.doubts_iban and books.entry.iban == keys.of_code(iban))
        filing.clearances.create(kind=Clearance.Kind.IBAN, subject=books.entry.iban, note=_said(how), user=user)
        records.settle(filing, user=user)


def amend(filing: Filing, reason: str, *, seen: str | None = None, user: User) -> None:
    """Lets the present values replace those handed over. `seen` is the digest of the changes that were shown."""
    with _deciding(filing) as books:
        _require(bool(books.changes) and seen in (None, snapshots.digest(books.changes)))
        _give_reason(books, reason, user)


def take_new_reading(filing: Filing, reason: str, *, seen: str, user: User) -> None:
    with _deciding(filing) as books:
        _require(bool(books.disputes) and seen == snapshots.digest(books.disputes))
        newer = books.newer_record
        assert newer
        filing.records.filter(is_current=True).update(is_current=False)
        filing.records.filter(pk=newer.pk).update(is_current=True)
        _give_reason(Books(filing, newer), reason, user)


def keep_old_reading(filing: Filing, *, seen: str, user: User) -> None:
    with _deciding(filing) as books:
        _require(bool(books.disputes) and seen == snapshots.digest(books.disputes))
        records.settle(filing, user=user)


def _give_reason(books: Books, reason: str, user: User) -> None:
    subject = snapshots.digest(books.changes)
    books.filing.clearances.create(kind=Clearance.Kind.CHANGE, subject=subject, note=_said(reason), user=user)
    records.settle(books.filing, user=user)


@contextmanager
def _deciding(filing: Filing, *others: Filing) -> Iterator[Books]:
    with transaction.atomic():
        for each in sorted([filing, *others], key=lambda one: one.document_id):
            _require(bool(Document.lock(each.document_id)) and Filing.objects.filter(pk=each.pk).exists())
            each.refresh_from_db()
        _require(filing.status in (Status.ACCEPTED, Status.REVIEW))
        yield Books.locked(filing, filing.records.get(is_current=True))


def _settle_if_waiting(filing: Filing, user: User) -> None:
    if filing.status == Status.REVIEW:
        records.settle(filing, user=user)


def _require(condition: bool) -> None:
    if not condition:
        raise Refused(_("Someone else changed it in the meantime."))


def _said(words: str) -> str:
    if not words.strip():
        raise Refused(_("Say in a few words why this is right."))
    return words.strip()
