"""What happened at the desk, and what the dashboard counts. Both go with their filing."""

from django.conf import settings
from django.db import models
from django.db.models.functions import Now
from django.utils.translation import gettext_lazy as _

from documents.models import Act, Collection, Filing


class Decision(models.Model):
    """One thing that a clerk did to a filing, with what it takes to undo it."""

    class Kind(models.TextChoices):
        SAVED = "saved", _("saved")
        REJECTED = "rejected", _("rejected")
        REOPENED = "reopened", _("reopened")
        RETYPED = "retyped", _("typed a page")
        RECLASSIFIED = "reclassified", _("changed the type")

    filing = models.ForeignKey(Filing, models.CASCADE, "decisions")
    token = models.UUIDField(unique=True)  # Of the form, so that sending it twice decides once.
    act = models.OneToOneField(Act, models.CASCADE, null=True, blank=True)  # None if it changed nothing.
    kind = models.CharField(max_length=20, choices=Kind)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True)
    is_audit = models.BooleanField(default=False)
    seconds = models.FloatField(null=True, blank=True)
    fields_checked = models.IntegerField(default=0)
    fields_changed = models.IntegerField(default=0)
    before = models.JSONField(default=dict, blank=True)
    version_after = models.CharField(max_length=40)
    undone = models.BooleanField(default=False)
    created_at = models.DateTimeField(db_default=Now(), db_index=True)

    class Meta:
        db_table = "decisions"

    def __str__(self) -> str:
        return f"decision {self.pk}"


class Outcome(models.Model):
    """How a filing first came out of the machines. One narrow row, so that months of them are counted quickly."""

    class Quality(models.TextChoices):
        DIGITAL = "digital", _("digital text")
        CLEAR = "clear", _("clear scan")
        FAIR = "fair", _("fair scan")
        POOR = "poor", _("poor scan")

    filing = models.OneToOneField(Filing, models.CASCADE, primary_key=True, related_name="outcome")
    collection = models.ForeignKey(Collection, models.CASCADE, "+", db_index=False)
    day = models.DateField(db_index=True)
    source = models.TextField()
    quality = models.CharField(max_length=10, choices=Quality)
    ocr_model = models.TextField()
    extraction_model = models.TextField()
    pages = models.IntegerField()
    doubted = models.BooleanField()

    class Meta:
        db_table = "outcomes"

    def __str__(self) -> str:
        return f"outcome {self.pk}"
