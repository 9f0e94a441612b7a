"""What the desk needs for undo, and what the dashboard counts. Both go with their filing."""

from django.db import models
from django.utils.translation import gettext_lazy as _

from documents.models import Act, Collection, Filing


class Decision(models.Model):
    """A form that the desk sent, with what it takes to undo it. What it did is in its act."""

    filing = models.ForeignKey(Filing, models.CASCADE, "decisions")
    token = models.UUIDField(unique=True)  # Of the form, so that sending it twice decides once.
    act = models.OneToOneField(Act, models.CASCADE, null=True, blank=True)  # None if it changed nothing.
    before = models.JSONField(default=dict, blank=True)
    version_after = models.CharField(max_length=40)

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
