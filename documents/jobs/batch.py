"""Works the queue inside a command until its documents are done."""

import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from itertools import islice
from typing import TYPE_CHECKING, TypeVar

from documents.jobs import queue
from documents.jobs.worker import Worker

if TYPE_CHECKING:
    from rich.progress import Progress

WINDOW = 200  # Documents whose jobs are looked at in one query.

Item = TypeVar("Item")


class Batch:
    def __init__(self, worker: Worker, thread: threading.Thread, progress: "Progress | None") -> None:
        self._worker, self._thread, self._progress = worker, thread, progress

    def track(self, items: list[Item], description: str) -> Iterator[Item]:
        with self._bar(description, len(items)) as show_completed:
            for count, item in enumerate(items, 1):
                yield item
                show_completed(count)

    def when_done(self, items: Iterable[Item], sha256_of: Callable[[Item], str]) -> Iterator[Item]:
        """Yield each item, in order, once its document has no machine work left."""
        pending = deque(items)
        total = len(pending)
        with self._bar("Reading", total) as show_completed:
            while pending:
                if not self._thread.is_alive():
                    raise RuntimeError("the worker has stopped")
                self._worker.job_ended.clear()
                window = [sha256_of(item) for item in islice(pending, WINDOW)]
                busy = queue.with_work_left(window)
                show_completed(total - len(pending) + sum(sha not in busy for sha in window))
                if window[0] in busy:
                    time.sleep(min(len(busy) - 1, 50) / 200)  # Polling after every job would slow the work.
                    self._worker.job_ended.wait(0.2)  # Other workers' jobs end unannounced.
                for sha256 in window:
                    if sha256 in busy:
                        break
                    yield pending.popleft()

    @contextmanager
    def _bar(self, description: str, total: int) -> Iterator[Callable[[int], None]]:
        if not (progress := self._progress):
            yield lambda _: None
            return
        task = progress.add_task(description, total=total)
        yield lambda completed: progress.update(task, completed=completed)
        progress.remove_task(task)


@contextmanager
def working() -> Iterator[Batch]:
    worker = Worker()
    thread = threading.Thread(target=worker.run, daemon=True)
    thread.start()
    try:
        with _progress_bars() if sys.stderr.isatty() else nullcontext() as progress:
            yield Batch(worker, thread, progress)
    finally:
        worker.stop()
        thread.join()


def _progress_bars() -> "Progress":
    # Imported here, since that is slow and only a terminal needs it.
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

    columns = TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    # Results that go to the same terminal are printed above the bar; those that go to a pipe are left alone.
    console, is_shared = Console(stderr=True), sys.stdout.isatty()
    return Progress(*columns, console=console, refresh_per_second=4, transient=True, redirect_stdout=is_shared)
