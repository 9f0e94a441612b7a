"""Works the queue inside a command until its documents are done."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import TypeVar

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from documents.jobs import queue
from documents.jobs.worker import Worker

WINDOW = 200  # Documents whose jobs are looked at in one query.

Item = TypeVar("Item")


class Batch:
    def __init__(self, worker: Worker, thread: threading.Thread, progress: Progress) -> None:
        self._worker, self._thread, self._progress = worker, thread, progress

    def track(self, items: list[Item], description: str) -> Iterator[Item]:
        task = self._progress.add_task(description, total=len(items))
        for item in items:
            yield item
            self._progress.advance(task)
        self._progress.remove_task(task)

    def when_done(self, items: Iterable[Item], sha256_of: Callable[[Item], str]) -> Iterator[Item]:
        """Yield each item, in order, once its document has no machine work left."""
        pending = deque(items)
        total = len(pending)
        task = self._progress.add_task("Reading", total=total)
        while pending:
            if not self._thread.is_alive():
                raise RuntimeError("the worker has stopped")
            self._worker.job_ended.clear()
            window = [sha256_of(item) for item in islice(pending, WINDOW)]
            busy = queue.with_work_left(window)
            self._progress.update(task, completed=total - len(pending) + sum(sha not in busy for sha in window))
            if window[0] in busy:
                time.sleep(min(len(busy) - 1, 50) / 200)  # Polling after every job would slow the work.
                self._worker.job_ended.wait(0.2)  # Other workers' jobs end unannounced.
            for sha256 in window:
                if sha256 in busy:
                    break
                yield pending.popleft()
        self._progress.remove_task(task)


@contextmanager
def working() -> Iterator[Batch]:
    worker, console = Worker(), Console(stderr=True)
    thread = threading.Thread(target=worker.run, daemon=True)
    columns = TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    # Results that go to the same terminal are printed above the bar; those that go to a pipe are left alone.
    options = {"transient": True, "redirect_stdout": Console().is_terminal, "disable": not console.is_terminal}
    thread.start()
    try:
        with Progress(*columns, console=console, refresh_per_second=4, **options) as progress:  # type: ignore[arg-type]
            yield Batch(worker, thread, progress)
    finally:
        worker.stop()
        thread.join()
