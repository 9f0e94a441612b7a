from typing import Any, cast

from django.conf import settings
from django.contrib import admin
from django.contrib.auth.admin import GroupAdmin
from django.contrib.auth.models import Group, User
from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from simple_history.admin import SimpleHistoryAdmin

from documents.admin_base import ReadOnly, ReadOnlyInline, ScopedAdmin, one_of
from documents.jobs import queue
from documents.models import Arrival, Collection, Document, Event, Filing, Job, Page, Transcript
from documents.models.jobs import HUMAN_REVIEW
from documents.models.parts import FetchedMail, Mailbox, Part
from documents.pipeline import steps
from documents.roles import Action, Role, may

BY_HASH_OR_NAME = _("A file name, a document’s hash, or its first six or more characters.")


@admin.register(Collection)
class CollectionAdmin(SimpleHistoryAdmin):
    list_display = ["name", "default_schema", "purpose"]
    search_fields = ["name", "purpose"]
    filter_horizontal = ["groups"]

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return may(request.user, Action.OPERATE)

    has_module_permission = has_view_permission = has_add_permission = has_delete_permission = has_change_permission


admin.site.unregister(Group)


@admin.register(Group)
class RoleKeepingGroupAdmin(GroupAdmin):
    """Keeps the groups of roles from being renamed or deleted, which would lock their members out."""

    def get_readonly_fields(self, request: HttpRequest, obj: Group | None = None) -> list[str]:
        return ["name"] if _is_of_a_role(obj) else []

    def has_delete_permission(self, request: HttpRequest, obj: Group | None = None) -> bool:
        return not _is_of_a_role(obj) and super().has_delete_permission(request, obj)


def _is_of_a_role(group: Group | None) -> bool:
    return group is not None and group.name in list(Role)


class FilingInline(ReadOnlyInline):
    model = Filing
    fields = ["collection", "status", "reason", "created_at"]

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return Filing.objects.visible_to(request.user)


@admin.register(Document)
class DocumentAdmin(ScopedAdmin):
    list_display = ["__str__", "media_type", "page_count", "size", "created_at"]
    list_filter = ["media_type"]
    hash_path = "pk"
    ordering = ["-created_at"]
    inlines = [FilingInline]

    def visible(self, filings: QuerySet[Filing]) -> Q:
        return Q(pk__in=filings.values("document"))


class ArrivalInline(ReadOnlyInline):
    model = Arrival
    fields = ["file_name", "channel", "sender", "user", "created_at"]


@admin.register(Filing)
class FilingAdmin(ScopedAdmin):
    list_display = ["__str__", "file_name", "collection", "status", "created_at"]
    list_filter = ["status", "collection"]
    list_select_related = ["collection"]
    hash_path, file_name_path, search_help_text = "document", "arrivals__file_name", BY_HASH_OR_NAME
    inlines = [ArrivalInline]
    actions = ["extract_again", "read_again"]

    def visible(self, filings: QuerySet[Filing]) -> Q:
        return Q(pk__in=filings)

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        names = Arrival.objects.filter(filing=OuterRef("pk")).order_by("pk").values("file_name")
        return super().get_queryset(request).annotate(file_name=Subquery(names[:1]))

    def view_on_site(self, filing: Filing) -> str:
        return reverse("review:document", args=[filing.pk])

    @admin.display(description=_("file name"))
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
            steps.reprocess(filing, read=read, user=cast(User, request.user))
        self.message_user(request, _("Queued: %d") % len(filings))


@admin.register(Arrival)
class ArrivalAdmin(ScopedAdmin):
    list_display = ["file_name", "channel", "collection", "filing", "refusal", "created_at"]
    list_filter = [("refusal", admin.EmptyFieldListFilter), "channel", "collection"]
    list_select_related = ["collection", "filing"]
    hash_path, file_name_path, search_help_text = "sha256", "file_name", BY_HASH_OR_NAME

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return Arrival.objects.visible_to(request.user)


@admin.register(Page)
class PageAdmin(ScopedAdmin):
    list_display = ["__str__", "dpi", "needs_ocr", "starts_section", "continues_table"]
    list_filter = ["needs_ocr"]
    hash_path = "document"

    def visible(self, filings: QuerySet[Filing]) -> Q:
        return Q(document__in=filings.values("document"))


@admin.register(Event)
class EventAdmin(ScopedAdmin):
    list_display = ["__str__", "collection", "user", "created_at"]
    list_filter = [one_of("kind", [*Filing.Status.values, "deleted"]), "collection"]
    list_select_related = ["collection", "user"]
    hash_path = "sha256"

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return Event.objects.visible_to(request.user)


@admin.register(Part)
class PartAdmin(ScopedAdmin):
    list_display = ["sha256", "container"]
    list_select_related = ["container"]
    hash_path = "sha256"

    def visible(self, filings: QuerySet[Filing]) -> Q:
        return Q(container__in=filings.values("document"))


@admin.register(Mailbox)
class MailboxAdmin(ReadOnly, admin.ModelAdmin):
    needs = Action.OPERATE
    list_display = ["name", "polled_at", "last_error"]
    search_fields = ["name"]


@admin.register(FetchedMail)
class FetchedMailAdmin(ScopedAdmin):
    needs = Action.OPERATE
    list_display = ["sha256", "mailbox"]
    list_filter = ["mailbox"]
    has_content = False
    hash_path = "sha256"


@admin.register(Transcript)
class TranscriptAdmin(ScopedAdmin):
    list_display = ["__str__", "page", "model", "status", "quality", "created_at"]
    list_filter = [one_of("status", ["ok", "blank", "unreadable"]), one_of("source", ["ocr", "text_layer"])]
    list_select_related = ["page"]
    hash_path = "page__document"
    exclude = ["words"]

    def visible(self, filings: QuerySet[Filing]) -> Q:
        return Q(filing=None, page__document__in=filings.values("document")) | Q(filing__in=filings)

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return super().get_queryset(request).defer("words", "markdown")


@admin.register(Job)
class JobAdmin(ScopedAdmin):
    list_display = ["id", "type", "status", "attempts", "document", "last_error", "created_at"]
    list_filter = ["status", one_of("type", [*settings.JOB_TYPES, HUMAN_REVIEW])]
    list_select_related = ["document"]
    hash_path = "document"
    has_content = False
    exclude = ["lease"]
    actions = ["retry"]

    def visible(self, filings: QuerySet[Filing]) -> Q:
        return Q(filing=None, document__in=filings.values("document")) | Q(filing__in=filings)

    @admin.action(description=_("Retry dead letters"), permissions=["operate"])
    def retry(self, request: HttpRequest, jobs: QuerySet[Job]) -> None:
        self.message_user(request, _("Queued: %d") % sum(map(queue.retry, jobs.filter(status=Job.Status.DEAD))))
