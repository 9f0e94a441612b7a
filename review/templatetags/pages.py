"""What the pages share."""

from datetime import datetime

from babel import dates, numbers
from django import template
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.translation import get_language, gettext

from review import sentences

register = template.Library()
register.filter("explained", sentences.explained)
register.filter("sentences", sentences.sentences)
register.filter("channel", sentences.channel_label)
register.filter("label", sentences.label)


@register.simple_tag(takes_context=True)
def nav_link(context: template.RequestContext, name: str, label: str) -> str:
    url = reverse(name)
    current = "page" if context.request.path.startswith(url) else "false"
    return format_html('<a href="{}" aria-current="{}">{}</a>', url, current, label)


@register.filter
def translated(text: str) -> str:
    return gettext(text) if text else ""


@register.filter
def age(moment: datetime) -> str:
    return dates.format_timedelta(
        timezone.now() - moment, "minute", threshold=1.5, format="short", locale=get_language()
    )


@register.filter
def moment(when: datetime) -> str:
    local = timezone.localtime(when)
    return f"{dates.format_date(local, 'medium', locale=get_language())} {local:%H:%M}"


@register.filter
def percent(share: float | None, places: int = 0) -> str:
    if share is None:
        return "–"
    pattern = f"0.{'0' * places}%" if places else "0%"
    return numbers.format_percent(share, pattern.replace("%", "\u202f%"), locale=get_language())
