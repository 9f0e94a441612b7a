"""Gathers what coding needs to know of vouchers, for many at a time."""

import datetime
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple

from booking import snapshots
from booking.coding.charts import BASE_CURRENCY, HOME_COUNTRY, WORDS
from booking.models import Deduction, Supplier, VoucherKeys
from booking.snapshots import Row, Snapshot
from extraction import schemas
from extraction.models import CurrentValue, Record
from prompts.booking import BookingRules, rules_of


class BilledLine(NamedTuple):
    position: int
    description: str
    amount: Decimal
    rate: Decimal | None


class StatedTax(NamedTuple):
    rate: Decimal | None
    net: Decimal | None
    tax: Decimal | None
    category: str | None


@dataclass
class VoucherFacts:
    """A voucher's accepted values. Its amounts are turned so that the total is not negative, and `sign` says how."""

    keys: VoucherKeys
    snapshot: Snapshot
    rules: BookingRules
    supplier: Supplier | None
    has_deductions: bool
    categories_read: set[str]  # Of its tax lines, even where those are in doubt.
    mentions: set[str]  # `import_vat` and `insurance_tax`, if its text names them.

    @cached_property
    def sign(self) -> int:
        return -1 if (self.snapshot.signed_total or 0) < 0 else 1

    @cached_property
    def total(self) -> Decimal | None:
        return self._turned(self.snapshot.signed_total)

    @property
    def tax_total(self) -> Decimal | None:
        return self._amount(self.snapshot.row, self.rules.coding.tax)

    @property
    def date(self) -> datetime.date | None:
        return self.snapshot.part("date")

    @property
    def due_date(self) -> datetime.date | None:
        """The printed due date, or else the one that the supplier list's terms give."""
        printed = self.snapshot.row.get(self.rules.coding.due_date)
        days = self.supplier.payment_days if self.supplier and self.sign > 0 else None
        return printed or (self.date + datetime.timedelta(days) if self.date and days is not None else None)

    @property
    def currency(self) -> str:
        return self.snapshot.part("currency") or (BASE_CURRENCY if self.country in ("", HOME_COUNTRY) else "")

    @property
    def vat_id(self) -> str:
        listed = self.supplier.vat_ids if self.supplier else []
        return self.keys.vat_id or (listed[0] if len(listed) == 1 else "")

    @property
    def country(self) -> str:
        """The seller's country by its VAT id, or else by its IBAN. Empty: neither tells."""
        return next((code[:2] for code in (self.vat_id, self.keys.iban) if code[:2].isalpha()), "")

    @property
    def seller(self) -> str:
        """What the vouchers of one seller share: the creditor number, or else the name's key."""
        return self.keys.creditor_number or self.keys.name

    @property
    def involves_prepayment(self) -> bool:
        is_partly_prepaid = 0 < abs(self.snapshot.part("prepaid") or 0) < abs(self.snapshot.part("total") or 0)
        return self.keys.kind == VoucherKeys.Kind.PREPAYMENT or self.has_deductions or is_partly_prepaid

    @property
    def tax_lines(self) -> list[StatedTax]:
        rows = self.snapshot.lists.get(self.rules.coding.tax_lines, [])
        return [
            StatedTax(row.get("rate"), self._amount(row, "net"), self._amount(row, "tax"), row.get("category"))
            for row in rows
        ]

    @cached_property
    def lines(self) -> list[BilledLine]:
        rows = self.snapshot.lists.get(self.rules.coding.lines, [])
        amounts = ((row, self._amount(row, "amount")) for row in rows)
        return [
            BilledLine(row["position"], row.get("description") or "", amount, row.get("tax_rate"))
            for row, amount in amounts
            if amount
        ]

    def _amount(self, row: Row, name: str) -> Decimal | None:
        return self._turned(row.get(f"signed_{name}", row.get(name)))

    def _turned(self, amount: Any) -> Decimal | None:
        return None if amount is None else amount * self.sign


def current_snapshots(filings: Sequence[int]) -> dict[int, Snapshot]:
    names = Record.objects.filter(filing__in=filings, is_current=True).values_list("schema", flat=True).distinct()
    return {pk: rows for name in names for pk, rows in snapshots.take(schemas.named(name), filings).items()}


def gather(collection: int, rows: Mapping[int, Snapshot]) -> dict[int, VoucherFacts]:
    """Return the facts of those of these filings that are vouchers, with their values as in `rows`."""
    all_keys = VoucherKeys.objects.in_bulk(list(rows))
    numbers = {keys.creditor_number for keys in all_keys.values()}
    suppliers = {
        s.creditor_number: s for s in Supplier.objects.filter(collection=collection, creditor_number__in=numbers)
    }
    deducting = set(Deduction.objects.filter(filing__in=list(rows)).values_list("filing", flat=True))
    records = Record.objects.filter(filing__in=list(rows), is_current=True)
    filing_of = dict(records.values_list("pk", "filing"))
    categories, mentions = defaultdict(set), defaultdict(set)
    read = CurrentValue.objects.filter(record__in=list(filing_of), column="category").exclude(value=None)
    for record, category in read.values_list("record", "value"):
        categories[filing_of[record]].add(str(category))
    for tax in ("import_vat", "insurance_tax"):
        for filing in records.filter(transcripts__markdown__iregex=WORDS[tax]).values_list("filing", flat=True):
            mentions[filing].add(tax)
    facts, rules_by_name = {}, {name: rules_of(schemas.named(name)) for name in {row.schema for row in rows.values()}}
    for pk, keys in all_keys.items():
        if rules := rules_by_name[rows[pk].schema]:
            supplier = suppliers.get(keys.creditor_number or "")
            facts[pk] = VoucherFacts(keys, rows[pk], rules, supplier, pk in deducting, categories[pk], mentions[pk])
    return facts
