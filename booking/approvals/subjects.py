"""Gathers what an approver agrees to: a voucher's values and its coding, as they would be handed over."""

import datetime
import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from django.utils import timezone

from booking import keys
from booking.coding import current
from booking.coding import facts as voucher_facts
from booking.coding.charts import BASE_CURRENCY
from booking.coding.current import VoucherCoding
from booking.coding.facts import VoucherFacts
from booking.models import ApprovalRule, Version
from booking.snapshots import Snapshot

DISCOUNT_WARNING_DAYS = 3


@dataclass
class Subject:
    facts: VoucherFacts
    coding: VoucherCoding | None  # None: the collection does not code.

    @property
    def snapshot(self) -> Snapshot:
        return self.facts.snapshot

    @property
    def digest(self) -> str:
        """A hash that changes with any value, and with the coding."""
        parts = [self.snapshot.digest(), self.coding.digest if self.coding else "", *sorted(self.cost_centres)]
        return hashlib.sha256(repr(parts).encode()).hexdigest()

    @property
    def lacks_coding(self) -> bool:
        """Whether a clerk has still to code it, which would void an approval."""
        return bool(self.coding and self.coding.reason)

    @property
    def cost_centres(self) -> set[str]:
        if self.coding:
            return {split.cost_centre for split in self.coding.splits} - {""}
        return {self.facts.supplier.cost_centre} - {""} if self.facts.supplier else set()

    @property
    def is_overdue(self) -> bool:
        due = self.facts.due_date
        return bool(due and due < timezone.localdate() and self.facts.sign > 0)

    @property
    def discount_until(self) -> datetime.date | None:
        """The last day of its early-payment discount, unless that has passed."""
        day = self.snapshot.row.get("discount_date")
        return day if isinstance(day, datetime.date) and day >= timezone.localdate() and self.facts.sign > 0 else None

    @property
    def discount(self) -> Decimal | None:
        percent, total = self.snapshot.row.get("discount_percent"), self.facts.total
        return round(total * percent / 100, 2) if self.discount_until and total and percent else None

    @property
    def is_discount_ending(self) -> bool:
        until = self.discount_until
        return bool(until and (until - timezone.localdate()).days <= DISCOUNT_WARNING_DAYS)

    @property
    def deadline(self) -> datetime.date:
        return min(filter(None, [self.discount_until, self.facts.due_date]), default=datetime.date.max)

    def is_covered_by(self, rule: ApprovalRule) -> bool:
        is_centre = not rule.cost_centre or _plain(rule.cost_centre) in map(_plain, self.cost_centres)
        return is_centre and self._is_from(rule.supplier) and (rule.above is None or self._may_exceed(rule))

    def _may_exceed(self, rule: ApprovalRule) -> bool:
        """Say whether the total is above the rule's amount. One that cannot be compared with it counts as above."""
        total, currency = self.snapshot.part("total"), self.facts.currency
        rate = self.coding.exchange_rate if self.coding and rule.currency == BASE_CURRENCY else None
        if total is None or (currency != rule.currency and not rate):
            return True
        return abs(total) / (rate if rate and currency != rule.currency else 1) > (rule.above or 0)

    def _is_from(self, supplier: str) -> bool:
        voucher, listed = self.facts.keys, self.facts.supplier
        creditors = {voucher.creditor_number, self.coding.creditor_number if self.coding else None}
        if not supplier or _plain(supplier) in (_plain(number) for number in creditors if number):
            return True
        names = {voucher.name, *(listed.names if listed else ())}
        return any(keys.are_alike(keys.of_name(supplier), name) for name in names)


def subjects_of(collection: int, filings: Sequence[int], coded: Mapping[int, VoucherCoding]) -> dict[int, Subject]:
    """Return these vouchers. Those that the caller has `coded` already are not worked out again."""
    known = {pk: Subject(coded[pk].facts, coded[pk]) for pk in filings if pk in coded}
    others = [pk for pk in filings if pk not in known]
    return known | _worked_out(collection, others) if others else known


def _worked_out(collection: int, filings: Sequence[int]) -> dict[int, Subject]:
    """Return these vouchers. One that has been handed over is taken as its latest amendment states it."""
    versions = Version.objects.filter(filing__in=filings).order_by("filing_id", "-number").distinct("filing_id")
    frozen = {version.filing_id: Snapshot.loads(version.content) for version in versions if version.content}
    if policy := current.policy_if_on(collection):
        codings = current.Coder(policy).code(filings, frozen)
        return {pk: Subject(coding.facts, coding) for pk, coding in codings.items()}
    rows = voucher_facts.current_snapshots([pk for pk in filings if pk not in frozen]) | frozen
    return {pk: Subject(facts, None) for pk, facts in voucher_facts.gather(collection, rows).items()}


def _plain(code: str) -> str:
    return keys.of_code(code).lstrip("0")
