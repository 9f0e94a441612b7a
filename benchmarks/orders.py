"""Times what matching against 100,000 order lines adds to deciding an invoice. Give it a home that may be spoilt.

DOCPIPE_HOME=FOLDER python -m benchmarks.orders
"""

# ruff: noqa: E402 (models can be imported only once Django is set up)

import os
import time
import uuid

import django
import psutil

os.environ["DJANGO_SETTINGS_MODULE"] = "docpipe.settings"
django.setup()

from django.db import connection, transaction

from documents.models import Collection, Document, Filing
from extraction.records import settlement
from operations import database
from tests.booking.ordering import HEADINGS, bill, held_for, load_orders

ORDERS, LINES_PER_ORDER, LINES_OF_LONG_ORDER = 5_000, 10, 50_000
INVOICES, ROUNDS = 10, 2  # Of each kind, and how often each is decided.
FIRST_NUMBER, LONG_ORDER = 4_500_000_000, "4600000000"


def article(number: int) -> str:
    return f"Sechskantschraube verzinkt Typ {number}"


def orders_file() -> str:
    rows = [(FIRST_NUMBER + order, line) for order in range(ORDERS) for line in range(LINES_PER_ORDER)]
    rows += [(int(LONG_ORDER), line) for line in range(LINES_OF_LONG_ORDER)]
    return HEADINGS + "".join(f"{order},70001,{article(line)},1000,2.50\n" for order, line in rows)


def cpu_seconds() -> float:
    """Return the CPU time of this process and of its session in the private database, whatever else is running."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_backend_pid()")
        return time.process_time() + sum(psutil.Process(cursor.fetchone()[0]).cpu_times()[:2])


def milliseconds_to_decide(filings: list[Filing]) -> float:
    start = cpu_seconds()
    for filing in filings * ROUNDS:
        with transaction.atomic():
            Document.lock(filing.document_id)
            settlement.settle(filing)
    return 1000 * (cpu_seconds() - start) / (len(filings) * ROUNDS)


def invoices(collection: Collection, numbers: list[str], first_quantity: int, suffix: str = "") -> list[Filing]:
    """Return an invoice of ten lines for each order. Their quantities differ, so that none is a duplicate."""
    return [
        bill(
            collection,
            *((article(line) + suffix, quantity, "2.50") for line in range(LINES_PER_ORDER)),
            order_number=number,
            buyer_name=collection.name,
        )
        for quantity, number in enumerate(numbers, first_quantity)
    ]


def main() -> None:
    collection = Collection.objects.create(name=f"orders-{uuid.uuid4().hex[:8]}")
    numbers = [str(FIRST_NUMBER + 97 * order) for order in range(INVOICES)]
    kinds = {
        "an order of 10 lines, in other words": invoices(collection, numbers, 1, " nach DIN"),
        "an order of 50,000 lines": invoices(collection, [LONG_ORDER] * INVOICES, 1 + INVOICES),
    }
    without = {kind: milliseconds_to_decide(filings) for kind, filings in kinds.items()}
    start = cpu_seconds()
    loaded = load_orders(collection, orders_file())
    print(f"loading {loaded.rows:,} order lines: {cpu_seconds() - start:.1f} s of CPU")
    for kind, filings in kinds.items():
        added = milliseconds_to_decide(filings) - without[kind]
        assert not any(map(held_for, filings))
        print(f"10 billed lines against {kind}: {added:.0f} ms of CPU on top of {without[kind]:.0f} ms")


if __name__ == "__main__":
    with database.opened("benchmark"):
        main()
