"""Makes the bookings of a hand-over, and states them as a plain journal."""

import datetime
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from typing import Any

from booking import keys
from booking.coding.charts import in_cents, input_vat
from booking.coding.current import VoucherCoding
from booking.coding.splits import apportion
from booking.handovers.journal_view import STATED
from booking.models import Coding, Handover, Item, JournalLine, Policy
from booking.snapshots import Row

COLUMNS = ["voucher_id", *STATED, "debit_account", "credit_account", "sha256"]
# An amendment that changes none of these makes no booking.
_BOOKED = [name for name in STATED if name not in ("is_reversal", "booking_date")]


def booked_at(collection: int, destination: str, filings: Iterable[int]) -> dict[int, list[JournalLine]]:
    """Return the bookings that stand at a destination for each of these vouchers.

    One is missing if it went there without bookings, or if a restore has lost them. It cannot be reversed then.
    """
    sent = Item.objects.filter(destination=destination, version__filing__in=list(filings))
    by_filing = sent.filter(handover__collection=collection).order_by("version_number")
    is_booked = dict(by_filing.values_list("version__filing", "is_booked"))
    standing: dict[int, list[JournalLine]] = {pk: [] for pk in is_booked if is_booked[pk]}
    for line in JournalLine.objects.filter(filing__in=list(standing), item__destination=destination).order_by("pk"):
        if line.is_reversal:
            standing[line.filing_id].clear()
        else:
            standing[line.filing_id].append(line)
    return standing


def book(
    handover: Handover,
    items: Mapping[int, Item],
    codings: Mapping[int, VoucherCoding],
    standing: Mapping[int, list[JournalLine]],
) -> None:
    """Store the bookings of each filing's last item: reversals of those that stand, then new ones."""
    policy = Policy.objects.filter(collection=handover.collection_id).first() or Policy()
    lines: list[JournalLine] = []
    booked = []
    for filing, item in items.items():
        coding = codings.get(filing)
        if not coding and (item.digest or filing not in standing):
            continue
        booked.append(item.pk)
        old, new = standing.get(filing, []), _lines_of(coding) if coding else []
        if list(map(_compared, old)) != list(map(_compared, new)):
            for line in (*map(_reversal, old), *new):
                line.item, line.booking_date = item, _first_open(line.booking_date, policy)
                lines.append(line)
    _introduce_creditors(handover, lines, codings)
    JournalLine.objects.bulk_create(lines, batch_size=1000)
    Item.objects.filter(pk__in=booked).update(is_booked=True)
    _keep([coding for pk, coding in codings.items() if pk in items and coding.splits and not coding.is_stored])


def as_row(line: JournalLine, sha256: str) -> Row:
    sides = (line.account, line.creditor_number) if line.amount > 0 else (line.creditor_number, line.account)
    values = [keys.voucher_id(sha256), *(getattr(line, name) for name in STATED), *sides, sha256]
    return dict(zip(COLUMNS, values, strict=True))


def _lines_of(coding: VoucherCoding) -> list[JournalLine]:
    facts, rate = coding.facts, coding.exchange_rate
    amounts = [in_cents(split.amount * facts.sign) for split in coding.splits]
    if not amounts or not facts.date:
        return []
    total = sum(amounts)
    if rate:
        in_euros = apportion(in_cents(total / rate), amounts) if total else [in_cents(each / rate) for each in amounts]
    else:
        in_euros = amounts
    return [
        JournalLine(
            filing_id=facts.keys.pk,
            booking_date=facts.date,
            voucher_date=facts.date,
            due_date=facts.due_date,
            voucher_number=facts.snapshot.part("number") or "",
            seller_name=facts.snapshot.part("seller_name") or "",
            seller_vat_id=facts.vat_id,
            creditor_number=coding.creditor_number,
            account=split.account,
            cost_centre=split.cost_centre,
            tax=split.tax,
            tax_key=coding.chart.tax_key(split.account, split.tax),
            amount=amount,
            input_vat=input_vat(amount, split.tax) + 0,  # Without a minus before zero.
            currency=facts.currency,
            exchange_rate=rate,
            amount_in_euros=euros,
        )
        for split, amount, euros in zip(coding.splits, amounts, in_euros, strict=True)
    ]


def _compared(line: JournalLine) -> list[Any]:
    return [getattr(line, name) for name in _BOOKED]


def _reversal(line: JournalLine) -> JournalLine:
    turned = copy(line)
    turned.pk, turned.is_reversal, turned.new_creditor = None, True, None
    turned.amount, turned.input_vat, turned.amount_in_euros = -line.amount, -line.input_vat, -line.amount_in_euros
    return turned


def _first_open(day: datetime.date, policy: Policy) -> datetime.date:
    return max(day, policy.closed_until + datetime.timedelta(1)) if policy.closed_until else day


def _introduce_creditors(handover: Handover, lines: list[JournalLine], codings: Mapping[int, VoucherCoding]) -> None:
    """Attach each supplier that a clerk has added to its first booking at this destination."""
    suppliers = (coding.facts.supplier for coding in codings.values())
    added = {supplier.creditor_number: supplier for supplier in suppliers if supplier and supplier.is_added}
    earlier = JournalLine.objects.filter(
        creditor_number__in=list(added),
        item__destination=handover.destination,
        item__handover__collection=handover.collection_id,
    )
    known = set(earlier.exclude(new_creditor=None).values_list("creditor_number", flat=True))
    for line in lines:
        if line.creditor_number not in known and (supplier := added.pop(line.creditor_number, None)):
            lists = {"name": supplier.printed_names, "vat_id": supplier.vat_ids, "iban": supplier.ibans}
            line.new_creditor = {name: next(iter(values), "") for name, values in lists.items()}


def _keep(codings: Sequence[VoucherCoding]) -> None:
    """Store the codings that leave, so that neither a new supplier list nor a later example changes them."""
    changing = ["source", "confidence", "creditor_number", "splits", "seller", "basis"]
    rows = [coding.stored() for coding in codings]
    Coding.objects.bulk_create(rows, 1000, update_conflicts=True, unique_fields=["filing"], update_fields=changing)
