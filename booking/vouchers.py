"""The booking rules for one filing: what holds it back, and what is noted once it has its status."""

from functools import cached_property
from typing import Self

from django.contrib.auth.models import User
from django.utils.translation import gettext_noop

from booking import amendments, dropping, duplicates, entries, originals, payees, rechecks, snapshots
from booking.models import Clearance, Item, Policy, Supplier, Version, VoucherKeys
from booking.snapshots import Change, Snapshot
from documents import acts
from documents.models import Event, Filing
from documents.status import Status
from extraction import schemas
from extraction.models import CurrentValue, Record, StoredJudgedValue
from prompts.booking import rules_of
from runtime import locks

DUPLICATE = gettext_noop("it seems to be a duplicate of another document")
NEW_IBAN = gettext_noop("this seller's IBAN is new")
UNLISTED_IBAN = gettext_noop("the supplier list does not have this IBAN for this seller")
CHANGED = gettext_noop("it has changed since its hand-over, which needs a reason")
OTHER_BUYER = gettext_noop("it is addressed to another buyer")
LARGE = gettext_noop("the amount is above this collection's limit")
UNWANTED = gettext_noop("it is none of the document types that this collection is for")
DISPUTED = gettext_noop("a new reading differs from what was handed over")
LEFT_BEFORE = gettext_noop("it was handed over with other values, which a restore or an erasure has removed")
CORRECTS = gettext_noop("a corrected invoice may replace its original or adjust it")
INCLUDES = gettext_noop("a final invoice may include a prepayment invoice")
LIKE_REJECTED = gettext_noop("a document like it was rejected as forged, replaced or not meant for us")
_PAYEE_PARTS = ("seller_name", "seller_vat_id", "iban")


def lock(collection: int) -> None:
    """One voucher of a collection is decided at a time. Taken after any document's lock, never before."""
    locks.hold_until_commit(f"books {collection}")


def was_handed_over(filing: Filing) -> bool:
    return filing.versions.exists()


def keeps_its_record(filing: Filing) -> bool:
    """Whether a new reading must stand aside, because the present one has been handed over."""
    if filing.status != Status.ACCEPTED:
        return False
    lock(filing.collection_id)
    return filing.versions.exists()


def on_event(filing: Filing, event: Event) -> None:
    """A rejected, split or erased document is no voucher any more."""
    is_being_split = event.kind == Status.PROCESSING and bool(filing.cuts)
    if event.kind not in (Status.REFUSED, "deleted") and not is_being_split:
        return
    if not (entry := VoucherKeys.objects.filter(filing=filing).first()):
        return
    if event.kind == "deleted":
        rechecks.after_losing(entry, with_its_seller=True)
    else:
        lock(filing.collection_id)
        dropping.drop(filing, entry, dropping.SPLIT if is_being_split else filing.reason, event.user)


