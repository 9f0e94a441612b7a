"""The lock that keeps erasures, holds and restrictions from overlapping."""

from documents.models import Document, Filing
from documents.pipeline import containers
from runtime import locks

ERASURE_LOCK = "erasure"


def lock_against_erasure(filing: Filing) -> bool:
    """Keep every erasure waiting until the transaction ends, and say whether the filing is still there."""
    locks.hold_until_commit(ERASURE_LOCK)
    for container in sorted(containers.around([filing.document_id])):  # Before the part, as unpacking does.
        Document.lock(container)
    return bool(Document.lock(filing.document_id)) and Filing.objects.filter(pk=filing.pk).exists()
