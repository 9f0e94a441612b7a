"""The job queue: one table, claimed with SKIP LOCKED, fenced by a lease.

What every job passes through is plain SQL, since building a query in the ORM costs more than running it.
"""

import json
import random
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from typing import Any

import psycopg
from django.conf import settings
from django.db import OperationalError, connection, transaction
from django.db.models.functions import Now

from documents import status
from documents.models import Document, Job
from documents.models.jobs import HUMAN_REVIEW

CHANNEL = "jobs"
WORKER_LOCKS = 1  # The first key of the advisory lock by which a worker's session shows that it lives.
URGENT, AWAITED, NORMAL, BACKGROUND = 10, 5, 0, -10
INTERRUPTIONS_PER_ATTEMPT = 5  # Generous, but finite: a job that kills every worker must still end.

_FIELDS = [field.attname for field in Job._meta.concrete_fields]
_COLUMNS = ", ".join(str(field.column) for field in Job._meta.concrete_fields)
_WAKE = f"NOTIFY {CHANNEL}"  # Without a type, any may have become ready.
_WAKE_FOR_TYPE = f"{_WAKE}, %s"
_ENQUEUE = """INSERT INTO jobs (type, payload, sha256, filing_id, trial, priority, key, run_after, status, attempts,
                                last_error) VALUES {} ON CONFLICT DO NOTHING"""
_NEW_JOB = "(%s, %s, %s, %s, %s, %s, %s, coalesce(%s, statement_timestamp()), 'queued', 0, '')"
_NEXT = """SELECT {} FROM jobs WHERE status = 'queued' AND type = {} AND run_after <= now()
           ORDER BY priority DESC, id LIMIT 1"""
_READY_TYPES = f"""SELECT name FROM unnest(%(types)s::text[]) WITH ORDINALITY AS wanted(name, place),
                   LATERAL ({_NEXT.format("priority", "name")}) next ORDER BY priority DESC, place"""
_TAKE = f"""UPDATE jobs SET status = 'running', attempts = attempts + 1, locked_at = now(), lease = gen_random_uuid(),
            worker = %(worker)s WHERE id = ({_NEXT.format("id", "{}")} FOR UPDATE SKIP LOCKED)"""
_BEST_UNLESS_CAPPED = f"(SELECT name FROM ({_READY_TYPES} LIMIT 1) best WHERE name <> ALL(%(capped)s::text[]))"
_CLAIM = f"{_TAKE.format(_BEST_UNLESS_CAPPED)} RETURNING {_COLUMNS}"
# Sent as one message, so that a worker which freezes cannot be holding the lock.
_CLAIM_CAPPED = f"""SELECT pg_advisory_xact_lock(hashtextextended('cap ' || %(type)s, 0));
                    {_TAKE.format("%(type)s")}
                    AND (SELECT count(*) FROM jobs WHERE status = 'running' AND type = %(type)s) < %(cap)s
                    RETURNING {_COLUMNS}"""
# Skipping the rows that are being completed keeps a worker's main loop from waiting.
_RENEW = """UPDATE jobs SET locked_at = now() WHERE id IN (
            SELECT id FROM jobs WHERE status = 'running' AND lease = ANY(%s) FOR UPDATE SKIP LOCKED)"""
_LIVE_WORKERS = f"""SELECT objid::int FROM pg_locks WHERE locktype = 'advisory' AND objsubid = 2
                    AND classid = {WORKER_LOCKS}"""
_ABANDONED = f"""SELECT {_COLUMNS} FROM jobs WHERE status = 'running' AND type <> '{HUMAN_REVIEW}'
                 AND (locked_at < now() - make_interval(secs => %s) OR worker NOT IN ({_LIVE_WORKERS}))
                 FOR UPDATE SKIP LOCKED"""
_WITH_WORK_LEFT = f"""SELECT sha256 FROM jobs WHERE sha256 = ANY(%s) AND status IN ('queued', 'running')
                      AND type <> '{HUMAN_REVIEW}'"""
