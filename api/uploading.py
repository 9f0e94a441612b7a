"""Takes an upload in, and waits for what becomes of it."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.contrib.auth.models import User
from django.db import connection
from ninja.errors import HttpError

from documents.models import Arrival, Collection, Filing
from documents.models.filings import INBOX
from documents.pipeline import parts
from extraction.records import results
from extraction.records.reasons import NO_PART_LEFT

Status = Filing.Status
WORST_FIRST = [Status.PROCESSING, Status.FAILED, Status.REFUSED, Status.REVIEW, Status.ACCEPTED]

# Each waiting request holds one of this process's threads. The rest stay free for everything else.
_places = threading.BoundedSemaphore(settings.WEB_THREADS * 3 // 4)


def collection_for(user: User, name: str) -> Collection:
    """Return the collection to upload to. Without a name it is the user's only one, or else `inbox`."""
    collections = {collection.name: collection for collection in Collection.objects.open_to(user)}
    default = next(iter(collections)) if len(collections) == 1 else INBOX
    if collection := collections.get(name or default):
        return collection
    raise HttpError(422, f"collection: name one of yours ({', '.join(sorted(collections)) or 'you have none'})")


@contextmanager
def place_to_wait(wanted: bool) -> Iterator[bool]:
    has_place = wanted and _places.acquire(blocking=False)
    try:
        yield has_place
    finally:
        if has_place:
            _places.release()


def wait_for(arrival: Arrival, seconds: float) -> None:
    started = time.monotonic()
    while (waited := time.monotonic() - started) < seconds and _is_processing(arrival):
        connection.close()  # Back to the pool.
        time.sleep(min(0.02 + waited / 10, 1, seconds - waited))


def result_of(arrival: Arrival, *, markdown: bool = False) -> results.Json:
    result = results.of_arrival(arrival, markdown=markdown)
    if result["status"] not in (Status.SPLIT, Status.REFUSED):
        return result
    outcomes = [part for part in parts.outcomes(arrival) if part != arrival]
    if result["status"] == Status.REFUSED and not outcomes:  # A container that held an erased document has some.
        return result
    inside = [results.of_outcome(part, arrival, markdown=markdown) for part in outcomes]
    inside = [part for part in inside if part["status"] != Status.SPLIT]
    worst = min(inside, key=lambda part: WORST_FIRST.index(part["status"]), default=None)
    verdict = worst or {"status": Status.REFUSED, **results.stated_reasons([NO_PART_LEFT])}
    return result | {key: verdict[key] for key in ("status", "reason", "reasons")} | {"parts": inside}


def _is_processing(arrival: Arrival) -> bool:
    return any(part.filing and part.filing.status == Status.PROCESSING for part in _outcomes(arrival))


def _outcomes(arrival: Arrival) -> list[Arrival]:
    """Return the arrivals that an upload led to. If it has been deleted meanwhile, there are none."""
    return [part for part in parts.outcomes(arrival) if part is not arrival]
