"""Spreads an appliance's requests over its servers, and finds out whether a server or a document causes failures.

A server that fails gets no more documents until it has answered a harmless request. A document over which servers
fail again and again, although they pass that test in between, is the cause itself.
"""

import hashlib
import threading
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from typing import TypeVar

from pydantic import ValidationError

from documents.appliances.protocol import Failure, Json, Request
from documents.appliances.served.server import Mishap, Reply, Server, Settings

STRIKES = 3
REST_SECONDS = 3  # Between tests of a failed server, while others do the work.
# Ends an exact loop early. The count is high because eight zeros or eight empty cells in a row are no loop.
LOOP_BRAKE = {"min_pattern_size": 1, "max_pattern_size": 64, "min_count": 64}

Own = TypeVar("Own", bound=Settings)


def checked(kind: type[Own], settings: Json) -> Own:
    try:
        return kind.model_validate(settings)
    except ValidationError as error:
        problem = error.errors()[0]
        name = "url" if problem["loc"][0] == "urls" else problem["loc"][0]
        raise Failure("crash", f"the appliance's setting `{name}`: {problem['msg']}") from None


class Connection:
    """One request's use of one server, until its deadline."""

    def __init__(self, server: Server, slots: threading.Semaphore, deadline: float, salt: str | None) -> None:
        self.server = server
        self._slots, self._deadline = slots, deadline
        self._common: Json = {"temperature": 0, "repetition_detection": LOOP_BRAKE}
        if salt:  # Hashed, because vLLM rejects a long salt and some characters.
            self._common["cache_salt"] = hashlib.sha256(salt.encode()).hexdigest()

    def chat(self, body: Json) -> Reply:
        with _holding(self._slots, self._deadline):
            return self.server.chat(self._common | body, max(self._deadline - time.monotonic(), 0.001))


class Fleet:
    """The servers of one appliance, with their health and their load."""

    def __init__(self, settings: Settings, harmless: Json) -> None:
        self._settings, self._harmless = settings, harmless | {"max_tokens": 1}
        self._servers = [Server(url, settings) for url in settings.urls]
        self._load = dict.fromkeys(self._servers, 0)
        self._healthy: set[Server] = set()
        self._tests: dict[Server, Future[None]] = {}
        self._failed_at: dict[Server, float] = {}
        self._strikes: Counter[bytes] = Counter()
        self._lock = threading.Lock()
        self._last_chance = threading.Semaphore()
        self._slots = threading.Semaphore(settings.max_in_flight)
        self._testers = ThreadPoolExecutor(len(self._servers))
        with self._server(time.monotonic() + settings.timeout) as first:
            wait(list(self._tests.values()), timeout=0.5)
            self.model = first.model
            self.context = min(server.context for server in self._servers if server.context)

    @contextmanager
    def connection(self, request: Request) -> Iterator[Connection]:
        """Lend a connection to a healthy server for one request, and note any failure against both."""
        deadline = time.monotonic() + self._settings.timeout
        strikes = self._strikes[_identity(request)] if self._strikes else 0
        with ExitStack() as stack:
            if strikes == STRIKES - 1:  # Last tries run singly, so that a crash is blamed on the right request.
                stack.enter_context(_holding(self._last_chance, deadline))
            server = stack.enter_context(self._server(deadline))
            had_time = deadline - time.monotonic() > self._settings.timeout / 2
            try:
                yield Connection(server, self._slots, deadline, request.options.get("cache_salt"))
            except Failure as failure:
                if failure.kind == "unavailable":
                    self._take_out_of_use(server)
                if isinstance(failure, Mishap) and had_time and self._strike(request):
                    raise Failure("output", f"{failure.message}, {STRIKES} times over this one request") from None
                raise
            if strikes:
                self._strikes.pop(_identity(request), None)

    @contextmanager
    def _server(self, deadline: float) -> Iterator[Server]:
        """Lend the least busy healthy server. If there is none, wait for the first that passes its test."""
        while True:
            with self._lock:
                tests = self._start_tests()
                if healthy := [server for server in self._servers if server in self._healthy]:
                    server = min(healthy, key=self._load.__getitem__)
                    self._load[server] += 1
                    break
            _await_a_pass(tests, deadline)
        try:
            yield server
        finally:
            with self._lock:
                self._load[server] -= 1

    def _start_tests(self) -> set[Future[None]]:
        for server in self._servers:
            idle = server not in self._tests or self._tests[server].done()
            rested = time.monotonic() - self._failed_at.get(server, -REST_SECONDS) >= REST_SECONDS
            if server not in self._healthy and idle and (rested or not self._healthy):
                self._tests[server] = self._testers.submit(self._test, server)
        return set(self._tests.values())

    def _test(self, server: Server) -> None:
        try:
            server.probe()
            if server in self._failed_at:
                server.chat(self._harmless, self._settings.timeout)
        except Failure as failure:
            self._take_out_of_use(server)
            raise Failure("unavailable", failure.message) from None
        with self._lock:
            self._healthy.add(server)

    def _take_out_of_use(self, server: Server) -> None:
        with self._lock:
            self._healthy.discard(server)
            self._failed_at[server] = time.monotonic()

    def _strike(self, request: Request) -> bool:
        """Count a failure against a request, and return whether it has now had too many."""
        identity = _identity(request)
        with self._lock:
            self._strikes[identity] += 1
            return self._strikes[identity] >= STRIKES and bool(self._strikes.pop(identity))


def _await_a_pass(tests: set[Future[None]], deadline: float) -> None:
    causes: list[str] = []
    while tests:
        done, tests = wait(tests, max(deadline - time.monotonic(), 0), FIRST_COMPLETED)
        if not done:
            raise Failure("unavailable", "no model server answered in time")
        for test in done:
            try:
                return test.result()
            except Failure as failure:
                causes.append(failure.message)
    raise Failure("unavailable", "; ".join(sorted(causes)))


@contextmanager
def _holding(semaphore: threading.Semaphore, deadline: float) -> Iterator[None]:
    if not semaphore.acquire(timeout=max(deadline - time.monotonic(), 0)):
        raise Mishap("the time ran out while other requests had the model servers")
    try:
        yield
    finally:
        semaphore.release()


def _identity(request: Request) -> bytes:
    """Identify a request by the content of its files, since a retry's files have other names."""
    digest = hashlib.sha256()
    for path in request.paths:
        digest.update(path.read_bytes())
    return digest.digest()
