from django.conf import settings
from django.db import models
from django.db.models.functions import Now

from documents.models.filings import Collection


class Event(models.Model):
    """A change to a filing, without content. It outlives the document."""

    filing_id = models.BigIntegerField(db_index=True)
    sha256 = models.CharField(max_length=64)
    collection = models.ForeignKey(Collection, models.CASCADE, "events")
    kind = models.CharField(max_length=20)  # The filing's new status, or "deleted".
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True)
    created_at = models.DateTimeField(db_default=Now())

    class Meta:
        db_table = "events"

    def __str__(self) -> str:
        return f"{self.sha256[:12]} {self.kind}"
