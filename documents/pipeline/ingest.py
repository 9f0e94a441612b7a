"""The way in for every channel: bytes become a document, a filing and an arrival, or a refusal."""

import hashlib
import os
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

from django.conf import settings
from django.contrib.auth.models import User
from django.db import connection, transaction
from django.db.models import QuerySet

from documents import acts, extension_points, status
from documents.appliances import media
from documents.appliances.results import storable
from documents.extension_points import was_handed_over
from documents.jobs import queue
from documents.models import Arrival, Collection, Document, ErasureReceipt, Filing, Job
from documents.pipeline import steps
from documents.pipeline.reasons import CANNOT_BE_OPENED, EMPTY, ERASED, NOT_A_REGULAR_FILE, TOO_LARGE, UNSUPPORTED
from documents.roles import Action, may
from documents.storage import files
from runtime import locks
from runtime.compiled_queries import compiled_first, insert

CHUNK_BYTES = 2**20
MAIL_CHANNEL, COMMAND_CHANNEL = "mail", "command"
ONE_BY_ONE = ("api", "folder", MAIL_CHANNEL)  # These channels cannot say whether a file is one of many.
FEW_A_MINUTE = 3

# Counts what a sender delivered in the last minute. To stay quick in a bulk import, it reads only the newest arrivals.
_COUNT_RECENT_ARRIVALS = """SELECT count(*) FROM (SELECT * FROM arrivals ORDER BY id DESC LIMIT 200) newest
             WHERE channel = %s AND user_id IS NOT DISTINCT FROM %s AND parent_id IS NULL
             AND created_at > now() - interval '1 minute'"""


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
    parent: Arrival | None = None  # For a part: its container's arrival, and its place there.
    position: int = 0
    is_enclosure: bool = False

    def arrival(self, *, sha256: str = "", filing: Filing | None = None, refusal: str = "") -> Arrival:
        arrival = Arrival(
            filing=filing,
            collection=self.collection,
            sha256=sha256,
            channel=self.channel,
            file_name=storable(self.file_name),
            sender=storable(self.sender),
            user=self.user,
            refusal=refusal,
            parent=self.parent,
            position=self.position,
        )
        return insert(arrival)


def ingest(source: IO[bytes], delivery: Delivery, *, refusal: str = "") -> Arrival:
    """Store the bytes, record their arrival, and enqueue their first job.

    If `refusal` is given, record only the hash and that reason. The bytes are on disk before the row commits.
    """
    # A copy, so that what is hashed is what is stored even if the source changes. It has no name on disk.
    with tempfile.SpooledTemporaryFile(16 * CHUNK_BYTES, dir=str(settings.SCRATCH)) as copy:
        digest = hashlib.sha256()
        while chunk := source.read(CHUNK_BYTES):
            if copy.tell() + len(chunk) > settings.MAX_FILE_BYTES:
                return delivery.arrival(refusal=too_large(settings.MAX_FILE_BYTES))
            digest.update(chunk)
            copy.write(chunk)
        sha256, size = digest.hexdigest(), copy.tell()
        copy.seek(0)
        kind = media.media_type(copy.read(media.HEAD_BYTES))
        with transaction.atomic():
            locks.hold_until_commit(sha256)
            if _barring_receipt(delivery.collection.pk, sha256):
                return _refuse_as_erased(sha256, delivery)
            if refusal or not kind:
                return delivery.arrival(sha256=sha256, refusal=refusal or (UNSUPPORTED if size else EMPTY))
            document = Document.lock(sha256)
            is_new = not document
            if not document:
                files.store(sha256, files.ORIGINAL, copy)
                document = insert(
                    Document(sha256=sha256, media_type=kind, size=size, is_container=kind in media.PACKED)
                )
            filing = _file_in_collection(document, delivery, is_new=is_new)
            arrival = delivery.arrival(sha256=sha256, filing=filing)
            for listener in extension_points.new_text_listeners:
                listener(filing)
            return arrival


