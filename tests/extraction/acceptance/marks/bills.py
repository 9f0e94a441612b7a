"""One invoice in several languages and layouts, drawn so that a test can alter it, and taken through both passes."""

import io
from dataclasses import dataclass
from typing import NamedTuple

import pymupdf
from django.conf import settings
from PIL import Image, ImageFilter

from documents.appliances import media
from documents.models import Collection
from documents.pipeline import inspection, transcribe
from extraction import schemas
from extraction.assessment import BUILT_IN, Assessment
from extraction.findings import Dossier, JudgedValue
from extraction.records.settlement import reasons_for_review
from tests.support import sha256

IBAN, OLD_IBAN = "DE89 3704 0044 0532 0130 00", "DE02 1203 0000 0000 2020 51"
HEADER = {
    "invoice_number": "2026-0417",
    "issue_date": "2026-03-16",
    "due_date": "2026-04-15",
    "currency": "EUR",
    "iban": IBAN.replace(" ", ""),
    "net_total": "1240.50",
    "tax_total": "235.70",
    "gross_total": "1476.20",
}
RED, BLUE = (0.8, 0.1, 0.1), (0.1, 0.15, 0.6)


@dataclass(frozen=True)
class Style:
    words: str  # Title, number, date, due date, buyer, four column heads, net, tax, total, and how to pay.
    font: str
    size: float
    date: str
    marks: str  # For grouping and for decimals.
    labels_at: int
    labels_above: bool = False

    def amount(self, value):
        return f"{value:,.2f}".translate(str.maketrans(",.", self.marks))

    def day(self, day, month):
        return self.date.format(day=day, month=month, name={3: "March", 4: "April"}[month])


STYLES = {
    "en": Style(
        "Invoice|Invoice number|Invoice date|Due date|Bill to|Description|Qty|Unit price|Amount|Subtotal|VAT 19%|"
        "Total EUR|Please pay by bank transfer.",
        *("helv", 10, "{day} {name} 2026", ",.", 290),
    ),
    "de": Style(
        "Rechnung|Rechnungsnummer:|Rechnungsdatum:|Fällig am:|Rechnungsempfänger|Bezeichnung|Menge|Einzelpreis|Betrag|"
        "Nettobetrag|MwSt. 19%|Gesamtbetrag EUR|Bitte überweisen Sie den Betrag auf unser Konto.",
        *("tiro", 11, "{day:02}.{month:02}.2026", ".,", 280),
    ),
    "fr": Style(
        "Facture|Facture n°|Date de facture|Date d'échéance|Client|Désignation|Qté|Prix unitaire|Montant|Total HT|"
        "TVA 19%|Total TTC EUR|Paiement par virement bancaire.",
        *("helv", 9, "{day:02}/{month:02}/2026", ".,", 60, True),
    ),
    "nl": Style(
        "Factuur|Factuurnummer:|Factuurdatum:|Vervaldatum:|Factuuradres|Omschrijving|Aantal|Prijs|Bedrag|Subtotaal|"
        "BTW 19%|Totaal EUR|Graag overmaken op onze rekening.",
        *("cour", 9, "{day:02}-{month:02}-2026", ".,", 60),
    ),
}


