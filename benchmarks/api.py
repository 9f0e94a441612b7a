"""Measures the API over HTTP, the SQL views and the export, in a home that `benchmarks.corpus` has filled.

    DOCPIPE_HOME=FOLDER python -m benchmarks.api [--requests N] [--formats csv xlsx jsonl]

It starts the web server without a worker, calls it as an administrator, and afterwards erases what it uploaded.
"""

# ruff: noqa: E402 (models can be imported only once Django is set up)

import argparse
import os
import random
import secrets
import socket
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "docpipe.settings"
django.setup()

import httpx
import psutil
import pymupdf
from django.conf import settings
from django.db import connection

from api import tokens
from benchmarks import seeds
from benchmarks.harness import DOCPIPE, cpu_seconds
from benchmarks.specimens import Specimens
from documents.models import Filing, Job
from documents.roles import Role
from extraction.models import Value
from operations import database
from privacy import erasure

UPLOADS, UPLOADERS = 300, 4
LONG_REQUESTS = 2  # Of each kind that works through hundreds of documents.
QUERIES = {
    "SQL: a seller": "SELECT * FROM invoice_rows WHERE seller_name = %(seller_name)s",
    "SQL: a creditor": "SELECT * FROM invoice_rows WHERE creditor_number = %(creditor_number)s",
    "SQL: a signed total": "SELECT * FROM invoice_rows WHERE signed_gross_total = -123.45",
    "SQL: a creditor's journal": "SELECT * FROM journal WHERE creditor_number = %(creditor_number)s",
}


class Meter:
    """The CPU time of the web server and of PostgreSQL, which a busy machine distorts less than the clock."""

    def __init__(self, web: int) -> None:
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_backend_pid()")
            self._families = [psutil.Process(web), psutil.Process(cursor.fetchone()[0]).parent()]

    def read(self) -> list[float]:
        return [cpu_seconds(parent) for parent in self._families]

    def since(self, before: list[float], count: int) -> str:
        web, postgres = (1000 * (now - then) / count for now, then in zip(self.read(), before, strict=True))
        return f"CPU each: web {web:5.1f} ms, PostgreSQL {postgres:5.1f} ms"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--formats", nargs="*", default=["csv"], choices=["csv", "xlsx", "jsonl"])
    parser.add_argument("--requests", type=int, default=100, metavar="N", help="of each kind")
    arguments = parser.parse_args()
    with database.opened("benchmark"):
        print(f"{Filing.objects.count():,} documents, {settings.CORES} cores, load {os.getloadavg()[0]:.1f}")
        with web_server() as (client, meter):
            specimens = Specimens()
            for name, paths in (requests(arguments.requests) | booking_requests(specimens, arguments.requests)).items():
                time_requests(client, meter, name, paths)
            time_coding(client, meter, specimens, arguments.requests)
            time_queries(specimens)
            time_uploads(client, meter)
            for export_format in arguments.formats:
                time_export(meter, export_format)


@contextmanager
def web_server() -> Iterator[tuple[httpx.Client, Meter]]:
    token, secret = tokens.issue("benchmark", Role.ADMIN)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # For connections made before the server does.
        server = subprocess.Popen([*DOCPIPE, "web", str(listener.fileno())], pass_fds=[listener.fileno()])
        url, headers = f"http://127.0.0.1:{listener.getsockname()[1]}/api/v1", {"Authorization": f"Bearer {secret}"}
        try:
            with httpx.Client(base_url=url, headers=headers, timeout=120, trust_env=False) as client:
                with ThreadPoolExecutor(8) as threads:  # So that every process has loaded its code.
                    list(threads.map(client.get, ["/documents"] * 32))
                yield client, Meter(server.pid)
        finally:
            server.terminate()
            server.wait()
            token.delete()


def requests(count: int) -> dict[str, list[str]]:
    choose = random.Random(1)
    filings = choose.sample(list(Filing.objects.values_list("pk", "document")), count)
    values = Value.objects.filter(record__filing__in=[pk for pk, _ in filings]).exclude(value=None)

    def searches(field: str, part: slice) -> list[str]:
        texts = values.filter(field=field).values_list("value", flat=True)
        return [str(httpx.URL("/search", params={"q": text[part]})) for text in texts]

    filters = ["", "status=review", "schema=receipt", "collection=inbox&status=accepted"]
    words = ["total", "rechnung", "gmbh", "datum", "19", "versicherungsbeitrag", "发票"]
    return {
        "get": [f"/documents/{sha256}" for _, sha256 in filings],
        "list": [f"/documents?{choose.choice(filters)}&cursor={pk}" for pk, _ in filings],
        "search: a seller": searches("seller_name", slice(None)),
        "search: part of a number": searches("invoice_number", slice(-6, None)),
        "search: common or absent": [f"/search?q={choose.choice(words)}" for _ in filings],
        "review queue": ["/review"] * count,
        "change feed": [f"/events?cursor={pk}" for pk, _ in filings],
    }


