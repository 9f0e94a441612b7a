"""Logs who viewed, exported or corrected which document, and when."""

import getpass
from collections.abc import Iterable
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.db import connection
from django.db.models import QuerySet
from django.utils import timezone
from simple_history.models import HistoricalRecords

from documents.models import Access, Filing

Kind = Access.Kind
# One look at a document is many requests, so views within ten minutes count as one.
_NOTE = """
    INSERT INTO access_log (sha256, collection, scope, actor, kind)
    SELECT f.sha256, c.name, c.id, %s, %s FROM filings f JOIN collections c ON c.id = f.collection_id
    WHERE NOT (%s AND EXISTS (SELECT FROM access_log a WHERE a.sha256 = f.sha256 AND a.scope = c.id
                              AND a.actor = %s AND a.kind = 'viewed' AND a.created_at > now() - interval '10 minutes'
                              OFFSET 0))
    AND f.id = ANY(%s)"""


def actor(user: User | None = None) -> str:
    """Return the name to log: the user's, else that of whoever makes this request, else the system account's."""
    request = getattr(HistoricalRecords.context, "request", None)
    if user := user or getattr(request, "user", None):
        return user.get_username()
    try:
        return f"command line ({getpass.getuser()})"
    except (KeyError, OSError):  # A container's user id need have no name.
        return "command line"


def note(kind: Access.Kind, filings: QuerySet[Filing] | Iterable[Filing], user: User | None = None) -> None:
    is_query = isinstance(filings, QuerySet)
    ids = list(filings.values_list("pk", flat=True)) if is_query else [each.pk for each in filings]  # type: ignore[union-attr]
    if ids:
        with connection.cursor() as cursor:
            cursor.execute(_NOTE, [name := actor(user), kind.value, kind == Kind.VIEWED, name, ids])


def viewed(*filings: Filing) -> None:
    note(Kind.VIEWED, filings)


def exported(filings: QuerySet[Filing] | Iterable[Filing]) -> None:
    note(Kind.EXPORTED, filings)


def prune() -> None:
    Access.objects.filter(created_at__lt=timezone.now() - timedelta(days=settings.ACCESS_LOG_DAYS)).delete()
