from django.contrib import admin
from django.db.models import Q, QuerySet

from documents.admin_base import ReadOnlyInline, ScopedAdmin, one_of
from documents.models import Filing
from extraction import schemas
from extraction.models import Correction, LessonKey, Record, Ruling, StoredLesson, Value, WaitingFiling

BY_SCHEMA = one_of("schema", schemas.names)


class ValueInline(ReadOnlyInline):
    model = Value
    fields = ["value", "confidence", "accepted", "doubt", "quote", "page"]
    ordering = ["pk"]


@admin.register(Record)
class RecordAdmin(ScopedAdmin):
    list_display = ["__str__", "filing", "schema", "is_current", "confidence", "ocr_model", "extraction_model"]
    list_filter = ["is_current", "is_trial", BY_SCHEMA]
    list_select_related = ["filing"]
    inlines = [ValueInline]


@admin.register(Value)
class ValueAdmin(ScopedAdmin):
    list_display = ["__str__", "value", "confidence", "accepted", "doubt", "record"]
    list_filter = ["accepted"]
    list_select_related = ["record"]
    hash_path = "record__filing__document"

    def visible(self, filings: QuerySet[Filing]) -> Q:
        return Q(record__filing__in=filings)


@admin.register(Correction)
class CorrectionAdmin(ScopedAdmin):
    list_display = ["__str__", "filing", "previous", "value", "in_force", "user", "updated_at"]
    list_filter = ["in_force", BY_SCHEMA]
    list_select_related = ["filing", "user"]


# Not through the library's own history page, which shows the history of rows that the queryset hides.
@admin.register(Correction.history.model)
class CorrectionHistoryAdmin(ScopedAdmin):
    list_display = ["history_date", "filing", "field", "previous", "value", "in_force", "history_user"]
    list_filter = ["in_force", BY_SCHEMA]
    list_select_related = ["filing", "history_user"]
    ordering = ["-pk"]


@admin.register(Ruling)
class RulingAdmin(ScopedAdmin):
    list_display = ["__str__", "filing", "kind", "subject", "in_force", "user", "created_at"]
    list_filter = ["kind", "in_force"]
    list_select_related = ["filing", "user"]


@admin.register(StoredLesson)
class LessonAdmin(ScopedAdmin):
    list_display = ["__str__", "filing", "schema_name", "updated_at"]
    list_filter = ["schema_name"]
    list_select_related = ["filing"]


@admin.register(LessonKey)
class LessonKeyAdmin(ScopedAdmin):
    hash_path = "lesson__filing__document"
    list_display = ["__str__", "lesson", "is_unseen"]
    list_select_related = ["lesson"]

    def visible(self, filings: QuerySet[Filing]) -> Q:
        return Q(lesson__filing__in=filings)


@admin.register(WaitingFiling)
class WaitingFilingAdmin(ScopedAdmin):
    list_display = ["__str__", "filing", "rereadings", "lessons_missed"]
    list_select_related = ["filing"]
