from django.contrib import admin

from documents.admin_base import ReadOnlyInline, ScopedAdmin
from extraction.models import Record, Value


class ValueInline(ReadOnlyInline):
    model = Value
    fields = ["value", "confidence", "accepted", "doubt", "quote", "page"]
    ordering = ["pk"]


@admin.register(Record)
class RecordAdmin(ScopedAdmin):
    list_display = ["__str__", "filing", "schema", "is_current", "confidence", "ocr_model", "extraction_model"]
    list_filter = ["is_current", "is_trial", "schema"]
    search_fields = ["filing__document__sha256__startswith"]
    inlines = [ValueInline]
