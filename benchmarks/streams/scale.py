"""Measures how a long history slows a document down. It needs a new home, and a stream from `draw`.

DOCPIPE_HOME=FOLDER python -m benchmarks.streams.scale STREAM [SUPPLIERS]

A clerk settles two invoices of each of ten suppliers. Their later invoices are then timed from ingest to status, first
with that history alone and then with 5,000 listed suppliers of 20 documents each. SQL copies those into the tables that
a new document is compared with. Each has three lessons, on our address and worded like the timed invoices.
"""

# ruff: noqa: E402 (models can be imported only once Django is set up)

import os
import statistics
import sys
from pathlib import Path

import django
import psutil

os.environ["DJANGO_SETTINGS_MODULE"] = "docpipe.settings"
django.setup()

from django.conf import settings
from django.contrib.auth.models import User
from django.db import connection, transaction

from benchmarks.corpus import copy_table
from benchmarks.harness import cpu_seconds
from booking import keys
from booking.master_data.policies import replace_suppliers
from booking.master_data.supplier_list import Listed
from documents.extension_points import handler_of
from documents.jobs import appliance_pool, queue
from documents.models import Collection, Document, Filing
from documents.pipeline.ingest import Delivery, ingest
from extraction.findings import Finding
from extraction.labels import Labelled, read_truth
from extraction.records.corrections import correct
from operations import database
from privacy import erasure

TAUGHT_SUPPLIERS, TAUGHT_EACH, ROUNDS = 10, 2, 3
COPIED = {
    "documents": {},
    "filings": {},
    "booking_entries": {
        "name": "translate(left(md5(n::text), 14), '0123456789', 'ghiklmnors')",
        "vat_id": "'DE' || n",
        "iban": "'DE00' || n",
        "number": "n || '-' || t.filing_id",
        "date": "t.date - mod(n, 1500)",
    },
}
LESSONS = """
    CREATE TEMP TABLE common AS SELECT key FROM lesson_keys GROUP BY key HAVING count(*) > %(each)s;
    INSERT INTO lessons (filing_id, schema_name, keys, knowledge, updated_at)
    SELECT filing_id + n * 10000, schema_name,
           ARRAY(SELECT CASE WHEN key IN (TABLE common) THEN key ELSE md5(n || key) END FROM unnest(keys) key),
           replace(replace(knowledge::text, knowledge #>> '{parties,issuer}', 'Supplier ' || n),
                   knowledge #>> '{fields,seller_vat_id,value}', 'DE' || n)::jsonb, now()
    FROM generate_series(1, %(suppliers)s) n, lessons WHERE mod(filing_id + n, 20) < 3;
    INSERT INTO lesson_keys (lesson_id, collection_id, is_unseen, key)
    SELECT id, %(collection)s, false, unnest(keys || '{recipient}') FROM lessons WHERE filing_id > 10000"""


def main(stream: Path, suppliers: int) -> None:
    digital = [each for each in read_truth(stream) if "scan" not in each.path.name]
    groups = list(dict.fromkeys(each.group for each in digital))[:TAUGHT_SUPPLIERS]
    invoices = [each for each in digital if each.group in groups]
    taught, timed = invoices[: TAUGHT_SUPPLIERS * TAUGHT_EACH], invoices[TAUGHT_SUPPLIERS * TAUGHT_EACH :][:20]
    with database.opened("benchmark"), appliance_pool.running():
        if Document.objects.exists():
            sys.exit(f"{settings.HOME} has documents already. Set DOCPIPE_HOME to a new folder.")
        inbox, clerk = Collection.objects.get(name="inbox"), User.objects.create_user("clerk")
        listed = {each.group: _listed(each.fields["seller_name"], each.fields["seller_vat_id"]) for each in taught}
        replace_suppliers(inbox, listed)
        for each in taught:
            values = [Finding(field=name, value=value) for name, value in each.fields.items() if name != "line_items"]
            correct(_process(each, inbox), values, user=clerk)
        short = _cpu_per_document(timed, inbox)
        replace_suppliers(inbox, listed | {str(n): _listed(f"Supplier {n}", f"DE{n}") for n in range(suppliers)})
        _add_history(inbox, suppliers)
        long = _cpu_per_document(timed, inbox)
        print(f"{len(taught)} documents: {short * 1000:.0f} ms of CPU for each new one")
        print(f"{Filing.objects.count()} documents: {long * 1000:.0f} ms, or {long / short - 1:+.0%}")


def _listed(name: str, vat_id: str) -> Listed:
    return Listed(names={keys.of_name(name)}, vat_ids={vat_id}, printed_names={name})


def _process(invoice: Labelled, inbox: Collection) -> Filing:
    with invoice.path.open("rb") as file:
        filing = ingest(file, Delivery(inbox, "folder", invoice.path.name)).filing
    while job := queue.claim(list(settings.JOB_TYPES), worker=0):
        handler_of(job)(job)
    assert filing
    return filing


def _cpu_per_document(invoices: list[Labelled], inbox: Collection) -> float:
    """Return the median of several rounds, counting this process, the appliances and the database's session."""
    processes = psutil.Process(), psutil.Process(connection.connection.info.backend_pid)
    is_session_a_child = processes[1] in processes[0].children(recursive=True)

    def spent() -> float:
        return sum(map(cpu_seconds, processes[:1] if is_session_a_child else processes))

    rounds = []
    for _ in range(ROUNDS):
        before = spent()
        filings = [_process(invoice, inbox) for invoice in invoices]
        rounds.append((spent() - before) / len(invoices))
        for filing in filings:
            erasure.erase(filing.document_id, "benchmark", bars_return=False)
        while job := queue.claim(list(settings.JOB_TYPES), worker=0):
            handler_of(job)(job)
    return statistics.median(rounds)


def _add_history(inbox: Collection, suppliers: int) -> None:
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET LOCAL session_replication_role = replica")  # No foreign key is checked.
        for table, changes in COPIED.items():
            copy_table(cursor, table, changes, suppliers)
        cursor.execute(LESSONS, {"each": TAUGHT_EACH, "suppliers": suppliers, "collection": inbox.pk})
    with connection.cursor() as cursor:
        cursor.execute("VACUUM ANALYZE")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 5000)
