import os
import threading
from concurrent.futures import ThreadPoolExecutor

import pymupdf
import pytest
from django.db import connection

from documents.models import Arrival, Collection, Document, Event, Job, Transcript
from documents.pipeline.ingest import Delivery, ingest_path
from documents.storage import files
from tests.support import deliver, processed, scan_of, sha256, text_pdf, work

LETTER = "Dear neighbour,\nthe garden party moves to the orchard.\nBring a blanket."


@pytest.mark.parametrize(("image_format", "pages"), [("PNG", 1), ("JPEG", 1), ("TIFF", 2)])
def test_images_are_typed_by_their_bytes_and_read(inbox, image_format, pages):
    filing = processed(scan_of(text_pdf(*[LETTER] * pages), image_format), inbox, "misnamed.pdf")
    assert Document.objects.values_list("media_type", "page_count").get() == (f"image/{image_format.lower()}", pages)
    assert ["orchard" in t.markdown for t in Transcript.objects.current(filing)] == [True] * pages


def test_text_layer_or_ocr_is_chosen_page_by_page(inbox):
    with pymupdf.open(stream=text_pdf(LETTER, LETTER)) as pdf:
        page = pdf.new_page(1)
        page.insert_image(page.rect, stream=scan_of(text_pdf(LETTER), "JPEG"))
        filing = processed(pdf.tobytes(), inbox)
    assert [t.source for t in Transcript.objects.current(filing)] == ["text_layer", "ocr", "text_layer"]
    assert filing.records.get().transcripts.count() == 3


def test_a_long_document_has_every_page_once_and_in_order(inbox):
    filing = processed(text_pdf(*(f"This is sheet number {number}" for number in range(1, 121))), inbox)
    assert [t.markdown.split()[-1] for t in Transcript.objects.current(filing)] == [str(n) for n in range(1, 121)]
    assert filing.records.get().last_page == 120


def test_the_same_bytes_at_the_same_moment_are_one_document_read_once(inbox):
    content, together = text_pdf(LETTER), threading.Barrier(4)

    def send(number):
        together.wait()
        deliver(content, inbox, f"copy {number}")
        connection.close()

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(send, range(4)))
    work()
    assert Document.objects.get().filings.get().arrivals.count() == 4
    assert sorted(Job.objects.for_machines().values_list("type", flat=True)) == ["extract", "render"]
    with files.local(sha256(content)) as stored:
        assert stored.read_bytes() == content


def test_a_second_collection_gets_its_own_record_from_the_same_reading(inbox):
    content = text_pdf(LETTER)
    first = processed(content, inbox)
    second = processed(content, Collection.objects.create(name="legal", default_schema="contract"))
    assert Transcript.objects.count() == 1
    assert (first.records.get().schema, second.records.get().schema) == ("letter", "contract")


def test_every_change_of_status_leaves_an_event(inbox):
    filing = processed(text_pdf(LETTER), inbox)
    events = Event.objects.filter(filing_id=filing.pk).order_by("pk")
    assert list(events.values_list("kind", flat=True)) == ["processing", "accepted"]


@pytest.mark.parametrize(("content", "cause"), [(b"", "empty"), (b"plain words", "not a PDF")])
def test_what_is_no_document_is_refused_with_its_cause(inbox, content, cause):
    assert cause in deliver(content, inbox).refusal
    assert Arrival.objects.get().sha256 == sha256(content)
    assert not Document.objects.exists()


def test_a_file_that_can_never_be_read_is_refused_without_a_retry(inbox):
    with pymupdf.open(stream=text_pdf(LETTER)) as pdf:
        locked = pdf.tobytes(encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="sesame")
    filing = processed(locked, inbox)
    assert (filing.status, "password" in filing.reason) == ("refused", True)
    assert processed(locked, Collection.objects.create(name="other")).reason == filing.reason
    assert list(Job.objects.values_list("status", "attempts")) == [("done", 1)]


def test_a_file_past_the_size_limit_is_refused(inbox, settings):
    settings.MAX_FILE_BYTES = 2**20
    assert "limit of 1 MB" in deliver(b"%PDF-1.7" + bytes(2**20), inbox).refusal


def test_paths_that_are_no_files_are_refused(inbox, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    refusals = [ingest_path(tmp_path / name, Delivery(inbox, "test", name)).refusal for name in ("pipe", "gone")]
    assert refusals == ["it is not a regular file", "it cannot be opened: No such file or directory"]


def test_a_name_that_postgres_cannot_store_is_mended(inbox):
    assert deliver(text_pdf(LETTER), inbox, "caf\udce9\x00.pdf").file_name == "caf\ufffd\ufffd.pdf"
