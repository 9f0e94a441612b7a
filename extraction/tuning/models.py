from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models.functions import Now

from documents.models import Collection, Filing
from runtime.compiled_queries import compiled_first


class Tuning(models.Model):
    """The error that a collection bears, and what has been fitted to it. The fitted parts can be rebuilt."""

    collection = models.OneToOneField(Collection, models.CASCADE, primary_key=True, related_name="tuning")
    # The share of the documents accepted unseen that may have a wrong value. None: the default tolerances apply.
    tolerated_error = models.FloatField(null=True, blank=True)
    leeway = models.FloatField(default=1)  # The factor on the default tolerances.
    memory_weights = models.JSONField(default=dict, blank=True)

    class Meta:
        db_table = "tunings"

    def __str__(self) -> str:
        return f"tuning {self.pk}"

    @classmethod
    def of(cls, collection: Collection) -> "Tuning":
        return _stored_tuning(collection) or cls(collection=collection)


@compiled_first
def _stored_tuning(collection: Collection) -> models.QuerySet[Tuning]:
    return Tuning.objects.filter(collection=collection)


class Observation(models.Model):
    """How sure the machine was of a filing before anyone saw it, to be compared with what people then said."""

    filing = models.OneToOneField(Filing, models.CASCADE, primary_key=True, related_name="observation")
    collection = models.ForeignKey(Collection, models.CASCADE, "+", db_index=False)
    schema = models.CharField(max_length=30)
    issuer = models.TextField(blank=True)
    leeway_needed = models.FloatField(null=True, blank=True)  # The least at which it passes. None: it passes at none.
    doubted_fields = ArrayField(models.TextField(), default=list, blank=True)
    # For each field that memory spoke about: its value, its log-odds at first sight, and memory's terms.
    remembered = models.JSONField(default=dict, blank=True)
    created_at = models.DateTimeField(db_default=Now())

    class Meta:
        db_table = "observations"
        indexes = [models.Index(fields=["collection", "created_at"], name="observations_by_time")]

    def __str__(self) -> str:
        return f"observation {self.pk}"
