"""Base classes for admin pages of document data, which are read-only and show only the user's collections."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

from django.contrib import admin
from django.core.paginator import Paginator
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from documents import access_log
from documents.appliances.results import storable
from documents.models import Collection, Document, Filing
from documents.roles import Action, Role, may, roles_of

MOST_LISTED = 10_000


class CappedPaginator(Paginator):
    """A paginator that stops counting rows at a limit, since counting millions takes seconds."""

    @cached_property
    def count(self) -> int:
        rows: Any = self.object_list
        return rows.order_by().values("pk")[:MOST_LISTED].count()


def one_of(field: str, values: Iterable[str] | Callable[[], Iterable[str]]) -> type[admin.SimpleListFilter]:
    """Return a list filter with fixed choices, so that the admin need not read the table to find them."""

    class OneOf(admin.SimpleListFilter):
        title, parameter_name = _(field), field

        def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
            return [(value, value) for value in (values() if callable(values) else values)]

        def queryset(self, request: HttpRequest, rows: QuerySet) -> QuerySet:
            return rows.filter(**{field: self.value()}) if self.value() else rows

    return OneOf


class OwnCollections(admin.RelatedFieldListFilter):
    """A filter that offers only the user's collections. Django's own would name the others too."""

    def field_choices(self, field: Any, request: HttpRequest, model_admin: Any) -> list[Any]:
        return list(Collection.objects.open_to(request.user).order_by("name").values_list("pk", "name"))


class ReadOnly:
    needs = Action.READ

    def has_module_permission(self, request: HttpRequest) -> bool:
        return may(request.user, self.needs)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return may(request.user, self.needs)

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class ReadOnlyInline(ReadOnly, admin.TabularInline):
    extra = 0
    show_change_link = True


class ScopedAdmin(ReadOnly, admin.ModelAdmin):
    """A read-only admin of the rows that the user may see, searchable by the start of a hash or by file name."""

    hash_path = "filing__document"
    file_name_path = ""
    has_content = True  # If False, administrators also see the rows of restricted filings.
    search_fields = ["pk"]  # Only so that the search box is drawn.
    search_help_text = _("A document’s hash, or its first six or more characters.")
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER
    list_per_page = 50
    paginator = CappedPaginator

    def visible(self, filings: QuerySet[Filing]) -> Q:
        """Return the rows that belong to these filings."""
        return Q(filing__in=filings)

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        rows = super().get_queryset(request)
        if Role.ADMIN in roles_of(request.user) and not (self.has_content and Filing.objects.restricted().exists()):
            return rows
        return rows.filter(self.visible(Filing.objects.visible_to(request.user)))

    def get_list_filter(self, request: HttpRequest) -> list[Any]:
        return [(each, OwnCollections) if each == "collection" else each for each in super().get_list_filter(request)]

    def get_object(self, request: HttpRequest, object_id: str, from_field: str | None = None) -> Any:
        if (found := super().get_object(request, object_id, from_field)) and self.has_content:
            hashes = self.model._default_manager.filter(pk=found.pk).values(self.hash_path)
            access_log.viewed(*Filing.objects.visible_to(request.user).filter(document__in=hashes))
        return found

    def get_search_results(self, request: HttpRequest, queryset: QuerySet, search_term: str) -> tuple[QuerySet, bool]:
        if not (term := storable(search_term).strip()):
            return queryset, False
        if re.fullmatch(r"[0-9a-fA-F]{6,64}", term):
            hashes = [term.lower(), *Document.objects.filter(pk__startswith=term.lower()).values_list("pk", flat=True)]
            if (found := queryset.filter(**{f"{self.hash_path}__in": hashes})).exists():
                return found, False
        if not self.file_name_path:
            return queryset.none(), False
        named = queryset.filter(**{f"{self.file_name_path}__icontains": term}).order_by()
        return queryset.filter(pk__in=list(named.values_list("pk", flat=True)[:MOST_LISTED])), False

    def has_operate_permission(self, request: HttpRequest) -> bool:
        return may(request.user, Action.OPERATE)

    def has_erase_permission(self, request: HttpRequest) -> bool:
        return may(request.user, Action.ERASE)
