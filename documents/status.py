"""The one place where a filing's status changes. Callers hold the document's lock."""

from django.contrib.auth.models import User
from django.db.models import QuerySet

from documents import extension_points
from documents.models import Event, Filing, Job
from documents.reasons import JOB_FAILED
from runtime.compiled_queries import insert, update
from runtime.reasons import as_reason

Status = Filing.Status


def set_status(filing: Filing, status: Filing.Status, *reasons: str, user: User | None = None) -> None:
    filing.status, filing.reasons = status, [as_reason(reason) for reason in reasons if reason]
    filing.reason = "; ".join(filing.reasons)
    update(filing, "status", "reasons", "reason", "updated_at")
    append_event(filing, status, user=user)


def append_event(filing: Filing, kind: str, *, user: User | None = None) -> Event:
    event = insert(
        Event(filing_id=filing.pk, sha256=filing.document_id, collection_id=filing.collection_id, kind=kind, user=user)
    )
    for listener in extension_points.event_listeners:
        listener(filing, event)
    return event


def mark_failed(job: Job, error: str) -> None:
    for filing in _waiting_for(job).filter(status=Status.PROCESSING):
        set_status(filing, Status.FAILED, JOB_FAILED.format(job=job.type, attempts=job.attempts, cause=error))


def mark_retried(job: Job) -> None:
    for filing in _waiting_for(job).filter(status=Status.FAILED):
        set_status(filing, Status.PROCESSING)


def _waiting_for(job: Job) -> QuerySet[Filing]:
    if job.trial or not job.document_id:
        return Filing.objects.none()
    return Filing.objects.filter(pk=job.filing_id) if job.filing_id else Filing.objects.filter(document=job.document_id)
