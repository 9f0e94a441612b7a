"""The job queue: one table, claimed with SKIP LOCKED, fenced by a lease."""

import random
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import connection, transaction
from django.db.models import F, Q
from django.db.models.expressions import RawSQL
from django.db.models.functions import Now

from documents import locks, status
from documents.models import Document, Job

CHANNEL = "jobs"
WORKER_LOCKS = 1  # The first key of the advisory lock by which a worker's session shows that it lives.
URGENT, NORMAL, BACKGROUND = 10, 0, -10

_NEXT = """SELECT id, priority FROM jobs WHERE status = 'queued' AND type = {} AND run_after <= now()
           ORDER BY priority DESC, id LIMIT 1"""
_READY_TYPES = f"""SELECT name FROM unnest(%s::text[]) WITH ORDINALITY AS wanted(name, place),
                   LATERAL ({_NEXT.format("name")}) next ORDER BY priority DESC, place"""
_CLAIM = f"""WITH next AS ({_NEXT.format("%s")} FOR UPDATE SKIP LOCKED)
             UPDATE jobs SET status = 'running', attempts = attempts + 1, locked_at = now(),
                             lease = gen_random_uuid(), worker = %s
             FROM next WHERE jobs.id = next.id RETURNING jobs.*"""
# Skipping the rows that are being completed keeps a worker's main loop from waiting.
_RENEW = """UPDATE jobs SET locked_at = now() WHERE id IN (
            SELECT id FROM jobs WHERE status = 'running' AND lease = ANY(%s) FOR UPDATE SKIP LOCKED)"""
_LIVE_WORKERS = f"""SELECT objid::int FROM pg_locks WHERE locktype = 'advisory' AND objsubid = 2
                    AND classid = {WORKER_LOCKS}"""
_RELEASED = {"lease": None, "locked_at": None, "worker": None}


class LeaseLost(Exception):
    """The job was taken back, cancelled, or deleted with its document."""


def enqueue(*jobs: Job) -> None:
    """Call it in the transaction that makes the jobs necessary. One whose key is already open is dropped."""
    Job.objects.bulk_create(jobs, ignore_conflicts=True)
    _wake_workers()


def claim(types: list[str], worker: int) -> Job | None:
    """The most urgent job of these types; at equal priority, of the type listed first."""
    with connection.cursor() as cursor:
        cursor.execute(_READY_TYPES, [types])
        ready = [name for (name,) in cursor.fetchall()]
    for name in ready:
        cap = settings.JOB_TYPES[name].cap
        with transaction.atomic() if cap else nullcontext():
            if cap:
                locks.hold_until_commit(f"cap {name}")
                if Job.objects.filter(type=name, status=Job.Status.RUNNING).count() >= cap:
                    continue
            if job := next(iter(Job.objects.raw(_CLAIM, [name, worker])), None):
                return job
    return None


def renew(jobs: Iterable[Job]) -> None:
    with connection.cursor() as cursor:
        cursor.execute(_RENEW, [[job.lease for job in jobs]])


@contextmanager
def completing(job: Job) -> Iterator[None]:
    """The one transaction for a job's results, its completion and the next job's row."""
    with _leaving(job, status=Job.Status.DONE, finished_at=Now()):
        yield


def fail(job: Job, error: str, *, back_off: bool = True) -> None:
    """Try again later, or after the last attempt leave a dead letter."""
    if is_last_attempt(job):
        with _leaving(job, status=Job.Status.DEAD, last_error=error, finished_at=Now()):
            status.mark_failed(job, error)
    else:
        seconds = settings.RETRY_SECONDS * 4 ** min(job.attempts - 1, 6) * random.uniform(1, 1.25)
        _requeue(job, seconds if back_off else 0, last_error=error)


def is_last_attempt(job: Job) -> bool:
    return job.attempts >= settings.MAX_ATTEMPTS


def hand_back(job: Job, reason: str, *, seconds: float = 0) -> None:
    """The job is not to blame, so the attempt is not counted."""
    _requeue(job, seconds, last_error=reason, attempts=F("attempts") - 1)


def sweep() -> None:
    """Take back the jobs of workers that have died or stopped renewing."""
    expired = Q(locked_at__lt=Now() - timedelta(seconds=settings.LEASE_SECONDS))
    orphaned = ~Q(worker__in=RawSQL(_LIVE_WORKERS, []))
    for job in Job.objects.for_machines().filter(expired | orphaned, status=Job.Status.RUNNING):
        with suppress(LeaseLost):
            fail(job, "its worker died or stopped answering", back_off=False)


def has_live_workers() -> bool:
    with connection.cursor() as cursor:
        cursor.execute(
            f"{_LIVE_WORKERS} AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"
        )
        return bool(cursor.rowcount)


def retry(job: Job) -> bool:
    """Give a dead letter a new set of attempts."""
    with transaction.atomic():
        if job.document_id:
            Document.lock(job.document_id)
        if job.key and Job.objects.open().filter(key=job.key).exists():
            return False
        fresh = {"status": Job.Status.QUEUED, "attempts": 0, "run_after": Now(), "finished_at": None}
        if not Job.objects.dead().filter(pk=job.pk).update(**fresh):
            return False
        status.mark_retried(job)
        _wake_workers()
    return True


def _requeue(job: Job, seconds: float, **changes: Any) -> None:
    with _leaving(job, status=Job.Status.QUEUED, run_after=Now() + timedelta(seconds=seconds), **changes):
        _wake_workers()


@contextmanager
def _leaving(job: Job, **changes: Any) -> Iterator[None]:
    """Ends a job's run under its document's lock, only if the lease is still the caller's."""
    with transaction.atomic():
        if job.document_id:
            Document.lock(job.document_id)
        if not Job.objects.filter(pk=job.pk, status=Job.Status.RUNNING, lease=job.lease).update(**changes, **_RELEASED):
            raise LeaseLost
        yield
        if job.type in settings.JOB_TYPES and settings.JOB_TYPES[job.type].cap:
            _wake_workers()


def _wake_workers() -> None:
    with connection.cursor() as cursor:
        cursor.execute(f"NOTIFY {CHANNEL}")
