"""Invoices as plain text, and the built-in extractor's verdict on them."""

from extraction.acceptance.confidence import judge
from extraction.builtin import network
from extraction.builtin.forms import read_form_and_rows
from extraction.findings import Extraction
from prompts.catalog import BUILT_IN, load_schema
from tests.extraction.typeset import typeset

INVOICE, RECEIPT = (load_schema(BUILT_IN / name) for name in ("invoice", "receipt"))

ENGLISH = """
# Harbour Tools Ltd
12 Quay Street
Bristol BS1 4DJ
www.harbourtools.example

# Invoice

Bill to: | Invoice number: HT-2041
Juniper Bakery Ltd | Invoice date: 14 March 2026
7 Mill Lane | Due date: 13 April 2026
Leeds LS1 2AB | Customer number: 55012

Description | Quantity | Unit price | Amount
Dough scraper | 4 | 10.00 | 40.00
Oven glove | 3 | 20.00 | 60.00

. | . | Subtotal | £100.00
. | . | VAT 20% | £20.00
. | . | Total | £120.00

Please pay by bank transfer.
IBAN: GB82 WEST 1234 5698 7654 32
VAT number: GB980780684
"""

GERMAN = """
# Falkner Elektro GmbH
Lindenweg 4
70173 Stuttgart
www.falkner-elektro.example

Rechnungsanschrift: | Rechnungsnummer: 2026-0317
Moser Druck AG | Rechnungsdatum: 03.04.2026
Hafenstraße 21 | Lieferdatum: 30.03.2026
20457 Hamburg | Ihre Bestellung: B-7781

# Rechnung

Bezeichnung | Menge | Einzelpreis | Betrag
Kabeltrommel | 2 | 400,00 | 800,00
Montage | 4 | 75,00 | 300,00

. | . | Nettobetrag | 1.100,00 €
. | . | MwSt. 19 % | 209,00 €
. | . | Gesamtbetrag | 1.309,00 €

Zahlbar bis 17.04.2026 per Überweisung.
IBAN: DE89 3704 0044 0532 0130 00
USt-IdNr.: DE136695976
"""


def pages_of(text):
    """A lone point stands for an empty column."""
    return [page.model_copy(update={"words": [w for w in page.words if w.text != "."]}) for page in typeset(text)]


def extract(pages, schema=INVOICE, lessons=()):
    findings = read_form_and_rows(schema, pages, network.load(), lessons)
    return Extraction(model="", schema_name=schema.name, findings=findings)


def read(text, schema=INVOICE, lessons=()):
    """The judged single values by field, and the document's problems."""
    pages = pages_of(text)
    verdict = judge(schema, extract(pages, schema, lessons), pages, pixel_readings={})
    return {value.field: value for value in verdict.values if value.row is None}, verdict.problems


def values_of(text, schema=INVOICE, lessons=()):
    return {name: judged.value for name, judged in read(text, schema, lessons)[0].items()}
