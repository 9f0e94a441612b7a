"""The booking rules for one filing: what holds it back, and what is noted once it has its status."""

from collections.abc import Iterable
from functools import cached_property, partial
from typing import Self

from django.contrib.auth.models import User
from django.db import transaction

from booking import extension_points, reasons, snapshots
from booking.models import Clearance, Item, Policy, Supplier, Version, VoucherKeys
from booking.models.master_data import stored_policy
from booking.rules import amendments, dropping, duplicates, lookups, originals, payees, rechecks, voucher_keys
from booking.rules.rechecks import Recheck
from booking.snapshots import Change, Snapshot
from documents import acts
from documents.models import Document, Event, Filing
from documents.status import Status
from extraction import schemas
from extraction.models import CurrentValue, Record, Ruling, StoredJudgedValue
from extraction.records import settlement
from prompts.booking import rules_of
from runtime import locks
from runtime.compiled_queries import insert

_PAYEE_PARTS = ("seller_name", "seller_vat_id", "iban")


def lock(collection: int) -> None:
    """Take the collection's booking lock, so that one voucher is decided at a time. A document's lock comes first."""
    locks.hold_until_commit(f"books {collection}")


def was_handed_over(filing: Filing) -> bool:
    return filing.versions.exists()


def keeps_its_record(filing: Filing) -> bool:
    """Say whether the filing has been handed over, so that a new reading must not replace its record."""
    if filing.status != Status.ACCEPTED:
        return False
    lock(filing.collection_id)
    return filing.versions.exists()


def on_event(filing: Filing, event: Event) -> None:
    """Drop the voucher of a document that has been rejected, split or erased."""
    is_being_split = event.kind == Status.PROCESSING and bool(filing.cuts)
    if event.kind not in (Status.REFUSED, "deleted") and not is_being_split:
        return
    if not (keys := VoucherKeys.objects.filter(filing=filing).first()):
        return
    if event.kind == "deleted":
        decide_again(rechecks.after_losing(keys, with_its_seller=True))
    else:
        lock(filing.collection_id)
        decide_again(
            dropping.drop(filing, keys, reasons.SPLIT if is_being_split else next(iter(filing.reasons), ""), event.user)
        )


def decide_again(filings: Iterable[Recheck]) -> None:
    """Settle these filings after the commit, since a document's lock must not be taken under the booking lock."""
    for recheck in filings:
        transaction.on_commit(partial(_decide_again, recheck), robust=True)


@transaction.atomic
def _decide_again(recheck: Recheck) -> None:
    decided = Filing.objects.filter(pk=recheck.filing, status__in=[Status.ACCEPTED, Status.REVIEW])
    sha256 = decided.values_list("document", flat=True).first()
    if not sha256 or not Document.lock(sha256) or not (filing := decided.first()):
        return
    voucher = Voucher.locked(filing, filing.records.get(is_current=True))
    if recheck.twin_changed and reasons.DUPLICATE in voucher.former_objections and not voucher.twins:
        # Both may have been misread alike, and only one corrected. So a person still looks, but Enter is enough.
        filing.rulings.create(kind=Ruling.Kind.REOPENED, subject=reasons.WAS_LIKE_ANOTHER)
    if recheck.always or voucher.objections != voucher.former_objections:
        settlement.settle(filing)


