"""A supplier whose invoices docpipe gets wrong at first sight, and the lessons that they teach."""

from extraction.acceptance.confidence import judge
from extraction.builtin import network
from extraction.builtin.forms import read_form_and_rows
from extraction.findings import Extraction, Finding
from extraction.learning.lessons import learn, learn_unseen
from tests.extraction.forms import INVOICE, pages_of

SELLER, VAT_ID, IBAN = "Harbour Tools Ltd", "GB980780684", "GB82WEST12345698765432"
BUYER = "Juniper Bakery Ltd"


def invoice(serial, *, due="Due date: {day} April 2026", totals=None, foot=""):
    """Its own number stands by a caption that means nothing, and the customer's by one that suggests it."""
    net = 100 + 10 * serial
    totals = (
        totals or f". | . | Subtotal | £{net}.00\n. | . | VAT 20% | £{net // 5}.00\n. | . | Total | £{net * 6 // 5}.00"
    )
    return f"""
# {SELLER}
12 Quay Street
Bristol BS1 4DJ
www.harbourtools.example

# Invoice

Bill to: | Docket: {7700 + serial}
{BUYER} | Invoice date: {serial % 15 + 13} March 2026
7 Mill Lane | Ref: 55012
Leeds LS1 2AB | {due.format(day=serial % 15 + 13) or "."}

Description | Quantity | Unit price | Amount
Dough scraper | 1 | 40.00 | 40.00
Oven glove | 1 | {net - 40}.00 | {net - 40}.00

{totals}

Please pay by bank transfer. {foot}
IBAN: GB82 WEST 1234 5698 7654 32
VAT number: {VAT_ID}
"""


def judged(pages, lessons=(), parties=()):
    pages = pages_of(pages) if isinstance(pages, str) else pages
    findings = read_form_and_rows(INVOICE, pages, network.load(), lessons, parties)
    extraction = Extraction(model="", schema_name=INVOICE.name, findings=findings)
    return judge(INVOICE, extraction, pages, pixel_readings={}).values


def read(pages, lessons=(), parties=()):
    return {value.field: value for value in judged(pages, lessons, parties) if value.row is None}


def settled(text, lessons=(), **corrected):
    """Return the lesson of a clerk who corrects these fields, and confirms the other blocking ones."""
    values = [value for value in judged(text, lessons) if INVOICE.fields[value.field].blocking]
    final = [value for value in values if value.field not in corrected]
    final += [Finding(field=name, value=value) for name, value in corrected.items()]
    return learn(INVOICE, pages_of(text), final, values)


def unseen(text, lessons=()):
    return learn_unseen(INVOICE, pages_of(text), judged(text, lessons))


def faint(text, confidence=0.8):
    pages = pages_of(text)
    return [p.model_copy(update={"words": [word._replace(confidence=confidence) for word in p.words]}) for p in pages]
