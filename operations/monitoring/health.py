"""The facts that metrics, alerts and `doctor` share. No query here reads the finished jobs."""

import shutil
import socket
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.db.models import Count
from django.db.models.functions import Now
from django.utils import timezone

from documents.jobs import queue
from documents.models import Job

GB = 2**30
SHORT_PAUSE = timedelta(seconds=10)  # A job that waits for a server or the store is put off by less.


@dataclass(frozen=True)
class Trouble:
    key: str
    text: str
    fix: str


@dataclass(frozen=True)
class Disk:
    use: str
    path: Path
    free: int
    size: int

    @property
    def trouble(self) -> Trouble | None:
        least = settings.CONFIG.alerts.free_gb
        if self.free >= (least * GB if least else min(self.size / 10, 5 * GB)):
            return None
        text = f"Only {self.free / GB:.1f} GB are free for {self.path} on {socket.gethostname()}."
        return Trouble(disk_key(self.use), text, "Make room or enlarge the disk. Once it is full, work stops.")


def disk_key(use: str = "") -> str:
    return f"disk {socket.gethostname()} {use}"


def disks() -> list[Disk]:
    """Return the disks that docpipe uses on this machine, each once."""
    paths = {"home": settings.HOME}
    if not settings.CONFIG.store.url:
        paths["store"] = settings.CONFIG.store.location(settings.HOME)
    if settings.CLUSTER:
        paths["database"] = settings.CLUSTER.folder
    found: dict[int, Disk] = {}
    for use, path in paths.items():
        with suppress(OSError):
            usage = shutil.disk_usage(path)
            found.setdefault(path.stat().st_dev, Disk(use, path, usage.free, usage.total))
    return list(found.values())


def job_counts(status: Job.Status) -> dict[str, int]:
    return dict(Job.objects.filter(status=status).values_list("type").annotate(count=Count("*")).order_by())


def next_jobs() -> dict[str, Job]:
    """Return, for each job type, the job whose turn it is."""
    due = Job.objects.filter(status=Job.Status.QUEUED, run_after__lte=Now() + SHORT_PAUSE).order_by("-priority", "id")
    return {name: job for name in settings.JOB_TYPES if (job := due.filter(type=name).first())}


def waited(job: Job) -> timedelta:
    """Return how long a job has waited: since it fell due, or since it was made if it has failed before."""
    return max(timezone.now() - (job.created_at if job.last_error else job.run_after), timedelta())


def stalls() -> dict[str, Trouble]:
    """Return the job types that are stalled.

    A long queue is no stall while it moves, or while other types keep the workers busy.
    """
    running = Job.objects.for_machines().filter(status=Job.Status.RUNNING, last_error="")
    renewed = running.filter(locked_at__gt=Now() - timedelta(seconds=settings.LEASE_SECONDS))
    moving, patience = set(renewed.values_list("type", flat=True)), settings.CONFIG.alerts.stalled_minutes
    return {
        name: Trouble(f"stalled {name}", f"The next {name} job has waited {minutes:.0f} minutes.", _fix_for(job))
        for name, job in next_jobs().items()
        if (minutes := waited(job).total_seconds() / 60) > patience
        if name not in moving and (_keeps_coming_back(job) or not moving)
    }


def _keeps_coming_back(job: Job) -> bool:
    return bool(job.last_error) and timezone.now() - job.run_after < timedelta(minutes=1)


def _fix_for(job: Job) -> str:
    if not queue.has_live_workers():
        return "No worker runs. Start `docpipe serve` or `docpipe worker`."
    if job.last_error:
        return f"Remove the cause: {job.last_error}"
    return "No worker takes it. Look at each worker's --types and log, and restart one that hangs."


def dead_letters() -> Trouble | None:
    if not (counts := job_counts(Job.Status.DEAD)):
        return None
    listed = ", ".join(f"{count} {name}" for name, count in sorted(counts.items()))
    fix = "Read their errors under Jobs in the admin, remove the cause, and retry them there."
    return Trouble("dead letters", f"Jobs have run out of attempts: {listed}.", fix)


def troubles() -> Iterator[Trouble]:
    yield from filter(None, [dead_letters(), *stalls().values(), *(disk.trouble for disk in disks())])