class Voucher:
    """A filing as the booking rules see it.

    Only `locked`, `advisory_reasons` and `enter` write, so a page can ask at any time what holds a filing back.
    """

    def __init__(self, filing: Filing, record: Record, current: list[CurrentValue] | None = None) -> None:
        self.filing, self.record = filing, record
        self.schema = schemas.named(record.schema)
        self.rules = rules_of(self.schema)
        self.current = list(record.current_values.all()) if current is None else current

    @classmethod
    def locked(cls, filing: Filing, record: Record, current: list[CurrentValue] | None = None) -> Self:
        """Take the booking lock, catch up on the filing's hand-overs and withdrawals, and return its voucher."""
        lock(filing.collection_id)
        amendments.adopt_items(filing)
        voucher = cls(filing, record, current)
        if not (voucher._stored and voucher._stored.dropped_as):
            return voucher
        decide_again(dropping.reinstate(filing, voucher._stored, voucher._versions))
        return cls(filing, record, voucher.current)

    def binding_reasons(self) -> list[str]:
        """Return the reasons for review that no waiver lifts, only one of `booking.rules.actions`."""
        if self._is_as_handed_over:
            return []
        found: dict[str, object] = {
            reasons.DUPLICATE: self.twins,
            reasons.UNLISTED_IBAN if self.policy.supplier_count else reasons.NEW_IBAN: self.doubts_iban,
            reasons.CORRECTS if self.pairing and self.pairing.is_correction else reasons.INCLUDES: self.pairing,
            reasons.LEFT_BEFORE if self.latest and self.latest.is_lost else reasons.CHANGED: self.changes
            and not self._reason_given,
        }
        further = [reason for holds_of in extension_points.voucher_holds for reason in holds_of(self)]
        return [reason for reason, applies in found.items() if applies] + further

    def waivable_reasons(self) -> list[str]:
        """Return the reasons for review that a clerk can waive at the desk."""
        if self._is_as_handed_over:
            return []
        policy = self.policy
        found: dict[str, object] = {
            reasons.OTHER_BUYER: payees.is_for_another(policy, self.text("buyer_name"), self.text("buyer_vat_id")),
            reasons.LARGE: policy.review_above is not None and (self.keys.amount or 0) > policy.review_above,
            reasons.UNWANTED: policy.schemas
            and self.record.schema not in policy.schemas
            and not self.filing.is_enclosure,
            reasons.LIKE_REJECTED: self._twins.has_unwanted,
        }
        return [reason for reason, applies in found.items() if applies]

    @cached_property
    def objections(self) -> list[str]:
        return [*self.binding_reasons(), *self.waivable_reasons()]

    @property
    def former_objections(self) -> list[str]:
        """Return the objections as they were when the filing was last decided."""
        return self._stored.objections if self._stored else []

    def advisory_reasons(self, user: User | None) -> list[str]:
        """Return the reasons that open a review and leave the status alone. With a `user`, note them as seen."""
        if self.disputes and user:
            self.keep_reading(user, is_echo=True)
        return [reasons.DISPUTED] if self.disputes and not user else []

    def keep_reading(self, user: User, *, is_echo: bool = False) -> None:
        """Turn down the disputed new reading. An echo comes with another act, so it is no review of its own."""
        changes = snapshots.stated(self.disputes)
        act = acts.record(self.filing, acts.Kind.KEPT_READING, user=user, changes=changes, is_echo=is_echo)
        self.filing.clearances.create(kind=Clearance.Kind.READING, subject=snapshots.digest(self.disputes), act=act)

    def enter(self) -> None:
        """Note the filing's keys now that it has its status, and amend it if it has changed with a reason."""
        is_accepted, stored, latest = self.filing.status == Status.ACCEPTED, self._stored, self.latest
        is_amended = is_accepted and bool(self.changes)
        is_found_again = latest in self._found_again
        if latest and latest.stands and stored and not (stored.dropped_as or is_amended or is_found_again):
            # Later documents are compared with what accounting has.
            VoucherKeys.objects.filter(pk=stored.pk).update(objections=self.objections)
        elif self.rules:
            self._complete_keys(is_accepted)
            if stored:
                self.keys.save()
            else:
                insert(self.keys)
            self._recheck_others()
        elif stored:
            self._recheck_after_losing(stored, with_its_seller=True)
            VoucherKeys.objects.filter(pk=stored.pk).delete()
        for version, rows in self._found_again.items():
            Version.objects.filter(pk=version.pk).update(content=rows.dumps())
        if latest and is_accepted and (given := self._reason_given):
            amendments.amend(latest, self.filing, self._snapshot(), given.act.content.note, given.act.user)
            self.filing.clearances.filter(kind=Clearance.Kind.CHANGE).delete()
        for listener in extension_points.voucher_listeners:
            listener(self)

    @cached_property
    def policy(self) -> Policy:
        return stored_policy(self.filing.collection_id) or Policy()

    @cached_property
    def keys(self) -> VoucherKeys:
        """Return the keys as the current values make them. The stored ones may differ."""
        keys = voucher_keys.of_values(self.filing, self.rules, self.policy, self._parts)
        keys.is_cleared = bool(self._stored and self._stored.is_cleared and self._stored.identity == keys.identity)
        return keys

    @cached_property
    def payee(self) -> VoucherKeys:
        """Return the keys, with the seller and account as read where a person has merely emptied the field."""
        if not self.rules:
            return self.keys
        emptied = {value.field for value in self.current if value.corrected and value.value is None}
        parts = {field: part for part in _PAYEE_PARTS if (field := getattr(self.rules.parts, part)) in emptied}
        if not parts:
            return self.keys
        as_read = {
            parts[value.field]: value for value in self.record.values.filter(field__in=parts).exclude(value=None)
        }
        return voucher_keys.of_values(self.filing, self.rules, self.policy, {**self._parts, **as_read})

    @property
    def twins(self) -> list[int]:
        return self._twins.standing

    @cached_property
    def pairing(self) -> originals.Pairing | None:
        if not self.rules or self._is_as_handed_over:
            return None
        return originals.open_pairing(self.keys, self._earlier, self._later, self.ruled_on)

    @property
    def ruled_on(self) -> list[str]:
        """Return the subjects of the rulings on earlier and later invoices."""
        return [clearance.subject for clearance in self._cleared(Clearance.Kind.RELATED)]

    @cached_property
    def suppliers(self) -> list[Supplier]:
        return payees.suppliers_of(self.keys) if self.policy.supplier_count else []

    @cached_property
    def doubts_iban(self) -> bool:
        payee = self.payee
        is_confirmed = any(clearance.subject == payee.iban for clearance in self._cleared(Clearance.Kind.IBAN))
        if not payee.iban or self._kept or is_confirmed:
            return False
        if self.policy.supplier_count:
            return not any(payee.iban in supplier.ibans for supplier in payees.suppliers_of(payee))
        return payees.has_new_iban(payee, is_first_look=not self._stored) or payees.is_iban_of_a_forgery(payee)

    @property
    def latest(self) -> Version | None:
        return self._versions[-1] if self._versions else None

    @cached_property
    def changes(self) -> list[Change]:
        """Return what has changed since the hand-over, or since the last amendment."""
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

    def _complete_keys(self, is_accepted: bool) -> None:
        keys, kept = self.keys, self._kept
        keys.objections = self.objections
        keys.is_cleared |= is_accepted
        keys.creditor_number = kept.creditor_number if kept else payees.creditor_number(self.suppliers)
        if keys.iban:
            keys.iban_first_seen = kept.iban_first_seen if kept else not self._is_listed and payees.is_iban_unseen(keys)
        if self.latest and (as_it_left := self._found_again.get(self.latest)):
            keys.is_cleared = True
            keys.creditor_number, keys.iban_first_seen = map(as_it_left.row.get, ("creditor_number", "iban_first_seen"))

    def _recheck_others(self) -> None:
        stored, keys = self._stored, self.keys
        is_same_seller = bool(stored and stored.seller == keys.seller)
        if stored and (stored.dropped_as or stored.identity != keys.identity or self._is_number_settled):
            self._recheck_after_losing(stored, with_its_seller=bool(stored.dropped_as) or not is_same_seller)
        if keys.is_cleared and not self._kept:
            decide_again(rechecks.after_accepting(keys, was_confirmed=bool(self._cleared(Clearance.Kind.IBAN))))
        decide_again(rechecks.of(later.pk for later in self._later))
        if not stored and not self.policy.supplier_count and (overtakers := payees.overtakers(keys)):
            VoucherKeys.objects.filter(pk__in=overtakers).update(is_cleared=False)
            decide_again(rechecks.of(overtakers))

    def _recheck_after_losing(self, stored: VoucherKeys, *, with_its_seller: bool) -> None:
        # Others looked like it only because its number was in doubt, so settling that casts no doubt on them.
        twin_changed = not stored.dropped_as and not self._is_number_settled
        decide_again(rechecks.after_losing(stored, with_its_seller=with_its_seller, twin_changed=twin_changed))
        if not self.rules or (stored.amount, stored.currency) != (self.keys.amount, self.keys.currency):
            decide_again(rechecks.of(originals.take_back_deductions(stored.pk), always=True))

    @cached_property
    def _parts(self) -> dict[str, StoredJudgedValue]:
        values = {part: self.value(part) for part, _field in self.rules.parts} if self.rules else {}
        return {part: value for part, value in values.items() if value}

    @cached_property
    def _twins(self) -> duplicates.Twins:
        if not self.rules:
            return duplicates.Twins()
        related = [each.pk for each in (*self._earlier, *self._later)]
        return duplicates.twins_of(self.keys, [*related, *duplicates.ruled_apart(self._clearances)])

    @cached_property
    def _earlier(self) -> list[VoucherKeys]:
        return originals.earlier_than(self.keys)

    @cached_property
    def _later(self) -> list[VoucherKeys]:
        return originals.later_than(self.keys)

    @cached_property
    def _versions(self) -> list[Version]:
        return lookups.versions_of(self.filing)

    @cached_property
    def _found_again(self) -> dict[Version, Snapshot]:
        """Return the lost versions that left with exactly the values that the filing has now, each with its rows."""
        if not (lost := [version for version in self._versions if version.is_lost]):
            return {}
        # The two columns that booking adds depended on the day, so each value that they may have had is tried.
        now = self._snapshot()
        creditors = {None, now.row.get("creditor_number"), payees.creditor_number(self.suppliers)}
        tried = [
            now.with_columns(creditor_number=creditor, iban_first_seen=is_first)
            for creditor in creditors
            for is_first in ([True, False] if self.keys.iban else [None])
        ]
        by_digest = {rows.digest(): rows for rows in tried}
        items = Item.objects.filter(version__in=lost, digest__in=by_digest).select_related("version")
        return {item.version: by_digest[item.digest] for item in items if item.version}

    @property
    def _is_as_handed_over(self) -> bool:
        """Say whether it has left and not changed since. No later setting holds such a voucher back."""
        return bool(self.latest and self.latest.stands and not self.changes)

    @property
    def _is_number_settled(self) -> bool:
        return bool(self._stored and not self._stored.is_number_sure and self.keys.is_number_sure)

    @property
    def _is_listed(self) -> bool:
        return any(self.keys.iban in supplier.ibans for supplier in self.suppliers)

    @property
    def _kept(self) -> VoucherKeys | None:
        """Return the stored keys, if they were accepted with the same seller and account."""
        stored = self._stored
        return stored if stored and stored.is_cleared and stored.seller == self.keys.seller else None

    @cached_property
    def _stored(self) -> VoucherKeys | None:
        return lookups.keys_of(self.filing)

    @property
    def _reason_given(self) -> Clearance | None:
        subject = snapshots.digest(self.changes)
        return next((c for c in self._cleared(Clearance.Kind.CHANGE) if c.subject == subject), None)

    @cached_property
    def _clearances(self) -> list[Clearance]:
        return lookups.clearances_of(self.filing)

    def _cleared(self, kind: Clearance.Kind) -> list[Clearance]:
        return [clearance for clearance in self._clearances if clearance.kind == kind]

    def _snapshot(self) -> Snapshot:
        return snapshots.take(self.schema, [self.filing.pk]).get(self.filing.pk, Snapshot())

    def _is_sure(self, part: str) -> bool:
        return bool((value := self.value(part)) and value.accepted)
