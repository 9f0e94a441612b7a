"""Filings with just the doubts that a test needs, whatever the extractor would make of them."""

import itertools

from django.db import connection
from django.utils import timezone

from documents.jobs import queue
from documents.models import Job, Transcript
from documents.pipeline import inspection, routing
from extraction import doubts
from extraction.assessment import Conclusion
from extraction.evidence import Evidence
from extraction.findings import Extraction, JudgedValue
from extraction.records import settlement
from extraction.training.generator.sample import sample_invoice
from tests.support import deliver

PRINTED = {  # What the sample invoice says, and how.
    "invoice_number": ("INV-2026-0142", "INV-2026-0142"),
    "issue_date": ("2026-03-16", "16 March 2026"),
    "due_date": ("2026-04-15", "15 April 2026"),
    "currency": ("EUR", "€"),
    "seller_name": ("Lindenhof Office Supplies GmbH", "Lindenhof Office Supplies GmbH"),
    "buyer_name": ("Harbourlight Logistics GmbH", "Harbourlight Logistics GmbH"),
    "iban": ("DE89370400440532013000", "DE89 3704 0044 0532 0130 00"),
    "net_total": ("1700.00", "1,700.00"),
    "tax_total": ("323.00", "323.00"),
    "gross_total": ("2023.00", "2,023.00"),
}
ROWS = [("Oak desk, 160 x 80 cm", "840.00"), ("Ergonomic office chair", "740.00"), ("Delivery and assembly", "120.00")]
SAMPLE = sample_invoice()
_copies = itertools.count()


def opened(collection, content, file_name="invoice.pdf"):
    """A filing whose text layer has been read, and nothing more."""
    filing = deliver(content, collection, file_name).filing
    while job := queue.claim(["render"], worker=0):
        inspection.inspect_document(job)
    Job.objects.for_machines().open().delete()
    filing.refresh_from_db()
    return filing


def invoice(collection, *doubted, file_name="invoice.pdf", problems=(), content=None, **misread):
    """The sample invoice, with doubts about the fields named, and wrong values in those given."""
    copy = next(_copies)
    filing = opened(collection, content or SAMPLE + b"%%%d\n" % copy, file_name)
    # A copy has a number of its own, or it would be held as a duplicate.
    said = PRINTED if content else PRINTED | {"invoice_number": (f"INV-{copy}", "INV-2026-0142")}
    evidence = Evidence([transcript.reading() for transcript in Transcript.objects.current(filing)])

    def judged(field, value, quote, **place):
        span = next(iter(evidence.find(quote)), None)
        doubt = doubts.UNSURE if field in (*doubted, *misread) else ""
        found = {"quote": span.text, "page": span.page, "box": span.box} if span else {}
        alternatives = [{"value": value, **found}] if field in misread else []
        verdict = {"accepted": not doubt, "doubt": doubt, "confidence": 0.5 if doubt else 0.99}
        return JudgedValue(
            field=field, value=misread.get(field, value), alternatives=alternatives, **found, **place, **verdict
        )

    values = [judged(field, *printed) for field, printed in said.items()]
    for row, cells in enumerate(ROWS):
        columns = zip(["description", "amount"], cells, strict=True)
        values += [judged("line_items", text, text, row=row, column=column) for column, text in columns]
    return concluded(filing, "invoice", values, problems)


def concluded(filing, schema, values=(), problems=()):
    conclusion = Conclusion("test", Extraction(model="test", schema_name=schema), list(values), list(problems))
    route = routing.route_for(routing.Traits(filing.collection.name, 1, schema))
    transcripts = list(Transcript.objects.current(filing))
    settlement.store(filing, conclusion, transcripts, route=route, is_trial=False, started_at=timezone.now())
    settlement.settle(filing)
    return filing


def query(sql):
    with connection.cursor() as cursor:
        cursor.execute(sql)
        return cursor.fetchall()


def corrections(filing):
    return {str(correction): correction.value for correction in filing.corrections.filter(in_force=True)}
