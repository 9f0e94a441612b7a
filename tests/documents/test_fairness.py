"""A bulk import does not starve a single upload."""

import io
import zipfile

import pytest
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from documents.extension_points import handler_of
from documents.jobs import queue
from documents.models import Filing, Job
from documents.pipeline.ingest import FEW_A_MINUTE, Delivery, ingest
from documents.pipeline.unpack import LARGE_CONTAINER
from tests.support import sha256, text_pdf

BULK = LARGE_CONTAINER + 5


def note(number):
    return text_pdf(f"A note about garden party number {number}.")


def work_one():
    job = queue.claim(list(settings.JOB_TYPES), worker=0)
    handler_of(job)(job)


def finished_up_to(content):
    while Filing.objects.get(document=sha256(content)).status == "processing":
        work_one()
    return Filing.objects.exclude(status__in=["processing", "split"]).count()


@pytest.fixture
def upload(client, member):
    client.force_login(member("reviewer"))

    def post(content):
        form = {"collection": "inbox", "file": SimpleUploadedFile("a.pdf", content)}
        assert client.post(reverse("upload"), form).status_code == 200
        return content

    return post


@pytest.mark.parametrize(
    ("channel", "priority"),
    [("command", queue.NORMAL), ("folder", queue.NORMAL), ("mail", queue.NORMAL), ("api", queue.URGENT)],
)
def test_a_clerks_upload_passes_a_bulk_import(inbox, upload, channel, priority):
    for number in range(BULK):
        ingest(io.BytesIO(note(number)), Delivery(inbox, channel, "a.pdf", priority=priority))
    assert finished_up_to(upload(note("x"))) <= FEW_A_MINUTE + 1


def test_so_does_another_senders_single_file_through_the_api(inbox, member):
    importer, clerk, single = member("uploader"), member("reviewer"), note("x")
    for number in range(BULK):
        ingest(io.BytesIO(note(number)), Delivery(inbox, "api", "a.pdf", user=importer))
    ingest(io.BytesIO(single), Delivery(inbox, "api", "a.pdf", user=clerk))
    assert finished_up_to(single) <= FEW_A_MINUTE + 1


def test_uploading_a_file_that_waits_in_a_bulk_import_moves_it_to_the_front(inbox, upload):
    notes = [note(number) for number in range(BULK)]
    for content in notes:
        ingest(io.BytesIO(content), Delivery(inbox, "command", "a.pdf"))
    assert finished_up_to(upload(notes[-1])) == 1


def test_the_parts_of_a_large_zip_are_bulk_work_even_from_a_clerk(inbox, upload):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for number in range(BULK):
            archive.writestr(f"{number}.pdf", note(number))
    upload(packed.getvalue())
    work_one()
    assert Job.objects.filter(type="render", priority__lt=queue.NORMAL).count() == BULK
