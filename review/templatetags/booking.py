from typing import Any

from django import template

from documents.models import Filing
from extraction.booking import keys
from extraction.booking.books import Books
from extraction.models import Record

register = template.Library()


@register.inclusion_tag("booking/notices.html", takes_context=True)
def booking_notices(context: template.RequestContext, filing: Filing, record: Record | None) -> dict[str, Any]:
    """What the booking rules have to say about a filing, for the desk and the document's page."""
    if not record or filing.status not in (Filing.Status.ACCEPTED, Filing.Status.REVIEW):
        return {}
    books = Books(filing, record)
    return {"filing": filing, "books": books, "voucher_id": keys.voucher_id(filing.document_id), "may": context["may"]}
