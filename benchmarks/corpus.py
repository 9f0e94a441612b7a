"""Fills an empty home with many documents: a few are really processed, and SQL copies their rows.

    DOCPIPE_HOME=FOLDER python -m benchmarks.corpus [COUNT]

They arrived over 90 days, each with its own hash, number and file name, from one of 2,000 listed sellers. One in ten
waits for review, and one in twenty each is a contract or a reminder. Coding, order matching and approval are on, and
each day has its hand-over, but for the newest 2 in 100 documents. Their files are hard links.
"""

# ruff: noqa: E402 (models can be imported only once Django is set up)

import hashlib
import os
import sys

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "docpipe.settings"
django.setup()

from django.conf import settings
from django.db import connection, transaction
from django.db.backends.utils import CursorWrapper
from faker import Faker

from benchmarks import seeds
from booking.handovers import ledger
from booking.keys import VOUCHER_ID_IN_SQL, of_name
from documents.models import Document
from documents.storage import files
from extraction.sql import headline_values
from operations import database
from search.words import words_of

SEEDS, SELLERS, DAYS = 20, 2000, 90
NOT_HANDED_OVER = 0.02
FIRST_CREDITOR = seeds.FIRST_CREDITOR + SEEDS
IDS = {"id", "history_id", *(f"{name}_id" for name in ("filing", "record", "page", "transcript", "act", "lesson"))}
IDS |= {"version_id", "item_id"}
TIMES = {"created_at", "updated_at", "started_at", "finished_at", "run_after", "history_date", "coded_at"}
HASH = "encode(sha256((t.sha256 || n)::bytea), 'hex')"
ITS_FILING = "(SELECT filing_id FROM seeds WHERE id = t.record_id)"
ITS_LESSONS_FILING = "(SELECT filing_id FROM seed_lessons WHERE id = t.lesson_id)"
ORDER_SUFFIX = "lpad(n::text, 6, '0')"


def number(filing: str = "t.filing_id") -> str:
    return f"'RE-2026-' || lpad((n * 100 + mod({filing}, 100))::text, 7, '0')"


def seller(column: str, filing: str = "t.filing_id") -> str:
    """A seller keeps to one of the seeds, and so to one IBAN."""
    return f"(SELECT {column} FROM sellers WHERE place = mod(n * {SEEDS} + {filing}, {SELLERS}))"


def issuer_key(key: str, filing: str = "t.filing_id") -> str:
    return f"left(md5({key} || {seller('place', filing)}), 16)"


def version_content() -> str:
    cells = {"invoice_number": number(), "seller_name": seller("name"), "creditor_number": seller("creditor")}
    cells["voucher_id"] = f"(SELECT {VOUCHER_ID_IN_SQL} FROM filings f WHERE f.id = t.filing_id + n * 10000)"
    content = "t.content"
    for name, value in cells.items():
        content = f"""regexp_replace({content}, '"{name}":"[^"]*"', '"{name}":"' || {value} || '"')"""
    return f"""regexp_replace({content}, '("order_number":"[^"]*)', '\\1-' || {ORDER_SUFFIX})"""


TABLES = {  # Each table that is copied, with the columns that differ by more than ids, hashes and times.
    "documents": {},
    "pages": {},
    "transcripts": {},
    "filings": {},
    "arrivals": {"file_name": "'scan-' || n || '-' || t.file_name"},
    "events": {"position": "n * 10000 + t.id"},
    "jobs": {"key": "CASE WHEN t.key = '' THEN '' ELSE t.key || ' ' || n END"},
    "records": {},
    "record_transcripts": {},
    "record_values": {
        "value": f"""CASE field WHEN 'invoice_number' THEN {number(ITS_FILING)}
            WHEN 'order_number' THEN t.value || '-' || {ORDER_SUFFIX}
            WHEN 'seller_name' THEN {seller("name", ITS_FILING)} ELSE t.value END"""
    },
    "corrections": {},
    "correction_history": {},
    "acts": {},
    "act_contents": {},
    "booking_entries": {
        "number": f"replace({number()}, '-', '')",
        "name": seller("key"),
        "vat_id": "''",
        "date": "t.date + n",
        "creditor_number": seller("creditor"),
    },
    "order_lines": {"order_key": f"t.order_key || {ORDER_SUFFIX}", "creditor_number": "''"},
    "order_matches": {
        "order_keys": f"ARRAY(SELECT key || {ORDER_SUFFIX} FROM unnest(t.order_keys) key)",
        "turn": f"t.turn + n * {SEEDS}",
    },
    "order_releases": {},
    "lessons": {"keys": f"ARRAY(SELECT {issuer_key('key')} FROM unnest(t.keys) key)"},
    "lesson_keys": {
        "key": f"CASE WHEN length(t.key) = 16 THEN {issuer_key('t.key', ITS_LESSONS_FILING)} ELSE t.key END",
    },
    "waiting_filings": {"keys": f"ARRAY(SELECT {issuer_key('key')} FROM unnest(t.keys) key)"},
    "observations": {"issuer": seller("name")},
    "decisions": {"token": "gen_random_uuid()"},
    "outcomes": {"day": "at::date", "source": "(ARRAY['folder', 'upload', 'api', 'mail'])[1 + mod(n, 4)]"},
    "search_entries": {"words": f"t.words || ' ' || lower(replace({number()}, '-', '')) || {seller('words')}"},
}
OF_HANDOVERS = {  # These are copied only for the documents that have left.
    "codings": {"seller": seller("key")},
    "approvals": {},
    "voucher_versions": {"content": version_content()},
    "handover_items": {"handover_id": "2 + at::date - (SELECT min(day) FROM outcomes)"},
    "journal_lines": {"voucher_number": number(), "seller_name": seller("name"), "creditor_number": seller("creditor")},
}
SUPPLIERS = f"""
    INSERT INTO suppliers (collection_id, creditor_number, names, vat_ids, ibans, printed_names, account, cost_centre,
                           is_added)
    SELECT collection_id, creditor, ARRAY[key], '{{}}', array_remove(ARRAY[iban], ''), ARRAY[sellers.name],
           '{seeds.ACCOUNT}', '', false
    FROM sellers JOIN booking_entries ON filing_id = mod(place, {SEEDS});
    UPDATE booking_policies SET supplier_count = (SELECT count(*) FROM suppliers)"""
