"""Removes, on a schedule, the jobs and files that finished or killed work leaves behind."""

from datetime import timedelta

from django.core.management import call_command
from django.utils import timezone

from documents.models import Job
from documents.storage import integrity

KEEP_FINISHED_JOBS = timedelta(days=7)
JOBS_AT_ONCE = 20_000  # So that no transaction is long, however many have finished.


def tidy() -> None:
    finished = Job.objects.for_machines().filter(status=Job.Status.DONE)
    old = finished.filter(finished_at__lt=timezone.now() - KEEP_FINISHED_JOBS)
    while Job.objects.filter(pk__in=old.values("pk")[:JOBS_AT_ONCE]).delete()[0]:
        pass
    call_command("clearsessions")
    integrity.clear_killed_writes()
