"""Invoices with chosen values, what people do with them, and invoices as they are printed."""

import itertools
from decimal import Decimal
from uuid import uuid4

import pymupdf
from django.db import connection, transaction
from django.utils import timezone

from booking.handovers import making
from booking.handovers.statement import HandoverStatement
from documents.models import Document, Transcript
from documents.pipeline import routing
from extraction.assessment import Conclusion
from extraction.findings import Extraction, Finding, JudgedValue
from extraction.records import corrections, settlement
from review import decisions
from tests.filed import filed

IBAN, OTHER_IBAN, THIRD_IBAN = "DE89370400440532013000", "DE02120300000000202051", "DE02500105170137075030"
USUAL = {
    "document_type": "invoice",
    "invoice_number": "RE-2026-0142",
    "issue_date": "2026-03-16",
    "currency": "EUR",
    "seller_name": "Müller & Söhne GmbH",
    "seller_vat_id": "DE136695976",
    "buyer_name": "Harbourlight Logistics GmbH",
    "iban": IBAN,
    "gross_total": "119.00",
}
_count = itertools.count(1)


def invoice(collection, **fields):
    return filed(collection, f"paper {next(_count)}", file_name=f"scan-{next(_count)}.pdf", **USUAL | fields)


def another(collection, **fields):
    """From the same seller, and no duplicate."""
    return invoice(collection, **{"invoice_number": f"RE-{next(_count)}"} | fields)


def read_again(filing, schema="invoice", **changed):
    """As reprocessing does, with an extractor that now reads these fields otherwise."""
    with transaction.atomic():
        Document.lock(filing.document_id)
        filing.refresh_from_db()
        fields = dict(filing.records.earliest("pk").values.filter(row=None).values_list("field", "value")) | changed
        values = [JudgedValue(field=name, value=value, confidence=1, accepted=True) for name, value in fields.items()]
        conclusion = Conclusion("test", Extraction(model="test", schema_name=schema), values if schema else [], [])
        route = routing.route_for(routing.Traits(filing.collection.name, 1, schema))
        pages = list(Transcript.objects.current(filing))
        settlement.store(filing, conclusion, pages, route=route, is_trial=False, started_at=timezone.now())
        settlement.settle(filing)


def rows(columns, view="invoice_rows"):
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {columns} FROM {view} ORDER BY filing_id")
        return [row if len(row) > 1 else row[0] for row in cursor.fetchall()]


def state(filing):
    filing.refresh_from_db()
    return filing.reason or filing.status


def sent(collection, destination="accounting"):
    made = making.hand_over(collection, destination)
    return made and HandoverStatement(made).as_json()


def sitting(filing, clerk):
    filing.refresh_from_db()
    return decisions.Sitting(filing, clerk, decisions.version_of(filing), uuid4())


def correct(filing, clerk, **fields):
    corrections.correct(filing, [Finding(field=name, value=value) for name, value in fields.items()], user=clerk)


def reject(filing, clerk, reason="rescan"):
    """Returns the token by which it is undone."""
    decisions.reject(at_the_desk := sitting(filing, clerk), reason)
    return at_the_desk.token


WORDING = {
    "de": {
        "invoice": "Rechnung",
        "credit_note": "Gutschrift",
        "facts": ["Rechnungsnummer", "Rechnungsdatum"],
        "date": "16.03.2026",
        "vat_id": "USt-IdNr.",
        "buyer": "Rechnung an",
        "heading": ["Beschreibung", "Menge", "Einzelpreis", "Betrag"],
        "item": "Wartung der Anlage",
        "totals": ["Nettobetrag", "MwSt. 19 %", "Gesamtbetrag"],
        "terms": "Zahlbar innerhalb von 14 Tagen ohne Abzug.",
    },
    "en": {
        "invoice": "Invoice",
        "credit_note": "Credit Note",
        "facts": ["Invoice number", "Invoice date"],
        "date": "16 March 2026",
        "vat_id": "VAT number",
        "buyer": "Bill to",
        "heading": ["Description", "Quantity", "Unit price", "Amount"],
        "item": "Maintenance of the plant",
        "totals": ["Subtotal", "VAT 19 %", "Total"],
        "terms": "Payment terms: 14 days net.",
    },
}


def printed(language, title="invoice", *, number="2026-0142", iban=IBAN, net=100, below=(), terms=None, **parties):
    """A PDF. `below` has further labels and amounts under the total."""
    words = WORDING[language]

    def money(amount):
        text = f"{Decimal(amount):.2f} EUR"
        return text.replace(".", ",") if language == "de" else text

    with pymupdf.open() as pdf:
        page = pdf.new_page()

        def line(top, *cells, size=10, font="helv"):
            for left, text in cells:
                page.insert_text((left, top), text, fontsize=size, fontname=font)

        line(60, (60, "Lindenhof Anlagenbau GmbH"), size=13, font="hebo")
        for row, text in enumerate(["Gartenweg 4", "50667 Köln", f"{words['vat_id']}: DE136695976"]):
            line(76 + 13 * row, (60, text))
        buyer = parties.get("buyer", "Harbourlight Logistics GmbH")
        for row, text in enumerate([f"{words['buyer']}:", buyer, "Kaistraße 12", "20457 Hamburg"]):
            line(150 + 13 * row, (60, text))
        for row, (label, text) in enumerate(zip(words["facts"], [number, words["date"]], strict=True)):
            line(163 + 13 * row, (350, f"{label}:"), (460, text))
        line(260, (60, words.get(title, title)), size=20, font="hebo")
        line(300, *zip((60, 300, 370, 470), words["heading"], strict=True), font="hebo")
        line(320, *zip((60, 300, 370, 470), [words["item"], "1", money(net), money(net)], strict=True))
        totals = zip(
            words["totals"], [net, Decimal(net) * Decimal("0.19"), Decimal(net) * Decimal("1.19")], strict=True
        )
        for row, (label, amount) in enumerate([*totals, *below]):
            line(360 + 16 * row, (330, label), (470, money(amount)))
        line(500, (60, words["terms"] if terms is None else terms))
        line(520, (60, "IBAN: " + " ".join(iban[n : n + 4] for n in range(0, len(iban), 4))))
        return pdf.tobytes()
