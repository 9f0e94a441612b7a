"""What a clerk can decide about a filing. Each is one transaction, and none overwrites what the clerk has not seen."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from documents import acts
from documents.jobs import queue
from documents.models import Document, Filing, Transcript
from documents.pipeline import steps
from documents.status import Status
from extraction import schemas
from extraction.checks import fits
from extraction.findings import Finding
from extraction.models import Record, Ruling
from extraction.records import changes, corrections, settlement
from extraction.records.reasons import REOPENED
from extraction.records.rejections import REJECTIONS
from review import merging, retyping
from review.models import Decision

UNDOABLE = (acts.Kind.SAVED, acts.Kind.REJECTED)


class Stale(Exception):
    """The filing has changed since the form was drawn, in a way that the clerk has to look at."""


class Impossible(Exception):
    """A decision that cannot be taken on this filing, with the cause in the clerk's language."""


@dataclass(frozen=True)
class Sitting:
    """A clerk and the form in front of them."""

    filing: Filing
    user: User
    version: str
    token: UUID
    seconds: float | None = None
    seen: merging.Seen | None = None  # Without it, any change since `version` makes the form stale.
    via: str = "desk"  # Or `api`.


@dataclass
class _Effects:
    """What a decision did, gathered while it is carried out: for its act, and in `before` for its undo."""

    before: dict[str, Any]
    facts: dict[str, Any]
    changes: list[acts.FieldChange] = field(default_factory=list)
    note: str = ""
    are_none: bool = False


def version_of(filing: Filing) -> str:
    return filing.updated_at.isoformat()


def save(sitting: Sitting, values: Sequence[Finding], waived: Sequence[str] = ()) -> None:
    """Store the values that the clerk corrected or confirmed, waive the reasons named, and settle the filing."""
    filing = sitting.filing
    with _deciding(sitting, acts.Kind.SAVED) as effects:
        record = _record_in(filing, Status.REVIEW, Status.ACCEPTED)
        was_waiting = filing.jobs.for_people().open().exists()
        status_before = filing.status
        doubted = set(record.current_values.filter(accepted=False).values_list("field", flat=True))
        has_new_values = bool(values) and _lay_over(sitting, record, values, effects)
        was_reopened = _lift(filing, Ruling.Kind.REOPENED)
        waivers = [reason.data() for reason in settlement.waive(filing, waived, user=sitting.user)]
        settlement.settle(filing, user=sitting.user)
        # A spot check measures what was accepted unseen, which a doubted field was not.
        counted = [each for each in effects.changes if not (effects.facts["is_audit"] and each["field"] in doubted)]
        effects.facts |= {"schema": record.schema, "waived": waivers, **changes.counts(counted)}
        has_moved = filing.status != status_before or (was_waiting and filing.status == Status.ACCEPTED)
        effects.are_none = not (has_moved or has_new_values or waivers or was_reopened)


def reject(sitting: Sitting, reason: str, note: str = "") -> None:
    filing = sitting.filing
    with _deciding(sitting, acts.Kind.REJECTED) as effects:
        effects.facts["reason"], effects.note = reason, note
        _require(filing, Status.REVIEW, Status.ACCEPTED)
        _lift(filing, Ruling.Kind.REOPENED)
        filing.rulings.create(kind=Ruling.Kind.REJECTED, subject=REJECTIONS[reason], note=note, user=sitting.user)
        settlement.settle(filing, user=sitting.user)


def reopen(sitting: Sitting) -> None:
    """Takes an accepted or rejected filing back into review, and so out of the views."""
    filing = sitting.filing
    with _deciding(sitting, acts.Kind.REOPENED):
        if not can_reopen(filing):
            raise Impossible(_("Only an accepted or a rejected document can be reopened."))
        _lift(filing, Ruling.Kind.REJECTED)
        filing.rulings.create(kind=Ruling.Kind.REOPENED, subject=REOPENED, user=sitting.user)
        _settle_or_restart(filing, sitting.user)


def can_reopen(filing: Filing) -> bool:
    is_rejected = filing.status == Status.REFUSED and settlement.ruling_on(filing, Ruling.Kind.REJECTED)
    return filing.status == Status.ACCEPTED or bool(is_rejected)


def reclassify(sitting: Sitting, schema_name: str) -> None:
    """Extracts again as this schema. An empty name says that the document fits none."""
    filing = sitting.filing
    with _deciding(sitting, acts.Kind.RECLASSIFIED) as effects:
        record = _record_in(filing, Status.REVIEW, Status.ACCEPTED)
        effects.facts |= {"old_schema": record.schema, "new_schema": schema_name}
        if schema_name and not schemas.named(schema_name):
            raise Impossible(_("There is no such document type."))
        _lift(filing, Ruling.Kind.NO_SCHEMA)
        if not schema_name:
            filing.rulings.create(kind=Ruling.Kind.NO_SCHEMA, user=sitting.user)
        _extract_again(filing, schema_name, sitting.user)


