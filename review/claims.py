"""Who is working on which review. A claim is a running `human_review` job: its lease names the desk, a browser tab."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from documents.models import Filing, Job
from review.access import of_visible_filings

LEASE = timedelta(minutes=3)  # A browser wakes a hidden tab only once a minute.
_FREE: dict[str, Any] = {"status": Job.Status.QUEUED, "lease": None, "locked_at": None, "worker": None}


def open_reviews(user: User) -> QuerySet[Job]:

    return Job.objects.for_people().open().filter(of_visible_filings(user))


def holders(jobs: Iterable[Job]) -> dict[int, User]:
    """Return the clerk who has claimed each job, by the job's id."""
    held = [job for job in jobs if job.worker and job.locked_at and job.locked_at > _lapsed_before()]
    users = User.objects.in_bulk({job.worker for job in held})
    return {job.pk: users[job.worker] for job in held if job.worker in users}


@dataclass(frozen=True)
class Desk:
    user: User
    lease: UUID

    def take_next(self, reviews: QuerySet[Job]) -> int | None:
        """Claims the most urgent of these that nobody holds, and returns its filing's id."""
        running = Job.objects.for_people().filter(status=Job.Status.RUNNING)
        running.filter(locked_at__lt=_lapsed_before()).update(**_FREE)
        with transaction.atomic():
            waiting = reviews.filter(status=Job.Status.QUEUED).order_by("-priority", "pk")
            job = waiting.select_for_update(skip_locked=True, of=["self"]).first()
            if job:
                self._claim(Job.objects.filter(pk=job.pk))
        return job.filing_id if job else None

    def take(self, filing: Filing) -> User | None:
        """Claims or renews this filing's review, if it has one. Returns the colleague who holds it instead."""
        reviews = filing.jobs.for_people().open()
        free = Q(status=Job.Status.QUEUED) | Q(locked_at__lt=_lapsed_before()) | Q(worker=self.user.pk)
        if self._claim(reviews.filter(free)):
            return None
        return next(iter(holders(reviews).values()), None)

    def release(self, filings: Iterable[int]) -> None:
        Job.objects.filter(filing__in=filings, status=Job.Status.RUNNING, lease=self.lease).update(**_FREE)

    def release_all(self) -> None:
        Job.objects.for_people().filter(status=Job.Status.RUNNING, lease=self.lease, worker=self.user.pk).update(
            **_FREE
        )

    def _claim(self, jobs: QuerySet[Job]) -> int:
        return jobs.update(status=Job.Status.RUNNING, lease=self.lease, locked_at=Now(), worker=self.user.pk)


def _lapsed_before() -> datetime:
    return timezone.now() - LEASE
