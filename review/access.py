"""Who may open a page, and which filing it may show them."""

from collections.abc import Callable
from functools import wraps
from typing import Any, cast

from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import Q
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404

from documents import access_log
from documents.models import Collection, Filing
from documents.roles import Action, may

View = Callable[..., HttpResponseBase]


def needs(action: Action) -> Callable[[View], View]:
    """Make a view require a login and this permission, which stays readable as `view.needs`."""

    def guard(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
            if not may(request.user, action):
                raise PermissionDenied
            return view(request, *args, **kwargs)

        vars(guarded)["needs"] = action
        return login_required(guarded)

    return guard


def user_of(request: HttpRequest) -> User:
    return cast(User, request.user)


def filing_or_404(request: HttpRequest, pk: int) -> Filing:
    filing = get_object_or_404(Filing.objects.visible_to(request.user).select_related("document", "collection"), pk=pk)
    access_log.viewed(filing)
    return filing


def of_visible_filings(user: User) -> Q:
    """Return a filter for rows whose filing the user may read.

    Whoever may read sees whole collections, so long lists need only one join.
    """
    collections = list(Collection.objects.open_to(user)) if may(user, Action.READ) else []
    return Q(filing__collection__in=collections, filing__is_restricted=False)


def permissions(request: HttpRequest) -> dict[str, Any]:
    """Give templates the user's permissions, as in `{% if may.upload %}`. It is a context processor."""
    return {"may": {action.value: may(request.user, action) for action in Action} if hasattr(request, "user") else {}}
