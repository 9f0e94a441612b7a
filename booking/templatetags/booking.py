"""What the booking rules add to pages."""

import datetime
import re
from decimal import Decimal
from typing import Any

from babel import dates, numbers
from django import template
from django.utils.translation import gettext, gettext_lazy

from booking import keys
from booking.coding import current
from booking.coding.actions import can_add_supplier
from booking.models import Item
from booking.rules import actions
from booking.rules.vouchers import Voucher
from booking.views.coding import TAX_LABELS
from booking.views.holds import twins_in_use
from documents.models import Filing
from extraction.models import Record
from review import listing
from review.notation import Notation
from review.sentences import label

register = template.Library()
SOURCES = {
    "person": gettext_lazy("coded by a person"),
    "learned": gettext_lazy("coded like earlier vouchers"),
    "supplier_list": gettext_lazy("coded from the supplier list"),
}


@register.inclusion_tag("booking/notices.html", takes_context=True)
def booking_notices(context: template.RequestContext, filing: Filing, record: Record | None) -> dict[str, Any]:
    """Show what holds a voucher back and where it went, at the desk and on the document's page."""
    if not record or filing.status not in (Filing.Status.ACCEPTED, Filing.Status.REVIEW):
        return {}
    voucher = Voucher(filing, record)
    twin_ids = voucher.twins if voucher.binding_reasons() else []
    twins = twins_in_use(twin_ids)[:1]
    items = Item.objects.filter(version__filing=filing, replaces=None).select_related("handover__collection")
    return {
        "filing": filing,
        "voucher": voucher,
        "twins": listing.summaries(twins, Notation.of(context.request)),
        "has_restricted_twin": twin_ids and not twins,
        "can_reconsider": actions.can_reconsider(voucher),
        "deducted": _deducted(voucher),
        "handovers": [item.handover for item in items] if voucher.latest else [],
        "voucher_id": keys.voucher_id(filing.document_id),
        "may": context["may"],
    } | _coding_context(voucher)


def _coding_context(voucher: Voucher) -> dict[str, Any]:
    filing = voucher.filing
    if not voucher.policy.chart or not (coding := current.Coder(voucher.policy).code([filing.pk]).get(filing.pk)):
        return {}
    return {"coding": coding, "source": SOURCES.get(coding.source), "can_add_supplier": can_add_supplier(voucher)}


@register.filter
def tax_label(tax: str) -> str:
    return str(TAX_LABELS[tax])


def _deducted(voucher: Voucher) -> Decimal | None:
    if not voucher.rules:
        return None
    of_total = voucher.filing.deductions.filter(amount_name=voucher.rules.parts.total)
    return sum(of_total.values_list("amount", flat=True)) or None


@register.simple_tag(takes_context=True)
def shown(context: template.RequestContext, value: Any) -> str:
    """Write a typed value in the reader's notation."""
    locale = Notation.of(context.request).locale
    if isinstance(value, Decimal):
        return numbers.format_decimal(value, "#,##0.00", locale, decimal_quantization=False)
    if isinstance(value, datetime.date):
        return dates.format_date(value, "medium", locale)
    if isinstance(value, bool):
        return gettext("yes") if value else gettext("no")
    return "–" if value is None else str(value)


@register.filter
def place(name: str) -> str:
    """Write `line_items[2].amount` as a clerk would say it."""
    return " ".join(map(label, re.findall(r"\w+", name)))


@register.filter
def in_fours(iban: str) -> str:
    return " ".join(re.findall(".{1,4}", iban))


@register.filter
def part(content: Any, name: str) -> Any:
    return content.part(name)
