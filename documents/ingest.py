"""The way in for every channel: bytes become a document, a filing and an arrival, or a refusal."""

import hashlib
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction

from documents import files, locks, pipeline, queue, status
from documents.appliances.media import HEAD_BYTES, media_type
from documents.appliances.results import storable
from documents.models import Arrival, Collection, Document, Filing

CHUNK_BYTES = 2**20
UNSUPPORTED = "it is not a PDF, an image (PNG, JPEG, TIFF, WebP, HEIC) or an e-invoice in XML"


@dataclass(frozen=True)
class Delivery:
    """What a channel knows about the bytes it brings."""

    collection: Collection
    channel: str
    file_name: str
    sender: str = ""
    user: User | None = None
    schema: str = ""
    priority: int = queue.NORMAL

    def arrival(self, *, sha256: str = "", filing: Filing | None = None, refusal: str = "") -> Arrival:
        return Arrival.objects.create(
            filing=filing,
            collection=self.collection,
            sha256=sha256,
            channel=self.channel,
            file_name=storable(self.file_name),
            sender=storable(self.sender),
            user=self.user,
            refusal=refusal,
        )


def ingest(source: IO[bytes], delivery: Delivery) -> Arrival:
    """When this returns, the bytes are on disk and the row is committed."""
    # A copy, so that what is hashed is what is stored even if the source changes. It has no name on disk.
    with tempfile.SpooledTemporaryFile(16 * CHUNK_BYTES, dir=settings.SCRATCH) as copy:
        digest = hashlib.sha256()
        while chunk := source.read(CHUNK_BYTES):
            if copy.tell() + len(chunk) > settings.MAX_FILE_BYTES:
                return _refuse_as_too_large(delivery)
            digest.update(chunk)
            copy.write(chunk)
        sha256, size = digest.hexdigest(), copy.tell()
        copy.seek(0)
        kind = media_type(copy.read(HEAD_BYTES))
        if not kind:
            return delivery.arrival(sha256=sha256, refusal=UNSUPPORTED if size else "the file is empty")
        with transaction.atomic():
            locks.hold_until_commit(sha256)
            document = Document.lock(sha256)
            if not document:
                files.store(sha256, files.ORIGINAL, copy)
                document = Document.objects.create(sha256=sha256, media_type=kind, size=size)
            return delivery.arrival(sha256=sha256, filing=_file(document, delivery))


def ingest_path(path: Path, delivery: Delivery) -> Arrival:
    try:
        if path.exists() and not path.is_file() and not path.is_dir():
            return delivery.arrival(refusal="it is not a regular file")
        if path.stat().st_size > settings.MAX_FILE_BYTES:
            return _refuse_as_too_large(delivery)
        source = path.open("rb")
    except OSError as error:
        return delivery.arrival(refusal=f"it cannot be opened: {error.strerror}")
    with source:
        return ingest(source, delivery)


def _refuse_as_too_large(delivery: Delivery) -> Arrival:
    return delivery.arrival(refusal=f"it is larger than the limit of {settings.MAX_FILE_BYTES // 2**20} MB")


def _file(document: Document, delivery: Delivery) -> Filing:
    filing = document.filings.filter(collection=delivery.collection).first()
    if not filing:
        schema = delivery.schema or delivery.collection.default_schema
        filing = document.filings.create(collection=delivery.collection, schema=schema)
        status.append_event(filing, filing.status, user=delivery.user)
    elif delivery.schema and delivery.schema != filing.schema:
        pipeline.restart(filing, schema=delivery.schema, user=delivery.user)
    for job in document.jobs.dead().filter(trial=""):  # Sending it again is how most people ask for a retry.
        queue.retry(job)
        pipeline.adopt_stranded_jobs()
    pipeline.advance(document, priority=delivery.priority)
    return filing
