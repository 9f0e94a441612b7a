"""What the admin's pages for document data share: scoped to the user's collections, and read-only."""

from typing import Any

from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest

from documents.models import Filing
from documents.roles import Action, Role, may, roles_of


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
    show_full_result_count = False
    list_per_page = 50

    def visible(self, filings: QuerySet[Filing]) -> Q:
        """The rows that go with these filings."""
        return Q(filing__in=filings)

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        rows = super().get_queryset(request)
        if Role.ADMIN in roles_of(request.user):
            return rows
        return rows.filter(self.visible(Filing.objects.visible_to(request.user)))

    def has_operate_permission(self, request: HttpRequest) -> bool:
        return may(request.user, Action.OPERATE)

    def has_erase_permission(self, request: HttpRequest) -> bool:
        return may(request.user, Action.ERASE)
