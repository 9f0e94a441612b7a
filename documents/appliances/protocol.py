"""The contract between the worker and an appliance, and the loop that keeps it. See docs/integrators/appliances.md."""

import argparse
import gc
import json
import os
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import SimpleQueue
from typing import Any, Literal, Protocol

from pydantic import BaseModel
from pydantic_core import to_json

from documents.appliances.results import FOR_THE_WORKER
from runtime.reasons import Reason

PROTOCOL = 1
SETTINGS_VARIABLE = "APPLIANCE_SETTINGS"  # Not an argument: settings may hold a key, and `ps` shows arguments.

Json = dict[str, Any]
FailureKind = Literal["input", "output", "too_long", "unavailable", "crash"]


class Failure(Exception):
    """A request that has no result.

    The message is stored and logged, so it never quotes a document. One that a clerk must act on is a `Reason`.
    """

    def __init__(self, kind: FailureKind, message: str) -> None:
        super().__init__(message)
        self.kind = kind
        self.message = message


class Hello(BaseModel):
    """The first line of line mode."""

    protocol: int = PROTOCOL
    model: str
    max_in_flight: int = 1
    max_pages: int = 1  # How many page images fit into one request.
    page_edge: int | None = None  # The longest side of a page image, in pixels, that it has any use for.


class Request(BaseModel):
    id: int = 0
    paths: list[Path]
    options: Json = {}


class Appliance(Protocol):
    hello: Hello

    def __call__(self, request: Request) -> BaseModel: ...


def describe(error: BaseException) -> str:
    """Describe an exception by its type and place. Its text is added only for types that cannot quote a document."""
    if isinstance(error, Failure):
        return error.message
    text = f": {error}" if isinstance(error, OSError | ImportError | MemoryError) else ""
    frames = traceback.extract_tb(error.__traceback__)[-3:]
    place = " > ".join(f"{Path(frame.filename).name}:{frame.lineno} in {frame.name}" for frame in frames)
    return f"{type(error).__name__}{text} ({place})"


def collect_seldom() -> None:
    """Make garbage collection rare. By default it runs every 700 new objects, and a page has tens of thousands."""
    gc.set_threshold(100_000)


def serve(load: Callable[[Json], Appliance]) -> None:
    """Run an appliance's entry file. `load` gets the appliance's settings and is called once."""
    parser = argparse.ArgumentParser()
    parser.add_argument("paths", nargs="*", type=Path)
    parser.add_argument("--options", type=json.loads, default={}, help="a JSON object")
    parser.add_argument("--lines", action="store_true", help="answer JSON lines from stdin until it closes")
    arguments = parser.parse_args()
    replies = _Replies()
    collect_seldom()
    try:
        appliance = load(json.loads(os.environ.get(SETTINGS_VARIABLE, "{}")))
    except Exception as error:
        replies.send(_failure(error))
        sys.exit(1)
    if arguments.lines:
        _answer_lines(appliance, replies)
    else:
        reply = _answer(appliance, Request(paths=arguments.paths, options=arguments.options))
        replies.send(reply)
        sys.exit("error" in reply)


class _Replies:
    """Writes replies to the real stdout, and sends whatever a library prints to stderr instead."""

    def __init__(self) -> None:
        self._stream = os.fdopen(os.dup(1), "wb")
        self._lock = threading.Lock()
        os.dup2(2, 1)

    def send(self, message: Json) -> None:
        try:
            line = to_json(message, context=FOR_THE_WORKER)
        except ValueError as error:  # Text with a lone surrogate.
            line = to_json({"id": message.get("id"), **_failure(error)})
        with self._lock:
            self._stream.write(line + b"\n")
            self._stream.flush()


def _failure(error: Exception) -> Json:
    kind, message = error.kind if isinstance(error, Failure) else "crash", describe(error)
    coded = {"reason": message.data()} if isinstance(message, Reason) else {}
    return {"error": {"kind": kind, "message": message, **coded}}


def _answer(appliance: Appliance, request: Request) -> Json:
    try:
        return {"result": appliance(request)}
    except Exception as error:
        return _failure(error)


def _answer_lines(appliance: Appliance, replies: _Replies) -> None:
    requests: SimpleQueue[str] = SimpleQueue()

    def listen() -> None:
        for line in sys.stdin:
            requests.put(line)
        os._exit(0)  # The worker is gone or done: nobody waits for work in progress.

    def respond(line: str) -> None:
        request = Request.model_validate_json(line)
        replies.send({"id": request.id, **_answer(appliance, request)})

    replies.send(appliance.hello.model_dump())
    gc.freeze()
    threading.Thread(target=listen, daemon=True).start()
    if appliance.hello.max_in_flight == 1:
        while True:
            respond(requests.get())  # On the thread that loaded the model: PyMuPDF, for one, needs that.
            gc.collect(0)  # A cycle may hold a page's picture.
    pool = ThreadPoolExecutor(appliance.hello.max_in_flight)
    while True:
        pool.submit(respond, requests.get())
