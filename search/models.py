from django.contrib.postgres.indexes import GinIndex
from django.db import models

from documents.models import Filing


class SearchEntry(models.Model):
    """What a filing is found by. One per filing, so that corrections and typed text stay in their collection."""

    filing = models.OneToOneField(Filing, models.CASCADE, primary_key=True, related_name="search_entry")
    words = models.TextField()  # As `words_of` writes them.

    class Meta:
        db_table = "search_entries"
        indexes = [GinIndex(fields=["words"], opclasses=["gin_trgm_ops"], name="search_words")]

    def __str__(self) -> str:
        return f"search entry {self.pk}"
