"""What order matching adds to pages."""

from decimal import Decimal
from typing import Any

from babel import numbers
from django import template

from booking.orders import matching, statement
from booking.rules.vouchers import Voucher
from documents.models import Filing
from extraction.models import Record
from review.notation import Notation

register = template.Library()


@register.inclusion_tag("booking/orders/notice.html", takes_context=True)
def order_notice(context: template.RequestContext, filing: Filing, record: Record | None) -> dict[str, Any]:
    """Show how a voucher compares with its order, at the desk and on the document's page."""
    is_open = filing.status in (Filing.Status.ACCEPTED, Filing.Status.REVIEW)
    if not (record and is_open and matching.settings_if_on(filing.collection_id)):
        return {}
    match = matching.match_of(Voucher(filing, record))
    return {"filing": filing, "match": match and statement.of_match(match), "may": context["may"]}


@register.simple_tag(takes_context=True)
def quantity(context: template.RequestContext, value: Decimal | None) -> str:
    locale = Notation.of(context.request).locale
    return "–" if value is None else numbers.format_decimal(value, locale=locale, decimal_quantization=False)
