"""The booking rules for one filing: what holds it back, and what is noted once it has its status."""

from functools import cached_property
from typing import Self

from django.contrib.auth.models import User
from django.utils.translation import gettext_noop

from documents import locks
from documents.models import Event, Filing
from documents.status import Status
from extraction import schemas
from extraction.booking import amendments, duplicates, keys, payees, snapshots
from extraction.booking.models import Clearance, Entry, Policy, Supplier, Version
from extraction.booking.snapshots import Change, Snapshot
from extraction.models import CurrentValue, Record, Ruling
from prompts.booking import rules_of

DUPLICATE = gettext_noop("it seems to be a duplicate of another document")
NEW_IBAN = gettext_noop("this seller's IBAN is new")
UNLISTED_IBAN = gettext_noop("the supplier list does not have this IBAN for this seller")
CHANGED = gettext_noop("it has changed since its hand-over, which needs a reason")
OTHER_BUYER = gettext_noop("it is addressed to another buyer")
LARGE = gettext_noop("the amount is above this collection's limit")
UNWANTED = gettext_noop("it is none of the document types that this collection is for")
DISPUTED = gettext_noop("a new reading differs from what was handed over")
SPLIT = gettext_noop("it was split into several documents")


def lock(collection: int) -> None:
    """One voucher of a collection is decided at a time. Taken after any document's lock, never before."""
    locks.hold_until_commit(f"books {collection}")


def keeps_its_record(filing: Filing) -> bool:
    """Whether a new reading must stand aside, because the present one has been handed over."""
    if filing.status != Status.ACCEPTED:
        return False
    lock(filing.collection_id)
    return filing.versions.exists()


def on_event(filing: Filing, event: Event) -> None:
    """A rejected or split document is no voucher any more. If it was handed over, it is withdrawn."""
    is_being_split = event.kind == Status.PROCESSING and bool(filing.cuts)
    entry = Entry.objects.filter(filing=filing)
    if not (event.kind == Status.REFUSED or is_being_split) or not entry.exists():
        return
    lock(filing.collection_id)
    if is_being_split:
        entry.delete()
    else:  # Its seller stays known, or keeping a "corrected copy" would let that copy's account in unasked.
        entry.update(number="", date=None, is_cleared=False)
    if (latest := filing.versions.last()) and latest.content:
        note = filing.rulings.filter(kind=Ruling.Kind.REJECTED, in_force=True).values_list("note", flat=True).last()
        reason = SPLIT if is_being_split else ": ".join(filter(None, [filing.reason, note]))
        amendments.amend(latest, filing, Snapshot(), reason, event.user)


