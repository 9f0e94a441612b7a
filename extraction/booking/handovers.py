"""Makes a hand-over: the accepted vouchers and the amendments that a destination has not had yet."""

from collections.abc import Iterator
from itertools import pairwise

from django.contrib.auth.models import User
from django.db import connection, transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from documents.models import Arrival, Collection, Filing
from documents.status import Status
from extraction import schemas
from extraction.booking import books, snapshots
from extraction.booking.models import Handover, Item, Omission, Version
from prompts.booking import rules_of

DEFAULT_DESTINATION = "accounting"
LARGEST = 4999  # New vouchers. It is DATEV's limit for a package, and bounds the time for which the books are locked.
BATCH = 250


def hand_over(
    collection: Collection, destination: str = DEFAULT_DESTINATION, *, user: User | None = None
) -> Handover | None:
    """None if there is nothing to send. Beyond the largest size, the newest vouchers wait for the next one."""
    with transaction.atomic():
        books.lock(collection.pk)
        new = _guarded(unsent(collection, destination).order_by("pk")[:LARGEST])
        amended = _guarded(Filing.objects.filter(pk__in=unsent_amendments(collection, destination).values("filing")))
        if not new and not amended:
            return None
        earlier = collection.handovers.filter(destination=destination).order_by("number").last()
        items = [*_new_items(new), *_amending_items(amended, destination)]
        handover = collection.handovers.create(
            destination=destination,
            number=earlier.number + 1 if earlier else 1,
            size=len(items),
            user=user,
            created_at=timezone.now(),
        )
        for item in items:
            item.handover, item.destination = handover, destination
        Item.objects.bulk_create(items, batch_size=1000)
        Omission.objects.bulk_create(_omissions(handover, earlier), batch_size=1000)
        return handover


def unsent(collection: Collection, destination: str) -> QuerySet[Filing]:
    vouchers = [schema.name for schema in schemas.every() if rules_of(schema)]
    sent = Item.objects.filter(destination=destination, version__filing=OuterRef("pk"))
    accepted = collection.filings.in_use().filter(status=Status.ACCEPTED)
    return accepted.filter(~Exists(sent), records__is_current=True, records__schema__in=vouchers)


def unsent_amendments(collection: Collection, destination: str) -> QuerySet[Version]:
    sent = Item.objects.filter(destination=destination, version__filing=OuterRef("filing"))
    amendments = Version.objects.filter(
        event_id__isnull=False, filing__collection=collection, filing__is_restricted=False
    )
    return amendments.filter(Exists(sent), ~Exists(sent.filter(version__number__gte=OuterRef("number"))))


def _guarded(filings: QuerySet[Filing]) -> list[int]:
    """Those that are not being erased. No erasure of them starts until the commit."""
    with connection.cursor() as cursor:
        cursor.execute(
            """SELECT f.id FROM filings f JOIN documents d USING (sha256) WHERE f.id = ANY(%s)
               ORDER BY f.id FOR KEY SHARE SKIP LOCKED""",
            [list(filings.values_list("pk", flat=True))],
        )
        return [pk for (pk,) in cursor.fetchall()]


def _new_items(filings: list[int]) -> Iterator[Item]:
    """A voucher that another destination has had leaves as it stands there."""
    for start in range(0, len(filings), BATCH):
        batch = filings[start : start + BATCH]
        latest = {version.filing_id: version for version in Version.objects.filter(filing__in=batch).defer("content")}
        first_timers = [pk for pk in batch if pk not in latest]
        first_versions = Version.objects.bulk_create(
            Version(filing_id=pk, number=1, content=snapshot.dumps())
            for schema in schemas.every()
            for pk, snapshot in snapshots.take(schema, first_timers).items()
        )
        latest |= {version.filing_id: version for version in first_versions}
        yield from (Item(version_id=latest[pk].pk) for pk in batch if pk in latest)


def _amending_items(filings: list[int], destination: str) -> Iterator[Item]:
    sent = Item.objects.filter(destination=destination, version__filing__in=filings).order_by("version__number")
    last_sent = dict(sent.values_list("version__filing", "version__number"))
    for replaced, version in pairwise(Version.objects.filter(filing__in=filings).defer("content")):
        if version.number > last_sent[version.filing_id]:
            yield Item(version=version, replaces=replaced)


def _omissions(handover: Handover, earlier: Handover | None) -> Iterator[Omission]:
    """All that is unsettled, and what has been refused since the hand-over before."""
    is_refused, at_the_door = Q(filing__status=Status.REFUSED), Q(filing=None)
    if earlier:
        is_refused &= Q(filing__updated_at__gte=earlier.created_at)
        at_the_door &= Q(created_at__gte=earlier.created_at)
    is_unsettled = Q(filing__status__in=[Status.PROCESSING, Status.REVIEW, Status.FAILED])
    arrivals = Arrival.objects.filter(collection=handover.collection_id).order_by("pk")
    listed = set()
    for condition in (is_unsettled, is_refused, at_the_door):
        # Locked, so that none is erased before the commit.
        found = arrivals.filter(condition).select_for_update(of=["self"], no_key=True, skip_locked=True)
        for pk, filing, status, reason, refusal in found.values_list(
            "pk", "filing", "filing__status", "filing__reason", "refusal"
        ):
            if not filing or filing not in listed:
                listed.add(filing)
                yield Omission(
                    handover=handover, arrival_id=pk, status=status or Status.REFUSED, reason=reason or refusal
                )
