import random
from concurrent.futures import ThreadPoolExecutor
from threading import Event as Signal

from django.db import connection, transaction

from documents import status
from documents.models import Event, events
from privacy import erasure
from tests.filed import filed
from tests.support import PATIENCE


class Poller:
    def __init__(self, api):
        self.api, self.cursor = api, ""

    def poll(self, limit=200):
        found, more = [], True
        while more:
            page = self.api.get("/events", {"cursor": self.cursor, "limit": limit}).json()
            found, self.cursor, more = found + page["items"], page["cursor"], page["more"]
        return found

    def types(self):
        return [event["type"].removeprefix("document.") for event in self.poll()]


def in_thread(function):
    try:
        return function()
    finally:
        connection.close()


def test_a_late_commit_and_a_deletion_reach_a_poller_that_has_moved_on(caller, inbox):
    slow, quick, poller = filed(inbox, "slow"), filed(inbox, "quick"), Poller(caller("auditor"))
    assert poller.types() == ["processing", "accepted"] * 2
    written, may_commit = Signal(), Signal()

    @transaction.atomic
    def commit_late():
        status.set_status(slow, "review")
        written.set()
        may_commit.wait(PATIENCE)

    with ThreadPoolExecutor() as threads:
        threads.submit(in_thread, commit_late)
        written.wait(PATIENCE)
        erasure.erase(quick.document_id, "asked")
        seen_meanwhile = poller.poll()
        may_commit.set()
    [deletion], [late] = seen_meanwhile, poller.poll()
    assert (deletion["type"], deletion["data"]) == (
        "document.deleted",
        {"sha256": quick.document_id, "collection": "inbox"},
    )
    assert (late["type"], late["id"] < deletion["id"], poller.poll()) == ("document.review", True, [])


def test_pollers_beside_writers_each_get_every_event_once_and_each_filings_in_order(caller, inbox, monkeypatch):
    monkeypatch.setattr(events, "PLACED_AT_ONCE", 7)
    pollers = [Poller(caller("auditor")) for _ in range(2)]

    def write(filing_id):
        pauses = random.Random(filing_id)
        for _ in range(25):
            with transaction.atomic(), connection.cursor() as cursor:
                Event.objects.create(filing_id=filing_id, sha256=str(filing_id), collection=inbox, kind="accepted")
                cursor.execute("SELECT pg_sleep(%s)", [pauses.random() / 50])

    def follow(poller):
        found = []
        while not all(writer.done() for writer in writers):
            found += poller.poll(limit=5)
        return found + poller.poll()

    with ThreadPoolExecutor(6) as threads:
        writers = [threads.submit(in_thread, lambda number=number: write(number)) for number in range(4)]
        for found in threads.map(lambda poller: in_thread(lambda: follow(poller)), pollers):
            by_filing = sorted(found, key=lambda event: event["data"]["sha256"])
            assert [event["id"] for event in by_filing] == [
                event.pk for event in Event.objects.order_by("sha256", "pk")
            ]
            assert len(found) == 100


def test_a_cursor_from_before_a_restore_misses_nothing_after_it(caller, inbox):
    filed(inbox, "lost with the restore")
    poller = Poller(caller("auditor"))
    poller.poll()
    Event.objects.all().delete()
    filed(inbox, "new")
    assert poller.types() == ["processing", "accepted"]
