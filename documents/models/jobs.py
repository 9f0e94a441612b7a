from typing import Self

from django.db import models
from django.db.models import Q
from django.db.models.functions import Now

from documents.models.documents import Document
from documents.models.filings import Filing

HUMAN_REVIEW = "human_review"
OPEN = Q(status__in=["queued", "running"])


class JobQuerySet(models.QuerySet["Job"]):
    def open(self) -> Self:
        return self.filter(OPEN)

    def dead(self) -> Self:
        return self.filter(status=Job.Status.DEAD)

    def unfinished(self) -> Self:
        return self.exclude(status=Job.Status.DONE)

    def for_machines(self) -> Self:
        return self.exclude(type=HUMAN_REVIEW)

    def for_people(self) -> Self:
        return self.filter(type=HUMAN_REVIEW)

    def reading(self, trial: str = "") -> Self:
        """Keep the jobs of pass 1: inspection and transcription."""
        return self.filter(Q(type="render") | Q(type__startswith="transcribe"), trial=trial)


class Job(models.Model):
    """A row of the queue. Neither its payload nor its error ever holds document content."""

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        DEAD = "dead"

    type = models.CharField(max_length=120)
    payload = models.JSONField(default=dict, blank=True)
    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED)
    attempts = models.IntegerField(default=0)
    interruptions = models.IntegerField(default=0, db_default=0)  # Attempts that lost their worker or the database.
    locked_at = models.DateTimeField(null=True, blank=True)
    last_error = models.TextField(blank=True)
    document = models.ForeignKey(Document, models.CASCADE, "jobs", null=True, blank=True, db_column="sha256")
    filing = models.ForeignKey(Filing, models.CASCADE, "jobs", null=True, blank=True)
    trial = models.CharField(max_length=100, blank=True)  # The route, when it only runs for comparison.
    priority = models.IntegerField(default=0)  # Higher runs first.
    run_after = models.DateTimeField(db_default=Now())
    lease = models.UUIDField(null=True, blank=True)
    # The advisory lock that its worker's session holds, or the id of the clerk who reviews it.
    worker = models.IntegerField(null=True, blank=True)
    key = models.TextField(blank=True)
    created_at = models.DateTimeField(db_default=Now())
    finished_at = models.DateTimeField(null=True, blank=True)

    objects = JobQuerySet.as_manager()

    class Meta:
        db_table = "jobs"
        constraints = [
            models.UniqueConstraint(fields=["key"], condition=OPEN & ~Q(key=""), name="one_open_job_per_key")
        ]
        indexes = [
            # With `run_after`, a claim passes the jobs that are backing off without reading their rows.
            models.Index(
                fields=["type", "-priority", "id", "run_after"], condition=Q(status="queued"), name="jobs_queued"
            ),
            models.Index(fields=["type"], condition=Q(status="running"), name="jobs_running"),
            models.Index(fields=["id"], condition=Q(status="dead"), name="jobs_dead"),
            models.Index(fields=["-priority", "id"], condition=OPEN & Q(type=HUMAN_REVIEW), name="jobs_open_reviews"),
        ]

    def __str__(self) -> str:
        return f"{self.type} job {self.pk}"
