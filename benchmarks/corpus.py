"""Fills an empty home with many documents: a few are really processed, and SQL copies their rows.

    DOCPIPE_HOME=FOLDER python -m benchmarks.corpus [COUNT]

One in ten waits for review with one doubtful value, and one in ten was settled by a clerk. They arrived over 90 days,
each with its own hash, number and file name, from one of 2,000 sellers. Their files are hard links.
"""

# ruff: noqa: E402 (models can be imported only once Django is set up)

import hashlib
import io
import os
import sys
import uuid

import django

from documents.extension_points import handler_of

os.environ["DJANGO_SETTINGS_MODULE"] = "docpipe.settings"
django.setup()

from django.conf import settings
from django.contrib.auth.models import User
from django.db import connection, transaction
from django.db.backends.utils import CursorWrapper
from faker import Faker

from booking.keys import of_name
from documents.jobs import appliance_pool, queue
from documents.models import Collection, Document, Filing
from documents.pipeline.ingest import Delivery, ingest
from documents.storage import files
from extraction import doubts
from extraction.checks import failed_checks
from extraction.findings import Finding
from extraction.models import Record, Value
from extraction.records import settlement
from extraction.sql import headline_values
from extraction.training.generator import generate
from operations import database
from prompts.catalog import load_schema
from review import decisions
from search.words import words_of

SEEDS = ["invoice"] * 9 + ["receipt"]
SELLERS = 2000
IDS = {"id", "history_id", "filing_id", "record_id", "page_id", "transcript_id"}
TIMES = {"created_at", "updated_at", "started_at", "finished_at", "run_after", "history_date"}
HASH = "encode(sha256((t.sha256 || n)::bytea), 'hex')"
NUMBER = "'RE-2026-' || lpad((n * 100 + mod({}, 100))::text, 7, '0')"
# A seller keeps to one of the seeds, and so to one IBAN.
SELLER = f"(SELECT {{}} FROM sellers WHERE place = mod(n * {len(SEEDS)} + {{}}, {SELLERS}))"
ITS_FILING = "(SELECT filing_id FROM seeds WHERE id = t.record_id)"
TABLES = {  # Each table that is copied, with the columns that differ by more than ids, hashes and times.
    "documents": {},
    "pages": {},
    "transcripts": {},
    "filings": {},
    "arrivals": {"file_name": "'scan-' || n || '-' || t.file_name"},
    "events": {"position": "NULL"},
    "jobs": {"key": "CASE WHEN t.key = '' THEN '' ELSE t.key || ' ' || n END"},
    "records": {},
    "record_transcripts": {},
    "record_values": {
        "value": f"""CASE field WHEN 'invoice_number' THEN {NUMBER.format(ITS_FILING)}
            WHEN 'seller_name' THEN {SELLER.format("name", ITS_FILING)} ELSE t.value END"""
    },
    "corrections": {},
    "correction_history": {},
    "booking_entries": {
        "number": f"replace({NUMBER.format('t.filing_id')}, '-', '')",
        "name": SELLER.format("key", "t.filing_id"),
        "vat_id": "''",
        "date": "t.date + n",
    },
    "lessons": {"keys": "ARRAY[md5(n::text)]"},
    "decisions": {"token": "gen_random_uuid()"},
    "outcomes": {"day": "at::date", "source": "(ARRAY['folder', 'upload', 'api', 'mail'])[1 + mod(n, 4)]"},
    "search_entries": {
        "words": f"t.words || ' ' || lower(replace({NUMBER.format('t.filing_id')}, '-', ''))"
        f" || {SELLER.format('words', 't.filing_id')}"
    },
}


def main(count: int) -> None:
    with database.opened("benchmark"):
        if Document.objects.exists():
            sys.exit(f"{settings.HOME} has documents already. Set DOCPIPE_HOME to a new folder.")
        seeds, copies = process_seeds(), count // len(SEEDS) - 1
        copy_rows(copies)
        link_files(seeds, copies)
        print(f"{Document.objects.count()} documents in {settings.HOME}")