# The timeout takes the locks from a worker that freezes inside the transaction.
_FENCED = """SET LOCAL idle_in_transaction_session_timeout = %(lease_ms)s;
             SELECT FROM documents WHERE sha256 = %(sha256)s FOR NO KEY UPDATE;
             UPDATE jobs SET {} WHERE id = %(id)s AND lease = %(lease)s"""
_RELEASED = "lease = NULL, locked_at = NULL, worker = NULL"
_DONE = f"{_RELEASED}, status = 'done', finished_at = statement_timestamp()"
_DEAD = f"{_RELEASED}, status = 'dead', finished_at = statement_timestamp(), last_error = %(error)s"
_QUEUED = f"""{_RELEASED}, status = 'queued', run_after = now() + make_interval(secs => %(seconds)s),
              last_error = %(error)s"""


class LeaseLost(Exception):
    """The job was taken back, cancelled, or deleted with its document."""


def enqueue(*jobs: Job) -> None:
    """Add jobs to the queue, dropping any whose key is already open. Call it in the transaction that calls for them."""
    values: list[Any] = []
    for job in jobs:
        values += [job.type, json.dumps(job.payload), job.document_id, job.filing_id, job.trial, job.priority, job.key]
        values.append(job.run_after if isinstance(job.run_after, datetime) else None)
    if jobs:
        insert = _ENQUEUE.format(", ".join([_NEW_JOB] * len(jobs)))
        types = {job.type for job in jobs} - {HUMAN_REVIEW}
        _send("; ".join([insert, *[_WAKE_FOR_TYPE] * len(types)]), [*values, *types])


def claim(types: list[str], worker: int) -> Job | None:
    """Take the most urgent job of these types. At equal priority, the type that is listed first wins."""
    caps = {name: cap for name in types if (cap := settings.JOB_TYPES[name].cap)}
    if len(caps) < len(types) and (rows := _ask(_CLAIM, {"types": types, "capped": list(caps), "worker": worker})):
        return _job(rows[0])
    for (name,) in _ask(_READY_TYPES, {"types": types}):  # The best has a cap, or another worker was quicker.
        wanted = {"types": [name], "capped": [], "type": name, "cap": caps.get(name), "worker": worker}
        if rows := _send(_CLAIM_CAPPED, wanted) if name in caps else _ask(_CLAIM, wanted):
            return _job(rows[0])
    return None


def renew(jobs: Iterable[Job]) -> None:
    _send(_RENEW, [[job.lease for job in jobs]])


@contextmanager
def completing(job: Job) -> Iterator[None]:
    """Open the one transaction that stores a job's results, marks it as done and enqueues the next job."""
    with _fenced(job, _DONE, wake=_has_cap(job)):
        yield


@contextmanager
def holding(job: Job) -> Iterator[None]:
    """Open a transaction for one step of a long job.

    Like `completing`, it raises `LeaseLost` if the job was taken away.
    """
    with _fenced(job, "locked_at = now()", wake=False):
        yield


def fail(job: Job, error: str) -> None:
    """Try again later, or after the last attempt leave a dead letter."""
    if is_last_attempt(job):
        _bury(job, error)
    else:
        failures = job.attempts - job.interruptions
        _requeue(job, _QUEUED, error, settings.RETRY_SECONDS * 4 ** min(failures - 1, 6) * random.uniform(1, 1.25))


def is_last_attempt(job: Job) -> bool:
    return job.attempts - job.interruptions >= settings.MAX_ATTEMPTS


def hand_back(job: Job, reason: str, *, seconds: float = 0) -> None:
    """Put a job back without counting the attempt, when the job is not to blame."""
    _requeue(job, f"{_QUEUED}, attempts = attempts - 1", reason, seconds)


