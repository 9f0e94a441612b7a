"""Known bytes that arrive again with another `schema`, and retyping after a reading has died."""

import io

import pytest

from booking.handovers.making import hand_over
from documents.jobs import queue
from documents.models import Job
from documents.pipeline import steps
from documents.pipeline.ingest import Delivery, ingest
from documents.storage.files import opened
from extraction.findings import Finding
from extraction.records.corrections import correct
from tests.booking.vouchers import invoice
from tests.support import work


def send_again(filing, schema, user=None, channel="api"):
    with opened(filing.document_id) as original:
        ingest(io.BytesIO(original.read()), Delivery(filing.collection, channel, "a.pdf", user=user, schema=schema))
    filing.refresh_from_db()
    return filing.status, filing.schema


@pytest.mark.parametrize("channel", ["folder", "mail"])
def test_a_channel_without_a_person_retypes_nothing(inbox, channel):
    assert send_again(invoice(inbox), "receipt", channel=channel) == ("accepted", "")


def test_only_a_reviewer_or_administrator_who_names_another_schema_retypes(inbox, member):
    filing, reviewer = invoice(inbox), member("reviewer")
    assert send_again(filing, "receipt", member("uploader")) == ("accepted", "")
    assert send_again(filing, "invoice", reviewer) == ("accepted", "")
    assert send_again(filing, "receipt", reviewer) == ("processing", "receipt")
    assert send_again(filing, "contract", channel="command") == ("processing", "contract")
    first = filing.acts.earliest("pk")
    assert (first.kind, first.facts) == ("reclassified", {"old_schema": "invoice", "new_schema": "receipt"})


def test_a_corrected_or_handed_over_filing_keeps_its_type(inbox, member):
    administrator, handed_over = member("admin"), invoice(inbox)
    hand_over(inbox)
    corrected = invoice(inbox, invoice_number="7")
    correct(corrected, [Finding(field="order_number", value="A-1")], user=administrator)
    assert send_again(handed_over, "receipt", administrator) == ("accepted", "")
    assert send_again(corrected, "receipt", administrator) == ("accepted", "invoice")


def test_retyping_after_a_dead_reading_uses_the_earlier_one(inbox):
    filing = invoice(inbox)
    steps.reprocess(filing, read=True)
    filing.document.jobs.reading().open().update(status=Job.Status.DEAD)
    steps.restart(filing, schema="contract")
    steps.advance(filing.document, priority=queue.URGENT)
    work()
    filing.refresh_from_db()
    assert (filing.status != "processing", filing.records.get(is_current=True).schema) == (True, "contract")
