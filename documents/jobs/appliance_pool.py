"""Starts appliances on first use, keeps them loaded, and shares them among this process's threads."""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from django.conf import settings
from django.db import connection
from pydantic import BaseModel, ValidationError

from documents.appliances.protocol import Failure, Hello
from documents.jobs.appliance_process import ApplianceProcess, Ended
from documents.jobs.spare_time import LOOK_SECONDS, SpareTime
from documents.specs import ApplianceSpec

LEAST_STARTUP_SECONDS = 30

Answer = TypeVar("Answer", bound=BaseModel)


class Pool:
    """The processes of one appliance: up to one per core as they are needed, or one for a model server's client."""

    def __init__(self, name: str, spec: ApplianceSpec) -> None:
        self.name, self.spec = name, spec
        self._most = 1 if spec.remote else settings.CORES
        self._load: dict[ApplianceProcess, int] = {}
        self._waiting = self._waiting_to_be_alone = 0
        self._spare_time, self._last_progress = SpareTime(settings.CORES), time.monotonic()
        self._closed = False
        self._changed = threading.Condition()

    def hello(self) -> Hello:
        with self._changed:
            process = next((process for process in self._load if process.alive), None) or self._start()
        return self._greet(process)

    def ask(self, request: dict[str, Any]) -> Any:
        with self._slot(alone=False) as process:
            shared = self._greet(process).max_in_flight > 1
            try:
                return process.ask(request, self.spec.timeout)
            except Ended:
                if not shared:
                    raise
        # Any request that the process held may have crashed it. Each is repeated alone, so only that one fails again.
        with self._slot(alone=True) as process:
            self._greet(process)
            return process.ask(request, self.spec.timeout)

    def warm_up(self, processes: int = 1) -> None:
        with self._changed:
            while len(self._load) < min(processes, self._most):
                self._start()

    def busy_processes(self) -> int:
        """Count the processes that keep a core busy, by loading or answering."""
        loads = {} if self.spec.remote else self._load.copy()
        return sum(bool(load) or not process.hello.done() for process, load in loads.items())

    def close(self) -> None:
        with self._changed:
            self._closed = True
            for process in self._load:
                process.kill("was stopped")
            self._changed.notify_all()

    def _greet(self, process: ApplianceProcess) -> Hello:
        return process.greeting(max(self.spec.timeout, LEAST_STARTUP_SECONDS))

    def _start(self) -> ApplianceProcess:
        if self._closed:
            raise Failure("unavailable", "the worker is stopping")
        process = ApplianceProcess(self.name, self.spec)
        self._load[process] = 0
        process.hello.add_done_callback(lambda _: threading.Thread(target=self._notify, daemon=True).start())
        return process

    def _notify(self) -> None:
        with self._changed:
            self._changed.notify_all()

    @contextmanager
    def _slot(self, *, alone: bool) -> Iterator[ApplianceProcess]:
        weight = 2**30 if alone else 1
        with self._changed:
            if not self._waiting:
                self._spare_time.resume(_busy_processes())
            self._waiting += 1
            self._waiting_to_be_alone += alone
            try:
                while not (process := self._with_room(alone)):
                    may_grow = len(self._load) < self._most
                    self._changed.wait(LOOK_SECONDS if may_grow else None)
            finally:
                self._waiting -= 1
                self._waiting_to_be_alone -= alone
            self._load[process] += weight
            self._last_progress = time.monotonic()
            self._spare_time.count(_busy_processes())
        try:
            yield process
        finally:
            with self._changed:
                if process in self._load:
                    self._load[process] -= weight
                self._changed.notify_all()

    def _with_room(self, alone: bool) -> ApplianceProcess | None:
        self._load = {process: load for process, load in self._load.items() if process.alive}
        if self._waiting_to_be_alone and not alone:
            return None
        for process, load in self._load.items():
            greeted = process.hello.done() and not process.hello.exception()
            if load < (process.hello.result().max_in_flight if greeted and not alone else 1):
                return process
        return self._start() if not self._load or self._needs_another() else None

    def _needs_another(self) -> bool:
        if len(self._load) >= self._most:
            return False
        self._spare_time.count(_busy_processes())
        return self._spare_time.pays_for_a_process(time.monotonic() - self._last_progress)


_pools: dict[str, Pool] = {}
_lock = threading.Lock()


def pool(name: str) -> Pool:
    with _lock:
        if name not in _pools:
            _pools[name] = Pool(name, settings.APPLIANCES[name])
        return _pools[name]


def _busy_processes() -> int:
    return sum(each.busy_processes() for each in list(_pools.values()))


def warm_up(*names: str, processes: int = 1) -> None:
    """Start loading appliances without waiting for them. One that cannot start reports that when a job needs it."""
    for name in names:
        with suppress(Failure):
            pool(name).warm_up(processes)


def greet(name: str) -> Hello:
    _release_connection()
    return pool(name).hello()


def ask(name: str, answer: type[Answer], paths: Sequence[Path], **options: Any) -> Answer:
    _release_connection()
    result = pool(name).ask({"paths": [str(path) for path in paths], "options": options})
    try:
        return answer.model_validate(result)
    except ValidationError as error:
        place = ".".join(str(part) for part in error.errors()[0]["loc"][:3])
        raise Failure("output", f"{name}'s answer does not keep the appliance contract at {place!r}") from None


def _release_connection() -> None:
    """Return this thread's database connection to the pool, so that others can use it while this one waits."""
    assert not connection.in_atomic_block, "no transaction may stay open while a model runs"
    connection.close()


@contextmanager
def running() -> Iterator[None]:
    """Allow appliances to run inside the block, and end them when it is left."""
    try:
        yield
    finally:
        close()
        with _lock:
            _pools.clear()


def close() -> None:
    """End all appliances and start no more, so that threads waiting for an answer return."""
    for name in settings.APPLIANCES:
        pool(name).close()
