"""The twenty documents that `benchmarks.corpus` copies, taken through every feature as people would take them."""

import io
import itertools
import uuid
from collections.abc import Iterator

import pymupdf
from django.conf import settings
from django.contrib.auth.models import Group, User

from booking.approvals import actions as approving
from booking.approvals import progress
from booking.coding import actions as coding
from booking.coding.current import codings_of
from booking.coding.splits import Choice
from booking.handovers import making
from booking.master_data import policies
from booking.master_data.supplier_list import Listed
from booking.models import VoucherKeys
from booking.orders import actions as ordering
from booking.orders import bills, matching
from booking.rules.vouchers import Voucher
from documents.extension_points import handler_of
from documents.jobs import appliance_pool, queue
from documents.models import Collection, Filing
from documents.pipeline.ingest import Delivery, ingest
from extraction import doubts
from extraction.checks import failed_checks
from extraction.findings import Finding
from extraction.models import Record, Value
from extraction.records import settlement
from extraction.stored_types import editing
from extraction.training.generator import generate
from privacy.models import Retention
from prompts.catalog import load_schema
from prompts.declared.definition import DeclaredField, Definition
from review import decisions

INVOICES, RECEIPTS, IN_REVIEW, SETTLED = 16, 2, 2, 2
ACCOUNT, APPROVED_ABOVE, FIRST_CREDITOR = "4930", 1000, 70_000
OWN_TYPE, APPROVER = "certificate", "approver"
CONTRACT = """Service Agreement

This Agreement is made on 1 March 2024 by and between Lindenhof Office Supplies GmbH and
Harbourlight Logistics GmbH. The initial term of this Agreement is two years from that date.
It renews automatically for successive periods of one year, unless either party gives three
months' notice before the end of the term. This Agreement is governed by the laws of Germany."""
REMINDER = """Lindenhof Office Supplies GmbH
Werftstrasse 12, 20457 Hamburg

Harbourlight Logistics GmbH
Erika Wiesengrund
Speicherweg 8, 28217 Bremen

Payment reminder
Date: 20 April 2026
Invoice number: INV-2026-0142

Dear Ms Wiesengrund,
our invoice is overdue. Please pay it by 30 April 2026."""


def make_seeds() -> list[Filing]:
    """Process the documents. Two stay in review, a clerk settles two, and all accepted vouchers are handed over."""
    inbox, clerk = Collection.objects.get(name="inbox"), User.objects.create_user("clerk")
    editing.save(OWN_TYPE, Definition(fields=[DeclaredField(name="holder")]), publish=True, user=None)
    Retention.objects.create(collection=inbox)  # With that decided, what has been handed over can be erased.
    for number, (schema, content) in enumerate(_files()):
        ingest(io.BytesIO(content), Delivery(inbox, "folder", f"{schema}-{number}.pdf", schema=schema))
    with appliance_pool.running():
        while job := queue.claim(list(settings.JOB_TYPES), worker=0):
            handler_of(job)(job)
    filings = list(Filing.objects.order_by("pk"))
    _review(filings, clerk)
    _order(inbox, clerk)
    _code(inbox, clerk)
    _approve(inbox)
    handover = making.hand_over(inbox)
    assert handover and handover.size == INVOICES + RECEIPTS - IN_REVIEW, "a seed is kept back"
    return filings


def _files() -> Iterator[tuple[str, bytes]]:
    for schema, count in (("invoice", INVOICES), ("receipt", RECEIPTS)):
        samples = (generate(schema, seed, scanned=False) for seed in itertools.count())
        domestic = (one for one in samples if (one.kind, one.language, one.fields["currency"]) == (schema, "de", "EUR"))
        yield from ((schema, sample.pdf()) for sample in itertools.islice(domestic, count))
    for schema, text in (("contract", CONTRACT), ("letter", REMINDER)):
        with pymupdf.open() as pdf:
            pdf.new_page().insert_text((56, 72), text)
            yield schema, pdf.tobytes()


def _review(filings: list[Filing], clerk: User) -> None:
    Value.objects.update(accepted=True, doubt="")
    for record in Record.objects.all():  # Whatever the extractor made of them, only the doubt below is left.
        values = [value.judged() for value in record.values.all()]
        for check in failed_checks(load_schema(settings.SCHEMAS[record.schema]), values):
            record.values.filter(field=check.fields[-1]).delete()
    Record.objects.update(problems=[])
    doubtful = Value.objects.filter(record__filing__in=filings[: IN_REVIEW + SETTLED], field="issue_date")
    doubtful.update(accepted=False, doubt=doubts.UNSURE)
    for filing in filings:
        settlement.settle(filing)
        filing.outcome.doubted = filing.status == Filing.Status.REVIEW
        filing.outcome.save()
    for filing in filings[IN_REVIEW : IN_REVIEW + SETTLED]:
        sitting = decisions.Sitting(filing, clerk, decisions.version_of(filing), uuid.uuid4(), seconds=6)
        decisions.save(sitting, [Finding(**dict(doubtful.get(record__filing=filing).judged()))])


def _order(inbox: Collection, clerk: User) -> None:
    """List the sellers, and load an order for each invoice that names one. The clerk releases those that differ."""
    in_review = list(Filing.objects.filter(status=Filing.Status.REVIEW).values_list("pk", flat=True))
    vouchers = VoucherKeys.objects.order_by("pk")
    listed = {
        str(FIRST_CREDITOR + place): Listed({keys.name}, ibans={keys.iban} - {""}, account=ACCOUNT)
        for place, keys in enumerate(vouchers)
    }
    policies.replace_suppliers(inbox, listed)
    rows = ["Order number;Creditor number;Description;Quantity;Unit price"]
    for keys in vouchers.all():
        values = list(keys.filing.records.get().current_values.all())
        for number in (value.value for value in values if value.field == bills.ORDER_NUMBER and value.value):
            for line in (line for line in bills.bill_of(keys, values).lines if line.amount > 0):
                price = f"{abs(line.price_paid or line.amount):.4f}"
                rows.append(f'{number};{keys.creditor_number};"{line.description}";{abs(line.quantity or 1)};{price}')
    ordering.load_orders(inbox, io.BytesIO("\n".join(rows).encode()))
    for filing in Filing.objects.filter(order_match__is_clear=False).exclude(pk__in=in_review):
        match = matching.match_of(Voucher(filing, filing.records.get()))
        assert match
        ordering.release(filing, "Agreed by phone.", seen=match.digest, user=clerk)


def _code(inbox: Collection, clerk: User) -> None:
    """Switch coding on. A clerk codes what was settled, and what the supplier list leaves open."""
    policies.change(inbox, {"chart": "SKR03", "consultant_number": 1001, "client_number": 1})
    accepted = Filing.objects.filter(status=Filing.Status.ACCEPTED).in_bulk()
    for pk, proposed in codings_of(inbox.pk, list(accepted)).items():
        if proposed.reason or accepted[pk].acts.exists():
            tax = next((share.tax for share in proposed.shares if share.doubt), "")
            coding.code(accepted[pk], [Choice(account=ACCOUNT, tax=tax)], user=clerk)


def _approve(inbox: Collection) -> None:
    approver = User.objects.create_user(APPROVER)
    approver.groups.add(Group.objects.get(name="approver"))
    inbox.approval_rules.create(above=APPROVED_ABOVE).approvers.add(approver)
    for waiting in progress.to_be_decided_by(approver):
        approving.answer(waiting.filing, agrees=True, seen=waiting.subject.digest, user=approver)