class Bill:
    """`printed` replaces header values by name. `write_amount` and `write` replace how text is put on the page."""

    def __init__(self, language, *, write_amount=None, write=None, seller="Weserwerk Montage GmbH", **printed):
        self.style = style = STYLES[language]
        self.document = pymupdf.open()
        self.page, self.places = self.document.new_page(), {}
        self._write = write or Bill.put
        title, *labels, buyer, item, quantity, price, amount, net, tax, total, pay = style.words.split("|")
        values = {"number": "2026-0417", "date": style.day(16, 3), "due": style.day(15, 4), "iban": IBAN} | printed
        self.page.insert_htmlbox((60, 45, 400, 75), f"<b style='font: bold 14px sans-serif'>{seller}</b>")
        self.text((60, 82), "Deichstraße 4, 28195 Bremen")
        self.text((440, 62), title, size=20)
        for row, line in enumerate([buyer, "Lindenhof Hotel GmbH", "Parkallee 12", "34117 Kassel"]):
            self.text((60, 125 + 14 * row), line)
        for index, (label, name) in enumerate(zip(labels, ("number", "date", "due"), strict=True)):
            left, top = (60 + 140 * index, 215) if style.labels_above else (style.labels_at, 200 + 18 * index)
            self.text((left, top), label)
            self.places[name] = self.text((left, top + 14) if style.labels_above else (left + 105, top), values[name])
        for left, head in zip((60, 270, 340, 440), (item, quantity, price, amount), strict=True):
            self.text((left, 300), head)
        self.page.draw_line((60, 305), (535, 305), width=0.5)
        write_amount = write_amount or (lambda bill, at, value: bill.text(at, style.amount(value)))
        for row, (name, count, each) in enumerate([("Sensor S9", 3, 310.5), ("Modul M2", 2, 154.5)]):
            self.text((60, 322 + 18 * row), name)
            self.text((270, 322 + 18 * row), str(count))
            self.places[f"price {row}"] = write_amount(self, (340, 322 + 18 * row), each)
            write_amount(self, (440, 322 + 18 * row), count * each)
        for row, (label, name, value) in enumerate(
            [(net, "net", 1240.5), (tax, "tax", 235.7), (total, "total", 1476.2)]
        ):
            self.text((300, 375 + 18 * row), label)
            self.places[name] = write_amount(self, (440, 375 + 18 * row), printed.get(name, value))
        self.text((60, 470), pay)
        self.text((60, 490), "IBAN:")
        self.places["iban"] = self.text((98, 490), values["iban"])

    def text(self, at, text, size=None, **options):
        """Returns the box from the baseline to the top of a capital."""
        size = size or self.style.size
        self._write(self, at, text, size, **options)
        return pymupdf.Rect(at[0], at[1] - 0.7 * size, at[0] + self.width(text, size), at[1])

    def put(self, at, text, size, **options):
        self.page.insert_text(at, text, fontname=self.style.font, fontsize=size, **options)

    def width(self, text, size):
        return pymupdf.Font(self.style.font).text_length(text, size)

    def pdf(self):
        return self.document.tobytes()

    def scan(self, dpi=200, skew=0.7):
        image = self.page.get_pixmap(dpi=dpi).pil_image().rotate(skew, Image.Resampling.BICUBIC, fillcolor="white")
        content = io.BytesIO()
        image.filter(ImageFilter.GaussianBlur(0.5)).save(content, "JPEG", quality=70, dpi=(dpi, dpi))
        return content.getvalue()


class Read(NamedTuple):
    reasons: list[str]  # For review. There are none for an accepted document.
    fields: dict[str, JudgedValue]

    @property
    def header(self):
        return {name: self.fields[name].value for name in HEADER}


def read(content, home):
    """Both passes with the pipeline's own appliances, and no database."""
    original = pages_file = home / "original"
    original.write_bytes(content)
    if (kind := media.of_file(original)) in settings.CONVERTERS:
        pages_file = inspection.convert(original, kind, home)
    digest = sha256(content)
    pages = [
        page.reading or transcribe.read("rapid", digest, pages_file, [page.number]).pages[0]
        for page in inspection.inspect(pages_file, 1, digest).pages
    ]
    assessment = Assessment(digest, original, pages_file, False, Dossier(pages=pages, schemas=settings.SCHEMAS))
    conclusion = assessment.conclude(BUILT_IN, assessment.first_opinion())
    schema = schemas.named(conclusion.extraction.schema_name)
    reasons = reasons_for_review(schema, conclusion.values, conclusion.problems, Collection())
    return Read(reasons, {value.field: value for value in conclusion.values})