def retype(sitting: Sitting, number: int, text: str) -> None:
    """Replaces a page's text, for this filing only, and extracts again."""
    filing = sitting.filing
    with _deciding(sitting, acts.Kind.RETYPED) as effects:
        effects.facts["page"] = number
        _record_in(filing, Status.REVIEW, Status.ACCEPTED)
        if not (former := Transcript.objects.current(filing).filter(page__number=number).first()):
            raise Impossible(_("There is no such page."))
        retyping.transcript_of(text, former, filing).save()
        _extract_again(filing, filing.schema, sitting.user)


def undo(filing: Filing, token: UUID, *, user: User) -> None:
    """Takes back the clerk's own save or rejection, as long as nothing has happened to the filing since."""
    with transaction.atomic():
        _lock(filing)
        own = filing.decisions.filter(act__user=user, act__kind__in=UNDOABLE, act__is_undone=False)
        decision = own.filter(token=token, version_after=version_of(filing)).first()
        if not decision or not decision.act:
            raise Stale
        before, act, changed = decision.before, decision.act, []
        if "fields" in before:
            values = [Finding.model_validate(value) for value in before["values"]]
            changed = corrections.lay_over(filing, values, user=user, withdrawing=before["fields"])
        filing.schema = before["schema"]
        filing.save(update_fields=["schema"])
        filing.rulings.update(in_force=False)
        filing.rulings.filter(pk__in=before["rulings"]).update(in_force=True)
        _settle_or_restart(filing, user)
        if act.facts["is_audit"]:
            settlement.open_review(filing, audit=True)
        act.is_undone = True
        act.save(update_fields=["is_undone"])
        facts: dict[str, Any] = {"via": "desk", "act": act.pk, "undone": act.kind, "status": filing.status}
        acts.record(filing, acts.Kind.UNDONE, user=user, changes=changed, **facts)


@contextmanager
def _deciding(sitting: Sitting, kind: acts.Kind) -> Iterator[_Effects]:
    filing = sitting.filing
    with transaction.atomic():
        _lock(filing)
        is_fresh = version_of(filing) == sitting.version
        can_go_on = is_fresh or (sitting.seen and sitting.seen.still_applies(filing, is_save=kind == acts.Kind.SAVED))
        if not can_go_on or Decision.objects.filter(token=sitting.token).exists():
            raise Stale
        rulings = filing.rulings.filter(in_force=True).values_list("pk", flat=True)
        effects = _Effects(
            before={"schema": filing.schema, "rulings": list(rulings)},
            facts={"via": sitting.via, "seconds": sitting.seconds, "is_audit": settlement.is_under_audit(filing)},
        )
        yield effects
        decision = Decision(filing=filing, token=sitting.token, before=effects.before, version_after=version_of(filing))
        if not effects.are_none:
            facts = effects.facts | {"status": filing.status}
            user, note = sitting.user, effects.note
            decision.act = acts.record(filing, kind, user=user, changes=effects.changes, note=note, **facts)
        decision.save()


def _lay_over(sitting: Sitting, record: Record, values: Sequence[Finding], effects: _Effects) -> bool:
    """Store the values, and return whether any says more than people had already settled."""
    filing, schema = sitting.filing, schemas.named(record.schema)
    if not schema or not all(fits(schema, value) and (value.page or 1) <= record.last_page for value in values):
        raise Impossible(_("These values do not fit the document."))
    if sitting.seen and version_of(filing) != sitting.version:
        try:
            values = merging.merged(values, sitting.seen, record, schema)
        except merging.Conflict:
            raise Stale from None
        effects.facts["is_merged"] = True
    fields = {value.field for value in values}
    earlier = [value for value in corrections.settled_values(filing, schema) if value.field in fields]
    effects.before |= {"fields": sorted(fields), "values": [value.model_dump(mode="json") for value in earlier]}
    try:
        effects.changes = corrections.lay_over(filing, values, user=sitting.user)
    except corrections.CorrectionError:
        raise Impossible(_("These values do not fit the document.")) from None
    is_changed = any(change["old"] != change["new"] for change in effects.changes)
    return is_changed or fields != {value.field for value in earlier}


def _lock(filing: Filing) -> None:
    if not Document.lock(filing.document_id):
        raise Filing.DoesNotExist
    filing.refresh_from_db()


def _require(filing: Filing, *statuses: str) -> None:
    if filing.status not in statuses:
        raise Impossible(_("This document is not open for review."))


def _record_in(filing: Filing, *statuses: str) -> Record:
    _require(filing, *statuses)
    if not (record := filing.records.filter(is_current=True).first()):
        raise Impossible(_("This document has not been read yet."))
    return record


def _lift(filing: Filing, kind: Ruling.Kind) -> bool:
    """Return whether there was such a ruling to lift."""
    return bool(filing.rulings.filter(kind=kind, in_force=True).update(in_force=False))


def _settle_or_restart(filing: Filing, user: User) -> None:
    if filing.records.filter(is_current=True).exists():
        settlement.settle(filing, user=user)
    else:
        _extract_again(filing, filing.schema, user)


def _extract_again(filing: Filing, schema_name: str, user: User) -> None:
    steps.restart(filing, schema=schema_name, user=user)
    steps.advance(filing.document, priority=queue.URGENT)
