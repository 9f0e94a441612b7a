"""The programs that can get a collection's documents, for the record of processing."""

from typing import Any
from urllib.parse import urlsplit

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet

from api.models import Token
from documents.models import Collection
from documents.roles import Role


def recipients(collection: Collection, users: QuerySet[User]) -> dict[str, Any]:
    by_role = Q(role=Role.ADMIN) | Q(role__in=collection.groups.values("name"))
    tokens = Token.objects.filter(Q(user__in=users.values("pk")) | by_role, revoked_at=None, user__is_active=True)
    return {
        "programs": sorted(set(tokens.values_list("user__username", flat=True))),
        "webhooks": [(hook.name, urlsplit(hook.url).hostname) for hook in collection.webhooks.filter(is_active=True)],
    }