class Voucher:
    """Only `locked`, `remarks` and `enter` write, so a page can ask at any time what holds a filing back."""

    def __init__(self, filing: Filing, record: Record, current: list[CurrentValue] | None = None) -> None:
        self.filing, self.record = filing, record
        self.schema = schemas.named(record.schema)
        self.rules = rules_of(self.schema)
        self.current = list(record.current_values.all()) if current is None else current

    @classmethod
    def locked(cls, filing: Filing, record: Record, current: list[CurrentValue] | None = None) -> Self:
        """Open the books to decide on a filing that is not rejected, after catching up on what has left of it."""
        lock(filing.collection_id)
        amendments.adopt_items(filing)
        books = cls(filing, record, current)
        if not (books._stored and books._stored.dropped_as):
            return books
        dropping.reinstate(filing, books._stored, books._versions)
        return cls(filing, record, books.current)

    def holds(self) -> list[str]:
        """No waiver lifts these, only one of `booking.actions`."""
        if self._is_as_handed_over:
            return []
        found = {
            DUPLICATE: self.twins,
            UNLISTED_IBAN if self.policy.supplier_count else NEW_IBAN: self.doubts_iban,
            CORRECTS if self.pairing and self.pairing.is_correction else INCLUDES: self.pairing,
            LEFT_BEFORE if self.latest and self.latest.is_lost else CHANGED: self.changes and not self._reason_given,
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
            LIKE_REJECTED: self._twins.has_unwanted,
        }
        return [sentence for sentence, applies in found.items() if applies]

    @cached_property
    def objections(self) -> list[str]:
        return [*self.holds(), *self.problems()]

    @property
    def former_objections(self) -> list[str]:
        """Those of the time when the filing was last decided."""
        return self._stored.objections if self._stored else []

    def remarks(self, user: User | None) -> list[str]:
        """These open a review and leave the status alone. A person who settles the filing has seen them."""
        if self.disputes and user:
            act = acts.record(self.filing, acts.Kind.KEPT_READING, user=user, changes=snapshots.stated(self.disputes))
            self.filing.clearances.create(kind=Clearance.Kind.READING, subject=snapshots.digest(self.disputes), act=act)
        return [DISPUTED] if self.disputes and not user else []

    def enter(self) -> None:
        """Note the filing's keys now that it has its status, and amend it if it has changed with a reason."""
        is_accepted, stored, latest = self.filing.status == Status.ACCEPTED, self._stored, self.latest
        is_amended = is_accepted and bool(self.changes)
        is_found_again = latest in self._found_again
        if latest and latest.stands and stored and not (stored.dropped_as or is_amended or is_found_again):
            # Later documents are compared with what accounting has.
            VoucherKeys.objects.filter(pk=stored.pk).update(objections=self.objections)
        elif self.rules:
            self._complete_entry(is_accepted)
            self.entry.save(force_insert=not stored)
            self._recheck_others()
        elif stored:
            self._recheck_after_losing(stored, with_its_seller=True)
            VoucherKeys.objects.filter(pk=stored.pk).delete()
        for version, rows in self._found_again.items():
            Version.objects.filter(pk=version.pk).update(content=rows.dumps())
        if latest and is_accepted and (given := self._reason_given):
            amendments.amend(latest, self.filing, self._snapshot(), given.act.content.note, given.act.user)
            self.filing.clearances.filter(kind=Clearance.Kind.CHANGE).delete()

    @cached_property
    def policy(self) -> Policy:
        return Policy.objects.filter(collection=self.filing.collection_id).first() or Policy()

    @cached_property
    def entry(self) -> VoucherKeys:
        """As the current values make it, which may not be as it is stored."""
        entry = entries.entry_of(self.filing, self.rules, self.policy, self._parts)
        entry.is_cleared = bool(self._stored and self._stored.is_cleared and self._stored.identity == entry.identity)
        return entry

    @cached_property
    def payee(self) -> VoucherKeys:
        """The entry with the seller and account as they were read, where a person has merely emptied the field."""
        if not self.rules:
            return self.entry
        emptied = {value.field for value in self.current if value.corrected and value.value is None}
        parts = {field: part for part in _PAYEE_PARTS if (field := getattr(self.rules.parts, part)) in emptied}
        if not parts:
            return self.entry
        as_read = {
            parts[value.field]: value for value in self.record.values.filter(field__in=parts).exclude(value=None)
        }
        return entries.entry_of(self.filing, self.rules, self.policy, {**self._parts, **as_read})

    @property
    def twins(self) -> list[int]:
        return self._twins.standing

    @cached_property
    def pairing(self) -> originals.Pairing | None:
        if not self.rules or self._is_as_handed_over:
            return None
        return originals.open_pairing(self.entry, self._earlier, self._later, self.ruled_on)

    @property
    def ruled_on(self) -> list[str]:
        """The subjects of the rulings on earlier and later invoices."""
        return [clearance.subject for clearance in self._cleared(Clearance.Kind.RELATED)]

    @cached_property
    def suppliers(self) -> list[Supplier]:
        return payees.suppliers_of(self.entry) if self.policy.supplier_count else []

    @cached_property
    def doubts_iban(self) -> bool:
        payee = self.payee
        is_confirmed = any(clearance.subject == payee.iban for clearance in self._cleared(Clearance.Kind.IBAN))
        if not payee.iban or self._kept or is_confirmed:
            return False
        if self.policy.supplier_count:
            return not any(payee.iban in supplier.ibans for supplier in payees.suppliers_of(payee))
        return payees.has_new_iban(payee) or payees.is_iban_of_a_forgery(payee)

    @property
    def latest(self) -> Version | None:
        return self._versions[-1] if self._versions else None

    @cached_property
    def changes(self) -> list[Change]:
        """Since the hand-over, or the last amendment."""
        if not self.latest or self.latest in self._found_again:
            return []
        return Snapshot.loads(self.latest.content).changes_to(self._snapshot())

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
        entry.objections = self.objections
        entry.is_cleared |= is_accepted
        entry.creditor_number = kept.creditor_number if kept else payees.creditor_number(self.suppliers)
        if entry.iban:
            entry.iban_first_seen = (
                kept.iban_first_seen if kept else not self._is_listed and payees.is_iban_unseen(entry)
            )
        if self.latest and (as_it_left := self._found_again.get(self.latest)):
            entry.is_cleared = True
            entry.creditor_number, entry.iban_first_seen = map(
                as_it_left.row.get, ("creditor_number", "iban_first_seen")
            )

    def _recheck_others(self) -> None:
        stored, entry = self._stored, self.entry
        is_same_seller = bool(stored and stored.seller == entry.seller)
        if stored and (stored.dropped_as or stored.identity != entry.identity):
            self._recheck_after_losing(stored, with_its_seller=bool(stored.dropped_as) or not is_same_seller)
        if entry.is_cleared and not self._kept:
            rechecks.after_accepting(entry, was_confirmed=bool(self._cleared(Clearance.Kind.IBAN)))
        rechecks.schedule(later.pk for later in self._later)

    def _recheck_after_losing(self, stored: VoucherKeys, *, with_its_seller: bool) -> None:
        rechecks.after_losing(stored, with_its_seller=with_its_seller, was_changed=not stored.dropped_as)
        if not self.rules or (stored.amount, stored.currency) != (self.entry.amount, self.entry.currency):
            rechecks.schedule(originals.take_back_deductions(stored.pk), always=True)

    @cached_property
    def _parts(self) -> dict[str, StoredJudgedValue]:
        values = {part: self.value(part) for part, _field in self.rules.parts} if self.rules else {}
        return {part: value for part, value in values.items() if value}

    @cached_property
    def _twins(self) -> duplicates.Twins:
        if not self.rules:
            return duplicates.Twins()
        related = [entry.pk for entry in (*self._earlier, *self._later)]
        return duplicates.twins_of(self.entry, [*related, *duplicates.ruled_apart(self._clearances)])

    @cached_property
    def _earlier(self) -> list[VoucherKeys]:
        return originals.earlier_than(self.entry)

    @cached_property
    def _later(self) -> list[VoucherKeys]:
        return originals.later_than(self.entry)

    @cached_property
    def _versions(self) -> list[Version]:
        return list(self.filing.versions.all())

    @cached_property
    def _found_again(self) -> dict[Version, Snapshot]:
        """The lost versions that left with exactly the values that the filing has now, each with its rows."""
        if not (lost := [version for version in self._versions if version.is_lost]):
            return {}
        # The books' own two columns depended on the day, so each value that they may have had is tried.
        now = self._snapshot()
        creditors = {None, now.row.get("creditor_number"), payees.creditor_number(self.suppliers)}
        tried = [
            now.with_columns(creditor_number=creditor, iban_first_seen=is_first)
            for creditor in creditors
            for is_first in ([True, False] if self.entry.iban else [None])
        ]
        by_digest = {rows.digest(): rows for rows in tried}
        items = Item.objects.filter(version__in=lost, digest__in=by_digest).select_related("version")
        return {item.version: by_digest[item.digest] for item in items if item.version}

    @property
    def _is_as_handed_over(self) -> bool:
        """Then it stands, whatever the settings have become."""
        return bool(self.latest and self.latest.stands and not self.changes)

    @property
    def _is_listed(self) -> bool:
        return any(self.entry.iban in supplier.ibans for supplier in self.suppliers)

    @property
    def _kept(self) -> VoucherKeys | None:
        """The stored entry, if that was accepted with the same seller and account."""
        stored = self._stored
        return stored if stored and stored.is_cleared and stored.seller == self.entry.seller else None

    @cached_property
    def _stored(self) -> VoucherKeys | None:
        return VoucherKeys.objects.filter(filing=self.filing).first()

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
