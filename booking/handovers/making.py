"""Makes a hand-over: the accepted vouchers and the amendments that a destination has not had yet."""

from collections.abc import Iterable, Iterator
from functools import partial

from django.contrib.auth.models import User
from django.db import connection, transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from booking import snapshots
from booking.handovers import journal, ledger
from booking.handovers.plans import DEFAULT_DESTINATION, HandoverPlan
from booking.models import Handover, Item, Omission, Version
from booking.rules import vouchers
from booking.rules.actions import Refused
from booking.snapshots import Snapshot
from documents.models import Arrival, Collection
from extraction import schemas

BATCH = 250


def hand_over(
    collection: Collection, destination: str = DEFAULT_DESTINATION, *, user: User | None = None, seen: str = ""
) -> Handover | None:
    """Run the destination's plan, or return None if it has nothing to send.

    Raises `Refused` if the ledger cannot be written, or if `seen` is the fingerprint of another plan.
    """
    try:
        ledger.replay()
    except OSError as error:
        sentence = _("Nothing was handed over, because the ledger %(path)s cannot be written: %(why)s.")
        raise Refused(sentence % {"path": ledger.file().path, "why": error.strerror}) from None
    with transaction.atomic():
        vouchers.lock(collection.pk)
        plan = HandoverPlan(collection, destination)
        if seen and seen != plan.fingerprint:
            raise Refused(_("Nothing was handed over, because what waits has changed. Check it, then hand it over."))
        if not (items := _items_of(plan)):
            return None
        handover = collection.handovers.create(
            destination=plan.destination,
            number=plan.previous.number + 1 if plan.previous else 1,
            size=len(items),
            user=user,
            created_at=timezone.now(),
        )
        omissions, codings, standing = _guarded_omissions(plan.omissions), plan.codings, plan.booked
        for item in items:
            item.handover, item.destination = handover, plan.destination
        for omission in omissions:
            omission.handover = handover
        Item.objects.bulk_create(items, batch_size=1000)
        Omission.objects.bulk_create(omissions, batch_size=1000)
        last_items = {item.version.filing_id: item for item in items if item.version}
        journal.book(handover, last_items, codings, standing)
        transaction.on_commit(partial(ledger.write, handover))
    return handover


def _items_of(plan: HandoverPlan) -> list[Item]:
    hashes = _guarded([*plan.new, *(version.filing_id for _replaced, version in plan.amendments)])
    firsts = ((None, version) for version in _standing_versions([pk for pk in plan.new if pk in hashes]))
    return [
        Item(
            sha256=hashes[version.filing_id],
            version=version,
            version_number=version.number,
            digest=Snapshot.loads(version.content).digest(),
            replaces=replaced,
            replaced_number=replaced.number if replaced else None,
        )
        for steps in (firsts, plan.amendments)
        for replaced, version in steps
        if version.filing_id in hashes
    ]


def _guarded(filings: Iterable[int]) -> dict[int, str]:
    """Return the hashes of those that are not being erased. No erasure of them starts until the commit."""
    with connection.cursor() as cursor:
        cursor.execute(
            """SELECT f.id, sha256 FROM filings f JOIN documents d USING (sha256) WHERE f.id = ANY(%s)
               ORDER BY f.id FOR KEY SHARE SKIP LOCKED""",
            [list(filings)],
        )
        return dict(cursor.fetchall())


def _guarded_omissions(omissions: list[Omission]) -> list[Omission]:
    arrivals = Arrival.objects.filter(pk__in=[omission.arrival_id for omission in omissions])
    locked = set(arrivals.select_for_update(no_key=True, skip_locked=True).values_list("pk", flat=True))
    return [omission for omission in omissions if omission.arrival_id in locked]


def _standing_versions(filings: list[int]) -> Iterator[Version]:
    """Freeze each voucher that has never left. One that another destination has had leaves as it stands there."""
    for start in range(0, len(filings), BATCH):
        batch = filings[start : start + BATCH]
        latest = {version.filing_id: version for version in Version.objects.filter(filing__in=batch)}
        first_timers = [pk for pk in batch if pk not in latest]
        first_versions = Version.objects.bulk_create(
            Version(filing_id=pk, number=1, content=snapshot.dumps())
            for schema in schemas.every()
            for pk, snapshot in snapshots.take(schema, first_timers).items()
        )
        latest |= {version.filing_id: version for version in first_versions}
        yield from (latest[pk] for pk in batch if pk in latest and latest[pk].content)
