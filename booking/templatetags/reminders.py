"""Shows a reminder's invoice, and an invoice's reminders."""

from typing import Any

from django import template

from booking import reminders
from documents.models import Filing
from extraction.models import Record
from review import listing
from review.notation import Notation

register = template.Library()


@register.inclusion_tag("booking/reminder_links.html", takes_context=True)
def reminder_links(context: template.RequestContext, filing: Filing, record: Record | None) -> dict[str, Any]:
    if not record:
        return {}
    visible, notation = Filing.objects.visible_to(context.request.user), Notation.of(context.request)
    if record.schema == reminders.LETTER:
        return {"invoices": listing.summaries(reminders.invoices_reminded_by(record, visible), notation)}
    return {"reminders": listing.summaries(reminders.reminders_of(filing, visible), notation)}
