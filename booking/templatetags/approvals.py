"""What approval adds to pages."""

from typing import Any

from django import template

from booking.approvals import progress, statement
from documents.models import Filing

register = template.Library()


@register.inclusion_tag("booking/approvals/notice.html")
def approval_notice(filing: Filing) -> dict[str, Any]:
    """Show whose approval an accepted voucher has or needs, at the desk and on the document's page."""
    if filing.status != Filing.Status.ACCEPTED:
        return {}
    found = progress.progress_of(filing.collection_id, [filing.pk]).get(filing.pk)
    return {"voucher": found and statement.of_progress(found)}
