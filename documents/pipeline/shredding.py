"""Removes the files of documents whose rows have been deleted."""

import logging

from django.db import transaction

from documents.jobs import queue
from documents.models import Document, Job
from documents.pipeline.deletion import Cascade
from documents.storage import files, set_aside
from runtime import locks

log = logging.getLogger(__name__)


def remove_files(cascade: Cascade) -> None:
    """Remove the files of deleted rows.

    A watch folder's copy is removed before the commit, since only a row says where it lies. The rest is removed after.
    """
    for arrival in cascade.arrivals:
        set_aside.remove_source(arrival)

    def shred_all() -> None:
        try:
            for sha256 in cascade.hashes:
                shred(sha256)
        except files.Unavailable as error:
            log.warning("The rows are deleted, but %s. A worker removes the files once it can.", error.message)

    transaction.on_commit(shred_all)


def shred(sha256: str) -> None:
    """Remove the stored files of a hash, unless it has a document."""
    with transaction.atomic():
        locks.hold_until_commit(sha256)  # Ingest holds it between storing the bytes and committing their row.
        if not Document.objects.filter(pk=sha256).exists():
            files.delete_all(sha256)


def shred_job(job: Job) -> None:
    shred(job.payload["sha256"])
    with queue.completing(job):
        pass