HANDOVERS = f"""
    UPDATE handovers SET created_at = now() - interval '{DAYS} days';
    INSERT INTO handovers (id, collection_id, destination, number, size, created_at)
    SELECT handover_id, h.collection_id, h.destination, handover_id, count(*),
           h.created_at + (handover_id - 1) * interval '1 day'
    FROM handover_items, handovers h WHERE handover_id > 1 GROUP BY handover_id, h.id;
    SELECT setval(pg_get_serial_sequence('handovers', 'id'), max(id)) FROM handovers"""
HOLDS = "INSERT INTO legal_holds SELECT id, 'Audit', 'clerk' FROM filings ORDER BY sha256 LIMIT %s"
# Building an index at the end is much quicker than keeping it up. Those of constraints stay.
INDEXES = """SELECT indexrelid::regclass::text, pg_get_indexdef(indexrelid) FROM pg_index
             WHERE indrelid = ANY(%s::regclass[]) AND NOT indisunique"""


def main(count: int) -> None:
    with database.opened("benchmark"):
        if Document.objects.exists():
            sys.exit(f"{settings.HOME} has documents already. Set DOCPIPE_HOME to a new folder.")
        hashes, copies = [filing.document_id for filing in seeds.make_seeds()], count // SEEDS - 1
        copy_rows(copies)
        link_files(hashes, copies)
        ledger.file().path.unlink()
        ledger.complete()
        print(f"{Document.objects.count()} documents in {settings.HOME}")


def copy_rows(copies: int) -> None:
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET LOCAL session_replication_role = replica")  # No foreign key is checked.
        cursor.execute("SET LOCAL maintenance_work_mem = '512MB'")
        cursor.execute("CREATE TEMP TABLE seeds AS SELECT id, filing_id FROM records")
        list_sellers(cursor)
        cursor.execute(INDEXES, [[*TABLES, *OF_HANDOVERS]])
        indexes = dict(cursor.fetchall())
        cursor.execute(f"DROP INDEX {', '.join(indexes)}")
        for table, changes in TABLES.items():
            copy_table(cursor, table, changes, copies, copies)
        for table, changes in OF_HANDOVERS.items():
            copy_table(cursor, table, changes, round(copies * (1 - NOT_HANDED_OVER)), copies)
        cursor.execute(HANDOVERS)
        cursor.execute(HOLDS, [copies // 10])
        for definition in indexes.values():
            cursor.execute(definition)
        headline_values.complete()
    with connection.cursor() as cursor:
        cursor.execute("VACUUM ANALYZE")


def list_sellers(cursor: CursorWrapper) -> None:
    fake = Faker("de_DE")
    fake.seed_instance(1)
    names = list({of_name(name): name for name in (fake.company() for _ in range(5 * SELLERS))}.values())
    cursor.execute("CREATE TEMP TABLE sellers (place int PRIMARY KEY, name text, words text, key text, creditor text)")
    cursor.executemany(
        "INSERT INTO sellers VALUES (%s, %s, %s, %s, %s)",
        [(n, name, words_of(name), of_name(name), FIRST_CREDITOR + n) for n, name in enumerate(names[:SELLERS])],
    )
    cursor.execute(SUPPLIERS)


def copy_table(cursor: CursorWrapper, table: str, changes: dict[str, str], copies: int, of_all: int) -> None:
    columns = [column.name for column in connection.introspection.get_table_description(cursor, table)]
    usual = {name: f"t.{name} + n * 10000" for name in IDS} | {"sha256": HASH}
    usual |= {name: f"CASE WHEN t.{name} IS NOT NULL THEN at END" for name in TIMES}
    values = ", ".join((usual | changes).get(name, f't."{name}"') for name in columns)
    cursor.execute(f"CREATE TEMP TABLE seed_{table} AS TABLE {table}")
    cursor.execute(
        f"""INSERT INTO {table} SELECT {values} FROM generate_series(1, {copies}) n,
            LATERAL (SELECT now() - interval '{DAYS - 1} days' * (1 - n::float / {of_all}) AS at) arrival,
            LATERAL (SELECT * FROM seed_{table} WHERE n > 0 OFFSET 0) t"""
    )
    for sequence in connection.introspection.get_sequences(cursor, table):
        cursor.execute(f"SELECT setval('{sequence['name']}', max({sequence['column']})) FROM {table}")
    print(f"{table} copied", file=sys.stderr)


def link_files(hashes: list[str], copies: int) -> None:
    root = settings.HOME / "files"
    for seed in hashes:
        for n in range(1, copies + 1):
            original = root / files.name_of(hashlib.sha256(f"{seed}{n}".encode()).hexdigest(), files.ORIGINAL)
            original.parent.mkdir(parents=True)
            original.hardlink_to(root / files.name_of(seed, files.ORIGINAL))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100_000)
