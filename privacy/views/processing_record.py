"""The record of processing activities (Article 30), from the live configuration."""

from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from documents.models import Collection
from documents.roles import Action, Role, roles_of
from extraction import schemas
from extraction.models import Record
from privacy import extension_points
from review.access import needs


@needs(Action.ERASE)
def record(request: HttpRequest) -> HttpResponse:
    collections = Collection.objects.open_to(request.user).select_related("retention").order_by("name")
    alerts = settings.CONFIG.alerts
    context = {
        "controller": settings.CONFIG.controller,
        "activities": [_activity(collection) for collection in collections],
        "database_host": "" if settings.CLUSTER else settings.DATABASES["default"]["HOST"],
        "identity_provider": settings.CONFIG.oidc and urlsplit(settings.CONFIG.oidc.url).hostname,
        "store_host": urlsplit(settings.CONFIG.store.url or "").hostname,
        "alert_hosts": [place.host for place in (alerts.mail, alerts.webhook_url) if place],
        "access_log_days": settings.ACCESS_LOG_DAYS,
    }
    return render(request, "privacy/record.html", context)


def _activity(collection: Collection) -> dict[str, Any]:
    current = Record.objects.filter(filing__collection=collection, is_current=True)
    held = {collection.default_schema, *current.values_list("schema", flat=True).distinct()}
    admitted = Q(is_superuser=True) | Q(groups__name=Role.ADMIN) | Q(groups__collections=collection)
    users = User.objects.filter(admitted, is_active=True).distinct().order_by("username")
    return {
        "collection": collection,
        "schemas": [schema for schema in schemas.every() if schema.name in held],
        "mailboxes": [box.host for box in settings.MAILBOXES.values() if box.collection == collection.name],
        "users": [(user.username, sorted(roles)) for user in users if (roles := roles_of(user))],
        **{key: listed for source in extension_points.recipients for key, listed in source(collection, users).items()},
        "appliances": _appliances(collection),
        "models": sorted({*filter(None, sum(current.values_list("ocr_model", "extraction_model").distinct(), ()))}),
    }


def _appliances(collection: Collection) -> dict[str, list[str | None]]:
    """Return each appliance that may get the collection's documents, with the hosts of its servers."""
    routes = [
        route for route in settings.ROUTES.values() if collection.name in (route.collections or [collection.name])
    ]
    routes += [settings.ROUTES[route.trial] for route in routes if route.trial]
    names = (name for r in routes for name in (r.ocr, r.ocr_fallback, r.extractor, r.extractor_fallback) if name)
    return {
        name: [urlsplit(url).hostname for url in settings.APPLIANCES[name].settings.get("urls", [])] for name in names
    }
