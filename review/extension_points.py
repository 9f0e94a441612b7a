"""What higher apps add to the pages. `docpipe.wiring` lists what fills each."""

from collections.abc import Callable
from typing import Any, NamedTuple

from django.contrib.auth.models import AnonymousUser, User
from django.http import HttpRequest

from documents.roles import Action, may
from runtime.extension_point import ExtensionPoint


class MenuLink(NamedTuple):
    url_name: str
    label: str
    needs: Action
    is_shown: Callable[[User | AnonymousUser], bool] | None = None  # For a feature that is off until it is set up.


menu_links = ExtensionPoint[MenuLink]()
# Templates that get `filing` and `record`: notices at the desk and on a document's page, and that page's buttons.
filing_panels = ExtensionPoint[str]()
document_buttons = ExtensionPoint[str]()


def menu_links_of(user: User | AnonymousUser) -> list[MenuLink]:
    return [link for link in menu_links if may(user, link.needs) and (not link.is_shown or link.is_shown(user))]


def for_templates(request: HttpRequest) -> dict[str, Any]:
    """Give every template the extensions, as a context processor."""
    links = menu_links_of(request.user) if hasattr(request, "user") else []
    return {"menu_links": links, "filing_panels": list(filing_panels), "document_buttons": list(document_buttons)}
