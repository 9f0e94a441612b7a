"""Erases a document, for pages, admin, API, commands and retention alike. See docs/privacy/erasure.md."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext

from documents import access_log
from documents.appliances.results import storable
from documents.models import Access, Act, Arrival, Collection, ErasureReceipt, Filing, Part
from documents.pipeline import refusals
from documents.pipeline.deletion import Cascade, Loss, Rehearsal, forget_containers, lock_containers
from documents.pipeline.shredding import remove_files
from privacy import ledger
from privacy.locking import ERASURE_LOCK
from privacy.models import Request
from privacy.reasons import HOLDS_ERASED
from runtime import locks


class Blocked(Exception):
    """A hold or a retention period stands in the way, and nothing was erased."""

    def __init__(self, loss: Loss) -> None:
        facts = {"hash": loss.sha256[:12], "collection": loss.collection, "why": loss.obstacle}
        super().__init__(gettext("%(hash)s in %(collection)s cannot be erased: %(why)s.") % facts)
        self.obstacle = loss.obstacle


@dataclass(frozen=True)
class Target:
    """What is to be erased: a hash, from one collection or from all."""

    sha256: str
    collection: Collection | None = None
    spares_parts: bool = False  # A container goes without the documents that came in it.


def preview(sha256: str, collection: Collection | None = None) -> Cascade:
    """Return what erasing this document would take, without erasing it."""
    return preview_in_turn([Target(sha256, collection)])[0]


@transaction.atomic
def preview_in_turn(targets: list[Target]) -> list[Cascade]:
    """Return what each erasure would take after those before it. They are rehearsed and rolled back."""
    locks.hold_until_commit(ERASURE_LOCK)
    cascades: list[Cascade] = [Rehearsal() for _ in targets]
    for target, cascade in zip(targets, cascades, strict=True):
        with transaction.atomic():
            cascade.delete(target.sha256, target.collection, spares_parts=target.spares_parts)
            transaction.set_rollback(bool(cascade.blocker))
    transaction.set_rollback(True)
    return cascades


def erase(
    sha256: str,
    reason: str,
    collection: Collection | None = None,
    *,
    user: User | None = None,
    actor: str = "",
    bars_return: bool = True,
    spares_parts: bool = False,
    request: Request | None = None,
) -> ErasureReceipt | None:
    """Erase from one collection, or from all. Returns None if there was nothing. Raises `Blocked`."""
    with transaction.atomic():
        locks.hold_until_commit(ERASURE_LOCK)
        (cascade := Cascade(user)).delete(sha256, collection, spares_parts=spares_parts)
        refuse_if_blocked(cascade)
        if not cascade.losses and not cascade.arrivals:
            return None
        facts: dict[str, Any] = {"actor": actor or access_log.actor(user), "reason": storable(reason)}
        facts |= {"bars_return": bars_return, "spares_parts": spares_parts}
        facts |= {"collection": collection.name, "scope": collection.pk} if collection else {}
        receipts = [ErasureReceipt(sha256=each, **facts) for each in _erased_for_good(sha256, cascade, collection)]
        ErasureReceipt.objects.bulk_create(receipts)
        _record_acts(cascade, receipts[0], request)
        if bars_return:  # What retention took falls due again by itself after a restore.
            ledger.append(map(ledger.LedgerLine.model_validate, receipts))
        remove_files(cascade)
    return receipts[0]


def _record_acts(cascade: Cascade, receipt: ErasureReceipt, request: Request | None = None) -> None:
    """Record one act for each filing and each refused file that went."""
    refused = (arrival for arrival in cascade.arrivals if not arrival.filing_id)
    gone = {(refusals.hash_of(arrival), arrival.collection_id): arrival.created_at for arrival in refused}
    gone |= {(loss.sha256, loss.collection.pk): loss.arrived_at for loss in cascade.losses}
    done = {"kind": Act.Kind.ERASED, "user": cascade.user, "actor": receipt.actor, "created_at": receipt.erased_at}
    occasion = {"request": request.pk} if request else {}
    Act.objects.bulk_create(
        Act(sha256=sha256, collection_id=collection, facts={"arrived_at": arrived_at.isoformat(), **occasion}, **done)
        for (sha256, collection), arrived_at in gone.items()
    )


def refuse_if_blocked(cascade: Cascade) -> None:
    if cascade.blocker:
        raise Blocked(cascade.blocker)


def _erased_for_good(sha256: str, cascade: Cascade, collection: Collection | None) -> list[str]:
    """Return the hashes that get a receipt: the document's, and those of its parts that went entirely.

    In an erasure from one collection, a part counts when it went from that collection.
    """
    parts = {loss.sha256 for loss in cascade.losses if not loss.is_container} - {sha256}
    return [sha256, *sorted(parts if collection else parts & set(cascade.hashes))]


@transaction.atomic
def allow(receipt: ErasureReceipt, *, user: User | None = None) -> None:
    """Let the erased bytes arrive again, and note that in the access log and the ledger."""
    locks.hold_until_commit(ERASURE_LOCK)
    receipts = list(ErasureReceipt.objects.filter(sha256=receipt.sha256, scope=receipt.scope, bars_return=True))
    for each in receipts:
        each.bars_return, each.allowed_by, each.allowed_at = False, access_log.actor(user), timezone.now()
        each.save()
        place = {"sha256": each.sha256, "collection": each.collection, "scope": each.scope}
        Access.objects.create(actor=each.allowed_by, kind=Access.Kind.ALLOWED, **place)
    ledger.append(map(ledger.LedgerLine.model_validate, receipts))


def complete_ledger() -> None:
    """Add to this machine's ledger the erasures that other machines made and wrote only to theirs."""
    written = {(line.token, bool(line.allowed_at)) for line in ledger.parse(ledger.content())}
    receipts = ErasureReceipt.objects.exclude(bars_return=False, allowed_at=None).order_by("pk").iterator()
    if lacking := [receipt for receipt in receipts if (receipt.token, bool(receipt.allowed_at)) not in written]:
        ledger.append(map(ledger.LedgerLine.model_validate, lacking))


