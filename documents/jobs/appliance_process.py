"""Runs one appliance as a process in line mode, sends it requests and collects its answers."""

import itertools
import json
import os
import signal
import subprocess
import threading
from collections import deque
from concurrent.futures import Future
from contextlib import suppress
from typing import IO, Any, get_args

from pydantic import ValidationError

from documents.appliances.protocol import PROTOCOL, SETTINGS_VARIABLE, Failure, FailureKind, Hello, Json
from documents.appliances.results import storable
from documents.specs import ApplianceSpec
from runtime.reasons import as_reason

ENVIRONMENT = {
    # These libraries report home unless told not to.
    "ORT_DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "DO_NOT_TRACK": "1",
    "PYDANTIC_DISABLE_PLUGINS": "1",  # Looking for them reads the metadata of every installed package.
    # The worker starts one process per core.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    # Otherwise glibc gives each page image back to the kernel, and pays for every page of the next one again.
    "MALLOC_MMAP_THRESHOLD_": str(32 * 2**20),
    "MALLOC_TRIM_THRESHOLD_": str(128 * 2**20),
    "MALLOC_ARENA_MAX": "2",
}
SECRETS = ("DATABASE_URL", "DOCPIPE_", "PGPASSWORD", "AWS_")


class Ended(Failure):
    """The process ended before it answered."""


class ApplianceProcess:
    def __init__(self, name: str, spec: ApplianceSpec) -> None:
        self.name = name
        self.hello: Future[Hello] = Future()
        self._waiting: dict[int, Future[Json]] = {}
        self._ids = itertools.count(1)
        self._lock = threading.Lock()
        self._ending: str | None = None
        self._startup_output: deque[bytes] = deque(maxlen=3)
        inherited = {key: value for key, value in os.environ.items() if not key.upper().startswith(SECRETS)}
        try:
            self._process = subprocess.Popen(
                [*spec.command, "--lines"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env=inherited | ENVIRONMENT | {SETTINGS_VARIABLE: json.dumps(spec.settings)},
                start_new_session=True,
            )
        except OSError as error:
            raise Failure("crash", f"{name} cannot be started: {error}") from None
        self._drainer = threading.Thread(target=self._drain, args=[self._process.stderr], daemon=True)
        self._drainer.start()
        threading.Thread(target=self._listen, args=[self._process.stdout], daemon=True).start()

    @property
    def alive(self) -> bool:
        return self._ending is None

    def greeting(self, timeout: float) -> Hello:
        return self._await(self.hello, timeout)

    def ask(self, request: Json, timeout: float) -> Json:
        reply: Future[Json] = Future()
        assert self._process.stdin
        with self._lock:
            if self._ending:
                raise Ended("crash", self._ending)
            number = next(self._ids)
            self._waiting[number] = reply
            with suppress(OSError, ValueError):  # It has died, which the listener reports.
                self._process.stdin.write(json.dumps({"id": number, **request}).encode() + b"\n")
                self._process.stdin.flush()
        return self._await(reply, timeout)

    def kill(self, why: str) -> None:
        self._ending = self._ending or f"{self.name} {why}"
        if self._process.returncode is None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()

    def _await(self, future: Future[Any], timeout: float) -> Any:
        try:
            return future.result(timeout)
        except TimeoutError:
            self.kill("was killed over another request")
            raise Failure("crash", f"{self.name} did not answer within {timeout:g} s and was killed") from None

    def _listen(self, replies: IO[bytes]) -> None:
        try:
            for line in replies:
                self._receive(json.loads(line))
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(1)
            self.kill(f"ended with status {self._process.returncode}")
        except (ValueError, KeyError, TypeError, ValidationError):
            self.kill("printed a line that does not keep the appliance contract")
        self._drainer.join(1)
        with self._lock:
            for reply in self._waiting.values():
                reply.set_exception(Ended("crash", str(self._ending)))
            for pipe in filter(None, (self._process.stdin, replies)):
                with suppress(OSError):
                    pipe.close()
        if not self.hello.done():
            output = storable(b" ".join(self._startup_output).decode(errors="replace"))[-500:]
            self.hello.set_exception(Failure("crash", f"{self._ending} as it started. {output}".strip()))

    def _receive(self, message: Json) -> None:
        failure = self._failure(message["error"]) if "error" in message else None
        if self.hello.done():
            result = None if failure else message["result"]
            future: Future[Any] = self._waiting.pop(message["id"])
        elif failure:
            self.kill("could not load")
            result, future = None, self.hello
        else:
            result, future = Hello.model_validate(message), self.hello
            if result.protocol != PROTOCOL:
                raise ValueError
        if failure:
            future.set_exception(failure)
        else:
            future.set_result(result)

    def _failure(self, error: Json) -> Failure:
        kind: FailureKind = error["kind"] if error["kind"] in get_args(FailureKind) else "crash"
        if "reason" in error:
            return Failure(kind, as_reason(error["reason"]))
        return Failure(kind, storable(str(error["message"]))[:500])

    def _drain(self, errors: IO[bytes]) -> None:
        """Read the appliance's stderr. Only its start-up output is kept, since later lines may quote a document."""
        with errors:
            for line in errors:
                if not self.hello.done():
                    self._startup_output.append(line.strip())
