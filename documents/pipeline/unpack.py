"""The `unpack` job: each piece of a container arrives as a file of its own, once for each arrival of the container."""

import hashlib
from pathlib import Path, PurePosixPath

from documents.appliances import media
from documents.appliances.containers.pieces import Piece, Unpacked
from documents.appliances.protocol import Failure
from documents.jobs import appliance_pool, queue
from documents.models import Arrival, Document, Filing, Job, Part
from documents.models.parts import CoverNote
from documents.pipeline import cover_notes, parts, steps
from documents.pipeline.ingest import MAIL_CHANNEL, Delivery, ingest_path
from documents.storage import files

LARGE_CONTAINER = 20  # Parts. Those of a larger one yield to single documents.


def unpack(job: Job) -> None:
    """Open a mail, ZIP or scanned batch, and ingest each piece of it."""
    filing = Filing.objects.select_related("document").get(jobs=job)
    with files.scratch(filing.document_id) as folder:
        try:
            unpacked = _open(filing, folder)
        except Failure as failure:
            if failure.kind != "input":
                raise
            with queue.completing(job):
                return steps.after_failed_unpacking(filing, failure.message)
        _describe_mail(filing, unpacked)
        if not unpacked.pieces:
            return _read_as_it_is(job, filing.document, unpacked.media_type)
        priority = min(job.priority, queue.NORMAL) - 1 if len(unpacked.pieces) > LARGE_CONTAINER else job.priority
        notes = _store_notes(job, filing, unpacked)
        if not filing.arrivals.filter(is_unpacked=False).exists():
            _cover_known_parts(job, filing, unpacked, notes)
        inherited = list(filing.covered_by.values_list("note", "is_secondary"))  # A scanned batch may come by mail.
        for arrival in filing.arrivals.filter(is_unpacked=False).select_related("collection", "user"):
            for position, piece in enumerate(unpacked.pieces):
                covers = [*inherited, *((notes[place], piece.is_secondary) for place in piece.notes)]
                _deliver(job, filing, arrival, position, piece, priority, covers)
            Arrival.objects.filter(pk=arrival.pk).update(is_unpacked=True)

    with queue.completing(job):
        _note_parts(filing.document_id, unpacked.also_holds)
        steps.after_unpacking(job, filing)
    return None


def _open(filing: Filing, folder: Path) -> Unpacked:
    document = filing.document
    if filing.is_unlocked:
        with files.local(document.pk, files.UNLOCKED) as path:
            return Unpacked(media_type=media.PDF, pieces=[Piece(name="unlocked.pdf", path=path)])
    if cuts := filing.cuts or document.cuts:
        with files.local(document.pk, files.pages_file(document)) as path:
            options = {"cuts": cuts, "drop_blanks": not filing.cuts, "folder": str(folder)}
            return appliance_pool.ask("unpacker", Unpacked, [path], action="cut", **options)
    with files.local(document.pk) as path:
        return appliance_pool.ask("unpacker", Unpacked, [path], action="unpack", folder=str(folder))


def _store_notes(job: Job, filing: Filing, unpacked: Unpacked) -> list[int]:
    """Return the ids of the container's cover notes, in their order."""
    if not unpacked.notes:
        return []
    with queue.holding(job):
        notes = (CoverNote(container=filing, position=place, **dict(note)) for place, note in enumerate(unpacked.notes))
        CoverNote.objects.bulk_create(notes, batch_size=100, ignore_conflicts=True)
        return list(filing.own_cover_notes.order_by("position").values_list("pk", flat=True))


def _cover_known_parts(job: Job, filing: Filing, unpacked: Unpacked, notes: list[int]) -> None:
    """Tie the notes of a reprocessed mail to the parts that it delivered before. Format 1 kept no notes."""
    for piece in unpacked.pieces:
        if not (piece.path and piece.notes):
            continue
        with piece.path.open("rb") as file:
            sha256 = hashlib.file_digest(file, "sha256").hexdigest()
        with queue.holding(job):
            if Document.lock(sha256) and (part := parts.filings_in(filing).filter(document=sha256).first()):
                covers = [(notes[place], piece.is_secondary) for place in piece.notes]
                steps.after_covering(part, cover_notes.cover(part, covers), priority=job.priority)


def _deliver(
    job: Job,
    filing: Filing,
    parent: Arrival,
    position: int,
    piece: Piece,
    priority: int,
    covers: list[tuple[int, bool]],
) -> None:
    """Ingest one piece, unless an earlier attempt has. Each has its own transaction, so no lock is held for long."""
    name = piece.name or piece.name_within(PurePosixPath(parent.file_name).name)
    if filing.is_unlocked or filing.cuts or filing.document.cuts:
        name = f"{PurePosixPath(parent.file_name).stem} · {name}"
    delivery = Delivery(
        parent.collection,
        parent.channel,
        name,
        sender=piece.sender or parent.sender,
        user=parent.user,
        # A collection's default applies by itself, and must not undo a clerk's choice for a part that is known.
        schema="" if piece.is_enclosure or filing.schema == parent.collection.default_schema else filing.schema,
        priority=priority,
        parent=parent,
        position=position,
        is_enclosure=piece.is_enclosure,
    )
    with queue.holding(job):
        if not parent.parts.filter(position=position).exists():
            part = ingest_path(piece.path, delivery) if piece.path else delivery.arrival(refusal=piece.refusal)
            _note_parts(filing.document_id, [part.sha256])
            if part.filing:
                steps.after_covering(part.filing, cover_notes.cover(part.filing, covers), priority=priority)


def _note_parts(container: str, hashes: list[str]) -> None:
    rows = [Part(container_id=container, sha256=sha256) for sha256 in hashes if sha256 and sha256 != container]
    Part.objects.bulk_create(rows, ignore_conflicts=True)


def _describe_mail(filing: Filing, unpacked: Unpacked) -> None:
    """Add a mail's sender and subject to its arrivals. The mailbox's poller parses nothing, so it knows neither."""
    if unpacked.sender:
        filing.arrivals.filter(sender="").update(sender=unpacked.sender)
    if unpacked.subject:
        filing.arrivals.filter(channel=MAIL_CHANNEL, parent=None).update(file_name=f"{unpacked.subject[:200]}.eml")


def _read_as_it_is(job: Job, document: Document, media_type: str) -> None:
    """Record that a supposed container has no pieces, so that it is read as a document."""
    with queue.completing(job):
        document.refresh_from_db()
        document.is_container, document.media_type = False, media_type
        document.save(update_fields=["is_container", "media_type"])
        steps.advance(document, priority=job.priority)