def process_seeds() -> list[str]:
    inbox, clerk = Collection.objects.get(name="inbox"), User.objects.create_user("clerk")
    for seed, schema in enumerate(SEEDS):
        content = generate(schema, seed, scanned=False).pdf()
        ingest(io.BytesIO(content), Delivery(inbox, "folder", f"{schema}-{seed}.pdf", schema=schema))
    with appliance_pool.running():
        while job := queue.claim(list(settings.JOB_TYPES), worker=0):
            handler_of(job)(job)
    Value.objects.update(accepted=True, doubt="")
    for record in Record.objects.all():  # Whatever the extractor made of them, only the doubt below is left.
        values = [value.judged() for value in record.values.all()]
        for check in failed_checks(load_schema(settings.SCHEMAS[record.schema]), values):
            record.values.filter(field=check.fields[-1]).delete()
    Record.objects.update(problems=[])
    filings = list(Filing.objects.order_by("pk"))
    doubtful = Value.objects.filter(record__filing__in=filings[:2], field="issue_date")
    doubtful.update(accepted=False, doubt=doubts.UNSURE)
    for filing in filings:
        settlement.settle(filing)
        filing.outcome.doubted = filing.status == Filing.Status.REVIEW
        filing.outcome.save()
    sitting = decisions.Sitting(filings[1], clerk, decisions.version_of(filings[1]), uuid.uuid4(), seconds=6)
    decisions.save(sitting, [Finding(**dict(doubtful.get(record__filing=filings[1]).judged()))])
    return [filing.document_id for filing in filings]


def copy_rows(copies: int) -> None:
    fake = Faker("de_DE")
    fake.seed_instance(1)
    names = list({of_name(name): name for name in (fake.company() for _ in range(5 * SELLERS))}.values())
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET LOCAL session_replication_role = replica")  # No foreign key is checked.
        cursor.execute("SET LOCAL maintenance_work_mem = '512MB'")
        cursor.execute("CREATE TEMP TABLE seeds AS SELECT id, filing_id FROM records")
        cursor.execute("CREATE TEMP TABLE sellers (place int PRIMARY KEY, name text, words text, key text)")
        cursor.executemany(
            "INSERT INTO sellers VALUES (%s, %s, %s, %s)",
            [(n, s, words_of(s), of_name(s)) for n, s in enumerate(names)],
        )
        cursor.execute("SELECT pg_get_indexdef('search_words'::regclass)")
        (search_index,) = cursor.fetchone()
        cursor.execute("DROP INDEX search_words")
        for table, changes in TABLES.items():
            copy_table(cursor, table, changes, copies)
        cursor.execute(search_index)
        headline_values.complete()
    with connection.cursor() as cursor:
        cursor.execute("VACUUM ANALYZE")


def copy_table(cursor: CursorWrapper, table: str, changes: dict[str, str], copies: int) -> None:
    columns = [column.name for column in connection.introspection.get_table_description(cursor, table)]
    usual = {name: f"t.{name} + n * 10000" for name in IDS} | {"sha256": HASH}
    usual |= {name: f"CASE WHEN t.{name} IS NOT NULL THEN at END" for name in TIMES}
    values = ", ".join((usual | changes).get(name, f't."{name}"') for name in columns)
    cursor.execute(f"CREATE TEMP TABLE seed_{table} AS TABLE {table}")
    cursor.execute(
        f"""INSERT INTO {table} SELECT {values} FROM generate_series(1, {copies}) n,
            LATERAL (SELECT now() - interval '89 days' * (1 - n::float / {copies}) AS at) arrival,
            LATERAL (SELECT * FROM seed_{table} WHERE n > 0 OFFSET 0) t"""
    )
    for sequence in connection.introspection.get_sequences(cursor, table):
        cursor.execute(f"SELECT setval('{sequence['name']}', max({sequence['column']})) FROM {table}")
    print(f"{table} copied", file=sys.stderr)


def link_files(seeds: list[str], copies: int) -> None:
    root = settings.HOME / "files"
    for seed in seeds:
        for n in range(1, copies + 1):
            original = root / files.name_of(hashlib.sha256(f"{seed}{n}".encode()).hexdigest(), files.ORIGINAL)
            original.parent.mkdir(parents=True)
            original.hardlink_to(root / files.name_of(seed, files.ORIGINAL))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100_000)
