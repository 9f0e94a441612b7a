"""Legal holds, restrictions, retention periods and people's requests."""

import datetime

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models.functions import Now
from django.utils import timezone
from simple_history.models import HistoricalRecords

from documents.models import Collection, Filing


class LegalHold(models.Model):
    """A legal hold. While it stands, nothing erases the filing."""

    filing = models.OneToOneField(Filing, models.CASCADE, primary_key=True, related_name="legal_hold")
    reason = models.TextField()
    actor = models.TextField()
    created_at = models.DateTimeField(db_default=Now())

    class Meta:
        db_table = "legal_holds"

    def __str__(self) -> str:
        return f"hold {self.pk}"


class Restriction(models.Model):
    """An officer's order that a filing is only stored, and not used."""

    filing = models.OneToOneField(Filing, models.CASCADE, primary_key=True, related_name="restriction")

    class Meta:
        db_table = "restrictions"

    def __str__(self) -> str:
        return f"restriction {self.pk}"


class Retention(models.Model):
    """A collection's decision on how long it keeps documents. With no period, or no decision, it keeps them all."""

    collection = models.OneToOneField(Collection, models.CASCADE, related_name="retention")
    months = models.PositiveIntegerField(null=True, blank=True)
    date_fields = ArrayField(models.TextField(), default=list, blank=True)  # The period starts at the latest of these.
    from_year_end = models.BooleanField(default=False)
    is_minimum = models.BooleanField(default=False)  # The law demands it, so nothing is erased sooner.

    history = HistoricalRecords(table_name="retention_history", cascade_delete_history=True)

    class Meta:
        db_table = "retentions"

    def __str__(self) -> str:
        return f"retention {self.pk}"


class Request(models.Model):
    """A person's request to see, restrict or erase what is held about them."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    received_on = models.DateField()
    terms = models.TextField(blank=True)  # One on each line. Closing empties it.
    closed_at = models.DateTimeField(null=True)
    answer = models.JSONField(null=True)  # As it stood at closing. It holds no content.

    class Meta:
        db_table = "privacy_requests"

    def __str__(self) -> str:
        return f"request {self.pk}"

    @property
    def deadline(self) -> datetime.date:
        from dateutil.relativedelta import relativedelta  # Here, since every command imports the models.

        return self.received_on + relativedelta(months=1)

    @property
    def is_overdue(self) -> bool:
        return not self.closed_at and self.deadline < timezone.localdate()


class Match(models.Model):
    """A document or refused file that an open request has found. It stays found when what led to it is erased."""

    request = models.ForeignKey(Request, models.CASCADE, "matches", db_index=False)
    sha256 = models.CharField(max_length=64)
    collection = models.ForeignKey(Collection, models.CASCADE, "+")
    arrived_at = models.DateTimeField()
    is_dismissed = models.BooleanField(default=False)  # The officer has found that it is about somebody else.

    class Meta:
        db_table = "privacy_matches"
        constraints = [models.UniqueConstraint(fields=["request", "sha256", "collection"], name="found_once")]

    def __str__(self) -> str:
        return f"match {self.pk}"
