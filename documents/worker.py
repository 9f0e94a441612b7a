"""Claims jobs and runs their handlers on threads. The heavy work happens in appliances, not here."""

import logging
import secrets
import select
import socket
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

import psycopg
from django.conf import settings
from django.db import InterfaceError, OperationalError, connection
from django.utils.module_loading import import_string

from documents import children, pipeline, queue
from documents.appliances.protocol import Failure, describe
from documents.models import Job

TICK = 1  # Seconds between sweeps, and between looks for jobs whose back-off has ended.
SERVER_PAUSE = 3  # Seconds for which a type rests after its model server did not answer.
DATABASE_LOST = (OperationalError, InterfaceError, psycopg.OperationalError, psycopg.InterfaceError)

log = logging.getLogger(__name__)


class Worker:
    def __init__(self, types: list[str] | None = None) -> None:
        self.types = {name: spec for name, spec in settings.JOB_TYPES.items() if types is None or name in types}
        self.local_slots = settings.CORES + 1  # One more, so that no core rests while a job commits.
        self.job_ended = threading.Event()
        self._running: dict[Future[None], Job] = {}
        self._paused_until: dict[str, float] = {}
        self._renewed = 0.0
        self._stopping = False
        self._alarm, self._bell = socket.socketpair()
        self._bell.setblocking(False)

    def stop(self) -> None:
        """Safe in a signal handler and from another thread."""
        self._stopping = True
        self._wake()

    def run(self) -> None:
        remote_slots = sum(spec.cap for spec in self.types.values() if spec.remote)
        with children.running(), ThreadPoolExecutor(self.local_slots + remote_slots) as threads:
            try:
                while not self._stopping:
                    try:
                        self._work_while_connected(threads)
                    except DATABASE_LOST as error:
                        log.warning("No connection to the database (%s); trying again", type(error).__name__)
                        connection.close()
                        time.sleep(TICK)
            finally:
                self._stopping = True
                children.close()
        connection.close()

    def _work_while_connected(self, threads: ThreadPoolExecutor) -> None:
        with psycopg.connect(**connection.get_connection_params(), autocommit=True) as session:
            identity = secrets.randbelow(2**31)
            session.execute("SELECT pg_advisory_lock(%s, %s)", [queue.WORKER_LOCKS, identity])
            session.execute(f"LISTEN {queue.CHANNEL}")
            pipeline.adopt_stranded_jobs()
            swept = float("-inf")
            while not self._stopping:
                self._running = {future: job for future, job in self._running.items() if not future.done()}
                if time.monotonic() - swept >= TICK:
                    self._renew()
                    queue.sweep()
                    swept = time.monotonic()
                while (types := self._types_with_room()) and (job := queue.claim(types, identity)):
                    future = threads.submit(self._perform, job)
                    self._running[future] = job
                    future.add_done_callback(lambda _: self._wake())
                self._wait(session)
            for job in self._running.values():
                with suppress(queue.LeaseLost):
                    queue.hand_back(job, "its worker was stopped")

    def _renew(self) -> None:
        if self._running and time.monotonic() - self._renewed >= settings.LEASE_SECONDS / 6:
            queue.renew(self._running.values())
            self._renewed = time.monotonic()

    def _types_with_room(self) -> list[str]:
        busy = [job.type for job in self._running.values()]
        cores_free = sum(not self.types[name].remote for name in busy) < self.local_slots
        return [
            name
            for name, spec in self.types.items()
            if (busy.count(name) < spec.cap if spec.remote else cores_free)
            and time.monotonic() >= self._paused_until.get(name, 0)
        ]

    def _wait(self, session: psycopg.Connection) -> None:
        readable, _, _ = select.select([session.fileno(), self._alarm.fileno()], [], [], TICK)
        if self._alarm.fileno() in readable:
            self._alarm.recv(4096)
        if session.fileno() in readable:
            list(session.notifies(timeout=0))

    def _wake(self) -> None:
        self.job_ended.set()
        with suppress(BlockingIOError):
            self._bell.send(b".")

    def _perform(self, job: Job) -> None:
        try:
            try:
                import_string(self.types[job.type].handler)(job)
            except queue.LeaseLost:
                pass
            except Exception as error:
                if not self._stopping:  # Otherwise it failed because its appliance was ended, and is handed back.
                    self._record(job, error)
        except (queue.LeaseLost, *DATABASE_LOST):
            pass  # No longer renewed, so a sweep takes it back.
        finally:
            connection.close()

    def _record(self, job: Job, error: Exception) -> None:
        connection.close()
        if isinstance(error, Failure) and error.kind == "unavailable":
            if time.monotonic() >= self._paused_until.get(job.type, 0):
                log.warning("%s is waiting: %s", job.type, error.message)
                self._paused_until[job.type] = time.monotonic() + SERVER_PAUSE
            queue.hand_back(job, error.message, seconds=SERVER_PAUSE)
        else:
            queue.fail(job, describe(error))
            log.warning("%s, attempt %s: %s", job, job.attempts, describe(error))
