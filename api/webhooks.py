"""Tells other programs of events, by the Standard Webhooks specification. See docs/integrators/webhooks.md."""

import base64
import hmac
import json
import random
import ssl
import time
from datetime import timedelta
from functools import cache

from django.db import connection, transaction
from django.utils import timezone

from api.models import SECRET_PREFIX, Webhook, WebhookAttempt
from documents.extension_points import message_of
from documents.jobs import queue
from documents.models import Event, Filing, Job

TIMEOUT = 10  # Seconds.
PAUSES = (5, 60, 300, 1800, 2 * 3600, 5 * 3600, 10 * 3600, 24 * 3600, 24 * 3600)  # Seconds. They outlast a weekend.
KEEP_LOG = timedelta(days=30)
Outcome = WebhookAttempt.Outcome

# As SQL, because it runs for every event, and mostly finds nothing.
_LISTENING = """SELECT w.id FROM webhooks w JOIN webhook_collections c ON c.webhook_id = w.id
                WHERE w.is_active AND c.collection_id = %s AND %s = ANY(w.kinds)"""


def on_event(filing: Filing, event: Event) -> None:
    with connection.cursor() as cursor:
        cursor.execute(_LISTENING, [event.collection_id, str(event.kind)])
        for (webhook,) in cursor.fetchall():
            schedule(webhook, event.pk)


def schedule(webhook: int, event: int, *, attempt: int = 1, seconds: float = 0) -> None:
    """Queue a delivery. Its job names no document, so it outlives a deletion and never fails a filing."""
    job = Job(type="webhook", key=_key(webhook, event))
    job.payload = {"webhook": webhook, "event": event, "attempt": attempt}
    if seconds:
        job.run_after = timezone.now() + timedelta(seconds=seconds)
    queue.enqueue(job)


@transaction.atomic
def send_now(webhook: int, event: int) -> None:
    """Deliver an event at once, with a new set of attempts, in place of any retry that is waiting."""
    Job.objects.filter(key=_key(webhook, event), status=Job.Status.QUEUED).delete()
    schedule(webhook, event)


def deliver(job: Job) -> None:
    event = Event.objects.select_related("collection").filter(pk=job.payload["event"]).first()
    webhooks = Webhook.objects.filter(pk=job.payload["webhook"], is_active=True)
    webhook = webhooks.filter(collections=event.collection_id).first() if event else None
    if not event or not webhook:
        with queue.completing(job):
            return
    connection.close()  # So that it serves other threads while this one waits.
    arrived, answer = _post(webhook, event)
    attempt = job.payload["attempt"]
    outcome = Outcome.DELIVERED if arrived else Outcome.RETRYING if attempt <= len(PAUSES) else Outcome.GIVEN_UP
    with queue.completing(job):
        webhook.attempts.create(event=event, number=attempt, outcome=outcome, answer=answer)
        if outcome == Outcome.RETRYING:
            schedule(webhook.pk, event.pk, attempt=attempt + 1, seconds=PAUSES[attempt - 1] * random.uniform(1, 1.2))


def prune() -> None:
    WebhookAttempt.objects.filter(created_at__lt=timezone.now() - KEEP_LOG).delete()


def _key(webhook: int, event: int) -> str:
    return f"webhook {webhook} {event}"


def _post(webhook: Webhook, event: Event) -> tuple[bool, str]:
    import httpx  # Here, so that commands which send nothing start sooner.

    body = json.dumps(message_of(event), separators=(",", ":"))
    # With the time, because a database restored from a backup gives out its ids again.
    headers = _signed(f"msg_{event.pk}_{int(event.created_at.timestamp())}", body, webhook.secret)
    try:
        with (
            httpx.Client(trust_env=False, follow_redirects=False, timeout=TIMEOUT, verify=_trust()) as client,
            client.stream("POST", webhook.url, content=body, headers=headers) as response,
        ):
            return response.is_success, f"HTTP {response.status_code}"
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        return False, "its certificate is not trusted" if "CERTIFICATE_VERIFY" in str(error) else type(error).__name__


def _signed(message_id: str, body: str, secret: str) -> dict[str, str]:
    key, now = base64.b64decode(secret.removeprefix(SECRET_PREFIX)), str(int(time.time()))
    signature = hmac.digest(key, f"{message_id}.{now}.{body}".encode(), "sha256")
    return {
        "content-type": "application/json",
        "user-agent": "docpipe",
        "webhook-id": message_id,
        "webhook-timestamp": now,
        "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
    }


@cache
def _trust() -> ssl.SSLContext:
    """Trust the system's certificates, which include an organisation's own."""
    return ssl.create_default_context()
