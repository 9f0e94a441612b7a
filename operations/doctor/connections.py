"""What brings documents in, and what docpipe talks to. Nothing is fetched, and nothing is sent unless asked."""

import imaplib
import os
from collections.abc import Iterator

import httpx
from django.conf import settings
from imap_tools import ImapToolsError

from api.models import Webhook, WebhookAttempt
from documents.intake import mailboxes as mail
from documents.models import Collection
from operations.doctor import Diagnosis
from operations.monitoring import channels

DISCOVERY = "/.well-known/openid-configuration"


def watch_folders() -> Iterator[Diagnosis]:
    for folder in settings.WATCH_FOLDERS:
        if folder.path.is_dir() and os.access(folder.path, os.R_OK | os.W_OK | os.X_OK):
            yield Diagnosis("watch folder", str(folder.path))
        else:
            fix = "Mount or create it, and let docpipe's account read and delete its files."
            yield Diagnosis("watch folder", f"{folder.path} is missing or closed", fix)


def mailboxes() -> Iterator[Diagnosis]:
    for name, account in settings.MAILBOXES.items():
        try:
            with mail._session(account):
                pass
        except (mail.MailError, ImapToolsError, imaplib.IMAP4.error, OSError, UnicodeError) as error:
            fix = f"Check host, port, security, the login and folder in [mailboxes.{name}]."
            yield Diagnosis(f"mailbox {name}", mail._cause(error), fix)
        else:
            yield Diagnosis(f"mailbox {name}", f"logged in at {account.host}")


def collections() -> Iterator[Diagnosis]:
    named = {folder.collection for folder in settings.WATCH_FOLDERS}
    named.update(account.collection for account in settings.MAILBOXES.values())
    named.update(*(route.collections for route in settings.ROUTES.values()))
    for name in sorted(named.difference(Collection.objects.values_list("name", flat=True))):
        yield Diagnosis("collections", f"the settings name {name!r}, which does not exist", "Add it in the admin.")


def webhooks() -> Iterator[Diagnosis]:
    """Check each webhook by its log of deliveries, since a receiver would take a test request for an event."""
    for webhook in Webhook.objects.filter(is_active=True).order_by("name"):
        part, last = f"webhook {webhook.name}", webhook.attempts.order_by("pk").last()
        if last and last.outcome != WebhookAttempt.Outcome.DELIVERED:
            fix = "Start the receiver or correct its address, then send again under Webhook deliveries in the admin."
            yield Diagnosis(part, f"its last delivery failed: {last.answer}", fix)
        else:
            yield Diagnosis(part, "its last delivery arrived" if last else "nothing has been sent yet")


def openid_connect() -> Iterator[Diagnosis]:
    if not (oidc := settings.CONFIG.oidc):
        return
    url = oidc.url if "/.well-known/" in oidc.url else oidc.url + DISCOVERY  # As django-allauth has it.
    try:
        answer = httpx.get(url, timeout=10, follow_redirects=True).raise_for_status()
        yield Diagnosis("OpenID Connect", f"logins go to {answer.json()['authorization_endpoint']}")
    except (httpx.HTTPError, ValueError, LookupError, TypeError) as error:
        fix = "Start the provider, or set url in [oidc] to its issuer."
        yield Diagnosis("OpenID Connect", f"{url} describes no provider ({type(error).__name__})", fix)


def alerts(*, send: bool) -> Iterator[Diagnosis]:
    if not (configured := channels.configured()):
        yield Diagnosis("alerts", "none are set up", "Add [alerts] to docpipe.toml." if send else "")
    for name, channel in configured.items():
        try:
            channel.send(channels.Alert("test", "test", "docpipe's alerts arrive here.")) if send else channel.reach()
        except channels.NotSent as error:
            yield Diagnosis(f"alerts by {name}", str(error), "Start that server, or correct [alerts].")
        else:
            yield Diagnosis(f"alerts by {name}", "a test was sent" if send else "it answers. --test-alert sends one.")