def booking_requests(specimens: Specimens, count: int) -> dict[str, list[str]]:
    handover = f"/handovers/{specimens.handover.pk}"
    return {
        "open rulings": [f"/documents/{specimens.in_review.document_id}/rulings"] * count,
        "order match": [f"/documents/{specimens.ordered.document_id}/order"] * count,
        "approvals": ["/approvals"] * count,
        "hand-overs": ["/handovers"] * count,
        "a day's hand-over": [handover] * LONG_REQUESTS,
        "its journal": [f"{handover}/journal"] * LONG_REQUESTS,
        "its EXTF package": [f"{handover}/package?format=extf"] * LONG_REQUESTS,
    }


def time_coding(client: httpx.Client, meter: Meter, specimens: Specimens, count: int) -> None:
    path, body = f"/documents/{specimens.unapproved.document_id}/coding", {"splits": [{"account": seeds.ACCOUNT}]}
    time_requests(client, meter, "code a voucher", [path] * count, body)


def time_queries(specimens: Specimens) -> None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT * FROM invoice_rows WHERE filing_id = %s", [specimens.handed_over.pk])
        row = dict(zip((column.name for column in cursor.description), cursor.fetchone(), strict=True))
        for name, query in QUERIES.items():
            started = time.perf_counter()
            cursor.execute(query, row)
            print(f"{name:26} {cursor.rowcount} rows in {1000 * (time.perf_counter() - started):.0f} ms", flush=True)


def time_requests(client: httpx.Client, meter: Meter, name: str, paths: list[str], body: object = None) -> None:
    before = meter.read()
    answers = (client.request("PUT" if body else "GET", path, json=body).raise_for_status() for path in paths)
    times = sorted(answer.elapsed.total_seconds() * 1000 for answer in answers)
    median, p95 = times[len(times) // 2], times[len(times) * 95 // 100]
    print(f"{name:26} median {median:5.0f} ms, p95 {p95:5.0f} ms; {meter.since(before, len(paths))}", flush=True)


def time_uploads(client: httpx.Client, meter: Meter) -> None:
    def upload(content: bytes) -> str:
        return client.post("/documents", files={"file": ("a.pdf", content)}).raise_for_status().json()["sha256"]

    contents = [small_pdf() for _ in range(UPLOADS)]
    before, started = meter.read(), time.monotonic()
    with ThreadPoolExecutor(UPLOADERS) as threads:
        hashes = list(threads.map(upload, contents))
    rate = UPLOADS / (time.monotonic() - started)
    print(f"{'upload':26} {rate:5.0f} a second from {UPLOADERS} clients; {meter.since(before, UPLOADS)}", flush=True)
    for sha256 in hashes:
        erasure.erase(sha256, "asked")
    Job.objects.filter(type="shred", payload__sha256__in=hashes).delete()


def small_pdf() -> bytes:
    with pymupdf.open() as pdf:
        pdf.new_page().insert_text((72, 90), "\n".join(secrets.token_hex(32) for _ in range(40)))
        return pdf.tobytes()


def time_export(meter: Meter, export_format: str) -> None:
    before, started = meter.read(), time.monotonic()
    command = [*DOCPIPE, "export", "--status", "all", "--format", export_format]
    size = peak = 0
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout
        export, cpu = psutil.Process(process.pid), 0.0
        while chunk := process.stdout.read(2**18):
            size += len(chunk)
            with suppress(psutil.Error):
                peak, cpu = max(peak, export.memory_info().rss), sum(export.cpu_times()[:2])
    assert process.returncode == 0
    print(
        f"{'export ' + export_format:26} {size / 1e6:.0f} MB in {time.monotonic() - started:.0f} s, at most "
        f"{peak / 1e6:.0f} MB of memory; CPU: export {cpu:.0f} s, PostgreSQL {meter.read()[1] - before[1]:.0f} s"
    )


if __name__ == "__main__":
    main()
