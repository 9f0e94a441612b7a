"""Shows a mail's text beside the documents that were attached to it."""

from typing import Any

from django import template

from documents import cover_notes
from documents.models import Filing

MOST_SHOWN = 5

register = template.Library()


@register.inclusion_tag("cover_notes/notes.html", takes_context=True)
def covering_mails(context: template.RequestContext, filing: Filing) -> dict[str, Any]:
    """For the desk and the document's page. A mail's own page shows its text too."""
    notes = filing.own_cover_notes.order_by("position") if filing.status == Filing.Status.SPLIT else None
    notes = notes or cover_notes.notes_of(filing)
    # An uploader sees a document that others sent too, but not their mails.
    notes = notes.filter(container__in=Filing.objects.visible_to(context.request.user))
    return {"notes": notes.exclude(sender="", subject="", text="")[:MOST_SHOWN], "is_open": filing.status == "review"}
