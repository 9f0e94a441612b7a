"""Scheduled clearing away of what finished or killed work leaves behind."""

import shutil
import time
from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.core.management import call_command
from django.utils import timezone

from documents.models import Job

KEEP_FINISHED_JOBS = timedelta(days=7)
KEEP_SCRATCH = timedelta(hours=6)  # Far longer than any appliance's timeout.


def tidy() -> None:
    finished = Job.objects.for_machines().filter(status=Job.Status.DONE)
    finished.filter(finished_at__lt=timezone.now() - KEEP_FINISHED_JOBS).delete()
    for folder in settings.SCRATCH.iterdir():
        with suppress(FileNotFoundError):
            if time.time() - folder.stat().st_mtime > KEEP_SCRATCH.total_seconds():
                shutil.rmtree(folder) if folder.is_dir() else folder.unlink()
    call_command("clearsessions")
