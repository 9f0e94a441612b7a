"""Filings with the text and values that a test wants, stored as the pipeline would but with no appliance."""

from django.db import transaction
from django.utils import timezone

from documents.appliances.results import PageReading
from documents.models import Document, Job, Transcript
from extraction import schemas
from extraction.findings import JudgedValue
from extraction.models import Value
from extraction.records import settlement
from tests.support import deliver, text_pdf


def filed(collection, *pages, file_name="a.pdf", schema="invoice", doubted=(), user=None, **fields):
    """A list field is a list of values or of dicts. The fields in `doubted` are not accepted."""
    pages = pages or (f"{file_name} {fields}",)
    content = text_pdf(*pages)
    filing = deliver(content, collection, file_name, user=user).filing
    with transaction.atomic():
        document = Document.lock(filing.document_id)
        document.jobs.for_machines().update(status=Job.Status.DONE)
        document.page_count, filing.awaits_record = len(pages), False
        document.save()
        filing.save()
        record = filing.records.create(
            is_current=True, first_page=1, last_page=len(pages), schema=schema, confidence=1, started_at=timezone.now()
        )
        for number, text in enumerate(pages, 1):
            page = document.pages.create(number=number)
            reading = PageReading(status="ok", source="text_layer", markdown=text)
            (transcript := Transcript.of(reading, page=page, appliance="parser", model="test")).save()
            record.transcripts.add(transcript)
        for field, row, column, value in _cells(fields):
            verdict = {"confidence": 0.5, "accepted": False, "doubt": "faint"} if field in doubted else {}
            place = {"field": field, "row": row, "column": column, "page": 1, "box": (0.1, 0.1, 0.2, 0.2)}
            judged = JudgedValue(value=value, quote=value, **place, **{"confidence": 1, "accepted": True} | verdict)
            Value.insert(record, schemas.named(schema), [judged])
        settlement.settle(filing)
    filing.document.refresh_from_db()
    return filing


def _cells(fields):
    for field, given in fields.items():
        for row, item in enumerate(given) if isinstance(given, list) else [(None, given)]:
            for column, value in (item if isinstance(item, dict) else {"": item}).items():
                yield field, row, column, value
