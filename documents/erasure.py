"""Deletes a document: its rows by cascade from the hash, then its files, and every container that holds its bytes."""

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from documents import files, locks, queue, status
from documents.intake import set_aside
from documents.models import Arrival, Document, Filing, Job, Part


def delete_document(sha256: str, *, user: User | None = None) -> bool:
    """With the parts that came only in it. Its containers' other parts stay. Says whether there was anything."""
    with transaction.atomic():
        gone: list[str] = []
        containers = _lock_containers(sha256)
        locks.hold_until_commit(sha256)  # Waits for an ingest of these bytes that has no row yet.
        _lock(sha256)
        found = _delete_arrivals(Arrival.objects.filter(sha256=sha256), user, gone)
        found |= _delete_rows(sha256, user, gone) or bool(gone)
        _delete_containers(containers, user, gone)
    _shred_all(gone)
    return found or bool(containers)


def delete_filing(filing: Filing, *, user: User | None = None) -> None:
    """Removes a document from one collection, with that collection's containers of it. It goes with its last filing."""
    with transaction.atomic():
        gone: list[str] = []
        containers = _lock_containers(filing.document_id)
        _lock(filing.document_id)
        _delete_arrivals(Arrival.objects.filter(filing=filing.pk), user, gone)
        _delete_filings(Filing.objects.filter(pk=filing.pk), user, gone)
        _release_parts(Arrival.objects.filter(sha256__in=containers, collection=filing.collection_id))
        _delete_filings(Filing.objects.filter(document__in=containers, collection=filing.collection_id), user, gone)
    _shred_all(gone)


def _lock(sha256: str) -> None:
    list(Document.objects.select_for_update().filter(pk=sha256))


def _lock_containers(sha256: str) -> list[str]:
    """Those at any depth, outermost first, which is the order in which unpacking takes its locks."""
    found: list[str] = []
    inner = [sha256]
    while inner := sorted(set(Part.objects.filter(sha256__in=inner).values_list("container", flat=True)) - {*found}):
        found = inner + found
    for container in found:
        _lock(container)
    return found


def _delete_containers(containers: list[str], user: User | None, gone: list[str]) -> None:
    _release_parts(Arrival.objects.filter(sha256__in=containers))
    for container in containers:
        _delete_rows(container, user, gone)


def _release_parts(containers: QuerySet[Arrival]) -> None:
    """The parts that stay keep nothing of their container: neither its name nor its sender."""
    parts = list(Arrival.objects.filter(parent__in=containers).order_by("sha256"))
    Arrival.objects.filter(parent__in=containers).update(parent=None, sender="")
    for part in parts:
        if (own_name := part.file_name.rpartition("/")[2].rpartition(" · ")[2]) != part.file_name:
            _lock(part.sha256)
            Arrival.objects.filter(pk=part.pk).update(file_name=own_name)
            _announce([part])


def _announce(changed: list[Arrival]) -> None:
    """What is derived from a filing's file names, such as its search entry, follows its events."""
    for filing in Filing.objects.filter(pk__in=[arrival.filing_id or 0 for arrival in changed]):
        status.append_event(filing, filing.status)


def _delete_arrivals(arrivals: QuerySet[Arrival], user: User | None, gone: list[str]) -> bool:
    """Their parts' arrivals go too, and so does each part that arrived in no other way."""
    doomed = list(arrivals)
    parts = list(Arrival.objects.filter(parent__in=doomed).order_by("sha256")) if doomed else []
    for sha256 in dict.fromkeys(part.sha256 for part in parts):
        _lock(sha256)
    if parts:
        _delete_arrivals(Arrival.objects.filter(parent__in=doomed), user, gone)
        _delete_filings(
            Filing.objects.filter(pk__in=[part.filing_id or 0 for part in parts], arrivals=None), user, gone
        )
        _announce(parts)
    for arrival in doomed:
        set_aside.remove_source(arrival)
    arrivals.delete()
    return bool(doomed)


def _delete_filings(filings: QuerySet[Filing], user: User | None, gone: list[str]) -> None:
    for filing in filings:
        if Filing.objects.filter(document=filing.document_id).exclude(pk=filing.pk).exists():
            _delete_arrivals(filing.arrivals.all(), user, gone)
            status.append_event(filing, "deleted", user=user)
            filing.delete()
        else:
            _delete_rows(filing.document_id, user, gone)


def _delete_rows(sha256: str, user: User | None, gone: list[str]) -> bool:
    if not (document := Document.objects.filter(pk=sha256).first()):
        return False
    _delete_arrivals(Arrival.objects.filter(sha256=sha256), user, gone)
    for filing in document.filings.all():
        status.append_event(filing, "deleted", user=user)
    document.delete()
    # Should this process die before the files are gone, a worker finishes the work.
    queue.enqueue(Job(type="shred", payload={"sha256": sha256}, priority=queue.URGENT))
    gone.append(sha256)
    return True


def _shred_all(hashes: list[str]) -> None:
    for sha256 in hashes:
        shred(sha256)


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
