"""Claims jobs and runs their handlers on threads. The heavy work happens in appliances, not here."""

import logging
import secrets
import select
import socket
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress

import psycopg
from django.conf import settings
from django.db import InterfaceError, OperationalError, connection

from documents.appliances.protocol import Failure, describe
from documents.extension_points import handler_of
from documents.jobs import appliance_pool, queue
from documents.models import Job

TICK = 1  # Seconds between sweeps, and between looks for jobs whose back-off has ended.
SPARE_SLOTS = 3  # Jobs beyond one per core, so that no core rests while some commit or wait for a busy appliance.
SERVER_PAUSE = 3  # Seconds for which a type rests after its model server did not answer.
DATABASE_LOST = (OperationalError, InterfaceError, psycopg.OperationalError, psycopg.InterfaceError)
# A claim that a crash undoes is simply made again, so it need not wait for the disk. Plans are made once, perhaps
# while the table is empty, so they must keep to the indexes; and only plain index scans prune finished jobs' entries.
SESSION = f"""SET synchronous_commit = off; SET plan_cache_mode = force_generic_plan; SET jit = off;
              SET enable_seqscan = off; SET enable_bitmapscan = off;
              SELECT pg_advisory_lock(%s, %s); LISTEN {queue.CHANNEL}"""

log = logging.getLogger(__name__)


class Worker:
    def __init__(self, types: list[str] | None = None, *, revive_database: Callable[[], None] = lambda: None) -> None:
        self._revive_database = revive_database
        self.types = {name: spec for name, spec in settings.JOB_TYPES.items() if types is None or name in types}
        self.local_slots = settings.CORES + SPARE_SLOTS
        self.job_ended = threading.Event()
        self._running: dict[Future[None], Job] = {}
        self._paused_until: dict[str, float] = {}
        self._renewed = 0.0
        self._stopping = False
        self._announced: set[str] = set()  # The types of new jobs. "" stands for all.
        self._drained: set[str] = set()  # The types that had no job when last asked for, and have not been announced.
        self._alarm, self._bell = socket.socketpair()
        self._bell.setblocking(False)

    def stop(self) -> None:
        """Ask the worker to stop. This is safe in a signal handler and from another thread."""
        self._stopping = True
        self._wake()

    def run(self) -> None:
        remote_slots = sum(spec.cap for spec in self.types.values() if spec.remote)
        with appliance_pool.running(), ThreadPoolExecutor(self.local_slots + remote_slots) as threads:
            try:
                while not self._stopping:
                    try:
                        self._work_while_connected(threads)
                    except DATABASE_LOST as error:
                        log.warning("No connection to the database (%s); trying again", type(error).__name__)
                        connection.close()
                        time.sleep(TICK)
                        self._revive_database()
                        if pool := connection.pool:  # type: ignore[attr-defined]
                            pool.check()  # Drop dead connections now, or each would delay the thread that gets it.
            finally:
                self._stopping = True
                appliance_pool.close()
        connection.close()

    def _work_while_connected(self, threads: ThreadPoolExecutor) -> None:
        queue.adopt_stranded_jobs()
        identity = secrets.randbelow(2**31)
        with self._session(identity) as session:
            swept = float("-inf")
            while not self._stopping:
                self._running = {future: job for future, job in self._running.items() if not future.done()}
                if time.monotonic() - swept >= TICK:
                    self._renew()
                    queue.sweep()
                    self._drained.clear()
                    swept = time.monotonic()
                while job := self._claim(identity):
                    future = threads.submit(self._perform, job)
                    self._running[future] = job
                    future.add_done_callback(lambda _: self._wake())
                self._wait(session, until=swept + TICK)
            for job in self._running.values():
                with suppress(queue.LeaseLost):
                    queue.hand_back(job, "its worker was stopped")

    @contextmanager
    def _session(self, identity: int) -> Iterator[psycopg.Connection]:
        """Set up this thread's connection, which shows that the worker is alive, hears of new jobs and claims them."""
        connection.ensure_connection()
        with closing(connection.connection) as session:  # Closed, so that the pool hands it to nobody else.
            psycopg.ClientCursor(session).execute(SESSION, [queue.WORKER_LOCKS, identity])
            session.add_notify_handler(lambda notice: self._announced.add(notice.payload))
            yield session

    def _renew(self) -> None:
        if self._running and time.monotonic() - self._renewed >= settings.LEASE_SECONDS / 6:
            queue.renew(self._running.values())
            self._renewed = time.monotonic()

    def _claim(self, identity: int) -> Job | None:
        self._drained = set() if "" in self._announced else self._drained - self._announced
        self._announced.clear()
        types = self._types_with_room()
        if self._drained.issuperset(types):
            return None
        if not (job := queue.claim(types, identity)):
            self._drained.update(types)
        return job

    def _types_with_room(self) -> list[str]:
        busy = [job.type for job in self._running.values()]
        cores_free = sum(not self.types[name].remote for name in busy) < self.local_slots
        return [
            name
            for name, spec in self.types.items()
            if (busy.count(name) < spec.cap if spec.remote else cores_free)
            and time.monotonic() >= self._paused_until.get(name, 0)
        ]

    def _wait(self, session: psycopg.Connection, *, until: float) -> None:
        self._take_notices(session)
        seconds = 0 if self._announced else max(until - time.monotonic(), 0)
        readable, _, _ = select.select([session.fileno(), self._alarm.fileno()], [], [], seconds)
        if self._alarm.fileno() in readable:
            self._alarm.recv(4096)
        if session.fileno() in readable:
            session.pgconn.consume_input()
            self._take_notices(session)

    def _take_notices(self, session: psycopg.Connection) -> None:
        while notice := session.pgconn.notifies():
            self._announced.add(notice.extra.decode())

    def _wake(self) -> None:
        self.job_ended.set()
        with suppress(BlockingIOError):
            self._bell.send(b".")

    def _perform(self, job: Job) -> None:
        started, outcome = time.monotonic(), "done"
        try:
            try:
                handler_of(job)(job)
            except queue.LeaseLost:
                raise
            except Exception as error:
                # While stopping, it failed because its appliance was ended, and is handed back.
                outcome = "stopped" if self._stopping else self._record(job, error)
        except queue.LeaseLost:
            outcome = "lease_lost"
        except DATABASE_LOST:
            outcome = "interrupted"  # No longer renewed, so a sweep takes it back.
        finally:
            connection.close()
        facts = {"job": job.pk, "type": job.type, "sha256": job.document_id, "attempt": job.attempts}
        facts |= {"seconds": round(time.monotonic() - started, 3), "outcome": outcome}
        log.info("%s ended: %s", job, outcome, extra=facts)

    def _record(self, job: Job, error: Exception) -> str:
        connection.close()
        if isinstance(error.__cause__, psycopg.errors.DiskFull):
            error = Failure("unavailable", "the database's disk is full")
        if isinstance(error, Failure) and error.kind == "unavailable":
            if time.monotonic() >= self._paused_until.get(job.type, 0):
                log.warning("%s is waiting: %s", job.type, error.message)
                self._paused_until[job.type] = time.monotonic() + SERVER_PAUSE
            queue.hand_back(job, error.message, seconds=SERVER_PAUSE)
            return "waiting"
        log.warning("%s, attempt %s: %s", job, job.attempts, describe(error))
        if isinstance(error, DATABASE_LOST):
            queue.interrupt(job, describe(error), seconds=settings.RETRY_SECONDS * (job.interruptions + 1))
            return "interrupted"
        queue.fail(job, describe(error))
        return "dead" if queue.is_last_attempt(job) else "failed"