def ingest_path(path: Path, delivery: Delivery, *, refusal: str = "", follow: bool = True) -> Arrival:
    try:
        if path.exists() and not path.is_file() and not path.is_dir():
            return delivery.arrival(refusal=NOT_A_REGULAR_FILE)
        if path.stat().st_size > settings.MAX_FILE_BYTES:
            return delivery.arrival(refusal=too_large(settings.MAX_FILE_BYTES))
        source = open(path, "rb", opener=lambda name, flags: os.open(name, flags | (0 if follow else os.O_NOFOLLOW)))  # noqa: SIM115
    except OSError as error:
        return delivery.arrival(refusal=CANNOT_BE_OPENED.format(cause=str(error.strerror)))
    with source:
        return ingest(source, delivery, refusal=refusal)


def too_large(limit: int) -> str:
    return TOO_LARGE.format(megabytes=limit // 2**20)


@compiled_first
def _barring_receipt(collection: int, sha256: str) -> QuerySet[ErasureReceipt]:
    return ErasureReceipt.barring(collection).filter(sha256=sha256)


def _refuse_as_erased(sha256: str, delivery: Delivery) -> Arrival:
    """Record the refusal of erased bytes without file name or sender, which may be what had to be erased.

    The returned object has the file name, so that the caller can report it.
    """
    arrival = replace(delivery, file_name=sha256[:12], sender="").arrival(sha256=sha256, refusal=ERASED)
    arrival.file_name = storable(delivery.file_name)
    return arrival


def _file_in_collection(document: Document, delivery: Delivery, *, is_new: bool) -> Filing:
    priority = _priority(delivery)
    filing = None if is_new else document.filings.filter(collection=delivery.collection).first()
    if not filing:
        schema = "" if delivery.is_enclosure else delivery.schema or delivery.collection.default_schema
        filing = insert(
            Filing(document=document, collection=delivery.collection, schema=schema, is_enclosure=delivery.is_enclosure)
        )
        status.append_event(filing, filing.status, user=delivery.user)
    elif _retypes(delivery, filing):
        former = _schema_of(filing)
        acts.record(filing, acts.Kind.RECLASSIFIED, user=delivery.user, old_schema=former, new_schema=delivery.schema)
        steps.restart(filing, schema=delivery.schema, user=delivery.user)
    elif filing.status == status.Status.SPLIT:  # Its parts get an arrival each.
        steps.restart(filing, schema=filing.schema, user=delivery.user)
    if is_new:
        steps.begin(document, filing, priority=priority)
    else:
        _take_up_again(document, priority)
        steps.advance(document, priority=priority)
    return filing


def _retypes(delivery: Delivery, filing: Filing) -> bool:
    """Say whether sending known bytes changes their type. Whoever can run commands counts as an administrator."""
    if not delivery.schema or filing.is_restricted:
        return False
    is_allowed = may(delivery.user, Action.CORRECT) if delivery.user else delivery.channel == COMMAND_CHANNEL
    if delivery.schema == _schema_of(filing) or not is_allowed:
        return False
    is_corrected = filing.corrections.filter(in_force=True).exists()
    return not is_corrected and not was_handed_over(filing)


def _schema_of(filing: Filing) -> str:
    """Return the schema that was asked for, or else the one that was detected."""
    return filing.schema or filing.records.filter(is_current=True).values_list("schema", flat=True).first() or ""


def _take_up_again(document: Document, priority: int) -> None:
    jobs = document.jobs.for_machines().filter(trial="")
    for job in jobs.dead():  # Sending it again is how most people ask for a retry.
        queue.retry(job)
        queue.adopt_stranded_jobs()
    if priority > queue.NORMAL:  # It may be waiting deep in a bulk import.
        jobs.filter(status=Job.Status.QUEUED, priority__lt=priority).update(priority=priority)


def _priority(delivery: Delivery) -> int:
    """Return the priority of a delivery's jobs. A sender's first few files in a minute go before bulk work."""
    if delivery.channel not in ONE_BY_ONE or delivery.parent:
        return delivery.priority
    with connection.cursor() as cursor:
        cursor.execute(_COUNT_RECENT_ARRIVALS, [delivery.channel, delivery.user.pk if delivery.user else None])
        return queue.URGENT if cursor.fetchone()[0] < FEW_A_MINUTE else min(delivery.priority, queue.AWAITED)
