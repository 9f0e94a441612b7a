# ruff: noqa: E501
"""A clean invoice in six languages and two layouts, whose title, totals, text and footer a test can change."""

from dataclasses import dataclass, replace
from decimal import Decimal

from stdnum import iban

from tests.extraction.forms import INVOICE, read

OWN, SECOND = "DE89370400440532013000", "DE75512108001245126199"
FACTORS, BUYERS = "DE02120300000000202051", "DE02500105170137075030"
HEADER = [name for name, spec in INVOICE.fields.items() if spec.blocking]

# Title, number, date, due date, buyer, VAT id, the columns, net, tax and gross total.
CAPTIONS = {
    "en": "Invoice;Invoice number;Invoice date;Due date;Bill to;VAT number;Description | Quantity | Unit price | Amount;Subtotal;VAT;Total",
    "de": "Rechnung;Rechnungsnummer;Rechnungsdatum;Fällig am;Rechnungsanschrift;USt-IdNr.;Bezeichnung | Menge | Einzelpreis | Betrag;Nettobetrag;MwSt.;Gesamtbetrag",
    "fr": "Facture;N° de facture;Date de facture;Échéance;Facturé à;N° TVA;Désignation | Quantité | Prix unitaire | Montant;Total HT;TVA;Total TTC",
    "nl": "Factuur;Factuurnummer;Factuurdatum;Vervaldatum;Factuuradres;Btw-nummer;Omschrijving | Aantal | Prijs | Bedrag;Subtotaal;Btw;Totaal incl. btw",
    "es": "Factura;Número de factura;Fecha de factura;Vencimiento;Facturar a;NIF;Descripción | Cantidad | Precio | Importe;Base imponible;IVA;Total factura",
    "it": "Fattura;Numero fattura;Data fattura;Scadenza;Destinatario;Partita IVA;Descrizione | Quantità | Prezzo | Importo;Imponibile;IVA;Totale fattura",
}  # fmt: skip
LAYOUTS = ("title_first", "title_over_table")


@dataclass(frozen=True)
class Paper:
    language: str = "en"
    layout: str = LAYOUTS[0]
    title: str = ""  # With `# ` before it for large print.
    number_caption: str = ""
    net: int = 1000
    minus: str = "{}"  # The form of each amount.
    totals: str = ""  # In place of the usual three lines.
    under_totals: str = ""  # Lines of `words = amount`.
    text: str = ""
    bank: str = "IBAN: {own}"

    def but(self, **changes):
        return replace(self, **changes)

    def money(self, amount):
        printed = f"{Decimal(amount):,.2f}"
        return self.minus.format(printed if self.language == "en" else printed.translate(str.maketrans(",.", ".,")))

    def _sums(self, lines):
        parts = (line.partition(" = ") for line in lines.strip().splitlines())
        rows = [[words, *(f"{self.money(one)} €" for one in amounts.split())] for words, _, amounts in parts]
        return "\n".join(" | ".join([row[0], *["."] * (4 - len(row)), *row[1:]]) for row in rows)

    def __str__(self):
        title, number, date, due, buyer, vat_id, columns, net, tax, gross = CAPTIONS[self.language].split(";")
        title = self.title or f"# {title}"
        totals = self.totals or f"{net} = {self.net}\n{tax} 20 % = {self.net * 0.2}\n{gross} = {self.net * 1.2}"
        accounts = {"own": OWN, "second": SECOND, "factors": FACTORS, "buyers": BUYERS}
        text = f"""
# Falkner Elektro GmbH
Lindenweg 4
70173 Stuttgart
www.falkner-elektro.example

{title if self.layout == "title_first" else ""}

{buyer}: | {self.number_caption or number}: 2026-0317
Moser Druck AG | {date}: 23.04.2026
Hafenstraße 21 | {due}: 23.05.2026
20457 Hamburg | .

{title if self.layout == "title_over_table" else ""}

{columns}
Kabel NYM-J | 2 | {self.money(self.net * 0.3)} | {self.money(self.net * 0.6)}
Montage | 4 | {self.money(self.net * 0.1)} | {self.money(self.net * 0.4)}

{self._sums(totals)}
{self._sums(self.under_totals)}

{self.text}



{self.bank}
{vat_id}: DE136695976
"""
        return text.format_map({name: iban.format(number) for name, number in accounts.items()})


def expected(**changes):
    """The header of an unchanged paper, but for these values."""
    return {
        "document_type": "invoice",
        "invoice_number": "2026-0317",
        "issue_date": "2026-04-23",
        "due_date": "2026-05-23",
        "currency": "EUR",
        "seller_name": "Falkner Elektro GmbH",
        "seller_vat_id": "DE136695976",
        "buyer_name": "Moser Druck AG",
        "iban": OWN,
        "net_total": "1000.00",
        "tax_total": "200.00",
        "gross_total": "1200.00",
    } | changes


def outcome(paper):
    """The header's values, and the doubts by field. A failed check stands under its own sentence."""
    fields, problems = read(str(paper))
    doubts = {name: fields[name].doubt for name in HEADER if not fields[name].accepted}
    return {name: fields[name].value for name in HEADER}, doubts | dict.fromkeys(problems, "")
