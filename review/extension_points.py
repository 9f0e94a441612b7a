"""What higher apps add to the pages. `docpipe.wiring` lists what fills each."""

from typing import Any, NamedTuple

from django.http import HttpRequest

from documents.roles import Action, may
from runtime.extension_point import ExtensionPoint


class MenuLink(NamedTuple):
    url_name: str
    label: str
    needs: Action


menu_links = ExtensionPoint[MenuLink]()
# Templates that get `filing` and `record`: notices at the desk and on a document's page, and that page's buttons.
filing_panels = ExtensionPoint[str]()
document_buttons = ExtensionPoint[str]()


def for_templates(request: HttpRequest) -> dict[str, Any]:
    """Give every template the extensions, as a context processor."""
    links = [link for link in menu_links if may(request.user, link.needs)] if hasattr(request, "user") else []
    return {"menu_links": links, "filing_panels": list(filing_panels), "document_buttons": list(document_buttons)}
