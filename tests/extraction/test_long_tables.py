import csv
from decimal import Decimal

import pymupdf
from django.db import connection

from booking.handovers import making
from documents.appliances.results import SpotReading
from extraction import doubts
from extraction.acceptance.confidence import judge, spots_to_proofread
from extraction.acceptance.pixel_check import SAMPLED_CELLS
from tests.booking.test_package import unpacked
from tests.extraction.forms import ENGLISH, INVOICE, extract, pages_of
from tests.support import processed

ROWS_PER_PAGE = 48
HEAD = [
    ["Harbour Tools Ltd"],
    ["12 Quay Street, Bristol BS1 4DJ"],
    [],
    ["Invoice"],
    [],
    ["Bill to:", "Invoice number: HT-2041"],
    ["Juniper Bakery Ltd", "Invoice date: 14 March 2026"],
    ["7 Mill Lane, Leeds LS1 2AB", "Due date: 13 April 2026"],
    [],
]
HEADINGS = ["Description", "Quantity", "Unit price", "Amount"]


def items(count):
    prices = ((1 + number % 7, Decimal(150 + number * 37 % 9000) / 100) for number in range(count))
    return [
        (f"Oven glove, size {chr(65 + n % 26)}", units, price, units * price) for n, (units, price) in enumerate(prices)
    ]


def table(rows, shipping=0):
    net = sum(row[-1] for row in rows) + shipping
    tax = round(net / 5, 2)
    totals = [("Subtotal", net), ("VAT 20%", tax), ("Total", net + tax)]
    cells = [[name, str(units), f"{price:.2f}", f"{amount:,.2f}"] for name, units, price, amount in rows]
    return cells, [["", "", label, f"£{amount:,.2f}"] for label, amount in totals]


def long_pdf(rows):
    cells, totals = table(rows)
    pages = [[HEADINGS, *cells[start : start + ROWS_PER_PAGE]] for start in range(0, len(cells), ROWS_PER_PAGE)]
    pages[0][:0] = HEAD
    pages[-1] += [[], *totals, [], ["IBAN: GB82 WEST 1234 5698 7654 32"], ["VAT number: GB980780684"]]
    with pymupdf.open() as pdf:
        for lines in pages:
            page = pdf.new_page()
            writer = pymupdf.TextWriter(page.rect)
            for index, line in enumerate(lines):
                for left, text in zip((50, 300, 390, 480), line, strict=False):
                    writer.append((left, 45 + 11.5 * index), text, fontsize=9)
            writer.write_text(page)
        return pdf.tobytes()


def test_a_long_table_arrives_whole_in_its_view_and_in_a_hand_over(inbox):
    rows = items(130)
    filing = processed(long_pdf(rows), inbox)
    assert (filing.status, filing.reason) == ("accepted", "")
    with connection.cursor() as cursor:
        cursor.execute("SELECT description, quantity, unit_price, amount FROM invoice_line_items ORDER BY position")
        assert cursor.fetchall() == rows
    lines = unpacked(making.hand_over(inbox), format="csv")["invoice_line_items.csv"].decode("utf-8-sig")
    assert [Decimal(line["amount"]) for line in csv.DictReader(lines.splitlines())] == [row[-1] for row in rows]


def judged_cells(shipping=0, seen_total=None):
    """The number of spots that 45 rows need, and their cells' doubts."""
    cells, totals = table(items(45), shipping)
    lines = "\n".join(" | ".join(cell or "." for cell in line) for line in [HEADINGS, *cells, *totals])
    text = ENGLISH[: ENGLISH.index("Description")] + lines
    pages = [page.model_copy(update={"source": "text_layer"}) for page in pages_of(text)]
    extraction = extract(pages)
    spots = spots_to_proofread(INVOICE, extraction, pages)
    seen = {finding.place: finding.quote for finding in extraction.findings if finding.place in spots}
    seen |= {("net_total", None, ""): seen_total} if seen_total else {}
    pixel_readings = {place: SpotReading(text=text, confidence=1) for place, text in seen.items()}
    values = judge(INVOICE, extraction, pages, pixel_readings=pixel_readings).values
    return sum(place[0] == "line_items" for place in spots), {v.doubt for v in values if v.field == "line_items"}


def test_rows_that_add_up_to_a_proofread_total_need_no_pixels_of_their_own():
    assert judged_cells() == (SAMPLED_CELLS, {""})


def test_a_total_that_its_pixels_contradict_proves_nothing():
    assert doubts.NOT_PROOFREAD in judged_cells(seen_total="9.99")[1]


def test_rows_that_no_total_proves_are_all_proofread():
    spots, cell_doubts = judged_cells(shipping=Decimal("4.90"))
    assert spots == 90 and doubts.NOT_PROOFREAD not in cell_doubts
