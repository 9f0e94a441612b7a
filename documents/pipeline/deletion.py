"""Deletes a document's rows, with the parts that came only in it and every container that holds its bytes."""

import datetime
from dataclasses import dataclass, field

from django.contrib.auth.models import User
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
    """A filing that goes."""

    sha256: str
    collection: Collection
    arrived_at: datetime.datetime
    is_container: bool  # Of the document that was asked for, and not that document or a part of it.
    obstacle: Obstacle | None


@dataclass
class Cascade:
    """Runs in the caller's transaction and touches no file, so rolling back undoes all of it."""

    user: User | None = None
    losses: list[Loss] = field(default_factory=list)
    arrivals: list[Arrival] = field(default_factory=list)
    hashes: list[str] = field(default_factory=list)  # Of the documents that have lost their last filing.
    containers: list[str] = field(default_factory=list)

    @property
    def blocker(self) -> Loss | None:
        return next((loss for loss in self.losses if loss.obstacle), None)

    def delete(self, sha256: str, collection: Collection | None, *, spares_parts: bool = False) -> None:
        """Delete from one collection, or from all. Its containers' other parts stay, and its own if it spares them."""
        scope = {"collection": collection} if collection else {}
        lock_containers(sha256)
        locks.hold_until_commit(sha256)  # Waits for an ingest of these bytes that has no row yet.
        _lock(sha256)
        self.containers = lock_containers(sha256)  # That ingest may have come from one more.
        own: QuerySet[Arrival] = Arrival.objects.filter(sha256=sha256, **scope)
        if not own.exists():  # A refused file may go by a hash that is not of its bytes, and that no `Part` has.
            own = refusals.with_hashes({sha256}).filter(**scope)
            for container in own.filter(parent__sha256__gt="").values_list("parent__sha256", flat=True):
                self.containers += [*lock_containers(container), container]
                _lock(container)
        if spares_parts:
            self.containers.append(sha256)
        else:
            self._delete_arrivals(own)
            self.delete_filings(Filing.objects.filter(document=sha256, **scope))
        theirs = Arrival.objects.filter(sha256__in=self.containers, **scope)
        forget_containers(theirs)
        Arrival.objects.filter(parent__in=theirs).update(parent=None)
        self.arrivals += theirs
        self.delete_filings(Filing.objects.filter(document__in=self.containers, **scope))
        theirs.delete()

    def delete_filings(self, filings: QuerySet[Filing]) -> None:
        """A document goes with its last."""
        for filing in filings.select_related("collection", "document").order_by("pk"):
            sha256 = filing.document_id
            is_container = sha256 in self.containers
            obstacle = obstacle_to_erasing(filing, goes_for_a_part=is_container)
            self.losses.append(Loss(sha256, filing.collection, filing.created_at, is_container, obstacle))
            status.append_event(filing, "deleted", user=self.user)
            if Filing.objects.filter(document=sha256).exclude(pk=filing.pk).exists():
                filing.delete()
            else:
                filing.document.delete()
                # Should this process die before the files are gone, a worker finishes the work.
                queue.enqueue(Job(type="shred", payload={"sha256": sha256}, priority=queue.URGENT))
                self.hashes.append(sha256)

    def _delete_arrivals(self, arrivals: QuerySet[Arrival]) -> None:
        """Their parts' arrivals go too, and so does each part that arrived in no other way."""
        doomed = list(arrivals)
        parts = list(Arrival.objects.filter(parent__in=doomed).order_by("sha256")) if doomed else []
        for sha256 in dict.fromkeys(part.sha256 for part in parts):
            _lock(sha256)
        if parts:
            self._delete_arrivals(Arrival.objects.filter(parent__in=doomed))
            self.delete_filings(Filing.objects.filter(pk__in=[part.filing_id or 0 for part in parts], arrivals=None))
            _announce(parts)
        self.arrivals += doomed
        arrivals.delete()


def lock_containers(sha256: str) -> list[str]:
    """Those at any depth, outermost first, which is the order in which unpacking takes its locks."""
    found: list[str] = []
    inner = [sha256]
    while inner := sorted(set(Part.objects.filter(sha256__in=inner).values_list("container", flat=True)) - {*found}):
        found = inner + found
    for container in found:
        _lock(container)
    return found


def forget_containers(containers: QuerySet[Arrival]) -> None:
    """The parts that stay keep nothing of their container: neither its name nor its sender."""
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
    """What is derived from a filing's file names, such as its search entry, follows its events."""
    for filing in Filing.objects.filter(pk__in=[arrival.filing_id or 0 for arrival in changed]):
        status.append_event(filing, filing.status)
