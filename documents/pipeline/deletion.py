"""Deletes a document's rows, with the parts that came only in it and every container that holds its bytes."""

import datetime
from dataclasses import dataclass, field

from django.contrib.auth.models import User
from django.db import connection
from django.db.models import QuerySet

from documents import status
from documents.extension_points import obstacle_to_erasing
from documents.jobs import queue
from documents.models import Arrival, Collection, Document, Filing, Job, Part
from documents.obstacles import Obstacle
from documents.pipeline import refusals
from runtime import locks


@dataclass(frozen=True)
class Loss:
    """A filing that a deletion removes, with the obstacle to that if there is one."""

    sha256: str
    collection: Collection
    arrived_at: datetime.datetime
    is_container: bool  # It goes only because it holds the document that was to be deleted.
    obstacle: Obstacle | None


@dataclass
class Cascade:
    """Deletes rows and lists what it deleted.

    It touches no file, so rolling back the caller's transaction undoes it all.
    """

    user: User | None = None
    losses: list[Loss] = field(default_factory=list)
    arrivals: list[Arrival] = field(default_factory=list)
    hashes: list[str] = field(default_factory=list)  # Of the documents that have lost their last filing.
    containers: list[str] = field(default_factory=list)

    @property
    def blocker(self) -> Loss | None:
        return next((loss for loss in self.losses if loss.obstacle), None)

    def delete(self, sha256: str, collection: Collection | None, *, spares_parts: bool = False) -> None:
        """Delete a document from one collection or from all, together with the containers that hold it.

        The other parts of those containers stay. With `spares_parts`, so do the document's own parts.
        """
        scope = {"collection": collection} if collection else {}
        self.containers = self._lock_with_containers(sha256)
        own: QuerySet[Arrival] = Arrival.objects.filter(sha256=sha256, **scope)
        if not own:  # A refused file may go by a hash that is not of its bytes, and that no `Part` has.
            own = refusals.with_hashes({sha256}).filter(**scope)
            for container in own.filter(parent__sha256__gt="").values_list("parent__sha256", flat=True):
                self.containers += [*lock_containers(container), container]
                _lock(container)
        if spares_parts:
            self.containers.append(sha256)
        else:
            self._delete_arrivals(own)
            self.delete_filings(Filing.objects.filter(document=sha256, **scope))
        if not self.containers:
            return
        theirs = Arrival.objects.filter(sha256__in=self.containers, **scope)
        self._forget(theirs)
        Arrival.objects.filter(parent__in=theirs).update(parent=None)
        self.arrivals += theirs
        self.delete_filings(Filing.objects.filter(document__in=self.containers, **scope))
        self._remove_arrivals(theirs)

    def delete_filings(self, filings: QuerySet[Filing]) -> None:
        """Delete filings, and each document that thereby loses its last filing."""
        for filing in filings.select_related("collection", "document").order_by("pk"):
            sha256 = filing.document_id
            is_container = sha256 in self.containers
            obstacle = obstacle_to_erasing(filing, goes_for_a_part=is_container)
            self.losses.append(Loss(sha256, filing.collection, filing.created_at, is_container, obstacle))
            is_last = not Filing.objects.filter(document=sha256).exclude(pk=filing.pk).exists()
            self._remove_filing(filing, with_its_document=is_last)
            if is_last:
                self.hashes.append(sha256)

    def _delete_arrivals(self, arrivals: QuerySet[Arrival]) -> None:
        """Delete arrivals, the arrivals of their parts, and each part that arrived in no other way."""
        doomed = list(arrivals)
        parts = list(Arrival.objects.filter(parent__in=doomed).order_by("sha256")) if doomed else []
        for sha256 in dict.fromkeys(part.sha256 for part in parts):
            _lock(sha256)
        if parts:
            self._delete_arrivals(Arrival.objects.filter(parent__in=doomed))
            self.delete_filings(Filing.objects.filter(pk__in=[part.filing_id or 0 for part in parts], arrivals=None))
            self._announce(parts)
        self.arrivals += doomed
        self._remove_arrivals(arrivals)

    def _lock_with_containers(self, sha256: str) -> list[str]:
        lock_containers(sha256)
        locks.hold_until_commit(sha256)  # Waits for an ingest of these bytes that has no row yet.
        _lock(sha256)
        return lock_containers(sha256)  # Again, since that ingest may have added a container.

    def _remove_filing(self, filing: Filing, *, with_its_document: bool) -> None:
        status.append_event(filing, "deleted", user=self.user)
        if with_its_document:
            filing.document.delete()
            # Should this process die before the files are gone, a worker finishes the work.
            queue.enqueue(Job(type="shred", payload={"sha256": filing.document_id}, priority=queue.URGENT))
        else:
            filing.delete()

    def _remove_arrivals(self, arrivals: QuerySet[Arrival]) -> None:
        arrivals.delete()

    def _forget(self, containers: QuerySet[Arrival]) -> None:
        forget_containers(containers)

    def _announce(self, changed: list[Arrival]) -> None:
        _announce(changed)


class Rehearsal(Cascade):
    """A cascade for a transaction that is rolled back. It decides as a real one does, with a fifth of the queries.

    It deletes only the rows that later decisions look at, and tells no listener. Those that refer to them stay, so
    PostgreSQL would refuse to commit.
    """

    def _lock_with_containers(self, sha256: str) -> list[str]:
        containers = lock_containers(sha256)
        _lock(sha256)
        return containers

    def _remove_filing(self, filing: Filing, *, with_its_document: bool) -> None:
        with connection.cursor() as cursor:
            cursor.execute("DELETE FROM filings WHERE id = %s", [filing.pk])
            if with_its_document:
                cursor.execute(f"DELETE FROM {Part._meta.db_table} WHERE container = %s", [filing.document_id])

    def _remove_arrivals(self, arrivals: QuerySet[Arrival]) -> None:
        with connection.cursor() as cursor:
            cursor.execute("DELETE FROM arrivals WHERE id = ANY(%s)", [[arrival.pk for arrival in arrivals]])

    def _forget(self, containers: QuerySet[Arrival]) -> None:
        pass

    def _announce(self, changed: list[Arrival]) -> None:
        pass


def lock_containers(sha256: str) -> list[str]:
    """Lock and return the containers around a document, at any depth. Like unpacking, it locks the outermost first."""
    found: list[str] = []
    inner = [sha256]
    while inner := sorted(set(Part.objects.filter(sha256__in=inner).values_list("container", flat=True)) - {*found}):
        found = inner + found
    for container in found:
        _lock(container)
    return found


def forget_containers(containers: QuerySet[Arrival]) -> None:
    """Remove the containers' names and senders from the arrivals of the parts that stay."""
    parts = list(Arrival.objects.filter(parent__in=containers).order_by("sha256"))
    Arrival.objects.filter(parent__in=containers).update(sender="")
    for part in parts:
        if (own_name := part.file_name.rpartition("/")[2].rpartition(" · ")[2]) != part.file_name:
            _lock(part.sha256)
            Arrival.objects.filter(pk=part.pk).update(file_name=own_name)
            _announce([part])


def _lock(sha256: str) -> None:
    list(Document.objects.select_for_update().filter(pk=sha256))


def _announce(changed: list[Arrival]) -> None:
    """Append an event for each renamed or deleted arrival, so that data derived from file names is made anew."""
    for filing in Filing.objects.filter(pk__in=[arrival.filing_id or 0 for arrival in changed]):
        status.append_event(filing, filing.status)
