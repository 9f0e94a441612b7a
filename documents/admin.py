from typing import Any, cast

from django.contrib import admin
from django.contrib.auth.models import User
from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.http import HttpRequest
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _
from simple_history.admin import SimpleHistoryAdmin

from documents import erasure, pipeline, queue
from documents.admin_base import ReadOnlyInline, ScopedAdmin
from documents.models import Arrival, Collection, Document, Filing, Job, Transcript


@admin.register(Collection)
class CollectionAdmin(SimpleHistoryAdmin):
    list_display = ["name", "default_schema", "purpose"]
    filter_horizontal = ["groups"]


class FilingInline(ReadOnlyInline):
    model = Filing
    fields = ["collection", "status", "reason", "created_at"]

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return Filing.objects.visible_to(request.user)


@admin.register(Document)
class DocumentAdmin(ScopedAdmin):
    list_display = ["__str__", "media_type", "page_count", "size", "created_at"]
    list_filter = ["media_type"]
    search_fields = ["sha256__startswith"]
    ordering = ["-created_at"]
    inlines = [FilingInline]
    actions = ["delete_documents"]

    def visible(self, filings: QuerySet[Filing]) -> Q:
        return Q(pk__in=filings.values("document"))

    @admin.action(description=_("Delete with everything read from them"), permissions=["operate"])
    def delete_documents(self, request: HttpRequest, documents: QuerySet[Document]) -> TemplateResponse | None:
        if not request.POST.get("confirmed"):
            context = {**self.admin_site.each_context(request), "title": _("Delete for good?"), "documents": documents}
            return TemplateResponse(request, "admin/documents/confirm_delete.html", context)
        deleted = sum(erasure.delete_document(document.pk, user=cast(User, request.user)) for document in documents)
        self.message_user(request, _("Deleted: %d") % deleted)
        return None


class ArrivalInline(ReadOnlyInline):
    model = Arrival
    fields = ["file_name", "channel", "sender", "user", "created_at"]


@admin.register(Filing)
class FilingAdmin(ScopedAdmin):
    list_display = ["__str__", "file_name", "collection", "status", "reason", "created_at"]
    list_filter = ["status", "collection"]
    search_fields = ["document__sha256__startswith", "arrivals__file_name"]
    inlines = [ArrivalInline]
    actions = ["extract_again", "read_again"]

    def visible(self, filings: QuerySet[Filing]) -> Q:
        return Q(pk__in=filings)

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        names = Arrival.objects.filter(filing=OuterRef("pk")).order_by("pk").values("file_name")
        return super().get_queryset(request).annotate(file_name=Subquery(names[:1]))

    def file_name(self, filing: Any) -> str:
        return filing.file_name

    @admin.action(description=_("Extract again from the stored text"), permissions=["operate"])
    def extract_again(self, request: HttpRequest, filings: QuerySet[Filing]) -> None:
        self._reprocess(request, filings, read=False)

    @admin.action(description=_("Read the pages again, then extract"), permissions=["operate"])
    def read_again(self, request: HttpRequest, filings: QuerySet[Filing]) -> None:
        self._reprocess(request, filings, read=True)

    def _reprocess(self, request: HttpRequest, filings: QuerySet[Filing], *, read: bool) -> None:
        for filing in filings:
            pipeline.reprocess(filing, read=read, user=cast(User, request.user))
        self.message_user(request, _("Queued: %d") % len(filings))


@admin.register(Arrival)
class ArrivalAdmin(ScopedAdmin):
    list_display = ["file_name", "channel", "collection", "filing", "refusal", "created_at"]
    list_filter = [("refusal", admin.EmptyFieldListFilter), "channel", "collection"]
    list_select_related = ["collection", "filing"]
    search_fields = ["file_name", "sha256__startswith"]

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return Arrival.objects.visible_to(request.user)


@admin.register(Transcript)
class TranscriptAdmin(ScopedAdmin):
    list_display = ["__str__", "page", "model", "status", "quality", "created_at"]
    list_filter = ["status", "source"]
    search_fields = ["page__document__sha256__startswith"]
    exclude = ["words"]

    def visible(self, filings: QuerySet[Filing]) -> Q:
        return Q(filing=None, page__document__in=filings.values("document")) | Q(filing__in=filings)

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return super().get_queryset(request).defer("words", "markdown")


@admin.register(Job)
class JobAdmin(ScopedAdmin):
    list_display = ["id", "type", "status", "attempts", "document", "last_error", "created_at"]
    list_filter = ["status", "type"]
    list_select_related = ["document"]
    search_fields = ["document__sha256__startswith"]
    exclude = ["lease"]
    actions = ["retry"]

    def visible(self, filings: QuerySet[Filing]) -> Q:
        return Q(filing=None, document__in=filings.values("document")) | Q(filing__in=filings)

    @admin.action(description=_("Retry dead letters"), permissions=["operate"])
    def retry(self, request: HttpRequest, jobs: QuerySet[Job]) -> None:
        self.message_user(request, _("Queued: %d") % sum(map(queue.retry, jobs.filter(status=Job.Status.DEAD))))
