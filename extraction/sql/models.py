"""The table behind filters by supplier, amount and date."""

from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.db.models import Q

from documents.models import Filing
from extraction.models import NumericField


class HeadlineValue(models.Model):
    """An indexed copy of one of a filing's current values. See `headline_values`."""

    pk = models.CompositePrimaryKey("filing", "field")
    filing = models.ForeignKey(Filing, models.CASCADE, "headline_values", db_index=False)
    field = models.CharField(max_length=63)
    text = models.TextField(null=True)  # noqa: DJ001 (only one of these three is set)
    number = NumericField(null=True)
    date = models.DateField(null=True)
    accepted = models.BooleanField()

    class Meta:
        db_table = "headline_values"
        indexes = [
            GinIndex(fields=["text"], opclasses=["gin_trgm_ops"], name="headlines_by_text", fastupdate=False),
            models.Index(fields=["number"], condition=Q(number__isnull=False), name="headlines_by_number"),
            models.Index(fields=["date"], condition=Q(date__isnull=False), name="headlines_by_date"),
        ]

    def __str__(self) -> str:
        return self.field
