"""Deletes a document: its rows by cascade from the hash, then its files."""

from django.contrib.auth.models import User
from django.db import transaction

from documents import files, locks, queue, status
from documents.models import Arrival, Document, Job


def delete_document(sha256: str, *, user: User | None = None) -> bool:
    """Says whether there was anything to delete."""
    with transaction.atomic():
        locks.hold_until_commit(sha256)
        document = Document.objects.select_for_update().filter(pk=sha256).first()
        arrivals, _ = Arrival.objects.filter(sha256=sha256).delete()
        if not document:
            return bool(arrivals)
        for filing in document.filings.all():
            status.append_event(filing, "deleted", user=user)
        document.delete()
        # Should this process die before the files are gone, a worker finishes the work.
        queue.enqueue(Job(type="shred", payload={"sha256": sha256}, priority=queue.URGENT))
    shred(sha256)
    return True


def shred(sha256: str) -> None:
    """Removes the files of a hash that has no document."""
    with transaction.atomic():
        locks.hold_until_commit(sha256)  # Ingest holds it between storing the bytes and committing their row.
        if not Document.objects.filter(pk=sha256).exists():
            files.delete_all(sha256)


def shred_job(job: Job) -> None:
    shred(job.payload["sha256"])
    with queue.completing(job):
        pass
