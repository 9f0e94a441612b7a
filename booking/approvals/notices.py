"""Tells approvers by mail that something waits for them. A notice holds a count and a link, and no content."""

from collections import defaultdict
from collections.abc import Callable

from django.conf import settings
from django.contrib.auth.models import User
from django.urls import reverse
from django.utils.translation import gettext as _

from booking.approvals import progress
from booking.models import ApprovalNotice
from documents.models import Filing
from runtime.extension_point import ExtensionPoint

# Each sends a subject and a text to an address, and says whether that worked. `docpipe.wiring` fills it.
senders = ExtensionPoint[Callable[[str, str, str], bool]]()


def send() -> None:
    """Send one notice to each approver for whom a voucher waits that they have not been told of."""
    waiting: dict[User, dict[int, str]] = defaultdict(dict)
    for each in progress.unapproved(Filing.objects.in_use()):
        for person in each.waits_for:
            waiting[person][each.filing.pk] = each.subject.digest
    for person, digests in waiting.items():
        told = ApprovalNotice.objects.filter(user=person)
        is_news = not set(digests.items()) <= set(told.values_list("filing", "digest"))
        if person.email and is_news and _deliver(person.email, len(digests)):
            told.delete()
            left = Filing.objects.filter(pk__in=digests).values_list("pk", flat=True)
            ApprovalNotice.objects.bulk_create(
                ApprovalNotice(user=person, filing_id=pk, digest=digests[pk]) for pk in left
            )


def _deliver(address: str, count: int) -> bool:
    site = settings.CONFIG.public_url
    link = f"{site.rstrip('/')}{reverse('approvals:mine')}" if site else _("Open docpipe and choose “Approvals”.")
    text = _("Vouchers that wait for your approval: %d") % count
    return any(sender(address, _("[docpipe] Your approval is needed"), f"{text}\n\n{link}\n") for sender in senders)
