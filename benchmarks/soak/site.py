"""`serve` and its extra workers, as an operator would run them."""

import os
import re
import subprocess
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import psutil
import psycopg
from django.conf import settings
from django.db import connection

from benchmarks.harness import DOCPIPE
from benchmarks.soak import family
from documents.intake import taken
from tests.support import text_pdf

NOTE_PAGES = 40
PATIENCE = 180  # Seconds without progress, after which the soak gives up and says what is stuck.
# Each command's name is its connections' application_name.
_RUNNING = """SELECT application_name, id, lease FROM jobs JOIN pg_locks ON objid::int = worker AND objsubid = 2
              JOIN pg_stat_activity USING (pid) WHERE status = 'running' AND locktype = 'advisory' ORDER BY id DESC"""
_WORKING = """SELECT application_name, extract(epoch FROM backend_start)::float FROM pg_locks
              JOIN pg_stat_activity USING (pid) WHERE locktype = 'advisory' AND objsubid = 2"""
_OPEN_JOBS = "SELECT FROM jobs WHERE status IN ('queued', 'running') AND type <> 'human_review' LIMIT 1"

Result = TypeVar("Result")


def waiting_in_inbox() -> list[Path]:
    """List the watch folder, without the scans that it keeps for a while after taking them."""
    return [path for path in (settings.HOME / "inbox").glob("*") if path.name != taken.FOLDER]


class Site:
    def __init__(self, log: Path, extra_workers: int) -> None:
        self.log = log
        self.unplanned_ends: Counter[str] = Counter()  # Of commands that were at work, and that nobody had killed.
        self._starting: dict[str, float] = {}  # Since when. One that starts during a fault may rightly give up.
        self._services = {"serve": ["serve", "--port", "0"]} | {f"worker {n}": ["worker"] for n in range(extra_workers)}
        self._processes: dict[str, subprocess.Popen[bytes]] = {}
        self._session: psycopg.Connection | None = None

    def start(self, name: str, *arguments: Any, stdout: Any = None, **environment: str) -> subprocess.Popen[bytes]:
        with self.log.open("ab") as log:
            self._processes[name] = subprocess.Popen(
                [*DOCPIPE, *arguments],
                env=os.environ | {"PGAPPNAME": name, **environment},
                stdin=subprocess.DEVNULL,
                stdout=stdout or log,
                stderr=log,
            )
        return self._processes[name]

    def tend(self) -> None:
        """Starts what is not running, as systemd would."""
        family.reap(but=[process.pid for process in list(self._processes.values())])
        for name, connected in (self._starting and self._services and self.rows(_WORKING)) or []:
            if connected > self._starting.get(name, connected):
                del self._starting[name]
        for name, arguments in self._services.items():
            process = self._processes.get(name)
            if not process or process.poll() is not None:
                if process and process.returncode >= 0 and name not in self._starting:
                    self.unplanned_ends[name] += 1
                self._starting[name] = time.time()
                self.start(name, *arguments)

    def until(self, condition: Callable[[], Result], seconds: float = PATIENCE) -> Result:
        """Its last result, which is false if the time ran out."""
        deadline = time.monotonic() + seconds
        while not (result := condition()) and time.monotonic() < deadline:
            self.tend()
            time.sleep(0.1)
        return result

    def aim(self, find: Callable[[], Result]) -> Result:
        """Waits for something to hit. Should the work run out first, a long note in the inbox makes more."""

        def look() -> Result:
            inbox = settings.HOME / "inbox"
            if not (found := find()) and self.is_idle() and not waiting_in_inbox():
                (inbox / "note.pdf").write_bytes(text_pdf(*[f"A note, written at {time.time()}."] * NOTE_PAGES))
            return found

        return self.until(look)

    def is_idle(self) -> bool:
        return self.rows(_OPEN_JOBS) == []

    def stop(self, seconds: float = 40) -> list[psutil.Process]:
        """Asks every command to end. Returns the processes that are left."""
        self._services = {}
        if self._session:
            self._session.close()
        for process in self._processes.values():
            process.terminate()
        self.until(
            lambda: all(each.poll() is not None for each in self._processes.values()) and not family.living(), seconds
        )
        return family.living()

    def url(self) -> str | None:
        return next(reversed(re.findall(r"docpipe is at (\S+)/", self.log.read_text(errors="replace"))), None)

    def process(self, name: str) -> psutil.Process:
        return psutil.Process(self._processes[name].pid)

    def rows(self, query: str, *values: Any) -> list[tuple[Any, ...]] | None:
        """None while the database is away."""
        with suppress(psycopg.OperationalError, psycopg.errors.UndefinedTable):
            if not self._session or self._session.closed:
                self._session = psycopg.connect(**connection.get_connection_params(), autocommit=True)
            return self._session.execute(query, values).fetchall()
        return None

    def running_jobs(self) -> list[tuple[psutil.Process, int, Any]]:
        """Each with its worker, its id and its lease."""
        rows = self.rows(_RUNNING) or []
        return [(worker, *job) for name, *job in rows if (worker := self._worker(name))]

    def postgres(self) -> list[psutil.Process]:
        return family.living("-D", str(settings.CLUSTER.data))[:1]

    def _worker(self, name: str) -> psutil.Process | None:
        with suppress(psutil.NoSuchProcess):
            process = self.process(name)
            return next(iter(family.living("worker", below=process.pid)), None) if name == "serve" else process
        return None
