"""The hand-overs once more, in a file outside the database, so that no restore lets a voucher leave twice.

The file holds hashes and numbers, and nothing that a document says.
"""

from datetime import datetime
from pathlib import Path

from django.conf import settings
from django.db import connection, transaction
from django.db.models import Exists, Max, OuterRef
from pydantic import BaseModel, Field

from booking import reasons
from booking.models import Handover, Item
from booking.rules import amendments, dropping, vouchers
from documents.models import Collection, Document, Filing
from documents.status import Status
from extraction.models import Ruling
from extraction.records import settlement
from runtime.ledger_file import LedgerFile

NAME_IN_BACKUP = "handovers.jsonl"
REPLAYED = "Hand-overs made since the backup: {}. Their vouchers do not leave again."


class SentItem(BaseModel, from_attributes=True, frozen=True):
    sha256: str = Field(pattern="^[0-9a-f]{64}$")
    version_number: int
    replaced_number: int | None
    digest: str


class SentHandover(BaseModel, frozen=True):
    id: int
    collection_id: int
    collection: str
    destination: str
    number: int
    size: int
    created_at: datetime
    items: tuple[SentItem, ...]


def file(erasure_ledger: Path | None = None) -> LedgerFile[SentHandover]:
    """Return the ledger that lies beside this home's erasure ledger, or beside the given one."""
    return LedgerFile(
        (erasure_ledger or settings.HOME / settings.ERASURE_LEDGER).with_suffix(".handovers.jsonl"), SentHandover
    )


def write(handover: Handover) -> None:
    file().append([_line_of(handover)])


def complete() -> list[SentHandover]:
    """Add the hand-overs that the file lacks, such as another machine's. Return those that the database lacks."""
    written = {(line.destination, line.created_at): line for line in file().read()}
    made = {(each.destination, each.created_at): each for each in Handover.objects.select_related("collection")}
    file().append([_line_of(handover) for key, handover in made.items() if key not in written])
    return sorted((line for key, line in written.items() if key not in made), key=lambda line: line.created_at)


def replay() -> int:
    """Enter again the hand-overs that a restore has rolled back, and return how many."""
    entered = sum(map(_enter, complete()))
    loose = Item.objects.filter(version=None, sha256=OuterRef("document"), handover__collection=OuterRef("collection"))
    for filing in Filing.objects.filter(Exists(loose)).order_by("pk"):
        _compare_with_what_left(filing)
    return entered


def _line_of(handover: Handover) -> SentHandover:
    facts = {name: getattr(handover, name) for name in SentHandover.model_fields.keys() - {"collection", "items"}}
    items = tuple(map(SentItem.model_validate, handover.items.order_by("pk")))
    return SentHandover(collection=handover.collection.name, items=items, **facts)


@transaction.atomic
def _enter(line: SentHandover) -> bool:
    """Store a hand-over of the ledger again, and say whether that happened. Its collection must exist."""
    _keep_id_from_reuse(Collection, line.collection_id)
    _keep_id_from_reuse(Handover, line.id)
    collections = Collection.objects.all()
    collection = collections.filter(pk=line.collection_id).first() or collections.filter(name=line.collection).first()
    if not collection:
        return False
    vouchers.lock(collection.pk)
    series = collection.handovers.filter(destination=line.destination)
    if series.filter(created_at=line.created_at).exists():  # Another process was quicker.
        return False
    is_number_taken = series.filter(number=line.number).exists()  # By a second installation from the same backup.
    handover = collection.handovers.create(
        pk=None if Handover.objects.filter(pk=line.id).exists() else line.id,
        destination=line.destination,
        number=series.aggregate(last=Max("number"))["last"] + 1 if is_number_taken else line.number,
        size=line.size,
        created_at=line.created_at,
    )
    items = (Item(handover=handover, destination=line.destination, **dict(item)) for item in line.items)
    Item.objects.bulk_create(items, batch_size=1000)
    return True


def _keep_id_from_reuse(model: type[Collection | Handover], pk: int) -> None:
    with connection.cursor() as cursor:
        cursor.execute(
            """SELECT setval(ids, %(pk)s) FROM CAST(pg_get_serial_sequence(%(table)s, 'id') AS regclass) ids
               WHERE coalesce(pg_sequence_last_value(ids), 0) < %(pk)s""",
            {"pk": pk, "table": model._meta.db_table},
        )


@transaction.atomic
def _compare_with_what_left(filing: Filing) -> None:
    """Decide a restored filing again in the light of what has left, lifting any rejection older than that."""
    if not Document.lock(filing.document_id) or not Filing.objects.filter(pk=filing.pk).exists():
        return
    filing.refresh_from_db()
    vouchers.lock(filing.collection_id)
    amendments.adopt_items(filing)
    rejections = filing.rulings.filter(kind=Ruling.Kind.REJECTED, in_force=True)
    if filing.cuts:  # Its parts are the vouchers now.
        dropping.withdraw(filing, reasons.SPLIT, None)
    was_rejected = filing.versions.latest("number").stands and rejections.update(in_force=False)
    is_decided = filing.status in (Status.ACCEPTED, Status.REVIEW) or was_rejected
    if is_decided and filing.records.filter(is_current=True).exists():
        settlement.settle(filing)