class Books:
    """Only `enter` writes, so a page can ask at any time what holds a filing back."""

    def __init__(self, filing: Filing, record: Record, current: list[CurrentValue] | None = None) -> None:
        self.filing, self.record = filing, record
        self.schema = schemas.named(record.schema)
        self.rules = rules_of(self.schema)
        self.current = list(record.current_values.all()) if current is None else current

    @classmethod
    def locked(cls, filing: Filing, record: Record, current: list[CurrentValue] | None = None) -> Self:
        lock(filing.collection_id)
        return cls(filing, record, current)

    def holds(self) -> list[str]:
        """No waiver lifts these, only one of `extraction.booking.actions`."""
        if self._is_as_handed_over:
            return []
        found = {
            DUPLICATE: self.twins,
            UNLISTED_IBAN if self.policy.supplier_count else NEW_IBAN: self.doubts_iban,
            CHANGED: self.changes and not self._reason_given,
        }
        return [sentence for sentence, applies in found.items() if applies]

    def problems(self) -> list[str]:
        """A clerk can waive these at the desk."""
        if self._is_as_handed_over:
            return []
        policy = self.policy
        found = {
            OTHER_BUYER: payees.is_for_another(policy, self.text("buyer_name"), self.text("buyer_vat_id")),
            LARGE: policy.review_above is not None and (self.entry.amount or 0) > policy.review_above,
            UNWANTED: policy.schemas and self.record.schema not in policy.schemas and not self.filing.is_enclosure,
        }
        return [sentence for sentence, applies in found.items() if applies]

    def remarks(self, user: User | None) -> list[str]:
        """These open a review and leave the status alone. A person who settles the filing has seen them."""
        if self.disputes and user:
            subject = snapshots.digest(self.disputes)
            self.filing.clearances.create(kind=Clearance.Kind.READING, subject=subject, user=user)
        return [DISPUTED] if self.disputes and not user else []

    def enter(self) -> None:
        is_accepted = self.filing.status == Status.ACCEPTED
        if self.latest and self.latest.content and not (is_accepted and self.changes):
            return  # Later documents are compared with what accounting has.
        if self.rules:
            self._complete_entry(is_accepted)
            self.entry.save(force_insert=not self._stored)
        elif self._stored:
            self._stored.delete()
        if self.latest and is_accepted and (given := self._reason_given):
            amendments.amend(self.latest, self.filing, self._snapshot(), given.note, given.user)
            self.filing.clearances.filter(kind=Clearance.Kind.CHANGE).delete()

    @cached_property
    def policy(self) -> Policy:
        return Policy.objects.filter(collection=self.filing.collection_id).first() or Policy()

    @cached_property
    def entry(self) -> Entry:
        """As the current values make it, which may not be as it is stored."""
        date, total, vat_id = self.value("date"), self.value("total"), keys.of_code(self.text("seller_vat_id"))
        entry = Entry(
            filing_id=self.filing.pk,
            collection_id=self.filing.collection_id,
            number=keys.of_number(self.text("number")),
            date=date.date if date else None,
            amount=abs(total.number) if total and total.number is not None else None,
            currency=keys.of_code(self.text("currency")),
            name=keys.of_name(self.text("seller_name")),
            vat_id="" if vat_id in self.policy.own_vat_ids else vat_id,  # Else all sellers who print ours were one.
            iban=keys.of_code(self.text("iban")),
            is_number_sure=self._is_sure("number"),
            is_seller_sure=self._is_sure("seller_name") or self._is_sure("seller_vat_id"),
            is_iban_sure=self._is_sure("iban"),
        )
        entry.is_cleared = bool(self._stored and self._stored.is_cleared and self._stored.identity == entry.identity)
        return entry

    @cached_property
    def twins(self) -> list[int]:
        distinct = [int(clearance.subject) for clearance in self._cleared(Clearance.Kind.DISTINCT)]
        return duplicates.twins_of(self.entry, distinct) if self.rules else []

    @cached_property
    def suppliers(self) -> list[Supplier]:
        return payees.suppliers_of(self.entry) if self.policy.supplier_count else []

    @cached_property
    def doubts_iban(self) -> bool:
        iban = self.entry.iban
        if not iban or self._kept or any(c.subject == iban for c in self._cleared(Clearance.Kind.IBAN)):
            return False
        return not self._is_listed if self.policy.supplier_count else payees.has_new_iban(self.entry)

    @cached_property
    def latest(self) -> Version | None:
        return self.filing.versions.last()

    @cached_property
    def changes(self) -> list[Change]:
        """Since the hand-over, or the last amendment."""
        return Snapshot.loads(self.latest.content).changes_to(self._snapshot()) if self.latest else []

    @cached_property
    def newer_record(self) -> Record | None:
        newer = self.filing.records.filter(pk__gt=self.record.pk, is_trial=False)
        return newer.order_by("pk").last() if self.latest else None

    @cached_property
    def disputes(self) -> list[Change]:
        found = amendments.differences(self.record, self.current, self.newer_record) if self.newer_record else []
        turned_down = found and snapshots.digest(found) in (c.subject for c in self._cleared(Clearance.Kind.READING))
        return [] if turned_down else found

    def value(self, part: str) -> CurrentValue | None:
        field = getattr(self.rules.parts, part) if self.rules else ""
        return next((value for value in self.current if value.field == field and value.value is not None), None)

    def text(self, part: str) -> str | None:
        return value.value if (value := self.value(part)) else None

    def _complete_entry(self, is_accepted: bool) -> None:
        entry, kept = self.entry, self._kept
        entry.is_cleared |= is_accepted
        entry.creditor_number = kept.creditor_number if kept else payees.creditor_number(self.suppliers)
        if entry.iban:
            entry.iban_first_seen = (
                kept.iban_first_seen if kept else not self._is_listed and payees.is_iban_unseen(entry)
            )

    @property
    def _is_as_handed_over(self) -> bool:
        """Then it stands, whatever the settings have become."""
        return bool(self.latest and self.latest.content and not self.changes)

    @property
    def _is_listed(self) -> bool:
        return any(self.entry.iban in supplier.ibans for supplier in self.suppliers)

    @property
    def _kept(self) -> Entry | None:
        """The stored entry, if that was accepted with the same seller and account."""
        stored = self._stored
        return stored if stored and stored.is_cleared and stored.seller == self.entry.seller else None

    @cached_property
    def _stored(self) -> Entry | None:
        return Entry.objects.filter(filing=self.filing).first()

    @property
    def _reason_given(self) -> Clearance | None:
        subject = snapshots.digest(self.changes)
        return next((c for c in self._cleared(Clearance.Kind.CHANGE) if c.subject == subject), None)

    @cached_property
    def _clearances(self) -> list[Clearance]:
        return list(self.filing.clearances.order_by("-pk"))

    def _cleared(self, kind: Clearance.Kind) -> list[Clearance]:
        return [clearance for clearance in self._clearances if clearance.kind == kind]

    def _snapshot(self) -> Snapshot:
        return snapshots.take(self.schema, [self.filing.pk]).get(self.filing.pk, Snapshot())

    def _is_sure(self, part: str) -> bool:
        return bool((value := self.value(part)) and value.accepted)
