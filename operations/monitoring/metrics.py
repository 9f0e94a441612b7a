"""`GET /metrics` for Prometheus. All but the disks is read from the database, so any web server gives the whole."""

import hmac
from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_GET
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from documents.jobs import queue
from documents.models import Arrival, Job, Mailbox, Transcript
from documents.models.jobs import HUMAN_REVIEW
from extraction.models import Record
from operations import database
from operations.monitoring import health

COUNTED = {
    "arrivals": (Arrival, "Files that arrived, refused ones too"),
    "pages_read": (Transcript, "Readings of a page"),
    "records": (Record, "Extractions"),
}


@require_GET
def metrics(request: HttpRequest) -> HttpResponse:
    """Answer with the metrics. They have a token of their own, since an account's token also reaches documents."""
    token, given = settings.CONFIG.metrics_token, request.headers.get("Authorization", "")
    if not token or not hmac.compare_digest(given.encode(), f"Bearer {token.get_secret_value()}".encode()):
        text = "Set metrics_token, and send it as `Authorization: Bearer TOKEN`.\n"
        return HttpResponse(text, "text/plain", 401, headers={"WWW-Authenticate": "Bearer"})
    return HttpResponse(generate_latest(_Figures()), CONTENT_TYPE_LATEST)


class _Figures(Collector):
    def collect(self) -> Iterator[Metric]:
        yield from _of_the_queue()
        for name, (model, meaning) in COUNTED.items():
            # The last id given out: it costs nothing, and does not fall when documents are erased.
            last = database.ask("SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, 'id'))", model._meta.db_table)
            yield CounterMetricFamily(f"docpipe_{name}", meaning, last or 0)
        size = database.ask("SELECT pg_database_size(current_database())")
        yield GaugeMetricFamily("docpipe_database_bytes", "Size of the database", size)
        disks = health.disks()
        yield _gauge("disk_free_bytes", "Free space", "disk", {disk.use: disk.free for disk in disks})
        yield _gauge("disk_size_bytes", "Size of the disk", "disk", {disk.use: disk.size for disk in disks})
        failing = {each.name: bool(each.last_error) for each in Mailbox.objects.filter(name__in=settings.MAILBOXES)}
        yield _gauge("mailbox_failing", "1 if the last poll failed", "mailbox", failing)


def _of_the_queue() -> Iterator[Metric]:
    zeros = dict.fromkeys(settings.JOB_TYPES, 0)
    for status in (Job.Status.QUEUED, Job.Status.RUNNING, Job.Status.DEAD):
        counts = zeros | {HUMAN_REVIEW: 0} | health.job_counts(status)
        yield _gauge(f"jobs_{status.value}", f"Jobs that are {status.value}", "type", counts)
    waits = {name: health.waited(job).total_seconds() for name, job in health.next_jobs().items()}
    yield _gauge("next_job_wait_seconds", "How long the job whose turn it is has waited", "type", zeros | waits)
    yield _gauge("queue_stalled", "1 if the type does not move", "type", zeros | dict.fromkeys(health.stalls(), 1))
    yield GaugeMetricFamily("docpipe_workers_up", "1 if any worker is connected", queue.has_live_workers())


def _gauge(name: str, meaning: str, label: str, values: dict[str, Any]) -> Metric:
    family = GaugeMetricFamily(f"docpipe_{name}", meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family
