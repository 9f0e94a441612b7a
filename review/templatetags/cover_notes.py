"""Shows a mail's text beside the documents that were attached to it."""

from typing import Any

from django import template
from django.db.models import Min

from documents.models import Filing
from documents.pipeline import cover_notes

MOST_NOTES, MOST_SIBLINGS = 5, 10

register = template.Library()


@register.inclusion_tag("cover_notes/notes.html", takes_context=True)
def covering_mails(context: template.RequestContext, filing: Filing) -> dict[str, Any]:
    """Show the mails that a document came with, or a mail's own text, at the desk and on the document's page."""
    visible = Filing.objects.visible_to(context.request.user)  # An uploader does not see the mails of others.
    is_a_mail = filing.status == Filing.Status.SPLIT and filing.own_cover_notes.exists()
    notes = filing.own_cover_notes.order_by("position") if is_a_mail else cover_notes.notes_of(filing)
    siblings = visible.filter(pk__in=cover_notes.siblings_of(filing)).order_by("pk")
    return {
        "notes": notes.filter(container__in=visible).exclude(sender="", subject="", text="")[:MOST_NOTES],
        "siblings": siblings.annotate(name=Min("arrivals__file_name"))[:MOST_SIBLINGS],
        "is_open": filing.status == Filing.Status.REVIEW,
    }