def interrupt(job: Job, reason: str, *, seconds: float = 0) -> None:
    """Put back a job that lost its worker or the database. Far more interruptions are allowed than failed attempts."""
    if job.interruptions + 1 >= settings.MAX_ATTEMPTS * INTERRUPTIONS_PER_ATTEMPT:
        _bury(job, reason)
    else:
        _requeue(job, f"{_QUEUED}, interruptions = interruptions + 1", reason, seconds)


def sweep() -> None:
    """Take back the jobs of workers that have died or stopped renewing.

    Skip, for now, those whose document is locked.
    """
    for row in _ask(_ABANDONED, [float(settings.LEASE_SECONDS)]):
        with suppress(LeaseLost, OperationalError), transaction.atomic():
            _send("SET LOCAL lock_timeout = '50ms'")
            interrupt(_job(row), "its worker died or stopped answering")


def with_work_left(hashes: list[str]) -> set[str]:
    """Return those of these documents that have an open job for a machine."""
    return {sha256 for (sha256,) in _ask(_WITH_WORK_LEFT, [hashes])}


def has_live_workers() -> bool:
    return bool(
        _send(f"{_LIVE_WORKERS} AND database = (SELECT oid FROM pg_database WHERE datname = current_database())")
    )


def retry(job: Job) -> bool:
    """Give a dead letter a new set of attempts."""
    with transaction.atomic():
        if job.document_id:
            Document.lock(job.document_id)
        if job.key and Job.objects.open().filter(key=job.key).exists():
            return False
        fresh = {"attempts": 0, "interruptions": 0, "run_after": Now(), "finished_at": None}
        if not Job.objects.dead().filter(pk=job.pk).update(status=Job.Status.QUEUED, **fresh):
            return False
        status.mark_retried(job)
        _send(_WAKE)
    return True


def _bury(job: Job, error: str) -> None:
    with _fenced(job, _DEAD, wake=_has_cap(job), error=error):
        status.mark_failed(job, error)


def _requeue(job: Job, changes: str, error: str, seconds: float) -> None:
    with _fenced(job, changes, wake=True, error=error, seconds=seconds):
        pass


@contextmanager
def _fenced(job: Job, changes: str, *, wake: bool, **values: Any) -> Iterator[None]:
    """Change a running job under its document's lock. Raise `LeaseLost` if the lease is no longer the caller's."""
    values |= {"id": job.pk, "lease": job.lease, "sha256": job.document_id}
    values["lease_ms"] = int(min(settings.LEASE_SECONDS, 3600) * 1000)
    with transaction.atomic():
        if not _send(f"{_WAKE if wake else ''}; {_FENCED.format(changes)} RETURNING id", values):
            raise LeaseLost
        yield


def _has_cap(job: Job) -> bool:
    """Say whether the job's type has a cap. If so, its end makes room that another worker may be waiting for."""
    return job.type in settings.JOB_TYPES and bool(settings.JOB_TYPES[job.type].cap)


def _job(row: tuple[Any, ...]) -> Job:
    job = Job.from_db(connection.alias, _FIELDS, row)
    job.payload = json.loads(job.payload)
    return job


def _send(statements: str, values: Any = None) -> list[tuple[Any, ...]]:
    """Run several statements in one round trip, and return the rows of the last."""
    connection.ensure_connection()
    with connection.wrap_database_errors, psycopg.ClientCursor(connection.connection) as cursor:
        cursor.execute(statements, values)
        while cursor.nextset():
            pass
        return cursor.fetchall() if cursor.rownumber is not None else []


def _ask(statement: str, values: Any) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(statement, values)
        return cursor.fetchall()


def adopt_stranded_jobs() -> None:
    """Give the general type to jobs that wait for a model server which is no longer configured."""
    for stage in ("transcribe", "extract"):
        stranded = Job.objects.filter(status=Job.Status.QUEUED, type__startswith=f"{stage}.")
        stranded.exclude(type__in=list(settings.JOB_TYPES)).update(type=stage)