def replay_ledger() -> int:
    """Repeat each erasure that the database lacks after a restore or a crash, and return how many there were.

    Legal holds are ignored: one that a backup brings back had been lifted by the time of the erasure.
    """
    complete_ledger()
    latest: dict[UUID, ledger.LedgerLine] = {}
    for line in ledger.parse(ledger.content()):
        if line.allowed_at or line.token not in latest:
            latest[line.token] = line
    known = dict(ErasureReceipt.objects.filter(token__in=list(latest)).values_list("token", "bars_return"))
    for line in latest.values():
        if known.get(line.token) and line.allowed_at:
            ErasureReceipt.objects.filter(token=line.token).update(bars_return=False, **line.model_dump())
    return sum(_repeat(line) for line in latest.values() if line.token not in known)


@transaction.atomic
def _repeat(line: ledger.LedgerLine) -> bool:
    locks.hold_until_commit(ERASURE_LOCK)
    if ErasureReceipt.objects.filter(token=line.token).exists():  # Another process has just committed this erasure.
        return False
    receipt = ErasureReceipt.objects.create(bars_return=not line.allowed_at, **line.model_dump())
    cascade, collection = Cascade(), Collection.objects.filter(pk=line.scope or 0).first()
    if collection or not line.scope:
        cascade.delete(line.sha256, collection, spares_parts=line.spares_parts)
        _record_acts(cascade, receipt)
        remove_files(cascade)
    return bool(cascade.losses or cascade.arrivals)


def drop_if_it_holds_erased(container: Filing) -> None:
    """Delete a container that has just been opened if one of its parts was erased earlier.

    Its arrivals stay, without file name or sender, because they lead to its other parts.
    """
    held = Part.objects.filter(container=container.document_id).values("sha256")
    if not (receipt := ErasureReceipt.barring(container.collection_id).filter(sha256__in=held).first()):
        return
    outer = lock_containers(container.document_id)
    # An outer container that is still being opened gets a `Part`, so that it is dropped when its opening ends.
    Part.objects.bulk_create([Part(container_id=each, sha256=receipt.sha256) for each in outer], ignore_conflicts=True)
    opened = Filing.objects.filter(document__in=[*outer, container.document_id], status=Filing.Status.SPLIT)
    opened = opened.filter(collection=container.collection_id, legal_hold=None)
    arrivals = Arrival.objects.filter(filing__in=opened)
    cascade = Cascade(arrivals=list(arrivals))
    forget_containers(arrivals)
    arrivals.update(filing=None, sha256="", file_name="", sender="", source=None, refusal=HOLDS_ERASED)
    cascade.delete_filings(opened)
    remove_files(cascade)
