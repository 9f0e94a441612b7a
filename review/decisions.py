"""What a clerk can decide about a filing. Each is one transaction, and none is taken on a form that is out of date."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from documents import pipeline, queue
from documents.models import Document, Filing, Transcript
from documents.status import Status
from extraction import corrections, records, schemas
from extraction.findings import Finding
from extraction.models import Record, Ruling
from review import retyping
from review.models import Decision

REOPENED = gettext_noop("a person reopened it")
REJECTIONS = {
    "rescan": gettext_noop("rejected in review: it needs to be scanned again"),
    "duplicate": gettext_noop("rejected in review: it is a duplicate"),
    "not_ours": gettext_noop("rejected in review: it is not meant for us"),
}
UNDOABLE = (Decision.Kind.SAVED, Decision.Kind.REJECTED)


class Stale(Exception):
    """The filing has changed since the form was drawn."""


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


def version_of(filing: Filing) -> str:
    return filing.updated_at.isoformat()


def save(sitting: Sitting, values: Sequence[Finding], waived: Sequence[str] = ()) -> None:
    """`values` are those corrected or confirmed, and `waived` the record's problems that the clerk accepts."""
    filing = sitting.filing
    with _deciding(sitting, Decision.Kind.SAVED) as decision:
        record = _record_in(filing, Status.REVIEW, Status.ACCEPTED)
        if values:
            _lay_over(sitting, record, values, decision)
        _lift(filing, Ruling.Kind.REOPENED)
        for problem in set(waived) & set(records.open_problems(filing, record)):
            filing.rulings.create(kind=Ruling.Kind.WAIVED, subject=problem, schema=record.schema, user=sitting.user)
        records.settle(filing, user=sitting.user)


def reject(sitting: Sitting, reason: str, note: str = "") -> None:
    filing = sitting.filing
    with _deciding(sitting, Decision.Kind.REJECTED):
        _require(filing, Status.REVIEW, Status.ACCEPTED)
        _lift(filing, Ruling.Kind.REOPENED)
        filing.rulings.create(kind=Ruling.Kind.REJECTED, subject=REJECTIONS[reason], note=note, user=sitting.user)
        records.settle(filing, user=sitting.user)


def reopen(sitting: Sitting) -> None:
    """Takes an accepted or rejected filing back into review, and so out of the views."""
    filing = sitting.filing
    with _deciding(sitting, Decision.Kind.REOPENED):
        if not can_reopen(filing):
            raise Impossible(_("Only an accepted or a rejected document can be reopened."))
        _lift(filing, Ruling.Kind.REJECTED)
        filing.rulings.create(kind=Ruling.Kind.REOPENED, subject=REOPENED, user=sitting.user)
        _settle_or_restart(filing, sitting.user)


def can_reopen(filing: Filing) -> bool:
    is_rejected = filing.status == Status.REFUSED and records.ruling_on(filing, Ruling.Kind.REJECTED)
    return filing.status == Status.ACCEPTED or bool(is_rejected)


def reclassify(sitting: Sitting, schema_name: str) -> None:
    """Extracts again as this schema. An empty name says that the document fits none."""
    filing = sitting.filing
    with _deciding(sitting, Decision.Kind.RECLASSIFIED):
        _record_in(filing, Status.REVIEW, Status.ACCEPTED)
        if schema_name and not schemas.named(schema_name):
            raise Impossible(_("There is no such document type."))
        _lift(filing, Ruling.Kind.NO_SCHEMA)
        if not schema_name:
            filing.rulings.create(kind=Ruling.Kind.NO_SCHEMA, user=sitting.user)
        _extract_again(filing, schema_name, sitting.user)


def retype(sitting: Sitting, number: int, text: str) -> None:
    """Replaces a page's text, for this filing only, and extracts again."""
    filing = sitting.filing
    with _deciding(sitting, Decision.Kind.RETYPED):
        _record_in(filing, Status.REVIEW, Status.ACCEPTED)
        if not (former := Transcript.objects.current(filing).filter(page__number=number).first()):
            raise Impossible(_("There is no such page."))
        retyping.transcript_of(text, former, filing).save()
        _extract_again(filing, filing.schema, sitting.user)


def undo(filing: Filing, token: UUID, *, user: User) -> None:
    """Takes back the clerk's own save or rejection, as long as nothing has happened to the filing since."""
    with transaction.atomic():
        _lock(filing)
        decision = filing.decisions.filter(token=token, user=user, kind__in=UNDOABLE, undone=False).first()
        if not decision or decision.version_after != version_of(filing):
            raise Stale
        before = decision.before
        if "fields" in before:
            values = [Finding.model_validate(value) for value in before["values"]]
            corrections.lay_over(filing, values, user=user, withdrawing=before["fields"])
        filing.schema = before["schema"]
        filing.save(update_fields=["schema"])
        filing.rulings.update(in_force=False)
        filing.rulings.filter(pk__in=before["rulings"]).update(in_force=True)
        _settle_or_restart(filing, user)
        if decision.is_audit:
            records.open_review(filing, audit=True)
        decision.undone = True
        decision.save(update_fields=["undone"])


@contextmanager
def _deciding(sitting: Sitting, kind: Decision.Kind) -> Iterator[Decision]:
    filing = sitting.filing
    with transaction.atomic():
        _lock(filing)
        if version_of(filing) != sitting.version or Decision.objects.filter(token=sitting.token).exists():
            raise Stale
        decision = Decision(filing=filing, token=sitting.token, kind=kind, user=sitting.user, seconds=sitting.seconds)
        decision.is_audit = filing.jobs.for_people().open().filter(payload__has_key="audit").exists()
        rulings = filing.rulings.filter(in_force=True).values_list("pk", flat=True)
        decision.before = {"schema": filing.schema, "rulings": list(rulings)}
        yield decision
        decision.version_after = version_of(filing)
        decision.save()


def _lay_over(sitting: Sitting, record: Record, values: Sequence[Finding], decision: Decision) -> None:
    filing, schema, fields = sitting.filing, schemas.named(record.schema), {value.field for value in values}
    if not schema or any(value.page and value.page > record.last_page for value in values):
        raise Impossible(_("These values do not fit the document."))
    earlier = [value for value in corrections.settled_values(filing, schema) if value.field in fields]
    decision.before |= {"fields": sorted(fields), "values": [value.model_dump(mode="json") for value in earlier]}
    shown = {(v.field, v.row, v.column, v.value) for v in record.current_values.filter(field__in=fields) if v.value}
    given = {(*value.place, value.value) for value in values if value.value}
    decision.fields_checked, decision.fields_changed = len(fields), len({cell[0] for cell in shown ^ given})
    try:
        corrections.lay_over(filing, values, user=sitting.user)
    except corrections.CorrectionError:
        raise Impossible(_("These values do not fit the document.")) from None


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


def _lift(filing: Filing, kind: Ruling.Kind) -> None:
    filing.rulings.filter(kind=kind, in_force=True).update(in_force=False)


def _settle_or_restart(filing: Filing, user: User) -> None:
    if filing.records.filter(is_current=True).exists():
        records.settle(filing, user=user)
    else:
        _extract_again(filing, filing.schema, user)


def _extract_again(filing: Filing, schema_name: str, user: User) -> None:
    pipeline.restart(filing, schema=schema_name, user=user)
    pipeline.advance(filing.document, priority=queue.URGENT)
